//! One `imsg rpc` child, asked one thing at a time in JSON-RPC, an object to a line.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::wire::{Chat, Row};
use crate::channels::LARGEST_ANSWER;
use crate::chat::Problem;
use crate::config::shorten;

/// All that the child gets of biseo's environment, where the tokens are.
const INHERITED: [&str; 6] = ["HOME", "PATH", "USER", "LOGNAME", "TMPDIR", "LANG"];
const INVALID_PARAMS: i64 = -32602;

#[derive(Debug, Clone)]
pub struct Program {
    pub command: PathBuf,
    pub database: Option<PathBuf>,
    /// How long an answer may take before the child counts as hung.
    pub patience: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("imsg was not found")]
    Missing,
    /// It will never take this request.
    #[error("{}", shorten(.0, 200))]
    Invalid(String),
    #[error("{}", shorten(.0, 200))]
    Failed(String),
    /// It may have done what was asked.
    #[error("imsg {0}")]
    Lost(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Lost(format!("can't be run: {error}"))
    }
}

impl From<&Failure> for Problem {
    fn from(failure: &Failure) -> Self {
        let says = |words| matches!(failure, Failure::Failed(why) if why.contains(words));
        match failure {
            Failure::Missing => Self::NoImsg,
            _ if says("Full Disk Access") || says("authorization denied") => Self::NoDiskAccess,
            // The number is the same in every language.
            _ if says("-1743") || says("Not authorized to send Apple events") => Self::NoAutomation,
            _ => Self::Unreachable(failure.to_string()),
        }
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::from(&failure)
    }
}

/// Dropping it kills the child. If biseo is killed first, the child ends because its input does.
pub struct Rpc {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// As much of the next line as has come, so that a read may be dropped halfway.
    line: Vec<u8>,
    patience: Duration,
    calls: u64,
    /// Notifications that came while an answer was awaited.
    early: VecDeque<Value>,
}

impl Rpc {
    pub fn start(program: &Program) -> Result<Self, Failure> {
        let mut command = Command::new(&program.command);
        command.arg("rpc");
        if let Some(database) = &program.database {
            command.arg("--db").arg(database);
        }
        command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::Missing,
            _ => error.into(),
        })?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        let (output, patience) = (BufReader::new(output), program.patience);
        Ok(Self { child, input, output, line: Vec::new(), patience, calls: 0, early: VecDeque::new() })
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Returns one field of the result.
    pub async fn call<T: DeserializeOwned>(
        &mut self,
        method: &str,
        params: Value,
        field: &str,
    ) -> Result<T, Failure> {
        self.calls += 1;
        let (id, patience) = (self.calls, self.patience);
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        let answer = async {
            // A child that has gone is told by its output, which also gives its exit status.
            let _ = self.input.write_all(format!("{request}\n").as_bytes()).await;
            loop {
                match self.read().await? {
                    line if line["method"].is_string() => self.early.push_back(line),
                    line if line["id"] == id => return Ok::<_, Failure>(line),
                    _ => {}
                }
            }
        };
        let answer = tokio::time::timeout(patience, answer).await;
        let answer = answer.map_err(|_| Failure::Lost("stopped answering".to_owned()))??;
        match answer.get("error") {
            Some(error) => Err(failure(error)),
            None => T::deserialize(&answer["result"][field])
                .map_err(|_| Failure::Lost(format!("gave an answer to {method} that can't be read"))),
        }
    }

    /// The most recently used come first.
    pub async fn chats(&mut self, limit: u32) -> Result<Vec<Chat>, Failure> {
        self.call("chats.list", json!({ "limit": limit }), "chats").await
    }

    /// The newest come first.
    pub async fn history(&mut self, chat: &Chat, limit: u32) -> Result<Vec<Row>, Failure> {
        let params = json!({ "chat_id": chat.id, "limit": limit, "attachments": true });
        self.call("messages.history", params, "messages").await
    }

    /// The subscription's next message. Dropping the future loses none.
    pub async fn next_row(&mut self) -> Result<Row, Failure> {
        loop {
            let line = match self.early.pop_front() {
                Some(line) => line,
                None => self.read().await?,
            };
            match (line["method"].as_str(), serde_json::from_value(line["params"]["message"].clone())) {
                (Some("message"), Ok(row)) => return Ok(row),
                (Some("message"), Err(_)) => tracing::warn!("imsg gave a message that can't be read"),
                // The subscription has ended, though the child goes on answering.
                (Some("error"), _) => return Err(failure(&line["params"]["error"])),
                _ => {}
            }
        }
    }

    /// A line that is no JSON reads as null, and so does each piece of one that is too long.
    async fn read(&mut self) -> Result<Value, Failure> {
        let room = LARGEST_ANSWER - self.line.len();
        (&mut self.output).take(room as u64).read_until(b'\n', &mut self.line).await?;
        let line = std::mem::take(&mut self.line);
        if line.len() == LARGEST_ANSWER {
            tracing::warn!("imsg wrote a line of {} MiB or more, which is not read", LARGEST_ANSWER >> 20);
            return Ok(Value::Null);
        }
        if !line.is_empty() {
            return Ok(serde_json::from_slice(&line).unwrap_or_default());
        }
        Err(Failure::Lost(match tokio::time::timeout(Duration::from_secs(1), self.child.wait()).await {
            Ok(Ok(status)) => format!("ended with {status}"),
            _ => "ended".to_owned(),
        }))
    }
}

fn failure(error: &Value) -> Failure {
    let why = error["data"].as_str().or(error["message"].as_str()).unwrap_or("imsg failed").to_owned();
    if error["code"] == INVALID_PARAMS { Failure::Invalid(why) } else { Failure::Failed(why) }
}
