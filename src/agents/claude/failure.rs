//! The ways a turn can fail, and how they are read from what the CLI says.

use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use regex::Regex;
use serde_json::Value;

const LONGEST_DETAIL: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Failure {
    #[error("Claude Code is not installed")]
    NotInstalled,
    #[error("Claude Code is not logged in")]
    NotLoggedIn,
    #[error("the usage limit is reached")]
    RateLimited { until: Option<DateTime<Utc>> },
    #[error("the model's servers are overloaded")]
    Overloaded,
    #[error("the model's servers can't be reached")]
    Unreachable,
    #[error("the conversation is too long for the model")]
    TooLong,
    #[error("Claude Code went silent")]
    Hung,
    #[error("Claude Code crashed: {0}")]
    Crashed(String),
    #[error("the session no longer exists")]
    SessionGone,
    #[error("the run's budget is spent")]
    OverBudget,
    #[error("the answer does not fit the schema")]
    BadSchema,
    /// Names come without the slash.
    #[error("the project has no command /{name}")]
    UnknownCommand { name: String, known: Vec<String> },
    #[error("stopped")]
    Stopped,
    #[error("{0}")]
    Other(String),
}

impl Failure {
    /// Reads a failed `result`. `kind` is the `error` of the turn's last assistant message.
    pub(super) fn of_result(result: &Value, kind: &str, until: Option<DateTime<Utc>>) -> Self {
        let text = result["result"].as_str().or(result["errors"][0].as_str()).unwrap_or("no reason given");
        match result["terminal_reason"].as_str() {
            Some("prompt_too_long" | "blocking_limit") => Self::TooLong,
            Some("budget_exhausted") => Self::OverBudget,
            Some("structured_output_retry_exhausted") => Self::BadSchema,
            Some("aborted_streaming" | "aborted_tools") => Self::Stopped,
            _ if result["subtype"] == "error_max_budget_usd" => Self::OverBudget,
            _ if text.starts_with("No conversation found") => Self::SessionGone,
            _ => Self::of_api(result["api_error_status"].as_u64(), kind, until)
                .unwrap_or_else(|| Self::Other(text.to_owned())),
        }
    }

    pub(super) fn of_api(status: Option<u64>, kind: &str, until: Option<DateTime<Utc>>) -> Option<Self> {
        match (status, kind) {
            (Some(401), _) | (_, "authentication_failed") => Some(Self::NotLoggedIn),
            (Some(413), _) => Some(Self::TooLong),
            (Some(500..), _) => Some(Self::Overloaded),
            (Some(429), _) | (_, "rate_limit") => Some(Self::RateLimited { until }),
            (None, "server_error") => Some(Self::Unreachable),
            _ => None,
        }
    }

    /// Fit to be logged and shown: short, and without `secrets` or anything else that looks like one.
    pub(super) fn without(self, secrets: &[String]) -> Self {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\bsk-[\w-]{8,}|(?i:bearer)\s+\S+|[^\s/:@]+:[^\s/@]+@").expect("a fixed pattern")
        });
        let clean = |text: String| {
            let text = secrets.iter().fold(text, |text, secret| text.replace(secret, "<secret>"));
            TOKEN.replace_all(text.trim(), "<secret>").chars().take(LONGEST_DETAIL).collect()
        };
        match self {
            Self::Crashed(text) => Self::Crashed(clean(text)),
            Self::Other(text) => Self::Other(clean(text)),
            plain => plain,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_taken_out_of_a_failure() {
        let said = "hunter2hunter2 sk-ant-abcdefgh Bearer xyz via http://me:pw@proxy:3128 task-notification";
        assert_eq!(
            Failure::Other(said.into()).without(&["hunter2hunter2".into()]).to_string(),
            "<secret> <secret> <secret> via http://<secret>proxy:3128 task-notification"
        );
    }
}
