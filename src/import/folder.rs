//! Reads the assistant's folder, and keeps the list of what was passed over.

use std::path::{Path, PathBuf};

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    BuiltIn,
    BadName,
    Taken,
    FrontMatter,
    Guarded,
    Outside,
    Huge,
    NotText,
    Hidden,
    Different,
    Shared,
    Server,
    Unreadable,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub what: String,
    pub why: Why,
}

pub struct Folder {
    /// Its real path.
    pub dir: PathBuf,
    pub skipped: Vec<Skipped>,
}

impl Folder {
    pub fn skip(&mut self, file: &Path, why: Why) {
        self.skip_named(composed(file.strip_prefix(&self.dir).unwrap_or(file)), why);
    }

    pub fn skip_named(&mut self, what: String, why: Why) {
        self.skipped.push(Skipped { what, why });
    }

    /// The files at or under `start`, in order of name. A link counts only if it stays `within`.
    pub fn files(&mut self, start: &Path, within: &Path) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut walk = WalkDir::new(start).follow_links(true).sort_by_file_name().into_iter();
        while let Some(found) = walk.next() {
            let entry = match found {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().filter(|path| path.symlink_metadata().is_ok());
                    path.into_iter().for_each(|path| self.skip(path, Why::Unreadable));
                    continue;
                }
            };
            let (path, kind) = (entry.path(), entry.file_type());
            let why = match entry.file_name().as_encoded_bytes() {
                b".DS_Store" | b".gitkeep" => continue,
                [b'.', ..] => Why::Hidden,
                _ if !path.canonicalize().is_ok_and(|real| real.starts_with(within)) => Why::Outside,
                _ if kind.is_dir() => continue,
                _ if kind.is_file() => {
                    files.push(entry.into_path());
                    continue;
                }
                _ => Why::Unreadable,
            };
            self.skip(path, why);
            if kind.is_dir() {
                walk.skip_current_dir();
            }
        }
        files
    }
}

pub fn bytes(file: &Path, most: u64) -> Result<Vec<u8>, Why> {
    match file.metadata() {
        Ok(about) if about.len() > most => Err(Why::Huge),
        Ok(about) if about.is_file() => std::fs::read(file).map_err(|_| Why::Unreadable),
        _ => Err(Why::Unreadable),
    }
}

pub fn text(file: &Path, most: u64) -> Result<String, Why> {
    String::from_utf8(bytes(file, most)?).map_err(|_| Why::NotText)
}

pub fn is_markdown(file: &Path) -> bool {
    file.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"))
}

/// macOS may store Hangul decomposed.
pub fn composed(path: &Path) -> String {
    path.to_string_lossy().nfc().collect()
}

/// As one word of a shell command.
pub fn quoted(word: impl AsRef<Path>) -> String {
    shlex::try_quote(&word.as_ref().to_string_lossy()).unwrap_or_default().into_owned()
}
