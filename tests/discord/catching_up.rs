//! Nothing is lost while the bot is away, the disk is full or the intent is missing.

use super::*;

#[tokio::test]
async fn messages_sent_while_offline_come_first_and_in_order() {
    let mut bench = Bench::offline().await;
    let mut notes = bench.say_many(250);
    bench.pass(6 * HOUR);
    bench.fake.hold_history(true);
    bench.start().await;
    bench.say(HOME, "live");
    bench.fake.hold_history(false);
    notes.push("live".into());
    assert_eq!(bench.heard(251).await, notes);
    assert!(bench.inbox.arrivals().iter().all(|arrival| arrival.direct));
}

#[tokio::test]
async fn a_restart_goes_on_from_the_cursor_and_strangers_leave_no_trace() {
    let mut bench = Bench::online().await;
    let last = bench.say(HOME, "before");
    bench.settle().await;
    assert!(!bench.state().await.contains("cursor"), "a live message costs no write of its own");
    bench.pass(60);
    bench.until_saved(&last.to_string()).await;
    assert!(!bench.state().await.contains(&channel_id(Place::Direct(STRANGER)).to_string()));
    bench.stop().await;
    let offered = bench.inbox.offered().len();
    bench.say(HOME, "meanwhile");
    bench.start().await;
    assert_eq!(bench.heard(2).await, ["before", "meanwhile"]);
    assert_eq!(bench.inbox.offered().len(), offered + 1);
}

#[tokio::test]
async fn a_chat_new_to_the_roster_is_read_from_its_start_and_no_earlier() {
    let mut bench = Bench::offline().await;
    let roster = bench.inbox.roster.send_replace(Default::default());
    bench.clock.set(roster.chats[0].since - Duration::from_millis(1));
    bench.say(HOME, "too early");
    bench.clock.set(roster.chats[0].since);
    bench.say(HOME, "meant for biseo");
    bench.start().await;
    bench.settle().await;
    assert_eq!(bench.fake.tally().history_requests, 0);
    bench.inbox.roster.send_replace(roster);
    assert_eq!(bench.heard(1).await, ["meant for biseo"]);
}

#[tokio::test]
async fn a_link_that_flaps_during_catch_up_yields_each_message_once() {
    let mut bench = Bench::offline().await;
    let mut notes = bench.say_many(230);
    bench.fake.set(|settings| settings.history_faults = [200, 500, 429, 200, 502].into());
    bench.start().await;
    for trouble in [Trouble::Cut, Trouble::Invalidate, Trouble::Reconnect, Trouble::Close(4009), Trouble::Cut]
    {
        bench.fake.trouble(trouble);
        notes.push(format!("after {trouble:?} {}", notes.len()));
        bench.say(HOME, notes.last().unwrap());
        bench.run_until("a new link", |bench| bench.fake.listening()).await;
    }
    bench.run_until("every message", |bench| bench.inbox.arrivals().len() >= notes.len()).await;
    bench.run_until("no problem", |bench| bench.inbox.problem().is_none()).await;
    bench.settle().await;
    assert_eq!(bench.heard(0).await, notes);
}

#[tokio::test]
async fn a_command_does_not_wait_for_a_long_catch_up() {
    let mut bench = Bench::online().await;
    bench.stop().await;
    bench.say(HOME, "missed");
    bench.fake.hold_history(true);
    bench.start().await;
    bench.fake.command(OWNER, HOME, "wrap-up", "");
    bench.until("the echo", |bench| bench.fake.tally().callbacks.len() == 1).await;
    bench.fake.hold_history(false);
    assert_eq!(bench.heard(2).await, ["/wrap-up", "missed"]);
}

#[tokio::test]
async fn history_that_is_refused_is_read_at_the_next_login() {
    let mut bench = Bench::offline().await;
    bench.say(HOME, "missed");
    bench.fake.set(|settings| settings.history_faults = [403].into());
    bench.start().await;
    bench.say(HOME, "live");
    assert_eq!(bench.heard(1).await, ["live"]);
    bench.fake.trouble(Trouble::Invalidate);
    bench.run_until("a login", |bench| bench.fake.listening()).await;
    assert_eq!(bench.heard(2).await, ["live", "missed"]);
}

#[tokio::test]
async fn a_full_disk_is_reported_and_nothing_is_acknowledged_or_lost() {
    let mut bench = Bench::online().await;
    let full = Some(Problem::CannotStore("the disk is full".into()));
    bench.inbox.set_full(true);
    bench.fake.command(OWNER, HOME, "task", "buy a disk");
    bench.say(HOME, "one");
    bench.run_until("several tries", |bench| bench.inbox.refusals() >= 4).await;
    assert_eq!((bench.inbox.problem(), bench.fake.tally().callbacks.len()), (full.clone(), 0));
    bench.inbox.set_full(false);
    bench
        .run_until("both", |bench| bench.inbox.arrivals().len() == 2 && bench.inbox.problem().is_none())
        .await;

    bench.inbox.set_full(true);
    bench.say(HOME, "two");
    let refusals = bench.inbox.refusals();
    bench.run_until("a minute of tries", |bench| bench.inbox.refusals() >= refusals + 7).await;
    bench.stop().await;
    bench.inbox.set_full(false);
    bench.start().await;
    assert_eq!(bench.heard(3).await, ["/task buy a disk", "one", "two"]);
}

#[tokio::test]
async fn message_content_is_asked_for_only_while_a_server_channel_is_served() {
    let bench = Bench::online().await;
    bench.say(Place::Thread, "not for biseo");
    bench.pass(1);
    bench.serve(Place::Thread);
    bench.say(Place::Thread, "while reconnecting");
    assert_eq!(bench.heard(1).await, ["while reconnecting"]);
    bench.inbox.roster.send_modify(|roster| roster.chats.retain(|chat| chat.direct));
    bench.fake.command(OWNER, HOME, "wrap-up", "");
    assert_eq!(bench.heard(2).await, ["while reconnecting", "/wrap-up"]);
    bench.until("a third login", |bench| bench.fake.tally().logins.len() == 3).await;
    let asked: Vec<_> =
        bench.fake.tally().logins.iter().map(|intents| intents & MESSAGE_CONTENT != 0).collect();
    assert_eq!(asked, [false, true, false]);
}

#[tokio::test]
async fn without_the_intent_direct_chats_work_and_server_messages_wait_for_it() {
    let mut bench = Bench::offline().await;
    bench.fake.set(|settings| settings.content_switch_off = true);
    bench.serve(Place::Group);
    bench.start().await;
    bench.say(Place::Group, "stripped");
    bench.say(Place::Group, &format!("<@!{BOT}> mentioned"));
    bench.settle().await;
    bench.say(HOME, "direct");
    assert_eq!(bench.heard(2).await, ["mentioned", "direct"]);

    bench.pass(HOUR);
    bench.until("another try", |bench| bench.fake.tally().logins.len() == 4 && bench.fake.listening()).await;
    bench.settle().await;
    assert_eq!((bench.inbox.problem(), bench.inbox.arrivals().len()), (Some(Problem::MissingIntent), 2));

    bench.fake.set(|settings| settings.content_switch_off = false);
    bench.pass(HOUR);
    assert_eq!(bench.heard(3).await, ["mentioned", "direct", "stripped"]);
    assert!(!bench.inbox.arrivals()[2].direct && bench.inbox.problem().is_none());
}

#[tokio::test(flavor = "multi_thread")]
async fn restarts_at_any_moment_lose_nothing_on_the_real_clock() {
    let mut bench = Bench::keeping(Clock::System).await;
    let mut notes = Vec::new();
    for round in 0..25 {
        notes.extend(bench.say_many(4));
        bench.start().await;
        notes.extend(bench.say_many(4));
        if round % 3 == 0 {
            bench.heard(notes.len() - 2).await;
        }
        bench.stop().await;
    }
    bench.start().await;
    assert_eq!(bench.heard(200).await, notes);
}
