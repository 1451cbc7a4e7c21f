//! What the actions that call a model share: starting a run with no more rights than its caller, and making a
//! reply of what it did.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::forget::Erase;
use super::jobs::NothingNew;
use super::undo::Undo;
use super::{ACTIONS, Action, Context, Door, Spawn, Stop, World, Yield};
use crate::agents::claude::{Failure, Tool};
use crate::agents::runs::{self, Run};
use crate::agents::{Brain, Errand, Findings, Halt, Kind, Project, sessions};
use crate::chat::{
    Access, Call, Caller, File, Grants, Outcome, Reply, ReplyId, RunId, Sequel, SessionId, Trust, Who,
};
use crate::config::{Senders, Wording};
use crate::routing::registry::Target;
use crate::say;
use crate::store::{self, inbox, outbox};

/// A run this far from the owner is a leaf, and starts nothing.
pub const DEEPEST: u8 = 2;
/// All that a read-only agent gets of biseo's actions. What it spawns is read-only too.
const HARMLESS: [&str; 7] = ["recall", "tasks", "agenda", "free_time", "brief", Spawn::NAME, Yield::NAME];
const LARGEST_FILE: u64 = 50 << 20;

/// A chat's agent is offered the same tools on every turn, so that its process stays warm. Its grants still bind it.
pub fn offered_tools(world: &World, brain: &Brain, errand: &Errand) -> Vec<Tool> {
    let grants = if errand.kind == Kind::Turn && !errand.access.guest {
        grants_for(brain, errand, &Grants::All, true)
    } else {
        errand.grants.clone()
    };
    ACTIONS
        .iter()
        .filter(|listing| {
            grants.allows(listing.name) && !(listing.needs_calendar && world.calendars.is_empty())
        })
        .filter_map(|listing| listing.as_tool())
        .collect()
}

fn grants_for(brain: &Brain, errand: &Errand, creator: &Grants, owner_asked: bool) -> Grants {
    let own: &[&str] = match errand.kind {
        Kind::Helper => return Grants::Only(Default::default()),
        Kind::Turn | Kind::Child => &[SendFile::NAME],
        Kind::Job => &[SendFile::NAME, NothingNew::NAME],
    };
    let listed = brain.profile(&errand.agent).map_or(Some(Vec::new()), |profile| profile.permissions.actions);
    let counts_as = |name| if name == Yield::NAME { Spawn::NAME } else { name };
    let inherited = ACTIONS.iter().filter(|listing| match counts_as(listing.name) {
        NothingNew::NAME | Findings::NAME => false,
        name if !listing.is_tool() || !creator.allows(name) => false,
        name if errand.access.profile == Trust::ReadOnly && !HARMLESS.contains(&name) => false,
        name if listed.as_ref().is_some_and(|listed| !listed.iter().any(|wanted| wanted == name)) => false,
        Spawn::NAME => owner_asked && errand.depth < DEEPEST && errand.access.spawn != Some(Vec::new()),
        _ => !listing.administers || (owner_asked && errand.kind == Kind::Turn),
    });
    Grants::Only(
        inherited.map(|listing| listing.name).chain(own.iter().copied()).map(str::to_owned).collect(),
    )
}

impl<'a> Context<'a> {
    pub(super) fn brain(&self) -> Result<&'a Brain> {
        self.world.brain.as_ref().context("[claude] is no longer in the config")
    }

    /// The run whose tool call this is.
    pub(super) fn calling_run(&self) -> Result<Option<Run>> {
        let Who::Run(id) = self.caller.who else { return Ok(None) };
        runs::get(self.db, id).map(Some)
    }

    pub(super) fn errand(&self, kind: Kind, agent: &str, prompt: &str) -> Result<Errand> {
        self.errand_for(self.caller, kind, agent, prompt)
    }

    fn errand_for(&self, creator: &Caller, kind: Kind, agent: &str, prompt: &str) -> Result<Errand> {
        let hooked = self.event.and_then(|event| event.hooked.as_ref());
        let access = self.access_for(creator, kind, agent)?;
        let mut errand = Errand {
            kind,
            agent: agent.to_owned(),
            label: agent.to_owned(),
            project: None,
            model: None,
            prompt: prompt.to_owned(),
            command: false,
            quoted: Vec::new(),
            hooked: hooked.filter(|_| kind != Kind::Helper).map(|it| it.context.clone()).unwrap_or_default(),
            files: Vec::new(),
            fork_of: None,
            schema: None,
            unattended: kind == Kind::Job
                || access.guest
                || self.calling_run()?.is_some_and(|run| run.errand.unattended),
            grants: Grants::All,
            access,
            folders: Vec::new(),
            depth: creator.depth + u8::from(kind.is_background()),
        };
        let forwarded = self.origin == crate::memory::Origin::Forwarded;
        errand.grants = grants_for(self.brain()?, &errand, &creator.grants, !forwarded);
        Ok(errand)
    }

    fn access_for(&self, creator: &Caller, kind: Kind, agent: &str) -> Result<Access> {
        let Ok(profile) = self.brain()?.profile(agent) else {
            return Ok(Access { tools: Some(Vec::new()), ..Access::default() });
        };
        let mut access = profile.access(agent, self.world.home.workspace(agent));
        let preset = profile.routing.channel.and_then(|name| self.world.config.channels.get(&name));
        let by_owner = matches!(creator.who, Who::Owner(_) | Who::Shell)
            && creator.grants == Grants::All
            && self.origin != crate::memory::Origin::Forwarded;
        if !(kind == Kind::Turn && by_owner && preset.is_none_or(|preset| preset.senders == Senders::Owners))
        {
            access.computer_use = None;
        }
        Ok(match (&creator.who, &creator.bounds) {
            (Who::Guest(_), _) => access.for_guest(),
            (_, Some(bounds)) => access.within(bounds),
            (_, None) => access,
        })
    }

    /// Why the caller can't hand work to this route or agent, if it can't.
    pub(super) fn out_of_bounds(&self, to: &str) -> Option<String> {
        let bounds = self.caller.bounds.as_ref()?;
        let is_unmounted =
            match (self.world.registry.get().route(to).map(|route| &route.target), &bounds.container) {
                (Some(Target::Project { dir, .. }), Some(container)) => *dir != container.folder,
                _ => false,
            };
        (!bounds.may_spawn(to) || is_unmounted).then(|| say!(self.wording, "spawn-not-allowed", name = to))
    }

    /// The profile and the folder that stand behind a route's or an agent's name.
    pub(super) fn errand_to(&self, creator: &Caller, kind: Kind, to: &str, prompt: &str) -> Result<Errand> {
        let registry = self.world.registry.get();
        let route = registry.route(to);
        let (agent, project, model) = match route.map(|route| route.target.clone()) {
            Some(Target::Project { dir, model, mut mcp_servers }) => {
                mcp_servers
                    .retain(|name| creator.bounds.as_ref().is_none_or(|it| it.mcp_servers.contains(name)));
                ("project".to_owned(), Some(Project { route: to.to_owned(), dir, mcp_servers }), model)
            }
            Some(Target::Agent(agent)) => (agent.to_lowercase(), None, None),
            Some(Target::Action(_)) | None => (to.to_lowercase(), None, None),
        };
        let label = route.map_or(to, |route| route.label()).to_owned();
        let mut errand = Errand { label, project, model, ..self.errand_for(creator, kind, &agent, prompt)? };
        let inherits_container = creator.bounds.as_ref().is_some_and(|bounds| bounds.container.is_some());
        if let (Some(container), Some(project), false) =
            (&mut errand.access.container, &errand.project, inherits_container)
        {
            container.folder.clone_from(&project.dir);
        }
        Ok(errand)
    }

    /// Whether a name is an agent's, or a route's that leads to one.
    pub(super) fn can_run_as(&self, to: &str) -> bool {
        self.world.brain.as_ref().is_some_and(|brain| brain.profile(to).is_ok())
            || self
                .world
                .registry
                .get()
                .route(to)
                .is_some_and(|route| !matches!(route.target, Target::Action(_)))
    }

    pub(super) fn blank_session(&self, agent: &str) -> Result<SessionId> {
        Ok(sessions::start(self.db, agent, None, ReplyId(0), self.now)?.id)
    }

    /// Keeps this event open until the run has ended. `then` gets the run's id as its `run`.
    pub(super) fn wait_for(&self, session: SessionId, errand: &Errand, then: Call) -> Result<Outcome> {
        let parent = self.calling_run()?.map(|run| run.id);
        let run = runs::add(self.db, self.event()?.id, session, parent, errand, self.now)?;
        let holds_chat = errand.kind == Kind::Helper && parent.is_none();
        Ok(Outcome::Later(Sequel {
            run: Some(run),
            call: then.with("run", run.0),
            holds_chat,
            amending: None,
        }))
    }

    /// Starts a run with an event of its own, so that this one can be answered now. A retry calls `again`.
    pub(super) fn start(
        &self,
        session: SessionId,
        errand: &Errand,
        parent: Option<RunId>,
        again: Call,
        then: Call,
    ) -> Result<RunId> {
        let event = self.queue(again)?;
        let run = runs::add(self.db, event, session, parent, errand, self.now)?;
        inbox::wait(
            self.db,
            event,
            &Sequel { run: Some(run), call: then.with("run", run.0), holds_chat: false, amending: None },
        )?;
        Ok(run)
    }

    /// A run's words, with the files, lists and buttons that its tool calls made.
    pub(super) fn reply_from(&self, run: &Run, text: &str) -> Result<Reply> {
        let mut reply = Reply { author: Some(run.id), ..Reply::default() };
        let (mut texts, mut changes, mut confirmations) = (Vec::new(), Vec::new(), Vec::new());
        let mut questions = Vec::new();
        for returned in outbox::returned_to(self.db, &Who::Run(run.id), self.event()?.root)? {
            reply.files.extend(returned.files);
            // What the owner agrees to is put in biseo's words, whatever the agent makes of it.
            if returned.buttons.iter().any(|button| button.meaning.as_deref() == Some("yes")) {
                if !questions.contains(&returned.text) {
                    questions.push(returned.text);
                    let choice = Some(reply.buttons.len() as u16 + 1);
                    reply
                        .buttons
                        .extend(returned.buttons.into_iter().map(|it| crate::chat::Button { choice, ..it }));
                }
                continue;
            }
            if returned.dump.is_some() {
                (reply.dump, reply.items) = (returned.dump, returned.items);
                texts.push(returned.text);
            } else if returned.buttons.iter().any(|button| button.call.action == Erase::NAME) {
                // The owner agrees to biseo's own list, and not to an agent's account of it.
                texts.push(returned.text);
            } else if !returned.buttons.is_empty() && returned.items.len() <= 1 {
                confirmations.push(returned.text);
            }
            for button in returned.buttons {
                match serde_json::from_value::<Undo>(button.call.args.clone()) {
                    Ok(undo) if button.call.action == Undo::NAME => changes.extend(undo.changes),
                    _ if button.call.action == super::ChangeTasks::NAME
                        || Stop::is_moot(self, &button.call) => {}
                    _ => {
                        let choice = button.choice.map(|_| reply.buttons.len() as u16 + 1);
                        reply.buttons.push(crate::chat::Button { choice, ..button });
                    }
                }
            }
        }
        texts.extend(if text.is_empty() { confirmations } else { vec![text.to_owned()] });
        texts.extend(questions);
        reply.text = texts.join("\n\n");
        if !changes.is_empty() {
            reply.buttons.push(self.button("button-undo", &Undo { changes }));
        }
        Ok(reply)
    }

    /// Why Claude can't be used, if the last run showed something that has not passed.
    pub(super) fn standing_trouble(&self) -> Result<Option<String>> {
        let last = runs::last_ended(self.db)?
            .and_then(|run| run.result?.err())
            .filter(|_| self.world.brain.is_some());
        let stands = |halt: &Halt| match halt {
            Halt::Claude(Failure::RateLimited { until: Some(until) }) => *until > self.now,
            halt => *halt == Halt::Claude(Failure::NotLoggedIn),
        };
        Ok(last.filter(stands).map(|halt| self.explain(&halt)))
    }

    /// What went wrong with a run and what to do about it, as Markdown.
    pub(super) fn explain(&self, halt: &Halt) -> String {
        let words: &Wording = self.wording;
        let limits = self.world.brain.as_ref().map(|brain| brain.limits.clone()).unwrap_or_default();
        match halt {
            Halt::Stopped => say!(words, "stopped"),
            Halt::TimedOut => say!(words, "halt-timed-out", minutes = limits.timeout_minutes.get()),
            Halt::Interrupted => say!(words, "halt-interrupted"),
            Halt::NoBudget => {
                say!(words, "halt-no-budget", dollars = format!("{:.2}", limits.daily_budget_usd))
            }
            Halt::Setup(why) => say!(words, "halt-setup", why = why),
            Halt::Claude(Failure::NotInstalled) => say!(words, "halt-not-installed"),
            Halt::Claude(Failure::NotLoggedIn) => say!(words, "halt-not-logged-in"),
            Halt::Claude(Failure::RateLimited { until: None }) => say!(words, "halt-rate-limited"),
            Halt::Claude(Failure::RateLimited { until: Some(until) }) => {
                say!(words, "halt-rate-limited-until", until = words.moment(*until, self.now))
            }
            Halt::Claude(Failure::Overloaded) => say!(words, "halt-overloaded"),
            Halt::Claude(Failure::Unreachable) => say!(words, "halt-unreachable"),
            Halt::Claude(Failure::TooLong) => say!(words, "halt-too-long"),
            Halt::Claude(Failure::Hung) => say!(words, "halt-hung"),
            Halt::Claude(Failure::Crashed(_)) => say!(words, "halt-crashed"),
            Halt::Claude(Failure::UnknownCommand { name, known }) => {
                let some: Vec<String> = known.iter().take(12).map(|name| format!("/{name}")).collect();
                say!(words, "halt-unknown-command", name = name, count = some.len(), known = some.join(" "))
            }
            Halt::Claude(other) => say!(words, "halt-other", why = other.to_string()),
        }
    }
}

/// Attach a file from your working folder to your final reply.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SendFile {
    path: PathBuf,
}

impl Action for SendFile {
    const NAME: &'static str = "send_file";
    const DOORS: &'static [Door] = &[Door::Tool];

    /// The file is copied, so that what is delivered is what was checked.
    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let run = cx.calling_run()?.context("only an agent can attach a file")?;
        let inside = cx.brain()?.folder(&run.errand).ok().and_then(|folder| {
            let path = folder.join(&self.path).canonicalize().ok()?;
            let is_secret =
                path.starts_with(cx.world.home.root()) && !path.starts_with(cx.world.home.memory());
            Some(path).filter(|path| path.starts_with(&folder) && !is_secret)
        });
        let fits = |path: &PathBuf| {
            path.metadata().is_ok_and(|about| about.is_file() && (1..=LARGEST_FILE).contains(&about.len()))
        };
        let Some(source) = inside.filter(fits) else {
            return Ok(Outcome::failed(say!(
                cx.wording,
                "file-not-sendable",
                megabytes = LARGEST_FILE >> 20
            )));
        };
        let name = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = cx.world.home.attachments().join(store::random_name());
        let path = folder.join(&name);
        std::fs::create_dir_all(&folder)?;
        std::fs::copy(&source, &path)?;
        let text = say!(cx.wording, "file-attached", name = &name);
        Ok(Outcome::Done(Reply { files: vec![File { name, path }], ..Reply::new(text) }))
    }
}
