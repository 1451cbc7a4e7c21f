//! Folds what the CLI prints during one turn into its answer and its usage.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::launch::SERVER;
use super::{Answer, Ending, Failure, TurnEvent, Usage};

/// Text before a tool call that is narrower than this, in columns, is taken for narration: "Let me check."
const SUBSTANCE: usize = 80;

#[derive(Default)]
pub(super) struct Turn {
    /// The finished text of each of the main thread's messages, by message id.
    said: Vec<(String, String)>,
    /// The block being streamed.
    draft: String,
    running_tools: HashSet<String>,
    compacting: bool,
    /// Tokens by message id, for a turn that dies before its result.
    spent: HashMap<String, Usage>,
    streaming: String,
    model: String,
    error_kind: String,
    limited_until: Option<DateTime<Utc>>,
}

impl Turn {
    pub fn hear(&mut self, message: &Value) -> Vec<TurnEvent> {
        let main_thread = message["parent_tool_use_id"].is_null();
        match text(&message["type"]) {
            "stream_event" if main_thread => return self.stream(&message["event"]).into_iter().collect(),
            "assistant" if message["error"].is_string() && main_thread => {
                self.error_kind = text(&message["error"]).to_owned();
            }
            "assistant" => return self.assistant(&message["message"], main_thread),
            "user" => items(&message["message"]["content"]).iter().for_each(|block| {
                self.running_tools.remove(text(&block["tool_use_id"]));
            }),
            "system" if message["subtype"] == "status" => self.compacting = message["status"] == "compacting",
            "rate_limit_event" => {
                let limit = &message["rate_limit_info"];
                let resets = limit["resetsAt"].as_i64().filter(|_| limit["status"] == "rejected");
                self.limited_until = resets.and_then(|seconds| DateTime::from_timestamp(seconds, 0));
            }
            _ => {}
        }
        Vec::new()
    }

    fn stream(&mut self, event: &Value) -> Option<TurnEvent> {
        match text(&event["type"]) {
            "message_start" => {
                // What a broken stream left behind is about to be written again.
                self.draft.clear();
                self.streaming = text(&event["message"]["id"]).to_owned();
                self.count(&event["message"], true);
            }
            "message_delta" => {
                self.spent.get_mut(&self.streaming)?.output_tokens =
                    event["usage"]["output_tokens"].as_u64()?;
            }
            "content_block_delta" => {
                self.draft.push_str(event["delta"]["text"].as_str()?);
                return Some(TurnEvent::Text(self.answer()));
            }
            _ => {}
        }
        None
    }

    fn assistant(&mut self, message: &Value, main_thread: bool) -> Vec<TurnEvent> {
        if message["model"] == "<synthetic>" {
            return Vec::new();
        }
        self.count(message, main_thread);
        let id = text(&message["id"]);
        let mut events = Vec::new();
        for block in items(&message["content"]) {
            if block["type"] == "text" && main_thread {
                self.draft.clear();
                match self.said.last_mut() {
                    Some((last, so_far)) if last == id => so_far.push_str(text(&block["text"])),
                    _ => self.said.push((id.to_owned(), text(&block["text"]).to_owned())),
                }
            } else if block["type"] == "tool_use" && block["name"] != "StructuredOutput" {
                self.running_tools.insert(text(&block["id"]).to_owned());
                let name = text(&block["name"]);
                events.push(TurnEvent::UsedTool(
                    name.trim_start_matches(&format!("mcp__{SERVER}__")).to_owned(),
                ));
            }
        }
        events
    }

    fn count(&mut self, message: &Value, main_thread: bool) {
        if main_thread {
            self.model = text(&message["model"]).to_owned();
        }
        let names =
            ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
        self.spent.entry(text(&message["id"]).to_owned()).or_insert_with(|| tokens(&message["usage"], names));
    }

    /// Whether a long silence is to be expected.
    pub fn is_working(&self) -> bool {
        self.compacting || !self.running_tools.is_empty()
    }

    /// The last thing said, after anything earlier that outweighs it: a model often answers, files a note,
    /// and ends with "Saved."
    fn answer(&self) -> String {
        let parts = self.said.iter().map(|(_, part)| part).chain([&self.draft]);
        let mut parts: Vec<&str> = parts.map(|part| part.trim()).filter(|part| !part.is_empty()).collect();
        let last = parts.pop().unwrap_or_default();
        parts.retain(|part| part.width() >= SUBSTANCE && part.width() > last.width());
        parts.push(last);
        parts.join("\n\n")
    }

    pub fn finish(self, result: &Value, needs_structure: bool) -> Ending {
        let structured = result.get("structured_output").filter(|value| !value.is_null()).cloned();
        let outcome = if result["is_error"] == true {
            Err(Failure::of_result(result, &self.error_kind, self.limited_until))
        } else if needs_structure && structured.is_none() {
            Err(Failure::BadSchema)
        } else if self.said.is_empty() {
            // No model spoke, but a hook that blocked the prompt may have.
            Ok(Answer { text: text(&result["result"]).trim().to_owned(), structured })
        } else {
            Ok(Answer { text: self.answer(), structured })
        };
        // The result's other totals run on from earlier turns, even through a resume or a fork.
        let usage = match result["model_usage_since_last_result"].as_object() {
            Some(models) => {
                let names =
                    ["inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens"];
                total(models.values().map(|model| tokens(model, names)), self.model)
            }
            None => total(self.spent.into_values(), self.model),
        };
        Ending { result: outcome, usage }
    }

    pub fn cut_off(self, failure: Failure) -> Ending {
        Ending { result: Err(failure), usage: total(self.spent.into_values(), self.model) }
    }
}

fn tokens(counts: &Value, names: [&str; 4]) -> Usage {
    let [fresh, written, cached_tokens, output_tokens] = names.map(|name| counts[name].as_u64().unwrap_or(0));
    let cost_usd = counts["costUSD"].as_f64().unwrap_or(0.0);
    Usage {
        input_tokens: fresh.saturating_add(written),
        output_tokens,
        cached_tokens,
        cost_usd,
        model: String::new(),
    }
}

fn total(parts: impl Iterator<Item = Usage>, model: String) -> Usage {
    let mut sum = Usage { model, ..Usage::default() };
    parts.for_each(|part| sum.absorb(part));
    sum
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The CLI sends this event only under a subscription, which a mock can't stand in for.
    #[test]
    fn a_subscription_limit_says_when_it_lifts() {
        let mut turn = Turn::default();
        let limit = json!({ "status": "rejected", "resetsAt": 1_900_000_000 });
        turn.hear(&json!({ "type": "rate_limit_event", "rate_limit_info": limit }));
        let ending = turn.finish(&json!({ "is_error": true, "api_error_status": 429 }), false);
        assert_eq!(
            ending.result,
            Err(Failure::RateLimited { until: DateTime::from_timestamp(1_900_000_000, 0) })
        );
    }
}
