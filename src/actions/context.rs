//! What an action can see and touch, and the record of what it did.

use std::cell::RefCell;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;
use rusqlite::Connection;

use super::undo::{self, Step, Undo};
use super::{Action, World};
use crate::chat::{Address, Body, Button, Call, Caller, Event, EventId, Receipt, Reply, Who};
use crate::config::Wording;
use crate::memory::{Entry, EntryId, Origin, Page, Write, secrets};
use crate::routines::Desk;
use crate::store::inbox::{self, NewEvent};
use crate::tasks::{self, Task};
use crate::{say, store, when};

pub struct Context<'a> {
    pub db: &'a Connection,
    pub world: &'a World,
    pub wording: &'a Wording,
    pub caller: &'a Caller,
    /// The voice note that the words were heard in, if they were.
    pub spoken_in: Option<EventId>,
    /// None for a question that changes nothing, and so is not stored.
    pub event: Option<&'a Event>,
    pub receipt: Receipt,
    pub now: DateTime<Utc>,
    /// When the words were said, which may be long before now.
    pub said_at: DateTime<Tz>,
    pub origin: Origin,
    /// Committed with the reply, and carried out before it is sent.
    pub writes: Vec<Write>,
    /// The secrets that were kept out of entries, which the reply must own up to.
    pub withheld: RefCell<Vec<String>>,
    pub(super) undo: Vec<Step>,
}

impl<'a> Context<'a> {
    pub fn new(db: &'a Connection, world: &'a World, caller: &'a Caller) -> Self {
        let (now, wording) = (world.clock.now(), &world.wording);
        let said_at = now.with_timezone(&wording.zone);
        let (writes, undo) = (Vec::new(), Vec::new());
        Self {
            db,
            world,
            wording,
            caller,
            spoken_in: None,
            event: None,
            receipt: Receipt::default(),
            now,
            said_at,
            origin: Origin::Typed,
            writes,
            withheld: RefCell::default(),
            undo,
        }
    }

    pub fn event(&self) -> Result<&'a Event> {
        self.event.context("this action must come as an event")
    }

    /// The pictures and documents that came with the message.
    pub fn files(&self) -> Vec<PathBuf> {
        let heard = self.event.and_then(|event| event.heard.as_ref());
        heard.into_iter().flat_map(|heard| &heard.files).map(|file| file.path.clone()).collect()
    }

    /// Queues more work in this event's family, with this caller's rights.
    pub(super) fn queue(&self, call: Call) -> Result<EventId> {
        self.queue_at(&self.caller.address, call)
    }

    /// The same, with its reply going to `address`.
    pub(super) fn queue_at(&self, address: &Address, call: Call) -> Result<EventId> {
        let (key, root) = (format!("more:{}", store::random_name()), Some(self.event()?.root));
        let caller = Caller { who: Who::Biseo, address: address.clone(), ..self.caller.clone() };
        let event = NewEvent { key, caller, sent_at: self.now, body: Body::Call(call), root };
        inbox::add(self.db, &event, self.now)?.context("its key was taken")
    }

    /// Until about four in the morning it is still the day before.
    pub fn today(&self) -> NaiveDate {
        when::owner_day(self.said_at)
    }

    /// Today by the calendar.
    pub fn date(&self) -> NaiveDate {
        self.now.with_timezone(&self.wording.zone).date_naive()
    }

    pub fn desk(&self) -> Desk<'a> {
        Desk {
            db: self.db,
            wording: self.wording,
            now: self.now,
            first_calendar: self.world.calendars.first_name(),
        }
    }

    /// Every entry is made here, so that none holds a secret.
    pub fn entry(&self, text: &str) -> Entry {
        let text = &self.without_secrets(text);
        let (id, at) =
            (EntryId::of(self.event.map_or("", Event::first_key), text), self.said_at.naive_local());
        Entry { id, at, origin: self.origin, text: text.to_owned() }
    }

    /// A dump's item or an agent's note may have a secret without the words that showed it to be one, so the
    /// message that it came from is searched too.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        let mut found = secrets::find(text);
        let root = self.event.and_then(|event| inbox::get(self.db, event.root).ok()?);
        for event in self.event.into_iter().chain(&root) {
            found.extend(event.message().into_iter().flat_map(|message| secrets::find(&message.text)));
            found.extend(event.heard.iter().flat_map(|heard| secrets::find(&heard.transcript)));
        }
        let masked = secrets::mask(text, &found);
        if masked != text {
            self.withheld.borrow_mut().extend(found);
        }
        masked
    }

    /// Keeps the words in the diary. Undo leaves them there.
    pub fn keep_in_diary(&mut self, text: &str) {
        self.writes.push(Write::Add(Page::Diary(self.today()), self.entry(text)));
    }

    pub fn write(&mut self, page: Page, text: &str) -> Entry {
        let entry = self.entry(text);
        self.undo.push(Step::RemoveEntry(page.clone(), entry.id.clone()));
        self.writes.push(Write::Add(page, entry.clone()));
        entry
    }

    pub(super) fn add_task(&mut self, task: Task) -> Result<Task> {
        let task = tasks::add(self.db, task)?;
        self.undo.push(Step::RemoveTask(task.id));
        Ok(task)
    }

    /// Records what has been changed so far, and gives the reply a button that takes it back.
    pub fn undoable(&mut self, reply: Reply, summary: &str) -> Result<Reply> {
        let change = undo::record(self.db, summary, &std::mem::take(&mut self.undo))?;
        Ok(reply.with_button(self.button("button-undo", &Undo { changes: vec![change] })))
    }

    pub fn button(&self, label: &str, action: &impl Action) -> Button {
        Button::once(say!(self.wording, label), action.call())
    }
}
