//! One whole week, with a calendar, feeds, a night's sleep of the machine and an outage.

use insta::assert_snapshot;

use crate::support::feeds::{FakeFeeds, game};
use crate::support::phone::Draft;
use crate::support::scene::{BOTH, Scene, Setup};

/// Picks the words for the language of the run.
type Pick = fn(&'static str, &'static str) -> &'static str;

/// Day of April, start, end and title.
type Entry = (u32, &'static str, &'static str, &'static str);

fn calendar(scene: &Scene, name: &str, entries: &[Entry]) {
    let event = |(day, start, end, title): &Entry| {
        let at = |time| format!("TZID=Asia/Seoul:202704{day:02}T{time}00");
        format!(
            "BEGIN:VEVENT\r\nUID:{day}-{title}\r\nDTSTART;{}\r\nDTEND;{}\r\nSUMMARY:{title}\r\nEND:VEVENT\r\n",
            at(start),
            at(end)
        )
    };
    let events: String = entries.iter().map(event).collect();
    scene.write(
        &format!("{name}.ics"),
        &format!("BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{events}END:VCALENDAR\r\n"),
    );
}

async fn live_a_week(setup: Setup, pick: Pick) -> String {
    let (feeds, (work, personal)) =
        (FakeFeeds::start().await, (pick("회사", "Work"), pick("개인", "Personal")));
    let calendars = format!(
        "[[calendars]]\nname = '{work}'\nics = 'work.ics'\n[[calendars]]\nname = '{personal}'\nics = 'own.ics'"
    );
    let mut scene =
        setup.with_routines().with_config(format!("{calendars}\n{}", feeds.config())).on(BOTH[0]).await;
    let mut meetings = vec![
        (6, "1000", "1800", pick("워크숍", "Workshop")),
        (13, "1000", "1100", pick("제품 회의", "Product meeting")),
        (13, "1400", "1500", pick("하람 님 면담", "One-to-one with Haram")),
        (14, "1000", "1200", pick("디자인 검토", "Design review")),
        (16, "0930", "1030", pick("주간 회의", "Weekly meeting")),
        (16, "1400", "1500", pick("면접", "Interview")),
        (16, "1430", "1530", pick("예산 검토", "Budget review")),
        (21, "0900", "1000", pick("출장", "Site visit")),
    ];
    calendar(&scene, "work", &meetings);
    calendar(
        &scene,
        "own",
        &[(13, "1900", "2000", pick("수영", "Swim")), (14, "1600", "1700", pick("치과", "Dentist"))],
    );
    feeds.set_range(9.0, 17.0);
    feeds.set_sky(16..24, 61);
    feeds.set_dust(90.0, 30.0);
    feeds.set_games(vec![game(5, 3)]);

    scene.say(pick(
        "/braindump 내일까지 견적서 보내야 돼. 오늘 도서관 책 반납해야 돼. 온보딩을 퀴즈로 하면 어떨까. 서버는 안 옮기기로 했어",
        "/braindump I need to send the quote by tomorrow. I have to return the library book today. What if onboarding were a quiz? We decided to keep the server.",
    ))
    .await;
    scene.say(pick("/task 세린 님 계약서 회신 확인", "/task hear back from Serin about the contract")).await;
    scene.until("2027-04-13 07:30").await;
    scene.say(pick("1번 했고 2번은 목요일", "1 done, 2 to Thursday")).await;
    meetings[2] = (13, "1430", "1530", meetings[2].3);
    calendar(&scene, "work", &meetings);
    scene.until("22:00").await;
    scene.press(pick("오늘은 건너뛰기", "Skip today")).await;

    scene.note("(the work calendar and the feeds go down)");
    std::fs::remove_file(scene.home.root().join("work.ics")).unwrap();
    feeds.fail();
    scene.until("2027-04-14 08:00").await;
    scene.note("(they come back)");
    calendar(&scene, "work", &meetings);
    feeds.recover();
    feeds.set_games(Vec::new());
    scene.until("13:00").await;
    scene.say(pick("다음 주 화요일", "next Tuesday")).await;
    scene.say(pick("/remind 금요일 오전 9시 정비소에 전화", "/remind Friday 9am call the garage")).await;
    scene.until("23:30").await;

    scene.note("(the machine sleeps)");
    scene.jump_to("2027-04-15 08:40");
    scene.settle().await;
    scene.say(pick("1번은 토요일", "1 to Saturday")).await;
    scene.until("2027-04-16 00:40").await;
    scene.say(pick("좀 지쳤는데 데모 반응은 좋았다", "Tired, but the demo went down well")).await;
    scene.say(pick("/remind 내일 오후 4시 초안 쓰기", "/remind tomorrow 4pm write the draft")).await;
    scene.until("06:10").await;

    scene.note("(biseo goes down)");
    scene.stop().await;
    scene.jump_to("12:10");
    scene.start().await;
    scene.settle().await;
    scene.press(pick("완료", "Done")).await;
    scene.until("16:00").await;
    scene.say(pick("했어", "done")).await;
    scene.say(pick("/routine 하루 정리 평일 10시 반", "/routine wrap-up weekdays 10:30")).await;
    scene.until("2027-04-17 07:30").await;
    scene.say(pick("월요일", "Monday")).await;
    scene.until("2027-04-18 20:00").await;
    scene.say(pick("언젠가", "someday")).await;
    scene.show("daily/2027-04-15.md");
    scene.show("weekly/2027-W15.md");
    scene.end().await
}

#[tokio::test]
async fn a_week_in_korean() {
    assert_snapshot!(live_a_week(Setup::default().korean(), |korean, _| korean).await, @r"
    > /braindump 내일까지 견적서 보내야 돼. 오늘 도서관 책 반납해야 돼. 온보딩을 퀴즈로 하면 어떨까. 서버는 안 옮기기로 했어
    4개 적어 뒀어요.
    1. 할 일 · 견적서 보내기 · 내일 4/13(화)
    2. 할 일 · 도서관 책 반납하기 · 오늘 4/12(월)
    3. 아이디어 · 온보딩을 퀴즈로 하면 어떨까
    4. 결정 · 서버는 안 옮기기로
    [분류 바꾸기] [되돌리기]
    > /task 세린 님 계약서 회신 확인
    할 일에 넣었어요: 세린 님 계약서 회신 확인
    [되돌리기]
    (Mon 22:00)
    오늘도 고생하셨어요. 남은 1개는 내일로 넘길게요.
    1. 도서관 책 반납하기 · 오늘
    결정 · 서버는 안 옮기기로
    아이디어 · 온보딩을 퀴즈로 하면 어떨까
    내일 첫 일정: 10:00 제품 회의
    오늘은 어떠셨어요?
    [오늘은 건너뛰기]
    (Tue 07:30)
    오늘 일정 3개, 첫 일정은 10:00 시작이에요. 4/13(화)
    10:00 제품 회의
    14:00 하람 님 면담
    19:00 수영 (개인)
    챙길 일
    1. 견적서 보내기 · 오늘
    2. 도서관 책 반납하기 · 어제
    시간 날 때
    3. 세린 님 계약서 회신 확인
    9~17°, 오후 4시부터 비. 미세먼지 나쁨(예보).
    어제 키움이 두산에 5:3으로 이겼어요.
    어제 적어 둔 것
    결정 · 서버는 안 옮기기로
    아이디어 · 온보딩을 퀴즈로 하면 어떨까
    [1 완료] [2 완료] [3 완료]
    > 1번 했고 2번은 목요일
    완료했어요: 견적서 보내기
    옮겼어요: 도서관 책 반납하기 · 4/15(목)
    [되돌리기]
    (Tue 12:30)
    브리핑 뒤로 달라졌어요.
    변경: 14:00 하람 님 면담 → 14:30 하람 님 면담
    (Tue 22:00)
    오늘 1개 끝내셨어요.
    내일 첫 일정: 10:00 디자인 검토
    오늘은 어떠셨어요?
    [오늘은 건너뛰기]
    > (presses 오늘은 건너뛰기)
    (edited) 네, 넘어갈게요.
    (the work calendar and the feeds go down)
    (Wed 07:30)
    회사 캘린더를 못 읽어서 어제 오후 10:00 기준이에요. 4/14(수)
    10:00 디자인 검토
    16:00 치과 (개인)
    챙길 일
    1. 세린 님 계약서 회신 확인 · 3일째
    9~17°, 오후 4시부터 비. 미세먼지 나쁨(예보). (새로 못 받아서 24시간 전 기준이에요.)
    어제 야구 결과는 못 가져왔어요.
    캘린더가 돌아오면 달라진 게 있을 때만 알려 드릴게요.
    [1 완료] [다시 확인]
    (Wed 08:00)
    (they come back)
    (Wed 12:10)
    소식 받으셨어요? 세린 님 계약서 회신 확인 · 3일째
    [받았어요] [내일 다시] [그만 묻기]
    (Wed 13:00)
    > 다음 주 화요일
    옮겼어요: 세린 님 계약서 회신 확인 · 4/20(화)
    [되돌리기]
    > /remind 금요일 오전 9시 정비소에 전화
    알려 드릴게요: 정비소에 전화 · 4/16(금) 오전 9:00
    [되돌리기]
    (Wed 22:00)
    오늘도 고생하셨어요.
    내일 첫 할 일: 도서관 책 반납하기 · 내일
    오늘은 어떠셨어요?
    [오늘은 건너뛰기]
    (Wed 23:30)
    (the machine sleeps)
    (Thu 08:40)
    어제 오후 11:30부터 오늘 오전 8:40까지 꺼져 있었어요. 죄송해요.
    늦게 한 번 실행하는 것: 브리핑
    오늘은 일정이 없어요. 4/15(목)
    챙길 일
    1. 도서관 책 반납하기 · 오늘
    9~17°, 오후 4시부터 비. 미세먼지 나쁨(예보).
    [1 완료]
    > 1번은 토요일
    옮겼어요: 도서관 책 반납하기 · 4/17(토)
    [되돌리기]
    (Thu 22:00)
    오늘도 고생하셨어요.
    내일 첫 일정: 9:30 주간 회의
    오늘은 어떠셨어요?
    [오늘은 건너뛰기]
    (Fri 00:40)
    > 좀 지쳤는데 데모 반응은 좋았다
    4/15(목) 회고에 남겼어요: “좀 지쳤는데 데모 반응은 좋았다”
    [정리하기] [되돌리기]
    > /remind 내일 오후 4시 초안 쓰기
    알려 드릴게요: 초안 쓰기 · 오늘 4/16(금) 오후 4:00
    [되돌리기]
    (Fri 06:10)
    (biseo goes down)
    (Fri 12:10)
    오늘 오전 6:10부터 오늘 오후 12:10까지 꺼져 있었어요. 죄송해요.
    놓친 알림이 1개 있어요.
    1. 정비소에 전화 · 오늘 오전 9:00
    오늘 남은 일정: 14:00 면접, 14:30 예산 검토
    건너뛴 것: 브리핑
    [완료] [한 시간 뒤] [내일]
    > (presses 완료)
    (edited) 완료했어요: 정비소에 전화
    [되돌리기]
    (Fri 16:00)
    ⏰ 초안 쓰기
    [완료] [내일] [지우기]
    > 했어
    완료했어요: 초안 쓰기
    [되돌리기]
    > /routine 하루 정리 평일 10시 반
    다음 하루 정리: 오늘 4/16(금) 오후 10:30. 그다음은 4/19(월) 오후 10:30.
    [되돌리기]
    (Fri 22:30)
    오늘 2개 끝내셨어요.
    내일 첫 할 일: 도서관 책 반납하기 · 내일
    오늘은 어떠셨어요?
    [오늘은 건너뛰기]
    (Sat 07:30)
    오늘은 일정이 없어요. 4/17(토)
    챙길 일
    1. 도서관 책 반납하기 · 오늘
    9~17°, 오후 4시부터 비. 미세먼지 나쁨(예보).
    [1 완료]
    > 월요일
    옮겼어요: 도서관 책 반납하기 · 4/19(월)
    세 번째 미루시는데, 내려놓으실래요?
    [언젠가] [지우기] [되돌리기]
    (Sun 07:30)
    오늘은 일정이 없어요. 4/18(일)
    9~17°, 오후 4시부터 비. 미세먼지 나쁨(예보).
    (Sun 20:00)
    이번 주 3개 끝내고 5개 넣어서, 2개 남았어요. 4/12(월)~4/18(일)
    회의는 8.5시간, 지난주보다 0.5시간 늘었어요.
    결정 · 서버는 안 옮기기로
    아이디어 · 온보딩을 퀴즈로 하면 어떨까
    다음 주는 4/21(수) 일정이 1개로 가장 많아요.
    다음 주 할 일은 2개예요. 가장 가까운 일: 도서관 책 반납하기 · 내일
    🟩 끝낸 일 · 🟦 새로 생긴 일 · 🟧 회의 시간
    ‘도서관 책 반납하기’, 3번 미루셨어요. 어떻게 할까요?
    [다음 토요일에] [언젠가] [지우기]
    (attached: week.png)
    > 언젠가
    ‘언젠가’로 옮겼어요: 도서관 책 반납하기. 먼저 꺼내실 때까지 묻지 않을게요.
    [되돌리기]
    (daily/2027-04-15.md)
    # 회고 2027-04-15

    - 2027-04-16 00:40 · typed · 좀 지쳤는데 데모 반응은 좋았다
    (weekly/2027-W15.md)
    # 주간 회고 2027-W15

    - 2027-04-18 20:00 · biseo · 이번 주 3개 끝내고 5개 넣어서, 2개 남았어요.
    - 2027-04-18 20:00 · biseo · 회의는 8.5시간, 지난주보다 0.5시간 늘었어요.
    - 2027-04-18 20:00 · biseo · 완료: 견적서 보내기
    - 2027-04-18 20:00 · biseo · 완료: 정비소에 전화
    - 2027-04-18 20:00 · biseo · 완료: 초안 쓰기
    - 2027-04-18 20:00 · biseo · 결정 · 서버는 안 옮기기로
    - 2027-04-18 20:00 · biseo · 아이디어 · 온보딩을 퀴즈로 하면 어떨까
    - 2027-04-18 20:00 · biseo · 묵은 일: 도서관 책 반납하기
    ");
}

#[tokio::test]
async fn a_week_in_english() {
    assert_snapshot!(live_a_week(Setup::default(), |_, english| english).await, @r"
    > /braindump I need to send the quote by tomorrow. I have to return the library book today. What if onboarding were a quiz? We decided to keep the server.
    Filed 4 things.
    1. Task · Send the quote · tomorrow, Tue Apr 13
    2. Task · Return the library book · today, Mon Apr 12
    3. Idea · What if onboarding were a quiz?
    4. Decision · Keep the server
    [Refile] [Undo]
    > /task hear back from Serin about the contract
    Task added: hear back from Serin about the contract
    [Undo]
    (Mon 22:00)
    That's the day. 1 carries over to tomorrow.
    1. Return the library book · today
    Decided · Keep the server
    Idea · What if onboarding were a quiz?
    First tomorrow: 10:00 am Product meeting
    How was your day?
    [Skip today]
    (Tue 07:30)
    3 events today, the first at 10:00 am. Tue Apr 13
    10:00 am Product meeting
    2:00 pm One-to-one with Haram
    7:00 pm Swim (Personal)
    To do
    1. Send the quote · today
    2. Return the library book · yesterday
    Whenever you can
    3. hear back from Serin about the contract
    9° to 17°, rain from 4 pm. Fine dust bad (forecast).
    Kiwoom beat Doosan 5–3 yesterday.
    From yesterday
    Decided · Keep the server
    Idea · What if onboarding were a quiz?
    [1 done] [2 done] [3 done]
    > 1 done, 2 to Thursday
    Done: Send the quote
    Moved: Return the library book · Thu Apr 15
    [Undo]
    (Tue 12:30)
    Since the brief:
    Changed: 2:30 pm One-to-one with Haram, was 2:00 pm One-to-one with Haram
    (Tue 22:00)
    You finished 1 thing today.
    First tomorrow: 10:00 am Design review
    How was your day?
    [Skip today]
    > (presses Skip today)
    (edited) Never mind, then.
    (the work calendar and the feeds go down)
    (Wed 07:30)
    I can't read the Work calendar, so this is as of yesterday, 10:00 pm. Wed Apr 14
    10:00 am Design review
    4:00 pm Dentist (Personal)
    To do
    1. hear back from Serin about the contract · day 3
    9° to 17°, rain from 4 pm. Fine dust bad (forecast). (No update; as of 24 hours ago.)
    I couldn't get yesterday's baseball result.
    Once it's back, I'll tell you only if something has changed.
    [1 done] [Check again]
    (Wed 08:00)
    (they come back)
    (Wed 12:10)
    Any word yet? hear back from Serin about the contract · day 3
    [Got it] [Ask tomorrow] [Stop asking]
    (Wed 13:00)
    > next Tuesday
    Moved: hear back from Serin about the contract · Tue Apr 20
    [Undo]
    > /remind Friday 9am call the garage
    I'll remind you: call the garage · Fri Apr 16, 9:00 am
    [Undo]
    (Wed 22:00)
    That's the day.
    First up: Return the library book · tomorrow
    How was your day?
    [Skip today]
    (Wed 23:30)
    (the machine sleeps)
    (Thu 08:40)
    I was offline from yesterday, 11:30 pm to today, 8:40 am. Sorry about that.
    Running late, once: brief
    No events today. Thu Apr 15
    To do
    1. Return the library book · today
    9° to 17°, rain from 4 pm. Fine dust bad (forecast).
    [1 done]
    > 1 to Saturday
    Moved: Return the library book · Sat Apr 17
    [Undo]
    (Thu 22:00)
    That's the day.
    First tomorrow: 9:30 am Weekly meeting
    How was your day?
    [Skip today]
    (Fri 00:40)
    > Tired, but the demo went down well
    In your review of Thu Apr 15: “Tired, but the demo went down well”
    [Sort it] [Undo]
    > /remind tomorrow 4pm write the draft
    I'll remind you: write the draft · today, Fri Apr 16, 4:00 pm
    [Undo]
    (Fri 06:10)
    (biseo goes down)
    (Fri 12:10)
    I was offline from today, 6:10 am to today, 12:10 pm. Sorry about that.
    You missed one reminder:
    1. call the garage · today, 9:00 am
    Still today: 2:00 pm Interview, 2:30 pm Budget review
    Skipped: brief
    [Done] [In an hour] [Tomorrow]
    > (presses Done)
    (edited) Done: call the garage
    [Undo]
    (Fri 16:00)
    ⏰ write the draft
    [Done] [Tomorrow] [Drop]
    > done
    Done: write the draft
    [Undo]
    > /routine wrap-up weekdays 10:30
    Next wrap-up: today, Fri Apr 16, 10:30 pm. After that: Mon Apr 19, 10:30 pm.
    [Undo]
    (Fri 22:30)
    You finished 2 things today.
    First up: Return the library book · tomorrow
    How was your day?
    [Skip today]
    (Sat 07:30)
    No events today. Sat Apr 17
    To do
    1. Return the library book · today
    9° to 17°, rain from 4 pm. Fine dust bad (forecast).
    [1 done]
    > Monday
    Moved: Return the library book · Mon Apr 19
    That's the third time. Let it go instead?
    [Someday] [Drop] [Undo]
    (Sun 07:30)
    No events today. Sun Apr 18
    9° to 17°, rain from 4 pm. Fine dust bad (forecast).
    (Sun 20:00)
    3 done this week, 5 added, 2 still open. Mon Apr 12 to Sun Apr 18
    Meetings took 8.5 h, 0.5 more than last week.
    Decided · Keep the server
    Idea · What if onboarding were a quiz?
    Next week is busiest on Wed Apr 21, with 1 event.
    2 due next week, starting with: Return the library book · tomorrow
    🟩 Done · 🟦 Added · 🟧 Hours in meetings
    You've put off “Return the library book” 3 times. What shall we do with it?
    [Next Saturday] [Someday] [Drop]
    (attached: week.png)
    > someday
    Moved to Someday: Return the library book. I won't bring it up until you do.
    [Undo]
    (daily/2027-04-15.md)
    # Review 2027-04-15

    - 2027-04-16 00:40 · typed · Tired, but the demo went down well
    (weekly/2027-W15.md)
    # Week 2027-W15

    - 2027-04-18 20:00 · biseo · 3 done this week, 5 added, 2 still open.
    - 2027-04-18 20:00 · biseo · Meetings took 8.5 h, 0.5 more than last week.
    - 2027-04-18 20:00 · biseo · Done: Send the quote
    - 2027-04-18 20:00 · biseo · Done: call the garage
    - 2027-04-18 20:00 · biseo · Done: write the draft
    - 2027-04-18 20:00 · biseo · Decided · Keep the server
    - 2027-04-18 20:00 · biseo · Idea · What if onboarding were a quiz?
    - 2027-04-18 20:00 · biseo · Stale: Return the library book
    ");
}

#[tokio::test]
async fn with_every_source_hanging_the_brief_still_comes_and_is_no_free_day() {
    let (feeds, silent) = (FakeFeeds::start().await, std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    feeds.hang();
    let config = format!(
        "[[calendars]]\nname = 'Work'\nics = 'http://{}/work.ics'\n{}",
        silent.local_addr().unwrap(),
        feeds.config()
    );
    let mut scene =
        Setup::default().with_routines().at("2027-04-12 07:00").with_config(config).on(BOTH[0]).await;
    scene.jump_to("07:30");
    scene.post(Draft::text("/tasks"));
    assert_eq!(scene.sees("No open tasks").await, "No open tasks.");
    assert_snapshot!(scene.answered().await, @r"
    I can't read the Work calendar, so its events are missing. Mon Apr 12
    I couldn't get the weather or the fine dust level.
    I couldn't get yesterday's baseball result.
    Once it's back, I'll tell you only if something has changed.
    [Check again]
    ");
}

#[tokio::test]
async fn routines_change_by_chat_until_the_config_says_otherwise() {
    let mut scene = Setup::default().with_routines().on(BOTH[0]).await;
    for change in [
        "brief weekdays 8am",
        "brief 6:45",
        "wrap-up off",
        "weekly review Friday 5pm",
        "weather off",
        "brief whenever",
        "",
    ] {
        scene.say(format!("/routine {change}").trim()).await;
    }
    scene.until("2027-04-13 07:30").await;
    scene.stop().await;
    let config = std::fs::read_to_string(scene.home.config()).unwrap();
    scene.write("config.toml", &format!("{config}\n[routines]\nbrief = '0 9 * * *'"));
    scene.start().await;
    scene.until("09:00").await;
    assert_snapshot!(scene.end().await, @r"
    > /routine brief weekdays 8am
    Next brief: tomorrow, Tue Apr 13, 8:00 am. After that: Wed Apr 14, 8:00 am.
    [Undo]
    > /routine brief 6:45
    Next brief: tomorrow, Tue Apr 13, 6:45 am. After that: Wed Apr 14, 6:45 am.
    [Undo]
    > /routine wrap-up off
    Switched off: wrap-up
    [Undo]
    > /routine weekly review Friday 5pm
    Next weekly review: Fri Apr 16, 5:00 pm. After that: Fri Apr 23, 5:00 pm.
    [Undo]
    > /routine weather off
    I'll leave that out of the brief.
    [Undo]
    > /routine brief whenever
    To change one: /routine brief weekdays 8am, /routine wrap-up off, /routine nudges off, /routine weather off
    > /routine
    Next brief: tomorrow, Tue Apr 13, 6:45 am
    Next weekly review: Fri Apr 16, 5:00 pm
    To change one: /routine brief weekdays 8am, /routine wrap-up off, /routine nudges off, /routine weather off
    (Tue 06:45)
    Nothing is due today. Tue Apr 13
    (Tue 07:30)
    (Tue 09:00)
    Nothing is due today. Tue Apr 13
    ");
}

#[tokio::test]
async fn a_job_supplies_a_section_and_a_model_a_comment_that_delays_nothing() {
    use crate::support::claude::{Gate, MockClaude, Step};
    let Some(claude) = MockClaude::start().await else { return };
    let mut scene =
        Setup::default().with_routines().at("2027-04-12 06:00").with_claude(&claude).on(BOTH[0]).await;
    let (gate, job) = (
        Gate::new(),
        serde_json::json!({ "name": "news", "cron": "0 7 * * *", "prompt": "digest", "in_brief": true }),
    );
    claude
        .on("set it up", [Step::tool("schedule", job), Step::say("Done.")])
        .on("\ndigest", [Step::say("Two model launches.")]);
    claude.on("Your one line", [Step::gated(&gate, Step::say("A quiet day: start the draft."))]);
    scene.say("set it up").await;
    scene.say("/routine comment on").await;
    assert_eq!(scene.until("07:29").await, "");
    scene.jump_to("07:30");
    assert_eq!(
        scene.sees("Nothing is due").await,
        "Nothing is due today. Mon Apr 12\nnews\nTwo model launches."
    );
    gate.open();
    assert_eq!(scene.answered().await, "(edited) 💬 A quiet day: start the draft.");
}
