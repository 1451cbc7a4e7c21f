//! Finds passages by their words or by their dates. The caller refreshes the index first.

use std::ops::RangeInclusive;

use anyhow::Result;
use chrono::NaiveDate;
use rusqlite::{Connection, Row};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::{EntryId, Memory, Origin, Page, Passage, ranking, terms};
use crate::store::{Json, row, rows, value};

const SNIPPET_LETTERS: usize = 240;
/// How many times over a replaced fact is followed to the one that stands.
const LONGEST_HISTORY: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Found {
    /// From the memory folder.
    pub path: String,
    pub date: Option<NaiveDate>,
    pub snippet: String,
    /// Someone else's words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forwarded: bool,
    /// It has been superseded, or tells of something that has.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outdated: bool,
}

/// A passage, and the path of its page.
pub(super) struct Placed {
    pub path: String,
    pub passage: Passage,
}

impl Placed {
    pub fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { path: row.get_ref("path")?.as_str()?.nfc().collect(), passage: Json::get(row, "passage")? })
    }

    fn found(&self, db: &Connection, terms: &[String]) -> Result<Found> {
        let Self { path, passage } = self;
        // The diary and the reviews keep their copies of a fact as they were written.
        let sql = "SELECT 1 FROM passages INDEXED BY passages_replaced
                   WHERE replaced_on >= ? AND instr(lower(?), lower(passage ->> 'text'))";
        let tells_of_one =
            !path.starts_with("wiki/") && value::<i64>(db, sql, (passage.date, &passage.text))?.is_some();
        Ok(Found {
            path: path.clone(),
            date: passage.date,
            snippet: snippet(&passage.text, terms),
            forwarded: passage.origin == Some(Origin::Forwarded),
            outdated: passage.replaced.is_some() || tells_of_one,
        })
    }

    /// As an entry that biseo may change: one of its own that stands, and no forward.
    fn into_entry(self) -> Option<(Page, Passage)> {
        let Passage { id, replaced, origin, .. } = &self.passage;
        let stands = id.is_some() && replaced.is_none() && *origin != Some(Origin::Forwarded);
        Page::at(&self.path).filter(|_| stands).map(|page| (page, self.passage))
    }

    /// What stands in its place now, if it has been replaced.
    fn successor(&self, db: &Connection) -> Result<Option<Self>> {
        let mut replaced = self.passage.replaced.clone();
        for _ in 0..LONGEST_HISTORY {
            let Some((_, id)) = replaced.and_then(|replaced| replaced.by) else { break };
            match entry(db, &id)? {
                Some(newer) if newer.passage.replaced.is_some() => replaced = newer.passage.replaced,
                last => return Ok(last),
            }
        }
        Ok(None)
    }
}

/// An entry by its id, which its copy in the diary may share.
pub(super) fn entry(db: &Connection, id: &EntryId) -> Result<Option<Placed>> {
    let sql = "SELECT path, passage FROM passages JOIN pages ON pages.id = page WHERE entry = ? AND path NOT LIKE 'diary/%'";
    row(db, sql, [id.to_string()], Placed::read)
}

impl Memory {
    /// The best first. A fact that has been replaced comes after the one that stands.
    pub fn search(
        db: &Connection,
        query: &str,
        days: Option<RangeInclusive<NaiveDate>>,
        limit: u32,
    ) -> Result<Vec<Found>> {
        let query = terms::to_query(query);
        if query.anchors.is_empty() {
            return days.map_or(Ok(Vec::new()), |days| Self::between(db, "", days, limit));
        }
        let mut best: Vec<Placed> = Vec::new();
        for hit in ranking::rank(db, &query, days, limit)? {
            let lasting =
                hit.passage.id.as_ref().filter(|_| hit.path.starts_with("diary/")).map(|id| entry(db, id));
            let hit = lasting.transpose()?.flatten().unwrap_or(hit);
            for hit in hit.successor(db)?.into_iter().chain([hit]) {
                if hit.passage.id.is_none() || best.iter().all(|earlier| earlier.passage.id != hit.passage.id)
                {
                    best.push(hit);
                }
            }
        }
        best.iter().take(limit as usize).map(|hit| hit.found(db, &query.terms)).collect()
    }

    /// What was noted on these days in pages whose path starts with `under`, and still stands, the newest first.
    pub fn between(
        db: &Connection,
        under: &str,
        days: RangeInclusive<NaiveDate>,
        limit: u32,
    ) -> Result<Vec<Found>> {
        dated(db, under, days, limit)?.iter().map(|hit| hit.found(db, &[])).collect()
    }

    /// Biseo's own entries that stand, from a day on, the newest first.
    pub fn entries(
        db: &Connection,
        under: &str,
        since: NaiveDate,
        limit: u32,
    ) -> Result<Vec<(Page, Passage)>> {
        let last = value(db, "SELECT max(date) FROM passages", [])?.unwrap_or(since);
        Ok(dated(db, under, since..=last, limit)?.into_iter().filter_map(Placed::into_entry).collect())
    }

    /// Those outside the diary that hold these very words.
    pub fn entries_quoted(db: &Connection, words: &str) -> Result<Vec<(Page, Passage)>> {
        let hits =
            ranking::rank(db, &terms::to_query(words), None, 10)?.into_iter().filter_map(Placed::into_entry);
        let words = words.trim_end_matches(['.', '…']).to_lowercase();
        Ok(hits
            .filter(|(page, entry)| {
                !matches!(page, Page::Diary(_)) && entry.text.to_lowercase().contains(&words)
            })
            .collect())
    }
}

fn dated(db: &Connection, under: &str, days: RangeInclusive<NaiveDate>, limit: u32) -> Result<Vec<Placed>> {
    let sql = "SELECT path, passage FROM passages JOIN pages ON pages.id = page
               WHERE date BETWEEN ?1 AND ?2 AND substr(path, 1, length(?3)) = ?3 AND passage ->> 'replaced' IS NULL
               ORDER BY date DESC, passages.id DESC LIMIT ?4";
    rows(db, sql, (days.start(), days.end(), under, limit), Placed::read)
}

/// The stretch of a long passage that holds the most of the terms.
fn snippet(text: &str, terms: &[String]) -> String {
    let letters: Vec<char> = text.chars().collect();
    let Some(last_start) = letters.len().checked_sub(SNIPPET_LETTERS).filter(|start| *start > 0) else {
        return text.to_owned();
    };
    let window = |start: usize| String::from_iter(&letters[start..start + SNIPPET_LETTERS]);
    let starts = (0..last_start).step_by(SNIPPET_LETTERS / 4).chain([last_start]);
    let best = starts.min_by_key(|start| {
        let window = window(*start).to_lowercase();
        std::cmp::Reverse(terms.iter().filter(|term| window.contains(*term)).count())
    });
    let start = best.unwrap_or_default();
    let mark = |cut: bool| if cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), window(start).trim(), mark(start < last_start))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;

    #[tokio::test]
    async fn words_are_found_through_particles_spacing_scripts_and_endings() {
        let folder = tempfile::tempdir().unwrap();
        let page = folder.path().join("notes.md");
        let notes = [
            "배포는 금요일에 하지 않는다",
            "회의록은 Notion에 둔다",
            "주간보고 양식",
            "차를 바꿨다",
            "We are moving offices",
        ];
        std::fs::write(&page, notes.map(|note| format!("- {note}\n")).concat()).unwrap();
        let memory = Memory::new(folder.path().into());
        let work = move |db: &Connection| {
            let find = |query| -> Vec<String> {
                memory.refresh(db).unwrap();
                Memory::search(db, query, None, 5).unwrap().into_iter().map(|found| found.snippet).collect()
            };
            for (query, note) in
                [("배포", 0), ("배포를", 0), ("notion", 1), ("주간 보고", 2), ("차", 3), ("move", 4)]
            {
                assert_eq!(find(query), [notes[note]], "{query}");
            }
            for query in ["여행은", "회사에서", "\"*( NEAR OR", ""] {
                assert!(find(query).is_empty(), "{query}");
            }
            std::fs::write(&page, "- 배포 일정 바뀜\n")?;
            assert_eq!(find("배포"), ["배포 일정 바뀜"]);
            std::fs::remove_file(&page)?;
            assert!(find("배포").is_empty());
            Ok(())
        };
        Store::open(":memory:".as_ref()).unwrap().write(work).await.unwrap();
    }
}
