//! Finds the time phrases of a sentence, with their prepositions, particles and spoken corrections.

use std::ops::Range;

use serde::Deserialize;

use super::lexicon::WORDS as W;
use super::number::{is_english, number, ordinal};
use super::piece::{Trust, is_closed, piece};
use super::said::{Said, Unit};
use super::words::{Words, ends_word, skip_space, word_starts};

/// What the words around a time make of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    When,
    /// "By Friday" outranks any other day in the sentence.
    Deadline,
    /// "내일부터", "since Monday".
    Start,
    /// "금요일이야": it counts, but the sentence would break without it.
    Predicate,
    /// "A table for Friday": it counts when nothing else does, and stays in the text.
    Topic,
    /// "Friday's meeting" describes something else.
    Aside,
    /// "Not Friday".
    Denied,
    /// "On Christmas": a day whose date is not known.
    Undated,
    /// "Every other Monday": about time, but beyond reading.
    Unclear,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Range<usize>,
    pub said: Said,
    pub role: Role,
    /// False for what may as well be an ordinary word.
    pub sure: bool,
}

/// No real phrase has more pieces, and the bound keeps the scan linear.
const MOST_PIECES: usize = 12;

/// The time phrases of lower-case, single-spaced text.
pub fn mentions(text: &str) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::new();
    let mut done = 0;
    for start in word_starts(text) {
        let here = &text[start..];
        if start < done {
            continue;
        }
        if let Some(rest) = W.ignored.take(here).or_else(|| hour_range(here)) {
            done = text.len() - rest.len();
            continue;
        }
        let last = found.last().filter(|last| last.sure);
        let gap = last.and_then(|last| correction(&text[last.span.end..start]));
        let corrects =
            gap == Some(true) || (gap.is_some() && last.is_some_and(|last| last.role == Role::Denied));
        // "3pm, no, 4" changes something, but what?
        let loose_number = || number(here).filter(|(_, rest)| corrects && ends_word(rest) && is_closed(rest));
        let other_zone = || W.place_time.take(W.places.take(here)?);
        let next = (W.unclear.take(here).or_else(other_zone).map(|rest| unclear(text, start, rest)))
            .or_else(|| mention(text, start))
            .or_else(|| undated(text, start))
            .or_else(|| loose_number().map(|(_, rest)| unclear(text, start, rest)));
        let Some(mut next) = next else { continue };
        done = next.span.end;
        let overrules = |last: &Mention| gap.is_none() && overrules(text, last, start);
        if next.sure && (is_qualified(next.said, &text[done..]) || last.is_some_and(overrules)) {
            next.role = Role::Unclear;
        }
        match found.last_mut() {
            Some(last) if corrects || (gap.is_some() && last.said == next.said) => {
                last.said = last.said.corrected(next.said);
                last.span.end = done;
                if next.role != Role::When || last.role == Role::Denied {
                    last.role = next.role;
                }
            }
            _ => found.push(next),
        }
    }
    found
}

fn unclear(text: &str, start: usize, rest: &str) -> Mention {
    Mention { span: start..text.len() - rest.len(), said: Said::default(), role: Role::Unclear, sure: true }
}

/// A holiday or the like, where it says when: not in "buy Christmas presents".
fn undated(text: &str, start: usize) -> Option<Mention> {
    let here = &text[start..];
    let lead = W.leads.take(here).filter(|(role, _)| matches!(role, Role::When | Role::Deadline));
    let end = W.undated.take(lead.map_or(here, |(_, rest)| rest))?;
    let (_, _, after) = tail(end)?;
    let framed = lead.is_some() || after.len() < end.len() || after.is_empty();
    (framed || piece(after, Said::default()).is_some()).then(|| Mention {
        role: Role::Undated,
        sure: false,
        ..unclear(text, start, after)
    })
}

/// Whether the words straight after a time make it another one: "다음 달 중순에", "the Monday after Easter".
fn is_qualified(said: Said, after: &str) -> bool {
    let has_hours = || W.between.take(after).and_then(number).is_some();
    let follows = |words: &Words| words.take(after).and_then(tail).is_some();
    let is_one_day =
        said.day.is_some() || said.weekdays.is_some() || said.offset.is_some_and(|by| by.1 <= Unit::Day);
    follows(&W.unclear_after)
        || (!is_one_day && follows(&W.unclear_parts))
        || (said.weekdays.is_some() && W.before.take(after).is_some_and(|rest| W.undated.starts(rest)))
        || (said.every.is_some_and(|(_, unit)| unit < Unit::Day) && has_hours())
}

/// In "by Friday to Sam, no wait, Thursday", the deadline would outrank the time at `start`, which takes it back.
fn overrules(text: &str, last: &Mention, start: usize) -> bool {
    let gap = &text[last.span.end..start];
    last.role == Role::Deadline && word_starts(gap).any(|at| correction(&gap[at..]) == Some(true))
}

/// "3-4pm" and "3 or 4pm" name no one hour, so they stay in the text.
fn hour_range(text: &str) -> Option<&str> {
    let (_, rest) =
        number(W.leads.take(text).map_or(text, |(_, rest)| rest)).filter(|_| !is_spoken_clock(text))?;
    let (said, _, rest) = piece(W.range.take(rest)?, Said::default())?;
    said.clock.map(|_| rest)
}

fn is_spoken_clock(text: &str) -> bool {
    piece(text, Said::default()).is_some_and(|(said, ..)| said.clock.is_some_and(|clock| clock.minute < 0))
}

/// If only hesitations and words such as "no, I mean" lie in `gap`, whether any of them corrects.
fn correction(mut gap: &str) -> Option<bool> {
    let mut corrects = false;
    for _ in 0..MOST_PIECES {
        gap = gap.strip_prefix([' ', ',', '.', '…', '-', '—']).unwrap_or(gap);
        match W.corrections.take(gap) {
            Some(rest) => (gap, corrects) = (rest, true),
            None => gap = W.hesitations.skip(gap),
        }
    }
    gap.is_empty().then_some(corrects)
}

/// The longest phrase at `start` that ends with a word.
fn mention(text: &str, start: usize) -> Option<Mention> {
    let here = &text[start..];
    let lead = W.leads.take(here).filter(|_| piece(here, Said::default()).is_none());
    let (role, mut rest) = lead.unwrap_or((Role::When, here));
    let (mut said, mut weight, mut best) = (Said::default(), 0, None);
    for count in 0..MOST_PIECES {
        let found = if count == 0 { piece(rest, said) } else { next_piece(rest, said) };
        let Some((next, trust, end)) = found else {
            // In "내일이나 모레" the first is no phrase, and the second must not stand alone.
            let linked =
                W.either.take(rest).filter(|_| !ends_word(rest) && (weight > 1 || said.day.is_some()));
            let other = linked.and_then(|rest| piece(rest, Said::default()));
            return other.map(|(_, _, end)| unclear(text, start, end)).or(best);
        };
        if trust == Trust::Unclear {
            return if tail(end).is_some() { Some(unclear(text, start, end)) } else { best };
        }
        let Some(both) = said.and(next) else { break };
        let counts_something =
            W.counted.starts(W.particles.skip(end)) && piece(W.of.skip(end), both).is_none();
        if trust == Trust::Weak && counts_something {
            break;
        }
        // Two weak pieces vouch for each other, but a loose "말" or "early" is no time at all.
        let is_loose_edge = next.end == Some(false) || (next.end.is_some() && !both.names_day());
        weight += if trust == Trust::Sure { 2 } else { usize::from(!is_loose_edge) };
        (said, rest) = (both, end);
        let Some((tail, through, after)) = tail(end) else { continue };
        // One weak piece needs a preposition or a particle, or must open the sentence.
        let framed = lead.is_some() || after.len() < end.len() || W.the.starts(here) || W.at.starts(here);
        let alone = after.is_empty() && !(said.month.is_some() && W.doubtful.starts(here));
        let korean_day = (said.day.is_some() || said.offset.is_some()) && !is_english(here);
        let stands = if start == 0 { framed || alone || korean_day } else { framed && is_closed(after) };
        said.end = said.end.or(through.then_some(true));
        let role = if W.denials.take_word(after).is_some() { Role::Denied } else { tail.unwrap_or(role) };
        let sure = weight > 1 || (weight == 1 && stands);
        best = Some(Mention { span: start..text.len() - after.len(), said, role, sure });
        if tail.is_some() {
            break;
        }
        rest = after;
    }
    best
}

/// The piece that goes on with a phrase, past a comma, a bracket or a small word such as "on".
fn next_piece(text: &str, said: Said) -> Option<(Said, Trust, &str)> {
    if W.ignored.starts(text) && said.month.is_none() {
        return None;
    }
    let bracketed = skip_space(text).strip_prefix('(');
    let text = bracketed.or_else(|| text.strip_prefix([',', '/', '·'])).unwrap_or(text);
    let linked = || match W.leads.take(text) {
        Some((Role::When, rest)) => piece(rest, said),
        _ => piece(W.of.take(text)?, said),
    };
    let listed =
        || piece(W.and.take(text)?, said).filter(|(next, ..)| next.weekdays.and(said.weekdays).is_some());
    let (next, trust, rest) = piece(text, said).or_else(linked).or_else(listed)?;
    // After a day, a doubtful word must stand clear: "tomorrow may be", "내일 4월 관리비", "내일 말 걸기".
    let stray = match next {
        // In "call April tomorrow" the month is a person.
        _ if said.month.is_some() && said.day.is_none() => next.day.is_none() && next.end.is_none(),
        _ if trust != Trust::Weak => false,
        Said { end: Some(_), .. } => said.month.is_none() && said.shift.is_none(),
        Said { month: Some(_), .. } => {
            // "금요일 4월 16일" goes on to its day; "금요일 4월 관리비" does not.
            let has_day = piece(rest, next).is_some_and(|(then, ..)| then.day.is_some());
            let after_day = said.offset.is_some() || said.weekdays.is_some();
            (after_day && !has_day) || (is_english(text) && !is_closed(rest))
        }
        Said { day: Some(_), .. } => ordinal(text).is_some() && !is_closed(rest),
        // "12시에 점심" is lunch.
        Said { part: Some(_), .. } => said.clock.is_some() && !is_english(text),
        Said { weekdays: Some(_), .. } | Said { every: Some(_), .. } => {
            !is_closed(rest) && said.clock.is_none()
        }
        _ => false,
    };
    let rest = if bracketed.is_some() { rest.strip_prefix(')')? } else { rest };
    (!stray).then_some((next, trust, rest))
}

/// Whether a particle is attached at the start of `text`.
pub fn is_particle(text: &str) -> bool {
    !ends_word(text) && tail(text).is_some()
}

/// The particles after a piece: the role they give, whether they reach to the end of a week or month,
/// and what follows. None if the word goes on with something else, as in 내일배움카드.
fn tail(text: &str) -> Option<(Option<Role>, bool, &str)> {
    let (mut role, mut through, mut rest, mut best) = (None, false, text, None);
    for _ in 0..4 {
        if ends_word(rest) || W.denials.starts(rest) {
            best = Some((role, through, rest));
        } else if W.copulas.starts(rest) {
            best = Some((Some(Role::Predicate), through, rest));
        }
        // Apart from its word, one syllable is more likely a word of its own (내일 날 잡기).
        let attached = |after: &&str| !rest.starts_with(' ') || rest.len() - after.len() > 4;
        if let Some(after) = W.through.take(rest).filter(attached) {
            (role, through, rest) = (Some(Role::Deadline), true, after);
        } else if let Some((tail, after)) = W.tails.take(rest).filter(|(_, after)| attached(after)) {
            (role, rest) = (role.or(Some(tail)), after);
        } else if let Some(after) = W.particles.take(rest).filter(attached) {
            rest = after;
        } else {
            break;
        }
    }
    best
}
