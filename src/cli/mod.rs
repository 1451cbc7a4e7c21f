//! The command line.

mod agent;
mod backup;
mod calendar;
mod chat;
mod doctor;
mod hook;
mod import;
mod init;
mod link;
mod logging;
mod model;
mod open;
mod output;
mod project;
mod questions;
mod requests;
mod route;
mod run;
mod schedule;
mod service;
mod signals;
mod spawn;
mod times;
mod token;
mod transcribe;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::app::{self, NoChannelLeft, voice_settings};
use crate::config::{Home, LockError, Mistake};

/// From `sysexits.h`, so that a service manager can tell what is worth a restart.
const EXIT_BUSY: u8 = 75;
const EXIT_CONFIG: u8 = 78;

const EXAMPLES: &str = "Examples:
  biseo init                                      set it up, step by step
  biseo ask /remind tomorrow 9am call the garage  one message, from here
  biseo doctor                                    find out why something doesn't work

Exit codes: 1 it failed, 2 the command line is wrong, 3 the service isn't running, 75 another biseo has this home, \
78 the config is wrong.";

/// A personal secretary on Discord, Telegram and iMessage.
///
/// Everything it keeps is in $BISEO_HOME, by default ~/.biseo.
#[derive(Parser)]
#[command(name = "biseo", version, after_help = EXAMPLES)]
struct Cli {
    /// Print JSON, for programs
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Set biseo up, or change the set-up
    Init(Box<init::Args>),
    /// Serve every configured channel and the schedule; with no channel, chat in the terminal
    #[command(after_help = "Example:\n  BISEO_LOG=debug biseo run")]
    Run(run::Args),
    /// Keep biseo running, under launchd or systemd
    #[command(subcommand)]
    Service(service::Command),
    /// Check everything that biseo depends on, and say how to fix what is wrong
    #[command(after_help = "Example:\n  biseo doctor --fix")]
    Doctor(doctor::Args),
    /// Chat in the terminal, through the running service if there is one
    #[command(after_help = "Examples:\n  biseo chat\n  biseo chat --json < messages.txt")]
    Chat,
    #[command(flatten)]
    Request(requests::Command),
    /// Print a one-time sign-in link for Mission Control
    #[command(after_help = "Example:\n  biseo open")]
    Open,
    /// Make and revoke tokens for the HTTP gateway
    #[command(subcommand)]
    Token(token::Command),
    /// Say where a message would go and why, without running it
    Route(route::Route),
    /// Try your hooks and auto-memory on a sentence
    #[command(subcommand)]
    Hook(hook::Command),
    /// Register your Claude Code projects
    #[command(subcommand)]
    Project(project::Project),
    /// Take over a hand-built Claude Code assistant, showing the plan first
    Import(import::Args),
    /// Make, run and watch your agents
    #[command(subcommand)]
    Agent(Box<agent::Command>),
    /// Turn recordings into text
    #[command(after_help = "Example:\n  biseo transcribe note.m4a --name Doyun")]
    Transcribe(transcribe::Args),
    /// List, fetch or remove speech models
    Model(model::Args),
    /// Show how the time in a sentence is read
    When(times::When),
    /// List the events of all calendars
    Agenda(calendar::Agenda),
    /// Log in to Google Calendar
    #[command(subcommand)]
    Calendar(calendar::Command),
    /// Run prompts on a schedule
    #[command(subcommand)]
    Schedule(schedule::Command),
    /// Save the whole home in one file, even while biseo runs
    Backup(backup::Backup),
    /// Bring a backup up in an empty home
    Restore(backup::Restore),
    /// Print a shell's completions
    #[command(after_help = "Example:\n  biseo completions zsh > ~/.zfunc/_biseo")]
    Completions { shell: clap_complete::Shell },
}

/// The command line's grammar, for whatever checks a line without running it.
pub fn grammar() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let result = runtime.map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(cli.run());
        runtime.shutdown_timeout(Duration::from_secs(1));
        result
    });
    result.unwrap_or_else(|error| {
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        output::remark(format!("biseo: {error:#}"));
        match error.downcast_ref() {
            Some(LockError::Held { .. }) => EXIT_BUSY.into(),
            _ if error.is::<Mistake>() || error.is::<NoChannelLeft>() => EXIT_CONFIG.into(),
            _ => ExitCode::FAILURE,
        }
    })
}

impl Cli {
    async fn run(self) -> Result<ExitCode> {
        if let Command::Completions { shell } = self.command {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar(), "biseo", &mut script);
            return Ok(output::print(String::from_utf8(script)?).map(|()| ExitCode::SUCCESS)?);
        }
        let home = Home::from_env()?;
        if let Command::Run(args) = self.command {
            return run::run(args, &home).await;
        }
        logging::start(tracing::Level::WARN, None)?;
        let is_repair = matches!(
            self.command,
            Command::Init(_) | Command::Doctor(_) | Command::Service(_) | Command::Restore(_)
        );
        let config = match app::working_config(&home) {
            Ok((config, Some(mistake))) if !is_repair => {
                output::remark(format!("biseo: {mistake}. The last version that worked is in use"));
                config
            }
            Err(mistake) if !is_repair => return Err(mistake.into()),
            working => working.unwrap_or_default().0,
        };
        let home = home.configured(&config)?;
        match self.command {
            Command::Completions { .. } | Command::Run(_) => unreachable!("these have returned"),
            Command::Init(_) if self.json => {
                let why = "`init` talks to a person. `biseo doctor --json` tells a program how it went";
                grammar().error(ErrorKind::ArgumentConflict, why).exit()
            }
            Command::Init(args) => init::run(*args, &home).await,
            Command::Service(command) => command.run(&home, &config, self.json).await,
            Command::Doctor(args) => doctor::run(args, &home, &config, self.json).await,
            Command::Chat => chat::run(None, &home, &config, self.json).await,
            Command::Backup(backup) => backup.run(&home, &config, self.json),
            Command::Restore(restore) => restore.run(&home, self.json),
            Command::Request(command) => command.run(&home, &config, self.json).await,
            Command::Agent(agent) => agent.run(&home, &config, self.json).await,
            Command::Open => open::run(&home, &config, self.json).await,
            Command::Token(token) => token.run(&home, &config, self.json).await,
            Command::Route(route) => route.run(&home, self.json),
            Command::Hook(hook) => hook.run(&home, &config, self.json).await,
            Command::Project(project) => project.run(&home, self.json),
            Command::Import(args) => args.run(&home, &config, self.json),
            Command::Transcribe(args) => {
                transcribe::run(args, voice_settings(&home, &config)?, self.json).await
            }
            Command::Model(args) => model::run(args, voice_settings(&home, &config)?, self.json).await,
            Command::Agenda(agenda) => agenda.run(&home, &config, self.json).await,
            Command::Calendar(command) => command.run(&home, self.json).await,
            Command::When(when) => when.run(&config, self.json),
            Command::Schedule(schedule) => schedule.run(&home, &config, self.json).await,
        }
    }
}
