//! Biseo as a launchd agent or a systemd user unit. Everything here blocks.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use html_escape::encode_text;
use sha2::{Digest, Sha256};

use super::restarts;
use crate::config::Home;

/// What the service takes from the shell that installs it, besides PATH. None is ever a secret.
const CARRIED: [&str; 6] =
    ["LANG", "LC_ALL", "TZ", "CLAUDE_CONFIG_DIR", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"];
const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Supervisor {
    Launchd,
    Systemd,
}

impl Supervisor {
    /// The system's own. `BISEO_SUPERVISOR` lets either be tested anywhere.
    pub fn of_this_machine() -> Self {
        let is_launchd =
            env::var("BISEO_SUPERVISOR").map_or(cfg!(target_os = "macos"), |name| name == "launchd");
        if is_launchd { Self::Launchd } else { Self::Systemd }
    }

    /// The message that says how to have the service start with nobody there.
    pub fn boot_advice(self) -> &'static str {
        if self == Self::Launchd { "service-needs-login" } else { "service-needs-linger" }
    }
}

#[derive(Debug, Clone)]
pub struct Service {
    pub supervisor: Supervisor,
    /// The plist or the unit.
    pub file: PathBuf,
    name: String,
    home: Home,
}

impl Service {
    /// Each home has a service of its own.
    pub fn of(home: &Home) -> Result<Self> {
        let user = env::home_dir().context("can't tell where your home folder is. Set HOME")?;
        let is_usual = user.join(".biseo").canonicalize().is_ok_and(|usual| usual == home.root());
        let digest = Sha256::digest(home.root().as_os_str().as_encoded_bytes());
        let name = if is_usual {
            "biseo".into()
        } else {
            format!("biseo-{:02x}{:02x}{:02x}", digest[0], digest[1], digest[2])
        };
        let supervisor = Supervisor::of_this_machine();
        let (name, file) = match supervisor {
            Supervisor::Launchd => {
                (format!("local.{name}"), format!("Library/LaunchAgents/local.{name}.plist"))
            }
            Supervisor::Systemd => {
                (format!("{name}.service"), format!(".config/systemd/user/{name}.service"))
            }
        };
        Ok(Self { supervisor, file: user.join(file), name, home: home.clone() })
    }

    pub fn is_installed(&self) -> bool {
        self.file.exists()
    }

    /// Writes the definition for this very program, and starts or restarts it.
    pub fn install(&self) -> Result<()> {
        let (definition, was_installed) = (self.definition(&env::current_exe()?)?, self.is_installed());
        fs::create_dir_all(self.file.parent().unwrap_or(&self.file))?;
        fs::write(&self.file, definition).with_context(|| format!("can't write {}", self.file.display()))?;
        let started = match self.supervisor {
            Supervisor::Launchd => self.start(),
            Supervisor::Systemd => {
                // Whether this worked is for `starts_at_boot` to say.
                let _ = run("loginctl", &["--no-ask-password", "enable-linger"]);
                systemctl(&["daemon-reload"])
                    .and_then(|_| systemctl(&["enable", &self.name]))
                    .and_then(|_| self.start())
            }
        };
        if started.is_err() && !was_installed {
            fs::remove_file(&self.file)?;
        }
        started
    }

    pub fn uninstall(&self) -> Result<()> {
        self.stop()?;
        if self.supervisor == Supervisor::Systemd {
            systemctl(&["disable", &self.name])?;
        }
        Ok(fs::remove_file(&self.file)?)
    }

    /// Restarts it if it is running.
    pub fn start(&self) -> Result<()> {
        self.stop()?;
        restarts::forget(&self.home);
        match self.supervisor {
            Supervisor::Launchd => run("launchctl", &["bootstrap", &domain(), &self.file.to_string_lossy()])
                .context("launchd runs it only while you are logged in at this Mac's own screen"),
            Supervisor::Systemd => systemctl(&["start", &self.name]),
        }
        .map(drop)
    }

    /// Until it is started, or until the next boot or login.
    pub fn stop(&self) -> Result<()> {
        if self.supervisor == Supervisor::Systemd {
            return systemctl(&["stop", &self.name]).map(drop);
        }
        if self.is_supervised() {
            // This may return, with an error too, before the process has ended.
            let asked = run("launchctl", &["bootout", &format!("{}/{}", domain(), self.name)]);
            let mut looks = (0..250).inspect(|_| std::thread::sleep(Duration::from_millis(100)));
            if looks.all(|_| self.is_supervised()) {
                asked?;
                bail!("launchd has not stopped it yet. Try again");
            }
        }
        Ok(())
    }

    /// Whether the supervisor is running it, or is about to again.
    pub fn is_supervised(&self) -> bool {
        match self.supervisor {
            Supervisor::Launchd => {
                run("launchctl", &["print", &format!("{}/{}", domain(), self.name)]).is_ok()
            }
            Supervisor::Systemd => systemctl(&["show", "--value", "--property=ActiveState", &self.name])
                .is_ok_and(|state| state.starts_with("activ")),
        }
    }

    /// Whether it starts with nobody there to log in.
    pub fn starts_at_boot(&self) -> bool {
        let user = nix::unistd::getuid().to_string();
        match self.supervisor {
            Supervisor::Launchd => {
                run("defaults", &["read", "/Library/Preferences/com.apple.loginwindow", "autoLoginUser"])
                    .is_ok()
            }
            Supervisor::Systemd => run("loginctl", &["show-user", &user, "--value", "--property=Linger"])
                .is_ok_and(|it| it == "yes"),
        }
    }

    fn definition(&self, program: &Path) -> Result<String> {
        let text = |path: &Path| path.to_str().map(str::to_owned).context("a service's paths must be UTF-8");
        let mut environment = vec![("BISEO_HOME", text(self.home.root())?), ("PATH", path())];
        environment.extend(CARRIED.iter().filter_map(|name| Some((*name, env::var(name).ok()?))));
        let program = text(program)?;
        let mut values = environment.iter().map(|(_, value)| value).chain([&program]);
        ensure!(
            values.all(|value| !value.contains(char::is_control)),
            "a service's paths can't hold a line break or a tab"
        );
        let (template, program, environment): (_, String, Vec<String>) = match self.supervisor {
            Supervisor::Launchd => {
                let pair = |(name, value): &(&str, String)| {
                    format!("<key>{name}</key><string>{}</string>", encode_text(value))
                };
                let template = include_str!("../../config/service/launchd.plist");
                (template, encode_text(&program).into(), environment.iter().map(pair).collect())
            }
            Supervisor::Systemd => {
                let quoted = |word: &str| {
                    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
                };
                let pairs = environment.iter().map(|(name, value)| quoted(&format!("{name}={value}")));
                (include_str!("../../config/service/systemd.service"), quoted(&program), pairs.collect())
            }
        };
        let (before, after) =
            template.split_once("{environment}").context("the template has no environment")?;
        let before = before.replace("{name}", &self.name).replace("{program}", &program);
        Ok(format!("{before}{}{after}", environment.join(" ")))
    }
}

/// The shell's PATH, which a supervisor doesn't pass on, without whatever depends on the current folder.
fn path() -> String {
    let (all, mut folders) = (format!("{}:{USUAL_PATH}", env::var("PATH").unwrap_or_default()), Vec::new());
    for folder in all.split(':').filter(|folder| folder.starts_with('/')) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders.join(":")
}

fn domain() -> String {
    format!("gui/{}", nix::unistd::getuid())
}

fn systemctl(arguments: &[&str]) -> Result<String> {
    run("systemctl", &[&["--user"], arguments].concat()).map_err(|error| {
        anyhow!(
            "{error:#}. Log in as this user, and not through su or sudo. Without systemd, have your own \
             supervisor run `biseo run --service`"
        )
    })
}

/// What a system program prints, or why it failed.
pub fn run(program: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("can't run {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
