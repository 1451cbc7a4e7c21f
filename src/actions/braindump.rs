//! A brain dump: kept whole in the diary, then sorted, by a model if there is one and otherwise by rules.

use anyhow::Result;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::conversation::has_no_words;
use super::listing::schema_of;
use super::{Action, Context, Door, filing};
use crate::agents::{self, runs};
use crate::chat::{Button, EventId, Outcome, RunId};
use crate::memory::Origin;
use crate::sorting::{self, Item, Kind};
use crate::store::inbox;
use crate::{say, when};

/// Sort a list of things into tasks, ideas, decisions and people, and file them. The owner is shown the result,
/// so don't repeat it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct BrainDump {
    /// Leave it out to sort the owner's whole message.
    #[serde(default)]
    pub text: String,
    /// Sorts, and files nothing.
    #[serde(default)]
    #[schemars(skip)]
    pub dry_run: bool,
}

impl Action for BrainDump {
    const NAME: &'static str = "braindump";
    const DOORS: &'static [Door] = &[Door::Message, Door::Cli, Door::Tool, Door::Http];

    fn run(mut self, cx: &mut Context<'_>) -> Result<Outcome> {
        match cx.calling_run()? {
            Some(run) if self.text.is_empty() && has_no_words(cx, &run.errand) => {
                return Ok(
                    cx.bad_arguments(Self::NAME, "`text` is empty, and the owner wrote nothing to sort")
                );
            }
            None if self.text.trim().is_empty() => return Ok(cx.bad_arguments(Self::NAME, "`text` is empty")),
            // The pipeline has kept a chat's message already.
            Some(run) if self.text.is_empty() => {
                self.text = run.errand.prompt;
                if run.errand.kind.is_background() {
                    cx.keep_in_diary(&self.text);
                }
            }
            _ if self.dry_run || cx.spoken_in.is_some() => {}
            _ => cx.keep_in_diary(&self.text),
        }
        Sort { text: self.text, said_at: cx.said_at.to_utc(), origin: cx.origin, dry_run: self.dry_run }
            .run(cx)
    }
}

/// Sorts words that have been kept already.
#[derive(Serialize, Deserialize)]
pub struct Sort {
    text: String,
    said_at: DateTime<Utc>,
    origin: Origin,
    dry_run: bool,
}

impl Sort {
    pub fn offer(cx: &Context<'_>, text: &str) -> Button {
        let sort =
            Self { text: text.to_owned(), said_at: cx.said_at.to_utc(), origin: cx.origin, dry_run: false };
        cx.button("button-sort", &sort)
    }

    /// `by_model` is None, or empty, when it falls to the rules.
    fn file(self, cx: &mut Context<'_>, by_model: Option<Sorting>) -> Result<Outcome> {
        (cx.said_at, cx.origin) = (self.said_at.with_timezone(&cx.wording.zone), self.origin);
        let mut items: Vec<Item> = by_model
            .into_iter()
            .flat_map(|sorting| sorting.items)
            .filter_map(|item| item.checked(cx))
            .collect();
        if items.is_empty() {
            items = sorting::sort(&self.text, cx.said_at);
        }
        filing::file(cx, &self.text, items, self.dry_run)
    }
}

impl Action for Sort {
    const NAME: &'static str = "sort";
    const DOORS: &'static [Door] = &[Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if cx.world.brain.is_none() {
            return self.file(cx, None);
        }
        let mut errand = cx.errand(agents::Kind::Helper, "brain-dump", &say!(cx.wording, "prompt-sort"))?;
        (errand.schema, errand.quoted) =
            (Some(schema_of::<Sorting>()), vec![("the brain dump".to_owned(), self.text.clone())]);
        cx.wait_for(cx.blank_session("brain-dump")?, &errand, Sorted { run: RunId(0), sort: self }.call())
    }
}

/// The model has answered, or failed to.
#[derive(Serialize, Deserialize)]
pub struct Sorted {
    run: RunId,
    sort: Sort,
}

impl Action for Sorted {
    const NAME: &'static str = "sorted";
    const DOORS: &'static [Door] = &[Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let answer = runs::get(cx.db, self.run)?.result.and_then(|result| result.ok()?.structured);
        self.sort.file(cx, answer.and_then(|answer| serde_json::from_value(answer).ok()))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Sorting {
    items: Vec<SortedItem>,
}

#[derive(Deserialize, JsonSchema)]
struct SortedItem {
    kind: Kind,
    title: String,
    when: Option<String>,
    person: Option<String>,
}

impl SortedItem {
    /// Dates are worked out by code. Words for a time that it can't read go back into the title.
    fn checked(self, cx: &Context<'_>) -> Option<Item> {
        let said = self.when.filter(|words| !words.trim().is_empty());
        let reading =
            said.as_ref().filter(|_| self.kind == Kind::Task).and_then(|words| when::read(words, cx.said_at));
        let mut title = Some(self.title.trim().to_owned()).filter(|title| !title.is_empty())?;
        if let Some(words) = said.filter(|words| reading.is_none() && !title.contains(words.as_str())) {
            title = format!("{title} ({words})");
        }
        let (due, repeat) = reading.map_or((None, None), |reading| (Some(reading.due), reading.repeat));
        let person =
            self.person.map(|name| sorting::bare_name(&name).to_owned()).filter(|name| !name.is_empty());
        Some(Item { kind: self.kind, said: title.clone(), title, due, repeat, person })
    }
}

/// Shows what was heard in a voice note.
#[derive(Serialize, Deserialize)]
pub struct Transcript {
    event: EventId,
}

impl Transcript {
    pub fn button(cx: &Context<'_>, event: EventId) -> Button {
        Button::repeatable(say!(cx.wording, "button-transcript"), Self { event }.call())
    }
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
