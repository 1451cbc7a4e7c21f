//! Finds passages by their words or by their dates. The caller refreshes the index first.

use std::ops::RangeInclusive;

use anyhow::Result;
use chrono::NaiveDate;
use rusqlite::{Connection, Row};
use serde::Serialize;

use super::{Memory, terms};
use crate::store::rows;

const SNIPPET_LETTERS: usize = 240;
/// A passage that scores under this share of the best one is noise beside it.
const WEAKEST_SHARE: f64 = 0.3;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Found {
    /// From the memory folder.
    pub path: String,
    pub date: Option<NaiveDate>,
    pub snippet: String,
}

impl Memory {
    /// The best first.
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
        let any = |terms: &[String]| {
            terms.iter().map(|term| format!("\"{term}\"")).collect::<Vec<_>>().join(" OR ")
        };
        let (from, to) = days.map(RangeInclusive::into_inner).unzip();
        let hits = rows(
            db,
            "SELECT path, date, text, score FROM (
                 SELECT rowid AS id, -bm25(passage_terms, 0.5, 1.0) AS score FROM passage_terms
                 WHERE passage_terms MATCH ?1
                 AND (?2 IS NULL OR +rowid IN (SELECT id FROM passages WHERE date BETWEEN ?2 AND ?3))
                 ORDER BY score DESC, rowid DESC LIMIT ?4
             ) JOIN passages USING (id) JOIN pages ON pages.id = page ORDER BY score DESC, date DESC",
            (format!("({}) AND ({})", any(&query.anchors), any(&query.terms)), from, to, limit),
            |row| Ok((found(row, &query.terms)?, row.get::<_, f64>("score")?)),
        )?;
        // In a memory of a few lines, a word in half of them scores nothing, and shares mean nothing.
        let floor = hits.first().map_or(0.0, |(_, best)| best * WEAKEST_SHARE - 1.0);
        Ok(hits.into_iter().filter(|(_, score)| *score >= floor).map(|(found, _)| found).collect())
    }

    /// What was noted on these days in pages whose path starts with `under`, the newest first.
    pub fn between(
        db: &Connection,
        under: &str,
        days: RangeInclusive<NaiveDate>,
        limit: u32,
    ) -> Result<Vec<Found>> {
        let sql = "SELECT path, date, text FROM passages JOIN pages ON pages.id = page
                   WHERE date BETWEEN ?1 AND ?2 AND substr(path, 1, length(?3)) = ?3
                   ORDER BY date DESC, passages.id DESC LIMIT ?4";
        rows(db, sql, (days.start(), days.end(), under, limit), |row| found(row, &[]))
    }
}

fn found(row: &Row<'_>, terms: &[String]) -> rusqlite::Result<Found> {
    Ok(Found {
        path: row.get("path")?,
        date: row.get("date")?,
        snippet: snippet(row.get_ref("text")?.as_str()?, terms),
    })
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
