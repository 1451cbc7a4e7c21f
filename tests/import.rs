//! `biseo import`, run on made-up assistants in a fresh home.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use crate::support::binary::Installed;
use crate::support::claude::{MockClaude, Step};
use crate::support::scene::Setup;

const ENGLISH: &str = "language = 'en'";

/// `path` starts from the owner's home folder.
fn put(biseo: &Installed, path: &str, text: impl AsRef<[u8]>) -> PathBuf {
    let file = biseo.0.path().join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, text).unwrap();
    file
}

fn read(biseo: &Installed, path: &str) -> String {
    fs::read_to_string(biseo.file(path)).unwrap()
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|it| it.file_type().is_file());
    files
        .map(|it| (it.path().strip_prefix(folder).unwrap().to_owned(), fs::read(it.path()).unwrap()))
        .collect()
}

/// Without what changes from run to run.
fn steady(biseo: &Installed, text: &str) -> String {
    let home = biseo.0.path();
    let text = text
        .replace(home.canonicalize().unwrap().to_str().unwrap(), "~")
        .replace(home.to_str().unwrap(), "~");
    regex::Regex::new(r"(?m)-[0-9a-f]{4}\b").unwrap().replace_all(&text, "-HASH").into_owned()
}

async fn import(biseo: &Installed) -> Value {
    biseo.json(&["import", "aide", "--yes"]).await
}

fn hook(command: &str) -> Value {
    json!([{ "hooks": [{ "type": "command", "command": command }] }])
}

fn assistant(config: &str) -> Installed {
    let biseo = Installed::with_config(config);
    let settings = json!({
        "enabledPlugins": { "telegram@claude-plugins-official": true, "discord@claude-plugins-official": false, "lint@x": true },
        "hooks": {
            "UserPromptSubmit": hook("TOKEN=made-up-token sh .claude/hooks/mood.sh"),
            "Stop": hook("python3 \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/stop_enforcer.py"),
            "PreToolUse": hook("true"),
        },
    });
    let user = json!({
        "enabledPlugins": { "imessage@claude-plugins-official": true },
        "permissions": { "deny": ["Read(~/taxes/**)"] },
        "hooks": { "SessionStart": hook("date") },
    });
    let plist = |line: &str| {
        format!(
            "<plist><dict><key>ProgramArguments</key><array><string>{line}</string></array></dict></plist>"
        )
    };
    let home = biseo.0.path().display().to_string();
    let files: [(&str, &str); 22] = [
        ("aide/.claude/settings.json", &settings.to_string()),
        (".claude/settings.json", &user.to_string()),
        ("aide/.mcp.json", r#"{"mcpServers": {"notion": {"command": "notion"}}}"#),
        ("aide/.claude/hooks/mood.sh", "echo \"calm, in $(basename \"$CLAUDE_PROJECT_DIR\")\""),
        ("aide/.claude/commands/news.md", "Sum up $ARGUMENTS"),
        ("aide/.claude/commands/brief.md", "Write my brief"),
        ("aide/.claude/commands/two words.md", "?"),
        ("aide/.claude/skills/recipes/SKILL.md", "---\nname: recipes\n---\nCook"),
        (
            "aide/.claude/agents/scout.md",
            "---\nname: scout\ndescription: Use for: research.\\n<example>\ntools: Read, WebSearch, Bash(git log, git diff), mcp__notion__search\nmodel: haiku\nmaxTurns: 5\n---\nYou look things up.",
        ),
        (
            "aide/.claude/agents/calendar.md",
            "---\nname: calendar\ndescription: Keeps the diary\npermissionMode: acceptEdits\ndisallowedTools: [Bash]\n---\nYou keep time.",
        ),
        ("aide/.claude/agents/db.md", "---\nname: db\nhooks:\n  PreToolUse: []\n---\nOnly SELECT."),
        ("aide/.claude/agents/torn.md", "---\nname: torn\ntools: [Read\n---\nHalf."),
        ("aide/MEMORY.md", "# Index\n\n- [Boats](memory/wiki/boats.md)\n- I take my tea black\n"),
        (
            "aide/memory/wiki/boats.md",
            "The dinghy is moored at Tongyeong.\n\nThe harbour wifi password is kelp-4471x\n",
        ),
        ("aide/memory/.obsidian/app.json", "{}"),
        ("Library/LaunchAgents/aide.brief.plist", &plist("cd ~/aide &amp;&amp; claude -p /brief")),
        ("Library/LaunchAgents/other.plist", &plist(&format!("{home}/aide-two/run"))),
        ("bin/evening", "#!/bin/sh\ncd \"$HOME/aide\"\n"),
        (".config/systemd/user/evening.service", "[Service]\nExecStart=%h/bin/evening\n"),
        (".config/systemd/user/evening.timer", "[Timer]\nOnCalendar=22:00\n"),
        (".config/systemd/user/other.service", "[Service]\nExecStart=/bin/true\n"),
        ("elsewhere/private.md", "---\nname: private\n---\nNot the assistant's."),
    ];
    files.iter().for_each(|(path, text)| drop(put(&biseo, path, text)));
    put(&biseo, "aide/memory/old.md", b"\xbf\xc0\xb4\xc3");
    File::create(put(&biseo, "aide/memory/log.md", "")).unwrap().set_len(5 << 20).unwrap();
    for (link, to) in [
        ("memory/away", "../../elsewhere"),
        (".claude/agents/private.md", "../../../elsewhere/private.md"),
        ("memory/gone.md", "nothing"),
    ] {
        symlink(to, biseo.0.path().join("aide").join(link)).unwrap();
    }
    biseo
}

#[tokio::test]
async fn without_a_terminal_or_a_yes_it_only_shows_the_plan() {
    let biseo = assistant(ENGLISH);
    let before = contents(biseo.0.path());
    let plan = biseo.run_with_input(&["import", "aide"], "y\n").await;
    assert_eq!(biseo.json(&["import", "aide/.claude"]).await["applied"], false);
    assert_eq!((plan.code, contents(biseo.0.path())), (Some(0), before));
    assert_snapshot!(steady(&biseo, &plan.stdout), @r"
    Project aide, in ~/aide: a new route. Its runs may write in that folder without asking.
      Commands: /news /recipes

    Agents
      aide-calendar: standard, with all of Claude Code's tools
        The name calendar is taken.
      scout: careful, with Read, WebSearch
        Left out: Bash(git log, git diff), mcp__notion__search, maxTurns

    Memory
      `MEMORY.md`: 2 entries added
      Files: 1 copied, 0 merged into a page that is there, 0 already here
      Masked as a password or key, in the copy of: wiki/boats.md

    Hooks
      PreToolUse: true
        It keeps running in this project and its agents, but not in the main chat.
      Stop: stop_enforcer.py
        It keeps running in this project and its agents, but not in the main chat.
        Going by its name, biseo's own stop enforcer does this job. If so, take it out of ~/aide/.claude/settings.json.
        To run it in the main chat too: --hook stop-enforcer-HASH
      UserPromptSubmit: mood.sh
        It keeps running in this project and its agents, but not in the main chat.
        To run it in the main chat too: --hook mood-HASH
      SessionStart: date
        It doesn't run in biseo's Claude Code sessions.

    Skipped
      /brief: biseo has a command of this name. Say “ask aide to /brief”.
      /two words: the name isn't one short word of letters, digits and hyphens. Rename it.
      notion: this MCP server stays off until you name it in the route's `mcp_servers`.
      .claude/agents/private.md: it is a link that leads out of the folder.
      .claude/agents/db.md: it is kept in bounds by hooks or a worktree of its own, so it stays a sub-agent of the project.
      .claude/agents/torn.md: its front matter is missing or can't be read.
      memory/gone.md: it can't be read.
      memory/.obsidian: it is hidden.
      memory/away: it is a link that leads out of the folder.
      memory/log.md: it is too large.
      memory/old.md: it isn't UTF-8. Save it as UTF-8.

    Turn these off before biseo starts
      The job aide.brief.plist points at this folder. While it is on, you may get a second brief.
        launchctl bootout gui/$(id -u) ~/Library/LaunchAgents/aide.brief.plist; mv ~/Library/LaunchAgents/aide.brief.plist ~/Library/LaunchAgents/aide.brief.plist.off
      The job evening.service points at this folder. While it is on, you may get a second brief.
        systemctl --user disable --now evening.timer evening.service
      The plugin telegram@claude-plugins-official is enabled. It would compete with biseo for your messages.
        cd ~/aide && claude plugin disable telegram@claude-plugins-official --scope project
      The plugin imessage@claude-plugins-official is enabled. It would compete with biseo for your messages.
        claude plugin disable imessage@claude-plugins-official --scope user

    This is a plan, and nothing was changed. To carry it out, add `--yes`.
    ");
}

#[tokio::test]
async fn the_plan_is_in_the_owners_language() {
    let biseo = assistant("language = 'ko'");
    assert_snapshot!(steady(&biseo, &biseo.run(&["import", "aide", "--yes"]).await.stdout), @r"
    aide 프로젝트(~/aide): 경로를 새로 만들어요. 이 프로젝트의 작업은 그 폴더 안에서는 묻지 않고 파일을 써요.
      명령: /news /recipes

    에이전트
      aide-calendar: standard, Claude Code의 모든 도구
        calendar 이름은 이미 쓰고 있어요.
      scout: careful, Read, WebSearch
        빠지는 것: Bash(git log, git diff), mcp__notion__search, maxTurns

    기억
      `MEMORY.md`: 2개 항목 추가
      파일: 복사 1개, 있던 문서에 합침 0개, 이미 있음 0개
      비밀번호나 키로 보이는 부분을 사본에서 가린 파일: wiki/boats.md

    훅
      PreToolUse: true
        이 프로젝트와 그 에이전트에서는 계속 실행되고, 기본 대화에서는 실행되지 않아요.
      Stop: stop_enforcer.py
        이 프로젝트와 그 에이전트에서는 계속 실행되고, 기본 대화에서는 실행되지 않아요.
        이름으로 보아 biseo의 답장 보장 기능이 같은 일을 해요. 맞다면 ~/aide/.claude/settings.json에서 빼 주세요.
        기본 대화에서도 실행하려면: --hook stop-enforcer-HASH
      UserPromptSubmit: mood.sh
        이 프로젝트와 그 에이전트에서는 계속 실행되고, 기본 대화에서는 실행되지 않아요.
        기본 대화에서도 실행하려면: --hook mood-HASH
      SessionStart: date
        biseo가 띄우는 Claude Code에서는 실행되지 않아요.

    건너뛴 것
      /brief: biseo에 같은 이름의 명령이 있어요. “aide한테 /brief 시켜줘”라고 하시면 돼요.
      /two words: 이름은 글자, 숫자, 하이픈으로 된 짧은 한 단어여야 해요. 이름을 바꿔 주세요.
      notion: 이 MCP 서버는 경로의 `mcp_servers`에 적어야 켜져요.
      .claude/agents/private.md: 폴더 밖을 가리키는 링크예요.
      .claude/agents/db.md: 자체 훅이나 워크트리로 제한되는 에이전트라서 프로젝트의 하위 에이전트로만 남겨요.
      .claude/agents/torn.md: 머리말(front matter)이 없거나 읽을 수 없어요.
      memory/gone.md: 읽을 수 없어요.
      memory/.obsidian: 숨김 항목이에요.
      memory/away: 폴더 밖을 가리키는 링크예요.
      memory/log.md: 너무 커요.
      memory/old.md: UTF-8이 아니에요. UTF-8로 저장해 주세요.

    biseo를 시작하기 전에 꺼 주세요
      aide.brief.plist 작업이 이 폴더를 가리켜요. 켜져 있으면 브리핑이 두 번 올 수 있어요.
        launchctl bootout gui/$(id -u) ~/Library/LaunchAgents/aide.brief.plist; mv ~/Library/LaunchAgents/aide.brief.plist ~/Library/LaunchAgents/aide.brief.plist.off
      evening.service 작업이 이 폴더를 가리켜요. 켜져 있으면 브리핑이 두 번 올 수 있어요.
        systemctl --user disable --now evening.timer evening.service
      telegram@claude-plugins-official 플러그인이 켜져 있어요. biseo가 받을 메시지를 가로챌 수 있어요.
        cd ~/aide && claude plugin disable telegram@claude-plugins-official --scope project
      imessage@claude-plugins-official 플러그인이 켜져 있어요. biseo가 받을 메시지를 가로챌 수 있어요.
        claude plugin disable imessage@claude-plugins-official --scope user

    가져왔어요. ~/aide 폴더는 그대로예요. 채팅에서 “aide한테 … 시켜줘”라고 해 보세요.
    ");
}

#[tokio::test]
async fn it_does_what_it_planned_once_and_leaves_the_source_alone() {
    let biseo = assistant(ENGLISH);
    let (source, mut plan) = (contents(&biseo.0.path().join("aide")), biseo.json(&["import", "aide"]).await);
    plan["applied"] = true.into();
    assert_eq!(import(&biseo).await, plan);
    let edited = read(&biseo, "agents/scout.toml").replace("haiku", "opus");
    put(&biseo, ".biseo/agents/scout.toml", edited);
    put(&biseo, ".biseo/memory/MEMORY.md", read(&biseo, "memory/MEMORY.md").replace("black", "green"));
    let once = contents(&biseo.file(""));
    import(&biseo).await;
    assert_eq!(contents(&biseo.file("")), once);
    assert_eq!(contents(&biseo.0.path().join("aide")), source);

    for (text, target) in
        [("/news today", "aide"), ("ask scout to find a tent", "scout"), ("ask aide to /brief", "aide")]
    {
        assert_eq!(biseo.json(&["route", text]).await["targets"], json!([target]), "{text}");
    }
    assert_eq!(biseo.run(&["route", "--check"]).await.code, Some(0));
    assert_eq!(biseo.json(&["recall", "dinghy"]).await[0]["path"], "wiki/boats.md");
    assert!(!read(&biseo, "memory/wiki/boats.md").contains("kelp"));
    assert!(read(&biseo, "memory/MEMORY.md").contains("[Boats](wiki/boats.md)"));
    assert_snapshot!(steady(&biseo, &read(&biseo, "agents/aide-calendar.toml")), @r#"
    purpose = "Keeps the diary"
    model = "sonnet"
    instructions = """
    You keep time.
    """

    [style]

    [workspace]
    path = "~/aide"
    soul = false
    identity = false
    user = false

    [routing]

    [runtime]
    engine = "host"
    image = "biseo-agent"
    network = true
    shell = true
    web = true
    options = []

    [permissions]
    profile = "standard"
    actions = []
    allow = []
    deny = ["Bash", "Read(~/taxes/**)", "Agent"]
    sandbox = false
    mcp_servers = []
    spawn = []
    "#);
}

#[tokio::test]
async fn a_hook_runs_only_once_it_is_chosen() {
    let biseo = assistant(ENGLISH);
    let report = import(&biseo).await;
    assert!(!report.to_string().contains("made-up-token"));
    assert_eq!(biseo.json(&["hook", "test", "hello"]).await["hooks"], json!([]));
    let mood = report["hooks"].as_array().unwrap().iter().find(|hook| hook["what"] == "mood.sh").unwrap();
    biseo.json(&["import", "aide", "--yes", "--hook", mood["offer"]["name"].as_str().unwrap()]).await;
    import(&biseo).await;
    assert_eq!(biseo.json(&["hook", "test", "hello"]).await["context"], json!(["calm, in aide"]));
    assert_eq!(contents(&biseo.file("hooks")).len(), 2);
}

#[tokio::test]
async fn at_a_terminal_it_asks_about_the_plan_and_then_each_hook() {
    for (typed, hooks) in [("\n", vec![]), ("y\nn\n", vec!["off", "off"]), ("y\ny\n", vec!["sh", "off"])] {
        let (biseo, terminal) = (assistant(ENGLISH), nix::pty::openpty(None, None).unwrap());
        let (mut keyboard, mut command) = (File::from(terminal.master), biseo.command(&["import", "aide"]));
        keyboard.write_all(typed.as_bytes()).unwrap();
        let screen = || terminal.slave.try_clone().unwrap();
        let mut child = command.stdin(screen()).stdout(screen()).stderr(screen()).spawn().unwrap();
        // The terminal holds little, so what is printed has to be read.
        std::thread::spawn(move || keyboard.read_to_end(&mut Vec::new()));
        assert!(crate::support::eventually("biseo to exit", || child.try_wait().unwrap()).await.success());
        let files = contents(&biseo.file("hooks"));
        assert_eq!(
            files.keys().map(|file| file.extension().unwrap().to_str().unwrap()).collect::<Vec<_>>(),
            hooks
        );
        assert_eq!(biseo.file("registry.yaml").exists(), !hooks.is_empty());
    }
}

#[tokio::test]
async fn memory_is_merged_into_what_is_there_within_the_budget() {
    let biseo = Installed::with_config(ENGLISH);
    biseo.run(&["ask", "/remember I park on level 3"]).await;
    let (index, person) = (read(&biseo, "memory/MEMORY.md"), "# Orla\r\n\r\n- Likes mornings\r\n");
    put(&biseo, ".biseo/memory/wiki/people/Orla.md", person);
    put(&biseo, ".biseo/memory/map.png", "ours");
    put(&biseo, "aide/memory/map.png", "theirs");
    put(&biseo, "aide/memory/chart.png", "theirs");
    let theirs = "# Orla\n\n- Likes mornings\n- Rows\n\n## Her son\n\n- Likes mornings\n";
    put(&biseo, "aide/memory/wiki/people/orla.md", theirs);
    let lines: String = (0..400).map(|n| format!("- Fact number{n} {}\n", "long ".repeat(12))).collect();
    put(&biseo, "aide/memory/MEMORY.md", lines);
    let dashed = biseo
        .0
        .path()
        .canonicalize()
        .unwrap()
        .join("aide")
        .to_str()
        .unwrap()
        .replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    put(&biseo, &format!(".claude/projects/{dashed}/memory/style.md"), "Answers stay terse");
    assert_eq!(import(&biseo).await["skipped"], json!([{ "what": "memory/map.png", "why": "different" }]));

    put(&biseo, "aide/memory/wiki/people/orla.md", format!("{theirs}- Plays chess\n"));
    fs::remove_file(biseo.file("memory/.imported")).unwrap();
    import(&biseo).await;
    let (merged, earlier) = (read(&biseo, "memory/MEMORY.md"), read(&biseo, "memory/wiki/earlier.md"));
    assert!(
        merged.starts_with(&index) && merged.len() < 13 << 10 && merged.contains("[[wiki/earlier|"),
        "{merged}"
    );
    assert_eq!((merged + &earlier).matches("- Fact number").count(), 400);
    assert_eq!(biseo.json(&["recall", "number399"]).await[0]["path"], "wiki/earlier.md");
    assert_eq!(biseo.json(&["recall", "terse"]).await[0]["path"], "style.md");
    assert_eq!([read(&biseo, "memory/map.png"), read(&biseo, "memory/chart.png")], ["ours", "theirs"]);
    let page = read(&biseo, "memory/wiki/people/Orla.md");
    assert_snapshot!(page.strip_prefix(person).unwrap().replace("\r\n", "\n").trim(), @r"
    - Rows

    ## Her son

    - Likes mornings

    - Plays chess
    ");
}

#[tokio::test]
async fn files_as_people_save_them_read_like_clean_ones() {
    let mut homes = Vec::new();
    for tools in ["Read, Grep", "[Read, \"Grep\"]", "\n  - Read\n  - Grep"] {
        let (biseo, is_clean) = (Installed::with_config(ENGLISH), homes.is_empty());
        let agent = format!("---\ndescription: 할 일: 조사\ntools: {tools}\n---\n찾아 줘.\n둘째 줄\n");
        let settings = json!({ "permissions": { "defaultMode": "plan" } }).to_string();
        for (path, text) in [
            (".claude/agents/조사원.md", &*agent),
            (".claude/commands/뉴스.md", "요약"),
            (".claude/settings.json", &settings),
            ("MEMORY.md", "- 차는 녹차\n"),
            ("memory/여행.md", "# 속초\n\n바다가 좋았다\n"),
        ] {
            let saved = |text: &str| {
                if is_clean { text.to_owned() } else { text.nfd().collect::<String>().replace('\n', "\r\n") }
            };
            put(
                &biseo,
                &saved(&format!("aide/{path}")),
                format!("{}{}", if is_clean { "" } else { "\u{feff}" }, saved(text)),
            );
        }
        let agent = &import(&biseo).await["agents"][0];
        assert_eq!(
            json!([agent["name"], agent["tools"], agent["profile"]]),
            json!(["조사원", ["Read", "Grep"], "read-only"])
        );
        let files = contents(&biseo.file("")).into_iter();
        homes.push(
            files
                .map(|(path, bytes)| (path, steady(&biseo, &String::from_utf8(bytes).unwrap())))
                .collect::<Vec<_>>(),
        );
    }
    assert_eq!([&homes[1], &homes[2]], [&homes[0]; 2]);
}

#[tokio::test]
async fn a_wrong_folder_or_hook_is_refused_and_nothing_changes() {
    let biseo = assistant(ENGLISH);
    let (before, mut said) = (contents(biseo.0.path()), Vec::new());
    for words in ["nowhere", "bin", ".claude", "aide --hook mood"] {
        let ran =
            biseo.run(&["import", "--yes"].into_iter().chain(words.split(' ')).collect::<Vec<_>>()).await;
        assert_eq!(ran.code, Some(1));
        said.push(steady(&biseo, &ran.stderr));
    }
    assert_eq!(contents(biseo.0.path()), before);
    assert_snapshot!(said.join("\n"), @r"
    biseo: there is no folder nowhere
    biseo: ~/bin has no `.claude`, `CLAUDE.md`, `MEMORY.md` or `memory`. Name the folder that your assistant runs in
    biseo: ~ holds your home folder or biseo's, which is too much for a project. Copy the assistant's files into a folder of their own, and import that
    biseo: no hook is offered as mood. The plan lists the names
    ");
}

#[tokio::test]
async fn a_memory_folder_inside_the_source_is_not_written_to() {
    let biseo = assistant("[memory]\npath = '~/aide/memory'");
    let before = contents(&biseo.0.path().join("aide"));
    assert_eq!(import(&biseo).await["memory"], json!([]));
    assert_eq!(contents(&biseo.0.path().join("aide")), before);
}

#[tokio::test]
async fn an_imported_agent_asks_where_it_did_before_and_the_folders_hooks_still_run() {
    let Some(claude) = MockClaude::start().await else { return };
    let biseo = Installed::with_config(&Setup::default().with_claude(&claude).config(None));
    let outside = put(&biseo, "elsewhere/note.txt", "a private note");
    let settings = json!({ "hooks": { "UserPromptSubmit": hook("echo the-old-hook-ran") } });
    put(&biseo, "aide/.claude/settings.json", settings.to_string());
    for (name, mode, is_free) in [("scribe", "default", false), ("editor", "acceptEdits", true)] {
        let text = format!(
            "---\nname: {name}\ntools: Read, Write\npermissionMode: {mode}\n---\nYou are the {name}."
        );
        put(&biseo, &format!("aide/.claude/agents/{name}.md"), text);
        import(&biseo).await;
        let page = biseo.0.path().canonicalize().unwrap().join(format!("aide/{name}.txt"));
        let write = Step::tool("Write", json!({ "file_path": page, "content": "x" }));
        claude.on(
            "get going",
            [write, Step::tool("Read", json!({ "file_path": outside })), Step::say("Over.")],
        );
        let ran = biseo.run(&["agent", "chat", name, "get going"]).await;
        let request = claude.last_request();
        assert_eq!(page.exists(), is_free, "{ran:?}");
        assert!(is_free || !request.text().contains("a private note"));
        assert!(
            request.system().contains(&format!("You are the {name}."))
                && request.text().contains("the-old-hook-ran")
        );
        assert_eq!(request.tool_names(), ["Read", "Write", "mcp__biseo__ask", "mcp__biseo__send_file"]);
    }
}
