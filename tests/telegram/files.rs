//! Files and drafts on their way out.

use biseo::chat::{ChatId, SendError, Upload};

use super::sending::post;
use super::*;
use crate::support::phone::{PNG, Place, SendFault};
use crate::support::telegram::{Fault, TOPIC};

impl Rig {
    async fn send_file(&self, to: &Address, name: &str, bytes: &[u8]) -> Result<(), SendError> {
        let path = self.home.path().join("outgoing");
        std::fs::write(&path, bytes).unwrap();
        self.bot.send_file(&Upload { to, path: &path, name, nonce: "1" }).await.map(drop)
    }

    fn topic(&self) -> Address {
        Address { topic: Some(ChatId::new(TOPIC)), ..Address::new(Platform::Telegram, self.fake.group_id()) }
    }
}

#[tokio::test]
async fn a_picture_goes_as_a_photo_unless_that_is_refused_or_it_is_too_large() {
    let rig = Rig::new().await;
    let huge = [PNG, &vec![0; 10 << 20]].concat();
    rig.send_file(&owner(), "chart", PNG).await.unwrap();
    rig.fake.fail("sendPhoto", [Fault::Error(400, "Bad Request: PHOTO_INVALID_DIMENSIONS".into())]);
    rig.send_file(&owner(), "tall.PNG", PNG).await.unwrap();
    rig.send_file(&owner(), "huge.png", &huge).await.unwrap();
    rig.send_file(&rig.topic(), "\u{1112}\u{1161}\u{11AB} \"회의\"\n.png", b"words").await.unwrap();

    let sent =
        |method, field| rig.fake.calls(method).iter().map(|call| call[field].clone()).collect::<Vec<_>>();
    assert_eq!(sent("sendPhoto", "photo"), ["chart.png", "tall.PNG"]);
    assert_eq!(sent("sendDocument", "document"), ["tall.PNG", "huge.png", "한 _회의__.png"]);
    let shown: Vec<_> = rig.fake.shown().into_iter().map(|it| it.file.unwrap().1).collect();
    assert!(shown == [PNG, PNG, &huge, b"words"]);
    assert_eq!(rig.fake.shown()[3].place, Place::Thread);
}

#[tokio::test]
async fn a_photo_that_may_have_arrived_is_not_followed_by_a_document() {
    let rig = Rig::new().await;
    rig.fake.fail_sends(&[SendFault::AnswerLost]);
    std::assert_matches!(rig.send_file(&owner(), "a.png", PNG).await, Err(SendError::Transient(_)));
    assert_eq!(rig.fake.shown().len(), 1);
}

#[tokio::test]
async fn what_can_never_be_sent_is_refused_in_plain_words() {
    let rig = Rig::new().await;
    let file = |name: &str, size| std::fs::File::create(rig.home.path().join(name)).unwrap().set_len(size);
    file("empty", 0).and(file("vast", (50 << 20) + 1)).unwrap();
    for (name, why) in [
        ("gone", "gone is missing"),
        ("empty", "empty is empty"),
        ("vast", "vast is over the limit of 50 MiB"),
        (".", ". is not a file"),
    ] {
        let upload = Upload { to: &owner(), path: &rig.home.path().join(name), name, nonce: "1" };
        assert_eq!(rig.bot.send_file(&upload).await, Err(SendError::Refused(why.into())));
    }
    assert_eq!(rig.fake.calls("sendDocument").len(), 0);
}

#[tokio::test]
async fn a_draft_shows_the_tail_in_a_private_chat_until_the_answer_comes() {
    let rig = Rig::new().await;
    assert_eq!(rig.bot.preview(&rig.topic(), None, "in a group").await, None);
    assert_eq!(rig.bot.preview(&owner(), None, " ").await, None);
    let draft = rig.bot.preview(&owner(), None, "a < **b").await;
    let long = format!("{}\n\n```\nthe <end", "긴 글 ".repeat(2000));
    assert_eq!(rig.bot.preview(&owner(), draft.as_ref(), &long).await, draft);
    let previews = rig.fake.previews();
    assert!(
        previews.len() == 2 && previews[0] == "a < **b" && previews[1].ends_with("the <end"),
        "{previews:?}"
    );
    assert!(rig.fake.preview_showing() && rig.fake.shown().is_empty());

    rig.fake.fail("sendMessageDraft", [Fault::RateLimited(3600)]);
    for _ in 0..3 {
        assert_eq!(rig.bot.preview(&owner(), draft.as_ref(), "more").await, draft);
    }
    assert_eq!(rig.fake.calls("sendMessageDraft").len(), 3);
    post(&*rig.bot, &owner(), "the answer", &[]).await.unwrap();
    assert!(!rig.fake.preview_showing());
}
