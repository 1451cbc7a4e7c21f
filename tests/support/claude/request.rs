//! One request that reached the mock, and ways to read it.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Request {
    pub body: Arc<Value>,
    pub bytes: usize,
    pub(super) session: String,
}

impl Request {
    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    pub fn session_id(&self) -> &str {
        &self.session
    }

    pub fn system(&self) -> String {
        text_of(&self.body["system"])
    }

    /// Ours are `mcp__biseo__NAME`.
    pub fn tool_names(&self) -> Vec<String> {
        let names = items(&self.body["tools"]).iter().filter_map(|tool| tool["name"].as_str());
        names.filter(|name| *name != "DeferredToolPlaceholder").map(String::from).collect()
    }

    /// All that the model can read but tool definitions: the system prompt, every message, documents and results.
    pub fn text(&self) -> String {
        let messages = self.messages().iter().map(|message| text_of(&message["content"]));
        [self.system()].into_iter().chain(messages).collect::<Vec<_>>().join("\n")
    }

    /// The newest real user message, without the CLI's reminders.
    pub fn prompt(&self) -> String {
        self.this_turn().first().map(typed).unwrap_or_default()
    }

    /// The results of this turn's tool calls, in order.
    pub fn tool_results(&self) -> Vec<String> {
        let blocks = self.this_turn().iter().skip(1).flat_map(|message| items(&message["content"]));
        blocks
            .filter(|block| block["type"] == "tool_result")
            .map(|block| text_of(&block["content"]))
            .collect()
    }

    /// This turn's content blocks of one type, such as `image` or `document`.
    pub fn blocks(&self, kind: &str) -> Vec<&Value> {
        let blocks = self.this_turn().iter().flat_map(|message| items(&message["content"]));
        blocks.filter(|block| block["type"] == kind).collect()
    }

    /// How many times the model has answered in this turn.
    pub(super) fn answers(&self) -> usize {
        self.this_turn().iter().filter(|message| message["role"] == "assistant").count()
    }

    fn messages(&self) -> &[Value] {
        items(&self.body["messages"])
    }

    fn this_turn(&self) -> &[Value] {
        let start = self
            .messages()
            .iter()
            .rposition(|message| message["role"] == "user" && !typed(message).is_empty());
        &self.messages()[start.unwrap_or(0)..]
    }
}

/// What was last sent in a message: no tool result, and nothing that the CLI adds to prod the model.
fn typed(message: &Value) -> String {
    static ADDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s:<system-reminder>.*?</system-reminder>)|\[structured-output-enforce\].*").unwrap()
    });
    let texts = items(&message["content"]).iter().filter_map(|block| block["text"].as_str());
    let texts =
        texts.chain(message["content"].as_str()).map(|text| ADDED.replace_all(text, "").trim().to_owned());
    let texts: Vec<String> = texts.filter(|text| !text.is_empty()).collect();
    // Messages that got no answer are joined to the next, of which only labels come before the last block.
    let is_label = |text: &str| text.starts_with("<attachment ") || text.starts_with("<command-");
    let earlier = texts.iter().take(texts.len().saturating_sub(1)).rposition(|text| !is_label(text));
    texts[earlier.map_or(0, |last| last + 1)..].join("\n")
}

fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        Value::Object(_) if content["source"]["type"] == "text" => text_of(&content["source"]["data"]),
        Value::Object(_) if content["type"] == "tool_use" => content["input"].to_string(),
        Value::Object(block) => block.get("text").or(block.get("content")).map(text_of).unwrap_or_default(),
        _ => String::new(),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
