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
}
