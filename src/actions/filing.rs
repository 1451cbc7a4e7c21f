//! Putting a dump's items in their places, and moving or correcting one afterwards.

use anyhow::Result;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::undo::Step;
use super::{Action, Context, Door};
use crate::chat::{Button, DumpId, Outcome, Reply, TaskId};
use crate::config::{Markdown, escape, shorten};
use crate::memory::{EntryId, Page, Write};
use crate::sorting::{self, Item, Kind};
use crate::store::{Json, change, outbox, rows, value};
use crate::tasks::{self, Task};
use crate::{say, when};

const LONGEST_LINE: usize = 200;
const MOST_BUTTONS: usize = 12;
const KINDS: [(Kind, &str); 5] = [
    (Kind::Task, "kind-task"),
    (Kind::Idea, "kind-idea"),
    (Kind::Decision, "kind-decision"),
    (Kind::Person, "kind-person"),
    (Kind::Note, "kind-note"),
];

#[derive(Clone, Serialize, Deserialize)]
struct Filed {
    item: Item,
    place: Place,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    Task(TaskId),
    Entry(Page, EntryId),
    /// A repeat of an earlier entry, which is not this dump's to take back.
    Known,
}

pub(super) fn file(cx: &mut Context<'_>, text: &str, items: Vec<Item>, dry_run: bool) -> Result<Outcome> {
    let data =
        items.iter().map(|item| serde_json::json!({ "kind": item.kind, "title": item.title })).collect();
    let mut reply = Reply::default().with_data(data);
    let Some(first) = items.first() else {
        reply.text = say!(cx.wording, "dump-empty", text = &*shorten(text, LONGEST_LINE));
        return Ok(Outcome::Done(reply));
    };
    let mut lines =
        vec![say!(cx.wording, if dry_run { "dump-tried" } else { "dump-filed" }, count = items.len())];
    lines.extend(items.iter().enumerate().map(|(index, item)| line(cx, index, item)));
    reply.text = lines.join("\n");
    if dry_run {
        return Ok(Outcome::Done(reply));
    }
    let summary =
        say!(cx.wording, "change-dump", first = &*shorten(&first.title, 60), more = items.len() - 1);
    let filed = items.into_iter().map(|item| place(cx, item)).collect::<Result<Vec<_>>>()?;
    change(cx.db, "INSERT INTO dumps (items) VALUES (?)", [Json(&filed)])?;
    let dump = DumpId(cx.db.last_insert_rowid());
    (reply.dump, reply.items) = (Some(dump), dump_tasks(cx.db, dump)?);
    reply.buttons.push(Button::repeatable(
        say!(cx.wording, "button-refile"),
        Refile { dump, number: None, kind: None }.call(),
    ));
    cx.undo.push(Step::RemoveDump(dump));
    Ok(Outcome::Done(cx.undoable(reply, &summary)?))
}

fn line(cx: &Context<'_>, index: usize, item: &Item) -> String {
    let what = match item.kind {
        Kind::Task => cx.desk().task_line(&task(cx, item)).0,
        _ => escape(&shorten(&item.title, LONGEST_LINE)),
    };
    format!("{}. {} · {what}", index + 1, kind_name(cx, item.kind))
}

fn kind_name(cx: &Context<'_>, kind: Kind) -> String {
    KINDS.iter().find(|(known, _)| *known == kind).map(|(_, name)| say!(cx.wording, name)).unwrap_or_default()
}

fn task(cx: &Context<'_>, item: &Item) -> Task {
    Task::new(item, cx.caller.address.clone(), cx.said_at.to_utc())
}

fn place(cx: &mut Context<'_>, item: Item) -> Result<Filed> {
    let page = match (item.kind, &item.person) {
        (Kind::Task, _) => {
            return Ok(Filed { place: Place::Task(tasks::add(cx.db, task(cx, &item))?.id), item });
        }
        (Kind::Idea, _) => Page::Ideas,
        (Kind::Decision, _) => Page::Decisions,
        (Kind::Person, Some(name)) => cx.world.memory.person(name),
        (Kind::Person | Kind::Note, _) => Page::Notes,
    };
    if cx.knows(&page, &item.title)? {
        return Ok(Filed { item, place: Place::Known });
    }
    let entry = cx.entry(&item.title);
    let place = Place::Entry(page.clone(), entry.id.clone());
    cx.writes.push(Write::Add(page, entry));
    Ok(Filed { item, place })
}

fn take_out(cx: &mut Context<'_>, filed: &Filed) -> Result<()> {
    match filed.place.clone() {
        Place::Task(id) => tasks::remove(cx.db, id)?,
        Place::Entry(page, id) => cx.writes.push(Write::Remove(page, id)),
        Place::Known => {}
    }
    Ok(())
}

fn items(db: &Connection, dump: DumpId) -> Result<Vec<Filed>> {
    Ok(value(db, "SELECT items FROM dumps WHERE id = ?", [dump])?
        .map(|Json(items)| items)
        .unwrap_or_default())
}

/// What a dump's numbers stand for now.
pub fn dump_tasks(db: &Connection, dump: DumpId) -> Result<Vec<Option<TaskId>>> {
    Ok(items(db, dump)?
        .iter()
        .map(|filed| if let Place::Task(id) = filed.place { Some(id) } else { None })
        .collect())
}

pub fn dump_mentions(db: &Connection, dump: DumpId, words: &str) -> Result<bool> {
    Ok(items(db, dump)?.iter().any(|filed| replaced(&filed.item.title, words, "").is_some()))
}

/// The latest first.
pub fn corrected_names(db: &Connection) -> Result<Vec<String>> {
    rows(db, "SELECT name FROM corrected_names ORDER BY rowid DESC LIMIT 8", [], |row| row.get(0))
}

pub(super) fn remove_dump(cx: &mut Context<'_>, dump: DumpId) -> Result<()> {
    items(cx.db, dump)?.iter().try_for_each(|filed| take_out(cx, filed))?;
    let refile = Refile { dump, number: None, kind: None }.call();
    outbox::retire(cx.db, &cx.caller.address, |call| *call == refile, "", cx.now)?;
    change(cx.db, "DELETE FROM dumps WHERE id = ?", [dump]).map(drop)
}

/// Puts `item` in place of the dump's one at `index`, and returns that. A task stays the same task.
pub(super) fn replace(cx: &mut Context<'_>, dump: DumpId, index: usize, item: Item) -> Result<Option<Item>> {
    let mut all = items(cx.db, dump)?;
    let Some(old) = all.get(index).cloned() else { return Ok(None) };
    all[index] = match (&old.place, item.kind) {
        (Place::Task(id), Kind::Task) if let Some(task) = tasks::get(cx.db, *id)? => {
            tasks::save(cx.db, &Task { title: item.title.clone(), person: item.person.clone(), ..task })?;
            Filed { item, place: old.place }
        }
        _ => take_out(cx, &old).and_then(|()| place(cx, item))?,
    };
    change(cx.db, "UPDATE dumps SET items = ? WHERE id = ?", (Json(all), dump))?;
    Ok(Some(old.item))
}

fn revise(
    cx: &mut Context<'_>,
    dump: DumpId,
    revised: Vec<(usize, Item)>,
    opening: String,
) -> Result<Outcome> {
    let mut lines = vec![opening];
    for (index, item) in revised {
        lines.push(line(cx, index, &item));
        let before = replace(cx, dump, index, item)?;
        cx.undo.extend(before.map(|item| Step::RestoreItem(dump, index, Box::new(item))));
    }
    let reply = Reply { dump: Some(dump), items: dump_tasks(cx.db, dump)?, ..Reply::new(lines.join("\n")) };
    Ok(Outcome::Done(cx.undoable(reply, &say!(cx.wording, "change-revised"))?))
}

/// `text` with `right` wherever a word starts with `wrong`. None if none does.
fn replaced(text: &str, wrong: &str, right: &str) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    let is_word = |(at, found): &(usize, &str)| {
        let goes_on = lower[at + found.len()..].starts_with(|next: char| next.is_ascii_alphanumeric());
        !goes_on && !lower[..*at].ends_with(char::is_alphanumeric)
    };
    let wrong = wrong.to_ascii_lowercase();
    let places: Vec<usize> = lower.match_indices(&wrong).filter(is_word).map(|(at, _)| at).collect();
    let mut text = (!places.is_empty() && !wrong.is_empty()).then(|| text.to_owned())?;
    places.iter().rev().for_each(|at| text.replace_range(*at..at + wrong.len(), right));
    Some(text)
}

/// Correct a misheard name or word in the last brain dump.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Correct {
    pub wrong: String,
    pub right: String,
    #[schemars(skip)]
    pub dump: Option<DumpId>,
}

impl Action for Correct {
    const NAME: &'static str = "correct";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let dump = self.dump.or(value(cx.db, "SELECT max(id) FROM dumps", [])?).unwrap_or(DumpId(0));
        let (wrong, right) = (sorting::bare_name(&self.wrong), sorting::bare_name(&self.right));
        let (mut revised, mut is_name) = (Vec::new(), false);
        for (index, Filed { item, .. }) in items(cx.db, dump)?.into_iter().enumerate() {
            if let Some(title) = replaced(&item.title, wrong, right) {
                let renamed = item.person.as_ref().and_then(|name| replaced(name, wrong, right));
                is_name |= renamed.is_some();
                revised.push((index, Item { title, person: renamed.or(item.person.clone()), ..item }));
            }
        }
        if revised.is_empty() {
            return Ok(Outcome::failed(say!(cx.wording, "correct-nothing", wrong = wrong)));
        }
        if is_name || right.starts_with(char::is_uppercase) {
            change(cx.db, "INSERT OR REPLACE INTO corrected_names VALUES (?)", [right])?;
        }
        revise(
            cx,
            dump,
            revised,
            say!(cx.wording, if is_name { "corrected-name" } else { "corrected" }, right = right),
        )
    }
}

/// Moves an item to another kind. Whichever of the two is missing is asked for, with buttons.
#[derive(Serialize, Deserialize)]
pub struct Refile {
    pub dump: DumpId,
    pub number: Option<usize>,
    pub kind: Option<Kind>,
}

impl Action for Refile {
    const NAME: &'static str = "refile";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (dump, all) = (self.dump, items(cx.db, self.dump)?);
        let Some(number) = self.number.or((all.len() <= 1).then_some(1)) else {
            let button = |(number, filed): (usize, &Filed)| {
                Button::once(
                    format!("{number}. {}", shorten(&filed.item.title, 12)),
                    Self { number: Some(number), ..self }.call(),
                )
            };
            let buttons = (1..=MOST_BUTTONS).zip(&all).map(button).collect();
            return Ok(Outcome::Done(Reply {
                buttons,
                dump: Some(dump),
                ..Reply::new(say!(cx.wording, "refile-which"))
            }));
        };
        let Some(Filed { item, .. }) = number.checked_sub(1).and_then(|index| all.into_iter().nth(index))
        else {
            return Ok(Outcome::failed(say!(cx.wording, "refile-gone")));
        };
        // A page for a person needs a name.
        let person = item.person.clone().or_else(|| sorting::task(&item.said, cx.said_at).person);
        let Some(kind) = self.kind else {
            let others = KINDS
                .iter()
                .filter(|(kind, _)| *kind != item.kind && (*kind != Kind::Person || person.is_some()));
            let buttons = others
                .map(|(kind, name)| cx.button(name, &Self { dump, number: Some(number), kind: Some(*kind) }));
            let text = say!(cx.wording, "refile-as", line = Markdown(line(cx, number - 1, &item)));
            return Ok(Outcome::Done(Reply { buttons: buttons.collect(), ..Reply::new(text) }));
        };
        let reading =
            when::read(&item.title, cx.said_at).filter(|_| kind == Kind::Task && item.due.is_none());
        let item = match reading {
            Some(reading) if !reading.rest.is_empty() => Item {
                kind,
                person,
                due: Some(reading.due),
                repeat: reading.repeat,
                title: reading.rest,
                ..item
            },
            _ if kind == Kind::Person && person.is_none() => {
                return Ok(Outcome::failed(say!(cx.wording, "refile-no-name")));
            }
            // A task's title has had its date taken out.
            _ if item.due.is_some() && kind != Kind::Task => {
                Item { kind, person, title: item.said.clone(), due: None, repeat: None, ..item }
            }
            _ => Item { kind, person, ..item },
        };
        revise(cx, dump, vec![(number - 1, item)], say!(cx.wording, "refiled"))
    }
}
