//! Handing work to one of the owner's projects or agents, step after step, and bringing back the result.

use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::conversation::{Stop, chat_session};
use super::{Action, Context, Door, invoke, retryable};
use crate::agents::runs::{self, Report, Run};
use crate::agents::{Findings, Halt, Kind, sessions};
use crate::chat::{Button, Grants, Outcome, Reply, RunId};
use crate::config::Markdown;
use crate::routing::registry::{Step, Target};
use crate::say;
use crate::store::outbox;

pub(super) const WORKER: &str = "worker";
/// A result longer than this is cut at a paragraph, and the rest is behind a button.
const ONE_SCREEN: usize = 900;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// Blank
    #[default]
    Isolated,
    /// With a copy of this conversation
    Fork,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delegate {
    /// The first is started, and each of the rest gets the result of the one before.
    pub steps: Vec<Step>,
    pub files: Vec<PathBuf>,
    pub start: Start,
    /// The run whose session this goes on with.
    pub continues: Option<RunId>,
    pub previous: Option<Previous>,
    /// It was asked for by `spawn`, so it owes a report.
    pub spawned: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Previous {
    /// How many steps have been done.
    steps: usize,
    label: String,
    result: String,
    run: Option<RunId>,
}

impl Action for Delegate {
    const NAME: &'static str = "delegate";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button, Door::Biseo];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let Some(step) = self.steps.first() else { return Ok(Outcome::Silent("there was no step to run")) };
        if let Some(why) = cx.out_of_bounds(&step.route) {
            return Ok(Outcome::failed(why));
        }
        let registry = cx.world.registry.get();
        let route = registry.route(&step.route);
        let label = route.map_or(step.route.as_str(), |route| route.label());
        if let Some(Target::Action(command)) = route.map(|route| &route.target) {
            return self.run_action(cx, label, command);
        }
        if let Some(refusal) = cx.beyond_token(&step.route, self.continues)? {
            return Ok(refusal);
        }
        let Some(brain) = &cx.world.brain else {
            cx.keep_in_diary(&step.text);
            return Ok(Outcome::failed(say!(cx.wording, "delegate-needs-claude", name = label)));
        };
        let prompt =
            step.command.as_ref().map_or(step.text.clone(), |command| format!("/{command} {}", step.text));
        let mut errand = cx.errand_to(cx.caller, Kind::Child, &step.route, prompt.trim())?;
        if brain.profile(&errand.agent).is_err() {
            return Ok(Outcome::failed(say!(cx.wording, "no-such-route", name = &errand.agent)));
        }
        (errand.command, errand.files) = (step.command.is_some(), self.files.clone());
        errand.quoted.extend(
            self.previous
                .iter()
                .map(|last| (format!("the step before, {}", last.label), last.result.clone())),
        );
        if let (Grants::Only(actions), true) = (&mut errand.grants, self.spawned) {
            actions.insert(Findings::NAME.to_owned());
        }
        let (caller, earlier) =
            (cx.calling_run()?, self.continues.map(|run| runs::get(cx.db, run)).transpose()?);
        if let Some(earlier) = &earlier {
            // A session stays where it began, and never gains rights.
            let within = errand.access.clone().within(&earlier.errand.access);
            errand.access = cx.caller.bounds.iter().fold(within, |access, bounds| access.within(bounds));
        }
        if self.start == Start::Fork {
            errand.fork_of = Some(
                caller
                    .as_ref()
                    .map_or_else(|| chat_session(cx).map(|chat| chat.id), |run| Ok(run.session))?,
            );
        }
        let session = earlier.map_or_else(|| cx.blank_session(&errand.agent), |run| Ok(run.session))?;
        let parent = self.previous.as_ref().and_then(|last| last.run).or(caller.map(|run| run.id));
        let run = cx.start(
            session,
            &errand,
            parent,
            self.call(),
            Delegated { run: RunId(0), plan: self.clone() }.call(),
        )?;

        let next = self
            .steps
            .get(1)
            .map(|next| registry.route(&next.route).map_or(next.route.as_str(), |route| route.label()));
        let text = match (&self.previous, next) {
            (Some(last), _) => say!(cx.wording, "sent-on", done = &last.label, name = label),
            (None, Some(next)) => say!(cx.wording, "sent-chain", name = label, next = next),
            (None, None) => {
                say!(cx.wording, if self.continues.is_some() { "sent-again" } else { "sent" }, name = label)
            }
        };
        let data = json!({ "run_id": run, "child_session_key": sessions::get(cx.db, session)?.key() });
        Ok(Outcome::Done(Reply::new(text).with_button(Stop::button(cx, run)).with_data(data)))
    }
}

impl Delegate {
    fn run_action(&self, cx: &mut Context<'_>, label: &str, command: &super::Command) -> Result<Outcome> {
        let text = self.previous.as_ref().map_or(&self.steps[0].text, |last| &last.result);
        if command.takes == super::Takes::Text && text.is_empty() {
            return Ok(super::ask_for_text(cx, command));
        }
        match invoke(cx, Door::Message, &command.call(text))? {
            Outcome::Done(reply) if self.steps.len() > 1 => self.after(label, reply.text, None).run(cx),
            outcome => Ok(outcome),
        }
    }

    fn after(&self, label: &str, result: String, run: Option<RunId>) -> Self {
        let previous = Previous { steps: self.steps_done() + 1, label: label.to_owned(), result, run };
        Self { steps: self.steps[1..].to_vec(), previous: Some(previous), ..Self::default() }
    }

    fn steps_done(&self) -> usize {
        self.previous.as_ref().map_or(0, |last| last.steps)
    }

    /// More for the session behind a result. None if that was no delegated run.
    pub fn continuing(run: &Run, text: &str) -> Option<Self> {
        let route = run.errand.project.as_ref().map_or(&run.errand.agent, |project| &project.route).clone();
        let steps = vec![Step { route, command: None, text: text.to_owned() }];
        run.errand.kind.is_background().then(|| Self { steps, continues: Some(run.id), ..Self::default() })
    }
}

/// A delegated run has ended.
#[derive(Serialize, Deserialize)]
pub struct Delegated {
    run: RunId,
    plan: Delegate,
}

impl Action for Delegated {
    const NAME: &'static str = "delegated";
    const DOORS: &'static [Door] = &[Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let run = runs::get(cx.db, self.run)?;
        let stop = Stop { run: Some(run.id) }.call();
        outbox::retire(cx.db, &cx.caller.address, |call| *call == stop, "", cx.now)?;
        // While its parent is at work, the result may yet be collected. A parent that fails has told nobody.
        match run.parent.filter(|_| self.plan.spawned).map(|parent| runs::get(cx.db, parent)).transpose()? {
            Some(Run { id, result: None, .. }) => return Ok(super::children::after(id, self.call())),
            Some(Run { result: Some(Ok(_)), .. }) if run.collected => {
                return Ok(Outcome::Silent("its parent collected the result"));
            }
            _ => {}
        }
        let (name, steps) = (&run.errand.label, self.plan.steps_done() + self.plan.steps.len());
        let said = match run.result.clone().unwrap_or(Err(Halt::Interrupted)) {
            Ok(said) => said,
            Err(Halt::Stopped) => return Ok(Outcome::Silent("the owner stopped it")),
            Err(halt) => {
                let (why, step) = (Markdown(cx.explain(&halt)), self.plan.steps_done() + 1);
                let text = say!(cx.wording, "run-failed", name = name, why = why, step = step, steps = steps);
                return Ok(retryable(cx.wording, cx.event()?, text));
            }
        };
        let mut reply = match &run.report {
            Some(Report::Findings(it)) if said.text.is_empty() => result_of(cx, &run, &it.summary)?,
            _ => result_of(cx, &run, &said.text)?,
        };
        if self.plan.steps.len() == 1 {
            return Ok(Outcome::Done(reply));
        }
        let mut rest = self.plan.after(name, said.text, Some(run.id));
        rest.files = reply.files.iter().map(|file| file.path.clone()).collect();
        let mut outcome = rest.run(cx)?;
        if let Outcome::Done(next) | Outcome::Failed(next) = &mut outcome {
            next.files.append(&mut reply.files);
        }
        Ok(outcome)
    }
}

/// A background run's result, under its name and cut to one screen.
pub(super) fn result_of(cx: &Context<'_>, run: &Run, text: &str) -> Result<Reply> {
    let cuts = text.match_indices("\n\n").chain(text.match_indices('\n')).map(|(at, _)| at);
    let fits = |at: &usize| {
        text[..*at].chars().count() <= ONE_SCREEN && text[..*at].matches("```").count().is_multiple_of(2)
    };
    let cut = cuts
        .filter(|at| *at < ONE_SCREEN * 4)
        .filter(fits)
        .max()
        .filter(|_| text.chars().count() > ONE_SCREEN * 3 / 2);
    let mut reply = cx.reply_from(run, &text[..cut.unwrap_or(text.len())])?;
    reply.text = match reply.text.as_str() {
        "" => say!(cx.wording, "run-done-silently", name = &run.errand.label),
        text => say!(cx.wording, "run-done", name = &run.errand.label, text = Markdown(text.to_owned())),
    };
    if run.result.as_ref().is_some_and(|result| result.as_ref().is_ok_and(|said| said.began_afresh)) {
        reply.text = format!("{}\n\n{}", reply.text, say!(cx.wording, "began-afresh"));
    }
    reply.buttons.extend(cut.map(|_| {
        Button::repeatable(say!(cx.wording, "button-full-report"), FullReport { run: run.id }.call())
    }));
    Ok(reply)
}

#[derive(Serialize, Deserialize)]
pub struct FullReport {
    run: RunId,
}

impl Action for FullReport {
    const NAME: &'static str = "full_report";
    const DOORS: &'static [Door] = &[Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        Ok(match runs::get(cx.db, self.run).ok().and_then(|run| run.result) {
            Some(Ok(said)) => Outcome::Done(Reply { author: Some(self.run), ..Reply::new(said.text) }),
            _ => Outcome::failed(say!(cx.wording, "button-gone")),
        })
    }
}

/// Start a long task in the background and return at once. Its result goes to the owner, unless you `yield` for it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Spawn {
    /// All that it needs to know. For a project, it may start with one of that project's /commands.
    pub task: String,
    /// A project or an agent; by default, a general worker.
    pub agent: Option<String>,
    #[serde(default)]
    pub context: Start,
    /// The id of an earlier run whose session should go on with this.
    pub continue_run: Option<RunId>,
}

impl Action for Spawn {
    const NAME: &'static str = "spawn";
    const DOORS: &'static [Door] = &[Door::Tool, Door::Cli, Door::Http];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if let Some(earlier) = self.continue_run {
            return match runs::get(cx.db, earlier).ok().and_then(|run| Delegate::continuing(&run, &self.task))
            {
                Some(delegate) => Delegate { spawned: true, ..delegate }.run(cx),
                None => Ok(Outcome::failed(say!(cx.wording, "no-such-run", run = earlier.0))),
            };
        }
        let route = self.agent.unwrap_or_else(|| WORKER.to_owned());
        let is_project = cx
            .world
            .registry
            .get()
            .route(&route)
            .is_some_and(|route| matches!(route.target, Target::Project { .. }));
        let step = match self.task.strip_prefix('/').filter(|_| is_project) {
            Some(typed) => {
                let (command, text) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
                Step { route, command: Some(command.to_owned()), text: text.to_owned() }
            }
            None => Step { route, command: None, text: self.task },
        };
        Delegate { steps: vec![step], start: self.context, spawned: true, ..Delegate::default() }.run(cx)
    }
}
