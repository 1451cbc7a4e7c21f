//! Agents in real Podman containers.

use serde_json::json;

use crate::support::binary::Installed;
use crate::support::claude::{API_KEY, MockClaude, Step};
use crate::support::eventually;
use crate::support::phone::{Draft, Upload};
use crate::support::podman::Podman;
use crate::support::scene::{BOTH, Setup};

fn shell(command: impl Into<String>) -> Step {
    Step::tool("Bash", json!({ "command": command.into() }))
}

#[tokio::test]
async fn a_container_agent_and_its_child_see_only_the_workspace_and_reach_only_the_model() {
    let Some(claude) = MockClaude::start().await else { return };
    let Some(podman) = Podman::start(&claude) else { return };
    let mut scene = Setup::default().with_config(podman.config(&claude)).on(BOTH[0]).await;
    scene.write("agents/boxed.toml", &(podman.runtime() + "[permissions]\nprofile = 'trusted'"));
    scene.write("agents/worker.toml", "");
    scene.write("../home-workspaces/boxed/inside.md", "Plain sight");
    let outside = scene.write("../letter.md", "Dear walrus");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let look = [
        shell(format!("cat inside.md received/*/sent.md {}", outside.display())),
        Step::tool("Read", json!({ "file_path": outside })),
        shell(format!(
            "socat -u /dev/null TCP:{} && echo reached; cat /proc/net/route",
            listener.local_addr().unwrap()
        )),
    ];
    let delegate = [
        Step::tool("spawn", json!({ "task": "your turn", "context": "fork" })),
        Step::tool("yield", json!({})),
    ];
    claude.on("look around", look.clone().into_iter().chain(delegate).chain([Step::say("Looked.")]));
    claude.on("your turn", look.into_iter().chain([Step::say("Same here.")]));
    scene.say("the shed is teal").await;
    scene.say("/handoff boxed").await;
    scene.press("Hand off").await;
    let sent = Draft::file(Upload::File { name: "sent.md".into(), bytes: b"By post".into() });
    assert_eq!(scene.send(Draft { text: "look around".into(), ..sent }).await, "Looked.");
    for words in ["look around", "your turn"] {
        let request = claude.asked(words).await;
        let told = request.tool_results();
        assert!(
            told[0].contains("Plain sight")
                && told[0].contains("By post")
                && told[0].contains("No such file"),
            "{told:?}"
        );
        assert!(told[2].contains("refused") && told[2].trim_end().ends_with("IRTT"), "{told:?}");
        assert!(request.text().contains("shed is teal") && !request.text().contains("walrus"));
        assert!(!request.tool_names().iter().any(|name| name.starts_with("Web")));
    }
    let warm = podman.containers();
    assert!(
        !warm.is_empty()
            && warm.iter().all(|line| line.contains("ANTHROPIC_API_KEY") && !line.contains(API_KEY))
    );
    scene.stop().await;
    eventually("the containers to go", || podman.containers().is_empty().then_some(())).await;
    scene.start().await;
    assert_eq!(scene.say("and now?").await, "Understood.");
    assert!(claude.last_request().text().contains("Looked."));
    scene.stop().await;
    eventually("the container to go", || podman.containers().is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_container_goes_when_biseo_is_killed_and_a_missing_image_is_an_error() {
    let Some(claude) = MockClaude::start().await else { return };
    let Some(podman) = Podman::start(&claude) else { return };
    let biseo = Installed::with_config(&Setup::default().with_config(podman.config(&claude)).config(None));
    biseo.run(&["agent", "create", "boxed", "--runtime", "podman", "--image", "absent"]).await;
    let ran = biseo.run(&["agent", "check", "boxed"]).await;
    assert!(
        ran.stdout.contains("podman can't find the image absent") && claude.requests().is_empty(),
        "{ran:?}"
    );
    std::fs::write(biseo.file("agents/boxed.toml"), podman.runtime()).unwrap();
    claude.on("for ever", [Step::hang()]);
    let mut chat = biseo.command(&["agent", "chat", "boxed", "for ever"]).spawn().unwrap();
    claude.asked("for ever").await;
    assert_eq!(podman.containers().len(), 1);
    chat.kill().and_then(|()| chat.wait()).unwrap();
    eventually("the container to go", || podman.containers().is_empty().then_some(())).await;
}

#[tokio::test]
async fn with_no_engine_or_a_workspace_that_holds_the_home_nothing_runs() {
    let Some(claude) = MockClaude::start().await else { return };
    let config = claude.config().replace("/usr/bin:/bin", claude.folder("empty").to_str().unwrap());
    let biseo = Installed::with_config(&Setup::default().with_config(config).config(None));
    biseo.run(&["agent", "create", "boxed", "--runtime", "docker"]).await;
    let ran = biseo.run(&["agent", "chat", "boxed", "hi"]).await;
    assert!(ran.code == Some(1) && ran.stdout.contains("docker is not on the PATH"), "{ran:?}");
    biseo.run(&["agent", "edit", "boxed", "--workspace", "."]).await;
    assert!(biseo.run(&["agent", "chat", "boxed", "hi"]).await.stdout.contains("can't hold biseo's home"));
    assert!(claude.requests().is_empty());
}
