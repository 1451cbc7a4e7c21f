//! Brings a backup up in a home. Nothing is put in place until all of it has been read and checked.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;

use super::backup::{FORMAT, MANIFEST, Manifest};
use crate::config::{Home, Source, save_privately, with_setting};
use crate::store;

const LARGEST_MANIFEST: u64 = 16 << 20;

/// Blocks. Memory always comes back inside the home, wherever it was kept before.
pub fn restore(backup: &Path, home: &Home) -> Result<Manifest> {
    let _lock = home.lock(false)?;
    let file = File::open(backup).with_context(|| format!("can't open {}", backup.display()))?;
    let staging = tempfile::Builder::new().prefix(".restore").tempdir_in(home.root())?;
    let manifest = unpack(file, staging.path())
        .with_context(|| format!("{} can't be restored, and nothing was changed", backup.display()))?;

    let mut names =
        staging.path().read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    // A log left from another database would be played into this one.
    let in_the_way = names.iter().cloned().chain(["biseo.db-wal".into()]);
    let taken: Vec<_> = in_the_way.filter(|name| is_taken(&home.root().join(name))).collect();
    ensure!(
        taken.is_empty(),
        "{} already has {}, and restoring never overwrites. Move that folder aside, or set BISEO_HOME to a new one",
        home.root().display(),
        taken.join(", ".as_ref()).display()
    );
    for name in names {
        fs::rename(staging.path().join(&name), home.root().join(&name))?;
    }
    File::open(home.root())?.sync_all()?;
    Ok(manifest)
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|about| !about.is_dir() || path.read_dir().is_ok_and(|mut all| all.next().is_some()))
}

fn unpack(file: File, into: &Path) -> Result<Manifest> {
    let mut archive = tar::Archive::new(GzDecoder::new(file));
    let mut entries = archive.entries()?;
    let first =
        entries.next().and_then(Result::ok).filter(|first| *first.path_bytes() == *MANIFEST.as_bytes());
    let manifest: serde_json::Value =
        serde_json::from_reader(first.context("it is not a backup that biseo made")?.take(LARGEST_MANIFEST))?;
    ensure!(manifest["format"] == FORMAT, "a newer biseo made it. Upgrade biseo");
    for entry in entries {
        let mut entry = entry.context(DAMAGED)?;
        ensure!(entry.header().entry_type().is_file() && entry.unpack_in(into).context(DAMAGED)?, DAMAGED);
    }
    // The checksum is at the very end.
    io::copy(&mut archive.into_inner(), &mut io::sink()).context(DAMAGED)?;

    let (config, database) = (into.join("config.toml"), into.join("biseo.db"));
    save_privately(&config, &with_setting(Source::read(&config)?.text(), "memory.path", None)?)?;
    if database.exists() {
        store::check(&store::peek(&database)?)?;
    }
    nix::unistd::sync();
    Ok(serde_json::from_value(manifest)?)
}

const DAMAGED: &str = "it is cut off or damaged, or the disk is full";
