//! Times and their zones: by IANA name, as the file defines them, or by Windows name.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Instant;

use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Utc,
};
use chrono_tz::Tz;

use super::rule;
use super::text::{Component, Property};

const WINDOWS_ZONES: &str = include_str!("../../../config/words/windows-zones.txt");
/// Outlook's rules begin in 1601.
const FIRST_YEAR: i32 = 1970;
const MOST_SHIFTS: usize = 200;
const MOST_DEFINITIONS: usize = 200;

#[derive(Debug, Clone)]
pub enum Zone {
    Named(Tz),
    /// In order, and never empty.
    Defined(Rc<[Shift]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shift {
    at: DateTime<Utc>,
    before: TimeDelta,
    after: TimeDelta,
}

impl Zone {
    pub fn local(&self, at: DateTime<Utc>) -> NaiveDateTime {
        match self {
            Self::Named(zone) => at.with_timezone(zone).naive_local(),
            Self::Defined(shifts) => {
                let passed = shifts.iter().rfind(|shift| shift.at <= at).map(|shift| shift.after);
                at.naive_utc() + passed.or(shifts.first().map(|shift| shift.before)).unwrap_or_default()
            }
        }
    }

    /// A time that is skipped or repeated has the offset from before the change, as the standard says.
    pub fn utc(&self, local: NaiveDateTime) -> DateTime<Utc> {
        let [before, after] = [-1, 1].map(|days| {
            let near = local + TimeDelta::days(days);
            Utc.from_utc_datetime(&(local - (self.local(near.and_utc()) - near)))
        });
        if self.local(before) != local && self.local(after) == local { after } else { before }
    }
}

/// A date or a time, as a file gives it.
#[derive(Debug, Clone)]
pub struct Moment {
    pub local: NaiveDateTime,
    pub zone: Zone,
    pub is_date: bool,
}

impl Moment {
    pub fn utc(&self) -> DateTime<Utc> {
        self.zone.utc(self.local)
    }

    /// Whether a rule that runs until this moment still covers a time.
    pub fn reaches(&self, local: NaiveDateTime, zone: &Zone) -> bool {
        if self.is_date { local.date() <= self.local.date() } else { zone.utc(local) <= self.utc() }
    }
}

/// The zones of one file.
pub struct Zones {
    defined: HashMap<String, Zone>,
    pub owner: Zone,
    /// For a time with no zone.
    floating: Zone,
    /// For a zone that nothing defines. Outlook writes those, and lists the mailbox's own zone first.
    unknown: Zone,
}

impl Zones {
    pub fn of(calendar: &Component, owner: Tz) -> Self {
        let definitions = calendar.children.iter().filter(|child| child.name == "VTIMEZONE");
        let began = Instant::now();
        let defined: Vec<(String, Zone)> = definitions
            .take(MOST_DEFINITIONS)
            // The reader has begun earlier, and so refuses the file.
            .take_while(|_| began.elapsed() < rule::PATIENCE)
            .filter_map(|definition| {
                let name = definition.text("TZID")?;
                let zone = iana(&name).or_else(|| define(definition))?;
                Some((name, zone))
            })
            .collect();
        let (owner, stated) =
            (Zone::Named(owner), calendar.text("X-WR-TIMEZONE").and_then(|name| iana(&name)));
        let first = defined.first().map(|(_, zone)| zone.clone());
        Self {
            unknown: stated.clone().or(first).unwrap_or(owner.clone()),
            floating: stated.unwrap_or(owner.clone()),
            defined: defined.into_iter().collect(),
            owner,
        }
    }

    pub fn moment(&self, property: &Property) -> Option<Moment> {
        self.read(property, &property.value)
    }

    /// One of a property's values.
    pub fn read(&self, property: &Property, value: &str) -> Option<Moment> {
        let zone = match property.parameter("TZID") {
            None => self.floating.clone(),
            Some(name) => {
                let known = self.defined.get(name).cloned().or_else(|| iana(name)).or_else(|| windows(name));
                known.unwrap_or_else(|| self.unknown.clone())
            }
        };
        let moment = moment(value, &zone)?;
        Some(if moment.is_date { Moment { zone: self.owner.clone(), ..moment } } else { moment })
    }
}

/// The years are bounded, so that no sum of times can overflow.
pub fn moment(value: &str, zone: &Zone) -> Option<Moment> {
    // A file that was written by hand may spell it 2027-04-12T09:00:00.
    let value = value.trim().replace(['-', ':'], "").to_ascii_uppercase();
    let (date, time) = NaiveDate::parse_and_remainder(&value, "%Y%m%d").ok()?;
    let (is_date, zone) = (time.is_empty(), if time.ends_with('Z') { &Zone::Named(Tz::UTC) } else { zone });
    let time = match time.trim_end_matches('Z') {
        "" => NaiveTime::MIN,
        time => NaiveTime::parse_from_str(time, "T%H%M%S").ok()?,
    };
    (1..=9999).contains(&date.year()).then(|| Moment {
        local: date.and_time(time),
        zone: zone.clone(),
        is_date,
    })
}

/// Some programs put a path of their own before the name.
fn iana(name: &str) -> Option<Zone> {
    let tails = name.rmatch_indices('/').take(3).filter_map(|(slash, _)| name.get(slash + 1..));
    tails.chain([name]).filter_map(|name| name.parse().ok()).last().map(Zone::Named)
}

fn windows(name: &str) -> Option<Zone> {
    let name = name.strip_suffix(" Standard Time")?;
    WINDOWS_ZONES.lines().find_map(|line| iana(line.strip_prefix(name)?.strip_prefix(" = ")?))
}

fn define(definition: &Component) -> Option<Zone> {
    let mut shifts: Vec<Shift> =
        definition.children.iter().take(MOST_SHIFTS).filter_map(shifts).flatten().collect();
    shifts.sort();
    (!shifts.is_empty()).then(|| Zone::Defined(shifts.into()))
}

/// Each time that a STANDARD or DAYLIGHT part takes effect.
fn shifts(part: &Component) -> Option<Vec<Shift>> {
    let offset = |name| {
        let offset: FixedOffset = part.text(name)?.get(..5)?.parse().ok()?;
        Some(TimeDelta::seconds(offset.local_minus_utc().into()))
    };
    let (before, after, plain) = (offset("TZOFFSETFROM")?, offset("TZOFFSETTO")?, Zone::Named(Tz::UTC));
    let start = moment(&part.text("DTSTART")?, &plain)?.local;
    let listed = part.all("RDATE").flat_map(|dates| dates.value.split(','));
    let mut times: Vec<_> =
        listed.filter_map(|date| Some(moment(date, &plain)?.local)).chain([start]).collect();
    let from = start.with_year(start.year().max(FIRST_YEAR)).unwrap_or(start);
    if let Some((more, until)) = part.get("RRULE").and_then(|rule| rule::expand(&rule.value, from)) {
        let until = until.and_then(|until| moment(&until, &plain));
        let lasts = |time: &_| until.as_ref().is_none_or(|until| until.reaches(*time - before, &plain));
        times.extend(more.take(MOST_SHIFTS).take_while(lasts));
    }
    Some(times.into_iter().map(|local| Shift { at: (local - before).and_utc(), before, after }).collect())
}
