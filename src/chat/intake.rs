//! A channel's end of the pipeline.

use chrono::{DateTime, Utc};
use tokio::sync::{mpsc, oneshot, watch};

use super::{Address, Arrival, Health, MenuEntry, Platform, Problem, UserId};
use crate::clock::Clock;

#[derive(Debug, Clone)]
pub struct Intake {
    pub offers: mpsc::Sender<Offer>,
    pub roster: watch::Receiver<Roster>,
    /// The most wanted commands come first, since a platform lists only so many.
    pub menu: watch::Receiver<Vec<MenuEntry>>,
    pub health: watch::Sender<Health>,
    pub clock: Clock,
}

/// A batch on its way to disk. It is stored whole or not at all.
#[derive(Debug)]
pub struct Offer {
    pub news: Vec<News>,
    pub answer: oneshot::Sender<Result<Vec<Admission>, NotStored>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum News {
    Arrival(Arrival),
    /// A chat has a new id, as when a Telegram group becomes a supergroup. Its topics move with it.
    Moved {
        from: Address,
        to: Address,
    },
    /// The platform was not heard for longer than it keeps messages, so some may be gone.
    Gap {
        platform: Platform,
        since: DateTime<Utc>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    /// On disk, now or from an earlier copy.
    Stored,
    /// From a stranger, or in a chat that is not served. Nothing was kept, and nothing may be sent back.
    Ignored,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NotStored(pub String);

/// Whom biseo listens to, and where.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Roster {
    pub owners: Vec<(Platform, UserId)>,
    /// The owners' direct chats as far as they are known, and wherever an owner has said `/here`.
    pub chats: Vec<ServedChat>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ServedChat {
    pub address: Address,
    pub direct: bool,
    /// Nothing older than this was meant for biseo.
    pub since: DateTime<Utc>,
}

impl Intake {
    /// Returns once the batch is on disk, with one admission per item. Only then may the platform be told
    /// that we have it; on an error, the channel waits and offers the batch again.
    pub async fn offer(&self, news: Vec<News>) -> Result<Vec<Admission>, NotStored> {
        let closed = || NotStored("biseo is shutting down".to_owned());
        let (answer, answered) = oneshot::channel();
        self.offers.send(Offer { news, answer }).await.map_err(|_| closed())?;
        answered.await.map_err(|_| closed())?
    }

    pub fn connected_as(&self, bot: String) {
        self.health.send_modify(|health| health.bot = Some(bot));
    }

    /// Notes a sign of life from the platform.
    pub fn heard(&self) {
        self.health.send_modify(|health| health.last_heard = Some(self.clock.now()));
    }

    /// Sets or clears what is wrong.
    pub fn report(&self, problem: Option<Problem>) {
        self.health.send_modify(|health| health.problem = problem);
    }
}
