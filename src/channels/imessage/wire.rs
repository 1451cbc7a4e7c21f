//! Chats and messages as imsg describes them.

use chrono::{DateTime, Utc};
use serde::Deserialize;

use crate::chat::{Attachment, AttachmentKind, Message, MessageId};

/// Stands in a message's text for an attachment.
pub const OBJECT: char = '\u{FFFC}';

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Chat {
    pub id: i64,
    pub guid: String,
    /// In a direct chat, the other person.
    pub identifier: String,
    pub service: String,
}

impl Chat {
    /// From macOS 26 one chat holds a person's iMessages and SMS alike, so its service says nothing of a message.
    pub fn is_mixed(&self) -> bool {
        self.guid.starts_with("any;")
    }
}

/// A message, ours or theirs.
#[derive(Debug, Clone, Deserialize)]
pub struct Row {
    /// It only grows, so it is the cursor.
    pub id: i64,
    pub guid: String,
    pub chat_id: i64,
    pub is_from_me: bool,
    pub is_group: bool,
    pub created_at: DateTime<Utc>,
    /// The first message of the thread that it was sent in.
    pub thread_originator_guid: Option<String>,
    #[serde(default)]
    pub chat_identifier: String,
    #[serde(default)]
    pub sender: String,
    #[serde(default)]
    text: String,
    #[serde(default)]
    attachments: Vec<File>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct File {
    transfer_name: String,
    mime_type: String,
    total_bytes: u64,
    original_path: String,
    is_sticker: bool,
}

impl File {
    fn is_voice_memo(&self) -> bool {
        self.original_path.ends_with(".caf")
    }

    fn attachment(&self) -> Option<Attachment> {
        let kind = match self.mime_type.split('/').next() {
            // A link's preview comes as files of this kind.
            _ if self.is_sticker || self.original_path.ends_with(".pluginPayloadAttachment") => return None,
            _ if self.is_voice_memo() => AttachmentKind::Voice,
            Some("audio") => AttachmentKind::Voice,
            Some("image") => AttachmentKind::Picture,
            _ => AttachmentKind::File,
        };
        Some(Attachment {
            kind,
            name: Some(self.transfer_name.clone()).filter(|name| !name.is_empty()),
            size: Some(self.total_bytes).filter(|size| *size > 0),
            locator: self.original_path.clone(),
        })
    }
}

impl Row {
    fn words(&self) -> String {
        self.text.replace(OBJECT, "").trim().to_owned()
    }

    /// What it would be recorded as, had biseo sent it. Empty for a row that is no message, such as a notice.
    pub fn content(&self) -> String {
        match (self.words(), self.attachments.first()) {
            (words, Some(file)) if words.is_empty() => format!("{OBJECT}{}", file.transfer_name),
            (words, _) => words,
        }
    }

    pub fn message(&self) -> Message {
        // A memo has no caption. Its text is Apple's transcript, which would say everything twice.
        let is_memo = matches!(&self.attachments[..], [file] if file.is_voice_memo());
        Message {
            id: Some(MessageId::new(&self.guid)),
            text: if is_memo { String::new() } else { self.words() },
            attachments: self.attachments.iter().filter_map(File::attachment).collect(),
            ..Message::default()
        }
    }
}
