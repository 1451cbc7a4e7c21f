//! What is particular to iMessage, through the real adapter and a stand-in `imsg`.

use std::sync::Arc;
use std::time::Duration;

use biseo::channels::imessage::{self, IMessage};
use biseo::chat::{Attachment, AttachmentKind, Channel, DownloadError, Health, Problem, Said};
use biseo::clock::Clock;
use biseo::config::{Config, Home};
use biseo::store::Store;
use chrono::TimeDelta;
use insta::assert_snapshot;
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use crate::support::binary::Installed;
use crate::support::imessage::{FakeIMessage, handle};
use crate::support::intake::Inbox;
use crate::support::phone::{Draft, OWNER, Phone, Place, STRANGER, SendFault, Upload};
use crate::support::scene::{Scene, Setup};
use crate::support::{eventually, speech};

async fn scene_of(setup: Setup) -> (Scene, Arc<FakeIMessage>) {
    let clock = setup.clock();
    let fake = Arc::new(FakeIMessage::start(clock.clone()).await);
    (setup.with_phone(fake.clone(), clock).await, fake)
}

async fn scene() -> (Scene, Arc<FakeIMessage>) {
    scene_of(Setup::default()).await
}

fn health(scene: &Scene) -> Health {
    scene.pipeline().world.channels[0].1.borrow().clone()
}

async fn check(scene: &Scene) -> Result<(), Problem> {
    imessage::check(&scene.home, &Config::load(&scene.home.config()).unwrap().imessage.unwrap()).await
}

/// The adapter alone.
fn adapter(fake: &FakeIMessage, clock: &Clock) -> IMessage {
    let home = Home::at(&fake.program().with_file_name("home")).unwrap();
    let store = Store::open(&home.database()).unwrap();
    IMessage::new(&home, &toml::from_str(&fake.settings(&[])).unwrap(), store, clock.clone())
}

#[tokio::test]
async fn numbers_stand_in_for_buttons_through_a_restart() {
    let (mut scene, fake) = scene().await;
    let mut transcript = String::new();
    let mut say = async |scene: &mut Scene, text: &str| {
        let before = fake.shown().len();
        scene.say(text).await;
        transcript += &format!("> {text}\n{}\n", fake.shown()[before].markup);
    };
    say(&mut scene, "/braindump I need to order toner. I need to call the dentist.").await;
    say(&mut scene, "4").await;
    say(&mut scene, "/task water the plants").await;
    scene.stop().await;
    scene.start().await;
    say(&mut scene, "1").await;
    say(&mut scene, "1").await;
    say(&mut scene, "/task book the ferry").await;
    say(&mut scene, "/tasks").await;
    say(&mut scene, "1").await;
    assert_snapshot!(transcript, @r"
    > /braindump I need to order toner. I need to call the dentist.
    Filed 2 things.
    1. Task · Order toner
    2. Task · Call the dentist

    [3] Refile  [4] Undo
    > 4
    Undone. I took back “Order toner” and 1 more. Your own words are still kept.
    > /task water the plants
    Task added: water the plants

    [1] Undo
    > 1
    Undone. I removed the task: water the plants
    > 1
    That button no longer does anything.
    > /task book the ferry
    Task added: book the ferry

    [1] Undo
    > /tasks
    1 open task.
    1. book the ferry

    [1 done]
    > 1
    In the diary: “1”

    [1] Sort it  [2] Undo
    ");
}

#[tokio::test]
async fn a_number_means_what_it_meant_when_it_was_sent() {
    let (mut scene, fake) = scene().await;
    scene.say("/remind 10:00 call the garage").await;
    scene.say("/remind 10:01 order toner").await;
    scene.say("/remind 11:00 stretch").await;
    scene.until("10:01").await;
    assert!(fake.shown().pop().unwrap().markup.ends_with("[4] Done  [5] Tomorrow  [6] Drop"));
    assert!(scene.say("4").await.starts_with("Done: order toner"));
    let sent_at = scene.clock.now();
    scene.until("11:00").await;
    assert!(fake.shown().pop().unwrap().markup.ends_with("[1] Done  [2] Tomorrow  [3] Drop"));
    fake.mac().add(&handle(OWNER), "iMessage", json!({ "text": "3", "created_at": sent_at }));
    assert!(scene.answered().await.starts_with("Dropped: call the garage"));
}

#[tokio::test]
async fn only_an_owners_direct_imessage_is_heard() {
    for mixes_services in [true, false] {
        let (mut scene, fake) = scene().await;
        fake.mac().mixes_services = mixes_services;
        scene.say("/task order toner").await;
        let (owner, undo) = (handle(OWNER), || json!({ "text": "/undo" }));
        for service in ["SMS", "RCS", ""] {
            fake.mac().add(&owner, service, undo());
        }
        fake.mac().add(&handle(STRANGER), "iMessage", undo());
        fake.send(Draft { place: Place::Group, ..Draft::text("/here") });
        // History that iCloud fills in, a row that is no message, and two that are in no chat.
        fake.mac().add(
            &owner,
            "iMessage",
            json!({ "text": "/undo", "created_at": "2026-01-01T00:00:00.000Z" }),
        );
        fake.mac().add(&owner, "iMessage", json!({}));
        for _ in 0..2 {
            fake.mac().add(&owner, "iMessage", json!({ "text": "/undo", "chat_id": 0 }));
        }
        scene.post(Draft::text("/tasks"));
        scene.wait_for("the list", |_| fake.shown().len() > 1).await;
        assert!(scene.settle().await.starts_with("1 open task."));
        assert_eq!(scene.count("inbox"), 2);
    }
}

#[tokio::test]
async fn a_message_whose_service_cannot_be_read_waits() {
    let (mut scene, fake) = scene().await;
    scene.say("/tasks").await;
    let [database, aside] = ["chat.db", "aside.db"].map(|name| fake.program().with_file_name(name));
    scene.post(Draft::text("/task order toner"));
    std::fs::rename(&database, &aside).unwrap();
    assert_eq!(check(&scene).await, Err(Problem::NoDiskAccess));
    eventually("the problem", || (health(&scene).problem == Some(Problem::NoDiskAccess)).then_some(())).await;
    assert_eq!(scene.count("inbox"), 1);
    std::fs::rename(aside, database).unwrap();
    scene.wait_for("the answer", |scene| fake.shown().len() == 2 && health(scene).problem.is_none()).await;
}

#[tokio::test]
async fn a_shared_apple_id_starts_no_loop() {
    let (mut scene, fake) = scene().await;
    fake.mac().echoes = true;
    scene.say("/task order toner").await;
    scene.press("Undo").await;
    let said = scene.say("/tasks").await;
    // As on another Mac or after a power cut, every row comes again.
    scene.stop().await;
    let rewind = "UPDATE state SET value = json_set(value, '$.row', -1) WHERE name = 'imessage:cursor'";
    assert_eq!(scene.database().execute(rewind, []), Ok(1));
    scene.jump_to("09:01");
    scene.start().await;
    assert!(scene.say(&said).await.starts_with("In the diary"));
    assert_eq!((scene.count("inbox"), fake.shown().len()), (4, 4));
}

#[tokio::test]
async fn the_first_start_skips_history_and_another_macs_lower_rows_are_heard() {
    let (setup, clock) = (Setup::default(), Setup::default().clock());
    let fake = Arc::new(FakeIMessage::start(clock.clone()).await);
    (0..5).for_each(|_| _ = fake.send(Draft::text("/task from before")));
    let mut scene = setup.with_phone(fake.clone(), clock).await;
    scene.stop().await;
    fake.mac().rows.truncate(1);
    scene.start().await;
    assert_eq!(scene.say("/tasks").await, "No open tasks.");
}

#[tokio::test]
async fn imsg_is_started_again_when_it_dies_hangs_or_stops_watching() {
    let clock = Setup::default().clock();
    let (fake, inbox) = (FakeIMessage::start(clock.clone()).await, Inbox::start(clock.clone()));
    let (channel, intake) =
        (adapter(&fake, &clock).with_patience(Duration::from_secs(1)), inbox.intake.clone());
    let _listening = AbortOnDropHandle::new(tokio::spawn(async move { channel.listen(intake).await }));
    let in_time = async |what, happened: &dyn Fn() -> bool| {
        let pass = || clock.set(clock.now() + TimeDelta::seconds(1));
        eventually(what, || happened().ok_or_else(pass).ok()).await;
    };
    let heard = || inbox.health.borrow().last_heard;
    in_time("the start", &|| heard().is_some()).await;
    let first = heard();
    in_time("a sign of life", &|| heard() > first).await;

    let ended = json!({ "method": "error", "params": { "error": { "message": "disk I/O error" } } });
    for fault in 0..3 {
        fake.watcher(|child| match fault {
            0 => child.output = None,
            1 => child.is_hung = true,
            _ => ["not JSON".to_owned(), ended.to_string()].iter().for_each(|line| child.write(line)),
        });
        fake.send(Draft::text("hello"));
        in_time("the message", &|| inbox.arrivals().len() == fault + 1 && inbox.problem().is_none()).await;
    }
    let running = || fake.mac().children.iter().filter(|child| child.output.is_some()).count();
    in_time("the old children to go", &|| running() == 1).await;
    assert!(fake.mac().children.len() >= 4);
}

#[tokio::test]
async fn a_line_over_32_mib_is_passed_over_and_the_next_is_read() {
    let clock = Setup::default().clock();
    let (fake, inbox) = (FakeIMessage::start(clock.clone()).await, Inbox::start(clock.clone()));
    let (channel, intake) = (adapter(&fake, &clock), inbox.intake.clone());
    let _listening = AbortOnDropHandle::new(tokio::spawn(async move { channel.listen(intake).await }));
    eventually("the start", || fake.listening().then_some(())).await;
    for (text, size) in [("large", 1 << 20), ("vast", 32 << 20), ("small", 0)] {
        fake.mac().add(&handle(OWNER), "iMessage", json!({ "text": text, "filler": "a".repeat(size) }));
    }
    let text = |said| if let Said::Message(message) = said { message.text } else { panic!("a press") };
    let texts: Vec<_> = inbox.wait_for(2).await.into_iter().map(|arrival| text(arrival.said)).collect();
    assert_eq!(texts, ["large", "small"]);
}

#[tokio::test]
async fn each_thing_to_fix_is_named_and_needs_no_restart() {
    let (mut scene, fake) = scene().await;
    let has = async |scene: &Scene, problem: Option<Problem>| {
        scene.wait_for(&format!("{problem:?}"), |scene| health(scene).problem == problem).await;
    };
    assert_eq!(check(&scene).await, Ok(()));
    std::fs::remove_file(fake.program()).unwrap();
    fake.watcher(|child| child.output = None);
    has(&scene, Some(Problem::NoImsg)).await;
    assert_eq!(check(&scene).await, Err(Problem::NoImsg));

    fake.mac().denies_disk = true;
    fake.install();
    has(&scene, Some(Problem::NoDiskAccess)).await;
    assert_eq!(check(&scene).await, Err(Problem::NoDiskAccess));

    fake.mac().denies_automation = true;
    fake.mac().denies_disk = false;
    scene.post(Draft::text("/task order toner"));
    has(&scene, Some(Problem::NoAutomation)).await;
    fake.mac().denies_automation = false;
    has(&scene, None).await;
    assert_eq!(scene.answered().await, "Task added: order toner\n[Undo]");
}

#[tokio::test]
async fn a_second_try_is_not_mistaken_for_an_earlier_reply_with_the_same_words() {
    let (mut scene, fake) = scene().await;
    scene.say("/tasks").await;
    fake.fail_sends(&[SendFault::ServerError, SendFault::AnswerLost]);
    scene.post(Draft::text("/tasks"));
    scene.wait_for("delivery", |scene| scene.count("outbox WHERE state = 'sent'") == 2).await;
    assert_eq!(fake.shown().len(), 2);
}

#[tokio::test]
async fn a_long_reply_comes_in_plain_pieces_with_its_choices_last() {
    let (mut scene, fake) = scene().await;
    for _ in 0..8 {
        scene.say(&format!("/task {}", "👨‍👩‍👧‍👦터 ".repeat(60))).await;
    }
    scene.say("/tasks").await;
    let pieces = fake.shown().split_off(8);
    assert!(pieces.len() > 1 && pieces[0].markup.starts_with("8 open tasks.\n1. "));
    assert_eq!(pieces.iter().position(|piece| !piece.buttons.is_empty()), Some(pieces.len() - 1));
    assert!(scene.press("1 done").await.starts_with("Done: "));
}

#[tokio::test]
async fn a_voice_memo_is_heard_by_whisper_alone() {
    let Some(model) = speech::model() else { return };
    let (mut scene, _) = scene_of(Setup::default().with_model(&model)).await;
    scene.speak(&speech::fixture("short-en.caf")).await;
    let diary = scene.memory("diary/2027-04-12.md");
    assert!(diary.contains("· voice · ") && !diary.contains("Apple"), "{diary}");
}

#[tokio::test]
async fn a_file_is_copied_within_its_limit_once_it_is_there() {
    let clock = Setup::default().clock();
    let (fake, inbox) = (FakeIMessage::start(clock.clone()).await, Inbox::start(clock.clone()));
    let channel = adapter(&fake, &clock);
    let arrive = async {
        eventually("the start", || fake.listening().then_some(())).await;
        fake.send(Draft::file(Upload::VoiceNote(b"opus!".to_vec())));
        inbox.wait_for(1).await.remove(0).said
    };
    let said =
        tokio::select! { said = arrive => said, _ = channel.listen(inbox.intake.clone()) => unreachable!() };
    let Said::Message(message) = said else { panic!("{said:?}") };
    let (memo, target) = (&message.attachments[0], fake.program().with_file_name("copy"));
    assert_eq!((memo.kind, &*message.text), (AttachmentKind::Voice, ""));
    std::assert_matches!(channel.download(memo, &target, 4).await, Err(DownloadError::TooLarge { limit: 4 }));
    channel.download(memo, &target, 5).await.unwrap();
    assert_eq!(std::fs::read(&target).unwrap(), b"opus!");
    let on_its_way = Attachment { locator: format!("{}.later", memo.locator), ..memo.clone() };
    std::assert_matches!(channel.download(&on_its_way, &target, 5).await, Err(DownloadError::Transient(_)));
}

#[tokio::test]
async fn the_children_get_no_token_and_end_with_biseo() {
    let fake = FakeIMessage::start(Clock::System).await;
    let biseo = Installed::with_config(&Setup::default().config(Some(&fake)));
    for (round, is_killed) in [false, true].into_iter().enumerate() {
        let mut service = biseo.serve(&[("ANTHROPIC_API_KEY", "secret"), ("BISEO_LOG", "trace")]);
        eventually("the start", || fake.listening().then_some(())).await;
        fake.send(Draft::text("/task order toner"));
        eventually("the answer", || fake.shown().get(round).map(drop)).await;
        assert!(!service.log().contains("toner"));
        if !is_killed {
            assert_eq!(service.terminate().await, Some(0));
        }
        drop(service);
        let all_ended = || fake.mac().children.iter().all(|child| child.output.is_none());
        eventually("the children to end", || all_ended().then_some(())).await;
    }
    for child in &fake.mac().children {
        let (arguments, names) = (&child.arguments, &child.variables);
        assert!(
            arguments.starts_with("rpc --db /") && names.contains("HOME") && !names.contains("KEY"),
            "{names}"
        );
    }
}
