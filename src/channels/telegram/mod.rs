//! Telegram, on teloxide.
