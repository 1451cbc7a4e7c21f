//! The Claude Code settings that were in force in the assistant's folder.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::folder::{self, Folder, Why};

const LARGEST_FILE: u64 = 1 << 20;
/// The scope that biseo's runs don't load.
pub const USER: &str = "user";

pub struct Scope {
    /// As `claude --scope` names it.
    pub name: &'static str,
    pub file: PathBuf,
    pub json: Value,
}

/// The scope that wins comes first.
pub struct Settings(pub Vec<Scope>);

impl Settings {
    /// Also lists the project's MCP servers as skipped, since none starts until its route names it.
    pub fn read(folder: &mut Folder) -> Self {
        let servers = json(&folder.dir.join(".mcp.json"), folder);
        for (name, _) in entries(&servers["mcpServers"]) {
            folder.skip_named(name.clone(), Why::Server);
        }
        let own = folder.dir.join(".claude");
        let files = [("local", own.join("settings.local.json")), ("project", own.join("settings.json"))];
        let files = files.into_iter().chain(claude_home().map(|home| (USER, home.join("settings.json"))));
        Self(files.map(|(name, file)| Scope { name, json: json(&file, folder), file }).collect())
    }

    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.0.iter().find_map(|scope| scope.json.pointer(pointer))
    }

    /// The user-level rules that held an agent back. An agent's file has no `ask`, so those are denied too.
    pub fn user_limits(&self) -> impl Iterator<Item = &str> {
        let user = self.0.iter().filter(|scope| scope.name == USER);
        let rules = user.flat_map(|scope| ["deny", "ask"].map(|key| items(&scope.json["permissions"][key])));
        rules.flatten().filter_map(Value::as_str)
    }
}

/// Where Claude Code keeps the owner's own settings.
pub fn claude_home() -> Option<PathBuf> {
    let chosen = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|path| !path.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(std::env::home_dir()?.join(".claude")))
}

fn json(file: &Path, folder: &mut Folder) -> Value {
    let parse =
        |text: String| serde_json::from_str(text.trim_start_matches('\u{feff}')).or(Err(Why::Unreadable));
    let read = if file.exists() { folder::text(file, LARGEST_FILE).and_then(parse) } else { Ok(Value::Null) };
    read.inspect_err(|why| folder.skip(file, *why)).unwrap_or_default()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}
