//! What the owner gets of a run: its words, its files and its buttons, or why it gave none.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::forget::Erase;
use super::{Action, Context, Door, Stop, Undo};
use crate::agents::Halt;
use crate::agents::claude::Failure;
use crate::agents::runs::{self, Run};
use crate::chat::{Button, File, Outcome, Reply, Who};
use crate::config::Wording;
use crate::say;
use crate::store::{self, outbox};

const LARGEST_FILE: u64 = 50 << 20;

impl Context<'_> {
    /// A run's words, with the files, lists and buttons that its tool calls made.
    pub(super) fn reply_from(&self, run: &Run, text: &str) -> Result<Reply> {
        let mut reply = Reply { author: Some(run.id), ..Reply::default() };
        let (mut texts, mut changes, mut confirmations) = (Vec::new(), Vec::new(), Vec::new());
        let mut questions = Vec::new();
        for returned in outbox::returned_to(self.db, &Who::Run(run.id), self.event()?.root)? {
            reply.files.extend(returned.files);
            // What the owner agrees to is put in biseo's words, whatever the agent makes of it.
            if returned.buttons.iter().any(|button| button.meaning.as_deref() == Some("yes")) {
                if !questions.contains(&returned.text) {
                    questions.push(returned.text);
                    let choice = Some(reply.buttons.len() as u16 + 1);
                    reply.buttons.extend(returned.buttons.into_iter().map(|it| Button { choice, ..it }));
                }
                continue;
            }
            if returned.dump.is_some() {
                (reply.dump, reply.items) = (returned.dump, returned.items);
                texts.push(returned.text);
            } else if returned.buttons.iter().any(|button| button.call.action == Erase::NAME) {
                // The owner agrees to biseo's own list, and not to an agent's account of it.
                texts.push(returned.text);
            } else if !returned.buttons.is_empty() && returned.items.len() <= 1 {
                confirmations.push(returned.text);
            }
            for button in returned.buttons {
                match serde_json::from_value::<Undo>(button.call.args.clone()) {
                    Ok(undo) if button.call.action == Undo::NAME => changes.extend(undo.changes),
                    _ if button.call.action == super::ChangeTasks::NAME
                        || Stop::is_moot(self, &button.call) => {}
                    _ => {
                        let choice = button.choice.map(|_| reply.buttons.len() as u16 + 1);
                        reply.buttons.push(Button { choice, ..button });
                    }
                }
            }
        }
        texts.extend(if text.is_empty() { confirmations } else { vec![text.to_owned()] });
        texts.extend(questions);
        reply.text = texts.join("\n\n");
        if !changes.is_empty() {
            reply.buttons.push(self.button("button-undo", &Undo { changes }));
        }
        Ok(reply)
    }

    /// Why Claude can't be used, if the last run showed something that has not passed.
    pub(super) fn standing_trouble(&self) -> Result<Option<String>> {
        let last = runs::last_ended(self.db)?
            .and_then(|run| run.result?.err())
            .filter(|_| self.world.brain.is_some());
        let stands = |halt: &Halt| match halt {
            Halt::Claude(Failure::RateLimited { until: Some(until) }) => *until > self.now,
            halt => *halt == Halt::Claude(Failure::NotLoggedIn),
        };
        Ok(last.filter(stands).map(|halt| self.explain(&halt)))
    }

    /// What went wrong with a run and what to do about it, as Markdown.
    pub(super) fn explain(&self, halt: &Halt) -> String {
        let words: &Wording = self.wording;
        let limits = self.world.brain.as_ref().map(|brain| brain.limits.clone()).unwrap_or_default();
        match halt {
            Halt::Stopped => say!(words, "stopped"),
            Halt::TimedOut => say!(words, "halt-timed-out", minutes = limits.timeout_minutes.get()),
            Halt::Interrupted => say!(words, "halt-interrupted"),
            Halt::NoBudget => {
                say!(words, "halt-no-budget", dollars = format!("{:.2}", limits.daily_budget_usd))
            }
            Halt::Setup(why) => say!(words, "halt-setup", why = why),
            Halt::Claude(Failure::NotInstalled) => say!(words, "halt-not-installed"),
            Halt::Claude(Failure::NotLoggedIn) => say!(words, "halt-not-logged-in"),
            Halt::Claude(Failure::RateLimited { until: None }) => say!(words, "halt-rate-limited"),
            Halt::Claude(Failure::RateLimited { until: Some(until) }) => {
                say!(words, "halt-rate-limited-until", until = words.moment(*until, self.now))
            }
            Halt::Claude(Failure::Overloaded) => say!(words, "halt-overloaded"),
            Halt::Claude(Failure::Unreachable) => say!(words, "halt-unreachable"),
            Halt::Claude(Failure::TooLong) => say!(words, "halt-too-long"),
            Halt::Claude(Failure::Hung) => say!(words, "halt-hung"),
            Halt::Claude(Failure::Crashed(_)) => say!(words, "halt-crashed"),
            Halt::Claude(Failure::UnknownCommand { name, known }) => {
                let some: Vec<String> = known.iter().take(12).map(|name| format!("/{name}")).collect();
                say!(words, "halt-unknown-command", name = name, count = some.len(), known = some.join(" "))
            }
            Halt::Claude(other) => say!(words, "halt-other", why = other.to_string()),
        }
    }
}

/// Attach a file from your working folder to your final reply.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SendFile {
    path: PathBuf,
}

impl Action for SendFile {
    const NAME: &'static str = "send_file";
    const DOORS: &'static [Door] = &[Door::Tool];

    /// The file is copied, so that what is delivered is what was checked.
    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let run = cx.calling_run()?.context("only an agent can attach a file")?;
        let fits = |path: &PathBuf| {
            path.metadata().is_ok_and(|about| about.is_file() && (1..=LARGEST_FILE).contains(&about.len()))
        };
        let Some(source) = cx.brain()?.sendable(&run.errand, &self.path).filter(fits) else {
            return Ok(Outcome::failed(say!(
                cx.wording,
                "file-not-sendable",
                megabytes = LARGEST_FILE >> 20
            )));
        };
        let name = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = cx.world.home.attachments().join(store::random_name());
        let path = folder.join(&name);
        std::fs::create_dir_all(&folder)?;
        std::fs::copy(&source, &path)?;
        let text = say!(cx.wording, "file-attached", name = &name);
        Ok(Outcome::Done(Reply { files: vec![File { name, path }], ..Reply::new(text) }))
    }
}
