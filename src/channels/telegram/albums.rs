//! Makes one message of an album, which Telegram sends as one message a file, with no mark on the last.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::updates::{Heard, Part, message_key};
use crate::chat::{Arrival, Message, News, Said};
use crate::store::{Store, state};

/// An album that has not grown for this long is whole. A poll repeated within half a second gets one update only.
pub const QUIET: Duration = Duration::from_millis(700);
/// One for each update that can be unconfirmed.
const SPANS_KEPT: usize = 100;

/// Which of an album's messages were joined. It is on disk before they are offered, so that after a crash they
/// are joined under the same key, and a file that came later is not dropped with them as a copy.
#[derive(Serialize, Deserialize)]
struct Span {
    album: String,
    first: i64,
    last: i64,
}

/// The updates of albums that may still grow: their sender has said nothing since, and they have a part that was
/// not among those `held` one quiet period ago.
pub fn unfinished(batch: &[Heard], held: &[i32]) -> Vec<i32> {
    let may_grow = |one: &&Heard| {
        let is_sibling = |other: &Heard| one.part.is_some() && album(other) == album(one);
        let last = batch.iter().rfind(|other| speaker(other) == speaker(one));
        last.is_some_and(is_sibling)
            && batch.iter().any(|other| is_sibling(other) && !held.contains(&other.update))
    };
    batch.iter().filter(may_grow).map(|heard| heard.update).collect()
}

/// Puts each album in the place of its first part.
pub async fn join(store: &Store, bot: u64, batch: Vec<Heard>) -> Result<Vec<Heard>> {
    let parts: Vec<Part> = batch.iter().filter_map(|heard| heard.part.clone()).collect();
    if parts.is_empty() {
        return Ok(batch);
    }
    let spans = store.write(move |db| {
        let record = format!("telegram.{bot}.albums");
        let mut spans: Vec<Span> = state::get(db, &record)?.unwrap_or_default();
        cover(&mut spans, &parts);
        state::set(db, &record, &spans.get(spans.len().saturating_sub(SPANS_KEPT)..))?;
        Ok(spans)
    });
    let (spans, mut joined) = (spans.await?, Vec::<Heard>::new());
    for mut heard in batch {
        if let (Some(part), News::Arrival(arrival)) = (&heard.part, &mut heard.news) {
            let first = spans.iter().find(|span| span.holds(part)).map_or(part.message, |span| span.first);
            arrival.key = message_key(bot, part.chat, first);
            let whole = joined.iter_mut().find_map(|earlier| match &mut earlier.news {
                News::Arrival(Arrival { key, said: Said::Message(whole), .. }) if *key == arrival.key => {
                    Some(whole)
                }
                _ => None,
            });
            if let (Some(whole), Said::Message(more)) = (whole, &mut arrival.said) {
                append(whole, more);
                continue;
            }
        }
        joined.push(heard);
    }
    Ok(joined)
}

/// Adds spans for the parts that have none. A span from before never grows.
fn cover(spans: &mut Vec<Span>, parts: &[Part]) {
    let mut new: Vec<Span> = Vec::new();
    for part in parts.iter().filter(|part| !spans.iter().any(|span| span.holds(part))) {
        match new.iter_mut().find(|span| span.album == part.album) {
            Some(span) => {
                (span.first, span.last) = (span.first.min(part.message), span.last.max(part.message))
            }
            None => new.push(Span { album: part.album.clone(), first: part.message, last: part.message }),
        }
    }
    spans.append(&mut new);
}

impl Span {
    fn holds(&self, part: &Part) -> bool {
        self.album == part.album && (self.first..=self.last).contains(&part.message)
    }
}

/// Any part may have a caption.
fn append(whole: &mut Message, more: &mut Message) {
    if !whole.text.is_empty() && !more.text.is_empty() {
        whole.text.push_str("\n\n");
    }
    whole.text.push_str(&more.text);
    whole.forwarded |= more.forwarded;
    whole.reply_to = whole.reply_to.take().or(more.reply_to.take());
    whole.attachments.append(&mut more.attachments);
}

fn album(heard: &Heard) -> Option<(i64, &str)> {
    heard.part.as_ref().map(|part| (part.chat, part.album.as_str()))
}

fn speaker(heard: &Heard) -> Option<impl PartialEq> {
    match &heard.news {
        News::Arrival(arrival) => Some((&arrival.address, &arrival.sender)),
        _ => None,
    }
}
