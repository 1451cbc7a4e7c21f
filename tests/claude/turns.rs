//! Turns that go well: text, tools, files, sessions and what they cost.

use base64::prelude::{BASE64_STANDARD, Engine};
use biseo::agents::claude::{Instructions, Question, SessionId, Usage, logged_in, version};

use super::*;
use crate::support::claude::{CACHED_TOKENS, DEFAULT_REPLY, Gate, INPUT_TOKENS, OUTPUT_TOKENS};

#[tokio::test]
async fn an_answer_is_previewed_as_it_grows() {
    let Some(rig) = Rig::start().await else { return };
    let gate = Gate::new();
    rig.mock.on("안녕", [Step::say("반가").and_wait(&gate).and_say("워요")]);
    let mut process = rig.spawn(Launch { model: Some("haiku".into()), ..rig.launch() }).await;
    process.send(Input::text("안녕"));
    assert_eq!(next(&mut process).await, TurnEvent::Text("반가".into()));
    gate.open();
    assert_eq!(next(&mut process).await, TurnEvent::Text("반가워요".into()));
    let Ending { result, usage } = ending(&mut process).await;
    assert_eq!(result.unwrap().text, "반가워요");
    assert!(usage.model.contains("haiku"), "{usage:?}");
    assert_eq!(usage.model, rig.mock.last_request().model());
}

#[tokio::test]
async fn turns_sent_at_once_are_answered_one_by_one() {
    let Some(rig) = Rig::start().await else { return };
    let mut process = rig.process().await;
    for word in ["one", "two", "three"] {
        rig.mock.on(word, [Step::parts(["got ", word])]);
        process.send(Input::text(word));
    }
    for word in ["one", "two", "three"] {
        assert_eq!(ending(&mut process).await.result.unwrap().text, format!("got {word}"));
    }
}

#[tokio::test]
async fn our_tools_are_called_unasked_and_their_results_reach_the_model() {
    let Some(rig) = Rig::start().await else { return };
    let call = Step::tool("remind", json!({ "what": "tea" }));
    rig.mock.on("tea", [call.clone(), call, Step::say("Set.")]);
    let mut process = rig.process().await;
    process.send(Input::text("tea at four"));
    for result in [Err("no time given".to_owned()), Ok("saved".to_owned())] {
        assert_eq!(next(&mut process).await, TurnEvent::UsedTool("remind".into()));
        let TurnEvent::ToolCall { id, name, args } = next(&mut process).await else { panic!() };
        assert_eq!((name.as_str(), args), ("remind", json!({ "what": "tea" })));
        process.tool_result(id.clone(), result);
        process.tool_result(id, Ok("a second answer is ignored".into()));
    }
    let Ending { result, usage } = ending(&mut process).await;
    assert_eq!((result.unwrap().text.as_str(), usage.output_tokens), ("Set.", 3 * OUTPUT_TOKENS));
    let last = rig.mock.last_request();
    assert_eq!(last.tool_results(), ["no time given", "saved"]);
    assert_eq!(last.blocks("tool_result")[0]["is_error"], true);
}

#[tokio::test]
async fn what_was_said_before_a_tool_call_is_kept_unless_it_was_narration() {
    let Some(rig) = Rig::start().await else { return };
    let plan =
        "Take the 9:10 train, change at Daejeon, and you will be at the venue with twenty minutes to spare.";
    let before_tool = |text| Step::say(text).and_tool("remind", json!({}));
    rig.mock.on("substance", [before_tool(plan), Step::say("Saved.")]);
    rig.mock.on("narration", [before_tool("Let me look that up."), Step::say("At 3.")]);
    rig.mock.on("silence", [before_tool("At 4."), Step::empty()]);
    rig.mock.on("nothing", [Step::empty()]);
    let mut process = rig.process().await;
    assert_eq!(reply(&mut process, "substance").await, format!("{plan}\n\nSaved."));
    assert_eq!(reply(&mut process, "narration").await, "At 3.");
    assert_eq!(reply(&mut process, "silence").await, "At 4.");
    assert_eq!(reply(&mut process, "nothing").await, "");
    assert_eq!(reply(&mut process, "hello").await, DEFAULT_REPLY);
}

#[tokio::test]
async fn a_subagent_is_paid_for_and_not_heard() {
    let Some(rig) = Rig::start().await else { return };
    let task = json!({ "description": "Look", "prompt": "inner task", "subagent_type": "general-purpose" });
    rig.mock.on("outer task", [Step::tool("Agent", task), Step::say("Done.")]);
    rig.mock.on("inner task", [Step::say("Findings at great length. ".repeat(9))]);
    let Ending { result, usage } = turn(&mut rig.process().await, Input::text("outer task")).await;
    assert!(rig.mock.last_request().text().contains("Findings"));
    assert_eq!((result.unwrap().text.as_str(), usage.output_tokens), ("Done.", 3 * OUTPUT_TOKENS));
}

#[tokio::test]
async fn the_models_questions_are_answered() {
    let Some(rig) = Rig::start().await else { return };
    let options = ["Blog", "Video"].map(|label| json!({ "label": label, "description": "" }));
    let question =
        json!({ "question": "As what?", "header": "Form", "options": options, "multiSelect": true });
    rig.mock.on("camping", [Step::tool("AskUserQuestion", json!({ "questions": [question] }))]);
    let mut process = rig.process().await;
    process.send(Input::text("camping"));
    let TurnEvent::Questions { id, questions } = request(&mut process).await else { panic!() };
    let options = vec!["Blog".into(), "Video".into()];
    assert_eq!(questions, [Question { text: "As what?".into(), options, several: true }]);
    process.answer(id, vec!["A podcast".into()]);
    ending(&mut process).await.result.unwrap();
    assert!(rig.mock.last_request().tool_results()[0].contains("A podcast"));
}

#[tokio::test]
async fn files_are_told_by_their_contents() {
    let Some(rig) = Rig::start().await else { return };
    let pixel =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    let files = vec![
        write(rig.work.join("photo.txt"), BASE64_STANDARD.decode(pixel).unwrap()),
        write(rig.work.join("paper"), "%PDF-1.4\n%%EOF\n"),
        write(rig.work.join("notes.png"), "회의록"),
        write(rig.work.join("blob.txt"), [0xff, 0, 1]),
        write(rig.work.join("huge.txt"), "filler ".repeat(50_000)),
        rig.work.join("missing.txt"),
    ];
    let mut process = rig.process().await;
    turn(&mut process, Input { files: files.clone(), ..Input::default() }).await.result.unwrap();
    let seen = rig.mock.last_request();
    let shown = seen.blocks("image").into_iter().chain(seen.blocks("document"));
    let shown: Vec<_> = shown.map(|block| block["source"]["media_type"].clone()).collect();
    assert_eq!(shown, ["image/png", "application/pdf", "text/plain"]);
    assert!(seen.text().contains("회의록") && !seen.text().contains("filler"));
    assert!(files.iter().all(|file| seen.prompt().contains(file.to_str().unwrap())));
    assert_eq!(failure(&mut process, " ").await, Failure::Other("the message is empty".into()));
}

#[tokio::test]
async fn an_answer_can_be_held_to_a_schema() {
    let Some(rig) = Rig::start().await else { return };
    #[derive(schemars::JsonSchema)]
    #[allow(dead_code)]
    struct Sorted {
        kind: String,
    }
    rig.mock.on("fits", [Step::tool("StructuredOutput", json!({ "kind": "task" }))]);
    rig.mock.on("misfits", vec![Step::tool("StructuredOutput", json!({ "kind": 7 })); 9]);
    let output_schema = Some(schemars::schema_for!(Sorted).into());
    let mut process = rig.spawn(Launch { output_schema, builtins: Some(vec![]), ..rig.launch() }).await;
    let answer = turn(&mut process, Input::text("fits")).await.result.unwrap();
    assert_eq!(answer.structured, Some(json!({ "kind": "task" })));
    assert_eq!(rig.mock.last_request().tool_names(), ["StructuredOutput"]);
    assert_eq!(failure(&mut process, "misfits").await, Failure::BadSchema);
    assert_eq!(failure(&mut process, "ignores it").await, Failure::BadSchema);
}

#[tokio::test]
async fn a_session_is_resumed_and_forked_with_new_instructions_and_each_turn_is_paid_for_once() {
    let Some(rig) = Rig::start().await else { return };
    let (id, fork) = (SessionId::new(), SessionId::new());
    let launch = |session, text: &str| Launch {
        session,
        instructions: Instructions::Append(text.into()),
        ..rig.launch()
    };
    let usage = async |process: &mut Process, text| turn(process, Input::text(text)).await.usage;

    let mut process = rig.spawn(launch(Session::New(id.clone()), "Be terse.")).await;
    let once = usage(&mut process, "apricot").await;
    let Usage { input_tokens, output_tokens, cached_tokens, cost_usd, .. } = once;
    assert_eq!((input_tokens, output_tokens, cached_tokens), (INPUT_TOKENS, OUTPUT_TOKENS, CACHED_TOKENS));
    assert!(cost_usd > 0.0);
    let same = |usage: Usage| {
        assert!((usage.cost_usd - cost_usd).abs() < 1e-9, "{usage:?}");
        assert_eq!(Usage { cost_usd, ..usage }, once);
    };
    same(usage(&mut process, "banana").await);
    process.close().await;

    let mut process = rig.spawn(launch(Session::Resume(id.clone()), "Be florid.")).await;
    same(usage(&mut process, "cherry").await);
    let seen = rig.mock.last_request();
    assert_eq!(seen.session_id(), id.as_str());
    assert!(
        seen.text().contains("apricot") && seen.system().contains("florid") && !seen.text().contains("terse")
    );

    let mut copy = rig.spawn(launch(Session::Fork { from: id.clone(), id: fork.clone() }, "")).await;
    same(usage(&mut copy, "damson").await);
    assert_eq!(rig.mock.last_request().session_id(), fork.as_str());
    assert!(rig.mock.last_request().text().contains("cherry"));
    same(usage(&mut process, "elder").await);
    assert!(!rig.mock.last_request().text().contains("damson"));
    process.close().await;

    let pid = rig.work.join("pid");
    let noting = r#"echo $$ >pid; exec "$0" "$@""#;
    let mut process =
        rig.spawn_under(noting, Launch { session: Session::Resume(id.clone()), ..rig.launch() }).await;
    same(usage(&mut process, "fig").await);
    orphans::kill(&pid);
    std::assert_matches!(failure(&mut process, "grape").await, Failure::Crashed(_));
    same(usage(&mut rig.spawn(launch(Session::Resume(id), "")).await, "honeydew").await);
}

#[tokio::test]
async fn a_greeting_makes_a_small_request() {
    let Some(rig) = Rig::start().await else { return };
    let builtins =
        "Read Write Edit Glob Grep Bash WebFetch WebSearch AskUserQuestion".split(' ').map(String::from);
    let launch = Launch { builtins: Some(builtins.collect()), ..rig.launch() };
    for (instructions, most) in [
        (Instructions::Replace("Be brief.".into()), 19_000),
        (Instructions::Append("Be brief.".into()), 25_000),
    ] {
        reply(&mut rig.spawn(Launch { instructions, ..launch.clone() }).await, "hi").await;
        let seen = rig.mock.last_request();
        assert!(seen.system().contains("Be brief.") && seen.tool_names().len() == 9);
        assert!(seen.bytes < most, "{} bytes", seen.bytes);
    }
}

#[tokio::test]
async fn the_install_can_be_checked_without_a_model_call() {
    let Some(mut rig) = Rig::start().await else { return };
    assert!(version(&rig.install).await.unwrap().split('.').all(|part| part.parse::<u32>().is_ok()));
    assert_eq!(logged_in(&rig.install).await, Ok(true));
    rig.install.env.remove("ANTHROPIC_API_KEY");
    assert_eq!(logged_in(&rig.install).await, Ok(false));
    assert!(rig.mock.requests().is_empty());
    let config: toml::Table = rig.mock.config().parse().unwrap();
    assert_eq!(config["claude"]["env"]["HOME"].as_str(), rig.install.claude_home().unwrap().to_str());
}
