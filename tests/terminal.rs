//! The chat in the terminal, through the built program.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::binary::Installed;
use crate::support::claude::{MockClaude, Step};
use crate::support::scene::Setup;

#[tokio::test]
async fn a_line_that_cannot_be_stored_waits_until_it_can() {
    let biseo = Installed::with_config(&Setup::default().config(None));
    biseo.run(&["ask", "/tasks"]).await;
    let db = rusqlite::Connection::open(biseo.file("biseo.db")).unwrap();
    let refuse = "CREATE TRIGGER no_room BEFORE INSERT ON inbox BEGIN SELECT raise(ABORT, 'no room'); END";
    db.execute_batch(refuse).unwrap();

    let mut command = biseo.command(&["run"]);
    let mut chat =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    chat.stdin.take().unwrap().write_all(b"/task order toner\n").unwrap();
    let mut log = BufReader::new(chat.stderr.take().unwrap()).lines();
    let was_told = log.any(|line| line.unwrap().contains("no room"));
    db.execute_batch("DROP TRIGGER no_room").unwrap();
    let said = String::from_utf8(chat.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((was_told, said.trim()), (true, "Task added: order toner\n[1] Undo"));
}

#[tokio::test]
async fn a_choice_that_an_agent_worded_sends_no_escape_sequence() {
    let Some(claude) = MockClaude::start().await else { return };
    let question = json!({ "question": "Which colour?", "options": ["Red", "Blue\u{1b}[2J"] });
    claude.on("paint", [Step::tool("ask", question), Step::say("Painted.")]);
    let biseo = Installed::with_config(&Setup::default().with_claude(&claude).config(None));
    let said = biseo.run_with_input(&["run"], "paint the shed\n1\n").await.stdout;
    assert!(said.contains("[1] Red  [2] Blue\u{FFFD}[2J"), "{said:?}");
}
