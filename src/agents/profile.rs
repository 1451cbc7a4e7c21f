//! An agent is one TOML file. Biseo's own are built in, and a file of the same name in `agents/` replaces one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::config::{self, Mistake, Source};

pub const MAIN: &str = "main";

const PRESETS: &[(&str, &str)] = &[
    (MAIN, include_str!("../../config/agents/main.toml")),
    ("worker", include_str!("../../config/agents/worker.toml")),
    ("project", include_str!("../../config/agents/project.toml")),
    ("brain-dump", include_str!("../../config/agents/brain-dump.toml")),
    ("brief", include_str!("../../config/agents/brief.toml")),
    ("memory-curator", include_str!("../../config/agents/memory-curator.toml")),
    ("router", include_str!("../../config/agents/router.toml")),
];

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub purpose: String,
    pub model: Option<String>,
    pub instructions: String,
    pub workspace: Workspace,
    pub permissions: Permissions,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Workspace {
    /// An existing project's folder. Without one, biseo makes a folder for the agent.
    pub path: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// Claude Code's own tools. None is all of them.
    pub tools: Option<Vec<String>>,
    /// Biseo's actions. None is all that can be tools.
    pub actions: Option<Vec<String>>,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    /// The shell runs confined, and so without asking.
    pub sandbox: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Staff(BTreeMap<String, Profile>);

impl Staff {
    pub fn load(folder: &Path) -> Result<Self, Mistake> {
        let mut staff = BTreeMap::new();
        for (name, text) in PRESETS {
            staff.insert((*name).to_owned(), Source::of(&folder.join(name), text).parse_toml()?);
        }
        for file in folder.read_dir().into_iter().flatten().flatten().map(|file| file.path()) {
            let name = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            if file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) && !name.starts_with('.')
            {
                let mut profile: Profile = Source::read(&file)?.parse_toml()?;
                profile.workspace.path = profile.workspace.path.map(|path| config::resolve(&path, folder));
                staff.insert(name, profile);
            }
        }
        Ok(Self(staff))
    }

    pub fn preset(name: &str) -> Option<&'static str> {
        PRESETS.iter().find(|(preset, _)| *preset == name).map(|(_, text)| *text)
    }

    pub fn get(&self, name: &str) -> Option<&Profile> {
        self.0.get(&name.to_lowercase())
    }

    /// The agents that the owner has added.
    pub fn own(&self) -> impl Iterator<Item = (&str, &Profile)> {
        self.0
            .iter()
            .map(|(name, profile)| (name.as_str(), profile))
            .filter(|(name, _)| Self::preset(name).is_none())
    }
}
