//! Slash commands, as typed.

use crate::chat::Command;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typed<'a> {
    Known(&'static Command, &'a str),
    /// Not biseo's own, though it may be the registry's.
    Unknown {
        name: &'a str,
        text: &'a str,
    },
}

/// A command's name and what follows it. None if the text is no command, as with `/etc/hosts is broken`.
pub fn slash(text: &str) -> Option<(&str, &str)> {
    let typed = text.trim().strip_prefix('/')?;
    let (name, text) =
        typed.split_once(char::is_whitespace).map_or((typed, ""), |(name, text)| (name, text.trim()));
    let is_name = name.starts_with(char::is_alphabetic) && name.chars().count() <= 64;
    (is_name && name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_' | ':')))
        .then_some((name, text))
}

pub fn command<'a>(text: &'a str, built_in: &'static [Command]) -> Option<Typed<'a>> {
    let (name, text) = slash(text)?;
    let (wanted, text) = match name.to_lowercase().replace('_', "-") {
        // Telegram sends this when its Start button is pressed, sometimes with a payload.
        start if start == "start" => ("brief".to_owned(), ""),
        wanted => (wanted, text),
    };
    let known = built_in.iter().find(|command| command.name == wanted);
    Some(known.map_or(Typed::Unknown { name, text }, |command| Typed::Known(command, text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(text: &str) -> Option<(&str, &str)> {
        match command(text, crate::actions::commands())? {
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
            assert_eq!(command(text, crate::actions::commands()), None);
        }
    }
}
