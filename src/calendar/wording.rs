//! Events and their times, as Markdown for the owner.

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};

use super::Event;
use crate::config::{Markdown, Wording, escape, shorten};
use crate::say;
use crate::when::Span;

const LONGEST_TITLE: usize = 100;

pub fn title(wording: &Wording, event: &Event) -> Markdown {
    Markdown(match event.title.trim() {
        "" => say!(wording, "event-untitled"),
        title => escape(&shorten(title, LONGEST_TITLE)),
    })
}

/// With its date spelled out.
pub fn span(wording: &Wording, span: Span, now: DateTime<Utc>) -> Markdown {
    let (first, last) = span.dates(wording.zone);
    match span.all_day {
        true if first == last => wording.day(first, now),
        true => range(wording, wording.day(first, now), wording.date(last, now)),
        false => {
            Markdown(say!(wording, "moment", day = wording.day(first, now), time = hours(wording, span, now)))
        }
    }
}

/// `2:00 pm to 3:00 pm`, with a date at the end only if it is a day or more away.
pub fn hours(wording: &Wording, Span { start, end, .. }: Span, now: DateTime<Utc>) -> Markdown {
    let time = |at: DateTime<Utc>| wording.time(at.with_timezone(&wording.zone).time());
    match end - start {
        length if length.is_zero() => time(start),
        length if length < TimeDelta::days(1) => range(wording, time(start), time(end)),
        _ => range(wording, time(start), wording.moment(end, now)),
    }
}

fn range(wording: &Wording, from: Markdown, to: Markdown) -> Markdown {
    Markdown(say!(wording, "event-range", from = from, to = to))
}

/// Sorted events under a heading for each day. One that began before `from` is listed there.
pub fn by_day(
    wording: &Wording,
    events: &[Event],
    from: NaiveDate,
    name_calendars: bool,
    now: DateTime<Utc>,
) -> Vec<String> {
    let (mut lines, mut heading) = (Vec::new(), None);
    for event in events {
        let (first, last) = event.span().dates(wording.zone);
        let day = first.max(from);
        if heading.replace(day) != Some(day) {
            lines.push(say!(wording, "agenda-day", date = wording.date(day, now)));
        }
        let mut parts = vec![match event.all_day {
            true if last == day => say!(wording, "event-all-day"),
            true => say!(wording, "event-until", date = wording.date(last, now)),
            false if first < day => span(wording, event.span(), now).0,
            false => hours(wording, event.span(), now).0,
        }];
        parts.push(title(wording, event).0);
        parts.extend(event.location.iter().map(|place| escape(&shorten(place, LONGEST_TITLE / 2))));
        parts.extend(name_calendars.then(|| escape(&event.calendar)));
        lines.push(parts.join(" · "));
    }
    lines
}
