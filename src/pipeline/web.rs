//! The door of Mission Control and the HTTP gateway: look at things, hear of changes, and hand in an event.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use rusqlite::Connection;
use tokio::sync::{mpsc, watch};

use super::{Pipeline, Response};
use crate::actions::Context;
use crate::chat::{Address, Attachment, AttachmentKind, Body, Caller, EventId, Platform, Reply, Who};
use crate::hooks::prompt_enforcer;
use crate::store::inbox::{self, NewEvent};
use crate::store::{self, outbox};

pub struct Submission {
    pub caller: Caller,
    /// A second submission with the same key gets the first one's answer.
    pub key: String,
    pub body: Body,
    /// A recording that comes with a message.
    pub audio: Option<Vec<u8>>,
    /// Whether to wait for all that it leads to, and not only for its own reply.
    pub to_the_end: bool,
    pub patience: Duration,
}

pub enum Answer {
    Done(Reply),
    Failed(Reply),
    /// Patience ran out. The work goes on, and its reply goes to the owner's chat.
    Pending,
    /// The key was used before, for something else.
    KeyReused,
}

impl Pipeline {
    /// Marked whenever a page may have changed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Reads as the owner, off the async threads. It is no event, and wakes nothing.
    pub async fn view<T: Send + 'static>(
        self: &Arc<Self>,
        look: impl FnOnce(&mut Context<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let caller = Caller::new(Who::Shell, Address::local(Platform::Cli));
        self.with_db(move |pipeline, db| {
            store::jot(db, |db| look(&mut Context::new(db, &pipeline.world, &caller)))
        })
        .await
    }

    /// Goes on by itself if the caller hangs up, so that the reply still reaches the owner.
    pub async fn submit(self: &Arc<Self>, submission: Submission) -> Result<Answer> {
        let (at, to_the_end, patience) =
            (submission.caller.address.clone(), submission.to_the_end, submission.patience);
        let (pipeline, (responding, _listening)) = (Arc::clone(self), mpsc::unbounded_channel());
        let answering = tokio::spawn(async move {
            let Some(id) = pipeline.commit(move |pipeline, db| pipeline.take_in(db, submission)).await?
            else {
                return Ok(Answer::KeyReused);
            };
            let answer = match pipeline.see_through(id, &at, to_the_end, &responding).await? {
                Response::Failed(reply) if !reply.text.is_empty() => return Ok(Answer::Failed(reply)),
                Response::Failed(_) => Answer::Failed,
                _ => Answer::Done,
            };
            // Read from the outbox, since an earlier submission with this key may have collected it already.
            let mut letters = pipeline.read(move |_, db| outbox::of_family(db, id)).await?.into_iter();
            let last = letters
                .rfind(|letter| letter.shown_in() == letter.id && (to_the_end || letter.event == Some(id)));
            Ok(answer(last.map(|letter| letter.reply).unwrap_or_default()))
        });
        tokio::select! {
            answer = answering => answer?,
            () = self.world.clock.sleep(patience) => Ok(Answer::Pending),
        }
    }

    /// None if the key belongs to a different event.
    fn take_in(&self, db: &Connection, submission: Submission) -> Result<Option<EventId>> {
        let (Submission { caller, key, mut body, audio, .. }, now) = (submission, self.world.clock.now());
        let kept_at = prompt_enforcer::kept_at(&self.world.home, &key, 0);
        if let (Body::Message(message), Some(audio)) = (&mut body, &audio) {
            let (size, locator) = (Some(audio.len() as u64), kept_at.to_string_lossy().into_owned());
            message.attachments = vec![Attachment { kind: AttachmentKind::Voice, name: None, size, locator }];
        }
        if let Some(earlier) = inbox::with_key(db, &key)? {
            return Ok((earlier.body == body).then_some(earlier.id));
        }
        if let Some(audio) = audio {
            std::fs::create_dir_all(self.world.home.attachments())?;
            std::fs::write(&kept_at, audio)?;
            std::fs::File::open(&kept_at)?.sync_all()?;
        }
        let event = NewEvent { key, caller, sent_at: now, body, root: None };
        inbox::add(db, &event, now)?.context("its key was taken").map(Some)
    }
}
