//! Turns text into search terms. Korean glues particles onto words and spaces them loosely, so Hangul becomes
//! overlapping pairs of syllables, across spaces too. Other words stay whole, and FTS5 stems them.

use std::collections::HashSet;
use std::sync::LazyLock;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

static TOO_COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("../../config/words/too-common.txt").lines();
    lines.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
});

pub fn is_too_common(word: &str) -> bool {
    TOO_COMMON.contains(word)
}

/// Hangul, kana and Han characters.
pub fn is_syllable(letter: char) -> bool {
    matches!(letter, '가'..='힣' | '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}')
}

/// In lower case and compatibility form. Whole pages go through this, so most lines skip Unicode's tables.
pub fn folded(text: &str) -> String {
    let fold = |line: &str| -> String {
        let unusual = line.chars().filter(|letter| !matches!(letter, '\0'..='\x7f' | '·' | '가'..='힣'));
        let unusual: Vec<char> = unusual.collect();
        if is_nfkc_quick(unusual.iter().copied()) == IsNormalized::Yes
            && unusual.iter().all(|letter| letter.to_lowercase().eq([*letter]))
        {
            line.to_ascii_lowercase()
        } else {
            line.nfkc().flat_map(char::to_lowercase).collect()
        }
    };
    text.split_inclusive('\n').map(fold).collect()
}

/// The words of `text`, cut again where the script changes, so that `Notion에` holds `notion`.
fn words(text: &str) -> Vec<Vec<char>> {
    let letters: Vec<char> = folded(text).chars().collect();
    let runs = letters
        .chunk_by(|a, b| a.is_alphanumeric() == b.is_alphanumeric() && is_syllable(*a) == is_syllable(*b));
    runs.filter(|run| run[0].is_alphanumeric()).map(<[char]>::to_vec).collect()
}

fn terms<'a>(words: impl Iterator<Item = &'a Vec<char>>) -> Vec<String> {
    let (mut terms, mut syllable_before) = (Vec::new(), None);
    for word in words {
        if !is_syllable(word[0]) {
            terms.push(word.iter().collect());
            syllable_before = None;
            continue;
        }
        terms.extend(syllable_before.map(|before| String::from_iter([before, word[0]])));
        // A one-syllable noun with its particle, such as `차를`, is found by its first syllable.
        if word.len() <= 2 {
            terms.push(word[0].to_string());
        }
        terms.extend(word.windows(2).map(String::from_iter));
        syllable_before = word.last().copied();
    }
    terms
}

pub fn of(text: &str) -> Vec<String> {
    terms(words(text).iter())
}

#[derive(Debug)]
pub struct Query {
    /// A passage must hold one of these, which open the query's words, so that a shared particle is no match.
    pub anchors: Vec<String>,
    /// These rank it. The anchors are among them.
    pub terms: Vec<String>,
}

pub fn to_query(text: &str) -> Query {
    let all = words(text);
    let telling: Vec<&Vec<char>> =
        all.iter().filter(|word| !TOO_COMMON.contains(&*String::from_iter(*word))).collect();
    let words = if telling.is_empty() { all.iter().collect() } else { telling };
    let mut anchors = Vec::new();
    for word in &words {
        match word[..] {
            [first, second] if is_syllable(first) && TOO_COMMON.contains(&*second.to_string()) => {
                anchors.extend([first.to_string(), String::from_iter([first, second])]);
            }
            [first, _, ..] if is_syllable(first) => {
                // All but a long word's last pair, which is likely its particle or ending.
                anchors.extend(word.windows(2).take((word.len() - 2).max(1)).map(String::from_iter));
            }
            _ => anchors.push(String::from_iter(*word)),
        }
    }
    let mut terms = terms(words.into_iter());
    for list in [&mut anchors, &mut terms] {
        list.sort();
        list.dedup();
    }
    Query { anchors, terms }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_quickly_gives_what_the_tables_would() {
        let pieces = [
            "A", "e", "가", "·", "\n", "É", "\u{301}", "\u{323}", "\u{11a8}", "Ａ", "…", "“", "🙂", "ǅ", "ㄱ",
        ];
        for number in 0..pieces.len().pow(3) {
            let text =
                [0, 1, 2].map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]).concat();
            assert_eq!(
                folded(&text),
                text.nfkc().flat_map(char::to_lowercase).collect::<String>(),
                "{text:?}"
            );
        }
    }
}
