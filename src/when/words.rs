//! Word lists, and matching them against the start of lower-case text.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Deserializer};

/// Phrases that each stand for a value. In a file: `value = "phrase, phrase"`.
pub struct Table<T> {
    /// Sorted, so that the phrases with one first letter lie together.
    entries: Vec<(Box<str>, T)>,
}

/// Phrases with no value. In a file: `"phrase, phrase"`.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Words(Table<()>);

impl<T: Copy> Table<T> {
    fn new(lists: impl IntoIterator<Item = (T, String)>) -> Self {
        let mut entries = Vec::new();
        for (value, list) in lists {
            let phrases = list.split(',').map(str::trim).filter(|phrase| !phrase.is_empty());
            entries.extend(phrases.map(|phrase| (Box::<str>::from(phrase), value)));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Self { entries }
    }

    /// Every phrase that `text` starts with, after at most one space: its value and what follows it.
    fn starts<'a>(&self, text: &'a str) -> impl Iterator<Item = (T, &'a str)> {
        let text = skip_space(text);
        let letter = &text[..text.ceil_char_boundary(1)];
        let first = self.entries.partition_point(|(phrase, _)| **phrase < *letter);
        self.entries[first..]
            .iter()
            .take_while(move |(phrase, _)| !letter.is_empty() && phrase.starts_with(letter))
            .filter_map(move |(phrase, value)| Some((*value, strip_phrase(text, phrase)?)))
    }

    /// The longest phrase that `text` starts with. English must end with its word; Korean may run on.
    pub fn take<'a>(&self, text: &'a str) -> Option<(T, &'a str)> {
        self.starts(text).min_by_key(|(_, rest)| rest.len())
    }

    /// The longest phrase that `text` starts with and that ends where a word does.
    pub fn take_word<'a>(&self, text: &'a str) -> Option<(T, &'a str)> {
        self.starts(text).filter(|(_, rest)| ends_word(rest)).min_by_key(|(_, rest)| rest.len())
    }
}

impl Words {
    /// What follows the phrase that [`Table::take`] finds.
    pub fn take<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.0.take(text).map(|((), rest)| rest)
    }

    /// What follows the phrase that [`Table::take_word`] finds.
    pub fn take_word<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.0.take_word(text).map(|((), rest)| rest)
    }

    /// `text` without its first phrase, if that is one of these.
    pub fn skip<'a>(&self, text: &'a str) -> &'a str {
        self.take(text).unwrap_or(text)
    }

    pub fn starts(&self, text: &str) -> bool {
        self.take(text).is_some()
    }

    /// Whether `word` is one of these, exactly.
    pub fn has(&self, word: &str) -> bool {
        self.take(word) == Some("")
    }

    /// `word` without the longest of these that it ends with, if anything is left.
    pub fn strip_end<'a>(&self, word: &'a str) -> Option<&'a str> {
        let stems = self.0.entries.iter().filter_map(|(ending, ())| word.strip_suffix(&**ending));
        stems.filter(|stem| !stem.is_empty()).min_by_key(|stem| stem.len())
    }

    /// Whether any word of `text` starts one of these phrases.
    pub fn within(&self, text: &str) -> bool {
        word_starts(text).any(|at| self.starts(&text[at..]))
    }
}

impl From<String> for Words {
    fn from(list: String) -> Self {
        Self(Table::new([((), list)]))
    }
}

impl<'de, T: Deserialize<'de> + Copy + Eq + Hash> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        HashMap::<T, String>::deserialize(deserializer).map(Self::new)
    }
}

fn strip_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let rest = phrase.split(' ').try_fold(text, |rest, part| skip_space(rest).strip_prefix(part))?;
    let letter = |c: char| c.is_ascii_alphabetic();
    (!(phrase.ends_with(letter) && rest.starts_with(letter))).then_some(rest)
}

/// What follows `opening`, if `text` starts with it in any letter case.
pub fn strip_opening<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(opening.len())?;
    start.eq_ignore_ascii_case(opening).then_some(rest)
}

pub fn skip_space(text: &str) -> &str {
    text.strip_prefix(' ').unwrap_or(text)
}

/// Marks that join two halves into one word, as in a path, a price or an address.
const JOINERS: [char; 9] = ['/', '.', ':', '-', '_', '@', '\'', '’', '='];

/// Whether `rest`, the text after a match, begins outside the matched word.
pub fn ends_word(rest: &str) -> bool {
    !rest.strip_prefix(JOINERS).unwrap_or(rest).starts_with(|c: char| c.is_alphanumeric() || c == '%')
}

/// The offsets at which words begin. A digit straight after Hangul begins one too.
pub fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    text.char_indices().filter_map(|(at, c)| {
        let before = &text[..at];
        let inside = before.strip_suffix(JOINERS).unwrap_or(before).ends_with(char::is_alphanumeric)
            || before.ends_with(['$', '#', '€', '£', '₩']);
        let glued_number = c.is_ascii_digit() && before.ends_with(is_hangul);
        ((c.is_alphanumeric() || c == '@') && (!inside || glued_number)).then_some(at)
    })
}

pub fn is_hangul(c: char) -> bool {
    ('가'..='힣').contains(&c)
}
