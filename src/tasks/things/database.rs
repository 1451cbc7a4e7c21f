//! Reads Things' own database, and never writes to it.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, NaiveDate, NaiveTime};
use rusqlite::{Connection, OpenFlags, Row};

use super::todo::{Todo, When, one_line};
use super::url::MARKER;
use crate::config::Secret;
use crate::store::{Json, rows, value};
use crate::tasks::State;

const CONTAINER: &str = "Library/Group Containers/JLMPQHK86H.com.culturedcode.ThingsMac";
const FILE: &str = "Things Database.thingsdatabase/main.sqlite";
/// Older ones store their dates in another way.
const OLDEST_VERSION: u32 = 22;

#[derive(Debug, Default)]
pub struct Snapshot {
    /// The oldest first.
    pub todos: Vec<Todo>,
    /// The id and the name of each open project.
    pub projects: Vec<(String, String)>,
    /// None until Things URLs are switched on.
    pub token: Option<Secret>,
}

/// The inode, size and time of the database and of its write-ahead log.
type Stamp = [Option<(u64, u64, SystemTime)>; 2];

pub struct Database {
    configured: Option<PathBuf>,
    last: Option<(Stamp, Arc<Snapshot>)>,
}

impl Database {
    pub fn new(configured: Option<PathBuf>) -> Self {
        Self { configured, last: None }
    }

    /// Blocks. Opens the database only if its files have changed. `linked` to-dos are read even if closed.
    pub fn snapshot(&mut self, linked: &[String]) -> Result<Arc<Snapshot>> {
        let file = match &self.configured {
            Some(file) => file.clone(),
            None => find(&std::env::home_dir().context("there is no home folder")?)?,
        };
        let stamp = stamp(&file);
        if let Some((_, snapshot)) = self.last.as_ref().filter(|(known, _)| Some(*known) == stamp) {
            return Ok(Arc::clone(snapshot));
        }
        let snapshot = Arc::new(read(&file, linked)?);
        self.last = stamp.map(|stamp| (stamp, Arc::clone(&snapshot)));
        Ok(snapshot)
    }
}

/// Older versions have no `ThingsData-` folder, and newer ones leave a stub in the old place.
fn find(home: &Path) -> Result<PathBuf> {
    let container = home.join(CONTAINER);
    let entries = container.read_dir()?.flatten();
    let folders = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("ThingsData-"));
    let files = folders.map(|folder| folder.path().join(FILE));
    let newest = files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file))).max();
    Ok(newest.map_or_else(|| container.join(FILE), |(_, file)| file))
}

/// None for files written just now, since another write could follow within the same tick of their clock.
fn stamp(file: &Path) -> Option<Stamp> {
    let mut log = file.as_os_str().to_owned();
    log.push("-wal");
    let stamp = [file, Path::new(&log)].map(|file| {
        let about = file.metadata().ok()?;
        Some((about.ino(), about.len(), about.modified().ok()?))
    });
    let settled = |time: SystemTime| time.elapsed().is_ok_and(|age| age > Duration::from_secs(2));
    stamp.iter().flatten().all(|(.., time)| settled(*time)).then_some(stamp)
}

fn read(file: &Path, linked: &[String]) -> Result<Snapshot> {
    let mut db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let db = db.transaction()?;
    let plist: Option<String> = value(&db, "SELECT value FROM Meta WHERE key = 'databaseVersion'", [])?;
    let version =
        plist.and_then(|plist| plist.split("<integer>").nth(1)?.split('<').next()?.parse::<u32>().ok());
    ensure!(version >= Some(OLDEST_VERSION), "it is from an old version of Things");
    let projects = "SELECT uuid, title FROM TMTask
        WHERE type = 1 AND status = 0 AND trashed = 0 AND rt1_recurrenceRule IS NULL AND title IS NOT NULL";
    let token = "SELECT max(nullif(uriSchemeAuthenticationToken, '')) FROM TMSettings";
    Ok(Snapshot {
        todos: rows(&db, include_str!("todos.sql"), (Json(linked), MARKER), todo)?,
        projects: rows(&db, projects, [], |row| row.try_into())?,
        token: value::<String>(&db, token, [])?.map(Secret::from),
    })
}

fn todo(row: &Row<'_>) -> rusqlite::Result<Todo> {
    // One odd value must not hide every to-do.
    let (number, text) = (|name| row.get::<_, u32>(name).ok(), |name| row.get::<_, String>(name).ok());
    let date = |name| {
        let packed = number(name)?;
        NaiveDate::from_ymd_opt((packed >> 16) as i32, (packed >> 12) & 15, (packed >> 7) & 31)
    };
    let time = number("reminderTime")
        .and_then(|packed| NaiveTime::from_hms_opt(packed >> 26, (packed >> 20) & 63, 0));
    let instant = |name| DateTime::from_timestamp(row.get::<_, f64>(name).ok()? as i64, 0);
    let trashed: bool = row.get("gone")?;
    Ok(Todo {
        id: row.get("uuid")?,
        title: one_line(&text("title").unwrap_or_default()),
        state: match number("status") {
            Some(0) if !trashed => State::Open,
            Some(3) => State::Done,
            _ => State::Dropped,
        },
        trashed,
        in_inbox: number("start") == Some(0),
        when: match (date("startDate"), number("start")) {
            (Some(date), _) => When::On(date, time),
            (None, Some(2)) => When::Someday,
            (None, _) => When::Anytime,
        },
        deadline: date("deadline"),
        repeats: row.get("repeats")?,
        marker: text("marker").and_then(|rest| Some(rest.split_whitespace().next()?.to_owned())),
        created_at: instant("creationDate"),
        closed_at: instant("stopDate"),
    })
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    #[test]
    fn the_database_is_found_in_either_layout() {
        let home = tempfile::tempdir().unwrap();
        assert!(find(home.path()).is_err());
        for folder in ["", "ThingsData-AB12C"] {
            let file = home.path().join(CONTAINER).join(folder).join(FILE);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, "").unwrap();
            assert_eq!(find(home.path()).unwrap(), file);
        }
    }

    #[test]
    fn unchanged_files_are_not_opened() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("main.sqlite");
        fs::write(&file, "opening this would fail").unwrap();
        assert_eq!(stamp(&file), None);
        File::open(&file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let last = Some((stamp(&file).unwrap(), Arc::default()));
        let mut database = Database { configured: Some(file), last };
        assert!(database.snapshot(&[]).is_ok());
        fs::write(folder.path().join("main.sqlite-wal"), "news").unwrap();
        assert!(database.snapshot(&[]).is_err());
    }
}
