//! A small machine to abuse, made of Linux namespaces: its own processes, a disk that fills and a clock that jumps.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::binary::Installed;
use crate::support::skipped;

const INSIDE: &str = "BISEO_TEST_CHAOS_INSIDE";

/// True inside the namespaces. Outside, it runs the calling test again in there, and fails if that does.
pub fn enter() -> bool {
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    let isolated = |script: &str| {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--pid", "--mount-proc", "--kill-child", "sh", "-c", script]);
        command
    };
    if !isolated("true").output().is_ok_and(|tried| tried.status.success()) {
        skipped("the chaos run, which needs `unshare` and Linux's user namespaces");
        return false;
    }
    let (folder, thread) = (tempfile::tempdir().unwrap(), std::thread::current());
    // The shell stays, to reap orphans. libfaketime leaves files in /dev/shm when it is killed.
    let mut again = isolated(r#"mount -t tmpfs shm /dev/shm && "$0" "$@"; exit"#);
    again.arg(std::env::current_exe().unwrap());
    again.args(["--exact", thread.name().unwrap(), "--include-ignored", "--nocapture"]);
    let ran = again.env(INSIDE, "1").env("TMPDIR", folder.path()).output().unwrap();
    let printed = String::from_utf8_lossy_owned([ran.stdout, ran.stderr].concat());
    printed.lines().filter_map(|line| line.strip_prefix("skipped: ")).for_each(skipped);
    println!("{printed}");
    let passed = ran.status.success() && printed.contains(" 1 passed");
    assert!(passed, "the service's log and a copy of its home are in {}", folder.keep().display());
    false
}

pub struct Machine {
    home: PathBuf,
    clock: PathBuf,
}

impl Machine {
    /// Moves the home to a disk of its own, and has every command read the clock through libfaketime.
    pub fn under(biseo: &mut Installed) -> Self {
        let machine = Self { home: biseo.file(""), clock: biseo.0.path().join("clock") };
        let config = fs::read(biseo.file("config.toml")).unwrap();
        let mut mount = Command::new("mount");
        mount.args(["-t", "tmpfs", "-o", "size=128m,mode=700", "home"]).arg(&machine.home);
        assert!(mount.status().unwrap().success());
        fs::write(biseo.file("config.toml"), config).unwrap();
        biseo.set("TMPDIR", std::env::temp_dir().to_str().unwrap());

        machine.set_clock(0);
        let folders = Path::new("/usr/lib").read_dir().unwrap().map(|folder| folder.unwrap().path());
        match folders.map(|folder| folder.join("faketime/libfaketimeMT.so.1")).find(|file| file.exists()) {
            Some(library) => biseo.set("LD_PRELOAD", library.to_str().unwrap()),
            None => skipped("clock jumps, which need libfaketime"),
        }
        biseo.set("FAKETIME_TIMESTAMP_FILE", machine.clock.to_str().unwrap());
        // As when a real clock is set: at once, and with no effect on timers.
        for switch in ["FAKETIME_NO_CACHE", "FAKETIME_DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"] {
            biseo.set(switch, "1");
        }
        machine
    }

    /// So many seconds ahead of the platforms' clocks.
    pub fn set_clock(&self, ahead: i64) {
        let draft = self.clock.with_extension("new");
        fs::write(&draft, format!("{ahead:+}\n")).unwrap();
        fs::rename(draft, &self.clock).unwrap();
    }

    pub fn fill_disk(&self) {
        let mut ballast = File::options().create(true).append(true).open(self.ballast()).unwrap();
        let full = std::io::copy(&mut std::io::repeat(0), &mut ballast).unwrap_err();
        assert_eq!(full.kind(), std::io::ErrorKind::StorageFull);
    }

    pub fn free_disk(&self) {
        let _ = fs::remove_file(self.ballast());
    }

    pub fn is_full(&self) -> bool {
        self.ballast().exists()
    }

    /// Among the speech models, where neither a backup nor anything else looks.
    fn ballast(&self) -> PathBuf {
        fs::create_dir_all(self.home.join("models")).unwrap();
        self.home.join("models/ballast")
    }
}

impl Drop for Machine {
    /// The disk goes with the namespaces, so a failure leaves a copy.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.free_disk();
            let root = self.clock.parent().unwrap();
            let _ = Command::new("cp").arg("-a").arg(root).arg(root.with_file_name("copy")).status();
        }
    }
}

/// The command lines of all that is running, bar this test and the shell above it.
pub fn other_processes() -> Vec<String> {
    let names = fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().file_name());
    let ids = names.filter_map(|name| name.to_str()?.parse::<u32>().ok());
    let others = ids.filter(|id| ![1, std::process::id()].contains(id));
    others.filter_map(|id| fs::read_to_string(format!("/proc/{id}/cmdline")).ok()).collect()
}

#[derive(Debug)]
pub struct Footprint {
    /// Its own memory, without mapped files.
    pub mib: u64,
    pub sockets: usize,
    pub other_files: usize,
}

pub fn footprint(process: u32) -> Footprint {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.split_whitespace().next());
    let handles = fs::read_dir(format!("/proc/{process}/fd")).unwrap();
    let open = handles.filter_map(|handle| fs::read_link(handle.ok()?.path()).ok());
    let (sockets, others): (Vec<_>, _) = open.partition(|file| file.to_string_lossy().starts_with("socket:"));
    Footprint {
        mib: kib.unwrap().parse::<u64>().unwrap() >> 10,
        sockets: sockets.len(),
        other_files: others.len(),
    }
}
