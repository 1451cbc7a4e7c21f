//! Shows an unfinished answer as a draft, which fades by itself.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::IgnoredAny;
use teloxide::requests::Payload;
use teloxide::types::{ChatId, ParseMode, ThreadId, True};

use super::api::Failure;
use super::{Telegram, destination, number};
use crate::chat::{Address, Channel, MessageId};

/// Newer than teloxide.
#[derive(Serialize)]
struct SendMessageDraft {
    chat_id: ChatId,
    #[serde(skip_serializing_if = "Option::is_none")]
    message_thread_id: Option<ThreadId>,
    draft_id: i32,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    parse_mode: Option<ParseMode>,
}

impl Payload for SendMessageDraft {
    type Output = True;
    const NAME: &'static str = "sendMessageDraft";
}

/// When Telegram last told drafts to wait, and for how long. Pressing on could get real messages held too.
#[derive(Debug, Default)]
pub struct Pause(Mutex<Option<(Instant, Duration)>>);

impl Pause {
    fn is_on(&self) -> bool {
        let pause = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        pause.is_some_and(|(since, wait)| since.elapsed() < wait)
    }

    fn start(&self, wait: Duration) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), wait));
    }
}

/// Returns the draft's id if it was shown. Only private chats have drafts.
pub async fn show(
    telegram: &Telegram,
    at: &Address,
    earlier: Option<&MessageId>,
    markdown: &str,
) -> Option<MessageId> {
    let (chat_id, message_thread_id) = destination(at).ok()?;
    if !chat_id.is_user() || telegram.draft_pause.is_on() {
        return None;
    }
    let tail = telegram.split(markdown).pop()?;
    let draft_id =
        earlier.and_then(|id| number(id.as_str()).ok()).unwrap_or_else(|| rand::random_range(1..i32::MAX));
    let payload = |text: &str, parse_mode| SendMessageDraft {
        chat_id,
        message_thread_id,
        draft_id,
        text: text.to_owned(),
        parse_mode,
    };
    match telegram.write(&tail, payload).await {
        Ok(IgnoredAny) => return Some(MessageId::new(draft_id)),
        Err(Failure::RateLimited(wait)) => telegram.draft_pause.start(wait),
        Err(failure) => tracing::debug!("Telegram showed no draft: {failure}"),
    }
    None
}
