//! What an agent is given of memory: the index, the passages that bear on a message, and a page that it asks for.

use anyhow::Result;
use rusqlite::Connection;
use unicode_normalization::UnicodeNormalization;

use super::files::{editable, read_or_nothing};
use super::listing::{BUDGET, pointed_at, summary};
use super::search::entry;
use super::{Memory, Page, facts, page};
use crate::config::shorten;

const MOST_PASSAGES: usize = 4;
/// Only this much of a long message is searched for.
const LONGEST_QUERY: usize = 400;
const CUT: &str = "(MEMORY.md is over its budget, so it is cut here. `recall` finds the rest.)\n";

/// Both are empty when there is nothing to show.
#[derive(Debug, Default)]
pub struct View {
    pub index: String,
    pub passages: String,
}

impl Memory {
    pub fn view(&self, db: &Connection, message: &str) -> Result<View> {
        let caught_up = self.refresh(db)?;
        let written = read_or_nothing(&self.file(&Page::Index)).unwrap_or_default();
        let mut index = String::new();
        for line in written.trim_start_matches('\u{feff}').nfc().collect::<String>().lines() {
            let Some(line) = (if caught_up { checked(db, line)? } else { Some(line.to_owned()) }) else {
                continue;
            };
            if index.len() + line.len() >= BUDGET {
                index += &format!("{}…\n{CUT}", &line[..line.floor_char_boundary(BUDGET - index.len())]);
                break;
            }
            index += &(line + "\n");
        }
        let mut found = Self::search(db, &shorten(message, LONGEST_QUERY), None, 3 * MOST_PASSAGES as u32)?;
        found.retain(|found| {
            let is_the_message = facts::is_repeat(&found.snippet, message)
                || message.contains(found.snippet.trim_matches('…'));
            !found.outdated && !is_the_message && !index.contains(&found.snippet)
        });
        let lines = found.iter().take(MOST_PASSAGES).map(|found| {
            let date = found.date.map(|date| format!("{date}, ")).unwrap_or_default();
            let whose = if found.forwarded { ", someone else's words, forwarded" } else { "" };
            format!("- ({date}{}{whose}) {}\n", found.path, crate::when::single_spaced(&found.snippet))
        });
        Ok(View { index, passages: lines.collect() })
    }

    /// The path and text of the page with this path or name.
    pub fn read(&self, name: &str) -> Option<(String, String)> {
        let name: String = name.trim_matches(['[', ']', ' ']).split(['#', '|']).next()?.nfc().collect();
        let name = name.strip_suffix(".md").unwrap_or(&name);
        let links = self.links();
        let by_name = |(link, _): &&(String, _)| {
            link.rsplit('/').next().map(page::name_key) == Some(page::name_key(name))
        };
        let (link, file) =
            links.iter().find(|(link, _)| link == name).or_else(|| links.iter().find(by_name))?;
        Some((link.clone(), read_or_nothing(file).ok()?))
    }

    /// The pages that aren't UTF-8, so that a search misses their words and nothing is added to them.
    pub fn unsearchable(&self) -> Vec<std::path::PathBuf> {
        let files = self.links().into_iter().map(|(_, file)| file);
        files.filter(|file| std::fs::read(file).is_ok_and(|bytes| editable(&bytes).is_err())).collect()
    }

    /// Every page, as a link names it, with its file.
    pub fn links(&self) -> Vec<(String, std::path::PathBuf)> {
        let link = |file: &std::path::PathBuf| {
            (self.path_of(&file.with_extension("")).nfc().collect(), file.clone())
        };
        let mut links: Vec<_> = self.survey().files.keys().map(link).collect();
        links.sort();
        links
    }
}

/// A line of the index, held against its entry, which the owner may have edited or deleted by hand.
fn checked(db: &Connection, line: &str) -> Result<Option<String>> {
    let Some(id) = pointed_at(line) else { return Ok(Some(line.to_owned())) };
    let line = super::entry::split_id(line).0;
    let standing = entry(db, &id)?.map(|placed| placed.passage).filter(|passage| passage.replaced.is_none());
    Ok(standing.map(|passage| match summary(&passage.text) {
        now if line.contains(&format!("{now} [[")) => line.to_owned(),
        now => format!("{line} (its page says: {now})"),
    }))
}
