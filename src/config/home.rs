//! The owner's folder, and the lock that gives it to one process.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use super::{Config, Mistake};

/// The folder of backups, beside the database.
pub const BACKUPS: &str = "backups";
/// macOS has the shorter limit on a socket's path, at 104 bytes.
const LONGEST_SOCKET_PATH: usize = 100;

/// Its root, and the memory folder if the config has moved that.
#[derive(Debug, Clone)]
pub struct Home(PathBuf, Option<PathBuf>);

/// Who has the lock, as the lock file tells it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Holder {
    pub pid: u32,
    /// Where a service listens. A one-off command has none.
    pub socket: Option<PathBuf>,
}

impl Holder {
    pub fn has_ended(&self) -> bool {
        kill(Pid::from_raw(self.pid.cast_signed()), None) == Err(Errno::ESRCH)
    }
}

/// Released when dropped, or when the process dies.
#[derive(Debug)]
pub struct HomeLock {
    pub holder: Holder,
    _file: File,
    _socket_folder: Option<tempfile::TempDir>,
}

#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error("{} is in use by {}. Stop that one, or set BISEO_HOME to another folder", home.display(), describe(holder))]
    Held { home: PathBuf, holder: Option<Holder> },
    #[error("can't lock {}", .0.display())]
    Io(PathBuf, #[source] io::Error),
}

fn describe(holder: &Option<Holder>) -> String {
    match holder {
        Some(Holder { pid, socket: Some(_) }) => format!("`biseo run` (process {pid})"),
        Some(Holder { pid, socket: None }) => format!("a biseo command (process {pid})"),
        None => "another biseo".to_owned(),
    }
}

impl Home {
    /// `$BISEO_HOME`, or `~/.biseo`.
    pub fn from_env() -> Result<Self> {
        let chosen = std::env::var_os("BISEO_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = chosen.or_else(|| Some(std::env::home_dir()?.join(".biseo")));
        Self::at(&path.context("can't tell where your home folder is. Set BISEO_HOME")?)
    }

    /// Makes the folder, for its owner's eyes only, if it isn't there.
    pub fn at(path: &Path) -> Result<Self> {
        let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(path);
        let root = made.and_then(|()| path.canonicalize());
        root.map(|root| Self(root, None))
            .with_context(|| format!("can't make {}. Set BISEO_HOME to a folder of yours", path.display()))
    }

    /// The same home, with its memory where the config puts it.
    pub fn configured(&self, config: &Config) -> Result<Self, Mistake> {
        let chosen = config.memory.path.as_ref().map(|path| resolve(path, &self.0));
        let memory = chosen.map(|path| path.canonicalize().unwrap_or(path));
        if memory.as_ref().is_some_and(|memory| self.0.starts_with(memory) || memory.is_file()) {
            let problem = "this should be a folder of its own, and not one that holds biseo's home";
            return Err(config.source.mistake_at("memory.path", problem));
        }
        Ok(Self(self.0.clone(), memory))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub fn registry(&self) -> PathBuf {
        self.0.join("registry.yaml")
    }

    pub fn agents(&self) -> PathBuf {
        self.0.join("agents")
    }

    pub fn hooks(&self) -> PathBuf {
        self.0.join("hooks")
    }

    /// Beside the home and never in it, so that an agent's own folder is not among the owner's secrets.
    pub fn workspace(&self, agent: &str) -> PathBuf {
        let mut folder = self.0.clone().into_os_string();
        folder.push("-workspaces");
        PathBuf::from(folder).join(agent)
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("biseo.db")
    }

    pub fn memory(&self) -> PathBuf {
        self.1.clone().unwrap_or_else(|| self.0.join("memory"))
    }

    pub fn models(&self) -> PathBuf {
        self.0.join("models")
    }

    /// Where audio waits until its transcript is stored, and a file until it is delivered.
    pub fn attachments(&self) -> PathBuf {
        self.0.join("attachments")
    }

    pub fn backups(&self) -> PathBuf {
        self.0.join(BACKUPS)
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    /// The files besides the config that give access to an account. Blocks.
    pub fn logins(&self) -> Vec<PathBuf> {
        let is_login = |name: &str| name.starts_with("google-login") || name == ".mcp.json";
        let mut files = entries(&self.0);
        files.retain(|file| file.file_name().and_then(|name| name.to_str()).is_some_and(is_login));
        files
    }

    /// The home, and where its files really are: an owner may link the config, an agent or a hook to their dotfiles.
    /// Memory is not among them. Blocks.
    pub fn real_paths(&self) -> BTreeSet<PathBuf> {
        let folders = [self.agents(), self.hooks(), self.attachments(), self.backups(), self.logs()];
        let files = [self.agents(), self.hooks()].into_iter().flat_map(|folder| entries(&folder));
        let all = files.chain(folders).chain(self.logins()).chain([
            self.config(),
            self.registry(),
            self.database(),
        ]);
        let elsewhere =
            all.filter_map(|path| path.canonicalize().ok()).filter(|real| !real.starts_with(&self.0));
        elsewhere.chain([self.0.clone()]).collect()
    }

    pub fn terminal_history(&self) -> PathBuf {
        self.0.join("history")
    }

    fn lock_file(&self) -> PathBuf {
        self.0.join("biseo.lock")
    }

    /// It may have ended since.
    pub fn last_holder(&self) -> Option<Holder> {
        serde_json::from_slice(&fs::read(self.lock_file()).ok()?).ok()
    }

    /// Takes the lock without waiting. A service also gets a path for its socket.
    pub fn lock(&self, as_service: bool) -> Result<HomeLock, LockError> {
        let path = self.lock_file();
        let failed = |error| LockError::Io(path.clone(), error);
        let mut file = File::options().create(true).append(true).open(&path).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) => {
                return Err(LockError::Held { home: self.0.clone(), holder: self.last_holder() });
            }
        }
        let too_deep = as_service && self.0.join("biseo.sock").as_os_str().len() > LONGEST_SOCKET_PATH;
        let private =
            || tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o700)).tempdir_in("/tmp");
        let socket_folder = too_deep.then(private).transpose().map_err(failed)?;
        let folder = socket_folder.as_ref().map_or(self.root(), |folder| folder.path());
        let holder =
            Holder { pid: std::process::id(), socket: as_service.then(|| folder.join("biseo.sock")) };
        let json = serde_json::to_vec(&holder).map_err(|error| failed(error.into()))?;
        file.set_len(0).and_then(|()| file.write_all(&json)).map_err(failed)?;
        Ok(HomeLock { holder, _file: file, _socket_folder: socket_folder })
    }
}

/// What a folder holds, in order of name. One that can't be read holds nothing.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

/// Leaves a file of defaults for the owner to edit, unless there is one. Biseo works the same without it.
pub fn offer_file(file: &Path, defaults: &str) {
    let _ = file.parent().map(fs::create_dir_all);
    if let Ok(mut new) = File::options().write(true).create_new(true).mode(0o600).open(file)
        && new.write_all(defaults.as_bytes()).is_err()
    {
        let _ = fs::remove_file(file);
    }
}

/// A path as a person writes it in a file in `folder`: `~` is their home, and a relative one starts there.
pub fn resolve(written: &Path, folder: &Path) -> PathBuf {
    match (written.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(written),
    }
}
