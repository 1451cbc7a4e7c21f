//! The words of `/routine`: which routine or section, and on or off.

use super::follow_up::WORDS;
use crate::when::words::strip_opening;

/// Its name in the config, and what follows it.
pub fn named_routine(text: &str) -> Option<(&'static str, &str)> {
    let said =
        WORDS.routines.iter().flat_map(|(name, ways)| ways.iter().map(move |way| (name.as_str(), way)));
    let found = said.filter_map(|(name, way)| Some((name, strip_opening(text, way)?)));
    // A Korean name may have a particle on it.
    found
        .min_by_key(|(_, rest)| rest.len())
        .map(|(name, rest)| (name, rest.trim_start_matches(|letter: char| !letter.is_whitespace()).trim()))
}

pub fn switch(text: &str) -> Option<bool> {
    let is_in = |list: &[String]| list.iter().any(|word| word.eq_ignore_ascii_case(text));
    is_in(&WORDS.on).then_some(true).or(is_in(&WORDS.off).then_some(false))
}

/// Whether a time says am or pm, in any way.
pub fn says_half_of_day(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut hours = text
        .split(|letter: char| !letter.is_ascii_digit() && letter != ':')
        .filter_map(|time| time.split(':').next());
    WORDS.halves.iter().any(|word| text.contains(word))
        || hours.any(|hour| {
            hour.starts_with('0')
                || hour
                    .parse()
                    .is_ok_and(|hour: u8| (13..24).contains(&hour) && !text.contains(&format!("{hour}분")))
        })
}
