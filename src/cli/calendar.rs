//! `biseo agenda` and `biseo calendar login`. Neither needs the home's lock, so both work beside a service.

use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use axum::Router;
use axum::http::Uri;
use chrono::{Datelike, NaiveDate, TimeDelta};
use clap::{Args, Subcommand};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use super::output::{print, remark, tell};
use crate::calendar::login::{Account, Client, Consent};
use crate::calendar::{Calendars, wording};
use crate::channels::markup;
use crate::clock::Clock;
use crate::config::{Config, Home, Wording, is_account_name};
use crate::say;
use crate::when::Span;

const PATIENCE: Duration = Duration::from_secs(30);
const LOGIN_PATIENCE: Duration = Duration::from_secs(15 * 60);

#[derive(Args)]
#[command(after_help = "Example:\n  biseo agenda --from 2027-04-12 --to 2027-04-19")]
pub struct Agenda {
    /// The first day; by default today
    #[arg(long, value_name = "DATE", value_parser = date)]
    from: Option<NaiveDate>,
    /// The day after the last; by default one day is shown
    #[arg(long, value_name = "DATE", value_parser = date)]
    to: Option<NaiveDate>,
}

fn date(text: &str) -> Result<NaiveDate, &'static str> {
    let date = text.parse().ok().filter(|date: &NaiveDate| (1970..2100).contains(&date.year()));
    date.ok_or("write it as 2027-04-12, between 1970 and 2099")
}

impl Agenda {
    pub async fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        let (zone, now) = (config.zone(), Clock::System.now());
        let from = self.from.unwrap_or(now.with_timezone(&zone).date_naive());
        let to = self.to.unwrap_or(from + TimeDelta::days(1));
        ensure!(from < to, "--to is the day after the last, so it must be later than --from");
        let (calendars, words) =
            (Calendars::new(home, config, Clock::System, None), Wording::new(config.language(), zone));
        let agenda = calendars.agenda(from, to, PATIENCE).await;
        if json {
            let events = agenda.events.iter().map(|event| {
                let [start, end] = [event.start, event.end].map(|at| at.with_timezone(&zone));
                let [start, end] = [start, end].map(|at| if event.all_day { at.date_naive().to_string() } else { at.to_rfc3339() });
                json!({ "title": event.title, "start": start, "end": end, "all_day": event.all_day, "calendar": event.calendar })
            });
            print(events.collect::<serde_json::Value>())?;
        } else if !agenda.events.is_empty() {
            tell(wording::by_day(&words, &agenda.events, from, calendars.len() > 1, now).join("\n"))?;
        } else if agenda.troubles.is_empty() {
            let message = if calendars.is_empty() { "calendar-none" } else { "agenda-empty" };
            tell(say!(words, message, days = wording::span(&words, Span::days(from, to, zone), now)))?;
        }
        for trouble in &agenda.troubles {
            remark(format!("biseo: {}", markup::printed(&trouble.explain(&words, now))));
        }
        Ok(if agenda.troubles.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Give biseo access to Google Calendar
    #[command(after_help = "Example:\n  biseo calendar login --client ~/Downloads/client_secret.json")]
    Login {
        /// The JSON file of your "Desktop app" OAuth client; needed the first time
        #[arg(long, value_name = "FILE")]
        client: Option<PathBuf>,
        /// For a second Google account: the `account` of its calendars
        #[arg(long, value_name = "NAME")]
        account: Option<String>,
        /// Only print the address
        #[arg(long)]
        no_browser: bool,
    },
}

impl Command {
    pub async fn run(self, home: &Home, json: bool) -> Result<ExitCode> {
        let Self::Login { client, account, no_browser } = self;
        ensure!(
            account.as_deref().is_none_or(is_account_name),
            "--account is a short name of letters and digits"
        );
        let account = Account::new(home, account.as_deref(), Clock::System);
        let client = match client {
            Some(file) => Client::read(&file)?,
            None => account.client().await.context(
                "the first login needs --client FILE. In Google Cloud's console, enable the Calendar API, \
                 make an OAuth client of type \"Desktop app\", and download its JSON",
            )?,
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.context("can't listen for the browser")?;
        let consent = Consent::new(client, listener.local_addr()?.port());
        remark(format!("Open this page and allow access:\n\n{}\n", consent.page()));
        remark(
            "If the browser is on another machine, its last page won't load. Paste that page's address here.",
        );
        if !no_browser {
            let mut open =
                tokio::process::Command::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" });
            let _ = open
                .arg(consent.page().as_str())
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn();
        }
        let address = tokio::time::timeout(LOGIN_PATIENCE, last_address(&consent, listener)).await;
        consent.finish(&address.context("nobody allowed access in time. Try again")??, &account).await?;
        let text = "Logged in. If your consent screen is still in \"Testing\", Google ends this in 7 days: publish it.";
        if json { print(json!({ "ok": true, "text": text })) } else { print(text) }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Where the browser ends up, as it tells us or as the owner pastes it.
async fn last_address(consent: &Consent, listener: TcpListener) -> Result<String> {
    let ((pasting, mut pasted), (visiting, mut visited)) =
        (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| pasting.send(line))
    });
    let page = Router::new().fallback(async move |address: Uri| {
        let _ = visiting.send(address.to_string());
        "Close this page and go back to biseo."
    });
    tokio::spawn(axum::serve(listener, page).into_future());
    loop {
        let address = tokio::select! {
            Some(address) = visited.recv() => address,
            Some(line) = pasted.recv() => {
                if !consent.ends_at(&line) {
                    remark("That isn't from this login. Paste the whole address, from http://127.0.0.1 on.");
                }
                line
            }
            else => bail!("can't listen for the browser"),
        };
        if consent.ends_at(&address) {
            return Ok(address);
        }
    }
}
