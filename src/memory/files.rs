//! Changes to the Markdown files. Each is on disk when it returns, harmless to repeat, and leaves whatever the
//! owner wrote as it is.

use std::fs::{self, File};
use std::io::{self, Read, Write as _};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Entry, EntryId, Memory, Page, Passage, Replaced, entry, facts, passages};
use crate::config::Wording;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Write {
    Add(Page, Entry),
    /// Lists an entry of this page, which has these words, in the index.
    List(Page, EntryId, String),
    /// Makes an entry history, or with None, true again.
    Strike(Page, EntryId, Option<Replaced>),
    Remove(Page, EntryId),
    /// Clears forgotten words out of the database's own files, which is for the holder of the database to do.
    Sweep,
}

impl Write {
    pub fn page(&self) -> &Page {
        match self {
            Self::Add(page, _) | Self::Strike(page, ..) | Self::Remove(page, _) => page,
            Self::List(..) | Self::Sweep => &Page::Index,
        }
    }

    /// A page's text as this leaves it.
    fn edit(&self, text: &str) -> String {
        match self {
            Self::Add(_, entry) => format!("{text}\n{entry}\n"),
            Self::List(..) | Self::Sweep => text.to_owned(),
            Self::Strike(_, id, replaced) => {
                with_item(text, id, |item| entry::struck(item, replaced.as_ref()))
            }
            Self::Remove(_, id) => with_item(text, id, |_| String::new()),
        }
    }
}

impl Memory {
    pub fn apply(&self, write: &Write, wording: &Wording) -> io::Result<()> {
        let edit = |page: &Page| {
            let heading = page.heading(wording);
            rewrite(&self.file(page), |text| {
                Some(write.edit(text)).filter(|rest| *rest != heading).unwrap_or_default()
            })
        };
        match write {
            Write::Add(page, entry) => {
                append(&self.file(page), &page.heading(wording), &entry.id, &entry.to_string()).map(drop)
            }
            Write::Sweep => Ok(()),
            Write::List(page, id, text) => self.list(page, id, text, wording),
            Write::Remove(Page::Index, _) => edit(&Page::Index).and_then(|()| edit(&Page::Earlier)),
            Write::Strike(page, ..) | Write::Remove(page, _) => edit(page),
        }
    }

    /// A page as it will be after these writes. One that can't be read counts as empty; writing it will say why.
    /// Given a `fact`, a page that can hold no repeat of it is not parsed, and gives nothing.
    pub fn passages_after<'a>(
        &self,
        page: &Page,
        writes: impl Iterator<Item = &'a Write>,
        fact: Option<&str>,
    ) -> Vec<Passage> {
        let now = read_or_nothing(&self.file(page)).unwrap_or_default();
        let text = writes.filter(|write| write.page() == page).fold(now, |text, write| write.edit(&text));
        if fact.is_none_or(|fact| facts::may_repeat(&text, fact)) {
            passages::read(&text, None)
        } else {
            Vec::new()
        }
    }
}

/// A link may lead to another page, but not to a file of another kind: whoever can write here could point one at a
/// secret, or at a script.
fn check_link(path: &Path) -> io::Result<()> {
    let ending = |path: &Path| path.extension().map(|ending| ending.to_ascii_lowercase());
    if path.is_symlink() && !path.canonicalize().is_ok_and(|real| ending(&real) == ending(path)) {
        return Err(io::Error::other("it is a link to something that is not Markdown"));
    }
    Ok(())
}

pub(super) fn read_or_nothing(path: &Path) -> io::Result<String> {
    check_link(path)?;
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        bytes => Ok(String::from_utf8_lossy_owned(bytes?)),
    }
}

/// Adding UTF-8 to a file in another encoding would leave one that no editor can read.
pub(super) fn editable(bytes: &[u8]) -> io::Result<&str> {
    str::from_utf8(bytes).map_err(|_| io::Error::other("it isn't UTF-8. Save it as UTF-8"))
}

/// Returns the file's size.
pub(super) fn append(path: &Path, heading: &str, id: &EntryId, item: &str) -> io::Result<usize> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    check_link(path)?;
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let before = editable(&bytes)?;
    if before.contains(&id.to_string()) && before.lines().any(|line| id.ends(line)) {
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
pub(super) fn rewrite(path: &Path, edit: impl Fn(&str) -> String) -> io::Result<()> {
    let path = match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        found => found?,
    };
    let folder = path.parent().unwrap_or(&path);
    loop {
        let before = fs::read(&path)?;
        let after = edit(editable(&before)?);
        if after.as_bytes() == before {
            return Ok(());
        }
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(after.as_bytes())?;
        draft.as_file().set_permissions(path.metadata()?.permissions())?;
        draft.as_file().sync_all()?;
        if fs::read(&path)? == before {
            if after.is_empty() {
                fs::remove_file(&path)?;
            } else {
                draft.persist(&path)?;
            }
            return File::open(folder)?.sync_all();
        }
    }
}

/// Changes the item that ends in `id`.
fn with_item(text: &str, id: &EntryId, change: impl Fn(&str) -> String) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let Some(last) = lines.iter().position(|line| id.ends(line)) else { return text.to_owned() };
    // An item that the owner has moved under another is taken alone.
    let nested = lines[last].starts_with([' ', '\t'])
        && entry::read(lines[last].trim_start_matches([' ', '\t', '-'])).date.is_some();
    let first =
        lines[..=last].iter().rposition(|line| !line.starts_with("  ")).filter(|_| !nested).unwrap_or(last);
    lines[..first].concat() + &change(&lines[first..=last].concat()) + &lines[last + 1..].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Language;
    use std::path::PathBuf;

    use crate::memory::Origin;
    use crate::memory::entry::split_id;
    use crate::memory::listing::BUDGET;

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
    fn nothing_is_added_through_a_link_to_a_file_of_another_kind() {
        let vault = Vault::new();
        let (page, script) = (vault.file(Page::Index), vault.0.path().join("script.sh"));
        std::os::unix::fs::symlink(&script, &page).unwrap();
        assert!(append(&page, "", &entry("a").id, "a").is_err() && !script.exists());
        fs::write(&script, "").unwrap();
        assert!(append(&page, "", &entry("a").id, "a").is_err());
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
        let facts: Vec<Entry> =
            (0..150).map(|number| entry(&format!("fact {number} {}", "long ".repeat(60)))).collect();
        for fact in &facts {
            vault.apply(Write::List(Page::Facts, fact.id.clone(), fact.text.clone()));
            assert!(vault.read(Page::Index).len() <= BUDGET);
        }
        let (index, earlier) = (vault.read(Page::Index), vault.read(Page::Earlier));
        assert!(index.starts_with("- I wrote this\n- Earlier lines: [[wiki/earlier|→]]\n"), "{index}");
        assert!(index.contains("fact 149 ") && earlier.contains("fact 0 "));
        assert_eq!((index + &earlier).matches("- fact ").count(), 150);
        vault.apply(Write::Remove(Page::Index, facts[0].id.clone()));
        assert!(!vault.read(Page::Earlier).contains("fact 0 "));
    }

    #[test]
    fn striking_an_entry_out_and_back_changes_nothing_else() {
        let (vault, old) = (Vault::new(), entry("two\nlines"));
        vault.apply(Write::Add(Page::Facts, old.clone()));
        let before = vault.read(Page::Facts).replace('\n', "\r\n");
        fs::write(vault.file(Page::Facts), &before).unwrap();
        let replaced = Replaced { on: Some(old.at.date()), by: Some((Page::Facts.link(), entry("new").id)) };
        for _ in 0..2 {
            vault.apply(Write::Strike(Page::Facts, old.id.clone(), Some(replaced.clone())));
        }
        let read = passages::read(&vault.read(Page::Facts), None).remove(0);
        assert_eq!((read.text, read.replaced), (old.text, Some(replaced)));
        vault.apply(Write::Strike(Page::Facts, old.id, None));
        assert_eq!(vault.read(Page::Facts), before);
    }
}
