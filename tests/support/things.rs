//! Things 3: a database with its schema as far as biseo uses it, and a stand-in for `open`.
//!
//! As on a Mac, `open` only hands a URL over. The app takes those that are waiting when a test lets it.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Timelike, Utc};
use chrono_tz::Asia::Seoul;
use percent_encoding::percent_decode_str;
use rusqlite::Connection;
use rusqlite::types::ToSql;

use super::scene::Scene;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE Meta (key TEXT PRIMARY KEY, value TEXT);
    INSERT INTO Meta VALUES ('databaseVersion', '<plist><integer>26</integer></plist>');
    CREATE TABLE TMSettings (uuid TEXT PRIMARY KEY, uriSchemeAuthenticationToken TEXT);
    INSERT INTO TMSettings VALUES ('settings', 'a+token/');
    CREATE TABLE TMTask (
        uuid TEXT PRIMARY KEY, title TEXT, notes TEXT, type INTEGER, status INTEGER, trashed INTEGER,
        start INTEGER, startDate INTEGER, reminderTime INTEGER, deadline INTEGER, creationDate REAL,
        stopDate REAL, project TEXT, heading TEXT, rt1_repeatingTemplate TEXT, rt1_recurrenceRule BLOB
    );";

pub struct FakeThings {
    pub db: Connection,
    folder: tempfile::TempDir,
    taken: Cell<usize>,
}

impl FakeThings {
    pub fn empty() -> Self {
        let things = Self::in_folder(tempfile::tempdir().unwrap());
        things.db.execute_batch(SCHEMA).unwrap();
        things
    }

    pub fn copy_of(database: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("main.sqlite"), std::fs::read(database).unwrap()).unwrap();
        Self::in_folder(folder)
    }

    fn in_folder(folder: tempfile::TempDir) -> Self {
        let db = Connection::open(folder.path().join("main.sqlite")).unwrap();
        db.execute_batch("PRAGMA synchronous = OFF").unwrap();
        Self { db, folder, taken: Cell::new(0) }
    }

    fn spool(&self) -> PathBuf {
        self.folder.path().join("urls")
    }

    pub fn config(&self) -> String {
        let (database, spool) = (self.folder.path().join("main.sqlite"), self.spool());
        format!(
            "[things]\ndatabase = {database:?}\nopen = ['/bin/sh', '-c', 'echo \"$1\" >> \"$0\"', {spool:?}]\n"
        )
    }

    /// Every URL that has been opened.
    pub fn urls(&self) -> Vec<String> {
        std::fs::read_to_string(self.spool()).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The owner adds a to-do to the Inbox, and sets these columns. Its id is its title.
    pub fn add(&self, title: &str, columns: &str) {
        self.insert(title);
        self.set(title, "title", title);
        if !columns.is_empty() {
            self.edit(title, columns);
        }
    }

    /// The owner changes a to-do: `edit("Buy milk", "status = 3")` ticks it off.
    pub fn edit(&self, title: &str, columns: &str) {
        let edited = self.db.execute(&format!("UPDATE TMTask SET {columns} WHERE title = ?"), [title]);
        assert!(edited.unwrap() > 0, "there is no {title:?} in Things");
    }

    /// Lets Things and biseo catch up with each other, and returns what the bot then says.
    pub async fn settle(&self, scene: &mut Scene) -> String {
        for _ in 0..10 {
            // The first round may only prepare the second's write.
            for _ in 0..2 {
                scene.pipeline().sync_things().await.unwrap();
            }
            if !self.take_urls(scene.clock.now()) {
                return scene.settle().await;
            }
        }
        panic!("biseo keeps writing: {:#?}", self.urls());
    }

    /// The URLs that are waiting are never carried out.
    pub fn lose_urls(&self) {
        self.taken.set(self.urls().len());
    }

    /// Carries out the URLs that are waiting, and says whether there were any.
    pub fn take_urls(&self, now: DateTime<Utc>) -> bool {
        let urls = self.urls();
        let waiting = &urls[self.taken.replace(urls.len())..];
        waiting.iter().for_each(|url| self.take(url, now));
        !waiting.is_empty()
    }

    fn take(&self, url: &str, now: DateTime<Utc>) {
        let (command, query) = url.strip_prefix("things:///").unwrap().split_once('?').unwrap();
        assert!(query.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"%&=-".contains(&byte)), "{url}");
        let pairs = query.split('&').map(|pair| pair.split_once('=').unwrap());
        let mut query: HashMap<&str, String> = pairs
            .map(|(name, value)| (name, percent_decode_str(value).decode_utf8().unwrap().into()))
            .collect();
        let id = if command == "add" {
            let id = biseo::store::random_name();
            self.insert(&id);
            self.set(&id, "creationDate", now.timestamp());
            id
        } else {
            let (id, token) = (query.remove("id").unwrap(), query.remove("auth-token").unwrap());
            let allowed = "SELECT count(*) FROM TMSettings, TMTask AS todo
                WHERE uriSchemeAuthenticationToken = ? AND todo.uuid = ? AND rt1_repeatingTemplate IS NULL";
            if !self.db.query_row(allowed, [&token, &id], |row| row.get::<_, bool>(0)).unwrap() {
                return;
            }
            id
        };
        if let Some(project) = query.remove("list-id") {
            self.set(&id, "project", project);
            self.set(&id, "start", 1);
        }
        for (name, value) in query {
            match (name, value.as_str()) {
                ("title" | "notes", text) if text.encode_utf16().count() <= 4000 => self.set(&id, name, text),
                ("when", when) => self.schedule(&id, when, now.with_timezone(&Seoul).date_naive()),
                ("completed", "true") => self.set(&id, "status", 3),
                ("canceled", "true") => self.set(&id, "status", 2),
                ("completed", "false") => self.set(&id, "status", 0),
                _ => panic!("Things wouldn't take {name} in {url}"),
            }
        }
    }

    fn schedule(&self, id: &str, when: &str, today: NaiveDate) {
        let (day, time) = when.split_once('@').map_or((when, None), |(day, time)| (day, Some(time)));
        let date = (!["", "someday"].contains(&day)).then(|| day.parse::<NaiveDate>().unwrap().max(today));
        self.set(id, "start", if day == "someday" || date > Some(today) { 2 } else { 1 });
        self.set(id, "startDate", date.map(|date| packed_date(&date.to_string())));
        self.set(id, "reminderTime", time.map(packed_time));
    }

    fn insert(&self, id: &str) {
        let sql = "INSERT INTO TMTask (uuid, type, status, trashed, start) VALUES (?, 0, 0, 0, 0)";
        self.db.execute(sql, [id]).unwrap();
    }

    fn set(&self, id: &str, column: &str, value: impl ToSql) {
        self.db.execute(&format!("UPDATE TMTask SET {column} = ? WHERE uuid = ?"), (value, id)).unwrap();
    }

    /// A line for each to-do: its box, title, list, and date.
    pub fn shown(&self) -> String {
        let sql = "SELECT CASE status WHEN 0 THEN '[ ] ' WHEN 3 THEN '[x] ' ELSE '[-] ' END || title
            || iif(trashed, ' · Trash', '') || coalesce(' · in ' || project, '')
            || CASE WHEN startDate THEN printf(' · %d/%d', startDate >> 12 & 15, startDate >> 7 & 31)
                    WHEN start = 0 THEN ' · Inbox' WHEN start = 1 THEN ' · Anytime' ELSE ' · Someday' END
            || iif(reminderTime, printf(' %02d:%02d', reminderTime >> 26, reminderTime >> 20 & 63), '')
            FROM TMTask WHERE type = 0 ORDER BY rowid";
        biseo::store::rows(&self.db, sql, [], |row| row.get::<_, String>(0)).unwrap().join("\n")
    }
}

pub fn packed_date(date: &str) -> u32 {
    let date: NaiveDate = date.parse().unwrap();
    (date.year() as u32) << 16 | date.month() << 12 | date.day() << 7
}

pub fn packed_time(time: &str) -> u32 {
    let time = NaiveTime::parse_from_str(time, "%R").unwrap();
    time.hour() << 26 | time.minute() << 20
}
