//! The platforms. Only a channel knows its limits, its markup and its wire format.

mod backoff;
mod bot;
pub mod discord;
mod download;
pub mod imessage;
pub mod markup;
pub mod telegram;
pub mod terminal;
mod upload;

pub use backoff::Backoff;
pub use bot::{Bot, identify};
pub use download::{read_body, save_body};

/// A backlog of presses is acknowledged side by side, and each would otherwise leave its connection open.
const MOST_IDLE_CONNECTIONS: usize = 3;
