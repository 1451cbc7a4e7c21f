//! Files as people really save them, and input that is past its limit.

use std::fs;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use unicode_normalization::UnicodeNormalization;

use crate::support::binary::Installed;
use crate::support::eventually;
use crate::support::scene::Setup;

fn installed(more: &str) -> Installed {
    Installed::with_config(&Setup::default().with_config(more.to_owned()).config(None))
}

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// `command` gives the same for `clean` in each form that reads alike, and names the cause for each that doesn't.
async fn saved_in_every_way(
    biseo: &Installed,
    file: &str,
    clean: &str,
    command: &[&str],
    wanted: &str,
    refused: &[(Vec<u8>, &str)],
) {
    let file = biseo.file(file);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let run = async |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        let ran = biseo.run(command).await;
        ran.stdout + &ran.stderr
    };
    let usual = run(clean.as_bytes()).await;
    assert!(usual.contains(wanted), "{usual}");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for alike in [windows, clean.nfd().collect(), clean.replace('\n', " \n").trim_end().to_owned()] {
        assert_eq!(
            run(alike.as_bytes()).await.replace(" \n", "\n").nfc().collect::<String>(),
            usual,
            "{alike:?}"
        );
    }
    for (bytes, cause) in refused.iter().chain(&[(utf_16(clean), "UTF-8")]) {
        let said = run(bytes).await;
        assert!(said.contains(cause), "{cause}: {said}");
    }
}

#[tokio::test]
async fn a_config_reads_alike_or_names_the_cause() {
    let clean = "timezone = \"Asia/Seoul\"\n[baseball]\nteam = \"두산\"\n";
    let refused = [
        (clean.replace("\"두산\"", "“두산”").into(), "line 3, `baseball.team`: it has a curly quote"),
        (clean.replace("Seoul\"", "Seoul”").into(), "line 1, `timezone`: it has a curly quote"),
        (clean.replace("team ", "team\u{a0}").into(), "no-break space"),
        (clean.replace("team", "Team").into(), "Did you mean `team`?"),
        (format!("{clean}[routines]\nmax_nudges = '2'").into(), "a whole number, with no quotes"),
        (clean.repeat(30_000).into(), "larger than 1 MiB"),
        // Finding the line of each key in turn would take minutes.
        ((0..60_000).map(|number| format!("k{number} = 1\n")).collect::<String>().into(), "no such key"),
    ];
    let command = ["schedule", "next", "0 9 * * *", "--from", "2027-04-12T08:00", "--count", "1"];
    saved_in_every_way(&installed(""), "config.toml", clean, &command, "T09:00:00+09:00", &refused).await;
}

#[tokio::test]
async fn a_registry_reads_alike_or_names_the_cause() {
    let clean =
        "routes:\n  - name: 가족\n    project: \"~/family\"\n    commands: [일기]\n    triggers: [블로그]\n";
    let refused = [
        (clean.replace("\"~/family\"", "“~/family”").into(), "line 3, `project`: it has a curly quote"),
        (clean.replace("블로그", "‘블로그, 글’").into(), "line 5, `triggers`: it has a curly quote"),
        (clean.replace("    project", "\tproject").into(), "line 3, `project`: it is indented with a tab"),
        (clean.replace("name", "Name").into(), "Did you mean `name`?"),
    ];
    for text in ["블로그 올려줘", "/일기 오늘"] {
        saved_in_every_way(&installed(""), "registry.yaml", clean, &["route", text], "가족 (rule", &refused)
            .await;
    }
}

#[tokio::test]
async fn an_agent_reads_alike_or_names_the_cause() {
    let clean = "purpose = \"장보기\"\n[permissions]\nprofile = \"read-only\"\n";
    let refused = [
        (clean.replace("\"장보기\"", "“장보기”").into(), "curly quote"),
        (clean.replace("read-only", "Read-Only").into(), "Did you mean \"read-only\"?"),
    ];
    let (file, command) = ("agents/비서.TOML".nfd().collect::<String>(), ["agent", "show", "비서"]);
    saved_in_every_way(&installed(""), &file, clean, &command, "장보기", &refused).await;
}

#[tokio::test]
async fn a_calendar_reads_alike_or_names_the_cause() {
    let biseo = installed("[[calendars]]\nname = 'Work'\nics = 'work.ics'");
    let clean = include_str!("fixtures/calendar.ics").replace("\n  gas", " gas");
    let command = ["agenda", "--from", "2027-04-12", "--to", "2027-04-19"];
    let loose = clean
        .replace("VALUE=DATE:20270115", "value=date:2027-01-15")
        .replace("0T050000Z/PT1H", "0t050000z/pt1h");
    let also = [(loose.into(), "Rent, and the gas bill")];
    saved_in_every_way(&biseo, "work.ics", &clean, &command, "주간 회의", &also).await;
}

#[tokio::test]
async fn a_page_that_is_not_utf_8_is_named_and_never_written_to() {
    let (biseo, page) = (installed(""), "memory/wiki/facts.md");
    fs::create_dir_all(biseo.file("memory/wiki")).unwrap();
    // The second is 서울, as Korean Windows saves it.
    for bytes in [utf_16("- I live in Seoul\n"), b"- \xbc\xad\xbf\xef\n".to_vec()] {
        fs::write(biseo.file(page), &bytes).unwrap();
        let mut memory = biseo::memory::Memory::new(biseo.file("memory")).unsearchable();
        assert_eq!((memory.pop(), memory.pop()), (Some(biseo.file(page)), None));
    }
    let mut scene = Setup::default().on(biseo::chat::Platform::Telegram).await;
    let (file, saved) = (scene.memory_file("wiki/facts.md"), utf_16("- I live in Seoul\n"));
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, &saved).unwrap();
    let held_up = scene.say("/remember I park on level 3").await;
    assert!(held_up.contains("facts.md") && held_up.contains("Save it as UTF-8"), "{held_up}");
    assert_eq!(fs::read(&file).unwrap(), saved);
    fs::write(&file, "- I live in Seoul\n").unwrap();
    scene.wait_for("the entry", |scene| scene.memory("wiki/facts.md").ends_with("level 3")).await;
}

#[tokio::test]
async fn text_past_its_limit_is_refused_at_every_local_door() {
    let (biseo, long) = (installed(""), "word ".repeat(60_000));
    for command in [
        &["ask", "-"][..],
        &["braindump", "-"],
        &["when", "-"],
        &["route", "-"],
        &["hook", "test", "-"],
        &["recall", "-"],
        &["run"],
    ] {
        let ran = biseo.run_with_input(command, &long).await;
        assert!(ran.stderr.contains("longer than 256 KiB"), "{command:?}: {}", ran.stderr);
    }

    let _service = biseo.serve(&[]);
    let home = biseo::config::Home::at(&biseo.file("")).unwrap();
    let connect = || std::os::unix::net::UnixStream::connect(home.last_holder()?.socket?).ok();
    let stream = eventually("the socket", connect).await;
    stream.set_nonblocking(true).unwrap();
    let (mut stream, mut answer) = (tokio::net::UnixStream::from_std(stream).unwrap(), String::new());
    stream.write_all(&vec![b' '; 8 << 20]).await.unwrap();
    stream.read_to_string(&mut answer).await.unwrap();
    assert!(answer.contains("8 MiB"), "{answer}");
    assert_eq!(biseo.run(&["tasks"]).await.code, Some(0));
}
