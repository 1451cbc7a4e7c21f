//! A fake Telegram Bot API on loopback.
