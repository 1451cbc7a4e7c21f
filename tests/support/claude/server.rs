//! The Messages API: picks the scripted step for a request and streams it.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::Event;
use axum::response::{AppendHeaders, IntoResponse, Response, Sse};
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::step::{Gate, Piece, Step};
use super::{CACHED_TOKENS, DEFAULT_REPLY, INPUT_TOKENS, OUTPUT_TOKENS, Request};

#[derive(Default)]
pub struct Scripts {
    scripts: Vec<(String, Vec<Step>)>,
    pub requests: Vec<Request>,
}

impl Scripts {
    pub fn add(&mut self, marker: &str, steps: Vec<Step>) {
        self.scripts.push((marker.to_owned(), steps));
    }

    fn step_for(&mut self, request: &Request) -> Step {
        self.requests.push(request.clone());
        let prompt = request.prompt();
        let matches = self.scripts.iter().filter_map(|(marker, steps)| {
            let end = if marker.is_empty() { 0 } else { prompt.rfind(marker)? + marker.len() };
            Some(((end, marker.len()), steps))
        });
        let steps = matches.max_by_key(|(rank, _)| *rank).map_or(&[][..], |(_, steps)| steps);
        // The CLI prods a model that said nothing, and a script that ends in silence stays silent.
        let silence = steps.last().filter(|step| step.pieces.is_empty());
        steps.get(request.answers()).or(silence).cloned().unwrap_or_else(|| Step::say(DEFAULT_REPLY))
    }
}

pub async fn start(scripts: Arc<Mutex<Scripts>>) -> (String, AbortOnDropHandle<()>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let app = Router::new().route("/v1/messages", post(answer)).layer(DefaultBodyLimit::max(32_000_000));
    let server = tokio::spawn(async move { axum::serve(listener, app.with_state(scripts)).await.unwrap() });
    (url, AbortOnDropHandle::new(server))
}

async fn answer(State(scripts): State<Arc<Mutex<Scripts>>>, headers: HeaderMap, body: Bytes) -> Response {
    let session = headers.get("x-claude-code-session-id").and_then(|id| id.to_str().ok()).unwrap_or_default();
    let request = Request {
        body: Arc::new(serde_json::from_slice(&body).unwrap()),
        bytes: body.len(),
        session: session.into(),
    };
    let step = scripts.lock().unwrap().step_for(&request);
    if let Some(gate) = &step.gate {
        gate.opened().await;
    }
    if let Some(refusal) = step.refusal {
        let error = json!({ "type": "error", "error": { "type": refusal.kind, "message": refusal.message } });
        let status = StatusCode::from_u16(refusal.status).unwrap();
        return (status, AppendHeaders(refusal.headers), Json(error)).into_response();
    }
    let events = stream::iter(events(step.pieces, &request)).filter_map(async |next| match next {
        Ok(data) => Some(Ok::<_, !>(Event::default().event(data["type"].as_str()?).data(data.to_string()))),
        Err(gate) => {
            gate.opened().await;
            None
        }
    });
    Sse::new(events).into_response()
}

/// The stream's events, and the gates between them.
fn events(pieces: Vec<Piece>, request: &Request) -> Vec<Result<Value, Gate>> {
    let id = |prefix: &str| format!("{prefix}_{:016x}", rand::random::<u64>());
    let usage =
        json!({ "input_tokens": INPUT_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 1 });
    let mut events = vec![Ok(json!({ "type": "message_start", "message": {
        "id": id("msg"), "type": "message", "role": "assistant", "model": request.model(),
        "content": [], "stop_reason": null, "usage": usage,
    }}))];
    let (mut open, mut in_text, mut stop_reason) = (None::<usize>, false, "end_turn");
    let stop = |index| Ok(json!({ "type": "content_block_stop", "index": index }));
    for piece in pieces {
        let (block, delta) = match piece {
            Piece::Wait(gate) => {
                events.push(Err(gate));
                continue;
            }
            Piece::Text(text) => {
                (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": text }))
            }
            Piece::Tool(name, input) => {
                stop_reason = "tool_use";
                let ours = format!("mcp__biseo__{name}");
                let name = if request.tool_names().contains(&ours) { ours } else { name };
                let block = json!({ "type": "tool_use", "id": id("toolu"), "name": name, "input": {} });
                (block, json!({ "type": "input_json_delta", "partial_json": input.to_string() }))
            }
        };
        let is_text = block["type"] == "text";
        if !(is_text && in_text) {
            events.extend(open.map(stop));
            open = Some(open.map_or(0, |index| index + 1));
            events.push(Ok(json!({ "type": "content_block_start", "index": open, "content_block": block })));
        }
        in_text = is_text;
        events.push(Ok(json!({ "type": "content_block_delta", "index": open, "delta": delta })));
    }
    events.extend(open.map(stop));
    let usage = json!({ "output_tokens": OUTPUT_TOKENS });
    events.push(Ok(
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
    ));
    events.push(Ok(json!({ "type": "message_stop" })));
    events
}
