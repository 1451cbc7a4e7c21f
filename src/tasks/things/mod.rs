//! Keeps the tasks table and Things 3 in step: its database is read, and its URL scheme is written to.

mod database;
mod link;
mod plan;
mod todo;
mod url;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

pub use link::task_edits;

use crate::clock::Clock;
use crate::config::{Home, ThingsConfig, Wording, resolve, shorten};
use crate::store::Store;
use crate::{say, tasks};
use database::{Database, Snapshot};
use link::Link;
use plan::Plan;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trouble {
    /// With the reason.
    Unreadable(String),
    /// It was not read within the deadline.
    Slow,
    UrlsOff,
    /// This and the next have the to-do's title.
    Unconfirmed(String),
    Repeating(String),
}

impl Trouble {
    /// Markdown: what is wrong, and what to do.
    pub fn explain(&self, words: &Wording) -> String {
        match self {
            Self::Unreadable(why) => say!(words, "things-unreadable", why = why),
            Self::Slow => say!(words, "things-slow"),
            Self::UrlsOff => say!(words, "things-urls-off"),
            Self::Unconfirmed(title) => say!(words, "things-unconfirmed", title = &*shorten(title, 80)),
            Self::Repeating(title) => say!(words, "things-repeating", title = &*shorten(title, 80)),
        }
    }

    /// Whether changes made in Things may be missing from the tasks.
    pub fn is_stale(&self) -> bool {
        matches!(self, Self::Unreadable(_) | Self::Slow)
    }

    /// Whether one notice does for both.
    pub fn is_like(&self, other: &Self) -> bool {
        match self {
            Self::Repeating(_) => self == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

#[derive(Clone)]
pub struct Things {
    open: Arc<[String]>,
    zone: chrono_tz::Tz,
    clock: Clock,
    store: Store,
    /// Held from reading Things until the commit, so that an older reading never follows a newer one.
    database: Arc<Mutex<Database>>,
    writing: Arc<Mutex<()>>,
}

impl Things {
    pub fn new(config: &ThingsConfig, home: &Home, zone: chrono_tz::Tz, clock: Clock, store: Store) -> Self {
        let (open, database) = (config.open.clone().into(), Arc::new(Mutex::new(database(config, home))));
        Self { open, zone, clock, store, database, writing: Arc::default() }
    }

    /// Brings the tasks up to date with Things, within `deadline` in real time. Writes nothing to Things.
    pub async fn pull(&self, deadline: Duration) -> Option<Trouble> {
        match tokio::time::timeout(deadline, self.exchange(false)).await {
            Ok(plan) => plan.troubles.into_iter().next(),
            Err(_) => Some(Trouble::Slow),
        }
    }

    /// One round in both directions. A later one confirms its writes, and true means that it should come soon.
    pub async fn sync<F: Future<Output = Result<()>>>(
        &self,
        report: impl FnOnce(Vec<Trouble>) -> F,
    ) -> Result<bool> {
        let _in_order = self.writing.lock().await;
        let Plan { urls, troubles, busy, .. } = self.exchange(true).await;
        for url in &urls {
            if let Err(error) = url::open(&self.open, url).await {
                tracing::warn!("can't write to Things with the `things.open` command: {error:#}");
                break;
            }
        }
        report(troubles).await.map(|()| busy)
    }

    async fn exchange(&self, may_write: bool) -> Plan {
        let this = self.clone();
        // A task of its own, so that a caller who stops waiting doesn't release the lock halfway.
        let exchanged = tokio::spawn(async move {
            let mut database = this.database.lock_owned().await;
            let links = this.store.with(|db| link::all(db)).await?;
            let linked: Vec<String> = links.iter().filter_map(|link| link.todo.clone()).collect();
            let (read, _held) =
                tokio::task::spawn_blocking(move || (database.snapshot(&linked), database)).await?;
            let things = match read {
                Ok(things) => things,
                Err(why) => return Ok(troubled(Trouble::Unreadable(why.to_string()))),
            };
            let now = this.clock.now().with_timezone(&this.zone);
            this.store.write(move |db| settle(db, &links, &things, may_write, now)).await
        });
        exchanged.await.map_err(anyhow::Error::from).flatten().unwrap_or_else(|error| {
            tracing::error!("can't bring the tasks up to date with Things: {error:#}");
            troubled(Trouble::Slow)
        })
    }
}

fn database(config: &ThingsConfig, home: &Home) -> Database {
    Database::new(config.database.as_ref().map(|file| resolve(file, home.root())))
}

/// What would keep the two from staying in step. Blocks, and changes neither.
pub fn check(config: &ThingsConfig, home: &Home) -> Option<Trouble> {
    match database(config, home).snapshot(&[]) {
        Ok(things) => things.token.is_none().then_some(Trouble::UrlsOff),
        Err(why) => Some(Trouble::Unreadable(why.to_string())),
    }
}

fn troubled(trouble: Trouble) -> Plan {
    Plan { troubles: vec![trouble], ..Plan::default() }
}

/// Plans, and carries out biseo's side of the plan.
fn settle(
    db: &Connection,
    links: &[Link],
    things: &Snapshot,
    may_write: bool,
    now: chrono::DateTime<chrono_tz::Tz>,
) -> Result<Plan> {
    let mut known = tasks::open(db, now.timezone())?;
    for id in links.iter().filter_map(|link| link.task) {
        known.extend(tasks::get(db, id)?.filter(|task| task.state != tasks::State::Open));
    }
    let mut plan = plan::reconcile(known, links, things, may_write, now);
    plan.saved.iter().try_for_each(|task| tasks::save(db, task))?;
    plan.removed.iter().try_for_each(|task| tasks::remove(db, *task))?;
    plan.forgotten.iter().try_for_each(|name| link::forget(db, name))?;
    plan.links.iter().try_for_each(|link| link::save(db, link))?;
    for (task, link) in plan.imported.drain(..) {
        link::save(db, &Link { task: Some(tasks::add(db, task)?.id), ..link })?;
    }
    Ok(plan)
}
