//! Signing in: a one-time code becomes a cookie. Both live in memory alone, so a restart signs everybody out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Extension;
use axum::extract::{Form, Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use chrono::{DateTime, TimeDelta, Utc};
use maud::{Html, html};
use serde::Deserialize;

use super::forms::Flash;
use super::gateway::refuse;
use super::view::{document, markdown, words};
use super::{Web, guard};
use crate::say;
use crate::store::{random_name, tokens};

pub const CODE_LASTS: TimeDelta = TimeDelta::minutes(5);
const SESSION_LASTS: TimeDelta = TimeDelta::days(7);

#[derive(Default)]
pub struct Sessions {
    codes: Passes<()>,
    cookies: Passes<Session>,
}

/// What one browser has yet to be shown.
#[derive(Clone, Default)]
pub struct Session(Arc<Mutex<Option<Flash>>>);

impl Session {
    pub fn flash(&self) -> MutexGuard<'_, Option<Flash>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Secrets that run out, by their hashes, so that the time a look-up takes tells nothing.
#[derive(Default)]
struct Passes<T>(Mutex<HashMap<String, (DateTime<Utc>, T)>>);

impl<T: Default> Passes<T> {
    fn live(&self, now: DateTime<Utc>) -> MutexGuard<'_, HashMap<String, (DateTime<Utc>, T)>> {
        let mut passes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        passes.retain(|_, (until, _)| now < *until);
        passes
    }

    fn issue(&self, now: DateTime<Utc>, lasts: TimeDelta) -> String {
        let secret = random_name() + &random_name();
        self.live(now).insert(tokens::hash(&secret), (now + lasts, T::default()));
        secret
    }
}

impl Sessions {
    pub fn invite(&self, now: DateTime<Utc>) -> String {
        self.codes.issue(now, CODE_LASTS)
    }
}

#[derive(Deserialize)]
pub struct Code {
    #[serde(default)]
    code: String,
}

/// Only offers a button, so that a chat app's link preview doesn't use the code up.
pub async fn offer_sign_in(State(web): State<Arc<Web>>, Query(Code { code }): Query<Code>) -> Response {
    let wording = &web.pipeline.world.wording;
    let form = html! {
        form method="post" action="/sign-in" {
            input type="hidden" name="code" value=(code);
            button.primary autofocus { (words(wording, "web-sign-in")) }
        }
    };
    doorstep(&web, &form).into_response()
}

pub async fn sign_in(
    State(web): State<Arc<Web>>,
    headers: HeaderMap,
    Form(Code { code }): Form<Code>,
) -> Response {
    let now = web.pipeline.world.clock.now();
    if web.sessions.codes.live(now).remove(&tokens::hash(&code)).is_none() {
        return turn_away(&web, "web-link-spent");
    }
    with_cookie(&web, &headers, &web.sessions.cookies.issue(now, SESSION_LASTS), SESSION_LASTS)
}

pub async fn sign_out(State(web): State<Arc<Web>>, headers: HeaderMap) -> Response {
    web.sessions.cookies.live(web.pipeline.world.clock.now()).remove(&cookie_hash(&web, &headers));
    with_cookie(&web, &headers, "", TimeDelta::zero())
}

/// Stands before every page. A token is no way in here, as a cookie is none to the gateway.
pub async fn require(State(web): State<Arc<Web>>, mut request: Request, next: Next) -> Response {
    let (now, hash) = (web.pipeline.world.clock.now(), cookie_hash(&web, request.headers()));
    let session = web.sessions.cookies.live(now).get(&hash).map(|(_, session)| session.clone());
    let Some(session) = session else { return turn_away(&web, "web-signed-out") };
    if !request.method().is_safe() && !request.headers().contains_key(header::ORIGIN) {
        return refuse(StatusCode::FORBIDDEN, "foreign_origin", "a form must say which site sent it");
    }
    request.extensions_mut().insert(session);
    next.run(request).await
}

pub type SignedIn = Extension<Session>;

/// Browsers share cookies among ports, so two homes on one machine need two names.
fn cookie_name(web: &Web) -> String {
    format!("biseo-{}", web.address().map_or(0, |address| address.port()))
}

fn cookie_hash(web: &Web, headers: &HeaderMap) -> String {
    // Other programs on this host have their cookies here too, and those need not be ASCII.
    let cookies = headers.get(header::COOKIE).map(|cookies| String::from_utf8_lossy(cookies.as_bytes()));
    let (cookies, name) = (cookies.unwrap_or_default(), cookie_name(web) + "=");
    tokens::hash(cookies.split(';').find_map(|cookie| cookie.trim().strip_prefix(&name)).unwrap_or_default())
}

fn with_cookie(web: &Web, headers: &HeaderMap, secret: &str, lasts: TimeDelta) -> Response {
    let is_https = guard::text(headers, header::ORIGIN).is_some_and(|origin| origin.starts_with("https:"));
    let (name, seconds, secure) =
        (cookie_name(web), lasts.num_seconds(), if is_https { "; Secure" } else { "" });
    let cookie = format!("{name}={secret}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
}

fn turn_away(web: &Web, why: &str) -> Response {
    (StatusCode::UNAUTHORIZED, doorstep(web, &markdown(&say!(web.pipeline.world.wording, why))))
        .into_response()
}

fn doorstep(web: &Web, content: &Html) -> Html {
    let body = html! { main.doorstep { img src="/icon.svg" alt="" width="56" height="56"; h1 { "Mission Control" } (content) } };
    document(&web.pipeline.world.wording, "Mission Control", &body)
}
