//! Cuts a line wherever an item could end, then joins again the clauses that can't stand alone.

use std::ops::Range;

use super::cues::Cue::*;
use super::cuts::{Cut, cut, has_topic};
use super::kind::{is_doing, is_order, is_predicate, kind};
use super::word::{Stop, Word, after, any, core};
use super::{Kind, people};

/// No item is longer, which keeps titles readable and the work linear.
const MOST_WORDS: usize = 60;
const LOOK_AHEAD: usize = 12;

#[derive(Clone)]
pub struct Clause {
    pub words: Range<usize>,
    pub kind: Option<Kind>,
    /// What parts it from the one before.
    pub cut: Cut,
}

pub fn clauses(words: &[Word]) -> Vec<Clause> {
    let mut joined: Vec<Clause> = Vec::new();
    for mut next in split(words) {
        while let Some(both) = joined.last().and_then(|last| join(words, last, &next)) {
            next = both;
            joined.pop();
        }
        joined.push(next);
    }
    for clause in &mut joined {
        let is_chore = core(&words[clause.words.clone()]).last().is_some_and(is_doing);
        clause.kind = clause.kind.or(is_chore.then_some(Kind::Task));
    }
    joined
}

fn split(words: &[Word]) -> Vec<Clause> {
    let (mut clauses, mut start, mut opening) = (Vec::new(), 0, Cut::Turn);
    for at in 1..=words.len() {
        let (clause, ahead) = (&words[start..at], &words[at..words.len().min(at + LOOK_AHEAD)]);
        let is_full = ahead.is_empty() || clause.len() == MOST_WORDS;
        if let Some(cut) = if is_full { Some(Cut::Turn) } else { cut(clause, ahead) } {
            clauses.push(Clause { words: start..at, kind: kind(clause), cut: opening });
            (start, opening) = (at, cut);
        }
    }
    clauses
}

/// Two neighbours as one clause, if they are one item.
fn join(words: &[Word], first: &Clause, second: &Clause) -> Option<Clause> {
    let range = Some(first.words.start..second.words.end).filter(|range| range.len() <= MOST_WORDS)?;
    let both = |kind| Some(Clause { words: range.clone(), kind, cut: first.cut });
    let (a, b) = (core(&words[first.words.clone()]), core(&words[second.words.clone()]));
    let kinds = (first.kind, second.kind);
    // A closing "That's it." is no part of the item before.
    if b.is_empty() && second.cut >= Cut::Sentence {
        return None;
    }
    let (Some(end), Some(start)) = (a.last(), b.first()) else { return both(first.kind.or(second.kind)) };
    let only_time = |words: &[Word]| words.iter().all(|word| word.timed);
    let only_opens = [TaskFrame, Task, IdeaLabel, Idea, DecisionFrame, Decision]
        .into_iter()
        .any(|cue| after(a, cue).is_empty());
    if only_opens && first.kind.is_some() && (!is_predicate(end) || end.is(IdeaLabel)) {
        return both(first.kind);
    }
    if only_time(a) && second.cut != Cut::Turn {
        return both(second.kind);
    }
    if only_time(b) && b.last()?.stop != Stop::Comma {
        return both(first.kind);
    }
    if second.cut == Cut::Turn {
        return None;
    }
    if start.starts(Retraction) && (second.kind.is_none() || second.kind == first.kind) {
        return both(first.kind);
    }
    let pair = Pair { a, b, end, start, kinds, near: second.cut < Cut::Sentence };
    if !(if end.is_korean() { pair.joins_in_korean() } else { pair.joins_in_english() }) {
        return None;
    }
    // "Talked to Wendell, he's retiring."
    let met = !end.is_korean() && any(b, Personal) && people::involved(a).is_some();
    both(first.kind.or(second.kind).or(met.then_some(Kind::Person)))
}

/// Two neighbouring clauses, without their filler.
struct Pair<'a> {
    a: &'a [Word<'a>],
    b: &'a [Word<'a>],
    /// The words on either side of the cut.
    end: &'a Word<'a>,
    start: &'a Word<'a>,
    kinds: (Option<Kind>, Option<Kind>),
    /// Whether they are in one sentence.
    near: bool,
}

impl Pair<'_> {
    fn joins_in_korean(&self) -> bool {
        let Self { a, b, end, near, .. } = *self;
        let sequel = self.start.starts(Sequel);
        let last_is = |test: &dyn Fn(&Word) -> bool| b.last().is_some_and(test);
        // "형광등이 나갔어. 갈아야겠다" has its object in the clause before.
        let objectless =
            b.iter().filter(|word| !word.timed && !word.is_any(&[Must, Pronoun, Clinging, Sequel])).count()
                <= 1;
        match self.kinds {
            (None, Some(Kind::Task | Kind::Idea | Kind::Decision)) if objectless && !is_doing(end) => true,
            (None, None) if is_doing(end) && last_is(&|word| word.ends(Past)) => near,
            // "사진 찍고 올리면 어떨까" is one idea; "금요일에 갈고 …" is a task of its own.
            (None, second) if is_doing(end) => {
                let is_own_task = a.iter().any(|word| word.timed || word.is(Action)) || has_topic(b);
                near && !is_own_task && matches!(second, Some(Kind::Idea | Kind::Decision))
            }
            (None, second) if near && is_predicate(end) => {
                let goes_on = end.ends_verb(Joining) && !end.ends(Final) && !end.is(Hearsay) && !has_topic(b);
                (goes_on || end.ends_verb(Depending)) && second != Some(Kind::Person)
            }
            (None, second) => near || (sequel && second.is_none()),
            (Some(Kind::Person), None) => sequel || any(b, Personal) || any(b, Hearsay),
            (Some(Kind::Person), Some(Kind::Person)) => {
                near && end.ends_verb(Joining)
                    && !end.is(Hearsay)
                    && !people::opens_with_person(b)
                    && !has_topic(&b[..1])
            }
            (Some(_), None) => {
                let explains = near && (end.ends_verb(Depending) || last_is(&|word| word.ends(Reason)));
                explains || (sequel && !last_is(&is_doing))
            }
            (Some(Kind::Task), Some(_)) => false,
            (first, second) => first == second && (sequel || objectless),
        }
    }

    fn joins_in_english(&self) -> bool {
        let Self { a, b, start, near, .. } = *self;
        let sequel = start.starts(Sequel);
        // "The gutter leaks. I should fix it", "no island, that's decided".
        let refers_back = sequel
            || start.starts(Verdict)
            || after(b, TaskFrame).iter().take(3).skip(1).any(|word| word.is(Pronoun));
        match self.kinds {
            (None, None) => near || sequel,
            (None, Some(Kind::Task | Kind::Idea | Kind::Decision)) if refers_back => true,
            (None, Some(_)) => near && a.len() <= 2 && start.is(Finite),
            (Some(Kind::Person), None) => {
                sequel || any(b, Personal) || (near && !start.is(Determiner) && !start.starts(Opener))
            }
            // "Buy milk, eggs and bread".
            (Some(_), None) => sequel || (near && !any(b, Finite) && !any(b, Past) && !start.starts(Opener)),
            (Some(Kind::Task), Some(Kind::Task)) => refers_back && !is_order(a) && !a[0].starts(TaskFrame),
            (first, second) => first == second && first != Some(Kind::Person) && refers_back,
        }
    }
}
