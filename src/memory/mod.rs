//! What biseo remembers, as Markdown. The files are the truth, and the owner may edit them at any time; the
//! search index is derived from them.

mod entry;
mod files;
mod index;
mod page;
mod passages;
mod search;
mod terms;

use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;

pub use entry::{Entry, EntryId, Origin};
pub use files::Write;
pub use page::Page;
pub use search::Found;

#[derive(Debug, Clone)]
pub struct Memory {
    root: PathBuf,
}

impl Memory {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    /// The people who have a page, the one last written about first.
    pub fn people(&self) -> Vec<String> {
        let pages = self.root.join("wiki/people").read_dir().into_iter().flatten().flatten();
        let named = pages.filter_map(|page| {
            let name: String = page.file_name().to_str()?.strip_suffix(".md")?.nfc().collect();
            Some((page.metadata().ok()?.modified().ok()?, name))
        });
        let mut people: Vec<_> = named.collect();
        people.sort();
        people.into_iter().rev().map(|(_, name)| name).collect()
    }
}
