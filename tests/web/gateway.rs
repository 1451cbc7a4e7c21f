//! Tokens, and what a program can do with one.

use biseo::chat::Platform::Telegram;
use serde_json::{Value, json};

use super::{Program, Visitor, answer, status};
use crate::support::binary::Installed;
use crate::support::claude::{MockClaude, Step};
use crate::support::scene::Setup;
use crate::support::{eventually, speech};

fn missing((status, said): (u16, Value)) -> String {
    assert_eq!((status, &said["error"]), (403, &json!("missing_scope")), "{said}");
    said["scope"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_token_does_only_what_it_was_granted_until_it_expires_or_is_revoked() {
    let mut scene = Setup::default().on(Telegram).await;
    let owner = Visitor::at(&scene).await;
    let (ci, phone) =
        (owner.token("ci", "", &["add_task", "tasks"]).await, owner.token("phone", "", &["message"]).await);
    assert_eq!(ci.invoke("add_task", json!({ "text": "fix the build" })).await.0, 200);
    assert_eq!(ci.invoke("tasks", json!({})).await.1["data"][0]["title"], "fix the build");
    assert_eq!(missing(ci.invoke("recall", json!({ "text": "anything" })).await), "recall");
    assert_eq!(missing(ci.invoke("spawn", json!({ "task": "anything" })).await), "spawn");
    assert_eq!(missing(ci.say("hello").await), "message");
    assert_eq!(missing(phone.say("/tasks").await), "tasks");
    assert_eq!(phone.say("The lake was calm").await.0, 200);
    assert!(scene.memory("diary/2027-04-12.md").contains("The lake was calm"));
    assert_eq!(ci.invoke("create_token", json!({})).await.0, 404);
    assert_eq!(ci.invoke("add_task", json!({ "text": 5 })).await.0, 422);
    assert_eq!(status(ci.post("/tools/invoke").body("{")).await, 400);
    assert_eq!(status(ci.post("/tools/invoke").body(" ".repeat(257 << 10))).await, 413);
    assert_eq!(status(ci.post("/tools/invoke").header("origin", "https://other.test")).await, 403);
    assert_eq!(status(ci.post("/do")).await, 401, "a token is no cookie");
    assert_eq!(status(owner.post("/tools/invoke")).await, 401, "nor a cookie a token");

    assert!(!owner.page("/tokens").await.contains(&ci.secret));
    for file in ["biseo.db", "biseo.db-wal"] {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(scene.home.root().join(file)).unwrap())
                .contains(&ci.secret)
        );
    }
    owner.submit("/tokens", "Revoke", &[]).await;
    assert_eq!((ci.invoke("tasks", json!({})).await.0, phone.say("hi").await.0), (401, 200));
    scene.jump_to("10:00");
    assert_eq!(phone.say("hi").await.0, 401);
    assert_eq!(scene.settle().await, "", "none of it reached the chat");
}

#[tokio::test]
async fn a_repeated_idempotency_key_gets_the_first_answer_and_does_nothing() {
    let scene = Setup::default().on(Telegram).await;
    let phone = Visitor::at(&scene).await.token("phone", "", &["message", "add_task"]).await;
    let send = |text| {
        answer(
            phone
                .post("/message")
                .header("idempotency-key", "a#1")
                .header("content-type", "text/plain")
                .body(text),
        )
    };
    let (first, beside) = tokio::join!(send("/task buy stamps"), send("/task buy stamps"));
    assert!(first.1["text"].as_str().unwrap().contains("buy stamps"), "{first:?}");
    assert_eq!([&beside, &send("/task buy stamps").await], [&first; 2]);
    assert_eq!((send("/task buy ink").await.0, scene.count("tasks")), (409, 1));
}

#[tokio::test]
async fn a_recording_is_heard_as_the_owners_message_and_not_kept() {
    let Some(model) = speech::model() else { return };
    let scene = Setup::default().with_model(&model).on(Telegram).await;
    let phone = Visitor::at(&scene).await.token("phone", "", &["message", "braindump"]).await;
    let audio = std::fs::read(speech::fixture("short-en.m4a")).unwrap();
    let (status, said) = answer(phone.post("/message").header("content-type", "audio/mp4").body(audio)).await;
    assert!(status == 200 && said["text"].as_str().unwrap().starts_with("Filed"), "{said}");
    eventually("the audio to go", || {
        scene.home.attachments().read_dir().unwrap().next().is_none().then_some(())
    })
    .await;
}

#[tokio::test]
async fn what_a_token_spawns_has_no_more_than_the_token_and_asks_the_owner() {
    let Some(claude) = MockClaude::start().await else { return };
    let further = Step::tool("spawn", json!({ "task": "go further", "agent": "main" }));
    let shell = Step::tool("Bash", json!({ "command": "touch made" }));
    claude.on("check the build", [further, shell, Step::say("It is green.")]);
    let mut scene = Setup::default().with_claude(&claude).on(Telegram).await;
    scene.write("agents/builder.toml", "purpose = 'Builds'");
    let owner = Visitor::at(&scene).await;
    let ci = owner.token("ci", "builder", &["spawn", "recall"]).await;
    assert_eq!(missing(ci.invoke("spawn", json!({ "task": "x", "agent": "main" })).await), "agent:main");

    let waiting = json!({ "tool": "spawn", "args": { "task": "check the build" }, "wait": true });
    let allow = async {
        scene.sees("touch made").await;
        scene.press("Allow once").await;
    };
    let ((status, said), ()) = tokio::join!(answer(ci.post("/tools/invoke").json(&waiting)), allow);
    assert!(status == 200 && said["text"].as_str().unwrap().contains("It is green."), "{said}");
    assert!(said["data"]["child_session_key"].as_str().unwrap().starts_with("agent:builder:"), "{said}");
    let seen = format!("{:?}", claude.asked("check the build").await);
    assert!(seen.contains("agent:main") && seen.contains("__recall") && !seen.contains("__remember"));
    assert_eq!(scene.count("runs"), 1);

    let other = owner.token("other", "builder", &["spawn"]).await;
    assert_eq!(missing(other.invoke("spawn", json!({ "task": "x", "continue_run": 1 })).await), "run:1");
    owner.token("phone", "builder", &["message"]).await.say("hello").await;
    assert_eq!(
        scene.count("runs WHERE errand ->> 'agent' = 'builder'"),
        2,
        "a message goes to the token's agent"
    );
}

#[tokio::test]
async fn with_no_service_open_serves_by_itself_and_logs_no_secret() {
    let biseo = Installed::with_config("language = 'en'");
    let mut open = biseo.spawn(&["open"], &[("BISEO_LOG", "trace")]);
    open.logged("Ctrl-C").await;
    let link = biseo.json(&["open"]).await["url"].as_str().unwrap().to_owned();
    let Visitor { client, origin, cookie } = Visitor::with_link(&link).await;
    let secret =
        biseo.run(&["token", "create", "ci", "--scope", "status,tasks", "--for", "15m"]).await.stdout;
    let ci = Program { client, origin, secret };
    assert_eq!(ci.invoke("tasks", json!({})).await.1["data"], json!([]));
    assert_eq!(biseo.json(&["token", "list"]).await[0]["scopes"], json!(["status", "tasks"]));
    for refused in [["--scope", "spawn", "--for", "1h"], ["--scope", "tasks", "--for", "31d"]] {
        assert_eq!(biseo.run(&[&["token", "create", "x"], &refused[..]].concat()).await.code, Some(1));
    }
    assert_eq!(biseo.run(&["token", "revoke", "ci"]).await.code, Some(0));
    assert_eq!(ci.invoke("tasks", json!({})).await.0, 401);
    assert_eq!(open.terminate().await, Some(0));
    for secret in [&link, &cookie, &ci.secret] {
        assert!(!open.log().contains(secret.rsplit('=').next().unwrap()));
    }
}
