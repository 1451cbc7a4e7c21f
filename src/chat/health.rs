//! How a channel is doing, for `/status` and the log.

use chrono::{DateTime, TimeDelta, Utc};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Health {
    /// The bot's name, once the platform has accepted the token.
    pub bot: Option<String>,
    pub last_heard: Option<DateTime<Utc>>,
    pub problem: Option<Problem>,
    /// The owner has been told, on another channel, that this one is deaf.
    pub reported: bool,
}

/// Every platform gives some sign of life about once a minute.
const LONGEST_SILENCE: TimeDelta = TimeDelta::minutes(3);

impl Health {
    /// Whether it has been deaf for too long to wait for, or never can hear.
    pub fn is_down(&self, now: DateTime<Utc>) -> bool {
        self.problem == Some(Problem::WrongToken) || (self.reported && self.is_deaf(now))
    }

    /// Whether a direct message would go unheard just now.
    pub fn is_deaf(&self, now: DateTime<Utc>) -> bool {
        self.problem.as_ref().is_some_and(|problem| *problem != Problem::MissingIntent)
            || self.last_heard.is_none_or(|heard| now - heard > LONGEST_SILENCE)
    }
}

/// Each has its explanation and fix in the language files. None holds a token or a URL.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Problem {
    WrongToken,
    /// Discord's Message Content switch is off, so only direct chats, mentions and slash commands are heard.
    MissingIntent,
    /// Another program is polling with this token.
    SecondPoller,
    /// A webhook is taking this bot's updates.
    Webhook,
    /// After many starts in a row, the next login waits so that Discord doesn't reset the token.
    LoginsSpaced {
        until: DateTime<Utc>,
    },
    /// The program that iMessage goes through is not installed.
    NoImsg,
    /// macOS doesn't let biseo read Messages.
    NoDiskAccess,
    /// macOS doesn't let biseo tell Messages to send.
    NoAutomation,
    Unreachable(String),
    /// What arrives can't be written down, so the platform is not told that we have it.
    CannotStore(String),
}
