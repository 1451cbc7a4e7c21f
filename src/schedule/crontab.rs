//! Five-field cron as crontab means it. The `cron` crate differs on weekdays, on two day fields and on daylight
//! saving, so it is given weekday names, one day field at a time, and wall-clock time with no zone.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, NaiveDateTime, TimeDelta, TimeZone, Utc};
use chrono_tz::Tz;
use cron::Schedule;

use crate::when;

const WEEKDAYS: [&str; 8] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];

#[derive(Debug, Clone)]
pub struct Cron {
    expression: String,
    /// A time that any of these has is a run.
    schedules: Vec<Schedule>,
    every_hour: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CronError {
    #[error(
        "cron has five fields (minute, hour, day, month, weekday), such as \"30 7 * * *\" for 07:30 each day"
    )]
    Fields,
    #[error("the {0} field can't be read: it takes {1}, with `*`, lists, ranges and steps")]
    Field(&'static str, &'static str),
    #[error("that day never comes")]
    Never,
}

impl FromStr for Cron {
    type Err = CronError;

    fn from_str(expression: &str) -> Result<Self, CronError> {
        let fields: Vec<&str> = expression.split_whitespace().collect();
        let [minute, hour, day, month, weekday] = fields[..] else { return Err(CronError::Fields) };
        let named = weekday_names(weekday).ok_or(CronError::Field("weekday", "0 to 7, or sun to sat"))?;
        // The crate takes Quartz's `?` for any day, which beside a weekday would make every day a run.
        let parse = |text: String, name, values| {
            Schedule::from_str(&text)
                .ok()
                .filter(|_| !text.contains('?'))
                .ok_or(CronError::Field(name, values))
        };
        parse(format!("0 {minute} * * * *"), "minute", "0 to 59")?;
        parse(format!("0 * {hour} * * *"), "hour", "0 to 23")?;
        parse(format!("0 * * * {month} *"), "month", "1 to 12, or jan to dec")?;
        let on = |day, weekday| parse(format!("0 {minute} {hour} {day} {month} {weekday}"), "day", "1 to 31");
        let either_day = !day.starts_with('*') && !weekday.starts_with('*');
        let schedules =
            if either_day { vec![on(day, "*")?, on("*", &named)?] } else { vec![on(day, &named)?] };
        let cron = Self { expression: fields.join(" "), schedules, every_hour: hour == "*" };
        cron.next_on_the_wall(DateTime::UNIX_EPOCH.naive_utc()).ok_or(CronError::Never)?;
        Ok(cron)
    }
}

impl fmt::Display for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.expression)
    }
}

impl Cron {
    /// A time that daylight saving skips runs when the gap ends. One that it repeats runs once, unless the job
    /// runs every hour.
    pub fn next_after(&self, after: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let local = after.with_timezone(&zone).naive_local();
        let first =
            self.wall_times_after(local).map(|time| when::instant(time, zone)).find(|at| *at > after)?;
        if !self.every_hour {
            return Some(first);
        }
        let hour = TimeDelta::hours(1);
        let near = self.wall_times_after(local - hour).take_while(|time| *time <= local + hour);
        let repeated =
            near.filter_map(|time| zone.from_local_datetime(&time).latest()).find(|at| *at > after);
        Some(repeated.map_or(first, |at| at.to_utc().min(first)))
    }

    pub fn runs_after(&self, after: DateTime<Utc>, zone: Tz) -> impl Iterator<Item = DateTime<Utc>> {
        std::iter::successors(self.next_after(after, zone), move |at| self.next_after(*at, zone))
    }

    fn wall_times_after(&self, time: NaiveDateTime) -> impl Iterator<Item = NaiveDateTime> {
        std::iter::successors(self.next_on_the_wall(time), |time| self.next_on_the_wall(*time))
    }

    fn next_on_the_wall(&self, after: NaiveDateTime) -> Option<NaiveDateTime> {
        let next = self.schedules.iter().filter_map(|schedule| schedule.after(&after.and_utc()).next());
        next.min().map(|time| time.naive_utc())
    }
}

fn weekday_names(field: &str) -> Option<String> {
    let number = |day: &str| {
        let named = WEEKDAYS.iter().position(|name| name.eq_ignore_ascii_case(day));
        named.or_else(|| day.parse().ok().filter(|number| *number <= 7))
    };
    let mut names = Vec::new();
    for part in field.split(',') {
        let (range, step) = match part.split_once('/') {
            Some((range, step)) => (range, Some(step.parse::<usize>().ok().filter(|step| *step > 0)?)),
            None => (part, None),
        };
        let (first, last) = match range.split_once('-') {
            None if range == "*" => (0, 6),
            None => (number(range)?, if step.is_some() { 7 } else { number(range)? }),
            Some((first, last)) => match (number(first)?, number(last)?) {
                (first @ 1.., 0) => (first, 7),
                range => range,
            },
        };
        names.extend(
            WEEKDAYS.get(first..=last).filter(|_| first <= last)?.iter().step_by(step.unwrap_or(1)).copied(),
        );
    }
    Some(names.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(expression: &str, zone: Tz, from: &str, count: usize) -> Vec<String> {
        let cron: Cron = expression.parse().unwrap();
        let runs = cron.runs_after(when::instant(from.parse().unwrap(), zone), zone).take(count);
        runs.map(|at| at.with_timezone(&zone).format("%a %d %H:%M%:::z").to_string()).collect()
    }

    #[test]
    fn one_to_five_is_monday_to_friday_across_daylight_saving() {
        assert_eq!(
            runs("0 9 * * 1-5", Tz::America__New_York, "2027-03-11T12:00:00", 3),
            ["Fri 12 09:00-05", "Mon 15 09:00-04", "Tue 16 09:00-04"]
        );
    }

    #[test]
    fn zero_and_seven_are_both_sunday() {
        for sunday in ["0", "7", "SUN"] {
            assert_eq!(
                runs(&format!("0 20 * * {sunday}"), Tz::UTC, "2027-04-12T00:00:00", 1),
                ["Sun 18 20:00+00"]
            );
        }
        for weekend in ["6-7", "sat-sun", "6,0"] {
            let runs = runs(&format!("0 8 * * {weekend}"), Tz::UTC, "2027-04-12T00:00:00", 3);
            assert_eq!(runs, ["Sat 17 08:00+00", "Sun 18 08:00+00", "Sat 24 08:00+00"]);
        }
    }

    #[test]
    fn with_both_day_fields_either_one_is_enough() {
        assert_eq!(
            runs("0 9 13 * 5", Tz::UTC, "2027-04-12T00:00:00", 3),
            ["Tue 13 09:00+00", "Fri 16 09:00+00", "Fri 23 09:00+00"]
        );
    }

    #[test]
    fn a_skipped_time_runs_when_the_gap_ends_and_a_repeated_one_once() {
        let zone = Tz::America__New_York;
        assert_eq!(
            runs("30 2 * * *", zone, "2027-03-13T12:00:00", 2),
            ["Sun 14 03:00-04", "Mon 15 02:30-04"]
        );
        assert_eq!(
            runs("30 1 * * *", zone, "2027-11-06T12:00:00", 2),
            ["Sun 07 01:30-04", "Mon 08 01:30-05"]
        );
    }

    #[test]
    fn an_hourly_job_keeps_running_through_a_repeated_hour() {
        assert_eq!(
            runs("*/30 * * * *", Tz::America__New_York, "2027-11-07T00:45:00", 5),
            ["Sun 07 01:00-04", "Sun 07 01:30-04", "Sun 07 01:00-05", "Sun 07 01:30-05", "Sun 07 02:00-05"]
        );
    }

    #[test]
    fn a_bad_expression_names_its_field() {
        let error = |expression: &str| expression.parse::<Cron>().unwrap_err();
        assert_eq!(error("07:30"), CronError::Fields);
        assert_eq!(error("0 30 7 * * *"), CronError::Fields);
        std::assert_matches!(error("7 30 * * *"), CronError::Field("hour", _));
        std::assert_matches!(error("*/0 7 * * *"), CronError::Field("minute", _));
        std::assert_matches!(error("0 7 * * 8"), CronError::Field("weekday", _));
        std::assert_matches!(error("0 7 * * 5-2"), CronError::Field("weekday", _));
        std::assert_matches!(error("0 7 ? * mon"), CronError::Field("day", _));
        assert_eq!(error("0 7 30 2 *"), CronError::Never);
    }
}
