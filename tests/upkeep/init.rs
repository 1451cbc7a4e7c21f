use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use biseo::chat::Platform;
use biseo::clock::Clock;
use insta::assert_snapshot;

use super::{reply, told};
use crate::support::binary::Installed;
use crate::support::claude::MockClaude;
use crate::support::eventually;
use crate::support::feeds::FakeFeeds;
use crate::support::phone::{Draft, Phone};
use crate::support::scene::{NOWHERE, fake};
use crate::support::supervisor::Supervisor;

/// Nothing but where the far sides are.
fn addresses(phone: &dyn Phone, feeds: &FakeFeeds) -> String {
    let (section, url) = (phone.platform().to_string().to_lowercase(), phone.api_url());
    format!(
        "# Mine.\n[voice]\nhub_url = '{NOWHERE}'\n[{section}]\napi_url = '{url}'\n{}",
        feeds.config_with("", "")
    )
}

#[tokio::test]
async fn from_flags_it_pairs_installs_the_service_and_sends_a_first_brief() {
    let mut said = Vec::new();
    for (platform, language, kind) in
        [(Platform::Telegram, "en", "systemd"), (Platform::Discord, "ko", "launchd")]
    {
        let (phone, feeds) = (fake(platform, Clock::System).await, FakeFeeds::start().await);
        let mut biseo = Installed::with_config(&addresses(&*phone, &feeds));
        let _supervisor = Supervisor::over(&mut biseo, kind);
        let (home, today) =
            (biseo.0.path().to_str().unwrap().to_owned(), chrono::Utc::now().format("%Y%m%d"));
        let event = format!("UID:1\nSUMMARY:Swim\nDTSTART;VALUE=DATE:{today}\nRRULE:FREQ=DAILY");
        fs::write(
            biseo.file("../my.ics"),
            format!("BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n"),
        )
        .unwrap();
        let token = format!("--{}-token={} ", platform.to_string().to_lowercase(), phone.token());
        let flags =
            ["init", &token, "--language", language, "--place", "광명", "--calendar", "my.ics", "--service"];

        let mut init = biseo.spawn(&flags, &[]);
        let line = init.logged(if language == "en" { "this code" } else { "이 코드" }).await;
        let code = line.split(' ').find(|word| word.len() == 6 && word.parse::<u32>().is_ok()).unwrap();
        eventually("the bot", || phone.listening().then_some(())).await;
        phone.send(Draft::text(code));
        assert_eq!(init.exited().await, Some(0), "{}", init.log());
        assert!(told(&*phone, "Swim").await.contains("17°"));
        reply(&*phone, "/task order toner", "order toner").await;
        let lines = init.log().replace(code, "CODE").replace(&home, "~");
        said.extend(lines.lines().map(|line| line.split(NOWHERE).next().unwrap().trim_end().to_owned()));

        // Again, beside the running service: nothing is doubled, and a change is taken up.
        let saved = fs::read_to_string(biseo.file("config.toml")).unwrap();
        let again =
            biseo.run(&["init", "--calendar", "'my.ics' ", "--no-model", "--timezone", "seoul"]).await;
        assert_eq!(again.code, Some(0), "{again:?}");
        assert_eq!(
            fs::read_to_string(biseo.file("config.toml")).unwrap(),
            saved.replace("UTC", "Asia/Seoul")
        );
        reply(&*phone, "/status", "Asia/Seoul").await;
        assert!(saved.contains("# Mine.") && !init.log().contains(&phone.token()));
        assert_eq!(biseo.file("config.toml").metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(phone.violations(), [""; 0]);
    }
    assert_snapshot!(said.join("\n"), @r"
    ! I found no Claude Code. Voice, tasks, memory and routines work without it; once it is installed, run this again.
    ✓ Telegram knows the bot as @biseo_test_bot: https://t.me/biseo_test_bot
    Send the bot this code in a direct message on Telegram: CODE   (waiting up to 15 minutes; Ctrl-C keeps your answers)
    ✓ Paired on Telegram. The bot listens to you alone.
    ✓ Weather for 광명시
    ✓ Calendars: read, with 7 events in the next 7 days
    ! The speech model wasn't fetched:
    ✓ The service is installed and running (~/.config/systemd/user/biseo.service).

    ✓ I've sent you a first brief on Telegram.
    All set, and biseo is running. Send it a voice note. If anything goes wrong, run `biseo doctor`.
    ! Claude Code를 못 찾았어요. 없어도 음성, 할 일, 기억, 루틴은 다 돼요. 설치한 뒤 다시 실행하면 연결해요.
    ✓ Discord 봇 Biseo. 같은 서버에 있어야 메시지를 보낼 수 있으니 서버 하나에 초대해 주세요:
    https://discord.com/oauth2/authorize?client_id=9002&scope=bot+applications.commands&permissions=274878008384
    Discord에서 봇에게 개인 메시지로 이 코드를 보내 주세요: CODE   (15분까지 기다려요. Ctrl-C로 멈춰도 답은 남아요)
    ✓ Discord에 연결됐어요. 이제 이 계정의 말만 들어요.
    ✓ 날씨: 광명시
    ✓ 캘린더: 읽었어요. 앞으로 7일간 일정 7개
    ! 음성 모델을 받지 못했어요:
    ✓ 서비스를 설치하고 켰어요 (~/Library/LaunchAgents/local.biseo.plist).
    재시동한 뒤에는 로그인해야 켜져요. 시스템 설정의 사용자 및 그룹에서 자동 로그인을 켜 주세요.

    ✓ Discord에 첫 브리핑을 보냈어요.
    다 됐어요. biseo가 실행 중이니 음성을 하나 보내 보세요. 문제가 생기면 `biseo doctor`를 실행하세요.
    ");
}

#[tokio::test]
async fn an_answer_that_does_not_work_is_refused_and_not_saved() {
    let (phone, feeds) = (fake(Platform::Telegram, Clock::System).await, FakeFeeds::start().await);
    let biseo = Installed::with_config(&addresses(&*phone, &feeds));
    let mut said = Vec::new();
    for flag in [
        "--telegram-token=1:wrong",
        "--timezone=Seol",
        "--place=Nowhereville",
        "--calendar=no.ics",
        "--claude=/no/claude",
        "--claude=.biseo/config.toml",
    ] {
        let ran = biseo.run(&["init", "--no-model", flag]).await;
        let saved = fs::read_to_string(biseo.file("config.toml")).unwrap();
        assert!(ran.code != Some(0) && !saved.contains(flag.split_once('=').unwrap().1), "{ran:?}");
        said.push(ran.stderr.replace(biseo.0.path().to_str().unwrap(), "~"));
    }
    assert_snapshot!(said.join("\n"), @r#"
    biseo: Telegram: the bot token was refused. Copy it again from BotFather, and give it to `biseo init`.
    biseo: there is no such time zone. Use a name such as "Asia/Seoul"
    biseo: I can't find “Nowhereville”. Try the nearest city.
    biseo: It's out of reach (can't read the file: No such file or directory (os error 2)).
    biseo: there is no program at /no/claude
    biseo: there is no program at .biseo/config.toml
    "#);
}

#[tokio::test]
async fn at_a_terminal_no_is_no_on_a_korean_keyboard_and_an_edit_made_meanwhile_stays() {
    let (phone, feeds) = (fake(Platform::Telegram, Clock::System).await, FakeFeeds::start().await);
    let mut biseo = Installed::with_config(&addresses(&*phone, &feeds));
    let _supervisor = Supervisor::over(&mut biseo, "systemd");
    let (terminal, token) = (nix::pty::openpty(None, None).unwrap(), phone.token());
    let (mut keyboard, end) = (File::from(terminal.master), || terminal.slave.try_clone().unwrap());
    let mut init = biseo.command(&["init", "--no-claude", "--no-pair", "--telegram-token", &token]);
    let mut init = init.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
    let screen = Arc::new(Mutex::new(Vec::new()));
    let (shown, printed) = (std::io::BufReader::new(keyboard.try_clone().unwrap()), Arc::clone(&screen));
    std::thread::spawn(move || {
        shown.bytes().map_while(Result::ok).for_each(|byte| printed.lock().unwrap().push(byte))
    });
    let shows = |words: &str| String::from_utf8_lossy(&screen.lock().unwrap()).contains(words).then_some(());

    eventually("the first question", || shows("Language")).await;
    File::options()
        .append(true)
        .open(biseo.file("config.toml"))
        .unwrap()
        .write_all(b"\n# Meanwhile.\n")
        .unwrap();
    for (question, answer) in [
        ("Language", "en\n"),
        ("Time zone", "\n"),
        ("Your town", "\n"),
        ("Calendar address", "\n"),
        ("speech model now", "ㅜ\n"),
        ("Keep biseo running", "later\n아니요\n"),
    ] {
        eventually(question, || shows(question)).await;
        keyboard.write_all(answer.as_bytes()).unwrap();
    }
    assert!(eventually("biseo to exit", || init.try_wait().unwrap()).await.success());
    eventually("the last line", || shows("isn't running yet")).await;
    assert!(shows("The first voice note will fetch it").is_some());
    assert!(fs::read_to_string(biseo.file("config.toml")).unwrap().contains("# Meanwhile."));
}

#[tokio::test]
async fn what_is_set_stays_and_a_mistake_in_it_is_named() {
    let calendar = "[[calendars]]\nname = 'Calendar 2'\nics = 'my.ics'";
    let biseo =
        Installed::with_config(&format!("language = 'en'\n[claude]\ncommand = 'wrapper'\n{calendar}"));
    fs::write(biseo.file("my.ics"), "BEGIN:VCALENDAR\nEND:VCALENDAR\n").unwrap();
    fs::create_dir_all(biseo.file("../.local/bin")).unwrap();
    for program in ["claude", "wrapper"].map(|name| biseo.file("../.local/bin").join(name)) {
        fs::write(&program, "#!/bin/sh\nexit 1\n").unwrap();
        fs::set_permissions(program, fs::Permissions::from_mode(0o700)).unwrap();
    }
    let ran = biseo.run(&["init", "--no-model", "--calendar", ".biseo/my.ics"]).await;
    let saved = fs::read_to_string(biseo.file("config.toml")).unwrap();
    assert!(saved.contains(".local/bin/wrapper") && saved.contains("Calendar 3"), "{saved}{ran:?}");

    fs::write(biseo.file("config.toml"), "[voice]\nmodel = 'smal'").unwrap();
    let ran = biseo.run(&["init", "--no-model", "--no-claude"]).await;
    assert!(ran.code == Some(78) && ran.stderr.contains("line 2, `voice.model`"), "{ran:?}");
}

#[tokio::test]
async fn with_no_token_it_finds_claude_and_shows_the_brief_in_the_terminal() {
    let Some(claude) = MockClaude::start().await else { return };
    let command = format!("command = {:?}", claude.install().command);
    let mut biseo = Installed::with_config(&claude.config().replace(&command, "command = '/moved/claude'"));
    let folder = claude.folder("bin");
    std::os::unix::fs::symlink(claude.install().command, folder.join("claude")).unwrap();
    biseo.set("PATH", folder.to_str().unwrap());
    let ran = biseo.run(&["init", "--no-model"]).await;
    assert!(
        ran.stdout.contains(", logged in") && ran.stdout.contains("chats here in the terminal"),
        "{ran:?}"
    );
    assert!(
        fs::read_to_string(biseo.file("config.toml"))
            .unwrap()
            .contains(folder.join("claude").to_str().unwrap())
    );
    assert!(claude.requests().is_empty());
}

#[tokio::test]
async fn the_shell_gets_completions_and_a_chat() {
    let biseo = Installed::with_config("language = 'en'");
    let script = biseo.run(&["completions", "bash"]).await.stdout;
    assert!(script.contains("--with-tokens") && script.contains("uninstall"));
    assert_snapshot!(biseo.run_with_input(&["chat"], "/task order toner\n\nundo\n").await.stdout, @r"
    Task added: order toner
    [Undo]
    Undone. I removed the task: order toner
    ");
}
