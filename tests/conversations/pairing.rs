use insta::assert_snapshot;

use crate::support::eventually;
use crate::support::phone::{Draft, OWNER, Place, STRANGER, Upload};
use crate::support::scene::{ALL, BOTH, Scene, Setup};

fn code(scene: &Scene) -> String {
    scene.pipeline().pairing.borrow().as_ref().unwrap().code.clone()
}

fn wrong_code(scene: &Scene) -> String {
    format!("{:06}", (code(scene).parse::<u32>().unwrap() + 1) % 1_000_000)
}

fn from(person: u64, text: &str) -> Draft {
    Draft { from: person, place: Place::Direct(person), ..Draft::text(text) }
}

#[tokio::test]
async fn the_code_pairs_one_person_and_strangers_leave_no_trace() {
    let transcript = Setup::default().korean().unpaired().with_routines().on_all(async |scene| {
        let code = code(scene);
        scene.post(Draft::text("안녕"));
        scene.post(Draft { file: Some(Upload::VoiceNote(vec![0; 64])), ..from(STRANGER, "") });
        scene.phone.send(Draft { place: Place::Group, ..from(STRANGER, &code) });
        scene.jump_to("09:01");
        scene.note("> (the code)");
        scene.phone.send(Draft::text(&code));
        scene.answered().await;
        scene.phone.send(from(STRANGER, &code));
        scene.post(from(STRANGER, "/tasks"));
        scene.say("/tasks").await;
        assert_eq!((scene.count("inbox"), scene.count("owners"), scene.phone.downloads()), (2, 1, 0));
        assert!(scene.phone.reacted_to().is_empty());
        scene.stop().await;
        scene.start().await;
        assert!(scene.pipeline().pairing.borrow().is_none());
        scene.until("2027-04-13 07:30").await;
    });
    assert_snapshot!(transcript.await, @r"
    > 안녕
    > (stranger) (voice note)
    (Mon 09:01)
    > (the code)
    연결됐어요. 이제 이 계정의 말을 들을게요.
    다음 브리핑: 내일 4/13(화) 오전 7:30
    다음 하루 정리: 오늘 4/12(월) 오후 10:00
    다음 주간 회고: 4/18(일) 오후 8:00
    지금 떠오르는 일 하나를 음성으로 보내 보실래요?
    [시간 바꾸기]
    > (stranger) /tasks
    > /tasks
    남은 할 일이 없어요.
    (Mon 22:00)
    오늘도 고생하셨어요.
    오늘은 어떠셨어요?
    [오늘은 건너뛰기]
    (Tue 07:30)
    오늘 챙길 일은 없어요. 4/13(화)
    ");
}

#[tokio::test]
async fn guesses_are_limited_without_locking_the_owner_out() {
    for platform in ALL {
        let mut scene = Setup::default().unpaired().on(platform).await;
        for _ in 0..5 {
            scene.phone.send(from(STRANGER, &wrong_code(&scene)));
        }
        scene.phone.send(from(STRANGER, &code(&scene)));
        scene.send(Draft::text(&code(&scene))).await;
        assert!(scene.phone.shown().iter().all(|shown| shown.place == Place::Direct(OWNER)));
    }
}

#[tokio::test]
async fn a_code_expires_and_a_new_one_works() {
    use biseo::pipeline::Request;
    for platform in ALL {
        let mut scene = Setup::default().on(platform).await;
        let (responses, _keep) = tokio::sync::mpsc::unbounded_channel();
        scene.pipeline().request(Request::Pair, &responses).await;
        scene.until("09:16").await;
        scene.phone.send(from(STRANGER, &code(&scene)));
        scene.say("/tasks").await;
        assert_eq!(scene.count("owners"), 0);
        scene.pipeline().request(Request::Pair, &responses).await;
        assert!(scene.send(from(STRANGER, &code(&scene))).await.contains("paired"));
    }
}

#[tokio::test]
async fn a_group_or_thread_is_served_only_after_here() {
    let transcript = Setup::default().with_routines().at("2027-04-12 07:00").on_both(async |scene| {
        let within = |place, text| Draft { place, ..Draft::text(text) };
        scene.post(within(Place::Group, "lunch, anyone?"));
        scene.post(Draft { from: STRANGER, ..within(Place::Group, "/here") });
        scene.pick(Place::Thread, "here", "").await;
        scene.post(within(Place::Group, "/tasks"));
        scene.post(Draft { from: STRANGER, ..within(Place::Thread, "/tasks") });
        scene.send(within(Place::Thread, "/task water the plants today")).await;
        scene.until("07:30").await;
        scene.send(within(Place::Thread, "/here off")).await;
        scene.until("2027-04-13 07:30").await;
        assert_eq!(scene.count("inbox WHERE who != '\"biseo\"'"), 3);
    });
    assert_snapshot!(transcript.await, @r"
    > (group) lunch, anyone?
    > (group) (stranger) /here
    > (thread) /here
    (thread) I'll answer you here, and routines will come here too, where others can read them. /here off stops that.
    [Undo]
    > (group) /tasks
    > (thread) (stranger) /tasks
    > (thread) /task water the plants today
    (thread) Task added: water the plants · today, Mon Apr 12
    [Undo]
    (Mon 07:30)
    (thread) 1 due today. Mon Apr 12
    1. water the plants · today
    [1 done]
    > (thread) /here off
    (thread) I'll stay quiet here.
    (Mon 22:00)
    That's the day. 1 carries over to tomorrow.
    1. water the plants · today
    How was your day?
    [Skip today]
    (Tue 07:30)
    Nothing is due today, and 1 carried over. Tue Apr 13
    1. water the plants · yesterday
    [1 done]
    ");
}

#[tokio::test]
async fn a_strangers_press_does_nothing() {
    for platform in BOTH {
        let mut scene = Setup::default().on(platform).await;
        scene.pick(Place::Group, "here", "").await;
        scene.pick(Place::Group, "task", "water the plants").await;
        eventually("the link", || scene.phone.listening().then_some(())).await;
        scene.phone.press(STRANGER, scene.message_with("Undo"), "Undo");
        assert!(scene.say("/tasks").await.contains("water the plants"));
    }
}
