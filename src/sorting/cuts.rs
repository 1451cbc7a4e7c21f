//! Decides whether a clause ends between two words. It errs towards cutting: `clauses` joins again.

use super::cues::Cue::{self, *};
use super::kind::{is_order, is_pitch, is_predicate, kind};
use super::word::{Stop, Word, after, core};
use super::{Kind, people};

/// How firmly a clause is parted from the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Cut {
    /// Only grammar suggests it.
    Soft,
    Comma,
    Sentence,
    /// The speaker changed the subject: "oh, and", "아 맞다".
    Turn,
}

/// Cues of several words that a cut must not break.
const WHOLE: [Cue; 10] = [Lead, TaskFrame, Task, Idea, Decision, DecisionFrame, Hearsay, Must, Veto, Human];

/// Whether the clause so far ends before the words ahead.
pub fn cut(clause: &[Word], ahead: &[Word]) -> Option<Cut> {
    let (last, next) = (clause.last()?, ahead.first()?);
    if next.mid_time || after(clause, Lead).is_empty() {
        return None;
    }
    let second = |cue| ahead.get(1).is_some_and(|word| word.starts(cue));
    let turns = (next.starts(Turn) || (next.is(Lead) && second(Turn))) && !second(Retraction);
    let inside = |cue| last.is(cue) && next.is(cue) && !(last.ends(cue) && next.starts(cue));
    if last.stop == Stop::Sentence {
        Some(if turns { Cut::Turn } else { Cut::Sentence })
    } else if WHOLE.into_iter().any(inside) || last.text.ends_with(':') {
        None
    } else if turns && !last.ends(Dangling) {
        Some(Cut::Turn)
    } else if last.stop == Stop::Comma && !last.ends(Dangling) {
        Some(Cut::Comma)
    } else if last.is_korean() || next.is_korean() {
        korean(clause, last, ahead).then_some(Cut::Soft)
    } else {
        english(clause, last, ahead).then_some(Cut::Soft)
    }
}

/// A Korean clause shows its end by its last word.
fn korean(clause: &[Word], last: &Word, ahead: &[Word]) -> bool {
    let new_person = people::opens_with_person(ahead);
    let soon = || ahead.iter().take(2);
    if (ahead[0].starts(Clinging) && !new_person) || (last.timed && !last.ends_verb(Final)) {
        false
    } else if last.ends(Reported) && !last.ends(Final) {
        new_person || (kind(clause) == Some(Kind::Person) && !soon().any(is_predicate))
    } else if last.ends(Intending) {
        new_person || (ahead.len() > 2 && (last.ends(DecisionEnd) || has_topic(ahead)))
    } else if last.ends_verb(Final) || last.ends_verb(Joining) {
        true
    } else if last.ends_verb(TaskEnd) {
        clause.len() > 1 && last.bare.ends_with('기')
    } else if last.ends_verb(Depending) {
        // "보내야 되는데" is complete, where "소리가 나는데" leads up to something.
        last.bare.ends_with('데') && (last.is(Task) || (last.is(Clinging) && kind(clause).is_some()))
    } else if !last.is_any(&[Action, Errand]) && !last.ends(IdeaEnd) && !last.ends(DecisionEnd) {
        false
    } else {
        // A noun ends a clause only if there is room for a whole new one.
        let ends_soon =
            |word: &Word| is_predicate(word) || word.is_any(&[Action, Errand]) || word.stop != Stop::None;
        let room = clause.len() > 1 && ahead.len() > 2 && !soon().any(ends_soon);
        let likely = if last.ends(IdeaEnd) { clause.len() > 4 && !ahead[0].timed } else { ahead[0].timed };
        new_person || (room && (last.is(Errand) || likely))
    }
}

/// Whether a Korean clause brings a topic of its own (서버는 …).
pub fn has_topic(words: &[Word]) -> bool {
    let marked = |word: &Word| word.bare.ends_with(['은', '는']) && word.bare.chars().count() > 2;
    // Before 것, 는 belongs to a verb.
    words
        .iter()
        .take(2)
        .position(marked)
        .is_some_and(|at| !words.get(at + 1).is_some_and(|next| next.is(Clinging)))
}

/// An English clause shows its end only by what starts after it.
fn english(clause: &[Word], last: &Word, ahead: &[Word]) -> bool {
    let rest = after(ahead, Lead);
    let Some(next) = rest.first() else { return false };
    let (linked, by_and) = (rest.len() < ahead.len(), ahead[0].is(And));
    let before_last = |cue| clause.iter().nth_back(1).is_some_and(|word| word.is(cue));
    let expects_more =
        before_last(Telling) || last.ends(TaskFrame) || (last.ends(Idea) && !last.ends(Praise));
    let only_time = core(clause).iter().all(|word| word.timed);
    let wants_object = last.ends(Contact) || last.ends(Command);
    let framed = [TaskFrame, DecisionFrame, Decision, Idea].into_iter().any(|cue| next.starts(cue));
    let length = core(clause).len();
    if last.ends(Verdict) {
        true
    } else if (last.ends(Dangling) && !by_and) || last.is(Lead) || ((expects_more || only_time) && !linked) {
        false
    } else if (framed && (linked || next.starts(Fresh))) || next.starts(Opener) || ahead[0].starts(Opener) {
        true
    } else if people::english_subject(rest, true).is_some() {
        let leads_to_name =
            wants_object || last.bare.ends_with("'s") || last.is_any(&[Courtesy, Belonging, Determiner]);
        clause.len() > 2 && (linked || !leads_to_name)
    } else if let (true, Some(object)) = (is_order(rest), rest.get(1)) {
        let definite = object.is(Determiner) || object.bare.starts_with(char::is_uppercase);
        match (linked, kind(clause)) {
            // "Call Orla and ask", "print it and sign it" and "wash and fold the sheets" are one task each.
            (true, Some(Kind::Task)) => {
                !next.starts(FollowOn) && !object.is(Pronoun) && length > 1 && !last.is(Verb) && !wants_object
            }
            (true, Some(Kind::Idea | Kind::Decision)) => !by_and && next.starts(Command),
            (true, _) => true,
            (false, so_far) => {
                // "The phone call with", "the library book".
                let is_noun = last.is(Determiner)
                    || (!definite
                        && (object.ends(Dangling)
                            || (before_last(Determiner) && !next.starts(Unmistakable))));
                let fits = next.starts(Command) || (definite && so_far == Some(Kind::Task));
                fits && !is_noun && !wants_object && clause.len() > 1
            }
        }
    } else {
        // "… the dry cleaning the weather was lovely".
        let new_subject = next.is(Determiner)
            && !next.is(Sequel)
            && rest.iter().take(4).skip(2).any(|word| word.is(Finite));
        let complete = length > 1 && !wants_object && !last.is_any(&[Pronoun, Verb]);
        complete && (new_subject || (is_pitch(rest) && length > 3)) && kind(clause).is_some()
    }
}
