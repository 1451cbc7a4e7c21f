//! The routines as jobs, and changing their times and sections by chat.

use anyhow::Result;
use chrono::{Datelike, TimeDelta, Timelike};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::undo::Step;
use super::{Action, Context, Door, World};
use crate::chat::{Call, Outcome, Reply};
use crate::config::{Config, Markdown, Mistake, Routines, Section};
use crate::routines::timetable::{ByChat, Instead};
use crate::schedule::{self, Cron, Job};
use crate::{say, when};

const OFF: &str = "off";

/// Its name is its key in the config, and its action's.
pub(super) struct Routine {
    pub name: &'static str,
    configured: fn(&Routines) -> &String,
    grace_hours: i64,
    /// Whether the owner would miss it.
    pub speaks: bool,
}

/// A late brief is stale by lunch; a late review keeps for a day.
#[rustfmt::skip]
pub(super) const ROUTINES: &[Routine] = &[
    Routine { name: "brief", configured: |it| &it.brief, grace_hours: 4, speaks: true },
    Routine { name: "wrap_up", configured: |it| &it.wrap_up, grace_hours: 3, speaks: true },
    Routine { name: "weekly_review", configured: |it| &it.weekly_review, grace_hours: 24, speaks: true },
    Routine { name: "sync", configured: |it| &it.sync, grace_hours: 2, speaks: false },
    Routine { name: "nudges", configured: |it| &it.nudges, grace_hours: 1, speaks: false },
    Routine { name: "tidy", configured: |it| &it.tidy, grace_hours: 12, speaks: false },
];

fn is_off(timing: &str) -> bool {
    timing.trim().eq_ignore_ascii_case(OFF)
}

pub fn check_routines(config: &Config) -> Result<(), Mistake> {
    for routine in ROUTINES {
        let timing = (routine.configured)(&config.routines);
        if let (Err(error), false) = (timing.parse::<Cron>(), is_off(timing)) {
            return Err(config
                .source
                .mistake_at(&format!("routines.{}", routine.name), format!("{error}. Or say \"off\"")));
        }
    }
    Ok(())
}

/// The routines that are not switched off.
pub fn routine_jobs(db: &Connection, world: &World) -> Result<Vec<Job>> {
    let by_chat = ByChat::load(db)?;
    let job = |routine: &Routine| {
        let cron = by_chat.timing(routine.name, (routine.configured)(&world.config.routines)).parse().ok()?;
        let (name, grace) = (routine.name.to_owned(), TimeDelta::hours(routine.grace_hours));
        Some(Job { call: Call { action: name.clone(), args: serde_json::json!({}) }, name, cron, grace })
    };
    let can_run = |routine: &&Routine| routine.name != super::tidy::Tidy::NAME || world.brain.is_some();
    Ok(ROUTINES.iter().filter(can_run).filter_map(job).collect())
}

pub(super) fn next_routines(cx: &Context<'_>) -> Result<Vec<String>> {
    let line = |job: &Job| {
        ROUTINES.iter().find(|routine| routine.name == job.name && routine.speaks)?;
        let next = cx.wording.moment(job.cron.next_after(cx.now, cx.wording.zone)?, cx.now);
        Some(say!(cx.wording, "next-routine", name = routine_name(cx, &job.name), when = next))
    };
    Ok(routine_jobs(cx.db, cx.world)?.iter().filter_map(line).collect())
}

pub(super) fn routine_name(cx: &Context<'_>, name: &str) -> Markdown {
    Markdown(say!(cx.wording, &format!("routine-{name}")))
}

pub(super) fn sections(cx: &Context<'_>) -> Result<Vec<Section>> {
    Ok(ByChat::load(cx.db)?.sections(&cx.world.config.routines.sections).clone())
}

pub(super) fn put(db: &Connection, by_chat: &ByChat) -> Result<()> {
    by_chat.save(db)?;
    // Any routine's due time will do to have them all looked at.
    schedule::reconsider(db, "routines")
}

/// Runs a routine now, beside its schedule. It speaks where it always does.
#[derive(Serialize, Deserialize)]
pub struct RunRoutine {
    pub name: String,
}

impl Action for RunRoutine {
    const NAME: &'static str = "run_routine";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let Some(job) = routine_jobs(cx.db, cx.world)?.into_iter().find(|job| job.name == self.name) else {
            return Ok(Outcome::failed(say!(cx.wording, "job-unknown", name = &self.name)));
        };
        cx.queue_at(
            cx.world.reach(cx.db)?.or_home(&cx.caller.address).unwrap_or(&cx.caller.address),
            job.call,
        )?;
        Ok(Outcome::done(say!(cx.wording, "job-running", name = routine_name(cx, &job.name))))
    }
}

/// Change a routine's time or the brief's sections.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct SetRoutine {
    /// "brief weekdays 8am", "wrap-up off", "nudges on", "weather off".
    #[serde(default)]
    text: String,
}

impl Action for SetRoutine {
    const NAME: &'static str = "routine";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button, Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (words, before) = (cx.wording, ByChat::load(cx.db)?);
        let Some((name, rest)) = crate::routing::named_routine(&self.text) else {
            let mut lines = next_routines(cx)?;
            lines.push(say!(words, "routine-usage"));
            return Ok(if self.text.is_empty() {
                Outcome::done(lines.join("\n"))
            } else {
                Outcome::failed(lines.join("\n"))
            });
        };
        let (mut after, switch) = (before.clone(), crate::routing::switch(rest));
        let text = match (
            ROUTINES.iter().find(|routine| routine.name == name),
            serde_json::from_value::<Section>(name.into()),
            switch,
        ) {
            (Some(routine), ..) => {
                let (of, usual) = (
                    (routine.configured)(&cx.world.config.routines),
                    (routine.configured)(&Routines::default()).clone(),
                );
                let current = [before.timing(name, of), of, &usual]
                    .into_iter()
                    .find(|timing| !is_off(timing))
                    .unwrap_or(&usual);
                let chosen = switch
                    .map(|on| if on { current.clone() } else { OFF.to_owned() })
                    .or_else(|| retimed(cx, current, rest));
                let Some(chosen) = chosen else { return Ok(Outcome::failed(say!(words, "routine-usage"))) };
                let next = chosen
                    .parse::<Cron>()
                    .ok()
                    .map(|cron| cron.runs_after(cx.now, words.zone).take(2).collect::<Vec<_>>());
                after.timings.insert(name.to_owned(), Instead { of: of.clone(), chosen });
                match next.as_deref() {
                    Some([first, second]) => {
                        let (first, second) = (words.moment(*first, cx.now), words.moment(*second, cx.now));
                        say!(
                            words,
                            "routine-set",
                            name = routine_name(cx, name),
                            first = first,
                            second = second
                        )
                    }
                    _ => say!(words, "routine-off", name = routine_name(cx, name)),
                }
            }
            (None, Ok(section), Some(on)) => {
                let mut chosen = sections(cx)?;
                chosen.retain(|known| *known != section);
                chosen.extend(on.then_some(section));
                after.sections = Some(Instead { of: cx.world.config.routines.sections.clone(), chosen });
                say!(words, if on { "section-on" } else { "section-off" })
            }
            _ => return Ok(Outcome::failed(say!(words, "routine-usage"))),
        };
        put(cx.db, &after)?;
        cx.undo.push(Step::RestoreRoutines(before));
        Ok(Outcome::Done(cx.undoable(Reply::new(text), &say!(words, "change-routines"))?))
    }
}

/// Cron for new words. A time alone keeps the days, and an hour with no am or pm stays in the same half of the day.
/// Twelve is noon or midnight, whichever is nearer.
fn retimed(cx: &Context<'_>, current: &str, words: &str) -> Option<String> {
    if let Ok(cron) = words.parse::<Cron>() {
        return Some(cron.to_string());
    }
    let (zone, [minute, hour, day, month, weekday]) =
        (cx.wording.zone, current.split_whitespace().collect::<Vec<_>>().try_into().ok()?);
    let reading = when::read(words, cx.said_at)?;
    let time = reading.due.time(zone).filter(|_| {
        words.contains(|letter: char| letter.is_ascii_digit() || letter == '시') || words.contains("noon")
    });
    let (minute, hour) = time.map_or((minute.to_owned(), hour.to_owned()), |time| {
        let usual = hour.parse::<u32>().ok().filter(|_| !crate::routing::says_half_of_day(words));
        let hour = match (usual, time.hour() % 12) {
            (None, _) => time.hour(),
            (Some(6..18), 0) => 12,
            (Some(_), 0) => 0,
            (Some(usual), hour) => hour + usual / 12 * 12,
        };
        (time.minute().to_string(), hour.to_string())
    });
    let days = match reading.repeat {
        Some(cron) => cron.splitn(3, ' ').last()?.to_owned(),
        // A weekly routine's new day.
        None if weekday.parse::<u8>().is_ok()
            && when::read(&format!("every {words}"), cx.said_at).is_some_and(|it| it.repeat.is_some()) =>
        {
            format!("{day} {month} {}", reading.due.date(zone).weekday().num_days_from_sunday())
        }
        None => time.map(|_| format!("{day} {month} {weekday}"))?,
    };
    Some(format!("{minute} {hour} {days}"))
}
