//! Everything that the fake knows: chats, messages, files and the queue of updates.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use axum::body::Bytes;
use biseo::clock::Clock;
use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::Fault;
use crate::support::phone::{Place, Shown};

pub const BOT_NAME: &str = "biseo_test_bot";
/// The id of `Place::Thread`, and of the message that created it.
pub const TOPIC: u64 = 9;
const FIRST_ID: u64 = 100;

pub struct World {
    pub clock: Clock,
    changed: Arc<Notify>,
    pub bot: u64,
    pub group: i64,
    pub old_group: Option<i64>,
    pub webhook: bool,
    last_id: u64,
    pub next_update: i64,
    pub updates: VecDeque<(DateTime<Utc>, Value)>,
    /// Empty means every kind.
    pub allowed_updates: Vec<Value>,
    pub throttles: bool,
    /// Its offset, and when it came.
    pub last_poll: Option<(Option<i64>, DateTime<Utc>)>,
    pub newest_poll: u64,
    pub waiting_poll: Option<u64>,
    pub messages: HashMap<u64, Value>,
    pub files: HashMap<String, Bytes>,
    pub shown: Vec<Shown>,
    pub drafts: Vec<String>,
    /// When each chat's draft fades.
    pub drafts_until: HashMap<Place, DateTime<Utc>>,
    pub menu: Vec<String>,
    pub reacted_to: Vec<u64>,
    pub calls: Vec<(String, Value)>,
    pub faults: HashMap<String, VecDeque<Fault>>,
    /// For whichever method next sends a message or a file.
    pub send_faults: VecDeque<Fault>,
    pub violations: Vec<String>,
}

impl World {
    pub fn new(clock: Clock, changed: Arc<Notify>) -> Self {
        Self {
            clock,
            changed,
            bot: 5_000_000_001,
            group: -4_000_000_001,
            old_group: None,
            webhook: false,
            last_id: FIRST_ID,
            next_update: 800_000,
            updates: VecDeque::new(),
            allowed_updates: Vec::new(),
            throttles: false,
            last_poll: None,
            newest_poll: 0,
            waiting_poll: None,
            messages: HashMap::new(),
            files: HashMap::new(),
            shown: Vec::new(),
            drafts: Vec::new(),
            drafts_until: HashMap::new(),
            menu: Vec::new(),
            reacted_to: Vec::new(),
            calls: Vec::new(),
            faults: HashMap::new(),
            send_faults: VecDeque::new(),
            violations: Vec::new(),
        }
    }

    pub fn token(&self) -> String {
        format!("{}:loopback-only-secret", self.bot)
    }

    pub fn me(&self) -> Value {
        json!({ "id": self.bot, "is_bot": true, "first_name": "Biseo", "username": BOT_NAME })
    }

    pub fn replace_bot(&mut self) {
        let fresh = Self::new(self.clock.clone(), Arc::clone(&self.changed));
        let violations = std::mem::take(&mut self.violations);
        *self = Self {
            bot: self.bot + 1,
            next_update: 1,
            newest_poll: self.newest_poll + 1,
            violations,
            ..fresh
        };
        self.changed.notify_waiters();
    }

    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Makes a message, in which `fields` have the last word.
    pub fn message(&mut self, from: Value, place: Place, fields: Value) -> (u64, Value) {
        let id = self.next_id();
        let chat = match place {
            Place::Direct(id) => json!({ "id": id, "type": "private", "first_name": "Someone" }),
            _ => json!({ "id": self.group, "type": "supergroup", "title": "Home", "is_forum": true }),
        };
        let date = self.clock.now().timestamp();
        let mut message = json!({ "message_id": id, "from": from, "chat": chat, "date": date });
        if place == Place::Thread {
            let topic = json!({ "name": "Errands", "icon_color": 7_322_096 });
            let creation =
                json!({ "message_id": TOPIC, "chat": chat, "date": 1, "forum_topic_created": topic });
            let more =
                json!({ "message_thread_id": TOPIC, "is_topic_message": true, "reply_to_message": creation });
            message = merged(message, more);
        }
        message = merged(message, fields);
        // A quoted message never quotes another.
        let mut kept = message.clone();
        kept.as_object_mut().unwrap().remove("reply_to_message");
        self.messages.insert(id, kept);
        (id, message)
    }

    pub fn upload(&mut self, bytes: Vec<u8>, fields: Value) -> Value {
        let id = format!("file-{}", self.files.len());
        let file =
            json!({ "file_id": id, "file_unique_id": format!("unique-{id}"), "file_size": bytes.len() });
        self.files.insert(id, bytes.into());
        merged(file, fields)
    }

    pub fn push(&mut self, kind: &str, body: Value) {
        if self.allowed_updates.is_empty() || self.allowed_updates.contains(&json!(kind)) {
            self.push_unasked(kind, body);
        }
    }

    pub fn push_unasked(&mut self, kind: &str, body: Value) {
        self.updates.push_back((self.clock.now(), json!({ "update_id": self.next_update, kind: body })));
        self.next_update += 1;
        self.changed.notify_waiters();
    }
}

pub fn person(id: u64) -> Value {
    json!({ "id": id, "is_bot": false, "first_name": "Someone" })
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The buttons of a message or a request, row after row.
pub fn buttons(message: &Value) -> Vec<&Value> {
    items(&message["reply_markup"]["inline_keyboard"]).iter().flat_map(items).collect()
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}
