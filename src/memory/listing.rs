//! `MEMORY.md`, the index that every turn sees: a short line for each fact, within a budget.

use std::io;

use super::entry::split_id;
use super::files::{append, read_or_nothing, rewrite};
use super::{EntryId, Memory, Page};
use crate::config::{Markdown, Wording, shorten};
use crate::{say, when};

/// Bytes.
pub const BUDGET: usize = 16 * 1024;
/// Made at once, so that most facts cost no rewriting.
const HEADROOM: usize = 1024;
/// What ends the words of each of biseo's own lines.
pub(super) const POINTER: &str = "|→]]";
const LONGEST_SUMMARY: usize = 120;

pub(super) fn summary(text: &str) -> String {
    shorten(&when::single_spaced(text), LONGEST_SUMMARY).into_owned()
}

/// The entry that one of biseo's own lines points at.
pub(super) fn pointed_at(line: &str) -> Option<EntryId> {
    let (words, id) = split_id(line);
    id.filter(|_| words.ends_with(POINTER))
}

/// The link to the lines that the index has no room for, and the index's line that holds it.
pub(super) fn signpost(wording: &Wording) -> (String, String) {
    let link = format!("[[{}{POINTER}", Page::Earlier.link());
    let line = format!("- {}\n", say!(wording, "page-earlier-link", link = Markdown(link.clone())));
    (link, line)
}

impl Memory {
    /// Past the budget, biseo's oldest lines move to a page that the index links to. The owner's lines stay.
    pub(super) fn list(&self, page: &Page, id: &EntryId, text: &str, wording: &Wording) -> io::Result<()> {
        let (index, earlier) = (self.file(&Page::Index), Page::Earlier);
        let line = format!("- {} [[{}#^{id}{POINTER} ^{id}", summary(text), page.link());
        if append(&index, &Page::Index.heading(wording), id, &line)? <= BUDGET {
            return Ok(());
        }
        let (link, signpost) = signpost(wording);
        let before = read_or_nothing(&index)?;
        let (mut size, mut moved) = (before.len() + signpost.len() + 1, Vec::new());
        for line in before.lines().filter(|line| pointed_at(line).is_some()) {
            if size > BUDGET - HEADROOM {
                size -= line.len();
                moved.push(line);
            }
        }
        let older = read_or_nothing(&self.file(&earlier))?;
        let new: Vec<&str> = moved.iter().copied().filter(|line| !older.contains(line)).collect();
        if !new.is_empty() {
            let lines = new.join("\n");
            append(&self.file(&earlier), &earlier.heading(wording), &EntryId::of("", &lines), &lines)?;
        }
        rewrite(&index, |text| {
            let (mut kept, mut is_linked) = (String::new(), text.contains(&link));
            for line in text.split_inclusive('\n') {
                if !moved.contains(&line.trim_end_matches(['\r', '\n'])) {
                    kept += line;
                } else if !std::mem::replace(&mut is_linked, true) {
                    kept += &signpost.replace('\n', if line.ends_with("\r\n") { "\r\n" } else { "\n" });
                }
            }
            kept
        })
    }
}
