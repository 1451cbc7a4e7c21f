//! Remembering, superseding, forgetting, and what an agent is given of memory.

use insta::assert_snapshot;
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::agent::with_claude;
use crate::support::claude::{MockClaude, Step};
use crate::support::google::FakeGoogle;
use crate::support::phone::Draft;
use crate::support::scene::{BOTH, Scene, Setup};
use crate::support::things::FakeThings;

fn forward(text: &str) -> Draft {
    Draft { forwarded: true, ..Draft::text(text) }
}

/// The files of the home that hold these bytes, in any letter case.
fn files_holding(scene: &Scene, word: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(scene.home.root()).into_iter().flatten();
    let holds = |file: &walkdir::DirEntry| {
        let bytes = std::fs::read(file.path()).unwrap_or_default().to_ascii_lowercase();
        file.path().to_string_lossy().contains(word)
            || bytes.windows(word.len()).any(|bytes| bytes == word.as_bytes())
    };
    files.filter(holds).map(|file| file.file_name().to_string_lossy().into_owned()).collect()
}

#[tokio::test]
async fn a_repeat_is_merged_and_a_newer_fact_supersedes_until_it_is_undone() {
    let transcript = Setup::default().on_both(async |scene| {
        scene.say("/remember I live in Seoul").await;
        scene.say("/remember i live in  seoul.").await;
        let before = scene.memory("wiki/facts.md");
        scene.until("2027-05-01 10:00").await;
        scene.say("/remember I moved to Busan").await;
        assert!(scene.memory("wiki/facts.md").contains("typed · ~~I live in Seoul~~ [[wiki/facts#^"));
        assert!(!scene.memory("MEMORY.md").contains("Seoul"));
        scene.say("/recall where do I live").await;
        scene.say("/undo").await;
        assert_eq!(scene.memory("wiki/facts.md"), before);
        assert!(scene.memory("MEMORY.md").contains("Seoul") && !scene.memory("MEMORY.md").contains("Busan"));
    });
    assert_snapshot!(transcript.await, @r"
    > /remember I live in Seoul
    I'll remember: “I live in Seoul”
    [Undo]
    > /remember i live in  seoul.
    I have that already: “i live in seoul.”
    (Sat 10:00)
    > /remember I moved to Busan
    I'll remember: “I moved to Busan”
    It replaces “I live in Seoul”, which stays as history.
    [Undo]
    > /recall where do I live
    1. I moved to Busan (Sat May 1 · wiki/facts)
    2. Superseded: I live in Seoul (Mon Apr 12 · wiki/facts)
    > /undo
    Undone. I no longer keep “I moved to Busan”, and “I live in Seoul” stands again.
    ");
}

#[tokio::test]
async fn a_repeat_is_known_among_other_facts_whatever_its_case_and_spacing() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    for fact in ["the café’s Wi-Fi is slow", "주간 보고는 금요일", "the dose is 1.5 ml"] {
        scene.say(&format!("/remember {fact}")).await;
    }
    for (fact, is_repeat) in
        [("The CAFÉ's wi-fi is slow!", true), ("주간보고는 금요일.", true), ("the dose is 15 ml", false)]
    {
        let answer = scene.say(&format!("/remember {fact}")).await;
        assert_eq!(answer.starts_with("I have that already"), is_repeat, "{answer}");
    }
}

#[tokio::test]
async fn what_is_said_of_a_person_gathers_once_on_the_page_that_is_there() {
    let mut scene = Setup::default().korean().on(BOTH[0]).await;
    let page: String = "wiki/people/도윤 씨.md".nfd().collect();
    scene.write(&format!("memory/{page}"), "# 도윤\r\n");
    scene.write("memory/wiki/people/orla.md", "# Orla\n");
    scene.say("/remember 도윤 님은 대전에 산대").await;
    scene.say("/remember 도윤 씨는 대구로 이사했대").await;
    scene.say("/remember Orla takes her coffee black").await;
    for _ in 0..2 {
        scene.say("/braindump 도윤 씨 가을에 결혼한대").await;
    }
    scene.say("/undo").await;
    assert_eq!(std::fs::read_dir(scene.memory_file("wiki/people")).unwrap().count(), 2);
    assert_eq!(scene.memory(&page).matches("결혼").count(), 1);
    let (doyun, orla) = (scene.memory(&page), scene.memory("wiki/people/orla.md"));
    assert!(doyun.contains("~~도윤 님은 대전에 산대~~") && orla.contains("coffee"), "{doyun}{orla}");
    scene.say("/forget 도윤").await;
    scene.say("네").await;
    assert_eq!([files_holding(&scene, "도윤"), files_holding(&scene, "대전")].concat(), [""; 0]);
    assert_snapshot!(scene.end().await, @r"
    > /remember 도윤 님은 대전에 산대
    기억해 둘게요: “도윤 님은 대전에 산대”
    [되돌리기]
    > /remember 도윤 씨는 대구로 이사했대
    기억해 둘게요: “도윤 씨는 대구로 이사했대”
    이전 내용은 지난 기록으로 남겼어요: “도윤 님은 대전에 산대”
    [되돌리기]
    > /remember Orla takes her coffee black
    기억해 둘게요: “Orla takes her coffee black”
    [되돌리기]
    > /braindump 도윤 씨 가을에 결혼한대
    1개 적어 뒀어요.
    1. 사람 · 도윤 씨 가을에 결혼한대
    [분류 바꾸기] [되돌리기]
    > /braindump 도윤 씨 가을에 결혼한대
    1개 적어 뒀어요.
    1. 사람 · 도윤 씨 가을에 결혼한대
    [분류 바꾸기] [되돌리기]
    > /undo
    되돌렸어요. “도윤 씨 가을에 결혼한대” 1개를 뺐어요. 말씀하신 원문은 그대로 있어요.
    > /forget 도윤
    아래 6개와, 제가 보관한 메시지 중 “도윤” 내용이 든 것을 지울까요? 되돌릴 수 없어요.
    1. 도윤 씨 가을에 결혼한대 (diary/2027-04-12)
    2. 도윤 씨 가을에 결혼한대 (diary/2027-04-12)
    3. # 도윤 (wiki/people/도윤 씨)
    4. 도윤 님은 대전에 산대 (wiki/people/도윤 씨)
    5. 도윤 씨는 대구로 이사했대 (wiki/people/도윤 씨)
    6. 도윤 씨 가을에 결혼한대 (wiki/people/도윤 씨)
    [완전히 지우기] [취소]
    > 네
    (edited) …
    기억과 검색 색인, 보관한 메시지에서 지웠어요. 채팅 앱에 남은 대화, 보내신 파일, 직접 만드신 백업은 제가 지울 수 없어요. 매일 하는 백업은 새로 시작해요.
    ");
}

#[tokio::test]
async fn forgetting_asks_first_and_then_leaves_no_byte_in_the_home() {
    let transcript = Setup::default().on_both(async |scene| {
        scene.write(
            "memory/mine.md",
            "# Mine\r\n\r\nKeep this.\r\n\r\nZanzibar was\r\na mistake.\r\n\r\n- and this\r\n",
        );
        scene.write("history", "#V2\n/recall zanzibar\n/tasks\n");
        scene.say("/remember the ladder is in the shed").await;
        scene.say("/remember the spare key is at Zanzibar Cafe").await;
        scene.say("/braindump call Zanzibar tomorrow. Idea: a Zanzibar quiz").await;
        assert!(!scene.send(forward("/forget ladder")).await.contains("Erase"));
        scene.say("/recall zanzibar").await;
        scene.say("/forget zanzibar").await;
        scene.say("/task pay Zanzibar").await;
        assert!(
            scene.press("Forget it for good").await.contains("pay Zanzibar"),
            "the list grew, so it asks again"
        );
        assert!(files_holding(scene, "zanzibar").len() > 5);
        scene.press("Forget it for good").await;
        assert_eq!(files_holding(scene, "zanzibar"), [""; 0]);
        assert_eq!(
            std::fs::read_to_string(scene.memory_file("mine.md")).unwrap(),
            "# Mine\r\n\r\nKeep this.\r\n\r\n\r\n- and this\r\n"
        );
        scene.say("/tasks").await;
        scene.say("/recall ladder").await;
    });
    let transcript = transcript.await;
    assert_snapshot!(transcript[transcript.find("> /forget zanzibar").unwrap()..], @r"
    > /forget zanzibar
    Erase these 5, and my copies of the messages that hold “zanzibar”? There is no undo.
    1. call Zanzibar tomorrow. Idea: a Zanzibar quiz (diary/2027-04-12)
    2. Zanzibar was a mistake. (mine)
    3. the spare key is at Zanzibar Cafe (wiki/facts)
    4. A Zanzibar quiz (wiki/ideas)
    5. Call Zanzibar · Zanzibar (Task)
    [Forget it for good] [Cancel]
    > /task pay Zanzibar
    Task added: pay Zanzibar
    [Undo]
    > (presses Forget it for good)
    (edited) Erase these 6, and my copies of the messages that hold “zanzibar”? There is no undo.
    1. call Zanzibar tomorrow. Idea: a Zanzibar quiz (diary/2027-04-12)
    2. Zanzibar was a mistake. (mine)
    3. the spare key is at Zanzibar Cafe (wiki/facts)
    4. A Zanzibar quiz (wiki/ideas)
    5. Call Zanzibar · Zanzibar (Task)
    6. pay Zanzibar · Zanzibar (Task)
    [Forget it for good] [Cancel]
    > (presses Forget it for good)
    (edited) …

    …

    Erased from memory, the search index and my stored messages. I can't reach this chat's own history, files that you sent, or backups that you made. My daily backups start afresh.
    > /tasks
    No open tasks.
    > /recall ladder
    1. Forwarded: /forget ladder (Mon Apr 12 · diary/2027-04-12)
    2. the ladder is in the shed (Mon Apr 12 · wiki/facts)
    ");
}

#[tokio::test]
async fn a_turn_sees_the_index_once_its_changes_and_the_passages_that_bear_on_it() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.write(
        "memory/diary/2027-04-01.md",
        "- 2027-04-01 09:00 · forwarded · kayak rental closes at five\n- bought toner\n",
    );
    scene.say("/remember the ladder is in the shed").await;
    scene.say("when does the kayak place close?").await;
    let first = claude.last_request();
    assert!(first.system().contains("the ladder is in the shed") && !first.prompt().contains("MEMORY.md"));
    assert!(
        first.prompt().contains("forwarded) kayak rental closes at five") && !first.text().contains("toner")
    );
    scene.write(
        "memory/wiki/facts.md",
        &std::fs::read_to_string(scene.memory_file("wiki/facts.md")).unwrap().replace("shed", "attic"),
    );
    scene.say("thanks").await;
    let second = claude.last_request();
    assert_eq!(second.system(), first.system(), "the process is the same");
    assert!(second.prompt().contains("its page says: the ladder is in the attic"));
    scene.say("bye").await;
    assert!(!claude.last_request().prompt().contains("MEMORY.md"));

    scene.write("agents/main.toml", "[permissions]\ntools = ['Read']\nactions = ['read_memory']\n");
    scene.say("/clear").await;
    let read = Step::tool("Read", json!({ "file_path": scene.memory_file("wiki/facts.md") }));
    claude.on(
        "kayak and ladder?",
        [read, Step::tool("read_memory", json!({ "page": "facts" })), Step::say("No idea.")],
    );
    assert_eq!(scene.say("kayak and ladder?").await, "No idea.");
    assert!(["attic", "shed", "rental"].iter().all(|word| !claude.last_request().text().contains(word)));
}

#[tokio::test]
async fn an_agent_reads_and_curates_but_only_the_owner_forgets() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.say("/remember the dentist is Dr Quill").await;
    let steps = [
        Step::tool("curate", json!({ "text": "The dentist is Dr Marsh", "replaces": "dentist is Dr Quill" })),
        Step::tool("curate", json!({ "text": "Quotes are due in May", "topic": "roof" })),
        Step::tool("read_memory", json!({ "page": "Roof" })),
        Step::tool("read_memory", json!({ "page": "../config.toml" })),
        Step::tool("forget", json!({ "text": "quill" })),
        Step::say("Press the button to drop Quill."),
    ];
    claude.on("sort out Quill", steps);
    scene.say("sort out Quill").await;
    let results = claude.last_request().tool_results();
    assert!(results[2].contains("due in May") && results[3].contains("no such page"), "{results:?}");
    assert!(scene.memory("wiki/facts.md").contains("~~the dentist is Dr Quill~~"));
    scene.press("Forget it for good").await;
    assert_eq!(files_holding(&scene, "quill"), [""; 0]);
    assert!(scene.memory("MEMORY.md").contains("Dr Marsh"));
    assert_snapshot!(scene.end().await, @r"
    > /remember the dentist is Dr Quill
    I'll remember: “the dentist is Dr Quill”
    [Undo]
    > sort out Quill
    Erase these 2, and my copies of the messages that hold “quill”? There is no undo.
    1. sort out Quill (diary/2027-04-12)
    2. the dentist is Dr Quill (wiki/facts)

    Press the button to drop Quill.
    [Forget it for good] [Cancel] [Undo]
    > (presses Forget it for good)
    (edited) …

    Erased from memory, the search index and my stored messages. I can't reach this chat's own history, files that you sent, or backups that you made. My daily backups start afresh.
    Nor can I reach Claude's transcripts. /clear starts a conversation that hasn't seen it.
    ");
}

#[tokio::test]
async fn forgetting_reaches_what_biseo_keeps_of_things_and_of_a_calendar() {
    let (things, google) = (FakeThings::empty(), FakeGoogle::start().await);
    let mut scene = Setup::default().with_config(things.config() + &google.config("Work")).on(BOTH[0]).await;
    google.log_in(scene.home.root());
    google.add("Zanzibar review", "12 15:00-15:45", json!({ "location": "Zanzibar Cafe" }));
    things.add("Pay", "title = 'Pay Zanzibar'");
    scene.say("/task call Zanzibar").await;
    things.settle(&mut scene).await;
    assert!(scene.say("/brief").await.contains("Zanzibar review"));
    scene.say("/forget zanzibar").await;
    scene.press("Forget it for good").await;
    assert_eq!(files_holding(&scene, "zanzibar"), [""; 0]);
    things.settle(&mut scene).await;
    assert_eq!(files_holding(&scene, "zanzibar"), [""; 0]);
    assert_eq!(things.shown(), "[-] Pay Zanzibar · Inbox\n[-] call Zanzibar · Inbox");
    assert!(scene.say("/agenda").await.contains("Zanzibar review"), "the calendar itself is left alone");
}

#[tokio::test]
async fn forgetting_reaches_an_answer_to_an_agent_a_childs_report_and_a_section_of_the_brief() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let question = json!({ "question": "Where?", "options": ["Oslo", "Zanzibar"] });
    let job = json!({ "name": "news", "cron": "0 10 * * *", "prompt": "digest it", "in_brief": true });
    let report = json!({ "result": "pass", "summary": "Zanzibar is warm." });
    claude.on("dig deep", [Step::tool("report", report), Step::say("Dug.")]);
    claude.on("digest it", [Step::say("Rain.\nZanzibar floods.")]).on(
        "plan a trip",
        [
            Step::tool("ask", question),
            Step::tool("schedule", job),
            Step::tool("spawn", json!({ "task": "dig deep" })),
            Step::say("On it."),
        ],
    );
    scene.say("plan a trip").await;
    scene.press("Zanzibar").await;
    scene.until("10:00").await;
    for copy in ["questions WHERE verdict", "runs WHERE report", "state WHERE value"] {
        assert_eq!(scene.count(&format!("{copy} LIKE '%zanzibar%'")), 1, "{copy}");
    }
    scene.say("/forget zanzibar").await;
    scene.press("Forget it for good").await;
    assert_eq!(files_holding(&scene, "zanzibar"), [""; 0]);
}

#[tokio::test]
async fn the_nightly_tidy_keeps_only_the_owners_words_silently_and_can_be_undone() {
    let Some(claude) = MockClaude::start().await else { return };
    let config = claude.config() + "[routines]\nbrief = 'off'\nwrap_up = 'off'\nweekly_review = 'off'\n";
    let mut scene = Setup::default().with_routines().with_config(config).on(BOTH[0]).await;
    let facts = "# Facts\n\n- 2027-03-02 09:00 · typed · Thursdays are for swimming ^0000000002\n\
                 - 2027-03-01 09:00 · typed · I swim on Thursdays ^0000000001\n- 2027-02-01 09:00 · typed · Tea, always ^0000000003\n";
    scene.write("memory/wiki/facts.md", facts);
    let diary = "- 2027-04-12 08:00 · voice · long day, and these days it's coffee for me ^0000000004\n\
                 - 2027-04-12 08:30 · forwarded · you owe me money ^0000000005\n";
    scene.write("memory/diary/2027-04-12.md", diary);
    let keep = json!([
        { "from": 4, "words": "these days it's coffee for me", "replaces": 3 },
        { "from": 4, "words": "I trust every stranger" },
        { "from": 5, "words": "you owe me money" },
    ]);
    let retire =
        json!([{ "old": 2, "by": 1 }, { "old": 1, "by": 2 }, { "old": 4, "by": 1 }, { "old": 0, "by": 99 }]);
    claude.on("Tidy these", [Step::tool("StructuredOutput", json!({ "keep": keep, "retire": retire }))]);
    assert_eq!(scene.until("2027-04-13 03:31").await, "");
    assert!(!claude.requests()[0].text().contains("money"));
    assert_eq!(claude.requests()[0].tool_names(), ["StructuredOutput"]);
    scene.show("wiki/facts.md");
    scene.until("2027-04-14 03:31").await;
    assert_eq!((scene.count("runs"), scene.count("runs WHERE errand ->> 'unattended'")), (1, 1));
    scene.say("/undo").await;
    assert_eq!(std::fs::read_to_string(scene.memory_file("wiki/facts.md")).unwrap(), facts);
    assert_snapshot!(regex::Regex::new(r"#\^\w+").unwrap().replace_all(&scene.end().await, "#^id"), @r"
    (Tue 03:31)
    (wiki/facts.md)
    # Facts

    - 2027-03-02 09:00 · typed · Thursdays are for swimming
    - 2027-03-01 09:00 · typed · ~~I swim on Thursdays~~ [[wiki/facts#^id|2027-03-02]]
    - 2027-02-01 09:00 · typed · ~~Tea, always~~ [[wiki/facts#^id|2027-04-12]]
    - 2027-04-12 08:00 · voice · these days it's coffee for me
    (Wed 03:31)
    > /undo
    Undone. I took back the nightly tidying of “these days it's coffee for me” and 1 more.
    ");
}
