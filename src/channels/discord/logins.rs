//! Spaces logins across restarts, because Discord resets the token of a bot that logs in 1000 times in a day.
//!
//! Each login adds `SPACING` to a debt that time pays off, and none may take it past `CREDIT`. That allows 300
//! at once and 780 in any 24 hours. What is on disk is the last login, and when its debt will be paid.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;

use crate::store::state;

const NAME: &str = "discord.logins";
const SPACING: TimeDelta = TimeDelta::minutes(3);
const CREDIT: TimeDelta = TimeDelta::hours(15);

/// When the next login may be made.
pub fn next(db: &Connection, now: DateTime<Utc>) -> Result<DateTime<Utc>> {
    Ok(paid_at(db, now)? + SPACING - CREDIT)
}

/// Called before the login, so that a crash can't hide one.
pub fn count(db: &Connection, now: DateTime<Utc>) -> Result<()> {
    state::set(db, NAME, &(now, paid_at(db, now)? + SPACING))
}

/// A clock that was set back since the last login neither adds to the debt nor pays it.
fn paid_at(db: &Connection, now: DateTime<Utc>) -> Result<DateTime<Utc>> {
    let (last, paid_at): (DateTime<Utc>, DateTime<Utc>) = state::get(db, NAME)?.unwrap_or((now, now));
    Ok((now + (paid_at - last.max(now))).clamp(now, now + CREDIT))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;

    #[tokio::test]
    async fn a_crash_loop_gets_a_burst_and_never_a_thousand_logins_in_a_day() {
        let store = Store::open(":memory:".as_ref()).unwrap();
        let start: DateTime<Utc> = "2027-04-12T09:00:00Z".parse().unwrap();
        let crash_loop = move |db: &Connection| {
            let mut times = vec![];
            let mut now = start;
            for _ in 0..2000 {
                now = now.max(next(db, now)?);
                count(db, now)?;
                times.push(now);
            }
            let set_back = start - TimeDelta::days(400);
            assert_eq!(next(db, set_back)?, set_back + SPACING);
            Ok(times)
        };
        let times = store.write(crash_loop).await.unwrap();
        assert_eq!(times.iter().filter(|time| **time == start).count(), 300);
        assert!(times.windows(781).all(|run| run[780] - run[0] > TimeDelta::days(1)));
    }

    #[tokio::test]
    async fn a_clock_that_is_set_back_holds_up_no_login() {
        let now: DateTime<Utc> = "2027-04-12T09:00:00Z".parse().unwrap();
        let set_back = now - TimeDelta::days(1);
        let restart = move |db: &Connection| count(db, now).and_then(|()| next(db, set_back));
        assert!(Store::open(":memory:".as_ref()).unwrap().write(restart).await.unwrap() <= set_back);
    }
}
