//! Makes an event's trip outside, and stores what was found.

use std::sync::Arc;

use super::Pipeline;
use crate::chat::{Event, Sequel};
use crate::hooks::stop_enforcer::MOST_ATTEMPTS;
use crate::store::inbox;
use crate::{actions, say};

impl Pipeline {
    pub(super) async fn make_trip(self: Arc<Self>, event: Event, sequel: Sequel) {
        let id = event.id;
        let Some(attempt) = self.count_attempt(id).await else { return };
        if attempt > MOST_ATTEMPTS {
            return self.give_up(&event, say!(self.world.wording, "gave-up")).await;
        }
        let sequel = Sequel { call: actions::make_trip(&self.world, sequel.call).await, ..sequel };
        self.insist(move |_, db| inbox::wait(db, id, &sequel).and_then(|()| inbox::wake(db, id))).await;
    }
}
