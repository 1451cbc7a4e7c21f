//! Makes an event, or changes one occurrence and leaves the rest of the file as it was.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;

use super::series::Entry;
use super::text::{Component, Property};
use super::zone::Zones;
use crate::calendar::Draft;
use crate::when::Span;

const UTC_TIME: &str = "%Y%m%dT%H%M%SZ";

pub fn stamp(at: DateTime<Utc>) -> String {
    at.format(UTC_TIME).to_string()
}

pub fn create(uid: &str, draft: &Draft, zone: Tz, now: DateTime<Utc>) -> Component {
    let mut properties = vec![
        Property::new("UID", uid),
        Property::new("DTSTAMP", stamp(now)),
        Property::of_text("SUMMARY", &draft.title),
    ];
    properties.extend(draft.location.iter().map(|place| Property::of_text("LOCATION", place)));
    properties.extend(bounds(draft.span, None, zone));
    Component {
        name: "VCALENDAR".to_owned(),
        properties: vec![Property::new("VERSION", "2.0"), Property::new("PRODID", "-//biseo//EN")],
        children: vec![Component { name: "VEVENT".to_owned(), properties, children: Vec::new() }],
    }
}

/// DTSTART and DTEND, in the zone of the entry that they are for if it has one.
fn bounds(span: Span, like: Option<&Entry<'_>>, zone: Tz) -> [Property; 2] {
    [("DTSTART", span.start), ("DTEND", span.end)].map(|(name, at)| match like {
        _ if span.all_day => Property {
            parameters: vec!["VALUE=DATE".to_owned()],
            ..Property::new(name, at.with_timezone(&zone).format("%Y%m%d").to_string())
        },
        Some(entry) if !entry.start.is_date => written_like(entry, name, at),
        _ => Property::new(name, stamp(at)),
    })
}

/// A slot in the same form as the entry's DTSTART, which is how other programs match the two.
fn written_like(entry: &Entry<'_>, name: &str, slot: DateTime<Utc>) -> Property {
    let start = entry.component.get("DTSTART");
    let format = match start {
        _ if entry.start.is_date => "%Y%m%d",
        Some(start) if start.value.trim().ends_with('Z') => UTC_TIME,
        _ => "%Y%m%dT%H%M%S",
    };
    let parameters = start.map(|start| start.parameters.clone()).unwrap_or_default();
    Property { parameters, ..Property::new(name, entry.local(slot).format(format).to_string()) }
}

/// One occurrence in a CalDAV resource, which holds a single event or a single series.
pub struct Editor {
    pub calendar: Component,
    pub slot: Option<DateTime<Utc>>,
    pub zone: Tz,
    pub now: DateTime<Utc>,
}

impl Editor {
    /// Whether the occurrence's own entry is also what changed all the later ones.
    pub fn carries_later_ones(&self) -> bool {
        self.own(&self.calendar).is_some_and(Component::goes_on)
    }

    /// None if there is no such event.
    pub fn move_to(mut self, span: Span) -> Option<Component> {
        let zones = Zones::of(&self.calendar, self.zone);
        let mut entry = self.own(&self.calendar).or(master(&self.calendar))?.clone();
        let old = Entry::of(&entry, &zones)?;
        let new = bounds(span, Some(&old), self.zone);
        if let (Some(slot), None) = (self.slot, entry.get("RECURRENCE-ID")) {
            entry.set(written_like(&old, "RECURRENCE-ID", slot));
        }
        entry.remove(&["RRULE", "RDATE", "EXDATE", "DURATION"]);
        new.into_iter().for_each(|bound| entry.set(bound));
        revise(&mut entry, self.now);
        self.replace_own(Some(entry));
        Some(self.calendar)
    }

    /// None if nothing is left of the file.
    pub fn cancel(mut self) -> Option<Component> {
        self.replace_own(None);
        self.exclude(true);
        self.calendar.children.iter().any(|child| child.name == "VEVENT").then_some(self.calendar)
    }

    /// Takes only this occurrence from `before`, so that later changes to the others stay.
    pub fn restore(mut self, before: &Component) -> Component {
        self.replace_own(self.own(before).cloned());
        self.exclude(false);
        self.calendar
    }

    /// The entry that stands for this occurrence alone.
    fn own<'a>(&self, calendar: &'a Component) -> Option<&'a Component> {
        self.position(calendar).and_then(|index| calendar.children.get(index))
    }

    fn position(&self, calendar: &Component) -> Option<usize> {
        let zones = Zones::of(calendar, self.zone);
        calendar.children.iter().position(|child| {
            let series = Entry::of(master(calendar).unwrap_or(child), &zones);
            let id = child.get("RECURRENCE-ID").and_then(|id| Some(series?.slot(&zones.moment(id)?)));
            child.name == "VEVENT" && id == self.slot
        })
    }

    fn replace_own(&mut self, entry: Option<Component>) {
        let end = self.calendar.children.len();
        let place = self.position(&self.calendar).map_or(end..end, |index| index..index + 1);
        self.calendar.children.splice(place, entry);
    }

    /// Adds the occurrence to its series' EXDATE, or takes it out.
    fn exclude(&mut self, excluded: bool) -> Option<()> {
        let (slot, zones) = (self.slot?, Zones::of(&self.calendar, self.zone));
        let master = self.calendar.children.iter_mut().find(|child| is_master(child))?;
        let before = master.clone();
        let series = Entry::of(&before, &zones)?;
        master.remove(&["EXDATE"]);
        for list in before.all("EXDATE") {
            let is_other = |value: &&str| zones.read(list, value).is_none_or(|it| series.slot(&it) != slot);
            let value = list.value.split(',').filter(is_other).collect::<Vec<_>>().join(",");
            master.properties.extend((!value.is_empty()).then(|| Property { value, ..list.clone() }));
        }
        master.properties.extend(excluded.then(|| written_like(&series, "EXDATE", slot)));
        revise(master, self.now);
        Some(())
    }
}

fn is_master(child: &Component) -> bool {
    child.name == "VEVENT" && child.get("RECURRENCE-ID").is_none()
}

fn master(calendar: &Component) -> Option<&Component> {
    calendar.children.iter().find(|child| is_master(child))
}

/// Guests' calendars take a change only if it is marked as newer.
fn revise(entry: &mut Component, now: DateTime<Utc>) {
    entry.set(Property::new("SEQUENCE", entry.sequence().saturating_add(1).to_string()));
    entry.set(Property::new("DTSTAMP", stamp(now)));
}
