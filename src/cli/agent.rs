//! `biseo agent`: the staff, from a terminal.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand};

use super::link::Link;
use super::output::remark;
use super::requests::{send_all, text_from};
use crate::actions::{
    Action, AgentActivity, ChatWith, CheckAgent, CloneAgent, DeleteAgent, ListAgents, SaveAgent, ShowAgent,
    Spawn, Start, StopAgent,
};
use crate::agents::{BLANK, Staff};
use crate::config::{Config, Home, with_setting};
use crate::pipeline::Request;

#[derive(Subcommand)]
pub enum Command {
    /// List the agents
    #[command(after_help = "Example:\n  biseo agent list --json")]
    List,
    /// Print an agent's file
    #[command(after_help = "Example:\n  biseo agent show main")]
    Show { name: String },
    /// Add an agent
    #[command(
        after_help = "Example:\n  biseo agent create coder --purpose \"Works on the shop\" --workspace ~/code/shop --runtime podman"
    )]
    Create {
        name: String,
        #[command(flatten)]
        settings: Settings,
    },
    /// Change an agent by flags, or with none in $EDITOR
    #[command(after_help = "Example:\n  biseo agent edit coder --model opus --set runtime.web=false")]
    Edit {
        name: String,
        #[command(flatten)]
        settings: Settings,
    },
    /// Copy an agent's file
    #[command(after_help = "Example:\n  biseo agent clone worker researcher")]
    Clone { from: String, to: String },
    /// Say something to an agent; with no text, each line of stdin is a message
    #[command(after_help = "Example:\n  biseo agent chat coder \"why does the cart test fail?\"")]
    Chat { name: String, text: Vec<String> },
    /// Show an agent's latest runs
    #[command(after_help = "Example:\n  biseo agent activity coder")]
    Activity { name: String },
    /// Stop all that an agent is doing
    #[command(after_help = "Example:\n  biseo agent stop coder")]
    Stop { name: String },
    /// Delete an agent's file, and keep its workspace
    #[command(after_help = "Example:\n  biseo agent delete coder")]
    Delete { name: String },
    /// Do one harmless run, and show the permissions in force
    #[command(after_help = "Example:\n  biseo agent check coder")]
    Check { name: String },
    /// Start a child run
    #[command(after_help = "Example:\n  biseo agent spawn --agent reviewer --wait \"Review ~/code/shop\"")]
    Spawn {
        /// An agent or a project; by default, a general worker
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// What it starts with
        #[arg(long, value_enum, default_value_t)]
        context: Start,
        /// Wait, and print its envelope
        #[arg(long)]
        wait: bool,
        /// `-` reads it from stdin
        #[arg(required = true)]
        task: Vec<String>,
    },
}

#[derive(Args)]
pub struct Settings {
    /// What it is for, in a line
    #[arg(long, value_name = "TEXT")]
    purpose: Option<String>,
    /// As Claude Code names it, such as sonnet or opus
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// What it is told before any message
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// An existing project's folder
    #[arg(long, value_name = "FOLDER")]
    workspace: Option<PathBuf>,
    /// A [channels.NAME] of config.toml
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// Where it runs
    #[arg(long, value_parser = ["host", "docker", "podman"])]
    runtime: Option<String>,
    /// The container's image
    #[arg(long, value_name = "NAME")]
    image: Option<String>,
    /// What it may do without asking
    #[arg(long, value_parser = ["read-only", "careful", "standard", "trusted"])]
    permissions: Option<String>,
    /// Any other key, such as runtime.network=false; with nothing after the =, it is removed
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Settings {
    /// None if no flag was given.
    fn applied_to(self, text: &str) -> Result<Option<String>> {
        let workspace = self.workspace.map(std::path::absolute).transpose()?;
        let flags = [
            ("purpose", self.purpose),
            ("model", self.model),
            ("instructions", self.instructions),
            ("workspace.path", workspace.map(|path| path.to_string_lossy().into_owned())),
            ("routing.channel", self.channel),
            ("runtime.engine", self.runtime),
            ("runtime.image", self.image),
            ("permissions.profile", self.permissions),
        ];
        let mut changes: Vec<_> =
            flags.into_iter().filter_map(|(key, value)| Some((key, Some(value?.into())))).collect();
        for setting in &self.set {
            let (key, value) = setting.split_once('=').context("--set takes KEY=VALUE")?;
            changes.push((key, (!value.is_empty()).then(|| value.parse().unwrap_or_else(|_| value.into()))));
        }
        let changed = changes
            .iter()
            .try_fold(text.to_owned(), |text, (key, value)| with_setting(&text, key, value.clone()));
        (!changes.is_empty()).then_some(changed).transpose()
    }
}

impl Command {
    pub async fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        let request = match self {
            Self::List => Request::Look(ListAgents {}.call()),
            Self::Show { name } => Request::Look(ShowAgent { name }.call()),
            Self::Create { name, settings } => {
                let text = settings.applied_to(BLANK)?.unwrap_or_else(|| BLANK.to_owned());
                Request::Do(SaveAgent { name, text, create: true }.call())
            }
            Self::Edit { name, settings } => {
                return edit(name.to_lowercase(), settings, home, config, json).await;
            }
            Self::Clone { from, to } => Request::Do(CloneAgent { from, to }.call()),
            Self::Chat { name, text } if text.is_empty() => {
                return super::chat::run(Some(&name), home, config, json).await;
            }
            Self::Chat { name, text } => {
                Request::Do(ChatWith { agent: name, text: text_from(&text)? }.call())
            }
            Self::Activity { name } => Request::Look(AgentActivity { name }.call()),
            Self::Stop { name } => Request::Do(StopAgent { name }.call()),
            Self::Delete { name } => Request::Do(DeleteAgent { name }.call()),
            Self::Check { name } => Request::Do(CheckAgent { name }.call()),
            Self::Spawn { agent, context, wait, task } => {
                let spawn = Spawn { task: text_from(&task)?, agent, context, continue_run: None };
                return super::spawn::run(&spawn, wait, &Link::open(home, config).await?, json).await;
            }
        };
        send_all(vec![request], home, config, json).await
    }
}

/// The editor works on a copy, which is kept if biseo refuses it.
async fn edit(
    name: String,
    settings: Settings,
    home: &Home,
    config: &Config,
    json: bool,
) -> Result<ExitCode> {
    let source = Staff::source(&home.agents(), &name)?;
    let exists = Staff::file(&home.agents(), &name).is_some() || Staff::preset(&name).is_some();
    ensure!(exists, "there is no agent named {name}. `biseo agent list` shows them");
    let save = |text| {
        send_all(vec![Request::Do(SaveAgent { name, text, create: false }.call())], home, config, json)
    };
    if let Some(text) = settings.applied_to(source.text())? {
        return save(text).await;
    }
    let editor =
        ["VISUAL", "EDITOR"].iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()));
    let Some(editor) = editor else { bail!("set $EDITOR, or say what to change with flags such as --model") };
    let mut draft =
        tempfile::Builder::new().prefix("biseo-agent-").suffix(".toml").tempfile()?.into_temp_path();
    tokio::fs::write(&draft, source.text()).await?;
    let mut shell = tokio::process::Command::new("/bin/sh");
    let status = shell.args(["-c", &format!("{editor} \"$0\"")]).arg(&draft).status().await?;
    ensure!(status.success(), "{editor} failed, so nothing was changed");
    let saved = save(tokio::fs::read_to_string(&draft).await?).await;
    if !matches!(saved, Ok(ExitCode::SUCCESS)) {
        draft.disable_cleanup(true);
        remark(format!("Your edit is kept in {}", draft.display()));
    }
    saved
}
