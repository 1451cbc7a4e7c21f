use std::fs;
use std::os::unix::fs::PermissionsExt;

use biseo::clock::Clock;
use insta::assert_snapshot;

use crate::support::binary::Installed;
use crate::support::claude::MockClaude;
use crate::support::discord::FakeDiscord;
use crate::support::phone::Phone;
use crate::support::scene::{NOWHERE, Setup};
use crate::support::speech;
use crate::support::supervisor::Supervisor;
use crate::support::telegram::FakeTelegram;

/// Without what depends on the machine.
async fn examined(biseo: &Installed, arguments: &[&str]) -> String {
    let ran = biseo.run(&[&["doctor"], arguments].concat()).await;
    let lines: Vec<&str> = ran
        .stdout
        .lines()
        .filter(|line| !line.contains("Disk: ") && !line.contains("Make some room"))
        .collect();
    let seconds = regex::Regex::new(r"in [0-9.]+ s, on \w+").unwrap();
    let text = lines.join("\n").replace(biseo.0.path().to_str().unwrap(), "~");
    format!("{}\nexit {}", seconds.replace(&text, "in time"), ran.code.unwrap())
}

#[tokio::test]
async fn doctor_checks_from_inside_the_service() {
    let (Some(claude), Some(model)) = (MockClaude::start().await, speech::model()) else { return };
    let phone = FakeTelegram::start(Clock::System).await;
    let mut biseo = Installed::with_config(
        &Setup::default().with_claude(&claude).with_model(&model).config(Some(&phone)),
    );
    let _supervisor = Supervisor::over(&mut biseo, "systemd");
    assert_eq!(biseo.run(&["service", "install"]).await.code, Some(0));
    assert_snapshot!(examined(&biseo, &["--fix"]).await, @r"
    ✓ Config: in order, in the time zone Asia/Seoul
    ✓ Registry: 0 routes
    ✓ Files: the home is yours alone
    ✓ Database: sound, 1 MB
    ✓ Telegram: paired, as @biseo_test_bot
    ✓ Claude Code: 2.1.361, logged in
    ✓ Voice: heard “Good morning.” in time
    ! Voice: Silero is missing, so noise is told from speech less surely.
      `biseo doctor --fix` fetches it, or name a copy in `voice.vad_model`.
    ✓ Service: running, and starts at boot

    Nothing is broken, and 1 could be better. Checked from inside the running service.
    exit 0
    ");

    // The command is found on this terminal's PATH, and not on the service's.
    let (command, folder) = (claude.install().command, claude.folder("bin"));
    std::os::unix::fs::symlink(&command, folder.join("my-claude")).unwrap();
    let env = format!("ANTHROPIC_BASE_URL = '{NOWHERE}', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = '1'");
    let config = Setup::default()
        .with_config(format!("[claude]\ncommand = 'my-claude'\nenv = {{ {env} }}"))
        .config(Some(&phone));
    fs::write(biseo.file("config.toml"), config).unwrap();
    assert_eq!(biseo.run(&["service", "start"]).await.code, Some(0));
    biseo.set("PATH", &format!("{}:{}", biseo.0.path().join("bin").display(), folder.display()));
    assert!(examined(&biseo, &[]).await.contains("my-claude doesn't run"));
    assert_eq!(biseo.run(&["service", "stop"]).await.code, Some(0));
    assert!(examined(&biseo, &[]).await.contains("Claude Code isn't logged in"));
    assert!(claude.requests().is_empty());
}

#[tokio::test]
async fn every_failure_comes_with_its_fix_and_nothing_is_polled() {
    let (telegram, discord) =
        (FakeTelegram::start(Clock::System).await, FakeDiscord::start(Clock::System).await);
    telegram.set_webhook(true);
    let more = format!(
        "[discord]\ntoken = '{}'\napi_url = '{}'\n[claude]\ncommand = '/no/claude'\n[[calendars]]\nname = 'Work'\nics = 'gone.ics'\n\
         [things]\ndatabase = 'gone.sqlite'\n[imessage]\ncommand = '/no/imsg'",
        discord.token(),
        discord.api_url()
    );
    let mut biseo = Installed::with_config(&Setup::default().with_config(more).config(Some(&telegram)));
    let _supervisor = Supervisor::over(&mut biseo, "launchd");
    let files = [
        ("registry.yaml", "routes:\n  - name: blog\n    project: /no/blog\n"),
        ("agents/boxed.toml", "[runtime]\nengine = 'docker'"),
        ("agents/typo.toml", "modle = 'opus'"),
        ("hooks/check.sh", "#!/bin/sh"),
        ("biseo.db", "not a database, though it is long enough to be taken for one"),
    ];
    for (file, text) in files {
        fs::create_dir_all(biseo.file(file).parent().unwrap()).unwrap();
        fs::write(biseo.file(file), text).unwrap();
    }
    fs::set_permissions(biseo.file(""), PermissionsExt::from_mode(0o755)).unwrap();
    fs::set_permissions(biseo.file("config.toml"), PermissionsExt::from_mode(0o644)).unwrap();
    assert_snapshot!(examined(&biseo, &[]).await, @r"
    ✓ Config: in order, in the time zone Asia/Seoul
    ✗ ~/.biseo/registry.yaml, line 2, blog: there is no folder /no/blog
      Correct that in the file.
    ✗ ~/.biseo/agents/typo.toml, line 1, `modle`: there is no such key. Did you mean `model`?
      Correct that in the file.
    ✗ The hook check.sh can't run.
      It isn't executable: run `chmod +x` on it.
    ✗ Other users of this machine can read ~/.biseo.
      Run `biseo doctor --fix`.
    ✗ Other users of this machine can read ~/.biseo/config.toml.
      Run `biseo doctor --fix`.
    ✗ Database: file is not a database
      Stop biseo, move the home aside, and `biseo restore` the newest file that was in ~/.biseo/backups. Then copy the old memory folder back.
    ✗ I can't read Things (unable to open database file: ~/.biseo/gone.sqlite), so your tasks here may be out of date. Check that biseo has Full Disk Access, in System Settings → Privacy & Security. Changes you make here are kept until then.
    ✗ Telegram: a webhook is taking this bot's messages. Remove it with the Bot API's `deleteWebhook`, or give biseo a bot of its own.
    ✗ Discord: Biseo has no owner yet.
      Run `biseo init` to pair.
    ✗ iMessage: imsg was not found. Install it with `brew install steipete/tap/imsg`. If you have it, put its full path in `imessage.command`.
    ✗ Claude Code at /no/claude doesn't run: Claude Code is not installed
      Run `biseo init` to find it again. If it works in your terminal, `biseo service install` gives the service your PATH.
    ✗ Containers: this agent runs in a container, and docker is not on the PATH
      Install and start docker, then build the image from biseo's Containerfile: docker build -t biseo-agent .
    ! Voice: the speech model isn't here, so the first voice note will wait for it.
      `biseo doctor --fix` fetches it.
    ! Voice: Silero is missing, so noise is told from speech less surely.
      `biseo doctor --fix` fetches it, or name a copy in `voice.vad_model`.
    ✗ I couldn't read the Work calendar, so its events are missing. It's out of reach (can't read the file: No such file or directory (os error 2)).
      Check its `[[calendars]]` entry in config.toml.
    ! Service: not installed, so nothing starts biseo after a crash or a restart.
      Run `biseo service install`.
    ! This Mac goes to sleep, and then hears nothing and sends no brief.
      Run `sudo pmset -a sleep 0`.

    13 things are broken, and 4 could be better. Checked from this terminal, since biseo isn't running.
    exit 1
    ");
    assert!(telegram.calls("getupdates").is_empty() && !discord.listening());
    assert!(examined(&biseo, &["--fix"]).await.contains("✓ Files"));

    fs::write(biseo.file("config.toml"), "language = 'en'\n[vioce]").unwrap();
    let first = &biseo.json(&["doctor"]).await["findings"][0];
    assert!(first["status"] == "failure" && first["text"].as_str().unwrap().contains("line 2"), "{first}");
}
