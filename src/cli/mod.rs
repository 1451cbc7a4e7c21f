//! The command line.

mod agent;
mod calendar;
mod hook;
mod import;
mod link;
mod model;
mod open;
mod output;
mod project;
mod requests;
mod route;
mod run;
mod schedule;
mod spawn;
mod times;
mod token;
mod transcribe;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use crate::app::{NoChannelLeft, voice_settings};
use crate::config::{Config, Home, LockError, Mistake};

/// From `sysexits.h`, so that a service manager can tell what is worth a restart.
const EXIT_BUSY: u8 = 75;
const EXIT_CONFIG: u8 = 78;

/// A personal secretary on Discord and Telegram.
///
/// Everything it keeps is in $BISEO_HOME, by default ~/.biseo.
#[derive(Parser)]
#[command(name = "biseo", version)]
struct Cli {
    /// Print JSON, for programs
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve every configured channel and the schedule; with no channel, chat in the terminal
    Run,
    #[command(flatten)]
    Request(requests::Command),
    /// Print a one-time sign-in link for Mission Control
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
}

/// The command line's grammar, for whatever checks a line without running it.
pub fn grammar() -> clap::Command {
    <Cli as clap::CommandFactory>::command()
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
        eprintln!("biseo: {error:#}");
        match error.downcast_ref() {
            Some(LockError::Held { .. }) => EXIT_BUSY.into(),
            _ if error.is::<Mistake>() || error.is::<NoChannelLeft>() => EXIT_CONFIG.into(),
            _ => ExitCode::FAILURE,
        }
    })
}

impl Cli {
    async fn run(self) -> Result<ExitCode> {
        let home = Home::from_env()?;
        let config = Config::load(&home.config())?.with_tokens_from_env();
        let home = home.configured(&config)?;
        let has_channel = config.has_channel();
        start_logging(if has_channel && matches!(self.command, Command::Run) { "info" } else { "warn" });
        match self.command {
            Command::Run => run::run(&home, &config).await,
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

/// `BISEO_LOG` sets biseo's own level. Libraries stay at warnings, since below that they print tokens.
fn start_logging(level: &str) {
    let level = std::env::var("BISEO_LOG")
        .ok()
        .filter(|chosen| chosen.parse::<tracing::Level>().is_ok())
        .unwrap_or(level.into());
    // The audio library logs what biseo already says in plain words.
    let filter = EnvFilter::new(format!("warn,symphonia=off,biseo={level}"));
    let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    logger.with_ansi(colour).with_target(false).log_internal_errors(false).init();
}
