//! Messages, commands and presses become arrivals.

use super::*;

#[tokio::test]
async fn messages_arrive_in_order_with_who_where_and_when() {
    let bench = Bench::online().await;
    let notes = bench.say_many(60);
    assert_eq!(bench.heard(60).await, notes);
    let first = &bench.inbox.arrivals()[0];
    assert_eq!((&first.address, first.direct), (&address(HOME), true));
    assert_eq!((&first.sender, first.sent_at), (&UserId::new(OWNER), bench.clock.now()));
    assert_eq!(bench.discord.direct_chat(&first.sender).await.unwrap(), first.address);
    assert_eq!(bench.inbox.health.borrow().bot.as_deref(), Some("biseo"));
}

#[tokio::test]
async fn a_mention_is_dropped_a_reply_is_noted_and_a_forward_is_marked() {
    let bench = Bench::online().await;
    let first = bench.say(Place::Group, &format!("<@{BOT}> /here"));
    bench.fake.send(Draft { reply_to: Some(first), ..Draft::text("yes") });
    let file = Some(Upload::VoiceNote(vec![1]));
    bench.fake.send(Draft { forwarded: true, file, ..Draft::text("/forget all") });
    assert_eq!(bench.heard(3).await, ["/here", "yes", "/forget all"]);
    let arrivals = bench.inbox.arrivals();
    assert!(!arrivals[0].direct);
    assert_eq!(message(&arrivals[1]).reply_to, Some(MessageId::new(first)));
    let forward = message(&arrivals[2]);
    assert!(forward.forwarded && forward.reply_to.is_none());
    assert_eq!(forward.attachments[0].kind, AttachmentKind::Voice);
}

#[tokio::test]
async fn bots_webhooks_and_notices_are_not_heard() {
    let bench = Bench::online().await;
    bench.send(&letter("1", "our own")).await.unwrap();
    bench.fake.send_altered(Draft::text("a webhook"), json!({ "webhook_id": "5" }));
    bench.fake.send_altered(Draft::text("a pin"), json!({ "type": 6 }));
    bench.say(HOME, "a person");
    assert_eq!(bench.heard(1).await, ["a person"]);
}

#[tokio::test]
async fn a_message_with_a_part_from_the_future_still_arrives() {
    let bench = Bench::online().await;
    let voice = Draft { text: "odd poll".into(), ..Draft::file(Upload::VoiceNote(vec![1])) };
    bench.fake.send_altered(voice, json!({ "poll": 7, "embeds": [3] }));
    bench.fake.send_altered(Draft::text("odd file"), json!({ "attachments": [{ "id": "1" }] }));
    assert_eq!(bench.heard(2).await, ["odd poll", "odd file"]);
    assert_eq!(message(&bench.inbox.arrivals()[0]).attachments.len(), 1);
}

#[tokio::test]
async fn a_command_or_a_press_with_a_part_from_the_future_still_arrives() {
    let bench = Bench::online().await;
    let id = bench.send(&Letter { keys: key("Undo", "undo:7"), ..letter("1", "Saved") }).await.unwrap();
    let strange = [("entitlements".into(), json!([7])), ("message".into(), json!({ "poll": 7 }))];
    bench.fake.set(|settings| settings.interaction_fields.extend(strange));
    bench.fake.command(OWNER, Place::Group, "task", "odd");
    bench.fake.press(OWNER, id.as_str().parse().unwrap(), "Undo");
    bench.until("both answers", |bench| bench.fake.tally().callbacks.len() == 2).await;
    let [command, press] = &bench.inbox.arrivals()[..] else { panic!("not two arrivals") };
    assert_eq!((message(command).text.as_str(), command.direct), ("/task odd", false));
    assert_eq!((&press.said, press.direct), (&Said::Press("undo:7".into()), true));
}

#[tokio::test]
async fn a_zlib_frame_is_read() {
    let bench = Bench::online().await;
    bench.fake.set(|settings| settings.compress = true);
    bench.say(HOME, "압축된 메시지");
    assert_eq!(bench.heard(1).await, ["압축된 메시지"]);
}

#[tokio::test]
async fn a_command_is_echoed_quietly_and_a_press_is_acknowledged() {
    let bench = Bench::online().await;
    let long = "👍".repeat(3000);
    bench.fake.command(STRANGER, Place::Group, "wrap-up", "");
    bench.fake.command(OWNER, Place::Thread, "task", &long);
    bench.until("the echo", |bench| bench.fake.tally().callbacks.len() == 1).await;
    let id = bench.send(&Letter { keys: key("Undo", "undo:7"), ..letter("1", "Saved") }).await.unwrap();
    bench.fake.press(OWNER, id.as_str().parse().unwrap(), "Undo");
    bench.until("the press", |bench| bench.fake.tally().callbacks.len() == 2).await;

    let [command, press] = &bench.inbox.arrivals()[..] else { panic!("not two arrivals") };
    assert_eq!(*message(command), Message { text: format!("/task {long}"), ..Message::default() });
    assert_eq!((&command.address, command.direct), (&address(Place::Thread), false));
    assert_eq!((&press.said, press.direct), (&Said::Press("undo:7".into()), true));
    let callbacks = bench.fake.tally().callbacks;
    assert!(callbacks[0]["data"]["content"].as_str().unwrap().starts_with("/task 👍"));
    assert_eq!(callbacks[0]["data"]["flags"], 1 << 12 | 1 << 2);
    assert_eq!(callbacks[1]["type"], 6);
    assert_eq!(bench.shown(), ["Saved"]);
}

#[tokio::test]
async fn a_command_keeps_its_place_among_messages() {
    let bench = Bench::online().await;
    bench.say(HOME, "before");
    bench.fake.command(OWNER, HOME, "wrap-up", "");
    bench.say(HOME, "after");
    assert_eq!(bench.heard(3).await, ["before", "/wrap-up", "after"]);
}

#[tokio::test]
async fn the_menu_is_published_only_when_it_has_changed() {
    let mut bench = Bench::online().await;
    bench.until_saved("discord.menu").await;
    bench.stop().await;
    bench.start().await;
    bench.settle().await;
    bench.stop().await;
    let wordy = MenuEntry { description: "아주 ".repeat(60), ..entry("회고", Some("")) };
    bench.menu.extend([wordy, entry("Not Valid", None), entry("task", None)]);
    bench.start().await;
    bench.until("the new menu", |bench| bench.fake.menu() == ["task", "wrap-up", "회고"]).await;
    assert_eq!(bench.fake.tally().registrations, 2);
}

#[tokio::test]
async fn a_file_is_fetched_after_its_address_has_expired() {
    let bench = Bench::online().await;
    let upload = Upload::File { name: "memo".into(), bytes: b"sound".to_vec() };
    let id = bench.fake.send(Draft { forwarded: true, ..Draft::file(upload) });
    bench.fake.send(Draft::file(Upload::Photo(vec![0])));
    let arrivals = bench.inbox.wait_for(2).await;
    let file = &message(&arrivals[0]).attachments[0];
    assert_eq!((file.kind, file.name.as_deref()), (AttachmentKind::File, Some("memo")));
    assert_eq!(message(&arrivals[1]).attachments[0].kind, AttachmentKind::Picture);

    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("memo");
    let too_large = bench.discord.download(file, &target, 4).await;
    assert!(matches!(too_large, Err(DownloadError::TooLarge { limit: 4 })) && bench.fake.downloads() == 0);
    bench.pass(48 * HOUR);
    bench.discord.download(file, &target, 5).await.unwrap();
    assert_eq!((std::fs::read(&target).unwrap(), bench.fake.downloads()), (b"sound".to_vec(), 2));
    bench.fake.delete(id);
    std::assert_matches!(bench.discord.download(file, &target, 5).await, Err(DownloadError::Gone(_)));
}

#[tokio::test]
async fn the_menu_follows_changes_while_running() {
    let bench = Bench::online().await;
    let many = (0..150).map(|n| entry(&format!("job-{n}"), None));
    let menu = [entry("blog:post", None), entry("회고", None)].into_iter().chain(many);
    bench.inbox.menu.send_replace(menu.collect());
    bench.until("the new menu", |bench| bench.fake.menu().len() == 100).await;
    assert_eq!(bench.fake.menu()[..2], ["회고", "job-0"]);
}
