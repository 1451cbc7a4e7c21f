//! The one way for an event to end: with a reply in the outbox, or a recorded reason for silence.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;

use crate::actions::{Action, Retry};
use crate::chat::{Button, Event, Outcome, Platform, Reply, ReplyId};
use crate::config::{Markdown, Wording, shorten};
use crate::say;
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
    };
    if let Some(mut reply) = reply {
        let address = &event.caller.address;
        reply.data.take_if(|_| address.platform != Platform::Cli);
        let placement = amending.map_or_else(|| placement(event, now), Placement::Amending);
        outbox::add(db, Some(event.id), address, &reply, placement, now)?;
    }
    inbox::end(db, event.id, ending, now)
}

pub fn placement(event: &Event, now: DateTime<Utc>) -> Placement {
    let unclear =
        event.message().filter(|message| !message.attachments.is_empty() || now - event.sent_at > PROMPT);
    unclear.and_then(|message| message.id.clone()).map_or(Placement::Alone, Placement::InReplyTo)
}

/// Says why an event could not be handled. The event is kept, and the button queues it again.
pub fn failure(wording: &Wording, event: &Event, why: String) -> Outcome {
    let text = match event.message().map(|message| message.text.as_str()) {
        None | Some("") => why,
        Some(text) => say!(wording, "failed-message", why = Markdown(why), text = &*shorten(text, 200)),
    };
    let retry = Button::once(say!(wording, "button-retry"), Retry { event: event.id }.call());
    Outcome::Failed(Reply::new(text).with_button(retry))
}
