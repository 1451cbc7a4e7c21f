//! Changes a TOML file that a person wrote, and keeps their comments.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// The text with `key` or `section.key` set, or with None removed. A commented default is changed where it stands.
pub fn with_setting(text: &str, key: &str, value: Option<toml_edit::Value>) -> Result<String> {
    let plainly = set(text, key, value.clone())?;
    let meaning = |text: &str| text.parse::<toml::Table>().ok();
    let in_place = value.and_then(|value| set(&uncommented(text, key), key, Some(value)).ok());
    Ok(in_place.filter(|text| meaning(text) == meaning(&plainly)).unwrap_or(plainly))
}

fn set(text: &str, key: &str, value: Option<toml_edit::Value>) -> Result<String> {
    let mut file: toml_edit::DocumentMut = text.parse()?;
    let (table, name) = match key.split_once('.') {
        Some((section, _)) if value.is_none() && !file.contains_key(section) => return Ok(text.to_owned()),
        Some((section, name)) => (file.entry(section).or_insert_with(toml_edit::table), name),
        None => (file.as_item_mut(), key),
    };
    let table = table.as_table_like_mut().with_context(|| format!("`{key}` is not in a [section]"))?;
    match value {
        Some(mut value) => {
            let item = table.entry(name).or_insert(toml_edit::Item::None);
            // A comment at the end of the line belongs to the value that it follows.
            *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *item = value.into();
        }
        None => drop(table.remove(name)),
    }
    Ok(file.to_string())
}

fn uncommented(text: &str, key: &str) -> String {
    let (section, name) = key.split_once('.').unwrap_or(("", key));
    let (mut within, opening) = ("", format!("{name} ="));
    let line = |line| {
        let bare = str::trim_start_matches(line, '#');
        let header = bare.trim_end().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        within = header.unwrap_or(within);
        if within == section && (header.is_some() || bare.starts_with(&opening)) { bare } else { line }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// Replaces a file all at once, readable by its owner alone. A link is written through.
pub fn save_privately(file: &Path, text: &str) -> io::Result<()> {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let mut new = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_value_keeps_the_comments_around_it() {
        let text = "# Home.\ntimezone = 'UTC'  # until the move\n";
        let changed = with_setting(text, "timezone", Some("Asia/Seoul".into())).unwrap();
        assert_eq!(changed, text.replace("'UTC'", "\"Asia/Seoul\""));
    }

    #[test]
    fn a_commented_default_is_set_in_place_unless_that_would_move_another_key() {
        let set = |text| with_setting(text, "claude.command", Some("c".into())).unwrap();
        assert_eq!(
            set("#[claude]\n# Why.\n#command = 'x'\n#env = {}\n"),
            "[claude]\n# Why.\ncommand = \"c\"\n#env = {}\n"
        );
        let moved = set("[web]\n#[claude]\nlisten = 'x'\n").parse::<toml::Table>().unwrap();
        assert_eq!(
            (moved["web"]["listen"].as_str(), moved["claude"]["command"].as_str()),
            (Some("x"), Some("c"))
        );
        assert_eq!(
            set("[claude]\ncommand = 'a'\n#command = 'x'\n"),
            "[claude]\ncommand = \"c\"\n#command = 'x'\n"
        );
    }
}
