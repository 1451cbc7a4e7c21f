//! What biseo says first. Code gathers the facts and lays them out; the actions add the buttons.

mod brief;
pub mod chart;
pub mod events;
pub mod nudges;
mod outlook;
pub mod timetable;
mod weekly_review;
mod wrap_up;

use std::ops::Range;

use anyhow::Result;
use chrono::{DateTime, Days, NaiveDate, Utc};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

pub use brief::brief;
pub use outlook::outlook_lines;
pub use weekly_review::{Review, weekly_review};
pub use wrap_up::wrap_up;

use crate::calendar::Agenda;
use crate::chat::TaskId;
use crate::config::{Markdown, Section, Wording, escape, shorten};
use crate::feeds::Outlook;
use crate::memory::Memory;
use crate::tasks::{self, Quiet, Task};
use crate::{say, when};

/// As many numbered lines as fit a phone's screen beside the rest.
const MOST_LINES: usize = 8;
const LONGEST_TITLE: usize = 200;

/// What a routine is made from.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    pub db: &'a Connection,
    pub wording: &'a Wording,
    pub now: DateTime<Utc>,
    /// None with no calendar.
    pub first_calendar: Option<&'a str>,
}

/// What was fetched for a routine.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outside {
    pub agenda: Agenda,
    pub outlook: Outlook,
    /// What is wrong with Things, as Markdown.
    pub things: Option<String>,
}

#[derive(Debug, Default)]
pub struct Sheet {
    /// Markdown.
    pub lines: Vec<String>,
    /// The tasks that it numbers.
    pub numbered: Vec<TaskId>,
    /// Plain lines for the routine's page in memory.
    pub record: Vec<String>,
}

impl Sheet {
    /// Numbers at most `most` tasks, going on from those before, and counts the rest.
    pub fn number(&mut self, desk: Desk<'_>, tasks: &[Task], most: usize) {
        for task in tasks.iter().take(most) {
            self.numbered.push(task.id);
            self.lines.push(format!("{}. {}", self.numbered.len(), desk.listed(task).0));
        }
        if let Some(count @ 1..) = tasks.len().checked_sub(most) {
            self.lines.push(say!(desk.wording, "more-tasks", count = count));
        }
    }
}

impl Desk<'_> {
    /// A task's title, with its date spelled out.
    pub fn task_line(&self, task: &Task) -> Markdown {
        self.line(task, task.due.map(|due| self.wording.due(due, self.now)))
    }

    /// Shorter, for a list of tasks whose dates the owner has already seen.
    pub fn listed(&self, task: &Task) -> Markdown {
        let waited = nudges::days_waiting(task, self.now, self.wording.zone)
            .map(|day| say!(self.wording, "waiting-day", day = day));
        let someday = (task.quiet == Some(Quiet::Someday)).then(|| say!(self.wording, "someday"));
        self.line(
            task,
            task.due.map(|due| self.wording.due_briefly(due, self.now)).or(waited.or(someday).map(Markdown)),
        )
    }

    /// The open tasks that routines speak of.
    fn current_tasks(&self) -> Result<Vec<Task>> {
        let mut open = tasks::open(self.db, self.wording.zone)?;
        open.retain(|task| task.quiet != Some(Quiet::Someday));
        Ok(open)
    }

    fn line(&self, task: &Task, due: Option<Markdown>) -> Markdown {
        let mut parts = vec![escape(&shorten(&task.title, LONGEST_TITLE))];
        parts.extend(due.map(|due| due.0));
        parts.extend(task.repeat.as_ref().map(|_| say!(self.wording, "repeats")));
        Markdown(parts.join(" · "))
    }

    /// From one morning to a later one, as the owner lives them.
    fn span(&self, first: NaiveDate, last: NaiveDate) -> Range<DateTime<Utc>> {
        when::end_of_day(first - Days::new(1), self.wording.zone)..when::end_of_day(last, self.wording.zone)
    }

    /// One line for each kind of lasting note made on these days: the newest, and how many more.
    fn noted(&self, first: NaiveDate, last: NaiveDate) -> Result<Vec<Noted>> {
        let shelves = [
            ("noted-decisions", "wiki/decisions"),
            ("noted-ideas", "wiki/ideas"),
            ("noted-people", "wiki/people/"),
            ("noted-facts", "wiki/facts"),
        ];
        let mut noted = Vec::new();
        for (label, under) in shelves {
            let found = Memory::between(self.db, under, first..=last, u32::MAX)?;
            let Some(newest) = found.first() else { continue };
            let (label, text) = (say!(self.wording, label), shorten(&newest.snippet, 80));
            noted.push(Noted {
                line: say!(
                    self.wording,
                    "noted",
                    label = Markdown(label.clone()),
                    text = &*text,
                    more = found.len() - 1
                ),
                all: found.iter().rev().map(|found| format!("{label} · {}", found.snippet)).collect(),
            });
        }
        Ok(noted)
    }
}

struct Noted {
    line: String,
    all: Vec<String>,
}
