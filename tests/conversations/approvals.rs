use insta::assert_snapshot;
use serde_json::json;

use super::agent::with_claude;
use crate::support::claude::{MockClaude, Step};
use crate::support::phone::{Draft, STRANGER};
use crate::support::scene::{Scene, Setup};

fn touch(claude: &MockClaude, name: &str) {
    let command = Step::tool("Bash", json!({ "command": format!("touch {name}") }));
    claude.on(&format!("make {name}"), [command, Step::say("That's that.")]);
}

fn made(scene: &Scene, name: &str) -> bool {
    scene.home.workspace("main").join(name).exists()
}

#[tokio::test]
async fn the_shell_asks_with_the_exact_command_and_only_an_owner_can_say_yes() {
    let Some(claude) = MockClaude::start().await else { return };
    ["a.txt", "b.txt", "c.txt"].iter().for_each(|name| touch(&claude, name));
    let transcript = Setup::default().with_claude(&claude).on_all(async |scene| {
        scene.say("make a.txt").await;
        scene.phone.press(STRANGER, scene.message_with("Allow once"), "Allow once");
        scene.press("Deny").await;
        scene.say("make b.txt").await;
        scene.say("yes").await;
        scene.say("make c.txt").await;
        scene.press("Always allow").await;
        scene.say("make c.txt again").await;
        assert_eq!(["a.txt", "b.txt", "c.txt"].map(|name| made(scene, name)), [false, true, true]);
        scene.press("Undo").await;
        assert!(scene.say("make c.txt once more").await.contains("[Allow once]"));
    });
    assert_snapshot!(transcript.await, @r"
    > make a.txt
    Biseo wants to run a command.
    touch a.txt
    With no answer by today, Mon Apr 12, 10:00 am, it's a no.
    [Allow once] [Always allow] [Deny]
    > (presses Deny)
    (edited) Declined, 9:00 am
    That's that.
    > make b.txt
    Biseo wants to run a command.
    touch b.txt
    With no answer by today, Mon Apr 12, 10:00 am, it's a no.
    [Allow once] [Always allow] [Deny]
    > yes
    Allowed once, 9:00 am
    That's that.
    > make c.txt
    Biseo wants to run a command.
    touch c.txt
    With no answer by today, Mon Apr 12, 10:00 am, it's a no.
    [Allow once] [Always allow] [Deny]
    > (presses Always allow)
    (edited) Allowed in this folder from now on: Bash(touch c.txt)
    [Undo]
    That's that.
    > make c.txt again
    That's that.
    > (presses Undo)
    (edited) Undone. I'll ask again before: Bash(touch c.txt)
    > make c.txt once more
    Biseo wants to run a command.
    touch c.txt
    With no answer by today, Mon Apr 12, 10:00 am, it's a no.
    [Allow once] [Always allow] [Deny]
    ");
}

#[tokio::test]
async fn expiry_a_new_message_and_a_restart_all_mean_no() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    touch(&claude, "a.txt");
    scene.say("make a.txt").await;
    scene.jump_to("10:01");
    scene.sees("That's that").await;
    scene.say("make a.txt").await;
    scene.post(Draft::text("something else"));
    scene.sees("Understood").await;
    scene.say("make a.txt").await;
    scene.stop().await;
    scene.start().await;
    scene.sees("cut off").await;
    assert!(!made(&scene, "a.txt"));
    assert!(scene.phone.shown().iter().all(|shown| !shown.buttons.contains(&"Allow once".to_owned())));
    assert_snapshot!(scene.end().await, @r"
    > make a.txt
    Biseo wants to run a command.
    touch a.txt
    With no answer by today, Mon Apr 12, 10:00 am, it's a no.
    [Allow once] [Always allow] [Deny]
    (Mon 10:01)
    (edited) No answer, so it's a no.
    That's that.
    > make a.txt
    Biseo wants to run a command.
    touch a.txt
    With no answer by today, Mon Apr 12, 11:01 am, it's a no.
    [Allow once] [Always allow] [Deny]
    > something else
    (edited) No answer, so it's a no.
    That's that.
    Understood.
    > make a.txt
    Biseo wants to run a command.
    touch a.txt
    With no answer by today, Mon Apr 12, 11:01 am, it's a no.
    [Allow once] [Always allow] [Deny]
    (edited) No answer, so it's a no.
    I was cut off partway. Some of it may have been done, so I didn't start it again.
    Your message was: “make a.txt”
    [Retry]
    ");
}

#[tokio::test]
async fn the_agents_question_takes_a_button_or_words() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let ask =
        |question| Step::tool("ask", json!({ "question": question, "options": ["Morning", "Evening"] }));
    claude.on("book both", [ask("The gym?"), ask("The pool?"), Step::say("Booked.")]);
    assert_eq!(scene.say("book both").await, "The gym?\n[Morning] [Evening] [Skip]");
    scene.press("Evening").await;
    scene.say("around noon").await;
    assert_eq!(claude.last_request().tool_results(), ["Evening", "around noon"]);
}

#[tokio::test]
async fn an_agent_reads_memory_and_nothing_else_of_the_home() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.say("/remember I park on level 3").await;
    let read = |path| Step::tool("Read", json!({ "file_path": path }));
    claude.on(
        "look around",
        [read(scene.memory_file("wiki/facts.md")), read(scene.home.config()), Step::say("Looked.")],
    );
    assert_eq!(scene.say("look around").await, "Looked.");
    let request = claude.last_request();
    assert!(request.tool_results()[0].contains("level 3") && !request.text().contains(&scene.phone.token()));
}
