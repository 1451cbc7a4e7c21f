//! The words that channels and the pipeline share. Nothing here knows a platform's wire format.

mod address;
mod arrival;
mod channel;
mod event;
mod health;
mod ids;
mod intake;
mod reply;

pub use address::{Address, ChatId, MessageId, Platform, UserId};
pub use arrival::{Arrival, Attachment, AttachmentKind, Message, Said};
pub use channel::{Channel, Chunk, DownloadError, Key, MenuEntry, Post, SendError, Upload};
pub use event::{Body, Call, Caller, Event, Heard, Who};
pub use health::{Health, Problem};
pub use ids::{ChangeId, EventId, ReplyId, TaskId};
pub use intake::{Admission, Intake, News, NotStored, Offer, Roster, ServedChat};
pub use reply::{Awaited, Button, Outcome, Reply};
