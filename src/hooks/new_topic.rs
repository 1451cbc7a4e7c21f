//! Decides which of biseo's messages a new one may be answering, and when to offer a fresh conversation.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::actions::{Clear, Context};
use crate::agents::{runs, sessions};
use crate::chat::{Aside, Event, Message, Platform};
use crate::say;
use crate::store::outbox::{self, Letter};
use crate::store::state;

/// A session is long after this many turns, or after the fewer when it has also been left for hours.
const LONG: u32 = 10;
const LONG_IF_LEFT: u32 = 4;
const LEFT_AFTER: TimeDelta = TimeDelta::hours(6);
/// How many exchanges a message is compared with.
const RECENT: u32 = 6;
/// A message with fewer telling words than this has no topic of its own.
const FEWEST_WORDS: usize = 3;
/// The quiet after an offer. It doubles each time that one is ignored, up to a point.
const QUIET: TimeDelta = TimeDelta::days(3);
/// After this long a message answers nothing, unless it was sent as a reply.
const TOPIC_LASTS: TimeDelta = TimeDelta::hours(12);
/// Platforms date messages in whole seconds, by their own clocks.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(10);

/// Newest first, and whether it was sent as a reply to them. Something that biseo raised after the message was sent is not among them.
pub fn still_open(db: &Connection, event: &Event, message: &Message) -> Result<(Vec<Letter>, bool)> {
    if let Some(target) = &message.reply_to {
        let shown = outbox::shown_as(db, &event.caller.address, target)?;
        if !shown.is_empty() {
            return Ok((shown, true));
        }
    }
    Ok((outbox::open_before(db, event, event.sent_at - TOPIC_LASTS, event.sent_at + CLOCK_SKEW)?, false))
}

#[derive(Default, Deserialize)]
struct Words {
    looking_back: HashSet<String>,
    common: HashSet<String>,
}

// The test below fails if the file doesn't parse.
static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/words/topics.toml")).unwrap_or_default());

/// The offers made in one session.
#[derive(Default, Serialize, Deserialize)]
struct Offers {
    count: u32,
    quiet_until: DateTime<Utc>,
}

/// Puts the offer under the answer to the turn that this event has just queued, if it is time for one.
pub fn offer_fresh_start(cx: &mut Context<'_>, text: &str) -> Result<()> {
    let Some(run) = runs::of_event(cx.db, cx.event()?.id)?.pop() else { return Ok(()) };
    let (session, name) = (sessions::get(cx.db, run.session)?, format!("fresh-start:{}", run.session));
    let long = if cx.now - session.used_at >= LEFT_AFTER { LONG_IF_LEFT } else { LONG };
    // The command line has no buttons.
    if session.turns < long || cx.caller.address.platform == Platform::Cli {
        return Ok(());
    }
    let offers: Offers = state::get(cx.db, &name)?.unwrap_or_default();
    if cx.now < offers.quiet_until {
        return Ok(());
    }
    let recent = runs::exchanges(cx.db, session.id, RECENT)?;
    if is_new(text, &recent.iter().map(|it| format!("{} {} ", it.asked, it.answered)).collect::<String>()) {
        let quiet_until = cx.now + QUIET * (1 << offers.count.min(3));
        state::set(cx.db, &name, &Offers { count: offers.count + 1, quiet_until })?;
        let button = cx.button("button-fresh-start", &Clear { keeping: Some(run.id) });
        cx.receipt.hooks.push("new-topic guard: offered a fresh start".to_owned());
        cx.receipt.asides.push(Aside { line: say!(cx.wording, "new-topic"), button: Some(button) });
    }
    Ok(())
}

fn is_new(text: &str, so_far: &str) -> bool {
    let topic = stems(text);
    topic.len() >= FEWEST_WORDS
        && !words(text).any(|word| WORDS.looking_back.contains(&word))
        && topic.is_disjoint(&stems(so_far))
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase)
}

/// How each telling word starts, which is enough to see past endings and particles.
fn stems(text: &str) -> HashSet<String> {
    let stem = |word: String| {
        let length = if word.starts_with(|first: char| first.is_ascii()) { 4 } else { 2 };
        let stem: String = word.chars().take(length).collect();
        let is_common = WORDS.common.contains(&word) || (length == 2 && WORDS.common.contains(&stem));
        (stem.chars().count() == length && !is_common).then_some(stem)
    };
    words(text).filter_map(stem).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_is_new_only_if_it_stands_alone_and_shares_nothing() {
        let so_far = "Which tents are best for camping? 캠핑장은 가평이 좋아요";
        for text in ["How are pension contributions taxed abroad?", "연말정산 서류 제출 기한 알려줘"]
        {
            assert!(is_new(text, so_far), "{text}");
        }
        for text in [
            "Find a cheaper waterproof tent",
            "캠핑 갈 때 필요한 준비물 목록",
            "Would that survive heavy winter storms?",
            "thanks a lot",
        ] {
            assert!(!is_new(text, so_far), "{text}");
        }
    }
}
