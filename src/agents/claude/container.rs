//! Runs the CLI in a Docker or Podman container that sees one folder and ends when the tether does.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::net::{TcpStream, UnixListener};
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use url::{Host, Url};

use super::install::{self, FIXED};
use super::tether::Tether;
use super::{Failure, Install, Launch};
use crate::chat::{Enclosure, Engine};

const API: &str = "ANTHROPIC_BASE_URL";
const DEFAULT_API: &str = "https://api.anthropic.com";
const HOME: &str = "/home/agent";
/// These two are also named in `enter.sh`.
const SOCKET: &str = "/run/biseo-api.sock";
pub(super) const SERVERS: &str = "/tmp/biseo-servers.json";
/// The starts of the names of variables that describe the host or the engine, and so stay outside.
const OUTSIDE: [&str; 7] = ["HOME", "PATH", "TMPDIR", "CLAUDE_CONFIG_DIR", "XDG_", "DOCKER_", "CONTAINER"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Container {
    pub settings: Enclosure,
    /// Its home folder, where the CLI keeps its sessions.
    pub state: PathBuf,
}

impl Container {
    /// The command that the CLI's arguments follow. Values reach the engine by its environment, never by an argument.
    pub(super) async fn command(
        &self,
        install: &Install,
        launch: &Launch,
        tether: &mut Tether,
    ) -> Result<Command, Failure> {
        let Enclosure { engine, image, network, options, .. } = &self.settings;
        let failed = |error: std::io::Error| Failure::Other(format!("{}: {error}", engine.name()));
        find_image(install, &self.settings).await?;
        let name = format!("biseo-{}", super::launch::uuid());
        let mut sweeper = program(install, "/bin/sh");
        sweeper
            .args(["-c", include_str!("sweep.sh"), engine.name(), &name])
            .current_dir("/")
            .process_group(0);
        tether.hold(
            sweeper
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .map_err(failed)?,
        );

        let mut run = program(install, engine.name());
        run.args(["run", "--rm", "--interactive", "--pull=never", "--log-driver=none", "--cap-drop=all"]);
        run.args(["--security-opt=no-new-privileges", "--entrypoint=/bin/sh"]).arg(format!("--name={name}"));
        // Podman's root is the user who runs it.
        let ours = tokio::fs::metadata(&self.state).await.map_err(failed)?;
        let user = if *engine == Engine::Podman { (0, 0) } else { (ours.uid(), ours.gid()) };
        run.args([format!("--user={}:{}", user.0, user.1), format!("--env=HOME={HOME}")]);
        run.args([volume(&launch.cwd, &launch.cwd)?, volume(&self.state, HOME.as_ref())?]);
        run.arg("--workdir").arg(&launch.cwd).args((!network).then_some("--network=none"));

        let mut passed: Vec<&str> =
            install.env.keys().map(String::as_str).chain(FIXED.map(|(name, _)| name)).collect();
        passed.retain(|name| !OUTSIDE.iter().any(|start| name.starts_with(start)));
        run.env("BISEO_SERVERS", launch.mcp_config().to_string());
        passed.push("BISEO_SERVERS");
        let api = install.env.get(API).map_or(DEFAULT_API, |url| url.expose());
        let api: Url = api.parse().map_err(|_| Failure::Other(format!("{API} is not an address")))?;
        if !network || is_loopback(&api) {
            let (flags, inside) = relay(api, tether).await?;
            run.args(flags).env(API, inside.as_str().trim_end_matches('/'));
        }
        run.args(passed.iter().map(|name| format!("--env={name}"))).args(options);
        run.args([image, "-c", include_str!("enter.sh"), "claude"]);
        Ok(run)
    }
}

pub async fn find_image(install: &Install, settings: &Enclosure) -> Result<(), Failure> {
    let (engine, image) = (settings.engine.name(), &settings.image);
    let why = match install::run(program(install, engine).args(["image", "inspect", image])).await {
        Ok(found) if found.status.success() => return Ok(()),
        Ok(found) => {
            let said = String::from_utf8_lossy(&found.stderr);
            format!("{engine} can't find the image {image}: {}", said.lines().last().unwrap_or_default())
        }
        Err(Failure::NotInstalled) => {
            format!("this agent runs in a container, and {engine} is not on the PATH")
        }
        Err(_) => format!("{engine} does not answer"),
    };
    Err(Failure::Other(why).without(&[]))
}

fn program(install: &Install, name: &str) -> Command {
    let mut command = Command::new(name);
    command.env_clear().envs(install.environment());
    command
}

fn volume(outside: &Path, inside: &Path) -> Result<OsString, Failure> {
    if outside.to_string_lossy().contains(':') {
        return Err(Failure::Other(format!("{} can't be mounted, since it has a colon", outside.display())));
    }
    Ok([OsStr::new("--volume="), outside.as_os_str(), OsStr::new(":"), inside.as_os_str()]
        .into_iter()
        .collect())
}

/// A container's loopback is its own, so such a server needs the relay even with the network on.
fn is_loopback(api: &Url) -> bool {
    match api.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

/// Passes bytes from a socket that the container is given to the API's one host and port. TLS stays end to end,
/// since inside, the API's own name leads to that socket. Returns the engine's flags, and the address to use inside.
async fn relay(mut api: Url, tether: &mut Tether) -> Result<(Vec<OsString>, Url), Failure> {
    if !cfg!(target_os = "linux") {
        let why =
            "with its network off, or the model on loopback, a container can reach the model only on Linux";
        return Err(Failure::Other(why.to_owned()));
    }
    let port = api.port_or_known_default().unwrap_or_default();
    let (target, socket) =
        (format!("{}:{port}", api.host_str().unwrap_or_default()), tether.path("api.sock"));
    let listener =
        UnixListener::bind(&socket).map_err(|error| Failure::Other(format!("no relay: {error}")))?;
    tether.hold(AbortOnDropHandle::new(tokio::spawn(async move {
        let mut passing = JoinSet::new();
        while let Ok((mut near, _)) = listener.accept().await {
            let target = target.clone();
            passing.spawn(async move {
                tokio::io::copy_bidirectional(&mut near, &mut TcpStream::connect(target).await?).await
            });
            while passing.try_join_next().is_some() {}
        }
    })));
    let mut flags = vec![volume(&socket, SOCKET.as_ref())?, format!("--env=BISEO_RELAY_PORT={port}").into()];
    flags.extend((port < 1024).then(|| "--sysctl=net.ipv4.ip_unprivileged_port_start=0".into()));
    match api.domain() {
        Some(name) => flags.push(format!("--add-host={name}:127.0.0.1").into()),
        None => drop(api.set_host(Some("127.0.0.1"))),
    }
    Ok((flags, api))
}
