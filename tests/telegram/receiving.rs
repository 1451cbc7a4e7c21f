//! What each kind of update becomes.

use biseo::chat::{Attachment, AttachmentKind, ChatId, DownloadError, MessageId, News, UserId};
use serde_json::json;

use super::sending::{keys, post};
use super::*;
use crate::support::phone::{Draft, Place, STRANGER, Upload};
use crate::support::telegram::{Fault, TOPIC};

const DIRECT: Place = Place::Direct(OWNER);

#[tokio::test]
async fn a_message_arrives_with_its_sender_place_and_time() {
    let rig = Rig::listening().await;
    let first = rig.fake.send(Draft::text("안녕"));
    rig.fake.send(Draft { reply_to: Some(first), ..Draft::text("this one") });
    rig.fake.send(Draft { forwarded: true, ..Draft::text("/forget@other_bot all") });
    let arrivals = rig.inbox.wait_for(3).await;
    let said = Message { id: Some(MessageId::new(first)), text: "안녕".into(), ..Message::default() };
    let expected = Arrival {
        key: format!("telegram:5000000001:{OWNER}:{first}"),
        address: rig.bot.direct_chat(&UserId::new(OWNER)).await.unwrap(),
        direct: true,
        sender: UserId::new(OWNER),
        sent_at: rig.clock.now(),
        said: Said::Message(said),
    };
    assert_eq!(arrivals[0], expected);
    assert_eq!(message(&arrivals[1]).reply_to, Some(MessageId::new(first)));
    let forward = message(&arrivals[2]);
    assert_eq!((forward.forwarded, forward.text.as_str()), (true, "/forget@other_bot all"));
}

#[tokio::test]
async fn only_a_real_topic_is_a_topic_and_its_creation_is_no_reply() {
    let rig = Rig::listening().await;
    let first = rig.fake.send(Draft { place: Place::Thread, ..Draft::text("in a topic") });
    rig.fake.send(Draft { place: Place::Thread, reply_to: Some(first), ..Draft::text("a reply there") });
    rig.fake.send_fields(OWNER, Place::Group, json!({ "text": "a chain", "message_thread_id": first }));
    let arrivals = rig.inbox.wait_for(3).await;
    let seen: Vec<_> =
        arrivals.iter().map(|a| (a.direct, a.address.topic.clone(), message(a).reply_to.clone())).collect();
    let topic = Some(ChatId::new(TOPIC));
    assert_eq!(
        seen,
        [(false, topic.clone(), None), (false, topic, Some(MessageId::new(first))), (false, None, None)]
    );
}

#[tokio::test]
async fn commands_lose_our_name_and_other_bots_keep_theirs() {
    let rig = Rig::listening().await;
    let menu = eventually("the menu", || Some(rig.fake.menu()).filter(|menu| !menu.is_empty())).await;
    assert_eq!(menu, ["task", "wrap_up"]);
    rig.fake.command(OWNER, Place::Group, "wrap-up", "");
    rig.fake.command(OWNER, DIRECT, "task", "mail a@b.example");
    for text in [
        "/task@other_bot no",
        "/회고@Biseo_Test_Bot\n오늘",
        "@biseo_test_bot, hi",
        "bye @biseo_test_bot",
        "/task@home",
    ] {
        rig.fake.send(Draft::text(text));
    }
    assert_eq!(
        rig.texts(6).await,
        ["/wrap-up", "/task mail a@b.example", "/회고\n오늘", "hi", "bye", "/task@home"]
    );
}

#[tokio::test]
async fn hidden_links_are_spelled_out_and_new_kinds_of_entity_cost_nothing() {
    let rig = Rig::listening().await;
    let entities = json!([
        { "type": "text_link", "offset": 3, "length": 2, "url": "https://a.example/" },
        { "type": "not_invented_yet", "offset": 0, "length": 2 },
    ]);
    rig.fake.send_fields(OWNER, DIRECT, json!({ "text": "😀 여기 봐", "entities": entities }));
    let video = json!({ "file_id": "v" });
    rig.fake.send_fields(
        OWNER,
        DIRECT,
        json!({ "video": video, "caption": "😀 여기", "caption_entities": entities }),
    );
    assert_eq!(rig.texts(2).await, ["😀 여기 (https://a.example/) 봐", "😀 여기 (https://a.example/)"]);
}

#[tokio::test]
async fn what_cannot_be_read_is_an_empty_message_and_what_was_not_said_is_nothing() {
    let rig = Rig::listening().await;
    let (chat, from) = (
        json!({ "id": OWNER, "type": "private" }),
        json!({ "id": OWNER, "is_bot": false, "first_name": "A" }),
    );
    let old = json!({ "message_id": 1, "date": 1, "chat": chat, "from": from, "text": "edited" });
    rig.fake.push_update("edited_message", old.clone());
    rig.fake.push_update("message", json!("nonsense"));
    rig.fake.push_update("not_invented_yet", json!({}));
    for service in [
        json!({ "new_chat_members": [from] }),
        json!({ "pinned_message": old }),
        json!({ "forum_topic_created": { "name": "Errands", "icon_color": 7_322_096 } }),
        json!({ "text": "beep", "from": { "id": 2, "is_bot": true } }),
    ] {
        rig.fake.send_fields(OWNER, Place::Group, service);
    }
    for unreadable in [
        json!({ "location": { "latitude": 1.0, "longitude": 2.0 } }),
        json!({ "hologram": {} }),
        json!({ "text": 5 }),
    ] {
        rig.fake.send_fields(OWNER, DIRECT, unreadable);
    }
    rig.idle().await;
    assert_eq!(rig.texts(3).await, ["", "", ""]);
    assert!(rig.inbox.arrivals().iter().all(|arrival| arrival.direct));
}

#[tokio::test]
async fn speech_is_found_in_every_field_with_no_type_or_size() {
    let rig = Rig::listening().await;
    for field in ["voice", "audio", "video_note", "document"] {
        rig.fake.send_fields(
            OWNER,
            DIRECT,
            json!({ field: { "file_id": field, "file_unique_id": "u", "duration": 1 } }),
        );
    }
    let found: Vec<_> =
        rig.inbox.wait_for(4).await.iter().flat_map(|a| message(a).attachments.clone()).collect();
    let file = |kind, locator: &str| Attachment { kind, name: None, size: None, locator: locator.into() };
    let voice = |locator| file(AttachmentKind::Voice, locator);
    assert_eq!(
        found,
        [voice("voice"), voice("audio"), voice("video_note"), file(AttachmentKind::File, "document")]
    );
}

#[tokio::test]
async fn files_are_downloaded_within_both_limits() {
    let rig = Rig::listening().await;
    rig.fake.send(Draft { text: "look".into(), ..Draft::file(Upload::Photo(b"full size".to_vec())) });
    rig.fake.send(Draft::file(Upload::File { name: "long.m4a".into(), bytes: vec![0; (20 << 20) + 1] }));
    let arrivals = rig.inbox.wait_for(2).await;
    let (photo, long) = (&message(&arrivals[0]).attachments[0], &message(&arrivals[1]).attachments[0]);
    assert_eq!((message(&arrivals[0]).text.as_str(), photo.kind), ("look", AttachmentKind::Picture));
    assert_eq!((long.name.as_deref(), rig.fake.downloads()), (Some("long.m4a"), 0));

    let target = rig.home.path().join("saved");
    let download = async |file: &Attachment, limit| rig.bot.download(file, &target, limit).await;
    rig.fake.fail("file", [Fault::Error(404, "Not Found".into()), Fault::AnswerLost]);
    for _ in 0..2 {
        std::assert_matches!(download(photo, 9).await, Err(DownloadError::Transient(_)));
    }
    download(photo, 9).await.unwrap();
    assert_eq!(std::fs::read(&target).unwrap(), b"full size");
    std::assert_matches!(download(photo, 8).await, Err(DownloadError::TooLarge { limit: 8 }));
    std::assert_matches!(download(long, u64::MAX).await, Err(DownloadError::TooLarge { limit: 20_971_520 }));
    let unknown = Attachment { locator: "unknown".into(), ..photo.clone() };
    std::assert_matches!(download(&unknown, 9).await, Err(DownloadError::Gone(_)));
}

#[tokio::test]
async fn a_press_is_answered_only_once_stored_and_holds_up_no_poll() {
    let rig = Rig::listening().await;
    let topic =
        Address { topic: Some(ChatId::new(TOPIC)), ..Address::new(Platform::Telegram, rig.fake.group_id()) };
    post(&*rig.bot, &topic, "Call the garage", &keys(&["Done"])).await.unwrap();
    let shown = rig.fake.shown()[0].id;
    rig.fake.fail("answerCallbackQuery", [Fault::Hang]);
    for from in [STRANGER, OWNER, OWNER] {
        rig.fake.press(from, shown, "Done");
        rig.idle().await;
    }
    let presses = rig.inbox.arrivals();
    assert_eq!(presses.len(), 2);
    assert_eq!(
        (&presses[0].said, &presses[0].address, presses[0].direct),
        (&Said::Press("key:Done".into()), &topic, false)
    );
    let answers =
        eventually("answers", || Some(rig.fake.calls("answerCallbackQuery")).filter(|all| all.len() >= 2))
            .await;
    let answered = |press: &Arrival| {
        answers.iter().any(|a| press.key.ends_with(a["callback_query_id"].as_str().unwrap()))
    };
    assert!(answers.len() == 2 && presses.iter().all(answered));
}

#[tokio::test]
async fn a_group_that_becomes_a_supergroup_is_followed() {
    let rig = Rig::listening().await;
    let from = Address::new(Platform::Telegram, rig.fake.group_id());
    rig.fake.migrate_group(OWNER);
    let to = Address::new(Platform::Telegram, rig.fake.group_id());
    rig.idle().await;
    assert_eq!(rig.inbox.stored(), vec![News::Moved { from: from.clone(), to: to.clone() }; 2]);
    assert_eq!(post(&*rig.bot, &from, "hi", &[]).await, Err(biseo::chat::SendError::Moved(to.clone())));
    post(&*rig.bot, &to, "hi", &[]).await.unwrap();
}

#[tokio::test]
async fn the_menu_follows_changes_and_a_respelled_name_comes_back_as_typed() {
    use crate::support::telegram::Fault;

    let rig = Rig::listening().await;
    eventually("the menu", || rig.fake.menu().pop()).await;
    let too_much = Fault::Error(400, "Bad Request: BOT_COMMANDS_TOO_MUCH".into());
    rig.fake.fail("setMyCommands", [Fault::BadGateway, too_much]);
    let entry = |name: &str| MenuEntry { name: name.into(), description: "a".repeat(300), argument: None };
    rig.inbox.menu.send_replace(["blog:new-post", "글쓰기", "to-do", "to_do"].map(entry).into());
    rig.pass_until("the new menu", || rig.fake.menu() == ["blog_new_post", "to_do"]).await;
    assert_eq!(rig.fake.calls("setMyCommands").pop().unwrap()["commands"][0]["description"], "a".repeat(128));
    rig.fake.command(OWNER, Place::Direct(OWNER), "blog_new_post", "hello");
    rig.fake.command(OWNER, Place::Direct(OWNER), "to_do", "");
    assert_eq!(rig.texts(2).await, ["/blog:new-post hello", "/to_do"]);
}
