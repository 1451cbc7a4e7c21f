//! What biseo says, in no platform's terms.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Call, DumpId, RunId, Sequel, TaskId};

/// A reply's question belongs to this choice, as do its plain buttons.
const MAIN_CHOICE: u16 = 0;

/// What becomes of an event. There is no way to end one with nothing.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Done(Reply),
    /// The reply says what went wrong.
    Failed(Reply),
    /// Nothing is sent, for this recorded reason.
    Silent(&'static str),
    /// It stays open until a run or a trip has ended.
    Later(Sequel),
}

impl Outcome {
    pub fn done(text: String) -> Self {
        Self::Done(Reply::new(text))
    }

    pub fn failed(text: String) -> Self {
        Self::Failed(Reply::new(text))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// Markdown.
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<Button>,
    /// What its numbered lines stand for, so that "2 done" means something. None is a line that is no task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Option<TaskId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awaits: Option<Awaited>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// The brain dump that it lists, which the owner may correct.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dump: Option<DumpId>,
    /// The run that wrote it. Short answers go back to that agent, and not to an older list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<RunId>,
    /// The same answer for programs, as `--json` prints it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<serde_json::Value>,
}

impl Reply {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn with_button(mut self, button: Button) -> Self {
        self.buttons.push(button);
        self
    }

    pub fn with_data(self, data: serde_json::Value) -> Self {
        Self { data: Some(data), ..self }
    }

    /// Whether there is anything in it left to answer.
    pub fn is_open(&self) -> bool {
        self.awaits.is_some()
            || self.author.is_some()
            || !self.items.is_empty()
            || self.buttons.iter().any(|button| !button.spent)
    }

    /// Uses a button up, along with the others of its choice.
    pub fn spend(&mut self, index: usize) {
        if let Some(choice) = self.buttons.get(index).and_then(|button| button.choice) {
            self.settle(choice);
        }
    }

    /// The reply's question has had its answer, or is past needing one.
    pub fn close_question(&mut self) {
        self.settle(MAIN_CHOICE);
    }

    fn settle(&mut self, choice: u16) {
        self.awaits.take_if(|_| choice == MAIN_CHOICE);
        for button in self.buttons.iter_mut().filter(|button| button.choice == Some(choice)) {
            button.spent = true;
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    pub call: Call,
    /// Buttons with the same number exclude each other, and the result joins their message. One with no
    /// number can be pressed again and again, and answers in a message of its own.
    pub choice: Option<u16>,
    pub spent: bool,
    /// The list in `replies.toml` of other ways to say it, when that is not its action's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub path: PathBuf,
}

impl Button {
    pub fn once(label: String, call: Call) -> Self {
        Self::in_choice(MAIN_CHOICE, label, call)
    }

    pub fn in_choice(choice: u16, label: String, call: Call) -> Self {
        Self { label, call, choice: Some(choice), spent: false, meaning: None }
    }

    pub fn repeatable(label: String, call: Call) -> Self {
        Self { label, call, choice: None, spent: false, meaning: None }
    }

    pub fn meaning(self, meaning: &str) -> Self {
        Self { meaning: Some(meaning.to_owned()), ..self }
    }
}

/// A question that the owner's next message answers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Awaited {
    /// Takes the answer as its `text`.
    pub call: Call,
    pub until: DateTime<Utc>,
    /// It comes from the background while the chat goes on, so only a reply to it is its answer.
    #[serde(default)]
    pub only_as_reply: bool,
}
