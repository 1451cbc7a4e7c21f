//! Lists a file's occurrences. Entries with one UID are a series, and an edited one is matched by UID and time.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use chrono::{DateTime, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use chrono_tz::Tz;
use unicode_normalization::UnicodeNormalization;

use super::rule;
use super::text::{Component, Property};
use super::zone::{self, Moment, Zones};
use crate::calendar::{Event, Locator, Why};
use crate::when::Span;

/// Bounds on a file's repeats, such as one every second since 1970.
const MOST_STEPS: usize = 1_000_000;
const MOST_EVENTS: usize = 50_000;
/// More than any zone's offset.
const SLACK: TimeDelta = TimeDelta::days(2);

/// Whose calendar it is.
#[derive(Debug, Clone)]
pub struct Reader {
    pub zone: Tz,
    pub email: Option<String>,
}

/// One VEVENT.
pub(super) struct Entry<'a> {
    pub component: &'a Component,
    pub start: Moment,
    length: TimeDelta,
}

impl<'a> Entry<'a> {
    pub fn of(component: &'a Component, zones: &Zones) -> Option<Self> {
        let start = zones.moment(component.get("DTSTART").filter(|_| component.name == "VEVENT")?)?;
        let stated = match component.get("DTEND").and_then(|end| zones.moment(end)) {
            Some(end) if start.is_date => Some(end.local - start.local),
            Some(end) => Some(end.utc() - start.utc()),
            None => component.get("DURATION").and_then(|length| rule::duration(&length.value)),
        };
        let length = stated.unwrap_or_default().max(TimeDelta::days(start.is_date.into()));
        Some(Self { component, start, length })
    }

    /// What names an occurrence within this series: its first start, or for whole days its date.
    pub fn slot(&self, moment: &Moment) -> DateTime<Utc> {
        match (self.start.is_date, moment.is_date) {
            (true, _) => moment.local.date().and_time(NaiveTime::MIN).and_utc(),
            (false, true) => self.start.zone.utc(moment.local.date().and_time(self.start.local.time())),
            (false, false) => moment.utc(),
        }
    }

    /// The time on this series' own clock that a slot stands for.
    pub fn local(&self, slot: DateTime<Utc>) -> NaiveDateTime {
        if self.start.is_date { slot.naive_utc() } else { self.start.zone.local(slot) }
    }

    fn span_at(&self, local: NaiveDateTime) -> Span {
        let Moment { zone, is_date, .. } = &self.start;
        let start = zone.utc(local);
        let end = if *is_date { zone.utc(local + self.length) } else { start + self.length };
        Span { start, end, all_day: *is_date }
    }

    fn repeats(&self) -> bool {
        self.component.get("RRULE").or(self.component.get("RDATE")).is_some()
    }

    /// The slots that a property such as EXDATE lists, each with its end if it is a period.
    fn listed(&self, name: &str, zones: &Zones) -> Vec<(DateTime<Utc>, Option<DateTime<Utc>>)> {
        let values =
            self.component.all(name).flat_map(|list| list.value.split(',').map(move |it| (list, it)));
        let read = |(list, value): (&Property, &str)| {
            let (start, end) = value.split_once('/').unwrap_or((value, ""));
            let start = zones.read(list, start)?;
            let lasting = || Some(start.utc() + rule::duration(end)?);
            Some((self.slot(&start), zones.read(list, end).map(|end| end.utc()).or_else(lasting)))
        };
        values.filter_map(read).collect()
    }

    /// Its slots, of which those that come from a rule lie within `near`.
    fn slots(
        &self,
        zones: &Zones,
        near: (NaiveDateTime, NaiveDateTime),
        work: &mut Work,
    ) -> Result<BTreeMap<DateTime<Utc>, Option<DateTime<Utc>>>, Why> {
        let mut slots = BTreeMap::from([(self.slot(&self.start), None)]);
        for written in self.component.all("RRULE") {
            work.step()?;
            let Some((times, until)) = rule::expand(&written.value, self.start.local) else {
                tracing::warn!("a calendar entry repeats by a rule that can't be read, so it is shown once");
                continue;
            };
            let until = until.and_then(|until| zone::moment(&until, &self.start.zone));
            let last = until.as_ref().map_or(near.1, |until| near.1.min(until.local + SLACK));
            for local in times.take_while(|local| *local <= last) {
                work.step()?;
                if local >= near.0
                    && until.as_ref().is_none_or(|until| until.reaches(local, &self.start.zone))
                {
                    slots.insert(self.slot(&Moment { local, ..self.start.clone() }), None);
                }
            }
        }
        slots.extend(self.listed("RDATE", zones));
        Ok(slots)
    }
}

/// What has been spent on one file, and when its time is up.
struct Work {
    steps: usize,
    until: Instant,
}

impl Work {
    fn step(&mut self) -> Result<(), Why> {
        self.steps += 1;
        (self.steps <= MOST_STEPS && Instant::now() < self.until).ok_or_else(too_many)
    }
}

fn too_many() -> Why {
    Why::unreadable("too many repeating events")
}

#[derive(Default)]
struct Series<'a> {
    master: Option<Entry<'a>>,
    /// Each with its RECURRENCE-ID.
    edits: Vec<(Moment, Entry<'a>)>,
}

impl Reader {
    pub fn events(&self, calendar: &Component, window: Span) -> Result<Vec<Event>, Why> {
        self.events_until(calendar, window, Instant::now() + rule::PATIENCE)
    }

    pub(super) fn events_until(
        &self,
        calendar: &Component,
        window: Span,
        until: Instant,
    ) -> Result<Vec<Event>, Why> {
        let mut work = Work { steps: 0, until };
        let zones = Zones::of(calendar, self.zone);
        let mut entries: Vec<_> =
            calendar.children.iter().filter_map(|child| Entry::of(child, &zones)).collect();
        if entries.len() < calendar.children.iter().filter(|child| child.name == "VEVENT").count() {
            tracing::warn!("a calendar entry has no start that can be read, so it is left out");
        }
        // Of two versions of one thing, the later is read last and wins.
        entries.sort_by_cached_key(|entry| entry.component.sequence());
        let mut all: BTreeMap<String, Series<'_>> = BTreeMap::new();
        for entry in entries {
            let text = |name| entry.component.text(name);
            let uid = text("UID").unwrap_or_else(|| format!("{:?} {}", text("SUMMARY"), entry.start.local));
            let series = all.entry(uid).or_default();
            match entry.component.get("RECURRENCE-ID").and_then(|id| zones.moment(id)) {
                Some(id) => series.edits.push((id, entry)),
                None => series.master = Some(entry),
            }
        }
        let mut events = Vec::new();
        for (uid, series) in &all {
            work.step()?;
            for (occurrence, entry, span) in series.occurrences(&zones, window, &mut work)? {
                if span.touches(window) {
                    events.extend(self.event(
                        entry.component,
                        span,
                        Locator { item: uid.clone(), occurrence },
                    ));
                }
                if events.len() > MOST_EVENTS {
                    return Err(too_many());
                }
            }
        }
        Ok(events)
    }

    /// The occurrence with this slot, wherever it has moved to, or with None the only one.
    pub fn find(&self, calendar: &Component, slot: Option<DateTime<Utc>>) -> Result<Option<Event>, Why> {
        let zones = Zones::of(calendar, self.zone);
        let starts = calendar.children.iter().filter_map(|child| Some(Entry::of(child, &zones)?.start.utc()));
        let known: Vec<_> = starts.chain(slot).collect();
        let (Some(first), Some(last)) = (known.iter().min(), known.iter().max()) else { return Ok(None) };
        // An edit to "this and all later ones" can carry an occurrence away from its slot.
        let margin = TimeDelta::days(60);
        let events =
            self.events(calendar, Span { start: *first - margin, end: *last + margin, all_day: false })?;
        Ok(events.into_iter().find(|event| event.locator.occurrence == slot))
    }

    /// None if it is cancelled or declined.
    fn event(&self, entry: &Component, span: Span, locator: Locator) -> Option<Event> {
        let (mut others, mut known) = (Vec::new(), HashSet::new());
        for person in entry.all("ATTENDEE").chain(entry.all("ORGANIZER")) {
            let is =
                |name, value: &str| person.parameter(name).is_some_and(|it| it.eq_ignore_ascii_case(value));
            // iCloud's value is a path, with the address beside it.
            let address = person.parameter("EMAIL").or(person.value.trim().rsplit(':').next())?;
            if self.email.as_ref().is_some_and(|mine| mine.eq_ignore_ascii_case(address)) {
                (!is("PARTSTAT", "DECLINED")).then_some(())?;
            } else if !is("CUTYPE", "ROOM") && known.insert(address) {
                others.push(person.parameter("CN").unwrap_or(address).to_owned());
            }
        }
        let event = Event {
            title: entry.text("SUMMARY").unwrap_or_default().nfc().collect(),
            busy: !entry.is("TRANSP", "TRANSPARENT") && !entry.is("X-MICROSOFT-CDO-BUSYSTATUS", "FREE"),
            location: entry.text("LOCATION"),
            others,
            locator,
            ..Event::default()
        };
        (!entry.is("STATUS", "CANCELLED")).then(|| event.moved(span))
    }
}

type Occurrence<'a> = (Option<DateTime<Utc>>, &'a Entry<'a>, Span);

impl Series<'_> {
    /// At least those in the window.
    fn occurrences(&self, zones: &Zones, window: Span, work: &mut Work) -> Result<Vec<Occurrence<'_>>, Why> {
        let edits: BTreeMap<_, _> = self
            .edits
            .iter()
            .map(|(id, edit)| (self.master.as_ref().unwrap_or(edit).slot(id), edit))
            .collect();
        let edited = edits.iter().map(|(slot, edit)| (Some(*slot), *edit, edit.span_at(edit.start.local)));
        let mut found: Vec<Occurrence<'_>> = edited.collect();
        let Some(master) = &self.master else { return Ok(found) };

        let onward: Vec<_> = edits
            .iter()
            .filter(|(_, edit)| edit.component.goes_on())
            .map(|(slot, edit)| (*slot, *edit, edit.start.local - master.local(*slot)))
            .collect();
        let reach =
            onward.iter().map(|(_, edit, by)| by.abs() + edit.length).fold(master.length, Ord::max) + SLACK;
        let near = (window.start.naive_utc() - reach, window.end.naive_utc() + reach);
        for (slot, end) in master.slots(zones, near, work)? {
            let latest = onward.iter().rfind(|(from, ..)| *from < slot);
            let (entry, by) = latest.map_or((master, TimeDelta::zero()), |(_, edit, by)| (*edit, *by));
            let span = entry.span_at(master.local(slot) + by);
            if !edits.contains_key(&slot) {
                let end = end.unwrap_or(span.end).max(span.start);
                found.push((master.repeats().then_some(slot), entry, Span { end, ..span }));
            }
        }
        let excluded: HashSet<_> =
            master.listed("EXDATE", zones).into_iter().map(|(slot, _)| Some(slot)).collect();
        found.retain(|(slot, ..)| !excluded.contains(slot));
        Ok(found)
    }
}
