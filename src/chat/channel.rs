//! What every platform can do.

use std::io;
use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use super::{Address, Attachment, Intake, MessageId, Platform, Problem, UserId};

#[async_trait]
pub trait Channel: Send + Sync {
    fn platform(&self) -> Platform;

    /// Keeps the intake's menu published as native commands, and hands it all that it hears, in order. It rides
    /// out every passing fault, and returns only one that the owner must fix. Dropping the future stops it.
    async fn listen(&self, intake: Intake) -> Problem;

    /// The direct chat with a person.
    async fn direct_chat(&self, user: &UserId) -> Result<Address, SendError>;

    /// Cuts Markdown into messages that each fit the platform. The same text always gives the same chunks.
    fn split(&self, markdown: &str) -> Vec<Chunk>;

    /// One try. Waiting and trying again are the outbox's job.
    async fn send(&self, post: &Post<'_>) -> Result<MessageId, SendError>;

    /// Replaces a message's text and buttons. An edit that changes nothing succeeds. After a refusal, the
    /// outbox sends what was to be added as a message of its own.
    async fn edit(
        &self,
        at: &Address,
        message: &MessageId,
        chunk: &Chunk,
        keys: &[Vec<Key>],
    ) -> Result<(), SendError>;

    /// One try. A PNG or JPEG shows as a picture. A missing, empty or oversized file is refused.
    async fn send_file(&self, upload: &Upload<'_>) -> Result<MessageId, SendError>;

    /// Shows the tail of an answer that is still being written, where that is possible and costs no real
    /// message its turn. Returns what to pass as the earlier one next time, and at last to `withdraw`.
    async fn preview(
        &self,
        _at: &Address,
        _earlier: Option<&MessageId>,
        _markdown: &str,
    ) -> Option<MessageId> {
        None
    }

    /// Takes a preview away. Best effort.
    async fn withdraw(&self, _at: &Address, _preview: &MessageId) {}

    /// Shows that a message has arrived. Best effort.
    async fn acknowledge(&self, _at: &Address, _message: &MessageId) {}

    /// Shows "typing" for about five seconds. Best effort.
    async fn typing(&self, _at: &Address) {}

    /// One try at saving an attachment of at most `limit` bytes at `target`.
    async fn download(&self, attachment: &Attachment, target: &Path, limit: u64)
    -> Result<(), DownloadError>;
}

/// A command in the platform's own menu.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MenuEntry {
    /// As typed, without the slash: `wrap-up`.
    pub name: String,
    pub description: String,
    /// What its optional free text is for, if it takes any.
    pub argument: Option<String>,
}

/// One message's worth of a reply.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chunk {
    /// In the platform's own markup.
    pub markup: String,
    /// The same words unformatted, for when the platform refuses the markup.
    pub plain: String,
}

/// A button as the platform sees it.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Key {
    pub label: String,
    /// At most 32 ASCII characters, which come back when it is pressed.
    pub data: String,
}

#[derive(Debug, Clone)]
pub struct Post<'a> {
    pub to: &'a Address,
    pub chunk: &'a Chunk,
    /// At most five rows of three.
    pub keys: &'a [Vec<Key>],
    pub reply_to: Option<&'a MessageId>,
    /// At most 25 ASCII characters, the same on every try of this chunk.
    pub nonce: &'a str,
    /// Set when an earlier try, made no sooner than this, may have arrived unconfirmed.
    pub maybe_sent_since: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone)]
pub struct Upload<'a> {
    pub to: &'a Address,
    pub path: &'a Path,
    /// The file name that the reader sees.
    pub name: &'a str,
    /// At most 25 ASCII characters, the same on every try of this file.
    pub nonce: &'a str,
}

/// No variant holds a token or a URL.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    #[error("rate limited for {0:?}")]
    RateLimited(Duration),
    /// Trying again may help, once the network, the platform or the token is back.
    #[error("{0}")]
    Transient(String),
    /// This message will never be taken at this address.
    #[error("{0}")]
    Refused(String),
    #[error("the chat has a new id")]
    Moved(Address),
}

/// No variant holds a token or a URL.
#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    /// `limit` is ours or the platform's, whichever was hit.
    #[error("the file is larger than {limit} bytes")]
    TooLarge { limit: u64 },
    #[error("the file is no longer there: {0}")]
    Gone(String),
    #[error("{0}")]
    Transient(String),
    #[error("the file could not be saved: {0}")]
    Disk(#[from] io::Error),
}
