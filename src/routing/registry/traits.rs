//! Rules 3 to 6. A route says `when` it fits, trait by trait, and each trait in turn narrows the routes that
//! are left. Which traits there are is data, in `config/words/routing.toml`.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use serde::Deserialize;

use super::Registry;
use super::decide::{Claim, WikiKnows};
use super::grammar::{Cue, GRAMMAR};
use super::message::{Message, Part};
use super::phrases::{Hit, Meaning};

#[derive(Deserialize)]
pub struct Trait {
    pub name: String,
    rule: u8,
    starts: Starts,
    pub test: Test,
}

/// Whether a trait can pick a route that no command or trigger has.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Starts {
    Never,
    Wanted,
    Named,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Test {
    Words,
    Wiki,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Condition {
    /// The message holds one of these.
    Words(Vec<String>),
    /// The wiki has the message's subject, or doesn't.
    Wiki { known: bool },
}

impl Condition {
    pub fn words(&self) -> &[String] {
        match self {
            Self::Words(words) => words,
            Self::Wiki { .. } => &[],
        }
    }
}

impl Registry {
    /// The routes that the first trait to speak up picks by itself. A step of a chain needs no verb.
    pub(super) fn started_by_trait(&self, message: &Message, part: &Part, is_step: bool) -> Option<Claim> {
        let starting = GRAMMAR.traits.iter().enumerate().filter(|(_, it)| it.starts != Starts::Never);
        starting.into_iter().find_map(|(kind, it)| {
            let mut said = said(message, part, kind);
            said.retain(|(_, hit)| {
                let is_bare_step =
                    is_step && message.opens(hit.words.start, part, &[Cue::Filler, Cue::Small]);
                (it.starts == Starts::Named || is_bare_step || message.is_wanted(hit, part))
                    && !message.is_aside(hit, part)
                    && !message.is_asked_about(hit, part)
            });
            let why = because(it, message, said.first()?.1);
            Some(Claim::new(it.rule, why, said.iter().map(|(id, _)| *id), message.text.quote(part.clone())))
        })
    }

    /// Leaves the routes that fit best, and records the trait that last told them apart.
    pub(super) fn narrow(
        &self,
        claim: &mut Claim,
        message: &Message,
        part: &Part,
        wiki_knows: WikiKnows<'_>,
    ) {
        let subject = LazyCell::new(|| message.subject(part));
        let known = LazyCell::new(|| !subject.is_empty() && wiki_knows(&subject));
        for (kind, it) in GRAMMAR.traits.iter().enumerate() {
            if claim.routes.len() < 2 {
                return;
            }
            let mut said = said(message, part, kind);
            said.retain(|(id, _)| claim.routes.contains(id));
            let fitting: BTreeSet<usize> = said.iter().map(|(id, _)| *id).collect();
            // A topic speaks against other topics. It says nothing against a route that differs in other ways.
            let spares_others = it.starts == Starts::Never && claim.command.is_none();
            let fits = |id: &usize| match self.routes[*id].when.get(&kind) {
                Some(Condition::Words(_)) => (!fitting.is_empty()).then(|| fitting.contains(id)),
                Some(Condition::Wiki { known: wanted }) => Some(*known == *wanted),
                None => None,
            };
            let any_fits = claim.routes.iter().any(|id| fits(id) == Some(true));
            let stays = |id: &usize| {
                fits(id).unwrap_or(!any_fits || (spares_others && !self.routes[*id].when.is_empty()))
            };
            let left: BTreeSet<usize> = claim.routes.iter().copied().filter(stays).collect();
            if !left.is_empty() && left.len() < claim.routes.len() {
                claim.why = match said.first() {
                    Some((_, hit)) => because(it, message, hit),
                    None if *known => format!("the wiki has \"{}\"", *subject),
                    None => format!("the wiki has nothing on \"{}\"", *subject),
                };
                (claim.rule, claim.routes) = (it.rule, left);
            }
        }
    }
}

/// The words of one trait that the owner means, each with its route. A thing wanted beats a thing mentioned.
fn said<'a>(message: &'a Message, part: &Part, kind: usize) -> Vec<(usize, &'a Hit)> {
    let of_kind = message.hits(part).iter().filter_map(|hit| match hit.meaning {
        Meaning::Trait(id, found) if found == kind && !message.is_refused(hit, part) => Some((id, hit)),
        _ => None,
    });
    let mut said: Vec<_> = of_kind.collect();
    if GRAMMAR.traits[kind].starts == Starts::Wanted {
        let rank = |hit| (message.is_result(hit, part), message.is_wanted(hit, part));
        let best = said.iter().map(|(_, hit)| rank(hit)).max();
        said.retain(|(_, hit)| Some(rank(hit)) == best);
    }
    said
}

fn because(it: &Trait, message: &Message, hit: &Hit) -> String {
    format!("the {} is \"{}\"", it.name, message.text.spell(hit.letters.clone()))
}
