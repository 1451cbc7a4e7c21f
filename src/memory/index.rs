//! Brings the search index up to date with the files, a slice at a time. Only a file that has changed is read.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{MutexGuard, PoisonError};

use anyhow::Result;
use rusqlite::Connection;
use unicode_normalization::UnicodeNormalization;

use super::files::read_or_nothing;
use super::passages::{self, Passage};
use super::survey::Survey;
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

/// Passages that are already in the index stay, so that one more line in a long page costs one more row, and a
/// page that uses up what is `left` can be taken up again. False if it has to be.
fn index(db: &Connection, path: &str, version: &str, markdown: &str, left: &mut usize) -> Result<bool> {
    let sql = "INSERT INTO pages (path, version) VALUES (?, '') ON CONFLICT (path) DO UPDATE SET version = '' RETURNING id";
    let page: Option<i64> = value(db, sql, [path])?;
    let sql = "SELECT passage, id FROM passages WHERE page = ?";
    let old =
        rows(db, sql, [page], |row| Ok((Json::get(row, "passage")?, (row.get::<_, i64>("id")?, false))))?;
    let mut stays: HashMap<Passage, (i64, bool)> = old.into_iter().collect();
    let name: String = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().nfc().collect();
    let day = name.parse().ok();
    for passage in passages::read(markdown, day) {
        if let Some((_, stays)) = stays.get_mut(&passage) {
            *stays = true;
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
        stays.insert(passage, (id, true));
    }
    for (id, _) in stays.into_values().filter(|(_, stays)| !stays) {
        change(db, "DELETE FROM passage_terms WHERE rowid = ?", [id])?;
        change(db, "DELETE FROM passages WHERE id = ?", [id])?;
        *left = left.saturating_sub(ROW);
    }
    *left = left.saturating_sub(ROW);
    change(db, "UPDATE pages SET version = ? WHERE id = ?", (version, page))
}
