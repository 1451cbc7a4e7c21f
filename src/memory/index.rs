//! Brings the search index up to date with the files, a slice at a time. Only a file that has changed is read.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{MutexGuard, PoisonError};

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::files::read_or_nothing;
use super::passages::{self, Passage};
use super::survey::{Survey, digest};
use super::{Memory, terms};
use crate::store::{Json, change, rows, state, value};

/// How much one refresh does, counted in bytes of new text, so that it never holds the database for long.
const SLICE: usize = 192 * 1024;
/// What a page, or a passage that goes, counts as.
const ROW: usize = 100;
/// One number for the state of all the files when the index last caught up.
const CAUGHT_UP: &str = "memory-index";

impl Memory {
    /// The files as they are now.
    pub(super) fn survey(&self) -> MutexGuard<'_, Survey> {
        let mut survey = self.survey.lock().unwrap_or_else(PoisonError::into_inner);
        survey.update(&self.root);
        survey
    }

    /// From the memory folder, as the file system spells it.
    pub(super) fn path_of(&self, file: &Path) -> String {
        file.strip_prefix(&self.root).unwrap_or(file).to_string_lossy().into_owned()
    }

    /// False if more is left to do, which [`Memory::behind`] then announces. The latest changes go first.
    pub fn refresh(&self, db: &Connection) -> Result<bool> {
        let (mut survey, indexed) = (self.survey(), state::get(db, CAUGHT_UP)?.flatten());
        if indexed == Some(survey.digest) {
            survey.mark();
            return Ok(true);
        }
        let changed = indexed.and_then(|indexed| survey.changed_since(indexed));
        let mut gone: HashMap<String, String> = HashMap::from_iter(match changed {
            Some(changed) => {
                let sql = "SELECT path, version FROM pages WHERE path IN (SELECT value FROM json_each(?))";
                let paths: Vec<String> = changed.iter().map(|file| self.path_of(file)).collect();
                rows(db, sql, [Json(paths)], |row| row.try_into())?
            }
            None => rows(db, "SELECT path, version FROM pages", [], |row| row.try_into())?,
        });
        let mut files: Vec<_> = match changed {
            Some(changed) => changed.iter().filter_map(|file| survey.files.get_key_value(file)).collect(),
            None => survey.files.iter().collect(),
        };
        files.retain(|(file, version)| gone.remove(&self.path_of(file)) != Some(format!("{version:?}")));
        files.sort_by_key(|(file, version)| (std::cmp::Reverse(*version), *file));
        let mut left = SLICE;
        for path in gone.keys() {
            if left > 0 && index(db, path, "", "", &mut left)? {
                change(db, "DELETE FROM pages WHERE path = ?", [path])?;
            }
        }
        for (file, version) in files {
            if left == 0 {
                break;
            }
            let path = self.path_of(file);
            let text = read_or_nothing(file)
                .inspect_err(|error| tracing::warn!("search leaves out {path}: {error}"));
            index(db, &path, &format!("{version:?}"), &text.unwrap_or_default(), &mut left)?;
        }
        state::set(db, CAUGHT_UP, &(left > 0).then_some(survey.digest))?;
        survey.mark();
        if left == 0 {
            self.behind.notify_one();
        }
        Ok(left > 0)
    }

    /// Resolves once a refresh has left work undone.
    pub async fn behind(&self) {
        self.behind.notified().await;
    }
}

/// How far a page has been indexed, so that one that only grows is not parsed again.
#[derive(Serialize, Deserialize)]
struct Bookmark {
    length: usize,
    digest: u64,
    /// The one that its end stands under.
    heading: String,
}

impl Bookmark {
    /// The items that have been added, under their heading. None if anything else has changed.
    fn rest_of(&self, markdown: &str) -> Option<String> {
        let (old, added) = markdown.split_at_checked(self.length)?;
        let is_apart = added.is_empty() || (old.ends_with('\n') && added.starts_with("- "));
        (is_apart && digest(old) == self.digest).then(|| format!("# {}\n{added}", self.heading))
    }
}

/// Passages that are already in the index stay, so that an edit to a long page costs a row or two, and a page that
/// uses up what is `left` can be taken up again. False if it has to be.
fn index(db: &Connection, path: &str, version: &str, markdown: &str, left: &mut usize) -> Result<bool> {
    let bookmark: Option<Json<Bookmark>> = value(db, "SELECT bookmark FROM pages WHERE path = ?", [path])?;
    let rest = bookmark.and_then(|Json(bookmark)| bookmark.rest_of(markdown));
    let sql = "INSERT INTO pages (path, version) VALUES (?, '')
               ON CONFLICT (path) DO UPDATE SET version = '', bookmark = NULL RETURNING id";
    let page: Option<i64> = value(db, sql, [path])?;
    let sql = "SELECT passage, id FROM passages WHERE page = ?";
    let old: Vec<(Passage, i64)> = match rest {
        Some(_) => Vec::new(),
        None => rows(db, sql, [page], |row| Ok((Json::get(row, "passage")?, row.get("id")?)))?,
    };
    let mut gone: HashSet<i64> = old.iter().map(|(_, id)| *id).collect();
    let mut known: HashMap<Passage, i64> = old.into_iter().collect();
    let blocks = passages::blocks(rest.as_deref().unwrap_or(markdown));
    let heading = blocks.last().map(|block| block.passage.heading.clone()).unwrap_or_default();
    let name: String = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().nfc().collect();
    let day = name.parse().ok();
    for passage in passages::among(blocks, day) {
        if let Some(id) = known.get(&passage) {
            gone.remove(id);
            continue;
        } else if *left == 0 {
            return Ok(false);
        }
        *left = left.saturating_sub(passage.text.len());
        change(db, "INSERT INTO passages (page, passage) VALUES (?, ?)", (page, Json(&passage)))?;
        let id = db.last_insert_rowid();
        // A dated page's name and heading say nothing of what is in it.
        let title = if day.is_some() {
            passage.heading.replace(&name, "")
        } else {
            format!("{name} {}", passage.heading)
        };
        let terms = (id, terms::of(&title).join(" "), terms::of(&passage.text).join(" "));
        change(db, "INSERT INTO passage_terms (rowid, title, body) VALUES (?, ?, ?)", terms)?;
        known.insert(passage, id);
    }
    for id in gone {
        change(db, "DELETE FROM passage_terms WHERE rowid = ?", [id])?;
        change(db, "DELETE FROM passages WHERE id = ?", [id])?;
        *left = left.saturating_sub(ROW);
    }
    *left = left.saturating_sub(ROW);
    let bookmark = Bookmark { length: markdown.len(), digest: digest(markdown), heading };
    change(db, "UPDATE pages SET version = ?, bookmark = ? WHERE id = ?", (version, Json(bookmark), page))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::rngs::StdRng;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::store::Store;

    #[tokio::test]
    async fn after_any_additions_and_edits_a_page_is_indexed_as_a_new_one_would_be() {
        let lines =
            ["- tent\n", "- pegs\r\n", "- rope", "  and more\n", "\n", "## Kit\n", "Food\n===\n", "가방\n"];
        let work = move |db: &Connection| {
            let (mut dice, mut page, mut left) = (StdRng::seed_from_u64(1), String::new(), usize::MAX);
            for _ in 0..2000 {
                let line = lines.choose(&mut dice).unwrap();
                match dice.random_range(0..12) {
                    0 => page.clear(),
                    1 => page = page.replacen("tent", "stay", 1) + line,
                    _ => page += line,
                }
                assert!(index(db, "trip.md", "", &page, &mut left)?);
                let held: Vec<String> = rows(db, "SELECT passage FROM passages", [], |row| row.get(0))?;
                let fresh =
                    passages::read(&page, None).into_iter().map(|it| serde_json::to_string(&it).unwrap());
                assert_eq!(BTreeSet::from_iter(held), fresh.collect(), "{page:?}");
            }
            Ok(())
        };
        Store::open(":memory:".as_ref()).unwrap().write(work).await.unwrap();
    }
}
