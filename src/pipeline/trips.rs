//! Makes an event's trip outside, and stores what was found.

use std::sync::Arc;

use super::Pipeline;
use crate::chat::{Event, Sequel};
use crate::hooks::stop_enforcer::{self, MOST_ATTEMPTS};
use crate::store::{self, inbox};
use crate::{actions, say};

impl Pipeline {
    pub(super) async fn make_trip(self: Arc<Self>, event: Event, sequel: Sequel) {
        let id = event.id;
        if let Ok(Some(attempt)) =
            self.with_db(move |_, db| store::jot(db, |db| inbox::attempt(db, id))).await
            && attempt > MOST_ATTEMPTS
        {
            let outcome =
                actions::retryable(&self.world.wording, &event, say!(self.world.wording, "gave-up"));
            let now = self.world.clock.now();
            return self
                .insist(move |_, db| stop_enforcer::settle(db, &event, outcome.clone(), None, now))
                .await;
        }
        let sequel = Sequel { call: actions::make_trip(&self.world, sequel.call).await, ..sequel };
        self.insist(move |_, db| inbox::wait(db, id, &sequel).and_then(|()| inbox::wake(db, id))).await;
    }
}
