//! Finds what would go on working beside biseo: scheduled jobs that point at the folder, and chat plugins.

use std::path::{Path, PathBuf};

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::WORDS;
use super::folder::{self, composed, quoted};
use super::settings::{Settings, USER, entries};
use crate::config;

const LARGEST_FILE: u64 = 256 << 10;
/// How a job or a script may write the owner's home folder.
const HOMES: [&str; 4] = ["${HOME}/", "$HOME/", "%h/", "~/"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Launchd,
    Systemd,
    Plugin,
}

#[derive(Debug, Serialize)]
pub struct Rival {
    pub kind: Kind,
    pub name: String,
    /// The command that turns it off.
    pub fix: String,
}

/// `typed` is the folder as the owner named it, which may go through a link.
pub fn find(dir: &Path, typed: &Path, settings: &Settings) -> Vec<Rival> {
    let (home, mut rivals) = (std::env::home_dir().unwrap_or_default(), Vec::new());
    let real_home = home.canonicalize().unwrap_or_default();
    let spellings = [
        Some(dir.to_owned()),
        std::path::absolute(typed).ok(),
        dir.strip_prefix(real_home).ok().map(|rest| home.join(rest)),
    ];
    let spellings =
        spellings.iter().flatten().map(|path| composed(&path.components().collect::<PathBuf>())).collect();
    let search = Search { home: composed(&home), spellings };

    let launchd = [
        (home.join("Library/LaunchAgents"), "launchctl bootout gui/$(id -u)", "mv"),
        ("/Library/LaunchAgents".into(), "launchctl bootout gui/$(id -u)", "sudo mv"),
        ("/Library/LaunchDaemons".into(), "sudo launchctl bootout system", "sudo mv"),
    ];
    for (folder, stop, rename) in launchd {
        for file in ending_in(&folder, "plist").into_iter().filter(|file| search.finds(file)) {
            let (on, off) = (quoted(&file), quoted(file.with_extension("plist.off")));
            rivals.push(Rival {
                kind: Kind::Launchd,
                name: name(&file),
                fix: format!("{stop} {on}; {rename} {on} {off}"),
            });
        }
    }

    let config = std::env::var_os("XDG_CONFIG_HOME").filter(|path| !path.is_empty());
    let units = config.map_or(home.join(".config"), PathBuf::from).join("systemd/user");
    for service in ending_in(&units, "service").into_iter().filter(|file| search.finds(file)) {
        let starts_it = |timer: &PathBuf| {
            let is_named = search
                .read(timer)
                .lines()
                .any(|line| line.replace(' ', "") == format!("Unit={}", name(&service)));
            is_named || timer.file_stem() == service.file_stem()
        };
        let timers = ending_in(&units, "timer").into_iter().filter(starts_it);
        let names: Vec<String> = timers.chain([service.clone()]).map(|unit| quoted(name(&unit))).collect();
        let fix = format!("systemctl --user disable --now {}", names.join(" "));
        rivals.push(Rival { kind: Kind::Systemd, name: name(&service), fix });
    }

    for scope in &settings.0 {
        for (name, enabled) in entries(&scope.json["enabledPlugins"]) {
            let plugin = name.split('@').next().unwrap_or_default().to_lowercase();
            if enabled != false && WORDS.chat_plugins.iter().any(|word| plugin.contains(word)) {
                let place =
                    if scope.name == USER { String::new() } else { format!("cd {} && ", quoted(dir)) };
                let fix = format!("{place}claude plugin disable {} --scope {}", quoted(name), scope.name);
                rivals.push(Rival { kind: Kind::Plugin, name: name.clone(), fix });
            }
        }
    }
    rivals
}

struct Search {
    home: String,
    spellings: Vec<String>,
}

impl Search {
    /// Whether the job names the folder, or runs a script that does.
    fn finds(&self, job: &Path) -> bool {
        let text = self.read(job);
        let paths = text.split(|letter: char| letter.is_whitespace() || "<>=;'\"".contains(letter));
        let mut scripts = paths.filter(|word| word.starts_with('/')).map(|path| self.read(path.as_ref()));
        self.is_in(&text) || scripts.any(|script| script.starts_with("#!") && self.is_in(&script))
    }

    fn is_in(&self, text: &str) -> bool {
        let goes_on = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        // In a binary plist, nothing marks the end of a string.
        let ends = |rest: &str| text.starts_with("bplist") || !rest.starts_with(goes_on);
        self.spellings.iter().any(|dir| text.split(dir.as_str()).skip(1).any(ends))
    }

    /// With the home folder written out. A file that can't be read says nothing.
    fn read(&self, file: &Path) -> String {
        let bytes = folder::bytes(file, LARGEST_FILE).unwrap_or_default();
        let text: String =
            html_escape::decode_html_entities(&String::from_utf8_lossy(&bytes)).nfc().collect();
        HOMES.iter().fold(text, |text, short| text.replace(short, &format!("{}/", self.home)))
    }
}

fn ending_in(folder: &Path, end: &str) -> Vec<PathBuf> {
    config::entries(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|own| own == end))
        .collect()
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
