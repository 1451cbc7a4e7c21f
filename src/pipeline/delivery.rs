//! Empties the outbox. Each chat has its own lane, in order, so that one that is slow or down holds up no other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{DISK_BACKOFF, Pipeline};
use crate::channels::Backoff;
use crate::chat::{Address, Channel, File, Key, Post, Reply, ReplyId, SendError, Upload};
use crate::config::{Markdown, shorten};
use crate::say;
use crate::store::chats;
use crate::store::outbox::{self, Letter, Placement};

/// A reply older than this is no longer worth its own message.
const GOES_STALE: TimeDelta = TimeDelta::hours(24);
const SEND_BACKOFF: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(60));
/// At shutdown, how long a send that is on the wire may take to be confirmed.
const LAST_WORD: Duration = Duration::from_secs(3);
const KEYS_IN_A_ROW: usize = 3;
const MOST_ROWS: usize = 5;

impl Pipeline {
    pub(super) async fn deliver(self: &Arc<Self>, stop: &CancellationToken) {
        let (mut changed, mut backoff) = (self.changed.subscribe(), DISK_BACKOFF);
        let (mut lanes, mut busy) = (JoinSet::new(), HashMap::new());
        while !stop.is_cancelled() {
            changed.mark_unchanged();
            let waiting = match self.read(|_, db| outbox::pending_addresses(db)).await {
                Ok(waiting) => waiting,
                Err(error) => {
                    stop.run_until_cancelled(self.wait_out(&error, &mut backoff)).await;
                    continue;
                }
            };
            for address in waiting {
                let Some(channel) = self.channel(address.platform).cloned() else { continue };
                if !busy.values().any(|taken| *taken == address) {
                    let lane =
                        Lane { pipeline: Arc::clone(self), channel, to: address.clone(), in_doubt: None };
                    busy.insert(lanes.spawn(lane.drain(stop.clone())).id(), address);
                }
            }
            tokio::select! {
                _ = stop.cancelled() => {}
                _ = changed.changed() => {}
                Some(ended) = lanes.join_next_with_id() => {
                    busy.remove(&ended.map_or_else(|panicked| panicked.id(), |(id, ())| id));
                }
            }
        }
        let _ = tokio::time::timeout(LAST_WORD, async { while lanes.join_next().await.is_some() {} }).await;
    }
}

struct Lane {
    pipeline: Arc<Pipeline>,
    channel: Arc<dyn Channel>,
    to: Address,
    /// The chunk whose last try may have arrived unconfirmed.
    in_doubt: Option<(ReplyId, u32)>,
}

impl Lane {
    async fn drain(mut self, stop: CancellationToken) {
        let mut backoff = SEND_BACKOFF;
        while !stop.is_cancelled() {
            let wait = match self.step().await {
                Ok(false) => return,
                Ok(true) => {
                    backoff.reset();
                    continue;
                }
                Err(error) => match error.downcast_ref() {
                    Some(SendError::RateLimited(wait)) => *wait,
                    _ => {
                        tracing::warn!("a reply on {} is waiting: {error:#}", self.to.platform);
                        backoff.failed()
                    }
                },
            };
            stop.run_until_cancelled(self.pipeline.world.clock.sleep(wait)).await;
        }
    }

    /// Moves the oldest reply on. False if there is none.
    async fn step(&mut self) -> Result<bool> {
        let to = self.to.clone();
        let Some(letter) = self.pipeline.read(move |_, db| outbox::next(db, &to)).await? else {
            return Ok(false);
        };
        let (id, to) = (letter.id, self.to.clone());
        let tried = match letter.placement {
            _ if self.pipeline.world.clock.now() - letter.created_at > GOES_STALE => {
                return self.lapse().await.map(|()| true);
            }
            Placement::Amending(earlier) => self.amend(earlier, &letter).await?,
            _ => self.send(&letter).await,
        };
        match tried {
            Ok(()) => {}
            Err(SendError::Moved(new)) if new.chat != to.chat => {
                self.pipeline.commit(move |_, db| chats::moved(db, &to, &new)).await?;
                self.pipeline.load_roster().await?;
            }
            Err(SendError::Refused(why)) => {
                tracing::warn!("{} refused a reply: {why}", to.platform);
                // What a group won't take still reaches the owner.
                self.pipeline
                    .commit(move |pipeline, db| {
                        let is_direct = pipeline
                            .world
                            .roster(db)?
                            .chats
                            .iter()
                            .any(|chat| chat.direct && chat.address == to);
                        match pipeline
                            .world
                            .reach(db)?
                            .first_direct()
                            .filter(|direct| !is_direct && **direct != to)
                        {
                            Some(direct) => outbox::readdress(db, id, direct),
                            None => outbox::refused(db, id),
                        }
                    })
                    .await?;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(true)
    }

    /// Goes on from the first chunk or file that is not known to have arrived.
    async fn send(&mut self, letter: &Letter) -> Result<(), SendError> {
        let (id, chunks, files) = (letter.id, self.channel.split(&letter.reply.text), &letter.reply.files);
        let (keys, parts) = (keys(std::slice::from_ref(letter)), (chunks.len() + files.len()) as u32);
        if letter.chunks_sent >= parts {
            self.pipeline.insist(move |_, db| outbox::sent(db, id)).await;
        }
        for number in letter.chunks_sent..parts {
            let from_an_earlier_run =
                letter.created_at < self.pipeline.world.started_at && number == letter.chunks_sent;
            let in_doubt = self.in_doubt.replace((id, number)) == Some((id, number)) || from_an_earlier_run;
            let (nonce, index) = (&format!("{}-{number}", letter.token), number as usize);
            let post = |chunk| Post {
                to: &self.to,
                chunk,
                keys: if index + 1 == chunks.len() { &keys } else { &[] },
                reply_to: match &letter.placement {
                    Placement::InReplyTo(message) if number == 0 => Some(message),
                    _ => None,
                },
                nonce,
                maybe_sent_since: in_doubt.then_some(letter.created_at),
            };
            let message = match index.checked_sub(chunks.len()).map(|index| &files[index]) {
                None => self.channel.send(&post(&chunks[index])).await?,
                Some(File { name, path }) => {
                    match self.channel.send_file(&Upload { to: &self.to, path, name, nonce }).await {
                        Err(SendError::Refused(why)) => {
                            let path = path.display().to_string();
                            let told = self.channel.split(&say!(
                                self.pipeline.world.wording,
                                "file-refused",
                                path = path,
                                why = &why
                            ));
                            self.channel.send(&post(told.first().ok_or(SendError::Refused(why))?)).await?
                        }
                        sent => sent?,
                    }
                }
            };
            self.pipeline
                .insist(move |_, db| {
                    outbox::chunk_sent(db, id, number, &message)?;
                    if number + 1 == parts { outbox::sent(db, id) } else { Ok(()) }
                })
                .await;
        }
        Ok(())
    }

    /// Edits the earlier reply's last message. What can't be added there becomes a message of its own.
    async fn amend(&self, earlier: ReplyId, letter: &Letter) -> Result<Result<(), SendError>> {
        let (id, to) = (letter.id, self.to.clone());
        let shown = self.pipeline.read(move |_, db| outbox::with_amendments(db, earlier, id)).await?;
        let texts: Vec<&str> =
            shown.iter().map(|part| part.reply.text.as_str()).filter(|text| !text.is_empty()).collect();
        let before = self.channel.split(texts.first().copied().unwrap_or_default());
        let after = self.channel.split(&texts.join("\n\n"));
        let last = before.len().saturating_sub(1) as u32;
        let message = self.pipeline.read(move |_, db| outbox::message_of(db, earlier, last)).await?;
        let edited = match (message, before.split_last(), after.split_last()) {
            (Some(message), Some((_, earlier)), Some((last, still)))
                if earlier == still && letter.reply.files.is_empty() =>
            {
                match self.channel.edit(&to, &message, last, &keys(&shown)).await {
                    Ok(()) => true,
                    Err(SendError::Refused(_) | SendError::Moved(_)) => false,
                    Err(error) => return Ok(Err(error)),
                }
            }
            _ => false,
        };
        let is_done = edited || letter.reply.text.is_empty();
        self.pipeline
            .insist(move |_, db| if is_done { outbox::sent(db, id) } else { outbox::readdress(db, id, &to) })
            .await;
        Ok(Ok(()))
    }

    /// Replaces all that has gone stale with one notice.
    async fn lapse(&self) -> Result<()> {
        let to = self.to.clone();
        self.pipeline
            .commit(move |pipeline, db| {
                let (wording, now) = (&pipeline.world.wording, pipeline.world.clock.now());
                let mut lapsed = outbox::lapse(db, &to, now - GOES_STALE)?;
                lapsed.retain(|letter| !letter.reply.text.is_empty());
                let Some(oldest) = lapsed.first() else { return Ok(()) };
                let mut lines = vec![say!(
                    wording,
                    "lapsed",
                    count = lapsed.len(),
                    since = wording.moment(oldest.created_at, now)
                )];
                lines.extend(lapsed.iter().rev().take(5).rev().map(|letter| {
                    let opening = shorten(letter.reply.text.lines().next().unwrap_or_default(), 160);
                    say!(wording, "lapsed-line", opening = Markdown(opening.into_owned()))
                }));
                outbox::add(db, None, &to, &Reply::new(lines.join("\n")), Placement::Alone, now)
            })
            .await
    }
}

/// The buttons that are still live, in rows.
pub(super) fn keys(shown: &[Letter]) -> Vec<Vec<Key>> {
    let mut rows = Vec::new();
    for letter in shown {
        let live = letter.reply.buttons.iter().enumerate().filter(|(_, button)| !button.spent);
        let keys: Vec<Key> = live
            .map(|(index, button)| Key { label: button.label.clone(), data: letter.key_data(index) })
            .collect();
        rows.extend(keys.chunks(KEYS_IN_A_ROW).map(<[Key]>::to_vec));
    }
    rows.truncate(MOST_ROWS);
    rows
}
