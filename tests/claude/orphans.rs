//! However a process ends, nothing that it started is left.

use std::process::{Command, Stdio};

use nix::sys::signal::{self, Signal};
use nix::unistd::Pid;

use super::*;
use crate::support::{eventually, skipped};

/// Where the copy of this program that is to be killed leaves its process ids.
const VICTIM: &str = "BISEO_TEST_VICTIM";

fn pid_in(file: &Path) -> Option<i32> {
    std::fs::read_to_string(file).ok()?.strip_suffix('\n')?.parse().ok()
}

pub fn kill(pid_file: &Path) {
    signal::kill(Pid::from_raw(pid_in(pid_file).unwrap()), Signal::SIGKILL).unwrap();
}

/// Whether the process, or any in the group that it leads, is running. A zombie isn't.
fn is_running(id: i32) -> bool {
    let listed =
        Command::new("ps").args(["-A", "-o", "pid=", "-o", "pgid=", "-o", "stat="]).output().unwrap();
    String::from_utf8_lossy(&listed.stdout).lines().any(|line| {
        let fields: Vec<_> = line.split_whitespace().collect();
        fields[..2].contains(&id.to_string().as_str()) && !fields[2].starts_with('Z')
    })
}

/// A CLI that left one command in the background and is in the middle of another, deaf to SIGTERM.
async fn busy(rig: &Rig, notes: &Path) -> Process {
    let notes = notes.display();
    let commands = [
        format!("sleep 600 >/dev/null 2>&1 & echo $! >{notes}/background"),
        format!("trap '' TERM; echo $$ >{notes}/command; sleep 600"),
    ];
    rig.mock.on("work", commands.map(|command| Step::tool("Bash", json!({ "command": command }))));
    let noting =
        format!(r#"echo $(ps -o pgid= -p $$) >{notes}/tether; echo $$ >{notes}/cli; exec "$0" "$@""#);
    let process = rig.spawn_under(&noting, Launch { allow: vec!["Bash".into()], ..rig.launch() }).await;
    process.send(Input::text("work"));
    process
}

async fn all_running(notes: &Path) -> Vec<i32> {
    let look =
        || ["tether", "cli", "background", "command"].iter().map(|name| pid_in(&notes.join(name))).collect();
    let ids: Vec<i32> = eventually("the commands to start", look).await;
    assert!(ids.iter().all(|id| is_running(*id)));
    ids
}

async fn all_gone(ids: Vec<i32>) {
    for id in ids {
        eventually(&format!("process {id} to end"), || {
            std::thread::sleep(std::time::Duration::from_millis(50));
            (!is_running(id)).then_some(())
        })
        .await;
    }
}

#[tokio::test]
async fn nothing_outlives_a_drop_a_close_or_a_killed_cli() {
    let Some(rig) = Rig::start().await else { return };
    let mut ids = Vec::new();
    let mut kept = None;
    for end in ["drop", "close", "kill"] {
        let notes = rig.mock.folder(end);
        let mut process = busy(&rig, &notes).await;
        ids.extend(all_running(&notes).await);
        match end {
            "drop" => drop(process),
            "close" => process.close().await,
            _ => {
                kill(&notes.join("cli"));
                std::assert_matches!(ending(&mut process).await.result, Err(Failure::Crashed(_)));
                kept = Some(process);
            }
        }
    }
    all_gone(ids).await;
    assert!(!kept.unwrap().is_alive());
}

#[tokio::test]
async fn nothing_outlives_our_own_sigkill() {
    let Some(rig) = Rig::start().await else { return };
    if let Some(notes) = std::env::var_os(VICTIM) {
        let _process = busy(&rig, Path::new(&notes)).await;
        return tokio::time::sleep(std::time::Duration::from_secs(120)).await;
    }
    let notes = rig.mock.folder("notes");
    let mut victim = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "claude::orphans::nothing_outlives_our_own_sigkill"])
        .envs([(VICTIM, &notes), ("TMPDIR", &notes)])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let ids = all_running(&notes).await;
    let folders = || {
        notes
            .read_dir()
            .unwrap()
            .flatten()
            .filter(|e| e.file_name().to_string_lossy().starts_with("biseo-"))
            .count()
    };
    assert_eq!(folders(), 1);
    victim.kill().unwrap();
    victim.wait().unwrap();
    all_gone(ids).await;
    assert_eq!(folders(), 0);
}

#[tokio::test]
async fn in_either_shell_a_finished_command_keeps_its_status_and_leaves_only_what_it_meant_to() {
    let Some(mut rig) = Rig::start().await else { return };
    for shell in ["/bin/bash", "/bin/zsh"] {
        if !Path::new(shell).exists() {
            skipped(&format!("shell commands under {shell}"));
            continue;
        }
        rig.set("SHELL", shell);
        let mut process = rig.spawn(Launch { allow: vec!["Bash".into()], ..rig.launch() }).await;
        rig.shell(&mut process, "sleep 600 >/dev/null 2>&1 & echo $! >server").await;
        let told =
            rig.shell(&mut process, "set -u; echo $$ >shell; wait; ps -o args= -p $$; sh -c 'exit 7'").await;
        assert!(told.starts_with(&format!("Exit code 7\n{shell}")), "{told}");
        let [shell, server] = ["shell", "server"].map(|name| pid_in(&rig.work.join(name)).unwrap());
        all_gone(vec![shell]).await;
        assert!(is_running(server));
        process.close().await;
        all_gone(vec![server]).await;
    }
}

#[tokio::test]
async fn hundreds_of_runs_leave_nothing() {
    let Some(rig) = Rig::start().await else { return };
    // A stand-in for the CLI, which would take a minute to start this often.
    let script = "sleep 600 >/dev/null 2>&1 & echo $! >>left";
    for _ in 0..200 {
        assert!(matches!(
            failure(&mut rig.spawn_under(script, rig.launch()).await, "hi").await,
            Failure::Crashed(_)
        ));
    }
    let left = std::fs::read_to_string(rig.work.join("left")).unwrap();
    assert_eq!(left.lines().count(), 200);
    let ids = left.lines().collect::<Vec<_>>().join(",");
    eventually("every process to end", || {
        let states = Command::new("ps").args(["-o", "stat=", "-p", &ids]).output().unwrap().stdout;
        String::from_utf8_lossy(&states).lines().all(|state| state.starts_with('Z')).then_some(())
    })
    .await;
}
