//! `biseo project`: the Claude Code projects in the registry.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use super::output::print;
use crate::config::Home;
use crate::routing::registry::{Added, Registry, Target, add_project};

#[derive(Subcommand)]
pub enum Project {
    /// Write a project's route into registry.yaml, or bring its commands up to date
    #[command(after_help = "Example:\n  biseo project add ~/code/trendlab")]
    Add {
        dir: PathBuf,
        /// What you call it in chat; by default, the folder's name
        #[arg(long)]
        name: Option<String>,
    },
    /// Show the registered projects
    #[command(after_help = "Example:\n  biseo project list --json")]
    List,
}

impl Project {
    pub fn run(self, home: &Home, json: bool) -> Result<ExitCode> {
        match self {
            Self::Add { dir, name } => {
                let added = add_project(&home.registry(), &dir, name.as_deref(), crate::actions::commands())?;
                print(if json { serde_json::to_string(&added)? } else { describe(&added) })?;
            }
            Self::List => list(&Registry::load(&home.registry(), crate::actions::commands())?, json)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(added: &Added) -> String {
    let Added { name, dir, is_new, commands, subagents, removed, left_out, .. } = added;
    let mut lines = vec![format!("{} {name}: {}", if *is_new { "Added" } else { "Updated" }, dir.display())];
    let lists = [
        ("Commands", slashed(commands)),
        ("Sub-agents", subagents.join(", ")),
        ("No longer there", slashed(removed)),
    ];
    lines.extend(
        lists.iter().filter(|(_, list)| !list.is_empty()).map(|(title, list)| format!("{title}: {list}")),
    );
    lines.extend(left_out.iter().map(|why| format!("Left out: {why}.")));
    if !left_out.is_empty() {
        lines.push(format!("A command that is left out still works as \"ask {name} to /COMMAND\"."));
    }
    lines.push(format!("In chat, say \"ask {name} to …\"."));
    lines.join("\n")
}

fn list(registry: &Registry, json: bool) -> Result<()> {
    let projects = registry.routes().iter().filter_map(|route| match &route.target {
        Target::Project { dir, .. } => Some((route, dir)),
        _ => None,
    });
    let projects: Vec<_> = projects.collect();
    if json {
        let rows = projects.iter().map(|(route, dir)| {
            json!({ "name": route.name, "dir": dir.to_string_lossy(), "exists": dir.is_dir(), "commands": route.commands })
        });
        return Ok(print(json!(rows.collect::<Vec<_>>()))?);
    }
    if projects.is_empty() {
        print("No projects yet. Add one with `biseo project add DIR`.")?;
    }
    for (route, dir) in projects {
        let missing = if dir.is_dir() { "" } else { " (missing)" };
        print(
            format!("{}  {}{missing}  {}", route.name, dir.display(), slashed(&route.commands)).trim_end(),
        )?;
    }
    Ok(())
}

fn slashed(commands: &[String]) -> String {
    commands.iter().map(|command| format!("/{command}")).collect::<Vec<_>>().join(" ")
}
