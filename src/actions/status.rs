//! How biseo is doing.

use anyhow::Result;
use chrono::{DateTime, Days, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::timetable::next_routines;
use super::{Action, Context, Door};
use crate::agents::runs;
use crate::channels::markup;
use crate::chat::{Health, Outcome, Platform, Problem, Reply};
use crate::config::{Markdown, Wording};
use crate::store::{effects, inbox, outbox};
use crate::{say, tasks, when};

#[derive(Serialize, Deserialize)]
pub struct Status {}

impl Action for Status {
    const NAME: &'static str = "status";
    const DOORS: &'static [Door] = &[Door::Message, Door::Cli, Door::Http];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (world, words, now) = (cx.world, cx.wording, cx.now);
        let running = !world.channels.is_empty();
        let version = Markdown(env!("CARGO_PKG_VERSION").to_owned());
        let opening = if running { "status-running" } else { "status-stopped" };
        let mut lines =
            vec![say!(words, opening, version = version, since = words.moment(world.started_at, now))];

        let (owners, mut unsent, mut channels) = (world.roster(cx.db)?.owners, 0, Vec::new());
        for (platform, health) in world.channels.iter().filter(|(platform, _)| !platform.is_local()) {
            let (health, paired) = (health.borrow().clone(), owners.iter().any(|(on, _)| on == platform));
            unsent += outbox::count_pending(cx.db, *platform)?;
            lines.push(if paired || health.problem.is_some() || health.is_deaf(now) {
                explain_health(words, *platform, &health, now)
            } else {
                say!(words, "status-unpaired", platform = platform.to_string())
            });
            let problem =
                health.problem.map(|it| markup::printed(&explain_problem(words, *platform, &it, now)));
            channels.push(serde_json::json!({
                "platform": platform, "bot": health.bot, "paired": paired, "last_heard": health.last_heard,
                "problem": problem,
            }));
        }

        let voice_ready = world.voice.is_ready();
        lines.push(say!(words, if voice_ready { "status-voice-ready" } else { "status-voice-missing" }));
        let (spent, unattended) =
            runs::spent_since(cx.db, when::end_of_day(cx.today() - Days::new(1), words.zone))?;
        let working: Vec<String> = runs::open(cx.db)?.into_iter().map(|run| run.errand.label).collect();
        lines.push(match &world.brain {
            None => say!(words, "status-no-claude"),
            Some(brain) => {
                let [spent, unattended, budget] =
                    [spent, unattended, brain.limits.daily_budget_usd].map(|dollars| format!("{dollars:.2}"));
                say!(words, "status-spent", spent = spent, unattended = unattended, budget = budget)
            }
        });
        lines.extend(cx.standing_trouble()?);
        lines
            .extend((!working.is_empty()).then(|| say!(words, "status-working", names = working.join(", "))));
        let open_tasks = tasks::open(cx.db, words.zone)?.len();
        lines.push(say!(words, "status-tasks", count = open_tasks));
        // The question itself is an open event, unless it came by the CLI.
        let waiting = inbox::count_open(cx.db)?.saturating_sub(u32::from(cx.event.is_some()));
        let (unwritten, undelivered) =
            (effects::count(cx.db)?, outbox::count_undelivered(cx.db, now - TimeDelta::days(7))?);
        let queues = [
            ("status-waiting", waiting),
            ("status-unsent", unsent),
            ("status-unwritten", unwritten),
            ("status-undelivered", undelivered),
        ];
        lines.extend(
            queues
                .iter()
                .filter(|(_, count)| *count > 0)
                .map(|(message, count)| say!(words, message, count = *count)),
        );
        if running {
            lines.extend(next_routines(cx)?);
        }
        lines.push(say!(words, "status-zone", zone = words.zone.name()));
        Ok(Outcome::Done(Reply::new(lines.join("\n")).with_data(serde_json::json!({
            "running": running, "channels": channels, "voice_ready": voice_ready, "open_tasks": open_tasks,
            "spent_today_usd": spent, "working": working,
            "waiting": waiting, "unsent": unsent, "unwritten": unwritten, "undelivered": undelivered,
        }))))
    }
}

/// How a channel is doing and when it last heard from its platform, as Markdown.
pub fn explain_health(words: &Wording, platform: Platform, health: &Health, now: DateTime<Utc>) -> String {
    let (name, heard) = (platform.to_string(), health.last_heard.map(|at| words.moment(at, now)));
    match (health.problem.as_ref().map(|problem| explain_problem(words, platform, problem, now)), heard) {
        (Some(problem), None) => problem,
        (Some(problem), Some(heard)) => {
            say!(words, "status-troubled", problem = Markdown(problem), heard = heard)
        }
        (None, None) => say!(words, "status-connecting", platform = name),
        (None, Some(heard)) if health.is_deaf(now) => {
            say!(words, "status-silent", platform = name, heard = heard)
        }
        (None, Some(heard)) => say!(words, "status-connected", platform = name, heard = heard),
    }
}

/// Why a single check of a channel failed, after which nothing is still trying.
pub fn explain_refusal(words: &Wording, platform: Platform, problem: &Problem, now: DateTime<Utc>) -> String {
    match problem {
        Problem::Unreachable(why) => {
            say!(words, "problem-unanswered", platform = platform.to_string(), why = why)
        }
        _ => explain_problem(words, platform, problem, now),
    }
}

/// What is wrong with a channel and what to do about it, as Markdown.
pub fn explain_problem(words: &Wording, platform: Platform, problem: &Problem, now: DateTime<Utc>) -> String {
    let name = platform.to_string();
    match problem {
        Problem::WrongToken if platform == Platform::Discord => say!(words, "problem-discord-token"),
        Problem::WrongToken => say!(words, "problem-telegram-token"),
        Problem::MissingIntent => say!(words, "problem-intent"),
        Problem::SecondPoller => say!(words, "problem-second-poller"),
        Problem::Webhook => say!(words, "problem-webhook"),
        Problem::LoginsSpaced { until } => say!(words, "problem-logins", until = words.moment(*until, now)),
        Problem::NoImsg => say!(words, "problem-no-imsg"),
        Problem::NoDiskAccess => say!(words, "problem-disk-access"),
        Problem::NoAutomation => say!(words, "problem-automation"),
        Problem::Unreachable(why) => say!(words, "problem-unreachable", platform = name, why = why),
        Problem::CannotStore(why) => say!(words, "problem-cannot-store", platform = name, why = why),
    }
}
