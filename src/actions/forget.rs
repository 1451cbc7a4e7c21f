//! Forgetting for good. Anyone who may search can show what would go, and only the owner's button removes it.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::meta::NeverMind;
use super::sync::SEEN;
use super::undo::Step;
use super::{Action, Context, Door, Recall, jobs};
use crate::agents::questions::Verdict;
use crate::agents::runs::Report;
use crate::agents::{Errand, Halt, Said};
use crate::chat::{Body, Heard, Outcome, Receipt, Reply, Sequel, TaskId};
use crate::config::{escape, shorten};
use crate::memory::forgetting::{self, Trace, Words};
use crate::memory::{EntryId, Write};
use crate::store::erasing::blank;
use crate::store::{Json, change, rows};
use crate::{say, tasks};

const MOST_SHOWN: usize = 10;
const LONGEST_LINE: usize = 160;

/// Ask the owner to confirm erasing all that holds every one of these words.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Forget {
    text: String,
}

/// All that the owner would miss.
struct Doomed {
    words: Words,
    traces: Vec<Trace>,
    tasks: Vec<(TaskId, String)>,
    jobs: Vec<String>,
}

impl Doomed {
    fn find(cx: &Context<'_>, text: &str) -> Result<Option<Self>> {
        let Some(mut words) = Words::new(text) else { return Ok(None) };
        let traces = cx.world.memory.traces(&words);
        words.take_in(&traces);
        let tasks = holding(cx.db, &words, "SELECT id, title || coalesce(' · ' || person, '') FROM tasks")?;
        let jobs = holding(cx.db, &words, "SELECT name, name || ' ' || (job ->> 'prompt') FROM prompt_jobs")?;
        Ok(Some(Self { words, traces, tasks, jobs: jobs.into_iter().map(|(name, _)| name).collect() }))
    }

    /// A line for each thing, and none for an entry's own line in the index.
    fn lines(&self, cx: &Context<'_>) -> Vec<String> {
        let line = |text: &str, place: &str| {
            format!("{} *({})*", escape(&shorten(text, LONGEST_LINE)), escape(place))
        };
        let notes = self.traces.iter().filter(|trace| !trace.passage.is_pointer());
        let (task, job) = (say!(cx.wording, "kind-task"), say!(cx.wording, "forget-job"));
        notes
            .map(|trace| line(&trace.passage.text, &trace.link))
            .chain(self.tasks.iter().map(|(_, title)| line(title, &task)))
            .chain(self.jobs.iter().map(|name| line(name, &job)))
            .collect()
    }
}

/// The rows, each a key and a text, whose text holds the words.
fn holding<K: rusqlite::types::FromSql>(
    db: &Connection,
    words: &Words,
    sql: &str,
) -> Result<Vec<(K, String)>> {
    let mut all: Vec<(K, String)> = rows(db, sql, [], |row| row.try_into())?;
    all.retain(|(_, text)| words.are_in(text));
    Ok(all)
}

impl Action for Forget {
    const NAME: &'static str = "forget";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if !cx.caller.grants.allows(Recall::NAME) {
            return Ok(cx.not_granted(Recall::NAME));
        }
        let Some(doomed) = Doomed::find(cx, &self.text)? else {
            return Ok(Outcome::failed(say!(cx.wording, "forget-which")));
        };
        let all = doomed.lines(cx);
        let mut lines = vec![say!(
            cx.wording,
            "forget-found",
            count = all.len(),
            text = &*shorten(&self.text, LONGEST_LINE)
        )];
        lines.extend(all.iter().take(MOST_SHOWN).zip(1..).map(|(line, number)| format!("{number}. {line}")));
        if let Some(count @ 1..) = all.len().checked_sub(MOST_SHOWN) {
            lines.push(say!(cx.wording, "forget-more", count = count));
        }
        let erase = Erase { text: self.text, shown: EntryId::of("", &all.concat()) };
        let buttons = vec![cx.button("button-forget", &erase), cx.button("button-cancel", &NeverMind {})];
        Ok(Outcome::Done(Reply { buttons, ..Reply::new(lines.join("\n")) }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Erase {
    text: String,
    /// Stands for the list that the owner agreed to.
    shown: EntryId,
}

impl Action for Erase {
    const NAME: &'static str = "erase";
    const DOORS: &'static [Door] = &[Door::Button];

    /// The files go first and not as effects, which would have to store the words. Doing it twice is harmless.
    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let doomed = Doomed::find(cx, &self.text)?;
        let Some(doomed) = doomed.filter(|doomed| EntryId::of("", &doomed.lines(cx).concat()) == self.shown)
        else {
            return Forget { text: self.text }.run(cx);
        };
        cx.world.memory.erase(cx.db, &doomed.words, &doomed.traces)?;
        forgetting::erase_lines(&cx.world.home.terminal_history(), &doomed.words)?;
        doomed.tasks.iter().try_for_each(|(task, _)| tasks::remove(cx.db, *task))?;
        doomed.jobs.iter().try_for_each(|name| jobs::put(cx.db, name, None))?;
        erase_copies(cx.db, &doomed.words)?;
        cx.writes.push(Write::Sweep);
        Ok(Outcome::done(say!(
            cx.wording,
            if cx.world.brain.is_some() { "forgotten-agent" } else { "forgotten" }
        )))
    }
}

/// Every other place where biseo stores words. A new column of that kind belongs here.
fn erase_copies(db: &Connection, words: &Words) -> Result<()> {
    let may_hold = |_, json: &str| words.may_be_in(json);
    let holds = |_, _: &str, text: &str| words.are_in(text);
    let mut events = blank::<Body>(db, "inbox", "body", may_hold, holds)?;
    events.extend(blank::<Heard>(db, "inbox", "heard", may_hold, holds)?);
    blank::<crate::chat::Hooked>(db, "inbox", "hooked", may_hold, holds)?;
    blank::<Sequel>(db, "inbox", "sequel", may_hold, holds)?;
    blank::<Receipt>(db, "inbox", "receipt", may_hold, holds)?;
    blank::<Errand>(db, "runs", "errand", may_hold, holds)?;
    blank::<Verdict>(db, "questions", "verdict", may_hold, holds)?;
    blank::<serde_json::Value>(db, "dumps", "items", may_hold, |_, key, text| {
        matches!(key, "title" | "said" | "person") && words.are_in(text)
    })?;
    blank::<serde_json::Value>(db, "calendar_events", "event", may_hold, |_, key, text| {
        matches!(key, "title" | "location" | "others") && words.are_in(text)
    })?;
    blank::<serde_json::Value>(db, "things_links", "link", may_hold, |_, key, text| {
        key == "Title" && words.are_in(text)
    })?;
    blank_answers::<Result<Said, Halt>>(db, "runs", "result", words, &events)?;
    blank_answers::<Report>(db, "runs", "report", words, &events)?;
    for reply in blank_answers::<Reply>(db, "outbox", "reply", words, &events)? {
        // Its buttons would act on blanks.
        change(
            db,
            "UPDATE outbox SET reply = json_remove(reply, '$.buttons', '$.awaits') WHERE id = ?",
            [reply],
        )?;
    }
    let delete = |table: &str, ids: Vec<i64>| {
        ids.into_iter()
            .try_for_each(|id| change(db, &format!("DELETE FROM {table} WHERE rowid = ?"), [id]).map(drop))
    };
    delete("effects", blank::<Write>(db, "effects", "effect", may_hold, holds)?)?;
    delete("changes", blank::<Vec<Step>>(db, "changes", "steps", may_hold, holds)?)?;
    for (table, column) in [("changes", "summary"), ("corrected_names", "name")] {
        let found = holding(db, words, &format!("SELECT rowid, {column} FROM {table}"))?;
        delete(table, found.into_iter().map(|(id, _)| id).collect())?;
    }
    let states = format!(
        "SELECT name, atom FROM state, json_tree(state.value) WHERE (name GLOB '{}' OR name = '{SEEN}') AND type = 'text'",
        jobs::section_name("*")
    );
    for (name, _) in holding::<String>(db, words, &states)? {
        change(db, "DELETE FROM state WHERE name = ?", [name])?;
    }
    Ok(())
}

/// What holds the words, and the answers to `events`: the one to "what is my locker code?" need not hold either word.
fn blank_answers<T: DeserializeOwned>(
    db: &Connection,
    table: &str,
    column: &str,
    words: &Words,
    events: &[i64],
) -> Result<Vec<i64>> {
    let sql = format!("SELECT id FROM {table} WHERE event IN (SELECT value FROM json_each(?))");
    let answers: HashSet<i64> = rows(db, &sql, [Json(events)], |row| row.get(0))?.into_iter().collect();
    let suspect = |id, json: &str| answers.contains(&id) || words.may_be_in(json);
    blank::<T>(db, table, column, suspect, |id, key, text| {
        (answers.contains(&id) && matches!(key, "text" | "snippet" | "summary") && !text.is_empty())
            || words.are_in(text)
    })
}
