//! One try at a REST call, within Discord's rate limits.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::{AUTHORIZATION, CONTENT_LENGTH, HeaderMap, HeaderValue};
use reqwest::multipart::Form;
use reqwest::{Client, Method, RequestBuilder, StatusCode, redirect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::channels::http;
use crate::chat::SendError;
use crate::clock::{Clock, Deadline};
use crate::config::Secret;

/// How long the network may stay silent. It runs in real time, whatever the clock says.
pub const DEADLINE: Duration = Duration::from_secs(30);
const USUAL_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);
const DISCORD: &str = "https://discord.com";
const API_PATH: &str = "/api/v10";
const USER_AGENT: &str = concat!("DiscordBot (biseo, ", env!("CARGO_PKG_VERSION"), ")");
/// The bucket that closes every route.
const GLOBAL: &str = "global";
/// How many of a bucket's requests are kept from calls that can be done without.
const RESERVE: f64 = 2.0;

#[derive(Debug)]
pub struct Rest {
    /// Each call has a deadline of its own. A read timeout would run for the whole of an upload.
    client: Client,
    /// For attachments, which are fetched without the token.
    pub downloader: Client,
    pub token: Secret,
    base: String,
    limits: Mutex<Limits>,
}

#[derive(Debug)]
struct Limits {
    clock: Clock,
    closed_until: HashMap<String, Deadline>,
}

/// No variant holds a token or a URL.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("Discord does not accept the token")]
    WrongToken,
    #[error("rate limited for {0:?}")]
    RateLimited(Duration),
    #[error("{message} (Discord error {code})")]
    Refused { code: u32, message: String },
    #[error("{0}")]
    Transient(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Complaint {
    code: Option<u32>,
    message: String,
    retry_after: Option<f64>,
    global: bool,
}

impl Rest {
    pub fn new(token: Secret, api_url: Option<Url>) -> anyhow::Result<Self> {
        let origin = api_url.map_or_else(|| DISCORD.parse(), Ok)?;
        let base = format!("{}{API_PATH}", origin.as_str().trim_end_matches('/').trim_end_matches(API_PATH));
        let client = || http::client(&origin).user_agent(USER_AGENT).connect_timeout(DEADLINE);
        let downloader = client().redirect(redirect::Policy::default()).read_timeout(DEADLINE).build()?;
        let token = Secret::from(token.expose().trim_start_matches("Bot ").to_owned());
        let limits = Mutex::new(Limits { clock: Clock::System, closed_until: HashMap::new() });
        Ok(Self { client: client().build()?, downloader, token, base, limits })
    }

    pub fn keep_time_by(&self, clock: Clock) {
        self.limits().clock = clock;
    }

    pub fn now(&self) -> DateTime<Utc> {
        self.limits().clock.now()
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        self.call(Method::GET, path, None::<&()>).await
    }

    /// The hundred messages that follow `after`, oldest first, each with its id.
    pub async fn history(&self, chat: u64, after: u64) -> Result<Vec<(u64, Value)>, Failure> {
        let page: Vec<Value> = self.get(&format!("channels/{chat}/messages?after={after}&limit=100")).await?;
        let numbered = |message: Value| Some((message.get("id")?.as_str()?.parse().ok()?, message));
        let mut page: Vec<_> = page.into_iter().filter_map(numbered).filter(|(id, _)| *id > after).collect();
        page.sort_by_key(|(id, _)| *id);
        Ok(page)
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<&impl Serialize>,
    ) -> Result<T, Failure> {
        let bucket = bucket(&method, path);
        let request = self.client.request(method, format!("{}/{path}", self.base)).timeout(DEADLINE);
        let request = match body {
            Some(body) => request.json(body),
            // Discord's edge refuses a POST or PUT that doesn't state its length.
            None => request.header(CONTENT_LENGTH, 0),
        };
        self.answer(bucket, request).await
    }

    pub async fn upload<T: DeserializeOwned>(
        &self,
        path: &str,
        form: Form,
        deadline: Duration,
    ) -> Result<T, Failure> {
        let request = self.client.post(format!("{}/{path}", self.base)).timeout(deadline);
        self.answer(bucket(&Method::POST, path), request.multipart(form)).await
    }

    /// Whether a call would leave its bucket's reserve alone, as far as Discord has said.
    pub fn can_spare(&self, method: &Method, path: &str) -> bool {
        let (bucket, mut limits) = (bucket(method, path), self.limits());
        limits.wait_for(&bucket).or(limits.wait_for(&surplus(&bucket))).is_none()
    }

    async fn answer<T: DeserializeOwned>(
        &self,
        bucket: String,
        request: RequestBuilder,
    ) -> Result<T, Failure> {
        if let Some(wait) = self.limits().wait_for(&bucket) {
            return Err(Failure::RateLimited(wait));
        }
        let mut authorization =
            HeaderValue::try_from(format!("Bot {}", self.token.expose())).map_err(|_| Failure::WrongToken)?;
        authorization.set_sensitive(true);
        let response = request.header(AUTHORIZATION, authorization).send().await?;
        let (status, headers) = (response.status(), response.headers().clone());
        for (part, floor) in [(&bucket, 0.0), (&surplus(&bucket), RESERVE)] {
            if number(&headers, "x-ratelimit-remaining").is_some_and(|remaining| remaining <= floor) {
                self.limits().close(part, number(&headers, "x-ratelimit-reset-after"));
            }
        }
        let bytes = http::read_body(response).await.map_err(Failure::Transient)?;
        if status.is_success() {
            return serde_json::from_slice(if bytes.is_empty() { b"null" } else { &bytes })
                .map_err(|error| Failure::Transient(format!("Discord's answer can't be read: {error}")));
        }
        let complaint: Complaint = serde_json::from_slice(&bytes).unwrap_or_default();
        Err(match (status, complaint.code) {
            (StatusCode::UNAUTHORIZED, _) => Failure::WrongToken,
            (StatusCode::TOO_MANY_REQUESTS, _) => {
                let seconds = complaint.retry_after.or_else(|| number(&headers, "retry-after"));
                let bucket = if complaint.global { GLOBAL } else { &bucket };
                Failure::RateLimited(self.limits().close(bucket, seconds))
            }
            // Without a code, the refusal comes from something on the way, such as a proxy.
            (_, Some(code)) if status.is_client_error() => {
                Failure::Refused { code, message: complaint.message }
            }
            _ => Failure::Transient(format!("Discord answered {status}")),
        })
    }

    fn limits(&self) -> MutexGuard<'_, Limits> {
        self.limits.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Limits {
    fn wait_for(&mut self, bucket: &str) -> Option<Duration> {
        self.closed_until.retain(|_, until| self.clock.left(*until).is_some());
        let until = self.closed_until.get(bucket).max(self.closed_until.get(GLOBAL))?;
        self.clock.left(*until)
    }

    fn close(&mut self, bucket: &str, seconds: Option<f64>) -> Duration {
        let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let wait = wait.filter(|wait| !wait.is_zero()).unwrap_or(USUAL_WAIT).min(LONGEST_WAIT);
        self.closed_until.insert(bucket.to_owned(), self.clock.deadline(wait));
        wait
    }
}

/// Limits count per route and channel. An interaction's token stays out of the name.
fn bucket(method: &Method, path: &str) -> String {
    let depth = if path.starts_with("interactions/") { 2 } else { 3 };
    format!("{method} {}", path.split(['/', '?']).take(depth).collect::<Vec<_>>().join("/"))
}

/// The part of a bucket above its reserve.
fn surplus(bucket: &str) -> String {
    format!("{bucket} surplus")
}

fn number(headers: &HeaderMap, name: &str) -> Option<f64> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Transient(http::explain(error))
    }
}

impl From<Failure> for SendError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::RateLimited(wait) => Self::RateLimited(wait),
            Failure::Refused { .. } => Self::Refused(failure.to_string()),
            Failure::WrongToken | Failure::Transient(_) => Self::Transient(failure.to_string()),
        }
    }
}
