//! A Telegram Bot API server on loopback, with the real limits and offset rules, and faults on request.

mod html;
mod methods;
mod server;
mod spec;
mod world;

use std::net::SocketAddr;
use std::sync::{Arc, MutexGuard};

use biseo::chat::Platform;
use biseo::clock::Clock;
use serde_json::{Value, json};
use tokio_util::sync::DropGuard;

use super::phone::{Draft, Phone, Place, SendFault, Shown, Upload};
pub use server::Fault;
use server::Server;
pub use world::{BOT_NAME, TOPIC};
use world::{World, person};

pub struct FakeTelegram {
    server: Arc<Server>,
    address: SocketAddr,
    _stop: DropGuard,
}

impl FakeTelegram {
    pub async fn start(clock: Clock) -> Self {
        let (server, address) = Server::start(clock).await;
        Self { _stop: server.stop.clone().drop_guard(), server, address }
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.server.world()
    }

    /// Queues answers for the next calls of a method, such as `getUpdates`, one each. Downloads are `file`.
    pub fn fail(&self, method: &str, faults: impl IntoIterator<Item = Fault>) {
        self.world().faults.entry(method.to_lowercase()).or_default().extend(faults);
    }

    /// The bodies of the calls of a method, oldest first.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        let world = self.world();
        let calls = world.calls.iter().filter(|(name, _)| name.eq_ignore_ascii_case(method));
        calls.map(|(_, body)| body.clone()).collect()
    }

    /// Sends a message made of these fields, which may be ones that no `Draft` has. Returns its id.
    pub fn send_fields(&self, from: u64, place: Place, fields: Value) -> u64 {
        let mut world = self.world();
        let (id, message) = world.message(person(from), place, fields);
        world.push("message", message);
        id
    }

    /// Queues any update, as if from before the bot said which kinds it wants.
    pub fn push_update(&self, kind: &str, body: Value) {
        self.world().push_unasked(kind, body);
    }

    /// How many updates would be sent again.
    pub fn unconfirmed(&self) -> usize {
        self.world().updates.len()
    }

    /// Numbers updates from `id` on, as Telegram may after a quiet week.
    pub fn renumber_updates(&self, id: i64) {
        self.world().next_update = id;
    }

    /// Becomes another bot, with a new token, whose updates and messages are numbered from the start again.
    pub fn replace_bot(&self) {
        self.world().replace_bot();
    }

    /// From now on, a poll that repeats an offset within half a second gets one update, as on Telegram.
    pub fn throttle_polls(&self) {
        self.world().throttles = true;
    }

    pub fn set_webhook(&self, active: bool) {
        self.world().webhook = active;
        self.server.changed.notify_waiters();
    }

    pub fn group_id(&self) -> i64 {
        self.world().group
    }

    /// Gives the group a new id, as when it becomes a supergroup.
    pub fn migrate_group(&self, by: u64) {
        let old = self.group_id();
        let new = old - 1_000_000_000_000;
        self.send_fields(by, Place::Group, json!({ "migrate_to_chat_id": new }));
        let mut world = self.world();
        (world.old_group, world.group) = (Some(old), new);
        drop(world);
        self.send_fields(by, Place::Group, json!({ "migrate_from_chat_id": old }));
    }
}

impl Phone for FakeTelegram {
    fn platform(&self) -> Platform {
        Platform::Telegram
    }

    fn api_url(&self) -> String {
        format!("http://{}", self.address)
    }

    fn token(&self) -> String {
        self.world().token()
    }

    fn send(&self, draft: Draft) -> u64 {
        let mut world = self.world();
        let words = if draft.file.is_some() { "caption" } else { "text" };
        let mut fields = match draft.file {
            None => json!({}),
            Some(Upload::VoiceNote(bytes)) => {
                json!({ "voice": world.upload(bytes, json!({ "duration": 1, "mime_type": "audio/ogg" })) })
            }
            Some(Upload::File { name, bytes }) => {
                json!({ "document": world.upload(bytes, json!({ "file_name": name })) })
            }
            Some(Upload::Photo(bytes)) => {
                let size = |side: u32| json!({ "width": side, "height": side });
                json!({ "photo": [world.upload(b"thumbnail".to_vec(), size(90)), world.upload(bytes, size(1280))] })
            }
        };
        if !draft.text.is_empty() {
            fields[words] = json!(draft.text);
        }
        if draft.forwarded {
            fields["forward_origin"] =
                json!({ "type": "hidden_user", "date": 1, "sender_user_name": "Someone" });
        }
        if let Some(id) = draft.reply_to {
            fields["reply_to_message"] = world.messages[&id].clone();
        }
        let (id, message) = world.message(person(draft.from), draft.place, fields);
        assert_eq!(spec::check_type("Message", &message), [""; 0], "the fake's own message");
        world.push("message", message);
        id
    }

    /// Takes `wrap-up` as well as the menu's own `wrap_up`.
    fn command(&self, from: u64, place: Place, name: &str, argument: &str) {
        let name = name.replace('-', "_");
        assert!(self.menu().contains(&name), "/{name} is not in the menu");
        let bot = if matches!(place, Place::Direct(_)) { String::new() } else { format!("@{BOT_NAME}") };
        let entity = json!({ "type": "bot_command", "offset": 0, "length": 1 + name.len() + bot.len() });
        let text = format!("/{name}{bot} {argument}");
        self.send_fields(from, place, json!({ "text": text.trim_end(), "entities": [entity] }));
    }

    fn press(&self, from: u64, message: u64, label: &str) {
        let mut world = self.world();
        let message = world.messages[&message].clone();
        let button = world::buttons(&message).into_iter().find(|button| button["text"] == label);
        let button = button.unwrap_or_else(|| panic!("no button [{label}] on {message}"));
        let query = json!({
            "id": world.next_id().to_string(),
            "from": person(from),
            "message": message,
            "chat_instance": "1",
            "data": button["callback_data"],
        });
        world.push("callback_query", query);
    }

    fn fail_sends(&self, faults: &[SendFault]) {
        self.world().send_faults.extend(faults.iter().copied().map(Fault::from));
    }

    /// True while a long poll is waiting, so false for a moment after each batch.
    fn listening(&self) -> bool {
        self.world().waiting_poll.is_some()
    }

    fn menu(&self) -> Vec<String> {
        self.world().menu.clone()
    }

    fn shown_after(&self, id: u64) -> Vec<Shown> {
        let shown = &self.world().shown;
        shown[shown.partition_point(|shown| shown.id <= id)..].to_vec()
    }

    fn previews(&self) -> Vec<String> {
        self.world().drafts.clone()
    }

    fn preview_showing(&self) -> bool {
        let world = self.world();
        world.drafts_until.values().any(|until| *until > world.clock.now())
    }

    fn reacted_to(&self) -> Vec<u64> {
        self.world().reacted_to.clone()
    }

    fn downloads(&self) -> usize {
        self.calls("file").len()
    }

    fn violations(&self) -> Vec<String> {
        self.world().violations.clone()
    }
}
