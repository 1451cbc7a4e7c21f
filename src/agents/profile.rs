//! An agent is one TOML file: what it is for, where it works, who reaches it, how it runs, and what it may do.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::chat::{Access, Enclosure, Engine, Trust};
use crate::config::{self, Mistake, Source};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub purpose: String,
    pub model: Option<String>,
    pub instructions: String,
    pub style: Style,
    pub workspace: Workspace,
    pub routing: Routing,
    pub runtime: Runtime,
    pub permissions: Permissions,
}

/// Each choice is a sentence of `config/prompts/style.toml`. With none, the instructions decide.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    pub plans: Option<Plans>,
    pub asks: Option<Asks>,
    pub reports: Option<Reports>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Plans {
    First,
    Silently,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Asks {
    Freely,
    WhenBlocked,
    Never,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reports {
    Briefly,
    InFull,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Workspace {
    /// An existing project's folder. Without one, biseo makes a folder for the agent.
    pub path: Option<PathBuf>,
    /// Whether `SOUL.md`, `IDENTITY.md` and `USER.md` are read, as `AGENTS.md` always is.
    pub soul: bool,
    pub identity: bool,
    pub user: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Routing {
    /// A `[channels.NAME]` of the config. Without one, only an owner who picks the agent reaches it.
    pub channel: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runtime {
    pub engine: Engine,
    pub image: String,
    pub network: bool,
    pub shell: bool,
    pub web: bool,
    /// More flags for the engine's `run`.
    pub options: Vec<String>,
}

impl Default for Runtime {
    fn default() -> Self {
        let (engine, image, options) = (Engine::Host, "biseo-agent".into(), Vec::new());
        Self { engine, image, network: true, shell: true, web: true, options }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    pub profile: Trust,
    /// Claude Code's own tools. None is all of them.
    pub tools: Option<Vec<String>>,
    /// Biseo's actions. None is all that can be tools.
    pub actions: Option<Vec<String>>,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    /// The shell runs confined, and so without asking.
    pub sandbox: bool,
    pub mcp_servers: Vec<String>,
    pub computer_use: Option<String>,
    /// The agents and projects that it may hand work to. None is all of them.
    pub spawn: Option<Vec<String>>,
}

impl Profile {
    /// `folder` is where a relative path starts.
    pub fn parse(source: &Source, folder: &Path) -> Result<Self, Mistake> {
        let mut profile: Self = source.parse_toml()?;
        if let Some((key, problem)) = profile.fault() {
            return Err(source.mistake_at(key, problem));
        }
        profile.workspace.path = profile.workspace.path.map(|path| config::resolve(&path, folder));
        Ok(profile)
    }

    /// What it has when the owner starts it. `managed` is the folder that biseo would make for it.
    pub fn access(&self, name: &str, managed: PathBuf) -> Access {
        let Runtime { engine, image, network, shell, web, options } = self.runtime.clone();
        let Permissions { profile, tools, allow, deny, sandbox, mcp_servers, computer_use, spawn, .. } =
            self.permissions.clone();
        let (of, folder) = (name.to_owned(), self.workspace.path.clone().unwrap_or(managed));
        let container =
            (engine != Engine::Host).then_some(Enclosure { of, folder, engine, image, network, options });
        Access {
            profile,
            tools,
            allow,
            deny,
            sandbox,
            mcp_servers,
            computer_use,
            spawn,
            container,
            guest: false,
        }
        .switched(shell, web && network)
    }

    fn fault(&self) -> Option<(&'static str, &'static str)> {
        let (runtime, permissions) = (&self.runtime, &self.permissions);
        let is_word = |text: &str| {
            text.starts_with(char::is_alphanumeric) && !text.contains(|c: char| c.is_whitespace() || c == ',')
        };
        // Claude Code passes over `bash` without a word.
        let is_tool = |text: &str| {
            text.starts_with(char::is_uppercase) && text.chars().all(|c| c.is_ascii_alphanumeric())
        };
        let is_rule = |rule: &String| match rule.split_once('(') {
            Some((tool, rest)) => is_tool(tool) && rest.ends_with(')'),
            None => is_word(rule) && (rule.starts_with(char::is_uppercase) || rule.starts_with("mcp__")),
        };
        let is_screen = |server: &String| {
            server.to_lowercase().contains("computer") || Some(server) == permissions.computer_use.as_ref()
        };
        let rule = "a rule is a tool's name with its capital, or one such as \"Bash(npm test)\"";
        let faults = [
            ("model", !self.model.as_deref().is_none_or(is_word), "this should be a name such as \"sonnet\""),
            (
                "workspace.path",
                self.workspace.path.as_ref().is_some_and(|path| path.as_os_str().is_empty()),
                "this should be a folder. Leave it out for one that biseo makes",
            ),
            ("runtime.image", !is_word(&runtime.image), "this should be an image's name"),
            (
                "runtime.network",
                !runtime.network && runtime.engine == Engine::Host,
                "only a container can have its network off. Set `engine`, or use `web = false`",
            ),
            (
                "permissions.tools",
                !permissions.tools.iter().flatten().all(|tool| is_tool(tool)),
                "each should be one tool's name with its capital, such as \"Read\"",
            ),
            ("permissions.allow", !permissions.allow.iter().all(is_rule), rule),
            ("permissions.deny", !permissions.deny.iter().all(is_rule), rule),
            (
                "permissions.mcp_servers",
                permissions.mcp_servers.iter().any(is_screen),
                "a server that works your screen goes in `computer_use` alone",
            ),
            (
                "permissions.computer_use",
                permissions.computer_use.is_some() && permissions.profile == Trust::ReadOnly,
                "a read-only agent can't work your screen",
            ),
        ];
        faults.into_iter().find(|(_, wrong, _)| *wrong).map(|(key, _, problem)| (key, problem))
    }
}
