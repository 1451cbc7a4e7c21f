//! What the scripted model does with one request.

use serde_json::Value;
use tokio::sync::watch;

/// Holds an answer back until the test opens it. It then stays open.
#[derive(Debug, Clone, Default)]
pub struct Gate(watch::Sender<bool>);

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.send_replace(true);
    }

    pub(super) async fn opened(&self) {
        self.0.subscribe().wait_for(|open| *open).await.unwrap();
    }
}

#[derive(Debug, Clone)]
pub(super) enum Piece {
    Text(String),
    Tool(String, Value),
    Wait(Gate),
}

#[derive(Debug, Clone)]
pub(super) struct Refusal {
    pub status: u16,
    pub kind: String,
    pub message: String,
    pub headers: Vec<(&'static str, String)>,
}

#[derive(Debug, Clone, Default)]
pub struct Step {
    pub(super) gate: Option<Gate>,
    pub(super) pieces: Vec<Piece>,
    pub(super) refusal: Option<Refusal>,
}

impl Step {
    /// A message with nothing in it.
    pub fn empty() -> Self {
        Self::default()
    }

    pub fn say(text: impl Into<String>) -> Self {
        Self::empty().and_say(text)
    }

    /// Biseo's own tools may go by their bare names.
    pub fn tool(name: &str, input: Value) -> Self {
        Self::empty().and_tool(name, input)
    }

    /// Text that is streamed a part at a time.
    pub fn parts<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        parts.into_iter().fold(Self::empty(), Self::and_say)
    }

    /// An API error, such as `(429, "rate_limit_error")`, that the CLI is told not to retry.
    pub fn status(status: u16, kind: &str) -> Self {
        Self::error(status, kind, "refused by the mock").header("x-should-retry", "false")
    }

    /// An API error that the CLI treats as it would the real one.
    pub fn error(status: u16, kind: &str, message: &str) -> Self {
        let refusal = Refusal { status, kind: kind.into(), message: message.into(), headers: Vec::new() };
        Self { refusal: Some(refusal), ..Self::empty() }
    }

    /// No answer at all.
    pub fn hang() -> Self {
        Self::gated(&Gate::new(), Self::empty())
    }

    /// Some text, and then a stream that neither goes on nor ends.
    pub fn stall(text: &str) -> Self {
        Self::say(text).and_wait(&Gate::new())
    }

    pub fn gated(gate: &Gate, step: Self) -> Self {
        Self { gate: Some(gate.clone()), ..step }
    }

    /// More in the same message.
    pub fn and_say(self, text: impl Into<String>) -> Self {
        self.and(Piece::Text(text.into()))
    }

    pub fn and_tool(self, name: &str, input: Value) -> Self {
        self.and(Piece::Tool(name.into(), input))
    }

    /// A pause in the middle of the stream.
    pub fn and_wait(self, gate: &Gate) -> Self {
        self.and(Piece::Wait(gate.clone()))
    }

    /// A header on an error.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.refusal.as_mut().expect("only errors take headers").headers.push((name, value.into()));
        self
    }

    fn and(mut self, piece: Piece) -> Self {
        self.pieces.push(piece);
        self
    }
}
