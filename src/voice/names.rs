//! Finds the owner's names that a text nearly has, so that only those prime a second decoding.
//!
//! Priming every note with every name is slower, and changes words that have nothing to do with them.

use unicode_normalization::UnicodeNormalization;

/// How alike two spellings must be, from 0 to 1.
const LIKENESS: f64 = 0.65;

pub fn nearly_in<'a>(text: &str, names: &'a [String]) -> Vec<&'a str> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let plain = |name: &&str| {
        name.len() <= 60 && name.contains(char::is_alphanumeric) && !name.contains(char::is_control)
    };
    let nearly = |name: &&str| {
        let wanted = sounds(name);
        let mut runs = (1..=name.split_whitespace().count() + 1).flat_map(|length| words.windows(length));
        runs.any(|run| {
            let mut heard = sounds(&run.concat());
            // In Korean a particle follows without a space.
            if !name.is_ascii() {
                heard.truncate(wanted.len());
            }
            strsim::generic_levenshtein(&wanted, &heard) as f64 <= (1.0 - LIKENESS) * wanted.len() as f64
        })
    };
    let is_absent = |name: &&str| !text.contains(name);
    names.iter().map(|name| name.trim()).filter(plain).filter(is_absent).filter(nearly).collect()
}

/// Whether priming put one of the names in and left the rest much as it was.
pub fn is_respelling(before: &str, after: &str, names: &[&str]) -> bool {
    let gained: usize = names.iter().map(|name| after.matches(name).count() * name.chars().count()).sum();
    gained > 0 && strsim::levenshtein(before, after) <= gained + before.chars().count() / 10
}

/// Letters, with Hangul taken apart, and without the differences that are seldom heard.
fn sounds(text: &str) -> Vec<char> {
    let fold = |letter| match letter {
        'c' | 'q' => 'k',
        'y' => 'i',
        'z' => 's',
        'ᅢ' => 'ᅦ',
        other => other,
    };
    let mut sounds: Vec<char> = text.to_lowercase().nfd().filter(|c| c.is_alphanumeric()).map(fold).collect();
    sounds.dedup();
    sounds
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missed(text: &str) -> String {
        nearly_in(text, &["Katelynn", "도윤", "트렌드랩", "\0", "--"].map(String::from)).join(", ")
    }

    #[test]
    fn a_name_is_missed_when_something_like_it_was_written() {
        assert_eq!(missed(" Ask Caitlin, please."), "Katelynn");
        assert_eq!(missed(" 도연이한테 트랜드 랩은 언제냐고 물어봐."), "도윤, 트렌드랩");
    }

    #[test]
    fn a_name_that_was_written_or_is_unlike_anything_is_not() {
        assert_eq!(missed(" Ask Katelynn."), "");
        assert_eq!(missed(" Call Kate. 도서관에 가요 ..."), "");
    }

    #[test]
    fn priming_may_respell_a_name_but_not_drop_a_sentence() {
        let accepted = |after| is_respelling("Ask Caitlin first. Then pay the bill.", after, &["Katelynn"]);
        assert!(accepted("Ask Katelynn first, then pay the bill."));
        assert!(!accepted("Ask Katelynn first."));
        assert!(!accepted("Ask Caitlyn first. Then pay the bill."));
    }
}
