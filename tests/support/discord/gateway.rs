//! The gateway: logins, heartbeats, resumes with replay, and the ways a link goes wrong.

use std::io::Write;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use chrono::{DateTime, TimeDelta, Utc};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::world::{APPLICATION, BOT, MESSAGE_CONTENT, SERVER, World, user};
use super::{Server, TOKEN, number, text};

const HEARTBEAT_MILLIS: u64 = 41_250;

#[derive(Debug, Clone, Copy)]
pub enum Trouble {
    /// The connection drops without a word.
    Cut,
    /// It stays open, and nothing passes.
    Silence,
    Close(u16),
    /// A close frame with no code.
    HangUp,
    /// Op 7.
    Reconnect,
    /// Op 9, and the session is gone.
    Invalidate,
}

/// What a connection's task is told to do.
pub enum Order {
    /// Send the session's new events.
    Flush,
    Send(Value),
    Suffer(Trouble),
}

type Link = mpsc::UnboundedSender<Order>;

pub struct Session {
    pub intents: u64,
    pub link: Option<Link>,
    id: String,
    events: Vec<Value>,
    sent: usize,
    /// The bot closed it with 1000 or 1001.
    given_up: bool,
}

pub async fn serve(server: Server, mut socket: WebSocket) {
    let (link, mut orders) = mpsc::unbounded_channel();
    let interval = server.world().settings.heartbeat_millis.unwrap_or(HEARTBEAT_MILLIS);
    let _ = link.send(Order::Send(json!({ "op": 10, "d": { "heartbeat_interval": interval } })));
    let mut frame_times = Vec::new();
    let mut silent = false;
    'link: loop {
        let order = tokio::select! {
            () = server.stop.cancelled() => break,
            Some(order) = orders.recv(), if !silent => order,
            message = socket.recv() => {
                match message {
                    Some(Ok(Message::Text(frame))) if !silent => {
                        server.world().hear(&link, &frame, &mut frame_times);
                    }
                    Some(Ok(Message::Close(frame))) => {
                        server.world().detach(&link, frame.is_some_and(|frame| frame.code <= 1001));
                    }
                    Some(Ok(_)) => {}
                    Some(Err(_)) | None => break,
                }
                continue;
            }
        };
        let messages = match order {
            Order::Flush => server.world().unsent(&link),
            Order::Send(frame) => vec![Message::text(frame.to_string())],
            Order::Suffer(Trouble::Cut) => break,
            Order::Suffer(Trouble::Silence) => {
                silent = true;
                continue;
            }
            Order::Suffer(Trouble::Close(code)) => {
                vec![Message::Close(Some(CloseFrame { code, reason: "".into() }))]
            }
            Order::Suffer(Trouble::HangUp) => vec![Message::Close(None)],
            Order::Suffer(Trouble::Reconnect) => vec![Message::text(r#"{"op":7,"d":null}"#)],
            Order::Suffer(Trouble::Invalidate) => vec![Message::text(r#"{"op":9,"d":false}"#)],
        };
        for message in messages {
            if socket.send(message).await.is_err() {
                break 'link;
            }
        }
    }
    server.world().detach(&link, false);
}

impl World {
    pub fn dispatch(&mut self, name: &str, data: Value) {
        if let Some(session) = &mut self.session {
            session.events.push(json!({ "op": 0, "s": session.events.len() + 1, "t": name, "d": data }));
            session.link.as_ref().map(|link| link.send(Order::Flush));
        }
    }

    pub fn trouble(&mut self, trouble: Trouble) {
        let link = self.session.as_mut().and_then(|session| session.link.take());
        link.map(|link| link.send(Order::Suffer(trouble)));
        if matches!(trouble, Trouble::Invalidate | Trouble::Close(4007 | 4009)) {
            self.session = None;
        }
    }

    fn session_on(&mut self, link: &Link) -> Option<&mut Session> {
        self.session
            .as_mut()
            .filter(|session| session.link.as_ref().is_some_and(|own| own.same_channel(link)))
    }

    fn detach(&mut self, link: &Link, given_up: bool) {
        if let Some(session) = self.session_on(link) {
            (session.link, session.given_up) = (None, given_up);
        }
    }

    fn unsent(&mut self, link: &Link) -> Vec<Message> {
        let compress = self.settings.compress;
        let Some(session) = self.session_on(link) else { return Vec::new() };
        let from = std::mem::replace(&mut session.sent, session.events.len());
        let frame = |event: &Value| {
            if !compress {
                return Message::text(event.to_string());
            }
            let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
            zlib.write_all(event.to_string().as_bytes()).unwrap();
            Message::binary(zlib.finish().unwrap())
        };
        session.events[from..].iter().map(frame).collect()
    }

    fn hear(&mut self, link: &Link, frame: &str, times: &mut Vec<DateTime<Utc>>) {
        let now = self.clock.now();
        times.retain(|time| now - *time < TimeDelta::minutes(1));
        times.push(now);
        if frame.len() > 4096 || times.len() > 120 {
            self.violations.push("gateway frames are too long or too many".to_owned());
        }
        let frame: Value = serde_json::from_str(frame).unwrap_or_default();
        let token = text(&frame["d"]["token"]).trim_start_matches("Bot ");
        let outcome = match frame["op"].as_u64() {
            Some(1) => {
                self.tally.heartbeats += 1;
                link.send(Order::Send(json!({ "op": 11 }))).map_err(|_| Trouble::Cut)
            }
            Some(2 | 6) if token != TOKEN => Err(Trouble::Close(4004)),
            Some(2) => self.identify(link, &frame["d"]),
            Some(6) => self.resume(link, &frame["d"]),
            op => {
                self.violations.push(format!("a gateway frame with op {op:?}"));
                Err(Trouble::Close(4001))
            }
        };
        if let Err(trouble) = outcome {
            let _ = link.send(Order::Suffer(trouble));
        }
    }

    fn identify(&mut self, link: &Link, identify: &Value) -> Result<(), Trouble> {
        let intents = identify["intents"].as_u64().ok_or(Trouble::Close(4013))?;
        self.tally.logins.push(intents);
        let now = self.clock.now();
        let too_soon = self.login_times.last().is_some_and(|last| now - *last < TimeDelta::seconds(5));
        self.login_times.retain(|time| now - *time < TimeDelta::days(1));
        self.login_times.push(now);
        if self.login_times.len() >= 1000 {
            self.violations.push("1000 logins in a day: Discord resets the token".to_owned());
        }
        if too_soon && self.settings.pace_logins {
            return Err(Trouble::Invalidate);
        }
        if intents & MESSAGE_CONTENT != 0 && self.settings.content_switch_off {
            return Err(Trouble::Close(4014));
        }
        self.trouble(Trouble::Cut);
        let id = format!("session-{}", self.tally.logins.len());
        let ready = json!({
            "v": 10, "user": user(BOT), "guilds": [{ "id": SERVER.to_string(), "unavailable": true }],
            "session_id": id, "resume_gateway_url": format!("ws://{}/gateway", self.address),
            "application": { "id": APPLICATION.to_string(), "flags": 0 },
        });
        let link = Some(link.clone());
        let old =
            self.session.replace(Session { intents, link, id, events: vec![], sent: 0, given_up: false });
        self.dispatch("READY", ready);
        // Someone whose command falls in the instant that a bot takes to change its intents tries again.
        for event in old.iter().filter(|old| old.given_up).flat_map(|old| &old.events[old.sent..]) {
            let recent = number(&event["d"]["id"]).is_some_and(|id| self.age_of(id).num_seconds() < 3);
            if event["t"] == "INTERACTION_CREATE" && recent {
                self.dispatch("INTERACTION_CREATE", event["d"].clone());
            }
        }
        Ok(())
    }

    fn resume(&mut self, link: &Link, resume: &Value) -> Result<(), Trouble> {
        self.tally.resumes += 1;
        let refused = self.settings.refuse_resumes;
        let resumable =
            |session: &&mut Session| !refused && !session.given_up && resume["session_id"] == session.id;
        let session = self.session.as_mut().filter(resumable).ok_or(Trouble::Invalidate)?;
        let heard = resume["seq"].as_u64().map(|seq| seq as usize).filter(|seq| *seq <= session.events.len());
        session.sent = heard.ok_or(Trouble::Close(4007))?;
        session.link = Some(link.clone());
        self.dispatch("RESUMED", json!({}));
        Ok(())
    }
}
