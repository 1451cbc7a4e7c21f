use std::fs;
use std::process::Command;

use biseo::chat::Platform;
use biseo::clock::Clock;
use insta::assert_snapshot;

use super::{reply, told};
use crate::support::binary::Installed;
use crate::support::claude::{MockClaude, Step};
use crate::support::phone::Draft;
use crate::support::scene::{Setup, fake};
use crate::support::supervisor::Supervisor;
use crate::support::{eventually, skipped};

#[tokio::test]
async fn it_is_installed_stopped_started_and_removed_under_either_supervisor() {
    for kind in ["systemd", "launchd"] {
        let phone = fake(Platform::Telegram, Clock::System).await;
        let mut biseo = Installed::with_config("");
        let home = biseo.0.path().join("비서 & <co> \"100%\" $HOME");
        fs::create_dir(&home).unwrap();
        fs::write(home.join("config.toml"), Setup::default().config(Some(&*phone))).unwrap();
        biseo.set("BISEO_HOME", home.to_str().unwrap());
        biseo.set("ANTHROPIC_API_KEY", "made-up-key");
        biseo.set("BISEO_LOG", "trace");
        let supervisor = Supervisor::over(&mut biseo, kind);
        let order = async |order| biseo.run(&["service", order]).await;

        assert_eq!((order("status").await.code, order("start").await.code), (Some(3), Some(1)));
        let installed = order("install").await;
        assert_eq!(installed.code, Some(0), "{installed:?}");
        reply(&*phone, "/remember the safe is behind the piano", "piano").await;
        let status = biseo.json(&["service", "status"]).await;
        let (file, definition) =
            status["file"].as_str().map(|file| (file, fs::read_to_string(file).unwrap())).unwrap();
        assert!(
            !definition.contains(&phone.token())
                && !definition.contains("made-up-key")
                && definition.contains("/usr/bin")
        );
        if kind == "systemd" {
            assert!(
                supervisor.calls().contains("enable-linger")
                    && supervisor.calls().contains("--user enable biseo-")
            );
            match Command::new("systemd-analyze").args(["verify", file]).output() {
                Ok(verdict) => assert!(verdict.status.success() && verdict.stderr.is_empty(), "{verdict:?}"),
                Err(_) => skipped("the check of the unit, which needs systemd-analyze"),
            }
        }

        assert_eq!((order("stop").await.code, order("status").await.code), (Some(0), Some(3)));
        phone.send(Draft::text("/task order toner"));
        assert_eq!((order("start").await.code, order("status").await.code), (Some(0), Some(0)));
        told(&*phone, "order toner").await;
        let log = order("logs").await.stdout;
        assert!(
            log.contains("connected to Telegram") && !log.contains("piano") && !log.contains(&phone.token()),
            "{log}"
        );
        assert_eq!(biseo.run(&["service", "logs", "-n", "1"]).await.stdout.lines().count(), 1);
        assert_eq!(order("uninstall").await.code, Some(0));
        assert!(fs::metadata(file).is_err() && home.join("memory").exists());
        assert_eq!(biseo.json(&["status"]).await["running"], false);
    }
}

#[tokio::test]
async fn a_service_that_could_not_work_is_not_installed() {
    let phone = fake(Platform::Telegram, Clock::System).await;
    let mut biseo = Installed::with_config("language = 'en'");
    let mut said = vec![biseo.run(&["service", "install"]).await.stderr];
    biseo.set("TELEGRAM_BOT_TOKEN", &phone.token());
    said.push(biseo.run(&["service", "install"]).await.stderr);
    fs::write(biseo.file("config.toml"), Setup::default().config(Some(&*phone))).unwrap();
    biseo.set("PATH", "/nowhere");
    biseo.set("BISEO_SUPERVISOR", "systemd");
    said.push(biseo.run(&["service", "install"]).await.stderr);
    let in_a_terminal = biseo.serve(&[]);
    in_a_terminal.logged("connected to").await;
    said.push(biseo.run(&["service", "install"]).await.stderr);
    assert_eq!(biseo.json(&["service", "status"]).await["installed"], false);
    assert_snapshot!(said.join("\n"), @r"
    biseo: The service would have no channel to answer on. `biseo init` adds one.
    biseo: A bot token is only in this shell's environment, which the service doesn't get. `biseo init` saves it.
    biseo: can't run systemctl: No such file or directory (os error 2). Log in as this user, and not through su or sudo. Without systemd, have your own supervisor run `biseo run --service`
    biseo: Biseo is already running in a terminal. Stop that one with Ctrl-C first.
    ");
}

#[tokio::test]
async fn a_service_that_keeps_failing_waits_longer_and_keeps_two_weeks_of_logs() {
    let biseo = Installed::with_config("language = 'en'");
    fs::create_dir(biseo.file("logs")).unwrap();
    (1..=28)
        .for_each(|day| fs::write(biseo.file(&format!("logs/biseo.2001-02-{day:02}.log")), "old\n").unwrap());
    for _ in 0..2 {
        assert_eq!(biseo.run(&["run", "--service"]).await.code, Some(78));
    }
    let mut third = biseo.spawn(&["run", "--service"], &[]);
    let logs = || {
        fs::read_dir(biseo.file("logs"))
            .unwrap()
            .filter_map(|file| fs::read_to_string(file.ok()?.path()).ok())
    };
    eventually("the wait", || {
        logs().find(|log| log.contains("this start waits 4 s") && log.contains("no channel"))
    })
    .await;
    assert!(logs().count() <= 14);
    third.terminate().await;
}

#[tokio::test]
async fn an_edit_to_the_config_is_taken_up_and_a_broken_one_keeps_the_last_good() {
    let phone = fake(Platform::Telegram, Clock::System).await;
    let english = Setup::default().config(Some(&*phone));
    let (biseo, good) = (Installed::with_config(&english), english.replace("Asia/Seoul", "Europe/Lisbon"));
    let edit = |text: &str| fs::write(biseo.file("config.toml"), text).unwrap();
    let mut service = biseo.serve(&[]);
    reply(&*phone, "/status", "Asia/Seoul").await;
    edit(&good);
    service.logged("applying").await;
    reply(&*phone, "/status", "Europe/Lisbon").await;

    let mut said = Vec::new();
    let edits = [
        (good.replace(&phone.token(), "1:revoked"), "token was refused"),
        (String::new(), "no channel"),
        (good.replace("timezone", "timezon"), "no such key"),
    ];
    for (text, words) in &edits {
        edit(text);
        said.push(told(&*phone, words).await.replace(biseo.0.path().to_str().unwrap(), "~"));
        reply(&*phone, "/status", "Europe/Lisbon").await;
    }
    assert_snapshot!(said.join("\n"), @r"
    There's a mistake in ~/.biseo/config.toml: Telegram: the bot token was refused. Copy it again from BotFather, and give it to `biseo init`.
    Until it's fixed, I'm using the last version that worked.
    There's a mistake in ~/.biseo/config.toml: it has no channel for the service to answer on. `biseo init` adds one
    Until it's fixed, I'm using the last version that worked.
    There's a mistake in ~/.biseo/config.toml, line 1, `timezon`: there is no such key. Did you mean `timezone`?
    Until it's fixed, I'm using the last version that worked.
    ");

    assert_eq!(service.terminate().await, Some(0));
    let mut restarted = biseo.serve(&[]);
    reply(&*phone, "/status", "Europe/Lisbon").await;
    let times = |words: &str| phone.shown().iter().filter(|shown| shown.text.contains(words)).count();
    assert_eq!(times("no such key"), 1);

    for (text, words) in &edits[..2] {
        assert_eq!(restarted.terminate().await, Some(0));
        edit(text);
        restarted = biseo.spawn(&["run", "--service"], &[]);
        eventually(words, || (times(words) == 2).then_some(())).await;
        reply(&*phone, "/status", "Europe/Lisbon").await;
    }
}

#[tokio::test]
async fn an_edit_to_the_config_lets_running_work_finish() {
    let Some(claude) = MockClaude::start().await else { return };
    claude.on("ponder", [Step::hang()]);
    let phone = fake(Platform::Telegram, Clock::System).await;
    let config = Setup::default().with_claude(&claude).config(Some(&*phone));
    let biseo = Installed::with_config(&config);
    let service = biseo.serve(&[]);
    phone.send(Draft::text("ponder this"));
    claude.asked("ponder").await;
    fs::write(biseo.file("config.toml"), config.replace("Asia/Seoul", "Europe/Lisbon")).unwrap();
    told(&*phone, "once the running work is done").await;
    reply(&*phone, "/status", "Asia/Seoul").await;
    phone.send(Draft::text("/stop"));
    service.logged("applying").await;
    reply(&*phone, "/status", "Europe/Lisbon").await;
}
