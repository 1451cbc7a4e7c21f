//! Runs the owner's hooks, away from the database, and stores what they made of a message or an answer.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;

use super::Pipeline;
use crate::agents::{MAIN, sessions};
use crate::chat::{Event, Hooked, Reply};
use crate::hooks::owners::{self, About, Hook, Review, Round, Stage};
use crate::hooks::prompt_enforcer::Prompt;
use crate::hooks::stop_enforcer;
use crate::store::inbox::{self, Open};
use crate::store::{outbox, state};
use crate::{say, when};

impl Pipeline {
    /// Whether any of these has hooks to pass. Blocks.
    pub(super) fn has_hooks_for(&self, open: &[Open]) -> bool {
        open.iter().any(|open| owners::are_owed(&open.event))
            && owners::list(&self.world.home.hooks()).iter().any(|hook| hook.stage != Stage::Stop)
    }

    /// Leaves the event prepared.
    pub(super) async fn pass_hooks(self: Arc<Self>, event: Event) {
        let Some(message) = event.message() else { return };
        let _typing = self.show_progress(&event.caller.address);
        let mut round = self.round(&event).await;
        let prompt = Prompt::new(message, event.heard.as_ref());
        let hooked = round.before_routing(&self.hooks().await, &prompt.text).await;
        self.record(&event, round, Some(hooked)).await;
    }

    pub(super) async fn review(self: &Arc<Self>, event: &Event, answer: &str, again: bool) -> Review {
        let hooks = self.hooks().await;
        if hooks.iter().all(|hook| hook.stage != Stage::Stop) {
            return Review::default();
        }
        let mut round = self.round(event).await;
        let review = round.after_turn(&hooks, answer, again).await;
        self.record(event, round, None).await;
        review
    }

    async fn hooks(&self) -> Vec<Hook> {
        let folder = self.world.home.hooks();
        tokio::task::spawn_blocking(move || owners::list(&folder)).await.unwrap_or_default()
    }

    async fn round(self: &Arc<Self>, event: &Event) -> Round<'_> {
        let (world, address) = (&self.world, event.caller.address.clone());
        let platform = address.platform.to_string().to_lowercase();
        let transcript = self.read(move |pipeline, db| {
            let id = sessions::current(db, MAIN, &address)?.and_then(|session| session.transcript);
            Ok(id.zip(pipeline.world.brain.as_ref()).map(|(id, brain)| {
                let file = brain.install.transcript(&pipeline.world.home.workspace(MAIN), &id);
                (id.as_str().to_owned(), file.unwrap_or_default())
            }))
        });
        let (session_id, transcript_path) = transcript.await.ok().flatten().unwrap_or_default();
        let spoken = event.heard.as_ref().is_some_and(|heard| !heard.transcript.is_empty());
        let forwarded = event.message().is_some_and(|message| message.forwarded);
        let about = About { session_id, transcript_path, platform, spoken, forwarded, test: false };
        Round::new(&world.home, &world.clock, &world.wording, about)
    }

    async fn record(self: &Arc<Self>, event: &Event, round: Round<'_>, hooked: Option<Hooked>) {
        let (id, Round { steps, failures, notices, .. }) = (event.id, round);
        self.insist(move |pipeline, db| {
            let (Some(mut event), now) = (inbox::get(db, id)?, pipeline.world.clock.now()) else {
                return Ok(());
            };
            let mut lines = notices.clone();
            for (hook, why) in &failures {
                lines.extend(pipeline.is_news(db, hook)?.then(|| why.clone()));
            }
            lines.extend(
                (lines.len() > notices.len()).then(|| say!(pipeline.world.wording, "hook-failed-quietly")),
            );
            if !lines.is_empty() {
                let (reply, placement) =
                    (Reply::new(lines.join("\n")), stop_enforcer::placement(db, &event, now)?);
                outbox::add(db, Some(id), &event.caller.address, &reply, placement, now)?;
            }
            event.receipt.hooks.extend(steps.clone());
            inbox::keep_receipt(db, id, &event.receipt)?;
            hooked.as_ref().map_or(Ok(()), |hooked| inbox::hooked(db, id, hooked))
        })
        .await;
    }

    /// A failing hook is reported once a day, and again after each edit.
    fn is_news(&self, db: &Connection, hook: &Hook) -> Result<bool> {
        let today = when::owner_day(self.world.clock.now().with_timezone(&self.world.wording.zone));
        let (name, told) = (format!("hook-failed:{}", hook.name), (today, hook.version));
        let is_news = state::get(db, &name)? != Some(told);
        state::set(db, &name, &told).map(|()| is_news)
    }
}
