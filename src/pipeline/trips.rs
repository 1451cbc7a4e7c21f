//! Makes an event's trip outside, and stores what was found.

use std::sync::Arc;

use super::Pipeline;
use crate::actions;
use crate::chat::{EventId, Sequel};
use crate::store::inbox;

impl Pipeline {
    pub(super) async fn make_trip(self: Arc<Self>, id: EventId, sequel: Sequel) {
        let sequel = Sequel { call: actions::make_trip(&self.world, sequel.call).await, ..sequel };
        self.insist(move |_, db| inbox::wait(db, id, &sequel).and_then(|()| inbox::wake(db, id))).await;
    }
}
