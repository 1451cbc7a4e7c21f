//! Auto-memory, secrets, the new-topic guard and the owner's own hooks.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::agent::with_claude;
use crate::hooks::install;
use crate::support::claude::Step;
use crate::support::eventually;
use crate::support::phone::Draft;
use crate::support::scene::{BOTH, Scene, Setup};

fn hook(scene: &Scene, name: &str, lines: &str) {
    install(scene.home.root(), name, &format!("#!/bin/sh\n{lines}\n"));
}

/// A file that a hook has written in the home.
fn written(scene: &Scene, name: &str) -> String {
    std::fs::read_to_string(scene.home.root().join(name)).unwrap_or_default()
}

/// Every page of memory under a folder, each after its path.
pub fn pages(scene: &Scene, folder: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(scene.memory_file(folder)).sort_by_file_name().into_iter().flatten();
    let page = |file: walkdir::DirEntry| {
        let path = file.path().strip_prefix(scene.home.memory()).unwrap().to_str().unwrap().to_owned();
        format!("({path})\n{}", scene.memory(&path))
    };
    files.filter(|file| file.file_type().is_file()).map(page).collect()
}

#[tokio::test]
async fn a_statement_is_remembered_with_a_sign_and_can_be_taken_back() {
    let transcript = Setup::default().on_both(async |scene| {
        scene.say("Long day. By the way, I'm allergic to shellfish").await;
        assert!(scene.memory("MEMORY.md").contains("shellfish"));
        scene.say("/why").await;
        scene.say("/undo").await;
        scene.say("나는 매운 거 못 먹어").await;
        scene.press("Undo").await;
        scene.send(Draft { forwarded: true, ..Draft::text("I live in Oslo") }).await;
        scene.say("/task I live in Oslo").await;
        let kept = pages(scene, "wiki").concat() + &scene.memory("MEMORY.md");
        assert!(["shellfish", "매운", "Oslo"].iter().all(|word| !kept.contains(word)), "{kept}");
    });
    assert_snapshot!(transcript.await, @r"
    > Long day. By the way, I'm allergic to shellfish
    In the diary: “Long day. By the way, I'm allergic to shellfish”

    Remembered: I'm allergic to shellfish
    [Sort it] [Undo]
    > /why
    “Long day. By the way, I'm allergic to shellfish” · today, Mon Apr 12, 9:00 am
    Hooks: auto-memory: remembered “I'm allergic to shellfish”
    Rule 9: no route matches
    Action: diary
    Time: 0.0 s
    Cost: none, since no model was called
    > /undo
    Undone. I no longer keep “I'm allergic to shellfish”.
    > 나는 매운 거 못 먹어
    In the diary: “나는 매운 거 못 먹어”

    Remembered: 나는 매운 거 못 먹어
    [Sort it] [Undo]
    > (presses Undo)
    (edited) Undone. I no longer keep “나는 매운 거 못 먹어”.
    “나는 매운 거 못 먹어” is out of the diary.
    > (forwarded) I live in Oslo
    In the diary, as a forward: “I live in Oslo”
    [Sort it] [Undo]
    > /task I live in Oslo
    Task added: I live in Oslo
    [Undo]
    ");
}

#[tokio::test]
async fn the_agent_is_told_what_was_remembered_and_remarks_reach_the_diary() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    claude.on("Any ideas", [Step::say("Try the noodle place.")]);
    claude.on("buy stamps", [Step::tool("braindump", json!({})), Step::say("Filed.")]);
    scene.say("I'm vegan. Any ideas for dinner?").await;
    assert!(claude.last_request().prompt().contains("so you need not\">\nI'm vegan\n"));
    scene.press("Undo").await;
    scene.say("ok, thanks!").await;
    scene.say("need to buy stamps").await;
    scene.show("diary/2027-04-12.md");
    assert_snapshot!(scene.end().await, @r"
    > I'm vegan. Any ideas for dinner?
    Try the noodle place.

    Remembered: I'm vegan
    [Undo]
    > (presses Undo)
    (edited) Undone. I no longer keep “I'm vegan”.
    > ok, thanks!
    Understood.
    > need to buy stamps
    Filed 1 thing.
    1. Task · Buy stamps

    Filed.
    [Refile] [Undo]
    (diary/2027-04-12.md)
    # Diary 2027-04-12

    - 2027-04-12 09:00 · typed · I'm vegan. Any ideas for dinner?
    - 2027-04-12 09:00 · typed · need to buy stamps
    ");
}

#[tokio::test]
async fn no_secret_reaches_memory_by_any_path() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    for text in [
        "The wifi password is tangerine42, and the desk is on level 3",
        "/remember 현관 비밀번호는 48x21이야",
        "/braindump I changed the router password. It's k9k9k9k9. Idea: a quiz for onboarding",
        "/remember I need to change my password",
        "/nosuch my PIN is 7-3-9-1",
    ] {
        scene.say(text).await;
    }
    scene.say("/task pay with 4111 1111 1111 1111").await;
    scene.say("/tasks").await;
    scene.press("1 done").await;
    scene.say("/wrap-up").await;
    let all = pages(&scene, "").concat();
    assert!(all.contains("pay with ••••"), "{all}");
    for secret in ["tangerine42", "48x21", "k9k9", "7-3-9-1", "4111 "] {
        assert!(!all.contains(secret), "{all}");
    }
    assert_snapshot!(scene.end().await, @r"
    > The wifi password is tangerine42, and the desk is on level 3
    In the diary: “The wifi password is ••••, and the desk is on level 3”

    I left what looks like a password, code or key out of memory
    [Sort it] [Undo]
    > /remember 현관 비밀번호는 48x21이야
    I'll remember: “현관 비밀번호는 ••••이야”

    I left what looks like a password, code or key out of memory
    [Undo]
    > /braindump I changed the router password. It's k9k9k9k9. Idea: a quiz for onboarding
    Filed 2 things.
    1. Note · I changed the router password. It's ••••
    2. Idea · A quiz for onboarding

    I left what looks like a password, code or key out of memory
    [Refile] [Undo]
    > /remember I need to change my password
    I'll remember: “I need to change my password”
    [Undo]
    > /nosuch my PIN is 7-3-9-1
    There's no /nosuch. /help lists what I can do.
    I kept your words in the diary: “my PIN is ••••”

    I left what looks like a password, code or key out of memory
    > /task pay with 4111 1111 1111 1111
    Task added: pay with 4111 1111 1111 1111
    [Undo]
    > /tasks
    1 open task.
    1. pay with 4111 1111 1111 1111
    [1 done]
    > (presses 1 done)
    (edited) Done: pay with 4111 1111 1111 1111
    [Undo]
    > /wrap-up
    You finished 1 thing today.
    Idea · A quiz for onboarding
    Remembered · I need to change my password (and 1 more)
    How was your day?

    I left what looks like a password, code or key out of memory
    [Skip today]
    ");
}

#[tokio::test]
async fn an_agent_cannot_file_a_secret_and_nor_does_the_working_note() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let file = Step::tool("remember", json!({ "text": "Cafe wifi: tangerine42" }));
    claude.on("password", [file, Step::say("So tangerine42 gets you in.")]);
    scene.say("cafe password is tangerine42").await;
    assert!(claude.last_request().tool_results()[0].contains("out of memory"));
    scene.say("/clear").await;
    scene.note(&pages(&scene, "palace").concat());
    assert!(!pages(&scene, "").concat().contains("tangerine"));
    assert_snapshot!(scene.end().await, @r"
    > cafe password is tangerine42
    So tangerine42 gets you in.

    I left what looks like a password, code or key out of memory
    [Undo]
    > /clear
    Fresh start. What I've remembered stays.
    A note of where we were is in palace/work/cafe password is.
    (palace/work/cafe password is.md)
    # cafe password is

    - 2027-04-12 09:00 · biseo · cafe password is ••••
      → So •••• gets you in.
    ");
}

#[tokio::test]
async fn a_new_topic_is_offered_a_fresh_start_rarely_and_is_carried_over() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    claude.on("pension", [Step::say("By treaty.")]);
    for thing in ["tent", "stove", "lantern", "mattress"] {
        assert_eq!(scene.say(&format!("which camping {thing} packs smallest?")).await, "Understood.");
    }
    scene.until("18:00").await;
    assert!(scene.say("draft wedding speech outline").await.contains("[Start fresh]"));
    scene.until("2027-04-13 18:00").await;
    assert_eq!(scene.say("compare electric bicycle motors").await, "Understood.");
    scene.until("2027-04-16 18:00").await;
    let offered = scene.say("how are pension contributions taxed abroad?").await;
    let asked = claude.requests().len();
    let pressed = scene.press("Start fresh").await;
    assert_eq!(claude.requests().len(), asked);
    scene.say("and in Norway?").await;
    let seen = claude.last_request();
    assert!(seen.prompt().contains("taxed abroad?\nYou: By treaty."));
    assert_ne!(seen.session_id(), claude.requests()[0].session_id());
    assert!(scene.press("Start fresh").await.contains("no longer does anything"));
    assert_snapshot!([offered, pressed, pages(&scene, "palace").concat()].join("\n"), @r"
    By treaty.

    This looks like a new topic
    [Start fresh]
    (edited) Fresh start, with this topic carried over.
    A note of where we were is in palace/work/which camping tent packs smallest.
    (palace/work/which camping tent packs smallest.md)
    # which camping tent packs smallest

    - 2027-04-16 18:00 · biseo · which camping tent packs smallest?
      → Understood.
    - 2027-04-16 18:00 · biseo · which camping stove packs smallest?
      → Understood.
    - 2027-04-16 18:00 · biseo · which camping lantern packs smallest?
      → Understood.
    - 2027-04-16 18:00 · biseo · which camping mattress packs smallest?
      → Understood.
    - 2027-04-16 18:00 · biseo · draft wedding speech outline
      → Understood.
    - 2027-04-16 18:00 · biseo · compare electric bicycle motors
      → Understood.
    ");
}

#[tokio::test]
async fn hooks_rewrite_answer_and_block_from_the_moment_they_are_saved() {
    let transcript = Setup::default().on_all(async |scene| {
        scene.say("ping").await;
        let specific =
            |field: &str, text: &str| format!("echo '{}'", json!({ "hookSpecificOutput": { field: text } }));
        let (answer, rewrite) =
            (specific("answer", "**pong**"), specific("updatedPrompt", "/task order toner"));
        hook(
            scene,
            "1-short",
            &format!("case $(cat) in *'\"ping\"'*) {answer};; *'\"toner\"'*) {rewrite};; esac"),
        );
        hook(scene, "2-log", "cat >>log");
        hook(scene, "9.guard", "case $(cat) in *Heron*) echo 'that is confidential' >&2; exit 2;; esac");
        scene.say("ping").await;
        scene.say("toner").await;
        scene.say("/why").await;
        scene.press("Undo").await;
        scene.say("I work at Heron").await;
        assert!(!pages(scene, "").concat().contains("Heron"));
        let input: Value = serde_json::from_str(&written(scene, "log")).unwrap();
        assert_eq!([&input["hook_event_name"], &input["prompt"]], ["UserPromptSubmit", "/task order toner"]);
    });
    assert_snapshot!(transcript.await, @r"
    > ping
    In the diary: “ping”
    [Sort it] [Undo]
    > ping
    pong
    > toner
    Task added: order toner
    [Undo]
    > /why
    “toner” · today, Mon Apr 12, 9:00 am
    Hooks: 9.guard: let it pass; 1-short: rewrote it as “/task order toner”; 2-log: let it pass
    Action: add_task
    Time: 0.0 s
    Cost: none, since no model was called
    > (presses Undo)
    (edited) Undone. I removed the task: order toner
    > I work at Heron
    Your hook 9.guard blocked this message: that is confidential
    ");
}

#[tokio::test]
async fn a_hook_that_hangs_is_cut_off_with_its_children_and_holds_up_only_words() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    scene.say("/task order toner").await;
    // The child holds a pipe open for as long as it lives.
    hook(
        &scene,
        "slow.5s.sh",
        "grep -q slowly || exit 0\nmkfifo alive; sleep 600 >alive & echo yes >started; wait",
    );
    scene.post(Draft::text("slowly does it"));
    scene.post(Draft::text("/task water plants"));
    eventually("the hook", || (!written(&scene, "started").is_empty()).then_some(())).await;
    let pipe = scene.home.root().join("alive");
    let pipe = tokio::task::spawn_blocking(|| std::fs::File::open(pipe).unwrap()).await.unwrap();
    scene.post(Draft::text("/tasks"));
    scene.sees("1 open task").await;
    scene.phone.press(crate::support::phone::OWNER, scene.message_with("Undo"), "Undo");
    scene.sees("Undone").await;
    scene.clock.set(scene.clock.now() + chrono::TimeDelta::seconds(5));
    scene.settle().await;
    let closed = tokio::task::spawn_blocking(|| std::io::read_to_string(pipe));
    tokio::time::timeout(crate::support::patience(), closed).await.unwrap().unwrap().unwrap();
    assert_snapshot!(scene.end().await, @r"
    > /task order toner
    Task added: order toner
    [Undo]
    > slowly does it
    > /task water plants
    > /tasks
    1 open task.
    1. order toner
    [1 done]
    (edited) Undone. I removed the task: order toner
    Your hook slow.5s.sh failed, so I went on without it. It was still running after 5 s.
    I won't mention it again today.
    In the diary: “slowly does it”
    [Sort it] [Undo]
    Task added: water plants
    [Undo]
    ");
}

#[tokio::test]
async fn stop_cuts_off_a_hook_and_keeps_its_message_for_a_retry() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    hook(
        &scene,
        "slow.600s.sh",
        "[ -e started ] && exit 0\nmkfifo alive; sleep 600 >alive & echo yes >started; wait",
    );
    scene.post(Draft::text("/task order toner"));
    eventually("the hook", || (!written(&scene, "started").is_empty()).then_some(())).await;
    let pipe = scene.home.root().join("alive");
    let pipe = tokio::task::spawn_blocking(|| std::fs::File::open(pipe).unwrap()).await.unwrap();
    scene.say("/stop").await;
    let closed = tokio::task::spawn_blocking(|| std::io::read_to_string(pipe));
    tokio::time::timeout(crate::support::patience(), closed).await.unwrap().unwrap().unwrap();
    assert_eq!(scene.count("tasks"), 0);
    scene.press("Retry").await;
    assert_snapshot!(scene.end().await, @r"
    > /task order toner
    > /stop
    Stopped. The message is kept.
    [Retry]
    > (presses Retry)
    (edited) Trying again.
    Task added: order toner
    [Undo]
    ");
}

#[tokio::test]
async fn a_failing_hook_is_reported_once_a_day_and_a_failing_guard_holds_the_message() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    hook(&scene, "broken.sh", "exit 1");
    scene.say("/task one").await;
    scene.say("/task two").await;
    scene.until("2027-04-13 09:00").await;
    scene.say("/task three").await;
    install(scene.home.root(), "check.guard.sh", "#!/bin/sh\r\nexit 0\r\n");
    scene.say("/task four").await;
    assert_eq!(scene.count("tasks"), 3);
    hook(&scene, "check.guard.sh", "exit 0");
    scene.press("Retry").await;
    assert_snapshot!(scene.end().await, @r"
    > /task one
    Your hook broken.sh failed, so I went on without it. It ended with an error (exit status: 1).
    I won't mention it again today.
    Task added: one
    [Undo]
    > /task two
    Task added: two
    [Undo]
    (Tue 09:00)
    > /task three
    Your hook broken.sh failed, so I went on without it. It ended with an error (exit status: 1).
    I won't mention it again today.
    Task added: three
    [Undo]
    > /task four
    I'm holding this message, because your guard check.guard.sh failed. It has Windows (CRLF) line endings: save it with LF.
    Your message was: “/task four”
    [Retry]
    > (presses Retry)
    (edited) Trying again.
    Task added: four
    [Undo]
    ");
}

#[tokio::test]
async fn hooks_run_once_for_a_message_that_outlives_a_restart() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    hook(&scene, "count", "echo ran >>log");
    let refuse = "CREATE TRIGGER full BEFORE INSERT ON outbox BEGIN SELECT RAISE(FAIL, 'full'); END";
    scene.database().execute_batch(refuse).unwrap();
    scene.post(Draft::text("/task order toner"));
    eventually("the hook", || (scene.count("inbox WHERE hooked IS NOT NULL") == 1).then_some(())).await;
    scene.stop().await;
    scene.database().execute_batch("DROP TRIGGER full").unwrap();
    scene.start().await;
    scene.answered().await;
    assert_eq!(written(&scene, "log"), "ran\n");
}

#[tokio::test]
async fn a_hook_gives_the_agent_context_and_a_stop_hook_sends_it_back_a_few_times() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    claude.on("the plan", [Step::say("A long plan.")]).on("be brief", [Step::say("A plan.")]);
    hook(&scene, "place", "echo 'The owner is in Oslo'");
    let once = r#"case $(tee -a log) in *'"stop_hook_active":false'*) echo 'be brief' >&2; exit 2;; esac"#;
    hook(&scene, "brief.stop", once);
    scene.say("what is the plan?").await;
    assert!(claude.requests()[0].prompt().contains("<hook from=\"place\">\nThe owner is in Oslo\n</hook>"));
    let inputs: Vec<Value> =
        written(&scene, "log").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        inputs.iter().map(|it| &it["last_assistant_message"]).collect::<Vec<_>>(),
        ["A long plan.", "A plan."]
    );
    assert_eq!(inputs[1]["session_id"], claude.last_request().session_id());
    let transcript = std::path::Path::new(inputs[1]["transcript_path"].as_str().unwrap());
    eventually("the transcript", || transcript.exists().then_some(())).await;
    scene.say("/why").await;

    hook(&scene, "brief.stop", r#"echo '{"decision": "block", "reason": "be brief"}'"#);
    scene.say("and the plan for Friday?").await;
    assert_eq!(claude.requests().len(), 2 + 4);
    hook(&scene, "brief.stop", "echo yes >started; sleep 600");
    scene.post(Draft::text("and the plan for Monday?"));
    eventually("the hook", || (!written(&scene, "started").is_empty()).then_some(())).await;
    scene.say("/stop").await;
    assert_snapshot!(scene.end().await, @r"
    > what is the plan?
    A plan.
    > /why
    “what is the plan?” · today, Mon Apr 12, 9:00 am
    Hooks: place: added context; auto-memory: kept in the diary; brief.stop: objected to the answer; brief.stop: let the answer pass
    Rule 9: no route matches
    Action: converse
    Agent: main (run 1, claude-sonnet-5-6), 2100 tokens in and 200 out
    Time: 0.0 s
    Cost: $0.0060, by Claude Code's estimate
    > and the plan for Friday?
    A plan.
    > and the plan for Monday?
    > /stop
    Stopped.
    ");
}
