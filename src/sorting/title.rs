//! Words an item for a list: "견적서 보내야 되고" becomes "견적서 보내기". When in doubt it changes nothing.

use super::Kind;
use super::cues::{Cue, LISTS, last_consonant};
use super::kind::{is_doing, label};
use super::word::{Word, after, before, core, words};

pub fn text(words: &[Word]) -> String {
    words.iter().map(|word| word.text).collect::<Vec<_>>().join(" ")
}

/// A clause without its lead-in and its label.
pub fn content(clause: &[Word]) -> String {
    let words = core(clause);
    text(label(words).map_or(words, |(_, rest)| core(rest)))
}

/// The title for some [`content`], or for what is left of it without its time.
pub fn title(kind: Kind, content: &str) -> String {
    let all = words(content);
    let title = match kind {
        Kind::Task => {
            let words = core(after(core(&all), Cue::TaskFrame));
            to_do(words).unwrap_or_else(|| text(words))
        }
        Kind::Note => text(&all),
        _ => {
            let words = after(&all, Cue::DecisionFrame);
            let short = before(words, Cue::Spent);
            text(if short.last().is_some_and(|word| word.ends(Cue::SpentAfter)) { short } else { words })
        }
    };
    capitalised(trim(if title.is_empty() { content } else { &title }))
}

/// `text` without closing punctuation, unless that is all it has.
pub fn trim(text: &str) -> &str {
    let last = text.rsplit(' ').next().unwrap_or(text).trim_end_matches('.');
    let trimmed = text.trim_end_matches([' ', ',', '.', ';', '…', '，', '。']);
    if trimmed.is_empty() || LISTS.abbreviations.has(last) { text } else { trimmed }
}

/// Only a plain word is capitalised: not "iPhone", nor an address.
fn capitalised(text: &str) -> String {
    let mut text = text.to_owned();
    let is_plain = text
        .split(' ')
        .next()
        .is_some_and(|word| word.chars().all(|c| c.is_ascii_lowercase() || matches!(c, '\'' | ',')));
    if let Some(first) = text.get_mut(..1).filter(|_| is_plain) {
        first.make_ascii_uppercase();
    }
    text
}

/// A Korean task with its verb as a noun.
fn to_do(words: &[Word]) -> Option<String> {
    let asked = before(words, Cue::RequestEnd);
    if asked.len() < words.len() {
        return requested(asked);
    }
    let (verb, rest) = match before(words, Cue::Must).split_last() {
        Some((verb, rest)) if verb.ends(Cue::MustEnding) => (stem(verb.bare.rsplit_once('야')?.0)?, rest),
        _ => {
            let (verb, rest) = words
                .split_last()
                .filter(|(verb, _)| is_doing(verb) && !verb.is(Cue::Must) || verb.bare == "하고")?;
            (verb.bare.strip_suffix('고')?.to_owned(), rest)
        }
    };
    let mut parts: Vec<_> = rest.iter().map(|word| word.text).collect();
    if let Some(object) = parts.last_mut() {
        let bare = object.strip_suffix(['은', '는', '을', '를']);
        *object = bare
            .filter(|noun| noun.chars().count() > 1 && !noun.ends_with(['에', '로', '서']))
            .unwrap_or(object);
    }
    let verb = format!("{verb}기");
    parts.push(&verb);
    Some(parts.join(" "))
}

/// What was asked for before 알려줘: "초안 쓰라고" is "초안 쓰기".
pub fn requested(words: &[Word]) -> Option<String> {
    let (verb, rest) = words.split_last()?;
    let stem =
        verb.bare.strip_suffix("라고").filter(|stem| !stem.is_empty() && !stem.ends_with(['이', '달', '거']));
    let verb = stem.map_or(verb.text.to_owned(), |stem| {
        let plain = stem.strip_suffix('으').filter(|plain| plain.ends_with(|c| last_consonant(c) != 0));
        format!("{}기", plain.unwrap_or(stem))
    });
    Some(format!("{} {verb}", text(rest)).trim_start().to_owned())
}

/// A verb's stem from its form before 야: 먹어 is 먹, 챙겨 is 챙기, 바꿔 is 바꾸.
fn stem(form: &str) -> Option<String> {
    let irregular = LISTS.stems.iter().filter_map(|(ending, stem)| Some((form.strip_suffix(ending)?, stem)));
    if let Some((head, stem)) = irregular.min_by_key(|(head, _)| head.len()) {
        return (!stem.is_empty()).then(|| format!("{head}{stem}"));
    }
    let last =
        form.chars().next_back().filter(|c| crate::when::words::is_hangul(*c) && last_consonant(*c) == 0)?;
    let head = form.strip_suffix(last)?;
    if matches!(last, '아' | '어') && !head.is_empty() {
        return Some(head.to_owned());
    }
    // A syllable's code is its first consonant, then one of 21 vowels, then one of 28 last consonants.
    const VOWELS: &str = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ";
    let index = (u32::from(last) - u32::from('가')) / 28 % 21;
    let plain = match VOWELS.chars().nth(index as usize)? {
        'ㅕ' => 'ㅣ',
        'ㅘ' => 'ㅗ',
        'ㅝ' => 'ㅜ',
        same @ ('ㅏ' | 'ㅐ' | 'ㅔ') if last != '라' => same,
        _ => return None,
    };
    let plain = u32::try_from(VOWELS.chars().position(|vowel| vowel == plain)?).ok()?;
    Some(format!("{head}{}", char::from_u32(u32::from(last) - index * 28 + plain * 28)?))
}
