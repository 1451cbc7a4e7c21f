//! `biseo when`, and times as arguments.

use std::process::ExitCode;

use anyhow::{Context, Result};
use chrono::{DateTime, Datelike, NaiveDateTime, Utc};
use chrono_tz::Tz;
use clap::Args;

use super::output::print;
use super::requests::text_from;
use crate::config::Config;
use crate::when;

#[derive(Args)]
#[command(after_help = "Example:\n  biseo when \"모레 오후 세 시 반\" --now 2027-04-12T09:00")]
pub struct When {
    /// `-` reads it from stdin
    #[arg(required = true)]
    text: Vec<String>,
    /// Read it as if it were this time in your zone
    #[arg(long, value_name = "LOCAL_TIME", value_parser = local_time)]
    now: Option<NaiveDateTime>,
}

impl When {
    pub fn run(self, config: &Config, json: bool) -> Result<ExitCode> {
        let zone = config.zone();
        let reading = when::read(&text_from(&self.text)?, or_now(self.now, zone).with_timezone(&zone));
        let reading = reading.context("there is no date or time in that which can be read for certain")?;
        let (date, time) =
            (reading.due.date(zone), reading.due.time(zone).map(|time| time.format("%H:%M").to_string()));
        if json {
            print(serde_json::json!({ "date": date, "time": time }))?;
        } else {
            let (time, repeat) =
                (time.map(|time| format!(" {time}")), reading.repeat.map(|cron| format!(", then `{cron}`")));
            print(format!(
                "{}{}{}",
                date.format("%a %Y-%m-%d"),
                time.unwrap_or_default(),
                repeat.unwrap_or_default()
            ))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn or_now(local: Option<NaiveDateTime>, zone: Tz) -> DateTime<Utc> {
    local.map_or_else(Utc::now, |local| when::instant(local, zone))
}

pub fn local_time(text: &str) -> Result<NaiveDateTime, &'static str> {
    let text = text.trim().replace(' ', "T");
    let time = NaiveDateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M").or_else(|_| text.parse());
    time.ok()
        .filter(|time| (1970..2100).contains(&time.year()))
        .ok_or("write it as 2027-04-12T09:00, between 1970 and 2099")
}
