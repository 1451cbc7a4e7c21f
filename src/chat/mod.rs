//! The words that channels and the pipeline share. Nothing here knows a platform's wire format.

mod address;
mod arrival;
mod channel;
mod health;
mod intake;

pub use address::{Address, ChatId, MessageId, Platform, UserId};
pub use arrival::{Arrival, Attachment, AttachmentKind, Message, Said};
pub use channel::{Channel, Chunk, DownloadError, Key, MenuEntry, Post, SendError};
pub use health::{Health, Problem};
pub use intake::{Admission, Intake, News, NotStored, Offer, Roster, ServedChat};
