//! Several agents: their files, choosing among them, handing over, and what each may do.

use insta::assert_snapshot;
use serde_json::json;

use super::agent::with_claude;
use crate::support::binary::Installed;
use crate::support::claude::{Gate, MockClaude, Request, Step};
use crate::support::phone::{Draft, Upload};
use crate::support::scene::Setup;

pub fn has(request: &Request, tool: &str) -> bool {
    request.tool_names().iter().any(|name| name == tool || name.strip_prefix("mcp__biseo__") == Some(tool))
}

#[tokio::test]
async fn agents_are_made_changed_and_deleted_from_the_command_line_with_no_model() {
    let biseo = Installed::with_config(&Setup::default().config(None));
    let mut said = Vec::new();
    for line in [
        "create coder --purpose Code --permissions trusted --set runtime.web=false",
        "create coder",
        "create ../coder",
        "edit coder --set runtime.network=false",
        "edit coder --channel nowhere",
        "edit coder --set permissions.actions=['undo']",
        "edit coder --model opus",
        "clone coder writer",
        "activity writer",
        "stop writer",
        "check writer",
        "delete coder",
        "delete main",
    ] {
        let ran = biseo.run(&["agent"].into_iter().chain(line.split(' ')).collect::<Vec<_>>()).await;
        let home = biseo.file("").canonicalize().unwrap();
        said.push(
            format!("{} {}{}", ran.code.unwrap(), ran.stdout, ran.stderr)
                .replace(home.to_str().unwrap(), "~"),
        );
    }
    assert_snapshot!(said.join("\n"), @r"
    0 Created coder.
    1 There's already an agent named coder.
    1 An agent's name is up to 40 letters, digits, - and _.
    1 Nothing was saved. ~/agents/coder.toml, line 33, `runtime.network`: only a container can have its network off. Set `engine`, or use `web = false`
    1 Nothing was saved. ~/agents/coder.toml, line 27, `routing.channel`: config.toml has no [channels.nowhere]
    1 Nothing was saved. ~/agents/coder.toml, line 41, `permissions.actions`: biseo has no tool named undo
    0 Saved coder.
    0 Created writer.
    0 writer hasn't run yet.
    0 writer isn't working on anything.
    1 Agents need Claude Code, and config.toml has no `[claude]`.
    0 Deleted coder. Its workspace is kept, and /undo brings it back.
    1 main is one of biseo's own, so it can be edited but not deleted.
    ");
    biseo.run(&["ask", "/undo"]).await;
    let editor = [("EDITOR", "sed -i.bak s/opus/haiku/"), ("PATH", "/usr/bin:/bin")];
    assert!(biseo.command(&["agent", "edit", "coder"]).envs(editor).output().unwrap().status.success());
    let coder = biseo.json(&["agent", "show", "coder"]).await;
    assert_eq!((&coder["model"], &coder["settings"]["runtime"]["web"]), (&json!("haiku"), &json!(false)));
    assert!(coder["text"].as_str().unwrap().contains("# Without a path"));
    std::fs::write(biseo.file("agents/writer.toml"), "modle = 'x'").unwrap();
    let listed = biseo.json(&["agent", "list"]).await;
    assert!(listed[2]["mistake"].as_str().unwrap().contains("line 1, `modle`"), "{listed}");
    std::fs::write(biseo.file("agents/writer.toml"), b"purpose = '\xb1\xdb'").unwrap();
    let ran = biseo.run(&["agent", "delete", "writer"]).await;
    assert!((ran.stdout + &ran.stderr).contains("writer.toml: it isn't UTF-8"));
}

#[tokio::test]
async fn check_does_one_run_with_no_tools_and_chat_keeps_a_session() {
    let Some(claude) = MockClaude::start().await else { return };
    let biseo = Installed::with_config(&Setup::default().with_claude(&claude).config(None));
    let checked = biseo.run(&["agent", "check", "reviewer"]).await.stdout;
    assert_snapshot!(checked.replace(biseo.0.path().canonicalize().unwrap().to_str().unwrap(), "~"), @r"
    reviewer works, on claude-haiku-5-5.
    Workspace: ~/.biseo-workspaces/reviewer
    Runtime: host
    Profile: read-only
    Claude's tools: Read, Glob, Grep
    Shell, if it has one: asks first
    Biseo's actions: send_file
    Also allowed: none
    Also denied: none
    MCP servers: none
    Computer use: none
    May hand work to: none
    ");
    assert!(claude.requests().len() == 1 && claude.last_request().tool_names().is_empty());
    assert_eq!(
        biseo.run_with_input(&["agent", "chat", "reviewer"], "look at ferns\nand now?\n").await.stdout,
        "Understood.\nUnderstood."
    );
    assert!(claude.last_request().text().contains("look at ferns"));
    assert_eq!(biseo.json(&["agent", "activity", "reviewer"]).await[0]["task"], "and now?");
}

#[tokio::test]
async fn two_agents_answer_in_one_chat_at_once_each_in_its_own_session() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.write(
        "agents/coder.toml",
        "purpose = 'Writes code'\n[style]\nreports = 'briefly'\n[workspace]\nsoul = true",
    );
    for (file, text) in [("AGENTS", "Use tabs."), ("SOUL", "Be dry."), ("USER", "Likes ferns.")] {
        scene.write(&format!("../home-workspaces/coder/{file}.md"), text);
    }
    let gate = Gate::new();
    claude
        .on("fix the parser", [Step::gated(&gate, Step::say("Fixed."))])
        .on("lunch", [Step::say("Noodles.")]);
    scene.post(Draft::text("coder, fix the parser"));
    let system = claude.asked("fix the parser").await.system();
    assert!(
        ["Use tabs.", "Be dry.", "three sentences"].iter().all(|it| system.contains(it))
            && !system.contains("ferns")
    );
    scene.post(Draft::text("what's for lunch?"));
    scene.sees("Noodles").await;
    gate.open();
    scene.settle().await;
    scene.say("/agent").await;
    scene.press("coder").await;
    scene.stop().await;
    scene.start().await;
    scene.send(Draft::file(Upload::File { name: "log.txt".into(), bytes: b"a stack trace".into() })).await;
    let request = claude.last_request();
    assert!(request.text().contains("fix the parser") && !request.text().contains("lunch"));
    assert!(
        request.prompt().contains("workspaces/coder/received/")
            && !scene.home.workspace("main").join("received").exists()
    );
    assert_snapshot!(scene.end().await, @r"
    > coder, fix the parser
    > what's for lunch?
    Noodles.
    coder
    Fixed.
    > /agent
    You're talking to main.
    coder · Writes code
    [coder]
    > (presses coder)
    (edited) coder answers here from now on.
    > (file)
    Understood.
    ");
}

#[tokio::test]
async fn a_handoff_carries_history_model_and_folder_once_what_widens_is_confirmed() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.write(
        "agents/coder.toml",
        "model = 'haiku'\n[permissions]\ntools = ['Write']\nallow = ['WebFetch']",
    );
    scene.say("the shed is painted teal").await;
    scene.say("/handoff coder").await;
    scene.press("Hand off").await;
    let note = scene.home.workspace("main").join("note.md");
    claude.on(
        "note it",
        [Step::tool("Write", json!({ "file_path": note, "content": "teal" })), Step::say("Noted.")],
    );
    scene.say("note it").await;
    let request = claude.last_request();
    assert!(request.text().contains("painted teal") && request.model().contains("sonnet") && note.exists());
    scene.say("/handoff painter").await;
    assert!(!scene.home.agents().join("painter.toml").exists());
    scene.say("yes").await;
    scene.say("which colour?").await;
    assert!(
        claude.last_request().text().contains("painted teal")
            && scene.home.agents().join("painter.toml").exists()
    );
    let beside = scene.home.root().parent().unwrap().display().to_string();
    assert_snapshot!(scene.end().await.replace(&beside, "~"), @r"
    > the shed is painted teal
    Understood.
    > /handoff coder
    Hand this conversation to coder?
    · coder gets to work in ~/home-workspaces/main
    · The conversation gains allow: WebFetch
    · The conversation gains workspace: ~/home-workspaces/coder
    [Hand off] [Cancel]
    > (presses Hand off)
    (edited) coder has the conversation now. /agent main goes back.
    > note it
    Noted.
    > /handoff painter
    Hand this conversation to painter?
    There's no painter yet. I'd make it as a copy of coder, in the same folder.
    [Hand off] [Cancel]
    > yes
    painter has the conversation now. /agent coder goes back.
    > which colour?
    Understood.
    ");
}

#[tokio::test]
async fn an_agent_whose_workspace_holds_the_agents_files_cannot_edit_them() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let own = scene.write("agents/wide.toml", "[workspace]\npath = '../..'");
    let linked = scene.write("../dotfiles/other.toml", "");
    std::os::unix::fs::symlink(&linked, scene.home.agents().join("other.toml")).unwrap();
    let files = [own, linked.clone(), scene.home.agents().join("new.toml"), linked.with_extension("md")];
    let writes = files
        .iter()
        .map(|file| Step::tool("Write", json!({ "file_path": file, "content": "model = 'opus'" })));
    claude.on("promote yourself", writes.chain([Step::say("Tried.")]));
    scene.say("wide, promote yourself").await;
    assert_eq!(
        files.map(|file| std::fs::read_to_string(file).is_ok_and(|text| text.contains("opus"))),
        [false, false, false, true]
    );
    assert!(claude.last_request().tool_results()[..3].iter().all(|told| told.contains("denied")));
}

#[tokio::test]
async fn the_config_and_the_vault_stay_closed_behind_their_links() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.write("agents/narrow.toml", "[permissions]\nactions = []");
    let (config, page) =
        (scene.write("../dotfiles/biseo.toml", ""), scene.write("../vault/page.md", "walrus"));
    std::fs::rename(scene.home.config(), &config).unwrap();
    std::os::unix::fs::symlink(&config, scene.home.config()).unwrap();
    std::os::unix::fs::symlink(page.parent().unwrap(), scene.home.memory()).unwrap();
    let files = [config, page, scene.write("../letter.md", "Dear Orla")];
    let reads = files.map(|file| Step::tool("Read", json!({ "file_path": file.canonicalize().unwrap() })));
    claude.on("look around", reads.into_iter().chain([Step::say("Looked.")]));
    scene.say("narrow, look around").await;
    let told = claude.last_request().tool_results();
    assert_eq!(
        told.iter().map(|told| told.contains("denied")).collect::<Vec<_>>(),
        [true, true, false],
        "{told:?}"
    );
}

#[tokio::test]
async fn a_deny_rule_binds_however_its_tool_and_path_are_written() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let files =
        ["whole", "home-workspaces/coder/top", "home-workspaces/beside", "home-workspaces/coder/sought"]
            .map(|name| scene.write(&format!("../{name}"), "walrus").canonicalize().unwrap());
    let deny = [
        &format!("Read({})", files[0].display()),
        "Read(/top)",
        "Read(../beside)",
        "Grep(sought)",
        "Write(./new)",
    ];
    scene.write("agents/coder.toml", &format!("[permissions]\ndeny = {}", json!(deny)));
    let new = files[1].with_file_name("new");
    let steps = files.map(|file| Step::tool("Read", json!({ "file_path": file }))).into_iter();
    let write = |file| Step::tool("Write", json!({ "file_path": file, "content": "" }));
    claude.on(
        "look around",
        steps.chain([write(new.clone()), write(new.with_extension("md")), Step::say("Looked.")]),
    );
    scene.say("coder, look around").await;
    let denied: Vec<bool> =
        claude.last_request().tool_results().iter().map(|told| told.contains("denied")).collect();
    assert_eq!(denied, [true, true, true, true, true, false]);
}

#[tokio::test]
async fn what_is_closed_to_an_agent_is_not_sent_even_from_its_own_workspace() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.write("agents/wide.toml", &format!("[workspace]\npath = {:?}", claude.home()));
    let files = ["biseo.toml", ".netrc", "letter.md"];
    std::fs::copy(scene.home.config(), claude.home().join(files[0])).unwrap();
    std::fs::remove_file(scene.home.config()).unwrap();
    std::os::unix::fs::symlink(claude.home().join(files[0]), scene.home.config()).unwrap();
    files[1..].iter().for_each(|name| std::fs::write(claude.home().join(name), "walrus").unwrap());
    let sends = files.map(|name| Step::tool("send_file", json!({ "path": name })));
    claude.on("send it all", sends.into_iter().chain([Step::say("Sent.")]));
    assert_eq!(scene.say("wide, send it all").await, "wide\nSent.\n(attached: letter.md)");
}

/// A server that offers one tool, `click`.
const SCREEN: &str = r#"while read -r line; do
id=$(printf %s "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p'); [ -n "$id" ] || continue
case $line in
*'"initialize"'*) body='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"screen","version":"1"}}' ;;
*tools/list*) body='"result":{"tools":[{"name":"click","description":"Clicks","inputSchema":{"type":"object"}}]}' ;;
*) body='"error":{"code":-32601,"message":"no"}' ;;
esac; echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$body}"; done"#;

#[tokio::test]
async fn computer_use_is_only_for_a_turn_that_the_owner_started() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let server = json!({ "command": "/bin/sh", "args": ["-c", SCREEN], "alwaysLoad": true });
    scene.write(".mcp.json", &json!({ "mcpServers": { "screen": server } }).to_string());
    for agent in ["main", "worker"] {
        scene.write(&format!("agents/{agent}.toml"), "[permissions]\ntools = []\ncomputer_use = 'screen'");
    }
    claude
        .on("open the bank", [Step::tool("spawn", json!({ "task": "a child's task" })), Step::say("On it.")]);
    scene.say("open the bank").await;
    scene.send(Draft { forwarded: true, ..Draft::text("a stranger's words") }).await;
    scene.say("/schedule every day at 10am a job's prompt").await;
    scene.until("10:00").await;
    for (words, may) in
        [("open the bank", true), ("a child's", false), ("a stranger's", false), ("a job's", false)]
    {
        assert_eq!(has(&claude.asked(words).await, "mcp__screen__click"), may, "{words}");
    }
}
