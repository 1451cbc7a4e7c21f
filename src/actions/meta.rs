//! About the conversation itself: help, questions, notices and second tries.

use anyhow::Result;
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{Action, Command, Context, Door, Takes, World, commands};
use crate::chat::{Awaited, Button, Event, EventId, MenuEntry, Outcome, Platform, Reply};
use crate::config::{Markdown, Wording, escape, shorten};
use crate::say;
use crate::store::{inbox, outbox};

/// How long a command that was sent bare waits for its text.
const PATIENCE: TimeDelta = TimeDelta::minutes(30);

/// Biseo's own commands, then the registry's.
pub fn menu(world: &World) -> Vec<MenuEntry> {
    let wording = &world.wording;
    let own = commands().iter().map(|command| MenuEntry {
        name: command.name.to_owned(),
        description: say!(wording, &format!("command-{}", command.name)),
        argument: (command.takes != Takes::Nothing)
            .then(|| say!(wording, &format!("argument-{}", command.name))),
    });
    let argument = Some(say!(wording, "argument-route"));
    let routed = world.registry.get().commands().into_iter();
    own.chain(routed.map(|(name, description)| MenuEntry { name, description, argument: argument.clone() }))
        .collect()
}

/// Telegram's menu sends a command the moment it is picked, so each one that needs text asks for it.
pub fn ask_for_text(cx: &Context<'_>, command: &Command) -> Outcome {
    let awaits =
        Some(Awaited { call: command.call(""), until: cx.said_at.to_utc() + PATIENCE, only_as_reply: false });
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
        let mut lines = vec![say!(
            cx.wording,
            if cx.world.brain.is_some() { "help-opening-agent" } else { "help-opening" }
        )];
        lines.extend(menu(cx.world).iter().map(|entry| {
            // Telegram makes a command tappable only as far as a hyphen.
            let name = if platform == Platform::Telegram {
                entry.name.replace('-', "_")
            } else {
                entry.name.clone()
            };
            format!("/{} · {}", escape(&name), escape(&entry.description))
        }));
        lines.extend((platform == Platform::Terminal).then(|| say!(cx.wording, "help-terminal")));
        lines.extend((platform == Platform::IMessage).then(|| say!(cx.wording, "help-imessage")));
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

/// Says why an event could not be handled. The event is kept, and the button queues it again.
pub fn retryable(wording: &Wording, event: &Event, why: String) -> Outcome {
    let text = match event.message().map(|message| message.text.as_str()) {
        None | Some("") => why,
        Some(text) => say!(wording, "failed-message", why = Markdown(why), text = &*shorten(text, 200)),
    };
    let retry = Button::once(say!(wording, "button-retry"), Retry { event: event.id }.call());
    Outcome::Failed(Reply::new(text).with_button(retry))
}

#[derive(Serialize, Deserialize)]
pub struct Retry {
    pub event: EventId,
}

impl Action for Retry {
    const NAME: &'static str = "retry";
    const DOORS: &'static [Door] = &[Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let Some(earlier) = inbox::get(cx.db, self.event)? else {
            return Ok(Outcome::failed(say!(cx.wording, "button-gone")));
        };
        // The copy must find its button unspent, or it would count as a double tap.
        if let Some(data) = &earlier.receipt.pressed
            && let Some((mut letter, index)) = outbox::pressed(cx.db, data)?
        {
            letter.reply.buttons[index].spent = false;
            outbox::update(cx.db, &letter)?;
        }
        inbox::try_again(cx.db, &earlier, cx.event()?.id, cx.now)?;
        Ok(Outcome::done(say!(cx.wording, "retrying")))
    }
}
