//! Which Markdown files there are, and which have changed. Years of pages take milliseconds to walk, so where the
//! kernel reports changes, only those are looked at.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::watch::Watch;

const LARGEST_PAGE: u64 = 64 << 20;

/// When a file last changed, its inode and its size.
pub type Version = (i64, i64, u64, u64);

#[derive(Debug, Default)]
pub struct Survey {
    /// Every Markdown file outside hidden folders.
    pub files: HashMap<PathBuf, Version>,
    /// One number for all of them.
    pub digest: u64,
    /// The digest at the last `mark`, and the files that have come, gone or changed since.
    marked: Option<(u64, HashSet<PathBuf>)>,
    watch: Option<Watch>,
}

impl Survey {
    /// Blocks. It sees every change that was complete before the call.
    pub fn update(&mut self, root: &Path) {
        match self.watch.as_ref().and_then(|watch| watch.touched(root)) {
            Some(touched) => touched.into_iter().for_each(|file| self.look_at(file)),
            None => self.walk(root),
        }
    }

    pub fn mark(&mut self) {
        self.marked = Some((self.digest, HashSet::new()));
    }

    /// None unless `digest` is that of the last mark.
    pub fn changed_since(&self, digest: u64) -> Option<&HashSet<PathBuf>> {
        self.marked.as_ref().filter(|(marked, _)| *marked == digest).map(|(_, changed)| changed)
    }

    fn walk(&mut self, root: &Path) {
        let (mut watch, mut gone) = (Watch::new(root), self.files.keys().cloned().collect::<HashSet<_>>());
        let all = WalkDir::new(root).follow_links(true).into_iter();
        for entry in all.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
            // A link may lead where nothing is watched, or come to.
            watch.take_if(|watch| match &entry {
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => true,
                Ok(entry) => entry.file_type().is_dir() && !watch.add(entry.path()),
                Err(_) => true,
            });
            if let Ok(entry) = entry {
                gone.remove(entry.path());
                self.look_at(entry.into_path());
            }
        }
        gone.into_iter().for_each(|file| self.note(file, None));
        self.watch = watch;
    }

    fn look_at(&mut self, file: PathBuf) {
        if file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md")) && !is_hidden(&file) {
            let about = file.metadata().ok().filter(|about| about.is_file() && about.len() <= LARGEST_PAGE);
            self.note(file, about.map(|about| (about.ctime(), about.ctime_nsec(), about.ino(), about.len())));
        }
    }

    fn note(&mut self, file: PathBuf, version: Option<Version>) {
        let before = self.files.get(&file).copied();
        if before == version {
            return;
        }
        for version in before.into_iter().chain(version) {
            self.digest ^= digest((file.as_os_str(), version));
        }
        self.marked.iter_mut().for_each(|(_, changed)| _ = changed.insert(file.clone()));
        match version {
            Some(version) => self.files.insert(file, version),
            None => self.files.remove(&file),
        };
    }
}

/// The same in every run. Another Rust may give another, which only has the pages read once more.
pub fn digest(of: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(of)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use rand::rngs::StdRng;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn after_any_edits_a_kept_survey_agrees_with_a_new_one() {
        let names = [
            "m",
            "m/a.md",
            "m/B.MD",
            "m/d",
            "m/d/c.md",
            "m/d/e",
            "m/d/e/f.md",
            "m/.h",
            "m/.h/g.md",
            "o",
            "o/a.md",
            "p.md",
        ];
        for seed in 0..40 {
            let (folder, mut dice, mut kept) =
                (tempfile::tempdir().unwrap(), StdRng::seed_from_u64(seed), Survey::default());
            let root = folder.path().join("m");
            for step in 0..80 {
                let [one, other] = [(); 2].map(|()| folder.path().join(names.choose(&mut dice).unwrap()));
                let _ = match dice.random_range(0..20) {
                    0..12 if one.extension().is_some() => fs::write(one, "x".repeat(step)),
                    0..12 => fs::create_dir_all(one),
                    12..15 => fs::rename(one, other),
                    15 if seed % 2 == 0 => symlink(other, one),
                    _ => fs::remove_file(&one).or_else(|_| fs::remove_dir_all(&one)),
                };
                let (before, digest, mut new) = (kept.files.clone(), kept.digest, Survey::default());
                kept.mark();
                kept.update(&root);
                new.update(&root);
                assert_eq!((&kept.files, kept.digest), (&new.files, new.digest), "seed {seed}, step {step}");
                let mut differing = before
                    .keys()
                    .chain(new.files.keys())
                    .filter(|file| before.get(*file) != new.files.get(*file));
                assert!(differing.all(|file| kept.changed_since(digest).unwrap().contains(file)));
            }
        }
    }
}
