//! The owner's Claude Code, its limits, and how an errand becomes a launch.

use std::path::{Path, PathBuf};

use super::claude::{self, Container, Install, Instructions, Launch, Session, Tool};
use super::profile::{Asks, Workspace};
use super::{Errand, Halt, Kind, Profile, Staff, briefing, workspace};
use crate::chat::{Access, Enclosure, Trust};
use crate::config::{self, ClaudeConfig, Home, Reloading};

pub struct Brain {
    pub install: Install,
    pub limits: ClaudeConfig,
    pub staff: Reloading<Staff>,
    home: Home,
}

impl Brain {
    pub fn new(home: &Home, config: &ClaudeConfig) -> Self {
        // A bare name is looked for on PATH.
        let is_path = config.command.components().count() > 1;
        let command =
            if is_path { config::resolve(&config.command, home.root()) } else { config.command.clone() };
        Self {
            install: Install { command, env: config.env.clone(), inherit: config.inherit_env },
            limits: config.clone(),
            staff: Reloading::new(home.agents(), Staff::load, Staff::load_what_works),
            home: home.clone(),
        }
    }

    pub fn profile(&self, agent: &str) -> Result<Profile, Halt> {
        self.staff
            .get()
            .get(agent)
            .cloned()
            .ok_or_else(|| Halt::Setup(format!("there is no agent named {agent}")))
    }

    /// Where a run works, which is made if it is biseo's to make.
    pub fn folder(&self, errand: &Errand) -> Result<PathBuf, Halt> {
        let keeper = keeper(errand);
        let chosen = match (&errand.access.container, &errand.project) {
            (Some(container), _) => Some(container.folder.clone()),
            (None, Some(project)) => Some(project.dir.clone()),
            (None, None) => self.profile(keeper)?.workspace.path,
        };
        match chosen.filter(|folder| *folder != self.home.workspace(keeper)) {
            Some(folder) => folder.canonicalize().map_err(|error| unusable(&folder, &error)),
            None => self.made(keeper),
        }
    }

    fn made(&self, name: &str) -> Result<PathBuf, Halt> {
        let folder = self.home.workspace(name);
        workspace::make_private(&folder)
            .and_then(|()| folder.canonicalize())
            .map_err(|error| unusable(&folder, &error))
    }

    /// A container's home folder. Guests have one apart from the owner's.
    fn container_home(&self, container: &Enclosure, guest: bool) -> Result<PathBuf, Halt> {
        self.made(&format!(".state/{}{}", container.of, if guest { ".guests" } else { "" }))
    }

    /// Lets a run fork a session that was kept on the other side of a container's wall.
    pub fn share_session(&self, id: &claude::SessionId, from: &Access, to: &Access) -> Result<(), Halt> {
        let own_folder = |access: &Access| match &access.container {
            Some(container) => self.container_home(container, access.guest).map(|home| (home, ".claude")),
            None => Ok(self.install.own_folder().unwrap_or_default()),
        };
        let (from, to) = (own_folder(from)?, own_folder(to)?);
        if from == to {
            Ok(())
        } else {
            workspace::copy_session(id, &from, &to).map_err(|error| unusable(&to.0, &error))
        }
    }

    /// Copies the files that came with an errand to its agent. A project on the host gets them beside its folder.
    pub fn receive(&self, errand: &Errand) -> Result<Vec<PathBuf>, Halt> {
        let beside = errand.project.is_some() && errand.access.container.is_none();
        let copy = |file: &PathBuf| {
            let folder = if beside { self.made(&errand.agent) } else { self.folder(errand) }?;
            workspace::receive(&folder, file).map_err(|error| unusable(file, &error))
        };
        errand.files.iter().map(copy).collect()
    }

    /// The real path of a file that a run may hand over: one in its folder, and not closed to it. Blocks.
    pub fn sendable(&self, errand: &Errand, path: &Path) -> Option<PathBuf> {
        let folder = self.folder(errand).ok()?;
        let real = folder.join(path).canonicalize().ok().filter(|real| real.starts_with(&folder))?;
        let is_under = |closed: PathBuf| closed.canonicalize().is_ok_and(|closed| real.starts_with(closed));
        let is_open = if is_under(self.home.memory()) {
            self.opens_memory(errand, &folder)
        } else {
            !self.home.real_paths().into_iter().chain(self.install.keys()).any(is_under)
        };
        is_open.then_some(real)
    }

    /// A project that lives in the vault can't be shut out of its own folder.
    fn opens_memory(&self, errand: &Errand, folder: &Path) -> bool {
        let lives_there = self.home.memory().canonicalize().is_ok_and(|vault| folder.starts_with(vault));
        errand.may_recall() || (lives_there && !errand.access.guest)
    }

    /// Blocks. The session, and what the owner has allowed in its folder, are the caller's to fill in.
    pub fn launch(&self, errand: &Errand, tools: Vec<Tool>) -> Result<Launch, Halt> {
        let (profile, cwd, access) = (self.profile(&errand.agent)?, self.folder(errand)?, &errand.access);
        let place = self.profile(keeper(errand))?.workspace;
        let mut launch = Launch::new(&cwd, Session::Throwaway);
        launch.model = errand.model.clone().or(profile.model.clone());
        launch.project_settings = !access.guest && (errand.project.is_some() || place.path.is_some());
        let mut instructions = format!(
            "{}\n{}{}",
            profile.instructions,
            briefing::style(&profile.style),
            briefing::GROUND_RULES
        );
        if errand.project.is_none() {
            instructions +=
                &workspace::guides(&cwd, &Workspace { user: place.user && !access.guest, ..place });
        }
        instructions.extend(access.guest.then_some(briefing::WITH_GUEST));
        instructions.extend(tools.iter().any(|tool| tool.name == "report").then_some(briefing::MUST_REPORT));
        // Claude Code's own prompt is about software, which only a project needs.
        launch.instructions = if launch.project_settings {
            Instructions::Append(instructions)
        } else {
            Instructions::Replace(instructions)
        };
        (launch.tools, launch.output_schema) = (tools, errand.schema.clone());
        self.confine(&mut launch, errand)?;
        launch.mcp_servers = self.servers(errand, &cwd)?;
        let has_own =
            access.tools.as_ref().is_none_or(|tools| tools.iter().any(|tool| tool == "AskUserQuestion"));
        if errand.kind == Kind::Helper {
            (launch.builtins, launch.mcp_servers) = (Some(Vec::new()), Default::default());
        } else if profile.style.asks == Some(Asks::Never) {
            launch.deny.push("AskUserQuestion".to_owned());
        } else if !has_own && !access.guest {
            launch.tools.push(Tool::ask());
        }
        Ok(launch)
    }

    fn confine(&self, launch: &mut Launch, errand: &Errand) -> Result<(), Halt> {
        let (access, own) = (&errand.access, self.home.real_paths());
        (launch.builtins, launch.fenced) = (access.tools.clone(), access.guest);
        launch.careful = access.profile == Trust::Careful;
        launch.allow.clone_from(&access.allow);
        launch.deny = access.deny.iter().flat_map(|rule| claude::denying(rule, &launch.cwd)).collect();
        // Rules don't bind a container's shell, and a guest is owed none of the home.
        let overlaps = |path: &Path| path.starts_with(&launch.cwd) || launch.cwd.starts_with(path);
        if (access.guest || access.container.is_some()) && own.iter().any(|path| overlaps(path)) {
            let why = "a workspace for a container or for guests can't hold biseo's home, or a file that it links to";
            return Err(Halt::Setup(why.to_owned()));
        }
        if let Some(settings) = access.container.clone() {
            launch.container =
                Some(Container { state: self.container_home(&settings, access.guest)?, settings });
            launch.allow.extend(access.sandbox.then(|| "Bash".to_owned()));
            return Ok(());
        }
        let memory = self.home.memory();
        let vault = memory.canonicalize().unwrap_or_else(|_| memory.clone());
        let open = self.opens_memory(errand, &launch.cwd).then_some(&*memory);
        launch.deny.extend(claude::deny_all_but(self.home.root(), open.as_slice()));
        launch.closed = own.into_iter().chain(open.is_none().then_some(vault)).collect();
        let elsewhere = launch.closed.iter().filter(|path| !path.starts_with(self.home.root()));
        launch.deny.extend(elsewhere.flat_map(|path| claude::deny_all_but(path, &[])));
        launch.sandbox = access.sandbox;
        launch.extra_dirs = errand.folders.iter().filter(|folder| folder.is_dir()).cloned().collect();
        Ok(())
    }

    /// An agent's own are never looked for in its workspace, where it could define them itself.
    fn servers(
        &self,
        errand: &Errand,
        cwd: &Path,
    ) -> Result<serde_json::Map<String, serde_json::Value>, Halt> {
        let find = |names: &[String], folder: &Path| {
            claude::find_mcp_servers(names, folder, &self.install.claude_home().unwrap_or_default())
                .map_err(|error| Halt::Setup(error.to_string()))
        };
        let Access { mcp_servers, computer_use, .. } = &errand.access;
        let mut servers = find(&[mcp_servers, computer_use.as_slice()].concat(), self.home.root())?;
        servers.extend(find(errand.project.as_ref().map_or(&[], |project| &project.mcp_servers), cwd)?);
        Ok(servers)
    }
}

/// The agent whose workspace a run works in.
fn keeper(errand: &Errand) -> &str {
    errand.access.container.as_ref().map_or(&errand.agent, |container| &container.of)
}

fn unusable(path: &Path, error: &std::io::Error) -> Halt {
    Halt::Setup(format!("can't open {}: {error}", path.display()))
}
