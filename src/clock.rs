//! The one source of time. Tests inject a clock that moves only when they say so.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use tokio::sync::watch;

/// Timers stand still while the machine sleeps, so a long wait looks at the wall clock this often.
const LONGEST_NAP: Duration = Duration::from_secs(15);

#[derive(Debug, Clone)]
pub enum Clock {
    System,
    Manual(watch::Sender<DateTime<Utc>>),
}

impl Clock {
    pub fn manual(start: DateTime<Utc>) -> Self {
        Self::Manual(watch::Sender::new(start))
    }

    pub fn now(&self) -> DateTime<Utc> {
        match self {
            Self::System => Utc::now(),
            Self::Manual(time) => *time.borrow(),
        }
    }

    /// Moves a manual clock and wakes its sleepers. The system's clock is not ours to move.
    pub fn set(&self, to: DateTime<Utc>) {
        if let Self::Manual(time) = self {
            time.send_replace(to);
        }
    }

    /// The moment `wait` from now. A wait too long to count ends at the end of time.
    pub fn after(&self, wait: Duration) -> DateTime<Utc> {
        let wait = TimeDelta::from_std(wait).unwrap_or(TimeDelta::MAX);
        self.now().checked_add_signed(wait).unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    pub async fn sleep(&self, wait: Duration) {
        self.sleep_until(self.after(wait)).await;
    }

    pub async fn sleep_until(&self, deadline: DateTime<Utc>) {
        match self {
            Self::System => {
                while let Ok(left) = (deadline - Utc::now()).to_std() {
                    tokio::time::sleep(left.min(LONGEST_NAP)).await;
                }
            }
            Self::Manual(time) => {
                // Fails only when the sender is gone, and `self` holds it.
                let _ = time.subscribe().wait_for(|now| *now >= deadline).await;
            }
        }
    }
}
