//! What a run may touch besides biseo's own actions, and how a child's share is cut down to its creator's.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Claude Code's tools, by what they let an agent do. Whoever has one of a kind may hand on any of that kind.
const READING: &[&str] = &["Read", "Glob", "Grep"];
const WRITING: &[&str] = &["Write", "Edit", "NotebookEdit"];
const KINDS: [&[&str]; 5] = [READING, WRITING, &[SHELL], &[WEB[0]], &[WEB[1]]];
/// These reach nothing but through the agent's other tools.
const POWERLESS: &[&str] = &["AskUserQuestion", "Skill", "Agent", "TodoWrite"];
const SHELL: &str = "Bash";
const WEB: [&str; 2] = ["WebFetch", "WebSearch"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    ReadOnly,
    /// It asks where Claude Code by itself would: before any write, and before reading outside its workspace.
    Careful,
    #[default]
    Standard,
    Trusted,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Host,
    Docker,
    Podman,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Docker => "docker",
            Self::Podman => "podman",
        }
    }
}

/// A container's settings. An agent's children share them, and so its workspace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enclosure {
    /// The agent whose workspace is mounted.
    pub of: String,
    pub folder: PathBuf,
    pub engine: Engine,
    pub image: String,
    pub network: bool,
    pub options: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub profile: Trust,
    /// Claude Code's own tools. None is all of them.
    pub tools: Option<Vec<String>>,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    /// The shell runs confined, by the container or else by a sandbox, and so without asking.
    pub sandbox: bool,
    pub mcp_servers: Vec<String>,
    /// The MCP server that works the owner's screen.
    pub computer_use: Option<String>,
    /// The agents and projects that it may hand work to. None is all of them.
    pub spawn: Option<Vec<String>>,
    pub container: Option<Enclosure>,
    /// It answers someone who is not an owner.
    pub guest: bool,
}

impl Access {
    /// Takes away the tools that its profile and its runtime's switches rule out.
    pub fn switched(mut self, shell: bool, web: bool) -> Self {
        if self.profile == Trust::ReadOnly {
            let listed = self.tools.is_some();
            self.keep_tools(|tool| {
                READING.contains(&tool) || tool == POWERLESS[0] || (listed && WEB.contains(&tool))
            });
        }
        if !shell || !web {
            // A tool that biseo doesn't know might be either.
            self.keep_tools(|tool| {
                known().any(|name| name == tool) && (shell || tool != SHELL) && (web || !WEB.contains(&tool))
            });
        }
        if self.profile == Trust::Trusted {
            self.sandbox = true;
            self.allow.extend(WEB.into_iter().filter(|_| web).map(String::from));
            self.allow.extend(self.mcp_servers.iter().map(|server| format!("mcp__{server}")));
        }
        self
    }

    /// As much of it as `creator` has too.
    #[must_use]
    pub fn within(mut self, creator: &Self) -> Self {
        if creator.tools.is_some() {
            self.keep_tools(|tool| creator.has(tool));
        }
        self.profile = self.profile.min(creator.profile);
        self.allow.retain(|rule| creator.allows(rule));
        self.deny.extend(
            creator.deny.iter().filter(|rule| !self.deny.contains(rule)).cloned().collect::<Vec<_>>(),
        );
        self.sandbox = creator.sandbox;
        self.mcp_servers.retain(|server| creator.mcp_servers.contains(server));
        self.computer_use = None;
        self.spawn = match self.spawn {
            Some(own) => Some(own.into_iter().filter(|name| creator.may_spawn(name)).collect()),
            None => creator.spawn.clone(),
        };
        self.container = creator.container.clone().or(self.container);
        self.guest |= creator.guest;
        self
    }

    /// Of its allow rules a guest keeps only those for the web and for MCP servers, so files and the shell stay closed.
    #[must_use]
    pub fn for_guest(mut self) -> Self {
        self.keep_tools(|tool| KINDS.iter().any(|kind| kind.contains(&tool)));
        self.allow.retain(|rule| rule.starts_with("mcp__") || WEB.iter().any(|tool| rule.starts_with(tool)));
        Self { sandbox: false, computer_use: None, spawn: Some(Vec::new()), guest: true, ..self }
    }

    pub fn may_spawn(&self, name: &str) -> bool {
        self.spawn
            .as_ref()
            .is_none_or(|names| names.iter().any(|known| known.to_lowercase() == name.to_lowercase()))
    }

    /// What it has that `other` lacks, as the keys and values of an agent's file.
    pub fn beyond(&self, other: &Self) -> Vec<String> {
        let shared = self.clone().within(other);
        let extra = |key: &str, all: &[String], kept: &[String]| {
            let extra: Vec<&str> = all.iter().filter(|it| !kept.contains(it)).map(String::as_str).collect();
            (!extra.is_empty()).then(|| format!("{key}: {}", extra.join(", ")))
        };
        let listed = |key: &str, all: &Option<Vec<String>>, kept: &Option<Vec<String>>| match (all, kept) {
            (Some(all), Some(kept)) => extra(key, all, kept),
            (None, Some(_)) => Some(format!("{key}: *")),
            (_, None) => None,
        };
        let runtime = self.container.as_ref().map_or("host".to_owned(), |it| {
            format!("{} {}, network = {}", it.engine.name(), it.image, it.network)
        });
        let differences = [
            (self.profile > other.profile).then(|| format!("profile: {}", serde_json::json!(self.profile))),
            listed("tools", &self.tools, &shared.tools),
            extra("allow", &self.allow, &shared.allow),
            extra("deny, lifted", &other.deny, &self.deny),
            (self.sandbox != other.sandbox && self.has(SHELL)).then(|| format!("sandbox: {}", self.sandbox)),
            extra("mcp_servers", &self.mcp_servers, &shared.mcp_servers),
            extra("computer_use", self.computer_use.as_slice(), other.computer_use.as_slice()),
            listed("spawn", &self.spawn, &shared.spawn),
            (self.container != shared.container).then(|| format!("runtime: {runtime}")),
        ];
        differences.into_iter().flatten().collect()
    }

    fn has(&self, tool: &str) -> bool {
        let Some(own) = &self.tools else { return true };
        let alike = |other: &str| KINDS.iter().any(|kind| kind.contains(&tool) && kind.contains(&other));
        POWERLESS.contains(&tool) || own.iter().any(|other| other == tool || alike(other))
    }

    /// `WebFetch` covers `WebFetch(domain:example.com)`.
    fn allows(&self, rule: &str) -> bool {
        self.allow.iter().any(|own| own == rule || rule.split('(').next() == Some(own))
    }

    fn keep_tools(&mut self, keep: impl Fn(&str) -> bool) {
        self.tools.get_or_insert_with(|| known().map(String::from).collect()).retain(|tool| keep(tool));
    }
}

fn known() -> impl Iterator<Item = &'static str> {
    KINDS.into_iter().chain([POWERLESS]).flatten().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(names: &str) -> Vec<String> {
        names.split_whitespace().map(String::from).collect()
    }

    #[test]
    fn a_child_keeps_only_what_its_creator_has() {
        let creator = Access {
            tools: Some(list("Read WebFetch")),
            allow: list("WebFetch"),
            deny: list("Read(./private/**)"),
            mcp_servers: list("notes"),
            spawn: Some(list("worker tasks")),
            ..Access::default()
        };
        let wanted = Access {
            profile: Trust::Trusted,
            allow: list("Bash WebFetch(domain:example.com)"),
            mcp_servers: list("notes bank"),
            computer_use: Some("screen".into()),
            spawn: Some(list("tasks inkwell")),
            ..Access::default()
        };
        let wanted = wanted.switched(true, true);
        let child = wanted.clone().within(&creator);
        assert_eq!(
            child,
            Access {
                tools: Some(list("Read Glob Grep WebFetch AskUserQuestion Skill Agent TodoWrite")),
                allow: list("WebFetch(domain:example.com) WebFetch"),
                spawn: Some(list("tasks")),
                ..creator.clone()
            }
        );
        assert_eq!(child.beyond(&creator), [""; 0]);
        assert_eq!(wanted.beyond(&creator).len(), 8);
    }

    #[test]
    fn read_only_and_the_switches_take_tools_away() {
        let tools = |profile, shell, web| {
            Access { profile, ..Access::default() }.switched(shell, web).tools.map(|tools| tools.join(" "))
        };
        assert_eq!(tools(Trust::Standard, true, true), None);
        assert_eq!(tools(Trust::ReadOnly, true, true).unwrap(), "Read Glob Grep AskUserQuestion");
        let closed = tools(Trust::Trusted, false, false).unwrap();
        assert!(closed.contains("Edit") && !closed.contains("Bash") && !closed.contains("Web"), "{closed}");
    }
}
