//! Finds passwords, codes, card numbers and keys, by their shape or by the words that introduce them.

use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

pub const MASK: &str = "••••";
/// How many words may stand between "password" and the password.
const REACH: usize = 9;

#[derive(Default, Deserialize)]
struct Words {
    passwords: Vec<String>,
    codes: Vec<String>,
    keys: Vec<String>,
    prefixes: Vec<String>,
    links: Vec<String>,
    equals: Vec<String>,
    grammar: Vec<String>,
    remarks: Vec<String>,
    copulas: Vec<String>,
    digits: Vec<String>,
    korean_digits: String,
    units: Vec<String>,
}

// The tests below fail if the file doesn't parse.
static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/words/secrets.toml")).unwrap_or_default());

#[derive(Clone, Copy, PartialEq)]
enum Named {
    Password,
    Code,
    Key,
}

/// A run of one script with no space in it, less the punctuation around it.
#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    start: usize,
}

impl Word<'_> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn is_in(&self, list: &[String]) -> bool {
        list.iter().any(|known| known.eq_ignore_ascii_case(self.text))
    }

    fn digits(&self) -> usize {
        self.text.bytes().filter(u8::is_ascii_digit).count()
    }

    fn is_number(&self) -> bool {
        self.digits() > 0 && self.text.bytes().all(|byte| byte.is_ascii_digit() || b"-*#".contains(&byte))
    }

    /// Letters with digits or signs among them, as no ordinary word has.
    fn is_mixed(&self) -> bool {
        let is_odd = |byte: u8| byte.is_ascii_digit() || b"!#$%^&*".contains(&byte);
        self.text.bytes().any(|byte| byte.is_ascii_alphabetic())
            && self.text.trim_end_matches('!').bytes().any(is_odd)
            && !self.text.starts_with("//")
    }
}

/// The secrets in `text`, as they are written there.
pub fn find(text: &str) -> Vec<String> {
    let (words, lower) = (words(text), text.to_ascii_lowercase());
    let mut found: Vec<Range<usize>> = private_key(text).into_iter().collect();
    found.extend(text.match_indices("://").filter_map(|(at, _)| in_address(text, at + 3)));
    found.extend((0..words.len()).filter_map(|at| by_shape(text, &words[at..])));
    let names = [(Named::Password, &WORDS.passwords), (Named::Code, &WORDS.codes), (Named::Key, &WORDS.keys)];
    for (named, name) in names.iter().flat_map(|(named, list)| list.iter().map(move |name| (*named, name))) {
        for (start, _) in lower.match_indices(name.as_str()) {
            let (end, is_letter) = (start + name.len(), |letter: char| letter.is_ascii_alphabetic());
            if name.is_ascii() && (lower[..start].ends_with(is_letter) || lower[end..].starts_with(is_letter))
            {
                continue;
            }
            let before = &words[..words.partition_point(|word| word.end() <= start)];
            found.extend(after_name(text, end, named).or_else(|| before_name(before, named)));
        }
    }
    found.into_iter().map(|range| text[range].to_owned()).collect()
}

/// `text` with each of `secrets` masked, wherever it is not part of a longer word or number.
pub fn mask(text: &str, secrets: &[String]) -> String {
    let mut longest_first: Vec<&String> = secrets.iter().filter(|secret| !secret.is_empty()).collect();
    longest_first.sort_by_key(|secret| (std::cmp::Reverse(secret.len()), *secret));
    longest_first.dedup();
    longest_first.into_iter().fold(text.to_owned(), |text, secret| {
        let (mut masked, mut from) = (String::new(), 0);
        for (start, _) in text.match_indices(secret.as_str()) {
            let (end, goes_on) = (start + secret.len(), |letter: char| letter.is_ascii_alphanumeric());
            let is_part = text[..start].ends_with(goes_on) || text[end..].starts_with(goes_on);
            if !is_part || !secret.is_ascii() {
                masked.extend([&text[from..start], MASK]);
                from = end;
            }
        }
        masked + &text[from..]
    })
}

fn words(text: &str) -> Vec<Word<'_>> {
    let class = |letter: char| match letter {
        ':' | '=' => 0,
        _ if letter.is_whitespace() || "\"“”‘’`()[]<>,".contains(letter) => 1,
        _ if letter.is_ascii() => 2,
        _ => 3,
    };
    let letters: Vec<(usize, char)> = text.char_indices().collect();
    let runs = letters.chunk_by(|a, b| class(a.1) == class(b.1)).filter(|run| class(run[0].1) != 1);
    runs.filter_map(|run| {
        let (last, letter) = run.last()?;
        let whole = &text[run[0].0..last + letter.len_utf8()];
        let opened = whole.trim_start_matches('\'');
        let start = run[0].0 + whole.len() - opened.len();
        Some(Word { text: opened.trim_end_matches(['.', '?', ';', '\'']), start })
    })
    .filter(|word| !word.text.is_empty())
    .collect()
}

fn private_key(text: &str) -> Option<Range<usize>> {
    const EDGE: &str = "PRIVATE KEY-----";
    let start = text.find(EDGE)? + EDGE.len();
    let body = text[start..].split("-----END").next()?;
    let start = start + body.len() - body.trim_start().len();
    Some(start..start + body.trim().len())
}

/// The password in `scheme://user:password@host`.
fn in_address(text: &str, from: usize) -> Option<Range<usize>> {
    let (login, _) = text[from..].split(['/', ' ', '\n']).next()?.rsplit_once('@')?;
    Some(from + login.find(':')? + 1..from + login.len())
}

fn by_shape(text: &str, words: &[Word<'_>]) -> Option<Range<usize>> {
    let first = words.first()?;
    let has = |kind: fn(&u8) -> bool| first.text.bytes().filter(kind).count() >= 3;
    let is_random = first.text.len() >= 32
        && !first.text.contains('/')
        && [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase].into_iter().all(has);
    let is_issued = first.text.len() >= 16 && WORDS.prefixes.iter().any(|it| first.text.starts_with(it));
    if is_random || is_issued {
        return Some(first.start..first.end());
    }
    // A card's number may be followed by its date.
    (1..=number_at(text, words).min(19)).rev().find_map(|count| {
        let range = first.start..words[count - 1].end();
        let groups: Vec<usize> = text[range.clone()].split([' ', '-']).map(str::len).collect();
        let is_card = groups == [4, 4, 4, 4] || (groups[0] >= 4 && passes_luhn(&text[range.clone()]));
        (is_card || (count == 1 && groups == [6, 7])).then_some(range)
    })
}

fn passes_luhn(number: &str) -> bool {
    let digits: Vec<u32> = number.chars().rev().filter_map(|digit| digit.to_digit(10)).take(20).collect();
    let weigh =
        |(place, digit): (usize, &u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
    (15..=19).contains(&digits.len())
        && number.starts_with(['2', '3', '4', '5', '6', '9'])
        && digits.iter().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

/// How many of `words` are one number, which may be dictated digit by digit.
fn number_at(text: &str, words: &[Word<'_>]) -> usize {
    let is_spoken = |word: &Word<'_>| {
        word.is_in(&WORDS.digits) || word.text.chars().all(|letter| WORDS.korean_digits.contains(letter))
    };
    let Some(first) = words.first() else { return 0 };
    let goes_on = |(at, word): &(usize, &Word<'_>)| {
        let gap = at.checked_sub(1).map_or(" ", |before| &text[words[before].end()..word.start]);
        matches!(gap, " " | ", ") && if first.is_number() { word.is_number() } else { is_spoken(word) }
    };
    words.iter().enumerate().take(24).take_while(goes_on).count()
}

/// "482913 is your code".
fn before_name(before: &[Word<'_>], named: Named) -> Option<Range<usize>> {
    let near = &before[before.len().saturating_sub(5)..];
    let [value, _] = near.array_windows().rfind(|[value, link]| {
        let is_linked = link.text == "is" || (link.start == value.end() && matches!(link.text, "이" | "가"));
        is_linked && value.text.len() >= 4 && (value.is_number() || value.is_mixed())
    })?;
    (named != Named::Key).then(|| value.start..value.end())
}

fn after_name(text: &str, from: usize, named: Named) -> Option<Range<usize>> {
    let tail = &text[from..text.floor_char_boundary(from + 4096)];
    let words = words(tail);
    let found = (0..words.len().min(REACH)).find_map(|at| {
        let (word, link) = (words[at], at.checked_sub(1).map(|before| words[before]));
        let is_linked = link.is_none_or(|link| link.is_in(&WORDS.links));
        let between = &tail[..word.start];
        if !is_linked && (between.contains(". ") || between.contains('\n')) {
            return None;
        }
        let is_whole = |word: Word<'_>| {
            // A sign such as `=` may be part of it.
            let rest = tail[word.start..].split(|letter: char| !letter.is_ascii_graphic()).next()?;
            Some(
                word.start
                    ..word.start + rest.trim_end_matches(['.', ',', '?', '"', '\'', ')', ']', '`']).len(),
            )
        };
        match named {
            Named::Key if word.text.len() >= 12 && word.digits() > 1 && !word.text.contains("//") => {
                is_whole(word)
            }
            Named::Key => None,
            _ if word.is_mixed() && word.text.len() >= if is_linked { 4 } else { 7 } => is_whole(word),
            _ => code_at(tail, &words[at..])
                .filter(|_| {
                    is_linked
                        || (at <= 3 && !between.is_ascii())
                        || link.is_some_and(|it| at == 1 && it.text == "number")
                })
                .or_else(|| {
                    phrase_at(tail, link?, &words[at..]).filter(|_| named == Named::Password && at <= 5)
                }),
        }
    })?;
    Some(from + found.start..from + found.end)
}

fn code_at(text: &str, words: &[Word<'_>]) -> Option<Range<usize>> {
    let (first, count) = (words.first()?, number_at(text, words));
    let Some(last) = count.checked_sub(1).map(|last| words[last]) else {
        let said = without_copula(first.text)?;
        let is_digits = said.chars().count() >= 4 && said.chars().all(|it| WORDS.korean_digits.contains(it));
        return is_digits.then(|| first.start..first.start + said.len());
    };
    let length = |word: &Word<'_>| if word.is_in(&WORDS.digits) { 1 } else { word.text.chars().count() };
    let is_amount = words.get(count).is_some_and(|next| {
        WORDS.units.iter().any(|unit| next.text.starts_with(unit)) && without_copula(next.text) != Some("")
    });
    let is_date = chrono::NaiveDate::parse_from_str(first.text, "%F").is_ok_and(|_| first.text.len() == 10);
    (words[..count].iter().map(length).sum::<usize>() >= 3 && !is_amount && !is_date)
        .then(|| first.start..last.end())
}

/// A password of plain words.
fn phrase_at(text: &str, link: Word<'_>, words: &[Word<'_>]) -> Option<Range<usize>> {
    let first = words.first()?;
    let is_topic = matches!(link.text, "은" | "는");
    if !first.text.is_ascii() {
        let said = without_copula(first.text).or((link.text == ":").then_some(first.text))?;
        let is_remark = said.chars().count() < 2 || WORDS.remarks.iter().any(|it| said.starts_with(it));
        return (!is_remark && (is_topic || link.text == ":")).then(|| first.start..first.start + said.len());
    }
    if first.is_number() {
        return None;
    }
    let is_quoted = link.is_in(&WORDS.links) && text[..first.start].ends_with(['"', '“', '\'', '`']);
    let goes_on = |(at, word): &(usize, &Word<'_>)| {
        let is_next = at.checked_sub(1).is_none_or(|before| &text[words[before].end()..word.start] == " ");
        is_next && word.text.is_ascii() && !word.is_in(&WORDS.grammar) && !word.is_in(&WORDS.links)
    };
    let phrase = &words[..words.iter().enumerate().take(8).take_while(goes_on).count()];
    let is_remark = |word: &Word<'_>| {
        word.is_in(&WORDS.remarks) || word.text.ends_with("ing") || word.text.ends_with("ed")
    };
    let is_secret = is_quoted || ((is_topic || link.is_in(&WORDS.equals)) && !phrase.iter().all(is_remark));
    phrase
        .last()
        .filter(|last| is_secret && last.end() - first.start >= 3)
        .map(|last| first.start..last.end())
}

fn without_copula(word: &str) -> Option<&str> {
    WORDS.copulas.iter().find_map(|copula| word.strip_suffix(copula))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is between `«` and `»` is the secret.
    const MARKED: &[&str] = &[
        "The wifi password is «tangerine42», by the way",
        "my password for the bank is «Blue$ky!»",
        "password: «correct horse battery staple»",
        "The guest password is «sunflower» and the desk is on level 3",
        "I changed my password to «otter2027».",
        "I changed the wifi password. It's «k9k9k9k9»",
        "My PIN is «4 8 2 1».",
        "the door code is «four eight two one»",
        "pin number «0042»",
        "«482913» is your verification code",
        "pay with «4111 1111 1111 1111» 12/29, cvv «737»",
        "카드 «5555-5555-5555-4444»로 결제",
        "export API_KEY=«a1b2c3d4e5f6g7h8»",
        "use «sk-made-up-0000000000000000» for staging",
        "the bot is 123456:«AAbbCCddEEffGGhh0011223344556677zz»",
        "postgres://app:«s3cret»@db.example/main",
        "-----BEGIN PRIVATE KEY-----\n«bWFkZQ\ndXA»\n-----END PRIVATE KEY-----",
        "현관 비밀번호는 «4821»이야",
        "와이파이 비번 «cafe1234!»임",
        "비번은 «일이삼사»야",
        "넷플릭스 비밀번호는 «파란하늘»이야",
        "인증번호 [«482913»] 입력해 주세요",
        "도어락 번호 바꿨어 «7391*»",
        "I need to change my password",
        "My password is wrong again",
        "The password is in the drawer",
        "password reset is tomorrow at 10:30",
        "Reset the password by 2027-04-12",
        "Pin the 2027 roadmap, the key point is the token budget of 200000",
        "비밀번호 바꿔야 돼",
        "비밀번호는 뭐야",
        "비밀번호는 2027년에 바꿨어",
        "call 010-1234-5678 about order 2027041200001",
        "https://docs.example/d/1aB2cD3eF4gH5iJ6kL7mN8oP9qR0sT1uV2wX/edit",
    ];

    #[test]
    fn just_the_secret_is_masked() {
        let wrong = MARKED.iter().filter_map(|marked| {
            let text = marked.replace(['«', '»'], "");
            let parts = marked.split(['«', '»']).enumerate();
            let wanted: String = parts.map(|(at, part)| if at % 2 == 1 { MASK } else { part }).collect();
            Some(mask(&text, &find(&text))).filter(|masked| *masked != wanted)
        });
        assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn no_splice_of_them_panics() {
        for (text, other) in MARKED.iter().zip(MARKED.iter().rev()) {
            for (at, _) in text.char_indices() {
                let spliced = format!("{}{other}", &text[..at]).replace(['«', '»'], "");
                assert!(find(&spliced).iter().all(|secret| spliced.contains(secret)));
            }
        }
    }
}
