//! The CLI as an operating-system process: JSON lines in, JSON lines out, and an end.

use std::io;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use regex::bytes::{Captures, Regex};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::install::not_started;
use super::tether::Tether;
use super::{Failure, Install, Launch};

/// A line can echo an image or a PDF that a tool read.
const LONGEST_LINE: u64 = 64 << 20;
const SERVERS: &str = "servers.json";
const STDERR_KEPT: usize = 16 << 10;
/// How long the CLI gets for each way of leaving before the next, harder one.
const GRACE: Duration = Duration::from_secs(3);

pub(super) struct Child {
    process: tokio::process::Child,
    tether: Option<Tether>,
    input: Option<mpsc::UnboundedSender<Value>>,
    output: mpsc::Receiver<Value>,
    stderr: Option<AbortOnDropHandle<String>>,
}

impl Child {
    pub async fn start(install: &Install, launch: &Launch) -> Result<Self, Failure> {
        let unprepared =
            |error: io::Error| Failure::Other(format!("no temporary folder or /bin/sh: {error}"));
        let mut tether = Tether::start().await.map_err(unprepared)?;
        let mut servers = launch.mcp_config().to_string();
        if launch.container.is_some() {
            servers = super::container::SERVERS.to_owned();
        } else if !launch.mcp_servers.is_empty() {
            // Their tokens stay out of the process list.
            servers = tether.keep(SERVERS, &servers).await.map_err(unprepared)?;
        }
        let mut command = match &launch.container {
            Some(container) => container.command(install, launch, &mut tether).await?,
            None => install.command(),
        };
        command.args(launch.args(&servers)).current_dir(&launch.cwd);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        tether.tie(&mut command);
        let mut process = command.spawn().map_err(not_started)?;

        let (input, to_write) = mpsc::unbounded_channel();
        let (read, output) = mpsc::channel(64);
        process.stdin.take().map(|stdin| tokio::spawn(write_lines(stdin, to_write)));
        process.stdout.take().map(|stdout| tokio::spawn(read_lines(stdout, read)));
        let stderr =
            process.stderr.take().map(|stderr| AbortOnDropHandle::new(tokio::spawn(last_words(stderr))));
        Ok(Self { process, tether: Some(tether), input: Some(input), output, stderr })
    }

    /// Once the CLI has started, the file with its servers' tokens would only be there for an agent to read.
    pub async fn forget_servers(&self) {
        if let Some(tether) = &self.tether {
            let _ = tokio::fs::remove_file(tether.path(SERVERS)).await;
        }
    }

    /// Never waits. A child that can't be written to is noticed by `read`.
    pub fn write(&self, message: Value) {
        if let Some(input) = &self.input {
            let _ = input.send(message);
        }
    }

    /// None once it has no more to say. Cancel-safe.
    pub async fn read(&mut self) -> Option<Value> {
        tokio::select! {
            biased;
            message = self.output.recv() => message,
            _ = self.process.wait() => {
                // Something that it started may be holding the pipe open.
                self.tether = None;
                timeout(GRACE, self.output.recv()).await.ok().flatten()
            }
        }
    }

    /// Lets an idle CLI save its session and leave.
    pub async fn close(&mut self) -> String {
        self.input = None;
        self.output.close();
        let _ = timeout(GRACE, self.process.wait()).await;
        self.kill().await
    }

    /// Returns once it is gone, with its exit status and last lines of stderr.
    pub async fn kill(&mut self) -> String {
        self.tether = None;
        if timeout(GRACE, self.process.wait()).await.is_err() {
            let _ = timeout(GRACE, self.process.kill()).await;
        }
        self.input = None;
        let status = self.process.try_wait().ok().flatten().map(|status| status.to_string());
        let said = match self.stderr.take() {
            Some(stderr) => timeout(GRACE, stderr).await.ok().and_then(Result::ok),
            None => None,
        };
        status.into_iter().chain(said).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    }
}

async fn write_lines(mut stdin: ChildStdin, mut messages: mpsc::UnboundedReceiver<Value>) {
    while let Some(message) = messages.recv().await {
        if stdin.write_all(format!("{message}\n").as_bytes()).await.is_err() {
            break;
        }
    }
}

/// An overlong line arrives in pieces, which are skipped like anything else that isn't JSON.
async fn read_lines(stdout: ChildStdout, messages: mpsc::Sender<Value>) {
    let mut stdout = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        if !matches!((&mut stdout).take(LONGEST_LINE).read_until(b'\n', &mut line).await, Ok(1..)) {
            break;
        }
        if let Ok(message) = parse(&line) {
            // Reading goes on with nobody listening, so that a closing CLI isn't stuck on a full pipe.
            let _ = messages.send(message).await;
        }
    }
}

/// JavaScript may write half of a surrogate pair, which serde_json refuses. A request or a result that went unheard
/// for that would leave its turn hanging.
fn parse(line: &[u8]) -> serde_json::Result<Value> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?<half>\\ud[89a-f]\w\w)")
            .expect("a fixed pattern")
    });
    let mend = |escape: &Captures<'_>| escape.name("half").map_or(&escape[0], |_| br"\ufffd").to_vec();
    serde_json::from_slice(line).or_else(|_| serde_json::from_slice(&ESCAPE.replace_all(line, mend)))
}

async fn last_words(mut stderr: ChildStderr) -> String {
    let mut tail = Vec::new();
    while matches!(stderr.read_buf(&mut tail).await, Ok(1..)) {
        tail.drain(..tail.len().saturating_sub(STDERR_KEPT));
    }
    let tail = String::from_utf8_lossy(&tail);
    let lines: Vec<&str> = tail.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(3)..].join(" ")
}
