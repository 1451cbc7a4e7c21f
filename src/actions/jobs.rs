//! Prompts on a schedule: adding and managing them, running one, and what becomes of its result.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::conversation::chat_session;
use super::delegation::{WORKER, result_of};
use super::undo::Step;
use super::{Action, Context, Door, invoke};
use crate::agents::claude::Failure;
use crate::agents::runs::{self, Report};
use crate::agents::{Halt, Kind};
use crate::chat::{Address, Caller, Outcome, Reply, RunId, Who};
use crate::config::{Markdown, shorten};
use crate::schedule::prompts::{self, JobSession, PromptJob};
use crate::schedule::{self, Cron, Job};
use crate::store::outbox::{self, Placement};
use crate::store::state;
use crate::{say, when};

const GRACE: TimeDelta = TimeDelta::hours(12);
const FAILURES_TO_PAUSE: u32 = 3;
/// The trouble with Claude itself that the owner was last told of, so that every job doesn't repeat it.
const TOLD: &str = "jobs.told";

/// The jobs that are not paused, each with where it reports.
pub fn prompt_jobs(db: &Connection) -> Result<Vec<(Job, Address)>> {
    let active = prompts::all(db)?.into_iter().filter(|job| !job.paused);
    Ok(active
        .filter_map(|job| {
            let call = RunJob { name: job.name.clone() }.call();
            Some((
                Job { name: due_name(&job.name), cron: job.cron.parse().ok()?, grace: GRACE, call },
                job.creator.address,
            ))
        })
        .collect())
}

fn due_name(name: &str) -> String {
    format!("prompt:{}", name.to_lowercase())
}

/// Saves a job, or with None removes it.
pub(super) fn put(db: &Connection, name: &str, job: Option<&PromptJob>) -> Result<()> {
    job.map_or_else(|| prompts::remove(db, name), |job| prompts::save(db, job))?;
    schedule::reconsider(db, &due_name(name))
}

fn change(cx: &mut Context<'_>, name: &str, job: Option<&PromptJob>, text: String) -> Result<Outcome> {
    let before = prompts::get(cx.db, name)?;
    cx.undo.push(Step::RestoreJob(name.to_owned(), before.map(Box::new)));
    put(cx.db, name, job)?;
    Ok(Outcome::Done(cx.undoable(Reply::new(text), &say!(cx.wording, "change-job", name = name))?))
}

fn next_run(cx: &Context<'_>, job: &PromptJob) -> Option<DateTime<Utc>> {
    job.cron.parse::<Cron>().ok()?.next_after(cx.now, cx.wording.zone).filter(|_| !job.paused)
}

/// Run a prompt on a schedule. For a plain reminder, use `remind`, which costs nothing.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Schedule {
    pub name: String,
    /// Five fields, in the owner's time zone.
    pub cron: String,
    pub prompt: String,
    #[serde(default)]
    pub session: JobSession,
    /// A project or an agent to run it.
    pub agent: Option<String>,
    /// Its result goes in the next brief.
    #[serde(default)]
    pub in_brief: bool,
}

impl Action for Schedule {
    const NAME: &'static str = "schedule";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool, Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let Self { name, cron, prompt, session, agent: to, in_brief } = self;
        let (words, name) = (cx.wording, name.trim().to_owned());
        let refusal = match (cron.parse::<Cron>(), &to) {
            _ if name.is_empty() || name.chars().count() > 64 || prompt.trim().is_empty() => {
                say!(words, "job-incomplete")
            }
            _ if prompts::get(cx.db, &name)?.is_some() => say!(words, "job-exists", name = &name),
            (Err(error), _) => say!(words, "job-bad-cron", why = error.to_string()),
            (_, Some(to)) if !cx.can_run_as(to) => say!(words, "no-such-route", name = to),
            _ if let Some(why) = cx.out_of_bounds(to.as_deref().unwrap_or(WORKER)) => why,
            (Ok(cron), _) => {
                let creator = Caller { who: Who::Biseo, ..cx.caller.clone() };
                let job = PromptJob {
                    name,
                    cron: cron.to_string(),
                    prompt,
                    session,
                    to,
                    creator,
                    in_brief,
                    paused: false,
                };
                let next = words.moment(next_run(cx, &job).unwrap_or(cx.now), cx.now);
                let mut text = say!(
                    words,
                    "job-added",
                    name = &job.name,
                    prompt = &*shorten(&job.prompt, 300),
                    next = next
                );
                if cx.world.brain.is_none() {
                    text = format!("{text}\n{}", say!(words, "job-needs-claude"));
                }
                return change(cx, &job.name, Some(&job), text);
            }
        };
        Ok(Outcome::failed(refusal))
    }
}

/// List the scheduled prompts.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ListJobs {
    /// What follows `/schedule`: an order such as "pause news", or a new job in words.
    #[serde(default)]
    #[schemars(skip)]
    text: String,
}

impl Action for ListJobs {
    const NAME: &'static str = "jobs";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool, Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (word, name) = self.text.split_once(' ').unwrap_or((&self.text, ""));
        if let Ok(order) = serde_json::from_value(word.to_lowercase().into())
            && (prompts::get(cx.db, name)?.is_some() || when::read(name, cx.said_at).is_none())
        {
            return invoke(cx, Door::Message, &ManageJob { name: name.to_owned(), order }.call());
        }
        if !matches!(self.text.as_str(), "" | "list") {
            let Some(when::Reading { repeat: Some(cron), rest, .. }) = when::read(&self.text, cx.said_at)
            else {
                return Ok(Outcome::failed(say!(cx.wording, "job-usage")));
            };
            let stem =
                shorten(&rest.split_whitespace().take(3).collect::<Vec<_>>().join("-"), 40).to_lowercase();
            let taken: Vec<String> = prompts::all(cx.db)?.into_iter().map(|job| job.name).collect();
            let names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
            let name = names.into_iter().find(|name| !taken.contains(name)).unwrap_or_default();
            let schedule = Schedule {
                name,
                cron,
                prompt: rest,
                session: JobSession::Isolated,
                agent: None,
                in_brief: false,
            };
            return invoke(cx, Door::Message, &schedule.call());
        }
        let (mut lines, mut data) = (Vec::new(), Vec::new());
        for job in prompts::all(cx.db)? {
            let next = next_run(cx, &job);
            let when = next.map_or_else(
                || Markdown(say!(cx.wording, "job-is-paused")),
                |at| cx.wording.moment(at, cx.now),
            );
            lines.push(say!(
                cx.wording,
                "job-line",
                name = &job.name,
                prompt = &*shorten(&job.prompt, 80),
                next = when
            ));
            let next = next.map(|at| at.with_timezone(&cx.wording.zone).to_rfc3339());
            let PromptJob { name, cron, prompt, session, to, paused, .. } = job;
            data.push(json!({ "name": name, "cron": cron, "prompt": prompt, "session": session, "agent": to, "paused": paused, "next": next }));
        }
        lines.push(say!(cx.wording, if lines.is_empty() { "job-none" } else { "job-orders" }));
        Ok(Outcome::Done(Reply::new(lines.join("\n")).with_data(data.into())))
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobOrder {
    Run,
    Pause,
    Resume,
    Remove,
}

/// Run a scheduled prompt now, or pause, resume or remove it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ManageJob {
    pub name: String,
    pub order: JobOrder,
}

impl Action for ManageJob {
    const NAME: &'static str = "manage_job";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool, Door::Cli, Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let Some(mut job) = prompts::get(cx.db, self.name.trim())? else {
            return Ok(Outcome::failed(say!(cx.wording, "job-unknown", name = &self.name)));
        };
        let name = job.name.clone();
        job.paused = matches!(self.order, JobOrder::Pause);
        match self.order {
            JobOrder::Run => {
                let (here, reach) = (&cx.caller.address, cx.world.reach(cx.db)?);
                let usual = reach.or_home(&job.creator.address).filter(|_| here.is_http());
                cx.queue_at(usual.unwrap_or(here), RunJob { name: name.clone() }.call())?;
                Ok(Outcome::done(say!(cx.wording, "job-running", name = name)))
            }
            JobOrder::Pause => change(cx, &name, Some(&job), say!(cx.wording, "job-paused", name = &name)),
            JobOrder::Resume => {
                let next = cx.wording.moment(next_run(cx, &job).unwrap_or(cx.now), cx.now);
                change(cx, &name, Some(&job), say!(cx.wording, "job-resumed", name = &name, next = next))
            }
            JobOrder::Remove => change(cx, &name, None, say!(cx.wording, "job-removed", name = &name)),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct RunJob {
    name: String,
}

impl Action for RunJob {
    const NAME: &'static str = "run_job";
    const DOORS: &'static [Door] = &[Door::Biseo];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let Some(job) = prompts::get(cx.db, &self.name)? else {
            return Ok(Outcome::Silent("the job was removed"));
        };
        if job.session == JobSession::Note {
            outbox::add(
                cx.db,
                Some(cx.event()?.id),
                &cx.caller.address,
                &Reply::new(job.prompt),
                Placement::Noted,
                cx.now,
            )?;
            return Ok(Outcome::Silent("it left a note for the chat's next turn"));
        }
        if cx.world.brain.is_none() {
            return failed(cx, &job.name, &Halt::Setup("there is no [claude] in config.toml".to_owned()));
        }
        let mut errand =
            cx.errand_to(&job.creator, Kind::Job, job.to.as_deref().unwrap_or(WORKER), &job.prompt)?;
        (errand.label, errand.command) =
            (job.name.clone(), errand.project.is_some() && job.prompt.starts_with('/'));
        errand.fork_of =
            (job.session == JobSession::Main).then(|| chat_session(cx)).transpose()?.map(|chat| chat.id);
        cx.wait_for(cx.blank_session(&errand.agent)?, &errand, JobRan { run: RunId(0) }.call())
    }
}

/// Call this when a scheduled job has found nothing worth a message. Nothing is then sent.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NothingNew {}

impl Action for NothingNew {
    const NAME: &'static str = "nothing_new";
    const DOORS: &'static [Door] = &[Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if let Who::Run(run) = cx.caller.who {
            runs::report(cx.db, run, &Report::NothingNew)?;
        }
        Ok(Outcome::done(say!(cx.wording, "job-nothing-new")))
    }
}

#[derive(Serialize, Deserialize)]
pub struct JobRan {
    run: RunId,
}

impl Action for JobRan {
    const NAME: &'static str = "job_ran";
    const DOORS: &'static [Door] = &[Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let run = runs::get(cx.db, self.run)?;
        let said = match run.result.clone().unwrap_or(Err(Halt::Interrupted)) {
            Ok(said) => said,
            Err(Halt::Stopped) => return Ok(Outcome::Silent("the owner stopped it")),
            Err(halt) => return failed(cx, &run.errand.label, &halt),
        };
        prompts::count_run(cx.db, &run.errand.label, false)?;
        state::set(cx.db, TOLD, &"")?;
        if prompts::get(cx.db, &run.errand.label)?.is_some_and(|job| job.in_brief) {
            state::set(
                cx.db,
                &section_name(&run.errand.label),
                &(cx.now, if run.report.is_some() { "" } else { &said.text }),
            )?;
            if !by_hand(cx) {
                return Ok(Outcome::Silent("its result is for the next brief"));
            }
        }
        let reply = result_of(cx, &run, &said.text)?;
        Ok(match (run.report, said.text.is_empty() && reply.files.is_empty()) {
            (None, false) => Outcome::Done(reply),
            _ if by_hand(cx) => {
                Outcome::done(say!(cx.wording, "job-found-nothing", name = &run.errand.label))
            }
            _ => Outcome::Silent("it had nothing to report"),
        })
    }
}

pub(super) fn section_name(job: &str) -> String {
    format!("brief.section.{job}")
}

/// What each job has prepared for today's brief. One that was due and has nothing is named.
pub(super) fn brief_sections(cx: &Context<'_>) -> Result<Vec<String>> {
    let (mut sections, since) = (Vec::new(), cx.now - TimeDelta::hours(24));
    for job in prompts::all(cx.db)?.into_iter().filter(|job| job.in_brief && !job.paused) {
        let was_due = job
            .cron
            .parse::<Cron>()
            .ok()
            .and_then(|cron| cron.next_after(since, cx.wording.zone))
            .is_some_and(|due| due <= cx.now);
        match state::get::<(DateTime<Utc>, String)>(cx.db, &section_name(&job.name))?
            .filter(|(made, _)| *made > since)
        {
            Some((_, text)) if text.is_empty() => {}
            Some((_, text)) => sections.push(say!(
                cx.wording,
                "run-done",
                name = &job.name,
                text = Markdown(shorten(&text, 600).into_owned())
            )),
            None => sections.extend(was_due.then(|| say!(cx.wording, "section-missing", name = &job.name))),
        }
    }
    Ok(sections)
}

fn by_hand(cx: &Context<'_>) -> bool {
    cx.event.is_some_and(|event| event.root != event.id)
}

/// The owner hears of a trouble once, and again when it pauses a job.
fn failed(cx: &mut Context<'_>, name: &str, halt: &Halt) -> Result<Outcome> {
    let why = Markdown(cx.explain(halt));
    let passes_by_itself = matches!(halt, Halt::NoBudget | Halt::Claude(Failure::RateLimited { .. }));
    let failures = if passes_by_itself { 0 } else { prompts::count_run(cx.db, name, true)? };
    if let Some(job) = prompts::get(cx.db, name)?.filter(|job| failures >= FAILURES_TO_PAUSE && !job.paused) {
        put(cx.db, name, Some(&PromptJob { paused: true, ..job }))?;
        let reply =
            Reply::new(say!(cx.wording, "job-paused-itself", name = name, count = failures, why = why));
        let resume = ManageJob { name: name.to_owned(), order: JobOrder::Resume };
        return Ok(Outcome::Failed(reply.with_button(cx.button("button-resume", &resume))));
    }
    let trouble = match halt {
        Halt::Claude(Failure::NotLoggedIn | Failure::NotInstalled) => format!("{halt:?}"),
        _ if passes_by_itself => format!("{} {}", why.0, cx.today()),
        _ => String::new(),
    };
    let told = if trouble.is_empty() {
        failures > 1
    } else {
        state::get::<String>(cx.db, TOLD)?.is_some_and(|told| told == trouble)
    };
    if told && !by_hand(cx) {
        return Ok(Outcome::Silent("it failed in a way that the owner has been told of"));
    }
    if !trouble.is_empty() {
        state::set(cx.db, TOLD, &trouble)?;
    }
    let again = ManageJob { name: name.to_owned(), order: JobOrder::Run };
    Ok(Outcome::Failed(
        Reply::new(say!(cx.wording, "job-failed", name = name, why = why))
            .with_button(cx.button("button-retry", &again)),
    ))
}
