//! All that comes back from a child: a fixed envelope, which biseo fills in where the child did not.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Halt;
use super::claude::Failure;
use super::runs::{Report, Run};
use crate::config::shorten;

const LONGEST_SUMMARY: usize = 600;
const LONGEST_ISSUE: usize = 200;
const MOST_ISSUES: usize = 10;
/// For a trouble that passes by itself, when nobody has said how soon.
const A_MINUTE: u32 = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Pass,
    Fail,
    Partial,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ErrorClass {
    Auth,
    Timeout,
    Schema,
    Upstream,
}

/// Tell whoever asked for this task how it went. Call it once, just before your last message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Findings {
    /// How far you got, in a word or two.
    #[serde(default)]
    pub stage: String,
    pub result: Grade,
    /// The result itself, in up to three sentences.
    pub summary: String,
    #[serde(default)]
    pub blocking_issues: Vec<String>,
    #[serde(default)]
    pub non_blocking: Vec<String>,
    /// If a failing tool is what stopped you.
    pub tool_error_class: Option<ErrorClass>,
    pub retry_hint_sec: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Envelope {
    #[serde(flatten)]
    pub findings: Findings,
    pub child_session_key: String,
    pub correlation_id: String,
}

impl Envelope {
    /// None until the run has ended. `explain` puts a halt in words.
    pub fn of(run: &Run, child_session_key: String, explain: impl Fn(&Halt) -> String) -> Option<Self> {
        let filled = |result, summary: &str, tool_error_class| Findings {
            stage: String::new(),
            result,
            summary: summary.to_owned(),
            blocking_issues: Vec::new(),
            non_blocking: Vec::new(),
            tool_error_class,
            retry_hint_sec: None,
        };
        let mut findings = match (run.result.as_ref()?, &run.report) {
            (Ok(_), Some(Report::Findings(findings))) => findings.clone(),
            (Ok(said), _) => filled(Grade::Partial, &said.text, Some(ErrorClass::Schema)),
            (Err(halt), _) => {
                let (why, retry_hint_sec) = (explain(halt), retry_hint(run, halt));
                Findings {
                    blocking_issues: vec![why.clone()],
                    retry_hint_sec,
                    ..filled(Grade::Fail, &why, class(halt))
                }
            }
        };
        let stage = if findings.stage.is_empty() { &run.errand.label } else { &findings.stage };
        findings.stage = shorten(stage, 60).into_owned();
        findings.summary = shorten(&findings.summary, LONGEST_SUMMARY).into_owned();
        for issues in [&mut findings.blocking_issues, &mut findings.non_blocking] {
            *issues =
                issues.iter().take(MOST_ISSUES).map(|it| shorten(it, LONGEST_ISSUE).into_owned()).collect();
        }
        Some(Self { findings, child_session_key, correlation_id: run.correlation_id() })
    }
}

fn class(halt: &Halt) -> Option<ErrorClass> {
    match halt {
        Halt::Stopped | Halt::NoBudget => None,
        Halt::Claude(Failure::NotLoggedIn) => Some(ErrorClass::Auth),
        Halt::TimedOut | Halt::Claude(Failure::Hung) => Some(ErrorClass::Timeout),
        Halt::Claude(Failure::BadSchema) => Some(ErrorClass::Schema),
        Halt::Claude(_) | Halt::Interrupted | Halt::Setup(_) => Some(ErrorClass::Upstream),
    }
}

fn retry_hint(run: &Run, halt: &Halt) -> Option<u32> {
    match halt {
        Halt::Claude(Failure::RateLimited { until: Some(until) }) => {
            Some(u32::try_from((*until - run.ended_at?).num_seconds()).unwrap_or(A_MINUTE))
        }
        Halt::Claude(Failure::RateLimited { .. } | Failure::Overloaded | Failure::Unreachable) => {
            Some(A_MINUTE)
        }
        _ => None,
    }
}
