//! The nine rules, in order.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::grammar::Cue;
use super::message::{Message, Part};
use super::phrases::{Hit, Meaning};
use super::text::Unit;
use super::{MAIN, Registry, command_key};
use crate::chat::Command;
use crate::config::nearest;
use crate::routing::{self, Typed};

pub type WikiKnows<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    /// From 1 to 9.
    pub rule: u8,
    /// One line of English.
    pub why: String,
    pub plan: Plan,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Plan {
    /// One step, or a chain.
    Run(Vec<Step>),
    /// Two or more, for the router model or the owner to pick from.
    Choose(Vec<Step>),
    MainAgent,
    BuiltIn(&'static Command),
    /// A slash command that nothing has, and the one that was likely meant.
    UnknownCommand {
        name: String,
        likely: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub route: String,
    /// The project's command, without the slash. One that the route doesn't list is as it was typed.
    pub command: Option<String>,
    /// The command's arguments, or the request. In a chain, this step's own words.
    pub text: String,
}

impl Plan {
    pub fn targets(&self) -> Vec<&str> {
        match self {
            Self::Run(steps) | Self::Choose(steps) => steps.iter().map(|step| step.route.as_str()).collect(),
            Self::BuiltIn(command) => vec![command.name],
            Self::MainAgent | Self::UnknownCommand { .. } => vec![MAIN],
        }
    }
}

/// The routes that some words could go to, and the rule that says so.
pub(super) struct Claim {
    pub rule: u8,
    pub why: String,
    pub routes: BTreeSet<usize>,
    pub command: Option<String>,
    pub text: String,
}

impl Claim {
    pub fn new(
        rule: u8,
        why: impl Into<String>,
        routes: impl Iterator<Item = usize>,
        text: impl Into<String>,
    ) -> Self {
        Self { rule, why: why.into(), routes: routes.collect(), command: None, text: text.into() }
    }
}

impl Registry {
    /// `wiki_knows` is asked about a topic only when that would tell routes apart.
    pub fn decide(&self, text: &str, wiki_knows: &dyn Fn(&str) -> bool) -> Decision {
        match routing::command(text, self.built_in) {
            Some(Typed::Known(command, _)) => {
                let why = format!("/{} is a built-in command", command.name);
                return Decision { rule: 1, why, plan: Plan::BuiltIn(command) };
            }
            Some(Typed::Unknown { name, .. }) if !self.owners.contains_key(&command_key(name)) => {
                let known = self
                    .owners
                    .keys()
                    .map(String::as_str)
                    .chain(self.built_in.iter().map(|it| -> &str { it.name }));
                let likely = nearest(&command_key(name), known).map(str::to_owned);
                let plan = Plan::UnknownCommand { name: name.to_owned(), likely };
                return Decision { rule: 9, why: format!("there is no command /{name}"), plan };
            }
            _ => {}
        }
        let message = Message::new(text, &self.phrases);
        // A chain comes first, since each of its steps matches an earlier rule.
        if let Some(chain) = self.chain(&message, wiki_knows) {
            return chain;
        }
        let whole = message.whole();
        let Some(mut claim) = self.claim(&message, &whole, false) else {
            return Decision { rule: 9, why: "no route matches".to_owned(), plan: Plan::MainAgent };
        };
        self.narrow(&mut claim, &message, &whole, wiki_knows);
        let steps = self.steps(&claim);
        match &steps[..] {
            [step] => Decision {
                rule: claim.rule,
                why: format!("{}: {}", step.route, claim.why),
                plan: Plan::Run(steps),
            },
            _ => Decision {
                rule: 8,
                why: format!("{} routes match: {}", steps.len(), claim.why),
                plan: Plan::Choose(steps),
            },
        }
    }

    pub(super) fn claim(&self, message: &Message, part: &Part, is_step: bool) -> Option<Claim> {
        self.commanded(message, part)
            .or_else(|| self.dictated(message, part))
            .or_else(|| self.addressed(message, part))
            .or_else(|| self.triggered(message, part))
            .or_else(|| self.started_by_trait(message, part, is_step))
    }

    /// One for each of its routes.
    pub(super) fn steps(&self, claim: &Claim) -> Vec<Step> {
        let step = |id: &usize| {
            let route = &self.routes[*id];
            let command = match &claim.command {
                Some(typed) => Some(route.command(typed).unwrap_or(typed).to_owned()),
                None => route.runs.clone().filter(|_| claim.rule != 1),
            };
            Step {
                route: route.name.clone(),
                command: command.filter(|_| route.is_project()),
                text: claim.text.clone(),
            }
        };
        claim.routes.iter().map(step).collect()
    }

    /// "/sensing weekly", or as whisper writes it, "Slash sensing, weekly."
    fn commanded(&self, message: &Message, part: &Part) -> Option<Claim> {
        let (name, text) = match routing::command(message.text.quote(part.clone()), self.built_in) {
            Some(Typed::Unknown { name, text, .. }) => (name, text),
            _ if message.is(part.start, &[Cue::Slash]) => {
                let spoken = message.hits(&(part.start + 1..part.end.min(part.start + 2))).iter();
                let mut commands = spoken.rev().filter_map(|hit| match hit.meaning {
                    Meaning::Command(id, which) => Some((self.routes[id].commands[which].as_str(), hit)),
                    _ => None,
                });
                commands.next().map(|(name, hit)| (name, message.text.quote(hit.words.end..part.end)))?
            }
            _ => return None,
        };
        let routes = self.owners.get(&command_key(name))?.iter().copied();
        let claim = Claim::new(1, format!("the command is /{name}"), routes, text);
        Some(Claim { command: Some(name.to_owned()), ..claim })
    }

    /// After "Brain dump:", everything is the action's material, whatever it names.
    pub(super) fn dictated(&self, message: &Message, part: &Part) -> Option<Claim> {
        let opening =
            message.hits(part).iter().take_while(|hit| message.opens(hit.words.start, part, &[Cue::Filler]));
        let (id, hit) = opening.filter_map(trigger).filter(|(id, _)| self.routes[*id].takes_text()).last()?;
        let rivals = message.hits(&hit.words).iter().filter_map(trigger).any(|(other, _)| other != id);
        let is_set_off = message.text.words.get(hit.words.end).is_some_and(|next| next.begins > Unit::Word);
        let is_meant = is_set_off
            || !message.any(
                hit.words.end - 1..=hit.words.end,
                &[Cue::NotAfter, Cue::Instead, Cue::AsideAfter, Cue::Question],
            );
        let text = message.text.quote(hit.words.end..part.end);
        (is_meant && !rivals).then(|| Claim::new(2, matched(message, hit), [id].into_iter(), text))
    }

    fn triggered(&self, message: &Message, part: &Part) -> Option<Claim> {
        let mut meant = message.hits(part).iter().filter_map(trigger).filter(|(id, hit)| {
            // An agent or an action can answer a question, but a project would set to work.
            let is_question = self.routes[*id].is_project() && message.is_asked_about(hit, part);
            !(is_question || message.is_refused(hit, part) || message.is_aside(hit, part))
        });
        let (first, hit) = meant.next()?;
        let routes = meant.map(|(id, _)| id).chain([first]);
        Some(Claim::new(2, matched(message, hit), routes, message.text.quote(part.clone())))
    }
}

pub(super) fn trigger(hit: &Hit) -> Option<(usize, &Hit)> {
    match hit.meaning {
        Meaning::Trigger(id) => Some((id, hit)),
        _ => None,
    }
}

fn matched(message: &Message, hit: &Hit) -> String {
    format!("\"{}\" is a trigger", message.text.spell(hit.letters.clone()))
}
