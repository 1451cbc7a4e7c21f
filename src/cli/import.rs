//! `biseo import`: shows the plan for taking over an assistant, and carries it out on a yes.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::output::print;
use super::questions::agrees;
use crate::channels::markup::printed;
use crate::config::{Config, Home, Wording};
use crate::import::Import;
use crate::say;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  biseo import ~/assistant\n  biseo import ~/assistant --yes")]
pub struct Args {
    /// The folder that the assistant runs in. Nothing in it is changed
    dir: PathBuf,
    /// Carry out the plan without asking
    #[arg(long, short)]
    yes: bool,
    /// What you call the project in chat; by default, the folder's name
    #[arg(long)]
    name: Option<String>,
    /// Switch on a hook that the plan offers
    #[arg(long = "hook", value_name = "NAME")]
    hooks: Vec<String>,
}

impl Args {
    pub fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        let wording = &Wording::new(config.language(), config.zone());
        let mut import =
            Import { home, wording, dir: &self.dir, name: self.name.as_deref(), hooks: self.hooks };
        let plan = import.run(false)?;
        if json {
            print(serde_json::to_string(&if self.yes { import.run(true)? } else { plan })?)?;
            return Ok(ExitCode::SUCCESS);
        }
        print(plan.in_words(wording) + "\n")?;
        let asks = !self.yes && io::stdin().is_terminal() && io::stdout().is_terminal();
        let last_line = if self.yes || (asks && agrees(&say!(wording, "import-ask"), false)?) {
            for hook in plan.hooks.iter().filter(|hook| asks && hook.replaced_by.is_none()) {
                let question = say!(wording, "import-ask-hook", what = &hook.what, event = &hook.event);
                if let Some(offer) = hook.offer.as_ref().filter(|offer| !offer.on)
                    && agrees(&question, false)?
                {
                    import.hooks.push(offer.name.clone());
                }
            }
            let project = import.run(true)?.project;
            say!(wording, "import-done", dir = project.dir.display().to_string(), name = project.name)
        } else {
            say!(wording, if asks { "import-declined" } else { "import-plan-only" })
        };
        print(printed(&last_line))?;
        Ok(ExitCode::SUCCESS)
    }
}
