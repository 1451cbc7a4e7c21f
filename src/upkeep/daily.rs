//! The day's chores on disk: a backup in the home, and letting go of old backups and attachments. Each blocks.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::Result;
use chrono::{DateTime, NaiveDate, Utc};

use super::backup::{self, Scope};
use crate::config::{Home, Source, entries};
use crate::store::BEFORE_MIGRATION;

const DAILY: &str = "daily-";
/// What a backup that was cut off leaves behind.
const UNFINISHED: &str = ".tmp";

/// Makes the backup for `day` unless it is there, and keeps that and the newest others, `keep` in all.
pub fn back_up(home: &Home, config: &Source, day: NaiveDate, keep: usize, now: DateTime<Utc>) -> Result<()> {
    let today = home.backups().join(format!("{DAILY}{day}.tar.gz"));
    if keep == 0 || today.exists() {
        return Ok(());
    }
    backup::write(home, config, Scope::Words, &today, now)?;
    let earlier = backups(home).into_iter().rev().filter(|file| *file != today);
    Ok(earlier.skip(keep - 1).try_for_each(remove)?)
}

/// The daily backups, oldest first.
pub fn backups(home: &Home) -> Vec<PathBuf> {
    starting_with(&home.backups(), &[DAILY])
}

/// Deletes every backup that biseo made unasked or left unfinished, after any that is being made.
pub fn discard_backups(home: &Home) -> io::Result<()> {
    if !home.backups().exists() {
        return Ok(());
    }
    let _one_at_a_time = backup::lock(home)?;
    starting_with(&home.backups(), &[DAILY, BEFORE_MIGRATION, UNFINISHED]).into_iter().try_for_each(remove)
}

/// File times are the system's, so this goes by no other clock.
pub fn discard_old_files(home: &Home, keep: Duration) -> io::Result<()> {
    let attachments = entries(&home.attachments()).into_iter().map(|path| (path, keep));
    let unfinished = starting_with(&home.backups(), &[UNFINISHED]);
    for (path, keep) in attachments.chain(unfinished.into_iter().map(|path| (path, Duration::from_hours(24))))
    {
        let Ok(about) = path.symlink_metadata() else { continue };
        if about.modified()?.elapsed().is_ok_and(|age| age > keep) {
            remove(path)?;
        }
    }
    Ok(())
}

fn remove(path: PathBuf) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// In order of name.
pub(super) fn starting_with(folder: &Path, starts: &[&str]) -> Vec<PathBuf> {
    let is_wanted = |name: &OsStr| starts.iter().any(|start| name.to_string_lossy().starts_with(start));
    entries(folder).into_iter().filter(|path| path.file_name().is_some_and(is_wanted)).collect()
}
