//! Every change can be taken back: by its button, or by `/undo`, the latest first.

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::{Action, Context, Door};
use crate::chat::{Address, ChangeId, Outcome, TaskId};
use crate::config::Markdown;
use crate::memory::{EntryId, Page, Write};
use crate::say;
use crate::store::{Json, change, chats, row};
use crate::tasks::{self, Task};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    RemoveTask(TaskId),
    RestoreTask(Box<Task>),
    RemoveEntry(Page, EntryId),
    RestoreHome(Option<Address>),
}

/// `summary` is Markdown.
pub fn record(db: &Connection, summary: &str, steps: &[Step]) -> Result<ChangeId> {
    change(db, "INSERT INTO changes (summary, steps) VALUES (?, ?)", (summary, Json(steps)))?;
    Ok(ChangeId(db.last_insert_rowid()))
}

#[derive(Serialize, Deserialize)]
pub struct Undo {
    /// None is the latest that still stands.
    pub change: Option<ChangeId>,
}

impl Action for Undo {
    const NAME: &'static str = "undo";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let sql = "UPDATE changes SET undone = 1
                   WHERE id = coalesce(?, (SELECT id FROM changes WHERE NOT undone ORDER BY id DESC LIMIT 1))
                   AND NOT undone RETURNING summary, steps";
        let found: Option<(String, Json<Vec<Step>>)> = row(cx.db, sql, [self.change], |row| row.try_into())?;
        let Some((summary, Json(steps))) = found else {
            return Ok(Outcome::done(say!(
                cx.wording,
                if self.change.is_some() { "undone-already" } else { "undo-nothing" }
            )));
        };
        for step in steps.into_iter().rev() {
            match step {
                Step::RemoveTask(id) => tasks::remove(cx.db, id)?,
                // A task whose adding was undone meanwhile stays gone.
                Step::RestoreTask(task) if tasks::get(cx.db, task.id)?.is_none() => {}
                Step::RestoreTask(task) => tasks::save(cx.db, &task)?,
                Step::RemoveEntry(page, id) => cx.writes.push(Write::Remove(page, id)),
                Step::RestoreHome(home) => chats::choose_home(cx.db, home.as_ref())?,
            }
        }
        Ok(Outcome::done(say!(cx.wording, "undone", summary = Markdown(summary))))
    }
}
