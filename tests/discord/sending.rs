//! One try at a send, and what makes the next try safe.

use super::*;

#[tokio::test]
async fn markdown_is_split_to_fit_and_shown_as_written() {
    let bench = Bench::online().await;
    let literal = "@everyone a < b, 2 * 3 and snake_case\n1. one\n\n---";
    let chunks = bench.discord.split(&format!("**Saved** `x*y*`\n{literal}\n\n{}", "터".repeat(2500)));
    for (chunk, nonce) in chunks.iter().zip(["1", "2", "3"]) {
        bench.send(&letter(nonce, &chunk.markup)).await.unwrap();
    }
    assert_eq!(bench.shown(), chunks.iter().map(|chunk| chunk.plain.clone()).collect::<Vec<_>>());
    assert!(bench.shown()[0].starts_with(&format!("Saved x*y*\n{literal}")));
    assert_eq!(bench.shown().concat().matches('터').count(), 2500);
}

#[tokio::test]
async fn a_reply_survives_its_target_and_an_edit_replaces_text_and_buttons() {
    let bench = Bench::online().await;
    let asked = bench.say(HOME, "question");
    bench.discord.acknowledge(&address(HOME), &MessageId::new(asked)).await;
    bench.discord.typing(&address(HOME)).await;
    assert_eq!((bench.fake.reacted_to(), bench.fake.tally().typing), (vec![asked], 1));

    let reply_to = Some(MessageId::new(asked));
    let reply = Letter { reply_to, keys: key(&"긴".repeat(90), "a"), ..letter("1", "answer") };
    let id = bench.send(&reply).await.unwrap();
    bench.fake.delete(asked);
    bench.send(&Letter { nonce: "2", ..reply }).await.unwrap();
    bench.discord.edit(&address(HOME), &id, &bench.discord.split("edited")[0], &[]).await.unwrap();
    let shown: Vec<_> =
        bench.fake.shown().into_iter().map(|it| (it.text, it.reply_to, it.buttons.len())).collect();
    assert_eq!(shown, [("edited".into(), Some(asked), 0), ("answer".into(), None, 1)]);
}

#[tokio::test]
async fn each_failure_says_whether_to_try_again() {
    let bench = Bench::online().await;
    let hello = letter("1", "hello");
    bench.fake.fail_sends(&[
        SendFault::Blocked,
        SendFault::ServerError,
        SendFault::RateLimited { seconds: 7 },
    ]);
    std::assert_matches!(bench.send(&hello).await, Err(SendError::Refused(why)) if why.contains("50007"));
    std::assert_matches!(bench.send(&hello).await, Err(SendError::Transient(_)));
    assert_eq!(bench.send(&hello).await, Err(SendError::RateLimited(Duration::from_secs(7))));
    bench.pass(3);
    assert_eq!(bench.send(&hello).await, Err(SendError::RateLimited(Duration::from_secs(4))));
    bench.pass(4);
    bench.send(&hello).await.unwrap();
    assert_eq!(bench.shown(), ["hello"]);
}

#[tokio::test]
async fn an_empty_bucket_is_waited_out_without_a_429() {
    let bench = Bench::online().await;
    bench.fake.set(|settings| settings.send_limit = Some(2));
    bench.send(&letter("1", "one")).await.unwrap();
    bench.send(&letter("2", "two")).await.unwrap();
    assert_eq!(bench.send(&letter("3", "three")).await, Err(SendError::RateLimited(Duration::from_secs(5))));
    bench.pass(5);
    bench.send(&letter("3", "three")).await.unwrap();
    assert_eq!(bench.fake.tally().rate_limited, 0);
}

#[tokio::test]
async fn a_send_whose_answer_was_lost_is_not_doubled_soon_or_late() {
    for (wait, keys) in [(10, vec![]), (HOUR, vec![]), (HOUR, key("Undo", "undo:1"))] {
        let bench = Bench::online().await;
        let first = Letter { keys, ..letter("1", "Saved") };
        let again = Letter { maybe_sent_since: Some(bench.clock.now()), ..first.clone() };
        bench.fake.fail_sends(&[SendFault::AnswerLost]);
        std::assert_matches!(bench.send(&first).await, Err(SendError::Transient(_)));
        bench.pass(wait);
        for _ in 0..2 {
            let id = bench.send(&again).await.unwrap();
            assert_eq!(
                bench.fake.shown().iter().map(|shown| MessageId::new(shown.id)).collect::<Vec<_>>(),
                [id]
            );
        }
    }
}

#[tokio::test]
async fn the_same_words_in_another_reply_are_not_taken_for_this_one() {
    let bench = Bench::online().await;
    let maybe_sent_since = Some(bench.clock.now());
    let [first, second] = ["one", "two"].map(|text| Some(MessageId::new(bench.say(HOME, text))));
    bench.say(HOME, "Saved");
    let pairs = [
        (letter("1", "Saved"), letter("2", "Saved")),
        (
            Letter { reply_to: first, ..letter("3", "Saved") },
            Letter { reply_to: second, ..letter("4", "Saved") },
        ),
        (
            Letter { keys: key("Undo", "undo:1"), ..letter("5", "Saved") },
            Letter { keys: key("Undo", "undo:2"), ..letter("6", "Saved") },
        ),
    ];
    for (sent, unsent) in pairs {
        bench.send(&sent).await.unwrap();
        bench.pass(HOUR);
        bench.send(&Letter { maybe_sent_since, ..unsent }).await.unwrap();
    }
    assert_eq!(bench.shown().len(), 6);
}

#[tokio::test]
async fn the_fake_holds_a_request_to_the_limits_and_the_specification() {
    let fake = FakeDiscord::start(Clock::System).await;
    let request = crate::support::http()
        .build()
        .unwrap()
        .post(format!("{}/api/v10/channels/{}/messages", fake.api_url(), channel_id(HOME)))
        .header("authorization", format!("Bot {}", fake.token()))
        .header("user-agent", "DiscordBot (test, 1)")
        .json(&json!({ "content": "x".repeat(2001), "tts": "yes" }));
    assert_eq!(request.send().await.unwrap().status(), 400);
    let specified = crate::support::outside_data("discord/openapi.json").is_some();
    assert_eq!(fake.violations().len(), 2 + usize::from(specified), "{:?}", fake.violations());
}
