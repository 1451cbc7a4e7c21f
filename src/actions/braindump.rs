//! A brain dump: kept whole in the diary, then sorted and filed.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Action, Context, Door};
use crate::chat::{Button, EventId, Outcome, Reply};
use crate::config::{Markdown, escape, shorten};
use crate::memory::{Origin, Page};
use crate::say;
use crate::sorting::{self, Item, Kind};
use crate::store::inbox;
use crate::tasks::Task;

const LONGEST_LINE: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct BrainDump {
    pub text: String,
    /// Sorts, and files nothing.
    #[serde(default)]
    pub dry_run: bool,
}

impl Action for BrainDump {
    const NAME: &'static str = "braindump";
    const DOORS: &'static [Door] = &[Door::Message, Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if !self.dry_run {
            cx.keep_in_diary(&self.text);
        }
        sort(cx, &self.text, self.dry_run)
    }
}

/// Sorts words that have been kept already.
#[derive(Serialize, Deserialize)]
pub struct Sort {
    text: String,
    said_at: DateTime<Utc>,
    origin: Origin,
}

impl Sort {
    pub fn offer(cx: &Context<'_>, text: &str) -> Button {
        cx.button(
            "button-sort",
            &Self { text: text.to_owned(), said_at: cx.said_at.to_utc(), origin: cx.origin },
        )
    }
}

impl Action for Sort {
    const NAME: &'static str = "sort";
    const DOORS: &'static [Door] = &[Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        (cx.said_at, cx.origin) = (self.said_at.with_timezone(&cx.wording.zone), self.origin);
        sort(cx, &self.text, false)
    }
}

/// Shows what was heard in a voice note.
#[derive(Serialize, Deserialize)]
pub struct Transcript {
    event: EventId,
}

impl Action for Transcript {
    const NAME: &'static str = "transcript";
    const DOORS: &'static [Door] = &[Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        Ok(match inbox::get(cx.db, self.event)?.and_then(|event| event.heard) {
            Some(heard) => Outcome::done(say!(cx.wording, "transcript", text = heard.transcript)),
            None => Outcome::failed(say!(cx.wording, "button-gone")),
        })
    }
}

fn sort(cx: &mut Context<'_>, text: &str, dry_run: bool) -> Result<Outcome> {
    let items = sorting::sort(text, cx.said_at);
    let data =
        items.iter().map(|item| serde_json::json!({ "kind": item.kind, "title": item.title })).collect();
    let mut reply = Reply::default().with_data(data);
    if items.is_empty() {
        reply.text = say!(cx.wording, "dump-empty", text = &*shorten(text, LONGEST_LINE));
        return Ok(Outcome::Done(reply));
    }
    let mut lines =
        vec![say!(cx.wording, if dry_run { "dump-tried" } else { "dump-filed" }, count = items.len())];
    for (index, item) in items.iter().enumerate() {
        let task = Task::new(item, cx.caller.address.clone(), cx.said_at.to_utc());
        let (label, page) = shelf(item);
        let what = if page.is_none() {
            cx.desk().task_line(&task).0
        } else {
            escape(&shorten(&item.title, LONGEST_LINE))
        };
        lines.push(format!("{}. {} · {what}", index + 1, say!(cx.wording, label)));
        match page {
            _ if dry_run => {}
            None => reply.items.push(Some(cx.add_task(task)?.id)),
            Some(page) => {
                cx.write(page, &item.title);
                reply.items.push(None);
            }
        }
    }
    reply.text = lines.join("\n");
    if dry_run {
        return Ok(Outcome::Done(reply));
    }
    if let Some(event) = cx.spoken_in {
        reply
            .buttons
            .push(Button::repeatable(say!(cx.wording, "button-transcript"), Transcript { event }.call()));
    }
    let first = Markdown(escape(&shorten(&items[0].title, 60)));
    let summary = say!(cx.wording, "change-dump", first = first, more = items.len() - 1);
    Ok(Outcome::Done(cx.undoable(reply, &summary)?))
}

/// An item's label, and its page. A task has none.
fn shelf(item: &Item) -> (&'static str, Option<Page>) {
    match (item.kind, &item.person) {
        (Kind::Task, _) => ("kind-task", None),
        (Kind::Idea, _) => ("kind-idea", Some(Page::Ideas)),
        (Kind::Decision, _) => ("kind-decision", Some(Page::Decisions)),
        (Kind::Person, Some(name)) => ("kind-person", Some(Page::Person(name.clone()))),
        (Kind::Person | Kind::Note, _) => ("kind-note", Some(Page::Notes)),
    }
}
