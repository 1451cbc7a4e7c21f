//! What the actions that call a model share: starting a run with no more rights than its caller.

use anyhow::{Context as _, Result};

use super::jobs::NothingNew;
use super::results::SendFile;
use super::{ACTIONS, Action, Context, Spawn, World, Yield};
use crate::agents::claude::Tool;
use crate::agents::runs::{self, Run};
use crate::agents::{Brain, Errand, Findings, Kind, Project, sessions};
use crate::chat::{Access, Call, Caller, Grants, Outcome, ReplyId, RunId, Sequel, SessionId, Trust, Who};
use crate::config::Senders;
use crate::routing::registry::Target;
use crate::say;
use crate::store::inbox;

/// A run this far from the owner is a leaf, and starts nothing.
pub const DEEPEST: u8 = 2;
/// All that a read-only agent gets of biseo's actions. What it spawns is read-only too.
const HARMLESS: [&str; 7] = ["recall", "tasks", "agenda", "free_time", "brief", Spawn::NAME, Yield::NAME];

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
}
