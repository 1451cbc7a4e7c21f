//! Permission rules, in the CLI's syntax.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::config::BACKUPS;

/// What biseo makes in its home only when it is needed, which may be after an agent has started.
const ALWAYS_CLOSED: [&str; 7] = ["agents", "attachments", BACKUPS, "history", "hooks", "logs", "models"];
/// What is escaped between a rule's brackets.
const IN_A_RULE: &str = r"\()";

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

/// The rules that deny what one of the owner's says. The CLI takes a path for any file tool and applies only those for
/// `Read` and `Edit`. Nor does it apply `../x`, or `/x`, which may mean the top of the disk or of `folder`.
pub fn denying(rule: &str, folder: &Path) -> Vec<String> {
    let Some((tool, path)) = about_files(rule) else { return vec![rule.to_owned()] };
    let paths = match path.strip_prefix('/') {
        Some(rest) if !rest.starts_with('/') => vec![format!("/{path}"), under(folder, rest)],
        _ if path.starts_with("../") => vec![under(folder, path)],
        _ => vec![path.to_owned()],
    };
    paths.iter().map(|path| format!("{tool}({path})")).collect()
}

/// A deny rule's path as it would be read in `folder`, for a run that works elsewhere. Empty if it means the same there.
pub fn denying_from_afar(rule: &str, folder: &Path) -> Vec<String> {
    let Some((tool, path)) = about_files(rule) else { return Vec::new() };
    let path = path.trim_start_matches("./");
    match path {
        _ if path.starts_with("//") || path.starts_with("~/") => Vec::new(),
        _ if path.starts_with('/') || path.starts_with("../") => denying(rule, folder),
        // A bare name counts at any depth.
        _ if !path.trim_end_matches("/**").trim_end_matches('/').contains('/') => {
            vec![format!("{tool}({})", under(folder, &format!("**/{path}")))]
        }
        _ => vec![format!("{tool}({})", under(folder, path))],
    }
}

/// The tool whose rules count for this one's, and its path.
fn about_files(rule: &str) -> Option<(&'static str, &str)> {
    match rule.strip_suffix(')')?.split_once('(')? {
        ("Read" | "Grep" | "Glob", path) => Some(("Read", path)),
        ("Edit" | "MultiEdit" | "Write" | "NotebookEdit", path) => Some(("Edit", path)),
        _ => None,
    }
}

/// `path` is as a rule has it, and so is the result.
fn under(mut folder: &Path, mut path: &str) -> String {
    while let Some(rest) = path.strip_prefix("../") {
        (folder, path) = (folder.parent().unwrap_or(folder), rest);
    }
    escape(&pattern(&folder.join("")), IN_A_RULE) + path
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
    format!("{tool}({})", escape(content, IN_A_RULE))
}

/// A gitignore pattern for exactly this path. Two slashes make it absolute.
fn pattern(path: &Path) -> String {
    format!("/{}", escape(&path.to_string_lossy(), r"\*?[]"))
}

fn escape(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
