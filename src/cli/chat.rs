//! `biseo chat`: `biseo ask`, line after line, beside a running service or without one.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::link::{Link, in_words};
use super::output::{print, tell};
use super::requests::show;
use crate::config::{Config, Home, Wording};
use crate::pipeline::Request;
use crate::say;

pub async fn run(home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
    let (mut editor, interactive) = (DefaultEditor::new()?, !json && std::io::stdin().is_terminal());
    if interactive {
        tell(say!(Wording::new(config.language(), config.zone()), "chat-greeting"))?;
    }
    loop {
        let text = match editor.readline(if interactive { "> " } else { "" }) {
            Ok(line) if line.trim().is_empty() => continue,
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => return Ok(ExitCode::SUCCESS),
            line => line?,
        };
        editor.add_history_entry(&text)?;
        // A link for each line, so that waiting for the next never holds the home against a service.
        let answer = Link::open(home, config).await?.request(Request::Ask { text, voice: None }).await?;
        if json {
            show(&answer, true)?;
            continue;
        }
        let (Ok(reply) | Err(reply)) = answer;
        let labels: Vec<String> = reply.buttons.iter().map(|button| format!("[{}]", button.label)).collect();
        print(format!("{}\n{}", in_words(&reply), labels.join(" ")).trim_end())?;
    }
}
