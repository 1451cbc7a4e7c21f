//! Runs one hook, and cuts it off with its children if it hangs or floods.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use super::Hook;
use crate::agents::claude;
use crate::clock::Clock;
use crate::config::{Home, Wording};
use crate::say;

const MOST_KILOBYTES: usize = 256;
/// Something that a hook has left running may hold its output open for ever.
const LAST_WORDS: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Trouble {
    #[error("not executable")]
    NotExecutable,
    #[error("CRLF line endings")]
    Crlf,
    #[error("no #! line")]
    NoShebang,
    #[error("{0}")]
    Unlisted(String),
    #[error("{0}")]
    Unstarted(String),
    #[error("{0}")]
    Crashed(String),
    #[error("timed out")]
    Hung,
    #[error("too much output")]
    Flooded,
    #[error("bad JSON")]
    Garbled(String),
}

impl Trouble {
    pub fn explain(&self, hook: &Hook, wording: &Wording) -> String {
        match self {
            Self::NotExecutable => say!(wording, "hook-not-executable"),
            Self::Crlf => say!(wording, "hook-crlf"),
            Self::NoShebang => say!(wording, "hook-no-shebang"),
            Self::Unlisted(why) => say!(wording, "hook-unlisted", why = why),
            Self::Unstarted(why) => say!(wording, "hook-unstarted", why = why),
            Self::Crashed(why) => say!(wording, "hook-crashed", why = why),
            Self::Hung => say!(wording, "hook-hung", seconds = hook.seconds),
            Self::Flooded => say!(wording, "hook-flooded", kilobytes = MOST_KILOBYTES),
            Self::Garbled(why) => say!(wording, "hook-garbled", why = why),
        }
    }
}

pub(super) struct Ended {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// A hook that leads a process group. Dropping it before it has exited kills the group.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        // It has an id only until it is reaped, so the id can't have been reused.
        if let Some(id) = self.0.id().and_then(|id| i32::try_from(id).ok()) {
            let _ = killpg(Pid::from_raw(id), Signal::SIGKILL);
        }
    }
}

pub(super) async fn run(hook: &Hook, input: &str, home: &Home, clock: &Clock) -> Result<Ended, Trouble> {
    hook.flaw.clone().map_or(Ok(()), Err)?;
    let deadline = clock.deadline(Duration::from_secs(hook.seconds));
    let mut group = Group(start(hook, home).await.map_err(|error| Trouble::Unstarted(error.to_string()))?);
    let (stdin, stdout, stderr) = (group.0.stdin.take(), group.0.stdout.take(), group.0.stderr.take());
    let (mut said, mut complained) = (Vec::new(), Vec::new());
    let status = {
        let tell = async {
            // A hook need not read its input.
            if let Some(mut stdin) = stdin {
                let _ = stdin.write_all(format!("{input}\n").as_bytes()).await;
            }
            Ok(())
        };
        let mut talk =
            pin!(async { tokio::try_join!(tell, hear(stdout, &mut said), hear(stderr, &mut complained)) });
        let exit = async {
            tokio::select! {
                heard = &mut talk => heard.map(drop)?,
                _ = group.0.wait() => drop(tokio::time::timeout(LAST_WORDS, talk).await.ok().transpose()?),
            }
            group.0.wait().await.map_err(|error| Trouble::Crashed(error.to_string()))
        };
        tokio::select! {
            biased;
            status = exit => status?,
            () = clock.reach(deadline) => return Err(Trouble::Hung),
        }
    };
    // A shell whose script is removed as it starts exits with the code that blocks.
    if !status.success() && !tokio::fs::try_exists(&hook.path).await.unwrap_or(true) {
        return Err(Trouble::Unstarted(io::Error::from(ErrorKind::NotFound).to_string()));
    }
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    Ok(Ended { status, stdout: text(&said), stderr: text(&complained) })
}

async fn start(hook: &Hook, home: &Home) -> io::Result<Child> {
    let mut command = Command::new(&hook.path);
    command
        .env_clear()
        .envs(claude::inherited())
        .envs(["BISEO_HOME", "CLAUDE_PROJECT_DIR"].map(|name| (name, home.root())));
    command.current_dir(home.root()).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // A file that is just being saved can't be run.
    for _ in 0..20 {
        match command.spawn() {
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => {
                tokio::time::sleep(LAST_WORDS).await
            }
            started => return started,
        }
    }
    command.spawn()
}

async fn hear(pipe: Option<impl AsyncRead + Unpin>, heard: &mut Vec<u8>) -> Result<(), Trouble> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    while pipe.read_buf(heard).await.is_ok_and(|count| count > 0) {
        if heard.len() > MOST_KILOBYTES << 10 {
            return Err(Trouble::Flooded);
        }
    }
    Ok(())
}
