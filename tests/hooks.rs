//! Auto-memory's bar on labelled sentences, `biseo hook test`, and the example hooks.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use biseo::hooks::statements;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::binary::Installed;
use crate::support::{self, skipped};

/// Precision and recall, of sentences that are each labelled with a kind or `none`.
fn score<'a>(labelled: impl Iterator<Item = (&'a str, &'a str)>) -> (f64, f64) {
    let (mut right, mut wrong, mut missed) = (0.0, 0.0, 0.0);
    for (kind, text) in labelled {
        let (count, what) = match (kind != "none", !statements::find(text).is_empty()) {
            (true, true) => (&mut right, "kept"),
            (false, true) => (&mut wrong, "WRONG"),
            (true, false) => (&mut missed, "MISSED"),
            (false, false) => continue,
        };
        *count += 1.0;
        println!("{what}: {text}");
    }
    println!("score: {right} right, {wrong} wrong, {missed} missed");
    (right / (right + wrong), right / (right + missed))
}

#[test]
fn auto_memory_keeps_statements_and_nothing_else() {
    let lines = include_str!("fixtures/statements.txt").lines().filter(|line| !line.starts_with('#'));
    assert_eq!(score(lines.map(|line| line.split_once(' ').unwrap())), (1.0, 1.0));
}

#[test]
fn auto_memory_meets_its_bar_on_outside_sentences() {
    let Some(file) = support::outside_data("sorting/automemory.jsonl") else { return };
    let lines = std::fs::read_to_string(file).unwrap();
    let rows: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (precision, recall) =
        score(rows.iter().map(|row| (row["kind"].as_str().unwrap(), row["text"].as_str().unwrap())));
    assert!(precision >= 0.9 && recall >= 0.6, "precision {precision}, recall {recall}");
}

pub fn install(home: &Path, name: &str, script: &str) {
    let file = home.join("hooks").join(name);
    std::fs::create_dir_all(home.join("hooks")).unwrap();
    std::fs::write(&file, script).unwrap();
    std::fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
}

#[tokio::test]
async fn hook_test_shows_each_stage_and_stores_nothing() {
    let biseo = Installed::with_config("language = 'en'");
    install(&biseo.file(""), "weather.sh", "#!/bin/sh\necho It is raining");
    let ran = biseo.run(&["hook", "test", "I moved to Busan. The door code is 4821"]).await;
    assert_snapshot!(ran.stdout, @r"
    Hook         weather.sh: added context
    Context      It is raining
    Text         I moved to Busan. The door code is 4821
    Masked       I moved to Busan. The door code is ••••
    Auto-memory  I moved to Busan
    Route        main (rule 9)
    ");
    assert_eq!(biseo.json(&["hook", "test", "/task I moved to Busan"]).await["remembered"], json!([]));
    assert!(!biseo.file("biseo.db").exists() && !biseo.file("memory").exists());
}

#[tokio::test]
async fn a_hook_that_cannot_run_is_told_why() {
    let biseo = Installed::with_config("language = 'en'");
    for (name, script) in [
        ("a.sh", "#!/bin/sh\r\necho hi\r\n"),
        ("b.sh", "\u{feff}#!/bin/sh\necho hi"),
        ("c", "#!/no/such/shell\n"),
        ("d", "#!/bin/sh\necho oops >&2; exit 1"),
        ("e", "#!/bin/sh\necho '{\"decision\":'"),
        ("f", "#!/bin/sh\nwhile :; do echo yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy; done"),
        ("g", "#!/bin/sh\n/bin/rm \"$0\"; exit 2"),
        ("g.sh.off", "#!/bin/sh\nexit 2"),
    ] {
        install(&biseo.file(""), name, script);
    }
    std::fs::write(biseo.file("hooks/h.sh"), "#!/bin/sh\n").unwrap();
    std::fs::write(biseo.file("hooks/words.txt"), "only data").unwrap();
    let ran = biseo.run(&["hook", "test", "hello"]).await;
    assert_eq!(ran.code, Some(1));
    assert_snapshot!(ran.stdout, @r"
    Hook         a.sh: failed (CRLF line endings)
    Hook         b.sh: failed (no #! line)
    Hook         c: failed (No such file or directory (os error 2))
    Hook         d: failed (exit status: 1 oops)
    Hook         e: failed (bad JSON)
    Hook         f: failed (too much output)
    Hook         g: failed (entity not found)
    Hook         h.sh: failed (not executable)
    Problem      Your hook a.sh failed, so I went on without it. It has Windows (CRLF) line endings: save it with LF.
    Problem      Your hook b.sh failed, so I went on without it. It must start with a line such as `#!/bin/sh`, with no BOM before it.
    Problem      Your hook c failed, so I went on without it. It couldn't be started (No such file or directory (os error 2)): check the program that its first line names.
    Problem      Your hook d failed, so I went on without it. It ended with an error (exit status: 1 oops).
    Problem      Your hook e failed, so I went on without it. Its JSON can't be read (EOF while parsing a value at line 1 column 12).
    Problem      Your hook f failed, so I went on without it. It printed more than 256 KiB.
    Problem      Your hook g failed, so I went on without it. It couldn't be started (entity not found): check the program that its first line names.
    Problem      Your hook h.sh failed, so I went on without it. It isn't executable: run `chmod +x` on it.
    Text         hello
    Auto-memory  nothing to keep
    Route        main (rule 9)
    ");
}

#[tokio::test]
async fn a_guard_holds_messages_in_any_letter_case_and_when_its_folder_is_gone() {
    let biseo = Installed::with_config("language = 'en'");
    install(&biseo.file(""), "a.guard.sh.OFF", "#!/bin/sh\nexit 2");
    install(&biseo.file(""), "b.Guard.sh", "#!/bin/sh\nexit 1");
    let held = async || biseo.json(&["hook", "test", "hello"]).await["held"].to_string();
    assert!(held().await.contains("your guard b.Guard.sh failed"));
    std::fs::remove_dir_all(biseo.file("hooks")).unwrap();
    assert_eq!(held().await, "null");
    std::os::unix::fs::symlink("unplugged/hooks", biseo.file("hooks")).unwrap();
    assert!(held().await.contains("That folder can't be read"));
}

#[tokio::test]
async fn a_hook_gets_no_token_and_may_leave_something_running() {
    let biseo = Installed::with_config("");
    // The child holds the hook's output open until the test's folder goes.
    install(
        &biseo.file(""),
        "env",
        "#!/bin/sh\nexport\n(while [ -d \"$BISEO_HOME\" ]; do /bin/sleep 1; done) &",
    );
    let mut command = biseo.command(&["hook", "test", "hello"]);
    let output = command.env("TELEGRAM_BOT_TOKEN", "1:made-up").env("OTHER_KEY", "made-up").output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert!(
        shown.contains("CLAUDE_PROJECT_DIR") && shown.contains("TZ=") && !shown.contains("made-up"),
        "{shown}"
    );
    assert!(!shown.contains("CLAUDE_CODE_"), "{shown}");
}

#[tokio::test]
async fn the_examples_do_what_they_say() {
    let python = std::process::Command::new("python3").env_clear().arg("-V").output();
    if !python.is_ok_and(|ran| ran.status.success()) {
        return skipped("the example hooks, which need python3");
    }
    let biseo = Installed::with_config("language = 'en'");
    for example in Path::new(env!("CARGO_MANIFEST_DIR")).join("hooks").read_dir().unwrap().flatten() {
        assert_ne!(example.metadata().unwrap().permissions().mode() & 0o111, 0);
        let script = std::fs::read_to_string(example.path()).unwrap();
        install(&biseo.file(""), example.file_name().to_str().unwrap(), &script);
    }
    let test = async |arguments: &[&str]| biseo.json(&[&["hook", "test"], arguments].concat()).await;
    assert!(test(&["hello"]).await["held"].as_str().unwrap().contains("confidential.txt"));
    std::fs::write(biseo.file("confidential.txt"), "Project Heron\n\n해오라기\n").unwrap();
    assert!(
        test(&["해오라기는 언제 끝나?"]).await["blocked"].as_str().unwrap().ends_with("it mentions 해오라기")
    );
    assert_eq!(test(&["t order toner"]).await["text"], "/task order toner");
    assert_eq!(test(&["ping"]).await["answer"], "pong");
    assert_eq!(test(&["--stop", "Short."]).await["objections"], json!([]));
    assert_eq!(
        test(&["--stop", &"long ".repeat(300)]).await["objections"],
        json!(["Say it in under 1200 characters."])
    );
}
