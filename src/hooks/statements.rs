//! Finds the facts, preferences and decisions that the owner states about themselves. It would rather miss one
//! than keep a wrong one.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::memory::secrets;
use crate::when::words::strip_opening;

/// In characters. A longer message is likely pasted, and a longer sentence says more than one thing.
const LONGEST_MESSAGE: usize = 700;
const LONGEST_SENTENCE: usize = 180;
const MOST: usize = 3;

#[derive(Default, Deserialize)]
struct Rules {
    spelt_out: Vec<(String, String)>,
    fillers: Vec<String>,
    requests: Vec<String>,
    not_meant: Vec<String>,
    not_stated: Vec<String>,
    someone_else: Vec<String>,
    oneself: Vec<String>,
    decision: Vec<String>,
    appointment: Vec<String>,
    preference: Vec<String>,
    fact: Vec<String>,
    sets: HashMap<String, String>,
}

// The tests fail if the file doesn't parse.
static RULES: LazyLock<Rules> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/words/statements.toml")).unwrap_or_default());

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Fact,
    Preference,
    Decision,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Statement {
    pub kind: Kind,
    /// The owner's own words.
    pub text: String,
}

pub fn find(message: &str) -> Vec<Statement> {
    let message: String = message.nfc().take(LONGEST_MESSAGE + 1).collect();
    if message.chars().count() > LONGEST_MESSAGE
        || is_quoting(&message)
        || any(&RULES.not_meant, &plain(&message))
    {
        return Vec::new();
    }
    let secrets = secrets::find(&message);
    let open = sentences(&message).into_iter().filter(|it| !secrets.iter().any(|secret| it.contains(secret)));
    open.filter_map(statement).take(MOST).collect()
}

/// The sentences of a text, each with its closing mark.
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(['.', '!', '?', '？', '\n']) {
        let (end, last_word) = (at + mark.len(), text[start..at].rsplit(' ').next().unwrap_or_default());
        let is_title = mark == "." && last_word.len() <= 3 && last_word.starts_with(['D', 'M', 'S']);
        if mark == "\n" || (text[end..].starts_with(char::is_whitespace) && !is_title) {
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Quotation marks, a block quote, code, or a label such as a speaker's name.
fn is_quoting(message: &str) -> bool {
    let is_labelled = |line: &str| {
        let label = line.split_once(": ").map(|(label, _)| label).or(line.strip_suffix(':'));
        label.is_some_and(|label| !without_fillers(label).is_empty() && !any(&RULES.decision, &plain(line)))
    };
    message.contains(['"', '“', '「', '`'])
        || message.lines().any(|line| line.starts_with(['>', '\'', '‘', '[']) || is_labelled(line))
}

fn statement(sentence: &str) -> Option<Statement> {
    let sentence = without_fillers(sentence);
    let lower = sentence.to_ascii_lowercase();
    let request = RULES.requests.iter().filter_map(|request| lower.find(request)).min();
    let text = sentence[..request.unwrap_or(sentence.len())].trim_end_matches(['.', '!', ',', ' ']);
    let plain = plain(text);
    if text.contains(['?', '？']) || text.chars().count() > LONGEST_SENTENCE || any(&RULES.not_stated, &plain)
    {
        return None;
    }
    if any(&RULES.someone_else, &plain) && !any(&RULES.oneself, &plain) {
        return None;
    }
    let kind = if any(&RULES.decision, &plain) {
        (!any(&RULES.appointment, &plain)).then_some(Kind::Decision)?
    } else if any(&RULES.preference, &plain) {
        Kind::Preference
    } else {
        any(&RULES.fact, &plain).then_some(Kind::Fact)?
    };
    Some(Statement { kind, text: text.to_owned() })
}

fn without_fillers(mut sentence: &str) -> &str {
    let is_gap = |letter: char| " ,.:!…-".contains(letter);
    while let Some(rest) = RULES.fillers.iter().find_map(|filler| {
        strip_opening(sentence, filler).filter(|rest| rest.chars().next().is_none_or(is_gap))
    }) {
        sentence = rest.trim_start_matches(is_gap);
    }
    sentence
}

/// The form that patterns are written for.
fn plain(text: &str) -> String {
    let lower = text.to_lowercase().replace('’', "'");
    let words = lower.split(|it: char| it.is_whitespace() || (it.is_ascii_punctuation() && it != '\''));
    let spelt = words.filter(|word| !word.is_empty()).map(|word| {
        RULES.spelt_out.iter().find(|(short, _)| short == word).map_or(word, |(_, long)| long.as_str())
    });
    format!("^ {} $", spelt.collect::<Vec<_>>().join(" "))
}

fn any(patterns: &[String], plain: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, plain))
}

/// Patterns are read as they stand, since compiling this many expressions would hold up the first message.
fn matches(pattern: &str, plain: &str) -> bool {
    let starts = if pattern.starts_with('^') { 1 } else { usize::MAX };
    !advance(pattern, plain.char_indices().map(|(at, _)| at).take(starts).collect(), plain).is_empty()
}

/// Where in `text` the pattern can end, having begun at any of `places`.
fn advance(mut pattern: &str, mut places: Vec<usize>, text: &str) -> Vec<usize> {
    while let Some(sign) = pattern.chars().next().filter(|_| !places.is_empty()) {
        let length = if matches!(sign, '(' | '{') { top_level(pattern, ")}") + 1 } else { sign.len_utf8() };
        let (piece, rest) = pattern.split_at_checked(length).unwrap_or((pattern, ""));
        let inside = piece.get(1..piece.len() - 1).unwrap_or_default();
        match sign {
            '(' => places = either(inside, &places, text),
            '{' => places = RULES.sets.get(inside).map(|set| either(set, &places, text)).unwrap_or_default(),
            '*' => places = (places[0]..=text.len()).filter(|at| text.is_char_boundary(*at)).collect(),
            '~' => {
                let word = |at: &usize| *at..=text[*at..].find(' ').map_or(text.len(), |length| at + length);
                places = places.iter().flat_map(word).filter(|at| text.is_char_boundary(*at)).collect();
            }
            '_' => {
                places =
                    places.iter().filter_map(|at| Some(at + text[*at..].chars().next()?.len_utf8())).collect()
            }
            _ => places.retain_mut(|at| {
                let fits =
                    text[*at..].starts_with(|it: char| it == sign || (sign == '#' && it.is_ascii_digit()));
                *at += sign.len_utf8();
                fits
            }),
        }
        places.sort_unstable();
        places.dedup();
        pattern = rest;
    }
    places
}

fn either(mut choices: &str, places: &[usize], text: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    loop {
        let (choice, rest) = choices.split_at(top_level(choices, "|"));
        ends.extend(advance(choice, places.to_vec(), text));
        let Some(rest) = rest.strip_prefix('|') else { return ends };
        choices = rest;
    }
}

/// The place of the first of `signs` that leaves no bracket open, or else the end.
fn top_level(pattern: &str, signs: &str) -> usize {
    let mut depth = 0;
    let is_it = |sign: char| {
        depth += i32::from("({".contains(sign)) - i32::from(")}".contains(sign));
        depth == 0 && signs.contains(sign)
    };
    pattern.find(is_it).unwrap_or(pattern.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_closes_its_brackets_and_names_known_sets() {
        let Rules { not_meant, not_stated, someone_else, decision, appointment, preference, fact, .. } =
            &*RULES;
        assert!(!fact.is_empty());
        for pattern in [not_meant, not_stated, someone_else, decision, appointment, preference, fact]
            .into_iter()
            .flatten()
        {
            assert_eq!(pattern.matches('(').count(), pattern.matches(')').count(), "{pattern}");
            for name in pattern.split('{').skip(1).filter_map(|rest| rest.split('}').next()) {
                assert!(RULES.sets.contains_key(name), "{pattern}");
            }
        }
    }

    #[test]
    fn a_statement_is_kept_without_what_surrounds_it() {
        let texts = |message| find(message).into_iter().map(|found| found.text).collect::<Vec<_>>();
        assert_eq!(texts("Um, so I'm vegan, so find me a place. Is it raining?"), ["I'm vegan"]);
        assert_eq!(
            texts("My dentist is Dr. Oh. 아 참고로 나 왼손잡이야."),
            ["My dentist is Dr. Oh", "나 왼손잡이야"]
        );
    }
}
