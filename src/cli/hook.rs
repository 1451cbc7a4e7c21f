//! `biseo hook test`: what each stage does with a sentence. It stores nothing and takes no lock.

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::output::print;
use super::requests::text_from;
use crate::channels::markup;
use crate::chat::{Hooked, Verdict};
use crate::clock::Clock;
use crate::config::{Config, Home, Wording};
use crate::hooks::auto_memory;
use crate::hooks::owners::{self, About, Hook, Round};
use crate::memory::secrets;
use crate::routing::registry::{Plan, Registry, wiki_knows};
use crate::{actions, routing};

#[derive(Subcommand)]
pub enum Command {
    /// Run the stages on a sentence and show what each does. Your hooks really run; nothing is stored
    #[command(after_help = "Example:\n  biseo hook test \"I moved to Busan\"")]
    Test {
        /// `-` reads it from stdin
        #[arg(required = true)]
        text: Vec<String>,
        /// Take the text as the agent's answer, and run the hooks that end a turn
        #[arg(long)]
        stop: bool,
    },
}

impl Command {
    pub async fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        let Self::Test { text, stop } = self;
        let (text, hooks) = (text_from(&text)?, owners::list(&home.hooks()));
        let wording = Wording::new(config.language(), config.zone());
        let about = About { platform: "cli".to_owned(), test: true, ..About::default() };
        let mut round = Round::new(home, &Clock::System, &wording, about);
        let mut found = if stop {
            json!(round.after_turn(&hooks, &text, false).await)
        } else {
            before_routing(&mut round, &hooks, home, config, &text).await?
        };
        let failures: Vec<String> = round.failures.iter().map(|(_, why)| markup::printed(why)).collect();
        let went_well = failures.is_empty() && found["held"].is_null();
        found["notices"] = round.notices.iter().map(|notice| markup::printed(notice)).collect();
        (found["hooks"], found["failures"]) = (json!(round.steps), json!(failures));
        if json {
            print(&found)?
        } else {
            show(&found)?
        }
        Ok(if went_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

async fn before_routing(
    round: &mut Round<'_>,
    hooks: &[Hook],
    home: &Home,
    config: &Config,
    said: &str,
) -> Result<Value> {
    let hooks = if owners::is_bare_command(said) { &[] } else { hooks };
    let Hooked { rewritten, context, verdict } = round.before_routing(hooks, said).await;
    let text = rewritten.as_deref().unwrap_or(said);
    let context: Vec<String> = context.into_iter().map(|(_, text)| text).collect();
    let mut found = json!({ "text": text, "context": context, "remembered": [] });
    match verdict {
        Some(Verdict::Answered(answer)) => found["answer"] = answer.into(),
        Some(Verdict::Blocked(why)) => found["blocked"] = markup::printed(&why).into(),
        Some(Verdict::Held(why)) => found["held"] = markup::printed(&why).into(),
        None => {
            let registry = Registry::load(&home.registry(), actions::commands())?;
            let decision = registry.decide(text, &|topic| wiki_knows(&home.memory(), topic));
            let is_delegated =
                config.claude.is_some() && matches!(decision.plan, Plan::Run(_) | Plan::Choose(_));
            if let Some(fact) = auto_memory::stated_fact(text) {
                found["remembered"] = json!([secrets::mask(fact, &secrets::find(text))]);
            } else if !is_delegated
                && routing::slash(text).is_none()
                && routing::announced_dump(text).is_none()
            {
                found["remembered"] =
                    auto_memory::worth_keeping(text, said).into_iter().map(|it| it.text).collect();
            }
            found["masked"] =
                json!(Some(secrets::mask(text, &secrets::find(text))).filter(|masked| masked != text));
            found["route"] =
                format!("{} (rule {})", decision.plan.targets().join(", "), decision.rule).into();
        }
    }
    Ok(found)
}

fn show(found: &Value) -> std::io::Result<()> {
    // Each field, its label, and what an empty list reads as.
    let rows = [
        ("hooks", "Hook", Some("none ran")),
        ("failures", "Problem", None),
        ("notices", "Notice", None),
        ("context", "Context", None),
        ("text", "Text", None),
        ("objections", "Objection", None),
        ("answer", "Answer", None),
        ("blocked", "Blocked", None),
        ("held", "Held", None),
        ("masked", "Masked", None),
        ("remembered", "Auto-memory", Some("nothing to keep")),
        ("route", "Route", None),
    ];
    for (field, label, empty) in rows {
        let lines: Vec<&str> = match &found[field] {
            Value::Array(items) if items.is_empty() => empty.into_iter().collect(),
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().into_iter().collect(),
        };
        lines.iter().try_for_each(|line| print(format!("{label:<12} {line}")))?;
    }
    Ok(())
}
