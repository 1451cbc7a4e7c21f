//! `biseo open`: a sign-in link from the running service, or else from a listener of its own.

use std::process::ExitCode;

use anyhow::Result;

use super::link::{self, Link, Order};
use super::output::remark;
use super::requests::show;
use super::signals::stop_signal;
use crate::app::Role;
use crate::channels::markup;
use crate::chat::Reply;
use crate::config::{Config, Home};
use crate::say;

pub async fn run(home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
    if let Some(service) = Link::running(home).await {
        let invitation = service.request(Order::Open).await?;
        show(&invitation, json)?;
        return Ok(if invitation.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let (app, stop) = (link::take_home(home, config, Role::Web).await?, stop_signal()?);
    let invitation = app.web.invite().await.map_err(Reply::new);
    show(&invitation, json)?;
    if invitation.is_err() {
        return Ok(ExitCode::FAILURE);
    }
    let _socket = link::serve(&app)?;
    remark(markup::printed(&say!(app.pipeline.world.wording, "web-alone")));
    app.pipeline.work(&stop).await;
    Ok(ExitCode::SUCCESS)
}
