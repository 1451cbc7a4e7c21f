//! What the owner says about a brain dump: that one is coming, that a word was misheard, that an item is misfiled.

use super::follow_up::{WORDS, take_numbers};
use crate::sorting::Kind;
use crate::when::words::strip_opening;

/// A name or a term, and not a sentence.
const MOST_WORDS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Revision {
    Replace { wrong: String, right: String },
    Refile { number: usize, kind: Kind },
}

/// What follows an opening "brain dump" or "메모".
pub fn announced_dump(text: &str) -> Option<&str> {
    let rest = WORDS
        .dump
        .iter()
        .filter_map(|cue| strip_opening(text, cue))
        .filter(|rest| !rest.starts_with(char::is_alphanumeric));
    Some(
        rest.min_by_key(|rest| rest.len())?
            .trim_start_matches(|letter: char| letter.is_whitespace() || ",.:;!-".contains(letter)),
    )
    .filter(|rest| !rest.is_empty())
}

/// "Not Dohun, Doyun", "도훈 아니고 도윤", "3 is an idea", "3번은 아이디어야".
pub fn revision(text: &str) -> Option<Revision> {
    let spaced = text.trim().trim_end_matches(['.', '!']).replace(',', " , ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    if words.len() > 12 {
        return None;
    }
    refile(&words).or_else(|| replace(&words))
}

fn is(word: &str, list: &[String]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn refile(words: &[&str]) -> Option<Revision> {
    let (numbers, rest) = take_numbers(words);
    let [number] = numbers[..] else { return None };
    let named: String =
        rest.iter().filter(|word| !is(word, &WORDS.refiling)).map(|word| word.to_lowercase()).collect();
    let means = |name: &String| {
        named.strip_prefix(name).is_some_and(|ending| ending.is_empty() || is(ending, &WORDS.endings))
    };
    WORDS
        .kinds
        .iter()
        .find(|(_, names)| names.iter().any(means))
        .map(|(kind, _)| Revision::Refile { number, kind: *kind })
}

fn replace(words: &[&str]) -> Option<Revision> {
    let start = words.iter().position(|word| !is(word, &WORDS.correcting))?;
    let words = &words[start..];
    let position = |list: &[String]| words.iter().position(|word| is(word, list));
    let (wrong, right) = match (position(&WORDS.rather), position(&WORDS.not)) {
        (Some(at), _) => (&words[..at], &words[at + 1..]),
        (None, Some(0)) => {
            let at = position(&WORDS.correcting).unwrap_or(2.min(words.len()));
            (&words[1..at], &words[at..])
        }
        (None, Some(at)) => (&words[at + 1..], &words[..at]),
        (None, None) => return None,
    };
    let phrase = |words: &[&str], endings: &[String]| {
        let kept: Vec<&str> = words.iter().copied().filter(|word| !is(word, &WORDS.correcting)).collect();
        let phrase = (1..=MOST_WORDS).contains(&kept.len()).then(|| kept.join(" "))?;
        let bare = endings
            .iter()
            .filter_map(|ending| phrase.strip_suffix(ending))
            .filter(|bare| bare.chars().count() > 1);
        Some(bare.min_by_key(|bare| bare.len()).unwrap_or(&phrase).trim().to_owned())
    };
    Some(Revision::Replace { wrong: phrase(wrong, &WORDS.subjects)?, right: phrase(right, &WORDS.endings)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_correction_reads_in_each_way_that_it_is_said() {
        let doyun = Revision::Replace { wrong: "Dohun".into(), right: "Doyun".into() };
        for text in
            ["Not Dohun, Doyun.", "not Dohun but Doyun", "No, it's Doyun, not Dohun", "not Dohun Doyun"]
        {
            assert_eq!(revision(text).as_ref(), Some(&doyun), "{text}");
        }
        let doyun = Revision::Replace { wrong: "도훈".into(), right: "도윤".into() };
        for text in ["도훈 아니고 도윤", "아니 도훈이 아니라 도윤이야.", "도훈 말고 도윤"]
        {
            assert_eq!(revision(text).as_ref(), Some(&doyun), "{text}");
        }
        for text in ["not now", "I am not going to the office on Friday after all", "not", "아니고"] {
            assert_eq!(revision(text), None, "{text}");
        }
    }

    #[test]
    fn an_item_is_refiled_by_its_number() {
        for text in ["3 is an idea", "make 3 an idea", "3번은 아이디어야", "3번 아이디어로 바꿔줘"]
        {
            assert_eq!(revision(text), Some(Revision::Refile { number: 3, kind: Kind::Idea }), "{text}");
        }
        assert_eq!(revision("2번은 할 일"), Some(Revision::Refile { number: 2, kind: Kind::Task }));
        assert_eq!(revision("3 ideas came up"), None);
    }

    #[test]
    fn only_an_opening_word_announces_a_dump() {
        assert_eq!(announced_dump("Brain dump. Buy milk"), Some("Buy milk"));
        assert_eq!(announced_dump("메모, 우유 사기"), Some("우유 사기"));
        assert_eq!(announced_dump("메모리 사용량 알려줘"), None);
    }
}
