//! Turns what was said into days, instants and cron lines.

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveTime, TimeDelta, Timelike, Utc, Weekday};
use chrono_tz::Tz;

use super::said::{Part, Said, Unit, WEEKEND, WORKDAYS};
use super::{Due, instant, owner_day};

/// The first and the last of a run of days.
pub type Days = (NaiveDate, NaiveDate);

/// Far enough to find the next 29 February.
const HORIZON: usize = 4 * 366;

pub fn add(day: NaiveDate, count: i32, unit: Unit) -> Option<NaiveDate> {
    let months = Months::new(count.unsigned_abs() * if unit == Unit::Year { 12 } else { 1 });
    match unit {
        Unit::Day => day.checked_add_signed(TimeDelta::days(count.into())),
        Unit::Week => day.checked_add_signed(TimeDelta::weeks(count.into())),
        Unit::Month | Unit::Year if count < 0 => day.checked_sub_months(months),
        Unit::Month | Unit::Year => day.checked_add_months(months),
        Unit::Second | Unit::Minute | Unit::Hour => Some(day),
    }
}

/// The week, month or year around a day. Weeks begin on Monday.
fn around(day: NaiveDate, unit: Unit) -> Option<Days> {
    let first = match unit {
        Unit::Week => day.week(Weekday::Mon).checked_first_day()?,
        Unit::Month => day.with_day(1)?,
        Unit::Year => day.with_ordinal(1)?,
        _ => return Some((day, day)),
    };
    Some((first, add(first, 1, unit)?.pred_opt()?))
}

fn back_from(day: NaiveDate) -> impl Iterator<Item = NaiveDate> {
    std::iter::successors(Some(day), NaiveDate::pred_opt)
}

fn on_weekday(said: Said, day: NaiveDate) -> bool {
    said.weekdays.is_none_or(|days| days >> day.weekday().num_days_from_monday() & 1 == 1)
}

fn on_date(said: Said, day: NaiveDate) -> bool {
    let number = |wanted| if wanted == -1 { i32::from(day.num_days_in_month()) } else { wanted };
    said.month.is_none_or(|month| month == day.month().cast_signed())
        && said.day.is_none_or(|wanted| number(wanted) == day.day().cast_signed())
}

/// The days that `said` names: the nearest ahead, or when looking `back`, the nearest behind.
pub fn days(said: Said, today: NaiveDate, back: bool) -> Option<Days> {
    if let Some((count, unit)) = said.recent {
        return Some((add(today, -count, unit)?.succ_opt()?.min(today), today));
    }
    if said.weekdays.is_some_and(|days| days.count_ones() > 1 && days != WEEKEND && days != WORKDAYS) {
        return None;
    }
    let mut frames = Vec::new();
    if let Some((count, unit)) = said.shift {
        frames.push(around(add(today, count, unit)?, unit)?);
    }
    if let Some((count, unit)) = said.offset {
        let widen = back || said.weekdays.is_some() || said.day.is_some();
        frames.push(around(add(today, count, unit)?, if widen { unit } else { Unit::Day })?);
    }
    if let Some(year) = said.year {
        frames.push(around(NaiveDate::from_yo_opt(year, 1)?, Unit::Year)?);
    }
    let frame = frames.into_iter().reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)));
    // Beside a date a weekday is only a check: "Friday the 18th" is not a search for such a month.
    let fits = |day: &NaiveDate| {
        on_date(said, *day)
            && (said.day.is_some() || on_weekday(said, *day))
            && frame.is_none_or(|(first, last)| (first..=last).contains(day))
    };
    let found = match frame {
        Some((first, _)) => first.iter_days().take(366).find(fits),
        None if said.lean == Some(-1) => back_from(today).take(HORIZON).skip_while(fits).find(fits),
        None if back => back_from(today).take(HORIZON).find(fits),
        None => today.iter_days().take(HORIZON).find(fits),
    };
    let found = found.filter(|day| on_weekday(said, *day))?;
    let first = back_from(found).take(366).take_while(fits).last()?;
    let last = found.iter_days().take(366).take_while(fits).last()?;
    let plus = said.plus.unwrap_or(0);
    Some((add(first, plus, Unit::Day)?, add(last, plus, Unit::Day)?))
}

/// The one day on which something is due, when a week or a month was named.
fn due_day(said: Said, today: NaiveDate) -> Option<NaiveDate> {
    let (first, last) = days(said, today, false)?;
    let under_way = (first..=last).contains(&today);
    if said.end.unwrap_or(under_way && said.weekdays.is_none()) {
        let friday = add(first, 4, Unit::Day)?;
        let is_week = (last - first).num_days() == 6;
        Some(if is_week && today <= friday { friday } else { last })
    } else {
        Some(if under_way { today } else { first })
    }
}

/// Minutes after midnight that the clock time may mean, the likeliest first. They pass 24:00 for "밤 1시".
fn minutes(said: Said, hint: Option<Part>) -> Vec<i32> {
    let Some(clock) = said.clock else {
        let hour = said.part.map(|part| match part {
            Part::Dawn => 6,
            Part::Morning => 9,
            Part::Midday => 12,
            Part::Afternoon => 14,
            Part::Evening => 19,
            Part::Night => 21,
        });
        return hour.map(|hour| hour * 60).into_iter().collect();
    };
    let dial = clock.hour % 12;
    let hint = hint.filter(|_| (5..=11).contains(&dial));
    let hours = match said.part.or(hint) {
        Some(Part::Night) if clock.hour < 5 || (clock.hour == 12 && !clock.exact) => vec![dial + 24],
        _ if clock.exact => vec![clock.hour],
        Some(Part::Dawn | Part::Morning) => vec![dial],
        Some(Part::Midday) if dial >= 10 => vec![dial],
        Some(Part::Evening) if dial == 0 => vec![24],
        Some(_) => vec![dial + 12],
        None if dial < 7 => vec![dial + 12],
        None => vec![dial, dial + 12],
    };
    hours.into_iter().map(|hour| hour * 60 + clock.minute).collect()
}

fn at(day: NaiveDate, minutes: i32, zone: Tz) -> Option<DateTime<Utc>> {
    let local = day.and_time(NaiveTime::MIN).checked_add_signed(TimeDelta::minutes(minutes.into()))?;
    Some(instant(local, zone))
}

/// When something that happens once is due. `hint` is a part of the day that the sentence suggests.
pub fn once(said: Said, hint: Option<Part>, now: DateTime<Tz>) -> Option<Due> {
    if let Some((seconds, Unit::Second)) = said.offset {
        let then = now.to_utc().checked_add_signed(TimeDelta::seconds(seconds.into()));
        return then.filter(|_| said.clock.is_none()).map(Due::At);
    }
    let (today, times) = (owner_day(now), minutes(said, hint));
    let ahead = |day| times.iter().filter_map(|time| at(day, *time, now.timezone())).find(|then| *then > now);
    if !said.names_day() && !times.is_empty() {
        return today.iter_days().take(3).find_map(ahead).map(Due::At);
    }
    let mut day = if said.names_day() { due_day(said, today)? } else { today };
    // A bare weekday or date that is over, or is today with no hour to come, means the next one.
    let floats = said.shift.or(said.offset).is_none() && said.year.or(said.lean).is_none();
    let one_weekday = said.day.is_none() && said.weekdays.is_some_and(u8::is_power_of_two);
    if floats && one_weekday && day == today && ahead(day).is_none() {
        day = due_day(said, today.succ_opt()?)?;
    }
    let Some(likeliest) = times.first() else { return Some(Due::Day(day)) };
    // Said after midnight, "today at 3" can only be the day that has begun.
    let after_waking = || ahead(now.date_naive()).filter(|_| said.offset == Some((0, Unit::Day)));
    match ahead(day).or_else(after_waking) {
        None if said.clock.is_none() && day == today => Some(Due::Day(day)),
        then => then.or_else(|| at(day, *likeliest, now.timezone())).map(Due::At),
    }
}

/// The first run and the cron line of something that repeats. None if cron can't say it.
pub fn repeating(mut said: Said, hint: Option<Part>, now: DateTime<Tz>) -> Option<(Due, String)> {
    let (count, unit) = said.every?;
    match unit {
        _ if unit < Unit::Day && (said.names_day() || said.clock.is_some() || said.part.is_some()) => {
            return None;
        }
        Unit::Hour => return interval(3600, now),
        Unit::Minute => return interval(60, now),
        Unit::Second => return interval(count, now),
        _ if count != 1 || said.day == Some(-1) || said.end == Some(true) => return None,
        _ => {}
    }
    let start = Said { shift: said.shift, offset: said.offset, ..Said::default() };
    let from = if start.names_day() { days(start, owner_day(now), false)?.0 } else { now.date_naive() };
    match unit {
        Unit::Week => said.weekdays = said.weekdays.or(Some(1 << from.weekday().num_days_from_monday())),
        Unit::Month => said.day = said.day.or(Some(from.day().cast_signed())),
        Unit::Year if said.month.is_none() || said.day.is_none() => return None,
        _ => {}
    }
    // Cron reads a weekday beside a day of the month as either one.
    if said.weekdays.is_some() && said.day.is_some() {
        return None;
    }
    let time = minutes(said, hint).first().copied().unwrap_or(9 * 60);
    if !(0..24 * 60).contains(&time) {
        let turn = |days: u8| if time < 0 { days >> 1 | days << 6 } else { days << 1 | days >> 6 } & 0x7f;
        said.weekdays = said.weekdays.map(turn);
        said.day.is_none().then_some(())?;
    }
    let time = time.rem_euclid(24 * 60);
    let runs = from.iter_days().take(HORIZON).filter(|day| on_date(said, *day) && on_weekday(said, *day));
    let first = runs.filter_map(|day| at(day, time, now.timezone())).find(|then| *then > now)?;
    let field = |value: Option<i32>| value.map_or("*".to_owned(), |value| value.to_string());
    let weekdays = match said.weekdays {
        None => "*".to_owned(),
        Some(WORKDAYS) => "1-5".to_owned(),
        Some(days) => {
            let numbers = (0..7).filter(|number| days >> ((number + 6) % 7) & 1 == 1);
            numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(",")
        }
    };
    Some((
        Due::At(first),
        format!("{} {} {} {} {weekdays}", time % 60, time / 60, field(said.day), field(said.month)),
    ))
}

/// Every so many minutes or hours, if that divides the hour or the day evenly.
fn interval(seconds: i32, now: DateTime<Tz>) -> Option<(Due, String)> {
    let step = u32::try_from(seconds / 60).ok().filter(|step| *step > 0 && seconds % 60 == 0)?;
    let cron = match step {
        60 => "0 * * * *".to_owned(),
        _ if 60 % step == 0 => format!("*/{step} * * * *"),
        _ if step % 60 == 0 && 720 % step == 0 => format!("0 */{} * * *", step / 60),
        _ => return None,
    };
    let minute = now.to_utc().with_second(0)?.with_nanosecond(0)?;
    let mut later =
        (1..=2 * step).filter_map(|wait| minute.checked_add_signed(TimeDelta::minutes(wait.into())));
    let first = later
        .find(|then| then.with_timezone(&now.timezone()).num_seconds_from_midnight() / 60 % step == 0)?;
    Some((Due::At(first), cron))
}
