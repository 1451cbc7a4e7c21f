//! Ties the CLI and its shell commands to this process, so that none outlives it.
//!
//! The two scripts beside this file need only a POSIX shell. They signal nothing but their own process groups,
//! so a reused process id can't be hit.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

/// Dropping it sends SIGTERM to everything tied, and SIGKILL two seconds later.
pub(super) struct Tether {
    watcher: Child,
    /// Private, and removed by the watcher.
    folder: PathBuf,
    held: Vec<Box<dyn Send + Sync>>,
}

impl Tether {
    pub async fn start() -> io::Result<Self> {
        let folder = tokio::task::spawn_blocking(|| {
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            let folder = tempfile::Builder::new().prefix("biseo-claude-").permissions(private).tempdir()?;
            let pipe = folder.path().join("alive");
            let pipe = pipe.to_string_lossy();
            let pipe = shlex::try_quote(&pipe).map_err(io::Error::other)?;
            std::fs::write(
                folder.path().join("sentry.sh"),
                include_str!("sentry.sh").replace("ALIVE", &pipe),
            )?;
            io::Result::Ok(folder)
        })
        .await??;
        let mut watcher = Command::new("/bin/sh")
            .args(["-c", include_str!("tether.sh"), "biseo-tether"])
            .arg(folder.path())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|mut path| {
                path.push(":/usr/bin:/bin");
                ("PATH", path)
            }))
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        watcher.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?.read_u8().await?;
        Ok(Self { watcher, folder: folder.keep(), held: Vec::new() })
    }

    pub fn tie(&self, command: &mut Command) {
        let group = self.watcher.id().and_then(|id| i32::try_from(id).ok());
        command.process_group(group.unwrap_or(0)).env("CLAUDE_ENV_FILE", self.folder.join("sentry.sh"));
    }

    /// Drops `it` along with the tether.
    pub fn hold(&mut self, it: impl Send + Sync + 'static) {
        self.held.push(Box::new(it));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Writes a file that only this user can read and that goes when the process does.
    pub async fn keep(&self, name: &str, text: &str) -> io::Result<String> {
        let path = self.path(name);
        tokio::fs::write(&path, text).await?;
        Ok(path.to_string_lossy().into_owned())
    }
}
