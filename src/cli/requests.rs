//! The commands that are a request to the pipeline and nothing more.

use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;

use super::link::{Link, in_words};
use super::output::print;
use crate::actions::{Action, BrainDump, ListTasks, Recall, Status};
use crate::chat::{LONGEST_TEXT, Reply, TOO_LONG, UserId};
use crate::config::{Config, Home};
use crate::pipeline::Request;

/// Bytes of queries for `recall -`.
const LARGEST_BATCH: usize = 64 << 20;

#[derive(Subcommand)]
pub enum Command {
    /// Send one message through the whole pipeline and print the reply
    #[command(
        after_help = "Examples:\n  biseo ask /remind tomorrow 9am call the garage\n  biseo ask --voice note.ogg"
    )]
    Ask {
        /// What you would type in chat; `-` reads it from stdin
        #[arg(required_unless_present = "voice")]
        text: Vec<String>,
        /// An audio file to send as a voice note
        #[arg(long, value_name = "FILE")]
        voice: Option<PathBuf>,
    },
    /// Sort a brain dump and file it
    #[command(
        after_help = "Example:\n  biseo braindump --dry-run \"Call the garage tomorrow. Idea: a weekly newsletter\""
    )]
    Braindump {
        /// `-` reads it from stdin
        #[arg(required = true)]
        text: Vec<String>,
        /// Show how it would be sorted, and file nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Search memory
    #[command(after_help = "Example:\n  biseo recall locker code --limit 3")]
    Recall {
        /// `-` reads one query per line from stdin
        #[arg(required = true)]
        query: Vec<String>,
        /// The most results to show
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        limit: Option<u32>,
    },
    /// List open tasks
    #[command(after_help = "Example:\n  biseo tasks --json")]
    Tasks,
    /// Show how biseo and its channels are doing
    #[command(after_help = "Example:\n  biseo status --json")]
    Status,
    /// Make a new one-time code for the running service
    #[command(after_help = "Examples:\n  biseo pair\n  biseo pair --remove 123456")]
    Pair {
        /// Stop listening to someone who has paired
        #[arg(long, value_name = "USER_ID")]
        remove: Option<String>,
    },
}

impl Command {
    pub async fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        send_all(self.requests()?, home, config, json).await
    }

    fn requests(self) -> Result<Vec<Request>> {
        Ok(vec![match self {
            Self::Ask { text, voice: None } => Request::Ask { text: text_from(&text)?, voice: None },
            Self::Ask { text, voice: Some(file) } => {
                let voice = file.canonicalize().with_context(|| format!("can't open {}", file.display()))?;
                Request::Ask { text: whole_text(&text, LONGEST_TEXT)?, voice: Some(voice) }
            }
            Self::Braindump { text, dry_run } => {
                Request::Do(BrainDump { text: text_from(&text)?, dry_run }.call())
            }
            Self::Recall { query, limit } => {
                let text = whole_text(&query, LARGEST_BATCH)?;
                let queries =
                    if query == ["-"] { text.lines().map(str::to_owned).collect() } else { vec![text] };
                let recall = |text| Request::Look(Recall { text, limit, as_indexed: true }.call());
                return Ok([Request::Index].into_iter().chain(queries.into_iter().map(recall)).collect());
            }
            Self::Tasks => Request::Look(ListTasks::default().call()),
            Self::Status => Request::Look(Status {}.call()),
            Self::Pair { remove } => remove.map_or(Request::Pair, |user| Request::Unpair(UserId::new(user))),
        }])
    }
}

/// Prints each reply, and stops at the first that failed.
pub async fn send_all(requests: Vec<Request>, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
    let link = Link::open(home, config).await?;
    for request in requests {
        let is_quiet = matches!(request, Request::Index);
        let answer = link.request(request).await?;
        if is_quiet && answer.is_ok() {
            continue;
        }
        show(&answer, json)?;
        if answer.is_err() {
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn show(answer: &Result<Reply, Reply>, json: bool) -> std::io::Result<()> {
    let (Ok(reply) | Err(reply)) = answer;
    match (json, &reply.data) {
        (true, Some(data)) => print(data),
        (true, None) => print(serde_json::json!({ "ok": answer.is_ok(), "text": in_words(reply) })),
        (false, _) => print(in_words(reply)),
    }
}

pub fn text_from(words: &[String]) -> Result<String> {
    let text = whole_text(words, LONGEST_TEXT)?.trim().to_owned();
    ensure!(!text.is_empty(), "the text is empty");
    Ok(text)
}

/// The arguments, or for `-` what stdin holds.
fn whole_text(words: &[String], most: usize) -> Result<String> {
    let mut bytes = words.join(" ").into_bytes();
    if bytes == b"-" {
        bytes.clear();
        std::io::stdin().take(most as u64 + 1).read_to_end(&mut bytes).context("can't read stdin")?;
    }
    ensure!(
        bytes.len() <= most && bytes.split(|byte| *byte == b'\n').all(|line| line.len() <= LONGEST_TEXT),
        TOO_LONG
    );
    let text = String::from_utf8(bytes).ok().context("the text isn't UTF-8. Save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
