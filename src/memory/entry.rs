//! One remembered thing as a list item: `- 2027-04-12 09:00 · voice · the words ^3fa9c01b7e`. The last part is
//! an Obsidian block id, which makes writing it twice harmless and taking it back exact. One that is no longer true
//! is struck out, and links to what replaced it: `~~the words~~ [[wiki/facts#^77d0e1a2b4|2027-05-01]]`.

use std::fmt;
use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use regex::Regex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::Passage;

const SEPARATOR: char = '·';
const ID_BYTES: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub at: NaiveDateTime,
    pub origin: Origin,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntryId(String);

/// Both are None where the owner struck the words out by hand.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Replaced {
    pub on: Option<NaiveDate>,
    /// The newer entry's page, as a link names it, and its id.
    pub by: Option<(String, EntryId)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    #[default]
    Typed,
    Voice,
    Forwarded,
    Agent,
    Biseo,
}

impl Origin {
    const ALL: [Self; 5] = [Self::Typed, Self::Voice, Self::Forwarded, Self::Agent, Self::Biseo];

    fn word(self) -> &'static str {
        match self {
            Self::Typed => "typed",
            Self::Voice => "voice",
            Self::Forwarded => "forwarded",
            Self::Agent => "agent",
            Self::Biseo => "biseo",
        }
    }
}

impl EntryId {
    /// The same words from the same source always get the same id.
    pub fn of(source: &str, text: &str) -> Self {
        let digest = Sha256::new().chain_update(source).chain_update([0]).chain_update(text).finalize();
        Self(digest.iter().take(ID_BYTES).map(|byte| format!("{byte:02x}")).collect())
    }

    pub(super) fn ends(&self, line: &str) -> bool {
        split_id(line).1.as_ref() == Some(self)
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Later lines are indented, so that nothing in the text can start an item or a heading of its own.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: String = self.text.nfc().collect();
        let lines: Vec<&str> =
            text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty()).collect();
        let (at, origin) = (self.at.format("%Y-%m-%d %H:%M"), self.origin.word());
        write!(f, "- {at} {SEPARATOR} {origin} {SEPARATOR} {} ^{}", lines.join("\n  ").trim_start(), self.id)
    }
}

/// A line without the id that ends it, and that id.
pub(super) fn split_id(line: &str) -> (&str, Option<EntryId>) {
    let parts = line.trim_end().rsplit_once('^');
    match parts.and_then(|(text, id)| Some((text.strip_suffix(is_space)?, id))) {
        Some((text, id)) if id.len() == ID_BYTES * 2 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            (text, Some(EntryId(id.to_owned())))
        }
        _ => (line, None),
    }
}

/// A list item or a paragraph, be it biseo's or the owner's own.
pub(super) fn read(item: &str) -> Passage {
    let (text, id) = split_id(item);
    let (stamp, words) = split_stamp(text);
    let (words, replaced) = split_strike(words);
    Passage { id, replaced, text: words.to_owned(), ..stamp }
}

fn split_stamp(text: &str) -> (Passage, &str) {
    let Ok((date, rest)) = NaiveDate::parse_and_remainder(text, "%Y-%m-%d") else {
        return (Passage::default(), text);
    };
    let (time, rest) = NaiveTime::parse_and_remainder(rest, " %H:%M")
        .map_or((None, rest), |(time, rest)| (Some(time), rest));
    let stamp = Passage { date: Some(date), time, ..Passage::default() };
    let Some(rest) = after_separator(rest) else { return (stamp, text) };
    let after = |origin: Origin| Some((Some(origin), after_separator(rest.strip_prefix(origin.word())?)?));
    let (origin, words) = Origin::ALL.into_iter().find_map(after).unwrap_or((None, rest));
    (Passage { origin, ..stamp }, words)
}

/// An editor or a paste may have made a space a no-break one.
fn is_space(sign: char) -> bool {
    matches!(sign, ' ' | '\u{a0}')
}

fn after_separator(text: &str) -> Option<&str> {
    text.strip_prefix(is_space)?.strip_prefix(SEPARATOR)?.strip_prefix(is_space)
}

fn split_strike(words: &str) -> (&str, Option<Replaced>) {
    static STRUCK: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?s)^~~(.+)~~(?: \[\[(.+)#\^(\w+)\|([-\d]+)\]\])?$").ok());
    let Some(parts) = STRUCK.as_ref().and_then(|struck| struck.captures(words)) else { return (words, None) };
    let part = |number| parts.get(number).map(|part| part.as_str());
    let by = part(2).zip(part(3)).map(|(link, id)| (link.to_owned(), EntryId(id.to_owned())));
    (part(1).unwrap_or(words), Some(Replaced { on: part(4).and_then(|day| day.parse().ok()), by }))
}

/// An item as it stands in a file, with its words struck out, or with None, no longer so.
pub(super) fn struck(item: &str, replaced: Option<&Replaced>) -> String {
    let text = split_id(item).0;
    let marked = split_stamp(text.trim_start_matches([' ', '\t', '-', '*'])).1;
    let words = split_strike(marked).0;
    let (stamp, id) = (&text[..text.len() - marked.len()], &item[text.len()..]);
    match replaced {
        None => format!("{stamp}{words}{id}"),
        Some(Replaced { on: Some(on), by: Some((link, by)) }) => {
            format!("{stamp}~~{words}~~ [[{link}#^{by}|{on}]]{id}")
        }
        Some(_) => format!("{stamp}~~{words}~~{id}"),
    }
}
