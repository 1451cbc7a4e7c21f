//! `biseo schedule`: prompts on a schedule, and what a cron expression means.

use std::process::ExitCode;

use anyhow::Result;
use chrono::{NaiveDateTime, SecondsFormat};
use clap::Subcommand;

use super::output::print;
use super::requests::send_all;
use super::times::{local_time, or_now};
use crate::actions::{Action, JobOrder, ListJobs, ManageJob, Schedule};
use crate::config::{Config, Home};
use crate::pipeline::Request;
use crate::schedule::Cron;
use crate::schedule::prompts::JobSession;

#[derive(Subcommand)]
pub enum Command {
    /// Add a prompt that runs on a schedule
    #[command(
        after_help = "Example:\n  biseo schedule add news --cron \"0 8 * * 1-5\" --prompt \"Summarise today's AI news\""
    )]
    Add {
        name: String,
        /// Five fields, in your time zone
        #[arg(long, value_name = "EXPR")]
        cron: Cron,
        /// What to ask each time
        #[arg(long, value_name = "TEXT")]
        prompt: String,
        /// What each run starts with
        #[arg(long, value_enum, default_value_t)]
        session: JobSession,
        /// A route or an agent to run it
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// Keep its result for the next brief, instead of sending it
        #[arg(long)]
        in_brief: bool,
    },
    /// List the jobs
    #[command(after_help = "Example:\n  biseo schedule list --json")]
    List,
    /// Run a job now, and print its result
    #[command(after_help = "Example:\n  biseo schedule run news")]
    Run { name: String },
    /// Stop a job from running, and keep it
    #[command(after_help = "Example:\n  biseo schedule pause news")]
    Pause { name: String },
    /// Let a paused job run again
    #[command(after_help = "Example:\n  biseo schedule resume news")]
    Resume { name: String },
    /// Delete a job
    #[command(after_help = "Example:\n  biseo schedule remove news")]
    Remove { name: String },
    /// Print the next runs of a cron expression
    #[command(after_help = "Example:\n  biseo schedule next \"0 9 * * 1-5\" --count 3")]
    Next {
        #[arg(value_name = "EXPR")]
        cron: Cron,
        /// Start from this time in your zone
        #[arg(long, value_name = "LOCAL_TIME", value_parser = local_time)]
        from: Option<NaiveDateTime>,
        /// How many runs
        #[arg(long, value_name = "N", default_value_t = 5)]
        count: usize,
    },
}

impl Command {
    pub async fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        let manage = |name, order| Request::Do(ManageJob { name, order }.call());
        let request = match self {
            Self::Add { name, cron, prompt, session, agent, in_brief } => Request::Do(
                Schedule { name, cron: cron.to_string(), prompt, session, agent, in_brief }.call(),
            ),
            Self::List => Request::Look(ListJobs::default().call()),
            Self::Run { name } => manage(name, JobOrder::Run),
            Self::Pause { name } => manage(name, JobOrder::Pause),
            Self::Resume { name } => manage(name, JobOrder::Resume),
            Self::Remove { name } => manage(name, JobOrder::Remove),
            Self::Next { cron, from, count } => {
                let zone = config.zone();
                for run in cron.runs_after(or_now(from, zone), zone).take(count) {
                    let run = run.with_timezone(&zone).to_rfc3339_opts(SecondsFormat::Secs, false);
                    print(if json { serde_json::to_string(&run)? } else { run })?;
                }
                return Ok(ExitCode::SUCCESS);
            }
        };
        send_all(vec![request], home, config, json).await
    }
}
