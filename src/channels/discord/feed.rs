//! Offers each chat's messages in order: what was missed first, from history, and then the live ones.
//!
//! A cursor says that everything up to it in its chat is stored or was turned away. It may lag, since the inbox
//! drops second copies, and so it is written down at leisure.

use std::collections::BTreeMap;
use std::time::Duration;

use serenity::all::UserId;
use tokio::sync::mpsc;

use super::interactions::Turn;
use super::listener::{Concern, Listener, RETRY};
use super::rest::Failure;
use super::{arrivals, id_before};
use crate::channels::Backoff;
use crate::chat::{Arrival, Problem, ServedChat};
use crate::clock::Deadline;
use crate::store::state;

const SAVE_DELAY: Duration = Duration::from_secs(30);
/// A catch-up this long saves its place as it goes, so that a crash doesn't start it over.
const LONG_PAGE: usize = 50;

pub enum Heard {
    /// A fresh session, to which Discord replays nothing.
    Login(Login),
    Message(Box<Live>),
    Interaction(Turn),
}

#[derive(Clone, Copy)]
pub struct Login {
    pub bot: UserId,
    /// Whether messages in server channels come with their words and files.
    pub reads_servers: bool,
}

pub struct Live {
    pub chat: u64,
    pub id: u64,
    /// None for a message that only moves the cursor, such as our own.
    pub arrival: Option<Arrival>,
}

pub struct Feed<'a> {
    listener: &'a Listener<'a>,
    login: Option<Login>,
    /// The served chats. Of any other, nothing is kept.
    chats: BTreeMap<u64, Chat>,
    save_at: Option<Deadline>,
}

struct Chat {
    served: ServedChat,
    standing: Standing,
    cursor: u64,
    saved_cursor: u64,
    /// Live messages that wait for the catch-up.
    held: Vec<Live>,
    backoff: Backoff,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Behind {
        retry_at: Deadline,
    },
    Current,
    /// Its history can't be read in this session. Live messages pass, and the cursor stays before the gap.
    Unreadable,
}

const BEHIND: Standing = Standing::Behind { retry_at: Deadline::PAST };

impl<'a> Feed<'a> {
    pub fn new(listener: &'a Listener<'a>) -> Self {
        Self { listener, login: None, chats: BTreeMap::new(), save_at: None }
    }

    pub async fn run(mut self, mut heard: mpsc::UnboundedReceiver<Heard>) -> Problem {
        let clock = &self.listener.intake.clock;
        let mut roster = self.listener.intake.roster.clone();
        loop {
            let wake_at = self.chats.values().filter_map(Chat::retry_at).chain(self.save_at).min();
            let next = tokio::select! {
                Some(next) = heard.recv() => Some(next),
                Ok(()) = roster.changed() => None,
                () = clock.reach(wake_at.unwrap_or(Deadline::NEVER)) => None,
            };
            if let Some(Heard::Login(login)) = next {
                self.login = Some(login);
                self.chats.values_mut().for_each(|chat| chat.standing = BEHIND);
            }
            let Some(login) = self.login else { continue };
            self.follow_roster();
            if let Err(problem) = self.catch_up(login).await {
                return problem;
            }
            match next {
                Some(Heard::Message(live)) => self.pass_on(*live).await,
                Some(Heard::Interaction(turn)) => turn.give().await,
                _ if self.save_at.is_some_and(|time| clock.left(time).is_none()) => self.save_cursors().await,
                _ => {}
            }
        }
    }

    fn follow_roster(&mut self) {
        let mut known = std::mem::take(&mut self.chats);
        for served in self.listener.served_chats() {
            let Ok(id) = served.address.chat.as_str().parse() else { continue };
            let chat = known.remove(&id).unwrap_or_else(|| Chat::new(served.clone()));
            self.chats.entry(id).or_insert(Chat { served, ..chat });
        }
    }

    /// Tries each chat that is behind and due. One that fails holds up no other.
    async fn catch_up(&mut self, login: Login) -> Result<(), Problem> {
        let (listener, clock) = (self.listener, &self.listener.intake.clock);
        let due = |chat: &Chat| chat.retry_at().is_some_and(|time| clock.left(time).is_none());
        while let Some((&id, chat)) = self.chats.iter_mut().find(|(_, chat)| due(chat)) {
            chat.standing = match chat.read_history(listener, id, login).await {
                Ok(standing) => {
                    chat.backoff.reset();
                    standing
                }
                Err(Failure::WrongToken) => return Err(Problem::WrongToken),
                Err(Failure::RateLimited(wait)) => Standing::Behind { retry_at: clock.deadline(wait) },
                Err(Failure::Transient(why)) => {
                    let retry_at = clock.deadline(chat.backoff.failed());
                    listener.report(Concern::History, Some(Problem::Unreachable(why)));
                    Standing::Behind { retry_at }
                }
                Err(refusal @ Failure::Refused { .. }) => {
                    tracing::warn!("can't catch up on Discord channel {id}: {refusal}");
                    Standing::Unreadable
                }
            };
            let held = std::mem::take(&mut chat.held);
            self.save_soon();
            for live in held {
                self.pass_on(live).await;
            }
        }
        if self.chats.values().all(|chat| chat.retry_at().is_none()) {
            listener.report(Concern::History, None);
        }
        Ok(())
    }

    async fn pass_on(&mut self, live: Live) {
        match self.chats.get_mut(&live.chat) {
            Some(chat) if chat.retry_at().is_some() => chat.held.push(live),
            chat => {
                self.listener.offer(live.arrival.into_iter().collect()).await;
                if let Some(chat) = chat.filter(|chat| chat.standing == Standing::Current) {
                    chat.cursor = chat.cursor.max(live.id);
                    self.save_soon();
                }
            }
        }
    }

    fn save_soon(&mut self) {
        self.save_at.get_or_insert(self.listener.intake.clock.deadline(SAVE_DELAY));
    }

    async fn save_cursors(&mut self) {
        self.save_at = None;
        for (&id, chat) in &mut self.chats {
            chat.save_cursor(self.listener, id).await;
        }
    }
}

impl Chat {
    fn new(served: ServedChat) -> Self {
        Self { served, standing: BEHIND, cursor: 0, saved_cursor: 0, held: Vec::new(), backoff: RETRY }
    }

    fn retry_at(&self) -> Option<Deadline> {
        match self.standing {
            Standing::Behind { retry_at } => Some(retry_at),
            Standing::Current | Standing::Unreadable => None,
        }
    }

    async fn read_history(
        &mut self,
        listener: &Listener<'_>,
        id: u64,
        login: Login,
    ) -> Result<Standing, Failure> {
        if !self.served.direct && !login.reads_servers {
            return Ok(Standing::Unreadable);
        }
        let saved = listener.store.with(move |db| state::get(db, &cursor_name(id))).await;
        self.saved_cursor = saved.map_err(|error| Failure::Transient(format!("{error:#}")))?.unwrap_or(0);
        self.cursor = self.cursor.max(self.saved_cursor);
        loop {
            let page = listener.rest.history(id, self.cursor.max(id_before(self.served.since))).await?;
            let Some(&(last, _)) = page.last() else { return Ok(Standing::Current) };
            let long = page.len() >= LONG_PAGE;
            // A fetched message doesn't say whether it is from a server, so the roster does.
            let arrival = |(_, message)| {
                arrivals::from_message(&arrivals::read(message)?, login.bot, self.served.direct)
            };
            listener.offer(page.into_iter().filter_map(arrival).collect()).await;
            self.cursor = last;
            if long {
                self.save_cursor(listener, id).await;
            }
        }
    }

    /// A failure costs only a longer catch-up.
    async fn save_cursor(&mut self, listener: &Listener<'_>, id: u64) {
        let cursor = self.cursor;
        if cursor > self.saved_cursor {
            match listener.store.write(move |db| state::set(db, &cursor_name(id), &cursor)).await {
                Ok(()) => self.saved_cursor = cursor,
                Err(error) => tracing::warn!("can't save our place in Discord channel {id}: {error:#}"),
            }
        }
    }
}

fn cursor_name(chat: u64) -> String {
    format!("discord.cursor.{chat}")
}
