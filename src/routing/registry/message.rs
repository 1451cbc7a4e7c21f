//! A message with its phrases found, and what the words around a phrase say about it.

use std::ops::Range;

use super::grammar::{Cue, GRAMMAR};
use super::phrases::{Hit, Meaning, Phrases};
use super::text::{Text, Unit};

/// How many words to either side of a phrase are ever looked at, which keeps a long text linear.
const REACH: usize = 40;

/// Some of a message's words: all of them, or one step of a chain.
pub type Part = Range<usize>;

pub struct Message {
    pub text: Text,
    /// For each word, a bit for each cue that it is part of.
    cues: Vec<u32>,
    hits: Vec<Hit>,
}

impl Message {
    pub fn new(text: &str, phrases: &Phrases) -> Self {
        let text = Text::new(text);
        let mut hits = phrases.find(&text);
        let (mut masked, mut cues) = (vec![false; text.letters.len()], vec![0; text.words.len()]);
        for hit in &hits {
            if matches!(hit.meaning, Meaning::Trigger(_) | Meaning::Name(_) | Meaning::Cue(Cue::Harmless)) {
                masked[hit.letters.clone()].fill(true);
            }
        }
        hits.retain(|hit| {
            let Meaning::Cue(cue) = hit.meaning else { return true };
            if !(cue.can_be_masked() && masked[hit.letters.clone()].iter().all(|masked| *masked)) {
                cues[hit.words.clone()].iter_mut().for_each(|bits| *bits |= 1 << cue as u32);
            }
            false
        });
        Self { text, cues, hits }
    }

    pub fn whole(&self) -> Part {
        0..self.cues.len()
    }

    /// The registry's phrases that begin in this part, in order.
    pub fn hits(&self, part: &Part) -> &[Hit] {
        let from = |word| self.hits.partition_point(|hit| hit.words.start < word);
        &self.hits[from(part.start)..from(part.end.max(part.start))]
    }

    pub fn is(&self, word: usize, cues: &[Cue]) -> bool {
        self.cues.get(word).is_some_and(|bits| cues.iter().any(|cue| bits & 1 << *cue as u32 != 0))
    }

    pub fn any(&self, mut words: impl Iterator<Item = usize>, cues: &[Cue]) -> bool {
        words.any(|word| self.is(word, cues))
    }

    /// The words before this one in its clause or sentence, the nearest first.
    pub fn before(&self, word: usize, unit: Unit, part: &Part) -> impl Iterator<Item = usize> {
        (part.start..word).rev().take(REACH).take_while(move |word| self.text.words[word + 1].begins < unit)
    }

    /// A phrase's last word, which may carry an ending, and the rest of its clause or sentence.
    pub fn onward(&self, hit: &Hit, unit: Unit, part: &Part) -> impl Iterator<Item = usize> {
        let rest = (hit.words.end..part.end).take_while(move |word| self.text.words[*word].begins < unit);
        [hit.words.end - 1].into_iter().chain(rest.take(REACH))
    }

    /// Whether only these kinds of word stand before this one in the part.
    pub fn opens(&self, word: usize, part: &Part, cues: &[Cue]) -> bool {
        word <= part.start + REACH && (part.start..word).all(|word| self.is(word, cues))
    }

    pub fn ends_in(&self, hit: &Hit, endings: &[String]) -> bool {
        endings.contains(&self.text.tail(hit.letters.end))
    }

    /// Whether one of these follows within a few words, and before the request is over.
    fn soon_after(&self, hit: &Hit, part: &Part, cue: Cue) -> bool {
        for (distance, word) in self.onward(hit, Unit::Clause, part).take(5).enumerate() {
            // English says it at once, and Korean at the end.
            if self.is(word, &[cue]) && (distance <= 1 || self.text.is_korean(word)) {
                return true;
            }
            if self.is(word, &[Cue::Request, Cue::StepEnd]) {
                break;
            }
        }
        false
    }

    /// "No video", `영상 말고`, `센싱 하지 마`.
    pub fn is_refused(&self, hit: &Hit, part: &Part) -> bool {
        let before = self.before(hit.words.start, Unit::Clause, part).take(6);
        self.any(before.take_while(|word| !self.is(*word, &[Cue::Then])), &[Cue::NotBefore])
            || self.any(self.onward(hit, Unit::Clause, part).take(2), &[Cue::Instead])
            || self.soon_after(hit, part, Cue::NotAfter)
    }

    /// "The trend report was good", "remind me to make slides".
    pub fn is_aside(&self, hit: &Hit, part: &Part) -> bool {
        self.any(self.before(hit.words.start, Unit::Clause, part), &[Cue::AsideBefore])
            || self.soon_after(hit, part, Cue::AsideAfter)
    }

    /// "Is the trend report done?", `센싱이 뭐야`. "Can you…?" is a request.
    pub fn is_asked_about(&self, hit: &Hit, part: &Part) -> bool {
        let before = || self.before(hit.words.start, Unit::Clause, part);
        let onward = || self.onward(hit, Unit::Clause, part);
        let opening = before().filter(|word| !self.is(*word, &[Cue::Filler])).last();
        let korean = before().chain(onward()).filter(|word| self.text.is_korean(*word));
        // `뭐가 나왔는지 찾아줘` asks for work, and `어떻게 만들어?` does not.
        let is_request = onward().last().is_some_and(|last| {
            self.is(last, &[Cue::Request]) && !self.is(last.saturating_sub(1), &[Cue::Question])
        });
        self.any(opening.into_iter().filter(|word| !self.text.is_korean(*word)), &[Cue::Question])
            || (self.any(korean, &[Cue::Question]) && !is_request)
    }

    /// "Make a video", "into slides", `영상으로 해줘`, but not "a summary of the video".
    pub fn is_wanted(&self, hit: &Hit, part: &Part) -> bool {
        let before = self.before(hit.words.start, Unit::Clause, part).take(5);
        let before = before.take_while(|word| !self.is(*word, &[Cue::About]));
        let after =
            self.onward(hit, Unit::Clause, part).take(4).take_while(|word| !self.is(*word, &[Cue::About]));
        let heads_it = self.opens(hit.words.start, part, &[Cue::Filler, Cue::Small])
            && !self.text.is_korean(hit.words.end - 1)
            && self.is(hit.words.end, &[Cue::About, Cue::Filler]);
        self.any(before.filter(|word| !self.text.is_korean(*word)), &[Cue::Make])
            || self.any(after.filter(|word| self.text.is_korean(*word)), &[Cue::Make])
            || heads_it
            || self.is_result(hit, part)
    }

    /// Of "turn the slides into a video", the video.
    pub fn is_result(&self, hit: &Hit, part: &Part) -> bool {
        let before = || self.before(hit.words.start, Unit::Clause, part);
        let in_english =
            self.any(before().take(3), &[Cue::Into]) && self.any(before(), &[Cue::Make, Cue::Verb]);
        let asked = || self.any(self.onward(hit, Unit::Clause, part).take(4), &[Cue::Request, Cue::Make]);
        in_english || (self.ends_in(hit, &GRAMMAR.result) && (hit.words.end == part.end || asked()))
    }

    /// Whether this is the "and" of "and make slides".
    pub fn adds_request(&self, word: usize) -> bool {
        self.is(word, &[Cue::And]) && self.is(word + 1, &[Cue::Verb, Cue::Make, Cue::Ask])
    }

    /// What a request is about: its words, less the triggers and the asking.
    pub fn subject(&self, part: &Part) -> String {
        let triggers = self.hits(part).iter().filter(|hit| matches!(hit.meaning, Meaning::Trigger(_)));
        let mut is_trigger = vec![false; self.cues.len()];
        triggers.for_each(|hit| is_trigger[hit.words.clone()].fill(true));
        let first_trigger = is_trigger.iter().skip(part.start).position(|is| *is).unwrap_or(0) + part.start;
        let asking = [Cue::Filler, Cue::Small, Cue::About, Cue::Into, Cue::Request, Cue::Then, Cue::StepEnd];
        let is_over = |word| word > first_trigger && (self.is(word, &[Cue::Then]) || self.adds_request(word));
        let telling = part.clone().take_while(|word| !is_over(*word)).filter(|word| {
            let leads = *word < first_trigger || self.text.is_korean(*word);
            !(is_trigger[*word]
                || self.is(*word, &asking)
                || (leads && self.is(*word, &[Cue::Verb, Cue::Make])))
        });
        let bare = telling.map(|word| GRAMMAR.bare(&self.text.folded(word), 2).to_owned());
        bare.collect::<Vec<_>>().join(" ")
    }
}
