//! The polling loop. Asking for the next batch confirms the last one, so that waits until it is on disk.

use std::time::Duration;

use chrono::{DateTime, Utc};
use teloxide::payloads::{AnswerCallbackQuery, GetMe, GetUpdates};
use teloxide::types::{AllowedUpdate, User};
use tokio::task::JoinSet;

use super::api::{Api, Failure};
use super::hearing::{Hearing, KEPT_FOR};
use super::updates::{Heard, Listener, Update};
use super::{albums, best_effort, menu};
use crate::channels::Backoff;
use crate::chat::{Admission, Intake, News, NotStored, Platform, Problem};
use crate::store::{self, Store, state};

/// The longest that Telegram holds a poll.
const POLL_SECONDS: u32 = 50;
/// A poll that is still unanswered by now has lost its connection.
const DEADLINE: Duration = Duration::from_secs(POLL_SECONDS as u64 + 15);
pub const BACKOFF: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(60));

pub async fn listen(api: &Api, store: &Store, intake: &Intake) -> Result<!, Problem> {
    let mut link = Link { intake, backoff: BACKOFF, failing: false, deaf_until: intake.clock.now() };
    let me: User = loop {
        match api.call(&GetMe::new()).await {
            Ok(me) => break me,
            Err(failure) => link.failed(failure).await?,
        }
    };
    let listener = Listener { id: me.id.0, name: me.username.unwrap_or_default(), menu: &intake.menu };
    intake.connected_as(format!("@{}", listener.name));
    // Requests that no poll should wait for. They end with this future.
    let mut errands = JoinSet::new();
    errands.spawn(menu::publish(api.clone(), intake.clone()));

    let record = format!("telegram.{}.hearing", listener.id);
    let mut saved = load(store, record.clone()).await;
    let mut hearing = saved.unwrap_or(Hearing::new(link.deaf_until));
    // An offset is passed only to confirm a batch. Kept any longer, it would discard updates once Telegram
    // starts numbering them lower.
    let mut offset = None;
    // While the link is in doubt, a poll that returns at once settles it.
    let mut probe = true;
    // An album that may still grow stays unconfirmed, and so does what was offered ahead of it.
    let (mut held, mut overtook) = (Vec::new(), Vec::new());
    loop {
        // The try after a failed poll may be throttled, and then says nothing about an album's end.
        let held_before = std::mem::take(&mut held);
        let request = GetUpdates {
            offset: offset.filter(|_| intake.clock.now() - hearing.at < KEPT_FOR),
            limit: None,
            timeout: Some(if probe { 0 } else { POLL_SECONDS }),
            allowed_updates: Some(vec![AllowedUpdate::Message, AllowedUpdate::CallbackQuery]),
        };
        let deadline = intake.clock.deadline(DEADLINE);
        let updates: Vec<Update> = tokio::select! {
            biased;
            answer = api.call(&request) => match answer {
                Ok(updates) => updates,
                Err(failure) => {
                    // A probe always wins against a second poller, and so would hide it.
                    probe = !failure.says("other getupdates");
                    link.failed(failure).await?;
                    continue;
                }
            },
            () = intake.clock.reach(deadline) => {
                probe = true;
                continue;
            }
        };
        link.answered();

        let now = intake.clock.now();
        let ids: Vec<i32> = updates.iter().map(|update| update.update_id).collect();
        let gap = hearing.answered(now, link.deaf_until, &ids);
        let gap = gap.map(|since| (News::Gap { platform: Platform::Telegram, since }, None));
        let quiet = intake.clock.deadline(albums::QUIET);
        let new = updates.iter().filter(|update| !overtook.contains(&update.update_id));
        let mut heard: Vec<Heard> = new.filter_map(|update| listener.read(update, now)).collect();
        held = albums::unfinished(&heard, &held_before);
        heard.retain(|heard| !held.contains(&heard.update));
        overtook.extend(heard.iter().map(|heard| heard.update));
        let heard = link.join_albums(store, listener.id, heard).await;
        let heard = heard.into_iter().map(|heard| (heard.news, heard.press));
        let (news, presses): (Vec<_>, Vec<_>) = gap.into_iter().chain(heard).unzip();
        for (admission, press) in link.offer(news).await.into_iter().zip(presses) {
            if let (Admission::Stored, Some(press)) = (admission, press) {
                let api = api.clone();
                errands.spawn(async move { best_effort(&api, AnswerCallbackQuery::new(press)).await });
            }
        }
        while errands.try_join_next().is_some() {}
        if saved.is_none_or(|saved| hearing.is_ahead_of(&saved)) {
            saved = save(store, record.clone(), hearing).await;
        }
        (offset, probe) = (held.first().copied().or(ids.last().map(|id| id.saturating_add(1))), false);
        overtook.retain(|id| offset.is_some_and(|offset| *id >= offset));
        if !held.is_empty() {
            intake.clock.reach(quiet).await;
        }
    }
}

/// How things stand with Telegram and the disk, and the waits between tries at either.
struct Link<'a> {
    intake: &'a Intake,
    backoff: Backoff,
    failing: bool,
    /// The last moment at which we were certainly not listening.
    deaf_until: DateTime<Utc>,
}

impl Link<'_> {
    fn answered(&mut self) {
        self.intake.heard();
        self.recovered();
    }

    fn recovered(&mut self) {
        self.intake.report(None);
        self.backoff.reset();
        self.failing = false;
    }

    /// Waits for the next try, or returns the problem if no try can help.
    async fn failed(&mut self, failure: Failure) -> Result<(), Problem> {
        let (problem, least) = match failure {
            _ if failure.is_wrong_token() => return Err(Problem::WrongToken),
            Failure::RateLimited(wait) => (Problem::Unreachable(failure.to_string()), wait),
            // One failure is usually a stale connection, or a clash with a poll that we abandoned.
            _ if !std::mem::replace(&mut self.failing, true) => return Ok(()),
            Failure::Answered { code: 409, .. } if failure.says("webhook") => {
                (Problem::Webhook, Duration::ZERO)
            }
            Failure::Answered { code: 409, .. } => (Problem::SecondPoller, Duration::ZERO),
            _ => (Problem::Unreachable(failure.to_string()), Duration::ZERO),
        };
        self.back_off(problem, least).await;
        Ok(())
    }

    async fn join_albums(&mut self, store: &Store, bot: u64, mut batch: Vec<Heard>) -> Vec<Heard> {
        // Joining leaves a record, and nothing of a stranger's is stored.
        let owners = self.intake.roster.borrow().owners.clone();
        for heard in &mut batch {
            let is_owners = matches!(&heard.news, News::Arrival(it) if owners.contains(&(it.address.platform, it.sender.clone())));
            heard.part.take_if(|_| !is_owners);
        }
        loop {
            match albums::join(store, bot, batch.clone()).await {
                Ok(joined) => return joined,
                Err(error) => self.back_off(Problem::CannotStore(format!("{error:#}")), Duration::ZERO).await,
            }
        }
    }

    /// Returns only once the batch is on disk.
    async fn offer(&mut self, news: Vec<News>) -> Vec<Admission> {
        while !news.is_empty() {
            match self.intake.offer(news.clone()).await {
                Ok(admissions) => {
                    self.recovered();
                    return admissions;
                }
                Err(NotStored(why)) => self.back_off(Problem::CannotStore(why), Duration::ZERO).await,
            }
        }
        Vec::new()
    }

    async fn back_off(&mut self, problem: Problem, least: Duration) {
        let wait = self.backoff.failed().max(least);
        self.deaf_until = self.intake.clock.now();
        let until = self.intake.clock.deadline(wait);
        self.intake.report(Some(problem));
        self.intake.clock.reach(until).await;
    }
}

async fn load(store: &Store, record: String) -> Option<Hearing> {
    let loaded = store.with(move |db| state::get(db, &record)).await;
    loaded.inspect_err(|error| tracing::warn!("can't read when Telegram was last heard: {error:#}")).ok()?
}

/// Returns what is now stored, if that is known. The reply is waiting for the database, so this does not wait for the disk.
async fn save(store: &Store, record: String, hearing: Hearing) -> Option<Hearing> {
    let saved = store.with(move |db| store::jot(db, |db| state::set(db, &record, &hearing))).await;
    saved.inspect_err(|error| tracing::warn!("can't note when Telegram was last heard: {error:#}")).ok()?;
    Some(hearing)
}
