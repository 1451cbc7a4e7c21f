//! Everything that happens is an event: a message, a button press, a due job.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Button, Caller, EventId, File, Message, ReplyId, RunId};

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
    /// What the owner's hooks made of it, once they have run.
    pub hooked: Option<Hooked>,
    /// The event that it descends from, such as the request behind a child run; or else itself.
    pub root: EventId,
    pub sequel: Option<Sequel>,
    pub receipt: Receipt,
}

impl Event {
    /// The key that every try at it shares.
    pub fn first_key(&self) -> &str {
        self.key.split('#').next().unwrap_or_default()
    }

    pub fn needs_listening(&self) -> bool {
        self.heard.is_none() && self.message().is_some_and(|message| !message.attachments.is_empty())
    }

    pub fn message(&self) -> Option<&Message> {
        match &self.body {
            Body::Message(message) => Some(message),
            Body::Press(_) | Body::Call(_) => None,
        }
    }
}

/// What is left to do for an event once the run or the trip that it waits for has ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sequel {
    /// None for a trip, which the call itself describes.
    pub run: Option<RunId>,
    pub call: Call,
    /// Whether later messages in its chat wait for it, as "undo" must wait for a dump to be sorted.
    pub holds_chat: bool,
    /// The message whose button began it.
    pub amending: Option<ReplyId>,
}

/// How an event was handled, for `/why`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// Each hook that did something, and what.
    pub hooks: Vec<String>,
    /// The routing rule that decided, and its reason.
    pub rule: Option<(u8, String)>,
    pub actions: Vec<String>,
    /// The data of the button that it used up, by a press or in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pressed: Option<String>,
    /// What auto-memory found in it, which its agent need not keep again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remembered: Vec<String>,
    /// Still to be put under its reply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asides: Vec<Aside>,
}

/// One quiet line of Markdown under a reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Aside {
    pub line: String,
    pub button: Option<Button>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hooked {
    pub rewritten: Option<String>,
    /// For the agent, each with the name of its hook.
    pub context: Vec<(String, String)>,
    /// With one, the message goes no further.
    pub verdict: Option<Verdict>,
}

/// Each holds the reply, as Markdown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Answered(String),
    Blocked(String),
    /// A guard could not say, so the message waits for a retry.
    Held(String),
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
    /// Pictures and documents, kept for an agent to read.
    #[serde(default)]
    pub files: Vec<File>,
}
