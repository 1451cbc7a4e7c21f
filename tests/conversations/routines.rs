use insta::assert_snapshot;

use crate::support::phone::Draft;
use crate::support::scene::{BOTH, Setup};

#[tokio::test]
async fn a_day_and_a_week_in_korean() {
    let transcript = Setup::default().korean().with_routines().at("2027-04-16 09:00").on_all(async |scene| {
        scene.say("/braindump 오늘 도서관 책 반납해야 돼. 내일까지 견적서 보내야 돼. 창고 정리해야지. 로고는 안 바꾸기로 했어. 회의록을 팟캐스트로 만들면 어떨까").await;
        scene.say("/task 오늘 영수증 제출").await;
        scene.say("완료").await;
        scene.until("22:00").await;
        scene.until("2027-04-17 00:40").await;
        scene.say("좀 지쳤는데 데모 반응은 좋았다").await;
        scene.say("/remind 내일 8시에 초안 쓰기").await;
        scene.until("07:30").await;
        scene.say("2번 했고 3번은 월요일에").await;
        scene.until("08:00").await;
        scene.until("22:00").await;
        scene.press("오늘은 건너뛰기").await;
        scene.until("2027-04-18 20:00").await;
        scene.show("daily/2027-04-16.md");
        scene.show("weekly/2027-W15.md");
    });
    assert_snapshot!(transcript.await, @r"
    > /braindump 오늘 도서관 책 반납해야 돼. 내일까지 견적서 보내야 돼. 창고 정리해야지. 로고는 안 바꾸기로 했어. 회의록을 팟캐스트로 만들면 어떨까
    5개 적어 뒀어요.
    1. 할 일 · 도서관 책 반납하기 · 오늘 4/16(금)
    2. 할 일 · 견적서 보내기 · 내일 4/17(토)
    3. 할 일 · 창고 정리하기
    4. 결정 · 로고는 안 바꾸기로
    5. 아이디어 · 회의록을 팟캐스트로 만들면 어떨까
    [분류 바꾸기] [되돌리기]
    > /task 오늘 영수증 제출
    할 일에 넣었어요: 영수증 제출 · 오늘 4/16(금)
    [되돌리기]
    > 완료
    완료했어요: 영수증 제출
    [되돌리기]
    (Fri 22:00)
    오늘 1개 끝내셨어요. 남은 1개는 내일로 넘길게요.
    1. 도서관 책 반납하기 · 오늘
    결정 · 로고는 안 바꾸기로
    아이디어 · 회의록을 팟캐스트로 만들면 어떨까
    내일 첫 할 일: 견적서 보내기 · 내일
    오늘은 어떠셨어요?
    [오늘은 건너뛰기]
    (Sat 00:40)
    > 좀 지쳤는데 데모 반응은 좋았다
    4/16(금) 회고에 남겼어요: “좀 지쳤는데 데모 반응은 좋았다”
    [정리하기] [되돌리기]
    > /remind 내일 8시에 초안 쓰기
    알려 드릴게요: 초안 쓰기 · 오늘 4/17(토) 오전 8:00
    [되돌리기]
    (Sat 07:30)
    오늘 챙길 일 2개, 밀린 일 1개예요. 4/17(토)
    1. 초안 쓰기 · 오늘 오전 8:00
    2. 견적서 보내기 · 오늘
    3. 도서관 책 반납하기 · 어제
    시간 날 때
    4. 창고 정리하기
    어제 적어 둔 것
    결정 · 로고는 안 바꾸기로
    아이디어 · 회의록을 팟캐스트로 만들면 어떨까
    [1 완료] [2 완료] [3 완료]
    > 2번 했고 3번은 월요일에
    완료했어요: 견적서 보내기
    옮겼어요: 도서관 책 반납하기 · 4/19(월)
    [되돌리기]
    (Sat 08:00)
    ⏰ 초안 쓰기
    [완료] [내일] [지우기]
    (Sat 22:00)
    오늘 1개 끝내셨어요. 남은 1개는 내일로 넘길게요.
    1. 초안 쓰기 · 오늘 오전 8:00
    오늘은 어떠셨어요?
    [오늘은 건너뛰기]
    > (presses 오늘은 건너뛰기)
    (edited) 네, 넘어갈게요.
    (Sun 07:30)
    밀린 일이 1개 있어요. 4/18(일)
    1. 초안 쓰기 · 어제 오전 8:00
    시간 날 때
    2. 창고 정리하기
    다가오는 일: 도서관 책 반납하기 · 내일
    [1 완료] [2 완료]
    (Sun 20:00)
    이번 주 2개 끝내고 5개 넣어서, 3개 남았어요. 4/12(월)~4/18(일)
    결정 · 로고는 안 바꾸기로
    아이디어 · 회의록을 팟캐스트로 만들면 어떨까
    다음 주 할 일은 1개예요. 가장 가까운 일: 도서관 책 반납하기 · 내일
    🟩 끝낸 일 · 🟦 새로 생긴 일
    (attached: week.png)
    (daily/2027-04-16.md)
    # 회고 2027-04-16

    - 2027-04-16 22:00 · biseo · 완료: 영수증 제출
    - 2027-04-16 22:00 · biseo · 넘긴 일: 도서관 책 반납하기
    - 2027-04-17 00:40 · typed · 좀 지쳤는데 데모 반응은 좋았다
    (weekly/2027-W15.md)
    # 주간 회고 2027-W15

    - 2027-04-18 20:00 · biseo · 이번 주 2개 끝내고 5개 넣어서, 3개 남았어요.
    - 2027-04-18 20:00 · biseo · 완료: 영수증 제출
    - 2027-04-18 20:00 · biseo · 완료: 견적서 보내기
    - 2027-04-18 20:00 · biseo · 결정 · 로고는 안 바꾸기로
    - 2027-04-18 20:00 · biseo · 아이디어 · 회의록을 팟캐스트로 만들면 어떨까
    ");
}

#[tokio::test]
async fn a_day_and_a_week_in_english() {
    let transcript = Setup::default().with_routines().at("2027-04-17 09:00").on_all(async |scene| {
        scene.say("/task clear out the shed today").await;
        for day in ["tomorrow", "Monday", "Tuesday"] {
            scene.say(day).await;
        }
        scene.say("/task send the invoice today").await;
        scene.say("/task book the van tomorrow").await;
        scene.say("/remember the van must be back by six").await;
        scene.until("22:00").await;
        scene.until("2027-04-18 07:30").await;
        scene.press("2 done").await;
        scene.say("slept well").await;
        scene.until("20:00").await;
        scene.say("drop 1").await;
    });
    assert_snapshot!(transcript.await, @r"
    > /task clear out the shed today
    Task added: clear out the shed · today, Sat Apr 17
    [Undo]
    > tomorrow
    Moved: clear out the shed · tomorrow, Sun Apr 18
    [Undo]
    > Monday
    Moved: clear out the shed · Mon Apr 19
    [Undo]
    > Tuesday
    Moved: clear out the shed · Tue Apr 20
    That's the third time. Let it go instead?
    [Someday] [Drop] [Undo]
    > /task send the invoice today
    Task added: send the invoice · today, Sat Apr 17
    [Undo]
    > /task book the van tomorrow
    Task added: book the van · tomorrow, Sun Apr 18
    [Undo]
    > /remember the van must be back by six
    I'll remember: “the van must be back by six”
    [Undo]
    (Sat 22:00)
    That's the day. 1 carries over to tomorrow.
    1. send the invoice · today
    Remembered · the van must be back by six
    First up: book the van · tomorrow
    How was your day?
    [Skip today]
    (Sun 07:30)
    1 due today, and 1 carried over. Sun Apr 18
    1. book the van · today
    2. send the invoice · yesterday
    Coming up: clear out the shed · Tue Apr 20
    From yesterday
    Remembered · the van must be back by six
    [1 done] [2 done]
    > (presses 2 done)
    (edited) Done: send the invoice
    [1 done] [Undo]
    > slept well
    In the diary: “slept well”
    [Sort it] [Undo]
    (Sun 20:00)
    1 done this week, 3 added, 2 still open. Mon Apr 12 to Sun Apr 18
    Remembered · the van must be back by six
    1 due next week, starting with: clear out the shed · Tue Apr 20
    🟩 Done · 🟦 Added
    You've put off “clear out the shed” 3 times. What shall we do with it?
    [Next Saturday] [Someday] [Drop]
    (attached: week.png)
    > drop 1
    Dropped: clear out the shed
    [Undo]
    ");
}

#[tokio::test]
async fn after_a_sleep_a_routine_runs_once_late_or_is_recorded_as_skipped() {
    for platform in BOTH {
        let mut scene = Setup::default().with_routines().on(platform).await;
        scene.stop().await;
        scene.jump_to("2027-04-15 08:15");
        scene.start().await;
        assert_eq!(scene.settle().await.matches("due today").count(), 1);
        scene.stop().await;
        scene.start().await;
        scene.settle().await;
        assert_eq!(scene.count("inbox WHERE key LIKE 'job:brief%'"), 1);
        assert_eq!(scene.count("inbox WHERE key LIKE 'job:wrap_up%' AND silence IS NOT NULL"), 1);
    }
}

#[tokio::test]
async fn a_message_sent_before_a_late_wrap_up_is_not_its_answer() {
    for platform in BOTH {
        let mut scene = Setup::default().with_routines().at("2027-04-12 20:00").on(platform).await;
        scene.stop().await;
        scene.jump_to("21:00");
        scene.post(Draft::text("the printer is jammed again"));
        scene.jump_to("23:00");
        scene.start().await;
        scene
            .wait_for("the apology, the wrap-up and the reply", |scene| scene.phone.shown().len() == 3)
            .await;
        scene.settle().await;
        assert!(scene.memory("diary/2027-04-12.md").contains("21:00 · typed · the printer"));
    }
}

#[tokio::test]
async fn asking_for_the_wrap_up_twice_records_each_line_once() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    scene.say("/task order toner today").await;
    scene.say("/wrap-up").await;
    scene.say("/wrap_up").await;
    assert_eq!(scene.memory("daily/2027-04-12.md").matches("order toner").count(), 1);
}
