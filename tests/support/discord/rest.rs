//! The REST API and the CDN.

use std::collections::HashMap;

use axum::body::{Body, Bytes};
use axum::extract::{self, DefaultBodyLimit, Path, Query, State, WebSocketUpgrade};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use chrono::TimeDelta;
use serde_json::{Value, json};

use super::rules::{self, Request};
use super::world::{
    APPLICATION, BOT, COMMAND_ECHO, SILENT, World, channel_id, is_preview, merge, place_of, user,
};
use super::{Server, TOKEN, gateway, items, number, reader, text};
use crate::support::form::{self, Attached};
use crate::support::phone::{Place, SendFault, Upload};

const NONCE_WINDOW: TimeDelta = TimeDelta::minutes(3);
const SEND_WINDOW: TimeDelta = TimeDelta::seconds(5);

type Parameters = HashMap<String, String>;

/// A status, and Discord's own code and words for it.
struct Refusal(u16, u32, &'static str);

const INVALID: Refusal = Refusal(400, 50035, "Invalid Form Body");
const NO_CHANNEL: Refusal = Refusal(404, 10003, "Unknown Channel");
const NO_MESSAGE: Refusal = Refusal(404, 10008, "Unknown Message");
const NO_INTERACTION: Refusal = Refusal(404, 10062, "Unknown interaction");

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(status, code, message) = self;
        (StatusCode::from_u16(status).unwrap(), Json(json!({ "code": code, "message": message })))
            .into_response()
    }
}

pub fn router(server: Server) -> Router {
    Router::new()
        .route("/gateway", get(upgrade))
        .route("/attachments/{id}", get(attachment))
        .route("/api/v10/{*path}", any(api))
        .layer(DefaultBodyLimit::disable())
        .with_state(server)
}

async fn upgrade(
    State(server): State<Server>,
    Query(query): Query<Parameters>,
    socket: WebSocketUpgrade,
) -> Response {
    if query.get("v").is_none_or(|version| version != "10") {
        server.world().violations.push("the gateway was not asked for version 10".to_owned());
    }
    let mut world = server.world();
    world.tally.connections += 1;
    if world.settings.gateway_down {
        return StatusCode::BAD_GATEWAY.into_response();
    }
    drop(world);
    socket.on_upgrade(|socket| gateway::serve(server, socket))
}

async fn attachment(
    State(server): State<Server>,
    Path(id): Path<u64>,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> Response {
    let mut world = server.world();
    world.tally.downloads += 1;
    if headers.contains_key("authorization") {
        world.violations.push("the token was sent to the CDN".to_owned());
    }
    let signed = query.get("ex").filter(|expiry| query.get("hm") == Some(&format!("{id}-{expiry}")));
    let expiry = signed.and_then(|expiry| i64::from_str_radix(expiry, 16).ok());
    match world.files.get(&id).filter(|_| expiry > Some(world.clock.now().timestamp())) {
        Some(bytes) => bytes.clone().into_response(),
        None => (StatusCode::NOT_FOUND, "This content is no longer available.").into_response(),
    }
}

async fn api(
    State(server): State<Server>,
    method: Method,
    Path(path): Path<String>,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
    request: extract::Request,
) -> Result<Response, Refusal> {
    let (body, file) = form::read(request).await;
    let body = body.get("payload_json").unwrap_or(&body);
    let path: Vec<_> = path.split('/').collect();
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if path[0] != "interactions" && header("authorization") != format!("Bot {TOKEN}") {
        return Err(Refusal(401, 0, "401: Unauthorized"));
    }
    if !header("user-agent").starts_with("DiscordBot (") {
        server.world().violations.push("the user agent is not a bot's".to_owned());
    }
    if method == Method::GET && matches!(path[..], ["channels", _, "messages"]) {
        server.world().tally.history_requests += 1;
        let mut held = server.history_held.subscribe();
        server.stop.run_until_cancelled(held.wait_for(|held| !held)).await;
    }
    server.world().answer(method.as_str(), &path, &query, body, file)
}

fn ok(body: Value) -> Result<Response, Refusal> {
    Ok(Json(body).into_response())
}

fn done() -> Result<Response, Refusal> {
    Ok(StatusCode::NO_CONTENT.into_response())
}

fn place(channel: &str) -> Result<Place, Refusal> {
    channel.parse().ok().and_then(place_of).ok_or(NO_CHANNEL)
}

/// The fields of a request that end up in the message.
fn visible(request: &Value) -> Value {
    let given = ["content", "components", "flags"].into_iter().filter(|field| !request[field].is_null());
    given.map(|field| (field, request[field].clone())).collect()
}

impl World {
    fn answer(
        &mut self,
        method: &str,
        path: &[&str],
        query: &Parameters,
        body: &Value,
        file: Option<Attached>,
    ) -> Result<Response, Refusal> {
        match (method, path) {
            ("GET", ["gateway", "bot"] | ["gateway"]) => {
                let left = 1000usize.saturating_sub(self.login_times.len());
                let limit = json!({ "total": 1000, "remaining": left, "reset_after": 3_600_000, "max_concurrency": 1 });
                let url = format!("ws://{}/gateway", self.address);
                ok(json!({ "url": url, "shards": 1, "session_start_limit": limit }))
            }
            ("GET", ["users", "@me"]) => ok(user(BOT)),
            ("GET", ["applications", "@me"]) => ok(json!({ "id": APPLICATION.to_string(), "name": "Biseo" })),
            ("POST", ["users", "@me", "channels"]) => {
                self.check(Request::OpenDirect, body)?;
                let person = number(&body["recipient_id"]).ok_or(INVALID)?;
                let id = channel_id(Place::Direct(person)).to_string();
                ok(json!({ "id": id, "type": 1, "recipients": [user(person)] }))
            }
            ("PUT", ["applications", id, "commands"]) if *id == APPLICATION.to_string() => {
                self.check(Request::Register, body)?;
                self.tally.registrations += 1;
                self.commands = items(body).to_vec();
                ok(body.clone())
            }
            ("POST", ["interactions", id, token, "callback"]) => self.callback(id, token, body),
            ("GET", ["channels", channel, "messages"]) => self.history(place(channel)?, query),
            ("POST", ["channels", channel, "messages"]) => self.send(place(channel)?, body, file),
            ("POST", ["channels", channel, "typing"]) => {
                place(channel)?;
                self.tally.typing += 1;
                done()
            }
            ("GET", ["channels", channel, "messages", id]) => {
                ok(self.fetched(self.find(place(channel)?, id)?))
            }
            ("PATCH", ["channels", channel, "messages", id]) => {
                self.edit(self.find(place(channel)?, id)?, body)
            }
            ("DELETE", ["channels", channel, "messages", id]) => {
                self.messages.remove(&self.find(place(channel)?, id)?);
                done()
            }
            ("PUT", ["channels", channel, "messages", id, "reactions", _, "@me"]) => {
                let id = self.find(place(channel)?, id)?;
                if !self.reacted_to.contains(&id) {
                    self.reacted_to.push(id);
                }
                done()
            }
            _ => {
                self.violations.push(format!("no such route: {method} {}", path.join("/")));
                Err(Refusal(404, 0, "404: Not Found"))
            }
        }
    }

    fn check(&mut self, request: Request, body: &Value) -> Result<(), Refusal> {
        let broken = rules::broken_by(request, body);
        self.violations.extend(broken.iter().map(|rule| format!("{request:?}: {rule}")));
        if broken.is_empty() { Ok(()) } else { Err(INVALID) }
    }

    fn find(&self, place: Place, id: &str) -> Result<u64, Refusal> {
        id.parse()
            .ok()
            .filter(|id| self.messages.get(id).is_some_and(|(at, _)| *at == place))
            .ok_or(NO_MESSAGE)
    }

    fn fetched(&self, id: u64) -> Value {
        self.view(id, !self.settings.content_switch_off)
    }

    fn history(&mut self, place: Place, query: &Parameters) -> Result<Response, Refusal> {
        match self.settings.history_faults.pop_front() {
            None | Some(200) => {}
            Some(429) => return Ok(self.rate_limited(2.0)),
            Some(403) => return Err(Refusal(403, 50001, "Missing Access")),
            Some(status) => return Err(Refusal(status, 0, "Something went wrong")),
        }
        let limit = query.get("limit").map_or(Ok(50), |limit| limit.parse()).unwrap_or(0);
        let after = query.get("after").map(|after| after.parse::<u64>()).transpose().map_err(|_| INVALID)?;
        if !(1..=100).contains(&limit) || query.keys().any(|key| key != "limit" && key != "after") {
            self.violations.push(format!("history was asked for with {query:?}"));
            return Err(INVALID);
        }
        let ids = self.messages.iter().filter(|(_, (at, _))| *at == place).map(|(id, _)| *id);
        let mut page: Vec<_> = match after {
            Some(after) => ids.filter(|id| *id > after).take(limit).collect(),
            None => ids.rev().take(limit).collect(),
        };
        page.sort_by(|a, b| b.cmp(a));
        ok(page.into_iter().map(|id| self.fetched(id)).collect())
    }

    fn send(&mut self, place: Place, body: &Value, file: Option<Attached>) -> Result<Response, Refusal> {
        self.check(Request::Send, body)?;
        let described = items(&body["attachments"]).first().map(|it| format!("files[{}]", text(&it["id"])));
        if described.as_ref() != file.as_ref().map(|file| &file.field) {
            self.violations.push("the attachments are not the files that were sent".to_owned());
            return Err(INVALID);
        }
        if file.as_ref().is_some_and(|file| file.bytes.len() > 10 << 20) {
            self.violations.push("a file is at most 10 MiB".to_owned());
            return Err(Refusal(413, 40005, "Request entity too large"));
        }
        let now = self.clock.now();
        self.send_times.retain(|time| now - *time < SEND_WINDOW);
        let resets_in = (*self.send_times.first().unwrap_or(&now) + SEND_WINDOW - now).as_seconds_f64();
        let remaining = self.settings.send_limit.unwrap_or(usize::MAX).checked_sub(self.send_times.len() + 1);
        let Some(remaining) = remaining else { return Ok(self.rate_limited(resets_in)) };
        self.send_times.push(now);
        let fault = self.send_faults.pop_front().unwrap_or(SendFault::None);
        let id = match fault {
            SendFault::RateLimited { seconds } => return Ok(self.rate_limited(seconds.into())),
            SendFault::ServerError => {
                return Ok((StatusCode::BAD_GATEWAY, "<h1>Bad Gateway</h1>").into_response());
            }
            SendFault::Blocked => return Err(Refusal(403, 50007, "Cannot send messages to this user")),
            SendFault::None | SendFault::AnswerLost => self.create(place, body, file)?,
        };
        if fault == SendFault::AnswerLost {
            let cut = futures_util::stream::iter([Err::<Bytes, _>(std::io::Error::other("cut"))]);
            return Ok(Body::from_stream(cut).into_response());
        }
        let headers = [
            ("x-ratelimit-remaining", remaining.min(50).to_string()),
            ("x-ratelimit-reset-after", resets_in.to_string()),
        ];
        Ok((headers, Json(self.fetched(id))).into_response())
    }

    fn create(&mut self, place: Place, body: &Value, file: Option<Attached>) -> Result<u64, Refusal> {
        let nonce = text(&body["nonce"]);
        let fresh = |id: &&u64| self.age_of(**id) < NONCE_WINDOW && self.messages.contains_key(id);
        if let Some(&id) = self.nonces.get(nonce).filter(fresh).filter(|_| body["enforce_nonce"] == true) {
            return Ok(id);
        }
        let mut fields = visible(body);
        let reference = &body["message_reference"];
        if self.find(place, text(&reference["message_id"])).is_ok() {
            let channel = channel_id(place).to_string();
            let reference =
                json!({ "type": 0, "channel_id": channel, "message_id": reference["message_id"] });
            merge(&mut fields, json!({ "type": 19, "message_reference": reference }));
        } else if !reference.is_null() && reference["fail_if_not_exists"] != false {
            return Err(INVALID);
        }
        if let Some(Attached { name, bytes, .. }) = file {
            fields["attachments"] = json!([self.upload(Upload::File { name, bytes })]);
        }
        let id = self.publish(BOT, place, fields);
        self.note_preview(id);
        if !nonce.is_empty() {
            self.nonces.insert(nonce.to_owned(), id);
        }
        Ok(id)
    }

    fn edit(&mut self, id: u64, body: &Value) -> Result<Response, Refusal> {
        self.check(Request::Edit, body)?;
        let (_, message) = self.messages.get_mut(&id).unwrap();
        if number(&message["author"]["id"]) != Some(BOT) {
            return Err(Refusal(403, 50005, "Cannot edit a message authored by another user"));
        }
        // An edit can't change whether a message was silent.
        let silent = message["flags"].as_u64().unwrap() & SILENT;
        merge(message, visible(body));
        message["flags"] = json!(message["flags"].as_u64().unwrap() | silent);
        message["edited_timestamp"] = json!(self.clock.now());
        self.note_preview(id);
        ok(self.fetched(id))
    }

    fn note_preview(&mut self, id: u64) {
        let (_, message) = &self.messages[&id];
        self.previews.extend(is_preview(message).then(|| reader::sees(text(&message["content"]))));
    }

    fn callback(&mut self, id: &str, token: &str, body: &Value) -> Result<Response, Refusal> {
        self.check(Request::Callback, body)?;
        let id =
            id.parse().ok().filter(|id| self.age_of(*id) <= TimeDelta::seconds(3)).ok_or(NO_INTERACTION)?;
        let known = self.interactions.get_mut(&id).filter(|(interaction, _)| interaction["token"] == token);
        let (interaction, acknowledged) = known.ok_or(NO_INTERACTION)?;
        if std::mem::replace(acknowledged, true) {
            return Err(Refusal(400, 40060, "Interaction has already been acknowledged"));
        }
        let place = place(text(&interaction["channel_id"]))?;
        if body["type"] == 4 {
            let mut echo = visible(&body["data"]);
            merge(&mut echo, json!({ "type": COMMAND_ECHO, "webhook_id": APPLICATION.to_string() }));
            self.publish(BOT, place, echo);
        } else if interaction["type"] != 3 && body["type"] != 5 {
            self.violations.push(format!("a command was answered with type {}", body["type"]));
            return Err(INVALID);
        }
        self.tally.callbacks.push(body.clone());
        done()
    }

    fn rate_limited(&mut self, seconds: f64) -> Response {
        self.tally.rate_limited += 1;
        let body =
            json!({ "message": "You are being rate limited.", "retry_after": seconds, "global": false });
        (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds.ceil().to_string())], Json(body))
            .into_response()
    }
}
