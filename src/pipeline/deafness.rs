//! Tells the owner on one channel that another has stopped hearing, and again when it is back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use tokio::sync::watch;

use super::Pipeline;
use crate::actions::{self, Action, Notice};
use crate::chat::{Health, Platform};
use crate::config::Markdown;
use crate::say;

const LOOK_EVERY: Duration = Duration::from_mins(1);
/// Looks are counted, and not minutes, so that a machine that has just woken reports nothing.
const LOOKS_OF_PATIENCE: u32 = 10;

impl Pipeline {
    pub(super) async fn report_deafness(self: &Arc<Self>) {
        if self.world.channels.len() > 1 {
            join_all(self.world.channels.iter().map(|(platform, health)| self.watch(*platform, health)))
                .await;
        }
    }

    async fn watch(self: &Arc<Self>, platform: Platform, shared: &watch::Sender<Health>) {
        let (words, clock, mut deaf_looks) = (&self.world.wording, &self.world.clock, 0);
        loop {
            clock.sleep(LOOK_EVERY).await;
            let (health, now) = (shared.borrow().clone(), clock.now());
            // While nothing else is heard either, it is the network, and all will come back together.
            let stands_out = health.is_deaf(now) && self.hearing().next().is_some();
            deaf_looks = if stands_out { deaf_looks + 1 } else { 0 };
            let markdown = match (health.reported, health.is_deaf(now)) {
                (false, true) if deaf_looks >= LOOKS_OF_PATIENCE => {
                    say!(
                        words,
                        "channel-deaf",
                        state = Markdown(actions::explain_health(words, platform, &health, now))
                    )
                }
                (true, false) => say!(words, "channel-back", platform = platform.to_string()),
                _ => continue,
            };
            if self.tell_elsewhere(platform, markdown).await.unwrap_or_default() {
                shared.send_modify(|health| health.reported = !health.reported);
            }
        }
    }

    fn hearing(&self) -> impl Iterator<Item = Platform> {
        let channels = self.world.channels.iter();
        channels
            .filter(|(_, health)| !health.borrow().is_deaf(self.world.clock.now()))
            .map(|(platform, _)| *platform)
    }

    /// False if there is nowhere else.
    async fn tell_elsewhere(self: &Arc<Self>, about: Platform, markdown: String) -> Result<bool> {
        self.commit(move |pipeline, db| {
            let is_heard = |platform| platform != about && pipeline.hearing().any(|heard| heard == platform);
            let chats = pipeline.world.roster(db)?.chats;
            let Some(chat) = chats.iter().find(|chat| chat.direct && is_heard(chat.address.platform)) else {
                return Ok(false);
            };
            let key = format!("deaf:{about}:{}", pipeline.world.clock.now());
            pipeline.raise(db, key, &chat.address, Notice { markdown }.call()).map(|_| true)
        })
        .await
    }
}
