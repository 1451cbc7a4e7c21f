//! What biseo has tried to send, kept without its words: enough to know an echo, a second try and a choice.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;
use unicode_normalization::UnicodeNormalization;

use super::choices::Choices;
use super::wire::{OBJECT, Row};
use crate::chat::{Key, MessageId, Said};
use crate::memory::EntryId;
use crate::store::{Json, change, row, rows, value};

const KEPT_FOR: TimeDelta = TimeDelta::days(30);
/// The owner may be in the middle of answering a message this new, so the next one doesn't reuse its numbers.
const BEING_READ: TimeDelta = TimeDelta::minutes(5);
/// An echo is dated about when its original was sent. The owner may well say "ok" too, so short words get less.
const ECHO_WITHIN: TimeDelta = TimeDelta::minutes(3);
const SHORT_ECHO_WITHIN: TimeDelta = TimeDelta::seconds(10);
const SHORT: usize = 16;
/// Apple's clock is not quite ours.
const SKEW: TimeDelta = TimeDelta::seconds(5);

/// One message on its way out. Its nonce is the id that the pipeline knows it by.
#[derive(Debug, Clone)]
pub struct Outgoing {
    pub chat: String,
    pub nonce: String,
    /// The text, or [`OBJECT`] and a file's name.
    pub content: String,
    pub keys: Vec<Vec<Key>>,
}

impl Outgoing {
    /// None if it has never been tried. Otherwise, whether Messages is known to have taken it.
    pub fn arrived(&self, db: &Connection) -> Result<Option<bool>> {
        let sql = "SELECT guid IS NOT NULL FROM imessage_sent WHERE chat = ? AND nonce = ?";
        value(db, sql, (&self.chat, &self.nonce))
    }

    /// Records a try before it is made, and returns the content with its choices.
    pub fn begin(&self, db: &Connection, now: DateTime<Utc>) -> Result<String> {
        let taken = match choices_of(db, &self.chat, &self.nonce)? {
            Some(earlier_try) => earlier_try.before_first(),
            None => {
                let recent = open_between(db, &self.chat, now - BEING_READ, now)?;
                recent.iter().filter_map(Choices::last_live).max().unwrap_or(0)
            }
        };
        let (choices, whole) = Choices::offer(&self.content, &self.keys, taken);
        change(db, "DELETE FROM imessage_sent WHERE at < ?", [now - KEPT_FOR])?;
        let sql =
            "REPLACE INTO imessage_sent (chat, nonce, digest, at, choices, open) VALUES (?, ?, ?, ?, ?, 1)";
        change(db, sql, (&self.chat, &self.nonce, digest(&whole), now, Json(choices)))?;
        Ok(whole)
    }

    pub fn taken_as(&self, db: &Connection, guid: &str) -> Result<()> {
        let sql = "UPDATE imessage_sent SET guid = ? WHERE chat = ? AND nonce = ?";
        change(db, sql, (guid, &self.chat, &self.nonce)).map(drop)
    }

    /// A choice that was never shown can't be picked.
    pub fn failed(&self, db: &Connection) -> Result<()> {
        let sql = "UPDATE imessage_sent SET open = 0 WHERE chat = ? AND nonce = ?";
        change(db, sql, (&self.chat, &self.nonce)).map(drop)
    }
}

/// Matches a message from this Mac with the try that sent it, since imsg doesn't always say.
pub fn recognise(db: &Connection, ours: &Row) -> Result<()> {
    let sql = "UPDATE imessage_sent SET guid = ?1
               WHERE id = (SELECT max(id) FROM imessage_sent
                           WHERE guid IS NULL AND chat = lower(?2) AND digest = ?3 AND at <= ?4)
               AND NOT EXISTS (SELECT 1 FROM imessage_sent WHERE guid = ?1)";
    let values = (&ours.guid, &ours.chat_identifier, digest(&ours.content()), ours.created_at + SKEW);
    change(db, sql, values).map(drop)
}

/// Whether it is biseo's own message, come back because the owner and the Mac share an Apple ID.
pub fn is_echo(db: &Connection, theirs: &Row) -> Result<bool> {
    let (content, at) = (theirs.content(), theirs.created_at);
    let is_short = content.chars().count() <= SHORT && !content.starts_with(OBJECT);
    let since = at - if is_short { SHORT_ECHO_WITHIN } else { ECHO_WITHIN };
    let sql = "SELECT 1 FROM imessage_sent WHERE digest = ? AND at BETWEEN ? AND ?";
    Ok(value::<bool>(db, sql, (digest(&content), since, at + SKEW))?.is_some())
}

/// A number presses a choice that was showing when it was sent. Other words put all those behind them, except
/// for a reply to their message.
pub fn understand(db: &Connection, chat: &str, theirs: &Row) -> Result<Said> {
    let (mut message, at) = (theirs.message(), theirs.created_at);
    let sql = "SELECT nonce, choices FROM imessage_sent WHERE chat = ? AND guid = ?";
    let replied_to = row(db, sql, (chat, &theirs.thread_originator_guid), |row| {
        Ok((row.get::<_, String>("nonce")?, Json::get(row, "choices")?))
    })?;
    let among = match replied_to {
        Some((nonce, choices)) => {
            message.reply_to = Some(MessageId::new(nonce));
            vec![choices]
        }
        None => open_between(db, chat, at - KEPT_FOR, at)?,
    };
    if let Some(data) = Choices::pressed(&among, &message.text).filter(|_| message.attachments.is_empty()) {
        return Ok(Said::Press(data));
    }
    change(db, "UPDATE imessage_sent SET open = 0 WHERE open AND chat = ? AND at <= ?", (chat, at))?;
    Ok(Said::Message(message))
}

/// Spends a message's choices, but for those in `live`.
pub fn keep_choices(db: &Connection, chat: &str, nonce: &str, live: &[Key]) -> Result<()> {
    let Some(mut choices) = choices_of(db, chat, nonce)? else { return Ok(()) };
    choices.keep(live);
    let sql = "UPDATE imessage_sent SET choices = ? WHERE chat = ? AND nonce = ?";
    change(db, sql, (Json(choices), chat, nonce)).map(drop)
}

fn choices_of(db: &Connection, chat: &str, nonce: &str) -> Result<Option<Choices>> {
    let sql = "SELECT choices FROM imessage_sent WHERE chat = ? AND nonce = ?";
    row(db, sql, (chat, nonce), |row| Json::get(row, "choices"))
}

/// Newest first.
fn open_between(db: &Connection, chat: &str, from: DateTime<Utc>, to: DateTime<Utc>) -> Result<Vec<Choices>> {
    let sql =
        "SELECT choices FROM imessage_sent WHERE open AND chat = ? AND at BETWEEN ? AND ? ORDER BY id DESC";
    rows(db, sql, (chat, from, to), |row| Json::get(row, "choices"))
}

/// Messages may hand back other line ends, and Hangul in pieces.
fn digest(content: &str) -> String {
    EntryId::of("", &content.nfc().filter(|c| !c.is_whitespace()).collect::<String>()).to_string()
}
