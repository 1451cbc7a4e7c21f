//! The service's log: a file a day in the home, of which the last two weeks' are kept.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use anyhow::{Context, Result};
use tracing_appender::rolling::{RollingFileAppender, Rotation};

use super::daily::starting_with;
use crate::config::Home;

const NAME: &str = "biseo";
const DAYS: usize = 14;

pub fn writer(home: &Home) -> Result<RollingFileAppender> {
    let logs = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(DAYS);
    std::fs::create_dir_all(home.logs())?;
    logs.filename_prefix(NAME).filename_suffix("log").build(home.logs()).context("can't write the log")
}

/// Reads on from where it last stopped, across days.
pub struct Reader {
    folder: PathBuf,
    place: (PathBuf, u64),
}

impl Reader {
    pub fn new(home: &Home) -> Self {
        Self { folder: home.logs(), place: Default::default() }
    }

    /// The last `most` of the lines that are new. Blocks.
    pub fn lines(&mut self, most: usize) -> io::Result<Vec<String>> {
        let mut lines = Vec::new();
        for path in starting_with(&self.folder, &[NAME]) {
            if path < self.place.0 {
                continue;
            }
            let (mut file, mut bytes) = (File::open(&path)?, Vec::new());
            let start = file.seek(SeekFrom::Start(if path == self.place.0 { self.place.1 } else { 0 }))?;
            self.place = (path, start + file.read_to_end(&mut bytes)? as u64);
            lines.extend(String::from_utf8_lossy(&bytes).lines().map(str::to_owned));
            lines.drain(..lines.len().saturating_sub(most));
        }
        Ok(lines)
    }
}
