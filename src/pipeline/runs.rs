//! Decides which runs go now: one at a time in a session, and background ones up to a cap that never counts the
//! chat. A chat's process stays warm between its turns.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rusqlite::Connection;
use tokio::task::{self, JoinSet};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::turn::Warm;
use super::{DISK_BACKOFF, Pipeline};
use crate::agents::runs::{self, Run};
use crate::agents::{Errand, Kind, sessions};
use crate::chat::{RunId, SessionId};
use crate::clock::Deadline;

const STAYS_WARM: Duration = Duration::from_secs(10 * 60);

struct Active {
    run: Run,
    stop: CancellationToken,
}

impl Pipeline {
    pub(super) async fn conduct_runs(self: &Arc<Self>) {
        let (mut changed, mut backoff) = (self.changed.subscribe(), DISK_BACKOFF);
        let (mut tasks, mut active) = (JoinSet::new(), HashMap::<task::Id, Active>::new());
        let mut warm = HashMap::<SessionId, (Warm, Deadline)>::new();
        loop {
            changed.mark_unchanged();
            let kept: Vec<SessionId> = warm.keys().copied().collect();
            let (open, cleared) = match self.read(|_, db| look(db, kept)).await {
                Ok(found) => found,
                Err(error) => {
                    self.wait_out(&error, &mut backoff).await;
                    continue;
                }
            };
            warm.retain(|session, _| !cleared.contains(session));
            // With no model, the only runs are those left from when there was one.
            if self.world.brain.is_none() && open.is_empty() && tasks.is_empty() {
                return;
            }
            let running: HashMap<RunId, CancellationToken> =
                active.values().map(|it| (it.run.id, it.stop.clone())).collect();
            let mut taken: HashSet<SessionId> = active.values().map(|it| it.run.session).collect();
            for run in open.into_iter().filter(|run| run.event >= self.first_event) {
                let is_next = taken.insert(run.session) && self.has_room(&run.errand, &active);
                match running.get(&run.id) {
                    Some(stop) if run.stopping => stop.cancel(),
                    None if is_next || run.stopping => {
                        let process =
                            is_next.then(|| warm.remove(&run.session)).flatten().map(|(process, _)| process);
                        let stop = CancellationToken::new();
                        let span = tracing::error_span!("run", correlation_id = %run.correlation_id());
                        let task = tasks.spawn(
                            Arc::clone(self).conduct(run.clone(), process, stop.clone()).instrument(span),
                        );
                        active.insert(task.id(), Active { run, stop });
                    }
                    _ => {}
                }
            }
            let cools_at = warm.values().map(|(_, until)| *until).min().unwrap_or(Deadline::NEVER);
            tokio::select! {
                _ = changed.changed() => {}
                () = self.world.clock.reach(cools_at), if !warm.is_empty() => {
                    for (_, (cold, _)) in warm.extract_if(|_, (_, until)| *until <= cools_at).collect::<Vec<_>>() {
                        cold.process.close().await;
                    }
                }
                Some(ended) = tasks.join_next_with_id() => {
                    let (task, process) = ended.unwrap_or_else(|panicked| (panicked.id(), None));
                    if let (Some(Active { run, .. }), Some(process)) = (active.remove(&task), process) {
                        warm.insert(run.session, (process, self.world.clock.deadline(STAYS_WARM)));
                    }
                }
            }
        }
    }

    /// Jobs may take half of the places, so that a delegation never waits behind them. Each depth has places of
    /// its own, since a parent may be waiting for its children, and so do guests.
    fn has_room(&self, errand: &Errand, active: &HashMap<task::Id, Active>) -> bool {
        let is_capped = |it: &Errand| it.kind.is_background() || it.access.guest;
        let Some(brain) = self.world.brain.as_ref().filter(|_| is_capped(errand)) else {
            return true;
        };
        let most = brain.limits.max_background.get() as usize;
        let peers = || {
            active.values().map(|it| &it.run.errand).filter(|it| is_capped(it) && it.depth == errand.depth)
        };
        peers().count() < most
            && (errand.kind != Kind::Job
                || peers().filter(|it| it.kind == Kind::Job).count() < most.div_ceil(2))
    }
}

/// The open runs, and those of the `warm` sessions that will have no more turns.
fn look(db: &Connection, warm: Vec<SessionId>) -> Result<(Vec<Run>, Vec<SessionId>)> {
    let (open, mut cleared) = (runs::open(db)?, Vec::new());
    for session in warm.into_iter().filter(|session| open.iter().all(|run| run.session != *session)) {
        cleared.extend(sessions::is_over(db, session)?.then_some(session));
    }
    Ok((open, cleared))
}
