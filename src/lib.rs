//! Biseo, a personal secretary on Discord and Telegram. `ARCHITECTURE.md` is the map.

pub mod channels;
pub mod chat;
pub mod clock;
pub mod config;
pub mod sorting;
pub mod store;
pub mod voice;
pub mod when;
