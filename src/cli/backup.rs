//! `biseo backup` and `biseo restore`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use chrono::Utc;

use super::output::{print, tell};
use crate::config::{Config, Home, Wording};
use crate::say;
use crate::upkeep::backup::{self, Manifest, Scope};
use crate::upkeep::restore;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  biseo backup ~/biseo.tar.gz")]
pub struct Backup {
    /// A new file, which will be a .tar.gz
    file: PathBuf,
    /// Include bot tokens, passwords and logins
    #[arg(long)]
    with_tokens: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  BISEO_HOME=~/.biseo-restored biseo restore ~/biseo.tar.gz")]
pub struct Restore {
    /// What `biseo backup` made, or a daily backup
    file: PathBuf,
}

impl Backup {
    pub fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        let scope = if self.with_tokens { Scope::WithTokens } else { Scope::Everything };
        let manifest = backup::write(home, &config.source, scope, &self.file, Utc::now())?;
        report(
            &manifest,
            if self.with_tokens { "backup-made-secret" } else { "backup-made" },
            &self.file,
            config,
            json,
        )
    }
}

impl Restore {
    pub fn run(self, home: &Home, json: bool) -> Result<ExitCode> {
        let manifest = restore::restore(&self.file, home)?;
        report(
            &manifest,
            "backup-restored",
            home.root(),
            &Config::load(&home.config()).unwrap_or_default(),
            json,
        )
    }
}

fn report(manifest: &Manifest, message: &str, path: &Path, config: &Config, json: bool) -> Result<ExitCode> {
    if json {
        print(serde_json::to_string(manifest)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let words = Wording::new(config.language(), config.zone());
    tell(say!(words, message, path = path.display().to_string()))?;
    for (message, names) in [("backup-without", &manifest.without), ("backup-skipped", &manifest.skipped)] {
        if !names.is_empty() {
            tell(say!(words, message, names = names.join(", ")))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
