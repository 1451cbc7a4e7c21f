//! Which agent the owner is talking to: by `/agent`, by name, or by handing the conversation over.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::conversation::{Converse, chat_session, take_turn};
use super::staff::{SaveAgent, copy_of, unknown};
use super::{Action, Context, Door, meta};
use crate::agents::runs::Run;
use crate::agents::sessions::{self, Handed};
use crate::agents::{Kind, MAIN, Staff};
use crate::chat::{Button, Outcome, Reply, Who};
use crate::config::{Markdown, escape, shorten};
use crate::say;
use crate::store::{outbox, state, tokens};

fn binding(cx: &Context<'_>) -> String {
    format!("agent:{}", serde_json::json!(cx.caller.address))
}

fn is_agent(cx: &Context<'_>, name: &str) -> bool {
    cx.world.brain.as_ref().is_some_and(|brain| brain.profile(name).is_ok())
}

/// The one that the owner chose for this chat or token, or else the one whose channel it is, or else the main one.
pub(super) fn agent_here(cx: &Context<'_>) -> Result<String> {
    let chosen = match cx.caller.who {
        Who::Token(id) => tokens::get(cx.db, id)?.and_then(|token| Some(token.agent?.to_lowercase())),
        _ => state::get::<String>(cx.db, &binding(cx))?,
    };
    let chosen = chosen.filter(|name| is_agent(cx, name));
    Ok(chosen.or_else(|| Some(cx.world.stationed(&cx.caller.address)?.0)).unwrap_or_else(|| MAIN.to_owned()))
}

/// One turn with an agent, in its own session at the caller's address.
#[derive(Serialize, Deserialize)]
pub struct ChatWith {
    pub agent: String,
    pub text: String,
}

impl ChatWith {
    /// For "coder, …", "coder: …" and "@coder …", or a reply to what another agent than this chat's said.
    pub fn addressed(cx: &Context<'_>, text: &str, replied_to: Option<&Run>) -> Result<Option<Self>> {
        let Some(brain) = &cx.world.brain else { return Ok(None) };
        let named = match text.strip_prefix('@') {
            Some(text) => text.split_once(|mark: char| mark.is_whitespace() || ",:".contains(mark)),
            None => text.split_once([',', ':']),
        };
        let named =
            named.map(|(name, text)| Self { agent: name.to_lowercase(), text: text.trim().to_owned() });
        let named = named.filter(|Self { agent, text }| {
            let is_own = agent == MAIN || brain.staff.get().own().any(|(name, _)| name == agent);
            is_own && !text.is_empty() && cx.world.registry.get().route(agent).is_none()
        });
        let here = agent_here(cx)?;
        let author = replied_to
            .map(|run| &run.errand)
            .filter(|it| it.kind == Kind::Turn && !it.access.guest && it.agent != here);
        Ok(named.or(author.map(|it| Self { agent: it.agent.clone(), text: text.to_owned() })))
    }
}

impl Action for ChatWith {
    const NAME: &'static str = "chat_with";
    const DOORS: &'static [Door] = &[Door::Message, Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let agent = self.agent.to_lowercase();
        match refusal(cx, &agent) {
            Some(refusal) => Ok(refusal),
            None => take_turn(cx, &agent, Converse::new(cx, self.text)),
        }
    }
}

fn refusal(cx: &Context<'_>, agent: &str) -> Option<Outcome> {
    match cx.world.brain {
        None => Some(Outcome::failed(say!(cx.wording, "agent-needs-claude"))),
        Some(_) => (!is_agent(cx, agent)).then(|| unknown(cx, agent)),
    }
}

/// `/agent` lists them, `/agent NAME` gives one this chat, and `/agent NAME TEXT` says one thing to it.
#[derive(Serialize, Deserialize)]
pub struct PickAgent {
    text: String,
}

impl Action for PickAgent {
    const NAME: &'static str = "pick_agent";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if let Some((agent, text)) = self.text.split_once(char::is_whitespace) {
            return ChatWith { agent: agent.to_owned(), text: text.trim().to_owned() }.run(cx);
        }
        let (here, name) = (agent_here(cx)?, self.text.to_lowercase());
        if let Some(refusal) = refusal(cx, if name.is_empty() { &here } else { &name }) {
            return Ok(refusal);
        }
        if !name.is_empty() {
            state::set(cx.db, &binding(cx), &name)?;
            return Ok(Outcome::done(say!(cx.wording, "agent-picked", name = name)));
        }
        let staff = cx.brain()?.staff.get();
        let others = staff.get(MAIN).map(|main| (MAIN, main)).into_iter().chain(staff.own());
        let (mut lines, mut buttons) = (vec![say!(cx.wording, "agent-here", name = &here)], Vec::new());
        for (name, profile) in others.filter(|(name, _)| *name != here) {
            lines.push(say!(
                cx.wording,
                "agent-line",
                name = name,
                about = &*shorten(&Staff::purpose(name, profile, cx.wording), 80),
                running = 0
            ));
            buttons.push(Button::once(name.to_owned(), Self { text: name.to_owned() }.call()));
        }
        lines.extend(buttons.is_empty().then(|| say!(cx.wording, "agent-alone")));
        buttons.truncate(9);
        Ok(Outcome::Done(Reply { buttons, ..Reply::new(lines.join("\n")) }))
    }
}

/// Gives this chat's conversation, with its history, model and folders, to another agent.
#[derive(Serialize, Deserialize)]
pub struct Handoff {
    text: String,
    /// What the owner was shown and has confirmed. If that is no longer what would happen, they are asked again.
    agreed: Option<Vec<String>>,
}

impl Action for Handoff {
    const NAME: &'static str = "handoff";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (from, name) = (chat_session(cx)?, self.text.trim().to_lowercase());
        if let Some(refusal) = refusal(cx, &from.agent) {
            return Ok(refusal);
        }
        if !Staff::is_name(&name) {
            return Ok(Outcome::failed(say!(cx.wording, "agent-bad-name")));
        }
        if name == from.agent {
            return Ok(Outcome::failed(say!(cx.wording, "agent-here", name = name)));
        }
        let (brain, giver, is_new) =
            (cx.brain()?, cx.errand(Kind::Turn, &from.agent, "")?, !is_agent(cx, &name));
        let (folder, earlier) = (brain.folder(&giver)?, from.handed.unwrap_or_default());
        let mut folders: Vec<PathBuf> = [folder.clone()].into_iter().chain(earlier.folders).collect();
        let terms = if is_new {
            vec![say!(cx.wording, "handoff-create", name = &name, from = &from.agent)]
        } else {
            let taker = cx.errand(Kind::Turn, &name, "")?;
            let own = brain.folder(&taker)?;
            folders.retain(|folder| *folder != own && taker.access.container.is_none());
            let given = folders.iter().map(|it| {
                say!(cx.wording, "handoff-folder", name = &name, folder = it.display().to_string())
            });
            let opened = (own != folder).then(|| format!("workspace: {}", own.display()));
            let wider = taker.access.beyond(&giver.access).into_iter().chain(opened);
            given
                .chain(wider.map(|gain| say!(cx.wording, "handoff-gain", gain = Markdown(escape(&gain)))))
                .collect()
        };
        if !terms.is_empty() && self.agreed.as_ref() != Some(&terms) {
            let text = say!(cx.wording, "handoff-confirm", name = &name, terms = Markdown(terms.join("\n")));
            let confirm =
                cx.button("button-hand-off", &Self { text: name, agreed: Some(terms) }).meaning("yes");
            let cancel = cx.button("button-cancel", &meta::NeverMind {});
            return Ok(Outcome::Done(Reply::new(text).with_button(confirm).with_button(cancel)));
        }
        if is_new {
            let path = Some(folders.remove(0).to_string_lossy().as_ref().into());
            let text = crate::config::with_setting(&copy_of(cx, &from.agent)?, "workspace.path", path)?;
            if let failed @ Outcome::Failed(_) =
                (SaveAgent { name: name.clone(), text, create: true }).run(cx)?
            {
                return Ok(failed);
            }
        }
        let handed = Handed {
            history: if from.transcript.is_some() { Some(from.id) } else { earlier.history },
            model: earlier.model.or(brain.profile(&from.agent)?.model),
            folders,
        };
        let session =
            sessions::start(cx.db, &name, Some(&cx.caller.address), outbox::newest(cx.db)?, cx.now)?;
        sessions::hand(cx.db, session.id, &handed)?;
        state::set(cx.db, &binding(cx), &name)?;
        Ok(Outcome::done(say!(cx.wording, "handed-off", name = name, from = from.agent)))
    }
}
