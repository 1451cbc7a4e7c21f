//! Orders passages by how well they answer a query: BM25 picks a shortlist, and a closer look at each orders it.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use anyhow::Result;
use chrono::NaiveDate;
use rusqlite::Connection;

use super::search::Placed;
use super::terms::{self, Query};
use crate::store::{rows, value};

const SHORTLIST: u32 = 12;
/// About how many passages are scored. A term in this many is common, and is not counted further.
const SCORED: u32 = 1500;
const MOST_COMMON_TERMS: usize = 4;
const MOST_TERMS: usize = 64;
/// Terms this close together are likely in one sentence.
const NEAR: usize = 60;
/// A passage that scores under this share of the best one is noise beside it.
const WEAKEST_SHARE: f64 = 0.3;

/// The best first, and perhaps more than `limit`.
pub fn rank(
    db: &Connection,
    query: &Query,
    days: Option<RangeInclusive<NaiveDate>>,
    limit: u32,
) -> Result<Vec<Placed>> {
    let counted = rarest_first(db, query)?;
    // The rare words find the passages and all of them rank those, so a long memory is searched as fast as a short one.
    let (mut anchors, mut scored) = (Vec::new(), 0);
    for (count, term) in counted.iter().filter(|(_, term)| query.anchors.contains(term)) {
        scored += count;
        if anchors.is_empty() || scored <= SCORED || days.is_some() {
            anchors.push(format!("\"{term}\""));
        }
    }
    if anchors.is_empty() {
        return Ok(Vec::new());
    }
    let all: Vec<String> = counted.iter().map(|(_, term)| format!("\"{term}\"")).collect();
    // An anchor counts twice. Where every term is one, it is quicker to double the score than to match them again.
    let (wanted, times) = match (anchors.join(" OR "), all.join(" OR ")) {
        (anchors, all) if anchors == all => (all, 2.0),
        (anchors, all) => (format!("({anchors}) AND ({all})"), 1.0),
    };
    let (from, to) = days.map(RangeInclusive::into_inner).unzip();
    let mut hits = rows(
        db,
        "SELECT path, passage, score FROM (
             SELECT rowid AS id, -bm25(passage_terms, 0.5, 1.0) AS score FROM passage_terms
             WHERE passage_terms MATCH ?1
             AND (?2 IS NULL OR +rowid IN (SELECT id FROM passages WHERE date BETWEEN ?2 AND ?3))
             ORDER BY score DESC, rowid DESC LIMIT ?4
         ) JOIN passages USING (id) JOIN pages ON pages.id = page",
        (wanted, from, to, limit.saturating_mul(2).max(SHORTLIST)),
        |row| Ok((times * row.get::<_, f64>("score")?, Placed::read(row)?)),
    )?;
    let passages: f64 = value(db, "SELECT count(*) FROM passages", [])?.unwrap_or_default();
    let rarity = |count: f64| ((passages + 1.0) / (count + 0.5)).ln();
    let weights = counted.iter().map(|(count, term)| (term.as_str(), rarity((*count).into()))).collect();
    for (score, hit) in &mut hits {
        *score += coverage(&hit.passage.text, &weights);
    }
    hits.sort_by(|(one, first), (other, second)| {
        other.total_cmp(one).then(second.passage.date.cmp(&first.passage.date))
    });
    // In a memory of a few lines, scores are too small for shares to mean anything.
    let floor = hits.first().map_or(0.0, |(best, _)| best * WEAKEST_SHARE - 1.0);
    Ok(hits.into_iter().filter(|(score, _)| *score >= floor).map(|(_, hit)| hit).collect())
}

/// The query's terms that are worth looking up, each with how many passages hold it.
fn rarest_first(db: &Connection, query: &Query) -> Result<Vec<(u32, String)>> {
    let sql = "SELECT count(*) FROM (SELECT 1 FROM passage_terms WHERE passage_terms MATCH ? LIMIT ?)";
    let mut counted = Vec::new();
    for term in &query.terms {
        let count = value(db, sql, (format!("\"{term}\""), SCORED))?.filter(|count| *count > 0);
        counted.extend(count.map(|count: u32| (count, term.clone())));
    }
    counted.sort_by_key(|(count, term)| (*count, !query.anchors.contains(term)));
    counted
        .truncate(MOST_TERMS.min(counted.partition_point(|(count, _)| *count < SCORED) + MOST_COMMON_TERMS));
    Ok(counted)
}

/// How much of the query a passage holds, and how much of it in one place. BM25 knows neither, and rewards repeats.
fn coverage(text: &str, weights: &HashMap<&str, f64>) -> f64 {
    let terms = terms::of(text);
    let held: Vec<(usize, &str)> =
        terms.iter().map(String::as_str).enumerate().filter(|(_, term)| weights.contains_key(term)).collect();
    let weigh = |stretch: &[(usize, &str)]| -> f64 {
        let mut seen = HashSet::new();
        stretch.iter().filter(|(_, term)| seen.insert(*term)).filter_map(|(_, term)| weights.get(term)).sum()
    };
    let from = |(first, (at, _)): (usize, &(usize, &str))| {
        weigh(&held[first..held.partition_point(|(later, _)| *later < at + NEAR)])
    };
    weigh(&held) + held.iter().enumerate().map(from).fold(0.0, f64::max)
}
