//! Changes to the Markdown files. Each is on disk when it returns, harmless to repeat, and leaves whatever the
//! owner wrote as it is.

use std::fs::{self, File};
use std::io::{self, Read, Write as _};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::entry::split_id;
use super::{Entry, EntryId, Memory, Page};
use crate::config::{Wording, shorten};

/// Past this, the index's oldest lines go. What they link to stays.
const INDEX_BUDGET: usize = 16 * 1024;
const INDEX_LINE: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Write {
    Add(Page, Entry),
    /// Lists an entry of this page in the index.
    List(Page, Entry),
    Remove(Page, EntryId),
}

impl Write {
    pub fn page(&self) -> &Page {
        match self {
            Self::Add(page, _) | Self::Remove(page, _) => page,
            Self::List(..) => &Page::Index,
        }
    }
}

impl Memory {
    pub fn file(&self, page: &Page) -> PathBuf {
        self.root.join(page.path())
    }

    pub fn apply(&self, write: &Write, wording: &Wording) -> io::Result<()> {
        let (file, heading) = (self.file(write.page()), write.page().heading(wording));
        match write {
            Write::Add(_, entry) => append(&file, &heading, &entry.id, &entry.to_string()).map(drop),
            Write::List(page, Entry { id, text, .. }) => {
                let summary = text.split_whitespace().collect::<Vec<_>>().join(" ");
                let line = format!("- {} [[{}#^{id}|→]] ^{id}", shorten(&summary, INDEX_LINE), page.link());
                if append(&file, &heading, id, &line)? > INDEX_BUDGET {
                    rewrite(&file, within_budget)?;
                }
                Ok(())
            }
            Write::Remove(_, id) => rewrite(&file, |text| match without(text, id) {
                rest if rest == heading => String::new(),
                rest => rest,
            }),
        }
    }
}

/// Returns the file's size.
fn append(path: &Path, heading: &str, id: &EntryId, item: &str) -> io::Result<usize> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let before = String::from_utf8_lossy(&bytes);
    if before.lines().any(|line| id.ends(line)) {
        return file.sync_all().map(|()| bytes.len());
    }
    let opening = match before.chars().last() {
        None => heading,
        Some('\n') => "",
        Some(_) => "\n",
    };
    let newline = if before.contains("\r\n") { "\r\n" } else { "\n" };
    let added = format!("{opening}{item}\n").replace('\n', newline);
    if let Err(error) = file.write_all(added.as_bytes()) {
        // A full disk can take half of it.
        file.set_len(bytes.len() as u64)?;
        return Err(error);
    }
    file.sync_all()?;
    if bytes.is_empty() {
        File::open(folder)?.sync_all()?;
    }
    Ok(bytes.len() + added.len())
}

/// Replaces a file in one step, or deletes it if nothing is left. Starts over if it changed meanwhile.
fn rewrite(path: &Path, edit: impl Fn(&str) -> String) -> io::Result<()> {
    let path = match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        found => found?,
    };
    let folder = path.parent().unwrap_or(&path);
    loop {
        let before = fs::read_to_string(&path)?;
        let after = edit(&before);
        if after == before {
            return Ok(());
        }
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(after.as_bytes())?;
        draft.as_file().set_permissions(path.metadata()?.permissions())?;
        draft.as_file().sync_all()?;
        if fs::read_to_string(&path)? == before {
            if after.is_empty() {
                fs::remove_file(&path)?;
            } else {
                draft.persist(&path)?;
            }
            return File::open(folder)?.sync_all();
        }
    }
}

/// Takes out the item that ends in `id`.
fn without(text: &str, id: &EntryId) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    if let Some(last) = lines.iter().position(|line| id.ends(line)) {
        // An item that the owner has moved under another is taken alone.
        let nested = lines[last].starts_with([' ', '\t'])
            && super::entry::read(lines[last].trim_start_matches([' ', '\t', '-'])).0.is_some();
        let first = lines[..=last].iter().rposition(|line| !line.starts_with("  ")).filter(|_| !nested);
        lines.drain(first.unwrap_or(last)..=last);
    }
    lines.concat()
}

/// Drops biseo's own oldest lines until the index fits, and never the newest.
fn within_budget(text: &str) -> String {
    let mut excess = text.len().saturating_sub(INDEX_BUDGET);
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let newest = lines.pop().unwrap_or_default();
    lines.retain(|line| {
        let (summary, id) = split_id(line);
        let goes = excess > 0 && id.is_some() && summary.ends_with("|→]]");
        excess = excess.saturating_sub(if goes { line.len() } else { 0 });
        !goes
    });
    lines.concat() + newest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Language;
    use crate::memory::Origin;

    struct Vault(tempfile::TempDir);

    impl Vault {
        fn new() -> Self {
            Self(tempfile::tempdir().unwrap())
        }

        fn apply(&self, write: Write) {
            let wording = Wording::new(Language::English, chrono_tz::UTC);
            Memory::new(self.0.path().into()).apply(&write, &wording).unwrap();
        }

        fn file(&self, page: Page) -> PathBuf {
            self.0.path().join(page.path())
        }

        fn read(&self, page: Page) -> String {
            fs::read_to_string(self.file(page)).unwrap()
        }
    }

    fn entry(text: &str) -> Entry {
        let at = "2027-04-12T09:00:00".parse().unwrap();
        Entry { id: EntryId::of("test", text), at, origin: Origin::Typed, text: text.into() }
    }

    #[test]
    fn adding_twice_and_removing_leaves_the_owners_file_as_it_was() {
        let vault = Vault::new();
        let owners = "\u{feff}# Mine\r\n\r\n- my own line\r\n  and its second half\r\n";
        fs::create_dir(vault.0.path().join("wiki")).unwrap();
        fs::write(vault.file(Page::Notes), owners).unwrap();
        let added = entry("first\n\n# not a heading\n- not an item");
        vault.apply(Write::Add(Page::Notes, added.clone()));
        vault.apply(Write::Add(Page::Notes, added.clone()));
        let item = format!(
            "- 2027-04-12 09:00 · typed · first\r\n  # not a heading\r\n  - not an item ^{}\r\n",
            added.id
        );
        assert_eq!(vault.read(Page::Notes), format!("{owners}{item}"));
        vault.apply(Write::Remove(Page::Notes, added.id));
        assert_eq!(vault.read(Page::Notes), owners);
    }

    #[test]
    fn every_entry_survives_another_writer() {
        let vault = Vault::new();
        vault.apply(Write::Add(Page::Notes, entry("start")));
        std::thread::scope(|scope| {
            for writer in 0..2 {
                let vault = &vault;
                scope.spawn(move || {
                    (0..40)
                        .for_each(|n| vault.apply(Write::Add(Page::Notes, entry(&format!("{writer}/{n}")))))
                });
            }
        });
        assert_eq!(vault.read(Page::Notes).lines().filter(|line| split_id(line).1.is_some()).count(), 81);
    }

    #[test]
    fn the_index_keeps_its_budget_and_the_owners_lines() {
        let vault = Vault::new();
        fs::write(vault.file(Page::Index), "- I wrote this\n").unwrap();
        for number in 0..150 {
            vault.apply(Write::List(Page::Facts, entry(&format!("fact {number} {}", "long ".repeat(60)))));
        }
        let index = vault.read(Page::Index);
        assert!(index.len() <= INDEX_BUDGET && index.starts_with("- I wrote this\n"));
        assert!(index.contains("fact 149 ") && !index.contains("fact 0 "));
    }
}
