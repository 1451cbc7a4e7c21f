//! Posts a message once, however often it is tried, and pings nobody.

use chrono::{DateTime, TimeDelta, Utc};
use reqwest::Method;
use reqwest::multipart::Form;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serenity::all::{
    self as discord, ActionRowComponent, Button, ButtonKind, ButtonStyle, ChannelId, CreateActionRow,
    CreateAllowedMentions, CreateButton, CreateMessage, EditMessage, MessageFlags, MessageReference,
    MessageType, Nonce,
};

use super::rest::Failure;
use super::{Discord, Identified, arrivals, clip, id_before, preview};
use crate::channels::upload::Parcel;
use crate::chat::{Chunk, Key, MessageId, Post, SendError, Upload};
use crate::store::state;

/// What any chat takes. A boosted server takes more.
const LARGEST_UPLOAD: u64 = 10 << 20;
/// Discord remembers a nonce for "a few minutes". This much is taken as certain.
const NONCE_WINDOW: TimeDelta = TimeDelta::minutes(2);
/// How far our clock may be ahead of Discord's.
const SKEW: TimeDelta = TimeDelta::seconds(30);
const PAGES_SEARCHED: usize = 3;
const LONGEST_LABEL: usize = 80;
const CANNOT_REPLY_WITHOUT_HISTORY: u32 = 160_002;

/// The last confirmed post in a chat that had neither buttons nor a message to reply to. Only words tell such
/// posts apart, so history up to this one proves nothing about another that says the same.
#[derive(Serialize, Deserialize)]
struct LastBare {
    nonce: String,
    id: u64,
}

pub async fn post(discord: &Discord, post: &Post<'_>) -> Result<MessageId, SendError> {
    let chat: ChannelId = (post.to.chat.as_str().parse())
        .map_err(|_| SendError::Refused(format!("{} is not a Discord channel", post.to.chat)))?;
    let earlier = match post.maybe_sent_since {
        Some(since) if discord.rest.now() - since > NONCE_WINDOW => find(discord, chat, post, since).await?,
        _ => None,
    };
    let id = match earlier {
        Some(id) => MessageId::new(id),
        None => create(discord, chat, post).await?,
    };
    if let (true, Ok(id)) = (is_bare(post), id.as_str().parse()) {
        let last = LastBare { nonce: post.nonce.to_owned(), id };
        if let Err(error) = discord.store.write(move |db| state::set(db, &last_bare(chat), &last)).await {
            tracing::warn!("can't note a sent Discord message: {error:#}");
        }
    }
    Ok(id)
}

/// Only the nonce guards against a repeat, so a try that comes minutes after a lost answer sends the file again.
pub async fn file(discord: &Discord, upload: &Upload<'_>) -> Result<MessageId, SendError> {
    let parcel = Parcel::read(upload, LARGEST_UPLOAD).await?;
    let mut attachment = json!({ "id": "0", "filename": parcel.name });
    // Discord may reduce a file name to ASCII. It shows the title instead, with the file's extension.
    if !parcel.name.is_ascii() {
        attachment["title"] =
            json!(std::path::Path::new(&parcel.name).file_stem().and_then(|stem| stem.to_str()));
    }
    let mut payload = json!(message(upload.nonce));
    payload["attachments"] = json!([attachment]);
    let form = Form::new().percent_encode_noop().text("payload_json", payload.to_string());
    let (path, form) =
        (format!("channels/{}/messages", upload.to.chat), form.part("files[0]", parcel.part()));
    Ok(MessageId::new(discord.rest.upload::<Identified>(&path, form, parcel.deadline()).await?.id))
}

/// What every new message starts from.
pub fn message(nonce: &str) -> CreateMessage {
    CreateMessage::new()
        .allowed_mentions(CreateAllowedMentions::new())
        .nonce(Nonce::String(nonce.to_owned()))
        .enforce_nonce(true)
}

pub fn edit(chunk: &Chunk, keys: &[Vec<Key>]) -> EditMessage {
    EditMessage::new()
        .content(&chunk.markup)
        .components(rows(keys))
        .allowed_mentions(CreateAllowedMentions::new())
        .suppress_embeds(true)
}

async fn create(discord: &Discord, chat: ChannelId, post: &Post<'_>) -> Result<MessageId, Failure> {
    let path = format!("channels/{chat}/messages");
    let message = message(post.nonce)
        .content(&post.chunk.markup)
        .components(rows(post.keys))
        .flags(MessageFlags::SUPPRESS_EMBEDS);
    if let Some(target) = reply_target(post) {
        let reference = MessageReference::from((chat, target)).fail_if_not_exists(false);
        let reply = message.clone().reference_message(reference);
        match discord.rest.call::<Identified>(Method::POST, &path, Some(&reply)).await {
            Err(Failure::Refused { code: CANNOT_REPLY_WITHOUT_HISTORY, .. }) => {}
            answer => return Ok(MessageId::new(answer?.id)),
        }
    }
    Ok(MessageId::new(discord.rest.call::<Identified>(Method::POST, &path, Some(&message)).await?.id))
}

/// Looks in the chat's history for an earlier try. In doubt it finds nothing: a duplicate beats a loss.
async fn find(
    discord: &Discord,
    chat: ChannelId,
    post: &Post<'_>,
    since: DateTime<Utc>,
) -> Result<Option<u64>, Failure> {
    let mut after = id_before(since.checked_sub_signed(SKEW).unwrap_or(since));
    if is_bare(post) {
        match discord.store.with(move |db| state::get::<LastBare>(db, &last_bare(chat))).await {
            Ok(Some(last)) if last.nonce == post.nonce => return Ok(Some(last.id)),
            Ok(last) => after = after.max(last.map_or(0, |last| last.id)),
            Err(_) => return Ok(None),
        }
    }
    let bot: Identified = discord.rest.get("users/@me").await?;
    for _ in 0..PAGES_SEARCHED {
        let page = match discord.rest.history(chat.get(), after).await {
            Err(Failure::Refused { .. }) => break,
            page => page?,
        };
        let Some(&(last, _)) = page.last() else { break };
        after = last;
        let mut messages = page.into_iter().filter_map(|(_, message)| arrivals::read(message));
        if let Some(found) = messages.find(|seen| seen.author.id.to_string() == bot.id && is_copy(seen, post))
        {
            return Ok(Some(found.id.get()));
        }
    }
    Ok(None)
}

fn is_copy(seen: &discord::Message, post: &Post<'_>) -> bool {
    let buttons = seen.components.iter().flat_map(|row| &row.components).filter_map(|part| match part {
        ActionRowComponent::Button(Button { data: ButtonKind::NonLink { custom_id, .. }, .. }) => {
            Some(custom_id)
        }
        _ => None,
    });
    matches!(seen.kind, MessageType::Regular | MessageType::InlineReply)
        && !seen.flags.is_some_and(|flags| flags.contains(preview::SILENT))
        && seen.edited_timestamp.is_none()
        && seen.content.trim() == post.chunk.markup.trim()
        && seen.message_reference.as_ref().and_then(|reference| reference.message_id) == reply_target(post)
        && buttons.eq(post.keys.iter().flatten().map(|key| &key.data))
}

fn is_bare(post: &Post<'_>) -> bool {
    reply_target(post).is_none() && post.keys.iter().all(Vec::is_empty)
}

fn last_bare(chat: ChannelId) -> String {
    format!("discord.sent.{chat}")
}

fn reply_target(post: &Post<'_>) -> Option<discord::MessageId> {
    post.reply_to?.as_str().parse().ok()
}

fn rows(keys: &[Vec<Key>]) -> Vec<CreateActionRow> {
    let button = |key: &Key| {
        CreateButton::new(&key.data).label(clip(&key.label, LONGEST_LABEL)).style(ButtonStyle::Secondary)
    };
    let filled = keys.iter().filter(|row| !row.is_empty());
    filled.map(|row| CreateActionRow::Buttons(row.iter().map(button).collect())).collect()
}
