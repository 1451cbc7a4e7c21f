//! Finds the definitions of MCP servers that the owner has opted back in by name.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Failure;
use crate::config::Source;

/// `.claude.json` also holds the CLI's history, and grows to tens of megabytes.
const MOST_USER_MEBIBYTES: u64 = 256;
const MOST_PROJECT_MEBIBYTES: u64 = 1;

/// The rest of a file is passed over, and so takes no memory.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Scope {
    mcp_servers: Option<Map<String, Value>>,
    projects: HashMap<String, Scope>,
}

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
    let project = read(&project_dir.join(".mcp.json"), MOST_PROJECT_MEBIBYTES)?;
    let user = read(&claude_home.join(".claude.json"), MOST_USER_MEBIBYTES)?;
    let real = project_dir.canonicalize().unwrap_or_else(|_| project_dir.to_owned());
    let scopes = [user.projects.get(&*real.to_string_lossy()), Some(&project), Some(&user)];
    let find =
        |name: &String| match scopes.iter().flatten().find_map(|scope| scope.mcp_servers.as_ref()?.get(name))
        {
            Some(server) => Ok((name.clone(), server.clone())),
            None => Err(Failure::Other(format!(
                "neither .mcp.json nor .claude.json has an MCP server named {name}"
            ))),
        };
    names.iter().map(find).collect()
}

fn read(path: &Path, mebibytes: u64) -> Result<Scope, Failure> {
    let source =
        Source::read_up_to(path, mebibytes).map_err(|mistake| Failure::Other(mistake.to_string()))?;
    match source.text().trim_start_matches('\u{feff}') {
        "" => Ok(Scope::default()),
        text => {
            serde_json::from_str(text).map_err(|error| Failure::Other(format!("{}: {error}", path.display())))
        }
    }
}
