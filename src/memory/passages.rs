//! Cuts any Markdown file into passages: its list items and paragraphs, biseo's and the owner's alike.

use std::ops::Range;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::entry::{self, EntryId, Origin, Replaced};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Passage {
    /// The heading that it stands under.
    pub heading: String,
    pub date: Option<NaiveDate>,
    pub time: Option<NaiveTime>,
    /// None, like the id, for what the owner wrote by hand.
    pub origin: Option<Origin>,
    pub id: Option<EntryId>,
    pub replaced: Option<Replaced>,
    pub text: String,
}

impl Passage {
    /// Whether it is a line of the index, which only points at an entry.
    pub fn is_pointer(&self) -> bool {
        self.text.ends_with(super::listing::POINTER)
    }

    /// Whether the owner typed or spoke it to biseo.
    pub fn is_the_owners(&self) -> bool {
        matches!(self.origin, Some(Origin::Typed | Origin::Voice))
    }

    /// With no date, it is older than anything.
    pub fn at(&self) -> NaiveDateTime {
        self.date.unwrap_or_default().and_time(self.time.unwrap_or_default())
    }
}

pub(super) struct Block {
    pub span: Range<usize>,
    pub is_heading: bool,
    pub passage: Passage,
}

/// `day` is the page's own date, for passages that give none.
pub fn read(markdown: &str, day: Option<NaiveDate>) -> Vec<Passage> {
    among(blocks(markdown), day)
}

pub(super) fn among(blocks: Vec<Block>, day: Option<NaiveDate>) -> Vec<Passage> {
    let passages = blocks.into_iter().filter(|block| !block.is_heading).map(|block| block.passage);
    passages
        .filter(|passage| !passage.text.is_empty() && !passage.is_pointer())
        .map(|passage| Passage { date: passage.date.or(day), ..passage })
        .collect()
}

pub(super) fn blocks(file: &str) -> Vec<Block> {
    let markdown = file.trim_start_matches('\u{feff}');
    let (mut blocks, mut heading, mut depth, skipped) =
        (Vec::new(), String::new(), 0, file.len() - markdown.len());
    for (event, span) in
        Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        let tag = match event {
            // A list's items are passages of their own.
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => continue,
            Event::Start(tag) => tag,
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            _ => continue,
        };
        depth += 1;
        let Some(source) = markdown.get(span.clone()).filter(|_| depth == 1) else { continue };
        let block: String = source.lines().map(str::trim).collect::<Vec<_>>().join("\n").nfc().collect();
        let is_heading = matches!(tag, Tag::Heading { .. });
        if is_heading {
            heading = block.lines().next().unwrap_or_default().trim_matches(['#', ' ']).to_owned();
        }
        let words = match tag {
            Tag::Item => block.split_once(char::is_whitespace).map_or("", |(_marker, rest)| rest),
            _ => &block,
        };
        let passage = Passage { heading: heading.clone(), ..entry::read(words.trim()) };
        let start = span.start + skipped;
        blocks.push(Block { span: start..start + source.trim_end().len(), is_heading, passage });
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_and_the_owners_own_writing_are_passages() {
        let page = "\u{feff}# Trips\r\n\r\nWe liked\r\nSokcho.\r\n\r\n## Packing\r\n* tent\r\n  * pegs\r\n\
                    - 2027-04-12 09:00 · voice · a · b\r\n  c ^0123456789\r\n";
        let found = read(page, None)
            .into_iter()
            .map(|found| format!("{}|{:?}|{}", found.heading, found.date, found.text));
        assert_eq!(
            found.collect::<Vec<_>>(),
            [
                "Trips|None|We liked\nSokcho.",
                "Packing|None|tent\n* pegs",
                "Packing|Some(2027-04-12)|a · b\nc"
            ]
        );
    }

    #[test]
    fn an_entry_with_no_break_spaces_keeps_its_stamp_and_its_id() {
        let clean = read("- 2027-04-12 09:00 · voice · toner ^0123456789", None);
        assert!(clean[0].time.is_some() && clean[0].id.is_some());
        assert_eq!(
            read("- 2027-04-12\u{a0}09:00\u{a0}·\u{a0}voice\u{a0}·\u{a0}toner\u{a0}^0123456789", None),
            clean
        );
    }
}
