//! A message that answers something biseo said: a button in words, or "1 done, 3 to Saturday".

use std::collections::HashMap;
use std::sync::LazyLock;

use chrono::DateTime;
use chrono_tz::Tz;
use serde::Deserialize;

use crate::chat::{Reply, TaskId};
use crate::sorting::Kind;
use crate::tasks::{Change, Quiet};
use crate::when;

/// Anything longer is something new to say.
const LONGEST: usize = 400;

#[derive(Default, Deserialize)]
pub(super) struct Words {
    done: Vec<String>,
    drop: Vec<String>,
    someday: Vec<String>,
    moving: Vec<String>,
    counters: Vec<String>,
    leading: Vec<String>,
    pub dump: Vec<String>,
    pub not: Vec<String>,
    pub rather: Vec<String>,
    pub correcting: Vec<String>,
    pub subjects: Vec<String>,
    pub endings: Vec<String>,
    pub refiling: Vec<String>,
    pub on: Vec<String>,
    pub off: Vec<String>,
    pub halves: Vec<String>,
    pub routines: HashMap<String, Vec<String>>,
    pub kinds: HashMap<Kind, Vec<String>>,
    buttons: HashMap<String, Vec<String>>,
    answers: HashMap<String, Vec<String>>,
}

// The tests below fail if the file doesn't parse.
pub(super) static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/words/replies.toml")).unwrap_or_default());

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FollowUp {
    /// Positions in the replies that were given, and in that reply's buttons.
    Button {
        reply: usize,
        button: usize,
    },
    Tasks(Vec<(TaskId, Change)>),
    /// It names a line that the list doesn't have, or that is no task.
    NoSuchTask(usize),
}

/// `replies` are newest first. Only the newest list counts, since its numbers are the ones on the screen.
pub fn follow_up(text: &str, replies: &[&Reply], now: DateTime<Tz>) -> Option<FollowUp> {
    if text.len() > LONGEST {
        return None;
    }
    let mut answered_since = false;
    for (position, reply) in replies.iter().enumerate() {
        let said = reply.buttons.iter().position(|button| {
            let in_list = |lists: &HashMap<String, Vec<String>>| {
                lists
                    .get(button.meaning.as_ref().unwrap_or(&button.call.action))
                    .is_some_and(|list| among(text, list))
            };
            let is_named = squeezed(text) == squeezed(&button.label) || in_list(&WORDS.buttons);
            // Once an agent has spoken, short words are for it, unless they name a run's own button.
            let in_reach = !answered_since || reply.author.is_some();
            !button.spent && ((is_named && in_reach) || (position == 0 && in_list(&WORDS.answers)))
        });
        if let Some(button) = said {
            return Some(FollowUp::Button { reply: position, button });
        }
        if !reply.items.is_empty() && !answered_since {
            if let Some(changes) = about_items(text, &reply.items, now) {
                return Some(changes);
            }
            answered_since = true;
        }
        answered_since |= reply.author.is_some();
    }
    None
}

fn about_items(text: &str, items: &[Option<TaskId>], now: DateTime<Tz>) -> Option<FollowUp> {
    let numbered = numbered_changes(text, now);
    if let ([Some(task)], Some(change)) = (items, change(text, now))
        && !numbered.as_ref().is_some_and(|changes| changes.iter().all(|(number, _)| *number == 1))
    {
        return Some(FollowUp::Tasks(vec![(*task, change)]));
    }
    let mut changes = Vec::new();
    for (number, change) in numbered? {
        match number.checked_sub(1).and_then(|index| *items.get(index)?) {
            Some(task) => changes.push((task, change)),
            None => return Some(FollowUp::NoSuchTask(number)),
        }
    }
    Some(FollowUp::Tasks(changes))
}

/// Reads "1, 2 done and 3 to Friday" and "drop 2". Every word must be understood, or none is.
fn numbered_changes(text: &str, now: DateTime<Tz>) -> Option<Vec<(usize, Change)>> {
    let spaced = text.replace([',', ';'], " ").replace('번', "번 ");
    let spaced = WORDS
        .counters
        .iter()
        .filter_map(|counter| counter.strip_prefix('번'))
        .fold(spaced, |text, particle| text.replace(&format!("번 {particle} "), "번 "));
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let (mut rest, mut changes) = (&words[..], Vec::new());
    while !rest.is_empty() {
        let (mut numbers, after_numbers) = take_numbers(rest);
        // The longest run of words that reads as one change, short of swallowing the next item's number.
        let (change, after) = (1..=after_numbers.len()).rev().find_map(|length| {
            let (phrase, after) = after_numbers.split_at(length);
            Some((change(&phrase.join(" "), now)?, after))
        })?;
        rest = after;
        if numbers.is_empty() {
            (numbers, rest) = take_numbers(rest);
        }
        if numbers.is_empty() {
            return None;
        }
        changes.extend(numbers.into_iter().map(|number| (number, change)));
    }
    Some(changes).filter(|changes| !changes.is_empty())
}

pub(super) fn take_numbers<'a>(mut words: &'a [&'a str]) -> (Vec<usize>, &'a [&'a str]) {
    let mut numbers = Vec::new();
    while let [word, rest @ ..] = words {
        let word = word.trim_start_matches('#').trim_end_matches(['.', ')']);
        let digits = WORDS.counters.iter().find_map(|counter| word.strip_suffix(counter)).unwrap_or(word);
        match digits.parse() {
            Ok(number @ 0..1000) => numbers.push(number),
            _ if among(word, &WORDS.leading) => {}
            _ => break,
        }
        words = rest;
    }
    (numbers, words)
}

fn change(phrase: &str, now: DateTime<Tz>) -> Option<Change> {
    if among(phrase, &WORDS.done) {
        return Some(Change::Done);
    }
    if among(phrase, &WORDS.drop) {
        return Some(Change::Drop);
    }
    if among(phrase, &WORDS.someday) {
        return Some(Change::Quieten(Quiet::Someday));
    }
    let reading = when::read(phrase, now).filter(|reading| reading.repeat.is_none())?;
    let nothing_else =
        reading.rest.split_whitespace().all(|word| squeezed(word).is_empty() || among(word, &WORDS.moving));
    (nothing_else && !phrase.contains('?')).then_some(Change::To(reading.due))
}

fn among(text: &str, list: &[String]) -> bool {
    let text = squeezed(text);
    list.iter().any(|known| squeezed(known) == text)
}

/// A question mark stays, so that "done?" is not "done".
fn squeezed(text: &str) -> String {
    let kept = |letter: &char| {
        *letter == '?' || !(letter.is_whitespace() || letter.is_ascii_punctuation() || *letter == '’')
    };
    text.chars().filter(kept).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use chrono::TimeZone;

    use super::*;

    fn read(text: &str, items: i64) -> String {
        let now = Tz::Asia__Seoul.with_ymd_and_hms(2027, 4, 13, 8, 0, 0).unwrap();
        let list = Reply { items: (1..=items).map(|id| Some(TaskId(id))).collect(), ..Reply::default() };
        let show = |(task, change): (TaskId, Change)| match change {
            Change::To(due) => format!(
                "{task}→{}{}",
                due.date(now.timezone()).format("%a"),
                due.time(now.timezone()).map(|time| time.format(" %R").to_string()).unwrap_or_default()
            ),
            other => format!("{task}→{other:?}"),
        };
        match follow_up(text, &[&list], now) {
            Some(FollowUp::Tasks(changes)) => changes.into_iter().map(show).collect::<Vec<_>>().join(" "),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn a_numbered_list_takes_several_changes_at_once() {
        for (text, meaning) in [
            ("1 done, 3 to Saturday", "1→Done 3→Sat"),
            ("1번 했고 3번은 토요일에.", "1→Done 3→Sat"),
            ("1번완료", "1→Done"),
            ("1 and 2 are done", "1→Done 2→Done"),
            ("drop 2", "2→Drop"),
            ("move 2 to Friday 3pm and 3 done", "2→Fri 15:00 3→Done"),
            ("1 tomorrow, 2 done", "1→Wed 2→Done"),
            ("1 tomorrow 2 friday", "1→Wed 2→Fri"),
            ("2 in 30 minutes", "2→Tue 08:30"),
            ("9 done", "Some(NoSuchTask(9))"),
        ] {
            assert_eq!(read(text, 3), meaning, "{text}");
        }
    }

    #[test]
    fn a_single_task_needs_no_number() {
        for (text, meaning) in [
            ("Done.", "1→Done"),
            ("했어요", "1→Done"),
            ("1 done", "1→Done"),
            ("remind me again in 2 hours", "1→Tue 10:00"),
            ("3 pm", "1→Tue 15:00"),
            ("1 pm", "1→Tue 13:00"),
            ("30분 뒤에 다시 알려줘", "1→Tue 08:30"),
        ] {
            assert_eq!(read(text, 1), meaning, "{text}");
        }
    }

    #[test]
    fn anything_else_is_left_alone() {
        for text in [
            "done?",
            "not done",
            "tomorrow I fly to Busan",
            "2 apples",
            "1",
            "1 done and I quit my job",
            "내일 비 온대",
        ] {
            assert_eq!((read(text, 1), read(text, 3)), ("None".into(), "None".into()), "{text}");
        }
        assert_eq!(read("done", 3), "None");
    }
}
