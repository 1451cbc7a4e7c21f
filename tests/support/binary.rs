//! The built `biseo`, with a home of its own and nothing from this environment.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use super::eventually;

pub struct Installed(pub tempfile::TempDir, Vec<(String, String)>);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Killed when dropped.
pub struct Service {
    child: Child,
    log: PathBuf,
}

impl Installed {
    pub fn with_config(config: &str) -> Self {
        let installed =
            Self(tempfile::tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap(), Vec::new());
        fs::create_dir(installed.file("")).unwrap();
        fs::write(installed.file("config.toml"), config).unwrap();
        installed
    }

    /// A variable for every command from now on.
    pub fn set(&mut self, name: &str, value: &str) {
        self.1.push((name.to_owned(), value.to_owned()));
    }

    /// A path in biseo's home.
    pub fn file(&self, path: &str) -> PathBuf {
        self.0.path().join(".biseo").join(path)
    }

    /// `BISEO_TEST_BINARY` names another build than this test's own.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let program = std::env::var_os("BISEO_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_biseo").into());
        let mut command = Command::new(program);
        command
            .args(arguments)
            .env_clear()
            .env("HOME", self.0.path())
            .env("TZ", "UTC")
            .envs(self.1.iter().cloned())
            .current_dir(self.0.path());
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Ran {
        self.run_with_input(arguments, "").await
    }

    pub async fn run_with_input(&self, arguments: &[&str], input: &str) -> Ran {
        let mut command = self.command(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = tokio::task::spawn_blocking(|| child.wait_with_output()).await.unwrap().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().trim_end().to_owned();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub async fn json(&self, arguments: &[&str]) -> serde_json::Value {
        let ran = self.run(&[&["--json"], arguments].concat()).await;
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))
    }

    pub fn serve(&self, environment: &[(&str, &str)]) -> Service {
        self.spawn(&["run"], environment)
    }

    pub fn spawn(&self, arguments: &[&str], environment: &[(&str, &str)]) -> Service {
        let log = self.0.path().join("service.log");
        let output = File::options().create(true).append(true).open(&log).unwrap();
        let mut command = self.command(arguments);
        command
            .envs(environment.iter().copied())
            .stdin(Stdio::null())
            .stdout(output.try_clone().unwrap())
            .stderr(output);
        Service { child: command.spawn().unwrap(), log }
    }
}

impl Service {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// All that it has printed, in this run and earlier ones.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub async fn logged(&self, words: &str) -> String {
        eventually(words, || self.log().lines().find(|line| line.contains(words)).map(str::to_owned)).await
    }

    pub async fn terminate(&mut self) -> Option<i32> {
        let pid = nix::unistd::Pid::from_raw(self.pid().try_into().unwrap());
        nix::sys::signal::kill(pid, nix::sys::signal::SIGTERM).unwrap();
        self.exited().await
    }

    pub async fn exited(&mut self) -> Option<i32> {
        eventually("biseo to exit", || self.ended()).await.code()
    }

    pub fn ended(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
