//! Reads the answer to "which of these?": one route, or several in an order.

use super::grammar::Cue;
use super::message::Message;
use super::phrases::{Hit, Meaning};
use super::{Registry, Step};

/// What an answer may hold besides the choices. With any other word, it is something new to say.
#[rustfmt::skip]
const GLUE: &[Cue] = &[
    Cue::Filler, Cue::Small, Cue::Make, Cue::Into, Cue::Ask, Cue::AskTo, Cue::Handover, Cue::Then, Cue::StepEnd,
    Cue::First, Cue::All, Cue::NotBefore, Cue::Instead,
];

impl Registry {
    /// The steps to run, in order. None if it is no answer, or turns them all down.
    pub fn choose(&self, answer: &str, among: &[Step]) -> Option<Vec<Step>> {
        let message = Message::new(answer, &self.phrases);
        let whole = message.whole();
        let offered = |hit: &Hit| match hit.meaning {
            Meaning::Name(id) | Meaning::Trigger(id) | Meaning::Trait(id, _) => {
                among.iter().position(|step| step.route == self.routes[id].name)
            }
            Meaning::Ordinal(position) => (position < among.len()).then_some(position),
            Meaning::Cue(_) | Meaning::Command(..) => None,
        };
        let mut found: Vec<(usize, &Hit)> =
            message.hits(&whole).iter().filter_map(|hit| Some((offered(hit)?, hit))).collect();
        let mut understood: Vec<bool> = whole.clone().map(|word| message.is(word, GLUE)).collect();
        found.iter().for_each(|(_, hit)| understood[hit.words.clone()].fill(true));
        if understood.contains(&false) {
            return None;
        }
        // Beside a name, "first" gives the order.
        let is_ordinal = |hit: &Hit| matches!(hit.meaning, Meaning::Ordinal(_));
        if !found.iter().all(|(_, hit)| is_ordinal(hit)) {
            found.retain(|(_, hit)| !is_ordinal(hit));
        }
        let (mut chosen, mut refused) = (Vec::new(), Vec::new());
        for together in found.chunk_by(|a, b| a.1.letters == b.1.letters) {
            let (choice, hit) = together[0];
            // A word that several of them share tells nothing.
            if together.iter().any(|(other, _)| *other != choice) || chosen.contains(&choice) {
                continue;
            }
            let next = hit.words.end;
            let leads = message.any(next - 1..=next, &[Cue::First]) && !is_ordinal(hit);
            if message.is_refused(hit, &whole) {
                refused.push(choice);
            } else if leads {
                chosen.insert(0, choice);
            } else {
                chosen.push(choice);
            }
        }
        let others: Vec<usize> =
            (0..among.len()).filter(|it| !chosen.contains(it) && !refused.contains(it)).collect();
        let wants_all =
            message.any(whole.clone(), &[Cue::All]) && !message.any(whole, &[Cue::NotBefore, Cue::Instead]);
        if wants_all || (chosen.is_empty() && !refused.is_empty() && others.len() == 1) {
            chosen.extend(others);
        }
        (!chosen.is_empty()).then(|| chosen.into_iter().map(|choice| among[choice].clone()).collect())
    }
}
