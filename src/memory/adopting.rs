//! Takes in another assistant's memory. A file keeps its path, a page that is there only grows, and secrets are masked.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::Path;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::files::{append, read_or_nothing};
use super::listing::{BUDGET, signpost};
use super::passages::blocks;
use super::{EntryId, Memory, Page, Passage, secrets};
use crate::config::Wording;

/// A hash of each file that has been taken in, so that what the owner then edits or forgets doesn't come back.
const LEDGER: &str = ".imported";
/// The rest of the index's budget is kept for what biseo will remember.
const INDEX_SHARE: usize = BUDGET * 3 / 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Copied,
    Merged,
    There,
}

#[derive(Debug, Serialize)]
pub struct Adopted {
    pub path: String,
    pub fate: Fate,
    /// The list items and paragraphs that the page gains.
    pub entries: usize,
    /// Those of the index that go to the page of earlier lines.
    pub spilled: usize,
    pub masked: bool,
}

pub struct Adoption<'a> {
    memory: &'a Memory,
    wording: &'a Wording,
    /// Whose memory it was.
    from: &'a str,
    /// Without it, nothing is written.
    apply: bool,
    ledger: String,
}

impl<'a> Adoption<'a> {
    pub fn new(memory: &'a Memory, wording: &'a Wording, from: &'a str, apply: bool) -> io::Result<Self> {
        Ok(Self { memory, wording, from, apply, ledger: read_or_nothing(&memory.root.join(LEDGER))? })
    }

    /// An attachment. None if another file has its name.
    pub fn file(&self, path: &str, bytes: &[u8]) -> io::Result<Option<Adopted>> {
        let file = self.memory.root.join(path);
        if file.exists() {
            return Ok(fs::read(file).is_ok_and(|there| there == bytes).then(|| Adopted::there(path)));
        }
        if self.apply {
            let folder = file.parent().unwrap_or(&file);
            fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(bytes)?;
            draft.persist_noclobber(&file).map(|file: File| file.sync_all())??;
        }
        Ok(Some(Adopted { fate: Fate::Copied, ..Adopted::there(path) }))
    }

    pub fn page(&self, path: &str, written: &str) -> io::Result<Adopted> {
        let written: String = written.trim_start_matches('\u{feff}').replace("\r\n", "\n").nfc().collect();
        let (id, mut adopted) = (EntryId::of(path, &written), Adopted::there(path));
        if self.ledger.lines().any(|line| id.ends(line)) {
            return Ok(adopted);
        }
        let text: String =
            written.split_inclusive("\n\n").map(|it| secrets::mask(it, &secrets::find(it))).collect();
        // A person's page may be there under another spelling.
        let known = Page::at(path).map(|page| self.memory.file(&page)).filter(|file| file.exists());
        let file = known.unwrap_or_else(|| self.memory.root.join(path));
        let before = read_or_nothing(&file)?;
        if path == Page::Index.path() {
            self.index(&before, &text, &id, &mut adopted)?;
        } else if before.is_empty() && !text.is_empty() {
            (adopted.fate, adopted.entries) = (Fate::Copied, self.missing("", &text).len());
            self.add(&file, "", &id, &text)?;
        } else {
            let missing = self.missing(&before, &text);
            adopted.entries = missing.len();
            self.add(&file, "", &id, &joined(&before, &missing))?;
        }
        if adopted.fate == Fate::There && adopted.entries + adopted.spilled > 0 {
            adopted.fate = Fate::Merged;
        }
        adopted.masked = adopted.fate != Fate::There && text != written;
        self.add(&self.memory.root.join(LEDGER), "", &id, &format!("- ^{id}"))?;
        Ok(adopted)
    }

    fn index(&self, before: &str, text: &str, id: &EntryId, adopted: &mut Adopted) -> io::Result<()> {
        let (earlier, heading) = (self.memory.file(&Page::Earlier), Page::Index.heading(self.wording));
        let ((link, signpost), older) = (signpost(self.wording), read_or_nothing(&earlier)?);
        let missing = self.missing(&format!("{before}\n{older}"), text);
        let room = INDEX_SHARE.saturating_sub(before.len().max(heading.len()));
        let counts: Vec<usize> = (1..=missing.len()).collect();
        let (kept, spilled) =
            missing.split_at(counts.partition_point(|n| joined(before, &missing[..*n]).len() <= room));
        (adopted.entries, adopted.spilled) = (kept.len(), spilled.len());
        self.add(&earlier, &Page::Earlier.heading(self.wording), id, &joined(&older, spilled))?;
        let mut added = joined(before, kept);
        if !spilled.is_empty() && !before.contains(&link) {
            added = format!("{}\n\n{signpost}", added.trim_end());
        }
        self.add(&self.memory.file(&Page::Index), &heading, id, &added)
    }

    /// The entries of `text` that `page` doesn't have under the same heading.
    fn missing(&self, page: &str, text: &str) -> Vec<Piece> {
        let had: Vec<_> = blocks(page).into_iter().map(|block| block.passage).collect();
        let under: HashSet<_> = had.iter().map(|it| (&it.heading, &it.text)).collect();
        let anywhere: HashSet<_> = had.iter().map(|it| &it.text).collect();
        let is_there = |it: &Passage| {
            under.contains(&(&it.heading, &it.text)) || (it.heading.is_empty() && anywhere.contains(&it.text))
        };
        let mut pieces = outline(text).0;
        pieces.retain(|piece| !is_there(&piece.passage));
        // With no heading of its own, an entry would seem to belong to the page's last one.
        for piece in pieces.iter_mut().filter(|piece| piece.headings.is_empty()) {
            piece.headings.push(format!("## {}", self.from));
        }
        pieces
    }

    fn add(&self, file: &Path, heading: &str, id: &EntryId, text: &str) -> io::Result<()> {
        if self.apply && !text.is_empty() {
            append(file, heading, id, text.trim_end_matches('\n'))?;
        }
        Ok(())
    }
}

impl Adopted {
    fn there(path: &str) -> Self {
        Self { path: path.to_owned(), fate: Fate::There, entries: 0, spilled: 0, masked: false }
    }
}

/// A list item or a paragraph, with the headings that lead to it.
struct Piece {
    headings: Vec<String>,
    written: String,
    passage: Passage,
}

/// A page's pieces, and the headings that its end stands under.
fn outline(page: &str) -> (Vec<Piece>, Vec<String>) {
    let (mut pieces, mut headings, mut blocks) =
        (Vec::new(), Vec::<String>::new(), blocks(page).into_iter().peekable());
    let level = |heading: &str| heading.len() - heading.trim_start_matches('#').len();
    while let Some(block) = blocks.next() {
        let written = &page[block.span.start..blocks.peek().map_or(page.len(), |next| next.span.start)];
        if block.is_heading {
            headings.retain(|above| level(above) < level(written));
            headings.push(written.trim_end().to_owned());
        } else {
            pieces.push(Piece {
                headings: headings.clone(),
                written: written.to_owned(),
                passage: block.passage,
            });
        }
    }
    (pieces, headings)
}

/// What to add to the end of `page`. A heading is given only where it changes.
fn joined(page: &str, pieces: &[Piece]) -> String {
    let (mut text, mut above) = (String::new(), &outline(page).1);
    for Piece { headings, written, .. } in pieces {
        let shared = headings.iter().zip(above).take_while(|(own, last)| own == last).count();
        // Coming back from a section to its parent takes the parent's heading again.
        let from = if headings == above { shared } else { shared.min(headings.len().saturating_sub(1)) };
        if (text.is_empty() && !page.is_empty())
            || (from < headings.len() && !text.is_empty() && !text.ends_with("\n\n"))
        {
            text.push('\n');
        }
        text.extend(headings[from..].iter().flat_map(|heading| [heading, "\n\n"]));
        text += written;
        above = headings;
    }
    text
}
