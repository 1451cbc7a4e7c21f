//! The CLI's door. A request is handled the same way whether a service is running or the command has the lock.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::{CODE_LASTS, Pairing, Pipeline};
use crate::actions::{self, Context, Door};
use crate::chat::{Address, Body, Call, Caller, Key, Message, Outcome, Platform, Reply, UserId, Who};
use crate::say;
use crate::store::inbox::{self, NewEvent};
use crate::store::{self, chats, outbox};

const ANNOUNCE_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    /// One message, through the whole pipeline.
    Ask {
        text: String,
        voice: Option<PathBuf>,
    },
    /// An action that changes something, as an event. It ends with all that it leads to.
    Do(Call),
    /// The same, but it ends with the first reply. Later ones go to the owner's chat.
    Start(Call),
    /// An action that changes nothing, and so needs no event.
    Look(Call),
    /// An action as if it were due at the home address. It ends when its reply has arrived there.
    Announce(Call),
    /// Lets the search index catch up, however long that takes.
    Index,
    /// The answer to a `Question`.
    Press(String),
    Pair,
    Unpair(UserId),
}

/// A request gets any number of the first two, and then one of the others.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    Meanwhile(Reply),
    /// The last key is the one that says no.
    Question(Reply, Vec<Key>),
    Done(Reply),
    Failed(Reply),
}

impl Pipeline {
    pub async fn request(self: &Arc<Self>, request: Request, responses: &mpsc::UnboundedSender<Response>) {
        let last = self.respond_to(request, responses).await.unwrap_or_else(|error| {
            Response::Failed(Reply::new(say!(self.world.wording, "failed", why = format!("{error:#}"))))
        });
        let _ = responses.send(last);
    }

    async fn respond_to(
        self: &Arc<Self>,
        request: Request,
        responses: &mpsc::UnboundedSender<Response>,
    ) -> Result<Response> {
        let (wording, now) = (&self.world.wording, self.world.clock.now());
        let caller = Caller::new(Who::Shell, Address::local(Platform::Cli));
        let to_the_end = !matches!(request, Request::Start(_));
        let body = match request {
            Request::Ask { text, voice } => Body::Message(Message::local(text, voice.as_deref())),
            Request::Do(call) | Request::Start(call) => Body::Call(call),
            Request::Press(data) => Body::Press(data),
            Request::Announce(call) => return self.announce(call).await,
            Request::Index => return self.catch_up_index().await.map(|()| Response::Done(Reply::default())),
            Request::Look(call) => {
                let look = move |pipeline: &Self, db: &mut _| {
                    store::jot(db, |db| {
                        actions::invoke(&mut Context::new(db, &pipeline.world, &caller), Door::Cli, &call)
                    })
                };
                return Ok(match self.with_db(look).await? {
                    Outcome::Done(reply) => Response::Done(reply),
                    Outcome::Failed(reply) => Response::Failed(reply),
                    Outcome::Silent(_) | Outcome::Later(_) => Response::Done(Reply::default()),
                });
            }
            Request::Pair if self.channels.iter().all(|channel| channel.platform().is_local()) => {
                return Ok(Response::Failed(Reply::new(say!(wording, "pair-needs-service"))));
            }
            Request::Pair => {
                let pairing = Pairing::new(now);
                let text =
                    say!(wording, "pair-code", code = &pairing.code, minutes = CODE_LASTS.num_minutes());
                let reply = Reply::new(text).with_data(serde_json::json!({ "code": pairing.code }));
                self.pairing.send_replace(Some(pairing));
                return Ok(Response::Done(reply));
            }
            Request::Unpair(user) => {
                let was_paired = self.commit(move |_, db| chats::unpair(db, &user)).await?;
                self.load_roster().await?;
                let reply = Reply::new(say!(wording, if was_paired { "unpaired" } else { "unpair-unknown" }));
                return Ok(if was_paired { Response::Done(reply) } else { Response::Failed(reply) });
            }
        };
        let event =
            NewEvent { key: format!("cli:{}", store::random_name()), caller, sent_at: now, body, root: None };
        let id = self.commit(move |_, db| inbox::add(db, &event, now)?.context("its key was taken")).await?;
        self.see_through(id, &Address::local(Platform::Cli), to_the_end, responses).await
    }

    async fn announce(self: &Arc<Self>, call: Call) -> Result<Response> {
        let raise = move |pipeline: &Self, db: &Connection| {
            let Some(home) = pipeline.world.reach(db)?.home().cloned() else { return Ok(None) };
            Ok(pipeline
                .raise(db, format!("cli:{}", store::random_name()), &home, call)?
                .zip(Some(home.platform)))
        };
        // The chat of an owner named in the config may not have been looked up yet.
        if !self.world.config.owners().is_empty() {
            let _ =
                timeout(ANNOUNCE_PATIENCE, self.roster.subscribe().wait_for(|it| !it.chats.is_empty())).await;
        }
        let wording = &self.world.wording;
        let Some((id, platform)) = self.commit(raise).await? else {
            return Ok(Response::Failed(Reply::new(say!(wording, "announce-nobody"))));
        };
        let reply = |message| Reply::new(say!(wording, message, platform = platform.to_string()));
        Ok(
            match timeout(ANNOUNCE_PATIENCE, self.until(move |db| outbox::arrived(db, id)))
                .await
                .ok()
                .transpose()?
            {
                Some(true) => Response::Done(reply("announce-sent")),
                Some(false) => Response::Failed(reply("announce-refused")),
                None => Response::Failed(reply("announce-waiting")),
            },
        )
    }
}
