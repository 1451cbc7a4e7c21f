//! Decides what kind of item a clause is.

use super::cues::Cue;
use super::word::{Stop, Word, after, any, core};
use super::{Kind, people};

const LABELS: [(Cue, Kind); 5] = [
    (Cue::TaskLabel, Kind::Task),
    (Cue::IdeaLabel, Kind::Idea),
    (Cue::DecisionLabel, Kind::Decision),
    (Cue::PersonLabel, Kind::Person),
    (Cue::NoteLabel, Kind::Note),
];

/// The kind that "Idea:" or "할 일:" names, and the words after it. A heading needs no colon.
pub fn label<'w, 'a>(words: &'w [Word<'a>]) -> Option<(Kind, &'w [Word<'a>])> {
    LABELS.into_iter().find_map(|(cue, kind)| {
        let rest = after(words, cue);
        let last = words[..words.len() - rest.len()].last()?;
        let spoken = kind == Kind::Idea
            && (last.stop != Stop::None || rest.first().is_some_and(|next| next.is(Cue::Determiner)));
        (rest.is_empty() || last.text.ends_with(':') || spoken).then_some((kind, rest))
    })
}

/// None if nothing shows what it is.
pub fn kind(clause: &[Word]) -> Option<Kind> {
    let words = core(clause);
    if let Some((kind, _)) = label(words) {
        return Some(kind);
    }
    if words.iter().any(Word::is_korean) { korean(words) } else { english(words, about(clause).is_some()) }
}

/// The person that a clause tells something about.
pub fn about(clause: &[Word]) -> Option<String> {
    let words = core(clause);
    let words = label(words).map_or(words, |(_, rest)| rest);
    people::subject(words, words.first().is_some_and(|word| !word.opens_sentence))
}

fn stated<'a>(word: &Word<'a>, at: impl Fn(&Word<'a>, Cue) -> bool) -> Option<Kind> {
    let cues = [
        (Cue::DecisionFrame, Kind::Decision),
        (Cue::Decision, Kind::Decision),
        (Cue::Idea, Kind::Idea),
        (Cue::TaskFrame, Kind::Task),
        (Cue::Task, Kind::Task),
    ];
    cues.into_iter().find(|(cue, _)| at(word, *cue)).map(|(_, kind)| kind)
}

/// Korean puts what matters last.
fn korean(words: &[Word]) -> Option<Kind> {
    let person = people::subject(words, false).map(|_| Kind::Person);
    // A time may trail the verb: 보내야 돼 내일까지.
    let last = words.iter().rfind(|word| !word.timed).or(words.last())?;
    if (last.ends_verb(Cue::Hearsay) && !last.ends(Cue::DecisionEnd) && !last.ends(Cue::Decision))
        || (last.ends(Cue::Reported) && person.is_some())
    {
        return person;
    }
    let by_ending =
        [(Cue::DecisionEnd, Kind::Decision), (Cue::IdeaEnd, Kind::Idea), (Cue::TaskEnd, Kind::Task)];
    let by_ending = by_ending.into_iter().find(|(cue, _)| last.ends_verb(*cue)).map(|(_, kind)| kind);
    let said = words.iter().rev().find_map(|word| stated(word, Word::ends));
    let is_chore = last.is(Cue::Action)
        || last.is(Cue::Errand)
        || words.last().is_some_and(|word| word.ends(Cue::TaskEnd));
    let is_bare_plan = words.iter().any(|word| word.timed)
        && !words.iter().all(|word| word.timed)
        && !is_predicate(last)
        && !any(words, Cue::Finite);
    let person_first = person.filter(|_| by_ending == Some(Kind::Idea) && any(words, Cue::Personal));
    (said.or(person_first).or(by_ending))
        .or(is_chore.then_some(Kind::Task))
        .or(person.filter(|_| !is_doing(last) || any(words, Cue::Personal)))
        .or((is_bare_plan && words.len() <= 6 && last.is(Cue::Appointment)).then_some(Kind::Task))
}

/// Whether a word is a Korean verb with an ending.
pub fn is_predicate(word: &Word) -> bool {
    [Cue::Final, Cue::Joining, Cue::Depending, Cue::TaskEnd].into_iter().any(|ending| word.ends_verb(ending))
}

/// 들르고, 예약하고: something to do, unless the next clause makes it part of something else.
pub fn is_doing(word: &Word) -> bool {
    word.ends_verb(Cue::Doing) && !word.is(Cue::State)
}

/// English puts what matters first.
fn english(words: &[Word], about_someone: bool) -> Option<Kind> {
    let first = words.iter().position(|word| !word.timed)?;
    let said = words.iter().enumerate().find_map(|(at, word)| Some((at, stated(word, Word::starts)?)));
    let opening = said.filter(|(at, _)| *at <= first + 1 && !(about_someone && *at > first));
    let said = said.map(|(_, kind)| kind);
    let rest = &words[first..];
    if let Some((_, kind)) = opening.filter(|(at, _)| *at <= first || !rest[0].starts(Cue::Command)) {
        Some(kind)
    } else if is_order(rest) {
        said.filter(|_| !rest[0].starts(Cue::Command)).or(Some(Kind::Task))
    } else if is_pitch(rest) {
        Some(Kind::Idea)
    } else if about_someone {
        Some(Kind::Person)
    } else {
        let is_plan = words.len() <= 8
            && words.iter().any(|word| word.timed)
            && !any(words, Cue::Finite)
            && !any(words, Cue::Opener)
            && !any(words, Cue::Past);
        let intends = words.iter().take(first + 2).any(|word| word.starts(Cue::WeakTask));
        said.or((intends || is_plan).then_some(Kind::Task))
    }
}

/// Whether English words open with an imperative, and not with a noun spelled like one ("call went well").
pub fn is_order(words: &[Word]) -> bool {
    let [verb, next, rest @ ..] = words else { return false };
    let is_noun = next.is(Cue::Finite)
        || next.is(Cue::Of)
        || (!next.is(Cue::Determiner)
            && !verb.starts(Cue::Contact)
            && rest.first().is_some_and(|word| word.is(Cue::Finite)));
    (verb.starts(Cue::Command) || verb.starts(Cue::Verb)) && !verb.is(Cue::Lead) && !is_noun
}

/// "A browser extension that …".
pub fn is_pitch(words: &[Word]) -> bool {
    let product = words.iter().take(5).position(|word| word.starts(Cue::Product));
    product.is_some_and(|at| {
        words[0].is(Cue::Article) && !any(&words[..at], Cue::Finite) && !any(&words[..at], Cue::Past)
    })
}
