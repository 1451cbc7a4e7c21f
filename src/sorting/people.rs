//! Finds whom a clause is about, or whom a task involves.

use super::cues::{Cue, LISTS, last_consonant};
use super::word::{Word, any, words};
use crate::when::words::is_hangul;

/// A name without its courtesy: 도윤 씨 is 도윤. A word that is nothing without it (사장님, 아저씨) is left whole.
pub fn bare_name(name: &str) -> &str {
    let name = name.trim();
    let Some(stem) = LISTS.honorifics.strip_end(name) else { return name };
    let is_name =
        stem.ends_with(' ') || !stem.ends_with(is_hangul) || (could_be_name(stem) && !is_role(name));
    if is_name { stem.trim_end() } else { name }
}

/// Whether a word says what someone is (팀장님, 엄마) and not who.
fn is_role(word: &str) -> bool {
    LISTS.ranks.has(LISTS.honorifics.strip_end(word).unwrap_or(word)) || LISTS.relatives.has(word)
}

fn could_be_name(word: &str) -> bool {
    (2..=4).contains(&word.chars().count()) && word.chars().all(is_hangul) && !LISTS.not_names.has(word)
}

/// Whether a word is built like a Korean given name or full name.
fn sounds_like_name(word: &str) -> bool {
    // 문자로 has a surname's first syllable, but a particle's last.
    let is_full = word.chars().count() == 3 && !word.ends_with(['로', '도']);
    let given = word.strip_prefix(|c| is_full && LISTS.surnames.contains(c)).unwrap_or(word);
    could_be_name(word)
        && given.chars().count() == 2
        && given.chars().all(|c| LISTS.name_syllables.contains(c))
}

fn is_surname(word: &str) -> bool {
    word.chars().count() == 1 && LISTS.surnames.contains(word)
}

/// 윤슬이 is 윤슬.
fn without_pet_ending(name: &str) -> &str {
    let stem = name.strip_suffix('이');
    stem.filter(|stem| stem.chars().count() > 1 && stem.ends_with(|c| last_consonant(c) != 0)).unwrap_or(name)
}

/// Someone named at the start of some words.
pub struct Named {
    pub name: String,
    /// Whether it is the subject, as against "to" or "with" them.
    pub subject: bool,
    /// Whether it is certainly a person.
    pub sure: bool,
}

/// The readings of a Korean word: whole, and less a particle, with whether that leaves it the subject.
fn stems(word: &str) -> impl Iterator<Item = (&str, bool)> {
    let object = LISTS.object_particles.strip_end(word).map(|stem| (stem, false));
    let subject = LISTS.subject_particles.strip_end(word).map(|stem| (stem, true));
    [Some((word, true)), object, subject].into_iter().flatten()
}

fn korean(words: &[Word]) -> Option<Named> {
    let first = words.first().filter(|word| !word.timed && !word.is(Cue::Lead))?;
    let named = |name: &str, subject, sure| Some(Named { name: name.to_owned(), subject, sure });
    for (title, subject) in words.get(1).into_iter().flat_map(|next| stems(next.bare)) {
        let name = without_pet_ending(first.bare);
        if LISTS.honorifics.has(title) || (is_role(title) && sounds_like_name(name)) {
            return named(name, subject, true);
        } else if is_role(title) && is_surname(name) {
            return named(&format!("{name} {}", title.trim_end_matches('님')), subject, true);
        }
    }
    for (stem, subject) in stems(first.bare) {
        let plain = LISTS.honorifics.strip_end(stem);
        let ranked = LISTS.ranks.strip_end(plain.unwrap_or(stem));
        if is_role(stem) {
            return named(stem, subject, true);
        } else if ranked.is_some_and(is_surname) && stem.chars().count() > 2 && !LISTS.not_names.has(stem) {
            return named(plain.unwrap_or(stem), subject, true);
        } else if let Some(name) =
            ranked.or(plain).map(without_pet_ending).filter(|name| sounds_like_name(name))
        {
            return named(name, subject, true);
        }
    }
    if let Some(name) = LISTS.to_a_person.strip_end(first.bare).filter(|name| !LISTS.not_names.has(name)) {
        return named(without_pet_ending(name), false, name.chars().count() > 1);
    }
    let (name, subject) = stems(first.bare).filter(|(stem, _)| sounds_like_name(stem)).last()?;
    // 소율이가 and 하린이는 are said only of people.
    let familiar =
        first.bare.strip_prefix(name).is_some_and(|ending| ending.starts_with('이') && ending != "이");
    named(name, subject, familiar && name.ends_with(|c| last_consonant(c) != 0) && subject)
}

fn is_capitalised(word: &Word) -> bool {
    word.bare.starts_with(char::is_uppercase) && word.bare.contains(char::is_lowercase)
}

fn could_be_english_name(word: &Word) -> bool {
    let cues = [Cue::Common, Cue::Dangling, Cue::Determiner, Cue::Finite, Cue::Lead, Cue::Command];
    word.bare.starts_with(char::is_alphabetic) && !word.is_korean() && !word.timed && !word.is_any(&cues)
}

/// An English name or relative that opens `words`, and the words after it.
fn english<'w, 'a>(words: &'w [Word<'a>]) -> Option<(Named, &'w [Word<'a>])> {
    let (titled, words) = match words {
        [title, name, ..] if title.is(Cue::Courtesy) && could_be_english_name(name) => (true, &words[1..]),
        [my, kin, ..] if my.is(Cue::Determiner) && is_relative(kin) => (true, &words[1..]),
        _ => (false, words),
    };
    let words = match words {
        [kin, name, ..] if is_relative(kin) && is_capitalised(name) && could_be_english_name(name) => {
            &words[1..]
        }
        _ => words,
    };
    let first = words.first().filter(|word| could_be_english_name(word))?;
    let surname = words.get(1).filter(|next| {
        is_capitalised(first)
            && first.text == owner(first)
            && is_capitalised(next)
            && could_be_english_name(next)
    });
    let name =
        surname.map_or_else(|| owner(first).to_owned(), |last| format!("{} {}", first.bare, owner(last)));
    let named = Named { name, subject: true, sure: titled || is_relative(first) };
    Some((named, &words[1 + usize::from(surname.is_some())..]))
}

fn owner<'a>(word: &Word<'a>) -> &'a str {
    word.bare.strip_suffix("'s").or_else(|| word.bare.strip_suffix("’s")).unwrap_or(word.bare)
}

fn is_relative(word: &Word) -> bool {
    LISTS.relatives.has(&owner(word).to_ascii_lowercase())
}

/// The person that an English statement opens with: "Noor is moving", "marcus hates", "my sister's birthday".
/// With `capital_counts`, the words don't open a sentence, so a capital letter shows a name.
pub fn english_subject(words: &[Word], capital_counts: bool) -> Option<String> {
    let (named, rest) = english(words)?;
    let last = &words[words.len() - rest.len() - 1];
    let capital = is_capitalised(last);
    let rest = match rest {
        [from, place @ ..] if from.is(Cue::Belonging) && (capital || named.sure) => {
            &place[place
                .iter()
                .take(4)
                .position(|word| word.starts(Cue::Finite) || word.starts(Cue::Human))?..]
        }
        _ => rest,
    };
    let next = rest.first()?;
    let owns = owner(last) != last.bare;
    let is_person = (next.starts(Cue::Human) && !last.is(Cue::Human))
        || (owns && rest.iter().take(2).any(|word| word.is(Cue::Personal) || is_relative(word)))
        || (next.is(Cue::Finite)
            && (named.sure
                || (capital && (capital_counts || any(&rest[..rest.len().min(8)], Cue::Personal)))));
    (is_person && !next.starts(Cue::Decision)).then_some(named.name)
}

/// Whether a Korean clause could open here with a person as its subject.
pub fn opens_with_person(words: &[Word]) -> bool {
    korean(words).is_some_and(|named| named.sure && named.subject)
}

/// The person that a clause tells something about.
pub fn subject(words: &[Word], capital_counts: bool) -> Option<String> {
    let news = any(words, Cue::Personal) || any(words, Cue::Hearsay);
    if words.iter().any(Word::is_korean) {
        let lead = words.iter().take_while(|word| word.timed).count();
        let found = (lead..words.len()).filter_map(|at| Some((at, korean(&words[at..])?)));
        let mut found = found.filter(|(at, named)| match (named.sure, named.subject) {
            (true, true) => *at <= lead + 2 || (news && *at <= lead + 4) || any(words, Cue::Hearsay),
            (true, false) => any(words, Cue::Hearsay),
            (false, _) => news && *at == lead,
        });
        return found.next().map(|(_, named)| named.name).filter(|_| words.len() > 2 || news);
    }
    let met = || involved(words).filter(|_| news);
    let introduced = |at: usize| {
        // In "my Honda" or "the hotel in Lisbon", a capital is more likely a thing's or a place's.
        let is_of_a_thing = words[..at].iter().any(|word| word.is(Cue::Determiner) && word.bare != "that")
            && !any(&words[..at], Cue::Calling);
        english_subject(&words[at..], !is_of_a_thing).filter(|_| is_capitalised(&words[at]))
    };
    english_subject(words, capital_counts)
        .or_else(|| (1..words.len().min(5)).find_map(introduced))
        .or_else(met)
}

/// The person whom a task is for or with.
pub fn involved(words: &[Word]) -> Option<String> {
    (0..words.len()).find_map(|at| {
        let here = &words[at..];
        if let Some(named) = korean(here) {
            let contacts = !named.subject && here.get(1).is_some_and(|next| next.is(Cue::Action));
            return (named.sure || contacts).then_some(named.name);
        }
        let previous = words.get(at.checked_sub(1)?)?;
        let addressed = previous.ends(Cue::Contact)
            || (previous.is(Cue::To) && any(&words[at.saturating_sub(8)..at], Cue::Giving));
        let (named, _) = english(here).filter(|_| addressed)?;
        (named.sure || is_capitalised(&here[0])).then_some(named.name)
    })
}

/// The first word, as the name in a line that the owner filed under "People".
pub fn first_name(text: &str) -> Option<String> {
    let all = words(text);
    korean(&all).or_else(|| english(&all).map(|(named, _)| named)).map(|named| named.name)
}
