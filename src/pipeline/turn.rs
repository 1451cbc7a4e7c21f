//! One run, from its process starting to its result being stored.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio_util::sync::CancellationToken;

use super::Pipeline;
use super::requests::{Owed, Requests};
use super::setup::Setup;
use crate::actions::{self, Action, Yield};
use crate::agents::claude::{self, Failure, Input, Launch, Process, Session, TurnEvent, Usage};
use crate::agents::runs::{self, Run};
use crate::agents::{Halt, Kind, Said, briefing, questions, sessions};
use crate::store;

const HELPER_TIMEOUT: Duration = Duration::from_secs(45);
/// How many times the owner's hooks can send an agent back in one turn.
const MOST_OBJECTIONS: u32 = 3;

/// A process between turns, and what it was started with.
pub(super) struct Warm {
    pub process: Process,
    launch: Launch,
    /// The memory index as it last saw it.
    index: String,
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
