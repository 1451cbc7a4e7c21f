//! The door of the inbox. An owner's message is on disk before its channel hears back, as is a guest's;
//! anyone else's is dropped here, before anything is stored or downloaded.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use futures_util::future::join_all;
use rusqlite::Connection;
use tokio::sync::mpsc;

use super::{Pairing, Pipeline};
use crate::actions::{self, Action, Here, Notice, Visit, Welcome};
use crate::channels::Backoff;
use crate::chat::{
    Address, Admission, Arrival, Body, Call, Caller, EventId, MessageId, News, NotStored, Offer, Platform,
    Said, UserId, Who,
};
use crate::routing::{self, Typed};
use crate::say;
use crate::store::inbox::{self, NewEvent};
use crate::store::{self, chats};

/// A date further back than this is a wrong clock, not an old message.
const OLDEST_BELIEVED: TimeDelta = TimeDelta::days(90);

/// The messages that will take a while, and so get a reaction at once.
type Receipts = Vec<(Address, MessageId)>;

/// What a batch changes outside the database, once it has been stored.
#[derive(Default)]
struct Admitted {
    pairing: Option<Pairing>,
    paired: bool,
    receipts: Receipts,
}

impl Pipeline {
    pub(super) async fn admit_all(self: &Arc<Self>, mut offers: mpsc::Receiver<Offer>) {
        while let Some(Offer { news, answer }) = offers.recv().await {
            let admitted = self.with_db(move |pipeline, db| pipeline.admit(db, news)).await;
            self.changed.send_replace(());
            let admissions = admitted.map(|(admissions, receipts)| {
                for (address, message) in receipts {
                    if let Some(channel) = self.channel(address.platform).cloned() {
                        tokio::spawn(async move { channel.acknowledge(&address, &message).await });
                    }
                }
                admissions
            });
            let _ = answer.send(admissions.map_err(|error| NotStored(error.to_string())));
        }
    }

    /// Shows a new code if a running channel has no owner yet, and otherwise withdraws any.
    pub(super) fn offer_pairing_if_needed(&self) {
        let has_owner = |platform| self.roster.borrow().owners.iter().any(|(on, _)| *on == platform);
        let needed =
            self.world.channels.iter().any(|(platform, _)| !platform.is_local() && !has_owner(*platform));
        self.pairing.send_replace(needed.then(|| Pairing::new(self.world.clock.now())));
    }

    /// An owner named in the config gets routines before they have ever written.
    pub(super) async fn find_direct_chats(self: &Arc<Self>) {
        let find = async |(platform, owner): &(Platform, UserId)| {
            let mut backoff = Backoff::new(Duration::from_secs(2), Duration::from_secs(600));
            let address = loop {
                match self.channel(*platform)?.direct_chat(owner).await {
                    Ok(address) => break address,
                    Err(error) => tracing::debug!("no direct chat with {platform} user {owner} yet: {error}"),
                }
                self.world.clock.sleep(backoff.failed()).await;
            };
            let owner = owner.clone();
            self.insist(move |pipeline, db| {
                chats::serve(db, &address, &owner, true, pipeline.world.started_at)
            })
            .await;
            self.load_roster().await.ok()
        };
        join_all(self.world.config.owners().iter().map(find)).await;
    }

    /// Queues something that biseo itself has to do or say.
    pub(super) fn raise(
        &self,
        db: &Connection,
        key: String,
        address: &Address,
        call: Call,
    ) -> Result<Option<EventId>> {
        let (now, caller) = (self.world.clock.now(), Caller::new(Who::Biseo, address.clone()));
        inbox::add(db, &NewEvent { key, caller, sent_at: now, body: Body::Call(call), root: None }, now)
    }

    /// At the home address, if there is one yet.
    pub(super) fn raise_notice(&self, db: &Connection, key: String, markdown: String) -> Result<()> {
        let reach = self.world.reach(db)?;
        reach.home().map_or(Ok(()), |home| self.raise(db, key, home, Notice { markdown }.call()).map(drop))
    }

    fn admit(&self, db: &mut Connection, news: Vec<News>) -> Result<(Vec<Admission>, Receipts)> {
        let mut admitted = Admitted { pairing: self.pairing.borrow().clone(), ..Admitted::default() };
        let admissions = store::transact(db, |db| {
            news.into_iter().map(|news| self.admit_one(db, news, &mut admitted)).collect()
        })?;
        self.publish_roster(db)?;
        if admitted.paired {
            self.offer_pairing_if_needed();
        } else {
            // Wrong guesses are counted quietly, unless a new code has been made meanwhile.
            self.pairing.send_if_modified(|pairing| {
                if pairing.as_ref().map(|known| &known.code)
                    == admitted.pairing.as_ref().map(|used| &used.code)
                {
                    *pairing = admitted.pairing;
                }
                false
            });
        }
        Ok((admissions, admitted.receipts))
    }

    fn admit_one(&self, db: &Connection, news: News, admitted: &mut Admitted) -> Result<Admission> {
        let (now, wording) = (self.world.clock.now(), &self.world.wording);
        match news {
            News::Arrival(arrival) => return self.admit_arrival(db, arrival, now, admitted),
            News::Moved { from, to } => chats::moved(db, &from, &to)?,
            News::Gap { platform, since } => {
                let markdown =
                    say!(wording, "gap", platform = platform.to_string(), since = wording.moment(since, now));
                self.raise_notice(db, format!("gap:{platform}:{since}"), markdown)?;
            }
        }
        Ok(Admission::Stored)
    }

    fn admit_arrival(
        &self,
        db: &Connection,
        arrival: Arrival,
        now: DateTime<Utc>,
        admitted: &mut Admitted,
    ) -> Result<Admission> {
        let (roster, platform) = (self.world.roster(db)?, arrival.address.platform);
        let sent_at =
            Some(arrival.sent_at).filter(|at| (now - OLDEST_BELIEVED..=now).contains(at)).unwrap_or(now);
        let who = if platform.is_local() { Who::Shell } else { Who::Owner(arrival.sender.clone()) };
        let mut caller = Caller::new(who, arrival.address.clone());
        let is_owner = roster.owners.contains(&(platform, arrival.sender.clone()));
        if !is_owner && self.world.host_of(&arrival.address, &arrival.sender).is_some() {
            if let Said::Press(_) = arrival.said {
                return Ok(Admission::Ignored);
            }
            caller = Visit::caller(arrival.sender, arrival.address);
        } else if !platform.is_local() {
            if !is_owner {
                if admitted.pairing.take_if(|pairing| pairing.accepts(&arrival, now)).is_none() {
                    return Ok(Admission::Ignored);
                }
                admitted.paired = true;
                tracing::info!("paired with {platform} user {}", arrival.sender);
                chats::pair(db, platform, &arrival.sender)?;
                chats::serve(db, &arrival.address, &arrival.sender, true, sent_at)?;
                self.raise(db, arrival.key, &arrival.address, Welcome {}.call())?;
                return Ok(Admission::Stored);
            }
            if !roster.chats.iter().any(|chat| chat.address == arrival.address) {
                if !arrival.direct && !says_here(&arrival.said) {
                    return Ok(Admission::Ignored);
                }
                chats::serve(db, &arrival.address, &arrival.sender, arrival.direct, sent_at)?;
            }
        }
        let (receipt, body) = match arrival.said {
            Said::Message(message) => {
                (message.id.clone().filter(|_| !message.attachments.is_empty()), Body::Message(message))
            }
            Said::Press(data) => (None, Body::Press(data)),
        };
        let event = NewEvent { key: arrival.key, caller, sent_at, body, root: None };
        if inbox::add(db, &event, now)?.is_some() {
            admitted.receipts.extend(receipt.map(|message| (event.caller.address, message)));
        }
        Ok(Admission::Stored)
    }
}

fn says_here(said: &Said) -> bool {
    let Said::Message(message) = said else { return false };
    !message.forwarded
        && matches!(routing::command(&message.text, actions::commands()), Some(Typed::Known(command, "")) if command.is(Here::NAME))
}
