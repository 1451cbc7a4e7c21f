//! Turns Telegram's updates into news.
//!
//! Only the fields that biseo uses are parsed. teloxide's `Message` comes out empty for a voice note with no
//! MIME type, or for text with a kind of entity that is newer than the crate.

use chrono::serde::ts_seconds;
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use teloxide::types::{CallbackQueryId, ChatMigration, MessageKind};
use tokio::sync::watch;

use super::menu;
use crate::chat::{
    Address, Arrival, Attachment, AttachmentKind, ChatId, MenuEntry, Message, MessageId, News, Platform,
    Said, UserId,
};

/// Any other kind, an edit among them, is confirmed and passed over.
#[derive(Deserialize)]
pub struct Update {
    pub update_id: i32,
    message: Option<Value>,
    callback_query: Option<Value>,
}

/// The news in one update.
#[derive(Clone)]
pub struct Heard {
    pub update: i32,
    pub news: News,
    /// The query to answer, if it is a button press.
    pub press: Option<CallbackQueryId>,
    pub part: Option<Part>,
}

/// A message's place in an album.
#[derive(Clone)]
pub struct Part {
    pub album: String,
    pub chat: i64,
    pub message: i64,
}

/// What every message has, whatever it holds.
#[derive(Deserialize)]
struct Envelope {
    message_id: i64,
    #[serde(with = "ts_seconds")]
    date: DateTime<Utc>,
    chat: Party,
    from: Option<Party>,
    message_thread_id: Option<i64>,
    #[serde(default)]
    is_topic_message: bool,
    media_group_id: Option<String>,
}

/// A chat or a person. The id of a direct chat is its person's.
#[derive(Deserialize)]
struct Party {
    id: i64,
    #[serde(default)]
    is_bot: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    #[serde(alias = "caption")]
    text: String,
    #[serde(alias = "caption_entities")]
    entities: Vec<Entity>,
    forward_origin: Option<IgnoredAny>,
    via_bot: Option<IgnoredAny>,
    reply_to_message: Option<Replied>,
    voice: Option<File>,
    audio: Option<File>,
    video_note: Option<File>,
    /// One picture in several sizes, the largest last.
    photo: Vec<File>,
    video: Option<File>,
    document: Option<File>,
}

/// Counted in UTF-16 units.
#[derive(Deserialize)]
struct Entity {
    offset: usize,
    length: usize,
    url: Option<String>,
}

#[derive(Deserialize)]
struct Replied {
    message_id: i64,
}

#[derive(Deserialize)]
struct File {
    file_id: String,
    file_name: Option<String>,
    file_size: Option<u64>,
}

#[derive(Deserialize)]
struct Press {
    id: CallbackQueryId,
    from: Party,
    message: Option<Envelope>,
    data: String,
}

impl Envelope {
    /// A thread id alone marks any chain of replies, not only a topic.
    fn topic(&self) -> Option<i64> {
        self.message_thread_id.filter(|_| self.is_topic_message)
    }

    fn part(&self) -> Option<Part> {
        Some(Part { album: self.media_group_id.clone()?, chat: self.chat.id, message: self.message_id })
    }

    fn address(&self) -> Address {
        Address { topic: self.topic().map(ChatId::new), ..chat(self.chat.id) }
    }
}

fn chat(id: i64) -> Address {
    Address::new(Platform::Telegram, id)
}

pub fn message_key(bot: u64, chat: i64, message: i64) -> String {
    format!("telegram:{bot}:{chat}:{message}")
}

/// The bot that updates are read for.
pub struct Listener<'a> {
    pub id: u64,
    pub name: String,
    pub menu: &'a watch::Receiver<Vec<MenuEntry>>,
}

impl Listener<'_> {
    pub fn read(&self, update: &Update, now: DateTime<Utc>) -> Option<Heard> {
        let heard = |news, press, part| Heard { update: update.update_id, news, press, part };
        let read = match update {
            Update { message: Some(message), .. } => Envelope::deserialize(message).map(|envelope| {
                self.message(&envelope, message).map(|news| heard(news, None, envelope.part()))
            }),
            Update { callback_query: Some(press), .. } => Press::deserialize(press)
                .map(|press| Some(heard(self.press(&press, now), Some(press.id), None))),
            _ => Ok(None),
        };
        read.inspect_err(|_| tracing::warn!("Telegram's update {} is unreadable", update.update_id)).ok()?
    }

    fn press(&self, press: &Press, now: DateTime<Utc>) -> News {
        let address = press.message.as_ref().map_or_else(|| chat(press.from.id), Envelope::address);
        News::Arrival(Arrival {
            key: format!("telegram:{}:press:{}", self.id, press.id),
            direct: address.chat == ChatId::new(press.from.id),
            address,
            sender: UserId::new(press.from.id),
            sent_at: now,
            said: Said::Press(press.data.clone()),
        })
    }

    fn message(&self, envelope: &Envelope, json: &Value) -> Option<News> {
        let here = envelope.chat.id;
        match ChatMigration::deserialize(json) {
            Ok(ChatMigration::To { chat_id }) => {
                return Some(News::Moved { from: chat(here), to: chat(chat_id.0) });
            }
            Ok(ChatMigration::From { chat_id }) => {
                return Some(News::Moved { from: chat(chat_id.0), to: chat(here) });
            }
            Err(_) => {}
        }
        let sender = envelope.from.as_ref().filter(|from| !from.is_bot)?.id;
        let direct = here == sender;
        let content = Content::deserialize(json).unwrap_or_default();
        let text = spell_out_links(&content.text, &content.entities);
        // An inline bot's words are no more the sender's own than a forward's.
        let forwarded = content.forward_origin.is_some() || content.via_bot.is_some();
        // Every message in a topic is a reply to the one that created it, unless it answers another.
        let reply_to = content.reply_to_message.as_ref().map(|to| to.message_id);
        let message = Message {
            id: Some(MessageId::new(envelope.message_id)),
            text: if forwarded { text } else { self.addressed_to_me(&text, direct)? },
            forwarded,
            reply_to: reply_to.filter(|id| Some(*id) != envelope.topic()).map(MessageId::new),
            attachments: attachments(content),
        };
        if message.text.is_empty() && message.attachments.is_empty() && is_service(json) {
            return None;
        }
        Some(News::Arrival(Arrival {
            key: message_key(self.id, here, envelope.message_id),
            address: envelope.address(),
            direct,
            sender: UserId::new(sender),
            sent_at: envelope.date,
            said: Said::Message(message),
        }))
    }

    /// The text less our name, with a menu command spelled as it is typed. None for another bot's command.
    fn addressed_to_me(&self, text: &str, direct: bool) -> Option<String> {
        let is_me = |name: &str| name.eq_ignore_ascii_case(&self.name);
        let (first, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        if first.trim_end_matches([',', ':']).strip_prefix('@').is_some_and(is_me) {
            return Some(rest.trim_start().to_owned());
        }
        let Some(command) = first.strip_prefix('/') else {
            let mentioned = text.rsplit_once(" @").filter(|(_, name)| is_me(name));
            return Some(mentioned.map_or(text, |(words, _)| words).to_owned());
        };
        let command = match command.split_once('@') {
            Some((command, name)) if is_me(name) => command,
            // In a direct chat, `/task@home` is more likely a slip than meant for someone else.
            Some((_, name)) if !direct || name.to_ascii_lowercase().ends_with("bot") => return None,
            _ => command,
        };
        let typed = menu::typed_name(&self.menu.borrow(), command);
        Some(format!("/{}{rest}", typed.as_deref().unwrap_or(command)))
    }
}

/// A join, a pin, a new topic and the like: something that happened, not something said.
fn is_service(json: &Value) -> bool {
    !matches!(
        MessageKind::deserialize(json),
        Ok(MessageKind::Common(_) | MessageKind::Dice(_) | MessageKind::Empty {}) | Err(_)
    )
}

fn attachments(mut content: Content) -> Vec<Attachment> {
    use AttachmentKind::{File, Picture, Voice};
    let files = [
        (Voice, content.voice.or(content.audio).or(content.video_note)),
        (Picture, content.photo.pop()),
        (File, content.document.or(content.video)),
    ];
    let attachment = |(kind, file): (_, Option<self::File>)| {
        file.map(|file| Attachment {
            kind,
            name: file.file_name,
            size: file.file_size,
            locator: file.file_id,
        })
    };
    files.into_iter().filter_map(attachment).collect()
}

/// Puts each hidden address in brackets after the words that it was behind.
fn spell_out_links(text: &str, entities: &[Entity]) -> String {
    let mut links: Vec<(usize, &str)> = entities
        .iter()
        .filter_map(|entity| Some((entity.offset.saturating_add(entity.length), entity.url.as_deref()?)))
        .collect();
    links.sort_by_key(|(end, _)| *end);
    let mut links = links.into_iter().peekable();
    let (mut out, mut units) = (String::new(), 0);
    for c in text.chars() {
        out.push(c);
        units += c.len_utf16();
        while let Some((_, url)) = links.next_if(|(end, _)| *end <= units) {
            out.extend([" (", url, ")"]);
        }
    }
    out
}
