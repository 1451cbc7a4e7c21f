//! After downtime or sleep, one message: what was missed, what runs late, and what was skipped.

use anyhow::Result;
use chrono::{DateTime, Days, Utc};
use serde::{Deserialize, Serialize};

use super::nudges::buttons;
use super::tasks::checklist;
use super::timetable::{ROUTINES, routine_name};
use super::{Action, Context, Door};
use crate::chat::{Outcome, TaskId};
use crate::config::{Markdown, escape};
use crate::routines::{Outside, Sheet, events};
use crate::say;
use crate::tasks::{self, Change, State};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Back {
    /// When biseo was last known to be running.
    pub since: Option<DateTime<Utc>>,
    pub missed: Vec<TaskId>,
    /// Job names.
    pub late: Vec<String>,
    pub skipped: Vec<String>,
    outside: Option<Outside>,
}

impl Back {
    /// Routines that seldom speak are not missed.
    pub fn note(&mut self, job: &str, skipped: bool) {
        if ROUTINES.iter().all(|routine| routine.name != job || routine.speaks) {
            if skipped { &mut self.skipped } else { &mut self.late }.push(job.to_owned());
        }
    }

    pub fn is_worth_saying(&self) -> bool {
        !(self.missed.is_empty() && self.late.is_empty() && self.skipped.is_empty())
    }
}

impl Action for Back {
    const NAME: &'static str = "back";
    const DOORS: &'static [Door] = &[Door::Biseo, Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (words, desk, today) = (cx.wording, cx.desk(), cx.date());
        // A routine that follows shows the day itself, and must not overtake this.
        let shows_the_day = !self.late.iter().any(|job| ROUTINES.iter().any(|routine| routine.name == job));
        if self.outside.is_none() && shows_the_day {
            return cx.gather(today..today + Days::new(1), false, &self);
        }
        let (mut sheet, until) = (Sheet::default(), words.moment_briefly(cx.said_at.to_utc(), cx.now));
        sheet.lines.push(match self.since {
            Some(since) => say!(words, "back", since = words.moment_briefly(since, cx.now), until = until),
            None => say!(words, "back-at", until = until),
        });
        let missed = self
            .missed
            .iter()
            .filter_map(|id| tasks::get(cx.db, *id).transpose())
            .collect::<Result<Vec<_>>>()?;
        let missed: Vec<_> = missed.into_iter().filter(|task| task.state == State::Open).collect();
        sheet.lines.extend((!missed.is_empty()).then(|| say!(words, "back-missed", count = missed.len())));
        sheet.number(desk, &missed, usize::MAX);
        if let Some(Outside { agenda, .. }) = &self.outside {
            let ahead = events::on(agenda, today, words.zone)
                .into_iter()
                .filter(|event| !event.all_day && event.start >= cx.now);
            let ahead: Vec<String> = ahead.take(4).map(|event| desk.event_line(event).0).collect();
            sheet.lines.extend(
                (!ahead.is_empty())
                    .then(|| say!(words, "back-still-today", events = Markdown(ahead.join(", ")))),
            );
        }
        for (message, jobs) in [("back-skipped", &self.skipped), ("back-late", &self.late)] {
            let name =
                |job: &String| job.strip_prefix("prompt:").map_or_else(|| routine_name(cx, job).0, escape);
            let names = Markdown(jobs.iter().map(name).collect::<Vec<_>>().join(", "));
            sheet.lines.extend((!jobs.is_empty()).then(|| say!(words, message, names = names)));
        }
        let mut reply = checklist(cx, sheet);
        if let [only] = &missed[..] {
            reply.buttons = buttons(
                cx,
                only,
                &[
                    ("button-done", Change::Done),
                    ("button-in-an-hour", Change::InAnHour),
                    ("button-tomorrow", Change::Tomorrow),
                ],
            );
        }
        Ok(Outcome::Done(reply))
    }
}
