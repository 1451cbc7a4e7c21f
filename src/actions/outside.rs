//! Fetches what a routine needs from outside, side by side and within one deadline.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::trip::Trip;
use super::{Action, Context, Door, World, invoke};
use crate::chat::{Call, Outcome};
use crate::routines::{Outside, events};
use crate::say;
use crate::store::state;

/// With every source hanging, a routine is this late.
const DEADLINE: Duration = Duration::from_secs(4);
/// The calendars whose lapsed access the owner has been told of.
const TOLD: &str = "calendars.told";

#[derive(Serialize, Deserialize)]
pub struct Gather {
    days: Range<NaiveDate>,
    with_outlook: bool,
    /// Called again, with what was found as its `outside`.
    then: Call,
}

impl Context<'_> {
    pub(super) fn gather(
        &mut self,
        days: Range<NaiveDate>,
        with_outlook: bool,
        then: &impl Action,
    ) -> Result<Outcome> {
        let (world, gather) = (self.world, Gather { days, with_outlook, then: then.call() });
        if world.calendars.is_empty() && world.things.is_none() && !(with_outlook && world.feeds.any()) {
            return gather.finish(Outside::default(), self);
        }
        self.reach_out(&gather)
    }
}

impl Trip for Gather {
    const NAME: &'static str = "gather";
    type Found = Outside;

    async fn go(&self, world: &World) -> Outside {
        let (agenda, outlook, things) = tokio::join!(
            world.calendars.agenda(self.days.start, self.days.end, DEADLINE),
            async {
                if self.with_outlook {
                    world.feeds.outlook(self.days.start, DEADLINE).await
                } else {
                    Default::default()
                }
            },
            async {
                Some(
                    world
                        .things
                        .as_ref()?
                        .pull(DEADLINE)
                        .await
                        .filter(|trouble| trouble.is_stale())?
                        .explain(&world.wording),
                )
            },
        );
        Outside { agenda, outlook, things }
    }

    fn finish(self, outside: Outside, cx: &mut Context<'_>) -> Result<Outcome> {
        let lapsed = outside.agenda.troubles.iter().filter(|trouble| events::needs_login(&trouble.why));
        let lapsed: Vec<&str> = lapsed.map(|trouble| trouble.calendar.as_str()).collect();
        let told: Vec<String> = state::get(cx.db, TOLD)?.unwrap_or_default();
        if lapsed != told {
            state::set(cx.db, TOLD, &lapsed)?;
        }
        let untold: Vec<&str> =
            lapsed.into_iter().filter(|name| !told.iter().any(|known| known == name)).collect();
        if !untold.is_empty() {
            cx.queue(
                super::Notice {
                    markdown: say!(cx.wording, "calendar-access-lapsed", names = untold.join(", ")),
                }
                .call(),
            )?;
        }
        invoke(cx, Door::Sequel, &self.then.with("outside", serde_json::to_value(outside)?))
    }
}
