//! The Telegram adapter against its fake.
