//! Jobs that come due: crontab timing, stored due times checked against the wall clock, and the owner's prompts.

mod crontab;
mod jobs;
pub mod prompts;

pub use crontab::{Cron, CronError};
pub use jobs::{Job, Run, advance, forget_all_but, reconsider, soonest, started};
