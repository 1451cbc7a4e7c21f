//! What requests to Discord and Telegram share: the client's settings, and limits on what comes back.
//!
//! No error from here holds a URL, which may hold a token.

use std::path::Path;

use reqwest::{ClientBuilder, Response, redirect};
use tokio::io::AsyncWriteExt;
use url::{Host, Url};

use super::LARGEST_ANSWER;
use crate::chat::DownloadError;

/// A backlog of presses is acknowledged side by side, and each would otherwise leave its connection open.
const MOST_IDLE_CONNECTIONS: usize = 3;

/// For the API at `api`. A request holds the token and the owner's words, so it goes nowhere else: not after a
/// redirect, and not through a proxy on its way to this same machine.
pub fn client(api: &Url) -> ClientBuilder {
    // With HTTP/1, giving up on a request closes its connection, so the next one starts afresh.
    let client = crate::http::public_client()
        .http1_only()
        .pool_max_idle_per_host(MOST_IDLE_CONNECTIONS)
        .redirect(redirect::Policy::none());
    let is_loopback = match api.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if is_loopback { client.no_proxy() } else { client }
}

/// With its causes, since reqwest's own words don't tell a time-out from a refusal.
pub fn explain(error: reqwest::Error) -> String {
    format!("{:#}", anyhow::Error::from(error.without_url()))
}

pub async fn read_body(response: Response) -> Result<Vec<u8>, String> {
    let body = crate::http::body(response, LARGEST_ANSWER).await.map_err(explain)?;
    body.ok_or_else(|| format!("the answer is larger than {} MiB", LARGEST_ANSWER >> 20))
}

/// Saves the body of a successful response at `target`.
pub async fn save_body(mut response: Response, target: &Path, limit: u64) -> Result<(), DownloadError> {
    if response.content_length().is_some_and(|length| length > limit) {
        return Err(DownloadError::TooLarge { limit });
    }
    let mut file = tokio::fs::File::create(target).await?;
    let mut saved = 0;
    while let Some(bytes) =
        response.chunk().await.map_err(|error| DownloadError::Transient(explain(error)))?
    {
        saved += bytes.len() as u64;
        if saved > limit {
            return Err(DownloadError::TooLarge { limit });
        }
        file.write_all(&bytes).await?;
    }
    file.flush().await?;
    Ok(file.sync_all().await?)
}
