//! What an action can see and touch, and the record of what it did.

use std::cell::RefCell;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;
use rusqlite::Connection;
use tokio::sync::watch;

use super::Action;
use super::undo::{self, Step, Undo};
use crate::agents::Brain;
use crate::calendar::Calendars;
use crate::chat::{
    Address, Body, Button, Call, Caller, Event, EventId, Health, Platform, Receipt, Reply, Roster,
    ServedChat, UserId, Who,
};
use crate::clock::Clock;
use crate::config::{ChannelPreset, Config, Home, Reloading, Wording};
use crate::feeds::Feeds;
use crate::memory::{Entry, EntryId, Memory, Origin, Page, Write, secrets};
use crate::routines::Desk;
use crate::routing::registry::Registry;
use crate::store::chats::{self, Reach};
use crate::store::inbox::{self, NewEvent};
use crate::tasks::{self, Task};
use crate::voice::Voice;
use crate::{say, store, when};

/// The parts that live as long as the process.
pub struct World {
    pub home: Home,
    pub clock: Clock,
    pub wording: Wording,
    pub memory: Memory,
    pub voice: Voice,
    pub feeds: Feeds,
    /// None without `[things]`.
    pub things: Option<tasks::things::Things>,
    pub calendars: Calendars,
    /// None without `[claude]`.
    pub brain: Option<Brain>,
    pub registry: Reloading<Registry>,
    pub config: Config,
    /// The channels that this process runs. A one-off command has none.
    pub channels: Vec<(Platform, watch::Sender<Health>)>,
    pub started_at: DateTime<Utc>,
}

impl World {
    pub fn roster(&self, db: &Connection) -> Result<Roster> {
        let mut roster = chats::roster(db, &self.config.owners())?;
        for address in self.config.channels.values().map(ChannelPreset::address) {
            if roster.chats.iter().all(|chat| chat.address != address) {
                roster.chats.push(ServedChat { address, direct: false, since: self.started_at });
            }
        }
        Ok(roster)
    }

    /// The agent whose channel preset names this place.
    pub fn stationed(&self, at: &Address) -> Option<(String, &ChannelPreset)> {
        self.brain.as_ref()?.staff.get().all().find_map(|(name, profile)| {
            let preset = self.config.channels.get(profile.routing.channel.as_ref()?)?;
            (preset.address() == *at).then(|| (name.to_owned(), preset))
        })
    }

    /// The one agent that someone who is not an owner may reach in this place.
    pub fn host_of(&self, at: &Address, guest: &UserId) -> Option<String> {
        self.stationed(at).filter(|(_, preset)| preset.admits(guest)).map(|(agent, _)| agent)
    }

    /// A channel that is down is passed over, as long as another has somewhere to speak.
    pub fn reach(&self, db: &Connection) -> Result<Reach> {
        let (roster, now) = (self.roster(db)?, self.clock.now());
        let among = |wanted: &dyn Fn(&Health) -> bool| {
            let channels = self.channels.iter().filter(|(_, health)| wanted(&health.borrow()));
            Reach::new(db, &roster, &channels.map(|(platform, _)| *platform).collect::<Vec<_>>())
        };
        let working = among(&|health| !health.is_down(now))?;
        if working.home().is_some() { Ok(working) } else { among(&|_| true) }
    }
}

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
