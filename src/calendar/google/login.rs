//! OAuth for an installed program, with PKCE (RFC 8252). The login is a file in the home, read at each request, so
//! a running service needs no restart.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use chrono::{DateTime, TimeDelta, Utc};
use reqwest::Method;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use url::Url;

use crate::calendar::Why;
use crate::calendar::web::{Web, off_thread};
use crate::clock::Clock;
use crate::config::{Home, Secret, Source, save_privately};
use crate::store::random_name;

const SCOPE: &str = "https://www.googleapis.com/auth/calendar.events";
const EARLY: TimeDelta = TimeDelta::minutes(1);

/// The owner's own OAuth client, as in the file that Google Cloud's console downloads.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Client {
    client_id: String,
    client_secret: String,
    auth_uri: Url,
    token_uri: Url,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Login {
    client: Client,
    refresh_token: String,
}

#[derive(Deserialize)]
struct Granted {
    access_token: Secret,
    expires_in: Option<u32>,
    refresh_token: Option<String>,
}

impl Client {
    pub fn read(file: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Downloaded {
            installed: Client,
        }
        ensure!(file.exists(), "there is no file {}", file.display());
        let source = Source::read(file)?;
        // Serde's own message may quote the secret.
        match serde_json::from_str(source.text().trim_start_matches('\u{feff}')) {
            Ok(Downloaded { installed }) => Ok(installed),
            Err(error) if error.is_data() => {
                bail!("that is not the JSON file of a \"Desktop app\" OAuth client")
            }
            Err(error) => {
                bail!("{}, line {}: it isn't JSON. Download it again", file.display(), error.line())
            }
        }
    }

    async fn ask(&self, web: &Web, grant: &[(&str, &str)]) -> Result<Granted, Why> {
        let form =
            [grant, &[("client_id", &self.client_id), ("client_secret", &self.client_secret)]].concat();
        let answer = web.send(Method::POST, self.token_uri.clone(), |request| request.form(&form)).await?;
        if String::from_utf8_lossy(&answer.body).contains("invalid_grant") {
            return Err(Why::AccessLapsed);
        }
        answer.json()
    }
}

/// One Google login.
pub struct Account {
    file: PathBuf,
    clock: Clock,
    /// An access token, the login that it came from, and when it runs out.
    token: Mutex<Option<(Secret, Login, DateTime<Utc>)>>,
}

impl Account {
    pub fn new(home: &Home, name: Option<&str>, clock: Clock) -> Self {
        let file = name.map_or("google-login.json".to_owned(), |name| format!("google-login-{name}.json"));
        Self { file: home.root().join(file), clock, token: Mutex::default() }
    }

    /// The client that the last login used.
    pub async fn client(&self) -> Option<Client> {
        Some(self.load().await.ok()?.client)
    }

    async fn load(&self) -> Result<Login, Why> {
        let bytes = tokio::fs::read(&self.file).await.map_err(|_| Why::NotLoggedIn)?;
        serde_json::from_slice(&bytes).map_err(|_| Why::NotLoggedIn)
    }

    async fn save(&self, login: &Login) -> Result<(), Why> {
        let (file, json) = (self.file.clone(), serde_json::json!(login).to_string());
        let unsaved = |error| Why::Unreadable(format!("can't save the login: {error}"));
        off_thread(move || save_privately(&file, &json).map_err(unsaved)).await
    }

    pub(super) async fn token(&self, web: &Web) -> Result<Secret, Why> {
        let mut held = self.token.lock().await;
        let (mut login, now) = (self.load().await?, self.clock.now());
        if let Some((token, ..)) = held.as_ref().filter(|(_, from, until)| *from == login && now < *until) {
            return Ok(token.clone());
        }
        let grant = [("grant_type", "refresh_token"), ("refresh_token", &login.refresh_token)];
        let granted = login.client.ask(web, &grant).await?;
        if let Some(newer) = granted.refresh_token.filter(|newer| *newer != login.refresh_token) {
            login.refresh_token = newer;
            self.save(&login).await?;
        }
        let until = now + TimeDelta::seconds(granted.expires_in.unwrap_or(3600).into()) - EARLY;
        *held = Some((granted.access_token.clone(), login, until));
        Ok(granted.access_token)
    }

    pub(super) async fn forget_token(&self) {
        *self.token.lock().await = None;
    }
}

/// A login under way.
pub struct Consent {
    client: Client,
    redirect: String,
    state: String,
    verifier: String,
}

impl Consent {
    /// `port` is where this machine listens for the browser.
    pub fn new(client: Client, port: u16) -> Self {
        let verifier = [(); 4].map(|()| random_name()).concat();
        Self { client, redirect: format!("http://127.0.0.1:{port}"), state: random_name(), verifier }
    }

    /// The page on which the owner agrees.
    pub fn page(&self) -> Url {
        let mut page = self.client.auth_uri.clone();
        page.query_pairs_mut().extend_pairs([
            ("client_id", self.client.client_id.as_str()),
            ("redirect_uri", &self.redirect),
            ("response_type", "code"),
            ("scope", SCOPE),
            ("state", &self.state),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&self.verifier))),
            ("code_challenge_method", "S256"),
            ("access_type", "offline"),
            ("prompt", "consent"),
        ]);
        page
    }

    /// Whether the browser's address is the end of this login, and not of another or of nothing.
    pub fn ends_at(&self, address: &str) -> bool {
        parameter(address, "state").is_some_and(|state| state == self.state)
    }

    pub async fn finish(self, address: &str, account: &Account) -> Result<()> {
        ensure!(self.ends_at(address), "that address is not from this login");
        let Some(code) = parameter(address, "code") else {
            bail!(
                "Google gave no access ({})",
                parameter(address, "error").unwrap_or_default().escape_debug()
            );
        };
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", &code),
            ("code_verifier", &self.verifier),
            ("redirect_uri", &self.redirect),
        ];
        let granted = self.client.ask(&Web::default(), &grant).await;
        let granted = granted.map_err(|why| anyhow!("Google did not finish the login ({why}). Try again"))?;
        let refresh_token = granted.refresh_token.context("Google gave no lasting access. Try again")?;
        Ok(account.save(&Login { client: self.client, refresh_token }).await?)
    }
}

fn parameter(address: &str, name: &str) -> Option<String> {
    let query = address.trim().split_once('?')?.1.split('#').next()?;
    url::form_urlencoded::parse(query.as_bytes())
        .find(|(key, _)| key == name)
        .map(|(_, value)| value.into_owned())
}
