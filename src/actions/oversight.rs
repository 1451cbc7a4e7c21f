//! What an agent is doing, stopping it, and a trial run that shows what it may do.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::staff::{exists, unknown, vet};
use super::{Action, Context, Door};
use crate::agents::runs::{self, Run};
use crate::agents::{Errand, Halt, Kind, Staff};
use crate::chat::{Grants, Outcome, Reply, RunId};
use crate::config::{Markdown, shorten};
use crate::say;

const RECENT_RUNS: u32 = 20;

/// Stops every run of an agent, with all that they led to.
#[derive(Serialize, Deserialize)]
pub struct StopAgent {
    pub name: String,
}

impl Action for StopAgent {
    const NAME: &'static str = "stop_agent";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let name = self.name.to_lowercase();
        let stopped = runs::stop_agent(cx.db, &name)?;
        if stopped.is_empty() && !exists(cx, &name) {
            return Ok(unknown(cx, &name));
        }
        let text = say!(cx.wording, "agent-stopped", name = &name, count = stopped.len());
        Ok(Outcome::Done(Reply::new(text).with_data(json!({ "name": name, "stopped": stopped }))))
    }
}

/// An agent's latest runs, newest first.
#[derive(Serialize, Deserialize)]
pub struct AgentActivity {
    pub name: String,
}

impl Action for AgentActivity {
    const NAME: &'static str = "agent_activity";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let name = self.name.to_lowercase();
        let (mut lines, mut data) = (Vec::new(), Vec::new());
        for run in runs::of_agent(cx.db, &name, RECENT_RUNS)? {
            let (state, task) = (state(&run), shorten(&run.errand.prompt, 80));
            lines.push(say!(
                cx.wording,
                "agent-run",
                run = run.id.0,
                when = cx.wording.moment(run.queued_at, cx.now),
                state = state,
                dollars = format!("{:.4}", run.cost),
                task = task.replace('\n', " ")
            ));
            data.push(json!({
                "run_id": run.id, "parent": run.parent, "kind": run.errand.kind, "state": state, "task": task,
                "model": run.model, "cost_usd": run.cost, "queued_at": run.queued_at, "ended_at": run.ended_at,
                "correlation_id": run.correlation_id(),
            }));
        }
        if lines.is_empty() {
            if !exists(cx, &name) {
                return Ok(unknown(cx, &name));
            }
            lines.push(say!(cx.wording, "agent-no-runs", name = &name));
        }
        Ok(Outcome::Done(Reply::new(lines.join("\n")).with_data(data.into())))
    }
}

fn state(run: &Run) -> &'static str {
    match (&run.result, run.started_at) {
        (None, None) => "queued",
        (None, Some(_)) => "running",
        (Some(Ok(_)), _) => "done",
        (Some(Err(Halt::Stopped)), _) => "stopped",
        (Some(Err(_)), _) => "failed",
    }
}

/// One run with the agent's own model, workspace and runtime, and no tools.
#[derive(Serialize, Deserialize)]
pub struct CheckAgent {
    pub name: String,
}

impl Action for CheckAgent {
    const NAME: &'static str = "check_agent";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let name = self.name.to_lowercase();
        if !exists(cx, &name) {
            return Ok(unknown(cx, &name));
        }
        let vetted = Staff::source(&cx.world.home.agents(), &name).and_then(|source| vet(cx, &name, &source));
        if let Err(mistake) = vetted {
            return Ok(Outcome::failed(say!(cx.wording, "halt-setup", why = mistake.to_string())));
        }
        if cx.world.brain.is_none() {
            return Ok(Outcome::failed(say!(cx.wording, "agent-needs-claude")));
        }
        let errand = cx.errand(Kind::Helper, &name, &say!(cx.wording, "prompt-check"))?;
        cx.wait_for(cx.blank_session(&name)?, &errand, AgentChecked { run: RunId(0) }.call())
    }
}

#[derive(Serialize, Deserialize)]
pub struct AgentChecked {
    run: RunId,
}

impl Action for AgentChecked {
    const NAME: &'static str = "agent_checked";
    const DOORS: &'static [Door] = &[Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let run = runs::get(cx.db, self.run)?;
        let name = &run.errand.agent;
        let trouble = run.result.unwrap_or(Err(Halt::Interrupted)).err().map(|halt| cx.explain(&halt));
        let turn = cx.errand(Kind::Turn, name, "")?;
        let workspace = cx.brain()?.folder(&turn).ok();
        let Errand { access, grants, .. } = turn;
        let actions = if let Grants::Only(actions) = grants { Vec::from_iter(actions) } else { Vec::new() };
        let listed = |names: Option<&[String]>| match names {
            None => Markdown(say!(cx.wording, "agent-all")),
            Some([]) => Markdown(say!(cx.wording, "agent-none")),
            Some(names) => Markdown(crate::config::escape(&names.join(", "))),
        };
        let opening = match &trouble {
            None => {
                say!(cx.wording, "agent-works", name = name, model = run.model.clone().unwrap_or_default())
            }
            Some(why) => say!(cx.wording, "agent-fails", name = name, why = Markdown(why.clone())),
        };
        let runtime = access.container.as_ref().map_or("host".to_owned(), |it| {
            format!("{}, {}, network = {}", it.engine.name(), it.image, it.network)
        });
        let rights = say!(
            cx.wording,
            "agent-rights",
            workspace = workspace.as_ref().map(|it| it.display().to_string()).unwrap_or_default(),
            runtime = runtime,
            profile = json!(access.profile).as_str().unwrap_or_default(),
            shell = if access.sandbox { "confined" } else { "asks" },
            tools = listed(access.tools.as_deref()),
            actions = listed(Some(&actions)),
            allow = listed(Some(&access.allow)),
            deny = listed(Some(&access.deny)),
            servers = listed(Some(&access.mcp_servers)),
            screen = listed(Some(access.computer_use.as_slice())),
            spawn = listed(if actions.iter().any(|it| it == super::Spawn::NAME) {
                access.spawn.as_deref()
            } else {
                Some(&[])
            })
        );
        let reply = Reply::new(format!("{opening}\n{rights}")).with_data(json!({
            "name": name, "ok": trouble.is_none(), "error": trouble, "model": run.model, "workspace": workspace,
            "permissions": access, "actions": actions,
        }));
        Ok(if trouble.is_none() { Outcome::Done(reply) } else { Outcome::Failed(reply) })
    }
}
