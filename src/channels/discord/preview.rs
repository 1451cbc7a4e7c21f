//! Shows an unfinished answer as a silent message, with requests that the rate limits can spare.

use std::sync::atomic::{AtomicU64, Ordering};

use reqwest::Method;
use serde::de::IgnoredAny;
use serenity::all::MessageFlags;

use super::rest::Failure;
use super::{Discord, Identified, send};
use crate::chat::{Address, Channel, Chunk, MessageId};

/// No reply is silent, so this also tells a preview from a reply with the same words.
pub const SILENT: MessageFlags = MessageFlags::SUPPRESS_NOTIFICATIONS;

/// Changes only when a preview is confirmed, so that the try after a lost answer gets the same message back.
#[derive(Debug)]
pub struct Seed(AtomicU64);

impl Seed {
    pub fn new() -> Self {
        Self(AtomicU64::new(rand::random()))
    }
}

/// Returns the message's id if it is a new one.
pub async fn show(
    discord: &Discord,
    at: &Address,
    earlier: Option<&MessageId>,
    markdown: &str,
) -> Option<MessageId> {
    let chat: u64 = at.chat.as_str().parse().ok()?;
    let path = format!("channels/{chat}/messages");
    if !discord.rest.can_spare(&Method::POST, &path) || !discord.rest.can_spare(&Method::PATCH, &path) {
        return None;
    }
    let tail = discord.split(markdown).pop()?;
    let shown = match earlier {
        None => create(discord, chat, &path, &tail).await.map(Some),
        Some(message) => {
            let (path, edit) = (format!("{path}/{message}"), send::edit(&tail, &[]));
            discord.rest.call(Method::PATCH, &path, Some(&edit)).await.map(|IgnoredAny| None)
        }
    };
    shown.inspect_err(|failure| tracing::debug!("Discord showed no preview: {failure}")).ok()?
}

async fn create(discord: &Discord, chat: u64, path: &str, tail: &Chunk) -> Result<MessageId, Failure> {
    let Seed(seed) = &discord.preview_seed;
    let nonce = format!("preview-{:x}", seed.load(Ordering::Relaxed) ^ chat);
    let message = send::message(&nonce).content(&tail.markup).flags(MessageFlags::SUPPRESS_EMBEDS | SILENT);
    let created: Identified = discord.rest.call(Method::POST, path, Some(&message)).await?;
    seed.store(rand::random(), Ordering::Relaxed);
    Ok(MessageId::new(created.id))
}
