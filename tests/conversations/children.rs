//! Spawning children, what they are given, and the envelopes that come back.

use serde_json::{Value, json};

use super::agent::with_claude;
use super::staff::has;
use crate::support::binary::Installed;
use crate::support::claude::{Gate, MockClaude, Step};
use crate::support::phone::Draft;
use crate::support::scene::{BOTH, Setup, fake};

fn report(summary: &str) -> Step {
    Step::tool("report", json!({ "result": "pass", "summary": summary }))
}

fn envelopes(result: &str) -> Value {
    serde_json::from_str(result).unwrap_or_else(|_| panic!("{result}"))
}

#[tokio::test]
async fn a_parent_yields_for_envelopes_and_only_a_fork_knows_the_conversation() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.say("the gate code is a heron").await;
    assert!(
        ["calendar", "tasks", "reflection", "diary", "reviewer"]
            .iter()
            .all(|name| claude.last_request().system().contains(&format!("- {name}:")))
    );
    let gate = Gate::new();
    claude.on(
        "first half",
        [Step::gated(&gate, report("Half one is fine.")), Step::say("A long private tale.")],
    );
    claude.on(
        "second half",
        [
            Step::gated(&gate, Step::tool("diary", json!({ "text": "Checked it" }))),
            report("Written."),
            Step::empty(),
        ],
    );
    claude.on(
        "check both",
        [
            Step::tool("spawn", json!({ "task": "first half", "context": "fork" })),
            Step::tool("spawn", json!({ "task": "second half", "agent": "diary" })),
            Step::tool("yield", json!({})),
            Step::say("Both are fine."),
        ],
    );
    scene.post(Draft::text("check both"));
    let (fork, isolated) = (claude.asked("first half").await, claude.asked("second half").await);
    assert!(
        fork.text().contains("a heron")
            && !isolated.text().contains("a heron")
            && isolated.model().contains("haiku")
    );
    gate.open();
    assert_eq!(scene.answered().await, "Both are fine.\n[Undo]");
    let parent = claude.asked("check both").await;
    assert!(!parent.text().contains("private tale"));
    insta::assert_snapshot!(format!("{:#}", envelopes(&parent.tool_results()[2])[0]), @r#"
    {
      "blocking_issues": [],
      "child_session_key": "agent:worker:2",
      "correlation_id": "run-3-6bbc1400",
      "non_blocking": [],
      "result": "pass",
      "retry_hint_sec": null,
      "stage": "worker",
      "summary": "Half one is fine.",
      "tool_error_class": null
    }
    "#);
    assert_eq!(envelopes(&parent.tool_results()[2])[1]["summary"], "Written.");
}

#[tokio::test]
async fn a_new_message_ends_a_yield_and_the_result_is_posted_instead() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let gate = Gate::new();
    claude.on("dig deep", [Step::gated(&gate, Step::say("Dug."))]).on("lunch", [Step::say("Noodles.")]);
    claude.on(
        "look into it",
        [
            Step::tool("spawn", json!({ "task": "dig deep" })),
            Step::tool("yield", json!({})),
            Step::say("Still digging."),
        ],
    );
    scene.post(Draft::text("look into it"));
    claude.asked("dig deep").await;
    scene.post(Draft::text("lunch?"));
    scene.sees("Noodles").await;
    gate.open();
    assert_eq!(scene.settle().await, "worker\nDug.");
}

#[tokio::test]
async fn a_leaf_cannot_spawn_and_no_child_or_job_has_more_than_its_creator() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.write("agents/main.toml", "[permissions]\ntools = ['Read', 'Bash']\nactions = ['spawn', 'schedule', 'recall']\nspawn = ['wide']");
    scene.write(
        "agents/wide.toml",
        "[permissions]\nprofile = 'trusted'\nallow = ['Bash']\nmcp_servers = ['undefined']",
    );
    let spawn = |agent, task| Step::tool("spawn", json!({ "agent": agent, "task": task }));
    let job = |name, agent| {
        Step::tool(
            "schedule",
            json!({ "name": name, "cron": "0 10 * * *", "prompt": "the job", "agent": agent }),
        )
    };
    claude.on(
        "begin",
        [
            spawn("worker", "x"),
            job("a", "worker"),
            job("b", "wide"),
            spawn("wide", "level one"),
            Step::say("Begun."),
        ],
    );
    claude.on("level one", [spawn("worker", "x"), spawn("wide", "level two"), Step::say("One.")]);
    claude.on("level two", [spawn("wide", "level three"), Step::say("Two.")]);
    claude.on("the job", [Step::tool("Bash", json!({ "command": "touch made" })), Step::say("Ran.")]);
    scene.say("begin").await;
    assert!(scene.until("10:00").await.contains("wants to run a command"));
    let refused = |told: &String| told.contains("can't hand work to worker");
    assert!(claude.asked("begin").await.tool_results()[..2].iter().all(refused));
    assert!(refused(&claude.asked("level one").await.tool_results()[0]));
    for words in ["level one", "level two", "the job"] {
        let request = claude.asked(words).await;
        assert!(has(&request, "Grep") && has(&request, "recall"), "{words}: {:?}", request.tool_names());
        assert!(
            ["Write", "WebFetch", "remember", "schedule"].iter().all(|tool| !has(&request, tool)),
            "{words}"
        );
    }
    assert!(!has(&claude.asked("level two").await, "spawn"));
    assert_eq!(scene.count("runs WHERE errand ->> 'prompt' IN ('x', 'level three')"), 0);
}

#[tokio::test]
async fn a_child_in_another_folder_is_denied_what_its_creator_is_in_its_own() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.write(
        "agents/main.toml",
        "[permissions]\ntools = ['Read']\ndeny = ['Read(./.env)', 'Read(a/b/**)']",
    );
    let reads = [".env", "deep/.env", "a/b/c", "open"].map(|name| {
        let file = scene.write(&format!("../home-workspaces/main/{name}"), "walrus");
        Step::tool("Read", json!({ "file_path": file.canonicalize().unwrap() }))
    });
    claude.on("begin", [Step::tool("spawn", json!({ "task": "look around" })), Step::say("Begun.")]);
    claude.on("look around", reads.into_iter().chain([Step::say("Looked.")]));
    scene.say("begin").await;
    let told = claude.asked("look around").await.tool_results();
    assert_eq!(Vec::from_iter(told.iter().map(|told| told.contains("denied"))), [true, true, true, false]);
}

#[tokio::test]
async fn a_child_that_times_out_is_reported_to_its_parent_by_biseo() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    claude.on("think hard", [Step::hang()]);
    claude.on(
        "ponder",
        [
            Step::tool("spawn", json!({ "task": "think hard" })),
            Step::tool("yield", json!({})),
            Step::say("It ran out of time."),
        ],
    );
    scene.post(Draft::text("ponder"));
    claude.asked("think hard").await;
    crate::support::eventually("the yield", || {
        (scene.count("inbox WHERE sequel ->> '$.call.action' = 'yield'") == 1).then_some(())
    })
    .await;
    scene.jump_to("09:46");
    assert_eq!(scene.answered().await, "It ran out of time.");
    let envelope = &envelopes(&claude.last_request().tool_results()[1])[0];
    assert_eq!((&envelope["result"], &envelope["tool_error_class"]), (&json!("fail"), &json!("timeout")));
}

#[tokio::test]
async fn spawn_on_the_command_line_prints_ids_or_an_envelope_of_each_class() {
    let Some(claude) = MockClaude::start().await else { return };
    let biseo = Installed::with_config(&Setup::default().with_claude(&claude).config(None));
    let mut said = Vec::new();
    for (task, steps) in [
        ("one", vec![report("All good."), Step::say("Done.")]),
        ("two", vec![Step::tool("report", json!({ "result": "great" })), Step::say("I did it my way.")]),
        ("three", vec![Step::status(401, "authentication_error")]),
        ("four", vec![Step::status(529, "overloaded_error")]),
    ] {
        claude.on(&format!("task {task}"), steps);
        let ran = biseo.run(&["agent", "spawn", "--wait", "task", task]).await;
        let it = envelopes(&ran.stdout);
        assert_eq!(it.as_object().unwrap().len(), 9);
        said.push(format!(
            "{} {} {} {} {}",
            ran.code.unwrap(),
            it["result"],
            it["tool_error_class"],
            it["retry_hint_sec"],
            it["summary"]
        ));
    }
    insta::assert_snapshot!(said.join("\n"), @r#"
    0 "pass" null null "All good."
    0 "partial" "schema" null "I did it my way."
    1 "fail" "auth" null "Claude Code isn't logged in. Run claude on my machine and log in. Notes, tasks and reminders still work."
    1 "fail" "upstream" 60 "Claude is overloaded just now. Try again in a minute."
    "#);
    let ran = biseo.run(&["agent", "spawn", "on its own"]).await;
    assert_eq!(envelopes(&ran.stdout), json!({ "run_id": 5, "child_session_key": "agent:worker:5" }));
    assert_eq!(biseo.json(&["agent", "activity", "worker"]).await[0]["state"], "done");
    assert_eq!(biseo.run(&["agent", "spawn", "--agent", "nobody", "hi"]).await.code, Some(1));
}

#[tokio::test]
async fn with_a_service_spawn_returns_at_once_and_the_correlation_id_is_in_the_log() {
    let Some(claude) = MockClaude::start().await else { return };
    let phone = fake(BOTH[0], biseo::clock::Clock::System).await;
    let biseo = Installed::with_config(&Setup::default().with_claude(&claude).config(Some(&*phone)));
    let service = biseo.serve(&[]);
    service.logged("connected to").await;
    claude.on("for ever", [Step::hang()]);
    assert_eq!(biseo.json(&["agent", "spawn", "for ever"]).await["run_id"], 1);
    assert_eq!(biseo.json(&["agent", "stop", "worker"]).await["stopped"], json!([1]));
    let envelope = biseo.json(&["agent", "spawn", "--wait", "something short"]).await;
    assert!(service.logged(envelope["correlation_id"].as_str().unwrap()).await.contains("run 2"));
}
