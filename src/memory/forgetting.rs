//! Finds all that holds some words in the files, and takes it out of them and of the index.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::Connection;

use super::files::{read_or_nothing, rewrite};
use super::passages::{self, Block};
use super::{EntryId, Memory, Page, Passage, terms};
use crate::store::change;

/// So many letters of a passage are enough to know a shortened copy of it by.
const OPENING: usize = 40;

/// What is to be forgotten. Unlike a search, it takes every word, so that it removes no more than was meant.
#[derive(Debug)]
pub struct Words {
    all: Vec<String>,
    openings: Vec<String>,
}

/// A passage that holds the words.
#[derive(Debug)]
pub struct Trace {
    pub link: String,
    pub passage: Passage,
    file: PathBuf,
}

/// Without case, spacing or Markdown's escapes.
fn bare(text: &str) -> String {
    crate::when::single_spaced(&terms::folded(text).replace('\\', ""))
}

impl Words {
    /// None if there are none.
    pub fn new(text: &str) -> Option<Self> {
        let text = bare(text);
        let words = text.split(' ').map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
        let all: Vec<String> =
            words.filter(|word| !word.is_empty() && !terms::is_too_common(word)).map(str::to_owned).collect();
        (!all.is_empty()).then_some(Self { all, openings: Vec::new() })
    }

    /// From now on, a copy of one of these that was cut short before the words counts too.
    pub fn take_in(&mut self, traces: &[Trace]) {
        let opening = |trace: &Trace| bare(&trace.passage.text).chars().take(OPENING).collect::<String>();
        self.openings.extend(traces.iter().map(opening).filter(|opening| opening.chars().count() == OPENING));
    }

    /// A quick look at a whole page, or at JSON. If it is false, [`Words::are_in`] is false for every part.
    pub fn may_be_in(&self, text: &str) -> bool {
        let folded = terms::folded(text).replace('\\', "");
        self.all.iter().all(|word| folded.contains(word)) || (!self.openings.is_empty() && text.contains('…'))
    }

    /// A Korean word counts wherever it stands; "art" is not in "party".
    pub fn are_in(&self, text: &str) -> bool {
        let (was_cut, text) = (text.contains('…'), bare(text));
        let joins = |one: Option<char>, other: Option<char>| {
            one.zip(other).is_some_and(|pair| {
                <[char; 2]>::from(pair).iter().all(|c| c.is_alphanumeric() && !terms::is_syllable(*c))
            })
        };
        let holds = |word: &String| {
            text.match_indices(word.as_str()).any(|(at, _)| {
                let after = &text[at + word.len()..];
                let after = after.strip_prefix('s').unwrap_or(after);
                !joins(text[..at].chars().last(), word.chars().next())
                    && !joins(word.chars().last(), after.chars().next())
            })
        };
        self.all.iter().all(holds) || (was_cut && self.openings.iter().any(|opening| text.contains(opening)))
    }

    /// A page that is named for the words, such as a person's, goes whole.
    fn name(&self, link: &str) -> bool {
        let name = link.rsplit('/').next().unwrap_or(link);
        let is_shelf = Page::at(&format!("{link}.md"))
            .is_some_and(|page| !matches!(page, Page::Person(_) | Page::Work(_)));
        !is_shelf && !name.starts_with(|first: char| first.is_ascii_digit()) && self.are_in(name)
    }
}

impl Memory {
    /// Read from the files themselves, which the index may be behind.
    pub fn traces(&self, words: &Words) -> Vec<Trace> {
        let mut traces = Vec::new();
        for (link, file) in self.links() {
            let (whole, text) = (words.name(&link), read_or_nothing(&file).unwrap_or_default());
            let mut blocks =
                if whole || words.may_be_in(&text) { passages::blocks(&text) } else { Vec::new() };
            blocks.retain(|block| whole || words.are_in(&block.passage.text));
            // An empty file still has a name.
            let bare =
                (whole && blocks.is_empty()).then(|| Passage { text: link.clone(), ..Passage::default() });
            let passages = blocks.into_iter().map(|block| block.passage).chain(bare);
            traces.extend(passages.map(|passage| Trace { link: link.clone(), passage, file: file.clone() }));
        }
        traces
    }

    pub fn erase(&self, db: &Connection, words: &Words, traces: &[Trace]) -> Result<()> {
        let ids: HashSet<&EntryId> = traces.iter().filter_map(|trace| trace.passage.id.as_ref()).collect();
        let goes = |Block { passage, .. }: &Block| {
            let points_at_one =
                passage.is_pointer() && passage.id.as_ref().is_some_and(|id| ids.contains(id));
            points_at_one || words.are_in(&passage.text)
        };
        let listings = [Page::Index, Page::Earlier].map(|page| (page.link(), self.file(&page)));
        let pages: HashSet<_> =
            traces.iter().map(|trace| (trace.link.clone(), trace.file.clone())).chain(listings).collect();
        for (link, file) in pages {
            let cut = |text: &str| {
                without(
                    text,
                    passages::blocks(text).iter().filter(|block| goes(block)).map(|block| block.span.clone()),
                )
            };
            let done = if words.name(&link) { std::fs::remove_file(&file) } else { rewrite(&file, cut) };
            done.with_context(|| {
                format!("can't change a page in {}", file.parent().unwrap_or(&file).display())
            })?;
        }
        while !self.refresh(db)? {}
        // Until its segments are merged, FTS5 only marks a term as deleted.
        change(db, "INSERT INTO passage_terms (passage_terms) VALUES ('optimize')", []).map(drop)
    }
}

/// Takes the lines that hold the words out of a plain text file.
pub fn erase_lines(file: &Path, words: &Words) -> Result<()> {
    let is_kept = |line: &&str| !words.are_in(&line.replace("\\n", " "));
    Ok(rewrite(file, |text| text.split_inclusive('\n').filter(is_kept).collect())?)
}

/// Each span goes with the rest of its line.
fn without(text: &str, spans: impl Iterator<Item = Range<usize>>) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for span in spans {
        kept += text.get(from..span.start).unwrap_or_default().trim_end_matches([' ', '\t']);
        let rest = text.get(span.end..).unwrap_or_default();
        from = span.end + rest.find('\n').map_or(rest.len(), |end| end + 1);
    }
    kept + text.get(from..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_must_be_there_as_a_word() {
        let holds = |words, text: &str| {
            let (words, json) = (Words::new(words).unwrap(), serde_json::json!(text).to_string());
            assert!(!words.are_in(text) || (words.may_be_in(text) && words.may_be_in(&json)));
            words.are_in(text)
        };
        assert!(holds("pin 6\"x", "ＰＩＮ\n6\"x"));
        assert!(holds("my locker code", "The CODE for both lockers") && holds("도윤", "도윤이는 대구에"));
        assert!(holds("a-1", "Notion에 a\\-1을") && holds("notion", "Notion에 둔다"));
        assert!(!holds("locker code", "the locker") && !holds("art", "party") && !holds("44", "4417"));
        assert!(Words::new("the … !").is_none());
    }
}
