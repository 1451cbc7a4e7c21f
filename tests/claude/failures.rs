//! Each way that a turn can fail ends it, with the right reason.

use std::time::Duration;

use biseo::agents::claude::{SessionId, version};

use super::*;
use crate::support::claude::{API_KEY, DEFAULT_REPLY, INPUT_TOKENS};
use crate::support::eventually;

const HOUR: Duration = Duration::from_secs(3600);

/// Moves the clock until the turn ends. One jump might fall just before a line that winds the watchdog again.
async fn as_hours_pass(rig: &Rig, process: &mut Process) -> Ending {
    let hours = async {
        loop {
            rig.clock.set(rig.clock.after(HOUR));
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! { ending = ending(process) => ending, ending = hours => ending }
}

#[tokio::test]
async fn api_errors_are_named_and_the_process_lives_on() {
    let Some(rig) = Rig::start().await else { return };
    let too_long = "prompt is too long: 300000 tokens > 200000 maximum";
    let in_a_while = Step::error(429, "rate_limit_error", "slow down").header("retry-after", "50");
    let mut process = rig.process().await;
    for (step, expected) in [
        (Step::status(401, "authentication_error"), Failure::NotLoggedIn),
        (Step::status(429, "rate_limit_error"), Failure::RateLimited { until: None }),
        (Step::error(529, "overloaded_error", "busy"), Failure::Overloaded),
        (Step::status(500, "api_error"), Failure::Overloaded),
        (Step::error(400, "invalid_request_error", too_long), Failure::TooLong),
    ] {
        rig.mock.on("", [step]);
        assert_eq!(failure(&mut process, "hello").await, expected);
    }
    rig.mock.on("", [in_a_while]);
    let limited = failure(&mut process, "hello").await;
    let Failure::RateLimited { until: Some(until) } = limited else { panic!("{limited:?}") };
    // The CLI adds a little at random.
    assert!((50..70).contains(&(until - rig.clock.now()).num_seconds()), "{until}");
    rig.mock.on("", [Step::error(400, "invalid_request_error", &format!("{API_KEY} has no credit"))]);
    let said = failure(&mut process, "hello").await.to_string();
    assert!(said.contains("<secret> has no credit"), "{said}");
    rig.mock.on("", []);
    assert_eq!(reply(&mut process, "hello").await, DEFAULT_REPLY);
}

#[tokio::test]
async fn a_missing_program_folder_login_or_server_is_named() {
    let Some(mut rig) = Rig::start().await else { return };
    let absent = Install { command: rig.work.join("absent"), ..rig.install.clone() };
    assert_eq!(
        Process::spawn(&absent, rig.launch(), Clock::System).await.unwrap_err(),
        Failure::NotInstalled
    );
    assert_eq!(version(&absent).await, Err(Failure::NotInstalled));
    let nowhere = Launch { cwd: rig.work.join("absent"), ..rig.launch() };
    let refusal = Process::spawn(&rig.install, nowhere, Clock::System).await.unwrap_err();
    assert!(refusal.to_string().contains("absent: No such file"), "{refusal}");

    // Bound and not listening, so that nothing else can take the port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    rig.set("ANTHROPIC_BASE_URL", &format!("http://{}", closed.local_addr().unwrap()));
    assert_eq!(failure(&mut rig.process().await, "hi").await, Failure::Unreachable);
    rig.install.env.remove("ANTHROPIC_API_KEY");
    assert_eq!(failure(&mut rig.process().await, "hi").await, Failure::NotLoggedIn);
}

#[tokio::test]
async fn a_vanished_session_is_named() {
    let Some(rig) = Rig::start().await else { return };
    for session in
        [Session::Resume(SessionId::new()), Session::Fork { from: SessionId::new(), id: SessionId::new() }]
    {
        let mut process = rig.spawn(Launch { session, ..rig.launch() }).await;
        assert_eq!(failure(&mut process, "hi").await, Failure::SessionGone);
        assert!(!process.is_alive());
        assert_eq!(failure(&mut process, "hi again").await, Failure::SessionGone);
    }
}

#[tokio::test]
async fn a_spent_budget_ends_the_run_and_is_counted() {
    let Some(rig) = Rig::start().await else { return };
    rig.mock.on("", vec![Step::tool("Glob", json!({ "pattern": "*" })); 9]);
    let mut process = rig.spawn(Launch { max_budget_usd: Some(0.0001), ..rig.launch() }).await;
    let Ending { result, usage } = turn(&mut process, Input::text("go")).await;
    assert_eq!((result, rig.mock.requests().len()), (Err(Failure::OverBudget), 1));
    assert!(usage.cost_usd > 0.0001);
}

#[tokio::test]
async fn a_crash_is_reported_briefly_and_without_the_key() {
    let Some(rig) = Rig::start().await else { return };
    let noisy = r#"yes noise | head -c 70000000 | tr -d '\n'; yes | head -n 99999 >&2; echo "bad $ANTHROPIC_API_KEY" >&2; exit 3"#;
    let mut process = rig.spawn_under(noisy, rig.launch()).await;
    assert_eq!(
        failure(&mut process, "hi").await,
        Failure::Crashed("exit status: 3: y y bad <secret>".into())
    );
    assert!(!process.is_alive());
}

#[tokio::test]
async fn silence_is_a_hang_before_the_answer_during_it_and_at_the_start() {
    let Some(rig) = Rig::start().await else { return };
    rig.mock.on("before", [Step::hang()]).on("during", [Step::stall("Well")]);

    let mut process = rig.process().await;
    process.send(Input::text("before"));
    rig.mock.asked("before").await;
    assert_eq!(as_hours_pass(&rig, &mut process).await.result, Err(Failure::Hung));
    assert!(!process.is_alive());

    let mut process = rig.process().await;
    process.send(Input::text("during"));
    assert_eq!(next(&mut process).await, TurnEvent::Text("Well".into()));
    let Ending { result, usage } = as_hours_pass(&rig, &mut process).await;
    assert_eq!((result, usage.input_tokens), (Err(Failure::Hung), INPUT_TOKENS));

    let mut process = rig.spawn_under("sleep 600", rig.launch()).await;
    process.send(Input::text("start"));
    assert_eq!(as_hours_pass(&rig, &mut process).await.result, Err(Failure::Hung));
}

#[tokio::test]
async fn idling_waiting_on_us_and_running_a_long_command_are_not_hangs() {
    let Some(rig) = Rig::start().await else { return };
    let command = "touch started; until [ -e finish ]; do sleep 0.05; done";
    rig.mock.on("build", [Step::tool("Bash", json!({ "command": command })), Step::say("Built.")]);
    let mut process = rig.process().await;
    let pass = async |time| {
        rig.clock.set(rig.clock.after(time));
        tokio::task::yield_now().await;
    };
    reply(&mut process, "hi").await;
    pass(9 * HOUR).await;
    process.send(Input::text("build"));
    let TurnEvent::Permission { id, .. } = request(&mut process).await else { panic!() };
    pass(9 * HOUR).await;
    process.allow(id);
    eventually("the command", || rig.work.join("started").exists().then_some(())).await;
    pass(HOUR / 2).await;
    write(rig.work.join("finish"), "");
    assert_eq!(ending(&mut process).await.result.unwrap().text, "Built.");
}

#[tokio::test]
async fn a_turn_can_be_stopped_at_any_point_and_the_process_lives_on() {
    let Some(rig) = Rig::start().await else { return };
    rig.mock.on("think", [Step::stall("Hm")]).on("call", [Step::tool("remind", json!({}))]);
    rig.mock.on("ask", [Step::tool("Bash", json!({ "command": "touch x" }))]);
    let mut process = rig.process().await;
    let stopped =
        async |process: &mut Process| assert_eq!(ending(process).await.result, Err(Failure::Stopped));

    // Before the CLI is up, then at ever later moments of starting a turn.
    for pause in 0..12 {
        process.send(Input::text("think"));
        process.send(Input::text("think more"));
        tokio::time::sleep(Duration::from_millis(pause)).await;
        process.interrupt();
        stopped(&mut process).await;
        stopped(&mut process).await;
        process.interrupt();
        assert_eq!(reply(&mut process, "hello").await, DEFAULT_REPLY);
    }

    process.send(Input::text("think"));
    assert_eq!(next(&mut process).await, TurnEvent::Text("Hm".into()));
    process.interrupt();
    stopped(&mut process).await;

    for text in ["call", "ask"] {
        process.send(Input::text(text));
        let (TurnEvent::ToolCall { id, .. } | TurnEvent::Permission { id, .. }) = request(&mut process).await
        else {
            panic!()
        };
        process.interrupt();
        assert_eq!(next(&mut process).await, TurnEvent::Withdrawn(id.clone()));
        process.allow(id);
        stopped(&mut process).await;
    }
    assert_eq!(reply(&mut process, "hello").await, DEFAULT_REPLY);
    assert!(!rig.work.join("x").exists());
}

#[tokio::test]
async fn a_cli_that_ignores_a_stop_is_forced() {
    let Some(rig) = Rig::start().await else { return };
    rig.mock.on("think", [Step::hang()]);
    let deaf = r#"while IFS= read -r line; do case $line in *'"interrupt"'*) ;; *) printf '%s\n' "$line";; esac; done | "$0" "$@""#;
    let mut process = rig.spawn_under(deaf, rig.launch()).await;
    process.send(Input::text("think"));
    rig.mock.asked("think").await;
    process.interrupt();
    assert_eq!(ending(&mut process).await.result, Err(Failure::Stopped));
    assert!(!process.is_alive());
}

#[tokio::test]
async fn a_line_with_half_an_emoji_is_still_heard() {
    let Some(rig) = Rig::start().await else { return };
    rig.mock
        .on("smile", [Step::tool("Bash", json!({ "command": "touch HALF" })), Step::say("HALF WHOLE PLAIN")]);
    // The mock's own strings can't hold one.
    let halving = r#""$0" "$@" | while IFS= read -r line; do
        printf '%s\n' "$line" | sed 's/HALF/\\ud83d/g; s/WHOLE/\\ud83d\\ude00/g; s/PLAIN/\\\\ud83d/g'; done"#;
    let mut process = rig.spawn_under(halving, rig.launch()).await;
    assert_eq!(reply(&mut process, "smile").await, "\u{fffd} 😀 \\ud83d");
    assert_eq!(rig.mock.last_request().tool_results(), [ASKED]);
}
