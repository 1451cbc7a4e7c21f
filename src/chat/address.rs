//! Who, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Discord,
    Telegram,
    IMessage,
    /// The chat that `biseo run` opens when no channel is configured.
    Terminal,
    /// One-off commands such as `biseo ask`, which collect their own replies.
    Cli,
}

impl Platform {
    /// Whoever speaks here has a shell on this machine, and so is the owner.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Terminal | Self::Cli)
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Discord => "Discord",
            Self::Telegram => "Telegram",
            Self::IMessage => "iMessage",
            Self::Terminal => "Terminal",
            Self::Cli => "CLI",
        })
    }
}

macro_rules! platform_id {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn new(id: impl ToString) -> Self {
                Self(id.to_string())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

platform_id! {
    /// A person, as their platform numbers them.
    UserId,
    /// A direct chat, group, server channel, thread or topic.
    ChatId,
    /// A message, unique within its chat.
    MessageId
}

/// Where replies go.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub platform: Platform,
    pub chat: ChatId,
    /// A Telegram topic. A Discord thread is a chat of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<ChatId>,
}

impl Address {
    pub fn new(platform: Platform, chat: impl ToString) -> Self {
        Self { platform, chat: ChatId::new(chat), topic: None }
    }

    /// The one chat of a local platform.
    pub fn local(platform: Platform) -> Self {
        Self::new(platform, "local")
    }

    /// A page of Mission Control, or a program with a token. Neither stays to hear more than its answer.
    pub fn is_http(&self) -> bool {
        self.platform == Platform::Cli && *self != Self::local(Platform::Cli)
    }
}
