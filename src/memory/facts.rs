//! When two facts are the same, and when a newer one replaces an older one.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::{Page, terms};
use crate::sorting::bare_name;

#[derive(Deserialize)]
struct Written {
    subject: String,
    unless: String,
    only_one: BTreeMap<String, Vec<String>>,
}

struct Rules {
    unless: Regex,
    only_one: Vec<Regex>,
}

// The tests below fail if the file doesn't parse.
static RULES: LazyLock<Option<Rules>> = LazyLock::new(|| {
    let Written { subject, unless, only_one } =
        toml::from_str(include_str!("../../config/words/facts.toml")).ok()?;
    let whole = |ways: &Vec<String>| Regex::new(&format!("^(?:{subject})(?:{})$", ways.join("|"))).ok();
    Some(Rules {
        unless: Regex::new(&unless).ok()?,
        only_one: only_one.values().map(whole).collect::<Option<_>>()?,
    })
});

fn plain(text: &str) -> String {
    let text: String = text.nfc().flat_map(char::to_lowercase).collect();
    crate::when::single_spaced(&text.replace('’', "'")).trim_end_matches(['.', '!', '~', ' ']).to_owned()
}

/// Case, spacing and a full stop make no new fact. Other marks do: 1.5 is not 15.
pub fn is_repeat(one: &str, other: &str) -> bool {
    plain(one).replace(' ', "") == plain(other).replace(' ', "")
}

/// A quick look at a whole page. If it is false, no passage there is a repeat of `fact`.
pub(super) fn may_repeat(page: &str, fact: &str) -> bool {
    let letters = |text| {
        let mut text = terms::folded(text);
        text.retain(|letter| letter.is_ascii_alphanumeric() || terms::is_syllable(letter));
        text
    };
    letters(page).contains(&letters(fact))
}

/// Which of the things that there is only one of this fact gives, for the subject of `page`.
pub fn slot(page: &Page, text: &str) -> Option<usize> {
    let (rules, text) = (RULES.as_ref()?, plain(text));
    let said = match page {
        Page::Person(name) => {
            text.strip_prefix("my ").unwrap_or(&text).strip_prefix(&plain(bare_name(name)))?
        }
        _ => &text,
    };
    rules.only_one.iter().position(|ways| ways.is_match(said)).filter(|_| !rules.unless.is_match(said))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_statement_of_a_single_thing_replaces_another() {
        let own = |text| slot(&Page::Facts, text);
        for (old, new) in [
            ("I live in Seoul", "I moved to Busan."),
            ("나는 서울에 살아", "부산으로 이사했어"),
            ("The owner lives in Seoul", "이제 부산 해운대구에 살아요"),
            ("대전에 살아", "경기도 성남시로 이사했어"),
            ("I park on level 3", "My parking spot is B2 now"),
            ("I work at Heron Labs", "두루미전자로 이직했어"),
            ("my phone number is 010-0000-0000", "내 전화번호는 010-0000-0001"),
            ("I drive a Kia", "차를 아이오닉으로 바꿨어"),
        ] {
            assert!(own(old).is_some() && own(old) == own(new), "{old} / {new}");
        }
        for text in [
            "I used to live in Seoul",
            "I also work at the library",
            "I live in Seoul and have two cats",
            "I moved to a new team",
            "I work at 9",
            "I work at home on Fridays",
            "my phone is broken",
            "Tobin lives in Daegu",
            "동생은 대구에 살아",
            "동생은 대구로 이사했어",
            "전에 대전에 살아",
            "부산으로 이사할 거야",
            "주말에 양평에 살아",
            "내 차는 수리 중이야",
        ] {
            assert_eq!(own(text), None, "{text}");
        }
        let doyun = Page::Person("도윤".into());
        assert_eq!(slot(&doyun, "도윤 씨는 대구로 이사했대"), own("I live in Seoul"));
        assert_eq!(slot(&doyun, "도윤 씨 동생은 대구에 산대"), None);
    }

    #[test]
    fn a_repeat_may_differ_in_case_and_spacing_but_not_in_a_number() {
        assert!(is_repeat("주간 보고는 금요일.", "주간보고는 금요일") && is_repeat("No MILK", "no milk!"));
        assert!(may_repeat("- 주간 보고는\n  금요일.\n- It’s No MILK", "주간보고는 금요일"));
        assert!(may_repeat("- It’s No MILK", "it's no milk!") && !may_repeat("- no milk", "no eggs"));
        assert!(!is_repeat("the dose is 1.5 ml", "the dose is 15 ml"));
    }
}
