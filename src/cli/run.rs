//! `biseo run`: the service, until a signal ends it.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::link;
use super::output::print;
use crate::agents::{MAIN, Staff};
use crate::app::{App, Role};
use crate::channels::markup;
use crate::clock::Clock;
use crate::config::{COMMENTED_DEFAULTS, Config, Home, offer_file};
use crate::pipeline::CODE_LASTS;
use crate::say;

pub async fn run(home: &Home, config: &Config) -> Result<ExitCode> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let app = App::open(home, config, Clock::System, Role::Service).await?;
    offer_file(&home.config(), COMMENTED_DEFAULTS);
    if let (Some(_), Some(preset)) = (&config.claude, Staff::preset(MAIN)) {
        offer_file(&home.agents().join(format!("{MAIN}.toml")), preset);
    }
    let socket = app.lock.holder.socket.as_deref();
    if let Some(socket) = socket {
        tokio::spawn(link::serve(link::listen(socket)?, Arc::clone(&app.web)));
    }
    if app.terminal.is_some() && std::io::stdin().is_terminal() {
        print(markup::plain(&say!(app.pipeline.world.wording, "terminal-greeting")))?;
    }

    let stop = CancellationToken::new();
    let watch_for_the_end = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            () = stop.cancelled() => {}
            () = terminal_closed(&app) => {}
            () = show_pairing_codes(&app) => {}
        }
        stop.cancel();
    };
    let (served, ()) = tokio::join!(app.serve(stop.clone()), watch_for_the_end);
    let _ = socket.map(std::fs::remove_file);
    served?;
    tracing::info!("stopped");
    Ok(ExitCode::SUCCESS)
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
            let _ = print(markup::plain(&say!(
                wording,
                "pair-code",
                code = code,
                minutes = CODE_LASTS.num_minutes()
            )));
        }
    }
}
