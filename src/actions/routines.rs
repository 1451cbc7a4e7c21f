//! The brief, the wrap-up and the weekly review, on request or on schedule.

use anyhow::Result;
use chrono::{DateTime, Days, NaiveDate, TimeDelta, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::braindump::Sort;
use super::memory::LONGEST_ECHO;
use super::meta::NeverMind;
use super::tasks::checklist;
use super::{Action, Context, Door};
use crate::chat::{Awaited, Call, Outcome, Reply};
use crate::config::{Config, Mistake, shorten};
use crate::memory::{Entry, EntryId, Origin, Page, Write};
use crate::routines::{self, Desk, Sheet};
use crate::schedule::Job;
use crate::{say, when};

/// The routines that are not switched off. A late brief is stale by lunch; a late review keeps for a day.
pub fn routine_jobs(config: &Config) -> Result<Vec<Job>, Mistake> {
    let timings = &config.routines;
    let routines = [
        (Brief::NAME, &timings.brief, TimeDelta::hours(4)),
        (WrapUp::NAME, &timings.wrap_up, TimeDelta::hours(3)),
        (WeeklyReview::NAME, &timings.weekly_review, TimeDelta::hours(24)),
    ];
    let wanted = routines.into_iter().filter(|(_, timing, _)| !timing.trim().eq_ignore_ascii_case("off"));
    wanted
        .map(|(name, timing, grace)| {
            let mistake = |error| {
                config.source.mistake_at(&format!("routines.{name}"), format!("{error}. Or say \"off\""))
            };
            let call = Call { action: name.to_owned(), args: serde_json::json!({}) };
            Ok(Job { name: name.to_owned(), cron: timing.parse().map_err(mistake)?, grace, call })
        })
        .collect()
}

/// The owner's day at a glance.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Brief {}

impl Action for Brief {
    const NAME: &'static str = "brief";
    const DOORS: &'static [Door] = &[Door::Message, Door::Biseo, Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let sheet = routines::brief(fresh_desk(cx)?, cx.now.with_timezone(&cx.wording.zone).date_naive())?;
        Ok(Outcome::Done(checklist(cx, sheet)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct WrapUp {
    due: Option<DateTime<Utc>>,
}

impl Action for WrapUp {
    const NAME: &'static str = "wrap_up";
    const DOORS: &'static [Door] = &[Door::Message, Door::Biseo];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let day = day_of(cx, self.due);
        let sheet = routines::wrap_up(fresh_desk(cx)?, day)?;
        record(cx, &Page::Daily(day), &sheet);
        let until = when::end_of_day(day, cx.wording.zone);
        let awaits =
            Some(Awaited { call: Reflect { day, text: String::new() }.call(), until, only_as_reply: false });
        let buttons = vec![cx.button("button-skip", &NeverMind {})];
        Ok(Outcome::Done(Reply { awaits, buttons, ..checklist(cx, sheet) }))
    }
}

/// The answer to the wrap-up's question.
#[derive(Serialize, Deserialize)]
pub struct Reflect {
    day: NaiveDate,
    text: String,
}

impl Action for Reflect {
    const NAME: &'static str = "reflect";
    const DOORS: &'static [Door] = &[Door::Message];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        cx.write(Page::Daily(self.day), &self.text);
        let (day, text) = (cx.wording.date(self.day, cx.now), shorten(&self.text, LONGEST_ECHO));
        let reply = Reply::new(say!(cx.wording, "reflected", day = day, text = &*text));
        let reply = reply.with_button(Sort::offer(cx, &self.text));
        Ok(Outcome::Done(cx.undoable(reply, &say!(cx.wording, "change-reflected", text = &*text))?))
    }
}

#[derive(Serialize, Deserialize)]
pub struct WeeklyReview {
    due: Option<DateTime<Utc>>,
}

impl Action for WeeklyReview {
    const NAME: &'static str = "weekly_review";
    const DOORS: &'static [Door] = &[Door::Message, Door::Biseo];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let last = day_of(cx, self.due);
        let sheet = routines::weekly_review(fresh_desk(cx)?, last)?;
        // Filed under the ISO week that holds most of its seven days.
        record(cx, &Page::Weekly(last - Days::new(3)), &sheet);
        Ok(Outcome::Done(checklist(cx, sheet)))
    }
}

fn fresh_desk<'a>(cx: &Context<'a>) -> Result<Desk<'a>> {
    cx.world.memory.refresh(cx.db)?;
    Ok(cx.desk())
}

/// A run that is late is still about the day on which it was due.
fn day_of(cx: &Context<'_>, due: Option<DateTime<Utc>>) -> NaiveDate {
    due.map_or(cx.today(), |due| when::owner_day(due.with_timezone(&cx.wording.zone)))
}

/// A line's id comes from its page, so asking again adds only what is new.
fn record(cx: &mut Context<'_>, page: &Page, sheet: &Sheet) {
    for line in &sheet.record {
        let entry = Entry { id: EntryId::of(&page.path(), line), origin: Origin::Biseo, ..cx.entry(line) };
        cx.writes.push(Write::Add(page.clone(), entry));
    }
}
