//! Real Podman with storage of its own, and an image made of this machine's shell and the pinned Claude Code.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use super::claude::MockClaude;
use super::skipped;

/// Copies the programs that it is given, with their libraries, into an image, and tries it.
const MAKE_IMAGE: &str = r#"set -e; mkdir -p root/tmp root/usr/bin root/etc; chmod 1777 root/tmp; ln -s usr/bin root/bin
for name in sh bash cat env ls socat; do path=$(command -v $name); cp -L "$path" root/usr/bin/; set -- "$@" "$path"; done
for path in "$@"; do ldd "$path"; done | grep -o '/[^ ]*' | sort -u | xargs cp -L --parents -t root
tar -C root -c . | podman import --change 'ENV PATH=/usr/bin' - biseo-agent
podman run --rm --pull=never --network=none biseo-agent /bin/sh -c :"#;

/// Nested in another container, only runc works, and the default limits can't be granted.
const SETTINGS: &str =
    "[containers]\ndefault_ulimits = ['nofile=1024:1024', 'nproc=1024:1024']\n[engine]\nruntime = 'runc'\n";

pub struct Podman {
    env: Vec<(&'static str, PathBuf)>,
    claude: PathBuf,
    folder: tempfile::TempDir,
}

impl Podman {
    pub fn start(claude: &MockClaude) -> Option<Self> {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str| folder.path().join(name);
        let storage = format!(
            "[storage]\ndriver = 'vfs'\ngraphroot = {:?}\nrunroot = {:?}\n",
            file("store"),
            file("run")
        );
        std::fs::write(file("storage.conf"), storage).unwrap();
        std::fs::write(file("containers.conf"), format!("{SETTINGS}tmp_dir = {:?}\n", file("tmp"))).unwrap();
        let env = vec![
            ("CONTAINERS_STORAGE_CONF", file("storage.conf")),
            ("CONTAINERS_CONF", file("containers.conf")),
        ];
        let podman = Self { env, claude: claude.install().command.canonicalize().unwrap(), folder };
        let made = podman.shell(MAKE_IMAGE).arg(&podman.claude).output().unwrap();
        if !made.status.success() {
            let why = String::from_utf8_lossy(&made.stderr);
            skipped(&format!("tests that need Podman and runc: {}", why.lines().last().unwrap_or_default()));
        }
        made.status.success().then_some(podman)
    }

    /// The mock's `[claude]` section, with this Podman's variables.
    pub fn config(&self, claude: &MockClaude) -> String {
        let ours: String = self.env.iter().map(|(name, path)| format!("{name} = {path:?}, ")).collect();
        claude.config().replace("env = { ", &format!("env = {{ {ours}"))
    }

    /// An agent's `[runtime]`. The CLI is mounted, which saves copying it for each container.
    pub fn runtime(&self) -> String {
        format!(
            "[runtime]\nengine = 'podman'\nnetwork = false\noptions = ['--volume={}:/usr/bin/claude:ro']\n",
            self.claude.display()
        )
    }

    /// The command line that made each container.
    pub fn containers(&self) -> BTreeSet<String> {
        let listed = self.shell("for id in $(podman ps -aq); do podman inspect --format '{{json .Config.CreateCommand}}' $id; done").output();
        String::from_utf8(listed.unwrap().stdout).unwrap().lines().map(String::from).collect()
    }

    fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script, "sh"]).current_dir(&self.folder).env_clear().envs(self.env.clone());
        shell.env("PATH", "/usr/bin:/bin").env("HOME", self.folder.path());
        shell
    }
}
