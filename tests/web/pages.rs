//! Signing in, the guards, and the pages without JavaScript.

use biseo::chat::Platform::Telegram;
use reqwest::header::{CONTENT_SECURITY_POLICY, COOKIE, HOST, HeaderValue};
use serde_json::json;

use super::{Visitor, client, link, status};
use crate::support::claude::{MockClaude, Step};
use crate::support::scene::Setup;

pub const PAGES: [&str; 12] = [
    "/",
    "/work",
    "/approvals",
    "/messages",
    "/messages/1",
    "/agents",
    "/agents/main",
    "/jobs",
    "/memory?q=Orla",
    "/cost",
    "/channels",
    "/tokens",
];

#[tokio::test]
async fn no_port_is_open_until_asked_and_a_link_signs_in_once_and_soon() {
    let mut scene = Setup::default().on(Telegram).await;
    assert_eq!(scene.web().address(), None);
    let (first, late) = (link(&scene).await, link(&scene).await);
    assert!(first.starts_with("http://127.0.0.1:"));
    assert_eq!(status(client().get(&first)).await, 200, "a preview");
    let mut owner = Visitor::with_link(&first).await;
    let sign_in = |link: &str| owner.post("/sign-in").form(&[("code", link.rsplit('=').next().unwrap())]);
    assert_eq!(status(sign_in(&first)).await, 401);
    scene.jump_to("09:05");
    assert_eq!(status(sign_in(&late)).await, 401);

    assert_eq!(status(owner.get("/")).await, 200);
    assert_eq!(status(owner.post("/sign-out")).await, 303);
    for path in PAGES.iter().chain(&["/changes"]) {
        assert_eq!(status(owner.get(path)).await, 401, "{path}");
    }
    assert_eq!(status(owner.post("/do")).await, 401);
    owner = Visitor::at(&scene).await;
    scene.jump_to("2027-04-19 09:05");
    assert_eq!(status(owner.get("/")).await, 401);
}

#[tokio::test]
async fn another_programs_cookie_on_the_same_host_signs_nobody_out() {
    let scene = Setup::default().on(Telegram).await;
    let owner = Visitor::at(&scene).await;
    let cookies = HeaderValue::from_bytes(format!("name=도윤; {}; theme=dark", owner.cookie).as_bytes());
    assert_eq!(status(client().get(&owner.origin).header(COOKIE, cookies.unwrap())).await, 200);
}

#[tokio::test]
async fn host_and_origin_must_be_ours_and_bodies_are_capped() {
    let web = "[web]\nlisten = '127.0.0.1:0'\nhosts = ['mini.test', 'https://proxy.test']";
    let scene = Setup::default().with_config(web.into()).on(Telegram).await;
    let port = scene.web().address().expect("it listens from the start").port();
    let links = scene.web().invite().await.unwrap().data.unwrap()["urls"].to_string();
    assert!(
        links.contains(&format!("http://mini.test:{port}/sign-in"))
            && links.contains("https://proxy.test/sign-in")
    );
    let owner = Visitor::at(&scene).await;
    for (host, expected) in
        [("localhost:1", 200), ("mini.test", 200), ("other.test", 403), ("127.0.0.1.other.test", 403)]
    {
        assert_eq!(status(owner.get("/").header(HOST, host)).await, expected, "{host}");
    }
    let call = json!({ "action": "status", "args": {} }).to_string();
    let origins = [
        Some("https://proxy.test"),
        Some("http://proxy.test"),
        Some("http://127.0.0.1:1"),
        Some("null"),
        None,
    ];
    for (origin, expected) in origins.into_iter().zip([303, 403, 403, 403, 403]) {
        assert_eq!(
            status(owner.post_from(origin, "/do").form(&[("_call", &call)])).await,
            expected,
            "{origin:?}"
        );
    }
    let elsewhere =
        owner.post("/do").form(&[("_call", &*call), ("_back", "//other.test")]).send().await.unwrap();
    assert_eq!(elsewhere.headers()["location"], "/");
    assert!(elsewhere.headers()[CONTENT_SECURITY_POLICY].to_str().unwrap().starts_with("default-src 'none'"));
    assert_eq!(status(owner.post("/do").form(&[("_call", "x".repeat(257 << 10))])).await, 413);
    assert_eq!(status(owner.post("/do").form(&[("_call", r#"{"action":"notice","args":{}}"#)])).await, 400);
    for path in ["/messages/999", "/messages/x", "/agents/nobody"] {
        assert_eq!(status(owner.get(path)).await, 404, "{path}");
    }
}

#[tokio::test]
async fn a_task_is_finished_and_brought_back_and_a_job_is_run_from_a_page() {
    let mut scene = Setup::default().on(Telegram).await;
    scene.say("/task send Orla the quote today").await;
    scene.say("/remember Orla likes mornings").await;
    scene.say("/schedule every day at 8 summarise the news").await;
    let owner = Visitor::at(&scene).await;
    let done = owner.submit("/", "Done", &[]).await;
    assert!(done.contains("Nothing is due today") && done.contains(">Undo</button>"), "{done}");
    assert!(owner.page("/memory?q=mornings").await.contains("<p>Orla likes mornings"));
    assert!(owner.page("/messages/2").await.contains("Action: remember"));
    assert!(owner.page("/channels").await.contains(">Connected<"));

    owner.submit("/jobs", "Run now", &[]).await;
    let said = scene.settle().await;
    assert!(said.contains("summarise-the-news") && said.ends_with("[Retry]"), "{said}");
    assert!(owner.page("/jobs").await.contains(">Failed<"), "it has no model");
    assert!(owner.submit("/jobs", "Pause", &[]).await.contains(">Resume<"));
    let refused = owner.submit("/tokens", "Create", &[("name", "kept"), ("lasts", "1h")]).await;
    assert!(refused.contains("Choose one or more") && refused.contains(r#"value="kept""#));
}

#[tokio::test]
async fn a_routine_is_run_from_a_page_and_arrives_in_the_chat() {
    let mut scene = Setup::default().with_routines().on(Telegram).await;
    scene.say("/task send Orla the quote today").await;
    let owner = Visitor::at(&scene).await;
    assert!(owner.submit("/jobs", "Run now", &[]).await.contains("Running <b>brief</b> now."));
    let said = scene.settle().await;
    assert!(said.contains("Orla the quote"), "{said}");
    assert!(owner.page("/jobs").await.contains(r#"<li><a href="/messages/"#), "it is in the history");
}

#[tokio::test]
async fn an_agents_question_is_answered_in_words_and_its_cost_is_charted() {
    let Some(claude) = MockClaude::start().await else { return };
    let question = json!({ "question": "Which colour?", "options": ["Red", "Blue"] });
    claude.on("paint", [Step::tool("ask", question), Step::say("Painted.")]);
    let mut scene = Setup::default().with_claude(&claude).on(Telegram).await;
    scene.say("paint the shed").await;
    let owner = Visitor::at(&scene).await;
    owner.submit("/approvals", "Send", &[("text", "Ochre")]).await;
    assert_eq!(scene.settle().await, "(edited) Your answer: Ochre\nPainted.");
    assert!(format!("{:?}", claude.last_request()).contains("Ochre"));
    assert!(owner.page("/cost").await.contains("<title>2027-04-12 · main · "));
}

#[tokio::test]
async fn an_agent_is_made_edited_checked_spoken_to_and_deleted() {
    let Some(claude) = MockClaude::start().await else { return };
    claude.on("hello", [Step::say("Hello from the scribe.")]);
    let scene = Setup::default().with_claude(&claude).on(Telegram).await;
    let (owner, file) = (Visitor::at(&scene).await, scene.home.agents().join("scribe.toml"));
    owner.submit("/agents", "Create", &[("name", "scribe"), ("text", "purpose = 'Writes'\r\n")]).await;
    let refused = owner.submit("/agents/scribe", "Save", &[("text", "purpos = 'Edits'")]).await;
    assert!(refused.contains("Did you mean") && refused.contains("purpos = 'Edits'</textarea>"), "{refused}");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "purpose = 'Writes'\n");
    assert!(owner.submit("/agents/scribe", "Check", &[]).await.contains(r#"class="flash""#));
    assert!(
        owner.submit("/agents/scribe", "Send", &[("text", "hello")]).await.contains("Hello from the scribe.")
    );
    assert!(!owner.submit("/agents/scribe", "Delete", &[]).await.contains("/agents/scribe\""));
    assert!(!file.exists());
}
