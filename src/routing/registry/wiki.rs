//! Whether the wiki already has a topic. It reads the files, so it needs neither the database nor the lock.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use walkdir::WalkDir;

use super::text::Text;
use crate::when::words::is_hangul;

/// Of a larger page, only this much is read.
const LARGEST_PAGE: u64 = 1 << 20;

/// True if one page under `memory/wiki` holds every word of the topic, in its name, headings or text. Blocks.
pub fn wiki_knows(memory: &Path, topic: &str) -> bool {
    let topic = Text::new(topic);
    let wanted: Vec<String> = (0..topic.words.len()).map(|word| searchable(&topic.folded(word))).collect();
    let entries = WalkDir::new(memory.join("wiki")).follow_links(true).into_iter();
    let visible =
        entries.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.')).flatten();
    let mut pages = visible
        .filter(|entry| entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == "md"));
    !wanted.is_empty()
        && pages.any(|page| {
            let mut bytes = page.path().file_stem().unwrap_or_default().as_encoded_bytes().to_vec();
            bytes.push(b'\n');
            // A page that can't be read still has its name.
            let _ = File::open(page.path()).and_then(|file| file.take(LARGEST_PAGE).read_to_end(&mut bytes));
            let page = searchable(&String::from_utf8_lossy(&bytes));
            wanted.iter().all(|word| page.contains(word))
        })
}

/// Korean runs together, since it is spaced loosely. Any other word stands between spaces, less a plural's `s`.
fn searchable(text: &str) -> String {
    let text = Text::new(text);
    let mut searchable = String::new();
    for run in text.letters.chunk_by(|_, next| !next.begins) {
        let word: String = run.iter().map(|letter| letter.value).collect();
        if word.starts_with(is_hangul) {
            searchable.push_str(&word);
        } else {
            searchable.extend([
                " ",
                word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&word),
                " ",
            ]);
        }
    }
    searchable
}
