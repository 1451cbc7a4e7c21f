//! Takes over a hand-built Claude Code assistant. Its folder is only ever read, and one pass makes both the plan
//! and the changes. All of it blocks.

mod agents;
mod folder;
mod hooks;
mod memory;
mod report;
mod rivals;
mod settings;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use crate::channels::markup::printed;
use crate::config::{Home, Wording};
use crate::routing::registry::Amendment;
use crate::{actions, routing, say};
use folder::{Folder, Why};
pub use report::Report;
use settings::Settings;

const SIGNS: [&str; 4] = [".claude", "CLAUDE.md", "MEMORY.md", "memory"];

#[derive(Default, Deserialize)]
struct Words {
    chat_plugins: Vec<String>,
    built_in: BTreeMap<String, Vec<String>>,
}

// The tests fail if the file doesn't parse.
static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/words/import.toml")).unwrap_or_default());

pub struct Import<'a> {
    pub home: &'a Home,
    pub wording: &'a Wording,
    pub dir: &'a Path,
    /// The project's name, in place of the folder's.
    pub name: Option<&'a str>,
    /// The offered hooks that the owner has chosen.
    pub hooks: Vec<String>,
}

impl Import<'_> {
    /// Without `apply`, nothing is written.
    pub fn run(&self, apply: bool) -> Result<Report> {
        let mut folder = self.folder()?;
        let mut registry = Amendment::open(&self.home.registry(), actions::commands())?;
        let project = registry.add_project(&folder.dir, self.name)?;
        for command in project.unfit.iter().map(|command| format!("/{command}")) {
            let is_one_word = routing::slash(&command).is_some_and(|(_, rest)| rest.is_empty());
            folder.skip_named(command, if is_one_word { Why::BuiltIn } else { Why::BadName });
        }
        let settings = Settings::read(&mut folder);
        let mut hooks = hooks::find(self.home, &folder.dir, &settings);
        for name in &self.hooks {
            let offer = hooks.iter_mut().filter_map(|hook| hook.offer.as_mut()).find(|it| it.name == *name);
            let Some(offer) = offer else {
                bail!(printed(&say!(self.wording, "import-no-hook", name = name)))
            };
            offer.on = true;
        }
        let agents = agents::find(self.home, &mut folder, &project.name, &settings, &mut registry)?;
        if apply {
            agents.iter().try_for_each(|agent| agent.save(self.home))?;
            hooks.iter().filter_map(|hook| hook.offer.as_ref()).try_for_each(hooks::Offer::save)?;
            registry.save()?;
        }
        let memory = memory::adopt(self, &mut folder, &project.name, apply)?;
        let rivals = rivals::find(&folder.dir, self.dir, &settings);
        Ok(Report { applied: apply, project, agents, memory, hooks, skipped: folder.skipped, rivals })
    }

    fn folder(&self) -> Result<Folder> {
        let refusal =
            |message, dir: &Path| printed(&say!(self.wording, message, dir = dir.display().to_string()));
        let Some(mut dir) = self.dir.canonicalize().ok().filter(|dir| dir.is_dir()) else {
            bail!(refusal("import-no-folder", self.dir))
        };
        if dir.ends_with(".claude") {
            dir.pop();
        }
        let owners = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let is_too_wide =
            self.home.root().starts_with(&dir) || owners.is_some_and(|home| home.starts_with(&dir));
        ensure!(!is_too_wide, refusal("import-too-wide", &dir));
        ensure!(SIGNS.iter().any(|sign| dir.join(sign).exists()), refusal("import-nothing", &dir));
        Ok(Folder { dir, skipped: Vec::new() })
    }
}

/// As one lower-case word with hyphens, fit for a file's name.
fn slug(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}
