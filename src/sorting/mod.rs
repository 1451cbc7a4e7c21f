//! Sorts a brain dump into tasks, ideas, decisions, people and notes, by rules alone.
//!
//! `word` marks the `cues` in a line, `cuts` and `clauses` make it items, `kind` and `people` say what and whom
//! each is about, and `title` words it. Whatever is unclear is a note, so nothing is lost.

mod clauses;
mod cues;
mod cuts;
mod kind;
mod people;
#[cfg(test)]
mod tests;
mod title;
mod word;

use chrono::{DateTime, NaiveDate};
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::when::{self, Due, Reading};
use cues::Cue;
use cuts::Cut;
pub use people::bare_name;
use word::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Task,
    Idea,
    Decision,
    Person,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub kind: Kind,
    pub title: String,
    /// The words it came from.
    pub said: String,
    /// Only a task has one. Other kinds keep their dates in the title.
    pub due: Option<Due>,
    /// Five-field Unix cron.
    pub repeat: Option<String>,
    /// A bare name. Always there for [`Kind::Person`].
    pub person: Option<String>,
}

/// The items of a transcript or a typed list, in order. Every word is in the `said` of one of them.
pub fn sort(text: &str, now: DateTime<Tz>) -> Vec<Item> {
    let (mut items, mut heading) = (Vec::<Item>::new(), None);
    // Headings and lines of filler make no item, and go with the next one.
    let mut waiting = String::new();
    for line in text.lines().map(when::single_spaced) {
        let (marker, body) = line.split_at(line.len() - without_marker(&line).len());
        let words = word::words(body);
        let label = kind::label(&words);
        if label.is_some() || (line.is_empty() && waiting.is_empty()) {
            heading = label.filter(|(_, rest)| rest.is_empty()).map(|(kind, _)| kind);
        }
        let is_open_box = marker.contains("[ ]");
        let fallback = label.map(|(kind, _)| kind).or(heading);
        let (mut from, mut day) = (0, None);
        waiting += marker;
        for clause in clauses::clauses(&words) {
            let to = words.get(clause.words.end).map_or(body.len(), |next| next.at);
            waiting += &body[from..to];
            from = to;
            let kind = heading.or(is_open_box.then_some(Kind::Task)).or(clause.kind).or(fallback);
            let kind = kind.filter(|_| !marker.contains(['x', 'X'])).unwrap_or(Kind::Note);
            day = day.filter(|_| clause.cut < Cut::Sentence);
            let clause = &words[clause.words];
            if let Some(mut item) = item(kind, clause, waiting.trim(), now, day) {
                if kind == Kind::Task && item.person.is_none() && word::any(clause, Cue::HimOrHer) {
                    item.person = items.last().and_then(|last| last.person.clone());
                }
                items.push(item);
                waiting.clear();
            }
            day = when::day_in_force(&title::content(clause), now, day).filter(|_| kind == Kind::Task);
        }
        waiting += &body[from..];
        if !waiting.is_empty() && !waiting.ends_with(' ') {
            waiting.push(' ');
        }
    }
    let left = waiting.trim();
    match items.last_mut() {
        _ if left.is_empty() => {}
        Some(last) => last.said = format!("{} {left}", last.said),
        None => items.push(plain(Kind::Note, left, left)),
    }
    items
}

/// A line without its bullet, number, check box or heading mark.
fn without_marker(line: &str) -> &str {
    let Some((first, rest)) = line.split_once(' ') else { return line };
    let is_number = first.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    let is_bullet = first.chars().all(|c| "-*+•·–#>".contains(c));
    let line = if is_number || is_bullet { rest } else { line };
    ["[ ] ", "[x] ", "[X] "].iter().find_map(|mark| line.strip_prefix(mark)).unwrap_or(line)
}

fn plain(kind: Kind, title: &str, said: &str) -> Item {
    Item { kind, title: title.to_owned(), said: said.to_owned(), due: None, repeat: None, person: None }
}

/// None if the clause is only filler. An hour with no day is on `day`, if its sentence has set one.
fn item(kind: Kind, clause: &[Word], said: &str, now: DateTime<Tz>, day: Option<NaiveDate>) -> Option<Item> {
    let content = Some(title::content(clause)).filter(|content| !content.is_empty())?;
    let person = match kind {
        Kind::Task => people::involved(clause),
        Kind::Person => {
            kind::about(clause).or_else(|| people::involved(clause)).or_else(|| people::first_name(&content))
        }
        _ => None,
    };
    let kind = if kind == Kind::Person && person.is_none() { Kind::Note } else { kind };
    // In a dump, a day that is over tells what happened and not when something is due.
    let is_ahead = |reading: &Reading| {
        reading.due.date(now.timezone()) >= when::owner_day(now) && !reading.rest.is_empty()
    };
    let reading = (kind == Kind::Task).then(|| when::read_on(&content, now, day)).flatten().filter(is_ahead);
    let title = title::title(kind, reading.as_ref().map_or(&content, |reading| &reading.rest));
    let (due, repeat) = reading.map_or((None, None), |reading| (Some(reading.due), reading.repeat));
    Some(Item { due, repeat, person, ..plain(kind, &title, said) })
}

/// The whole text as one task in the owner's words, less the time and any "remind me to".
/// If there is nothing else, those are its title, since it needs a name in the list.
pub fn task(text: &str, now: DateTime<Tz>) -> Item {
    let said = when::single_spaced(text);
    let (due, repeat, rest) = match when::read(&said, now) {
        Some(Reading { due, repeat, rest }) => (Some(due), repeat, rest),
        None => (None, None, said.clone()),
    };
    let words = word::words(&rest);
    let body = word::after(&words, Cue::RequestFrame);
    let asked = word::before(body, Cue::RequestEnd);
    let person = people::involved(body);
    // In "민수한테 시간 알려줘" the telling is the task.
    let tells_someone = person.is_some()
        && asked
            .last()
            .is_some_and(|word| word.is_korean() && !kind::is_predicate(word) && !word.is(Cue::Action));
    let title = match title::requested(asked) {
        Some(requested) if asked.len() < body.len() && !tells_someone => requested,
        None if !words.is_empty() => String::new(),
        _ => rest[body.first().filter(|_| body.len() < words.len()).map_or(0, |word| word.at)..].to_owned(),
    };
    let title = Some(title::trim(&title)).filter(|title| !title.is_empty()).unwrap_or(&said);
    Item { due, repeat, person, ..plain(Kind::Task, title, &said) }
}
