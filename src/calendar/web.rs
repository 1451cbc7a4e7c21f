//! HTTP for every source: one client, made on first use, with limits, and with no address in any error.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderMap, LOCATION};
use reqwest::{Client, Method, RequestBuilder, StatusCode, redirect};
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

use super::Why;
use crate::http;

pub const LARGEST: usize = 20 << 20;
const PATIENCE: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 5;

#[derive(Clone, Default)]
pub struct Web(Arc<OnceCell<Client>>);

pub struct Answer {
    /// Where it came from, after redirects.
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Web {
    /// A redirect is followed with the same method and body, as WebDAV needs. Those may hold a credential, so
    /// only a bare request follows one to another site, such as a proxy's sign-in page.
    pub async fn send(
        &self,
        method: Method,
        mut url: Url,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Answer, Why> {
        let client = self.0.get_or_try_init(client).await?;
        let asked = url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let request = fill(client.request(method.clone(), url.clone())).build().map_err(lost)?;
            let is_bare = request.body().is_none() && !request.headers().contains_key(AUTHORIZATION);
            if !is_bare && !is_same_site(&asked, &url) {
                return Err(Why::unreadable(
                    "the server redirects to another site. If the calendar is there, set that address",
                ));
            }
            let response = client.execute(request).await.map_err(lost)?;
            let (status, headers) = (response.status(), response.headers().clone());
            if let Some(next) = headers.get(LOCATION).filter(|_| status.is_redirection()) {
                url = follow(&url, &String::from_utf8_lossy(next.as_bytes()))?;
                continue;
            }
            let body = http::body(response, LARGEST).await.map_err(lost)?.ok_or_else(too_large)?;
            return Ok(Answer { url, status, headers, body });
        }
        Err(Why::unreadable("too many redirects"))
    }
}

impl Answer {
    pub fn is_missing(&self) -> bool {
        matches!(self.status, StatusCode::NOT_FOUND | StatusCode::GONE)
    }

    pub fn ok(self) -> Result<Self, Why> {
        let status = format!("HTTP {}", self.status);
        match self.status.as_u16() {
            200..300 => Ok(self),
            401 => Err(Why::AccessLapsed),
            408 | 429 | 500.. => Err(Why::Unreachable(status)),
            _ => Err(Why::Unreadable(status)),
        }
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<T, Why> {
        serde_json::from_slice(&self.ok()?.body)
            .map_err(|_| Why::unreadable("not the JSON that was expected"))
    }
}

/// Where a server points, unless that would send a credential in the clear.
pub fn follow(from: &Url, to: &str) -> Result<Url, Why> {
    let url = from.join(to.trim()).ok().filter(|url| ["https", from.scheme()].contains(&url.scheme()));
    url.ok_or_else(|| Why::unreadable("the server points to an unsafe address"))
}

/// `dav.example.com` is of one site with `example.com` and with every host under that.
fn is_same_site(asked: &Url, reached: &Url) -> bool {
    let Some((asked, reached)) = asked.domain().zip(reached.domain()) else {
        return asked.host() == reached.host();
    };
    // Nobody's site is `com`, or a country's `co.kr`.
    let is_site = |parent: &&str| match parent.split_once('.') {
        Some((name, ending)) => name.len() > 3 || ending.len() > 2,
        None => false,
    };
    let parent = asked.split_once('.').map(|(_, parent)| parent).filter(is_site);
    reached.strip_suffix(parent.unwrap_or(asked)).is_some_and(|head| head.is_empty() || head.ends_with('.'))
}

pub fn too_large() -> Why {
    Why::Unreadable(format!("larger than {} MB", LARGEST >> 20))
}

/// Building one reads the system's certificates from disk.
async fn client() -> Result<Client, Why> {
    let builder = http::client().redirect(redirect::Policy::none()).timeout(PATIENCE);
    off_thread(|| builder.build().map_err(lost)).await
}

pub async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Why> + Send + 'static,
) -> Result<T, Why> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Why::unreadable("reading it failed"))?
}

fn lost(error: reqwest::Error) -> Why {
    match (error.is_timeout(), error.is_connect()) {
        (true, _) => Why::too_slow(),
        (_, true) => Why::Unreachable("can't connect".to_owned()),
        _ => Why::Unreachable(error.without_url().to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_cannot_lead_from_https_to_anything_weaker() {
        let from = Url::parse("https://dav.example/a/").unwrap();
        assert_eq!(follow(&from, "b/").unwrap().as_str(), "https://dav.example/a/b/");
        assert!(follow(&from, "http://dav.example/a/").is_err());
        assert!(follow(&from, "file:///a").is_err());
    }

    #[test]
    fn a_site_takes_in_its_own_hosts_and_no_others() {
        for (asked, reached, same) in [
            ("dav.mail.example", "p42-dav.mail.example", true),
            ("mail.example", "dav.mail.example", true),
            ("127.0.0.1:1", "127.0.0.1:2", true),
            ("mail.example", "other.example", false),
            ("dav.mail.example", "notmail.example", false),
            ("127.0.0.1", "127.0.0.2", false),
            ("mail.co.kr", "other.co.kr", false),
            ("dav.mail.co.kr", "p42-dav.mail.co.kr", true),
        ] {
            let [from, to] = [asked, reached].map(|host| Url::parse(&format!("https://{host}")).unwrap());
            assert_eq!(is_same_site(&from, &to), same, "{asked} to {reached}");
        }
    }
}
