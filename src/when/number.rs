//! Numbers and lengths of time, in digits and in English and Korean words.

use super::lexicon::WORDS as W;
use super::said::Unit;
use super::words::skip_space;

/// A value, and the text that follows it.
pub type Read<'a, T> = Option<(T, &'a str)>;

/// One to four digits.
pub fn digits(text: &str) -> Read<'_, i32> {
    let text = skip_space(text);
    let length = text.bytes().take(5).take_while(u8::is_ascii_digit).count();
    let (number, rest) = text.split_at(length);
    Some((number.parse().ok().filter(|_| length < 5)?, rest))
}

/// Digits, English words or native Korean ones (열두).
pub fn number(text: &str) -> Read<'_, i32> {
    digits(text).or_else(|| {
        let (tens, rest) = W.numbers.take(text)?;
        let takes_ones = tens % 10 == 0 && (tens > 10 || !is_english(text));
        match W.numbers.take(skip_hyphen(rest)) {
            Some((ones @ 1..=9, rest)) if takes_ones => Some((tens + ones, rest)),
            _ => Some((tens, rest)),
        }
    })
}

/// A number before a Korean counter that takes digits or Sino-Korean numerals (이십오 분).
pub fn counted<'a>(text: &'a str, counter: impl Fn(&'a str) -> Option<&'a str>) -> Read<'a, i32> {
    if let Some((value, rest)) = digits(text) {
        return Some((value, counter(rest)?));
    }
    // 일 is a numeral and a counter, so each length of numeral is tried and the longest that fits wins.
    let (mut value, mut rest, mut found) = (0, text, None);
    while let Some((digit, after)) = W.sino_numbers.take(rest) {
        value = match (value, digit) {
            (0, _) => digit,
            (2..=9, 10) => value * 10,
            (10.., 1..=9) if value % 10 == 0 => value + digit,
            _ => break,
        };
        rest = after;
        found = counter(rest).map(|rest| (value, rest)).or(found);
    }
    found
}

/// "18th", "eighteenth" or "twenty-first".
pub fn ordinal(text: &str) -> Read<'_, i32> {
    if let Some((value, rest)) = digits(text) {
        return Some((value, W.ordinal_marks.take(rest).filter(|_| !rest.starts_with(' '))?));
    }
    let (tens, rest) = W.numbers.take(text).filter(|(tens, _)| matches!(tens, 20 | 30)).unwrap_or((0, text));
    W.ordinals.take(skip_hyphen(rest)).map(|(ones, rest)| (tens + ones, rest))
}

/// "90 minutes", "an hour and a half", "1년 6개월" or "이틀". Anything under a day comes back in seconds.
pub fn length(text: &str) -> Read<'_, (i32, Unit)> {
    let (first, rest) = simple_length(text)?;
    let Some(((short, unit), after)) = simple_length(W.and.skip(rest)) else { return Some((first, rest)) };
    let long = match (first, unit) {
        ((seconds, Unit::Second), Unit::Second) => seconds,
        ((weeks, Unit::Week), Unit::Day) => weeks * 7,
        ((years, Unit::Year), Unit::Month) => years * 12,
        _ => 0,
    };
    Some(if short < long { ((long + short, unit), after) } else { (first, rest) })
}

fn simple_length(text: &str) -> Read<'_, (i32, Unit)> {
    if let Some((minutes, rest)) = W.minutes.take(text) {
        return Some(((minutes * 60, Unit::Second), rest));
    }
    if let Some((days, rest)) = W.day_counts.take(text) {
        return Some(((days, Unit::Day), rest));
    }
    let (count, rest) = number(text)
        .or_else(|| Some((1, W.one.take(text)?)))
        .or_else(|| counted(text, |rest| W.units.take(rest).map(|_| rest)))?;
    let half_before = W.half.take(rest).or_else(|| rest.strip_prefix(".5"));
    let (unit, rest) = W.units.take(half_before.unwrap_or(rest))?;
    // A native numeral before 분 counts people, and before 일 it is no numeral at all (한 일).
    if !is_english(text) && W.numbers.take(text).is_some() && matches!(unit, Unit::Minute | Unit::Day) {
        return None;
    }
    let half_after = W.half.take(rest);
    let halves = count * 2 + i32::from(half_before.or(half_after).is_some());
    let length = match unit {
        Unit::Minute => (halves * 30, Unit::Second),
        Unit::Hour => (halves * 1800, Unit::Second),
        _ if halves % 2 == 1 => return None,
        _ => (count, unit),
    };
    Some((length, half_after.unwrap_or(rest)))
}

fn skip_hyphen(text: &str) -> &str {
    text.strip_prefix('-').unwrap_or(text)
}

pub fn is_english(text: &str) -> bool {
    skip_space(text).starts_with(|c: char| c.is_ascii_alphabetic())
}
