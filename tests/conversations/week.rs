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
    assert_snapshot!(live_a_week(Setup::default().korean(), |korean, _| korean).await, @"");
}

#[tokio::test]
async fn a_week_in_english() {
    assert_snapshot!(live_a_week(Setup::default(), |_, english| english).await, @"");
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
    assert_snapshot!(scene.answered().await, @"");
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
    assert_snapshot!(scene.end().await, @"");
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
