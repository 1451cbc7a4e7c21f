//! Fetches JSON, with errors that never hold the address, which may hold a key.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use reqwest::Client;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

use crate::http;

const LARGEST_REPLY: usize = 2 << 20;

/// The client is built on first use, since loading the system's certificates takes a while.
#[derive(Clone, Default)]
pub struct Web(Arc<OnceCell<Client>>);

impl Web {
    pub async fn get<T: DeserializeOwned>(
        &self,
        configured: &Option<Url>,
        usual: &str,
        query: &[(&str, String)],
    ) -> Result<T> {
        let build = || http::client().timeout(Duration::from_secs(30)).build();
        let client = self.0.get_or_try_init(async || anyhow::Ok(tokio::task::spawn_blocking(build).await??));
        let request = client.await?.get(configured.as_ref().map_or(usual, Url::as_str)).query(query);
        let reply = request.send().await.and_then(reqwest::Response::error_for_status);
        let body = http::body(reply.map_err(reqwest::Error::without_url)?, LARGEST_REPLY).await?;
        let body = body.context("the answer is too long")?;
        // Serde's own message would quote the reply, and a reply may quote the request.
        serde_json::from_slice(&body)
            .map_err(|error| anyhow!("the answer can't be read ({:?})", error.classify()))
    }
}
