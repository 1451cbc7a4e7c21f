//! The one source of time. Tests inject a clock that moves only when they say so.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use chrono::{DateTime, TimeDelta, Utc};
use tokio::sync::watch;

/// Timers stand still while the machine sleeps, so a long wait looks at the wall clock this often.
const LONGEST_NAP: Duration = Duration::from_secs(15);

#[derive(Debug, Clone)]
pub enum Clock {
    System,
    Manual(watch::Sender<Reading>),
}

/// The end of a wait, in the time that has passed. It comes while the machine sleeps, and a clock that is set
/// back does not put it off. It means nothing to another process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(Duration);

impl Deadline {
    pub const PAST: Self = Self(Duration::ZERO);
    pub const NEVER: Self = Self(Duration::MAX);
}

#[derive(Debug, Clone, Copy)]
pub struct Reading {
    wall: DateTime<Utc>,
    passed: Duration,
}

impl Reading {
    /// As much has passed as the wall clock says, or as a timer does if that is more.
    fn advance(&mut self, wall: DateTime<Utc>, timed: Duration) {
        let step = (wall - self.wall).to_std().unwrap_or_default().max(timed);
        *self = Self { wall, passed: self.passed.saturating_add(step) };
    }

    fn deadline(self, wait: Duration) -> Deadline {
        Deadline(self.passed.saturating_add(wait))
    }
}

impl Clock {
    pub fn manual(start: DateTime<Utc>) -> Self {
        Self::Manual(watch::Sender::new(Reading { wall: start, passed: Duration::ZERO }))
    }

    pub fn now(&self) -> DateTime<Utc> {
        self.read().wall
    }

    /// Moves a manual clock and wakes its sleepers. The system's clock is not ours to move.
    pub fn set(&self, to: DateTime<Utc>) {
        if let Self::Manual(time) = self {
            time.send_modify(|time| time.advance(to, Duration::ZERO));
        }
    }

    /// The moment `wait` from now, to show or to store. A wait too long to count ends at the end of time.
    pub fn after(&self, wait: Duration) -> DateTime<Utc> {
        let wait = TimeDelta::from_std(wait).unwrap_or(TimeDelta::MAX);
        self.now().checked_add_signed(wait).unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    pub fn deadline(&self, wait: Duration) -> Deadline {
        self.read().deadline(wait)
    }

    /// None once it has come.
    pub fn left(&self, deadline: Deadline) -> Option<Duration> {
        deadline.0.checked_sub(self.read().passed).filter(|left| !left.is_zero())
    }

    pub async fn sleep(&self, wait: Duration) {
        self.reach(self.deadline(wait)).await;
    }

    /// For as long as `time` is away now. If the clock is set back meanwhile, it then still shows an earlier time.
    pub async fn sleep_until(&self, time: DateTime<Utc>) {
        let now = self.read();
        self.reach(now.deadline((time - now.wall).to_std().unwrap_or_default())).await;
    }

    pub async fn reach(&self, deadline: Deadline) {
        match self {
            Self::System => {
                while let Some(left) = self.left(deadline) {
                    tokio::time::sleep(left.min(LONGEST_NAP)).await;
                }
            }
            Self::Manual(time) => {
                // Fails only when the sender is gone, and `self` holds it.
                let _ = time.subscribe().wait_for(|now| now.passed >= deadline.0).await;
            }
        }
    }

    fn read(&self) -> Reading {
        static SYSTEM: LazyLock<Mutex<(Reading, Instant)>> = LazyLock::new(|| {
            Mutex::new((Reading { wall: Utc::now(), passed: Duration::ZERO }, Instant::now()))
        });
        match self {
            Self::System => {
                let (reading, at) = &mut *SYSTEM.lock().unwrap_or_else(PoisonError::into_inner);
                let before = std::mem::replace(at, Instant::now());
                reading.advance(Utc::now(), *at - before);
                *reading
            }
            Self::Manual(time) => *time.borrow(),
        }
    }
}
