//! One run, from its process starting to its result being stored.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{Days, TimeDelta};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use rusqlite::Connection;
use tokio_util::sync::CancellationToken;

use super::Pipeline;
use super::requests::{Owed, Requests};
use crate::actions::{Action, Spawn, Yield};
use crate::agents::claude::{self, Failure, Input, Launch, Process, Session, TurnEvent, Usage};
use crate::agents::runs::{self, Run};
use crate::agents::{Brain, Errand, Halt, Kind, Said, briefing, questions, sessions};
use crate::chat::{Event, ReplyId};
use crate::config::shorten;
use crate::hooks::stop_enforcer::MOST_ATTEMPTS;
use crate::memory::View;
use crate::routing::registry::Target;
use crate::store::{self, inbox, outbox};
use crate::{actions, when};

const HELPER_TIMEOUT: Duration = Duration::from_secs(45);
/// How long a chat's model may say nothing before it counts as hung.
const CHAT_SILENCE: Duration = Duration::from_secs(120);
const RECENT_REPLIES: u32 = 8;
/// How many times the owner's hooks can send an agent back in one turn.
const MOST_OBJECTIONS: u32 = 3;

/// A process between turns, and what it was started with.
pub(super) struct Warm {
    pub process: Process,
    launch: Launch,
    /// The memory index as it last saw it.
    index: String,
}

/// All that a run needs, gathered in one visit to the database.
struct Setup {
    event: Event,
    launch: Launch,
    /// How a process would start, if one has to.
    session: Session,
    had_turns: bool,
    input: Input,
    /// The memory index, and what to call it. It is no part of `launch`, so that a change to it restarts nothing.
    index: (String, String),
    /// The input's text for a process that has an older index.
    with_index: String,
    seen: ReplyId,
}

impl Pipeline {
    /// Returns the process if it is worth keeping.
    pub(super) async fn conduct(
        self: Arc<Self>,
        run: Run,
        mut warm: Option<Warm>,
        stop: CancellationToken,
    ) -> Option<Warm> {
        tracing::info!("run {} ({}) starts", run.id, run.errand.label);
        let (mut usage, mut seen) = (Usage::default(), None);
        let result = async {
            let begun = run.clone();
            let setup =
                self.with_db(move |pipeline, db| store::jot(db, |db| pipeline.set_up(db, &begun))).await;
            let mut setup = setup.map_err(|error| {
                error.downcast().unwrap_or_else(|error| Halt::Setup(format!("{error:#}")))
            })?;
            let mut result = self.take_turn(&run, &setup, &mut warm, &mut usage, &stop).await;
            if result == Err(Halt::Claude(Failure::SessionGone)) {
                let (session, transcript) = (run.session, claude::SessionId::new());
                setup.session = Session::New(transcript.clone());
                self.insist(move |_, db| sessions::set_transcript(db, session, &transcript)).await;
                result = self.take_turn(&run, &setup, &mut warm, &mut usage, &stop).await;
                result = result.map(|said| Said { began_afresh: setup.had_turns, ..said });
            }
            if let (Ok(said), Kind::Turn, false) = (&mut result, run.errand.kind, run.errand.access.guest) {
                self.satisfy_hooks(&run, &mut setup, said, &mut warm, &mut usage, &stop).await?;
            }
            seen = result.is_ok().then_some(setup.seen);
            result
        };
        let result = result.await;
        if let Err(halt) = &result {
            tracing::info!("run {} ({}) gave no answer: {halt:?}", run.id, run.errand.label);
        }
        let mut warm = warm.filter(|warm| warm.process.is_alive());
        // Its session may be resumed as soon as the run has ended.
        if let Some(done) = warm.take_if(|_| run.errand.kind.is_background()) {
            done.process.close().await;
        }
        let keeps_warm = run.errand.kind == Kind::Turn;
        self.insist(move |pipeline, db| {
            let now = pipeline.world.clock.now();
            for question in questions::unanswered(db, run.id)? {
                if let Ok(at) = pipeline.asks_at(db, &run) {
                    actions::lapse_question(db, &pipeline.world, question, &at)?;
                }
            }
            seen.map_or(Ok(()), |seen| sessions::took_turn(db, run.session, seen, now))?;
            runs::end(db, &run, &result, &usage, now)
        })
        .await;
        warm.filter(|_| keeps_warm)
    }

    /// Shows an answer to the owner's hooks, and has the agent go on while they object.
    async fn satisfy_hooks(
        self: &Arc<Self>,
        run: &Run,
        setup: &mut Setup,
        said: &mut Said,
        warm: &mut Option<Warm>,
        usage: &mut Usage,
        stop: &CancellationToken,
    ) -> Result<(), Halt> {
        for round in 0..=MOST_OBJECTIONS {
            let review = stop.run_until_cancelled(self.review(&setup.event, &said.text, round > 0));
            let review = review.await.ok_or(Halt::Stopped)?;
            said.text = review.answer.unwrap_or(std::mem::take(&mut said.text));
            if review.objections.is_empty() || round == MOST_OBJECTIONS {
                break;
            }
            if let Session::New(id) = &setup.session {
                setup.session = Session::Resume(id.clone());
            }
            let text = format!("{}\n{}", briefing::SENT_BACK, review.objections.join("\n"));
            setup.input = Input { text, files: Vec::new(), command: false };
            let before = std::mem::take(usage);
            let again = self.take_turn(run, setup, warm, usage, stop).await;
            usage.absorb(before);
            match again {
                Err(Halt::Stopped) => return Err(Halt::Stopped),
                Ok(again) if !again.text.is_empty() => said.text = again.text,
                // The answer in hand is better than none.
                _ => break,
            }
        }
        Ok(())
    }

    /// A [`Halt`] among the errors is why the run must not start.
    fn set_up(&self, db: &Connection, run: &Run) -> Result<Setup> {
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

    fn brain(&self) -> Result<&Brain, Halt> {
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
                shorten(&crate::channels::markup::plain(&letter.reply.text), 1500).into_owned()
                    + &tasks.collect::<String>(),
            ));
        }
        Ok(known)
    }

    async fn take_turn(
        self: &Arc<Self>,
        run: &Run,
        setup: &Setup,
        warm: &mut Option<Warm>,
        usage: &mut Usage,
        stop: &CancellationToken,
    ) -> Result<Said, Halt> {
        let (brain, clock, kind) = (self.brain()?, &self.world.clock, run.errand.kind);
        let progress = (kind == Kind::Turn).then(|| self.show_progress(&setup.event.caller.address));
        if let Some(outdated) = warm.take_if(|warm| warm.launch != setup.launch || !warm.process.is_alive()) {
            outdated.process.close().await;
        }
        let Warm { process, index, .. } = match warm {
            Some(warm) => warm,
            None => {
                let mut launch = Launch { session: setup.session.clone(), ..setup.launch.clone() };
                if !setup.index.1.is_empty() {
                    launch.instructions.add(&briefing::quoted(&setup.index.0, &setup.index.1));
                }
                warm.insert(Warm {
                    process: Process::spawn(&brain.install, launch, clock.clone()).await?,
                    launch: setup.launch.clone(),
                    index: setup.index.1.clone(),
                })
            }
        };
        let mut input = setup.input.clone();
        if std::mem::replace(index, setup.index.1.clone()) != *index {
            input.text.clone_from(&setup.with_index);
        }
        process.send(input);

        let requests = Requests { pipeline: self, run, event: &setup.event, folder: &setup.launch.cwd };
        let (mut owed, mut asking) = (FuturesUnordered::new(), HashMap::new());
        let mut time_left = match kind {
            Kind::Turn => Duration::MAX,
            Kind::Helper => HELPER_TIMEOUT,
            Kind::Child | Kind::Job => {
                Duration::from_secs(u64::from(brain.limits.timeout_minutes.get()) * 60)
            }
        };
        let (mut cut_off, mut used_tool) = (None, false);
        loop {
            // Time spent waiting for the owner, or for its children, is not the run's.
            let (began, counts) = (clock.now(), asking.is_empty());
            progress.iter().for_each(|progress| progress.send_modify(|shown| shown.paused = !counts));
            tokio::select! {
                () = stop.cancelled(), if cut_off.is_none() => (cut_off, ()) = (Some(Halt::Stopped), process.interrupt()),
                () = clock.sleep(time_left), if counts && cut_off.is_none() => (cut_off, ()) = (Some(Halt::TimedOut), process.interrupt()),
                Some((id, answer)) = owed.next() => {
                    asking.remove(&id);
                    Owed::pay(answer, id, process);
                }
                event = process.next() => match event {
                    TurnEvent::Text(text) => progress.iter().for_each(|progress| progress.send_modify(|shown| shown.preview.clone_from(&text))),
                    TurnEvent::UsedTool(_) if std::mem::replace(&mut used_tool, true) => {}
                    TurnEvent::UsedTool(_) => {
                        let id = run.id;
                        self.insist(move |_, db| runs::used_tool(db, id)).await;
                    }
                    TurnEvent::ToolCall { id, name, args } => {
                        asking.extend((name == Yield::NAME).then(|| (id.clone(), CancellationToken::new())));
                        owed.push(requests.tool(name, args).map(|owed| (id, owed)).boxed());
                    }
                    TurnEvent::Permission { id, tool, shown, rule, .. } => {
                        let withdrawn = asking.entry(id.clone()).or_insert_with(CancellationToken::new).clone();
                        owed.push(requests.permission(tool, shown, rule, withdrawn).map(|owed| (id, owed)).boxed());
                    }
                    TurnEvent::Questions { id, questions } => {
                        let withdrawn = asking.entry(id.clone()).or_insert_with(CancellationToken::new).clone();
                        owed.push(requests.questions(questions, withdrawn).map(|owed| (id, owed)).boxed());
                    }
                    TurnEvent::Withdrawn(id) => asking.get(&id).into_iter().for_each(CancellationToken::cancel),
                    TurnEvent::Done(ending) => {
                        *usage = ending.usage;
                        return match ending.result {
                            Ok(answer) => Ok(Said { text: answer.text, structured: answer.structured, began_afresh: false }),
                            Err(failure) => Err(cut_off.unwrap_or(failure.into())),
                        };
                    }
                },
            }
            if counts {
                time_left = time_left.saturating_sub((clock.now() - began).to_std().unwrap_or_default());
            }
        }
    }
}
