//! Slash commands, as typed.

use crate::actions::{self, Command};
use crate::config::nearest;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typed<'a> {
    Known(&'static Command, &'a str),
    Unknown { name: &'a str, text: &'a str, likely: Option<&'static str> },
}

/// None if the text is no command, as with `/etc/hosts is broken`.
pub fn command(text: &str) -> Option<Typed<'_>> {
    let typed = text.trim().strip_prefix('/')?;
    let (name, text) =
        typed.split_once(char::is_whitespace).map_or((typed, ""), |(name, text)| (name, text.trim()));
    let is_name = name.starts_with(char::is_alphabetic) && name.chars().count() <= 64;
    if !is_name || !name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_' | ':')) {
        return None;
    }
    let (wanted, text) = match name.to_lowercase().replace('_', "-") {
        // Telegram sends this when its Start button is pressed, sometimes with a payload.
        start if start == "start" => ("brief".to_owned(), ""),
        wanted => (wanted, text),
    };
    Some(match actions::commands().find(|command| command.name == wanted) {
        Some(command) => Typed::Known(command, text),
        None => Typed::Unknown {
            name,
            text,
            likely: nearest(&wanted, actions::commands().map(|command| command.name)),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(text: &str) -> Option<(&str, &str)> {
        match command(text)? {
            Typed::Known(command, text) => Some((command.name, text)),
            Typed::Unknown { .. } => None,
        }
    }

    #[test]
    fn case_and_either_spelling_of_a_hyphen_work() {
        assert_eq!(known(" /Wrap_Up "), Some(("wrap-up", "")));
        assert_eq!(known("/task\nbuy milk\nand eggs"), Some(("task", "buy milk\nand eggs")));
        assert_eq!(known("/start abc"), Some(("brief", "")));
    }

    #[test]
    fn a_path_or_a_fraction_is_no_command() {
        for text in ["/etc/hosts is broken", "/", "/2 of it", "see /help"] {
            assert_eq!(command(text), None);
        }
    }
}
