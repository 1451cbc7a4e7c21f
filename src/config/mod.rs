//! What the owner has set, where their folder is, and the words that biseo says.

mod calendars;
mod editing;
mod feeds;
mod home;
mod imessage;
mod mistake;
mod presets;
mod reloading;
mod routines;
mod secret;
mod settings;
mod things;
mod upkeep;
mod wording;

pub use calendars::{CalendarConfig, CalendarSource, hour_range, is_account_name};
pub use editing::{save_privately, with_setting};
pub use feeds::{BaseballConfig, FEED_WORDS, Team, WeatherConfig};
pub use home::{BACKUPS, Holder, Home, HomeLock, LockError, entries, offer_file, resolve};
pub use imessage::IMessageConfig;
pub use mistake::{Mistake, Source, nearest, pasted_sign};
pub use presets::{ChannelPreset, Senders};
pub use reloading::{Reloading, keep_as_last_good, last_good, version};
pub use routines::{Routines, Section};
pub use secret::{Secret, is_secret_variable};
pub use settings::{
    COMMENTED_DEFAULTS, ChannelConfig, ClaudeConfig, Config, VoiceConfig, WebConfig, WebHost, zone_of_city,
};
pub use things::ThingsConfig;
pub use upkeep::UpkeepConfig;
pub use wording::{Argument, Language, Markdown, Wording, escape, shorten};
