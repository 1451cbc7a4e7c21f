//! Answers one prepared event. Its rows, its reply and its memory writes commit together or not at all.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use rusqlite::Connection;

use super::Pipeline;
use super::reading::Reading;
use crate::actions::{self, Action, Context, Door, Transcript, Visit};
use crate::chat::{Body, Event, Outcome, Who};
use crate::hooks::asides;
use crate::hooks::prompt_enforcer::Prompt;
use crate::hooks::stop_enforcer::{self, MOST_ATTEMPTS};
use crate::memory::Origin;
use crate::say;
use crate::store::{self, effects, inbox};

/// What came of answering an event.
pub(super) struct Answered {
    /// It is waiting for a run, and the rest of its chat must wait with it.
    pub holds_chat: bool,
    pub effects_done: bool,
}

impl Pipeline {
    /// An error means that the database took nothing, and the event is still open.
    pub(super) async fn answer(self: &Arc<Self>, event: Event) -> Result<Answered> {
        let answered = self.with_db(move |pipeline, db| {
            let (id, wording) = (event.id, &pipeline.world.wording);
            if !matches!(event.caller.who, Who::Run(_) | Who::Biseo) {
                pipeline.reload_files(db)?;
            }
            let responded = match store::jot(db, |db| inbox::attempt(db, id))? {
                None => Ok(false),
                Some(attempt) if attempt > MOST_ATTEMPTS => Err(say!(wording, "gave-up")),
                Some(_) => store::transact(db, |db| pipeline.respond(db, &event)).map_err(|error| {
                    tracing::error!("event {id} failed: {error:#}");
                    say!(wording, "failed", why = error.to_string())
                }),
            };
            let holds_chat = responded.or_else(|why| {
                let (outcome, now) = (actions::retryable(wording, &event, why), pipeline.world.clock.now());
                let settled = store::transact(db, |db| stop_enforcer::settle(db, &event, outcome, None, now));
                // A full disk is no fault of the event's.
                settled
                    .map(|()| false)
                    .or_else(|error| store::jot(db, |db| inbox::forgive(db, id)).and(Err(error)))
            })?;
            pipeline.publish_roster(db)?;
            Ok(Answered { holds_chat, effects_done: pipeline.carry_out(db)? })
        });
        let answered = answered.await?;
        self.changed.send_replace(());
        Ok(answered)
    }

    fn respond(&self, db: &Connection, event: &Event) -> Result<bool> {
        let mut cx = Context::new(db, &self.world, &event.caller);
        (cx.event, cx.receipt) = (Some(event), event.receipt.clone());
        cx.said_at = event.sent_at.with_timezone(&cx.wording.zone);
        let prompt = Prompt::of(event);
        if let Some(prompt) = &prompt {
            (cx.origin, cx.spoken_in) = (prompt.origin, prompt.spoken.then_some(event.id));
        } else if let Who::Run(_) = event.caller.who {
            cx.origin = Origin::Agent;
        }
        let mut reading =
            Reading { cx, event, amending: event.sequel.as_ref().and_then(|sequel| sequel.amending) };
        let mut outcome = match (&event.sequel, &event.body, &event.caller.who) {
            (Some(sequel), ..) => actions::invoke(&mut reading.cx, Door::Sequel, &sequel.call)?,
            (None, _, Who::Guest(_)) => {
                let text = prompt.as_ref().map(|prompt| prompt.text.clone()).unwrap_or_default();
                actions::invoke(&mut reading.cx, Door::Message, &Visit { text }.call())?
            }
            (None, Body::Message(message), _) => {
                reading.message(message, prompt.as_ref().context("a message has a prompt")?)?
            }
            (None, Body::Press(data), _) => reading.press(data)?,
            (None, Body::Call(call), Who::Biseo) => actions::invoke(&mut reading.cx, Door::Biseo, call)?,
            (None, Body::Call(call), Who::Run(_)) => actions::invoke(&mut reading.cx, Door::Tool, call)?,
            (None, Body::Call(call), Who::Token(_)) => actions::invoke(&mut reading.cx, Door::Http, call)?,
            (None, Body::Call(call), _) => actions::invoke(&mut reading.cx, Door::Cli, call)?,
        };
        let Reading { mut cx, amending, .. } = reading;
        asides::attach(&mut cx, &mut outcome);
        if let (Outcome::Done(reply) | Outcome::Failed(reply), Some(prompt)) = (&mut outcome, &prompt) {
            let parts = [&reply.text].into_iter().chain(&prompt.troubles).filter(|part| !part.is_empty());
            reply.text = parts.cloned().collect::<Vec<_>>().join("\n\n");
            if prompt.spoken && (cx.receipt.rule.is_some() || reply.dump.is_some()) {
                reply.buttons.insert(0, Transcript::button(&cx, event.id));
            }
        }
        let holds_chat = matches!(&outcome, Outcome::Later(sequel) if sequel.holds_chat);
        cx.writes.iter().try_for_each(|write| effects::add(db, event.id, write))?;
        inbox::keep_receipt(db, event.id, &cx.receipt)?;
        stop_enforcer::settle(db, event, outcome, amending, cx.now)?;
        Ok(holds_chat)
    }
}
