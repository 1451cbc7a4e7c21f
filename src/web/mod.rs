//! Mission Control and the HTTP gateway, on one listener that is closed until the owner asks for it.

mod forms;
mod gateway;
mod guard;
mod pages;
mod sessions;
mod view;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use tokio::net::TcpListener;
use tokio::sync::OnceCell;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::chat::Reply;
use crate::config::{WebConfig, escape};
use crate::pipeline::Pipeline;
use crate::say;
use sessions::Sessions;

const LARGEST_BODY: usize = 256 << 10;
const LARGEST_AUDIO: usize = 25 << 20;
/// A burst of commits is one update.
const SETTLES: Duration = Duration::from_millis(250);
/// Times and channel health move without a commit.
const HEARTBEAT: Duration = Duration::from_secs(20);

pub struct Web {
    pub pipeline: Arc<Pipeline>,
    config: WebConfig,
    sessions: Sessions,
    address: OnceCell<SocketAddr>,
    closed: CancellationToken,
}

impl Web {
    /// Dropping the guard closes the listener.
    pub fn new(pipeline: Arc<Pipeline>, config: WebConfig) -> (Arc<Self>, DropGuard) {
        let (sessions, address, closed) = <(_, _, CancellationToken)>::default();
        (Arc::new(Self { pipeline, config, sessions, address, closed: closed.clone() }), closed.drop_guard())
    }

    /// Where it listens, if it has been asked to.
    pub fn address(&self) -> Option<SocketAddr> {
        self.address.get().copied()
    }

    pub async fn listen(self: &Arc<Self>) -> Result<SocketAddr> {
        let start = || async {
            let wanted = self.config.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
            let listener =
                TcpListener::bind(wanted).await.with_context(|| format!("can't listen at {wanted}"))?;
            let address = listener.local_addr()?;
            tracing::info!("Mission Control and the HTTP gateway are listening at {address}");
            if !address.ip().is_loopback() {
                tracing::warn!("{address} is plain HTTP beyond this machine. Keep it on a private network");
            }
            let serving = axum::serve(listener, self.routes());
            tokio::spawn(serving.with_graceful_shutdown(self.closed.clone().cancelled_owned()).into_future());
            Ok(address)
        };
        self.address.get_or_try_init(start).await.copied()
    }

    /// Opens the listener, and makes a sign-in link for each name that it is reached by.
    pub async fn invite(self: &Arc<Self>) -> Result<Reply, String> {
        let world = &self.pipeline.world;
        let failed = |error| say!(world.wording, "failed", why = format!("{error:#}"));
        let origins = guard::origins(&self.config.hosts, self.listen().await.map_err(failed)?);
        let code = self.sessions.invite(world.clock.now());
        let links: Vec<String> =
            origins.iter().map(|origin| format!("{origin}/sign-in?code={code}")).collect();
        let opening = say!(world.wording, "web-invitation", minutes = sessions::CODE_LASTS.num_minutes());
        let lines: Vec<String> = [opening].into_iter().chain(links.iter().map(|link| escape(link))).collect();
        Ok(Reply::new(lines.join("\n")).with_data(serde_json::json!({ "url": links.first(), "urls": links })))
    }

    fn routes(self: &Arc<Self>) -> Router {
        let asset = |kind: &'static str, text: &'static str| {
            get(move || async move { ([(header::CONTENT_TYPE, kind)], text) })
        };
        pages::routes()
            .route("/do", post(forms::act))
            .route("/sign-out", post(sessions::sign_out))
            .route("/changes", get(changes))
            .route_layer(from_fn_with_state(Arc::clone(self), sessions::require))
            .route("/sign-in", get(sessions::offer_sign_in).post(sessions::sign_in))
            .route("/style.css", asset("text/css; charset=utf-8", include_str!("../../config/web/style.css")))
            .route(
                "/live.js",
                asset("text/javascript; charset=utf-8", include_str!("../../config/web/live.js")),
            )
            .route("/icon.svg", asset("image/svg+xml", include_str!("../../config/web/icon.svg")))
            .route("/tools/invoke", post(gateway::invoke))
            .route("/message", post(gateway::message).layer(DefaultBodyLimit::max(LARGEST_AUDIO)))
            .layer(DefaultBodyLimit::max(LARGEST_BODY))
            .layer(from_fn_with_state(Arc::clone(self), guard::check))
            .with_state(Arc::clone(self))
    }
}

/// An event says only that something changed. The page then fetches itself, with its cookie checked again.
async fn changes(State(web): State<Arc<Web>>) -> impl IntoResponse {
    let mut changes = web.pipeline.changes();
    changes.mark_changed();
    let events = stream::unfold(changes, async |mut changes| {
        let _ = tokio::time::timeout(HEARTBEAT, changes.changed()).await;
        tokio::time::sleep(SETTLES).await;
        changes.mark_unchanged();
        Some((Ok::<_, !>(Event::default().data("changed")), changes))
    });
    Sse::new(events.take_until(web.closed.clone().cancelled_owned()))
}

/// Something that is biseo's fault, or the disk's.
struct Broken(anyhow::Error);

impl From<anyhow::Error> for Broken {
    fn from(error: anyhow::Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Broken {
    fn into_response(self) -> Response {
        tracing::error!("a web request failed: {:#}", self.0);
        gateway::refuse(StatusCode::INTERNAL_SERVER_ERROR, "internal", "biseo's log says what went wrong")
    }
}
