//! Cuts a line wherever an item could end, then joins again the clauses that can't stand alone.

use std::ops::Range;

use super::cues::Cue;
use super::kind::{is_doing, is_order, is_pitch, is_predicate, kind};
use super::word::{Stop, Word, after, any, core};
use super::{Kind, people};

/// No item is longer, which keeps titles readable and the work linear.
const MOST_WORDS: usize = 60;

/// How firmly a clause is parted from the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Cut {
    /// Only grammar suggests it.
    Soft,
    Comma,
    Sentence,
    /// The speaker changed the subject: "oh, and", "아 맞다".
    Turn,
}

pub struct Clause {
    pub words: Range<usize>,
    pub kind: Option<Kind>,
    cut: Cut,
}

pub fn clauses(words: &[Word]) -> Vec<Clause> {
    let mut joined: Vec<Clause> = Vec::new();
    for mut next in split(words) {
        while let Some(last) = joined.last() {
            let (a, b) = (&words[last.words.clone()], &words[next.words.clone()]);
            let Some(kind) = join(last, a, &next, b).filter(|_| a.len() + b.len() <= MOST_WORDS) else {
                break;
            };
            next = Clause { words: last.words.start..next.words.end, kind, cut: last.cut };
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
        let ahead = &words[at..words.len().min(at + 12)];
        let found = if ahead.is_empty() || at - start >= MOST_WORDS {
            Some(Cut::Turn)
        } else {
            cut(&words[start..at], ahead)
        };
        if let Some(cut) = found {
            clauses.push(Clause { words: start..at, kind: kind(&words[start..at]), cut: opening });
            (start, opening) = (at, cut);
        }
    }
    clauses
}

/// Whether the clause so far ends before the words ahead.
fn cut(clause: &[Word], ahead: &[Word]) -> Option<Cut> {
    let (last, next) = (clause.last()?, ahead.first()?);
    if next.mid_time || after(clause, Cue::Lead).is_empty() {
        return None;
    }
    let turns = next.starts(Cue::Turn)
        || (next.is(Cue::Lead) && ahead.get(1).is_some_and(|word| word.starts(Cue::Turn)));
    if last.stop == Stop::Sentence {
        return Some(if turns { Cut::Turn } else { Cut::Sentence });
    }
    let inside = |cue| last.is(cue) && next.is(cue) && !(last.ends(cue) && next.starts(cue));
    let cues = [
        Cue::TaskFrame,
        Cue::Task,
        Cue::Idea,
        Cue::Decision,
        Cue::DecisionFrame,
        Cue::Hearsay,
        Cue::Must,
        Cue::Veto,
        Cue::Human,
    ];
    if cues.into_iter().any(inside) || last.text.ends_with(':') {
        return None;
    }
    if turns && !last.ends(Cue::Dangling) {
        return Some(Cut::Turn);
    }
    let is_korean = last.is_korean() || next.is_korean();
    if last.stop == Stop::Comma && !last.ends(Cue::Dangling) {
        return Some(Cut::Comma);
    }
    let ends = if is_korean { korean_ends(clause, ahead) } else { english_ends(clause, ahead) };
    ends.unwrap_or(false).then_some(Cut::Soft)
}

fn korean_ends(clause: &[Word], ahead: &[Word]) -> Option<bool> {
    let (last, next) = (clause.last()?, ahead.first()?);
    let new_person = people::opens_with_person(ahead);
    if (next.starts(Cue::Clinging) && !new_person) || (last.timed && !last.ends_verb(Cue::Final)) {
        return Some(false);
    }
    Some(if last.ends(Cue::Reported) && !last.ends(Cue::Final) {
        new_person || (kind(clause) == Some(Kind::Person) && !ahead.iter().take(2).any(is_predicate))
    } else if last.ends(Cue::Intending) {
        new_person || (ahead.len() > 2 && (last.ends(Cue::DecisionEnd) || has_topic(ahead)))
    } else if last.ends_verb(Cue::Final) || last.ends_verb(Cue::Joining) {
        true
    } else if last.ends_verb(Cue::TaskEnd) {
        clause.len() > 1 && last.bare.ends_with('기')
    } else if last.ends_verb(Cue::Depending) {
        last.bare.ends_with('데') && last.is(Cue::Task)
            || (last.bare.ends_with('데') && last.is(Cue::Clinging) && kind(clause).is_some())
    } else {
        // A noun ends a clause only if a whole new one follows.
        let room = ahead.len() > 2
            && !ahead.iter().take(2).any(|word| {
                is_predicate(word) || word.is(Cue::Action) || word.is(Cue::Errand) || word.stop != Stop::None
            });
        let may_end = last.is(Cue::Action)
            || last.is(Cue::Errand)
            || last.ends(Cue::IdeaEnd)
            || last.ends(Cue::DecisionEnd);
        clause.len() > 1
            && may_end
            && (new_person
                || (room
                    && (last.is(Cue::Errand)
                        || if last.ends(Cue::IdeaEnd) {
                            clause.len() > 4 && !next.timed
                        } else {
                            next.timed
                        })))
    })
}

fn english_ends(clause: &[Word], ahead: &[Word]) -> Option<bool> {
    let last = clause.last()?;
    let rest = after(ahead, Cue::Lead);
    let (next, linked) = (rest.first()?, rest.len() < ahead.len());
    let addressed = last.ends(Cue::Contact) || last.ends(Cue::Command);
    let told = clause.len() > 1 && clause[clause.len() - 2].is(Cue::Telling);
    if last.ends(Cue::Verdict) {
        return Some(true);
    }
    if (last.ends(Cue::Dangling) && ahead[0].bare != "and")
        || last.is(Cue::Lead)
        || (!linked && (told || last.ends(Cue::Idea) && !last.ends(Cue::Praise) || last.ends(Cue::TaskFrame)))
    {
        return Some(false);
    }
    let framed = [Cue::TaskFrame, Cue::DecisionFrame, Cue::Decision, Cue::Idea]
        .into_iter()
        .any(|cue| next.starts(cue));
    // "The dog needs", "a book about" and "would be fun" go on with a sentence as often as they start one.
    let self_contained = linked || next.starts(Cue::Fresh);
    if (framed && self_contained) || next.starts(Cue::Opener) || ahead[0].starts(Cue::Opener) {
        return Some(true);
    }
    if people::english_subject(rest, true).is_some() {
        let is_object_list = clause.len() <= 2;
        let is_surname =
            !linked && last.bare.starts_with(char::is_uppercase) && !last.timed && clause.len() == 1;
        return Some(
            linked && !is_object_list
                || !(addressed
                    || last.bare.ends_with("'s")
                    || is_surname
                    || last.is(Cue::Courtesy)
                    || last.is(Cue::Belonging)
                    || last.is(Cue::Determiner))
                    && clause.len() > 2,
        );
    }
    let so_far = kind(clause);
    if is_order(rest) {
        let object = rest.get(1)?;
        let goes_on = next.starts(Cue::FollowOn) || object.is(Cue::Pronoun);
        let named = object.is(Cue::Determiner) || object.bare.starts_with(char::is_uppercase);
        return Some(match (linked, so_far) {
            (true, Some(Kind::Task)) => {
                !goes_on && core(clause).len() > 1 && !last.is(Cue::Verb) && !addressed
            }
            (true, Some(Kind::Idea | Kind::Decision)) => ahead[0].bare != "and" && next.starts(Cue::Command),
            (true, _) => true,
            (false, _) => {
                let is_noun = clause.len() > 1
                    && clause[clause.len() - 2].is(Cue::Determiner)
                    && !named
                    && !next.starts(Cue::Unmistakable);
                let fits = next.starts(Cue::Command) || (named && so_far == Some(Kind::Task));
                fits && !is_noun
                    && !addressed
                    && clause.len() > 1
                    && !last.is(Cue::Determiner)
                    && (named || !object.ends(Cue::Dangling))
            }
        });
    }
    // "...the dry cleaning the weather was lovely"
    let subject = next.is(Cue::Determiner)
        && !next.is(Cue::Sequel)
        && rest.iter().take(4).skip(2).any(|word| word.is(Cue::Finite));
    Some(
        (subject || (is_pitch(rest) && core(clause).len() > 3))
            && so_far.is_some()
            && core(clause).len() > 1
            && !last.is(Cue::Pronoun)
            && !addressed
            && !last.is(Cue::Verb),
    )
}

/// Whether two clauses are one item, and then of what kind.
fn join(first: &Clause, a: &[Word], second: &Clause, b: &[Word]) -> Option<Option<Kind>> {
    let whole = (first.kind, second.kind);
    let (core_a, core_b) = (core(a), core(b));
    let (Some(end), Some(start)) = (core_a.last(), core_b.first()) else {
        return Some(first.kind.or(second.kind));
    };
    let only_time = |words: &[Word]| words.iter().all(|word| word.timed);
    let only_frame = |cue| after(core_a, cue).is_empty();
    let introduces =
        [Cue::TaskFrame, Cue::Task, Cue::IdeaLabel, Cue::Idea, Cue::DecisionFrame, Cue::Decision]
            .into_iter()
            .any(only_frame);
    if introduces
        && first.kind.is_some()
        && !(end.is_korean() && is_predicate(end) && !end.is(Cue::IdeaLabel))
    {
        return Some(first.kind);
    }
    if only_time(core_a) && second.cut != Cut::Turn {
        return Some(second.kind);
    }
    if only_time(core_b) && b.last()?.stop != Stop::Comma {
        return Some(first.kind);
    }
    if second.cut == Cut::Turn {
        return None;
    }
    let near = second.cut < Cut::Sentence;
    let sequel = start.starts(Cue::Sequel);
    let korean = end.is_korean();
    // "형광등이 나갔어. 갈아야겠다", "The gutter leaks. I should fix it", "no island, that's decided".
    let objectless = if korean {
        core_b
            .iter()
            .filter(|word| {
                ![Cue::Must, Cue::Pronoun, Cue::Clinging, Cue::Sequel].iter().any(|cue| word.is(*cue))
                    && !word.timed
            })
            .count()
            <= 1
    } else {
        sequel
            || start.starts(Cue::Verdict)
            || after(core_b, Cue::TaskFrame).iter().take(3).skip(1).any(|word| word.is(Cue::Pronoun))
    };
    let joins = match whole {
        (None, Some(Kind::Task | Kind::Idea | Kind::Decision)) if objectless && !is_doing(end) => true,
        (None, _) if korean && near && is_doing(end) => {
            !core_a.iter().any(|word| word.timed)
                && matches!(second.kind, Some(Kind::Idea | Kind::Decision))
                && !has_topic(core_b)
                && !any(core_a, Cue::Action)
        }
        (None, _) if korean && near => {
            let open = end.ends_verb(Cue::Joining)
                && !end.ends(Cue::Final)
                && !end.is(Cue::Hearsay)
                && !has_topic(core_b);
            (!is_predicate(end) || end.ends_verb(Cue::Depending) || open)
                && !(second.kind == Some(Kind::Person) && is_predicate(end))
        }
        (None, None) => near || sequel,
        // "Talked to Wendell, he's retiring."
        (None, Some(_)) => near && (core_a.len() <= 2 && start.is(Cue::Finite)),
        (Some(Kind::Person), None) => {
            sequel
                || any(core_b, Cue::Personal)
                || any(core_b, Cue::Hearsay)
                || (near && !korean && !start.is(Cue::Determiner) && !start.starts(Cue::Opener))
        }
        (Some(_), None) if korean => {
            (sequel && !is_doing(core_b.last()?)) || (near && end.ends_verb(Cue::Depending))
        }
        (Some(_), None) => {
            sequel
                || (near
                    && !any(core_b, Cue::Finite)
                    && !start.starts(Cue::Opener)
                    && !any(core_b, Cue::Past))
        }
        (Some(Kind::Idea), Some(Kind::Idea)) | (Some(Kind::Decision), Some(Kind::Decision)) => {
            sequel || objectless
        }
        (Some(Kind::Task), Some(Kind::Task)) => {
            !korean && objectless && !is_order(core_a) && !core_a[0].starts(Cue::TaskFrame)
        }
        _ => false,
    };
    let met = || {
        (whole == (None, None) && !korean && people::involved(a).is_some() && any(b, Cue::Personal))
            .then_some(Kind::Person)
    };
    joins.then(|| first.kind.or(second.kind).or_else(met))
}

/// Whether a Korean clause brings a topic of its own (서버는 …).
fn has_topic(words: &[Word]) -> bool {
    words.iter().take(2).any(|word| word.bare.ends_with(['은', '는']) && word.bare.chars().count() > 2)
}
