//! Everything that outlives an event, and whom and where biseo can reach.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::Connection;
use tokio::sync::watch;

use crate::agents::Brain;
use crate::calendar::Calendars;
use crate::chat::{Address, Health, Platform, Roster, ServedChat, UserId};
use crate::clock::Clock;
use crate::config::{ChannelPreset, Config, Home, Reloading, Wording};
use crate::feeds::Feeds;
use crate::memory::Memory;
use crate::routing::registry::Registry;
use crate::store::chats::{self, Reach};
use crate::tasks::things::Things;
use crate::voice::Voice;

/// It lasts until the process ends or the config changes.
pub struct World {
    pub home: Home,
    pub clock: Clock,
    pub wording: Wording,
    pub memory: Memory,
    pub voice: Voice,
    pub feeds: Feeds,
    /// None without `[things]`.
    pub things: Option<Things>,
    pub calendars: Calendars,
    /// None without `[claude]`.
    pub brain: Option<Brain>,
    pub registry: Reloading<Registry>,
    pub config: Config,
    /// The channels that this process runs. A one-off command has none.
    pub channels: Vec<(Platform, watch::Sender<Health>)>,
    pub started_at: DateTime<Utc>,
}

impl World {
    pub fn roster(&self, db: &Connection) -> Result<Roster> {
        let mut roster = chats::roster(db, &self.config.owners())?;
        for address in self.config.channels.values().map(ChannelPreset::address) {
            if roster.chats.iter().all(|chat| chat.address != address) {
                roster.chats.push(ServedChat { address, direct: false, since: self.started_at });
            }
        }
        Ok(roster)
    }

    /// The agent whose channel preset names this place.
    pub fn stationed(&self, at: &Address) -> Option<(String, &ChannelPreset)> {
        self.brain.as_ref()?.staff.get().all().find_map(|(name, profile)| {
            let preset = self.config.channels.get(profile.routing.channel.as_ref()?)?;
            (preset.address() == *at).then(|| (name.to_owned(), preset))
        })
    }

    /// The one agent that someone who is not an owner may reach in this place.
    pub fn host_of(&self, at: &Address, guest: &UserId) -> Option<String> {
        self.stationed(at).filter(|(_, preset)| preset.admits(guest)).map(|(agent, _)| agent)
    }

    /// A channel that is down is passed over, as long as another has somewhere to speak.
    pub fn reach(&self, db: &Connection) -> Result<Reach> {
        let (roster, now) = (self.roster(db)?, self.clock.now());
        let among = |wanted: &dyn Fn(&Health) -> bool| {
            let channels = self.channels.iter().filter(|(_, health)| wanted(&health.borrow()));
            Reach::new(db, &roster, &channels.map(|(platform, _)| *platform).collect::<Vec<_>>())
        };
        let working = among(&|health| !health.is_down(now))?;
        if working.home().is_some() { Ok(working) } else { among(&|_| true) }
    }
}
