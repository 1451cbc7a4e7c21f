//! `biseo service`: biseo under launchd or systemd.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Subcommand;
use serde_json::json;

use super::link::{Link, in_words, soon};
use super::output::{print, remark, tell};
use crate::actions::{Action, Status};
use crate::channels::markup;
use crate::config::{Config, Home, Wording};
use crate::pipeline::Request;
use crate::upkeep::logs;
use crate::upkeep::service::Service;
use crate::{app, say};

/// As init scripts have it.
const EXIT_NOT_RUNNING: u8 = 3;

#[derive(Subcommand)]
pub enum Command {
    /// Start biseo now, at every boot or login, and after a crash
    #[command(after_help = "Example:\n  biseo service install")]
    Install,
    /// Stop it and remove the service; your data stays
    #[command(after_help = "Example:\n  biseo service uninstall")]
    Uninstall,
    /// Start it, or restart it
    #[command(after_help = "Example:\n  biseo service start")]
    Start,
    /// Stop it until the next start, boot or login
    #[command(after_help = "Example:\n  biseo service stop")]
    Stop,
    /// Say whether it is running; exits with 3 if not
    #[command(after_help = "Example:\n  biseo service status || biseo service start")]
    Status,
    /// Show the end of its log
    #[command(after_help = "Example:\n  biseo service logs -n 200 --follow")]
    Logs {
        /// How many lines
        #[arg(short = 'n', long, default_value_t = 50, value_name = "N")]
        lines: usize,
        /// Go on showing new lines
        #[arg(short, long)]
        follow: bool,
    },
}

impl Command {
    pub async fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        let (service, words) = (Service::of(home)?, Wording::new(config.language(), config.zone()));
        let done = match self {
            Self::Status => return status(&service, home, &words, json).await,
            Self::Logs { lines, follow } => return show_log(home, &words, lines, follow, json).await,
            Self::Install => install(&service, home, &words).await?,
            _ if !service.is_installed() => bail!(markup::printed(&say!(words, "service-absent"))),
            Self::Start => {
                start(&service, home, &words, Service::start).await?;
                say!(words, "service-started")
            }
            Self::Stop => service.stop().map(|()| say!(words, "service-stopped"))?,
            Self::Uninstall => service.uninstall().map(|()| say!(words, "service-uninstalled"))?,
        };
        if json { print(json!({ "ok": true, "text": markup::printed(&done) })) } else { tell(done) }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Returns what to tell the owner.
pub async fn install(service: &Service, home: &Home, words: &Wording) -> Result<String> {
    // The service gets none of this shell's secrets, so only the file counts.
    let (saved, here) = (Config::load(&home.config())?, app::load_config(home, &home.config())?);
    ensure!(
        saved.tokens().count() == here.tokens().count(),
        markup::printed(&say!(words, "service-token-unsaved"))
    );
    ensure!(saved.has_channel(), markup::printed(&say!(words, "service-needs-channel")));
    start(service, home, words, Service::install).await?;
    let installed = say!(words, "service-installed", file = service.file.display().to_string());
    Ok(if service.starts_at_boot() {
        installed
    } else {
        format!("{installed}\n{}", say!(words, service.supervisor.boot_advice()))
    })
}

/// A supervisor says yes before the program has done anything, so this waits for biseo itself.
async fn start(
    service: &Service,
    home: &Home,
    words: &Wording,
    order: fn(&Service) -> Result<()>,
) -> Result<()> {
    let is_in_a_terminal = Link::running(home).await.is_some() && !service.is_supervised();
    ensure!(!is_in_a_terminal, markup::printed(&say!(words, "service-in-terminal")));
    order(service)?;
    if soon(async || Ok(Link::running(home).await)).await?.is_none() {
        let log = logs::Reader::new(home).lines(5)?.join("\n");
        bail!("{}\n{log}", markup::printed(&say!(words, "service-not-up")));
    }
    Ok(())
}

async fn status(service: &Service, home: &Home, words: &Wording, json: bool) -> Result<ExitCode> {
    let (installed, supervised) = (service.is_installed(), service.is_supervised());
    let status = match Link::running(home).await {
        Some(link) => link.request(Request::Look(Status {}.call())).await?.ok(),
        None => None,
    };
    if json {
        print(
            json!({ "installed": installed, "supervised": supervised, "running": status.is_some(), "file": service.file }),
        )?;
    } else {
        let message = match (installed, supervised, status.is_some()) {
            (false, ..) => "service-absent",
            (true, true, true) => "service-running",
            (true, true, false) => "service-failing",
            (true, false, _) => "service-stopped",
        };
        tell(say!(words, message))?;
        status.iter().try_for_each(|status| print(in_words(status)))?;
    }
    Ok(if supervised && status.is_some() { ExitCode::SUCCESS } else { EXIT_NOT_RUNNING.into() })
}

async fn show_log(home: &Home, words: &Wording, most: usize, follow: bool, json: bool) -> Result<ExitCode> {
    let mut log = logs::Reader::new(home);
    let mut lines = log.lines(most)?;
    if lines.is_empty() && most > 0 {
        remark(markup::printed(&say!(words, "service-no-log")));
    }
    loop {
        lines.iter().try_for_each(|line| if json { print(json!(line)) } else { print(line) })?;
        if !follow {
            return Ok(ExitCode::SUCCESS);
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
        lines = log.lines(usize::MAX)?;
    }
}
