//! Restarts, outages and full disks.

use std::sync::Arc;

use biseo::actions::{Action, Status};
use biseo::chat::Platform;
use biseo::pipeline::Request;
use chrono::TimeDelta;
use insta::assert_snapshot;

use crate::support::eventually;
use crate::support::phone::{Draft, OWNER, Phone, Place, SendFault};
use crate::support::scene::{ALL, BOTH, Scene, Setup};
use crate::support::telegram::{FakeTelegram, Fault};

/// Makes SQLite refuse new rows in a table, as it does when the disk is full.
fn fill_disk(scene: &Scene, table: &str) {
    let refuse = "SELECT RAISE(FAIL, 'database or disk is full')";
    scene
        .database()
        .execute_batch(&format!("CREATE TRIGGER full BEFORE INSERT ON {table} BEGIN {refuse}; END"))
        .unwrap();
}

fn free_disk(scene: &Scene) {
    scene.database().execute_batch("DROP TRIGGER full").unwrap();
}

#[tokio::test]
async fn messages_sent_while_off_are_handled_in_order_and_never_again() {
    let transcript = Setup::default().on_all(async |scene| {
        scene.say("/task order toner").await;
        scene.stop().await;
        scene.jump_to("23:00");
        for text in ["/braindump", "call the dentist tomorrow", "/remind in 10 minutes check the oven"] {
            scene.post(Draft::text(text));
        }
        scene.jump_to("2027-04-13 06:00");
        scene.start().await;
        scene.wait_for("the backlog", |scene| scene.phone.shown().len() == 5).await;
        scene.settle().await;
        scene.stop().await;
        scene.start().await;
        scene.say("/tasks").await;
    });
    assert_snapshot!(transcript.await, @r"
    > /task order toner
    Task added: order toner
    [Undo]
    (Mon 23:00)
    > /braindump
    > call the dentist tomorrow
    > /remind in 10 minutes check the oven
    (Tue 06:00)
    Go ahead. I'll sort your next message, typed or spoken.
    Filed 1 thing.
    1. Task · Call the dentist · today, Tue Apr 13
    [Refile] [Undo]
    I'll remind you: check the oven · yesterday, Mon Apr 12, 11:10 pm
    [Undo]
    ⏰ check the oven
    Sorry, this is late. It was due yesterday, Mon Apr 12, 11:10 pm.
    [Done] [Tomorrow] [Drop]
    > /tasks
    3 open tasks.
    1. check the oven · yesterday, 11:10 pm
    2. Call the dentist · today
    3. order toner
    [1 done] [2 done] [3 done]
    ");
}

#[tokio::test]
async fn a_message_that_was_taken_and_not_answered_is_answered_after_a_restart() {
    for platform in ALL {
        let mut scene = Setup::default().on(platform).await;
        fill_disk(&scene, "outbox");
        scene.post(Draft::text("/task order toner"));
        eventually("an attempt", || (scene.count("inbox WHERE state = 'running'") == 1).then_some(())).await;
        scene.stop().await;
        assert_eq!((scene.count("tasks"), scene.phone.shown().len()), (0, 0));
        free_disk(&scene);
        scene.start().await;
        assert_eq!(scene.answered().await, "Task added: order toner\n[Undo]");
        assert_eq!(scene.count("tasks"), 1);
    }
}

#[tokio::test]
async fn a_message_that_keeps_killing_biseo_is_given_up_with_a_retry() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    fill_disk(&scene, "outbox");
    scene.post(Draft::text("/task order toner"));
    eventually("an attempt", || (scene.count("inbox WHERE state = 'running'") == 1).then_some(())).await;
    scene.stop().await;
    free_disk(&scene);
    scene.database().execute_batch("UPDATE inbox SET attempts = 3").unwrap();
    scene.start().await;
    scene.answered().await;
    scene.press("Retry").await;
    assert_snapshot!(scene.end().await, @r"
    > /task order toner
    I was cut off three times while working on this, so I've stopped. It's kept.
    Your message was: “/task order toner”
    [Retry]
    > (presses Retry)
    (edited) Trying again.
    Task added: order toner
    [Undo]
    ");
}

#[tokio::test]
async fn a_message_that_waited_out_a_full_disk_is_answered_and_not_given_up() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    fill_disk(&scene, "outbox");
    let count_tries = "CREATE TABLE tries (event); CREATE TRIGGER tried AFTER UPDATE OF attempts ON inbox
                       WHEN NEW.attempts > OLD.attempts BEGIN INSERT INTO tries VALUES (NEW.id); END";
    scene.database().execute_batch(count_tries).unwrap();
    scene.post(Draft::text("/task order toner"));
    scene.wait_for("five tries", |scene| scene.count("tries") >= 5).await;
    free_disk(&scene);
    scene.wait_for("the answer", |scene| !scene.phone.shown().is_empty()).await;
    assert_eq!(scene.look(), "Task added: order toner\n[Undo]");
}

#[tokio::test]
async fn a_stop_in_the_backlog_stops_the_hook_of_the_message_before_it() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    scene.stop().await;
    let hook = scene.write("hooks/slow.sh", "#!/bin/sh\nexec sleep 600\n");
    std::fs::set_permissions(hook, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    scene.post(Draft::text("/task order toner"));
    scene.post(Draft::text("/stop"));
    scene.start().await;
    eventually("the answer", || scene.phone.shown().pop()).await;
    assert_eq!(scene.look(), "Stopped. The message is kept.\n[Retry]");
}

#[tokio::test]
async fn a_full_disk_is_an_error_before_the_platform_is_acknowledged() {
    for platform in ALL {
        let mut scene = Setup::default().on(platform).await;
        let health = scene.pipeline().world.channels[0].1.clone();
        fill_disk(&scene, "inbox");
        scene.post(Draft::text("/task order toner"));
        eventually("the problem", || health.borrow().problem.clone()).await;
        scene.stop().await;
        free_disk(&scene);
        scene.start().await;
        assert_eq!(scene.answered().await, "Task added: order toner\n[Undo]");
    }
}

#[tokio::test]
async fn saved_is_said_only_once_the_file_is_written() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    std::fs::create_dir_all(scene.memory_file("wiki/facts.md")).unwrap();
    let held_up = scene.say("/remember I park on level 3").await;
    assert!(held_up.starts_with("I can't write ") && !held_up.contains("I'll remember"), "{held_up}");
    assert!(scene.say("/status").await.contains("Entries waiting to be written to memory: 1"));
    std::fs::remove_dir(scene.memory_file("wiki/facts.md")).unwrap();
    scene.wait_for("the confirmation", |scene| scene.phone.shown().len() == 3).await;
    assert_eq!(scene.look(), "I'll remember: “I park on level 3”\n[Undo]");
    assert!(scene.memory("wiki/facts.md").ends_with("I park on level 3"));
}

#[tokio::test]
async fn a_429_on_the_third_chunk_waits_and_goes_on_from_the_third() {
    for platform in BOTH {
        let mut scene = Setup::default().on(platform).await;
        for _ in 0..40 {
            scene.say(&format!("/task {}", "👨‍👩‍👧‍👦터 ".repeat(60))).await;
        }
        let (before, began) = (scene.phone.shown().len(), scene.clock.now());
        scene.phone.fail_sends(&[SendFault::None, SendFault::None, SendFault::RateLimited { seconds: 7 }]);
        scene.post(Draft::text("/tasks"));
        scene.wait_for("the third chunk", |scene| scene.phone.shown().len() > before + 2).await;
        assert!(scene.clock.now() - began >= TimeDelta::seconds(7));
        scene.settle().await;
        let chunks = scene.phone.shown().split_off(before);
        let numbers = chunks
            .iter()
            .flat_map(|chunk| chunk.text.lines())
            .filter_map(|line| line.split_once(". ")?.0.parse().ok());
        assert!(chunks.len() >= 5);
        assert_eq!(numbers.collect::<Vec<u32>>(), (1..=40).collect::<Vec<_>>());
        assert_eq!(chunks.iter().position(|chunk| !chunk.buttons.is_empty()), Some(chunks.len() - 1));
        assert!(scene.press("1 done").await.contains("Done: "));
        scene.end().await;
    }
}

#[tokio::test]
async fn a_clock_that_is_set_back_makes_no_wait_longer() {
    for platform in BOTH {
        let mut scene = Setup::default().on(platform).await;
        scene.phone.fail_sends(&[SendFault::RateLimited { seconds: 2 }, SendFault::ServerError]);
        scene.post(Draft::text("/task order toner"));
        // However the waits fall, the clock never again shows as late a time as when they began.
        scene
            .wait_for("the reply", |scene| {
                scene.clock.set(scene.clock.now() - TimeDelta::seconds(1));
                !scene.phone.shown().is_empty()
            })
            .await;
        assert_eq!(scene.look(), "Task added: order toner\n[Undo]");
    }
}

#[tokio::test]
async fn a_send_whose_answer_was_lost_is_doubled_only_where_it_must_be() {
    for (platform, copies) in [(Platform::Discord, 1), (Platform::Telegram, 2), (Platform::IMessage, 1)] {
        let mut scene = Setup::default().on(platform).await;
        scene.phone.fail_sends(&[SendFault::ServerError, SendFault::AnswerLost]);
        scene.post(Draft::text("/task order toner"));
        scene.wait_for("delivery", |scene| scene.count("outbox WHERE state = 'sent'") == 1).await;
        assert_eq!((scene.phone.shown().len(), scene.count("tasks")), (copies, 1));
    }
}

#[tokio::test]
async fn replies_that_sat_undelivered_for_a_week_become_one_notice() {
    let mut scene = Setup::default().on(Platform::Discord).await;
    // The clock stands still until the stop. The wait is short because the notice meets it if no reply has.
    scene.phone.fail_sends(&[SendFault::RateLimited { seconds: 5 }]);
    scene.post(Draft::text("/task order toner"));
    scene.post(Draft::text("/remember I park on level 3"));
    eventually("both replies", || (scene.count("outbox") == 2).then_some(())).await;
    scene.stop().await;
    scene.jump_to("2027-04-19 09:00");
    scene.start().await;
    scene.wait_for("the notice", |scene| !scene.phone.shown().is_empty()).await;
    assert_snapshot!(scene.settle().await, @r"
    I couldn't get 2 messages through to you, starting Mon Apr 12, 9:00 am. Everything you sent is saved, and /tasks shows what's open.
    · Task added: order toner
    · I'll remember: “I park on level 3”
    ");
    assert_eq!(scene.until("2027-04-21 09:00").await, "");
}

#[tokio::test]
async fn what_a_group_refuses_reaches_the_owner_directly() {
    for platform in BOTH {
        let mut scene = Setup::default().on(platform).await;
        scene.pick(Place::Group, "here", "").await;
        scene.pick(Place::Group, "remind", "10:00 call the garage").await;
        scene.phone.fail_sends(&[SendFault::Blocked]);
        scene.until("10:00").await;
        assert_eq!(
            scene.phone.shown().pop().map(|shown| (shown.place, shown.text)),
            Some((Place::Direct(OWNER), "⏰ call the garage".into()))
        );
    }
}

#[tokio::test]
async fn a_group_that_gets_a_new_id_is_still_home() {
    let setup = Setup::default().with_routines();
    let clock = setup.clock();
    let telegram = Arc::new(FakeTelegram::start(clock.clone()).await);
    let mut scene = setup.with_phone(telegram.clone(), clock).await;
    scene.pick(Place::Group, "here", "").await;
    telegram.migrate_group(OWNER);
    assert!(scene.until("22:00").await.starts_with("(group) That's the day."));
    assert_eq!(telegram.violations(), [""; 0]);
}

#[tokio::test]
async fn entries_survive_an_owner_who_has_the_page_open_and_saves_between_them() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    scene.say("/remember the ladder is in the shed").await;
    // As an editor saves: a new file takes the page's name, here with no newline at its end.
    let (page, draft) = (scene.memory_file("wiki/facts.md"), scene.memory_file("wiki/.facts.md.tmp"));
    let _open = std::fs::File::open(&page).unwrap();
    std::fs::write(&draft, std::fs::read_to_string(&page).unwrap() + "- my own line").unwrap();
    std::fs::rename(draft, page).unwrap();
    scene.say("/remember the toner is in the drawer").await;
    scene.say("/remember the tent is in the attic").await;
    scene.say("/undo").await;
    let page = scene.memory("wiki/facts.md");
    let items = page.lines().filter_map(|line| line.strip_prefix("- ")?.rsplit(" · ").next());
    assert_eq!(
        items.collect::<Vec<_>>(),
        ["the ladder is in the shed", "my own line", "the toner is in the drawer"]
    );
}

#[tokio::test]
async fn status_names_a_second_program_that_polls_the_same_token() {
    let setup = Setup::default();
    let (clock, conflict) = (setup.clock(), "Conflict: terminated by other getUpdates request");
    let telegram = Arc::new(FakeTelegram::start(clock.clone()).await);
    let scene = setup.with_phone(telegram.clone(), clock).await;
    telegram.fail("getUpdates", vec![Fault::Error(409, conflict.into()); 1000]);
    telegram.send(Draft::text("/tasks"));
    let health = scene.pipeline().world.channels[0].1.clone();
    scene.wait_for("the problem", |_| health.borrow().problem.is_some()).await;
    let (responding, mut responses) = tokio::sync::mpsc::unbounded_channel();
    scene.pipeline().request(Request::Look(Status {}.call()), &responding).await;
    let status = format!("{:?}", responses.recv().await);
    assert!(status.contains("another program is using this bot token"), "{status}");
}

#[tokio::test]
async fn routines_are_scheduled_even_if_the_disk_was_full_at_the_start() {
    let mut scene = Setup::default().with_routines().on(BOTH[0]).await;
    scene.stop().await;
    let refuse = "DELETE FROM due_times;
                  CREATE TRIGGER full BEFORE INSERT ON due_times BEGIN SELECT RAISE(FAIL, 'full'); END";
    scene.database().execute_batch(refuse).unwrap();
    scene.start().await;
    assert!(scene.pipeline().is_idle().await.is_err());
    scene.database().execute_batch("DROP TRIGGER full").unwrap();
    assert!(scene.until("22:00").await.starts_with("That's the day."));
}

#[tokio::test]
async fn a_group_that_gets_a_new_id_keeps_its_agent_its_conversation_and_its_jobs() {
    let Some(claude) = crate::support::claude::MockClaude::start().await else { return };
    let setup = Setup::default().with_claude(&claude);
    let telegram = Arc::new(FakeTelegram::start(setup.clock()).await);
    let mut scene = setup.clone().with_phone(telegram.clone(), setup.clock()).await;
    let in_group = |text| Draft { place: Place::Group, ..Draft::text(text) };
    for text in ["/here", "/agent worker", "/schedule every day at 10am check the fares", "hello"] {
        scene.send(in_group(text)).await;
    }
    let before = claude.last_request();
    telegram.migrate_group(OWNER);
    scene.send(in_group("hello again")).await;
    assert_eq!(claude.last_request().session_id(), before.session_id());
    scene.say("/here").await;
    let reported = scene.until("10:00").await;
    assert!(reported.starts_with("(group) check-the-fares"), "{reported}");
}
