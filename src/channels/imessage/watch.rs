//! Follows Messages from a stored cursor, and starts imsg again whenever it fails.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::rpc::Rpc;
use super::service::Services;
use super::wire::Row;
use super::{IMessage, sent};
use crate::channels::Backoff;
use crate::chat::{Address, Arrival, Intake, News, Platform, Problem, UserId};
use crate::store::state;

const CURSOR: &str = "imessage:cursor";
const RESTARTS: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(60));
const PULSE: Duration = Duration::from_secs(60);
/// imsg takes a cursor of 0 to mean "from now".
const BEFORE_ALL: i64 = -1;
/// A message this much older than one already received is history that iCloud is filling in.
const OUT_OF_ORDER: TimeDelta = TimeDelta::days(7);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Cursor {
    /// The last row that has been dealt with.
    row: i64,
    /// Nothing dated earlier is news, whatever its row.
    floor: DateTime<Utc>,
}

struct Watch<'a> {
    channel: &'a IMessage,
    intake: &'a Intake,
    restarts: Backoff,
    /// The last child was given up over a message, so a new one that merely starts has solved nothing.
    is_stuck: bool,
    /// Rows up to this one have had their second look.
    doubted: i64,
}

/// Every problem here goes away once it is fixed, with no restart, so this never returns.
pub async fn listen(channel: &IMessage, intake: &Intake) -> Problem {
    let mut watch = Watch { channel, intake, restarts: RESTARTS, is_stuck: false, doubted: BEFORE_ALL };
    loop {
        let Err(problem) = watch.follow().await;
        let again = intake.clock.deadline(watch.restarts.failed());
        intake.report(Some(problem));
        intake.clock.reach(again).await;
    }
}

impl Watch<'_> {
    /// One child's life.
    async fn follow(&mut self) -> Result<!, Problem> {
        let (intake, mut sending) = (self.intake, self.channel.sending.subscribe());
        let (mut rpc, mut services) = (Rpc::start(&self.channel.program)?, Services::default());
        let mut cursor = self.resume(&mut rpc).await?;
        let params = json!({ "since_rowid": cursor.row, "attachments": true });
        rpc.call::<Value>("watch.subscribe", params, "subscription").await?;
        let mut pulse = intake.clock.deadline(PULSE);
        intake.heard();
        intake.connected_as("this Mac's Messages account".to_owned());
        loop {
            if !self.is_stuck {
                intake.report(sending.borrow_and_update().clone());
            }
            tokio::select! {
                row = rpc.next_row() => {
                    let row = row?;
                    intake.heard();
                    self.take(&row, &mut cursor, &mut rpc, &mut services).await?;
                }
                () = intake.clock.reach(pulse) => {
                    rpc.chats(1).await?;
                    pulse = intake.clock.deadline(PULSE);
                    intake.heard();
                    self.restarts.reset();
                }
                _ = sending.changed() => continue,
            }
            self.is_stuck = false;
        }
    }

    /// The first start begins after the newest message. So does one on another Mac, whose rows may all lie
    /// below the cursor.
    async fn resume(&self, rpc: &mut Rpc) -> Result<Cursor, Problem> {
        let newest = match rpc.chats(1).await?.first() {
            Some(chat) => rpc.history(chat, 1).await?.first().map(|row| row.id),
            None => Some(BEFORE_ALL),
        };
        let first = Cursor { row: newest.unwrap_or(BEFORE_ALL), floor: self.intake.clock.now() - PULSE };
        let resumed = self.channel.jot(move |db| {
            let stored = state::get(db, CURSOR)?.unwrap_or(first);
            let cursor = Cursor { row: stored.row.min(newest.unwrap_or(stored.row)), ..stored };
            state::set(db, CURSOR, &cursor).map(|()| cursor)
        });
        resumed.await
    }

    /// The cursor moves last, so a message that could not be stored comes again.
    async fn take(
        &mut self,
        row: &Row,
        cursor: &mut Cursor,
        rpc: &mut Rpc,
        services: &mut Services,
    ) -> Result<(), Problem> {
        self.is_stuck = true;
        let is_news = row.created_at >= cursor.floor && !row.content().is_empty();
        if is_news && !row.is_from_me && !row.is_group && !row.sender.is_empty() {
            match services.is_imessage(rpc, &self.channel.program, row).await? {
                Some(true) => self.offer(row).await?,
                // Messages writes a row a moment before it puts it in a chat.
                None if row.id > self.doubted => {
                    self.doubted = row.id;
                    return Err(Problem::Unreachable("a message is in no chat yet".into()));
                }
                _ => tracing::debug!("message {} is not known to be an iMessage, and is ignored", row.id),
            }
        }
        let floor = row.created_at.min(self.intake.clock.now()).checked_sub_signed(OUT_OF_ORDER);
        let floor = floor.filter(|floor| !row.is_from_me && *floor > cursor.floor);
        *cursor = Cursor { row: row.id, floor: floor.unwrap_or(cursor.floor) };
        let (cursor, row) = (*cursor, row.clone());
        let moved = self.channel.jot(move |db| {
            if is_news && row.is_from_me {
                sent::recognise(db, &row)?;
            }
            state::set(db, CURSOR, &cursor)
        });
        moved.await
    }

    async fn offer(&self, row: &Row) -> Result<(), Problem> {
        let row = row.clone();
        let arrival = self.channel.jot(move |db| {
            if sent::is_echo(db, &row)? {
                return Ok(None);
            }
            let sender = row.sender.to_ascii_lowercase();
            Ok(Some(Arrival {
                key: format!("imessage:{}", row.guid),
                address: Address::new(Platform::IMessage, &sender),
                direct: true,
                said: sent::understand(db, &sender, &row)?,
                sender: UserId::new(sender),
                sent_at: row.created_at,
            }))
        });
        let Some(arrival) = arrival.await? else { return Ok(()) };
        let offered = self.intake.offer(vec![News::Arrival(arrival)]).await;
        offered.map(drop).map_err(|error| Problem::CannotStore(error.0))
    }
}
