//! The owner's `registry.yaml`, and the nine rules that choose among its routes. Deciding calls no model and
//! reads no file.

mod address;
mod chain;
mod check;
mod choose;
mod decide;
mod edit;
mod file;
mod front_matter;
mod grammar;
mod message;
mod phrases;
mod project;
mod text;
mod traits;
mod wiki;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use check::Problem;
pub use decide::{Decision, Plan, Step};
pub use front_matter::FrontMatter;
pub use project::{Added, Amendment, add_project};
pub use wiki::wiki_knows;

use crate::chat::{Command, Takes};
use grammar::GRAMMAR;
use phrases::{Meaning, Phrases};
use traits::Condition;

/// What stands for the main agent wherever routes are named.
pub const MAIN: &str = "main";

#[derive(Debug)]
pub struct Registry {
    /// The model to try before asking the owner about an unclear route.
    pub router_model: Option<String>,
    routes: Vec<Route>,
    /// Biseo's own commands, which no route may shadow.
    built_in: &'static [Command],
    phrases: Phrases,
    /// The routes that have each command, by its `command_key`.
    owners: BTreeMap<String, Vec<usize>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    pub name: String,
    label: Option<String>,
    pub description: Option<String>,
    pub target: Target,
    /// Other names that it is addressed by.
    pub aliases: Vec<String>,
    /// Without the slash.
    pub commands: Vec<String>,
    /// The command that gets a request which names neither a command nor the project.
    pub runs: Option<String>,
    /// The project's own agents. They tell a model what the project can do, and play no part in the rules.
    pub subagents: Vec<String>,
    pub triggers: Vec<String>,
    pub examples: Vec<String>,
    /// By position among the grammar's traits.
    when: BTreeMap<usize, Condition>,
    /// Where it begins in the file.
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Project {
        dir: PathBuf,
        model: Option<String>,
        /// The user-level servers that are opted back in.
        mcp_servers: Vec<String>,
    },
    Agent(String),
    Action(&'static Command),
}

impl Route {
    /// What buttons and replies call it.
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    fn is_project(&self) -> bool {
        matches!(self.target, Target::Project { .. })
    }

    fn is_action(&self) -> bool {
        matches!(self.target, Target::Action(_))
    }

    fn takes_text(&self) -> bool {
        matches!(self.target, Target::Action(Command { takes: Takes::Text, .. }))
    }

    /// As the route spells it.
    fn command(&self, typed: &str) -> Option<&str> {
        let key = command_key(typed);
        self.commands.iter().map(String::as_str).find(|command| command_key(command) == key)
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new(Vec::new(), None, &[])
    }
}

impl Registry {
    fn new(routes: Vec<Route>, router_model: Option<String>, built_in: &'static [Command]) -> Self {
        let (mut phrases, mut owners) = (Phrases::default(), BTreeMap::<_, Vec<_>>::new());
        for (cue, words) in &GRAMMAR.cues {
            words.iter().for_each(|phrase| phrases.add(phrase, Meaning::Cue(*cue)));
        }
        for (position, words) in GRAMMAR.ordinals.iter().enumerate() {
            words.iter().for_each(|phrase| phrases.add(phrase, Meaning::Ordinal(position)));
        }
        for (id, route) in routes.iter().enumerate() {
            for name in [&route.name].into_iter().chain(&route.label).chain(&route.aliases) {
                phrases.add(name, Meaning::Name(id));
            }
            route.triggers.iter().for_each(|trigger| phrases.add(trigger, Meaning::Trigger(id)));
            for (position, command) in route.commands.iter().enumerate() {
                phrases.add(command, Meaning::Command(id, position));
                owners.entry(command_key(command)).or_default().push(id);
            }
            for (kind, condition) in &route.when {
                for word in condition.words() {
                    phrases.add(word, Meaning::Trait(id, *kind));
                    phrases.add(&format!("{word}s"), Meaning::Trait(id, *kind));
                }
            }
        }
        owners.values_mut().for_each(Vec::dedup);
        Self { router_model, routes, built_in, phrases, owners }
    }

    pub fn routes(&self) -> &[Route] {
        &self.routes
    }

    pub fn route(&self, name: &str) -> Option<&Route> {
        self.routes.iter().find(|route| route.name == name)
    }

    /// Each command once, with a description, for the chat's menu.
    pub fn commands(&self) -> Vec<(String, String)> {
        let entry = |(key, owners): (&String, &Vec<usize>)| {
            let routes: Vec<&Route> = owners.iter().map(|id| &self.routes[*id]).collect();
            let description = match routes[..] {
                [Route { description: Some(description), .. }] => description.clone(),
                _ => routes.iter().map(|route| route.label()).collect::<Vec<_>>().join(", "),
            };
            (key.clone(), description)
        };
        self.owners.iter().map(entry).collect()
    }
}

/// Chat menus allow neither capitals nor `:`, and Telegram's has `_` for `-`.
fn command_key(name: &str) -> String {
    name.to_lowercase().replace(['_', ':'], "-")
}
