//! `biseo doctor`: shows the findings, and applies the safe fixes.

use std::os::unix::fs::PermissionsExt;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::link::{Link, Order};
use super::output::{print, remark, tell};
use crate::config::{Config, Home, Wording};
use crate::doctor::{self, Finding, Remedy, Status};
use crate::voice::{self, Entry};
use crate::{app, say};

#[derive(clap::Args)]
pub struct Args {
    /// Make private files private, and fetch missing speech models
    #[arg(long)]
    fix: bool,
}

pub async fn run(args: Args, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
    let (words, service) = (Wording::new(config.language(), config.zone()), Link::running(home).await);
    let mut findings = examine(home, service.as_ref()).await?;
    if args.fix && findings.iter().any(|finding| finding.remedy.is_some()) {
        for remedy in findings.iter().filter_map(|finding| finding.remedy.as_ref()) {
            if let Err(error) = apply(remedy, home, config).await {
                remark(format!("biseo: {error:#}"));
            }
        }
        findings = examine(home, service.as_ref()).await?;
    }
    let count = |status| findings.iter().filter(|finding| finding.status == status).count();
    if json {
        print(serde_json::json!({ "in_service": service.is_some(), "findings": findings }))?;
    } else {
        findings.iter().try_for_each(show)?;
        let place = say!(words, if service.is_some() { "doctor-in-service" } else { "doctor-in-terminal" });
        let sum =
            say!(words, "doctor-sum", failures = count(Status::Failure), warnings = count(Status::Warning));
        print("")?;
        tell(format!("{sum} {place}"))?;
    }
    Ok(if count(Status::Failure) == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn show(finding: &Finding) -> std::io::Result<()> {
    let mark = match finding.status {
        Status::Ok => '✓',
        Status::Warning => '!',
        Status::Failure => '✗',
    };
    print(format!("{mark} {}", finding.text.replace('\n', "\n  ")))
}

async fn examine(home: &Home, service: Option<&Link>) -> Result<Vec<Finding>> {
    let Some(service) = service else { return doctor::examine(home, None).await };
    Ok(serde_json::from_value(service.data(Order::Examine).await?)?)
}

async fn apply(remedy: &Remedy, home: &Home, config: &Config) -> Result<()> {
    match remedy {
        Remedy::MakePrivate(path) => {
            let mode = path.metadata()?.permissions().mode() & !0o077;
            std::fs::set_permissions(path, PermissionsExt::from_mode(mode))?;
        }
        Remedy::PullModel(name) => {
            let entry =
                Entry::named(name).with_context(|| format!("{name} is not a model that biseo can fetch"))?;
            app::voice_settings(home, config)?.models().pull(entry, voice::progress_bar()).await?;
        }
    }
    Ok(())
}
