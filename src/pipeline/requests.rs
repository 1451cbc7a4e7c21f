//! What a run asks for along the way. A tool call is an event like any other, and a question is a row.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use rusqlite::Connection;
use tokio_util::sync::CancellationToken;

use super::Pipeline;
use crate::actions::{self, World};
use crate::agents::claude::{Process, Question, RequestId};
use crate::agents::questions::{self, Verdict};
use crate::agents::runs::{self, Run};
use crate::agents::{Kind, briefing};
use crate::channels::markup;
use crate::chat::{Address, Body, Call, Caller, Event, QuestionId, Reply, Who};
use crate::config::shorten;
use crate::store::inbox::{self, NewEvent};
use crate::store::outbox::{self, Placement};
use crate::store::{self, effects};

const LONGEST_RESULT: usize = 24_000;

#[derive(Clone, Copy)]
pub(super) struct Requests<'a> {
    pub pipeline: &'a Arc<Pipeline>,
    pub run: &'a Run,
    pub event: &'a Event,
    pub folder: &'a Path,
}

pub(super) enum Owed {
    Result(Result<String, String>),
    Allow,
    Deny(&'static str),
    Answers(Vec<String>),
}

impl Owed {
    pub fn pay(self, id: RequestId, process: &Process) {
        match self {
            Self::Result(result) => process.tool_result(id, result),
            Self::Allow => process.allow(id),
            Self::Deny(why) => process.deny(id, why),
            Self::Answers(answers) => process.answer(id, answers),
        }
    }

    fn no(verdict: &Verdict) -> Self {
        Self::Deny(if *verdict == Verdict::Deny { briefing::DENIED } else { briefing::UNANSWERED })
    }
}

impl Pipeline {
    /// Where a run's questions go. A guest's go to an owner's own chat.
    pub(super) fn asks_at(&self, db: &Connection, run: &Run) -> Result<Address> {
        if run.errand.access.guest {
            return self.world.reach(db)?.first_direct().cloned().context("no owner can be asked");
        }
        let from = inbox::get(db, run.event)?.context("its event is gone")?.caller.address;
        // A page or a program can't answer in the middle of its request.
        if from.is_http() {
            return Ok(self.world.reach(db)?.home().cloned().unwrap_or(from));
        }
        Ok(from)
    }
}

impl Requests<'_> {
    pub async fn tool(self, action: String, args: serde_json::Value) -> Owed {
        Owed::Result(self.call(Call { action, args }).await.unwrap_or_else(|error| Err(format!("{error:#}"))))
    }

    async fn call(self, call: Call) -> Result<Result<String, String>> {
        let (errand, now) = (&self.run.errand, self.pipeline.world.clock.now());
        let (who, address) = (Who::Run(self.run.id), self.event.caller.address.clone());
        let bounds = Some(Box::new(errand.bounds(self.folder)));
        let caller = Caller { who, address, grants: errand.grants.clone(), depth: errand.depth, bounds };
        tracing::info!("calls {}", shorten(&call.action, 60));
        let (key, root) = (format!("tool:{}", store::random_name()), Some(self.event.root));
        let event = NewEvent { key, caller, sent_at: now, body: Body::Call(call), root };
        let id = self
            .pipeline
            .commit(move |_, db| inbox::add(db, &event, now)?.context("its key was taken"))
            .await?;
        let ended = self.pipeline.until(move |db| {
            let Some(course) = inbox::course(db, id)?.filter(|course| course.ended_at.is_some()) else {
                return Ok(None);
            };
            Ok(Some((
                course.went_well,
                outbox::returned(db, id)?.unwrap_or_default(),
                effects::pending_for(db, id)?,
            )))
        });
        let (went_well, reply, unwritten) = ended.await?;
        let text = format!(
            "{}\n{}",
            markup::plain(&reply.text),
            reply.data.map(|data| data.to_string()).unwrap_or_default()
        );
        let text = shorten(text.trim(), LONGEST_RESULT).into_owned();
        Ok(match (went_well, unwritten) {
            (_, true) => Err(briefing::UNWRITTEN.to_owned()),
            (true, _) => Ok(text),
            (false, _) => Err(text),
        })
    }

    pub async fn permission(
        self,
        tool: String,
        shown: String,
        rule: Option<String>,
        withdrawn: CancellationToken,
    ) -> Owed {
        // What the owner allows a guest is for that once, and what they have allowed for good is not for guests.
        let (folder, rule) = (self.folder.to_owned(), rule.filter(|_| !self.run.errand.access.guest));
        let (known, wanted) = (folder.clone(), rule.clone());
        let allowed =
            self.pipeline.read(move |_, db| questions::allowed(db, &known)).await.unwrap_or_default();
        if wanted.is_some_and(|rule| allowed.contains(&rule)) {
            return Owed::Allow;
        }
        let word = move |world: &World, asked: (&Run, _, _)| {
            actions::ask_permission(world, asked, &tool, &shown, rule.map(|rule| (&*folder, rule)))
        };
        match self.ask(word, &withdrawn).await {
            Verdict::Once | Verdict::Always => Owed::Allow,
            verdict => Owed::no(&verdict),
        }
    }

    pub async fn questions(self, questions: Vec<Question>, withdrawn: CancellationToken) -> Owed {
        let mut answers = Vec::new();
        for question in questions {
            match self
                .ask(move |world, asked| actions::ask_question(world, asked, &question), &withdrawn)
                .await
            {
                Verdict::Words(words) => answers.push(words),
                verdict => return Owed::no(&verdict),
            }
        }
        Owed::Answers(answers)
    }

    /// Whatever goes wrong, the answer is no.
    async fn ask(
        self,
        word: impl FnOnce(&World, (&Run, QuestionId, DateTime<Utc>)) -> Reply + Send + 'static,
        withdrawn: &CancellationToken,
    ) -> Verdict {
        let (world, run) = (&self.pipeline.world, self.run.clone());
        let minutes = world.brain.as_ref().map_or(1, |brain| brain.limits.approval_minutes.get());
        let until = world.clock.after(Duration::from_secs(u64::from(minutes) * 60));
        let (session, is_chat) = (run.session, run.errand.kind == Kind::Turn);
        let turns_waiting = move |db: &Connection| {
            anyhow::Ok(runs::open(db)?.iter().filter(|run| run.session == session).count())
        };
        let asked = self.pipeline.commit(move |pipeline, db| {
            let (question, at) = (questions::ask(db, run.id)?, pipeline.asks_at(db, &run)?);
            let reply = word(&pipeline.world, (&run, question, until));
            outbox::add(db, Some(run.event), &at, &reply, Placement::Alone, pipeline.world.clock.now())?;
            Ok((question, at, turns_waiting(db)?))
        });
        let Ok((question, at, waiting)) = asked.await else { return Verdict::Lapsed };
        // When the owner moves on to something else, the chat does not stay stuck behind the question.
        let settled = self.pipeline.until(move |db| {
            Ok((questions::verdict(db, question)?.is_some() || (is_chat && turns_waiting(db)? > waiting))
                .then_some(()))
        });
        tokio::select! {
            _ = settled => {}
            () = world.clock.sleep_until(until) => {}
            () = withdrawn.cancelled() => {}
        }
        let verdict = self.pipeline.commit(move |pipeline, db| {
            actions::lapse_question(db, &pipeline.world, question, &at)?;
            questions::verdict(db, question)
        });
        verdict.await.ok().flatten().unwrap_or(Verdict::Lapsed)
    }
}
