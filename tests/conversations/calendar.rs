//! The calendar in chat, by command and through the agent.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::claude::{MockClaude, Step};
use crate::support::google::FakeGoogle;
use crate::support::radicale::Radicale;
use crate::support::scene::{BOTH, Scene, Setup};

async fn at_work(setup: Setup, more: &str) -> (FakeGoogle, Scene) {
    let google = FakeGoogle::start().await;
    let config = format!("{}hours = '09:00-18:00'\n{more}", google.config("Work"));
    let scene = setup.with_config(config).on(BOTH[0]).await;
    google.log_in(scene.home.root());
    (google, scene)
}

/// The id that the agent would be given.
async fn id_of(scene: &Scene, title: &str) -> String {
    let [from, to] = ["2027-04-12", "2027-04-19"].map(|day| day.parse().unwrap());
    let agenda = scene.pipeline().world.calendars.agenda(from, to, crate::support::patience()).await;
    agenda.events.into_iter().find(|event| event.title == title).unwrap().id.0
}

#[tokio::test]
async fn events_go_to_the_right_calendar_and_can_be_taken_back() {
    let Some(server) = Radicale::start(&["Personal"]).await else { return };
    let (google, mut scene) =
        at_work(Setup::default(), &(server.config("Personal") + "keywords = ['dentist']")).await;
    google.add("Budget *review*", "13 15:00-15:45", json!({ "location": "Room 2" }));
    for text in [
        "/agenda",
        "/event tomorrow 3:30pm dentist for 45 minutes",
        "/event tomorrow 3:30pm dentist for 45 minutes",
        "/event Wednesday 10-11:30am planning",
        "/event work: trip from Apr 15 to Apr 16",
        "/event lunch with Orla",
        "/agenda this week",
        "/undo",
        "/undo",
        "/agenda Wednesday to Friday",
        "/agenda whenever",
    ] {
        scene.say(text).await;
    }
    assert_snapshot!(scene.end().await, @r"
    > /agenda
    No events: today, Mon Apr 12.
    > /event tomorrow 3:30pm dentist for 45 minutes
    Added to Personal: dentist · tomorrow, Tue Apr 13, 3:30 pm to 4:15 pm
    It overlaps “Budget *review*”, 3:00 pm to 3:45 pm.
    [Undo]
    > /event tomorrow 3:30pm dentist for 45 minutes
    Already in Personal: dentist · tomorrow, Tue Apr 13, 3:30 pm to 4:15 pm
    > /event Wednesday 10-11:30am planning
    Added to Work: planning · Wed Apr 14, 10:00 am to 11:30 am
    [Undo]
    > /event work: trip from Apr 15 to Apr 16
    Added to Work: trip · Thu Apr 15 to Fri Apr 16
    [Undo]
    > /event lunch with Orla
    I didn't add “lunch with Orla”. I need a title and one date or time, such as “Friday 3-4pm dentist”.
    > /agenda this week
    Tue Apr 13
    3:00 pm to 3:45 pm · Budget *review* · Room 2 · Work
    3:30 pm to 4:15 pm · dentist · Personal
    Wed Apr 14
    10:00 am to 11:30 am · planning · Work
    Thu Apr 15
    Until Fri Apr 16 · trip · Work
    > /undo
    I'm taking “trip” out of Work.
    Cancelled: trip · Thu Apr 15 to Fri Apr 16
    > /undo
    I'm taking “planning” out of Work.
    Cancelled: planning · Wed Apr 14, 10:00 am to 11:30 am
    > /agenda Wednesday to Friday
    No events: Wed Apr 14 to Fri Apr 16.
    > /agenda whenever
    I couldn't tell which days “whenever” means. Try “Friday” or “next week”, up to a year at a time.
    ");
}

#[tokio::test]
async fn an_outage_is_no_free_day_and_a_retry_makes_no_twin() {
    let (google, mut scene) = at_work(Setup::default().korean(), "").await;
    google.add("제품 회의", "13 10:00-11:00", json!({}));
    google.account().loses_answers = true;
    scene.say("/event 내일 10시 반부터 12시까지 면접").await;
    google.account().loses_answers = false;
    scene.press("다시 시도").await;
    assert_eq!(google.account().events.len(), 2);
    scene.until("23:00").await;
    google.account().refresh_token.clear();
    scene.say("/agenda 내일").await;
    scene.say("/agenda 6월 1일").await;
    assert_snapshot!(scene.end().await, @r"
    > /event 내일 10시 반부터 12시까지 면접
    Work 캘린더에 반영됐는지 확인하지 못했어요. 연결이 안 돼요(HTTP 503 Service Unavailable).
    [다시 시도]
    > (presses 다시 시도)
    (edited) Work 캘린더에 넣었어요: 면접 · 내일 4/13(화) 오전 10:30~오후 12:00
    ‘제품 회의’ 일정(오전 10:00~오전 11:00)과 겹쳐요.
    [되돌리기]
    (Mon 23:00)
    > /agenda 내일
    Work 캘린더를 못 읽어서 오늘 4/12(월) 오전 9:00 기준이에요. 접근 권한이 끊겼어요. Google이면 biseo calendar login을 실행하고, 아니면 비밀번호를 확인해 주세요.
    4/13(화)
    오전 10:00~오전 11:00 · 제품 회의
    오전 10:30~오후 12:00 · 면접
    > /agenda 6월 1일
    Work 캘린더를 못 읽어서 그 일정은 빠져 있어요. 접근 권한이 끊겼어요. Google이면 biseo calendar login을 실행하고, 아니면 비밀번호를 확인해 주세요.
    ");
}

#[tokio::test]
async fn an_event_under_way_since_yesterday_is_not_briefed_as_starting_today() {
    let (google, mut scene) = at_work(Setup::default(), "").await;
    google.add("Retreat", "11 15:00-15:00", json!({ "end": { "dateTime": "2027-04-13T12:00:00+09:00" } }));
    let brief = scene.say("/brief").await;
    assert!(brief.contains("yesterday, 3:00 pm Retreat"), "{brief}");
}

#[tokio::test]
async fn a_change_that_notifies_someone_waits_for_the_owner() {
    let Some(claude) = MockClaude::start().await else { return };
    let (google, mut scene) = at_work(Setup::default().korean(), &claude.config()).await;
    google.add("면담", "12 14:00-15:00", FakeGoogle::with("하람"));
    let id = id_of(&scene, "면담").await;
    let agreed = Step::tool("move_event", json!({ "id": id, "to": "14:30", "agreed": true }));
    let later = Step::tool("move_event", json!({ "id": id, "to": "14:30" }));
    claude.on("30분 미뤄줘", [Step::tool("agenda", json!({})), agreed, later, Step::say("면담은 2시예요.")]);
    claude.on("취소해줘", [Step::tool("cancel_event", json!({ "id": id })), Step::say("확인해 주세요.")]);

    scene.say("면담은 30분 미뤄줘").await;
    assert!(claude.last_request().tool_results()[0].contains(&id));
    assert!(google.account().mailed.is_empty());
    scene.say("ㅇㅇ").await;
    scene.press("되돌리기").await;
    scene.press("그대로").await;
    assert_eq!(google.account().mailed, ["면담"]);

    scene.say("면담 취소해줘").await;
    google.account().events[0]["attendees"].as_array_mut().unwrap().push(json!({ "displayName": "세린" }));
    scene.press("취소하기").await;
    assert_eq!(google.account().mailed.len(), 1);
    scene.press("취소하기").await;
    assert_eq!(google.account().events[0]["status"], "cancelled");
    assert_snapshot!(scene.end().await, @r"
    > 면담은 30분 미뤄줘
    면담은 2시예요.

    ‘면담’ 일정을 옮기면(오늘 4/12(월) 오후 2:30~오후 3:30) 하람 님께도 알림이 가요. 바꿀까요?
    [바꾸기] [그대로]
    > ㅇㅇ
    옮겼어요: 면담 · 오늘 4/12(월) 오후 2:30~오후 3:30
    [되돌리기]
    > (presses 되돌리기)
    (edited) ‘면담’ 일정을 원래대로 돌릴게요.
    ‘면담’ 일정을 옮기면(오늘 4/12(월) 오후 2:00~오후 3:00) 하람 님께도 알림이 가요. 바꿀까요?
    [바꾸기] [그대로]
    > (presses 그대로)
    (edited) 네, 넘어갈게요.
    > 면담 취소해줘
    확인해 주세요.

    ‘면담’ 일정(오늘 4/12(월) 오후 2:30~오후 3:30)을 취소하면 하람 님께도 알림이 가요. 취소할까요?
    [취소하기] [그대로]
    > (presses 취소하기)
    (edited) ‘면담’ 일정(오늘 4/12(월) 오후 2:30~오후 3:30)을 취소하면 하람, 세린 님께도 알림이 가요. 취소할까요?
    [취소하기] [그대로]
    > (presses 취소하기)
    (edited) 취소했어요: 면담 · 오늘 4/12(월) 오후 2:30~오후 3:30
    [되돌리기]
    ");
}

#[tokio::test]
async fn the_agent_finds_a_gap_fills_it_and_moves_what_is_the_owners_alone() {
    let Some(claude) = MockClaude::start().await else { return };
    let (google, mut scene) = at_work(Setup::default(), &claude.config()).await;
    google.add("Workshop", "13 09:30-12:00", json!({}));
    google.add("Focus", "13 10:00-11:00", json!({}));
    google.add("Maybe", "13 12:00-13:00", json!({ "transparency": "transparent" }));
    google.add("Budget", "13 14:00-17:00", json!({}));
    let add =
        || Step::tool("add_event", json!({ "text": "2027-04-13 12:00-13:00", "title": "Plan for Friday" }));
    let find = Step::tool("free_time", json!({ "days": "tomorrow", "minutes": 60 }));
    claude.on("find an hour", [find, add(), add(), Step::say("Booked.")]);
    let shift = Step::tool("move_event", json!({ "id": id_of(&scene, "Focus").await, "to": "Thursday" }));
    claude
        .on("shift it", [Step::tool("cancel_event", json!({ "id": "made-up" })), shift, Step::say("Moved.")]);

    for text in ["find an hour", "shift it"] {
        scene.say(text).await;
        scene.note(&format!("(tools)\n{}", claude.last_request().tool_results().join("\n")));
    }
    scene.press("Undo").await;
    scene.say("/agenda tomorrow").await;
    assert_snapshot!(scene.end().await, @r"
    > find an hour
    Booked.
    [Undo]
    (tools)
    Free for 60 minutes or more:
    tomorrow, Tue Apr 13, 12:00 pm to 2:00 pm
    tomorrow, Tue Apr 13, 5:00 pm to 6:00 pm
    Added to Work: Plan for Friday · tomorrow, Tue Apr 13, 12:00 pm to 1:00 pm
    Added to Work: Plan for Friday · tomorrow, Tue Apr 13, 12:00 pm to 1:00 pm
    > shift it
    Moved.
    [Undo]
    (tools)
    I don't know that event. List the agenda again.
    Moved: Focus · Thu Apr 15, 10:00 am to 11:00 am
    > (presses Undo)
    (edited) I'm putting “Focus” back as it was.
    Moved: Focus · tomorrow, Tue Apr 13, 10:00 am to 11:00 am
    It overlaps “Workshop”, 9:30 am to 12:00 pm.
    > /agenda tomorrow
    Tue Apr 13
    9:30 am to 12:00 pm · Workshop
    10:00 am to 11:00 am · Focus
    12:00 pm to 1:00 pm · Maybe
    12:00 pm to 1:00 pm · Plan for Friday
    2:00 pm to 5:00 pm · Budget
    ");
}

#[tokio::test]
async fn with_no_calendar_the_agent_is_not_told_of_its_tools() {
    let Some((claude, mut scene)) = super::agent::with_claude().await else { return };
    claude.on("hello", [Step::say("Hello.")]);
    scene.say("hello").await;
    let tools = claude.last_request().tool_names().concat();
    assert!(tools.contains("remind") && !tools.contains("agenda") && !tools.contains("_event"), "{tools}");
    assert!(scene.say("/agenda").await.contains("No calendar is set up"));
}
