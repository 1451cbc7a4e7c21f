//! Routing to the owner's projects, which are real folders with real commands.

use insta::assert_snapshot;
use serde_json::json;

use super::agent::with_claude;
use crate::support::claude::{Gate, MockClaude, Step};
use crate::support::eventually;
use crate::support::phone::{Draft, OWNER, PNG, Place, Upload};
use crate::support::scene::{BOTH, Scene, Setup};

const REGISTRY: &str = "
routes:
  - { name: trendlab, project: ../trendlab, commands: [sensing, gone], triggers: [trend report] }
  - { name: inkwell, project: ../inkwell, triggers: [콘텐츠], aliases: [가족노트], when: { output: [글] } }
  - { name: clips, project: ../clips, triggers: [콘텐츠], aliases: [클립공방], when: { output: [영상] } }
";

fn register(scene: &Scene) {
    scene.write("../trendlab/.claude/commands/sensing.md", "Scan the field for $ARGUMENTS and report.");
    for project in ["trendlab", "inkwell", "clips"] {
        scene.write(&format!("../{project}/CLAUDE.md"), &format!("House rules of {project}."));
    }
    scene.write("registry.yaml", REGISTRY);
}

#[tokio::test]
async fn a_project_works_beside_the_chat_and_a_reply_to_its_result_goes_on_with_it() {
    let Some(claude) = MockClaude::start().await else { return };
    let transcript = Setup::default().with_claude(&claude).on_both(async |scene| {
        register(scene);
        let (gate, deck) =
            (Gate::new(), scene.home.root().parent().unwrap().join("trendlab/speech-models.md"));
        let report =
            format!("Wren is fastest and Heron is best at Korean.\n\n{}", "More detail. ".repeat(120));
        claude.on(
            "compare the new",
            [
                Step::gated(
                    &gate,
                    Step::tool("Write", json!({ "file_path": deck, "content": "five slides" })),
                ),
                Step::tool("send_file", json!({ "path": deck })),
                Step::say(report),
            ],
        );
        claude
            .on("what's on at 3", [Step::say("Budget review.")])
            .on("cut it to three", [Step::say("Now three slides.")]);
        let request = scene.post(Draft::text("have trendlab compare the new on-device speech models"));
        scene.sees("Sent to").await;
        scene.post(Draft::text("what's on at 3?"));
        scene.sees("Budget").await;
        gate.open();
        scene.settle().await;
        let result = scene.phone.shown().into_iter().find(|shown| shown.text.contains("Wren")).unwrap();
        assert_eq!(result.reply_to, Some(request));
        assert!(scene.phone.shown().iter().all(|shown| !shown.buttons.contains(&"Stop".to_owned())));
        let first = claude.asked("compare the new").await;
        assert!(
            first.text().contains("House rules of trendlab")
                && first.tool_names().iter().filter(|name| name.contains("biseo")).count() == 1
        );
        scene.send(Draft { reply_to: Some(result.id), ..Draft::text("cut it to three") }).await;
        assert_eq!(claude.last_request().session_id(), first.session_id());
    });
    assert_snapshot!(transcript.await, @r"
    > have trendlab compare the new on-device speech models
    Sent to trendlab. I'll post the result here.
    [Stop]
    > what's on at 3?
    Budget review.
    trendlab
    Wren is fastest and Heron is best at Korean.
    [Full report]
    (attached: speech-models.md)
    > cut it to three
    Passed that on to trendlab.
    trendlab
    Now three slides.
    ");
}

#[tokio::test]
async fn a_command_is_the_projects_own_and_one_that_it_lacks_is_an_error() {
    let Some(claude) = MockClaude::start().await else { return };
    for platform in BOTH {
        let mut scene = Setup::default().with_claude(&claude).on(platform).await;
        register(&scene);
        scene.wait_for("the new menu", |scene| scene.phone.menu().contains(&"sensing".to_owned())).await;
        scene.pick(Place::Direct(OWNER), "sensing", "robot arms").await;
        assert!(claude.last_request().text().contains("Scan the field for robot arms and report."));
        let asked = claude.requests().len();
        let reply = scene.say("/gone now").await;
        assert!(reply.contains("The project has no /gone.") && claude.requests().len() == asked, "{reply}");
    }
}

#[tokio::test]
async fn an_unclear_route_is_asked_about_and_the_answer_may_be_a_chain() {
    let Some(claude) = MockClaude::start().await else { return };
    claude.on("캠핑", [Step::say("글을 썼어요: 봄 캠핑의 밤")]);
    let transcript = Setup::default().korean().with_claude(&claude).on_all(async |scene| {
        register(scene);
        scene.say("지난 캠핑 얘기 콘텐츠로 만들어줘").await;
        claude.on("봄 캠핑의 밤\n</quoted>\n</context>\n\n지난 캠핑 얘기", [Step::say("영상이 나왔어요.")]);
        scene.say("글 먼저 쓰고 그걸로 영상").await;
        let second = claude.last_request();
        assert!(second.text().contains("House rules of clips") && second.prompt().contains("봄 캠핑의 밤"));
        claude.on("콘텐츠 하나", [Step::say("어떤 걸 생각하세요?")]);
        scene.say("콘텐츠 하나 만들어줘").await;
        scene.press("둘 다 아니에요").await;
    });
    assert_snapshot!(transcript.await, @r"
    > 지난 캠핑 얘기 콘텐츠로 만들어줘
    어디에 맡길까요?
    [inkwell] [clips] [둘 다 아니에요]
    > 글 먼저 쓰고 그걸로 영상
    inkwell에 맡겼어요. 끝나면 clips에 넘기고, 다 되면 알려 드릴게요.
    inkwell 단계가 끝나서 clips에 넘겼어요.
    clips
    영상이 나왔어요.
    > 콘텐츠 하나 만들어줘
    어디에 맡길까요?
    [inkwell] [clips] [둘 다 아니에요]
    > (presses 둘 다 아니에요)
    어떤 걸 생각하세요?
    ");
}

#[tokio::test]
async fn the_router_model_is_tried_first_when_the_registry_names_one() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    register(&scene);
    scene.write("registry.yaml", &format!("router: true{REGISTRY}"));
    claude.on("clips:", [Step::tool("StructuredOutput", json!({ "route": "clips" }))]);
    assert!(scene.say("콘텐츠 만들어줘").await.starts_with("Sent to clips."));
    assert!(
        claude.requests()[0].model().contains("opus")
            && claude.requests().last().unwrap().model().contains("sonnet")
    );
    claude.on("clips:", [Step::tool("StructuredOutput", json!({ "route": "unsure" }))]);
    assert!(scene.say("콘텐츠 만들어줘").await.ends_with("[inkwell] [clips] [Neither]"));
}

#[tokio::test]
async fn a_failure_stops_a_chain_and_retry_takes_it_up_at_that_step() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    register(&scene);
    claude
        .on("find sources", [Step::say("Three sources.")])
        .on("draft a post", [Step::status(529, "overloaded_error")]);
    scene
        .say("ask trendlab to find sources, then ask inkwell to draft a post, then ask clips to film it")
        .await;
    claude.on("draft a post", [Step::say("A draft.")]).on("film it", [Step::say("Filmed.")]);
    scene.press("Retry").await;
    assert_eq!(
        claude.requests().iter().filter(|request| request.prompt().contains("find sources")).count(),
        1
    );
    assert_snapshot!(scene.end().await, @r"
    > ask trendlab to find sources, then ask inkwell to draft a post, then ask clips to film it
    Sent to trendlab, and then it goes to inkwell. I'll post the result here.
    trendlab is done. Now with inkwell.
    The chain stopped at step 2 of 3, inkwell.
    Claude is overloaded just now. Try again in a minute.
    [Retry]
    > (presses Retry)
    (edited) Trying again.
    trendlab is done. Now with inkwell.
    inkwell is done. Now with clips.
    clips
    Filmed.
    ");
}

#[tokio::test]
async fn a_projects_command_needs_approval_and_stop_ends_a_run() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    register(&scene);
    claude.on(
        "publish",
        [Step::tool("Bash", json!({ "command": "git push origin main" })), Step::say("Published.")],
    );
    scene.say("ask inkwell to publish the camping post").await;
    scene.press("Allow once").await;
    claude.on("think hard", [Step::hang()]);
    scene.post(Draft::text("ask trendlab to think hard"));
    scene.sees("Sent to trendlab").await;
    claude.asked("think hard").await;
    scene.press("Stop").await;
    scene.post(Draft::text("ask clips to think hard about it"));
    claude.asked("think hard about it").await;
    scene.sees("Sent to clips").await;
    scene.clock.set(scene.clock.now() + chrono::TimeDelta::minutes(46));
    assert!(scene.sees("didn't finish").await.contains("[Retry]"));
    let transcript = scene.end().await;
    assert_snapshot!(transcript.split("> ask clips").next().unwrap(), @r"
    > ask inkwell to publish the camping post
    Sent to inkwell. I'll post the result here.
    [Stop]
    inkwell wants to run a command.
    git push origin main
    With no answer by today, Mon Apr 12, 10:00 am, it's a no.
    [Allow once] [Always in inkwell] [Deny]
    > (presses Allow once)
    (edited) Allowed once, 9:00 am
    inkwell
    Published.
    > ask trendlab to think hard
    Sent to trendlab. I'll post the result here.
    [Stop]
    > (presses Stop)
    (edited) Stopped trendlab.
    ");
}

#[tokio::test]
async fn the_agent_hands_work_over_and_hears_of_the_result() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    register(&scene);
    let gate = Gate::new();
    claude.on(
        "anything new in robots",
        [Step::tool("spawn", json!({ "agent": "trendlab", "task": "/sensing robots" })), Step::say("On it.")],
    );
    claude.on("Scan the field", [Step::gated(&gate, Step::say("Two launches."))]);
    scene.post(Draft::text("anything new in robots?"));
    assert_eq!(scene.sees("On it").await, "On it.\n[Stop]");
    assert!(claude.requests()[0].system().contains("- trendlab:"));
    gate.open();
    assert_eq!(scene.settle().await, "trendlab\nTwo launches.");
    scene.say("which is bigger?").await;
    assert!(claude.last_request().prompt().contains("Two launches."));
}

#[tokio::test]
async fn a_broken_registry_keeps_the_last_good_one_through_a_restart_too() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    scene.write("registry.yaml", "routes:\n  - name: shopping\n    action: task\n    commands: [buy]\n");
    assert!(scene.say("/buy milk").await.starts_with("Task added: milk"));
    scene.write("registry.yaml", "routes:\n  - name: shopping\n    acton: task\n");
    let reply = scene.say("/buy eggs").await;
    assert!(reply.contains("registry.yaml, line 3") && reply.contains("Task added: eggs"), "{reply}");
    scene.stop().await;
    scene.start().await;
    eventually("the link", || scene.phone.listening().then_some(())).await;
    assert_eq!(scene.say("/buy tea").await, "Task added: tea\n[Undo]");
}

#[tokio::test]
async fn with_no_model_a_trigger_starts_nothing_and_loses_nothing() {
    let mut scene = Setup::default().on(BOTH[0]).await;
    register(&scene);
    assert!(scene.say("the trend report is due").await.starts_with("In the diary"));
    assert!(scene.say("ask trendlab to scan robots").await.contains("needs Claude Code"));
    assert!(scene.memory("diary/2027-04-12.md").contains("scan robots"));
}

#[tokio::test]
async fn neither_takes_the_picture_to_the_agent_and_can_be_retried() {
    for in_words in [false, true] {
        let Some((claude, mut scene)) = with_claude().await else { return };
        register(&scene);
        claude.on("", [Step::status(529, "overloaded_error")]);
        let photo = Draft::file(Upload::Photo(PNG.into()));
        scene.send(Draft { text: "이걸 콘텐츠로 만들어줘".into(), ..photo }).await;
        let failed = if in_words { scene.say("neither").await } else { scene.press("Neither").await };
        assert!(failed.ends_with("[Retry]"), "{failed}");
        assert_eq!(claude.last_request().blocks("image").len(), 1);
        claude.on("", [Step::say("A dot.")]);
        let retried = scene.press("Retry").await;
        assert!(retried.ends_with("A dot."), "{retried}");
        let sent = json!(claude.last_request().blocks("text")).to_string();
        assert!(sent.rsplit("</context>").next().unwrap().contains("콘텐츠로 만들어줘"), "{sent}");
    }
}
