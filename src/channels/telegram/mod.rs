//! Telegram, on teloxide's types: one long poll in, and one request for each thing that goes out.

mod albums;
mod api;
mod draft;
mod hearing;
mod identity;
mod menu;
mod poll;
mod updates;

use std::path::Path;
use std::str::FromStr;

use async_trait::async_trait;
use reqwest::multipart::Form;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use teloxide::payloads::{EditMessageText, GetFile, SendChatAction, SendMessage, SetMessageReaction};
use teloxide::requests::Payload;
use teloxide::types::{
    self as wire, ChatAction, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, ParseMode,
    ReactionType, ReplyParameters,
};
use url::Url;

use super::http::save_body;
use super::markup::{self, Dialect};
use super::upload::Parcel;
use crate::chat::{
    Address, Attachment, Channel, ChatId, Chunk, DownloadError, Intake, Key, MessageId, Platform, Post,
    Problem, SendError, Upload, UserId,
};
use crate::config::Secret;
use crate::store::Store;
use api::{Api, Failure};
pub(super) use identity::identify;

/// The largest file that Telegram hands to a bot.
const LARGEST_FILE: u64 = 20 << 20;
const LARGEST_UPLOAD: u64 = 50 << 20;
const LARGEST_PHOTO: u64 = 10 << 20;
/// One of the few reactions that a bot may use.
const RECEIPT: &str = "👀";
const NO_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

#[derive(Debug)]
pub struct Telegram {
    api: Api,
    store: Store,
    draft_pause: draft::Pause,
}

impl Telegram {
    /// Makes no request.
    pub fn new(token: Secret, api_url: Option<Url>, store: Store) -> anyhow::Result<Self> {
        Ok(Self { api: Api::new(token, api_url)?, store, draft_pause: draft::Pause::default() })
    }

    /// Sends a chunk's markup, or its plain words if Telegram won't take the markup.
    async fn write<P: Payload + Serialize, T: DeserializeOwned>(
        &self,
        chunk: &Chunk,
        payload: impl Fn(&str, Option<ParseMode>) -> P,
    ) -> Result<T, Failure> {
        match self.api.call(&payload(&chunk.markup, Some(ParseMode::Html))).await {
            Err(failure) if failure.says("entit") => {
                tracing::warn!("Telegram refused a message's formatting, so it goes without: {failure}");
                self.api.call(&payload(&chunk.plain, None)).await
            }
            outcome => outcome,
        }
    }
}

#[async_trait]
impl Channel for Telegram {
    fn platform(&self) -> Platform {
        Platform::Telegram
    }

    async fn listen(&self, intake: Intake) -> Problem {
        let Err(problem) = poll::listen(&self.api, &self.store, &intake).await;
        intake.report(Some(problem.clone()));
        problem
    }

    /// A direct chat has the id of the person in it.
    async fn direct_chat(&self, user: &UserId) -> Result<Address, SendError> {
        Ok(Address::new(Platform::Telegram, number::<i64>(user.as_str())?))
    }

    fn split(&self, markdown: &str) -> Vec<Chunk> {
        markup::split(markdown, Dialect::Telegram)
    }

    /// Telegram has no idempotency key and no history to look in, so a try whose answer was lost is repeated.
    async fn send(&self, post: &Post<'_>) -> Result<MessageId, SendError> {
        let (chat, topic) = destination(post.to)?;
        let reply_to = post.reply_to.and_then(|message| message_id(message).ok());
        let payload = |text: &str, parse_mode| SendMessage {
            parse_mode,
            message_thread_id: topic,
            link_preview_options: Some(NO_PREVIEW),
            reply_parameters: reply_to.map(|id| ReplyParameters::new(id).allow_sending_without_reply()),
            reply_markup: keyboard(post.keys).map(Into::into),
            ..SendMessage::new(chat, text)
        };
        match self.write(post.chunk, payload).await {
            Ok(wire::MessageId(id)) => Ok(MessageId::new(id)),
            Err(failure) => Err(send_error(failure, post.to)),
        }
    }

    async fn edit(
        &self,
        at: &Address,
        message: &MessageId,
        chunk: &Chunk,
        keys: &[Vec<Key>],
    ) -> Result<(), SendError> {
        let ((chat, _), message) = (destination(at)?, message_id(message)?);
        let payload = |text: &str, parse_mode| EditMessageText {
            parse_mode,
            link_preview_options: Some(NO_PREVIEW),
            reply_markup: keyboard(keys),
            ..EditMessageText::new(chat, message, text)
        };
        match self.write(chunk, payload).await {
            Ok(IgnoredAny) => Ok(()),
            Err(failure) if failure.says("message is not modified") => Ok(()),
            Err(failure) => Err(send_error(failure, at)),
        }
    }

    async fn send_file(&self, upload: &Upload<'_>) -> Result<MessageId, SendError> {
        let (chat, topic) = destination(upload.to)?;
        let parcel = Parcel::read(upload, LARGEST_UPLOAD).await?;
        let send_as = async |method: &str, field: &'static str| {
            let mut form = Form::new().text("chat_id", chat.to_string());
            if let Some(topic) = topic {
                form = form.text("message_thread_id", topic.to_string());
            }
            match self.api.upload(method, form.part(field, parcel.part()), parcel.deadline()).await {
                Ok(wire::MessageId(id)) => Ok(MessageId::new(id)),
                Err(failure) => Err(send_error(failure, upload.to)),
            }
        };
        if parcel.is_picture() && parcel.size() <= LARGEST_PHOTO {
            match send_as("sendPhoto", "photo").await {
                // A picture that is too long or too wide still goes as a file.
                Err(SendError::Refused(why)) => tracing::debug!("Telegram refused a photo: {why}"),
                outcome => return outcome,
            }
        }
        send_as("sendDocument", "document").await
    }

    /// A draft gives way to the next message, so there is none to withdraw.
    async fn preview(&self, at: &Address, earlier: Option<&MessageId>, markdown: &str) -> Option<MessageId> {
        draft::show(self, at, earlier, markdown).await.or_else(|| earlier.cloned())
    }

    async fn acknowledge(&self, at: &Address, message: &MessageId) {
        if let (Ok((chat, _)), Ok(message)) = (destination(at), message_id(message)) {
            let reaction = Some(vec![ReactionType::Emoji { emoji: RECEIPT.to_owned() }]);
            best_effort(&self.api, SetMessageReaction { reaction, ..SetMessageReaction::new(chat, message) })
                .await;
        }
    }

    async fn typing(&self, at: &Address) {
        if let Ok((chat, message_thread_id)) = destination(at) {
            let typing =
                SendChatAction { message_thread_id, ..SendChatAction::new(chat, ChatAction::Typing) };
            best_effort(&self.api, typing).await;
        }
    }

    /// The locator is a file id. Links expire, so each try asks for a new one.
    async fn download(
        &self,
        attachment: &Attachment,
        target: &Path,
        limit: u64,
    ) -> Result<(), DownloadError> {
        let response = async {
            let file: wire::File = self.api.call(&GetFile::new(attachment.locator.clone().into())).await?;
            self.api.fetch(&file.path).await
        };
        match response.await {
            Ok(response) => save_body(response, target, limit).await,
            Err(failure) if failure.says("file is too big") => {
                Err(DownloadError::TooLarge { limit: limit.min(LARGEST_FILE) })
            }
            Err(failure @ Failure::Answered { code: 400, .. }) if !failure.says("temporarily") => {
                Err(DownloadError::Gone(failure.to_string()))
            }
            Err(failure) => Err(DownloadError::Transient(failure.to_string())),
        }
    }
}

async fn best_effort<P: Payload + Serialize>(api: &Api, payload: P) {
    if let Err(failure) = api.call::<P, IgnoredAny>(&payload).await {
        tracing::debug!("Telegram's {} failed: {failure}", P::NAME);
    }
}

fn send_error(failure: Failure, to: &Address) -> SendError {
    match failure {
        Failure::RateLimited(wait) => SendError::RateLimited(wait),
        Failure::Moved(chat) => SendError::Moved(Address { chat: ChatId::new(chat), ..to.clone() }),
        Failure::Answered { code: 400 | 403 | 413, description } => SendError::Refused(description),
        failure => SendError::Transient(failure.to_string()),
    }
}

/// An edit without a keyboard removes the buttons.
fn keyboard(keys: &[Vec<Key>]) -> Option<InlineKeyboardMarkup> {
    let button = |key: &Key| InlineKeyboardButton::callback(&key.label, &key.data);
    (!keys.is_empty()).then(|| InlineKeyboardMarkup::new(keys.iter().map(|row| row.iter().map(button))))
}

fn destination(address: &Address) -> Result<(wire::ChatId, Option<wire::ThreadId>), SendError> {
    let topic = address.topic.as_ref().map(|topic| number(topic.as_str())).transpose()?;
    Ok((wire::ChatId(number(address.chat.as_str())?), topic.map(|id| wire::ThreadId(wire::MessageId(id)))))
}

fn message_id(message: &MessageId) -> Result<wire::MessageId, SendError> {
    number(message.as_str()).map(wire::MessageId)
}

fn number<T: FromStr>(id: &str) -> Result<T, SendError> {
    id.parse().map_err(|_| SendError::Refused(format!("{id} is not a Telegram id")))
}
