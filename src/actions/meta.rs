//! About the conversation itself: help, questions, notices and second tries.

use anyhow::Result;
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{Action, Command, Context, Door, Takes, commands};
use crate::chat::{Awaited, EventId, MenuEntry, Outcome, Platform, Reply};
use crate::config::{Wording, escape};
use crate::say;
use crate::store::inbox;

/// How long a command that was sent bare waits for its text.
const PATIENCE: TimeDelta = TimeDelta::minutes(30);

pub fn menu(wording: &Wording) -> Vec<MenuEntry> {
    let entry = |command: &Command| MenuEntry {
        name: command.name.to_owned(),
        description: say!(wording, &format!("command-{}", command.name)),
        argument: (command.takes != Takes::Nothing)
            .then(|| say!(wording, &format!("argument-{}", command.name))),
    };
    commands().map(entry).collect()
}

/// Telegram's menu sends a command the moment it is picked, so each one that needs text asks for it.
pub fn ask_for_text(cx: &Context<'_>, command: &Command) -> Outcome {
    let awaits = Some(Awaited { call: command.call(""), until: cx.said_at.to_utc() + PATIENCE });
    let reply = Reply { awaits, ..Reply::new(say!(cx.wording, &format!("ask-{}", command.name))) };
    Outcome::Done(reply.with_button(cx.button("button-cancel", &NeverMind {})))
}

#[derive(Serialize, Deserialize)]
pub struct Help {}

impl Action for Help {
    const NAME: &'static str = "help";
    const DOORS: &'static [Door] = &[Door::Message];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let platform = cx.caller.address.platform;
        let mut lines = vec![say!(cx.wording, "help-opening")];
        lines.extend(menu(cx.wording).iter().map(|entry| {
            // Telegram makes a command tappable only as far as a hyphen.
            let name = if platform == Platform::Telegram {
                entry.name.replace('-', "_")
            } else {
                entry.name.clone()
            };
            format!("/{} · {}", escape(&name), escape(&entry.description))
        }));
        lines.extend((platform == Platform::Terminal).then(|| say!(cx.wording, "help-terminal")));
        lines.push(say!(cx.wording, "help-closing"));
        Ok(Outcome::done(lines.join("\n")))
    }
}

/// Leaves a question unanswered.
#[derive(Serialize, Deserialize)]
pub struct NeverMind {}

impl Action for NeverMind {
    const NAME: &'static str = "never_mind";
    const DOORS: &'static [Door] = &[Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        Ok(Outcome::done(say!(cx.wording, "never-mind")))
    }
}

/// Something that biseo has to say about itself.
#[derive(Serialize, Deserialize)]
pub struct Notice {
    pub markdown: String,
}

impl Action for Notice {
    const NAME: &'static str = "notice";
    const DOORS: &'static [Door] = &[Door::Biseo];

    fn run(self, _: &mut Context<'_>) -> Result<Outcome> {
        Ok(Outcome::done(self.markdown))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Retry {
    pub event: EventId,
}

impl Action for Retry {
    const NAME: &'static str = "retry";
    const DOORS: &'static [Door] = &[Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        Ok(Outcome::done(say!(
            cx.wording,
            if inbox::reopen(cx.db, self.event)? { "retrying" } else { "button-gone" }
        )))
    }
}
