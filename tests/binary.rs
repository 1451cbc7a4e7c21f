//! The built program, run as its owner runs it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use biseo::chat::Platform;
use biseo::clock::Clock;
use insta::assert_snapshot;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::support::binary::Installed;
use crate::support::phone::{Draft, Upload};
use crate::support::scene::{ALL, BOTH, Setup, fake};
use crate::support::{eventually, speech};

#[tokio::test]
async fn a_models_path_may_start_with_a_tilde_or_in_the_home() {
    let biseo = Installed::with_config("[voice]\nmodel = '~/.biseo/mine.bin'\nvad_model = 'mine.bin'");
    assert_eq!(biseo.run(&["tasks"]).await.code, Some(78));
    std::fs::write(biseo.file("mine.bin"), "").unwrap();
    assert_eq!(biseo.run(&["tasks"]).await.code, Some(0));
}

#[tokio::test]
async fn a_chat_in_json_is_a_line_for_each_answer() {
    let biseo = Installed::with_config("language = 'en'");
    let ran = biseo.run_with_input(&["chat", "--json"], "/task order toner\n/tasks\n").await;
    let lines: Vec<serde_json::Value> =
        ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.len() == 2 && lines[1][0]["title"] == "order toner", "{lines:?}");
}

#[tokio::test]
async fn a_chat_typed_at_a_terminal_into_a_pipe_is_only_json() {
    let (biseo, terminal) = (Installed::with_config(""), nix::pty::openpty(None, None).unwrap());
    let mut keyboard = std::fs::File::from(terminal.master);
    keyboard.write_all(b"/tasks\n\x04").unwrap();
    assert_eq!(biseo.command(&["chat", "--json"]).stdin(terminal.slave).output().unwrap().stdout, b"[]\n");
}

#[tokio::test]
async fn a_chat_that_waits_for_a_line_leaves_the_home_free_and_refuses_one_too_long() {
    for chat in [&["--json", "chat"][..], &["--json", "agent", "chat", "main"]] {
        let biseo = Installed::with_config("");
        let mut waiting = biseo.command(chat).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        writeln!(waiting.stdin.as_ref().unwrap(), "hello").unwrap();
        BufReader::new(waiting.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        assert_eq!(biseo.run(&["tasks"]).await.code, Some(0));
        waiting.wait().unwrap();
        let ran = biseo.run_with_input(chat, &"word ".repeat(60_000)).await;
        assert!(ran.stderr.contains("longer than 256 KiB"), "{}", ran.stderr);
    }
}

#[tokio::test]
async fn a_service_that_waits_for_the_home_stops_when_it_is_told() {
    let biseo = Installed::with_config("");
    std::fs::remove_file(biseo.file("config.toml")).unwrap();
    let _held = biseo::config::Home::at(&biseo.file("")).unwrap().lock(false).unwrap();
    let mut service = biseo.serve(&[]);
    // It offers this file once it listens for signals.
    eventually("the start", || biseo.file("config.toml").exists().then_some(())).await;
    assert_eq!(service.terminate().await, Some(0));
}

#[tokio::test]
async fn a_failure_keeps_its_exit_code_in_a_closed_pipe_and_is_never_taken_for_a_token() {
    let biseo = Installed::with_config("");
    for command in [["when", "sometime"], ["transcribe", "missing.ogg"]] {
        let closed = std::io::pipe().unwrap().1;
        assert_eq!(biseo.command(&command).stderr(closed).status().unwrap().code(), Some(1));
    }
    let ran = biseo.run(&["token", "create", "ci", "--scope", "status", "--for", "ever"]).await;
    assert!(ran.code == Some(1) && ran.stdout.is_empty() && ran.stderr.contains("15m"), "{ran:?}");
}

#[tokio::test]
async fn from_pairing_to_a_filed_voice_note_with_real_whisper() {
    let Some(model) = speech::model() else { return };
    for platform in BOTH {
        let phone = fake(platform, Clock::System).await;
        let config = Setup::default().unpaired().with_model(&model).config(Some(&*phone));
        let biseo = Installed::with_config(&config.replace(&phone.token(), ""));
        let variable = format!("{}_BOT_TOKEN", platform.to_string().to_uppercase());
        let mut service = biseo.serve(&[(&variable, &phone.token()), ("BISEO_LOG", "trace")]);
        let invitation = service.logged("To pair").await;
        eventually("the bot", || phone.listening().then_some(())).await;
        phone.send(Draft::text(
            invitation.split(' ').find(|word| word.len() == 6 && word.parse::<u32>().is_ok()).unwrap(),
        ));
        phone.send(Draft::file(Upload::VoiceNote(std::fs::read(speech::fixture("dump-en.ogg")).unwrap())));
        let reply = eventually("the list", || phone.shown().get(1).cloned()).await;
        assert!(
            reply.text.contains("1. Task · ") && reply.buttons == ["What I heard", "Refile", "Undo"],
            "{reply:?}"
        );
        assert!(biseo.json(&["tasks"]).await[0]["title"].as_str().unwrap().contains("quote"));
        assert_eq!(service.terminate().await, Some(0));
        assert!(!service.log().contains(&phone.token()) && !service.log().contains("quote"));
        assert_eq!(phone.violations(), [""; 0]);
    }
}

#[tokio::test]
async fn two_hundred_notes_across_twenty_five_kills_are_each_stored_once_and_confirmed() {
    for platform in ALL {
        let (phone, mut chance) = (fake(platform, Clock::System).await, StdRng::seed_from_u64(7));
        let biseo = Installed::with_config(&Setup::default().config(Some(&*phone)));
        let mut notes = (0..200).map(|number| {
            Draft::text(&format!("/braindump I need to pay bill x{number}x. What if we sold y{number}y?"))
        });
        let confirmed = || {
            phone
                .shown()
                .iter()
                .filter_map(|shown| Some(shown.text.split('x').nth(1)?.to_owned()))
                .collect::<std::collections::HashSet<_>>()
                .len()
        };

        let mut service = biseo.serve(&[]);
        service.logged("connected to").await;
        for round in 0..25 {
            // Half arrive as biseo starts. It is killed once it has got some way into the other half.
            notes.by_ref().take(4).for_each(|note| _ = phone.send(note));
            eventually("the first half", || (confirmed() > round * 8).then_some(())).await;
            notes.by_ref().take(4).for_each(|note| _ = phone.send(note));
            let far_enough = round * 8 + chance.random_range(1..8);
            eventually("the moment", || (confirmed() >= far_enough).then_some(())).await;
            drop(service);
            service = biseo.serve(&[]);
        }
        eventually("every confirmation", || (confirmed() == 200).then_some(())).await;
        assert_eq!(biseo.json(&["tasks"]).await.as_array().unwrap().len(), 200);
        assert_eq!(service.terminate().await, Some(0));

        let mut mentions = HashMap::<String, u32>::new();
        let pages = std::fs::read_dir(biseo.file("memory/diary")).unwrap().map(|page| page.unwrap().path());
        for page in pages.chain([biseo.file("memory/wiki/ideas.md")]) {
            for idea in std::fs::read_to_string(page)
                .unwrap()
                .lines()
                .filter_map(|line| line.rsplit('y').nth(1)?.parse::<u32>().ok())
            {
                *mentions.entry(idea.to_string()).or_default() += 1;
            }
        }
        assert!(mentions.len() == 200 && mentions.values().all(|count| *count == 2), "{mentions:?}");
        // Telegram can't tell a second try from a new message, so each kill may repeat one reply.
        let most_repeats = if platform == Platform::Telegram { 25 } else { 0 };
        assert!(phone.shown().len() <= 200 + most_repeats, "{} replies on {platform}", phone.shown().len());
        let database = rusqlite::Connection::open(biseo.file("biseo.db")).unwrap();
        assert_eq!(
            database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
            "ok"
        );
    }
}

#[tokio::test]
async fn a_wrong_token_is_explained_while_the_other_channel_works() {
    let (telegram, discord) =
        (fake(Platform::Telegram, Clock::System).await, fake(Platform::Discord, Clock::System).await);
    let wrong = format!("[discord]\ntoken = 'not.the.token'\napi_url = '{}'", discord.api_url());
    let service =
        Installed::with_config(&Setup::default().with_config(wrong.clone()).config(Some(&*telegram)));
    let running = service.serve(&[]);
    running.logged("Discord: the bot token was refused").await;
    telegram.send(Draft::text("/status"));
    let status = eventually("the status", || telegram.shown().pop()).await.text;
    assert!(status.contains("Telegram: connected") && status.contains("developer portal"), "{status}");
    assert!(!running.log().contains("not.the.token"));

    let alone = Installed::with_config(&wrong).run(&["run"]).await;
    assert!(alone.code == Some(78) && alone.stderr.contains("the bot token was refused"), "{alone:?}");
}

#[tokio::test]
async fn a_second_service_says_who_has_the_home_and_commands_go_through_the_first() {
    let biseo = Installed::with_config(&Setup::default().config(None));
    assert_eq!(biseo.json(&["status"]).await["running"], false);
    assert_eq!(biseo.run(&["ask", "/task", "order toner"]).await.stdout, "Task added: order toner");
    let mut service = biseo.serve(&[]);
    eventually("the socket", || biseo.file("biseo.sock").exists().then_some(())).await;
    let second = biseo.run(&["run"]).await;
    assert!(
        second.code == Some(75) && second.stderr.contains(&format!("process {}", service.pid())),
        "{second:?}"
    );
    assert_eq!(biseo.json(&["status"]).await["running"], true);
    assert_eq!(biseo.run(&["ask", "done"]).await.stdout, "Done: order toner");
    assert_eq!(service.terminate().await, Some(0));
}

#[tokio::test]
async fn a_start_waits_for_a_lock_and_a_socket_that_a_dead_service_left_to_its_child() {
    let biseo = Installed::with_config(&Setup::default().config(None));
    let (mut dead, socket) = (std::process::Command::new("true").spawn().unwrap(), biseo.file("biseo.sock"));
    dead.wait().unwrap();
    std::fs::write(biseo.file("biseo.lock"), json!({ "pid": dead.id(), "socket": socket }).to_string())
        .unwrap();
    let lock = std::fs::File::open(biseo.file("biseo.lock")).unwrap();
    lock.lock().unwrap();
    let listener = tokio::net::UnixListener::bind(socket).unwrap();
    let child = tokio::spawn(async move {
        let _held = lock;
        for _look in 0..3 {
            listener.accept().await.unwrap();
        }
    });
    let ran = biseo.run_with_input(&["run"], "/task order toner\n").await;
    assert!(ran.code == Some(0) && ran.stdout.starts_with("Task added"), "{ran:?}");
    child.await.unwrap();
}

#[tokio::test]
async fn with_no_token_it_chats_in_the_terminal() {
    let biseo = Installed::with_config(&Setup::default().config(None));
    let ran =
        biseo.run_with_input(&["run"], "I need to order toner\n1\n/tasks\n1\n/voice missing.ogg\n").await;
    assert_eq!(ran.code, Some(0));
    assert_snapshot!(ran.stdout.replace(biseo.0.path().to_str().unwrap(), ""), @r"
    In the diary: “I need to order toner”
    [1] Sort it  [2] Undo

    Filed 1 thing.
    1. Task · Order toner
    [1] Refile  [2] Undo

    1 open task.
    1. Order toner
    [1] 1 done

    Done: Order toner
    [1] Undo

    I couldn't open that file: No such file or directory (os error 2)
    [1] Retry
    ");
}

#[tokio::test]
async fn commands_print_json_for_programs() {
    let biseo = Installed::with_config(&Setup::default().config(None));
    let dump = "I need to renew the lease by 4 Jan 2088. We decided to keep the piano.";
    let sorted = biseo.json(&["braindump", "--dry-run", dump]).await;
    assert_eq!((&sorted[0]["kind"], &sorted[1]["kind"]), (&json!("task"), &json!("decision")));
    assert!(biseo.json(&["tasks"]).await == json!([]) && !biseo.file("memory").exists());
    assert_eq!(biseo.json(&["braindump", dump]).await, sorted);
    assert_eq!(
        biseo.json(&["tasks"]).await,
        json!([{ "id": 1, "title": "Renew the lease", "due": "2088-01-04", "person": null }])
    );

    let found =
        biseo.run_with_input(&["recall", "--json", "--limit", "1", "-"], "pianos\n\ncello\n").await.stdout;
    let found: Vec<serde_json::Value> =
        found.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&found[0][0]["path"], &found[1..]),
        (&json!("wiki/decisions.md"), &[json!([]), json!([])][..])
    );

    let now = "2027-04-12T09:00";
    assert_eq!(
        biseo.json(&["when", "모레 오후 세 시 반", "--now", now]).await,
        json!({ "date": "2027-04-14", "time": "15:30" })
    );
    assert_eq!(biseo.run(&["when", "sometime"]).await.code, Some(1));
    // The machine is in UTC, and the owner is not.
    let next = biseo.run(&["schedule", "next", "30 7 * * *", "--from", now, "--count", "1"]).await;
    assert_eq!(next.stdout, "2027-04-13T07:30:00+09:00");
}

#[tokio::test]
async fn a_config_mistake_stops_the_start_and_says_where() {
    let mut said = Vec::new();
    for config in [
        "[routines]\n\nbrief = '07:30'",
        "[voice]\nmodel = 'smal'",
        "[voice]\nlanguages = ['korean', 'xx']",
        "[vioce]",
    ] {
        let biseo = Installed::with_config(config);
        let ran = biseo.run(&["run"]).await;
        assert_eq!(ran.code, Some(78), "{ran:?}");
        said.push(ran.stderr.split_once(".biseo/").unwrap().1.to_owned());
    }
    assert_snapshot!(said.join("\n"), @r#"
    config.toml, line 3, `routines.brief`: cron has five fields (minute, hour, day, month, weekday), such as "30 7 * * *" for 07:30 each day. Or say "off"
    config.toml, line 2, `voice.model`: "smal" is neither a model for this key nor a file; did you mean "small"?
    config.toml, line 2, `voice.languages`: "korean" is not a language code that whisper knows; did you mean "ko"?
    config.toml, line 1, `vioce`: there is no such key. Did you mean `voice`?
    "#);
}

#[tokio::test]
async fn on_a_machine_in_utc_a_reminder_is_in_the_owners_zone_and_spelled_out() {
    let biseo = Installed::with_config(&Setup::default().config(None));
    let reply = biseo.run(&["ask", "/remind 2090-04-12 08:00 call Orla"]).await.stdout;
    assert!(reply.contains("Apr 12") && reply.contains("8:00 am"), "{reply}");
    let database = rusqlite::Connection::open(biseo.file("biseo.db")).unwrap();
    let due: String = database.query_row("SELECT due FROM tasks", [], |row| row.get(0)).unwrap();
    assert!(due.contains("2090-04-11T23:00:00Z"), "{due}");
}

#[tokio::test]
async fn a_batch_of_queries_may_be_larger_than_one_message() {
    let queries = format!("{}\n", "piano ".repeat(500)).repeat(100);
    let found = Installed::with_config("").run_with_input(&["recall", "--json", "-"], &queries).await;
    assert_eq!(found.stdout.lines().count(), 100, "{}", found.stderr);
}

#[tokio::test]
async fn a_calendar_file_in_another_encoding_is_named() {
    let biseo = Installed::with_config("language = 'en'\n[[calendars]]\nname = 'Work'\nics = 'work.ics'");
    let event = b"BEGIN:VEVENT\nUID:1\nSUMMARY:\xc8\xb8\xc0\xc7\nDTSTART:20270412T010000Z\nEND:VEVENT";
    std::fs::write(biseo.file("work.ics"), [b"BEGIN:VCALENDAR\n", &event[..], b"\nEND:VCALENDAR\n"].concat())
        .unwrap();
    let ran = biseo.run(&["agenda", "--from", "2027-04-12"]).await;
    assert!(ran.code == Some(1) && ran.stderr.contains("Save it as UTF-8"), "{ran:?}");
}
