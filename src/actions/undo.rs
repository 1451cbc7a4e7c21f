//! Every change can be taken back: by its button, or by `/undo`, the latest first.

use std::path::PathBuf;

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::{Action, Context, Door, filing, jobs, timetable};
use crate::agents::{Staff, questions};
use crate::chat::{Address, Call, ChangeId, DumpId, Outcome, TaskId};
use crate::config::Markdown;
use crate::memory::{EntryId, Page, Write};
use crate::routines::timetable::ByChat;
use crate::say;
use crate::schedule::prompts::PromptJob;
use crate::sorting::Item;
use crate::store::{Json, change, chats, row, value};
use crate::tasks::{self, Task};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    RemoveTask(TaskId),
    RestoreTask(Box<Task>),
    RemoveEntry(Page, EntryId),
    Rewrite(Write),
    RestoreHome(Option<Address>),
    RemoveDump(DumpId),
    RestoreItem(DumpId, usize, Box<Item>),
    RestoreJob(String, Option<Box<PromptJob>>),
    StopAllowing(PathBuf, String),
    RestoreRoutines(ByChat),
    RestoreAgent(String, Option<String>),
    /// An action that reverses something outside biseo.
    Call(Call),
}

/// `summary` is Markdown.
pub fn record(db: &Connection, summary: &str, steps: &[Step]) -> Result<ChangeId> {
    change(db, "INSERT INTO changes (summary, steps) VALUES (?, ?)", (summary, Json(steps)))?;
    Ok(ChangeId(db.last_insert_rowid()))
}

#[derive(Serialize, Deserialize)]
pub struct Undo {
    /// With none, it is the latest that still stands.
    #[serde(default)]
    pub changes: Vec<ChangeId>,
}

impl Action for Undo {
    const NAME: &'static str = "undo";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button, Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let latest = value(cx.db, "SELECT id FROM changes WHERE NOT undone ORDER BY id DESC LIMIT 1", [])?;
        let (mut summaries, mut message) = (Vec::new(), "undone");
        for change in self.changes.iter().copied().chain(latest.filter(|_| self.changes.is_empty())).rev() {
            let sql = "UPDATE changes SET undone = 1 WHERE id = ? AND NOT undone RETURNING summary, steps";
            if let Some((summary, Json(steps))) =
                row::<(String, Json<Vec<Step>>)>(cx.db, sql, [change], |row| row.try_into())?
            {
                // What is outside biseo is not undone yet, and says so itself when it is.
                if steps.iter().all(|step| matches!(step, Step::Call(_))) && !steps.is_empty() {
                    message = "undoing";
                }
                steps.into_iter().rev().try_for_each(|step| take(cx, step))?;
                summaries.push(summary);
            }
        }
        Ok(Outcome::done(match (summaries.is_empty(), self.changes.is_empty()) {
            (false, _) => say!(cx.wording, message, summary = Markdown(summaries.join("\n"))),
            (true, false) => say!(cx.wording, "undone-already"),
            (true, true) => say!(cx.wording, "undo-nothing"),
        }))
    }
}

fn take(cx: &mut Context<'_>, step: Step) -> Result<()> {
    match step {
        Step::RemoveTask(id) => tasks::remove(cx.db, id)?,
        // A task whose adding was undone meanwhile stays gone.
        Step::RestoreTask(task) if tasks::get(cx.db, task.id)?.is_none() => {}
        Step::RestoreTask(task) => tasks::save(cx.db, &task)?,
        Step::RemoveEntry(page, id) => cx.writes.push(Write::Remove(page, id)),
        Step::Rewrite(write) => cx.writes.push(write),
        Step::RestoreHome(home) => chats::choose_home(cx.db, home.as_ref())?,
        Step::RemoveDump(dump) => filing::remove_dump(cx, dump)?,
        Step::RestoreItem(dump, index, item) => drop(filing::replace(cx, dump, index, *item)?),
        Step::RestoreJob(name, job) => jobs::put(cx.db, &name, job.as_deref())?,
        Step::RestoreRoutines(before) => timetable::put(cx.db, &before)?,
        Step::RestoreAgent(name, text) => Staff::put(&cx.world.home.agents(), &name, text.as_deref())?,
        Step::Call(call) => _ = cx.queue(call)?,
        Step::StopAllowing(folder, rule) => questions::stop_allowing(cx.db, &folder, &rule)?,
    }
    Ok(())
}
