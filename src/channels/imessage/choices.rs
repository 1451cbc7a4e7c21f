//! Numbers in place of buttons, chosen so that none is also the number of a line.

use serde::{Deserialize, Serialize};

use crate::chat::Key;

/// What each number means under one message.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// The highest number of a line in its text.
    listed: u32,
    /// If it asks something, any number may be the answer.
    asks: bool,
    /// A number and its button's data. A spent one has none, and pressing that is answered as a button that is gone.
    numbers: Vec<(u32, String)>,
}

impl Choices {
    /// Numbers the keys from past both `taken` and the text's own list. Returns the whole message too.
    pub fn offer(text: &str, keys: &[Vec<Key>], taken: u32) -> (Self, String) {
        let line_number = |line: &str| number(line.split_whitespace().next()?.strip_suffix(['.', ')'])?);
        let listed = text.lines().filter_map(line_number).max().unwrap_or(0);
        let (mut numbers, mut last) = (Vec::new(), listed.max(taken));
        let mut show = |key: &Key| {
            // "2 done" names its line already, and typing it presses it.
            if key.label.split(' ').next().and_then(number).is_some_and(|line| line <= listed) {
                return format!("[{}]", key.label);
            }
            last += 1;
            numbers.push((last, key.data.clone()));
            format!("[{last}] {}", key.label)
        };
        let rows: Vec<String> =
            keys.iter().map(|row| row.iter().map(&mut show).collect::<Vec<_>>().join("  ")).collect();
        let whole = format!("{text}\n\n{}", rows.join("\n")).trim().to_owned();
        (Self { listed, asks: text.contains('?'), numbers }, whole)
    }

    /// The `taken` that gives these same numbers again.
    pub fn before_first(&self) -> u32 {
        self.numbers.first().map_or(0, |(first, _)| first - 1)
    }

    pub fn last_live(&self) -> Option<u32> {
        self.numbers.iter().rfind(|(_, data)| !data.is_empty()).map(|(number, _)| *number)
    }

    /// Spends all but these.
    pub fn keep(&mut self, live: &[Key]) {
        for (_, data) in &mut self.numbers {
            if live.iter().all(|key| key.data != *data) {
                data.clear();
            }
        }
    }

    /// The button that `text` presses, given messages newest first. The first with a use for the number decides.
    pub fn pressed(among: &[Self], text: &str) -> Option<String> {
        let said = number(text.trim_start_matches('[').trim_end_matches([']', '.', '번']))?;
        among.iter().find_map(|choices| match choices.numbers.iter().find(|(number, _)| *number == said) {
            Some((_, data)) => Some(Some(data.clone())),
            None => (choices.asks || said <= choices.listed).then_some(None),
        })?
    }
}

/// Of up to three digits, so that a year is none.
fn number(word: &str) -> Option<u32> {
    word.parse().ok().filter(|_| word.len() <= 3 && !word.starts_with(['+', '0']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offer(text: &str, labels: &[&str], taken: u32) -> (Choices, String) {
        let key = |label: &&str| Key { label: label.to_string(), data: label.to_lowercase() };
        Choices::offer(text, &[labels.iter().map(key).collect()], taken)
    }

    #[test]
    fn a_choice_never_shares_a_number_with_a_line() {
        assert_eq!(
            offer("Saved in\n2027.", &["Undo", "1 hour"], 0).1,
            "Saved in\n2027.\n\n[1] Undo  [2] 1 hour"
        );
        assert_eq!(offer("1. a\n2. b", &["2 done", "Undo"], 0).1, "1. a\n2. b\n\n[2 done]  [3] Undo");
        assert_eq!(offer("Saved", &["Undo"], 3).1, "Saved\n\n[4] Undo");
        assert_eq!(offer("Saved", &[], 3).1, "Saved");
    }

    #[test]
    fn a_number_reaches_back_only_past_messages_with_no_use_for_it() {
        let ring = offer("Call the garage", &["Done", "Drop"], 0).0;
        let after = |newer: Choices, text| Choices::pressed(&[newer, ring.clone()], text);
        for text in ["2", "2.", "[2]", "2번"] {
            assert_eq!(after(offer("Saved", &["Undo"], 0).0, text).as_deref(), Some("drop"));
        }
        let mut spent = offer("Saved", &["Sort", "Undo"], 0).0;
        spent.keep(&[]);
        assert_eq!(after(spent, "2").as_deref(), Some(""));
        for newer in [offer("1. a\n2. b", &["Undo"], 0).0, offer("How many?", &[], 0).0] {
            assert_eq!(after(newer, "2"), None);
        }
        assert_eq!(["+2", "2 done", "3"].map(|text| after(Choices::default(), text)), [None, None, None]);
    }
}
