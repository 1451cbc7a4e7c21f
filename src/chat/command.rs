//! A slash command of biseo's own.

use super::Call;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    MaybeText,
    /// Sent bare, it takes the next message.
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Command {
    pub name: &'static str,
    pub takes: Takes,
    /// Whether it must wait for the messages before it, such as a voice note that is being transcribed.
    pub in_order: bool,
    pub action: &'static str,
}

impl Command {
    pub fn call(&self, text: &str) -> Call {
        let call = Call { action: self.action.to_owned(), args: serde_json::json!({}) };
        if self.takes == Takes::Nothing { call } else { call.with("text", text) }
    }

    pub fn is(&self, action: &str) -> bool {
        self.action == action
    }
}
