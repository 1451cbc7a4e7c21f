//! The door for programs: an action or an owner's message, with a bearer token.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Broken, Web, guard};
use crate::actions::{self, Action, Context, Door, MESSAGE_SCOPE, ShowEnvelope, Spawn};
use crate::channels::markup;
use crate::chat::{
    Address, Body, Call, Caller, Grants, LONGEST_TEXT, Message, Outcome, Platform, RunId, TOO_LONG, Who,
};
use crate::pipeline::{Answer, Submission};
use crate::store::tokens::{self, Token};
use crate::store::{inbox, outbox, random_name};

const PATIENCE: Duration = Duration::from_secs(120);
const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// Checked before any of the body is read.
pub struct Bearer {
    token: Token,
    key: String,
}

impl FromRequestParts<Arc<Web>> for Bearer {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, web: &Arc<Web>) -> Result<Self, Response> {
        let given =
            guard::text(&parts.headers, header::AUTHORIZATION).and_then(|given| given.split_once(' '));
        let secret = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).unwrap_or_default().1;
        let hash = tokens::hash(secret.trim());
        let token = web.pipeline.view(move |cx| tokens::present(cx.db, &hash, cx.now)).await;
        let token = token.map_err(|error| Broken(error).into_response())?.ok_or_else(|| {
            let why = "the bearer token is missing, unknown, expired or revoked";
            ([(header::WWW_AUTHENTICATE, "Bearer")], refuse(StatusCode::UNAUTHORIZED, "unauthorized", why))
                .into_response()
        })?;
        let chosen = parts.headers.get(IDEMPOTENCY_KEY).filter(|key| !key.is_empty());
        let key =
            chosen.map_or_else(random_name, |key| tokens::hash(&key.as_bytes().escape_ascii().to_string()));
        Ok(Self { key: format!("http:{}:{key}", token.id), token })
    }
}

impl Bearer {
    /// Each token has an address, and so a conversation, of its own.
    async fn submit(self, web: &Web, body: Body, audio: Option<Vec<u8>>, to_the_end: bool) -> Response {
        let Self { token: Token { id, scopes, .. }, key } = self;
        let address = Address::new(Platform::Cli, format!("token:{id}"));
        let caller = Caller { grants: Grants::Only(scopes), ..Caller::new(Who::Token(id), address) };
        let child = matches!(&body, Body::Call(call) if to_the_end && call.action == Spawn::NAME)
            .then(|| key.clone());
        let submission = Submission { caller, key, body, audio, to_the_end, patience: PATIENCE };
        let mut answer = web.pipeline.submit(submission).await;
        if let (Some(key), Ok(Answer::Done(reply) | Answer::Failed(reply))) = (child, &mut answer) {
            match web.pipeline.view(move |cx| envelope(cx, &key)).await {
                Ok(envelope) => reply.data = envelope.or(reply.data.take()),
                Err(error) => answer = Err(error),
            }
        }
        match answer {
            Ok(Answer::Done(reply)) => {
                Json(json!({ "ok": true, "text": markup::plain(&reply.text), "data": reply.data }))
                    .into_response()
            }
            Ok(Answer::Failed(reply)) => {
                match reply.data.as_ref().and_then(|data| data["missing_scope"].as_str()) {
                    Some(scope) => lacks(scope),
                    None => {
                        let said = json!({ "ok": false, "error": "failed", "text": markup::plain(&reply.text), "data": reply.data });
                        (StatusCode::UNPROCESSABLE_ENTITY, Json(said)).into_response()
                    }
                }
            }
            Ok(Answer::Pending) => refuse(
                StatusCode::ACCEPTED,
                "pending",
                "it is still being worked on. Repeat it with its Idempotency-Key",
            ),
            Ok(Answer::KeyReused) => refuse(
                StatusCode::CONFLICT,
                "key_reused",
                "this Idempotency-Key was used for a different request",
            ),
            Err(error) => Broken(error).into_response(),
        }
    }
}

/// Of the child that the request with this key started, if it started one.
fn envelope(cx: &mut Context<'_>, key: &str) -> anyhow::Result<Option<Value>> {
    let Some(event) = inbox::with_key(cx.db, key)? else { return Ok(None) };
    let run = outbox::of_family(cx.db, event.id)?
        .into_iter()
        .find_map(|letter| letter.reply.data?["run_id"].as_i64());
    let shown = run.map(|run| actions::invoke(cx, Door::Cli, &ShowEnvelope { run: RunId(run) }.call()));
    Ok(if let Some(Outcome::Done(reply)) = shown.transpose()? { reply.data } else { None })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Invocation {
    #[serde(alias = "action")]
    tool: String,
    #[serde(default)]
    args: Map<String, Value>,
    /// For all that it leads to, such as a child's result.
    #[serde(default)]
    wait: bool,
}

pub async fn invoke(
    State(web): State<Arc<Web>>,
    bearer: Bearer,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let Invocation { tool, mut args, wait } = match body.map(|body| serde_json::from_slice(&body)) {
        Ok(Ok(invocation)) => invocation,
        Ok(Err(error)) => return bad_request(&error.to_string()),
        Err(rejection) => return unread(&rejection),
    };
    if !actions::opens_to(Door::Http, &tool) {
        let why =
            format!("no such action is open to tokens. The scopes are: {}", actions::scopes().join(", "));
        return refuse(StatusCode::NOT_FOUND, "unknown_action", &why);
    }
    if tool == Spawn::NAME && args.get("agent").is_none_or(Value::is_null) {
        args.insert("agent".to_owned(), json!(bearer.token.agent));
    }
    bearer.submit(&web, Body::Call(Call { action: tool, args: args.into() }), None, wait).await
}

#[derive(Deserialize)]
struct Typed {
    text: String,
}

/// The body is JSON, plain text, or else a recording.
pub async fn message(State(web): State<Arc<Web>>, bearer: Bearer, request: Request) -> Response {
    if !bearer.token.scopes.contains(MESSAGE_SCOPE) {
        return lacks(MESSAGE_SCOPE);
    }
    let kind = guard::text(request.headers(), header::CONTENT_TYPE).unwrap_or_default().to_lowercase();
    let body = match Bytes::from_request(request, &()).await {
        Ok(body) => Vec::from(body),
        Err(rejection) => return unread(&rejection),
    };
    let typed = match kind.split(';').next().unwrap_or_default().trim() {
        "application/json" => {
            serde_json::from_slice(&body).map(|Typed { text }| text).map_err(|error| error.to_string())
        }
        "text/plain" => String::from_utf8(body).map_err(|error| error.to_string()),
        "application/x-www-form-urlencoded" | "multipart/form-data" => {
            Err("set Content-Type to text/plain, application/json or an audio type".to_owned())
        }
        _ if body.is_empty() => Ok(String::new()),
        _ => return bearer.submit(&web, Body::Message(Message::default()), Some(body), false).await,
    };
    match typed {
        Err(why) => bad_request(&why),
        Ok(text) if text.trim().is_empty() => bad_request("the message is empty"),
        Ok(text) if text.len() > LONGEST_TEXT => refuse(StatusCode::PAYLOAD_TOO_LARGE, "bad_body", TOO_LONG),
        Ok(text) => bearer.submit(&web, Body::Message(Message::local(text, None)), None, false).await,
    }
}

/// For programs, and so in English whatever the owner's language.
pub fn refuse(status: StatusCode, error: &str, text: &str) -> Response {
    (status, Json(json!({ "ok": false, "error": error, "text": text }))).into_response()
}

fn lacks(scope: &str) -> Response {
    let text = format!("this token lacks the scope `{scope}`");
    let said = json!({ "ok": false, "error": "missing_scope", "scope": scope, "text": text });
    (StatusCode::FORBIDDEN, Json(said)).into_response()
}

fn bad_request(why: &str) -> Response {
    refuse(StatusCode::BAD_REQUEST, "bad_body", why)
}

fn unread(rejection: &BytesRejection) -> Response {
    refuse(rejection.status(), "bad_body", &rejection.body_text())
}
