//! Recurrence rules and durations. A rule runs on the wall clock, so 09:00 stays 09:00 in any zone.

use std::time::Duration;

use chrono::{NaiveDateTime, TimeDelta};
use rrule::{Frequency, NWeekday, RRule, Unvalidated};

const MOST_TIMES_A_DAY: usize = 24 * 12;
/// How long one file's rules may take. One that seldom or never matches is slow without giving a time to count.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// A rule's times from `start` on, and its UNTIL as written, which only the caller can place in a zone.
pub fn expand(
    rule: &str,
    start: NaiveDateTime,
) -> Option<(impl Iterator<Item = NaiveDateTime> + use<>, Option<String>)> {
    // The rrule crate cuts text by bytes, and panics inside any other letter.
    let rule = Some(rule.trim().to_ascii_uppercase()).filter(|rule| rule.is_ascii())?;
    let until = rule.split(';').find_map(|part| part.strip_prefix("UNTIL=")).map(str::to_owned);
    let is_kept = |part: &&str| !(part.is_empty() || part.starts_with("UNTIL=") || part.starts_with("X-"));
    let rule: RRule<Unvalidated> =
        rule.split(';').filter(is_kept).collect::<Vec<_>>().join(";").parse().ok()?;
    // It also lists a whole year's times before it gives the first.
    let lists = [rule.get_by_hour(), rule.get_by_minute(), rule.get_by_second()];
    let times_a_day = lists.iter().fold(1_usize, |all, list| all.saturating_mul(list.len().max(1)));
    let rule = (times_a_day <= MOST_TIMES_A_DAY).then_some(rule)?;
    let set = with_weekdays_alike(rule).build(start.and_utc().with_timezone(&rrule::Tz::UTC)).ok()?.limit();
    Some(((&set).into_iter().map(|time| time.naive_utc()), until))
}

/// The crate takes `BYDAY=1MO,FR` for days that are both, of which there are none. So `FR` becomes `1FR,2FR` and so on.
fn with_weekdays_alike(rule: RRule<Unvalidated>) -> RRule<Unvalidated> {
    if rule.get_by_weekday().iter().all(|day| matches!(day, NWeekday::Every(_))) {
        return rule;
    }
    let weeks = if rule.get_freq() == Frequency::Yearly { 53 } else { 5 };
    let mut numbered = Vec::new();
    for day in rule.get_by_weekday() {
        match *day {
            NWeekday::Every(day) => numbered.extend((1..=weeks).map(|week| NWeekday::Nth(week, day))),
            nth => numbered.push(nth),
        }
    }
    rule.by_weekday(numbered)
}

/// `P1DT2H30M`. One that is negative or longer than a lifetime is not a length.
pub fn duration(text: &str) -> Option<TimeDelta> {
    let text = text.trim().to_ascii_uppercase().trim_start_matches('+').strip_prefix('P')?.replace('T', "");
    let seconds = text.split_inclusive(char::is_alphabetic).try_fold(0_u32, |sum, part| {
        let units = [('W', 604_800), ('D', 86_400), ('H', 3600), ('M', 60), ('S', 1)];
        let (count, unit) =
            units.iter().find_map(|(letter, unit)| Some((part.strip_suffix(*letter)?, unit)))?;
        sum.checked_add(count.parse::<u32>().ok()?.checked_mul(*unit)?)
    });
    Some(TimeDelta::seconds(seconds?.into()))
}
