//! `[imessage]`. The section alone switches the channel on.

use std::path::PathBuf;

use chrono_tz::Tz;
use serde::Deserialize;

use super::{Mistake, Source};
use crate::chat::UserId;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IMessageConfig {
    pub command: PathBuf,
    /// By default, wherever Messages keeps it.
    pub database: Option<PathBuf>,
    owners: Vec<String>,
}

impl Default for IMessageConfig {
    fn default() -> Self {
        Self { command: "imsg".into(), database: None, owners: Vec::new() }
    }
}

impl IMessageConfig {
    pub(super) fn owners(&self, zone: Tz) -> impl Iterator<Item = UserId> {
        self.owners.iter().filter_map(move |written| handle(written, zone))
    }

    pub(super) fn check(&self, source: &Source, zone: Tz) -> Result<(), Mistake> {
        let problem = "an owner is an Apple ID's email address, or a phone number with its country code, such as \
                       \"+1 415 555 0100\". Or leave this out and pair";
        let all_read = self.owners(zone).count() == self.owners.len();
        all_read.ok_or_else(|| source.mistake_at("imessage.owners", problem))
    }
}

/// A person as Messages spells them. A number with no country code could be a stranger's elsewhere, so only
/// Korea's 010 is understood, and only in Korea's time zone.
fn handle(written: &str, zone: Tz) -> Option<UserId> {
    // Contacts puts invisible direction marks around what is copied from it.
    let is_mark = |c| matches!(c, '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}');
    let written = written.replace(is_mark, "").trim().to_ascii_lowercase();
    if let Some((name, domain)) = written.split_once('@') {
        let is_address = !name.is_empty() && domain.contains('.') && !written.contains(char::is_whitespace);
        return is_address.then(|| UserId::new(&written));
    }
    let number = written.replace("(0)", "").replace(|c: char| c.is_whitespace() || "-‑–.()".contains(c), "");
    let in_korea = || number.strip_prefix("010").filter(|rest| zone == Tz::Asia__Seoul && rest.len() == 8);
    let digits = match number.strip_prefix("+82010").or_else(in_korea) {
        Some(mobile) => format!("8210{mobile}"),
        None => number.strip_prefix('+')?.to_owned(),
    };
    let is_number = (8..=15).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| UserId::new(format!("+{digits}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_owner_is_read_as_people_write_them() {
        for (written, read) in [
            ("010-1234-5678", "+821012345678"),
            ("+82 010 1234 5678", "+821012345678"),
            ("\u{202D}+1 (415) 555‑0100\u{202C}", "+14155550100"),
            ("+44 (0)7700 900123", "+447700900123"),
            (" Orla@Example.com ", "orla@example.com"),
        ] {
            assert_eq!(handle(written, Tz::Asia__Seoul), Some(UserId::new(read)), "{written}");
        }
        for written in ["010-1234-5678", "(415) 555-0100", "Orla", "@orla", "+1 415 CALL NOW", "+1", ""] {
            assert_eq!(handle(written, Tz::Africa__Cairo), None, "{written}");
        }
    }
}
