//! The smallest parts of a time phrase: a date, a weekday, a clock time, a distance, a repeat.

use super::lexicon::WORDS as W;
use super::number::{Read, counted, digits, is_english, length, number, ordinal};
use super::said::{Clock, Part, Said, Unit, WEEKEND, WORKDAYS};
use super::words::{Words, ends_word, skip_space};

/// How far a piece can be believed on its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Sure,
    /// It may be an ordinary word or number ("sat", "3일"), and needs a preposition or a neighbour.
    Weak,
    /// It is about time, in a way that can't be read.
    Unclear,
}
use Trust::{Sure, Unclear, Weak};

type Piece<'a> = Option<(Said, Trust, &'a str)>;

macro_rules! said {
    ($($slot:ident: $value:expr),*) => { Said { $($slot: Some($value),)* ..Said::default() } };
}

/// The longest piece that `text` starts with. `before` is what the phrase has said so far.
pub fn piece(text: &str, before: Said) -> Piece<'_> {
    let text = skip_space(text);
    let readers = [clock, relative, named, distance, repeat, numeric_date, english_date, korean_date, edge];
    let found = readers.iter().filter_map(|read| read(text)).chain(weekday_letter(text, before));
    found.min_by_key(|(_, _, rest)| rest.len())
}

/// Whether nothing follows that a number could be counting.
pub fn is_closed(rest: &str) -> bool {
    !is_english(rest) || W.closers.starts(rest)
}

fn trust_word(text: &str) -> Trust {
    if W.doubtful.starts(text) { Weak } else { Sure }
}

fn weekdays(text: &str) -> Read<'_, u8> {
    let single = W.weekdays.take(text).map(|(day, rest)| (1 << day, rest));
    (weekday_run(text, &W.dash).or(single))
        .or_else(|| Some((WEEKEND, W.weekend.take(text)?)))
        .or_else(|| Some((WORKDAYS, W.workdays.take(text)?)))
}

/// "Mon-Fri", "월~금".
fn weekday_run<'a>(text: &'a str, link: &Words) -> Read<'a, u8> {
    [&W.weekdays, &W.weekday_letters].into_iter().find_map(|names| {
        let (first, rest) = names.take(text)?;
        let (last, rest) = names.take(link.take(rest)?)?;
        let days = (first..=first + (last - first).rem_euclid(7)).fold(0, |days, day| days | 1 << (day % 7));
        Some((days, rest))
    })
}

/// 화 in "4/13(화)" or "매주 월수금". Alone, 일 is work.
fn weekday_letter(text: &str, before: Said) -> Piece<'_> {
    let (day, rest) = W.weekday_letters.take(text)?;
    let of_week = matches!(before.shift.or(before.every), Some((_, Unit::Week)));
    let fits = if day == 6 { before.weekdays == Some(1 << 5) } else { of_week };
    (fits || (rest.starts_with(')') && before.names_day())).then_some((said!(weekdays: 1 << day), Weak, rest))
}

/// Days and parts of days that have a name.
fn named(text: &str) -> Piece<'_> {
    if let Some((days, rest)) = W.days.take(text) {
        let is_short = W.doubtful.has(&text[..text.len() - rest.len()]);
        return Some((said!(offset: (days, Unit::Day)), if is_short { Weak } else { Sure }, rest));
    }
    for (words, days) in [(&W.tonight, 0), (&W.last_night, -1)] {
        if let Some(rest) = words.take(text) {
            return Some((said!(offset: (days, Unit::Day), part: Part::Night), Sure, rest));
        }
    }
    if let Some((days, rest)) = weekdays(text) {
        let trust = if days.count_ones() > 1 && (is_english(text) || days != WEEKEND) {
            Weak
        } else {
            trust_word(text)
        };
        return Some((said!(weekdays: days), trust, rest));
    }
    let (part, rest) = W.parts.take(text)?;
    let is_meal = matches!(part, Part::Midday | Part::Evening) && W.meals.starts(rest);
    (!is_meal).then_some((said!(part: part), Weak, rest))
}

/// "Next week", "지난 금요일", "this evening", "the past three days".
fn relative(text: &str) -> Piece<'_> {
    let whole =
        [(&W.shifted_weeks, Unit::Week), (&W.shifted_months, Unit::Month), (&W.shifted_years, Unit::Year)];
    if let Some(((by, rest), unit)) = whole.iter().find_map(|(table, unit)| Some((table.take(text)?, *unit)))
    {
        return Some((said!(shift: (by, unit)), Sure, rest));
    }
    if let Some(after) = W.recent.take(text) {
        let one = || {
            W.units
                .take(after)
                .filter(|_| W.shifts.take(text).is_none())
                .map(|(unit, rest)| ((1, unit), rest))
        };
        if let Some((length, rest)) = length(after).or_else(one) {
            return Some((said!(recent: length), Sure, rest));
        }
    }
    let (by, rest) = W.shifts.take(text)?;
    if let Some((days, rest)) = weekdays(rest) {
        let lean = match by {
            0 if W.coming.starts(text) => Said::default(),
            -1 | 0 => said!(lean: by),
            _ => said!(shift: (by, Unit::Week)),
        };
        let of_a_month =
            W.of.starts(rest) || W.leads.take(rest).is_some_and(|(_, rest)| W.months.take(rest).is_some());
        let trust = if by == -1 && of_a_month { Unclear } else { Sure };
        return Some((Said { weekdays: Some(days), ..lean }, trust, rest));
    }
    if let Some((unit, rest)) = W.units.take(rest).filter(|(unit, _)| *unit >= Unit::Week) {
        return Some((said!(shift: (by, unit)), Sure, rest));
    }
    if let Some((part, rest)) = W.parts.take(rest).filter(|_| by == 0) {
        return Some((said!(offset: (0, Unit::Day), part: part), Sure, rest));
    }
    let (date, _, rest) = english_date(rest).or_else(|| korean_date(rest))?;
    let is_date = is_closed(rest) && (date.month.is_some() || !is_english(text));
    is_date.then_some((Said { lean: Some(by.clamp(-1, 0)), ..date }, Sure, rest))
}

/// "In 30 minutes", "이틀 뒤", "two weeks ago", "a week from Friday".
fn distance(text: &str) -> Piece<'_> {
    let lead = W.ahead.take(text);
    let start = lead.unwrap_or(text);
    let ((count, unit), rest) = length(start).or_else(|| length(W.about.take(start)?))?;
    if let Some(rest) = W.ahead_after.take(W.about_after.skip(rest)).or_else(|| W.within_after.take(rest)) {
        return Some((said!(offset: (count, unit)), Sure, rest));
    }
    if let Some(after) = W.ago.take(rest) {
        // "10분 전에" is counted from some event, not from now.
        let trust = if unit == Unit::Second && !is_english(rest) { Unclear } else { Sure };
        return Some((said!(offset: (-count, unit), lean: -1), trust, after));
    }
    if let Some(rest) = W.before.take(rest).filter(|_| lead.is_none()) {
        return Some((Said::default(), Unclear, rest));
    }
    if let Some((day, _, rest)) = W.from.take(rest).and_then(named) {
        let days = [(Unit::Day, count), (Unit::Week, count * 7)].into_iter().find(|(of, _)| *of == unit);
        return Some((Said { plus: Some(days?.1), ..day }, Sure, rest));
    }
    lead.map(|_| (said!(offset: (count, unit)), Sure, rest))
}

/// "Every Monday", "Mondays", "매달", "30분마다".
fn repeat(text: &str) -> Piece<'_> {
    if let Some((unit, rest)) = W.repeats.take(text) {
        return Some((said!(every: (1, unit)), trust_word(text), rest));
    }
    let word = text.split(|c: char| !c.is_ascii_alphabetic()).next()?;
    if let Some((days, "")) = word.strip_suffix('s').filter(|day| day.len() > 5).and_then(weekdays) {
        return Some((said!(every: (1, Unit::Week), weekdays: days), Sure, &text[word.len()..]));
    }
    let lead = W.every.take(text);
    let what = lead.unwrap_or(text);
    let on_days = || weekday_run(what, &W.up_to).or_else(|| weekdays(what));
    let (said, rest) = (length(what).map(|(length, rest)| (said!(every: length), rest)))
        .or_else(|| on_days().map(|(days, rest)| (said!(every: (1, Unit::Week), weekdays: days), rest)))
        .or_else(|| W.parts.take(what).map(|(part, rest)| (said!(every: (1, Unit::Day), part: part), rest)))
        .or_else(|| W.units.take(what).map(|(unit, rest)| (said!(every: (1, unit)), rest)))
        .or_else(|| ordinal(what).map(|(day, rest)| (said!(every: (1, Unit::Month), day: day), rest)))
        .or_else(|| {
            english_date(what).map(|(date, _, rest)| (Said { every: Some((1, Unit::Year)), ..date }, rest))
        })?;
    let rest = if lead.is_some() { rest } else { W.every_after.take(rest)? };
    let counts_weekdays = said.day.is_some() && weekdays(rest).is_some();
    Some((said, if counts_weekdays { Unclear } else { Sure }, rest))
}

/// "The end of the month", "말", "early".
fn edge(text: &str) -> Piece<'_> {
    if let Some(rest) = W.end_of.take(text) {
        return match W.units.take(rest) {
            Some((Unit::Day, rest)) => Some((said!(end: true), Sure, rest)),
            Some((unit, rest)) => Some((said!(end: true, shift: (0, unit)), Sure, rest)),
            None => relative(rest)
                .or_else(|| named(rest))
                .or_else(|| english_date(rest))
                .map(|(of, _, rest)| (Said { end: Some(true), ..of }, Sure, rest)),
        };
    }
    let edges = [
        (&W.month_end, said!(end: true, day: -1), Sure),
        (&W.year_end, said!(end: true, month: 12), Weak),
        (&W.day_end, said!(end: true), Sure),
        (&W.end, said!(end: true), Weak),
        (&W.start, said!(end: false), Weak),
        (&W.start_of, said!(end: false), Weak),
    ];
    edges.into_iter().find_map(|(words, said, trust)| Some((said, trust, words.take(text)?)))
}

/// "2027-04-16", "2027.4.16", "4/16", "4/16/2027".
fn numeric_date(text: &str) -> Piece<'_> {
    let (first, rest) = digits(text)?;
    let mark =
        rest.chars().next().filter(|mark| matches!(mark, '/' | '.') || (first > 1900 && *mark == '-'))?;
    let next = |rest| digits(str::strip_prefix(rest, mark)?);
    let (second, rest) = next(rest)?;
    let before_hour = !is_english(rest) && (korean_clock(rest).is_some() || W.parts.take(rest).is_some());
    match next(rest) {
        Some((day, rest)) if first > 1900 => {
            let rest = rest.strip_prefix('t').filter(|time| digits(time).is_some()).unwrap_or(rest);
            Some((said!(year: first, month: second, day: day), Sure, rest))
        }
        // "4.16" is a number or a version, unless a weekday in brackets or a Korean hour follows.
        _ if mark == '.' && !rest.starts_with('(') && !before_hour => None,
        Some((year, rest)) => {
            let year = if year < 100 { year + 2000 } else { year };
            Some((said!(year: year, month: first, day: second), Sure, rest))
        }
        None if first > 31 || second > 99 => None,
        None => {
            let is_fraction = first < second && second <= 4 && !text.starts_with('0');
            Some((said!(month: first, day: second), if is_fraction { Weak } else { Sure }, rest))
        }
    }
}

/// "April 16", "16th of April 2028", "the 18th", "March".
fn english_date(text: &str) -> Piece<'_> {
    let day_of =
        |text| ordinal(text).or_else(|| digits(text).filter(|(day, _)| *day < 100 && clock(text).is_none()));
    let month_of = |text| {
        W.months.take(text).map(|(month, rest): (_, &str)| {
            (month, rest.strip_prefix('.').filter(|rest| digits(rest).is_some()).unwrap_or(rest))
        })
    };
    let (date, trust, rest) = if let Some((month, rest)) = month_of(text) {
        match day_of(W.the.skip(rest)).filter(|(_, rest)| !W.counted.starts(rest)) {
            Some((day, rest)) => (said!(month: month, day: day), Sure, rest),
            None => (said!(month: month), Weak, rest),
        }
    } else {
        let start = W.the.skip(text);
        let (day, rest) = day_of(start)?;
        match month_of(W.of.skip(rest)) {
            Some((month, after))
                if trust_word(rest) == Sure || is_closed(after) || ordinal(start).is_some() =>
            {
                (said!(month: month, day: day), Sure, after)
            }
            _ if weekdays(rest).is_some() => return ordinal(start).map(|_| (Said::default(), Unclear, rest)),
            _ => return ordinal(start).map(|_| (said!(day: day), Weak, rest)),
        }
    };
    let year = rest.strip_prefix(',').unwrap_or(rest);
    let short =
        || digits(skip_space(year).strip_prefix(['\'', '’'])?).map(|(year, rest)| (year + 2000, rest));
    match digits(year).or_else(short) {
        Some((year @ 1970..=2199, rest)) if ends_word(rest) => {
            Some((Said { year: Some(year), ..date }, Sure, rest))
        }
        _ => Some((date, trust, rest)),
    }
}

/// One of "2028년", "4월" and "16일".
fn korean_date(text: &str) -> Piece<'_> {
    let month = |text| counted(text, |rest| W.month_mark.take(rest));
    match counted(text, |rest| W.year_mark.take(rest)) {
        Some((year @ 1970.., rest)) => return Some((said!(year: year), Weak, rest)),
        Some((year @ 20..70, rest)) if month(rest).is_some() => {
            return Some((said!(year: year + 2000), Weak, rest));
        }
        _ => {}
    }
    if let Some((month, rest)) = month(text) {
        return Some((said!(month: month), Weak, rest));
    }
    counted(text, |rest| W.day_mark.take(rest)).map(|(day, rest)| (said!(day: day), Weak, rest))
}

fn clock(text: &str) -> Piece<'_> {
    for (words, hour) in [(&W.noon, 12), (&W.midnight, 24)] {
        if let Some(rest) = words.take(text) {
            return Some((said!(clock: Clock { hour, minute: 0, exact: true }), Sure, rest));
        }
    }
    let at = W.at.take(text);
    let start = at.unwrap_or(text);
    let ((hour, minute, trust), rest) = korean_clock(start).or_else(|| english_clock(start))?;
    let meridiem = W.am.take(rest).map(|rest| (0, rest)).or_else(|| Some((12, W.pm.take(rest)?)));
    let on_dial = (1..=12).contains(&hour);
    let (hour, exact, trust, rest) = match meridiem {
        Some((half, rest)) if on_dial => (hour % 12 + half, true, Sure, rest),
        Some((half, rest)) => (hour, true, if hour / 12 * 12 == half { Sure } else { Unclear }, rest),
        None => (hour, !on_dial || skip_space(start).starts_with('0'), trust, rest),
    };
    let valid = hour * 60 + minute <= 24 * 60 && minute < 60;
    let before_part = || {
        is_english(rest)
            && named(W.leads.take(rest).map_or(rest, |(_, rest)| rest))
                .is_some_and(|(next, ..)| next.part.is_some())
    };
    if trust == Weak && !(valid && (at.is_some() || before_part())) {
        return None;
    }
    // "Ten to five" is minus ten minutes, so that "pm" applies to the five.
    Some((said!(clock: Clock { hour, minute, exact }), if valid { trust } else { Unclear }, rest))
}

/// "세 시 반", "9시 30분", "3시 10분 전".
fn korean_clock(text: &str) -> Read<'_, (i32, i32, Trust)> {
    let (hour, after) = number(text).filter(|_| length(text).is_none())?;
    let rest = W.hour_mark.take(after)?;
    if let Some(after) =
        W.half.take(rest).filter(|after| ends_word(after) || super::mention::is_particle(after))
    {
        return Some(((hour, 30, Sure), after));
    }
    let bare = || digits(rest).filter(|(_, after)| !rest.starts_with(' ') && ends_word(after));
    Some(match counted(rest, |rest| W.minute_mark.take(rest)).or_else(bare) {
        Some((minute @ ..=20, rest)) if W.ago.starts(rest) && !W.through.starts(W.ago.skip(rest)) => {
            ((hour, -minute, Sure), W.ago.skip(rest))
        }
        Some((minute, rest)) => ((hour, minute, Sure), rest),
        None => ((hour, 0, Sure), rest),
    })
}

/// "15:00", "3.30", "three thirty", "half past three", "3 o'clock", "3".
fn english_clock(text: &str) -> Read<'_, (i32, i32, Trust)> {
    let spoken = (W.quarter.take(text).map(|rest| (15, rest)))
        .or_else(|| Some((30, W.half_past.take(text)?)))
        .or_else(|| {
            number(text).filter(|(minutes, _)| is_english(text) && matches!(minutes, 5 | 10 | 20 | 25))
        });
    if let Some((minutes, rest)) = spoken {
        for (words, sign, trust) in [(&W.past, 1, Sure), (&W.to, -1, if minutes == 15 { Sure } else { Weak })]
        {
            if let Some((hour, rest)) = words.take(rest).and_then(number) {
                return Some(((hour, sign * minutes, trust), rest));
            }
        }
    }
    let (hour, rest) = number(text).filter(|_| skip_space(text).starts_with(|c: char| c.is_ascii()))?;
    let two_digits = |text: &'_ str| {
        digits(text)
            .filter(|(_, rest)| text.len() - rest.len() == 2 && !text.starts_with(' '))
            .map(|(minute, _)| minute)
    };
    if let Some(minute) = rest.strip_prefix([':', '.', ' ']).and_then(two_digits) {
        let trust = if rest.starts_with(':') { Sure } else { Weak };
        let rest = &rest[3..];
        let seconds = rest.strip_prefix(':').and_then(two_digits);
        return Some(((hour, minute, trust), if seconds.is_some() { &rest[3..] } else { rest }));
    }
    if let Some(rest) = W.oclock.take(rest) {
        return Some(((hour, 0, Sure), rest));
    }
    if (100..1300).contains(&hour) && (W.am.starts(rest) || W.pm.starts(rest)) {
        return Some(((hour / 100, hour % 100, Weak), rest));
    }
    let words = rest.strip_prefix('-').unwrap_or(rest);
    let minutes = number(W.oh.skip(words))
        .filter(|(minute, _)| is_english(words) && (*minute >= 10 || W.oh.starts(words)));
    Some(minutes.map_or(((hour, 0, Weak), rest), |(minute, rest)| ((hour, minute, Weak), rest)))
}
