use insta::assert_snapshot;

use crate::support::phone::{Draft, OWNER};
use crate::support::scene::{ALL, BOTH, Setup};

#[tokio::test]
async fn a_reminder_takes_its_buttons_or_a_typed_reply() {
    let transcript = Setup::default().on_both(async |scene| {
        scene.say("/remind 15:00 ask Orla about the contract").await;
        assert_eq!(scene.until("14:59").await, "");
        scene.until("15:00").await;
        scene.press("Tomorrow").await;
        scene.until("2027-04-13 15:00").await;
        scene.say("in 30 minutes").await;
        scene.until("15:30").await;
        scene.say("done").await;
        scene.say("undo").await;
        scene.press("Drop").await;
        scene.say("/tasks").await;
    });
    assert_snapshot!(transcript.await, @r"
    > /remind 15:00 ask Orla about the contract
    I'll remind you: ask Orla about the contract · today, Mon Apr 12, 3:00 pm
    [Undo]
    (Mon 14:59)
    (Mon 15:00)
    ⏰ ask Orla about the contract
    [Done] [Tomorrow] [Drop]
    > (presses Tomorrow)
    (edited) Moved: ask Orla about the contract · tomorrow, Tue Apr 13, 3:00 pm
    [Undo]
    (Tue 15:00)
    ⏰ ask Orla about the contract
    [Done] [Tomorrow] [Drop]
    > in 30 minutes
    Moved: ask Orla about the contract · today, Tue Apr 13, 3:30 pm
    [Undo]
    (Tue 15:30)
    ⏰ ask Orla about the contract
    [Done] [Tomorrow] [Drop]
    > done
    Done: ask Orla about the contract
    [Undo]
    > undo
    Undone. Back as it was: ask Orla about the contract
    > (presses Drop)
    (edited) Dropped: ask Orla about the contract
    [Undo]
    > /tasks
    No open tasks.
    ");
}

#[tokio::test]
async fn a_reminder_with_no_time_asks_for_one() {
    let transcript = Setup::default().korean().on_all(async |scene| {
        scene.say("/remind 정비소에 전화").await;
        scene.say("내일").await;
        scene.say("/remind 오늘 오전 8시 약 먹기").await;
        scene.say("오후 2시").await;
        scene.until("14:00").await;
        scene.say("했어").await;
        scene.until("2027-04-13 09:00").await;
        scene.press("완료").await;
    });
    assert_snapshot!(transcript.await, @r"
    > /remind 정비소에 전화
    할 일에 넣었어요: 정비소에 전화
    언제 알려 드릴까요? “내일 오전 9시”처럼 말씀해 주세요.
    [되돌리기]
    > 내일
    옮겼어요: 정비소에 전화 · 내일 4/13(화) 오전 9:00
    [되돌리기]
    > /remind 오늘 오전 8시 약 먹기
    할 일에 넣었어요: 약 먹기 · 오늘 4/12(월) 오전 8:00
    이미 지난 시간이에요. 언제 알려 드릴까요?
    [되돌리기]
    > 오후 2시
    옮겼어요: 약 먹기 · 오늘 4/12(월) 오후 2:00
    [되돌리기]
    (Mon 14:00)
    ⏰ 약 먹기
    [완료] [내일] [지우기]
    > 했어
    완료했어요: 약 먹기
    [되돌리기]
    (Tue 09:00)
    ⏰ 정비소에 전화
    [완료] [내일] [지우기]
    > (presses 완료)
    (edited) 완료했어요: 정비소에 전화
    [되돌리기]
    ");
}

#[tokio::test]
async fn a_repeating_reminder_rings_once_for_all_that_was_missed() {
    let transcript = Setup::default().on_all(async |scene| {
        scene.say("/remind every weekday at 8am take the vitamins").await;
        scene.until("2027-04-13 08:00").await;
        scene.press("Done").await;
        scene.stop().await;
        scene.jump_to("2027-04-14 07:00");
        scene.start().await;
        scene.until("2027-04-14 08:00").await;
        scene.until("2027-04-15 07:00").await;
        scene.jump_to("2027-04-17 11:00");
        scene.settle().await;
        scene.say("drop").await;
        assert_eq!(scene.until("2027-04-19 08:00").await, "");
    });
    assert_snapshot!(transcript.await, @r"
    > /remind every weekday at 8am take the vitamins
    I'll remind you: take the vitamins · tomorrow, Tue Apr 13, 8:00 am · repeats
    [Undo]
    (Tue 08:00)
    ⏰ take the vitamins
    [Done] [Tomorrow] [Drop]
    > (presses Done)
    (edited) Done: take the vitamins. Next time: tomorrow, Wed Apr 14, 8:00 am
    [Undo]
    (Wed 07:00)
    (Wed 08:00)
    ⏰ take the vitamins
    [Done] [Tomorrow] [Drop]
    (Thu 07:00)
    (Sat 11:00)
    I was offline from Thu Apr 15, 7:00 am to today, 11:00 am. Sorry about that.
    You missed one reminder:
    1. take the vitamins · yesterday, 8:00 am · repeats
    [Done] [In an hour] [Tomorrow]
    > drop
    Dropped: take the vitamins
    [Undo]
    (Mon 08:00)
    ");
}

#[tokio::test]
async fn a_reply_to_an_older_reminder_is_about_that_one() {
    for platform in ALL {
        let mut scene = Setup::default().on(platform).await;
        scene.say("/remind 10:00 call the garage").await;
        scene.say("/remind 11:00 order toner").await;
        scene.until("10:00").await;
        let garage = scene.message_with("Done");
        scene.until("11:00").await;
        let reply = scene.send(Draft { reply_to: Some(garage), ..Draft::text("done") }).await;
        assert_eq!(reply, "Done: call the garage\n[Undo]");
        let ring = scene.phone.shown().into_iter().find(|shown| shown.id == garage).unwrap();
        assert_eq!(ring.buttons.is_empty(), BOTH.contains(&platform));
    }
}

#[tokio::test]
async fn a_double_tap_counts_once() {
    for platform in BOTH {
        let mut scene = Setup::default().on(platform).await;
        scene.say("/remind every day at 10:00 stretch").await;
        scene.until("10:00").await;
        let ring = scene.message_with("Done");
        scene.phone.press(OWNER, ring, "Done");
        scene.phone.press(OWNER, ring, "Done");
        assert!(
            scene.say("/tasks").await.contains("Tue Apr 13") || scene.answered().await.contains("Tue Apr 13")
        );
        assert_eq!(scene.count("tasks WHERE state = 'done'"), 1);
    }
}

#[tokio::test]
async fn hours_later_the_same_word_is_no_longer_an_answer() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    scene.say("/remind 10:00 call the garage").await;
    scene.until("10:00").await;
    scene.until("23:00").await;
    assert!(scene.say("done").await.starts_with("In the diary"));
}

#[tokio::test]
async fn words_that_are_all_a_time_still_name_the_task() {
    let mut scene = Setup::default().on(crate::support::scene::BOTH[0]).await;
    scene.say("/task first").await;
    scene.say("/remind in 10 minutes").await;
    let listed = scene.say("/tasks").await;
    assert!(listed.contains("1. in 10 minutes · today") && listed.contains("2. first · "), "{listed}");
}
