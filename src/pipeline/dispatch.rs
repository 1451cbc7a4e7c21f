//! Decides what is answered now. Events go oldest first. A voice note, or a dump that is being sorted, holds up
//! what follows it in its own chat, except for buttons and self-contained commands, which wait for nothing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use tokio::task::{AbortHandle, JoinSet};
use tokio_util::sync::CancellationToken;

use super::{DISK_BACKOFF, Pipeline};
use crate::actions::{self, Action, Status, Stop};
use crate::chat::{Body, Event, EventId, Takes};
use crate::hooks::owners;
use crate::hooks::stop_enforcer::MOST_ATTEMPTS;
use crate::routing::{self, Typed};
use crate::store::inbox::{self, Open};
use crate::{say, store};

/// A command older than this was sent while biseo was away, and keeps its place in the backlog.
const FRESH: TimeDelta = TimeDelta::seconds(30);

/// The steps that run away from the database: listening, the owner's hooks and trips. An event has one at a time.
#[derive(Default)]
struct SlowSteps {
    tasks: JoinSet<()>,
    of: HashMap<EventId, AbortHandle>,
}

impl Pipeline {
    pub(super) async fn dispatch(self: &Arc<Self>, stop: &CancellationToken) {
        let (mut changed, mut slow, mut backoff) =
            (self.changed.subscribe(), SlowSteps::default(), DISK_BACKOFF);
        while !stop.is_cancelled() {
            changed.mark_unchanged();
            let passed = self.pass(&mut slow, stop).await;
            if let Err(error) = &passed {
                tracing::error!("the database can't be used, so messages are waiting: {error:#}");
            }
            let again = (!matches!(passed, Ok(true))).then(|| backoff.failed());
            if again.is_none() {
                backoff.reset();
            }
            tokio::select! {
                _ = stop.cancelled() => {}
                _ = changed.changed() => {}
                _ = self.world.clock.sleep(again.unwrap_or_default()), if again.is_some() => {}
                Some(ended) = slow.tasks.join_next_with_id() => {
                    let task = ended.map_or_else(|panicked| panicked.id(), |(id, ())| id);
                    slow.of.retain(|_, handle| handle.id() != task);
                }
            }
        }
        slow.tasks.shutdown().await;
        let cut_short: Vec<EventId> = slow.of.into_keys().collect();
        let _ =
            self.commit(move |_, db| cut_short.iter().try_for_each(|event| inbox::forgive(db, *event))).await;
    }

    /// False if some effect is still owed.
    async fn pass(self: &Arc<Self>, slow: &mut SlowSteps, stop: &CancellationToken) -> Result<bool> {
        let look = |pipeline: &Self, db: &mut _| {
            let (effects_done, open) = (pipeline.carry_out(db)?, inbox::open(db, pipeline.first_event)?);
            Ok((effects_done, pipeline.has_hooks_for(&open), open))
        };
        let (mut effects_done, has_hooks, open) = self.with_db(look).await?;
        for (id, task) in &slow.of {
            // The owner has stopped it.
            if !open.iter().any(|open| open.event.id == *id) {
                task.abort();
            }
        }
        let (mut held, mut hearing, mut hooking) = (HashSet::new(), HashSet::new(), HashSet::new());
        for Open { event, waiting, .. } in open.into_iter().take_while(|_| !stop.is_cancelled()) {
            let chat = event.caller.address.clone();
            if waiting {
                let Some(sequel) = event.sequel.clone() else { continue };
                held.extend(sequel.holds_chat.then_some(chat));
                if sequel.run.is_none() {
                    self.begin(slow, event.clone(), Arc::clone(self).make_trip(event.id, sequel)).await?;
                }
            } else if has_hooks && owners::are_owed(&event) {
                let in_turn = held.insert(chat.clone()) || self.is_immediate(&event);
                if hooking.insert(chat) && in_turn {
                    self.begin(slow, event.clone(), Arc::clone(self).pass_hooks(event)).await?;
                }
            } else if event.needs_listening() || slow.of.contains_key(&event.id) {
                let waits_for_model = event.needs_listening();
                if hearing.insert(chat.clone()) {
                    self.begin(slow, event.clone(), Arc::clone(self).listen_to(event)).await?;
                }
                // Text doesn't wait for the speech model to be fetched.
                held.extend((!waits_for_model || self.world.voice.is_ready()).then_some(chat));
            } else if !held.contains(&chat) || self.is_immediate(&event) {
                let answered = self.answer(event).await?;
                held.extend(answered.holds_chat.then_some(chat));
                effects_done = answered.effects_done;
            }
        }
        Ok(effects_done)
    }

    /// Does nothing if the event has a step going. The attempt is counted first, so a `/stop` behind it sees it.
    async fn begin(
        self: &Arc<Self>,
        slow: &mut SlowSteps,
        event: Event,
        step: impl Future<Output = ()> + Send + 'static,
    ) -> Result<()> {
        let (id, pipeline) = (event.id, Arc::clone(self));
        if slow.of.contains_key(&id) {
            return Ok(());
        }
        let task = match self.with_db(move |_, db| store::jot(db, |db| inbox::attempt(db, id))).await? {
            None => return Ok(()),
            Some(..=MOST_ATTEMPTS) => slow.tasks.spawn(step),
            Some(_) => {
                let why = say!(self.world.wording, "gave-up");
                slow.tasks.spawn(async move { pipeline.give_up(&event, why).await })
            }
        };
        slow.of.insert(id, task);
        Ok(())
    }

    fn is_immediate(&self, event: &Event) -> bool {
        let (Body::Message(message), None) = (&event.body, &event.sequel) else { return true };
        let Some(Typed::Known(command, text)) = routing::command(&message.text, actions::commands()) else {
            return false;
        };
        let takes_the_next_message = command.takes == Takes::Text && text.is_empty();
        let fresh = event.sent_at > self.world.started_at - FRESH
            || command.is(Status::NAME)
            || command.is(Stop::NAME);
        fresh && !message.forwarded && !command.in_order && !takes_the_next_message
    }
}
