//! Finds the assistant's memory, and hands it to biseo's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::folder::{self, Folder, Why};
use super::{Import, settings};
use crate::agents::claude;
use crate::memory::{Adopted, Adoption, Memory, Page};

const LARGEST_PAGE: u64 = 4 << 20;
const LARGEST_ATTACHMENT: u64 = 32 << 20;
const PLACES: [&str; 4] = ["MEMORY.md", "memory", ".claude/MEMORY.md", ".claude/memory"];
/// An index that stood beside `memory/` is now inside it.
const LINKS: [(&str, &str); 3] = [("](memory/", "]("), ("](./memory/", "]("), ("[[memory/", "[[")];

pub fn adopt(import: &Import<'_>, folder: &mut Folder, project: &str, apply: bool) -> Result<Vec<Adopted>> {
    let (root, dir) = (import.home.memory(), folder.dir.clone());
    if root.starts_with(&dir) || dir.starts_with(&root) {
        folder.skip(&root, Why::Shared);
        return Ok(Vec::new());
    }
    let (memory, failed) =
        (Memory::new(root.clone()), |path: &str| format!("can't add to {}", root.join(path).display()));
    let adoption = Adoption::new(&memory, import.wording, project, apply).with_context(|| failed(""))?;
    let places = PLACES.map(|place| (dir.join(place), dir.clone())).into_iter();
    let (mut adopted, mut seen, mut index) = (Vec::new(), HashSet::new(), Vec::new());
    for (start, within) in places.chain(claudes_own(&dir).map(|own| (own.clone(), own))) {
        for file in folder.files(&start, &within) {
            let inside = file.strip_prefix(&start).ok().filter(|path| *path != Path::new(""));
            let path = inside.map_or(Page::Index.path(), folder::composed);
            if !seen.insert(file.canonicalize()?) {
                continue;
            }
            // Trouble at the source skips a file. Trouble in biseo's own folder stops the import.
            let read = if folder::is_markdown(&file) {
                match folder::text(&file, LARGEST_PAGE) {
                    Ok(text) if path == Page::Index.path() => {
                        index.push(LINKS.iter().fold(text, |text, (old, new)| text.replace(old, new)));
                        continue;
                    }
                    text => text.map(|text| adoption.page(&path, &text).map(Some)),
                }
            } else {
                folder::bytes(&file, LARGEST_ATTACHMENT).map(|bytes| adoption.file(&path, &bytes))
            };
            match read {
                Ok(Ok(None)) => folder.skip(&file, Why::Different),
                Ok(written) => adopted.extend(written.with_context(|| failed(&path))?),
                Err(why) => folder.skip(&file, why),
            }
        }
    }
    // Together, since they share one budget.
    let mut said = HashSet::new();
    let index =
        index.iter().map(|text| text.trim_start_matches('\u{feff}').trim()).filter(|text| said.insert(*text));
    let (path, text) = (Page::Index.path(), index.collect::<Vec<_>>().join("\n\n"));
    if !text.is_empty() {
        adopted.push(adoption.page(&path, &(text + "\n")).with_context(|| failed(&path))?);
    }
    Ok(adopted)
}

/// Where Claude Code's auto-memory keeps its notes on this folder.
fn claudes_own(dir: &Path) -> Option<PathBuf> {
    let name = claude::project_name(&folder::composed(dir));
    settings::claude_home()?.join("projects").join(name).join("memory").canonicalize().ok()
}
