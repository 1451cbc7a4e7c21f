//! Permission rules, in the CLI's syntax.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::config::BACKUPS;

/// What biseo makes in its home only when it is needed, which may be after an agent has started.
const ALWAYS_CLOSED: [&str; 7] = ["agents", "attachments", BACKUPS, "history", "hooks", "logs", "models"];

/// Deny rules for everything in `home` but the `open` folders, which may be given relative to it. Lists folders.
///
/// Rules have no "except", so these name what is there now, and any file with a dot in its name that comes later.
/// They bind the file tools, and the sandboxed shell. They don't bind an approved command or a project's hooks.
pub fn deny_all_but(home: &Path, open: &[&Path]) -> Vec<String> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let inside = |path: &&Path| real(home).join(path.strip_prefix(home).unwrap_or(path));
    let mut closed = BTreeSet::new();
    close(&real(home), &ALWAYS_CLOSED, &open.iter().map(inside).collect::<Vec<_>>(), &mut closed);
    closed.iter().flat_map(|pattern| [rule("Read", pattern), rule("Edit", pattern)]).collect()
}

fn close(path: &Path, expected: &[&str], open: &[PathBuf], closed: &mut BTreeSet<String>) {
    let ways_in: Vec<&Path> = open.iter().filter_map(|folder| folder.strip_prefix(path).ok()).collect();
    if ways_in.is_empty() {
        closed.insert(pattern(path));
        return;
    }
    if ways_in.contains(&Path::new("")) {
        return;
    }
    let dotted = |name: &Path| name.to_string_lossy().contains('.');
    let by_wildcard = !ways_in.iter().any(|way| dotted(way));
    if by_wildcard {
        closed.insert(format!("{}/*.*", pattern(path)));
    }
    let present =
        path.read_dir().into_iter().flatten().flatten().map(|entry| PathBuf::from(entry.file_name()));
    for name in present.chain(expected.iter().map(PathBuf::from)) {
        // The sandbox expands a wildcard to files only, so a folder is named even when it has a dot.
        if !(by_wildcard && dotted(&name)) || path.join(&name).is_dir() {
            close(&path.join(name), &[], open, closed);
        }
    }
}

pub(super) fn reading(path: &Path) -> String {
    rule("Read", &pattern(path))
}

pub(super) fn write_inside(folder: &Path) -> String {
    rule("Edit", &format!("{}/**", pattern(folder)))
}

/// What "always" should store for a `can_use_tool` request. The CLI's own suggestions are wider: `git push *`.
pub(super) fn narrowest(request: &Value) -> Option<String> {
    // It suggests nothing where no rule would stop it from asking, as for its own settings files.
    request["permission_suggestions"].as_array().filter(|suggestions| !suggestions.is_empty())?;
    if request["decision_reason_type"] == "safetyCheck" {
        return None;
    }
    let input = &request["input"];
    match request["tool_name"].as_str()? {
        "Bash" => {
            let command = input["command"].as_str()?.trim();
            // With any of these, the same text may do something else next time, or the rule match other text.
            (!command.contains(['*', '$', '`', '\n'])).then(|| rule("Bash", command))
        }
        "Write" | "Edit" | "NotebookEdit" => {
            let path = Path::new(input["file_path"].as_str().or(input["notebook_path"].as_str())?);
            path.is_absolute().then(|| rule("Edit", &pattern(path)))
        }
        "WebFetch" => domain(url::Url::parse(input["url"].as_str()?).ok()?.host_str()?),
        "SandboxNetworkAccess" => domain(input["host"].as_str()?),
        tool if tool == "WebSearch" || tool.starts_with("mcp__") => Some(tool.to_owned()),
        _ => None,
    }
}

fn domain(host: &str) -> Option<String> {
    (!host.contains('*')).then(|| rule("WebFetch", &format!("domain:{host}")))
}

fn rule(tool: &str, content: &str) -> String {
    format!("{tool}({})", escape(content, r"\()"))
}

/// A gitignore pattern for exactly this path. Two slashes make it absolute.
fn pattern(path: &Path) -> String {
    format!("/{}", escape(&path.to_string_lossy(), r"\*?[]"))
}

fn escape(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
