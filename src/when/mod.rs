//! Reads dates and times out of Korean and English sentences, and declines what it can't be sure of.
//!
//! `piece` and `mention` find the phrases, `said` holds what they say, and `calendar` makes that a date.

mod calendar;
mod lexicon;
mod mention;
mod number;
mod piece;
mod said;
mod span;
#[cfg(test)]
mod tests;
pub(crate) mod words;

use std::ops::Range;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Timelike, Utc};
use chrono_tz::{GapInfo, Tz};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use lexicon::WORDS;
use mention::{Mention, Role, mentions};
use said::{Part, Said, Unit, WORKDAYS};

pub use span::{Span, days_ahead, midnight, span};

const DAY_STARTS_AT: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Due {
    Day(NaiveDate),
    At(DateTime<Utc>),
}

impl Due {
    pub fn date(self, zone: Tz) -> NaiveDate {
        match self {
            Self::Day(day) => day,
            Self::At(then) => then.with_timezone(&zone).date_naive(),
        }
    }

    pub fn time(self, zone: Tz) -> Option<NaiveTime> {
        match self {
            Self::Day(_) => None,
            Self::At(then) => Some(then.with_timezone(&zone).time()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The first run, if it repeats. It may be in the past.
    pub due: Due,
    /// Five-field Unix cron in the owner's zone.
    pub repeat: Option<String>,
    /// The sentence without the time phrase.
    pub rest: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Period {
    pub from: NaiveDate,
    /// Inclusive.
    pub to: NaiveDate,
    /// The sentence without the time phrase.
    pub rest: String,
}

/// The day as the owner lives it: until 04:00 it is still the day before.
pub fn owner_day(now: DateTime<Tz>) -> NaiveDate {
    let day = now.date_naive();
    day.pred_opt().filter(|_| now.hour() < DAY_STARTS_AT).unwrap_or(day)
}

/// When a day ends, as the owner lives it.
pub fn end_of_day(day: NaiveDate, zone: Tz) -> DateTime<Utc> {
    instant(day.and_time(NaiveTime::MIN) + TimeDelta::hours(24 + i64::from(DAY_STARTS_AT)), zone)
}

/// A wall-clock time as an instant. A skipped time is the end of the gap, a repeated one its first occurrence.
pub fn instant(local: NaiveDateTime, zone: Tz) -> DateTime<Utc> {
    let then = zone.from_local_datetime(&local).earliest().or_else(|| GapInfo::new(&local, &zone)?.end);
    then.map_or_else(|| local.and_utc(), |then| then.to_utc())
}

/// When the thing in a sentence is due.
pub fn read(text: &str, now: DateTime<Tz>) -> Option<Reading> {
    read_on(text, now, None)
}

/// Likewise, but a time with no day is on `day`.
pub(crate) fn read_on(text: &str, now: DateTime<Tz>, day: Option<NaiveDate>) -> Option<Reading> {
    let text = single_spaced(text);
    let lower = text.to_ascii_lowercase();
    let found = understood(&lower).filter(|found| !found.windows(2).any(|pair| is_range(&lower, pair)))?;
    let chosen = choose(found.clone(), owner_day(now))?;
    let mut said = chosen.iter().try_fold(Said::default(), |all, mention| all.and(mention.said))?;
    // Nothing is due "three days ago": "생일 3일 전에" is counted from the birthday.
    if said.offset.is_some() && said.lean == Some(-1) {
        return None;
    }
    if let Some(day) = day.filter(|_| !said.names_day() && said.every.is_none()) {
        said.offset = Some(((day - owner_day(now)).num_days().try_into().ok()?, Unit::Day));
    }
    if said.weekdays == Some(WORKDAYS) && said.shift.is_none() {
        // "평일 8시" repeats; "평일에 은행 가기" names no day.
        said.every = Some(said.every.or(said.clock.map(|_| (1, Unit::Week)))?);
    }
    let hints = [(&WORDS.morning_hints, Part::Morning), (&WORDS.evening_hints, Part::Evening)];
    // In "내일 아침 회의 자료 오늘 5시까지" the morning belongs to another day.
    let other_days = found
        .iter()
        .filter(|it| it.sure && it.said.names_day() && chosen.iter().all(|own| own.span != it.span));
    let about_it = without(&lower, other_days.map(|mention| mention.span.clone()));
    let hint = hints.into_iter().find(|(words, _)| words.within(&about_it)).map(|(_, part)| part);
    let (due, repeat) = match said.every {
        Some(_) => calendar::repeating(said, hint, now).map(|(due, cron)| (due, Some(cron)))?,
        None => (calendar::once(said, hint, now)?, None),
    };
    let removable = |mention: &&Mention| match mention.role {
        Role::When | Role::Deadline => true,
        Role::Start => repeat.is_some(),
        Role::Topic => mention.span.start == 0,
        _ => false,
    };
    let rest = without(&text, chosen.iter().filter(removable).map(|mention| mention.span.clone()));
    Some(Reading { due, repeat, rest })
}

/// The day that a sentence is about after one more clause. "Tomorrow I have to …" sets it for the clauses that follow,
/// and any other day ends that.
pub(crate) fn day_in_force(clause: &str, now: DateTime<Tz>, so_far: Option<NaiveDate>) -> Option<NaiveDate> {
    let (today, found) = (owner_day(now), mentions(&single_spaced(clause).to_ascii_lowercase()));
    let Some(named) = found.iter().find(|it| it.sure && it.said.names_day()) else { return so_far };
    let (first, last) = calendar::days(named.said, today, false)?;
    let sets_it = named.span.start == 0 && named.role == Role::When && named.said.every.is_none();
    (sets_it && first == last && first > today).then_some(first)
}

/// Where the time phrases of [`single_spaced`] text lie, in order, so that nobody cuts through one.
pub(crate) fn phrases(text: &str) -> impl Iterator<Item = Range<usize>> + use<> {
    mentions(&text.to_ascii_lowercase())
        .into_iter()
        .filter(|mention| mention.sure)
        .map(|mention| mention.span)
}

/// The mentions in a sentence, unless one of them is beyond reading.
fn understood(lower: &str) -> Option<Vec<Mention>> {
    Some(mentions(lower)).filter(|found| found.iter().all(|mention| mention.role != Role::Unclear))
}

/// "Monday to Friday": two days, of which neither is the due one.
fn is_range(lower: &str, pair: &[Mention]) -> bool {
    let [first, last] = pair else { return false };
    let link = WORDS.up_to.take(&lower[first.span.end..]);
    pair.iter().all(|it| it.sure && it.said.names_day())
        && last.role != Role::Aside
        && link.is_some_and(|rest| lower.len() - rest.len() + 1 >= last.span.start)
}

/// The mentions that say when, out of all in a sentence. None if there are none, or if they disagree.
fn choose(mut found: Vec<Mention>, today: NaiveDate) -> Option<Vec<Mention>> {
    let repeats = found.iter().any(|mention| mention.sure && mention.said.every.is_some());
    if repeats && found.iter().any(|mention| mention.role == Role::Denied) {
        return None;
    }
    // With "18일" left unread, "3시" would land on the wrong day.
    let doubts_day = found.iter().any(|Mention { said, role, sure, .. }| {
        *role == Role::Undated || (!sure && (said.day.is_some() || said.offset.is_some()))
    });
    found.retain(|Mention { said, role, sure, .. }| {
        let only_year = *said
            == Said { year: said.year, shift: said.shift.filter(|by| by.1 == Unit::Year), ..Said::default() };
        *sure
            && !only_year
            && said.recent.is_none()
            && !matches!(role, Role::Aside | Role::Denied | Role::Undated)
    });
    // "Flights for May" are not booked in May.
    let one_day = |said| calendar::days(said, today, false).is_none_or(|(first, last)| first == last);
    found.retain(|it| {
        it.role != Role::Topic || it.span.start == 0 || !it.said.names_day() || one_day(it.said)
    });
    if found.iter().any(|mention| mention.role != Role::Topic) {
        found.retain(|mention| mention.role != Role::Topic);
    }
    let (dated, mut chosen): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|mention| mention.said.names_day());
    let has_start = dated.len() > 1 && dated.iter().any(|mention| mention.role == Role::Start);
    if repeats {
        dated
            .iter()
            .all(|mention| mention.role != Role::Deadline || mention.said.every.is_some())
            .then_some(())?;
        chosen.extend(dated);
    } else if has_start || (doubts_day && dated.is_empty()) {
        return None;
    } else if !dated.is_empty() {
        let mut dated = dated
            .into_iter()
            .map(|mention| Some((calendar::days(mention.said, today, false)?, mention)))
            .collect::<Option<Vec<_>>>()?;
        // "어제 받은 메일 내일 답장" and "금요일 회의 자료 내일까지" each have one day that is the due one.
        let rank = |((_, last), mention): &(calendar::Days, Mention)| {
            (*last >= today, mention.role == Role::Deadline)
        };
        let best = dated.iter().map(rank).max()?;
        dated.retain(|entry| rank(entry) == best);
        let timed = |mention: &Mention| mention.said.clock.is_some();
        let ((first, last), mention) =
            dated.iter().min_by_key(|((first, last), mention)| (*last - *first, !timed(mention)))?;
        let agrees = |(days, other): &(calendar::Days, Mention)| {
            days.0 <= *first && *last <= days.1 && (other.said == mention.said || !timed(other))
        };
        dated.iter().all(agrees).then_some(())?;
        chosen.push(mention.clone());
    }
    chosen.sort_by_key(|mention| mention.span.start);
    (!chosen.is_empty()).then_some(chosen)
}

/// The stretch of past days that a sentence asks about.
pub fn period(text: &str, now: DateTime<Tz>) -> Option<Period> {
    let text = single_spaced(text);
    let today = owner_day(now);
    let mut found = understood(&text.to_ascii_lowercase())?;
    // Unlike "march", "3월" is a month wherever it stands.
    let korean_month =
        |mention: &Mention| mention.said.month.is_some() && !text[mention.span.clone()].is_ascii();
    found.retain(|it| {
        (it.sure || korean_month(it))
            && it.said.names_day()
            && it.said.every.is_none()
            && it.role != Role::Denied
    });
    let days = |mention: &Mention| match mention.said.offset {
        Some((seconds, Unit::Second)) => {
            let day = owner_day(now.checked_add_signed(TimeDelta::seconds(seconds.into()))?);
            Some((day, day))
        }
        _ => calendar::days(mention.said, today, true),
    };
    let (from, to) = match found.as_slice() {
        [only] if only.role == Role::Start => (days(only)?.0, today),
        [only] => days(only)?,
        [first, last]
            if matches!(first.role, Role::Start | Role::Aside) && last.span.start <= first.span.end + 1 =>
        {
            let to = days(last)?.1;
            (
                calendar::days(first.said, today, true)
                    .filter(|days| days.0 <= to)
                    .or_else(|| calendar::days(first.said, to, true))?
                    .0,
                to,
            )
        }
        _ => return None,
    };
    let rest = without(&text, found.into_iter().map(|mention| mention.span));
    (from <= today && from <= to).then_some(Period { from, to, rest })
}

/// Composed (macOS hands over decomposed Hangul), with one space between words.
pub(crate) fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// `text` less some spans, which are in order, and less the punctuation that set them off.
fn without(text: &str, spans: impl Iterator<Item = Range<usize>>) -> String {
    const LOOSE: [char; 7] = [' ', ',', ';', ':', '·', '–', '—'];
    let (mut rest, mut from) = (String::new(), 0);
    for span in spans.chain(std::iter::once(text.len()..text.len())) {
        let mut part = text[from..span.start].trim_matches(LOOSE);
        part = part.strip_prefix("- ").or_else(|| part.strip_suffix(" -")).unwrap_or(part);
        if let Some(after) = part.strip_prefix(')').filter(|_| rest.ends_with('(')) {
            rest.truncate(rest.trim_end_matches(['(', ' ']).len());
            part = after.trim_start();
        }
        if rest.is_empty() && from > 0 {
            part = part.trim_start_matches(['.', '!', '?', ' ']);
        } else if !rest.is_empty() && !part.is_empty() && !part.starts_with(['.', '!', '?', ')']) {
            rest.push(' ');
        }
        rest.push_str(part);
        from = span.end;
    }
    rest
}
