//! A stretch of time with a start and an end, and how one is said.

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: DateTime<Utc>,
    /// Exclusive.
    pub end: DateTime<Utc>,
    pub all_day: bool,
}

impl Span {
    /// From `from` up to `to`.
    pub fn days(from: NaiveDate, to: NaiveDate, zone: Tz) -> Self {
        Self { start: midnight(from, zone), end: midnight(to, zone), all_day: true }
    }

    /// Whether any of it lies in a window. One with no length counts where it starts.
    pub fn touches(self, window: Self) -> bool {
        self.start < window.end && (self.end > window.start || self.start >= window.start)
    }
}

/// When a date begins.
pub fn midnight(day: NaiveDate, zone: Tz) -> DateTime<Utc> {
    instant(day.and_time(NaiveTime::MIN), zone)
}
