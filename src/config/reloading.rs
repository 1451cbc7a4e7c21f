//! A file, or a folder of files, that is read again when it changes. A broken edit keeps the last good value.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Mistake, Source, entries, save_privately};

pub struct Reloading<T> {
    path: PathBuf,
    load: fn(&Path) -> Result<T, Mistake>,
    /// For when the very first version is broken.
    fall_back: fn(&Path) -> T,
    loaded: Mutex<(Option<String>, Arc<T>)>,
}

impl<T: Default> Reloading<T> {
    /// Nothing is read until the first refresh.
    pub fn new(path: PathBuf, load: fn(&Path) -> Result<T, Mistake>, fall_back: fn(&Path) -> T) -> Self {
        Self { path, load, fall_back, loaded: Mutex::default() }
    }
}

impl<T> Reloading<T> {
    pub fn get(&self) -> Arc<T> {
        Arc::clone(&self.lock().1)
    }

    /// Blocks. Says whether the value is new; a mistake is returned once for each edit.
    pub fn refresh(&self) -> Result<bool, Mistake> {
        let (version, mut loaded) = (Some(self.version()), self.lock());
        if loaded.0 == version {
            return Ok(false);
        }
        let is_first = std::mem::replace(&mut loaded.0, version).is_none();
        match (self.load)(&self.path) {
            Ok(value) => loaded.1 = Arc::new(value),
            Err(mistake) => {
                if is_first {
                    loaded.1 = Arc::new((self.fall_back)(&self.path));
                }
                return Err(mistake);
            }
        }
        Ok(true)
    }

    pub fn version(&self) -> String {
        version(&self.path)
    }

    fn lock(&self) -> MutexGuard<'_, (Option<String>, Arc<T>)> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Of a file, or of a folder and its files. It differs after any edit.
pub fn version(path: &Path) -> String {
    let files = [vec![path.to_owned()], entries(path)].concat();
    let known = files.iter().filter_map(|file| file.metadata().ok());
    known
        .map(|about| format!("{}:{}:{}.{};", about.ino(), about.len(), about.ctime(), about.ctime_nsec()))
        .collect()
}

/// Where the last version that worked is kept, so that a broken edit and a restart still leave biseo working.
pub fn last_good(file: &Path) -> PathBuf {
    let [stem, ending] = [file.file_stem(), file.extension()].map(|part| part.unwrap_or_default().display());
    file.with_file_name(format!(".{stem}.last-good.{ending}"))
}

pub fn keep_as_last_good(file: &Path, text: &str) {
    let copy = last_good(file);
    if Source::read(&copy).unwrap_or_default().text() != text {
        let _ = save_privately(&copy, text);
    }
}
