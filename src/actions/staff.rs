//! The owner's agents as files: listing, showing, saving, cloning and deleting them. None of it needs a model.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::undo::Step;
use super::{ACTIONS, Action, Context, Door};
use crate::agents::{self, Profile, Staff, runs};
use crate::chat::{Outcome, Reply};
use crate::config::{Mistake, Source, shorten};
use crate::say;

#[derive(Serialize, Deserialize)]
pub struct ListAgents {}

impl Action for ListAgents {
    const NAME: &'static str = "agents";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let mut staff: Vec<_> = Staff::survey(&cx.world.home.agents()).into_iter().collect();
        staff.sort_by_key(|(name, _)| (name != agents::MAIN, Staff::preset(name).is_some()));
        let (mut lines, mut data) = (Vec::new(), Vec::new());
        for (name, found) in &staff {
            let about = found.as_ref().map_or_else(Mistake::to_string, |it| {
                shorten(&Staff::purpose(name, it, cx.wording), 100).into_owned()
            });
            let described = describe(cx, name, found)?;
            let running = described["running"].as_u64().unwrap_or_default() as usize;
            lines.push(say!(cx.wording, "agent-line", name = name, about = about, running = running));
            data.push(described);
        }
        Ok(Outcome::Done(Reply::new(lines.join("\n")).with_data(data.into())))
    }
}

/// `settings` is the file with every default filled in, or null if `mistake` says why it can't be read.
fn describe(cx: &Context<'_>, name: &str, found: &Result<Profile, Mistake>) -> Result<Value> {
    let (home, profile) = (&cx.world.home, found.as_ref().ok());
    Ok(json!({
        "name": name,
        "purpose": profile.map(|it| Staff::purpose(name, it, cx.wording)),
        "model": profile.and_then(|it| it.model.as_ref()),
        "workspace": profile.map(|it| it.workspace.path.clone().unwrap_or_else(|| home.workspace(name))),
        "preset": Staff::preset(name).is_some(),
        "file": Staff::file(&home.agents(), name),
        "running": runs::open(cx.db)?.iter().filter(|run| run.errand.agent == name).count(),
        "settings": profile,
        "mistake": found.as_ref().err().map(Mistake::to_string),
    }))
}

pub(super) fn exists(cx: &Context<'_>, name: &str) -> bool {
    Staff::preset(name).is_some() || Staff::file(&cx.world.home.agents(), name).is_some()
}

pub(super) fn unknown(cx: &Context<'_>, name: &str) -> Outcome {
    Outcome::failed(say!(cx.wording, "agent-unknown", name = &*shorten(name, 60)))
}

/// An agent as `ListAgents` gives it, with its file's `text`.
#[derive(Serialize, Deserialize)]
pub struct ShowAgent {
    pub name: String,
}

impl Action for ShowAgent {
    const NAME: &'static str = "show_agent";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (name, folder) = (self.name.to_lowercase(), cx.world.home.agents());
        let Some(found) = Staff::survey(&folder).remove(&name) else { return Ok(unknown(cx, &name)) };
        let (mut data, source) = (describe(cx, &name, &found)?, Staff::source(&folder, &name)?);
        data["text"] = source.text().into();
        let shown = source.text().trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mistake = found.err().map(|it| format!("\n{}", crate::config::escape(&it.to_string())));
        Ok(Outcome::Done(
            Reply::new(super::approvals::fenced(&shown).0 + &mistake.unwrap_or_default()).with_data(data),
        ))
    }
}

#[derive(Serialize, Deserialize)]
pub struct SaveAgent {
    pub name: String,
    pub text: String,
    /// Whether it must be new. Otherwise it must exist.
    #[serde(default)]
    pub create: bool,
}

impl Action for SaveAgent {
    const NAME: &'static str = "save_agent";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (name, folder) = (self.name.trim().to_lowercase(), cx.world.home.agents());
        match (self.create, exists(cx, &name)) {
            _ if !Staff::is_name(&name) => return Ok(Outcome::failed(say!(cx.wording, "agent-bad-name"))),
            (true, true) => return Ok(Outcome::failed(say!(cx.wording, "agent-exists", name = &name))),
            (false, false) => return Ok(unknown(cx, &name)),
            _ => {}
        }
        let profile = match vet(cx, &name, &Source::of(&folder.join(format!("{name}.toml")), &self.text)) {
            Ok(profile) => profile,
            Err(mistake) => {
                let reply = Reply::new(say!(cx.wording, "agent-not-saved", mistake = mistake.to_string()));
                let Mistake { line, key, problem, .. } = mistake;
                let data = json!({ "ok": false, "line": line, "key": key, "problem": problem });
                return Ok(Outcome::Failed(reply.with_data(data)));
            }
        };
        let text = say!(cx.wording, if self.create { "agent-created" } else { "agent-saved" }, name = &name);
        let reply = put(cx, &name, Some(&self.text), text)?;
        Ok(Outcome::Done(reply.with_data(describe(cx, &name, &Ok(profile))?)))
    }
}

/// Also checks what the file names outside itself.
pub(super) fn vet(cx: &Context<'_>, name: &str, source: &Source) -> Result<Profile, Mistake> {
    let folder = cx.world.home.agents();
    let profile = Staff::vet(name, source, &folder, Staff::load_what_works(&folder).all())?;
    let is_tool = |wanted: &&String| ACTIONS.iter().any(|it| it.is_tool() && it.name == *wanted);
    if let Some(action) = profile.permissions.actions.iter().flatten().find(|action| !is_tool(action)) {
        return Err(source.mistake_at("permissions.actions", format!("biseo has no tool named {action}")));
    }
    if let Some(channel) =
        profile.routing.channel.as_ref().filter(|it| !cx.world.config.channels.contains_key(*it))
    {
        let problem = format!("config.toml has no [channels.{channel}]");
        return Err(source.mistake_at("routing.channel", problem));
    }
    if profile.workspace.path.as_ref().is_some_and(|path| !path.is_dir()) {
        return Err(source.mistake_at("workspace.path", "there is no such folder"));
    }
    Ok(profile)
}

fn put(cx: &mut Context<'_>, name: &str, text: Option<&str>, said: String) -> Result<Reply> {
    let folder = cx.world.home.agents();
    let before = Staff::file(&folder, name).map(|file| Source::read(&file)).transpose()?;
    cx.undo.push(Step::RestoreAgent(name.to_owned(), before.map(|it| it.text().to_owned())));
    let reply = cx.undoable(Reply::new(said), &say!(cx.wording, "change-agent", name = name))?;
    Staff::put(&folder, name, text)?;
    Ok(reply)
}

/// The copy has no channel, since a channel belongs to one agent.
#[derive(Serialize, Deserialize)]
pub struct CloneAgent {
    pub from: String,
    pub to: String,
}

impl Action for CloneAgent {
    const NAME: &'static str = "clone_agent";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let from = self.from.to_lowercase();
        if !exists(cx, &from) {
            return Ok(unknown(cx, &from));
        }
        SaveAgent { name: self.to, text: copy_of(cx, &from)?, create: true }.run(cx)
    }
}

pub(super) fn copy_of(cx: &Context<'_>, name: &str) -> Result<String> {
    crate::config::with_setting(Staff::source(&cx.world.home.agents(), name)?.text(), "routing", None)
}

/// Stops its runs and keeps its workspace. A preset goes back to what biseo ships.
#[derive(Serialize, Deserialize)]
pub struct DeleteAgent {
    pub name: String,
}

impl Action for DeleteAgent {
    const NAME: &'static str = "delete_agent";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let name = self.name.to_lowercase();
        let message = match (Staff::file(&cx.world.home.agents(), &name), Staff::preset(&name)) {
            (None, None) => return Ok(unknown(cx, &name)),
            (None, Some(_)) => return Ok(Outcome::failed(say!(cx.wording, "agent-built-in", name = &name))),
            (Some(_), Some(_)) => "agent-reset",
            (Some(_), None) => runs::stop_agent(cx.db, &name).map(|_| "agent-deleted")?,
        };
        let reply = put(cx, &name, None, say!(cx.wording, message, name = &name))?;
        Ok(Outcome::Done(reply.with_data(json!({ "name": name, "deleted": true }))))
    }
}
