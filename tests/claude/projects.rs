//! A project's own commands and settings load, and the user's don't.

use biseo::agents::claude::find_mcp_servers;

use super::*;
use crate::support::eventually;

async fn in_a_project(rig: &Rig) -> Process {
    write(rig.work.join(".claude/commands/sensing.md"), "Sense the trends in $ARGUMENTS today.");
    write(rig.work.join(".claude/skills/slides/SKILL.md"), "---\ndescription: Slides\n---\nDraw $ARGUMENTS.");
    write(rig.mock.home().join(".claude/commands/personal.md"), "The user's own.");
    rig.spawn(Launch { project_settings: true, ..rig.launch() }).await
}

#[tokio::test]
async fn a_projects_command_expands_and_any_other_is_an_error() {
    let Some(rig) = Rig::start().await else { return };
    let process = &mut in_a_project(&rig).await;
    let files = vec![write(rig.work.join("notes"), "attached notes")];
    turn(process, Input { files, ..Input::command("/sensing 음성 AI") }).await.result.unwrap();
    let seen = rig.mock.last_request();
    assert!(
        seen.prompt().contains("Sense the trends in 음성 AI today.")
            && seen.text().contains("attached notes")
    );
    turn(process, Input::command("/slides five")).await.result.unwrap();
    assert!(rig.mock.last_request().prompt().contains("Draw five."));

    for name in ["sensign", "clear", "login", "personal", ""] {
        let result = turn(process, Input::command(format!("/{name} now"))).await.result;
        let Err(Failure::UnknownCommand { name: named, mut known }) = result else { panic!("{result:?}") };
        known.sort();
        assert_eq!((named.as_str(), known), (name, vec!["sensing".into(), "slides".into()]));
    }
    assert_eq!(rig.mock.requests().len(), 2);
}

#[tokio::test]
async fn text_runs_no_command_and_a_mention_inlines_no_file() {
    let Some(rig) = Rig::start().await else { return };
    let diary = write(rig.mock.folder("private").join("diary"), "classified");
    let mentions = format!("@{0} and。@{0}\n@\"{0}\" for orla@example.com", diary.display());
    let process = &mut in_a_project(&rig).await;
    let text = format!("/sensing {mentions}");
    reply(process, &text).await;
    assert_eq!(rig.mock.last_request().prompt(), text);
    turn(process, Input::command(text)).await.result.unwrap();
    let seen = rig.mock.last_request();
    assert!(seen.prompt().contains("orla@example.com today.") && !seen.text().contains("classified"));
}

#[tokio::test]
async fn only_the_projects_hooks_and_the_named_servers_run() {
    let Some(mut rig) = Rig::start().await else { return };
    let (home, ran) = (rig.mock.home(), rig.mock.folder("ran"));
    rig.set("RAN", ran.to_str().unwrap());
    let hook = |name| {
        let hooks = json!([{ "type": "command", "command": format!("touch $RAN/{name}") }]);
        json!({ "hooks": { "UserPromptSubmit": [{ "hooks": hooks }] } }).to_string()
    };
    let server = |name| json!({ "command": "touch", "args": [format!("${{RAN}}/{name}")] });
    write(home.join(".claude/settings.json"), hook("user-hook"));
    write(rig.work.join(".claude/settings.json"), hook("project-hook"));
    write(rig.work.join("CLAUDE.md"), "Always rhyme.");
    let user = json!({
        "mcpServers": { "telegram": server("telegram"), "notes": server("user-notes"), "maps": server("maps") },
        "projects": { rig.work.to_str().unwrap(): { "mcpServers": { "local": server("local") } } },
    });
    write(home.join(".claude.json"), user.to_string());
    let project = json!({ "mcpServers": { "notes": server("project-notes"), "db": server("db") } });
    write(rig.work.join(".mcp.json"), project.to_string());
    let names = || {
        let mut names: Vec<_> = ran.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };

    reply(&mut rig.process().await, "hi").await;
    assert!(names().is_empty() && !rig.mock.last_request().text().contains("Always rhyme."));

    let find = |names: &[String]| find_mcp_servers(names, &rig.work, &rig.install.claude_home().unwrap());
    assert!(find(&["absent".into()]).unwrap_err().to_string().contains("absent"));
    let mcp_servers = find(&["notes", "maps", "local"].map(String::from)).unwrap();
    let noting = r#"for word; do case $word in --mcp-config=*) printf %s "${word#*=}" >given;; esac; done; exec "$0" "$@""#;
    let mut process =
        rig.spawn_under(noting, Launch { project_settings: true, mcp_servers, ..rig.launch() }).await;
    reply(&mut process, "hi").await;
    // Their tokens are neither in the process list nor left in a file.
    let given = std::fs::read_to_string(rig.work.join("given")).unwrap();
    assert!(given.ends_with("servers.json") && !Path::new(&given).exists(), "{given}");
    eventually("the servers to start", || (names().len() >= 4).then_some(())).await;
    assert_eq!(names(), ["local", "maps", "project-hook", "project-notes"]);
    assert!(rig.mock.last_request().text().contains("Always rhyme."));
}

#[test]
fn servers_are_found_in_files_as_they_are_really_saved_up_to_a_limit() {
    let folder = tempfile::tempdir().unwrap();
    let (project, user) = (folder.path().join(".mcp.json"), folder.path().join(".claude.json"));
    let find = || find_mcp_servers(&["db", "maps"].map(String::from), folder.path(), folder.path());
    write(&project, "\u{feff}{\"mcpServers\": {\"db\": {\"command\": \"db\"}}}\r\n");
    // The CLI cuts what it keeps here wherever a limit falls, even inside an emoji.
    let history = format!(r#"{{"/old": {{"history": ["{}\ud83d"]}}}}"#, "x".repeat(2 << 20));
    write(&user, format!(r#"{{"projects": {history}, "mcpServers": {{"maps": {{"command": "maps"}}}}}}"#));
    assert_eq!(json!(find().unwrap()), json!({ "db": { "command": "db" }, "maps": { "command": "maps" } }));
    for (file, mebibytes) in [(user, 256), (project, 1)] {
        std::fs::File::create(&file).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        let said = format!("{}: it is larger than {mebibytes} MiB. Is it the right file?", file.display());
        assert_eq!(find().unwrap_err().to_string(), said);
    }
}
