//! What a turn reports as it goes.

use serde_json::Value;

use super::Failure;

/// Names something that the CLI is waiting on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RequestId(pub(super) String);

#[derive(Debug, Clone, PartialEq)]
pub enum TurnEvent {
    /// The answer so far, for previews. A slow reader gets only the latest.
    Text(String),
    /// A tool is about to run, or to ask whether it may. Ours go by their own names.
    UsedTool(String),
    /// A call of one of [`super::Launch::tools`]. Owed: `tool_result`.
    ToolCall {
        id: RequestId,
        name: String,
        args: Value,
    },
    /// Owed: `allow` or `deny`.
    Permission {
        id: RequestId,
        tool: String,
        input: Value,
        /// The exact command, path or URL.
        shown: String,
        /// The narrowest rule for [`super::Launch::allow`] that covers this request, if one is safe.
        rule: Option<String>,
    },
    /// Owed: `answer` or `deny`.
    Questions {
        id: RequestId,
        questions: Vec<Question>,
    },
    /// No longer owed. Whatever is unanswered when a turn ends is withdrawn before `Done`.
    Withdrawn(RequestId),
    Done(Ending),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Question {
    pub text: String,
    pub options: Vec<String>,
    /// More than one option may be chosen.
    pub several: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Ending {
    pub result: Result<Answer, Failure>,
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    /// Empty if the model wrote nothing in the whole turn.
    pub text: String,
    /// Present whenever the launch had an output schema.
    pub structured: Option<Value>,
}

/// What one turn spent, its subagents included.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Usage {
    /// Input that was not read from the cache, whether or not it was written to it.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Input read from the cache.
    pub cached_tokens: u64,
    /// The CLI's estimate at list prices. Zero when the process died before it could say.
    pub cost_usd: f64,
    /// Empty if no model answered.
    pub model: String,
}

impl Usage {
    /// Counts in another part of the same turn.
    pub fn absorb(&mut self, part: Self) {
        self.input_tokens = self.input_tokens.saturating_add(part.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(part.output_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(part.cached_tokens);
        self.cost_usd += part.cost_usd;
        if self.model.is_empty() {
            self.model = part.model;
        }
    }
}
