//! Discord: serenity's gateway, models and builders.
//!
//! REST calls are our own, since serenity either hides rate limits or ignores `api_url`.

mod arrivals;
mod download;
mod feed;
mod gateway;
mod identity;
mod interactions;
mod listener;
mod logins;
mod menu;
mod preview;
mod rest;
mod send;
mod session;

use std::path::Path;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use reqwest::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use unicode_segmentation::UnicodeSegmentation;
use url::Url;

use self::listener::Listener;
use self::rest::Rest;
use super::markup::{self, Dialect};
use crate::chat::{
    Address, Attachment, Channel, Chunk, DownloadError, Intake, Key, MessageId, Platform, Post, Problem,
    SendError, Upload, UserId,
};
use crate::config::Secret;
use crate::store::Store;
pub(super) use identity::identify;

/// Where the time in a Discord id starts, in Unix milliseconds.
const EPOCH: i64 = 1_420_070_400_000;
/// The bits of an id below its time.
const SERIAL_BITS: u32 = 22;

#[derive(Debug)]
pub struct Discord {
    rest: Rest,
    store: Store,
    preview_seed: preview::Seed,
}

/// An answer of which only the id matters.
#[derive(Deserialize)]
struct Identified {
    id: String,
}

impl Discord {
    /// `api_url` replaces `https://discord.com`, and the gateway is then wherever that server says it is.
    pub fn new(token: Secret, api_url: Option<Url>, store: Store) -> anyhow::Result<Self> {
        Ok(Self { rest: Rest::new(token, api_url)?, store, preview_seed: preview::Seed::new() })
    }

    async fn best_effort(&self, method: Method, path: &str) {
        if let Err(failure) = self.rest.call::<IgnoredAny>(method, path, None::<&()>).await {
            tracing::debug!("Discord did not take {path}: {failure}");
        }
    }
}

#[async_trait]
impl Channel for Discord {
    fn platform(&self) -> Platform {
        Platform::Discord
    }

    async fn listen(&self, intake: Intake) -> Problem {
        self.rest.keep_time_by(intake.clock.clone());
        Listener::new(self, intake).run().await
    }

    async fn direct_chat(&self, user: &UserId) -> Result<Address, SendError> {
        let body = json!({ "recipient_id": user });
        let chat: Identified = self.rest.call(Method::POST, "users/@me/channels", Some(&body)).await?;
        Ok(Address::new(Platform::Discord, chat.id))
    }

    fn split(&self, markdown: &str) -> Vec<Chunk> {
        markup::split(markdown, Dialect::Discord)
    }

    async fn send(&self, post: &Post<'_>) -> Result<MessageId, SendError> {
        send::post(self, post).await
    }

    async fn edit(
        &self,
        at: &Address,
        message: &MessageId,
        chunk: &Chunk,
        keys: &[Vec<Key>],
    ) -> Result<(), SendError> {
        let path = format!("channels/{}/messages/{message}", at.chat);
        self.rest.call::<IgnoredAny>(Method::PATCH, &path, Some(&send::edit(chunk, keys))).await?;
        Ok(())
    }

    async fn send_file(&self, upload: &Upload<'_>) -> Result<MessageId, SendError> {
        send::file(self, upload).await
    }

    async fn preview(&self, at: &Address, earlier: Option<&MessageId>, markdown: &str) -> Option<MessageId> {
        preview::show(self, at, earlier, markdown).await.or_else(|| earlier.cloned())
    }

    async fn withdraw(&self, at: &Address, preview: &MessageId) {
        self.best_effort(Method::DELETE, &format!("channels/{}/messages/{preview}", at.chat)).await;
    }

    async fn acknowledge(&self, at: &Address, message: &MessageId) {
        let path = format!("channels/{}/messages/{message}/reactions/👀/@me", at.chat);
        self.best_effort(Method::PUT, &path).await;
    }

    async fn typing(&self, at: &Address) {
        self.best_effort(Method::POST, &format!("channels/{}/typing", at.chat)).await;
    }

    async fn download(
        &self,
        attachment: &Attachment,
        target: &Path,
        limit: u64,
    ) -> Result<(), DownloadError> {
        download::save(&self.rest, attachment, target, limit).await
    }
}

/// The greatest id that was made before `time`.
fn id_before(time: DateTime<Utc>) -> u64 {
    let millis = u64::try_from(time.timestamp_millis() - EPOCH).unwrap_or(0);
    millis.saturating_mul(1 << SERIAL_BITS).saturating_sub(1)
}

fn time_of(id: u64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis((id >> SERIAL_BITS).cast_signed() + EPOCH).unwrap_or_default()
}

/// Cuts `text` between graphemes to at most `limit` UTF-16 units, which fits however Discord counts.
fn clip(text: &str, limit: usize) -> String {
    if text.encode_utf16().count() <= limit {
        return text.to_owned();
    }
    let mut units = 0;
    let fits = |grapheme: &&str| {
        units += grapheme.encode_utf16().count();
        units < limit
    };
    text.graphemes(true).take_while(fits).chain(["…"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_becomes_a_cursor_that_takes_in_its_own_millisecond() {
        let time: DateTime<Utc> = "2027-04-12T09:00:00.123Z".parse().unwrap();
        assert_eq!(time_of(id_before(time) + 1), time);
        assert!(time_of(id_before(time)) < time);
        assert_eq!(id_before(DateTime::<Utc>::MIN_UTC), 0);
        assert_eq!(id_before(DateTime::<Utc>::MAX_UTC), u64::MAX - 1);
    }

    #[test]
    fn clipping_keeps_graphemes_whole() {
        assert_eq!(clip("회고", 2), "회고");
        assert_eq!(clip("ab👍🏽cd", 6), "ab…");
        assert_eq!(clip("ab👍🏽cd", 7), "ab👍🏽…");
    }
}
