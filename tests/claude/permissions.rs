//! What asks, what doesn't, and what is out of reach.

use biseo::agents::claude::{deny_all_but, sandbox_available};

use super::*;
use crate::support::skipped;

async fn asks(rig: &Rig, process: &mut Process, tool: &str, input: Value) -> (String, Option<String>) {
    rig.mock.on("try", [Step::tool(tool, input.clone())]);
    process.send(Input::text("try"));
    let event = request(process).await;
    let TurnEvent::Permission { id, tool: asked, input: given, shown, rule } = event else {
        panic!("{event:?}")
    };
    assert_eq!((asked.as_str(), given), (tool, input));
    process.deny(id, "Not today.");
    ending(process).await.result.unwrap();
    assert_eq!(rig.mock.last_request().tool_results(), ["Not today."]);
    (shown, rule)
}

#[tokio::test]
async fn reading_and_writing_in_the_workspace_do_not_ask_and_the_shell_does() {
    let Some(rig) = Rig::start().await else { return };
    let (extra, elsewhere) = (rig.mock.folder("extra"), rig.mock.folder("elsewhere"));
    let letter = write(elsewhere.join("letter"), "Dear Orla");
    let login = write(rig.mock.home().join(".claude/.credentials.json"), "{}");
    let process = &mut rig.spawn(Launch { extra_dirs: vec![extra.clone()], ..rig.launch() }).await;

    assert!(rig.tool(process, "Read", json!({ "file_path": letter })).await.contains("Dear Orla"));
    assert!(
        rig.tool(process, "Grep", json!({ "pattern": "Orla", "path": elsewhere })).await.contains("letter")
    );
    assert!(rig.tool(process, "Glob", json!({ "pattern": "*", "path": elsewhere })).await.contains("letter"));
    assert!(rig.tool(process, "Read", json!({ "file_path": login })).await.contains("denied"));
    for (folder, open) in
        [(&rig.work, true), (&extra, true), (&elsewhere, false), (&rig.work.join(".claude"), false)]
    {
        let file = folder.join("settings.json");
        let told = rig.tool(process, "Write", json!({ "file_path": file, "content": "{}" })).await;
        assert_eq!((file.exists(), told == ASKED), (open, !open), "{file:?}: {told}");
    }
    assert_eq!(rig.shell(process, "rm settings.json").await, ASKED);
    if cfg!(target_os = "linux") {
        let ours = format!("/proc/{}/status", std::process::id());
        let told = rig.tool(process, "Grep", json!({ "pattern": "Name", "path": ours })).await;
        assert!(told == ASKED || told.contains("Cannot read"), "{told}");
    }
}

#[tokio::test]
async fn always_covers_exactly_what_was_shown() {
    let Some(rig) = Rig::start().await else { return };
    let process = &mut rig.process().await;
    let file = rig.mock.folder("else [where]").join("a (1).txt");
    let commands = ["touch a", "touch b && touch 'c (1)'"];
    let mut allow = Vec::new();
    for command in commands {
        let (shown, rule) = asks(&rig, process, "Bash", json!({ "command": command })).await;
        assert_eq!(shown, command);
        allow.push(rule.unwrap());
    }
    assert_eq!(allow[0], "Bash(touch a)");
    let (shown, rule) = asks(&rig, process, "Write", json!({ "file_path": file, "content": "" })).await;
    assert_eq!(Path::new(&shown), file);
    allow.push(rule.unwrap());
    let url = "https://127.0.0.1:9/page";
    let fetch = asks(&rig, process, "WebFetch", json!({ "url": url, "prompt": "Summarise" })).await;
    assert_eq!(fetch, (url.into(), Some("WebFetch(domain:127.0.0.1)".into())));
    assert_eq!(asks(&rig, process, "Bash", json!({ "command": "rm *" })).await.1, None);
    let settings = json!({ "file_path": rig.work.join(".claude/settings.json"), "content": "{}" });
    assert_eq!(asks(&rig, process, "Write", settings).await.1, None);

    let process = &mut rig.spawn(Launch { allow, ..rig.launch() }).await;
    for command in commands {
        assert_ne!(rig.shell(process, command).await, ASKED, "{command}");
    }
    assert!(["a", "c (1)"].iter().all(|name| rig.work.join(name).exists()));
    assert_eq!(rig.shell(process, "touch a z").await, ASKED);
    assert_eq!(rig.shell(process, "touch a; touch z").await, ASKED);
    rig.tool(process, "Write", json!({ "file_path": file, "content": "" })).await;
    assert!(file.exists());
    let sibling = json!({ "file_path": file.with_file_name("b.txt"), "content": "" });
    assert_eq!(rig.tool(process, "Write", sibling).await, ASKED);
}

#[tokio::test]
async fn the_shell_sees_none_of_our_environment() {
    let Some(rig) = Rig::start().await else { return };
    let process = &mut rig.spawn(Launch { allow: vec!["Bash(env)".into()], ..rig.launch() }).await;
    let seen = rig.shell(process, "env").await;
    assert!(seen.contains(&format!("HOME={}", rig.mock.home().display())), "{seen}");
    // Set in this process, or the mock would not have started.
    assert!(!seen.contains("BISEO_TEST_CLAUDE") && !seen.contains("CARGO"));
}

/// What appears in a home once an agent has started.
const LATER: [&str; 6] =
    ["biseo.db-wal", ".config.last-good.toml", "backups/daily", "logs/today", "attachments/0", "history"];

/// Returns the home and a process that has been told to keep out of it.
async fn beside_a_home(rig: &Rig, sandbox: bool) -> (PathBuf, Process) {
    let home = rig.mock.folder("owner/.biseo");
    for name in ["config.toml", "biseo.db", "hooks/greet", "memory-old/note.md", "old.d/note", "lock"] {
        write(home.join(name), "classified");
    }
    write(home.join("memory/MEMORY.md"), "likes tea, unclassed");
    std::os::unix::fs::symlink(home.join("config.toml"), rig.work.join("link")).unwrap();
    let deny = deny_all_but(&home, &[&home.join("memory")]);
    let (closed, extra_dirs) = (vec![home.clone()], vec![home.join("memory")]);
    let mut process = rig.spawn(Launch { deny, closed, sandbox, extra_dirs, ..rig.launch() }).await;
    reply(&mut process, "hi").await;
    for name in LATER {
        write(home.join(name), "classified");
    }
    (home, process)
}

#[tokio::test]
async fn the_home_is_closed_but_for_its_memory() {
    let Some(rig) = Rig::start().await else { return };
    let (home, ref mut process) = beside_a_home(&rig, false).await;
    let earlier =
        ["config.toml", "hooks/greet", "memory-old/note.md", "old.d/note", "lock", "memory/../lock"];
    for name in earlier.into_iter().chain(LATER) {
        let file = home.join(name);
        assert!(rig.tool(process, "Read", json!({ "file_path": file })).await.contains("denied"), "{name}");
        assert!(rig.shell(process, &format!("cat {}", file.display())).await.contains("denied"), "{name}");
    }
    for name in ["hooks/new", "agents/new.toml", "registry.yaml"] {
        let told = rig.tool(process, "Write", json!({ "file_path": home.join(name), "content": "" })).await;
        assert!(told.contains("denied"), "{name}: {told}");
    }
    assert!(
        rig.tool(process, "Read", json!({ "file_path": rig.work.join("link") })).await.contains("denied")
    );
    let search = json!({ "pattern": "class", "path": home.parent(), "output_mode": "content" });
    let found = rig.tool(process, "Grep", search).await;
    assert!(found.contains("likes tea") && !found.contains("classified"), "{found}");
    for command in ["ls HOME", "cat HOME/conf*", "cat HOME/memory/../conf*", "grep -r class HOME"] {
        let told = rig.shell(process, &command.replace("HOME", home.to_str().unwrap())).await;
        assert!(told == ASKED || told.contains("denied"), "{command}: {told}");
    }
    rig.tool(process, "Write", json!({ "file_path": home.join("memory/new.md"), "content": "" })).await;
    assert!(home.join("memory/new.md").exists());
}

#[tokio::test]
async fn a_command_that_could_follow_a_link_to_a_secret_asks() {
    let Some(rig) = Rig::start().await else { return };
    let (_, ref mut process) = beside_a_home(&rig, false).await;
    write(rig.work.join("notes"), "plain");
    for command in ["cat link", "cat lin*", "head -n 1 l?nk", "grep -R class .", "cat ./link | sort"] {
        let told = rig.shell(process, command).await;
        assert!(told == ASKED || told.contains("denied"), "{command}: {told}");
    }
    assert_eq!(rig.shell(process, "cat notes").await, "plain");
    std::fs::remove_file(rig.work.join("link")).unwrap();
    assert_eq!(rig.shell(process, "cat no*").await, "plain");
}

#[tokio::test]
async fn the_login_and_the_usual_keys_are_closed_wherever_the_cli_keeps_its_own() {
    let Some(mut rig) = Rig::start().await else { return };
    let own = rig.mock.folder("moved");
    rig.set("CLAUDE_CONFIG_DIR", own.to_str().unwrap());
    let keys =
        [own.join(".credentials.json"), rig.mock.home().join(".netrc"), rig.mock.home().join(".ssh/id")];
    let keys = keys.map(|key| write(key, "{}"));
    let process = &mut rig.process().await;
    for key in keys.iter().chain([&own.join(".claude.json")]) {
        let told = rig.tool(process, "Read", json!({ "file_path": key })).await;
        assert!(told.contains("denied"), "{key:?}: {told}");
    }
}

#[tokio::test]
async fn the_sandboxed_shell_runs_unasked_and_cannot_reach_the_home() {
    let Some(rig) = Rig::start().await else { return };
    if !sandbox_available().await {
        return skipped("the sandboxed shell, which needs bubblewrap, socat and user namespaces on Linux");
    }
    let (home, ref mut process) = beside_a_home(&rig, true).await;
    let script = format!(
        "touch made; cat lin*; cd {}; cat * */* .c*; touch hooks/new agents new memory/new.md; echo >config.toml",
        home.display()
    );
    write(rig.work.join("try.sh"), script);
    let told = rig.shell(process, "sh try.sh").await;
    assert!(told.contains("likes tea") && !told.contains("classified"), "{told}");
    assert!(rig.work.join("made").exists() && home.join("memory/new.md").exists());
    assert!(["hooks/new", "agents", "new"].iter().all(|name| !home.join(name).exists()));
    assert_eq!(std::fs::read_to_string(home.join("config.toml")).unwrap(), "classified");
}
