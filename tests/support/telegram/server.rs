//! The fake's HTTP side: the token, injected faults, long polls and downloads.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use biseo::clock::Clock;
use chrono::TimeDelta;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::world::{World, items};
use super::{methods, spec};
use crate::support::form::{self, Attached};
use crate::support::phone::SendFault;

/// How the fake answers one call.
#[derive(Debug, Clone)]
pub enum Fault {
    None,
    /// An error in Telegram's own form.
    Error(u16, String),
    RateLimited(u32),
    /// A proxy's error page, which quotes the URL.
    BadGateway,
    /// The call takes effect, and the connection breaks before the answer is through.
    AnswerLost,
    /// The connection stays open and silent.
    Hang,
}

impl From<SendFault> for Fault {
    fn from(fault: SendFault) -> Self {
        match fault {
            SendFault::None => Self::None,
            SendFault::RateLimited { seconds } => Self::RateLimited(seconds),
            SendFault::ServerError => Self::BadGateway,
            SendFault::AnswerLost => Self::AnswerLost,
            SendFault::Blocked => Self::Error(403, "Forbidden: bot was blocked by the user".to_owned()),
        }
    }
}

pub struct Refusal {
    pub code: u16,
    pub description: String,
    pub parameters: Option<Value>,
}

pub fn refusal(code: u16, description: &str) -> Refusal {
    Refusal { code, description: description.to_owned(), parameters: None }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut body = json!({ "ok": false, "error_code": self.code, "description": self.description });
        if let Some(parameters) = self.parameters {
            body["parameters"] = parameters;
        }
        (StatusCode::from_u16(self.code).unwrap(), Json(body)).into_response()
    }
}

pub struct Server {
    world: Mutex<World>,
    pub changed: Arc<Notify>,
    pub stop: CancellationToken,
}

impl Server {
    pub async fn start(clock: Clock) -> (Arc<Self>, SocketAddr) {
        let changed = Arc::new(Notify::new());
        let world = Mutex::new(World::new(clock, Arc::clone(&changed)));
        let server = Arc::new(Self { world, changed, stop: CancellationToken::new() });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let router =
            Router::new().fallback(serve).layer(DefaultBodyLimit::disable()).with_state(Arc::clone(&server));
        let stopped = server.stop.clone().cancelled_owned();
        tokio::spawn(axum::serve(listener, router).with_graceful_shutdown(stopped).into_future());
        (server, address)
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn answer(&self, uri: &Uri, body: Value, file: Option<Attached>) -> Result<Response, Refusal> {
        // The same server also stands behind a reverse proxy's prefix.
        let path = uri.path().strip_prefix("/proxied").unwrap_or(uri.path()).replace("%2F", "/");
        let (token, method, body) = match path.split('/').collect::<Vec<_>>()[1..] {
            ["file", token, "files", id] => (token, "file".to_owned(), json!(id)),
            [token, method] => (token, method.to_lowercase(), body),
            _ => return Err(refusal(404, "Not Found")),
        };
        match token.strip_prefix("bot").filter(|token| token.contains(':')) {
            None => return Err(refusal(404, "Not Found")),
            Some(token) if token != self.world().token() => return Err(refusal(401, "Unauthorized")),
            Some(_) => {}
        }
        let fault = self.record(&method, &body);
        match fault {
            Fault::None | Fault::AnswerLost => {}
            Fault::Error(code, description) => return Err(refusal(code, &description)),
            Fault::RateLimited(seconds) => {
                let refusal = refusal(429, &format!("Too Many Requests: retry after {seconds}"));
                return Err(Refusal { parameters: Some(json!({ "retry_after": seconds })), ..refusal });
            }
            Fault::BadGateway => {
                return Ok((StatusCode::BAD_GATEWAY, format!("<h1>{uri}</h1>")).into_response());
            }
            Fault::Hang => std::future::pending().await,
        }
        let done = |result| Json(json!({ "ok": true, "result": result })).into_response();
        let response = match method.as_str() {
            "file" => self
                .world()
                .files
                .get(body.as_str().unwrap())
                .cloned()
                .ok_or(refusal(404, "Not Found"))?
                .into_response(),
            "getupdates" => done(self.poll(&body).await?),
            _ => done(methods::call(&mut self.world(), &method, &body, file)?),
        };
        let broken = futures_util::stream::iter([Err::<Bytes, _>(io::Error::other("the answer is lost"))]);
        Ok(if matches!(fault, Fault::AnswerLost) {
            Body::from_stream(broken).into_response()
        } else {
            response
        })
    }

    fn record(&self, method: &str, body: &Value) -> Fault {
        let breaches = if method == "file" { Vec::new() } else { spec::check_call(method, body) };
        let mut world = self.world();
        world.violations.extend(breaches);
        world.calls.push((method.to_owned(), body.clone()));
        let sends = matches!(method, "sendmessage" | "sendphoto" | "senddocument");
        let fault = world.faults.get_mut(method).and_then(VecDeque::pop_front);
        fault.or_else(|| world.send_faults.pop_front_if(|_| sends)).unwrap_or(Fault::None)
    }

    async fn poll(&self, request: &Value) -> Result<Value, Refusal> {
        let wait = Duration::from_secs(request["timeout"].as_u64().unwrap_or(0).min(50));
        let most = if self.throttled(request["offset"].as_i64()) { 1 } else { 100 };
        let limit = request["limit"].as_u64().unwrap_or(most).clamp(1, most) as usize;
        let clock = self.world().clock.clone();
        let mut timeout = std::pin::pin!(tokio::time::timeout(wait, clock.sleep_until(clock.after(wait))));
        let poll = self.open_poll(request)?;
        loop {
            let changed = self.changed.notified();
            {
                let mut world = self.world();
                if world.webhook {
                    return Err(refusal(409, "Conflict: terminated by setWebhook request"));
                }
                if world.newest_poll != poll.number {
                    return Err(refusal(409, "Conflict: terminated by other getUpdates request"));
                }
                let now = clock.now();
                world.updates.retain(|(sent, _)| now - *sent <= TimeDelta::hours(24));
                if !world.updates.is_empty() || wait.is_zero() {
                    return Ok(world.updates.iter().take(limit).map(|(_, update)| update.clone()).collect());
                }
                world.waiting_poll = Some(poll.number);
            }
            tokio::select! {
                () = changed => {}
                _ = &mut timeout => return Ok(json!([])),
            }
        }
    }

    fn throttled(&self, offset: Option<i64>) -> bool {
        let mut world = self.world();
        let now = world.clock.now();
        let last = world.last_poll.replace((offset, now));
        world.throttles
            && last.is_some_and(|(before, at)| before == offset && now - at < TimeDelta::milliseconds(500))
    }

    /// Confirms what the offset passes, and displaces any older poll.
    fn open_poll(&self, request: &Value) -> Result<Poll<'_>, Refusal> {
        let mut world = self.world();
        if world.webhook {
            return Err(refusal(409, "Conflict: can't use getUpdates method while webhook is active"));
        }
        if let Some(kinds) = request.get("allowed_updates") {
            world.allowed_updates = items(kinds).to_vec();
        }
        match request["offset"].as_i64().unwrap_or(0) {
            offset @ 0.. => world.updates.retain(|(_, update)| update["update_id"].as_i64() >= Some(offset)),
            from_end => {
                let older = world.updates.len().saturating_sub(from_end.unsigned_abs() as usize);
                world.updates.drain(..older);
            }
        }
        world.newest_poll += 1;
        self.changed.notify_waiters();
        Ok(Poll { server: self, number: world.newest_poll })
    }
}

/// Dropped when the poll is answered, or when its client goes away.
struct Poll<'a> {
    server: &'a Server,
    number: u64,
}

impl Drop for Poll<'_> {
    fn drop(&mut self) {
        self.server.world().waiting_poll.take_if(|waiting| *waiting == self.number);
    }
}

async fn serve(State(server): State<Arc<Server>>, uri: Uri, request: Request) -> Response {
    let (body, file) = form::read(request).await;
    let answer = server.stop.run_until_cancelled(server.answer(&uri, body, file)).await;
    answer.unwrap_or_else(|| Err(refusal(500, "Internal Server Error: restart"))).into_response()
}
