//! Finds the definitions of MCP servers that the owner has opted back in by name.

use std::path::Path;

use serde_json::{Map, Value};

use super::Failure;

/// Looks where Claude Code does, in its order: the owner's entry for this project, the project's `.mcp.json`, then
/// the owner's entries for all projects. `claude_home` is [`super::Install::claude_home`]. Reads files.
pub fn find_mcp_servers(
    names: &[String],
    project_dir: &Path,
    claude_home: &Path,
) -> Result<Map<String, Value>, Failure> {
    if names.is_empty() {
        return Ok(Map::new());
    }
    let project = read(&project_dir.join(".mcp.json"))?;
    let user = read(&claude_home.join(".claude.json"))?;
    let real = project_dir.canonicalize().unwrap_or_else(|_| project_dir.to_owned());
    let scopes = [&user["projects"][real.to_string_lossy().as_ref()], &project, &user];
    let find = |name: &String| match scopes.iter().find_map(|scope| scope["mcpServers"].get(name)) {
        Some(server) => Ok((name.clone(), server.clone())),
        None => {
            Err(Failure::Other(format!("neither .mcp.json nor .claude.json has an MCP server named {name}")))
        }
    };
    names.iter().map(find).collect()
}

fn read(path: &Path) -> Result<Value, Failure> {
    let unreadable = |error: &dyn std::error::Error| Failure::Other(format!("{}: {error}", path.display()));
    match std::fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| unreadable(&error)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Value::Null),
        Err(error) => Err(unreadable(&error)),
    }
}
