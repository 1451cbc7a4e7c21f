//! What a run starts with: its launch, its session, and all that it is told besides its prompt.

use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{Days, TimeDelta};
use rusqlite::Connection;

use super::Pipeline;
use crate::actions::{Action, Spawn};
use crate::agents::claude::{self, Input, Launch, Session};
use crate::agents::runs::{self, Run};
use crate::agents::{Brain, Errand, Halt, Kind, briefing, questions, sessions};
use crate::channels::markup;
use crate::chat::{Event, ReplyId};
use crate::config::shorten;
use crate::hooks::stop_enforcer::MOST_ATTEMPTS;
use crate::memory::View;
use crate::routing::registry::Target;
use crate::store::{inbox, outbox};
use crate::{actions, when};

/// How long a chat's model may say nothing before it counts as hung.
const CHAT_SILENCE: Duration = Duration::from_secs(120);
const RECENT_REPLIES: u32 = 8;

/// All that a run needs, gathered in one visit to the database.
pub(super) struct Setup {
    pub event: Event,
    pub launch: Launch,
    /// How a process would start, if one has to.
    pub session: Session,
    pub had_turns: bool,
    pub input: Input,
    /// The memory index, and what to call it. It is no part of `launch`, so that a change to it restarts nothing.
    pub index: (String, String),
    /// The input's text for a process that has an older index.
    pub with_index: String,
    pub seen: ReplyId,
}

impl Pipeline {
    /// A [`Halt`] among the errors is why the run must not start.
    pub(super) fn set_up(&self, db: &Connection, run: &Run) -> Result<Setup> {
        let (errand, now) = (&run.errand, self.world.clock.now().with_timezone(&self.world.wording.zone));
        let brain = self.brain()?;
        match run {
            Run { stopping: true, .. } => return Err(Halt::Stopped.into()),
            Run { used_tool: true, .. } | Run { attempts: MOST_ATTEMPTS.., .. } => {
                return Err(Halt::Interrupted.into());
            }
            _ => runs::begin(db, run.id, now.to_utc())?,
        }
        let mut launch = brain.launch(errand, actions::offered_tools(&self.world, brain, errand))?;
        if !errand.access.guest {
            launch.allow.extend(questions::allowed(db, &launch.cwd)?);
        }
        if errand.unattended {
            let (_, spent) =
                runs::spent_since(db, when::end_of_day(when::owner_day(now) - Days::new(1), now.timezone()))?;
            launch.max_budget_usd = Some(
                Some(brain.limits.daily_budget_usd - spent)
                    .filter(|left| *left > 0.0)
                    .ok_or(Halt::NoBudget)?,
            );
        }
        let (stored, event) =
            (sessions::get(db, run.session)?, inbox::get(db, run.event)?.context("its event is gone")?);
        let forked =
            errand.fork_of.map(|from| sessions::get(db, from)).transpose()?.and_then(|from| from.transcript);
        let id = stored.transcript.clone().unwrap_or_else(claude::SessionId::new);
        sessions::set_transcript(db, run.session, &id)?;
        let session = match (&stored.transcript, forked) {
            _ if errand.kind == Kind::Helper => Session::Throwaway,
            (Some(_), _) => Session::Resume(id),
            (None, Some(from)) => {
                if let Some(Some(last)) =
                    errand.fork_of.map(|it| runs::last_of_session(db, it)).transpose()?
                {
                    brain.share_session(&from, &last.errand.access, &errand.access)?;
                }
                Session::Fork { from, id }
            }
            (None, None) => Session::New(id),
        };
        let mut known = Vec::new();
        if launch.tools.iter().any(|tool| tool.name == Spawn::NAME) {
            launch.instructions.add(&self.colleagues(brain, errand));
        }
        if errand.kind == Kind::Turn {
            launch.silence_limit = CHAT_SILENCE;
        }
        // Nothing of the owner's is told to a guest's agent.
        if errand.kind == Kind::Turn && !errand.access.guest {
            known.extend(self.said_meanwhile(db, &event, &stored)?);
            known.extend(
                event.receipt.remembered.iter().map(|it| (briefing::REMEMBERED.to_owned(), it.clone())),
            );
            // Exchanges in a session that has had no turn were carried over from the one before.
            for carried in runs::exchanges(db, stored.id, if stored.turns == 0 { RECENT_REPLIES } else { 0 })?
            {
                let text = format!("Owner: {}\nYou: {}", carried.asked, shorten(&carried.answered, 4000));
                known.push((briefing::CARRIED_OVER.to_owned(), text));
            }
        }
        let view =
            if errand.may_recall() { self.world.memory.view(db, &errand.prompt)? } else { View::default() };
        known.extend(
            (!view.passages.is_empty())
                .then(|| ("memory, passages that may bear on this".to_owned(), view.passages)),
        );
        let index =
            (format!("MEMORY.md as of {}, in place of any older copy", now.format("%F %R")), view.index);
        let with_index = briefing::compose(errand, &[std::slice::from_ref(&index), &known].concat(), now);
        let input = Input {
            text: briefing::compose(errand, &known, now),
            files: brain.receive(errand)?,
            command: errand.command,
        };
        Ok(Setup {
            event,
            launch,
            session,
            had_turns: stored.turns > 0,
            input,
            index,
            with_index,
            seen: outbox::newest(db)?,
        })
    }

    pub(super) fn brain(&self) -> Result<&Brain, Halt> {
        self.world.brain.as_ref().ok_or_else(|| Halt::Setup("there is no [claude] in config.toml".to_owned()))
    }

    /// Whom an agent can hand work to.
    fn colleagues(&self, brain: &Brain, errand: &Errand) -> String {
        let (registry, staff) = (self.world.registry.get(), brain.staff.get());
        let projects = registry
            .routes()
            .iter()
            .filter(|route| {
                !matches!(route.target, Target::Action(_)) && errand.access.may_spawn(&route.name)
            })
            .take(60)
            .map(|route| {
                let commands: Vec<String> =
                    route.commands.iter().take(12).map(|command| format!("/{command}")).collect();
                format!(
                    "- {}: {} {}",
                    route.name,
                    shorten(route.description.as_deref().unwrap_or_default(), 120),
                    commands.join(" ")
                )
            });
        let agents = staff
            .for_hire()
            .filter(|(name, _)| *name != errand.agent && errand.access.may_spawn(name))
            .map(|(name, profile)| format!("- {name}: {}", shorten(&profile.purpose, 120)));
        briefing::colleagues(&projects.chain(agents).collect::<Vec<_>>())
    }

    /// What was delivered to the chat from outside its session, so that "yes" means something.
    fn said_meanwhile(
        &self,
        db: &Connection,
        event: &Event,
        session: &sessions::Session,
    ) -> Result<Vec<(String, String)>> {
        let mut known = Vec::new();
        for letter in outbox::said_since(db, &event.caller.address, session.seen, RECENT_REPLIES)? {
            let author = letter.reply.author.and_then(|run| runs::get(db, run).ok());
            let is_stale = event.sent_at - letter.created_at > TimeDelta::days(7);
            if is_stale
                || author
                    .as_ref()
                    .is_some_and(|run| run.session == session.id || run.errand.kind == Kind::Turn)
            {
                continue;
            }
            let at = letter.created_at.with_timezone(&self.world.wording.zone).format("%a %H:%M");
            let from = match (&letter.placement, author) {
                (outbox::Placement::Noted, _) => {
                    format!("a scheduled note for you, {at}; the owner has not seen it")
                }
                (_, Some(run)) => format!("run {}, shown to the owner {at}", run.id),
                (_, None) => format!("biseo, shown to the owner {at}"),
            };
            let tasks = letter
                .reply
                .items
                .iter()
                .zip(1..)
                .filter_map(|(task, line)| Some(format!("\n(line {line} is task {})", (*task)?)));
            known.push((
                from,
                shorten(&markup::plain(&letter.reply.text), 1500).into_owned() + &tasks.collect::<String>(),
            ));
        }
        Ok(known)
    }
}
