//! What the owner has set, where their folder is, and the words that biseo says.

mod home;
mod mistake;
mod secret;
mod settings;
mod wording;

pub use home::{Holder, Home, HomeLock, LockError};
pub use mistake::{Mistake, Source, nearest};
pub use secret::Secret;
pub use settings::{ChannelConfig, Config, Routines, VoiceConfig};
pub use wording::{Argument, Language, Markdown, Wording, escape, shorten};
