//! Runs the parts of listening side by side, and keeps the one report that they share.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{mpsc, watch};

use super::feed::Feed;
use super::gateway::{Gateway, Outlets};
use super::rest::Rest;
use super::{Discord, interactions, menu};
use crate::channels::Backoff;
use crate::chat::{Admission, Arrival, Intake, News, Platform, Problem, ServedChat};
use crate::store::Store;

pub const RETRY: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(60));

pub struct Listener<'a> {
    pub rest: &'a Rest,
    pub store: &'a Store,
    pub intake: Intake,
    problems: Mutex<BTreeMap<Concern, Problem>>,
}

/// What can go wrong independently, gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Storage,
    Link,
    History,
    Intent,
}

impl<'a> Listener<'a> {
    pub fn new(discord: &'a Discord, intake: Intake) -> Self {
        Self { rest: &discord.rest, store: &discord.store, intake, problems: Mutex::default() }
    }

    /// Dropping this future stops every part.
    pub async fn run(&self) -> Problem {
        let (feed, heard) = mpsc::unbounded_channel();
        let (interactions, asked) = mpsc::unbounded_channel();
        let (application, known) = watch::channel(None);
        let chores = async {
            tokio::join!(interactions::answer(self, asked), menu::publish(self, known));
            std::future::pending().await
        };
        tokio::select! {
            problem = Gateway::new(self, Outlets { feed, interactions, application }).run() => problem,
            problem = Feed::new(self).run(heard) => problem,
            problem = chores => problem,
        }
    }

    /// Sets or clears one concern's problem, and reports the gravest that remains.
    pub fn report(&self, concern: Concern, problem: Option<Problem>) {
        let mut problems = self.problems.lock().unwrap_or_else(PoisonError::into_inner);
        let before = match problem.clone() {
            Some(problem) => problems.insert(concern, problem),
            None => problems.remove(&concern),
        };
        if before != problem {
            self.intake.report(problems.values().next().cloned());
        }
    }

    /// Returns once the arrivals are on disk, however long that takes.
    pub async fn offer(&self, arrivals: Vec<Arrival>) -> Vec<Admission> {
        if arrivals.is_empty() {
            return Vec::new();
        }
        let mut backoff = RETRY;
        loop {
            match self.intake.offer(arrivals.iter().cloned().map(News::Arrival).collect()).await {
                Ok(admissions) => {
                    self.report(Concern::Storage, None);
                    return admissions;
                }
                Err(error) => {
                    let retry_at = self.intake.clock.deadline(backoff.failed());
                    self.report(Concern::Storage, Some(Problem::CannotStore(error.0)));
                    self.intake.clock.reach(retry_at).await;
                }
            }
        }
    }

    pub fn served_chats(&self) -> Vec<ServedChat> {
        let roster = self.intake.roster.borrow();
        roster.chats.iter().filter(|chat| chat.address.platform == Platform::Discord).cloned().collect()
    }
}
