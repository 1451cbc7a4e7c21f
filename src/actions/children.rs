//! How a child's result gets back: it reports, and its parent may wait for the envelope.

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Action, Context, Door};
use crate::agents::runs::{self, Report, Run};
use crate::agents::{Envelope, Findings, sessions};
use crate::channels::markup;
use crate::chat::{Call, Outcome, Reply, RunId, Sequel};
use crate::say;

impl Action for Findings {
    const NAME: &'static str = "report";
    const DOORS: &'static [Door] = &[Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let run = cx.calling_run()?.context("only an agent can report")?;
        runs::report(cx.db, run.id, &Report::Findings(self))?;
        Ok(Outcome::done(say!(cx.wording, "child-reported")))
    }
}

/// Wait for what you spawned, and get each result's envelope. The owner then hears of it only from you.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Yield {}

impl Action for Yield {
    const NAME: &'static str = "yield";
    const DOORS: &'static [Door] = &[Door::Tool, Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let parent = cx.calling_run()?.context("only an agent can wait")?;
        if parent.stopping || parent.ended_at.is_some() {
            return Ok(Outcome::Silent("nobody is waiting for it any more"));
        }
        let children = runs::uncollected(cx.db, parent.id)?;
        let (working, ended): (Vec<&Run>, Vec<&Run>) =
            children.iter().partition(|run| run.ended_at.is_none());
        // The chat does not stay stuck behind a child.
        let owner_spoke =
            runs::open(cx.db)?.iter().any(|run| run.session == parent.session && run.id > parent.id);
        if let Some(child) = working.first().filter(|_| !owner_spoke) {
            return Ok(after(child.id, self.call()));
        }
        let (mut reply, mut envelopes) = (Reply::default(), Vec::new());
        for child in ended {
            runs::collect(cx.db, child.id)?;
            let made = cx.reply_from(child, "")?;
            reply.files.extend(made.files);
            reply.buttons.extend(made.buttons);
            envelopes.extend(envelope(cx, child)?);
        }
        if !working.is_empty() {
            reply.text = say!(cx.wording, "children-working", count = working.len());
        }
        Ok(Outcome::Done(reply.with_data(json!(envelopes))))
    }
}

/// Keeps the event open until a run that is not its own has ended.
pub(super) fn after(run: RunId, call: Call) -> Outcome {
    Outcome::Later(Sequel { run: Some(run), call, holds_chat: false, amending: None })
}

fn envelope(cx: &Context<'_>, run: &Run) -> Result<Option<Envelope>> {
    let key = sessions::get(cx.db, run.session)?.key();
    Ok(Envelope::of(run, key, |halt| markup::plain(&cx.explain(halt))))
}

/// The envelope of a child that has ended.
#[derive(Serialize, Deserialize)]
pub struct ShowEnvelope {
    pub run: RunId,
}

impl Action for ShowEnvelope {
    const NAME: &'static str = "envelope";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let Some(run) = runs::get(cx.db, self.run).ok().filter(|run| run.errand.kind.is_background()) else {
            return Ok(Outcome::failed(say!(cx.wording, "no-such-run", run = self.run.0)));
        };
        Ok(match envelope(cx, &run)? {
            Some(it) => {
                Outcome::Done(Reply::new(crate::config::escape(&it.findings.summary)).with_data(json!(it)))
            }
            None => Outcome::failed(say!(cx.wording, "children-working", count = 1usize)),
        })
    }
}
