//! The real Claude Code CLI in a fresh home, talking to a scripted Messages API on loopback.

mod request;
mod server;
mod step;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use biseo::agents::claude::Install;
use tempfile::TempDir;
use tokio_util::task::AbortOnDropHandle;

pub use request::Request;
use server::Scripts;
#[allow(unused_imports)]
pub use step::{Gate, Step};

use super::{eventually, skipped};

pub const API_KEY: &str = "made-up-key-for-the-mock";
/// What the model says when no script matches, or a script has run out.
pub const DEFAULT_REPLY: &str = "Understood.";
/// What every answer claims to have used.
pub const INPUT_TOKENS: u64 = 1000;
pub const CACHED_TOKENS: u64 = 50;
pub const OUTPUT_TOKENS: u64 = 100;

pub struct MockClaude {
    command: PathBuf,
    root: TempDir,
    url: String,
    scripts: Arc<Mutex<Scripts>>,
    _server: AbortOnDropHandle<()>,
}

impl MockClaude {
    pub async fn start() -> Option<Self> {
        let Some(command) = std::env::var_os("BISEO_TEST_CLAUDE").filter(|path| !path.is_empty()) else {
            skipped(
                "tests that run Claude Code; scripts/test installs it, or BISEO_TEST_CLAUDE names a copy",
            );
            return None;
        };
        assert!(Path::new(&command).is_absolute(), "BISEO_TEST_CLAUDE must be a full path");
        let root = tempfile::tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
        for folder in ["home", "tmp"] {
            std::fs::create_dir(root.path().join(folder)).unwrap();
        }
        let scripts = Arc::<Mutex<Scripts>>::default();
        let (url, server) = server::start(scripts.clone()).await;
        Some(Self { command: command.into(), root, url, scripts, _server: server })
    }

    /// The CLI's HOME.
    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// A folder that goes when the mock does.
    pub fn folder(&self, name: &str) -> PathBuf {
        let folder = self.root.path().join(name);
        std::fs::create_dir_all(&folder).unwrap();
        folder
    }

    pub fn install(&self) -> Install {
        let env = [
            ("HOME", self.home().display().to_string()),
            ("TMPDIR", self.folder("tmp").display().to_string()),
            ("PATH", "/usr/bin:/bin".into()),
            ("ANTHROPIC_API_KEY", API_KEY.into()),
            ("ANTHROPIC_BASE_URL", self.url.clone()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value.into())).into();
        Install { command: self.command.clone(), env, inherit: false }
    }

    /// The same, as the `[claude]` section of config.toml. More keys of that section may follow it.
    pub fn config(&self) -> String {
        let install = self.install();
        let env: Vec<_> =
            install.env.iter().map(|(name, value)| format!("{name} = {:?}", value.expose())).collect();
        format!(
            "[claude]\ncommand = {:?}\ninherit_env = false\nenv = {{ {} }}\n",
            install.command,
            env.join(", ")
        )
    }

    /// Scripts each turn whose newest user message holds `marker`: the first step answers the message, the second
    /// the result of the first one's tool call, and so on. A retry gets the same step again.
    ///
    /// Of several markers the one that ends last in the message wins, then the longest, then the latest scripted.
    /// The empty marker matches when no other does.
    pub fn on(&self, marker: &str, steps: impl IntoIterator<Item = Step>) -> &Self {
        self.scripts.lock().unwrap().add(marker, steps.into_iter().collect());
        self
    }

    /// Every request for a message so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.scripts.lock().unwrap().requests.clone()
    }

    pub fn last_request(&self) -> Request {
        self.requests().pop().expect("no request has reached the model")
    }

    /// Waits for a request whose newest user message holds `marker`, and returns the latest such.
    pub async fn asked(&self, marker: &str) -> Request {
        let look =
            || self.scripts.lock().unwrap().requests.iter().rfind(|r| r.prompt().contains(marker)).cloned();
        eventually(&format!("the model to be asked about {marker:?}"), look).await
    }
}
