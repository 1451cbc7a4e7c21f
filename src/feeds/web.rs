//! Fetches JSON, with errors that never hold the address, which may hold a key.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use reqwest::Client;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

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
        let build = || {
            let client = Client::builder().user_agent(concat!("biseo/", env!("CARGO_PKG_VERSION")));
            client.timeout(Duration::from_secs(30)).referer(false).build()
        };
        let client = self.0.get_or_try_init(async || anyhow::Ok(tokio::task::spawn_blocking(build).await??));
        let request = client.await?.get(configured.as_ref().map_or(usual, Url::as_str)).query(query);
        let reply = request.send().await.and_then(reqwest::Response::error_for_status);
        let (mut reply, mut body) = (reply.map_err(reqwest::Error::without_url)?, Vec::new());
        while let Some(chunk) = reply.chunk().await.map_err(reqwest::Error::without_url)? {
            body.extend(chunk);
            ensure!(body.len() <= LARGEST_REPLY, "the answer is too long");
        }
        // Serde's own message would quote the reply, and a reply may quote the request.
        serde_json::from_slice(&body)
            .map_err(|error| anyhow!("the answer can't be read ({:?})", error.classify()))
    }
}
