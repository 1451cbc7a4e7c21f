//! The CLI's door. A request is handled the same way whether a service is running or the command has the lock.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use rand::distr::{Alphanumeric, SampleString};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::{CODE_LASTS, Pairing, Pipeline};
use crate::actions::{self, Context, Door};
use crate::chat::{Address, Body, Call, Caller, EventId, Message, Outcome, Platform, Reply, UserId, Who};
use crate::hooks::prompt_enforcer::must_listen;
use crate::say;
use crate::store::inbox::{self, NewEvent};
use crate::store::{self, chats, effects, outbox};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    /// One message, through the whole pipeline.
    Ask {
        text: String,
        voice: Option<PathBuf>,
    },
    /// An action that changes something, as an event.
    Do(Call),
    /// An action that changes nothing, and so needs no event.
    Look(Call),
    Pair,
    Unpair(UserId),
}

/// A request gets any number of `Meanwhile`s, and then one of the others.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    Meanwhile(Reply),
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
        let caller = Caller { who: Who::Shell, address: Address::local(Platform::Cli) };
        let body = match request {
            Request::Ask { text, voice } => Body::Message(Message::local(text, voice.as_deref())),
            Request::Do(call) => Body::Call(call),
            Request::Look(call) => {
                let look = move |pipeline: &Self, db: &mut _| {
                    store::jot(db, |db| {
                        actions::invoke(&mut Context::new(db, &pipeline.world, &caller), Door::Cli, &call)
                    })
                };
                return Ok(match self.with_db(look).await? {
                    Outcome::Done(reply) => Response::Done(reply),
                    Outcome::Failed(reply) => Response::Failed(reply),
                    Outcome::Silent(_) => Response::Done(Reply::default()),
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
        let key = format!("cli:{}", Alphanumeric.sample_string(&mut rand::rng(), 16));
        let event = NewEvent { key, caller, sent_at: now, body };
        let Some(id) = self.commit(move |_, db| inbox::add(db, &event, now)).await? else {
            bail!("its key was taken")
        };
        if self.channels.is_empty() {
            return Ok(tokio::try_join!(self.handle_alone(id), self.collect(id, responses))?.1);
        }
        self.collect(id, responses).await
    }

    /// With no service, a command runs its own event and leaves any others to the next one.
    async fn handle_alone(self: &Arc<Self>, id: EventId) -> Result<()> {
        while let Some(event) =
            self.read(move |_, db| Ok(inbox::open(db)?.into_iter().find(|event| event.id == id))).await?
        {
            if must_listen(&event) {
                self.listen_to(&event).await;
            } else {
                self.answer(event).await?;
            }
        }
        Ok(())
    }

    /// Takes an event's replies out of the outbox as they come.
    async fn collect(
        self: &Arc<Self>,
        id: EventId,
        responses: &mpsc::UnboundedSender<Response>,
    ) -> Result<Response> {
        let mut changed = self.changed.subscribe();
        loop {
            let take = move |_: &Self, db: &mut _| {
                store::jot(db, |db| {
                    let letters = outbox::pending_for(db, id)?;
                    letters.iter().try_for_each(|letter| outbox::sent(db, letter.id))?;
                    Ok((letters, inbox::ended_well(db, id)?, effects::pending_for(db, id)?))
                })
            };
            let (letters, ended_well, unwritten) = self.with_db(take).await?;
            let mut replies: Vec<Reply> = letters.into_iter().map(|letter| letter.reply).collect();
            let last = ended_well.and_then(|_| replies.pop()).unwrap_or_default();
            for reply in replies.into_iter().filter(|reply| !reply.text.is_empty()) {
                let _ = responses.send(Response::Meanwhile(reply));
            }
            match ended_well {
                Some(_) if unwritten => {
                    return Ok(Response::Failed(Reply::new(say!(self.world.wording, "write-held-up-cli"))));
                }
                Some(true) => return Ok(Response::Done(last)),
                Some(false) => return Ok(Response::Failed(last)),
                None => changed.changed().await?,
            }
        }
    }
}
