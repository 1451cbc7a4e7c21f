//! What an import would do, or has done, and how that is told.

use serde::Serialize;

use super::agents::Agent;
use super::folder::Skipped;
use super::hooks::Hook;
use super::rivals::{Kind, Rival};
use crate::channels::markup::printed;
use crate::config::{Markdown, Wording};
use crate::memory::{Adopted, Fate, Page};
use crate::routing::registry::Added;
use crate::say;

#[derive(Debug, Serialize)]
pub struct Report {
    pub applied: bool,
    pub project: Added,
    pub agents: Vec<Agent>,
    pub memory: Vec<Adopted>,
    pub hooks: Vec<Hook>,
    pub skipped: Vec<Skipped>,
    pub rivals: Vec<Rival>,
}

/// A sentence as a line of the terminal, this many steps in.
macro_rules! row {
    ($depth:literal, $($message:tt)+) => {
        format!("{}{}", "  ".repeat($depth), printed(&say!($($message)+)))
    };
}

impl Report {
    /// For a terminal.
    pub fn in_words(&self, words: &Wording) -> String {
        let Added { name, dir, is_new, commands, removed, .. } = &self.project;
        let state = if *is_new { "new" } else { "there" };
        let mut lines = vec![row!(
            0,
            words,
            "import-project",
            name = name,
            dir = dir.display().to_string(),
            state = state
        )];
        for (message, list) in [("import-commands", commands), ("import-commands-gone", removed)] {
            lines.extend(
                (!list.is_empty()).then(|| row!(1, words, message, names = format!("/{}", list.join(" /")))),
            );
        }
        let skip =
            |it: &Skipped| row!(1, words, "import-skip", what = &it.what, why = key(it.why), project = name);
        let rival = |it: &Rival| {
            let message = if it.kind == Kind::Plugin { "import-rival-plugin" } else { "import-rival-job" };
            [row!(1, words, message, name = &it.name), format!("    {}", it.fix)]
        };
        let sections: [(_, Vec<String>); 5] = [
            ("import-agents", self.agents.iter().flat_map(|it| agent(it, words)).collect()),
            ("import-memory", memory(&self.memory, words)),
            ("import-hooks", self.hooks.iter().flat_map(|it| hook(it, words)).collect()),
            ("import-skipped", self.skipped.iter().map(skip).collect()),
            ("import-rivals", self.rivals.iter().flat_map(rival).collect()),
        ];
        for (title, section) in sections.into_iter().filter(|(_, section)| !section.is_empty()) {
            lines.extend([String::new(), row!(0, words, title)].into_iter().chain(section));
        }
        lines.join("\n")
    }
}

/// A variant as the JSON and the language files name it.
fn key(variant: impl Serialize) -> Markdown {
    Markdown(serde_json::json!(variant).as_str().unwrap_or_default().to_owned())
}

fn agent(agent: &Agent, words: &Wording) -> Vec<String> {
    let Agent { name, was, left_out, .. } = agent;
    if !agent.is_new {
        return vec![row!(1, words, "import-agent-there", name = name)];
    }
    let tools = match agent.tools.as_deref() {
        None => say!(words, "import-agent-all-tools"),
        Some([]) => say!(words, "import-agent-no-tools"),
        Some(tools) => tools.join(", "),
    };
    let mut lines =
        vec![row!(1, words, "import-agent", name = name, profile = key(agent.profile), tools = tools)];
    lines.extend((*name != super::slug(was)).then(|| row!(2, words, "import-agent-renamed", name = was)));
    lines.extend(
        (!left_out.is_empty()).then(|| row!(2, words, "import-agent-without", names = left_out.join(", "))),
    );
    lines
}

fn memory(files: &[Adopted], words: &Wording) -> Vec<String> {
    let (index, pages): (Vec<_>, Vec<_>) = files.iter().partition(|it| it.path == Page::Index.path());
    let [copied, merged, there] = [Fate::Copied, Fate::Merged, Fate::There]
        .map(|fate| pages.iter().filter(|it| it.fate == fate).count());
    let masked: Vec<&str> = files.iter().filter(|it| it.masked).map(|it| it.path.as_str()).collect();
    let lines = [
        index
            .first()
            .map(|it| row!(1, words, "import-memory-index", lines = it.entries, spilled = it.spilled)),
        (!pages.is_empty())
            .then(|| row!(1, words, "import-memory-files", copied = copied, merged = merged, there = there)),
        (!masked.is_empty()).then(|| row!(1, words, "import-memory-masked", names = masked.join(", "))),
    ];
    lines.into_iter().flatten().collect()
}

fn hook(hook: &Hook, words: &Wording) -> Vec<String> {
    let file = hook.file.display().to_string();
    let lines = [
        Some(row!(1, words, "import-hook", event = &hook.event, what = &hook.what)),
        Some(row!(2, words, if hook.keeps_running { "import-hook-keeps" } else { "import-hook-stops" })),
        hook.replaced_by.map(|stage| row!(2, words, "import-hook-replaced", name = key(stage), file = file)),
        hook.offer.as_ref().map(|it| {
            row!(2, words, if it.on { "import-hook-on" } else { "import-hook-offered" }, name = &it.name)
        }),
    ];
    lines.into_iter().flatten().collect()
}
