//! Says what becomes of each Claude Code hook, and offers those that biseo could run on every message.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;

use super::folder::quoted;
use super::settings::{Settings, USER, entries, items};
use super::{WORDS, slug};
use crate::config::Home;
use crate::memory::EntryId;

const OFF: &str = "off";
const SCRIPTS: [&str; 6] = ["sh", "py", "js", "mjs", "ts", "rb"];

#[derive(Debug, Serialize)]
pub struct Hook {
    pub event: String,
    /// Its script or program. The whole command is never shown, since it may hold a token.
    pub what: String,
    pub file: PathBuf,
    /// Whether Claude Code still runs it, in the project and its agents.
    pub keeps_running: bool,
    /// The built-in stage that its name suggests.
    pub replaced_by: Option<&'static str>,
    pub offer: Option<Offer>,
}

/// A script for biseo's `hooks/`, which is switched off until the owner chooses it.
#[derive(Debug, Serialize)]
pub struct Offer {
    pub name: String,
    pub on: bool,
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    script: String,
}

pub fn find(home: &Home, dir: &Path, settings: &Settings) -> Vec<Hook> {
    let are_on = settings.get("/disableAllHooks").is_none_or(|off| off != true);
    let mut hooks = Vec::new();
    for scope in &settings.0 {
        for (event, groups) in entries(&scope.json["hooks"]) {
            for hook in items(groups).iter().flat_map(|group| items(&group["hooks"])) {
                let command = command(hook, dir);
                let what = command
                    .as_deref()
                    .map_or_else(|| hook["type"].as_str().unwrap_or("?").to_owned(), program);
                let name = slug(&what);
                let built_in =
                    WORDS.built_in.iter().find(|(_, words)| words.iter().any(|word| name.contains(word)));
                hooks.push(Hook {
                    offer: command.and_then(|command| Offer::new(home, dir, event, &what, &command, hook)),
                    keeps_running: are_on && scope.name != USER,
                    replaced_by: built_in.map(|(stage, _)| stage.as_str()),
                    event: event.clone(),
                    file: scope.file.clone(),
                    what,
                });
            }
        }
    }
    hooks
}

/// As a shell takes it. A hook with `args` ran with no shell.
fn command(hook: &Value, dir: &Path) -> Option<String> {
    let command = hook["command"].as_str()?;
    let Some(args) = hook["args"].as_array() else { return Some(command.to_owned()) };
    let words = [command].into_iter().chain(args.iter().filter_map(Value::as_str));
    let words = words.map(|word| quoted(word.replace("${CLAUDE_PROJECT_DIR}", &dir.to_string_lossy())));
    Some(words.collect::<Vec<_>>().join(" "))
}

fn program(command: &str) -> String {
    let words = shlex::split(command).unwrap_or_default();
    let mut paths = words.iter().filter(|word| !word.contains('=')).map(Path::new);
    let script =
        paths.clone().find(|path| path.extension().is_some_and(|end| SCRIPTS.iter().any(|it| end == *it)));
    script
        .or(paths.next())
        .and_then(Path::file_name)
        .map_or("sh".to_owned(), |name| super::folder::composed(name.as_ref()))
}

impl Offer {
    /// None for an event that biseo doesn't have, and for a hook that nothing waited for.
    fn new(home: &Home, dir: &Path, event: &str, what: &str, command: &str, hook: &Value) -> Option<Self> {
        let stage = match event {
            _ if hook["async"] == true => return None,
            "UserPromptSubmit" => "",
            "Stop" => ".stop",
            _ => return None,
        };
        let dir = quoted(dir);
        let script = format!("#!/bin/sh\nexport CLAUDE_PROJECT_DIR={dir}\ncd {dir} || exit 1\n{command}\n");
        // The name comes from what it runs, so a second import finds it again, even renamed in part.
        let stem: String =
            slug(&Path::new(what).with_extension("").to_string_lossy()).chars().take(40).collect();
        let name = format!("{stem}-{:.4}", EntryId::of(event, &script).to_string());
        let mut files = home.hooks().read_dir().into_iter().flatten().flatten();
        let there =
            files.find(|file| file.file_name().to_string_lossy().contains(&name)).map(|file| file.path());
        let seconds = hook["timeout"].as_u64().map(|seconds| format!(".{seconds}s")).unwrap_or_default();
        let file = there.unwrap_or_else(|| home.hooks().join(format!("{name}{stage}{seconds}.sh.{OFF}")));
        Some(Self { name, on: !is_off(&file), file, script })
    }

    pub(super) fn save(&self) -> Result<()> {
        let live = if is_off(&self.file) { self.file.with_extension("") } else { self.file.clone() };
        let save = || -> std::io::Result<()> {
            if live.exists() {
                return Ok(());
            }
            if !self.file.exists() {
                fs::create_dir_all(self.file.parent().unwrap_or(&self.file))?;
                let mut file = File::options().write(true).create_new(true).mode(0o700).open(&self.file)?;
                file.write_all(self.script.as_bytes())?;
            }
            if self.on { fs::rename(&self.file, &live) } else { Ok(()) }
        };
        save().with_context(|| format!("can't write {}", self.file.display()))
    }
}

fn is_off(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == OFF)
}
