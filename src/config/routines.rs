//! `[routines]`: when biseo speaks first, and what about.

use chrono::NaiveTime;
use serde::{Deserialize, Serialize};

/// Each timing is five-field cron, or "off".
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Routines {
    pub brief: String,
    pub wrap_up: String,
    pub weekly_review: String,
    pub sync: String,
    /// When to look for something worth a nudge.
    pub nudges: String,
    pub tidy: String,
    pub sections: Vec<Section>,
    pub quiet_hours: Hours,
    pub max_nudges: u32,
}

impl Default for Routines {
    fn default() -> Self {
        use Section::{Baseball, Calendar, Jobs, Notes, Tasks, Weather};
        let hour = |hour| NaiveTime::from_hms_opt(hour, 0, 0).unwrap_or_default();
        Self {
            brief: "30 7 * * *".into(),
            wrap_up: "0 22 * * *".into(),
            weekly_review: "0 20 * * 0".into(),
            sync: "30 12 * * *".into(),
            nudges: "10 10-19 * * *".into(),
            tidy: "30 3 * * *".into(),
            sections: vec![Calendar, Tasks, Weather, Baseball, Notes, Jobs],
            quiet_hours: Hours(hour(23), hour(7)),
            max_nudges: 2,
        }
    }
}

/// A part of the brief.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Calendar,
    Tasks,
    Weather,
    Baseball,
    Notes,
    Jobs,
    /// A line of judgement from a model, added once the brief has gone out.
    Comment,
}

/// From one time of day until another, which may be past midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Hours(NaiveTime, NaiveTime);

impl Hours {
    pub fn contains(self, time: NaiveTime) -> bool {
        let Self(from, until) = self;
        if from <= until { (from..until).contains(&time) } else { time >= from || time < until }
    }
}

impl TryFrom<String> for Hours {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        if written.trim().eq_ignore_ascii_case("off") {
            return Ok(Self(NaiveTime::MIN, NaiveTime::MIN));
        }
        two_times(&written)
            .map(|(from, until)| Self(from, until))
            .ok_or("write it as \"23:00-07:00\", or \"off\"")
    }
}

/// `23:00-07:00`.
pub(super) fn two_times(text: &str) -> Option<(NaiveTime, NaiveTime)> {
    let (from, until) = text.split_once(['-', '–', '~'])?;
    let time = |text: &str| NaiveTime::parse_from_str(text.trim(), "%R").ok();
    time(from).zip(time(until))
}
