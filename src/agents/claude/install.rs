//! Where the CLI is, the environment that it gets, and checks that it works.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;

use serde_json::Value;
use tokio::process::Command;

use super::{Failure, SessionId};
use crate::config::{Secret, is_secret_variable};

const INHERITED: &str = include_str!("inherited.txt");

/// Fail in seconds instead of minutes, and never start a turn that nobody asked for.
pub(super) const FIXED: [(&str, &str); 3] = [
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
    ("CLAUDE_CODE_DISABLE_CRON", "1"),
    ("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"),
];

/// Reading doesn't ask, so the usual places for keys in a home folder are closed.
const KEYS: &str =
    ".ssh .aws .gnupg .kube .config/gh .config/gcloud .docker/config.json .netrc .git-credentials .npmrc";
/// An older CLI ignores `client_composed`, and so reads out any file that a forward names after an `@`.
const OLDEST_VERSION: &str = "2.1.248";

const LONGEST_CHECK: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub struct Install {
    pub command: PathBuf,
    /// Wins over every other source of variables.
    pub env: BTreeMap<String, Secret>,
    /// Whether the harmless part of our own environment is passed on.
    pub inherit: bool,
}

impl Install {
    /// The child's whole environment.
    pub fn environment(&self) -> BTreeMap<OsString, OsString> {
        self.environment_from(std::env::vars_os())
    }

    fn environment_from(
        &self,
        ours: impl Iterator<Item = (OsString, OsString)>,
    ) -> BTreeMap<OsString, OsString> {
        ours.filter(|(name, _)| self.inherit && is_inherited(name))
            .chain(FIXED.map(|(name, value)| (name.into(), value.into())))
            .chain(self.env.iter().map(|(name, value)| (name.into(), value.expose().into())))
            .collect()
    }

    /// The folder of the child's `.claude.json`.
    pub fn claude_home(&self) -> Option<PathBuf> {
        let mut env = self.environment();
        ["CLAUDE_CONFIG_DIR", "HOME"].iter().find_map(|name| env.remove(OsStr::new(name))).map(PathBuf::from)
    }

    /// The CLI's own folder: [`Self::claude_home`], and the way from there.
    pub fn own_folder(&self) -> Option<(PathBuf, &'static str)> {
        let is_chosen = self.environment().contains_key(OsStr::new("CLAUDE_CONFIG_DIR"));
        Some((self.claude_home()?, if is_chosen { "" } else { ".claude" }))
    }

    /// The owner's login, their MCP servers' tokens, and their other keys.
    pub fn keys(&self) -> Vec<PathBuf> {
        let home =
            self.environment().remove(OsStr::new("HOME")).map(PathBuf::from).or_else(std::env::home_dir);
        let usual = home.iter().flat_map(|home| KEYS.split(' ').map(|name| home.join(name)));
        let own = self
            .own_folder()
            .map(|(home, own)| [home.join(own).join(".credentials.json"), home.join(".claude.json")]);
        usual.chain(own.into_iter().flatten()).collect()
    }

    /// Where the CLI keeps a session that ran in `folder`.
    pub fn transcript(&self, folder: &Path, session: &SessionId) -> Option<PathBuf> {
        let projects = self.own_folder().map(|(home, own)| home.join(own).join("projects"))?;
        Some(projects.join(project_name(&folder.to_string_lossy())).join(format!("{session}.jsonl")))
    }

    /// Values that must not appear in an error.
    pub(super) fn secrets(&self) -> impl Iterator<Item = String> {
        self.env
            .iter()
            .filter(|(name, _)| is_secret_variable(name))
            .map(|(_, value)| value.expose().to_owned())
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.command);
        command.env_clear().envs(self.environment());
        command
    }

    async fn ask(&self, args: &[&str]) -> Result<Output, Failure> {
        run(self.command().args(args)).await
    }

    fn unexpected(&self, output: &Output) -> Failure {
        let said = format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        Failure::Crashed(said).without(&self.secrets().collect::<Vec<_>>())
    }
}

/// The harmless part of our own environment.
pub fn inherited() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().filter(|(name, _)| is_inherited(name))
}

fn is_inherited(name: &OsStr) -> bool {
    INHERITED
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
        .any(|it| it == name)
}

/// What the CLI calls the place where it keeps a folder's sessions and notes.
pub fn project_name(folder: &str) -> String {
    folder.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}

/// Such as `2.1.358`.
pub async fn version(install: &Install) -> Result<String, Failure> {
    let output = install.ask(&["--version"]).await?;
    match String::from_utf8_lossy(&output.stdout).split_whitespace().next() {
        Some(version) if output.status.success() => check_version(version).map(|()| version.to_owned()),
        _ => Err(install.unexpected(&output)),
    }
}

/// One that can't be read is let through.
pub(super) fn check_version(version: &str) -> Result<(), Failure> {
    let numbers =
        |version: &str| version.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>();
    if numbers(version).is_some_and(|found| Some(found) < numbers(OLDEST_VERSION)) {
        return Err(Failure::Other(format!(
            "version {version} is older than {OLDEST_VERSION}. Run `claude update`"
        )));
    }
    Ok(())
}

/// Whether the CLI has a login or a key. Only a turn shows whether it is still accepted.
pub async fn logged_in(install: &Install) -> Result<bool, Failure> {
    let output = install.ask(&["auth", "status"]).await?;
    let status: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    status["loggedIn"].as_bool().ok_or_else(|| install.unexpected(&output))
}

/// Tries what the CLI's sandbox is made of: a container or a hardened kernel may refuse it even when installed.
pub async fn sandbox_available() -> bool {
    let trials: &[&str] = if cfg!(target_os = "macos") {
        &["sandbox-exec -n no-network /usr/bin/true"]
    } else {
        &[
            "socat -V",
            "bwrap --ro-bind / / --unshare-user --unshare-net --unshare-pid --proc /proc --dev /dev true",
        ]
    };
    run(Command::new("/bin/sh").args(["-c", &trials.join(" && ")]))
        .await
        .is_ok_and(|out| out.status.success())
}

pub(super) async fn run(command: &mut Command) -> Result<Output, Failure> {
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    tokio::time::timeout(LONGEST_CHECK, output).await.map_err(|_| Failure::Hung)?.map_err(not_started)
}

pub(super) fn not_started(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::NotFound => Failure::NotInstalled,
        _ => Failure::Other(format!("Claude Code could not be started: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_that_is_known_to_be_too_old_is_refused() {
        let taken =
            ["2.1.99", "1.9.300", "2.1.248", "2.10.0", "3.0.0-beta", ""].map(|it| check_version(it).is_ok());
        assert_eq!(taken, [false, false, true, true, true, true]);
    }

    #[test]
    fn only_listed_variables_are_inherited_and_the_owners_win() {
        let ours = ["HOME", "TZ", "https_proxy", "TELEGRAM_BOT_TOKEN", "ANTHROPIC_API_KEY", "CLAUDECODE"];
        let env = ["TZ", "CLAUDE_CODE_MAX_RETRIES"].map(|name| (name.into(), "owner".to_owned().into()));
        let shown = |inherit| {
            let install = Install { command: "claude".into(), env: env.clone().into(), inherit };
            let env = install.environment_from(ours.into_iter().map(|name| (name.into(), "ours".into())));
            let pairs = env.iter().map(|(name, value)| format!("{}={}", name.display(), value.display()));
            pairs.filter(|pair| !pair.contains("DISABLE")).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(shown(true), "CLAUDE_CODE_MAX_RETRIES=owner HOME=ours TZ=owner https_proxy=ours");
        assert_eq!(shown(false), "CLAUDE_CODE_MAX_RETRIES=owner TZ=owner");
    }
}
