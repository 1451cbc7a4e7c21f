//! The platforms. Only a channel knows its limits, its markup and its wire format.

mod backoff;
mod bot;
pub mod discord;
mod http;
pub mod imessage;
pub mod markup;
pub mod telegram;
pub mod terminal;
mod upload;

pub use backoff::Backoff;
pub use bot::{Bot, identify};

/// In bytes, of what Discord or Telegram answers to a request, and of a line from imsg.
const LARGEST_ANSWER: usize = 32 << 20;
