//! Calendar events as a routine shows them: a day's lines, clashes, meeting hours, and what has changed.

use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;

use super::Desk;
use crate::calendar::wording::title;
use crate::calendar::{Agenda, Event, Why};
use crate::config::{Markdown, escape};
use crate::say;
use crate::when::Span;

fn whole(day: NaiveDate, zone: Tz) -> Span {
    Span::days(day, day + chrono::Days::new(1), zone)
}

/// All-day events first, then by their start.
pub fn on(agenda: &Agenda, day: NaiveDate, zone: Tz) -> Vec<&Event> {
    let day = whole(day, zone);
    let mut events: Vec<&Event> = agenda.events.iter().filter(|event| event.span().touches(day)).collect();
    events.sort_by_key(|event| (!event.all_day, event.start));
    events
}

fn is_meeting(event: &Event) -> bool {
    event.busy && !event.all_day
}

pub fn in_a_meeting(agenda: &Agenda, now: DateTime<Utc>) -> bool {
    agenda.events.iter().any(|event| is_meeting(event) && (event.start..event.end).contains(&now))
}

/// Time spent in two meetings at once counts once.
pub fn meeting_hours(agenda: &Agenda, day: NaiveDate, zone: Tz) -> f32 {
    let Span { start: mut counted_to, end: day_ends, .. } = whole(day, zone);
    let mut minutes = 0;
    for event in on(agenda, day, zone).into_iter().filter(|event| is_meeting(event)) {
        let end = event.end.min(day_ends).max(counted_to);
        minutes += (end - event.start.clamp(counted_to, end)).num_minutes();
        counted_to = end;
    }
    minutes as f32 / 60.0
}

impl Desk<'_> {
    /// `10:00 Product meeting`, and its calendar's name unless that is the first one. One that began before today says so.
    pub fn event_line(&self, event: &Event) -> Markdown {
        let start = event.start.with_timezone(&self.wording.zone);
        let time = if event.all_day {
            Markdown(say!(self.wording, "all-day"))
        } else if start.date_naive() < self.now.with_timezone(&self.wording.zone).date_naive() {
            self.wording.moment_briefly(event.start, self.now)
        } else {
            self.wording.clock(start.time())
        };
        let calendar = Some(&event.calendar).filter(|name| self.first_calendar != Some(name.as_str()));
        Markdown(format!(
            "{} {}{}",
            time.0,
            title(self.wording, event).0,
            calendar.map(|name| format!(" ({})", escape(name))).unwrap_or_default()
        ))
    }

    pub fn clashes(&self, events: &[&Event]) -> Vec<String> {
        let meetings: Vec<&Event> =
            events.iter().copied().filter(|event| is_meeting(event) && event.end > self.now).collect();
        let pairs = meetings
            .iter()
            .enumerate()
            .flat_map(|(index, first)| meetings[index + 1..].iter().map(move |second| (first, second)));
        let overlapping = pairs.filter(|(first, second)| second.start < first.end).take(2);
        overlapping
            .map(|(first, second)| {
                say!(
                    self.wording,
                    "clash",
                    first = title(self.wording, first),
                    second = title(self.wording, second)
                )
            })
            .collect()
    }

    /// A calendar that could not be read is always named, so that it never looks like a free day.
    pub fn calendar_troubles(&self, agenda: &Agenda) -> Vec<String> {
        let words = self.wording;
        let line = |trouble: &crate::calendar::Trouble| match trouble.cached_at {
            Some(at) => say!(
                words,
                "brief-calendar-stale",
                name = &trouble.calendar,
                when = words.moment_briefly(at, self.now)
            ),
            None => say!(words, "brief-calendar-missing", name = &trouble.calendar),
        };
        agenda.troubles.iter().map(line).collect()
    }

    /// What is different in `now` from `before`, leaving out what is over, and any calendar that can't be read.
    pub fn event_changes(&self, before: &[Event], agenda: &Agenda, day: NaiveDate) -> Vec<String> {
        let (words, events) = (self.wording, on(agenda, day, self.wording.zone));
        let counts = |event: &Event| {
            event.end > self.now && agenda.troubles.iter().all(|trouble| trouble.calendar != event.calendar)
        };
        let same = |a: &Event, b: &Event| {
            a.id == b.id
                || (a.calendar == b.calendar && a.title == b.title && !events.iter().any(|it| it.id == a.id))
        };
        let mut lines = Vec::new();
        for event in events.iter().filter(|event| counts(event)) {
            let line = self.event_line(event);
            match before
                .iter()
                .find(|old| old.id == event.id)
                .or_else(|| before.iter().find(|old| same(old, event)))
            {
                None => lines.push(say!(words, "sync-event-new", event = line)),
                Some(old) if (old.start, old.end, &old.title) == (event.start, event.end, &event.title) => {}
                Some(old) => {
                    lines.push(say!(words, "sync-event-changed", event = line, was = self.event_line(old)))
                }
            }
        }
        let gone = before.iter().filter(|old| counts(old) && !events.iter().any(|event| same(old, event)));
        lines.extend(gone.map(|old| say!(words, "sync-event-gone", event = self.event_line(old))));
        lines
    }
}

/// Whether only the owner can mend it.
pub fn needs_login(why: &Why) -> bool {
    matches!(why, Why::AccessLapsed | Why::NotLoggedIn)
}
