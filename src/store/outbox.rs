//! Replies, from the commit that promises them to the last delivered chunk and the buttons that remain.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::{Connection, Row};

use super::{Json, change, row, rows, value};
use crate::chat::{Address, Call, Event, EventId, MessageId, Platform, Reply, ReplyId, Who};

/// A reply that would say "saved" waits until its event's effects are done.
const READY: &str = "state = 'pending' AND NOT EXISTS (SELECT 1 FROM effects WHERE event = outbox.event)";

/// Where a reply appears.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Placement {
    #[default]
    Alone,
    InReplyTo(MessageId),
    /// Added to an earlier reply's message. With no text, it only brings that message's buttons up to date.
    Amending(ReplyId),
    /// Not delivered: it is the result of an agent's tool call.
    Returned,
    /// Not delivered: it is for the chat's agent to see on its next turn.
    Noted,
}

#[derive(Debug, Clone)]
pub struct Letter {
    pub id: ReplyId,
    pub event: Option<EventId>,
    pub address: Address,
    pub token: String,
    pub reply: Reply,
    pub placement: Placement,
    pub chunks_sent: u32,
    pub created_at: DateTime<Utc>,
}

impl Letter {
    /// The reply whose message shows this one.
    pub fn shown_in(&self) -> ReplyId {
        match self.placement {
            Placement::Amending(earlier) => earlier,
            _ => self.id,
        }
    }

    /// What the platform hands back when this button is pressed.
    pub fn key_data(&self, button: usize) -> String {
        format!("{}.{button}", self.token)
    }
}

pub fn add(
    db: &Connection,
    event: Option<EventId>,
    to: &Address,
    reply: &Reply,
    placement: Placement,
    now: DateTime<Utc>,
) -> Result<()> {
    let token = super::random_name();
    let (state, reply_to, amends) = match placement {
        Placement::Alone => ("pending", None, None),
        Placement::InReplyTo(message) => ("pending", Some(message.to_string()), None),
        Placement::Amending(earlier) => ("pending", None, Some(earlier)),
        Placement::Returned => ("returned", None, None),
        Placement::Noted => ("noted", None, None),
    };
    change(
        db,
        "INSERT INTO outbox (event, address, token, reply, open, reply_to, amends, state, created_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            event,
            Json(to),
            token,
            Json(reply),
            state == "pending" && reply.is_open(),
            reply_to,
            amends,
            state,
            now,
        ),
    )
    .map(drop)
}

/// Takes away the buttons that `is_over` picks at an address, adding `text` to their messages.
pub fn retire(
    db: &Connection,
    at: &Address,
    is_over: impl Fn(&Call) -> bool,
    text: &str,
    now: DateTime<Utc>,
) -> Result<()> {
    let sql = "SELECT * FROM outbox INDEXED BY outbox_open WHERE open AND address = ? ORDER BY created_at DESC LIMIT 200";
    for mut letter in rows(db, sql, [Json(at)], letter)? {
        if let Some(index) =
            letter.reply.buttons.iter().position(|button| !button.spent && is_over(&button.call))
        {
            letter.reply.spend(index);
            letter.reply.buttons[index].spent = true;
            update(db, &letter)?;
            add(db, letter.event, at, &Reply::new(text), Placement::Amending(letter.shown_in()), now)?;
        }
    }
    Ok(())
}

/// Stores a reply again after one of its buttons or its question was used up.
pub fn update(db: &Connection, letter: &Letter) -> Result<()> {
    let values = (Json(&letter.reply), letter.reply.is_open(), letter.id);
    change(db, "UPDATE outbox SET reply = ?, open = ? WHERE id = ?", values).map(drop)
}

pub fn pending_addresses(db: &Connection) -> Result<Vec<Address>> {
    rows(db, &format!("SELECT DISTINCT address FROM outbox WHERE {READY}"), [], |row| {
        Json::get(row, "address")
    })
}

pub fn next(db: &Connection, to: &Address) -> Result<Option<Letter>> {
    row(
        db,
        &format!("SELECT * FROM outbox WHERE {READY} AND address = ? ORDER BY id LIMIT 1"),
        [Json(to)],
        letter,
    )
}

/// The undelivered replies to an event and to those that descend from it, for a caller that collects its own.
pub fn pending_from(db: &Connection, root: EventId, at: &Address) -> Result<Vec<Letter>> {
    let sql = format!(
        "SELECT outbox.* FROM outbox JOIN inbox ON inbox.id = event
         WHERE outbox.{READY} AND outbox.address = ? AND coalesce(root, inbox.id) = ? ORDER BY outbox.id"
    );
    rows(db, &sql, (Json(at), root), letter)
}

/// All that was said in answer to an event and to those that descend from it, oldest first.
pub fn of_family(db: &Connection, root: EventId) -> Result<Vec<Letter>> {
    let sql = "SELECT * FROM outbox WHERE event IN (SELECT id FROM inbox WHERE id = ?1 OR root = ?1)
               AND state NOT IN ('returned', 'noted') ORDER BY id";
    rows(db, sql, [root], letter)
}

pub fn returned(db: &Connection, event: EventId) -> Result<Option<Reply>> {
    let sql = "SELECT reply FROM outbox WHERE event = ? AND state = 'returned'";
    Ok(value(db, sql, [event])?.map(|Json(reply)| reply))
}

/// What an agent's tool calls returned, in order.
pub fn returned_to(db: &Connection, who: &Who, root: EventId) -> Result<Vec<Reply>> {
    let sql = "SELECT reply FROM inbox JOIN outbox ON event = inbox.id
               WHERE root = ? AND who = ? AND outbox.state = 'returned' ORDER BY outbox.id";
    rows(db, sql, (root, Json(who)), |row| Json::get(row, "reply"))
}

/// The last few things said at an address after `seen`, oldest first.
pub fn said_since(db: &Connection, at: &Address, seen: ReplyId, most: u32) -> Result<Vec<Letter>> {
    let sql = "SELECT * FROM (SELECT * FROM outbox NOT INDEXED WHERE id > ? AND address = ? AND reply ->> 'text' != ''
                              AND state IN ('pending', 'sent', 'noted') ORDER BY id DESC LIMIT ?) ORDER BY id";
    rows(db, sql, (seen, Json(at), most), letter)
}

pub fn last_of(db: &Connection, event: EventId) -> Result<Option<Letter>> {
    row(db, "SELECT * FROM outbox WHERE event = ? ORDER BY id DESC LIMIT 1", [event], letter)
}

pub fn newest(db: &Connection) -> Result<ReplyId> {
    Ok(value(db, "SELECT max(id) FROM outbox", [])?.unwrap_or(ReplyId(0)))
}

pub fn chunk_sent(db: &Connection, id: ReplyId, chunk: u32, message: &MessageId) -> Result<()> {
    change(db, "INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?)", (id, chunk, message.as_str()))?;
    change(db, "UPDATE outbox SET chunks_sent = ? WHERE id = ?", (chunk + 1, id)).map(drop)
}

pub fn sent(db: &Connection, id: ReplyId) -> Result<()> {
    change(db, "UPDATE outbox SET state = 'sent' WHERE id = ?", [id]).map(drop)
}

pub fn refused(db: &Connection, id: ReplyId) -> Result<()> {
    change(db, "UPDATE outbox SET state = 'refused', open = 0 WHERE id = ?", [id]).map(drop)
}

/// Makes a reply a message of its own at `to`, from its first chunk.
pub fn readdress(db: &Connection, id: ReplyId, to: &Address) -> Result<()> {
    let sql = "UPDATE outbox SET address = ?, amends = NULL, reply_to = NULL, chunks_sent = 0 WHERE id = ?";
    change(db, sql, (Json(to), id)).map(drop)
}

/// Gives up on what has waited at `to` since before `cutoff`. Returns every lapsed reply that the owner has not
/// been told of; a notice about some of them that is itself still waiting is withdrawn.
pub fn lapse(db: &Connection, to: &Address, cutoff: DateTime<Utc>) -> Result<Vec<Letter>> {
    let pending = "state = 'pending' AND address = ?1";
    let withdraw = format!("UPDATE outbox SET state = 'lapsed' WHERE {pending} AND event IS NULL");
    change(db, &withdraw, [Json(to)])?;
    let give_up = format!("UPDATE outbox SET state = 'lapsed', open = 0 WHERE {pending} AND created_at < ?2");
    change(db, &give_up, (Json(to), cutoff))?;
    let untold = "SELECT * FROM outbox WHERE state = 'lapsed' AND address = ?1 AND event IS NOT NULL
                  AND id > (SELECT coalesce(max(id), 0) FROM outbox
                            WHERE event IS NULL AND address = ?1 AND state = 'sent') ORDER BY id";
    rows(db, untold, [Json(to)], letter)
}

/// A reply, and the amendments to it as far as `through`: all that its message shows.
pub fn with_amendments(db: &Connection, id: ReplyId, through: ReplyId) -> Result<Vec<Letter>> {
    rows(
        db,
        "SELECT * FROM outbox WHERE id = ?1 OR (amends = ?1 AND id <= ?2) ORDER BY id",
        (id, through),
        letter,
    )
}

pub fn message_of(db: &Connection, id: ReplyId, chunk: u32) -> Result<Option<MessageId>> {
    let sql = "SELECT message FROM deliveries WHERE reply = ? AND chunk = ?";
    Ok(value::<String>(db, sql, (id, chunk))?.map(MessageId::new))
}

/// The reply and the button that a press names.
pub fn pressed(db: &Connection, key_data: &str) -> Result<Option<(Letter, usize)>> {
    let Some((token, Ok(index))) = key_data.split_once('.').map(|(token, index)| (token, index.parse()))
    else {
        return Ok(None);
    };
    let found = row(db, "SELECT * FROM outbox WHERE token = ?", [token], letter)?;
    Ok(found.filter(|letter| index < letter.reply.buttons.len()).map(|letter| (letter, index)))
}

/// All that one of biseo's messages shows, newest first.
pub fn shown_as(db: &Connection, at: &Address, message: &MessageId) -> Result<Vec<Letter>> {
    let sql =
        "SELECT shown.* FROM deliveries JOIN outbox shown ON deliveries.reply IN (shown.id, shown.amends)
               WHERE message = ? AND address = ? ORDER BY shown.id DESC";
    rows(db, sql, (message.as_str(), Json(at)), letter)
}

/// The open replies at an event's address that were prompted between `since` and `until`, newest first.
pub fn open_before(
    db: &Connection,
    event: &Event,
    since: DateTime<Utc>,
    until: DateTime<Utc>,
) -> Result<Vec<Letter>> {
    let sql = "SELECT outbox.* FROM outbox INDEXED BY outbox_open JOIN inbox ON inbox.id = event
               WHERE open AND outbox.address = ? AND created_at >= ? AND event < ? AND sent_at <= ?
               ORDER BY created_at DESC, outbox.id DESC LIMIT 8";
    rows(db, sql, (Json(&event.caller.address), since, event.id, until), letter)
}

/// Whether an event's replies all arrived. None until it has ended and each has had its answer.
pub fn arrived(db: &Connection, event: EventId) -> Result<Option<bool>> {
    let sql = "SELECT iif(min(ended_at IS NOT NULL AND outbox.state != 'pending'), min(outbox.state = 'sent'), NULL)
               FROM inbox JOIN outbox ON event = inbox.id WHERE event = ?";
    value(db, sql, [event])
}

pub fn count_pending(db: &Connection, platform: Platform) -> Result<u32> {
    let sql = "SELECT count(*) FROM outbox WHERE state = 'pending' AND address -> 'platform' = ?";
    Ok(value(db, sql, [Json(platform)])?.unwrap_or_default())
}

pub fn count_undelivered(db: &Connection, since: DateTime<Utc>) -> Result<u32> {
    let sql = "SELECT count(*) FROM outbox INDEXED BY outbox_undelivered
               WHERE state IN ('lapsed', 'refused') AND created_at >= ? AND event IS NOT NULL";
    Ok(value(db, sql, [since])?.unwrap_or_default())
}

fn letter(row: &Row<'_>) -> rusqlite::Result<Letter> {
    let placement = match (row.get("amends")?, row.get::<_, Option<String>>("reply_to")?) {
        (Some(earlier), _) => Placement::Amending(earlier),
        (None, Some(message)) => Placement::InReplyTo(MessageId::new(message)),
        (None, None) if row.get_ref("state")?.as_str()? == "noted" => Placement::Noted,
        (None, None) => Placement::Alone,
    };
    Ok(Letter {
        id: row.get("id")?,
        event: row.get("event")?,
        address: Json::get(row, "address")?,
        token: row.get("token")?,
        reply: Json::get(row, "reply")?,
        placement,
        chunks_sent: row.get("chunks_sent")?,
        created_at: row.get("created_at")?,
    })
}
