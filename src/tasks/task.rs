//! One task, and how it changes. Knows nothing of storage.

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::chat::{Address, TaskId};
use crate::schedule::Cron;
use crate::sorting::Item;
use crate::when::{self, Due};

const MORNING: TimeDelta = TimeDelta::hours(9);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    pub person: Option<String>,
    pub due: Option<Due>,
    /// When its reminder next fires. A task that is due at a time has one until it has rung.
    pub ring_at: Option<DateTime<Utc>>,
    /// The owner asked to be reminded, so even a whole day rings, in the morning.
    pub reminder: bool,
    /// Five-field cron.
    pub repeat: Option<String>,
    pub state: State,
    pub postponed: u32,
    pub quiet: Option<Quiet>,
    /// Where it was asked for, and so where it rings.
    pub address: Address,
    pub created_at: DateTime<Utc>,
    pub closed_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    Done,
    Dropped,
}

/// How far biseo keeps from bringing a task up. Giving it a date ends that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quiet {
    NoNudges,
    /// It is in no routine either.
    Someday,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Done,
    Drop,
    /// Counted from when it is asked for, not from when the button was made.
    Tomorrow,
    /// A day keeps the task's time of day.
    To(Due),
    InAnHour,
    Quieten(Quiet),
}

impl Task {
    /// Its id is given when it is added.
    pub fn new(item: &Item, address: Address, now: DateTime<Utc>) -> Self {
        Self {
            id: TaskId(0),
            title: item.title.clone(),
            person: item.person.clone(),
            due: item.due,
            ring_at: ring_time(item.due, now),
            reminder: false,
            repeat: item.repeat.clone(),
            state: State::Open,
            postponed: 0,
            quiet: None,
            address,
            created_at: now,
            closed_at: None,
        }
    }

    pub fn due_date(&self, zone: Tz) -> Option<NaiveDate> {
        self.due.map(|due| due.date(zone))
    }

    /// Finishing a repeating task moves it on to its next time.
    pub fn apply(&mut self, change: Change, now: DateTime<Tz>) {
        let (zone, instant) = (now.timezone(), now.to_utc());
        let moved_to = match change {
            Change::Tomorrow => Due::Day(when::owner_day(now) + chrono::Days::new(1)),
            Change::To(due) => due,
            Change::InAnHour => Due::At(instant + TimeDelta::hours(1)),
            Change::Quieten(quiet) => {
                if quiet == Quiet::Someday {
                    (self.due, self.ring_at, self.repeat, self.postponed) = (None, None, None, 0);
                }
                self.quiet = Some(quiet);
                return;
            }
            Change::Done | Change::Drop => {
                let after = ring_time(self.due, instant).unwrap_or(instant);
                match self.repeat_after(after, zone).filter(|_| change == Change::Done) {
                    Some(next) => {
                        (self.due, self.ring_at, self.postponed) = (Some(Due::At(next)), Some(next), 0)
                    }
                    None => {
                        self.close(if change == Change::Done { State::Done } else { State::Dropped }, instant)
                    }
                }
                return;
            }
        };
        let due = match (moved_to, self.due.and_then(|due| due.time(zone))) {
            (Due::Day(date), Some(time)) => Due::At(when::instant(date.and_time(time), zone)),
            (due, _) => due,
        };
        if self.due_date(zone).is_some_and(|date| date < due.date(zone)) {
            self.postponed += 1;
        }
        self.quiet = None;
        self.set_due(Some(due), now);
    }

    pub fn set_due(&mut self, due: Option<Due>, now: DateTime<Tz>) {
        let morning = due.filter(|due| self.reminder && matches!(due, Due::Day(_))).map(|due| {
            let zone = now.timezone();
            when::instant(due.date(zone).and_time(NaiveTime::MIN) + MORNING, zone)
        });
        self.due = morning.filter(|at| *at > now).map(Due::At).or(due);
        let repeat = || self.repeat_after(now.to_utc(), now.timezone());
        self.ring_at = ring_time(self.due, now.to_utc()).or_else(repeat);
    }

    pub fn close(&mut self, state: State, now: DateTime<Utc>) {
        (self.state, self.closed_at) = (state, Some(now));
    }

    /// Its reminder fires now. Of a repeating one's missed times, only the last counts.
    pub fn ring(&mut self, now: DateTime<Utc>, zone: Tz) {
        let Some(first) = self.ring_at else { return };
        let last =
            self.cron().and_then(|cron| cron.runs_after(first, zone).take_while(|at| *at <= now).last());
        self.due = Some(Due::At(last.unwrap_or(first)));
        self.ring_at = self.repeat_after(now, zone);
    }

    fn repeat_after(&self, after: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        self.cron()?.next_after(after, zone)
    }

    fn cron(&self) -> Option<Cron> {
        self.repeat.as_ref()?.parse().ok()
    }
}

fn ring_time(due: Option<Due>, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
    match due {
        Some(Due::At(at)) if at > now => Some(at),
        _ => None,
    }
}
