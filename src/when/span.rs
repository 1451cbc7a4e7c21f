//! A stretch of time with a start and an end, and how one is said.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta, Timelike, Utc};
use chrono_tz::Tz;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::calendar;
use super::mention::{Mention, Role, mentions};
use super::{Due, Period, instant, owner_day, read, single_spaced, understood, without};

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let words: toml::Table =
        include_str!("../../config/words/spans.toml").parse().expect("the embedded list is valid");
    let text = |value: &toml::Value| value.as_str().unwrap_or_default().to_owned();
    let regex = |name| {
        Regex::new(&text(&words[name]).replace("{clock}", &text(&words["clock"]))).expect("it is valid")
    };
    Patterns {
        length: regex("length"),
        length_frames: words["length_frames"].as_array().into_iter().flatten().map(text).collect(),
        not_after: regex("not_after"),
        not_before: regex("not_before"),
        hours: regex("hours"),
        through: regex("through"),
    }
});

struct Patterns {
    length: Regex,
    length_frames: Vec<String>,
    not_after: Regex,
    not_before: Regex,
    hours: Regex,
    through: Regex,
}

const HALF_DAY: TimeDelta = TimeDelta::hours(12);
/// Each is read on both sides, so the bound keeps the scan linear.
const MOST_SEPARATORS: usize = 8;
/// Likewise, each is held against all that comes before it.
const MOST_LENGTHS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: DateTime<Utc>,
    /// Exclusive.
    pub end: DateTime<Utc>,
    pub all_day: bool,
}

impl Span {
    /// From `from` up to `to`.
    pub fn days(from: NaiveDate, to: NaiveDate, zone: Tz) -> Self {
        Self { start: midnight(from, zone), end: midnight(to, zone), all_day: true }
    }

    /// Its first and its last day.
    pub fn dates(self, zone: Tz) -> (NaiveDate, NaiveDate) {
        let date = |at: DateTime<Utc>| at.with_timezone(&zone).date_naive();
        (date(self.start), date(self.start.max(self.end - TimeDelta::seconds(1))))
    }

    /// Whether any of it lies in a window. One with no length counts where it starts.
    pub fn touches(self, window: Self) -> bool {
        self.start < window.end && (self.end > window.start || self.start >= window.start)
    }
}

/// When a date begins.
pub fn midnight(day: NaiveDate, zone: Tz) -> DateTime<Utc> {
    instant(day.and_time(NaiveTime::MIN), zone)
}

/// When an event is, and the sentence without that. With no length said it lasts `usual`, and with no day said it is
/// on `day`, or else the next time that its hour comes. One that repeats is declined.
pub fn span(
    text: &str,
    now: DateTime<Tz>,
    day: Option<NaiveDate>,
    usual: TimeDelta,
) -> Option<(Span, String)> {
    let (text, zone) = (single_spaced(text), now.timezone());
    let (text, length) = length(&text, now)
        .map_or((text.clone(), usual), |(at, length)| (without(&text, [at].into_iter()), length));
    let lower = text.to_ascii_lowercase();
    let hours = PATTERNS.hours.captures_iter(&lower).find_map(|found| {
        let [all, from, to] = ["all", "from", "to"].map(|name| found.name(name));
        let is_bare =
            |clock: &str| clock.ends_with(|last: char| last.is_ascii_digit()) && !clock.contains(':');
        let (all, from, to) = (all?, from?.as_str(), to?.as_str());
        let [first, last] =
            [from, to].map(|clock| if is_bare(clock) { format!("{clock}:00") } else { clock.to_owned() });
        let mut text = text.clone();
        text.replace_range(all.range(), &first);
        (!is_bare(from) || !is_bare(to)).then_some((text, first, last))
    });
    let text = hours.as_ref().map_or(&text, |(text, ..)| text);
    if let Some(ends) = two_days(text) {
        return across_days(text, &ends, now).filter(|_| hours.is_none());
    }
    let names_day = mentions(&text.to_ascii_lowercase()).iter().any(|it| it.sure && it.said.names_day());
    let dated = day.filter(|_| !names_day).map_or(text.clone(), |day| format!("{day} {text}"));
    let reading = read(&dated, now).filter(|reading| reading.repeat.is_none())?;
    // A task keeps "10시부터" in its title. For an event it is the start itself.
    let starts = mentions(&reading.rest.to_ascii_lowercase())
        .into_iter()
        .filter(|it| it.sure && it.role == Role::Start);
    let rest = without(&reading.rest, starts.map(|mention| mention.span));
    let (start, end) = match (reading.due, &hours) {
        (Due::Day(_), Some(_)) => return None,
        (Due::Day(day), None) => return Some((Span::days(day, day.succ_opt()?, zone), rest)),
        (Due::At(start), None) => (start, start + length),
        (Due::At(start), Some((_, from, to))) => between(start.with_timezone(&zone), from, to, now)?,
    };
    Some((Span { start, end, all_day: false }, rest))
}

fn length(text: &str, now: DateTime<Tz>) -> Option<(Range<usize>, TimeDelta)> {
    let lower = text.to_ascii_lowercase();
    PATTERNS.length.captures_iter(&lower).take(MOST_LENGTHS).find_map(|found| {
        let (at, words) = (found.get(0)?.range(), found.name("length")?.as_str());
        if PATTERNS.not_after.is_match(&lower[..at.start]) || PATTERNS.not_before.is_match(&lower[at.end..]) {
            return None;
        }
        let mut readings =
            PATTERNS.length_frames.iter().filter_map(|frame| read(&frame.replace("{}", words), now));
        match readings.find(|reading| reading.rest.is_empty())?.due {
            Due::At(then) => Some((at, TimeDelta::minutes(((then - now.to_utc()).num_seconds() + 30) / 60))),
            Due::Day(_) => None,
        }
    })
}

/// A range's ends. An hour with no am or pm takes the one that makes the range shortest.
fn between(
    start: DateTime<Tz>,
    from: &str,
    to: &str,
    now: DateTime<Tz>,
) -> Option<(DateTime<Utc>, DateTime<Utc>)> {
    let is_open = |clock| {
        mentions(clock).iter().any(|it| it.said.part.is_none() && it.said.clock.is_some_and(|it| !it.exact))
    };
    let (zone, first) = (now.timezone(), start.naive_local());
    let last = first.date().and_time(read(to, now)?.due.time(zone)?);
    let step = if is_open(to) { HALF_DAY } else { HALF_DAY * 2 };
    let flipped = if first.hour() < 12 { first + HALF_DAY } else { first - HALF_DAY };
    let starts = [first].into_iter().chain((is_open(from) && !is_open(to)).then_some(flipped));
    let ranges = starts.filter_map(|start| {
        Some((start, (-2..3).map(|count| last + step * count).find(|end| *end > start)?))
    });
    ranges
        .min_by_key(|(start, end)| *end - *start)
        .map(|(start, end)| (instant(start, zone), instant(end, zone)))
}

/// The days that a sentence asks about, looking ahead: "Friday", "next week", "Monday to Wednesday".
pub fn days_ahead(text: &str, now: DateTime<Tz>) -> Option<Period> {
    let text = single_spaced(text);
    two_days(&text).and_then(|ends| day_range(&text, &ends, now)).or_else(|| {
        let only = only_day(&text)?;
        let (from, to) = calendar::days(only.said, owner_day(now), false)?;
        Some(Period { from, to, rest: without(&text, [only.span].into_iter()) })
    })
}

/// A first and a last day with "to" between them, placed in the whole of `text`.
fn two_days(text: &str) -> Option<[Mention; 2]> {
    PATTERNS.through.find_iter(&text.to_ascii_lowercase()).take(MOST_SEPARATORS).find_map(|through| {
        let (first, last) = (only_day(&text[..through.start()])?, only_day(&text[through.end()..])?);
        let (adjoin, span) = (
            first.span.end == through.start() && last.span.start == 0,
            through.end()..through.end() + last.span.end,
        );
        adjoin.then_some([first, Mention { span, ..last }])
    })
}

fn day_range(text: &str, [first, last]: &[Mention; 2], now: DateTime<Tz>) -> Option<Period> {
    let today = owner_day(now);
    let (from, _) = calendar::days(first.said, today, false)?;
    let mut ends = [today, from].into_iter().filter_map(|day| calendar::days(last.said, day, false));
    let (_, to) = ends.find(|(_, to)| *to >= from)?;
    Some(Period { from, to, rest: without(text, std::iter::once(first.span.start..last.span.end)) })
}

/// Whole days, or from a time on one to a time on another.
fn across_days(text: &str, ends: &[Mention; 2], now: DateTime<Tz>) -> Option<(Span, String)> {
    let (Period { from, to, rest }, zone) = (day_range(text, ends, now)?, now.timezone());
    let [first, last] =
        ends.each_ref().map(|end| calendar::once(end.said, None, now).and_then(|due| due.time(zone)));
    let at = |day: NaiveDate, time| instant(day.and_time(time), zone);
    let span = match (first, last) {
        (None, None) => Span::days(from, to.succ_opt()?, zone),
        _ => Span { start: at(from, first?), end: at(to, last?), all_day: false },
    };
    (span.start < span.end).then_some((span, rest))
}

fn only_day(text: &str) -> Option<Mention> {
    let mut found = understood(&text.to_ascii_lowercase())?;
    found.retain(|it| it.sure && it.said.names_day() && it.said.every.is_none() && it.role != Role::Denied);
    found.pop().filter(|_| found.is_empty())
}

#[cfg(test)]
mod tests {
    use chrono_tz::Asia::Seoul;

    use super::*;

    fn monday() -> DateTime<Tz> {
        instant("2027-04-12T09:00:00".parse().unwrap(), Seoul).with_timezone(&Seoul)
    }

    #[test]
    fn an_event_has_a_length_or_a_range() {
        let sentences = [
            "dentist tomorrow 3pm",
            "dentist tomorrow 3pm for 45 minutes",
            "Friday 10am workshop for an hour and a half",
            "Friday 10am workshop 1h30m",
            "Friday 10am workshop for 2.5 hours",
            "call in 30 minutes for 15 min",
            "review on Thursday 3-4pm",
            "dinner Friday 7-9pm",
            "Friday from 11 to 1pm lunch",
            "Friday 9am to 5 offsite",
            "swim tomorrow 5-7am",
            "2027-04-20 14:30-15:30 1:1 with Orla",
            "party Saturday 10pm-1am",
            "tomorrow 3pm chapters 3-4",
            "trip from Apr 20 to Apr 22",
            "2027-04-20 to 2027-04-22 trip",
            "Friday day off",
            "내일 오후 3시 치과",
            "내일 3시 30분 치과",
            "내일 3시 치과 30분",
            "금요일 10시부터 한 시간 반 동안 워크숍",
            "모레 두 시부터 네 시 반까지 면접",
            "내일 오전 11시부터 1시까지 점심",
            "수요일 2~4시 세미나",
            "30분 뒤 회의",
            "4월 20일부터 22일까지 출장",
            "다음 주 월요일부터 수요일까지 휴가",
            "every Monday at 9 stand-up",
            "Monday 3pm to Wednesday 5pm retreat",
            "금요일 저녁 7시부터 일요일 2시까지 캠핑",
            "Tuesday 3pm to Thursday retreat",
            "tomorrow 7am 400m repeats",
            "lunch with Orla",
        ];
        let read = sentences.map(|text| match span(text, monday(), None, TimeDelta::hours(1)) {
            Some((span, rest)) => {
                let [start, end] = [span.start, span.end].map(|at| at.with_timezone(&Seoul).format("%d %R"));
                format!("{text} → {start} to {end} {rest:?}")
            }
            None => format!("{text} → declined"),
        });
        insta::assert_snapshot!(read.join("\n"), @r#"
        dentist tomorrow 3pm → 13 15:00 to 13 16:00 "dentist"
        dentist tomorrow 3pm for 45 minutes → 13 15:00 to 13 15:45 "dentist"
        Friday 10am workshop for an hour and a half → 16 10:00 to 16 11:30 "workshop"
        Friday 10am workshop 1h30m → 16 10:00 to 16 11:30 "workshop"
        Friday 10am workshop for 2.5 hours → 16 10:00 to 16 12:30 "workshop"
        call in 30 minutes for 15 min → 12 09:30 to 12 09:45 "call"
        review on Thursday 3-4pm → 15 15:00 to 15 16:00 "review"
        dinner Friday 7-9pm → 16 19:00 to 16 21:00 "dinner"
        Friday from 11 to 1pm lunch → 16 11:00 to 16 13:00 "lunch"
        Friday 9am to 5 offsite → 16 09:00 to 16 17:00 "offsite"
        swim tomorrow 5-7am → 13 05:00 to 13 07:00 "swim"
        2027-04-20 14:30-15:30 1:1 with Orla → 20 14:30 to 20 15:30 "1:1 with Orla"
        party Saturday 10pm-1am → 17 22:00 to 18 01:00 "party"
        tomorrow 3pm chapters 3-4 → 13 15:00 to 13 16:00 "chapters 3-4"
        trip from Apr 20 to Apr 22 → 20 00:00 to 23 00:00 "trip"
        2027-04-20 to 2027-04-22 trip → 20 00:00 to 23 00:00 "trip"
        Friday day off → 16 00:00 to 17 00:00 "day off"
        내일 오후 3시 치과 → 13 15:00 to 13 16:00 "치과"
        내일 3시 30분 치과 → 13 15:30 to 13 16:30 "치과"
        내일 3시 치과 30분 → 13 15:00 to 13 15:30 "치과"
        금요일 10시부터 한 시간 반 동안 워크숍 → 16 10:00 to 16 11:30 "워크숍"
        모레 두 시부터 네 시 반까지 면접 → 14 14:00 to 14 16:30 "면접"
        내일 오전 11시부터 1시까지 점심 → 13 11:00 to 13 13:00 "점심"
        수요일 2~4시 세미나 → 14 14:00 to 14 16:00 "세미나"
        30분 뒤 회의 → 12 09:30 to 12 10:30 "회의"
        4월 20일부터 22일까지 출장 → 20 00:00 to 23 00:00 "출장"
        다음 주 월요일부터 수요일까지 휴가 → 19 00:00 to 22 00:00 "휴가"
        every Monday at 9 stand-up → declined
        Monday 3pm to Wednesday 5pm retreat → 12 15:00 to 14 17:00 "retreat"
        금요일 저녁 7시부터 일요일 2시까지 캠핑 → 16 19:00 to 18 14:00 "캠핑"
        Tuesday 3pm to Thursday retreat → declined
        tomorrow 7am 400m repeats → 13 07:00 to 13 08:00 "400m repeats"
        lunch with Orla → declined
        "#);
    }

    #[test]
    fn a_period_looks_ahead() {
        let periods = [
            "tomorrow",
            "yesterday",
            "Friday",
            "next week",
            "이번 주",
            "주말",
            "Friday to Monday",
            "2027-05-01 to 2027-05-03",
            "soon",
        ];
        let read = periods
            .map(|text| format!("{text} → {:?}", days_ahead(text, monday()).map(|it| it.from..=it.to)));
        insta::assert_snapshot!(read.join("\n"), @r"
        tomorrow → Some(2027-04-13..=2027-04-13)
        yesterday → Some(2027-04-11..=2027-04-11)
        Friday → Some(2027-04-16..=2027-04-16)
        next week → Some(2027-04-19..=2027-04-25)
        이번 주 → Some(2027-04-12..=2027-04-18)
        주말 → Some(2027-04-17..=2027-04-18)
        Friday to Monday → Some(2027-04-16..=2027-04-19)
        2027-05-01 to 2027-05-03 → Some(2027-05-01..=2027-05-03)
        soon → None
        ");
    }
}
