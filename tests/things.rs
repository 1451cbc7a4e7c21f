//! The service beside a stand-in for Things 3.

use std::collections::BTreeSet;

use biseo::chat::Platform;
use biseo::tasks::things::Trouble;
use biseo::tasks::{self, Task};
use chrono::TimeDelta;
use chrono_tz::Asia::Seoul;
use insta::assert_snapshot;
use serde_json::Value;

use crate::support::scene::{Scene, Setup};
use crate::support::things::{FakeThings, packed_date, packed_time};
use crate::support::{eventually, outside_data, patience};

async fn beside(things: &FakeThings) -> Scene {
    let mut scene = Setup::default().with_config(things.config()).on(Platform::Telegram).await;
    things.settle(&mut scene).await;
    scene
}

/// Says each line, letting Things keep up, and then puts its lists in the transcript.
async fn say(scene: &mut Scene, things: &FakeThings, lines: &[&str]) {
    for line in lines {
        scene.say(line).await;
        things.settle(scene).await;
    }
    scene.note(&format!("(Things)\n{}", things.shown()));
}

/// Minutes pass in which Things takes no URL.
async fn wait(scene: &mut Scene, minutes: u32) -> String {
    for _ in 0..minutes {
        scene.pipeline().sync_things().await.unwrap();
        scene.clock.set(scene.clock.now() + TimeDelta::minutes(1));
    }
    scene.pipeline().sync_things().await.unwrap();
    scene.settle().await
}

fn open_tasks(scene: &Scene) -> Vec<Task> {
    tasks::open(&scene.database(), Seoul).unwrap()
}

fn on(date: &str) -> String {
    format!("start = 2, startDate = {}", packed_date(date))
}

#[tokio::test]
async fn current_to_dos_appear_and_edits_in_things_flow_back() {
    let things = FakeThings::empty();
    let date = on("2027-04-12");
    for title in ["Sort the post", "File the lease", "Old idea"] {
        things.add(title, "");
    }
    things.add("Pay rent", &date);
    things.add("Dentist", &format!("{}, reminderTime = {}", on("2027-04-14"), packed_time("16:30")));
    things.add("Tax return", &format!("start = 1, deadline = {}", packed_date("2027-05-31")));
    things.add("Binned project", "type = 1, trashed = 1");
    things.add("Its heading", "type = 2, project = 'Binned project'");
    for hidden in
        ["start = 1", "start = 2", "trashed = 1", "status = 3", "title = NULL", "heading = 'Its heading'"]
    {
        things.add(&format!("Hidden by {hidden}"), hidden);
    }
    things.add("A template", &format!("{date}, rt1_recurrenceRule = x'00'"));
    let mut scene = beside(&things).await;
    scene.say("/tasks").await;

    things.edit("Pay rent", &format!("status = 3, stopDate = {}", scene.clock.now().timestamp() - 60));
    things.edit("Dentist", &format!("title = 'Dentist, with the X-rays', {}", on("2027-04-15")));
    things.edit("Sort the post", "trashed = 1");
    things.edit("File the lease", "start = 1");
    things.edit("Old idea", "start = 2");
    assert_eq!(scene.pipeline().world.things.as_ref().unwrap().pull(patience()).await, None);
    scene.say("/tasks").await;
    assert_eq!(scene.count("tasks WHERE state = 'done' AND closed_at LIKE '%23:59:00%'"), 1);

    things.edit("Pay rent", "status = 0");
    things.edit("Sort the post", "trashed = 0");
    things.db.execute("DELETE FROM TMTask WHERE title = 'Tax return'", []).unwrap();
    things.settle(&mut scene).await;
    scene.say("/tasks").await;
    assert_eq!(things.urls(), Vec::<String>::new());
    assert_snapshot!(scene.end().await, @r"
    > /tasks
    6 open tasks.
    1. Pay rent · today
    2. Dentist · Wed Apr 14, 4:30 pm
    3. Tax return · Mon May 31
    4. File the lease
    5. Old idea
    6. Sort the post
    [1 done] [2 done] [3 done]
    > /tasks
    2 open tasks.
    1. Dentist, with the X-rays · Thu Apr 15, 4:30 pm
    2. Tax return · Mon May 31
    [1 done] [2 done]
    > /tasks
    3 open tasks.
    1. Pay rent · today
    2. Dentist, with the X-rays · Thu Apr 15, 4:30 pm
    3. Sort the post
    [1 done] [2 done] [3 done]
    ");
}

#[tokio::test]
async fn changes_in_the_chat_reach_things() {
    let things = FakeThings::empty();
    things.add("Kitchen", "type = 1");
    let mut scene = beside(&things).await;
    let dump = "/braindump I need to order tiles for the kitchen. I have to send the quote tomorrow.";
    say(
        &mut scene,
        &things,
        &[dump, "/remind Friday 3pm call the garage", "/remind every day at 8am stretch"],
    )
    .await;
    say(
        &mut scene,
        &things,
        &["/tasks quote", "1 to Saturday", "/tasks tiles", "1 done", "/tasks garage", "drop 1"],
    )
    .await;
    say(&mut scene, &things, &["/undo", "/undo", "/undo", "/task a mistake", "/undo"]).await;
    scene
        .database()
        .execute("UPDATE tasks SET title = 'Send the new quote' WHERE title LIKE '%quote'", [])
        .unwrap();
    say(&mut scene, &things, &["/tasks tiles", "1 someday"]).await;
    assert_eq!(wait(&mut scene, 3).await, "");
    assert!(!things.take_urls(scene.clock.now()));
    assert_snapshot!(scene.end().await, @r"
    > /braindump I need to order tiles for the kitchen. I have to send the quote tomorrow.
    Filed 2 things.
    1. Task · Order tiles for the kitchen
    2. Task · Send the quote · tomorrow, Tue Apr 13
    [Refile] [Undo]
    > /remind Friday 3pm call the garage
    I'll remind you: call the garage · Fri Apr 16, 3:00 pm
    [Undo]
    > /remind every day at 8am stretch
    I'll remind you: stretch · tomorrow, Tue Apr 13, 8:00 am · repeats
    [Undo]
    (Things)
    [ ] Order tiles for the kitchen · in Kitchen · Anytime
    [ ] Send the quote · 4/13
    [ ] call the garage · 4/16 15:00
    > /tasks quote
    Open tasks with “quote”:
    1. Send the quote · tomorrow
    [1 done]
    > 1 to Saturday
    Moved: Send the quote · Sat Apr 17
    [Undo]
    > /tasks tiles
    Open tasks with “tiles”:
    1. Order tiles for the kitchen
    [1 done]
    > 1 done
    Done: Order tiles for the kitchen
    [Undo]
    > /tasks garage
    Open tasks with “garage”:
    1. call the garage · Fri Apr 16, 3:00 pm
    [1 done]
    > drop 1
    Dropped: call the garage
    [Undo]
    (Things)
    [x] Order tiles for the kitchen · in Kitchen · Anytime
    [ ] Send the quote · 4/17
    [-] call the garage · 4/16 15:00
    > /undo
    Undone. Back as it was: call the garage
    > /undo
    Undone. Back as it was: Order tiles for the kitchen
    > /undo
    Undone. Back as it was: Send the quote
    > /task a mistake
    Task added: a mistake
    [Undo]
    > /undo
    Undone. I removed the task: a mistake
    (Things)
    [ ] Order tiles for the kitchen · in Kitchen · Anytime
    [ ] Send the quote · 4/13
    [ ] call the garage · 4/16 15:00
    [-] a mistake · Inbox
    > /tasks tiles
    Open tasks with “tiles”:
    1. Order tiles for the kitchen
    [1 done]
    > 1 someday
    Moved to Someday: Order tiles for the kitchen. I won't bring it up until you do.
    [Undo]
    (Things)
    [ ] Order tiles for the kitchen · in Kitchen · Someday
    [ ] Send the new quote · 4/13
    [ ] call the garage · 4/16 15:00
    [-] a mistake · Inbox
    ");
}

#[tokio::test]
async fn the_loop_wakes_for_a_changed_task_and_by_the_clock() {
    let things = FakeThings::empty();
    let mut scene = beside(&things).await;
    scene.say("/task buy milk").await;
    eventually("the write", || things.take_urls(scene.clock.now()).then_some(())).await;
    things.add("Sort the post", "");
    scene.jump_to("09:01");
    eventually("the to-do", || (open_tasks(&scene).len() == 2).then_some(())).await;
    scene.end().await;
}

#[tokio::test]
async fn a_reminder_rings_unless_it_was_ticked_off_even_a_moment_before() {
    let things = FakeThings::empty();
    let mut scene = beside(&things).await;
    say(&mut scene, &things, &["/remind 15:00 call the garage", "/remind 15:00 call the bank"]).await;
    things.edit("call the garage", "status = 3");
    things.edit("call the bank", "notes = 'rewritten'");
    scene.stop().await;
    scene.jump_to("15:01");
    things.edit("call the bank", "reminderTime = NULL");
    scene.start().await;
    let rung = scene.settle().await;
    assert!(rung.contains("bank") && !rung.contains("garage"), "{rung}");
    scene.end().await;
}

#[tokio::test]
async fn the_owners_words_stay_text() {
    let things = FakeThings::empty();
    let mut scene = beside(&things).await;
    let title = "R&D + 견적서 #a%20b?&completed=true&list=x $(y) 'z'";
    scene.say(&format!("/task {title}")).await;
    scene.say(&format!("/task {}", "아주 긴 제목 ".repeat(450))).await;
    let before = open_tasks(&scene);
    things.settle(&mut scene).await;
    assert_eq!(things.shown().lines().next().unwrap(), format!("[ ] {title} · Inbox"));
    assert_eq!(wait(&mut scene, 3).await, "");
    assert_eq!((open_tasks(&scene), things.urls().len()), (before, 2));
    scene.end().await;
}

#[tokio::test]
async fn a_restart_or_a_retry_leaves_one_to_do() {
    let things = FakeThings::empty();
    let mut scene = beside(&things).await;
    scene.say("/task buy milk").await;
    wait(&mut scene, 0).await;
    scene.stop().await;
    things.take_urls(scene.clock.now());
    scene.jump_to("10:00");
    scene.start().await;
    things.settle(&mut scene).await;
    assert_eq!((things.shown().as_str(), things.urls().len()), ("[ ] buy milk · Inbox", 1));

    // Things hangs, and then takes both the add and its retry.
    scene.say("/task buy eggs").await;
    wait(&mut scene, 1).await;
    things.settle(&mut scene).await;
    // The two were made in the same instant, so either may be the one that stays.
    let mut shown: Vec<String> = things.shown().lines().map(String::from).collect();
    shown.sort();
    assert_eq!(shown, ["[ ] buy eggs · Inbox", "[ ] buy milk · Inbox", "[-] buy eggs · Inbox"]);
    assert_eq!(open_tasks(&scene).len(), 2);
    scene.end().await;
}

#[tokio::test]
async fn an_undo_wins_over_its_own_write_in_flight_and_things_wins_a_real_conflict() {
    let things = FakeThings::empty();
    things.add("Pay rent", &on("2027-04-13"));
    let mut scene = beside(&things).await;
    for line in ["/tasks", "1 done", "/undo", "/task a mistake", "/undo"] {
        scene.say(line).await;
        wait(&mut scene, 0).await;
    }
    things.settle(&mut scene).await;
    assert_eq!(things.shown(), "[ ] Pay rent · 4/13\n[-] a mistake · Inbox");

    scene.say("/tasks").await;
    scene.say("1 to Friday").await;
    wait(&mut scene, 0).await;
    things.lose_urls();
    things.edit("Pay rent", &on("2027-04-20"));
    wait(&mut scene, 3).await;
    assert!(!things.take_urls(scene.clock.now()));
    let dates: Vec<_> = open_tasks(&scene).iter().map(|task| task.due_date(Seoul)).collect();
    assert_eq!(dates, ["2027-04-20".parse().ok()]);
    scene.end().await;
}

#[tokio::test]
async fn a_task_reopened_here_after_its_to_do_was_trashed_is_added_anew() {
    let things = FakeThings::empty();
    let mut scene = beside(&things).await;
    say(&mut scene, &things, &["/task buy milk", "/tasks", "1 done"]).await;
    things.edit("buy milk", "trashed = 1");
    things.settle(&mut scene).await;
    scene.jump_to("09:05");
    say(&mut scene, &things, &["/undo"]).await;
    assert_eq!(things.shown(), "[x] buy milk · Trash · Inbox\n[ ] buy milk · Inbox");
    scene.end().await;
}

#[tokio::test]
async fn each_trouble_is_told_once_and_nothing_is_lost() {
    let things = FakeThings::empty();
    things.add("Water the plants", "rt1_repeatingTemplate = 'weekly'");
    let mut scene = beside(&things).await;
    scene.note("(Things takes no URLs)");
    scene.say("/task buy milk").await;
    wait(&mut scene, 10).await;
    things.lose_urls();
    wait(&mut scene, 6).await;
    say(&mut scene, &things, &["/tasks milk"]).await;

    scene.note("(Things URLs are off)");
    things.db.execute("UPDATE TMSettings SET uriSchemeAuthenticationToken = NULL", []).unwrap();
    scene.say("1 done").await;
    wait(&mut scene, 3).await;

    scene.note("(the database can't be read)");
    things.db.execute("ALTER TABLE Meta RENAME TO Away", []).unwrap();
    wait(&mut scene, 3).await;
    scene.stop().await;
    scene.start().await;
    let pulled = scene.pipeline().world.things.as_ref().unwrap().pull(patience()).await;
    std::assert_matches!(pulled, Some(Trouble::Unreadable(_)));
    say(&mut scene, &things, &["/task buy eggs"]).await;

    scene.note("(all is well)");
    let mend = "UPDATE TMSettings SET uriSchemeAuthenticationToken = 'new'; ALTER TABLE Away RENAME TO Meta";
    things.db.execute_batch(mend).unwrap();
    say(&mut scene, &things, &["/tasks plants", "1 done"]).await;
    wait(&mut scene, 20).await;
    assert_eq!(things.urls().iter().filter(|url| url.contains("id=Water")).count(), 2);
    scene.say("/tasks").await;
    assert_snapshot!(scene.end().await, @r"
    (Things takes no URLs)
    > /task buy milk
    Task added: buy milk
    [Undo]
    My change to “buy milk” hasn't shown up in Things. Check that Things opens, and that Settings → General → Enable Things URLs is on. Your changes are kept here, and I'll keep trying.
    > /tasks milk
    Open tasks with “milk”:
    1. buy milk
    [1 done]
    (Things)
    [ ] Water the plants · Inbox
    [ ] buy milk · Inbox
    (Things URLs are off)
    > 1 done
    Done: buy milk
    [Undo]
    I can't change to-dos in Things until you switch on Settings → General → Enable Things URLs there. Your changes are kept here, and will follow.
    (the database can't be read)
    I can't read Things (no such table: Meta), so your tasks here may be out of date. Check that biseo has Full Disk Access, in System Settings → Privacy & Security. Changes you make here are kept until then.
    > /task buy eggs
    Task added: buy eggs
    [Undo]
    (Things)
    [ ] Water the plants · Inbox
    [ ] buy milk · Inbox
    (all is well)
    > /tasks plants
    Open tasks with “plants”:
    1. Water the plants
    [1 done]
    > 1 done
    Done: Water the plants
    [Undo]
    (Things)
    [ ] Water the plants · Inbox
    [x] buy milk · Inbox
    [ ] buy eggs · Inbox
    Things won't let me change “Water the plants”, which repeats. I've kept your change here; please make it in Things too.
    > /tasks
    1 open task.
    1. buy eggs
    [1 done]
    ");
}

#[tokio::test]
async fn a_backlog_is_written_within_the_rate_limit() {
    let things = FakeThings::empty();
    let mut scene = beside(&things).await;
    say(&mut scene, &things, &["/task buy milk"]).await;
    let (milk, mut db) = (open_tasks(&scene).remove(0), scene.database());
    biseo::store::transact(&mut db, |db| (0..120).try_for_each(|_| tasks::add(db, milk.clone()).map(drop)))
        .unwrap();
    things.settle(&mut scene).await;
    assert_eq!(things.urls().len(), 100);
    scene.clock.set(scene.clock.now() + TimeDelta::seconds(10));
    things.settle(&mut scene).await;
    assert_eq!((things.shown().lines().count(), open_tasks(&scene).len()), (121, 121));
    scene.end().await;
}

#[tokio::test]
async fn a_real_database_reads_as_an_independent_library_reads_it() {
    let Some(folder) = outside_data("things") else { return };
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let current = ["inbox", "today", "anytime", "someday"].into_iter().flat_map(|list| {
        expected[list].as_array().unwrap().iter().filter_map(move |item| {
            let date = item["start_date"].as_str().or(item["deadline"].as_str()).map(str::to_owned);
            let title = item["title"].as_str().unwrap().to_owned();
            (item["type"] == "to-do" && (list == "inbox" || date.is_some())).then_some((title, date))
        })
    });
    let things = FakeThings::copy_of(&folder.join("main.sqlite"));
    let mut scene = beside(&things).await;
    let found = open_tasks(&scene);
    let found =
        found.iter().map(|task| (task.title.clone(), task.due_date(Seoul).map(|date| date.to_string())));
    let mut found: Vec<_> = found.collect();
    found.sort();
    assert_eq!(found, Vec::from_iter(BTreeSet::from_iter(current)));

    let project = &expected["projects"][2];
    let title = format!("Tidy {}", project["title"].as_str().unwrap());
    say(&mut scene, &things, &[&format!("/task {title}"), "/tasks tidy", "1 done"]).await;
    let line = format!("[x] {title} · in {} · Anytime", project["uuid"].as_str().unwrap());
    assert_eq!(things.shown().lines().last().unwrap(), line);
    scene.end().await;
}
