//! Rule 7: a request in steps, each for another route.

use super::Registry;
use super::decide::{Claim, Decision, Plan, Step, WikiKnows, trigger};
use super::grammar::Cue;
use super::message::{Message, Part};
use super::phrases::Meaning;
use super::text::Unit;

/// With more parts than this, it is a story.
const MOST_PARTS: usize = 12;

impl Registry {
    pub(super) fn chain(&self, message: &Message, wiki_knows: WikiKnows<'_>) -> Option<Decision> {
        let (parts, whole) = (parts(message), message.whole());
        if !(2..=MOST_PARTS).contains(&parts.len()) || self.dictated(message, &whole).is_some() {
            return None;
        }
        let links = self.links(message, parts);
        if links.len() < 2 {
            return None;
        }
        let mut steps = Vec::new();
        for (part, mut claim) in links {
            self.narrow(&mut claim, message, &part, wiki_knows);
            // "Research parenting apps, then blog it" names its topic once.
            self.narrow(&mut claim, message, &whole, wiki_knows);
            steps.push(self.steps(&claim));
        }
        let is_clear = steps.iter().all(|step| step.len() == 1);
        let mut steps: Vec<Step> = steps.concat();
        if is_clear {
            let names: Vec<&str> = steps.iter().map(|step| step.route.as_str()).collect();
            return Some(Decision {
                rule: 7,
                why: format!("a chain: {}", names.join(", then ")),
                plan: Plan::Run(steps),
            });
        }
        // The owner may pick any of them, or put them in order, so each must be able to stand alone.
        let mut seen = std::collections::HashSet::new();
        steps.retain(|step| seen.insert(step.route.clone()));
        steps.iter_mut().for_each(|step| step.text = message.text.quote(whole.clone()).to_owned());
        Some(Decision {
            rule: 8,
            why: "a step of the chain matches several routes".to_owned(),
            plan: Plan::Choose(steps),
        })
    }

    /// A part that leads nowhere new belongs to the step before it.
    fn links(&self, message: &Message, parts: Vec<Part>) -> Vec<(Part, Claim)> {
        let mut links: Vec<(Part, Claim)> = Vec::new();
        for part in parts {
            let claim = self.claim(message, &part, true).or_else(|| self.named(message, &part));
            let is_named =
                claim.as_ref().is_some_and(|claim| claim.rule == 1) || self.named(message, &part).is_some();
            // Once a project has been told what to do, only another's name or command takes work from it.
            let is_new = |claim: &Claim| {
                links.last().is_none_or(|(_, last)| {
                    let differs = last.routes != claim.routes
                        || (claim.command.is_some() && claim.command != last.command);
                    differs && (last.rule != 1 || is_named)
                })
            };
            match (claim.filter(is_new), links.last_mut()) {
                (Some(claim), Some(_)) => links.push((part, claim)),
                (Some(mut claim), None) => {
                    if claim.command.is_none() && !message.opens(part.start, &message.whole(), &[Cue::Then]) {
                        claim.text = message.text.quote(0..part.end).to_owned();
                    }
                    links.push((part, claim));
                }
                (None, Some((last, claim))) => {
                    claim.text = format!("{} {}", claim.text, message.text.quote(last.end..part.end))
                        .trim()
                        .to_owned();
                    last.end = part.end;
                }
                (None, None) => {}
            }
        }
        links
    }

    /// A step that is a route's name and next to nothing else: "trendlab, then inkwell".
    fn named(&self, message: &Message, part: &Part) -> Option<Claim> {
        let idle = [Cue::Filler, Cue::Small, Cue::Handover, Cue::StepEnd, Cue::First];
        let routes = message.hits(part).iter().filter_map(|hit| match hit.meaning {
            Meaning::Name(id) if message.opens(hit.words.start, part, &idle) => {
                message.opens(part.end, &(hit.words.end..part.end), &idle).then_some(id)
            }
            _ => None,
        });
        let claim = Claim::new(7, "it is named", routes, message.text.quote(part.clone()));
        (!claim.routes.is_empty()).then_some(claim)
    }
}

/// The stretches between one "then" and the next.
fn parts(message: &Message) -> Vec<Part> {
    // An ending may be two words, as in `조사하고 나서`.
    let ends_step = |word| {
        let goes_on = message.is(word + 1, &[Cue::StepEnd]) && message.hits(&(word + 1..word + 2)).is_empty();
        message.is(word, &[Cue::StepEnd]) && !goes_on
    };
    let is_then = |word| message.is(word, &[Cue::Then]) && !message.is(word, &[Cue::StepEnd]);
    let has_then = message.whole().any(is_then);
    let (mut parts, mut has_trigger) = (Vec::<Part>::new(), false);
    for word in message.whole() {
        if is_then(word) || (has_trigger && message.adds_request(word)) {
            continue;
        }
        let hits = message.hits(&(word..word + 1));
        // "Research, marketing, then slides" says its "then" once.
        let is_listed =
            has_then && has_trigger && message.text.words[word].begins > Unit::Word && !hits.is_empty();
        match parts.last_mut() {
            Some(part) if part.end == word && !ends_step(word - 1) && !is_listed => part.end += 1,
            _ => {
                parts.push(word..word + 1);
                has_trigger = false;
            }
        }
        has_trigger |= hits.iter().any(|hit| trigger(hit).is_some());
    }
    parts
}
