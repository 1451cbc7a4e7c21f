//! One remembered thing as a list item: `- 2027-04-12 09:00 · voice · the words ^3fa9c01b7e`. The last part is
//! an Obsidian block id, which makes writing it twice harmless and taking it back exact.

use std::fmt;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

const SEPARATOR: &str = " · ";
const ID_BYTES: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub at: NaiveDateTime,
    pub origin: Origin,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryId(String);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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
        split_id(line).1 == Some(&self.0)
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
        write!(f, "- {at}{SEPARATOR}{origin}{SEPARATOR}{} ^{}", lines.join("\n  ").trim_start(), self.id)
    }
}

/// A line without the id that ends it, and that id.
pub(super) fn split_id(line: &str) -> (&str, Option<&str>) {
    match line.trim_end().rsplit_once(" ^") {
        Some((text, id)) if id.len() == ID_BYTES * 2 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            (text, Some(id))
        }
        _ => (line, None),
    }
}

/// The date and the words of a list item, be it biseo's or the owner's own.
pub(super) fn read(item: &str) -> (Option<NaiveDate>, &str) {
    let text = split_id(item).0;
    let Ok((date, rest)) = NaiveDate::parse_and_remainder(text, "%Y-%m-%d") else { return (None, text) };
    let rest = NaiveTime::parse_and_remainder(rest, " %H:%M").map_or(rest, |(_, rest)| rest);
    let Some(rest) = rest.strip_prefix(SEPARATOR) else { return (Some(date), text) };
    let words =
        Origin::ALL.iter().find_map(|origin| rest.strip_prefix(origin.word())?.strip_prefix(SEPARATOR));
    (Some(date), words.unwrap_or(rest))
}
