use biseo::actions::{Action, Status};
use biseo::pipeline::Request;
use insta::assert_snapshot;
use serde_json::json;

use super::agent::with_claude;
use crate::support::binary::Installed;
use crate::support::claude::{Gate, MockClaude, Step};
use crate::support::eventually;
use crate::support::phone::Draft;
use crate::support::scene::{BOTH, Scene, Setup};

async fn add(claude: &MockClaude, scene: &mut Scene, name: &str, prompt: &str, session: &str) {
    let job = json!({ "name": name, "cron": "0 * * * *", "prompt": prompt, "session": session });
    claude.on(&format!("set up {name}."), [Step::tool("schedule", job), Step::say("Scheduled.")]);
    scene.say(&format!("set up {name}.")).await;
}

#[tokio::test]
async fn a_job_reports_or_stays_silent_and_yes_means_something() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    claude.on("check the fares", [Step::say("Fares fell to $80. Book one?")]);
    scene.say("/schedule every day at 10am check the fares").await;
    scene.until("10:00").await;
    assert!(!claude.last_request().tool_names().contains(&"mcp__biseo__schedule".to_owned()));
    claude.on("\nyes", [Step::say("Booking.")]);
    scene.say("yes").await;
    assert!(claude.last_request().prompt().contains("Book one?"));
    claude.on("check the fares", [Step::tool("nothing_new", json!({})), Step::say("NO_REPLY")]);
    assert_eq!(scene.until("2027-04-13 10:00").await, "");
    scene.say("/schedule run check-the-fares").await;
    scene.say("/schedule pause check-the-fares").await;
    assert_eq!(scene.until("2027-04-14 10:00").await, "");
    scene.say("/schedule").await;
    scene.say("/schedule remove check-the-fares").await;
    assert_snapshot!(scene.end().await, @r"
    > /schedule every day at 10am check the fares
    Scheduled check-the-fares: check the fares
    First run: today, Mon Apr 12, 10:00 am
    [Undo]
    (Mon 10:00)
    check-the-fares
    Fares fell to $80. Book one?
    > yes
    Booking.
    (Tue 10:00)
    > /schedule run check-the-fares
    Running check-the-fares now.
    check-the-fares had nothing to report.
    > /schedule pause check-the-fares
    Paused check-the-fares.
    [Undo]
    (Wed 10:00)
    > /schedule
    check-the-fares · paused · check the fares
    /schedule takes run, pause, resume or remove, and a name.
    > /schedule remove check-the-fares
    Removed check-the-fares.
    [Undo]
    ");
}

#[tokio::test]
async fn a_job_is_isolated_or_a_fork_of_the_chat_or_only_a_note() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    for (name, prompt, session) in
        [("a", "blank job", "isolated"), ("b", "forked job", "main"), ("c", "ask about lunch", "note")]
    {
        add(&claude, &mut scene, name, prompt, session).await;
    }
    scene.until("10:00").await;
    assert!(!claude.asked("\nblank job").await.text().contains("set up a."));
    assert!(claude.asked("\nforked job").await.text().contains("set up a."));
    assert!(claude.requests().iter().all(|request| !request.prompt().contains("ask about lunch")));
    scene.say("hello").await;
    assert!(claude.last_request().prompt().contains("ask about lunch"));
}

#[tokio::test]
async fn an_expired_login_is_told_once_and_repeated_failures_pause_the_job() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    add(&claude, &mut scene, "fares", "check the fares", "isolated").await;
    claude.on("\ncheck the fares", [Step::status(401, "authentication_error")]);
    for hour in ["10:00", "11:00", "12:00", "13:00"] {
        scene.until(hour).await;
    }
    let (responding, mut responses) = tokio::sync::mpsc::unbounded_channel();
    scene.pipeline().request(Request::Look(Status {}.call()), &responding).await;
    assert!(format!("{:?}", responses.recv().await).contains("isn't logged in"));
    claude.on("\ncheck the fares", [Step::say("Unchanged at $80.")]);
    scene.press("Resume").await;
    scene.until("14:00").await;
    assert_snapshot!(scene.end().await, @r"
    > set up fares.
    Scheduled.
    [Undo]
    (Mon 10:00)
    The job fares didn't finish.
    Claude Code isn't logged in. Run claude on my machine and log in. Notes, tasks and reminders still work.
    [Retry]
    (Mon 11:00)
    (Mon 12:00)
    I paused fares after 3 failures in a row.
    Claude Code isn't logged in. Run claude on my machine and log in. Notes, tasks and reminders still work.
    [Resume]
    (Mon 13:00)
    > (presses Resume)
    (edited) fares is back on. Next run: today, Mon Apr 12, 2:00 pm
    [Undo]
    (Mon 14:00)
    fares
    Unchanged at $80.
    ");
}

#[tokio::test]
async fn the_daily_budget_stops_jobs_and_never_the_chat() {
    let Some(claude) = MockClaude::start().await else { return };
    let mut scene =
        Setup::default().with_config(claude.config() + "\ndaily_budget_usd = 0.001").on(BOTH[0]).await;
    add(&claude, &mut scene, "fares", "check the fares", "isolated").await;
    let said = [scene.until("10:00").await, scene.until("11:00").await, scene.until("12:00").await];
    assert_eq!(said.concat().matches("unattended work is spent").count(), 1, "{said:?}");
    assert_eq!(
        claude.requests().iter().filter(|request| request.prompt().contains("\ncheck the fares")).count(),
        1
    );
    assert_eq!(scene.say("hello").await, "Understood.");
}

#[tokio::test]
async fn a_job_that_is_still_at_work_when_it_is_next_due_is_skipped() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let gate = Gate::new();
    claude.on("crunch", [Step::gated(&gate, Step::say("Crunched."))]);
    scene.say("/schedule every minute crunch").await;
    scene.jump_to("09:01");
    claude.asked("crunch").await;
    scene.jump_to("09:02");
    eventually("the next run", || (scene.count("inbox WHERE key LIKE 'job:%'") == 2).then_some(())).await;
    assert_eq!(scene.count("inbox WHERE silence = 'the run before it had not ended'"), 1);
    gate.open();
    assert_eq!(scene.settle().await.matches("Crunched.").count(), 1);
    assert_eq!(scene.count("runs"), 1);
}

#[tokio::test]
async fn slow_jobs_are_capped_and_leave_the_chat_free() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    let gate = Gate::new();
    claude.on("crunch", [Step::gated(&gate, Step::say("Crunched."))]);
    for name in ["one", "two", "three", "four"] {
        scene.say(&format!("/schedule every day at 10am {name} crunch")).await;
    }
    scene.jump_to("10:00");
    claude.asked("\none crunch").await;
    claude.on("hello", [Step::say("Hello.")]);
    scene.post(Draft::text("hello"));
    scene.sees("Hello.").await;
    assert_eq!(scene.count("runs WHERE started_at IS NOT NULL AND ended_at IS NULL"), 2);
    gate.open();
    assert_eq!(scene.settle().await.matches("Crunched.").count(), 4);
}

#[tokio::test]
async fn the_cli_talks_schedules_and_says_no_for_an_absent_owner() {
    let Some(claude) = MockClaude::start().await else { return };
    let biseo = Installed::with_config(&Setup::default().with_claude(&claude).config(None));
    claude
        .on("hello", [Step::tool("Bash", json!({ "command": "touch a.txt" })), Step::say("I couldn't.")])
        .on("check the fares", [Step::say("$80")]);
    let asked = biseo.run(&["ask", "hello"]).await;
    assert!(asked.stdout == "I couldn't." && asked.stderr.contains("touch a.txt"), "{asked:?}");
    assert_eq!(
        biseo
            .run(&["schedule", "add", "fares", "--cron", "0 9 * * 1-5", "--prompt", "check the fares"])
            .await
            .code,
        Some(0)
    );
    assert_eq!(biseo.run(&["schedule", "run", "fares"]).await.stdout, "fares\n$80");
    biseo.run(&["schedule", "pause", "fares"]).await;
    assert_eq!(biseo.json(&["schedule", "list"]).await[0]["paused"], true);
    assert_eq!(biseo.run(&["schedule", "remove", "nope"]).await.code, Some(1));
}

#[tokio::test]
async fn an_agent_that_may_list_jobs_can_neither_add_nor_remove_one() {
    let Some((claude, mut scene)) = with_claude().await else { return };
    scene.say("/schedule every day at 10am check the fares").await;
    scene.write("agents/main.toml", "[permissions]\nactions = ['jobs']");
    let order = |text| Step::tool("jobs", json!({ "text": text }));
    claude.on("tidy up", [order("remove check-the-fares"), order("every day at 9am sing"), Step::say("No.")]);
    scene.say("tidy up").await;
    let results = claude.last_request().tool_results();
    assert!(
        results.len() == 2 && results.iter().all(|told| told.contains("unknown field `text`")),
        "{results:?}"
    );
    assert_eq!(
        (scene.count("prompt_jobs"), scene.count("prompt_jobs WHERE name = 'check-the-fares'")),
        (1, 1)
    );
}
