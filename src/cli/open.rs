//! `biseo open`: a sign-in link from the running service, or else from a listener of its own.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::link::{self, Link, Order};
use super::requests::show;
use crate::app::{App, Role};
use crate::channels::markup;
use crate::clock::Clock;
use crate::config::{Config, Home};
use crate::say;

pub async fn run(home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
    if let service @ Link::Service(_) = Link::open(home, config).await? {
        let invitation = service.request(Order::Open).await?;
        show(&invitation, json)?;
        return Ok(if invitation.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let app = App::open(home, config, Clock::System, Role::Web).await?;
    let invitation = app.web.invite().await;
    show(&invitation, json)?;
    if invitation.is_err() {
        return Ok(ExitCode::FAILURE);
    }
    let socket = app.lock.holder.socket.as_deref();
    if let Some(socket) = socket {
        tokio::spawn(link::serve(link::listen(socket)?, Arc::clone(&app.web)));
    }
    eprintln!("{}", markup::plain(&say!(app.pipeline.world.wording, "web-alone")));
    let stop = CancellationToken::new();
    let watch_for_the_end = async {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        stop.cancel();
    };
    tokio::join!(app.pipeline.work(&stop), watch_for_the_end);
    let _ = socket.map(std::fs::remove_file);
    Ok(ExitCode::SUCCESS)
}
