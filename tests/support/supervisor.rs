//! A stand-in for systemd or launchd, on the PATH of an installed biseo.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::binary::Installed;

/// Stops what it started when dropped.
pub struct Supervisor(PathBuf);

impl Supervisor {
    /// `kind` is "systemd" or "launchd". The PATH holds only the stand-ins, so no
    /// `claude` of this machine's can be found on it.
    pub fn over(biseo: &mut Installed, kind: &str) -> Self {
        let folder = biseo.0.path().join("bin");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("launch.py"), include_str!("launch.py")).unwrap();
        let script = include_str!("supervisor.sh").replacen('\n', "\nPATH=/usr/bin:/bin\n", 1);
        for name in ["systemctl", "loginctl", "launchctl", "pmset", "defaults"] {
            fs::write(folder.join(name), &script).unwrap();
            fs::set_permissions(folder.join(name), PermissionsExt::from_mode(0o755)).unwrap();
        }
        biseo.set("PATH", folder.to_str().unwrap());
        biseo.set("BISEO_SUPERVISOR", kind);
        Self(folder)
    }

    pub fn calls(&self) -> String {
        fs::read_to_string(self.0.join("calls")).unwrap_or_default()
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = std::process::Command::new(self.0.join("systemctl")).args(["--user", "stop"]).status();
    }
}
