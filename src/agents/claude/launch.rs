//! Everything that is fixed when a process starts, and how the CLI is told.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Container, rules};

/// The name under which our tools are served.
pub(super) const SERVER: &str = "biseo";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionId(String);

impl SessionId {
    #[allow(clippy::new_without_default)] // No two are the same.
    pub fn new() -> Self {
        Self(uuid())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for SessionId {
    fn from(stored: String) -> Self {
        Self(stored)
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) fn uuid() -> String {
    uuid::Builder::from_random_bytes(rand::random()).into_uuid().to_string()
}

/// A session exists from its first turn on. The CLI has no lock: run one process on a session at a time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Session {
    New(SessionId),
    Resume(SessionId),
    /// A copy of `from`, which may be running and is left alone.
    Fork {
        from: SessionId,
        id: SessionId,
    },
    /// Never written to disk.
    Throwaway,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Instructions {
    /// After Claude Code's own system prompt.
    Append(String),
    Replace(String),
}

impl Instructions {
    pub fn add(&mut self, more: &str) {
        let (Self::Append(text) | Self::Replace(text)) = self;
        text.push_str(more);
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

pub(super) const ASK: &str = "ask";

impl Tool {
    /// Does the job of `AskUserQuestion` in a small part of its bytes. A call arrives as `TurnEvent::Questions`.
    pub fn ask() -> Self {
        let properties = json!({ "question": { "type": "string" }, "options": { "type": "array", "items": { "type": "string" } } });
        let description =
            "Ask the owner one question, with a button for each option, and wait for the answer.".into();
        Self {
            name: ASK.into(),
            description,
            schema: json!({ "type": "object", "properties": properties, "required": ["question"] }),
        }
    }
}

/// Not `Debug`, because `mcp_servers` may hold tokens.
#[derive(Clone, PartialEq)]
pub struct Launch {
    pub cwd: PathBuf,
    pub session: Session,
    pub model: Option<String>,
    pub instructions: Instructions,
    /// Ours: always loaded, and never asked about.
    pub tools: Vec<Tool>,
    /// Claude Code's own tools; None is all of them.
    pub builtins: Option<Vec<String>>,
    /// Permission rules. Reading needs none, nor does writing inside `cwd` and `extra_dirs`.
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    /// The real paths that `deny` keeps from being read, so that no link in the workspace gets round it.
    pub closed: Vec<PathBuf>,
    pub extra_dirs: Vec<PathBuf>,
    /// The folder's own commands, CLAUDE.md and hooks. The user's plugins, hooks and servers are always off.
    pub project_settings: bool,
    /// The only servers besides ours, as in `.mcp.json`.
    pub mcp_servers: Map<String, Value>,
    /// The shell runs confined and unasked. The turn fails if the machine has no sandbox.
    pub sandbox: bool,
    pub output_schema: Option<Value>,
    /// For the life of the process, not for a turn.
    pub max_budget_usd: Option<f64>,
    /// How long the CLI may say nothing while it has no tool running and we owe it nothing.
    pub silence_limit: Duration,
    /// The same while a tool runs.
    pub tool_limit: Duration,
    pub container: Option<Container>,
    /// File tools are refused outside `cwd`, and every shell command asks.
    pub fenced: bool,
    /// Every write asks, and so does reading outside `cwd`.
    pub careful: bool,
}

impl Launch {
    pub fn new(cwd: impl Into<PathBuf>, session: Session) -> Self {
        Self {
            cwd: cwd.into(),
            session,
            model: None,
            instructions: Instructions::Append(String::new()),
            tools: Vec::new(),
            builtins: None,
            allow: Vec::new(),
            deny: Vec::new(),
            closed: Vec::new(),
            extra_dirs: Vec::new(),
            project_settings: false,
            mcp_servers: Map::new(),
            sandbox: false,
            output_schema: None,
            max_budget_usd: None,
            silence_limit: Duration::from_secs(5 * 60),
            tool_limit: Duration::from_secs(60 * 60),
            container: None,
            fenced: false,
            careful: false,
        }
    }

    /// Every value follows an `=`, so that none is read as a flag.
    pub(super) fn args(&self, mcp_config: &str) -> Vec<String> {
        let fixed = [
            "--print",
            "--verbose",
            "--input-format=stream-json",
            "--output-format=stream-json",
            "--include-partial-messages",
            // Not acceptEdits, which also lets the shell run `rm` and `mv` unasked.
            "--permission-mode=default",
            "--permission-prompt-tool=stdio",
            "--strict-mcp-config",
            // Otherwise a resumed session keeps the instructions that it began with.
            "--system-prompt-snapshot=off",
        ];
        let mut args = fixed.map(String::from).to_vec();
        args.push(format!("--setting-sources={}", if self.project_settings { "project,local" } else { "" }));
        args.push(format!("--settings={}", self.settings()));
        args.push(format!("--mcp-config={mcp_config}"));
        args.extend(match &self.session {
            Session::New(id) => vec![format!("--session-id={id}")],
            Session::Resume(id) => vec![format!("--resume={id}")],
            Session::Fork { from, id } => {
                vec![format!("--resume={from}"), "--fork-session".into(), format!("--session-id={id}")]
            }
            Session::Throwaway => vec!["--no-session-persistence".into()],
        });
        args.extend(self.model.iter().map(|model| format!("--model={model}")));
        args.push(match &self.builtins {
            Some(names) => format!("--tools={}", names.join(",")),
            // Unless these two are named somewhere, searching is left to the shell, which would ask.
            None => "--allowedTools=Glob(./**),Grep(./**)".into(),
        });
        args.extend(self.extra_dirs.iter().map(|dir| format!("--add-dir={}", dir.display())));
        args.extend(self.output_schema.iter().map(|schema| format!("--json-schema={}", any_draft(schema))));
        args.extend(self.max_budget_usd.iter().map(|usd| format!("--max-budget-usd={usd}")));
        args
    }

    fn settings(&self) -> Value {
        let mut allow = vec![format!("mcp__{SERVER}")];
        let open = self.extra_dirs.iter().chain([&self.cwd]).filter(|_| !self.careful);
        allow.extend(open.map(|dir| rules::write_inside(dir)));
        allow.extend(self.allow.iter().cloned());
        let mut settings = json!({ "permissions": { "allow": allow, "deny": self.deny } });
        if self.fenced {
            settings["permissions"]["ask"] = json!(["Bash"]);
        }
        if self.sandbox {
            settings["sandbox"] = json!({
                "enabled": true,
                "failIfUnavailable": true,
                "allowUnsandboxedCommands": false,
                "autoAllowBashIfSandboxed": true,
            });
        }
        if !self.project_settings {
            // Outside a project these only lengthen every request, and a second memory would rival ours.
            settings["autoMemoryEnabled"] = json!(false);
            settings["includeGitInstructions"] = json!(false);
            settings["attribution"] = json!({ "commit": "", "pr": "" });
        }
        settings
    }

    pub(super) fn mcp_config(&self) -> Value {
        let mut servers = self.mcp_servers.clone();
        if !self.tools.is_empty() {
            servers.insert(SERVER.into(), json!({ "type": "sdk", "name": SERVER }));
        }
        json!({ "mcpServers": servers })
    }

    /// Instructions go down the pipe: an argument is limited in length, and every user can read it.
    pub(super) fn greeting(&self) -> Value {
        let mut greeting = match &self.instructions {
            Instructions::Append(text) => json!({ "subtype": "initialize", "appendSystemPrompt": text }),
            Instructions::Replace(text) => json!({ "subtype": "initialize", "systemPrompt": [text] }),
        };
        if !self.sandbox && !self.fenced && self.container.is_none() {
            greeting["hooks"] =
                json!({ "PreToolUse": [{ "matcher": "Bash", "hookCallbackIds": ["links"] }] });
        }
        greeting
    }

    /// Values that must not appear in an error.
    pub(super) fn secrets(&self) -> impl Iterator<Item = String> {
        let maps = self.mcp_servers.values().flat_map(|server| [&server["env"], &server["headers"]]);
        maps.filter_map(Value::as_object).flat_map(Map::values).filter_map(Value::as_str).map(String::from)
    }
}

/// The CLI's validator refuses a schema that names a draft other than its own.
fn any_draft(schema: &Value) -> Value {
    let mut schema = schema.clone();
    if let Some(keys) = schema.as_object_mut() {
        keys.remove("$schema");
    }
    schema
}
