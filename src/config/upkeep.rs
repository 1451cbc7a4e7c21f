//! `[upkeep]`: how much of the past is kept.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// The weekly review and the month's costs are read from what is kept.
const FEWEST_DAYS: u16 = 31;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UpkeepConfig {
    /// For handled messages, their replies and their files.
    #[serde(deserialize_with = "days")]
    pub keep_days: u16,
    /// How many daily backups. With 0, none is made.
    pub backups: u16,
}

impl Default for UpkeepConfig {
    fn default() -> Self {
        Self { keep_days: 90, backups: 7 }
    }
}

fn days<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u16, D::Error> {
    let days = u16::deserialize(deserializer).ok().filter(|days| *days >= FEWEST_DAYS);
    days.ok_or_else(|| {
        D::Error::custom(format!("this should be a number of days from {FEWEST_DAYS} to 65535"))
    })
}
