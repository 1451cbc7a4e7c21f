//! What Discord knows: its channels, their messages and the bot's session.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::SocketAddr;

use biseo::clock::Clock;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use super::gateway::Session;
use super::{Settings, Tally, items, number, text};
use crate::support::phone::{Draft, Place, SendFault, Upload};

pub const BOT: u64 = 9001;
pub const APPLICATION: u64 = 9002;
pub const SERVER: u64 = 2000;
/// The type of the message that answers a slash command.
pub const COMMAND_ECHO: u64 = 20;
pub const MESSAGE_CONTENT: u64 = 1 << 15;
pub const SILENT: u64 = 1 << 12;
const GROUP: u64 = 2001;
const THREAD: u64 = 2002;
const FIRST_DIRECT: u64 = 1_000_000;
const EPOCH: i64 = 1_420_070_400_000;

pub struct World {
    pub clock: Clock,
    pub address: SocketAddr,
    pub settings: Settings,
    pub tally: Tally,
    pub violations: Vec<String>,
    pub session: Option<Session>,
    pub login_times: Vec<DateTime<Utc>>,
    pub messages: BTreeMap<u64, (Place, Value)>,
    pub files: HashMap<u64, Vec<u8>>,
    pub previews: Vec<String>,
    pub commands: Vec<Value>,
    /// Each with whether it has been acknowledged.
    pub interactions: HashMap<u64, (Value, bool)>,
    pub nonces: HashMap<String, u64>,
    pub send_times: Vec<DateTime<Utc>>,
    pub send_faults: VecDeque<SendFault>,
    pub reacted_to: Vec<u64>,
    last_id: u64,
}

pub fn channel_id(place: Place) -> u64 {
    match place {
        Place::Direct(person) => FIRST_DIRECT + person,
        Place::Group => GROUP,
        Place::Thread => THREAD,
    }
}

pub fn place_of(channel: u64) -> Option<Place> {
    match channel {
        GROUP => Some(Place::Group),
        THREAD => Some(Place::Thread),
        _ => channel.checked_sub(FIRST_DIRECT).map(Place::Direct),
    }
}

pub fn user(id: u64) -> Value {
    let name = if id == BOT { "biseo".to_owned() } else { format!("person{id}") };
    json!({ "id": id.to_string(), "username": name, "discriminator": "0", "avatar": null, "bot": id == BOT })
}

/// The bot's silent messages are its previews, bar the echo of a command.
pub fn is_preview(message: &Value) -> bool {
    let silent = message["flags"].as_u64().is_some_and(|flags| flags & SILENT != 0);
    silent && number(&message["author"]["id"]) == Some(BOT) && message["type"] != COMMAND_ECHO
}

pub fn merge(object: &mut Value, fields: Value) {
    let Value::Object(fields) = fields else { panic!("{fields} is not an object") };
    object.as_object_mut().unwrap().extend(fields);
}

impl World {
    pub fn new(clock: Clock, address: SocketAddr) -> Self {
        Self {
            clock,
            address,
            settings: Settings::default(),
            tally: Tally::default(),
            violations: Vec::new(),
            session: None,
            login_times: Vec::new(),
            messages: BTreeMap::new(),
            files: HashMap::new(),
            previews: Vec::new(),
            commands: Vec::new(),
            interactions: HashMap::new(),
            nonces: HashMap::new(),
            send_times: Vec::new(),
            send_faults: VecDeque::new(),
            reacted_to: Vec::new(),
            last_id: 0,
        }
    }

    pub fn age_of(&self, id: u64) -> TimeDelta {
        TimeDelta::milliseconds(self.clock.now().timestamp_millis() - EPOCH - (id >> 22).cast_signed())
    }

    /// A person sends a message.
    pub fn say(&mut self, draft: Draft, alterations: Value) -> u64 {
        let channel = channel_id(draft.place).to_string();
        let mentioned = ["<@", "<@!"].iter().any(|start| draft.text.contains(&format!("{start}{BOT}>")));
        let flags = if matches!(draft.file, Some(Upload::VoiceNote(_))) { 1 << 13 } else { 0 };
        let files: Vec<_> = draft.file.into_iter().map(|file| self.upload(file)).collect();
        let mentions = if mentioned { vec![user(BOT)] } else { vec![] };
        let mut fields =
            json!({ "content": draft.text, "attachments": files, "flags": flags, "mentions": mentions });
        if draft.forwarded {
            merge(&mut fields, json!({ "type": 0, "timestamp": self.clock.now(), "embeds": [] }));
            let reference = json!({ "type": 1, "channel_id": "1", "message_id": "1" });
            let snapshots = json!([{ "message": fields }]);
            fields =
                json!({ "flags": 1 << 14, "message_reference": reference, "message_snapshots": snapshots });
        } else if let Some(target) = draft.reply_to {
            let reference = json!({ "type": 0, "channel_id": channel, "message_id": target.to_string() });
            let quoted = self.messages.get(&target).map(|(_, message)| message);
            let reply = json!({ "type": 19, "message_reference": reference, "referenced_message": quoted });
            merge(&mut fields, reply);
            // A reply pings the author of what it answers.
            if let Some(quoted) = quoted {
                fields["mentions"].as_array_mut().unwrap().push(quoted["author"].clone());
            }
        }
        merge(&mut fields, alterations);
        self.publish(draft.from, draft.place, fields)
    }

    /// Adds a message to a channel, and tells the bot, even of its own.
    pub fn publish(&mut self, author: u64, place: Place, fields: Value) -> u64 {
        let id = self.next_id();
        let mut message = json!({
            "id": id.to_string(), "channel_id": channel_id(place).to_string(), "author": user(author), "type": 0,
            "content": "", "timestamp": self.clock.now(), "edited_timestamp": null, "tts": false, "pinned": false,
            "mention_everyone": false, "mentions": [], "mention_roles": [], "attachments": [], "embeds": [],
            "components": [], "flags": 0,
        });
        merge(&mut message, fields);
        self.messages.insert(id, (place, message));
        let intents = self.session.as_ref().map_or(0, |session| session.intents);
        let direct = matches!(place, Place::Direct(_));
        if intents & if direct { 1 << 12 } else { 1 << 9 } != 0 {
            let mut event = self.view(id, intents & MESSAGE_CONTENT != 0);
            if !direct {
                event["guild_id"] = json!(SERVER.to_string());
            }
            self.dispatch("MESSAGE_CREATE", event);
        }
        id
    }

    /// A message as the bot gets it: with freshly signed addresses, and empty if it may not read it.
    pub fn view(&self, id: u64, reads_content: bool) -> Value {
        let (place, mut message) = self.messages[&id].clone();
        let is_bot = |user: &Value| number(&user["id"]) == Some(BOT);
        let exempt = matches!(place, Place::Direct(_))
            || is_bot(&message["author"])
            || items(&message["mentions"]).iter().any(is_bot);
        for body in ["", "/message_snapshots/0/message"] {
            let Some(body) = message.pointer_mut(body) else { continue };
            if !reads_content && !exempt {
                merge(body, json!({ "content": "", "attachments": [], "embeds": [], "components": [] }));
            }
            for file in body["attachments"].as_array_mut().unwrap() {
                let expiry = (self.clock.now() + TimeDelta::days(1)).timestamp();
                let (address, id) = (self.address, text(&file["id"]));
                let url = format!("http://{address}/attachments/{id}?ex={expiry:x}&hm={id}-{expiry:x}");
                merge(file, json!({ "url": url, "proxy_url": url }));
            }
        }
        message
    }

    /// A person picks a command or presses a button.
    pub fn interact(&mut self, from: u64, place: Place, fields: Value) {
        let id = self.next_id();
        let mut interaction = json!({
            "id": id.to_string(), "application_id": APPLICATION.to_string(), "token": format!("interaction-{id}"),
            "channel_id": channel_id(place).to_string(), "version": 1, "locale": "en-US", "entitlements": [],
            "attachment_size_limit": 10 << 20,
        });
        merge(&mut interaction, fields);
        let member = json!({
            "user": user(from), "roles": [], "joined_at": self.clock.now(), "deaf": false, "mute": false, "flags": 0,
        });
        let caller = match place {
            Place::Direct(_) => json!({ "context": 1, "user": user(from) }),
            _ => json!({ "context": 0, "guild_id": SERVER.to_string(), "member": member }),
        };
        merge(&mut interaction, caller);
        merge(&mut interaction, self.settings.interaction_fields.clone().into());
        self.interactions.insert(id, (interaction.clone(), false));
        self.dispatch("INTERACTION_CREATE", interaction);
    }

    pub fn upload(&mut self, file: Upload) -> Value {
        let (bytes, mut attachment) = match file {
            Upload::VoiceNote(bytes) => (
                bytes,
                json!({
                    "filename": "voice-message.ogg", "content_type": "audio/ogg", "duration_secs": 1.0,
                    "waveform": "AAAA",
                }),
            ),
            Upload::File { name, bytes } => (bytes, json!({ "filename": name })),
            Upload::Photo(bytes) => (
                bytes,
                json!({ "filename": "photo.jpg", "content_type": "image/jpeg", "width": 8, "height": 8 }),
            ),
        };
        let id = self.next_id();
        merge(&mut attachment, json!({ "id": id.to_string(), "size": bytes.len() }));
        self.files.insert(id, bytes);
        attachment
    }

    fn next_id(&mut self) -> u64 {
        let dated = (self.clock.now().timestamp_millis() - EPOCH).cast_unsigned() << 22;
        self.last_id = dated.max(self.last_id + 1);
        self.last_id
    }
}
