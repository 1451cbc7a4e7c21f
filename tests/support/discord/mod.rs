//! Discord on loopback: gateway, REST and CDN, with the real limits and with faults on demand.

mod gateway;
mod reader;
mod rest;
mod rules;
mod world;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::serve::ListenerExt;
use biseo::chat::Platform;
use biseo::clock::Clock;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::gateway::Trouble;
use self::world::World;
pub use self::world::{BOT, channel_id};
use super::phone::{Draft, Phone, Place, SendFault, Shown};

const TOKEN: &str = "ZmFrZS1ib3Q.loopback.not-a-real-discord-token";

pub struct FakeDiscord {
    server: Server,
    _stop: DropGuard,
}

/// How the fake behaves. Out of the box nothing in it makes a bot wait, so a clock that stands still is fine.
#[derive(Default)]
pub struct Settings {
    /// The Message Content switch in the developer portal is off.
    pub content_switch_off: bool,
    pub refuse_resumes: bool,
    /// The gateway turns connections away, while REST works.
    pub gateway_down: bool,
    /// Replaces the real interval, for the connections that follow.
    pub heartbeat_millis: Option<u64>,
    /// Fields that every command and press carries besides its own.
    pub interaction_fields: serde_json::Map<String, Value>,
    /// One login in five seconds; any other gets op 9.
    pub pace_logins: bool,
    /// Events go out as zlib frames.
    pub compress: bool,
    /// So many sends in five seconds, as the headers announce.
    pub send_limit: Option<usize>,
    /// Statuses for the next requests for history, one each. 200 is the usual answer.
    pub history_faults: VecDeque<u16>,
}

/// What the bot has done so far.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    /// The intents of each attempt to log in.
    pub logins: Vec<u64>,
    pub connections: usize,
    pub resumes: usize,
    pub heartbeats: usize,
    pub history_requests: usize,
    pub registrations: usize,
    pub rate_limited: usize,
    pub downloads: usize,
    pub typing: usize,
    /// The body of each acknowledgement of a command or a press.
    pub callbacks: Vec<Value>,
}

#[derive(Clone)]
struct Server {
    world: Arc<Mutex<World>>,
    history_held: watch::Sender<bool>,
    stop: CancellationToken,
}

impl Server {
    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl FakeDiscord {
    pub async fn start(clock: Clock) -> Self {
        tokio::task::spawn_blocking(rules::load_specification).await.unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let world = Arc::new(Mutex::new(World::new(clock, listener.local_addr().unwrap())));
        let stop = CancellationToken::new();
        let server = Server { world, history_held: watch::Sender::new(false), stop: stop.clone() };
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, rest::router(server.clone()));
        tokio::spawn(serving.with_graceful_shutdown(stop.clone().cancelled_owned()).into_future());
        Self { server, _stop: stop.drop_guard() }
    }

    pub fn set(&self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.server.world().settings);
    }

    pub fn tally(&self) -> Tally {
        self.server.world().tally.clone()
    }

    /// Does something to the bot's connection, if it has one.
    pub fn trouble(&self, trouble: Trouble) {
        self.server.world().trouble(trouble);
    }

    /// While held, requests for history get no answer.
    pub fn hold_history(&self, held: bool) {
        self.server.history_held.send_replace(held);
    }

    /// Like [`Phone::send`], with these fields of the message replaced.
    pub fn send_altered(&self, draft: Draft, fields: Value) -> u64 {
        self.server.world().say(draft, fields)
    }

    /// The messages with a press that the bot has acknowledged.
    pub fn acknowledged_presses(&self) -> Vec<u64> {
        let world = self.server.world();
        let taken = world.interactions.values().filter(|(_, acknowledged)| *acknowledged);
        taken.filter_map(|(interaction, _)| number(&interaction["message"]["id"])).collect()
    }

    pub fn delete(&self, message: u64) {
        self.server.world().messages.remove(&message);
    }
}

impl Phone for FakeDiscord {
    fn platform(&self) -> Platform {
        Platform::Discord
    }

    fn api_url(&self) -> String {
        format!("http://{}", self.server.world().address)
    }

    fn token(&self) -> String {
        TOKEN.to_owned()
    }

    fn send(&self, draft: Draft) -> u64 {
        self.send_altered(draft, json!({}))
    }

    fn command(&self, from: u64, place: Place, name: &str, argument: &str) {
        let mut world = self.server.world();
        let command = world.commands.iter().find(|command| command["name"] == name);
        let option = &command.unwrap_or_else(|| panic!("/{name} is not registered"))["options"][0];
        assert!(argument.is_empty() || option["type"] == 3, "/{name} is registered with no text option");
        let option = json!({ "name": option["name"], "type": 3, "value": argument });
        let options = if argument.is_empty() { vec![] } else { vec![option] };
        let data = json!({ "id": "1", "type": 1, "name": name, "options": options });
        world.interact(from, place, json!({ "type": 2, "data": data }));
    }

    fn press(&self, from: u64, message: u64, label: &str) {
        let mut world = self.server.world();
        let (place, message) = world.messages[&message].clone();
        let button = buttons(&message).find(|button| button["label"] == label);
        let button = button.unwrap_or_else(|| panic!("no button says {label:?}"));
        let data = json!({ "component_type": 2, "custom_id": button["custom_id"] });
        world.interact(from, place, json!({ "type": 3, "data": data, "message": message }));
    }

    fn fail_sends(&self, faults: &[SendFault]) {
        self.server.world().send_faults.extend(faults);
    }

    fn listening(&self) -> bool {
        self.server.world().session.as_ref().is_some_and(|session| session.link.is_some())
    }

    fn menu(&self) -> Vec<String> {
        self.server.world().commands.iter().map(|command| text(&command["name"]).to_owned()).collect()
    }

    fn shown_after(&self, id: u64) -> Vec<Shown> {
        let world = self.server.world();
        let replies = world.messages.range(id + 1..).filter(|(_, (_, message))| {
            number(&message["author"]["id"]) == Some(BOT)
                && message["type"] != world::COMMAND_ECHO
                && !world::is_preview(message)
        });
        let shown = replies.map(|(&id, (place, message))| Shown {
            id,
            place: *place,
            text: reader::sees(text(&message["content"])),
            markup: text(&message["content"]).to_owned(),
            buttons: buttons(message).map(|button| text(&button["label"]).to_owned()).collect(),
            reply_to: number(&message["message_reference"]["message_id"]),
            file: items(&message["attachments"]).first().map(|file| {
                (text(&file["filename"]).to_owned(), world.files[&number(&file["id"]).unwrap()].clone())
            }),
        });
        shown.collect()
    }

    fn previews(&self) -> Vec<String> {
        self.server.world().previews.clone()
    }

    fn preview_showing(&self) -> bool {
        self.server.world().messages.values().any(|(_, message)| world::is_preview(message))
    }

    fn reacted_to(&self) -> Vec<u64> {
        self.server.world().reacted_to.clone()
    }

    fn downloads(&self) -> usize {
        self.server.world().tally.downloads
    }

    fn violations(&self) -> Vec<String> {
        self.server.world().violations.clone()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Ids travel as strings.
fn number(value: &Value) -> Option<u64> {
    text(value).parse().ok()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn buttons(message: &Value) -> impl Iterator<Item = &Value> {
    items(&message["components"]).iter().flat_map(|row| items(&row["components"]))
}
