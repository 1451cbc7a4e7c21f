//! A command or a web request has no channel, so it takes its own replies out of the outbox.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;
use tokio::sync::mpsc;

use super::{Pipeline, Response};
use crate::actions::{Action, Decide};
use crate::chat::{Address, EventId, Platform, Reply};
use crate::say;
use crate::store::{self, effects, inbox, outbox};

impl Pipeline {
    /// Collects an event's replies at `at` for as long as somebody listens, and leaves the rest to the owner's chat.
    pub(super) async fn see_through(
        self: &Arc<Self>,
        id: EventId,
        at: &Address,
        to_the_end: bool,
        responses: &mpsc::UnboundedSender<Response>,
    ) -> Result<Response> {
        let last = tokio::select! {
            last = self.collect(id, at, to_the_end, responses) => last,
            () = responses.closed() => Ok(Response::Done(Reply::default())),
        };
        let at = at.clone();
        self.commit(move |pipeline, db| {
            if let Some(home) = pipeline.world.reach(db)?.home() {
                let mut later =
                    outbox::pending_from(db, id, &at)?.into_iter().filter(|it| it.event != Some(id));
                later.try_for_each(|letter| outbox::readdress(db, letter.id, home))?;
            }
            pipeline.adopt(db, Some(id))
        })
        .await?;
        last
    }

    /// What a command is no longer there to collect goes to the owner's chat: one request's answers, or all.
    pub(super) fn adopt(&self, db: &Connection, root: Option<EventId>) -> Result<()> {
        self.world.reach(db)?.home().map_or(Ok(()), |home| inbox::redirect(db, root, Platform::Cli, home))
    }

    /// Takes the replies to an event, and to all that it leads to, out of the outbox as they come.
    async fn collect(
        self: &Arc<Self>,
        id: EventId,
        at: &Address,
        to_the_end: bool,
        responses: &mpsc::UnboundedSender<Response>,
    ) -> Result<Response> {
        let mut changed = self.changed.subscribe();
        loop {
            let at = at.clone();
            let take = move |_: &Self, db: &mut _| {
                store::jot(db, |db| {
                    let mut letters = outbox::pending_from(db, id, &at)?;
                    letters.retain(|letter| to_the_end || letter.event == Some(id));
                    letters.iter().try_for_each(|letter| outbox::sent(db, letter.id))?;
                    let own = inbox::course(db, id)?
                        .filter(|course| course.ended_at.is_some())
                        .map(|course| course.went_well);
                    let ended_well = if to_the_end { inbox::family_ended_well(db, id)? } else { own };
                    Ok((letters, ended_well, effects::pending_for(db, id)?))
                })
            };
            let (mut letters, ended_well, unwritten) = self.with_db(take).await?;
            letters.retain(|letter| !letter.reply.text.is_empty() || !letter.reply.files.is_empty());
            let last = ended_well.and_then(|_| letters.pop());
            for letter in letters {
                let asks = letter
                    .reply
                    .buttons
                    .iter()
                    .any(|button| !button.spent && button.call.action == Decide::NAME);
                let keys = super::delivery::keys(std::slice::from_ref(&letter)).concat();
                let _ = responses.send(if asks {
                    Response::Question(letter.reply, keys)
                } else {
                    Response::Meanwhile(letter.reply)
                });
            }
            let last = last.map(|letter| letter.reply).unwrap_or_default();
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
