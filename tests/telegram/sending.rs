//! Sends, edits and receipts, and what their failures are called.

use biseo::channels::discord::Discord;
use biseo::chat::{Attachment, AttachmentKind, ChatId, Key, MessageId, Post, SendError, UserId};
use serde_json::json;

use super::*;
use crate::support::discord::FakeDiscord;
use crate::support::phone::{Draft, Place, SendFault, Upload};
use crate::support::telegram::{Fault, TOPIC};

pub fn keys(labels: &[&str]) -> Vec<Vec<Key>> {
    vec![labels.iter().map(|label| Key { label: label.to_string(), data: format!("key:{label}") }).collect()]
}

/// Sends every chunk, and returns the last one's id.
pub async fn post(
    bot: &impl Channel,
    to: &Address,
    markdown: &str,
    keys: &[Vec<Key>],
) -> Result<MessageId, SendError> {
    let mut last = None;
    for chunk in &bot.split(markdown) {
        last = Some(
            bot.send(&Post { to, chunk, keys, reply_to: None, nonce: "1", maybe_sent_since: None }).await?,
        );
    }
    Ok(last.unwrap())
}

#[tokio::test]
async fn a_long_reply_is_shown_as_written_within_the_limits() {
    let rig = Rig::new().await;
    let intro = "@everyone a < b & <br>\n---\n3. 터";
    let code = "if a < b && c > d { 터(); }\n".repeat(400);
    post(&*rig.bot, &owner(), &format!("{intro}\n```rust\n{code}```\n{}", "**굵게**는\n".repeat(300)), &[])
        .await
        .unwrap();
    let shown: Vec<String> = rig.fake.shown().into_iter().map(|shown| shown.text + "\n").collect();
    assert!(shown.len() > 3);
    assert_eq!(shown.concat(), format!("{intro}\n{code}{}", "굵게는\n".repeat(300)));
    assert!(
        rig.fake.calls("sendMessage").iter().all(|call| call["link_preview_options"]["is_disabled"] == true)
    );
}

#[tokio::test]
async fn a_reply_reads_the_same_on_discord() {
    let rig = Rig::new().await;
    let fake = FakeDiscord::start(rig.clock.clone()).await;
    let discord = Discord::new(fake.token().into(), fake.api_url().parse().ok(), rig.store.clone()).unwrap();
    let there = discord.direct_chat(&UserId::new(OWNER)).await.unwrap();
    let reply = "# Plan\n1. **“a.”**는 \\*b\\* c\\_d \\<\\@1\\> 9~17°\n3. [e](https://f.example) `g`\nh\n\n- ~~i~~\n> j\n---\n| k | l |\n|-|-|\n| 1 | 2 |";
    post(&discord, &there, reply, &[]).await.unwrap();
    post(&*rig.bot, &owner(), reply, &[]).await.unwrap();
    let seen = "Plan\n1. “a.”는 *b* c_d <@1> 9~17°\n3. e g\nh\n\n• i\nj\n---\nk | l\n- | -\n1 | 2";
    assert_eq!([&fake.shown()[0].text, &rig.fake.shown()[0].text], [seen; 2]);
}

#[tokio::test]
async fn a_reply_stays_in_its_topic_and_outlives_what_it_answers() {
    let rig = Rig::new().await;
    let asked = rig.fake.send(Draft { place: Place::Thread, ..Draft::text("?") });
    let to =
        &Address { topic: Some(ChatId::new(TOPIC)), ..Address::new(Platform::Telegram, rig.fake.group_id()) };
    rig.bot.acknowledge(to, &MessageId::new(asked)).await;
    rig.bot.typing(to).await;
    for target in [asked, 4040] {
        let (chunk, reply_to) = (&rig.bot.split("!")[0], Some(&MessageId::new(target)));
        rig.bot
            .send(&Post { to, chunk, keys: &[], reply_to, nonce: "1", maybe_sent_since: None })
            .await
            .unwrap();
    }
    let shown: Vec<_> = rig.fake.shown().iter().map(|shown| (shown.place, shown.reply_to)).collect();
    assert_eq!(shown, [(Place::Thread, Some(asked)), (Place::Thread, None)]);
    assert_eq!(rig.fake.reacted_to(), [asked]);
    assert_eq!(rig.fake.calls("sendChatAction")[0]["message_thread_id"], TOPIC);
}

#[tokio::test]
async fn an_edit_replaces_text_and_buttons_and_may_change_nothing() {
    let rig = Rig::new().await;
    let id = post(&*rig.bot, &owner(), "Call", &keys(&["Done", "Drop"])).await.unwrap();
    assert_eq!(rig.fake.shown()[0].buttons, ["Done", "Drop"]);
    let done = &rig.bot.split("~~Call~~")[0];
    for _ in 0..2 {
        rig.bot.edit(&owner(), &id, done, &[]).await.unwrap();
    }
    let shown = &rig.fake.shown()[0];
    assert_eq!((shown.markup.as_str(), shown.buttons.len()), ("<s>Call</s>", 0));
    assert!(matches!(
        rig.bot.edit(&owner(), &MessageId::new(1), done, &[]).await,
        Err(SendError::Refused(_))
    ));
}

#[tokio::test]
async fn refused_markup_is_sent_again_as_plain_words() {
    let rig = Rig::new().await;
    rig.fake.fail("sendMessage", [Fault::Error(400, "Bad Request: can't parse entities: odd".into())]);
    post(&*rig.bot, &owner(), "**a** < [b](https://c.example)", &[]).await.unwrap();
    assert_eq!(rig.fake.shown()[0].text, "a < b (https://c.example)");
}

#[tokio::test]
async fn each_failed_send_is_one_try_and_says_whether_to_try_again() {
    let rig = Rig::new().await;
    use SendFault::{AnswerLost, Blocked, RateLimited, ServerError};
    rig.fake.fail_sends(&[RateLimited { seconds: 7 }, ServerError, Blocked, AnswerLost]);
    let send = async || post(&*rig.bot, &owner(), "hi", &[]).await.unwrap_err();
    assert_eq!(send().await, SendError::RateLimited(Duration::from_secs(7)));
    std::assert_matches!(send().await, SendError::Transient(_));
    std::assert_matches!(send().await, SendError::Refused(why) if why.contains("blocked"));
    std::assert_matches!(send().await, SendError::Transient(_));
    assert_eq!((rig.fake.calls("sendMessage").len(), rig.fake.shown().len()), (4, 1));
    let revoked = adapter("1:revoked", &rig.fake.api_url(), &rig.store);
    std::assert_matches!(post(&*revoked, &owner(), "hi", &[]).await, Err(SendError::Transient(_)));
}

#[tokio::test]
async fn an_answer_over_32_mib_is_a_failed_request() {
    let rig = Rig::new().await;
    rig.fake.fail("sendMessage", [Fault::Error(400, "a".repeat(32 << 20))]);
    let error = post(&*rig.bot, &owner(), "hi", &[]).await.unwrap_err();
    assert!(error == SendError::Transient("the answer is larger than 32 MiB".into()));
}

#[tokio::test]
async fn an_api_url_may_have_a_prefix_or_a_trailing_slash() {
    let rig = Rig::listening().await;
    rig.fake.send(Draft::file(Upload::VoiceNote(b"ogg".to_vec())));
    let voice = message(&rig.inbox.wait_for(1).await[0]).attachments[0].clone();
    for suffix in ["/", "/proxied", "/proxied/"] {
        let bot = adapter(&rig.fake.token(), &(rig.fake.api_url() + suffix), &rig.store);
        post(&*bot, &owner(), "hi", &[]).await.unwrap();
        bot.download(&voice, &rig.home.path().join("voice"), 3).await.unwrap();
    }
    for wrong in ["localhost:8081", "ftp://127.0.0.1", "http://127.0.0.1/?a=b"] {
        let error =
            Telegram::new(rig.fake.token().into(), wrong.parse().ok(), rig.store.clone()).unwrap_err();
        assert!(error.to_string().contains("api_url"));
    }
}

#[tokio::test]
async fn no_error_or_debug_output_holds_the_token() {
    let mut rig = Rig::new().await;
    let token = rig.fake.token();
    let file = Attachment { kind: AttachmentKind::File, name: None, size: None, locator: "file-0".into() };
    rig.fake.send(Draft::file(Upload::VoiceNote(b"ogg".to_vec())));
    let mut said = vec![format!("{:?}", rig.bot)];
    for fault in
        [Fault::BadGateway, Fault::AnswerLost, Fault::Error(400, format!("no route to /bot{token}/"))]
    {
        rig.fake.fail("sendMessage", [fault.clone()]);
        said.push(format!("{:?}", post(&*rig.bot, &owner(), "hi", &[]).await.unwrap_err()));
        for method in ["getFile", "file"] {
            rig.fake.fail(method, [fault.clone()]);
            said.push(format!(
                "{:?}",
                rig.bot.download(&file, &rig.home.path().join("f"), 9).await.unwrap_err()
            ));
        }
    }
    // A port that is ours, and that nothing listens on.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    rig.bot = adapter(&token, &format!("http://{}", closed.local_addr().unwrap()), &rig.store);
    rig.start();
    said.push(format!("{:?}", rig.problem().await));
    for text in said {
        assert!(!text.contains(token.split_once(':').unwrap().1), "{text}");
    }
}

#[tokio::test]
async fn the_fake_refuses_what_telegram_would() {
    let fake = FakeTelegram::start(Clock::System).await;
    let client = crate::support::http().build().unwrap();
    let html = |text: &str| json!({ "chat_id": OWNER, "text": text, "parse_mode": "HTML" });
    let keyboard = json!({ "inline_keyboard": [[{ "text": "a", "callback_data": "터".repeat(22) }]] });
    let reaction = json!([{ "type": "emoji", "emoji": "✅" }]);
    let calls = [
        ("sendMessage", html(&"a".repeat(4097))),
        ("sendMessage", html("a<br>b")),
        ("sendMessage", html("<b><i>a</b></i>")),
        ("sendMessage", json!({ "chat_id": OWNER, "text": "a", "reply_markup": keyboard })),
        ("setMessageReaction", json!({ "chat_id": OWNER, "message_id": 1, "reaction": reaction })),
        ("setMyCommands", json!({ "commands": [{ "command": "wrap-up", "description": "a" }] })),
    ];
    let call = async |method: &str, body| {
        let url = format!("{}/bot{}/{method}", fake.api_url(), fake.token());
        client.post(url).json(&body).send().await.unwrap().status()
    };
    for (method, body) in calls.clone() {
        assert_eq!(call(method, body).await, 400);
    }
    assert_eq!(fake.violations().len(), calls.len());
    if crate::support::outside_data("telegram/api.json").is_some() {
        call("sendMessage", json!({ "chat_id": OWNER, "text": "a", "silent": true })).await;
        assert_eq!(fake.violations().last().unwrap(), "sendMessage has no field silent");
    }
}
