//! Every form on every page is an action's call with some arguments left to fill in, and is posted here.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Form, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::Value;

use super::gateway::refuse;
use super::sessions::SignedIn;
use super::{Broken, Web};
use crate::actions::{self, Action, CreateToken, Door};
use crate::chat::{Address, Body, Call, Caller, Platform, Reply, Who};
use crate::config::Secret;
use crate::pipeline::{Answer, Submission};
use crate::say;
use crate::store::{random_name, tokens};

const PATIENCE: Duration = Duration::from_secs(45);

/// What came of a form, shown once on the next page.
pub struct Flash {
    pub reply: Reply,
    /// The call, if it failed, so that what was typed into it is not lost.
    pub refused: Option<Call>,
    pub secret: Option<Secret>,
}

pub async fn act(
    State(web): State<Arc<Web>>,
    session: SignedIn,
    Form(fields): Form<Vec<(String, String)>>,
) -> Result<Response, Broken> {
    let field = |wanted: &str| fields.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value);
    let call = serde_json::from_str::<Call>(field("_call")).ok();
    let Some(mut call) = call.filter(|call| actions::opens_to(Door::Cli, &call.action)) else {
        return Ok(refuse(StatusCode::BAD_REQUEST, "bad_body", "this form names no action"));
    };
    for (name, typed) in &fields {
        match call.args.get_mut(name) {
            Some(Value::Array(chosen)) => chosen.push(typed.as_str().into()),
            Some(argument) => *argument = typed.replace("\r\n", "\n").into(),
            None => {}
        }
    }
    let secret = (call.action == CreateToken::NAME).then(tokens::new_secret);
    if let Some(secret) = &secret {
        call = call.with("hash", tokens::hash(secret.expose()));
    }
    let submission = Submission {
        caller: Caller::new(Who::Shell, Address::new(Platform::Cli, "web")),
        key: format!("web:{}", random_name()),
        body: Body::Call(call.clone()),
        audio: None,
        to_the_end: false,
        patience: PATIENCE,
    };
    let (reply, failed) = match web.pipeline.submit(submission).await? {
        Answer::Done(reply) => (reply, false),
        Answer::Failed(reply) => (reply, true),
        Answer::Pending | Answer::KeyReused => {
            (Reply::new(say!(web.pipeline.world.wording, "web-pending")), false)
        }
    };
    *session.flash() =
        Some(Flash { reply, refused: failed.then_some(call), secret: secret.filter(|_| !failed) });
    let back = Some(field("_then")).filter(|path| !failed && !path.is_empty()).unwrap_or(field("_back"));
    Ok(Redirect::to(if is_own_path(back) { back } else { "/" }).into_response())
}

fn is_own_path(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}
