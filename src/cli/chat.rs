//! `biseo chat` and `biseo agent chat`: one message after another, beside a running service or without one.

use std::io::{IsTerminal, stdin, stdout};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::link::Link;
use super::output::{print, tell};
use super::requests::show;
use crate::actions::{Action, ChatWith};
use crate::chat::{LONGEST_TEXT, TOO_LONG};
use crate::config::{Config, Home, Wording};
use crate::pipeline::Request;
use crate::say;

/// With no `agent`, each line goes through the whole pipeline.
pub async fn run(agent: Option<&str>, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
    // The line editor draws on stdout, even when that is a pipe.
    let is_for_a_person = !json && stdin().is_terminal() && stdout().is_terminal();
    let mut editor = is_for_a_person.then(DefaultEditor::new).transpose()?;
    if is_for_a_person && agent.is_none() {
        tell(say!(Wording::new(config.language(), config.zone()), "chat-greeting"))?;
    }
    let mut code = ExitCode::SUCCESS;
    while let Some(text) = next_line(editor.as_mut())? {
        ensure!(text.len() <= LONGEST_TEXT, TOO_LONG);
        let request = match agent {
            _ if text.trim().is_empty() => continue,
            Some(agent) => Request::Do(ChatWith { agent: agent.to_owned(), text }.call()),
            None => Request::Ask { text, voice: None },
        };
        // A link for each line, so that waiting for the next never holds the home against a service.
        let answer = Link::open(home, config).await?.request(request).await?;
        show(&answer, json)?;
        let (Ok(reply) | Err(reply)) = &answer;
        let labels: Vec<String> = reply.buttons.iter().map(|button| format!("[{}]", button.label)).collect();
        if !json && agent.is_none() && !labels.is_empty() {
            print(labels.join(" "))?;
        }
        if answer.is_err() && !is_for_a_person {
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

fn next_line(editor: Option<&mut DefaultEditor>) -> Result<Option<String>> {
    let Some(editor) = editor else {
        let line = stdin().lines().next().transpose().context("can't read stdin")?;
        return Ok(line.map(|line| line.trim_start_matches('\u{feff}').to_owned()));
    };
    let line = match editor.readline("> ") {
        Err(ReadlineError::Eof | ReadlineError::Interrupted) => return Ok(None),
        line => line?,
    };
    editor.add_history_entry(&line)?;
    Ok(Some(line))
}
