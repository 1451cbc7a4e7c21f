//! Brings the search index up to date with the files. Only a file that has changed is read.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::passages::{self, Passage};
use super::{Memory, terms};
use crate::store::{change, rows, value};

const LARGEST_PAGE: u64 = 64 << 20;

impl Memory {
    pub fn refresh(&self, db: &Connection) -> Result<()> {
        let known = rows(db, "SELECT path, id, version FROM pages", [], |row| {
            Ok((row.get(0)?, (row.get(1)?, row.get(2)?)))
        })?;
        let mut known: HashMap<String, (i64, String)> = known.into_iter().collect();
        let files = WalkDir::new(&self.root).follow_links(true).min_depth(1).into_iter();
        for file in
            files.filter_entry(|file| !file.file_name().as_encoded_bytes().starts_with(b".")).flatten()
        {
            let is_page = file.file_type().is_file()
                && file.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
            let Some(about) = is_page.then(|| file.path().metadata().ok()).flatten() else { continue };
            let path: String = file.path().strip_prefix(&self.root)?.to_string_lossy().nfc().collect();
            let version = format!("{} {} {}.{}", about.ino(), about.len(), about.ctime(), about.ctime_nsec());
            if known.remove(&path).is_some_and(|(_, indexed)| indexed == version) {
                continue;
            }
            let too_large = || std::io::Error::other("it is larger than 64 MiB");
            match if about.len() > LARGEST_PAGE { Err(too_large()) } else { std::fs::read(file.path()) } {
                Ok(bytes) => index(db, &path, &version, &String::from_utf8_lossy(&bytes))?,
                Err(error) => tracing::warn!("memory search leaves out {path}: {error}"),
            }
        }
        for (page, _) in known.into_values() {
            change(
                db,
                "DELETE FROM passage_terms WHERE rowid IN (SELECT id FROM passages WHERE page = ?)",
                [page],
            )?;
            change(db, "DELETE FROM passages WHERE page = ?", [page])?;
            change(db, "DELETE FROM pages WHERE id = ?", [page])?;
        }
        Ok(())
    }
}

/// Passages that are already in the index stay, so that one more line in a long page costs one more row.
fn index(db: &Connection, path: &str, version: &str, markdown: &str) -> Result<()> {
    let sql = "INSERT INTO pages (path, version) VALUES (?1, ?2) ON CONFLICT (path) DO UPDATE SET version = ?2 RETURNING id";
    let page: Option<i64> = value(db, sql, (path, version))?;
    let old = rows(db, "SELECT heading, date, text, id FROM passages WHERE page = ?", [page], |row| {
        Ok((
            Passage { heading: row.get(0)?, date: row.get(1)?, text: row.get(2)?, ..Passage::default() },
            (row.get::<_, i64>(3)?, false),
        ))
    })?;
    let mut stays: HashMap<Passage, (i64, bool)> = old.into_iter().collect();
    let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    let day = name.parse().ok();
    for Passage { heading, date, text, replaced, .. } in passages::read(markdown, day) {
        if replaced.is_some() {
            continue;
        }
        let passage = Passage { heading, date, text, ..Passage::default() };
        if let Some((_, stays)) = stays.get_mut(&passage) {
            *stays = true;
            continue;
        }
        let row = (page, &passage.heading, passage.date, &passage.text);
        change(db, "INSERT INTO passages (page, heading, date, text) VALUES (?, ?, ?, ?)", row)?;
        let id = db.last_insert_rowid();
        // A dated page's name and heading say nothing of what is in it.
        let title = if day.is_some() {
            passage.heading.replace(&*name, "")
        } else {
            format!("{name} {}", passage.heading)
        };
        let terms = (id, terms::to_index(&title), terms::to_index(&passage.text));
        change(db, "INSERT INTO passage_terms (rowid, title, body) VALUES (?, ?, ?)", terms)?;
        stays.insert(passage, (id, true));
    }
    for (id, _) in stays.into_values().filter(|(_, stays)| !stays) {
        change(db, "DELETE FROM passage_terms WHERE rowid = ?", [id])?;
        change(db, "DELETE FROM passages WHERE id = ?", [id])?;
    }
    Ok(())
}
