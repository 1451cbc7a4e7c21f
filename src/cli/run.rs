//! `biseo run`: the service, until a signal ends it. An edit to the config opens it afresh, in the same process.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio_util::sync::CancellationToken;
use tracing::Level;

use super::output::tell;
use super::signals::stop_signal;
use super::{link, logging};
use crate::agents::{MAIN, Staff};
use crate::app::{self, App, Role};
use crate::config::{self, COMMENTED_DEFAULTS, Config, Home, LockError, Mistake, offer_file};
use crate::pipeline::CODE_LASTS;
use crate::say;
use crate::upkeep::restarts;

const LOOK_EVERY: Duration = Duration::from_secs(2);
/// An editor may save in more than one step.
const SETTLES_IN: Duration = Duration::from_millis(300);
/// A failure this soon after an edit is put down to the edit.
const PROBATION: Duration = Duration::from_mins(1);
/// How long an edit waits for agents to finish.
const LONGEST_WAIT: Duration = Duration::from_hours(1);

#[derive(clap::Args)]
pub struct Args {
    /// Run under a supervisor: log to files in the home, and back off after a crash
    #[arg(long)]
    service: bool,
}

pub async fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let stop = stop_signal()?;
    offer_file(&home.config(), COMMENTED_DEFAULTS);
    if !args.service {
        return serve_through_edits(home, &stop, false).await;
    }
    logging::start(Level::INFO, Some(home))?;
    let supervised = async {
        let wait = restarts::count(home);
        if !wait.is_zero() {
            tracing::warn!("biseo keeps stopping, so this start waits {} s", wait.as_secs());
            if stop.run_until_cancelled(tokio::time::sleep(wait)).await.is_none() {
                return Ok(ExitCode::SUCCESS);
            }
        }
        let steady = home.clone();
        tokio::spawn(async move {
            tokio::time::sleep(restarts::STEADY).await;
            restarts::forget(&steady);
        });
        serve_through_edits(home, &stop, true).await
    };
    supervised.await.inspect(|_| restarts::forget(home)).inspect_err(|error| tracing::error!("{error:#}"))
}

async fn serve_through_edits(home: &Home, stop: &CancellationToken, is_supervised: bool) -> Result<ExitCode> {
    let mut seen = config::version(&home.config());
    let (mut config, mut mistake) = app::working_config(home)?;
    if !is_supervised {
        // With no channel, the terminal is the chat.
        logging::start(if config.has_channel() { Level::INFO } else { Level::WARN }, None)?;
    }
    // An edit that was made while biseo was stopped is on probation too.
    let mut before = app::last_good_config(home)
        .filter(|good| good.has_channel() && good.source.text() != config.source.text());
    if is_supervised && !config.has_channel() {
        let unserved = no_channel(&config);
        (config, mistake) = (before.take().ok_or_else(|| unserved.clone())?, Some(unserved));
    }
    let mut complaint = mistake.map(|mistake| mistake.to_string());
    loop {
        let opened = Instant::now();
        match (serve(home, &config, &mut seen, complaint.take(), stop).await, before.take()) {
            (Ok(None), _) => break,
            (Ok(Some(edited)), _) => before = Some(std::mem::replace(&mut config, edited)),
            (Err(error), Some(good)) if opened.elapsed() < PROBATION && !error.is::<LockError>() => {
                let in_config = format!("{}: {error:#}", home.config().display());
                (config, complaint) =
                    (good, Some(error.downcast_ref().map_or(in_config, Mistake::to_string)));
            }
            (Err(error), _) => return Err(error),
        }
    }
    tracing::info!("stopped");
    Ok(ExitCode::SUCCESS)
}

/// Until `stop`, or until there is a new config to return. `seen` is the version of the file that was last read.
async fn serve(
    home: &Home,
    config: &Config,
    seen: &mut String,
    complaint: Option<String>,
    stop: &CancellationToken,
) -> Result<Option<Config>> {
    let opened = stop.run_until_cancelled(link::take_home(home, config, Role::Service)).await;
    let Some(app) = opened.transpose()? else { return Ok(None) };
    config::keep_as_last_good(&home.config(), config.source.text());
    if let (Some(_), Some(preset)) = (&config.claude, Staff::preset(MAIN)) {
        offer_file(&home.agents().join(format!("{MAIN}.toml")), preset);
    }
    let _socket = link::serve(&app)?;
    if let Some(complaint) = complaint {
        app.pipeline.report_mistake(seen.clone(), complaint).await;
    }
    if app.terminal.is_some() && std::io::stdin().is_terminal() {
        tell(say!(app.pipeline.world.wording, "terminal-greeting"))?;
    }
    let stop = stop.child_token();
    let watch_for_the_end = async {
        let _ends_the_serving = stop.drop_guard_ref();
        tokio::select! {
            () = stop.cancelled() => None,
            () = terminal_closed(&app) => None,
            () = show_pairing_codes(&app) => None,
            // The terminal's chat can't give up its keyboard.
            edited = edited(&app, seen), if app.terminal.is_none() => Some(edited),
        }
    };
    let (served, edited) = tokio::join!(app.serve(stop.clone()), watch_for_the_end);
    Ok(served.map(|()| edited)?)
}

/// The next good version of the config, once no agent is at work.
async fn edited(app: &App, seen: &mut String) -> Config {
    let (pipeline, world) = (&app.pipeline, &app.pipeline.world);
    let (file, mut waiting) = (world.home.config(), None::<(Config, Instant)>);
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let is_new = config::version(&file) != *seen;
        if is_new {
            tokio::time::sleep(SETTLES_IN).await;
            *seen = config::version(&file);
            match app::load_config(&world.home, &file)
                .and_then(|it| if it.has_channel() { Ok(it) } else { Err(no_channel(&it)) })
            {
                Ok(same) if same.source.text() == world.config.source.text() => waiting = None,
                Ok(edited) => waiting = Some((edited, Instant::now())),
                Err(mistake) => pipeline.report_mistake(seen.clone(), mistake.to_string()).await,
            }
        }
        let Some((edited, since)) = &waiting else { continue };
        if !pipeline.has_runs().await || since.elapsed() > LONGEST_WAIT {
            tracing::info!("applying the edited config");
            return edited.clone();
        }
        if since.elapsed() < LOOK_EVERY {
            pipeline.notify(format!("config:{seen}"), say!(world.wording, "config-waits")).await;
        }
    }
}

fn no_channel(config: &Config) -> Mistake {
    config.source.mistake(
        None,
        None,
        "it has no channel for the service to answer on. `biseo init` adds one".to_owned(),
    )
}

async fn terminal_closed(app: &App) {
    let Some(terminal) = &app.terminal else { return std::future::pending().await };
    tokio::select! {
        () = terminal.interrupted.cancelled() => {}
        () = terminal.input_ended.cancelled() => drop(app.pipeline.until_idle().await),
    }
}

async fn show_pairing_codes(app: &App) {
    let (mut pairing, wording) = (app.pipeline.pairing.subscribe(), &app.pipeline.world.wording);
    pairing.mark_changed();
    while pairing.changed().await.is_ok() {
        if let Some(code) = pairing.borrow_and_update().as_ref().map(|pairing| &pairing.code) {
            let _ = tell(say!(wording, "pair-code", code = code, minutes = CODE_LASTS.num_minutes()));
        }
    }
}
