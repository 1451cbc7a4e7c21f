//! Cuts any Markdown file into the passages that a search returns: its list items and paragraphs.

use chrono::NaiveDate;
use pulldown_cmark::{Event, Options, Parser, Tag};
use unicode_normalization::UnicodeNormalization;

use super::entry;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Passage {
    /// The heading that it stands under.
    pub heading: String,
    pub date: Option<NaiveDate>,
    pub text: String,
}

/// `day` is the page's own date, for passages that give none.
pub fn read(markdown: &str, day: Option<NaiveDate>) -> Vec<Passage> {
    let markdown: String = markdown.trim_start_matches('\u{feff}').nfc().collect();
    let (mut passages, mut heading, mut depth) = (Vec::new(), String::new(), 0);
    for (event, span) in
        Parser::new_ext(&markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        let tag = match event {
            // A list's items are passages of their own.
            Event::Start(Tag::List(_)) | Event::End(pulldown_cmark::TagEnd::List(_)) => continue,
            Event::Start(tag) => tag,
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            _ => continue,
        };
        depth += 1;
        if depth > 1 {
            continue;
        }
        let block = markdown[span].lines().map(str::trim).collect::<Vec<_>>().join("\n");
        let block = match tag {
            Tag::Heading { .. } => {
                heading = block.lines().next().unwrap_or_default().trim_matches(['#', ' ']).to_owned();
                continue;
            }
            Tag::Item => block.split_once(char::is_whitespace).map_or("", |(_marker, rest)| rest),
            _ => &block,
        };
        let (date, text) = entry::read(block.trim());
        // A line of the index only points at an entry, which is found where it stands.
        if !text.is_empty() && !text.ends_with("|→]]") {
            passages.push(Passage { heading: heading.clone(), date: date.or(day), text: text.to_owned() });
        }
    }
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_and_the_owners_own_writing_are_passages() {
        let page = "\u{feff}# Trips\r\n\r\nWe liked\r\nSokcho.\r\n\r\n## Packing\r\n* tent\r\n  * pegs\r\n\
                    - 2027-04-12 09:00 · voice · a · b\r\n  c ^0123456789\r\n";
        let found = read(page, None)
            .into_iter()
            .map(|found| format!("{}|{:?}|{}", found.heading, found.date, found.text));
        assert_eq!(
            found.collect::<Vec<_>>(),
            [
                "Trips|None|We liked\nSokcho.",
                "Packing|None|tent\n* pegs",
                "Packing|Some(2027-04-12)|a · b\nc"
            ]
        );
    }
}
