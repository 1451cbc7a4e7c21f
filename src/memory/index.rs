//! Brings the search index up to date with the files, a slice at a time. Only a file that has changed is read.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::Connection;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::files::read_or_nothing;
use super::passages::{self, Passage};
use super::{Memory, terms};
use crate::store::{Json, change, rows, state, value};

const LARGEST_PAGE: u64 = 64 << 20;
/// How much one refresh does, counted in bytes of new text, so that it never holds the database for long.
const SLICE: usize = 192 * 1024;
/// What a page, or a passage that goes, counts as.
const ROW: usize = 100;
/// One number for the state of all the files when the index last caught up.
const CAUGHT_UP: &str = "memory-index";

pub(super) struct PageFile {
    pub file: PathBuf,
    /// When it last changed, its inode and its size.
    version: (i64, i64, u64, u64),
}

impl Memory {
    /// Every Markdown file outside hidden folders.
    pub(super) fn pages(&self) -> Vec<PageFile> {
        let all = WalkDir::new(&self.root).follow_links(true).min_depth(1).into_iter();
        let visible =
            all.filter_entry(|file| !file.file_name().as_encoded_bytes().starts_with(b".")).flatten();
        let markdown =
            visible.filter(|file| file.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("md")));
        let page = |file: walkdir::DirEntry| {
            let about =
                file.path().metadata().ok().filter(|about| about.is_file() && about.len() <= LARGEST_PAGE)?;
            let version = (about.ctime(), about.ctime_nsec(), about.ino(), about.len());
            Some(PageFile { file: file.into_path(), version })
        };
        markdown.filter_map(page).collect()
    }

    /// From the memory folder, as the file system spells it.
    pub(super) fn path_of(&self, file: &Path) -> String {
        file.strip_prefix(&self.root).unwrap_or(file).to_string_lossy().into_owned()
    }

    /// False if more is left to do, which [`Memory::behind`] then announces. The latest changes go first.
    pub fn refresh(&self, db: &Connection) -> Result<bool> {
        let (mut files, mut hasher) = (self.pages(), DefaultHasher::new());
        files.iter().for_each(|page| (page.file.as_os_str(), page.version).hash(&mut hasher));
        if state::get(db, CAUGHT_UP)? == Some(Some(hasher.finish())) {
            return Ok(true);
        }
        let known = rows(db, "SELECT path, version FROM pages", [], |row| row.try_into())?;
        let mut gone: HashMap<String, String> = known.into_iter().collect();
        files.retain(|page| gone.remove(&self.path_of(&page.file)) != Some(format!("{:?}", page.version)));
        files.sort_by_key(|page| std::cmp::Reverse(page.version));
        let mut left = SLICE;
        for path in gone.keys() {
            if left > 0 && index(db, path, "", "", &mut left)? {
                change(db, "DELETE FROM pages WHERE path = ?", [path])?;
            }
        }
        for PageFile { file, version } in files {
            if left == 0 {
                break;
            }
            let path = self.path_of(&file);
            let text = read_or_nothing(&file)
                .inspect_err(|error| tracing::warn!("search leaves out {path}: {error}"));
            index(db, &path, &format!("{version:?}"), &text.unwrap_or_default(), &mut left)?;
        }
        state::set(db, CAUGHT_UP, &(left > 0).then(|| hasher.finish()))?;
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
