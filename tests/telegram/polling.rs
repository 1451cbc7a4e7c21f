//! Nothing is lost, whatever happens to the poll, the disk or the clock.

use biseo::chat::News;
use chrono::{DateTime, Utc};
use serde_json::json;

use super::*;
use crate::support::phone::Draft;
use crate::support::telegram::Fault;

fn gaps(rig: &Rig) -> Vec<DateTime<Utc>> {
    let since = |news| if let News::Gap { since, .. } = news { Some(since) } else { None };
    rig.inbox.stored().into_iter().filter_map(since).collect()
}

#[tokio::test]
async fn a_backlog_of_several_batches_arrives_once_and_in_order() {
    let mut rig = Rig::new().await;
    let notes: Vec<String> = (0..230).map(|n| format!("note {n}")).collect();
    for note in &notes {
        rig.fake.send(Draft::text(note));
    }
    rig.start();
    assert_eq!(rig.texts(230).await, notes);
    rig.idle().await;
    assert_eq!(rig.inbox.offered().len(), 230);
    let health = rig.inbox.health.borrow().clone();
    assert_eq!((health.bot.as_deref(), health.last_heard), (Some("@biseo_test_bot"), Some(rig.clock.now())));
}

#[tokio::test]
async fn a_full_disk_leaves_the_batch_unconfirmed_until_it_is_stored() {
    let mut rig = Rig::listening().await;
    rig.inbox.set_full(true);
    rig.fake.send(Draft::text("keep me"));
    assert_eq!(rig.problem().await, Problem::CannotStore("the disk is full".into()));
    rig.pass_until("more tries", || rig.inbox.refusals() >= 3).await;
    rig.stop().await;
    assert_eq!(rig.fake.unconfirmed(), 1);

    let refusals = rig.inbox.refusals();
    rig.start();
    eventually("a try after the restart", || (rig.inbox.refusals() > refusals).then_some(())).await;
    rig.inbox.set_full(false);
    rig.pass_until("confirmation", || rig.fake.unconfirmed() == 0).await;
    assert_eq!(rig.texts(1).await, ["keep me"]);
    assert_eq!(rig.inbox.problem(), None);
}

#[tokio::test]
async fn a_batch_that_is_sent_again_has_the_same_keys() {
    let mut rig = Rig::new().await;
    rig.fake.send(Draft::text("once"));
    rig.fake.fail("getUpdates", [Fault::AnswerLost, Fault::None, Fault::Hang]);
    rig.start();
    eventually("the confirming poll", || (rig.fake.calls("getUpdates").len() == 3).then_some(())).await;
    rig.stop().await;
    rig.start();
    rig.idle().await;
    assert_eq!((rig.inbox.offered().len(), rig.inbox.arrivals().len()), (2, 1));
}

#[tokio::test]
async fn a_second_poller_is_named_and_outlasted() {
    let rig = Rig::listening().await;
    let url = format!("{}/bot{}/getUpdates", rig.fake.api_url(), rig.fake.token());
    let rival = tokio::spawn(async move {
        let client = crate::support::http().build().unwrap();
        loop {
            client.post(&url).json(&json!({ "timeout": 50 })).send().await.unwrap();
        }
    });
    assert_eq!(rig.problem().await, Problem::SecondPoller);
    rival.abort();
    assert!(rival.await.unwrap_err().is_cancelled());
    rig.fake.send(Draft::text("still here"));
    rig.pass_until("the message", || !rig.inbox.arrivals().is_empty()).await;
    rig.pass_until("the problem to clear", || rig.inbox.problem().is_none()).await;
}

#[tokio::test]
async fn the_wait_between_failed_polls_never_passes_a_minute() {
    let mut rig = Rig::new().await;
    rig.fake.fail("getUpdates", vec![Fault::BadGateway; 14]);
    rig.start();
    // Each failure but the first is reported, and then waited out.
    while rig.fake.calls("getUpdates").len() < 14 {
        std::assert_matches!(rig.problem().await, Problem::Unreachable(why) if why.contains("502"));
        rig.inbox.intake.report(None);
        rig.pass(Duration::from_secs(60));
    }
    rig.fake.send(Draft::text("back"));
    rig.pass_until("the message", || !rig.inbox.arrivals().is_empty()).await;
}

#[tokio::test]
async fn a_webhook_is_reported_and_left_alone() {
    let rig = Rig::listening().await;
    rig.fake.set_webhook(true);
    assert_eq!(rig.problem().await, Problem::Webhook);
    rig.fake.set_webhook(false);
    rig.pass_until("the problem to clear", || rig.inbox.problem().is_none()).await;
    assert!(rig.fake.calls("deleteWebhook").is_empty());
}

#[tokio::test]
async fn a_poll_that_dies_in_silence_is_reopened_at_the_deadline() {
    let mut rig = Rig::new().await;
    rig.fake.fail("getUpdates", [Fault::None, Fault::Hang]);
    rig.start();
    eventually("the dead poll", || (rig.fake.calls("getUpdates").len() == 2).then_some(())).await;
    rig.fake.send(Draft::text("anyone there?"));
    rig.pass(Duration::from_secs(66));
    assert_eq!(rig.texts(1).await, ["anyone there?"]);
    assert_eq!(rig.inbox.problem(), None);
}

#[tokio::test]
async fn a_new_bot_is_heard_though_its_ids_start_lower() {
    let mut rig = Rig::listening().await;
    let first = rig.fake.send(Draft::text("old bot"));
    rig.idle().await;
    rig.fake.replace_bot();
    assert_eq!(rig.listener.take().unwrap().await.unwrap(), Problem::WrongToken);
    assert_eq!(rig.fake.send(Draft::text("new bot")), first);
    rig.bot = adapter(&rig.fake.token(), &rig.fake.api_url(), &rig.store);
    rig.start();
    assert_eq!(rig.texts(2).await, ["old bot", "new bot"]);
}

#[tokio::test]
async fn lower_update_ids_after_a_quiet_week_are_heard() {
    let rig = Rig::listening().await;
    rig.fake.send(Draft::text("before"));
    rig.idle().await;
    rig.pass(8 * 24 * HOUR);
    rig.fake.renumber_updates(5);
    rig.fake.send(Draft::text("after"));
    assert_eq!(rig.texts(2).await, ["before", "after"]);
}

#[tokio::test]
async fn a_wrong_or_malformed_token_ends_listening() {
    let rig = Rig::new().await;
    for token in ["1:wrong", "not a/token", ""] {
        let bot = adapter(token, &rig.fake.api_url(), &rig.store);
        assert_eq!(bot.listen(rig.inbox.intake.clone()).await, Problem::WrongToken);
    }
}

#[tokio::test]
async fn more_than_a_day_switched_off_is_one_gap() {
    let mut rig = Rig::listening().await;
    for (hours, expected) in [(23, 0), (25, 1), (1, 1)] {
        rig.stop().await;
        rig.pass(hours * HOUR);
        rig.start();
        rig.idle().await;
        assert_eq!(gaps(&rig).len(), expected);
    }
    assert_eq!(gaps(&rig), [rig.clock.now() - 26 * HOUR]);
}

#[tokio::test]
async fn more_than_a_day_of_failing_is_a_gap() {
    let rig = Rig::listening().await;
    let since = rig.clock.now();
    rig.fake.set_webhook(true);
    rig.problem().await;
    rig.inbox.intake.report(None);
    rig.pass(25 * HOUR);
    rig.problem().await;
    rig.fake.set_webhook(false);
    rig.pass_until("the gap", || !gaps(&rig).is_empty()).await;
    assert_eq!(gaps(&rig), [since]);
}

#[tokio::test]
async fn a_clock_that_jumps_while_polling_is_no_gap() {
    let rig = Rig::listening().await;
    for round in 1..=30 {
        for _ in 0..round % 4 {
            rig.pass(30 * HOUR);
            tokio::task::yield_now().await;
        }
        rig.fake.send(Draft::text("hello"));
        rig.inbox.wait_for(round).await;
    }
    assert_eq!((gaps(&rig), rig.inbox.problem()), (vec![], None));
}

#[tokio::test]
async fn a_sleep_that_cost_a_message_is_a_gap() {
    let rig = Rig::listening().await;
    rig.fake.send(Draft::text("heard"));
    rig.idle().await;
    let since = rig.clock.now();
    // Nothing else runs between these lines, as on a machine that is asleep.
    rig.fake.send(Draft::text("expired"));
    rig.pass(48 * HOUR);
    rig.fake.send(Draft::text("awake"));
    assert_eq!(rig.texts(2).await, ["heard", "awake"]);
    assert_eq!(gaps(&rig), [since]);
}

#[tokio::test]
async fn a_menu_that_hangs_or_fails_holds_nothing_up() {
    for fault in [Fault::Hang, Fault::BadGateway] {
        let mut rig = Rig::new().await;
        rig.fake.fail("setMyCommands", [fault]);
        rig.start();
        eventually("the menu", || rig.fake.calls("setMyCommands").pop()).await;
        rig.fake.send(Draft::text("hello"));
        assert_eq!((rig.texts(1).await, rig.inbox.problem()), (vec!["hello".into()], None));
    }
}
