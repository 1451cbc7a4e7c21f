//! A platform as a person's phone sees it, so that one conversation test runs on every fake.

use biseo::chat::Platform;

pub const OWNER: u64 = 7001;
pub const STRANGER: u64 = 6660;
pub const PNG: &[u8] = include_bytes!("../fixtures/dot.png");

/// A chat with the bot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// The direct chat with this person.
    Direct(u64),
    /// A Telegram group, or a Discord server channel.
    Group,
    /// A topic or a thread inside `Group`.
    Thread,
}

#[derive(Debug, Clone)]
pub struct Draft {
    pub from: u64,
    pub place: Place,
    /// The text, or a file's caption.
    pub text: String,
    pub file: Option<Upload>,
    pub forwarded: bool,
    pub reply_to: Option<u64>,
}

#[derive(Debug, Clone)]
pub enum Upload {
    VoiceNote(Vec<u8>),
    /// Sent as a plain file, with no content type.
    File {
        name: String,
        bytes: Vec<u8>,
    },
    Photo(Vec<u8>),
}

impl Draft {
    /// From the owner, in their direct chat.
    pub fn text(text: &str) -> Self {
        let place = Place::Direct(OWNER);
        Self { from: OWNER, place, text: text.to_owned(), file: None, forwarded: false, reply_to: None }
    }

    pub fn file(file: Upload) -> Self {
        Self { file: Some(file), ..Self::text("") }
    }
}

/// A message of the bot's, as it stands after any edits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shown {
    pub id: u64,
    pub place: Place,
    /// What a reader sees: the markup applied, and so gone, and escapes resolved.
    pub text: String,
    /// What was sent.
    pub markup: String,
    /// Labels, row after row.
    pub buttons: Vec<String>,
    pub reply_to: Option<u64>,
    /// An attached file's name and bytes.
    pub file: Option<(String, Vec<u8>)>,
}

/// How the fake answers one try at sending a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SendFault {
    /// Takes it as usual.
    None,
    RateLimited {
        seconds: u32,
    },
    ServerError,
    /// Takes the message, and the answer never reaches the bot.
    AnswerLost,
    /// The person has blocked the bot.
    Blocked,
}

pub trait Phone: Send + Sync {
    fn platform(&self) -> Platform;
    /// The `api_url` to configure.
    fn api_url(&self) -> String;
    /// The one token that the fake accepts.
    fn token(&self) -> String;
    /// The keys of its section of the config.
    fn settings(&self, owners: &[u64]) -> String {
        format!("token = '{}'\napi_url = '{}'\nowners = {owners:?}", self.token(), self.api_url())
    }

    /// Sends a message, dated by the fake's clock, whether or not the bot is online. Returns its id.
    fn send(&self, draft: Draft) -> u64;
    /// Picks a command from the native menu. Panics if the bot has not registered it.
    fn command(&self, from: u64, place: Place, name: &str, argument: &str);
    /// Presses a button of one of the bot's messages. Panics if it has none with this label.
    fn press(&self, from: u64, message: u64, label: &str);

    /// Queues answers for the next tries at sending a message or a file, one each.
    fn fail_sends(&self, faults: &[SendFault]);

    /// Whether a bot is connected and would hear a message now.
    fn listening(&self) -> bool;
    /// The names in the native menu.
    fn menu(&self) -> Vec<String>;
    /// The bot's replies, oldest first. Neither a preview nor the echo of a native command is one.
    fn shown(&self) -> Vec<Shown> {
        self.shown_after(0)
    }
    /// Those with a higher id.
    fn shown_after(&self, id: u64) -> Vec<Shown>;
    /// Each text that a preview has shown, oldest first.
    fn previews(&self) -> Vec<String>;
    fn preview_showing(&self) -> bool;
    /// The messages that the bot has reacted to.
    fn reacted_to(&self) -> Vec<u64>;
    /// How many times the bot has fetched a file.
    fn downloads(&self) -> usize;
    /// Each way in which a request broke the platform's limits or its published specification.
    fn violations(&self) -> Vec<String>;
}
