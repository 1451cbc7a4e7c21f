//! Which calendar a new event belongs in, and where there is room for one.

use chrono::{Datelike, TimeDelta};

use super::{Calendars, Event};
use crate::config::{CalendarConfig, CalendarSource};
use crate::when::Span;

impl Calendars {
    /// The calendars that take changes, as feeds don't.
    pub fn writable(&self) -> impl Iterator<Item = &CalendarConfig> {
        let all = self.all.iter().map(|calendar| &calendar.config);
        all.filter(|config| !matches!(config.source, CalendarSource::File(_) | CalendarSource::Feed(_)))
    }

    /// By the owner's rules: the longest keyword in the title, then the hours, then the default, then the first.
    pub fn choose(&self, title: &str, span: Span) -> Option<&CalendarConfig> {
        let (title, start) = (title.to_lowercase(), span.start.with_timezone(&self.zone));
        let keywords =
            self.writable().flat_map(|config| config.keywords.iter().map(move |word| (word, config)));
        let by_keyword = keywords
            .filter(|(word, _)| has_word(&title, word))
            .min_by_key(|(word, _)| std::cmp::Reverse(word.len()));
        let on_a_workday = !span.all_day && start.weekday().number_from_monday() <= 5;
        let in_hours =
            |config: &&CalendarConfig| config.hours.as_ref().is_some_and(|it| it.contains(&start.time()));
        (by_keyword.map(|(_, config)| config))
            .or_else(|| self.writable().find(in_hours).filter(|_| on_a_workday))
            .or_else(|| self.writable().find(|config| config.default))
            .or_else(|| self.writable().find(|config| config.hours.is_none()))
            .or_else(|| self.writable().next())
    }
}

/// "Run" is not in "brunch", but 회의 is in 주간회의.
fn has_word(title: &str, word: &str) -> bool {
    let mut before = title.match_indices(word).filter_map(|(start, _)| title.get(..start));
    before.any(|before| !word.is_ascii() || !before.ends_with(|letter: char| letter.is_ascii_alphanumeric()))
}

/// The gaps of at least `length` that sorted events leave in a stretch of time.
pub fn free_times(events: &[Event], within: Span, length: TimeDelta) -> Vec<Span> {
    let (mut gaps, mut start) = (Vec::new(), within.start);
    let taken = events.iter().filter(|event| event.occupies(within)).map(|event| (event.start, event.end));
    for (end, next) in taken.chain([(within.end, within.end)]) {
        if end - start >= length {
            gaps.push(Span { start, end, all_day: false });
        }
        start = start.max(next);
    }
    gaps
}
