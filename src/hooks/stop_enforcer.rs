//! The one way for an event to end: with a reply in the outbox, or a recorded reason for silence.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;

use crate::chat::{Event, Outcome, Platform, Reply, ReplyId, Sequel, Who};
use crate::store::inbox::{self, Ending};
use crate::store::outbox::{self, Placement};

/// One bad message must not become a crash loop: when this many attempts have died, biseo gives up and says so.
pub const MOST_ATTEMPTS: u32 = 3;
/// Past this, a reply quotes its message, so that the owner can tell which one it answers.
const PROMPT: TimeDelta = TimeDelta::minutes(1);

/// `amending` is the message whose button was pressed.
pub fn settle(
    db: &Connection,
    event: &Event,
    outcome: Outcome,
    amending: Option<ReplyId>,
    now: DateTime<Utc>,
) -> Result<()> {
    let (ending, reply) = match outcome {
        Outcome::Done(reply) => (Ending::Done, Some(reply)),
        Outcome::Failed(reply) => (Ending::Failed, Some(reply)),
        Outcome::Silent(reason) => (Ending::Silent(reason), None),
        Outcome::Later(sequel) => {
            if let Some(pressed) = amending {
                outbox::add(
                    db,
                    Some(event.id),
                    &event.caller.address,
                    &Reply::default(),
                    Placement::Amending(pressed),
                    now,
                )?;
            }
            // An edit notifies nobody, so an answer that may take a while is a message of its own.
            return inbox::wait(
                db,
                event.id,
                &Sequel { amending: amending.filter(|_| sequel.holds_chat), ..sequel },
            );
        }
    };
    if let Some(mut reply) = reply {
        let address = &event.caller.address;
        let placement =
            amending.map_or_else(|| placement(db, event, now), |earlier| Ok(Placement::Amending(earlier)))?;
        reply.data.take_if(|_| address.platform != Platform::Cli && placement != Placement::Returned);
        outbox::add(db, Some(event.id), address, &reply, placement, now)?;
    }
    inbox::end(db, event.id, ending, now)
}

/// A result that comes later quotes the request that it descends from.
pub fn placement(db: &Connection, event: &Event, now: DateTime<Utc>) -> Result<Placement> {
    let quoted = match event.message() {
        _ if matches!(event.caller.who, Who::Run(_)) => return Ok(Placement::Returned),
        Some(message) if message.attachments.is_empty() && now - event.sent_at <= PROMPT => None,
        Some(message) => message.id.clone(),
        None if event.root == event.id => None,
        None => inbox::get(db, event.root)?
            .filter(|root| root.caller.address == event.caller.address)
            .and_then(|root| root.message()?.id.clone()),
    };
    Ok(quoted.map_or(Placement::Alone, Placement::InReplyTo))
}
