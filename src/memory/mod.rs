//! What biseo remembers, as Markdown. The files are the truth, and the owner may edit them at any time; the
//! search index is derived from them.

mod adopting;
mod entry;
pub mod facts;
mod files;
pub mod forgetting;
mod index;
mod listing;
mod page;
mod passages;
mod ranking;
mod search;
pub mod secrets;
mod survey;
mod terms;
mod view;
#[cfg_attr(not(target_os = "linux"), path = "no_watch.rs")]
mod watch;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;
use unicode_normalization::UnicodeNormalization;

use crate::sorting::bare_name;
pub use adopting::{Adopted, Adoption, Fate};
pub use entry::{Entry, EntryId, Origin, Replaced};
pub use files::Write;
pub use page::Page;
pub use passages::Passage;
pub use search::Found;
pub use view::View;

#[derive(Debug, Clone)]
pub struct Memory {
    root: PathBuf,
    survey: Arc<Mutex<survey::Survey>>,
    behind: Arc<Notify>,
}

impl Memory {
    pub fn new(root: PathBuf) -> Self {
        Self { root, survey: Arc::default(), behind: Arc::default() }
    }

    /// A name's page is the one that is there already, however its file spells the name.
    pub fn file(&self, page: &Page) -> PathBuf {
        let usual = self.root.join(page.path());
        let (Page::Person(name) | Page::Work(name), false) = (page, usual.exists()) else { return usual };
        let key = page::name_key(name);
        let mut there = named_pages(usual.parent().unwrap_or(&self.root));
        there.find(|(name, _)| page::name_key(name) == key).map_or(usual, |(_, file)| file)
    }

    pub fn person(&self, name: &str) -> Page {
        let file = self.file(&Page::Person(bare_name(name).to_owned()));
        Page::Person(file.file_stem().unwrap_or_default().to_string_lossy().nfc().collect())
    }

    /// Someone who has a page, and whose name is the first word of `text`.
    pub fn person_opening(&self, text: &str) -> Option<String> {
        let first = page::name_key(text.split([' ', '\'', '’']).next()?);
        self.people().into_iter().find(|name| page::name_key(name) == first)
    }

    /// The people who have a page, the one last written about first.
    pub fn people(&self) -> Vec<String> {
        let pages = named_pages(&self.root.join("wiki/people"));
        let mut people: Vec<_> =
            pages.filter_map(|(name, file)| Some((file.metadata().ok()?.modified().ok()?, name))).collect();
        people.sort();
        people.into_iter().rev().map(|(_, name)| name).collect()
    }
}

fn named_pages(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let files = folder.read_dir().into_iter().flatten().flatten();
    files.filter_map(|file| {
        Some((file.file_name().to_str()?.strip_suffix(".md")?.nfc().collect(), file.path()))
    })
}
