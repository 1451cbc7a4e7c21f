//! Jobs that come due: crontab timing, and stored due times checked against the wall clock.

mod crontab;
mod jobs;

pub use crontab::{Cron, CronError};
pub use jobs::{Job, Run, advance, next_due, started};
