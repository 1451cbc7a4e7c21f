//! Fetches an attachment, whose signed address lasts only about a day.

use std::path::Path;

use reqwest::{Response, StatusCode};
use serde::{Deserialize, Serialize};
use serenity::all::{AttachmentId, ChannelId, MessageId};

use super::arrivals;
use super::rest::{Failure, Rest};
use crate::channels::http::save_body;
use crate::chat::{Attachment, DownloadError};

/// The address of a file, and enough to ask for a new one.
#[derive(Serialize, Deserialize)]
pub struct Locator {
    pub chat: ChannelId,
    pub message: MessageId,
    pub file: AttachmentId,
    pub url: String,
}

pub async fn save(
    rest: &Rest,
    attachment: &Attachment,
    target: &Path,
    limit: u64,
) -> Result<(), DownloadError> {
    if attachment.size.is_some_and(|size| size > limit) {
        return Err(DownloadError::TooLarge { limit });
    }
    let locator: Locator = serde_json::from_str(&attachment.locator)
        .map_err(|_| DownloadError::Gone("it is not a Discord file".to_owned()))?;
    let response = match fetch(rest, &locator.url).await {
        Err(DownloadError::Gone(_)) => fetch(rest, &fresh_url(rest, &locator).await?).await?,
        response => response?,
    };
    save_body(response, target, limit).await
}

async fn fetch(rest: &Rest, url: &str) -> Result<Response, DownloadError> {
    let response = rest.downloader.get(url).send().await.map_err(Failure::from)?;
    let answer = format!("Discord answered {}", response.status());
    match response.status() {
        StatusCode::OK => Ok(response),
        StatusCode::FORBIDDEN | StatusCode::NOT_FOUND | StatusCode::GONE => Err(DownloadError::Gone(answer)),
        _ => Err(DownloadError::Transient(answer)),
    }
}

async fn fresh_url(rest: &Rest, locator: &Locator) -> Result<String, DownloadError> {
    let message = rest.get(&format!("channels/{}/messages/{}", locator.chat, locator.message)).await?;
    arrivals::read(message)
        .and_then(|message| Some(arrivals::files(&message).find(|file| file.id == locator.file)?.url.clone()))
        .ok_or_else(|| DownloadError::Gone("it was removed from its message".to_owned()))
}

impl From<Failure> for DownloadError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused { .. } => Self::Gone(failure.to_string()),
            _ => Self::Transient(failure.to_string()),
        }
    }
}
