//! The day's chores on disk: a backup in the home, and letting go of old backups and attachments. Each blocks.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, NaiveDate, Utc};

use super::backup::{self, Scope};
use crate::config::{Home, Source};
use crate::store::BEFORE_MIGRATION;

const DAILY: &str = "daily-";
/// What a backup that was cut off leaves behind.
const UNFINISHED: [&str; 2] = [".tmp", ".backup"];

/// Makes the backup for `day` unless it is there, and keeps that and the newest others, `keep` in all.
pub fn back_up(home: &Home, config: &Source, day: NaiveDate, keep: usize, now: DateTime<Utc>) -> Result<()> {
    let today = home.backups().join(format!("{DAILY}{day}.tar.gz"));
    if keep == 0 || today.exists() {
        return Ok(());
    }
    fs::create_dir_all(home.backups())?;
    let _one_at_a_time = lock(home)?;
    backup::write(home, config, Scope::Words, &today, now)?;
    let earlier = backups(home).into_iter().rev().filter(|file| *file != today);
    Ok(earlier.skip(keep - 1).try_for_each(fs::remove_file)?)
}

/// The daily backups, oldest first.
pub fn backups(home: &Home) -> Vec<PathBuf> {
    starting_with(&home.backups(), &[DAILY])
}

/// Deletes every backup that biseo made unasked, after any that is being made.
pub fn discard_backups(home: &Home) -> io::Result<()> {
    if !home.backups().exists() {
        return Ok(());
    }
    let _one_at_a_time = lock(home)?;
    starting_with(&home.backups(), &[DAILY, BEFORE_MIGRATION]).into_iter().try_for_each(fs::remove_file)
}

/// File times are the system's, so this goes by no other clock.
pub fn discard_old_files(home: &Home, keep: Duration) -> io::Result<()> {
    let attachments = starting_with(&home.attachments(), &[""]).into_iter().map(|path| (path, keep));
    let unfinished = [starting_with(&home.backups(), &UNFINISHED), starting_with(home.root(), &UNFINISHED)];
    for (path, keep) in
        attachments.chain(unfinished.concat().into_iter().map(|path| (path, Duration::from_hours(24))))
    {
        let Ok(about) = path.symlink_metadata() else { continue };
        if about.modified()?.elapsed().is_ok_and(|age| age > keep) {
            if about.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
    }
    Ok(())
}

fn lock(home: &Home) -> io::Result<File> {
    let folder = File::open(home.backups())?;
    folder.lock().map(|()| folder)
}

/// In order of name.
pub(super) fn starting_with(folder: &Path, starts: &[&str]) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    let wanted =
        all.filter(|entry| starts.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)));
    let mut paths: Vec<PathBuf> = wanted.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
