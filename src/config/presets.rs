//! `[channels.NAME]`: a place on a platform that an agent can be given, and who may speak to it there.

use serde::Deserialize;

use crate::chat::{Address, ChatId, Platform, UserId};

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChannelPreset {
    platform: Remote,
    chat: Id,
    topic: Option<Id>,
    #[serde(default)]
    pub senders: Senders,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Remote {
    Discord,
    Telegram,
}

/// Written with or without quotes. A Telegram group's is negative.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Id(i64);

impl TryFrom<toml::Value> for Id {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let id = value.as_integer().or_else(|| value.as_str()?.trim().parse().ok());
        id.filter(|id| *id != 0).map(Self).ok_or("this should be a numeric id, not a name")
    }
}

/// Owners are always heard.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum Senders {
    #[default]
    Owners,
    These(Vec<Id>),
    Anyone,
}

impl TryFrom<toml::Value> for Senders {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match value {
            toml::Value::String(word) if word == "owners" => Ok(Self::Owners),
            toml::Value::String(word) if word == "anyone" => Ok(Self::Anyone),
            toml::Value::Array(ids) => {
                ids.into_iter().map(Id::try_from).collect::<Result<_, _>>().map(Self::These)
            }
            _ => Err("this should be \"owners\", \"anyone\", or a list of user ids"),
        }
    }
}

impl ChannelPreset {
    pub fn address(&self) -> Address {
        let platform = match self.platform {
            Remote::Discord => Platform::Discord,
            Remote::Telegram => Platform::Telegram,
        };
        Address { topic: self.topic.map(|topic| ChatId::new(topic.0)), ..Address::new(platform, self.chat.0) }
    }

    pub fn admits(&self, guest: &UserId) -> bool {
        match &self.senders {
            Senders::Owners => false,
            Senders::These(ids) => ids.iter().any(|id| UserId::new(id.0) == *guest),
            Senders::Anyone => true,
        }
    }
}
