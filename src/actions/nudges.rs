//! A nudge about one follow-up, and the offer to let go of a task that keeps being put off.

use anyhow::Result;
use chrono::{Datelike, Days, Weekday};
use serde::{Deserialize, Serialize};

use super::sync::{Seen, Sync};
use super::tasks::ChangeTasks;
use super::{Action, Context, Door};
use crate::chat::{Button, Outcome, Reply};
use crate::routines::{Outside, events, nudges};
use crate::say;
use crate::tasks::{self, Change, Quiet, Task};
use crate::when::Due;

pub(super) const TOO_OFTEN: u32 = 3;

#[derive(Serialize, Deserialize)]
pub struct Nudges {
    outside: Option<Outside>,
}

impl Action for Nudges {
    const NAME: &'static str = "nudges";
    const DOORS: &'static [Door] = &[Door::Biseo, Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (words, today) = (cx.wording, cx.date());
        // The brief said that it would look again.
        if self.outside.is_none() && Seen::today(cx)?.is_some_and(|seen| seen.unsure) {
            cx.queue(Sync { due: Some(cx.now), outside: None }.call())?;
        }
        let open = tasks::open(cx.db, words.zone)?;
        let Some(task) = nudges::choose(
            &open,
            &nudges::history(cx.db)?,
            cx.now.with_timezone(&words.zone),
            &cx.world.config.routines,
        ) else {
            return Ok(Outcome::Silent("nothing is worth a nudge now"));
        };
        match &self.outside {
            None => return cx.gather(today..today + Days::new(1), false, &self),
            Some(outside) if events::in_a_meeting(&outside.agenda, cx.now) => {
                return Ok(Outcome::Silent("the owner is in a meeting"));
            }
            Some(_) => nudges::record(cx.db, task, cx.now)?,
        }
        if task.postponed >= TOO_OFTEN {
            return Ok(Outcome::Done(offer_to_drop(cx, task)));
        }
        let (message, done) = if nudges::is_awaited(task) {
            ("nudge-awaited", "button-got-it")
        } else {
            ("nudge-promised", "button-done")
        };
        let choices = [
            (done, Change::Done),
            ("button-ask-tomorrow", Change::Tomorrow),
            ("button-stop-asking", Change::Quieten(Quiet::NoNudges)),
        ];
        let reply = Reply::new(say!(words, message, task = cx.desk().listed(task)));
        Ok(Outcome::Done(Reply { buttons: buttons(cx, task, &choices), items: vec![Some(task.id)], ..reply }))
    }
}

pub(super) fn buttons(cx: &Context<'_>, task: &Task, choices: &[(&str, Change)]) -> Vec<Button> {
    choices
        .iter()
        .map(|(label, change)| cx.button(label, &ChangeTasks { changes: vec![(task.id, *change)] }))
        .collect()
}

pub(super) fn offer_to_drop(cx: &Context<'_>, task: &Task) -> Reply {
    let saturday = (1..=7)
        .map(|days| cx.today() + Days::new(days))
        .find(|day| day.weekday() == Weekday::Sat)
        .unwrap_or_default();
    let choices = [
        ("button-saturday", Change::To(Due::Day(saturday))),
        ("button-someday", Change::Quieten(Quiet::Someday)),
        ("button-drop", Change::Drop),
    ];
    let text = say!(
        cx.wording,
        if task.postponed >= TOO_OFTEN { "put-off" } else { "gone-stale" },
        title = &task.title,
        count = task.postponed
    );
    Reply { buttons: buttons(cx, task, &choices), items: vec![Some(task.id)], ..Reply::new(text) }
}
