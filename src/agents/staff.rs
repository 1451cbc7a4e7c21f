//! All the agents. Biseo's own are built in, and a file of the same name in `agents/` replaces one.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::Profile;
use crate::config::{Markdown, Mistake, Source, Wording, entries, save_privately};
use crate::say;

pub const MAIN: &str = "main";
/// What a new agent's file starts as.
pub const BLANK: &str = include_str!("../../config/agents/blank.toml");

const PRESETS: &[(&str, &str)] = &[
    (MAIN, include_str!("../../config/agents/main.toml")),
    ("worker", include_str!("../../config/agents/worker.toml")),
    ("project", include_str!("../../config/agents/project.toml")),
    ("brain-dump", include_str!("../../config/agents/brain-dump.toml")),
    ("brief", include_str!("../../config/agents/brief.toml")),
    ("memory-curator", include_str!("../../config/agents/memory-curator.toml")),
    ("router", include_str!("../../config/agents/router.toml")),
    ("calendar", include_str!("../../config/agents/calendar.toml")),
    ("tasks", include_str!("../../config/agents/tasks.toml")),
    ("reflection", include_str!("../../config/agents/reflection.toml")),
    ("diary", include_str!("../../config/agents/diary.toml")),
    ("reviewer", include_str!("../../config/agents/reviewer.toml")),
];
/// The presets that a chat's agent is told it can hand work to.
const SPECIALISTS: [&str; 5] = ["calendar", "tasks", "reflection", "diary", "reviewer"];

#[derive(Debug, Clone, Default)]
pub struct Staff(BTreeMap<String, Profile>);

impl Staff {
    pub fn load(folder: &Path) -> Result<Self, Mistake> {
        Self::survey(folder)
            .into_iter()
            .map(|(name, found)| Ok((name, found?)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// An agent whose file is broken is left out, since its preset may allow more than the file meant to.
    pub fn load_what_works(folder: &Path) -> Self {
        Self(Self::survey(folder).into_iter().filter_map(|(name, found)| Some((name, found.ok()?))).collect())
    }

    /// Each agent, or what is wrong with its file.
    pub fn survey(folder: &Path) -> BTreeMap<String, Result<Profile, Mistake>> {
        let names = PRESETS.iter().map(|(name, _)| (*name).to_owned()).chain(files(folder).into_keys());
        let mut found = BTreeMap::new();
        for name in names {
            let profile = Self::source(folder, &name).and_then(|source| {
                let others = found.iter().filter_map(|(name, found): (&String, &Result<_, _>)| {
                    Some((name.as_str(), found.as_ref().ok()?))
                });
                Self::vet(&name, &source, folder, others)
            });
            found.insert(name, profile);
        }
        found
    }

    /// Reads `source` as the file of one agent among `others`.
    pub fn vet<'a>(
        name: &str,
        source: &Source,
        folder: &Path,
        mut others: impl Iterator<Item = (&'a str, &'a Profile)>,
    ) -> Result<Profile, Mistake> {
        if !Self::is_name(name) {
            let problem = "an agent's name is up to 40 letters, digits, - and _. Rename the file";
            return Err(source.mistake(None, None, problem.to_owned()));
        }
        let profile = Profile::parse(source, folder)?;
        let problem = match &profile.routing.channel {
            None => return Ok(profile),
            Some(_) if Self::preset(name).is_some() => {
                "one of biseo's own agents can't have a channel. Clone it first".to_owned()
            }
            _ => match others.find(|(other, theirs)| *other != name && theirs.routing == profile.routing) {
                Some((other, _)) => format!("{other} has this channel already"),
                None => return Ok(profile),
            },
        };
        Err(source.mistake_at("routing.channel", problem))
    }

    /// Safe as the name of a file, a folder and a container's volume.
    pub fn is_name(name: &str) -> bool {
        name.starts_with(char::is_alphanumeric)
            && name.chars().count() <= 40
            && name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'))
    }

    /// The owner's file for an agent, if there is one.
    pub fn file(folder: &Path, name: &str) -> Option<PathBuf> {
        files(folder).remove(name)
    }

    /// The file's text, or else the preset's.
    pub fn source(folder: &Path, name: &str) -> Result<Source, Mistake> {
        match Self::file(folder, name) {
            Some(file) => Source::read(&file),
            None => {
                Ok(Source::of(&folder.join(format!("{name}.toml")), Self::preset(name).unwrap_or_default()))
            }
        }
    }

    /// Replaces an agent's file in one step, or with None removes it. A file that is a link is written through.
    pub fn put(folder: &Path, name: &str, text: Option<&str>) -> io::Result<()> {
        let file = Self::file(folder, name);
        let Some(text) = text else { return file.map_or(Ok(()), std::fs::remove_file) };
        std::fs::create_dir_all(folder)?;
        save_privately(&file.unwrap_or_else(|| folder.join(format!("{name}.toml"))), text)
    }

    pub fn preset(name: &str) -> Option<&'static str> {
        PRESETS.iter().find(|(preset, _)| *preset == name).map(|(_, text)| *text)
    }

    /// As plain text. A preset's is in the owner's language, until they write their own.
    pub fn purpose(name: &str, profile: &Profile, wording: &Wording) -> String {
        let shipped = Self::preset(name).and_then(|text| toml::from_str::<Profile>(text).ok());
        let name = if shipped.is_some_and(|it| it.purpose == profile.purpose) { name } else { "" };
        say!(
            wording,
            "agent-purpose",
            name = Markdown(name.to_owned()),
            written = Markdown(profile.purpose.clone())
        )
    }

    pub fn get(&self, name: &str) -> Option<&Profile> {
        self.0.get(&name.to_lowercase())
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &Profile)> {
        self.0.iter().map(|(name, profile)| (name.as_str(), profile))
    }

    pub fn for_hire(&self) -> impl Iterator<Item = (&str, &Profile)> {
        self.own().chain(self.all().filter(|(name, _)| SPECIALISTS.contains(name)))
    }

    /// The agents that the owner has added.
    pub fn own(&self) -> impl Iterator<Item = (&str, &Profile)> {
        self.all().filter(|(name, _)| Self::preset(name).is_none())
    }
}

fn files(folder: &Path) -> BTreeMap<String, PathBuf> {
    entries(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")))
        .map(|file| (file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase(), file))
        // macOS may store Hangul decomposed.
        .map(|(name, file)| (name.nfc().collect::<String>(), file))
        .filter(|(name, _)| !name.starts_with('.'))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_presets_and_every_commented_setting_load() {
        assert_eq!(Staff::load(Path::new("/nowhere")).unwrap().all().count(), PRESETS.len());
        let lines =
            BLANK.lines().filter(|line| !line.starts_with("# ")).map(|line| line.trim_start_matches('#'));
        Profile::parse(&Source::of(Path::new(""), &lines.collect::<Vec<_>>().join("\n")), Path::new(""))
            .unwrap();
    }

    #[test]
    fn every_presets_purpose_is_told_in_korean_unless_it_was_rewritten() {
        let korean = Wording::new(crate::config::Language::Korean, chrono_tz::UTC);
        for (name, profile) in Staff::load(Path::new("/nowhere")).unwrap().all() {
            assert!(Staff::purpose(name, profile, &korean).ends_with('요'), "{name}");
            let rewritten = Profile { purpose: "Mine *alone*".into(), ..profile.clone() };
            assert_eq!(Staff::purpose(name, &rewritten, &korean), "Mine *alone*");
        }
    }

    #[test]
    fn an_agent_whose_link_leads_nowhere_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("unplugged/main.toml", folder.path().join("main.toml")).unwrap();
        assert_eq!(Staff::load_what_works(folder.path()).get(MAIN), None);
    }

    #[test]
    fn a_mistake_names_its_line() {
        let mistakes = [
            "[runtime]\nengin = 'podman'",
            "[runtime]\nengine = 'lxc'",
            "[runtime]\nnetwork = false",
            "[runtime]\nimage = '--privileged'",
            "[permissions]\nprofile = 'bypassPermissions'",
            "[permissions]\nallow = ['Bash(npm']",
            "[permissions]\ndeny = ['bash']",
            "[permissions]\ndeny = ['read(./.env)']",
            "[permissions]\nmcp_servers = ['computer-use']",
            "[routing]\nchannel = 'help'",
        ];
        let said = mistakes.map(|text| {
            let source = Source::of(Path::new("main.toml"), text);
            Staff::vet(MAIN, &source, Path::new(""), [].into_iter()).unwrap_err().to_string()
        });
        insta::assert_snapshot!(said.join("\n"), @r#"
        main.toml, line 2, `runtime.engin`: there is no such key. Did you mean `engine`?
        main.toml, line 2, `runtime.engine`: this should be one of: host, docker, podman
        main.toml, line 2, `runtime.network`: only a container can have its network off. Set `engine`, or use `web = false`
        main.toml, line 2, `runtime.image`: this should be an image's name
        main.toml, line 2, `permissions.profile`: this should be one of: read-only, careful, standard, trusted
        main.toml, line 2, `permissions.allow`: a rule is a tool's name with its capital, or one such as "Bash(npm test)"
        main.toml, line 2, `permissions.deny`: a rule is a tool's name with its capital, or one such as "Bash(npm test)"
        main.toml, line 2, `permissions.deny`: a rule is a tool's name with its capital, or one such as "Bash(npm test)"
        main.toml, line 2, `permissions.mcp_servers`: a server that works your screen goes in `computer_use` alone
        main.toml, line 2, `routing.channel`: one of biseo's own agents can't have a channel. Clone it first
        "#);
        for name in ["", "../x", ".hidden", "a b", "-rf", "a:b"] {
            assert!(!Staff::is_name(name), "{name}");
        }
    }
}
