use insta::assert_snapshot;

use crate::support::phone::{Draft, Place, STRANGER, Upload};
use crate::support::scene::{BOTH, Setup};
use crate::support::{eventually, speech};

#[tokio::test]
async fn a_korean_dump_is_sorted_filed_and_undone() {
    let transcript = Setup::default().korean().on_all(async |scene| {
        scene.say("/braindump").await;
        scene.say("내일까지 보고서 제출해야 되고 엔진오일은 수요일 아니 목요일에 갈아야 돼 사내 도서관을 만들면 어떨까 이사는 안 가기로 했어 하람 씨 가을에 결혼한대").await;
        for page in ["diary/2027-04-12.md", "wiki/ideas.md", "wiki/decisions.md", "wiki/people/하람.md"] {
            scene.show(page);
        }
        scene.say("3번 완료").await;
        scene.say("/tasks").await;
        scene.press("되돌리기").await;
        scene.say("/tasks").await;
        assert!(!scene.memory_file("wiki/ideas.md").exists());
        assert!(scene.memory("diary/2027-04-12.md").contains("가을에 결혼한대"));
    });
    assert_snapshot!(transcript.await, @r"
    > /braindump
    말씀하세요. 다음에 보내시는 글이나 음성을 정리할게요.
    [취소]
    > 내일까지 보고서 제출해야 되고 엔진오일은 수요일 아니 목요일에 갈아야 돼 사내 도서관을 만들면 어떨까 이사는 안 가기로 했어 하람 씨 가을에 결혼한대
    5개 적어 뒀어요.
    1. 할 일 · 보고서 제출하기 · 내일 4/13(화)
    2. 할 일 · 엔진오일 갈기 · 4/15(목)
    3. 아이디어 · 사내 도서관을 만들면 어떨까
    4. 결정 · 이사는 안 가기로
    5. 사람 · 하람 씨 가을에 결혼한대
    [분류 바꾸기] [되돌리기]
    (diary/2027-04-12.md)
    # 일기 2027-04-12

    - 2027-04-12 09:00 · typed · 내일까지 보고서 제출해야 되고 엔진오일은 수요일 아니 목요일에 갈아야 돼 사내 도서관을 만들면 어떨까 이사는 안 가기로 했어 하람 씨 가을에 결혼한대
    (wiki/ideas.md)
    # 아이디어

    - 2027-04-12 09:00 · typed · 사내 도서관을 만들면 어떨까
    (wiki/decisions.md)
    # 결정

    - 2027-04-12 09:00 · typed · 이사는 안 가기로
    (wiki/people/하람.md)
    # 하람

    - 2027-04-12 09:00 · typed · 하람 씨 가을에 결혼한대
    > 3번 완료
    그 목록의 3번은 할 일이 아니어서 그대로 뒀어요.
    > /tasks
    남은 할 일은 2개예요.
    1. 보고서 제출하기 · 내일
    2. 엔진오일 갈기 · 4/15(목)
    [1 완료] [2 완료]
    > (presses 되돌리기)
    (edited) 되돌렸어요. “보고서 제출하기” 외 4개를 뺐어요. 말씀하신 원문은 그대로 있어요.
    > /tasks
    남은 할 일이 없어요.
    ");
}

#[tokio::test]
async fn typed_text_goes_to_the_diary_and_can_be_sorted() {
    let transcript = Setup::default().on_all(async |scene| {
        scene.say("I need to order toner tomorrow. We decided to skip the trade show.").await;
        scene.until("2027-04-13 08:00").await;
        scene.press("Sort it").await;
        scene.say("What if the newsletter were a podcast?").await;
        scene.say("yes").await;
        scene.say("/braindump call the dentist on Friday").await;
        scene.show("diary/2027-04-13.md");
    });
    assert_snapshot!(transcript.await, @r"
    > I need to order toner tomorrow. We decided to skip the trade show.
    In the diary: “I need to order toner tomorrow. We decided to skip the trade show.”

    Remembered: We decided to skip the trade show
    [Sort it] [Undo]
    (Tue 08:00)
    > (presses Sort it)
    (edited) Filed 2 things.
    1. Task · Order toner · today, Tue Apr 13
    2. Decision · Skip the trade show
    [Refile] [Undo]
    > What if the newsletter were a podcast?
    In the diary: “What if the newsletter were a podcast?”
    [Sort it] [Undo]
    > yes
    Filed 1 thing.
    1. Idea · What if the newsletter were a podcast?
    [Refile] [Undo]
    > /braindump call the dentist on Friday
    Filed 1 thing.
    1. Task · Call the dentist · Fri Apr 16
    [Refile] [Undo]
    (diary/2027-04-13.md)
    # Diary 2027-04-13

    - 2027-04-13 08:00 · typed · What if the newsletter were a podcast?
    - 2027-04-13 08:00 · typed · call the dentist on Friday
    ");
}

#[tokio::test]
async fn a_voice_note_is_acknowledged_kept_whole_and_sorted() {
    let Some(model) = speech::model() else { return };
    let transcript = Setup::default().with_model(&model).on_both(async |scene| {
        scene.speak(&speech::fixture("dump-en.ogg")).await;
        eventually("a receipt", || scene.phone.reacted_to().first().map(drop)).await;
        scene.press("What I heard").await;
        scene.show("diary/2027-04-12.md");
        scene.speak(&speech::fixture("silence.ogg")).await;
        assert_eq!(std::fs::read_dir(scene.home.attachments()).unwrap().count(), 0);
    });
    // The words are whisper's, and may differ a little between processors.
    let transcript = transcript.await;
    for expected in [
        "1. Task · ",
        "tomorrow, Tue Apr 13",
        "Decision · ",
        "Idea · ",
        "I heard: “",
        "· voice · ",
        "I couldn't hear anything.",
    ] {
        assert!(transcript.contains(expected), "no {expected:?} in:\n{transcript}");
    }
}

#[tokio::test]
async fn korean_speech_stays_korean_in_a_file_with_no_type() {
    let Some(model) = speech::model() else { return };
    for platform in BOTH {
        let mut scene = Setup::default().with_model(&model).on(platform).await;
        let bytes = std::fs::read(speech::fixture("dump-ko.ogg")).unwrap();
        let reply = scene.send(Draft::file(Upload::File { name: "memo.txt".into(), bytes })).await;
        assert!(
            reply.contains(". Task · ") && reply.chars().any(|letter| ('가'..='힣').contains(&letter)),
            "{reply}"
        );
    }
}

#[tokio::test]
async fn text_waits_for_a_voice_note_and_commands_do_not() {
    let Some(model) = speech::model() else { return };
    let mut scene = Setup::default().with_model(&model).on(BOTH[0]).await;
    scene.stop().await;
    scene.post(Draft::file(Upload::VoiceNote(std::fs::read(speech::fixture("dump-en.ogg")).unwrap())));
    scene.post(Draft::text("/undo"));
    scene.post(Draft::text("/tasks"));
    scene.start().await;
    scene.answered().await;
    let openings: Vec<String> = scene.phone.shown().iter().map(|shown| shown.text[..6].to_owned()).collect();
    assert_eq!(openings, ["No ope", "Filed ", "Undone"]);
}

#[tokio::test]
async fn a_bad_attachment_gets_a_clear_reply_and_stops_nothing() {
    let transcript = Setup::default().on_all(async |scene| {
        scene.send(Draft::file(Upload::VoiceNote(Vec::new()))).await;
        scene
            .send(Draft::file(Upload::File {
                name: "notes.pdf".into(),
                bytes: b"%PDF-1.7 no sound here".repeat(20),
            }))
            .await;
        scene
            .send(Draft {
                text: "the whiteboard after planning".into(),
                ..Draft::file(Upload::Photo(vec![1; 64]))
            })
            .await;
        scene.say("/tasks").await;
    });
    assert_snapshot!(transcript.await, @r"
    > (voice note)
    That audio file is empty.
    > (file)
    I couldn't read “notes.pdf” as audio. Ogg Opus, m4a, mp3, wav, flac, webm and caf all work.
    > (photo) the whiteboard after planning
    In the diary: “the whiteboard after planning”

    I can't read pictures, so that one isn't saved.
    [Sort it] [Undo]
    > /tasks
    No open tasks.
    ");
}

#[tokio::test]
async fn with_no_speech_model_the_note_is_kept_for_a_retry() {
    for platform in BOTH {
        let mut scene = Setup::default().on(platform).await;
        let reply = scene.speak(&speech::fixture("dump-en.ogg")).await;
        assert!(
            reply.contains("fetch the speech model") && reply.ends_with("text still works.\n[Retry]"),
            "{reply}"
        );
        assert!(scene.say("/task order toner").await.starts_with("Task added"));

        let Some(model) = speech::model() else { continue };
        scene.stop().await;
        std::fs::write(scene.home.config(), Setup::default().with_model(&model).config(Some(&*scene.phone)))
            .unwrap();
        scene.start().await;
        assert!(scene.press("Retry").await.contains("1. Task · "));
        assert_eq!(scene.phone.downloads(), 1);
    }
}

#[tokio::test]
async fn a_voice_note_in_a_group_needs_no_mention_and_a_strangers_is_never_fetched() {
    let Some(model) = speech::model() else { return };
    let bytes = std::fs::read(speech::fixture("short-en.ogg")).unwrap();
    let note = Draft { place: Place::Group, ..Draft::file(Upload::VoiceNote(bytes)) };
    for platform in BOTH {
        let mut scene = Setup::default().with_model(&model).on(platform).await;
        scene.pick(Place::Group, "here", "").await;
        scene.post(Draft { from: STRANGER, ..note.clone() });
        scene.send(note.clone()).await;
        assert_eq!(scene.count("inbox WHERE body ->> '$.message.attachments[0]' IS NOT NULL"), 1);
        assert_eq!(scene.count("inbox WHERE heard ->> 'transcript' != ''"), 1);
        let places: Vec<Place> = scene.phone.shown().iter().map(|shown| shown.place).collect();
        assert_eq!(places, [Place::Group; 2]);
    }
}
