//! The owner's Claude Code, its limits, and how an errand becomes a launch.

use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use super::claude::{self, Install, Instructions, Launch, Session, Tool};
use super::{Errand, Halt, Kind, Profile, Staff, briefing};
use crate::config::{self, ClaudeConfig, Home, Reloading};

/// Reading doesn't ask, so the usual places for keys are closed.
const KEYS: [&str; 6] = [".ssh", ".aws", ".gnupg", ".kube", ".config/gh", ".config/gcloud"];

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
            staff: Reloading::new(home.agents(), Staff::load, |_| Staff::default()),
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

    /// Where an agent works, which is made if it is biseo's to make.
    pub fn workspace(&self, agent: &str) -> Result<PathBuf, Halt> {
        if let Some(own) = self.profile(agent)?.workspace.path {
            return Ok(own);
        }
        let managed = self.home.workspace(agent);
        let made = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&managed);
        made.map_err(|error| Halt::Setup(format!("can't make {}: {error}", managed.display())))?;
        Ok(managed)
    }

    pub fn folder(&self, errand: &Errand) -> Result<PathBuf, Halt> {
        let folder = errand
            .project
            .as_ref()
            .map_or_else(|| self.workspace(&errand.agent), |project| Ok(project.dir.clone()))?;
        folder
            .canonicalize()
            .map_err(|error| Halt::Setup(format!("can't open {}: {error}", folder.display())))
    }

    /// Blocks. The session, and what the owner has allowed in its folder, are the caller's to fill in.
    pub fn launch(&self, errand: &Errand, tools: Vec<Tool>) -> Result<Launch, Halt> {
        let (profile, cwd) = (self.profile(&errand.agent)?, self.folder(errand)?);
        let project = errand.project.as_ref();
        let mut launch = Launch::new(&cwd, Session::Throwaway);
        launch.model = errand.model.clone().or(profile.model);
        launch.project_settings = project.is_some() || profile.workspace.path.is_some();
        let instructions = format!("{}\n{}", profile.instructions, briefing::GROUND_RULES);
        // Claude Code's own prompt is about software, which only a project needs.
        launch.instructions = if launch.project_settings {
            Instructions::Append(instructions)
        } else {
            Instructions::Replace(instructions)
        };
        (launch.tools, launch.builtins) = (tools, profile.permissions.tools);
        (launch.allow, launch.deny) = (profile.permissions.allow, profile.permissions.deny);
        let memory = self.home.memory();
        // A project that lives in the vault can't be shut out of its own folder.
        let open = (errand.may_recall() || cwd.starts_with(&memory)).then_some(&*memory);
        launch.deny.extend(claude::deny_all_but(self.home.root(), open.as_slice()));
        if open.is_none() && !memory.starts_with(self.home.root()) {
            launch.deny.extend(claude::deny_all_but(&memory, &[]));
        }
        launch.deny.extend(KEYS.map(|folder| format!("Read(~/{folder}/**)")));
        (launch.sandbox, launch.output_schema) = (profile.permissions.sandbox, errand.schema.clone());
        if let Some(project) = project {
            let servers = claude::find_mcp_servers(
                &project.mcp_servers,
                &cwd,
                &self.install.claude_home().unwrap_or_default(),
            );
            launch.mcp_servers = servers.map_err(|error| Halt::Setup(error.to_string()))?;
        }
        if errand.kind == Kind::Helper {
            launch.builtins = Some(Vec::new());
        }
        Ok(launch)
    }
}
