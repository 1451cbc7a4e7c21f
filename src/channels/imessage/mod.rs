//! iMessage, through two `imsg rpc` children: one listens and one sends, so that a send that waits for the
//! owner's consent holds up nothing that comes in. Only direct chats are served, and a chat's id is its person's.

mod choices;
mod rpc;
mod sent;
mod service;
mod watch;
mod wire;

use std::io;
use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use rusqlite::Connection;
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::sync::Mutex;

use super::markup::{self, Dialect};
use super::upload::Parcel;
use crate::chat::{
    Address, Attachment, Channel, Chunk, DownloadError, Intake, Key, MessageId, Platform, Post, Problem,
    SendError, Upload, UserId,
};
use crate::clock::Clock;
use crate::config::{Home, IMessageConfig, resolve};
use crate::store::{self, Store};
use rpc::{Failure, Program, Rpc};
use sent::Outgoing;
use wire::{Chat, OBJECT};

/// Longer than the two minutes for which macOS waits on its consent dialog.
const PATIENCE: Duration = Duration::from_secs(150);
/// Apple publishes no limit. This much is commonly said to go through.
const LARGEST_UPLOAD: u64 = 100 << 20;
/// How many chats, and messages in each, are searched for a send that is in doubt.
const LOOK_BACK: u32 = 50;

pub struct IMessage {
    program: Program,
    store: Store,
    clock: Clock,
    /// The child that sends, once there is one.
    sender: Mutex<Option<Rpc>>,
    /// What was wrong with the last send, for the listener to report.
    sending: tokio::sync::watch::Sender<Option<Problem>>,
}

/// Whether imsg runs and Messages can be read. It sends nothing, so it can't tell whether sending is allowed.
pub async fn check(home: &Home, config: &IMessageConfig) -> Result<(), Problem> {
    let program = Program { patience: Duration::from_secs(30), ..program(home, config) };
    if Rpc::start(&program)?.chats(1).await?.iter().any(Chat::is_mixed) {
        service::recorded(&program, "").await?;
    }
    Ok(())
}

fn program(home: &Home, config: &IMessageConfig) -> Program {
    let is_on_path = config.command.components().count() == 1;
    Program {
        command: if is_on_path { config.command.clone() } else { resolve(&config.command, home.root()) },
        database: config.database.as_ref().map(|path| resolve(path, home.root())),
        patience: PATIENCE,
    }
}

impl IMessage {
    /// Starts nothing.
    pub fn new(home: &Home, config: &IMessageConfig, store: Store, clock: Clock) -> Self {
        let (sender, sending) = Default::default();
        Self { program: program(home, config), store, clock, sender, sending }
    }

    /// How long imsg may take to answer before it is started again.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { program: Program { patience, ..self.program }, ..self }
    }

    /// A power cut may undo it, which at worst repeats a message.
    async fn jot<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let done = self.store.with(|db| store::jot(db, work)).await;
        done.map_err(|error| Problem::CannotStore(error.to_string()))
    }

    async fn record<T: Send + 'static>(
        &self,
        outgoing: &Outgoing,
        work: impl FnOnce(&Outgoing, &Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let outgoing = outgoing.clone();
        self.store.with(move |db| store::jot(db, |db| work(&outgoing, db))).await
    }

    async fn deliver(&self, outgoing: Outgoing, file: Option<&Path>) -> Result<MessageId, SendError> {
        let mut sender = self.sender.lock().await;
        // The child is put back only after a success, so one that failed or was cut off is killed.
        let running = sender.take().and_then(|mut rpc| rpc.is_running().then_some(rpc));
        let tried = async {
            let mut rpc = running.map_or_else(|| Rpc::start(&self.program), Ok)?;
            if !self.has_arrived(&mut rpc, &outgoing).await? {
                self.try_once(&mut rpc, &outgoing, file).await?;
            }
            anyhow::Ok(sender.replace(rpc))
        };
        let error = match tried.await {
            Ok(_) => {
                self.sending.send_if_modified(|problem| problem.take().is_some());
                return Ok(MessageId::new(outgoing.nonce));
            }
            Err(error) => error,
        };
        match error.downcast_ref() {
            Some(Failure::Invalid(_)) => return Err(SendError::Refused(error.to_string())),
            Some(failure) => _ = self.sending.send_replace(Some(failure.into())),
            None => {}
        }
        Err(SendError::Transient(error.to_string()))
    }

    /// imsg has no idempotency key, so before a second try the first is looked for in the chat.
    async fn has_arrived(&self, rpc: &mut Rpc, outgoing: &Outgoing) -> anyhow::Result<bool> {
        if self.record(outgoing, Outgoing::arrived).await?.is_none() {
            return Ok(false);
        }
        let mut rows = Vec::new();
        for chat in rpc.chats(LOOK_BACK).await? {
            if chat.identifier.eq_ignore_ascii_case(&outgoing.chat) {
                rows.extend(rpc.history(&chat, LOOK_BACK).await?);
            }
        }
        let looked = self.record(outgoing, move |outgoing, db| {
            rows.iter().filter(|row| row.is_from_me).try_for_each(|row| sent::recognise(db, row))?;
            outgoing.arrived(db)
        });
        Ok(looked.await? == Some(true))
    }

    async fn try_once(&self, rpc: &mut Rpc, outgoing: &Outgoing, file: Option<&Path>) -> anyhow::Result<()> {
        let now = self.clock.now();
        let text = self.record(outgoing, move |outgoing, db| outgoing.begin(db, now)).await?;
        // imsg's other transport sends to the chat, by whichever service that last used.
        let mut params = json!({ "to": outgoing.chat, "service": "imessage", "transport": "applescript" });
        match file {
            Some(file) => params["file"] = file.to_string_lossy().into(),
            None => params["text"] = text.into(),
        }
        match rpc.call::<Option<String>>("send", params, "guid").await {
            Ok(Some(guid)) => self.record(outgoing, move |outgoing, db| outgoing.taken_as(db, &guid)).await,
            Ok(None) => Ok(()),
            Err(lost @ Failure::Lost(_)) => Err(lost.into()),
            Err(failure) => self.record(outgoing, Outgoing::failed).await.and(Err(failure.into())),
        }
    }
}

#[async_trait]
impl Channel for IMessage {
    fn platform(&self) -> Platform {
        Platform::IMessage
    }

    async fn listen(&self, intake: Intake) -> Problem {
        watch::listen(self, &intake).await
    }

    async fn direct_chat(&self, user: &UserId) -> Result<Address, SendError> {
        Ok(Address::new(Platform::IMessage, user))
    }

    fn split(&self, markdown: &str) -> Vec<Chunk> {
        markup::split(markdown, Dialect::IMessage)
    }

    /// Every try is recorded first, which says more exactly than `maybe_sent_since` whether there was one before.
    async fn send(&self, post: &Post<'_>) -> Result<MessageId, SendError> {
        let (chat, nonce) = (post.to.chat.to_string(), post.nonce.to_owned());
        self.deliver(
            Outgoing { chat, nonce, content: post.chunk.plain.clone(), keys: post.keys.to_vec() },
            None,
        )
        .await
    }

    /// Spent choices stop working. The text can't change, and the refusal makes what was to be added a message of its own.
    async fn edit(
        &self,
        at: &Address,
        message: &MessageId,
        _: &Chunk,
        keys: &[Vec<Key>],
    ) -> Result<(), SendError> {
        let (chat, message, live) = (at.chat.clone(), message.clone(), keys.concat());
        let kept = self.store.write(move |db| sent::keep_choices(db, chat.as_str(), message.as_str(), &live));
        kept.await.map_err(|error| SendError::Transient(error.to_string()))?;
        Err(SendError::Refused("an iMessage can't be edited".to_owned()))
    }

    /// imsg names a file after its path, so it is given a copy under the name that the reader should see.
    async fn send_file(&self, upload: &Upload<'_>) -> Result<MessageId, SendError> {
        let parcel = Parcel::read(upload, LARGEST_UPLOAD).await?;
        let (chat, nonce) = (upload.to.chat.to_string(), upload.nonce.to_owned());
        let outgoing =
            Outgoing { chat, nonce, content: format!("{OBJECT}{}", parcel.name), keys: Vec::new() };
        let copied = parcel.copy().await;
        let (_folder, copy) =
            copied.map_err(|error| SendError::Refused(format!("{}: {error}", upload.name)))?;
        self.deliver(outgoing, Some(&copy)).await
    }

    /// The locator is a path on this Mac, where Messages may still be fetching the file.
    async fn download(
        &self,
        attachment: &Attachment,
        target: &Path,
        limit: u64,
    ) -> Result<(), DownloadError> {
        if attachment.locator.is_empty() {
            return Err(DownloadError::Gone("Messages has no file for it".to_owned()));
        }
        let not_yet =
            |error: io::Error| DownloadError::Transient(format!("Messages' copy: {}", error.kind()));
        let file = tokio::fs::File::open(&attachment.locator).await.map_err(not_yet)?;
        let mut copy = tokio::fs::File::create(target).await?;
        match tokio::io::copy(&mut file.take(limit.saturating_add(1)), &mut copy).await? {
            size if size > limit => Err(DownloadError::TooLarge { limit }),
            _ => Ok(copy.sync_all().await?),
        }
    }
}
