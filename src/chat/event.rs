//! Everything that happens is an event: a message, a button press, a due job.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Address, EventId, Message, UserId};

#[derive(Debug, Clone)]
pub struct Event {
    pub id: EventId,
    /// The natural key, by which a second copy is dropped.
    pub key: String,
    pub caller: Caller,
    /// When it was said, which is what "tomorrow" counts from.
    pub sent_at: DateTime<Utc>,
    pub body: Body,
    /// What its attachments turned out to hold, once they have been listened to.
    pub heard: Option<Heard>,
}

impl Event {
    pub fn message(&self) -> Option<&Message> {
        match &self.body {
            Body::Message(message) => Some(message),
            Body::Press(_) | Body::Call(_) => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    pub who: Who,
    /// Where it came from, and so where the reply goes.
    pub address: Address,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Who {
    Owner(UserId),
    /// Someone with a shell on this machine.
    Shell,
    /// Biseo itself: the schedule, or a notice.
    Biseo,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Body {
    Message(Message),
    Press(String),
    Call(Call),
}

/// An action by name, with its arguments.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub action: String,
    pub args: serde_json::Value,
}

impl Call {
    /// The same call, with one more argument.
    pub fn with(mut self, name: &str, value: impl Into<serde_json::Value>) -> Self {
        if let Some(args) = self.args.as_object_mut() {
            args.insert(name.to_owned(), value.into());
        }
        self
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heard {
    pub transcript: String,
    /// For each attachment that gave no words, why not, as Markdown for the owner.
    pub troubles: Vec<String>,
}
