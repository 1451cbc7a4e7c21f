//! The words that channels and the pipeline share. Nothing here knows a platform's wire format.

mod access;
mod address;
mod arrival;
mod caller;
mod channel;
mod command;
mod event;
mod health;
mod ids;
mod intake;
mod reply;

pub use access::{Access, Enclosure, Engine, Trust};
pub use address::{Address, ChatId, MessageId, Platform, UserId};
pub use arrival::{Arrival, Attachment, AttachmentKind, Message, Said};
pub use caller::{Caller, Grants, Who};
pub use channel::{Channel, Chunk, DownloadError, Key, MenuEntry, Post, SendError, Upload};
pub use command::{Command, Takes};
pub use event::{Aside, Body, Call, Event, Heard, Hooked, Receipt, Sequel, Verdict};
pub use health::{Health, Problem};
pub use ids::{ChangeId, DumpId, EventId, QuestionId, ReplyId, RunId, SessionId, TaskId, TokenId};
pub use intake::{Admission, Intake, News, NotStored, Offer, Roster, ServedChat};
pub use reply::{Awaited, Button, File, Outcome, Reply};

/// The most bytes in a message that no platform has limited, and the refusal of more.
pub const LONGEST_TEXT: usize = 256 << 10;
pub const TOO_LONG: &str = "the text is longer than 256 KiB. Send it in parts";
