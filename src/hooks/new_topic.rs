//! Decides which of biseo's messages a new one may be answering. After hours of silence it answers none of them,
//! unless it was sent as a reply to one.

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::Connection;

use crate::chat::{Event, Message};
use crate::store::outbox::{self, Letter};

const TOPIC_LASTS: TimeDelta = TimeDelta::hours(12);
/// Platforms date messages in whole seconds, by their own clocks.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(10);

/// Newest first, and whether it was sent as a reply to them. Something that biseo raised after the message was sent is not among them.
pub fn still_open(db: &Connection, event: &Event, message: &Message) -> Result<(Vec<Letter>, bool)> {
    if let Some(target) = &message.reply_to {
        let shown = outbox::shown_as(db, &event.caller.address, target)?;
        if !shown.is_empty() {
            return Ok((shown, true));
        }
    }
    Ok((outbox::open_before(db, event, event.sent_at - TOPIC_LASTS, event.sent_at + CLOCK_SKEW)?, false))
}
