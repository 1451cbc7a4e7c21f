//! What a channel hears, before anyone has decided whether to keep it.

use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Address, MessageId, UserId};

#[derive(Debug, Clone, PartialEq)]
pub struct Arrival {
    /// The same for every copy of this arrival and for nothing else: platform, bot, chat and message id.
    pub key: String,
    pub address: Address,
    /// Whether the chat is between the sender and the bot alone.
    pub direct: bool,
    pub sender: UserId,
    pub sent_at: DateTime<Utc>,
    pub said: Said,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Said {
    /// A native slash command arrives as the text that would have been typed.
    Message(Message),
    /// The `data` of a [`Key`](super::Key).
    Press(String),
}

/// With neither text nor attachments, it is something that biseo can't read, such as a sticker.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    /// None where there is nothing to react or reply to, as with a Discord slash command.
    pub id: Option<MessageId>,
    /// The text or caption, less a mention of the bot.
    pub text: String,
    /// Forwarded words are someone else's: quoted material, never a command.
    pub forwarded: bool,
    pub attachments: Vec<Attachment>,
    pub reply_to: Option<MessageId>,
}

impl Message {
    /// From this machine, where an attachment's locator is its path.
    pub fn local(text: String, voice: Option<&Path>) -> Self {
        let attachments = voice.map(|path| Attachment {
            kind: AttachmentKind::Voice,
            name: path.file_name().map(|name| name.to_string_lossy().into_owned()),
            size: None,
            locator: path.to_string_lossy().into_owned(),
        });
        Self { text, attachments: attachments.into_iter().collect(), ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub name: Option<String>,
    /// In bytes, as the sender claims.
    pub size: Option<u64>,
    /// Whatever the channel needs to fetch the file, after a restart too.
    pub locator: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AttachmentKind {
    /// Sent as a voice note, an audio file or a video note.
    Voice,
    /// The platform itself decoded it as an image.
    Picture,
    /// Anything else. Only its bytes can tell.
    File,
}
