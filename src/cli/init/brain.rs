//! Finding the owner's Claude Code.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Setup;
use crate::agents::Brain;
use crate::cli::doctor::show;
use crate::cli::output::tell;
use crate::doctor::examine_claude;
use crate::say;

/// Where its installers put it, which a shell's PATH may lack.
const USUAL_FOLDERS: [&str; 2] = [".local/bin", ".claude/local"];

impl Setup {
    pub(super) async fn find_claude(&mut self, given: Option<PathBuf>) -> Result<()> {
        if let Some(given) = &given {
            ensure!(is_program(given), "there is no program at {}", given.display());
        }
        let known = self.config.claude.as_ref().map(|claude| Brain::new(&self.home, claude).install.command);
        if given.is_some()
            || !known.as_ref().is_some_and(|command| command.is_absolute() && is_program(command))
        {
            // The owner's command may be a wrapper under another name.
            let name = known.as_deref().and_then(Path::file_name).map_or(Path::new("claude"), Path::new);
            // Not its real path, which changes with each of its updates.
            match given.clone().or_else(|| search(name)).map(std::path::absolute).transpose()? {
                Some(found) => {
                    let question = say!(self.words, "init-claude", path = found.display().to_string());
                    if given.is_some() || self.questions.confirm(&question)?.unwrap_or(true) {
                        self.save(self.with("claude.command", &found.to_string_lossy())?)?;
                    }
                }
                None if known.is_none() => tell(say!(self.words, "init-no-claude"))?,
                None => {}
            }
        }
        if let Some(claude) = &self.config.claude {
            show(&examine_claude(&Brain::new(&self.home, claude).install, &self.words).await)?;
        }
        Ok(())
    }
}

fn search(name: &Path) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let usual = env::home_dir().into_iter().flat_map(|home| USUAL_FOLDERS.map(|folder| home.join(folder)));
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute()).chain(usual);
    folders.map(|folder| folder.join(name)).find(|file| is_program(file))
}

fn is_program(file: &Path) -> bool {
    file.metadata().is_ok_and(|about| about.is_file() && about.permissions().mode() & 0o111 != 0)
}
