//! `biseo route`: where a message would go. It runs nothing and takes no lock.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::output::print;
use super::requests::text_from;
use crate::config::Home;
use crate::routing::registry::{Plan, Registry, wiki_knows};

#[derive(Args)]
#[command(after_help = "Example:\n  biseo route \"ask trendlab to compare speech models\"")]
pub struct Route {
    /// `-` reads it from stdin
    #[arg(required_unless_present = "check")]
    text: Vec<String>,
    /// Run each route's examples, and look for shadowed triggers and missing folders or commands
    #[arg(long, conflicts_with = "text")]
    check: bool,
}

impl Route {
    pub fn run(self, home: &Home, json: bool) -> Result<ExitCode> {
        let registry = Registry::load(&home.registry(), crate::actions::commands())?;
        if self.check {
            return check(&registry, json);
        }
        let decision = registry.decide(&text_from(&self.text)?, &|topic| wiki_knows(&home.memory(), topic));
        let (rule, targets, why) = (decision.rule, decision.plan.targets(), &decision.why);
        let steps = match &decision.plan {
            Plan::Run(steps) | Plan::Choose(steps) => &steps[..],
            _ => &[],
        };
        if json {
            print(json!({ "rule": rule, "targets": targets, "why": why, "steps": steps }))?;
            return Ok(ExitCode::SUCCESS);
        }
        print(format!("{} (rule {rule}: {why})", targets.join(if rule == 7 { ", then " } else { " or " })))?;
        for step in steps {
            let command = step.command.as_ref().map(|command| format!("/{command} ")).unwrap_or_default();
            print(format!("  {} gets: {command}{}", step.route, step.text).trim_end())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn check(registry: &Registry, json: bool) -> Result<ExitCode> {
    let (routes, problems) = (registry.routes(), registry.check());
    let examples: usize = routes.iter().map(|route| route.examples.len()).sum();
    if json {
        print(json!({ "routes": routes.len(), "examples": examples, "problems": problems }))?;
    } else {
        problems.iter().try_for_each(print)?;
        print(format!("Routes: {}. Examples: {examples}. Problems: {}.", routes.len(), problems.len()))?;
    }
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
