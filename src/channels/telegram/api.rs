//! Calls the Bot API with teloxide's payloads.
//!
//! teloxide's own `Bot` is passed over because it sleeps ten seconds on any 5xx, drops the status code, and
//! prints the token.

use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::multipart::Form;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use teloxide::requests::Payload;
use url::Url;

use crate::channels::http;
use crate::config::Secret;

const TELEGRAM: &str = "https://api.telegram.org";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// On top of the time that a long poll asks for.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a download may stall.
const READ_TIMEOUT: Duration = Duration::from_secs(90);

#[derive(Debug, Clone)]
pub struct Api {
    /// Each call has a deadline of its own. A read timeout would run for the whole of an upload.
    client: reqwest::Client,
    downloader: reqwest::Client,
    base: Url,
    token: Secret,
}

/// No variant holds the token or a URL.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("too many requests; wait {0:?}")]
    RateLimited(Duration),
    #[error("the chat is now {0}")]
    Moved(i64),
    /// Telegram itself said no.
    #[error("{description}")]
    Answered { code: u16, description: String },
    #[error("{0}")]
    Unanswered(String),
}

impl Failure {
    /// A malformed token is a 404.
    pub fn is_wrong_token(&self) -> bool {
        matches!(self, Self::Answered { code: 401 | 404, .. })
    }

    pub fn says(&self, words: &str) -> bool {
        matches!(self, Self::Answered { description, .. } if description.to_lowercase().contains(words))
    }
}

#[derive(Deserialize)]
struct Answer<T> {
    result: Option<T>,
    error_code: Option<u16>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
struct Parameters {
    retry_after: Option<u64>,
    migrate_to_chat_id: Option<i64>,
}

impl Api {
    pub fn new(token: Secret, base: Option<Url>) -> Result<Self> {
        let base = base.map_or_else(|| TELEGRAM.parse(), Ok)?;
        ensure!(
            matches!(base.scheme(), "http" | "https") && base.query().is_none() && base.fragment().is_none(),
            "Telegram's api_url must be an http or https address with no `?` or `#`, such as {TELEGRAM}"
        );
        let client = || http::client(&base).connect_timeout(CONNECT_TIMEOUT);
        let (client, downloader) = (client().build()?, client().read_timeout(READ_TIMEOUT).build()?);
        Ok(Self { client, downloader, base, token })
    }

    /// The caller names the result's type, and so parses no more of it than it needs.
    pub async fn call<P: Payload + Serialize, T: DeserializeOwned>(&self, payload: &P) -> Result<T, Failure> {
        let request = self
            .client
            .post(self.url([self.bot_segment().as_str(), P::NAME]))
            .timeout(CALL_TIMEOUT + payload.timeout_hint().unwrap_or_default())
            .json(payload);
        self.answer(request).await
    }

    pub async fn upload<T: DeserializeOwned>(
        &self,
        method: &str,
        form: Form,
        deadline: Duration,
    ) -> Result<T, Failure> {
        let request = self.client.post(self.url([self.bot_segment().as_str(), method]));
        self.answer(request.timeout(deadline).multipart(form)).await
    }

    async fn answer<T: DeserializeOwned>(&self, request: reqwest::RequestBuilder) -> Result<T, Failure> {
        let response = request.send().await.map_err(|error| self.unanswered(error))?;
        let status = response.status();
        let body = http::read_body(response).await.map_err(Failure::Unanswered)?;
        match serde_json::from_slice(&body) {
            Ok(Answer { result: Some(result), .. }) => Ok(result),
            Ok(Answer { error_code: Some(code), description, parameters, .. }) => Err(match parameters {
                Parameters { retry_after: Some(wait), .. } => Failure::RateLimited(Duration::from_secs(wait)),
                Parameters { migrate_to_chat_id: Some(chat), .. } => Failure::Moved(chat),
                _ => Failure::Answered { code, description: self.redact(&description) },
            }),
            _ if status == reqwest::StatusCode::PAYLOAD_TOO_LARGE => Err(Failure::Answered {
                code: status.as_u16(),
                description: "the server takes nothing this large".to_owned(),
            }),
            // A proxy's error page may quote the URL, so the body is left out.
            _ => Err(Failure::Unanswered(format!("the answer was not the Bot API's (HTTP {status})"))),
        }
    }

    /// Starts downloading a path that `getFile` gave.
    pub async fn fetch(&self, path: &str) -> Result<reqwest::Response, Failure> {
        let url = self.url(["file", &self.bot_segment()].into_iter().chain(path.split('/')));
        let response = self.downloader.get(url).send().await.map_err(|error| self.unanswered(error))?;
        match response.status() {
            status if status.is_success() => Ok(response),
            status => Err(Failure::Unanswered(format!("the download was answered with HTTP {status}"))),
        }
    }

    fn bot_segment(&self) -> String {
        format!("bot{}", self.token.expose())
    }

    fn url<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    fn unanswered(&self, error: reqwest::Error) -> Failure {
        Failure::Unanswered(self.redact(&http::explain(error)))
    }

    /// Looks for the part after the bot's id, which is the same when the colon is percent-encoded.
    fn redact(&self, text: &str) -> String {
        match self.token.expose().split_once(':') {
            Some((_, secret)) if !secret.is_empty() => text.replace(secret, "<secret>"),
            _ => text.to_owned(),
        }
    }
}
