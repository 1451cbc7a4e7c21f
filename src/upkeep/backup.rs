//! The home as one `.tar.gz`. It doesn't take the home's lock, so it can be made while the service runs.

use std::fs::{self, File};
use std::io::{ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::scrub::scrubbed;
use crate::config::{Home, Source};
use crate::store;

pub(super) const MANIFEST: &str = "biseo-backup.json";
pub(super) const FORMAT: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Of memory only the Markdown, and no attachments: it is made daily, and memory may be a large vault.
    Words,
    Everything,
    WithTokens,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub made_at: DateTime<Utc>,
    /// The credentials that have to be entered again.
    pub without: Vec<String>,
    /// Links in memory and the like, which are not followed.
    pub skipped: Vec<String>,
}

/// Blocks. `target` appears whole or not at all, and is never overwritten.
pub fn write(
    home: &Home,
    config: &Source,
    scope: Scope,
    target: &Path,
    now: DateTime<Utc>,
) -> Result<Manifest> {
    ensure!(!target.exists(), "{} is there already. Name a new file", target.display());
    let target = std::path::absolute(target)?;
    let unwritable = || format!("can't write {}", target.display());
    // Otherwise a week with a drive unplugged would replace every backup with one that has no memory.
    let memory = home.memory();
    let is_elsewhere = memory != home.root().join("memory") || memory.is_symlink();
    ensure!(
        !is_elsewhere || memory.is_dir(),
        "the memory folder {} isn't there. Connect its drive, or correct `memory.path`",
        memory.display()
    );
    let _one_at_a_time = lock(home)?;
    let scratch = tempfile::tempdir_in(home.backups())?;

    // The database goes first: Markdown that is ahead of it is harmless, and Markdown that is behind is a loss.
    let (database, mut files) = (scratch.path().join("biseo.db"), Vec::new());
    if home.database().exists() {
        store::copy(&store::peek(&home.database())?, &database)?;
    }
    let mut manifest = Manifest { format: FORMAT, made_at: now, without: Vec::new(), skipped: Vec::new() };
    let mut settings = config.text().to_owned();
    if scope != Scope::WithTokens {
        (settings, manifest.without) = scrubbed(&settings)?;
    }
    let logins = home.logins();
    for (name, path) in top_level(home)? {
        match name.as_str() {
            "registry.yaml" | "agents" | "hooks" => list(&name, &path, true, &mut files, &mut manifest)?,
            // An agent can write here, and so could leave a link to a secret.
            "memory" => list(&name, &path, false, &mut files, &mut manifest)?,
            "attachments" if scope != Scope::Words => list(&name, &path, false, &mut files, &mut manifest)?,
            _ if name.to_lowercase().ends_with(".ics") => {
                list(&name, &path, true, &mut files, &mut manifest)?
            }
            _ if !logins.contains(&path) => {}
            _ if scope == Scope::WithTokens => files.push((name.into(), path)),
            _ => manifest.without.push(name),
        }
    }
    files.retain(|(name, _)| {
        let is_markdown = name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"));
        scope != Scope::Words || !name.starts_with("memory") || is_markdown
    });

    let new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target)).with_context(unwritable)?;
    let mut archive = tar::Builder::new(GzEncoder::new(new, Compression::fast()));
    archive.sparse(false);
    for (name, text) in [(MANIFEST, serde_json::to_string(&manifest)?), ("config.toml", settings)] {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o600);
        header.set_mtime(now.timestamp().unsigned_abs());
        archive.append_data(&mut header, name, text.as_bytes()).with_context(unwritable)?;
    }
    if database.exists() {
        archive.append_path_with_name(&database, "biseo.db").with_context(unwritable)?;
    }
    for (name, path) in files {
        match add(&mut archive, &name, &path, scratch.path()) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            added => added.with_context(|| format!("can't back up {}", path.display()))?,
        }
    }
    let new = archive.into_inner().and_then(GzEncoder::finish).with_context(unwritable)?;
    new.as_file().sync_all().with_context(unwritable)?;
    new.persist_noclobber(&target).with_context(unwritable)?;
    Ok(manifest)
}

/// On the folder of backups, which also holds the scraps of one that is being made.
pub(super) fn lock(home: &Home) -> std::io::Result<File> {
    fs::create_dir_all(home.backups())?;
    let folder = File::open(home.backups())?;
    folder.lock().map(|()| folder)
}

/// What the home holds, by name, with memory wherever it has been moved to.
fn top_level(home: &Home) -> Result<Vec<(String, PathBuf)>> {
    let mut all = vec![("memory".to_owned(), home.memory())];
    for entry in home.root().read_dir()? {
        let entry = entry?;
        all.extend(
            entry
                .file_name()
                .into_string()
                .ok()
                .filter(|name| name != "memory")
                .map(|name| (name, entry.path())),
        );
    }
    all.sort();
    Ok(all)
}

fn list(
    name: &str,
    root: &Path,
    follow_links: bool,
    files: &mut Vec<(PathBuf, PathBuf)>,
    manifest: &mut Manifest,
) -> Result<()> {
    let walk = WalkDir::new(root).follow_links(follow_links).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = match entry {
            Err(error) if error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound) => {
                continue;
            }
            entry => entry?,
        };
        let inside: PathBuf = Path::new(name).iter().chain(entry.path().strip_prefix(root)?).collect();
        if entry.file_type().is_file() {
            files.push((inside, entry.into_path()));
        } else if !entry.file_type().is_dir() && entry.depth() > 0 {
            manifest.skipped.push(inside.display().to_string());
        }
    }
    Ok(())
}

/// By way of a copy, since an archive states a file's length first and the file may be growing.
fn add(
    archive: &mut tar::Builder<impl Write>,
    name: &Path,
    path: &Path,
    scratch: &Path,
) -> std::io::Result<()> {
    let (mut original, mut header) = (File::open(path)?, tar::Header::new_gnu());
    let mut copy = tempfile::spooled_tempfile_in(1 << 20, scratch);
    header.set_metadata(&original.metadata()?);
    header.set_size(std::io::copy(&mut original, &mut copy)?);
    copy.rewind()?;
    archive.append_data(&mut header, name, copy)
}
