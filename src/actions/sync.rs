//! `/sync`: what has changed since the brief, and nothing else.

use anyhow::Result;
use chrono::{DateTime, Days, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::tasks::checklist;
use super::{Action, Context, Door};
use crate::calendar::Event;
use crate::chat::{Outcome, TaskId};
use crate::routines::{Outside, Sheet, events};
use crate::say;
use crate::store::state;
use crate::tasks::{self, Task};

pub(super) const SEEN: &str = "routines.seen";

/// The day as the owner was last shown it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Seen {
    day: NaiveDate,
    events: Vec<Event>,
    tasks: Vec<TaskId>,
    /// A calendar could not be read, so it is worth looking again soon.
    pub unsure: bool,
}

impl Seen {
    pub fn today(cx: &Context<'_>) -> Result<Option<Self>> {
        Ok(state::get::<Self>(cx.db, SEEN)?.filter(|seen| seen.day == cx.date()))
    }

    pub fn save(cx: &Context<'_>, outside: &Outside) -> Result<()> {
        let events = events::on(&outside.agenda, cx.date(), cx.wording.zone).into_iter().cloned().collect();
        let tasks = due_by_today(cx)?.iter().map(|task| task.id).collect();
        state::set(
            cx.db,
            SEEN,
            &Self { day: cx.date(), events, tasks, unsure: !outside.agenda.troubles.is_empty() },
        )
    }
}

fn due_by_today(cx: &Context<'_>) -> Result<Vec<Task>> {
    let mut open = tasks::open(cx.db, cx.wording.zone)?;
    open.retain(|task| task.due_date(cx.wording.zone).is_some_and(|day| day <= cx.date()));
    Ok(open)
}

#[derive(Default, Serialize, Deserialize)]
pub struct Sync {
    /// Set when it runs on schedule, and so speaks only if there is news.
    pub due: Option<DateTime<Utc>>,
    pub outside: Option<Outside>,
}

impl Action for Sync {
    const NAME: &'static str = "sync";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button, Door::Biseo, Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (words, today, seen) = (cx.wording, cx.date(), Seen::today(cx)?);
        let has_sources = !cx.world.calendars.is_empty() || cx.world.things.is_some();
        let (outside, seen) = match (&self.outside, seen, self.due) {
            (_, None, Some(_)) => return Ok(Outcome::Silent("there was no brief today to compare with")),
            (_, _, Some(_)) if !has_sources => return Ok(Outcome::Silent("there is nothing to sync")),
            _ if !has_sources => return Ok(Outcome::done(say!(words, "sync-no-sources"))),
            (None, ..) => return cx.gather(today..today + Days::new(1), false, &self),
            (Some(outside), seen, _) => (outside, seen.unwrap_or_default()),
        };
        let (desk, mut sheet) = (cx.desk(), Sheet::default());
        sheet.lines = desk.event_changes(&seen.events, &outside.agenda, today);
        if !sheet.lines.is_empty() {
            sheet.lines.extend(desk.clashes(&events::on(&outside.agenda, today, words.zone)));
        }
        if cx.world.things.is_some() {
            let mut due = due_by_today(cx)?;
            let left = seen.tasks.iter().filter(|id| due.iter().all(|task| task.id != **id)).count();
            sheet.lines.extend(
                (left > 0 && self.due.is_none()).then(|| say!(words, "sync-tasks-left", count = left)),
            );
            // What the owner told biseo themselves is no news.
            due.retain(|task| !seen.tasks.contains(&task.id) && task.address.platform.is_local());
            sheet.lines.extend((!due.is_empty()).then(|| say!(words, "sync-tasks-new")));
            sheet.number(desk, &due, 8);
        }
        let troubles: Vec<String> =
            desk.calendar_troubles(&outside.agenda).into_iter().chain(outside.things.clone()).collect();
        Seen::save(cx, outside)?;
        match (sheet.lines.is_empty(), self.due) {
            (true, Some(_)) => return Ok(Outcome::Silent("nothing has changed since the brief")),
            (true, None) if troubles.is_empty() => sheet.lines.push(say!(words, "sync-nothing")),
            (true, None) => {}
            (false, _) => sheet.lines.insert(0, say!(words, "sync-opening")),
        }
        sheet.lines.extend(troubles);
        Ok(Outcome::Done(checklist(cx, sheet)))
    }
}
