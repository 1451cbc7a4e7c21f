//! Makes each sub-agent an agent of biseo's, with a route. Whatever right can't be carried over exactly is left out.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;

use super::folder::{self, Folder, Why};
use super::settings::Settings;
use super::slug;
use crate::agents::{Profile, Staff};
use crate::chat::Trust;
use crate::config::{Home, Source, shorten};
use crate::routing::registry::{Amendment, FrontMatter, Target};
use crate::when::single_spaced;

const LARGEST_FILE: u64 = 256 << 10;
const LONGEST_PURPOSE: usize = 200;
/// A sub-agent could start no other.
const SPAWNING: [&str; 2] = ["Agent", "Task"];
/// The second is meant for commands, but whoever wrote it meant a limit.
const TOOLS: [&str; 2] = ["tools", "allowed-tools"];
/// Without these the agent would be less confined than it was.
const GUARDS: [&str; 2] = ["hooks", "isolation"];
const NOT_CARRIED: [&str; 5] = ["mcpServers", "skills", "memory", "maxTurns", "effort"];

#[derive(Debug, Serialize)]
pub struct Agent {
    pub name: String,
    /// What the assistant called it.
    pub was: String,
    /// False if its file is there already, which then stays as it is.
    pub is_new: bool,
    pub profile: Trust,
    /// None is all of them.
    pub tools: Option<Vec<String>>,
    /// Tools and keys.
    pub left_out: Vec<String>,
    #[serde(skip)]
    text: String,
}

impl Agent {
    pub(super) fn save(&self, home: &Home) -> Result<()> {
        if !self.is_new {
            return Ok(());
        }
        let folder = home.agents();
        Staff::put(&folder, &self.name, Some(&self.text))
            .with_context(|| format!("can't write in {}", folder.display()))
    }
}

pub fn find(
    home: &Home,
    folder: &mut Folder,
    project: &str,
    settings: &Settings,
    registry: &mut Amendment,
) -> Result<Vec<Agent>> {
    let (dir, mut agents) = (folder.dir.clone(), Vec::<Agent>::new());
    // Each agent that biseo has, and whether it is one that works in this folder, for all that can be told.
    let staff = Staff::survey(&home.agents()).into_iter().map(|(name, found)| {
        let is_here = found
            .ok()
            .is_none_or(|it| it.workspace.path.and_then(|it| it.canonicalize().ok()).as_ref() == Some(&dir));
        (name.clone(), is_here && Staff::preset(&name).is_none())
    });
    let staff: BTreeMap<String, bool> = staff.collect();
    for file in
        folder.files(&dir.join(".claude/agents"), &dir).iter().filter(|file| folder::is_markdown(file))
    {
        let mut agent = match read(file, &dir, settings) {
            Ok(agent) => agent,
            Err(why) => {
                folder.skip(file, why);
                continue;
            }
        };
        let names = [agent.name.clone(), format!("{}-{}", slug(project), agent.name)];
        let is_free = |name: &&String| {
            let is_unrouted = registry
                .target(name)
                .is_ok_and(|it| it.is_none_or(|it| it == Target::Agent((*name).clone())));
            is_unrouted && Staff::is_name(name) && !staff.contains_key(*name)
        };
        let there = names.iter().find(|name| staff.get(*name) == Some(&true));
        let is_unused = |name: &&String| agents.iter().all(|other| other.name != **name);
        let Some(name) = there.or_else(|| names.iter().find(is_free)).filter(is_unused) else {
            folder.skip(file, Why::Taken);
            continue;
        };
        (agent.name, agent.is_new) = (name.clone(), there.is_none());
        if registry.target(name)?.is_none() {
            registry.add_agent(name)?;
        }
        agents.push(agent);
    }
    Ok(agents)
}

fn read(file: &Path, dir: &Path, settings: &Settings) -> Result<Agent, Why> {
    let (front, body) = FrontMatter::split(&folder::text(file, LARGEST_FILE)?).ok_or(Why::FrontMatter)?;
    let limits = [TOOLS[0], TOOLS[1], "disallowedTools", "permissionMode", "name"];
    if front.keys.is_empty() || front.broken.iter().any(|key| limits.contains(&key.as_str())) {
        return Err(Why::FrontMatter);
    }
    if GUARDS.iter().any(|key| front.keys.contains_key(*key)) {
        return Err(Why::Guarded);
    }
    let was =
        front.text("name").unwrap_or_else(|| folder::composed(file.file_stem().unwrap_or_default().as_ref()));
    let name = Some(slug(&was)).filter(|name| Staff::is_name(name)).ok_or(Why::BadName)?;

    let mut tools =
        TOOLS.iter().find_map(|key| front.keys.get(*key)).map(rules).transpose()?.filter(|it| *it != ["*"]);
    // An MCP server comes whole or not at all, and so does a tool.
    let is_whole =
        |tool: &str| tool.chars().all(|it| it.is_ascii_alphanumeric()) && !SPAWNING.contains(&tool);
    let mut left_out: Vec<String> =
        tools.iter_mut().flat_map(|all| all.extract_if(.., |it| !is_whole(it))).collect();
    left_out.extend(NOT_CARRIED.into_iter().filter(|key| front.keys.contains_key(*key)).map(String::from));
    let mut deny = front.keys.get("disallowedTools").map(rules).transpose()?.unwrap_or_default();
    deny.extend(settings.user_limits().chain(tools.is_none().then_some(SPAWNING[0])).map(String::from));
    let mode = front.text("permissionMode");
    let profile = match mode.as_deref().or_else(|| settings.get("/permissions/defaultMode")?.as_str()) {
        Some("plan") => Trust::ReadOnly,
        Some("acceptEdits" | "bypassPermissions") => Trust::Standard,
        _ => Trust::Careful,
    };

    // Claude Code's own wizard ends a description with examples, after a written-out line break.
    let about = front.text("description").unwrap_or_default();
    let purpose = single_spaced(about.split("\\n").next().unwrap_or_default());
    let mut made = Profile {
        purpose: shorten(&purpose, LONGEST_PURPOSE).into_owned(),
        model: front.text("model").filter(|model| model != "inherit").or(Some("sonnet".to_owned())),
        instructions: body + "\n",
        ..Profile::default()
    };
    made.workspace.path = Some(dir.to_owned());
    let rights = &mut made.permissions;
    (rights.profile, rights.tools, rights.deny) = (profile, tools.clone(), deny);
    (rights.actions, rights.spawn) = (Some(Vec::new()), Some(Vec::new()));
    let text = toml::to_string(&made).or(Err(Why::Unreadable))?;
    Profile::parse(&Source::of(file, &text), dir).or(Err(Why::FrontMatter))?;
    Ok(Agent { name, was, is_new: true, profile, tools, left_out, text })
}

/// A list, or words with commas or spaces between them. Those inside `Bash(git log)` part nothing.
fn rules(value: &Value) -> Result<Vec<String>, Why> {
    match value {
        Value::Null => Ok(Vec::new()),
        Value::Array(list) => Ok(list.iter().map(rules).collect::<Result<Vec<_>, _>>()?.concat()),
        Value::String(words) => {
            let mut depth = 0;
            let parts = words.split(|letter: char| {
                depth += i32::from(letter == '(') - i32::from(letter == ')');
                depth == 0 && (letter == ',' || letter.is_whitespace())
            });
            Ok(parts.filter(|part| !part.is_empty()).map(String::from).collect())
        }
        _ => Err(Why::FrontMatter),
    }
}
