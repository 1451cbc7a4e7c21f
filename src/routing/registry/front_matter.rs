//! The YAML that opens a Claude Code agent, command or skill.

use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

#[derive(Debug, Default)]
pub struct FrontMatter {
    pub keys: Map<String, Value>,
    /// The keys that are given twice or are not YAML. Each has its words as they stand.
    pub broken: Vec<String>,
}

impl FrontMatter {
    /// With the text after it. None if the file has none, or never ends it.
    pub fn split(file: &str) -> Option<(Self, String)> {
        let file: String = file.trim_start_matches('\u{feff}').replace("\r\n", "\n").nfc().collect();
        let (yaml, rest) = file.trim_start().strip_prefix("---")?.split_once("\n---")?;
        let body = rest.split_once('\n').unwrap_or_default().1.trim().to_owned();
        let whole = serde_saphyr::from_str(yaml).map(|keys| Self { keys, broken: Vec::new() });
        Some((whole.unwrap_or_else(|_| Self::key_by_key(yaml)), body))
    }

    /// Descriptions are often not valid YAML, and Claude Code takes them all the same.
    fn key_by_key(yaml: &str) -> Self {
        let (mut read, lines) = (Self::default(), yaml.lines().collect::<Vec<_>>());
        for entry in lines.chunk_by(|_, next| next.is_empty() || next.starts_with([' ', '\t', '-', '#'])) {
            let entry = entry.join("\n");
            let Some((key, words)) = entry.split_once(':') else { continue };
            let key = key.trim_matches([' ', '\n', '"', '\'']).to_owned();
            let value = serde_saphyr::from_str::<Map<_, _>>(&entry).ok().and_then(|mut it| it.remove(&key));
            if value.is_none() || read.keys.contains_key(&key) {
                read.broken.push(key.clone());
            }
            read.keys.entry(key).or_insert(value.unwrap_or_else(|| words.into()));
        }
        read
    }

    pub fn text(&self, key: &str) -> Option<String> {
        Some(self.keys.get(key)?.as_str()?.trim().to_owned()).filter(|text| !text.is_empty())
    }
}
