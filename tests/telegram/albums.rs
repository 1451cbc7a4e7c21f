//! An album is one message, and no crash loses or doubles a file.

use biseo::chat::{Platform, UserId};
use serde_json::json;

use super::*;
use crate::support::phone::{Draft, Place, STRANGER};
use crate::support::telegram::Fault;

impl Rig {
    /// Only an owner's albums are joined.
    async fn paired() -> Self {
        let rig = Self::new().await;
        rig.inbox.roster.send_modify(|roster| roster.owners.push((Platform::Telegram, UserId::new(OWNER))));
        rig
    }

    async fn throttled() -> Self {
        let rig = Self::paired().await;
        rig.fake.throttle_polls();
        rig
    }

    fn part(&self, album: &str, file: &str, caption: &str) {
        let photo = json!([{ "file_id": file, "file_unique_id": file, "width": 8, "height": 8 }]);
        let fields = json!({ "media_group_id": album, "photo": photo, "caption": caption });
        self.fake.send_fields(OWNER, Place::Direct(OWNER), fields);
    }

    /// Each stored message's text and files, once everything is confirmed.
    async fn albums(&self) -> Vec<String> {
        self.pass_until("confirmation", || self.fake.unconfirmed() == 0).await;
        let describe = |arrival| {
            let Message { text, attachments, .. } = message(arrival);
            format!("{text}[{}]", attachments.iter().map(|file| file.locator.as_str()).collect::<String>())
        };
        self.inbox.arrivals().iter().map(describe).collect()
    }
}

#[tokio::test]
async fn an_album_waits_unconfirmed_while_it_grows_and_others_go_ahead() {
    let mut rig = Rig::throttled().await;
    let in_group = |text| rig.fake.send(Draft { place: Place::Group, ..Draft::text(text) });
    rig.fake.send(Draft::text("before"));
    rig.part("1", "a", "");
    rig.part("1", "b", "the receipts");
    in_group("elsewhere");
    rig.start();
    assert_eq!(rig.texts(2).await, ["before", "elsewhere"]);

    rig.part("1", "c", "and the bill");
    rig.fake.send(Draft { from: STRANGER, place: Place::Direct(STRANGER), ..Draft::text("hello?") });
    rig.pass(Duration::from_secs(1));
    eventually("the next poll", || (rig.inbox.offered().len() == 3).then_some(())).await;
    assert_eq!(rig.fake.unconfirmed(), 5);
    assert_eq!(rig.albums().await, ["before[]", "elsewhere[]", "the receipts\n\nand the bill[abc]"]);
    assert_eq!(rig.inbox.offered().len(), 4);
}

#[tokio::test]
async fn what_its_sender_says_next_ends_an_album_and_stays_behind_it() {
    let mut rig = Rig::paired().await;
    for (album, file) in [("1", "a"), ("1", "b"), ("2", "c"), ("2", "d")] {
        rig.part(album, file, "");
    }
    rig.fake.send(Draft::text("compare them"));
    rig.start();
    rig.idle().await;
    assert_eq!(rig.albums().await, ["[ab]", "[cd]", "compare them[]"]);
}

#[tokio::test]
async fn an_album_is_whole_across_the_end_of_a_batch_and_a_failed_poll() {
    let mut rig = Rig::throttled().await;
    (0..98).for_each(|_| _ = rig.fake.send(Draft::text("note")));
    ["a", "b", "c", "d"].iter().for_each(|file| rig.part("1", file, ""));
    rig.fake.fail("getUpdates", [Fault::None, Fault::AnswerLost]);
    rig.start();
    rig.inbox.wait_for(98).await;
    rig.pass(Duration::from_secs(1));
    eventually("the throttled poll", || (rig.fake.calls("getUpdates").len() >= 3).then_some(())).await;
    assert_eq!(rig.albums().await[98..], ["[abcd]"]);
}

#[tokio::test]
async fn a_file_that_comes_after_a_crash_is_neither_lost_nor_doubled() {
    for stored_first in [true, false] {
        let mut rig = Rig::throttled().await;
        rig.fake.send(Draft::text("before"));
        rig.part("1", "a", "look");
        rig.part("1", "b", "");
        let confirming = stored_first.then_some(Fault::Hang);
        rig.fake.fail("getUpdates", [Fault::None, Fault::None].into_iter().chain(confirming));
        rig.start();
        rig.inbox.wait_for(1).await;
        rig.inbox.set_full(!stored_first);
        rig.pass(Duration::from_secs(1));
        let stuck = || rig.inbox.refusals() > 0 || rig.fake.calls("getUpdates").len() == 3;
        eventually("the moment to crash", || stuck().then_some(())).await;
        rig.stop().await;
        assert_eq!(rig.fake.unconfirmed(), 2);

        rig.part("1", "c", "");
        rig.inbox.set_full(false);
        rig.start();
        assert_eq!(rig.albums().await, ["before[]", "look[ab]", "[c]"]);
    }
}
