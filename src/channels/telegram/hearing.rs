//! Tells when Telegram, which keeps a message for only a day, may have dropped some unheard.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

pub const KEPT_FOR: TimeDelta = TimeDelta::hours(24);
/// The most updates in a batch, and so the most that can be sent again.
const BATCH: i32 = 100;

/// What outlives a restart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hearing {
    /// When a poll was last answered.
    pub at: DateTime<Utc>,
    next_id: Option<i32>,
    /// The start of a silence that no update has yet cleared or confirmed.
    doubt: Option<DateTime<Utc>>,
}

impl Hearing {
    pub fn new(at: DateTime<Utc>) -> Self {
        Self { at, next_id: None, doubt: None }
    }

    /// Notes an answered poll, and returns the start of a gap if there was one.
    ///
    /// Up to `deaf_until` we know that we were stopped or failing, and a day of that is a gap. A day that went
    /// by while we seemed to be polling is either a machine asleep or a clock set forward. Updates are
    /// numbered in sequence, so the next one tells whether any went missing.
    pub fn answered(
        &mut self,
        now: DateTime<Utc>,
        deaf_until: DateTime<Utc>,
        ids: &[i32],
    ) -> Option<DateTime<Utc>> {
        let since = std::mem::replace(&mut self.at, now);
        let mut gap = None;
        if deaf_until - since > KEPT_FOR {
            gap = Some(self.doubt.take().unwrap_or(since));
            self.next_id = None;
        } else if now - since > KEPT_FOR {
            self.doubt.get_or_insert(since);
        }
        if let (Some(first), Some(last)) = (ids.first(), ids.last()) {
            let expected = self.next_id.replace(last.saturating_add(1));
            let skipped = expected.is_some_and(|next| !(next.saturating_sub(BATCH)..=next).contains(first));
            gap = gap.or(self.doubt.take().filter(|_| skipped));
        }
        gap
    }

    /// An idle poll is answered every minute, which is not worth a write each time.
    pub fn is_ahead_of(&self, saved: &Self) -> bool {
        (self.next_id, self.doubt) != (saved.next_id, saved.doubt)
            || (self.at - saved.at).abs() >= TimeDelta::minutes(10)
    }
}
