//! A to-do as Things has it, and the three fields that it shares with a task.

use chrono::{DateTime, NaiveDate, NaiveTime, Timelike, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::chat::{Address, Platform, TaskId};
use crate::tasks::{Change, Quiet, State, Task};
use crate::when::{self, Due};

/// Things takes 4,000, and may count a character as two.
const LONGEST_TITLE: usize = 2000;

#[derive(Debug, Clone, PartialEq)]
pub struct Todo {
    pub id: String,
    pub title: String,
    /// One that is open in the trash counts as dropped.
    pub state: State,
    pub trashed: bool,
    pub in_inbox: bool,
    pub when: When,
    pub deadline: Option<NaiveDate>,
    /// Made from a repeating template.
    pub repeats: bool,
    /// The name of the link that added it, from its notes.
    pub marker: Option<String>,
    pub created_at: Option<DateTime<Utc>>,
    pub closed_at: Option<DateTime<Utc>>,
}

/// On the owner's clock, to the minute.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum When {
    Anytime,
    Someday,
    On(NaiveDate, Option<NaiveTime>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Field {
    Title(String),
    When(When),
    State(State),
}

impl Todo {
    /// Whether it belongs among biseo's tasks: it is in the Inbox, or has a date or a deadline.
    pub fn is_current(&self) -> bool {
        let dated = matches!(self.when, When::On(..)) || self.deadline.is_some();
        self.state == State::Open && !self.title.is_empty() && (self.in_inbox || dated)
    }

    /// A deadline stands in for a missing date.
    pub fn fields(&self) -> [Field; 3] {
        let when = match (self.when, self.deadline) {
            (When::Anytime | When::Someday, Some(deadline)) => When::On(deadline, None),
            (when, _) => when,
        };
        [Field::Title(self.title.clone()), Field::When(when), Field::State(self.state)]
    }

    /// Whether it is as near to `field` as a write can bring it. Things schedules nothing in the past.
    pub fn shows(&self, field: &Field, now: DateTime<Tz>) -> bool {
        let today = now.date_naive();
        match (field, self.when) {
            (Field::When(When::On(date, _)), When::On(start, _)) if *date < today => start <= today,
            (Field::When(When::On(date, time)), When::On(start, reminder)) => {
                let ahead = time.filter(|time| date.and_time(*time) > now.naive_local());
                *date == start && (ahead.is_none() || ahead == reminder)
            }
            (Field::When(wanted), when) if *wanted == when => true,
            _ => self.fields().contains(field),
        }
    }

    pub fn to_task(&self, now: DateTime<Tz>) -> Task {
        let mut task = Task {
            id: TaskId(0),
            title: String::new(),
            person: None,
            due: None,
            ring_at: None,
            reminder: false,
            repeat: None,
            state: State::Open,
            postponed: 0,
            quiet: None,
            // No chat asked for it, so it rings at home.
            address: Address::local(Platform::Cli),
            created_at: self.created_at.unwrap_or(now.to_utc()),
            closed_at: None,
        };
        self.fields().iter().for_each(|field| field.set(&mut task, self.closed_at, now));
        task
    }
}

impl Field {
    pub fn all_of(task: &Task, zone: Tz) -> [Self; 3] {
        let minute = |time: NaiveTime| NaiveTime::from_hms_opt(time.hour(), time.minute(), 0);
        let when = match task.due {
            Some(due) => When::On(due.date(zone), due.time(zone).and_then(minute)),
            None if task.quiet == Some(Quiet::Someday) => When::Someday,
            None => When::Anytime,
        };
        [Self::Title(one_line(&task.title)), Self::When(when), Self::State(task.state)]
    }

    pub fn set(&self, task: &mut Task, closed_at: Option<DateTime<Utc>>, now: DateTime<Tz>) {
        match *self {
            Self::Title(ref title) if title.is_empty() => {}
            Self::Title(ref title) => task.title.clone_from(title),
            Self::When(When::Someday) => task.apply(Change::Quieten(Quiet::Someday), now),
            Self::When(when) => {
                let due = match when {
                    When::On(date, Some(time)) => {
                        Some(Due::At(when::instant(date.and_time(time), now.timezone())))
                    }
                    When::On(date, None) => Some(Due::Day(date)),
                    When::Anytime | When::Someday => None,
                };
                task.quiet = None;
                task.set_due(due, now);
            }
            Self::State(State::Open) if task.state != State::Open => {
                (task.state, task.closed_at) = (State::Open, None);
                task.set_due(task.due, now);
            }
            Self::State(State::Open) => {}
            Self::State(_) if task.state != State::Open => {}
            Self::State(closed) => task.close(closed, closed_at.unwrap_or(now.to_utc())),
        }
    }
}

/// A title as both sides can hold it.
pub fn one_line(title: &str) -> String {
    let words = title.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    line.nfc().take(LONGEST_TITLE).collect::<String>().trim_end().to_owned()
}
