//! Finds the time phrases of a sentence, with their prepositions, particles and spoken corrections.

use std::ops::Range;

use serde::Deserialize;

use super::lexicon::WORDS as W;
use super::number::{is_english, number};
use super::piece::{Trust, is_closed, piece};
use super::said::Said;
use super::words::{ends_word, skip_space, word_starts};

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
        let corrects = found.last().is_some_and(|last| last.sure && is_correction(text, last, start));
        // "3pm, no, 4" changes something, but what?
        let loose_number = || number(here).filter(|(_, rest)| corrects && ends_word(rest) && is_closed(rest));
        let next = (W.unclear.take(here).map(|rest| unclear(text, start, rest)))
            .or_else(|| mention(text, start))
            .or_else(|| loose_number().map(|(_, rest)| unclear(text, start, rest)));
        let Some(mut next) = next else { continue };
        done = next.span.end;
        if next.sure && W.unclear_after.take_word(&text[done..]).is_some() {
            next.role = Role::Unclear;
        }
        match found.last_mut() {
            Some(last) if corrects => {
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

/// Whether only words such as "no, I mean" lie between a mention and `start`.
fn is_correction(text: &str, last: &Mention, start: usize) -> bool {
    let (mut gap, mut corrects) = (&text[last.span.end..start], last.role == Role::Denied);
    for _ in 0..MOST_PIECES {
        gap = gap.strip_prefix([' ', ',', '.', '…', '-', '—']).unwrap_or(gap);
        if let Some(rest) = W.corrections.take(gap) {
            (gap, corrects) = (rest, true);
        }
        gap = W.hesitations.skip(gap);
    }
    corrects && gap.is_empty()
}

fn mention(text: &str, start: usize) -> Option<Mention> {
    let here = &text[start..];
    let lead = W.leads.take(here).filter(|_| piece(here, Said::default()).is_none());
    let (mut role, mut rest) = lead.unwrap_or((Role::When, here));
    let (mut said, mut trusted, mut best) = (Said::default(), 0, None);
    for count in 0..MOST_PIECES {
        let Some((next, trust, after)) = next_piece(rest, said, count == 0) else { break };
        if trust == Trust::Unclear {
            if ends_word(after) || is_particle(after) {
                return Some(unclear(text, start, after));
            }
            break;
        }
        let Some(both) = said.and(next) else { break };
        if trust == Trust::Weak
            && W.counted.starts(W.particles.skip(after))
            && piece(W.of.skip(after), both).is_none()
        {
            break;
        }
        // Two weak pieces vouch for each other, but "early" vouches for nothing.
        trusted += if trust == Trust::Sure { 2 } else { usize::from(next.end != Some(false)) };
        (said, rest) = (both, after);
        let Some((tail, through, after)) = tail(after) else { continue };
        let framed = lead.is_some() || after.len() < rest.len() || W.the.starts(here) || W.at.starts(here);
        let alone = after.is_empty() && !(said.month.is_some() && W.doubtful.starts(here));
        let opens = start == 0 && (framed || alone || (said.day.is_some() && !is_english(here)));
        let sure = trusted > 1 || (trusted == 1 && (opens || (framed && is_closed(after))));
        if through && said.end.is_none() {
            said.end = Some(true);
        }
        role = tail.unwrap_or(role);
        let denied = W.denials.take_word(W.hesitations.skip(after)).is_some();
        let role = if denied { Role::Denied } else { role };
        let sure = sure && (said.names_day() || trust == Trust::Sure || said.end.is_none() || trusted > 1);
        best = Some(Mention { span: start..text.len() - after.len(), said, role, sure });
        if tail.is_some() {
            break;
        }
        rest = after;
    }
    best
}

/// The piece that goes on with a phrase, past a comma, a bracket or a small word such as "on".
fn next_piece(text: &str, said: Said, first: bool) -> Option<(Said, Trust, &str)> {
    if first {
        return piece(text, said);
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
        Said { month: Some(_), .. } => said.offset.is_some() || (is_english(text) && !is_closed(rest)),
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
        if ends_word(rest) || W.denials.starts(W.hesitations.skip(rest)) {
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
