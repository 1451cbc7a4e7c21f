//! Files and previews on their way out.

use biseo::chat::Upload;

use super::*;
use crate::support::phone::PNG;

impl Bench {
    async fn send_file(&self, name: &str, bytes: &[u8]) -> Result<MessageId, SendError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let nonce = &bytes.len().to_string();
        self.discord.send_file(&Upload { to: &address(HOME), path: file.path(), name, nonce }).await
    }

    async fn preview(&self, earlier: &Option<MessageId>, markdown: &str) -> Option<MessageId> {
        self.discord.preview(&address(HOME), earlier.as_ref(), markdown).await
    }
}

#[tokio::test]
async fn a_file_arrives_once_under_its_name_and_within_the_limit() {
    let bench = Bench::online().await;
    let largest = vec![7; 10 << 20];
    bench.fake.fail_sends(&[SendFault::AnswerLost]);
    std::assert_matches!(bench.send_file("chart", PNG).await, Err(SendError::Transient(_)));
    bench.send_file("chart", PNG).await.unwrap();
    bench.send_file("회의록 4월.pdf", &largest).await.unwrap();
    let refusal = bench.send_file("vast.zip", &[&largest, PNG].concat()).await;
    assert_eq!(refusal, Err(SendError::Refused("vast.zip is over the limit of 10 MiB".into())));
    let files: Vec<_> = bench.fake.shown().into_iter().map(|shown| shown.file.unwrap()).collect();
    assert!(files == [("chart.png".into(), PNG.into()), ("회의록 4월.pdf".into(), largest)]);
}

#[tokio::test]
async fn a_preview_is_one_message_that_shows_the_tail_and_is_withdrawn() {
    let bench = Bench::online().await;
    bench.fake.fail_sends(&[SendFault::AnswerLost]);
    assert_eq!(bench.preview(&None, "a **b").await, None);
    let preview = bench.preview(&None, "a **b c").await;
    assert_eq!(bench.preview(&preview, &format!("{}\n\nthe end", "긴 글 ".repeat(900))).await, preview);
    let previews = bench.fake.previews();
    assert!(
        previews.len() == 2 && previews[0] == "a **b" && previews[1].ends_with("the end"),
        "{previews:?}"
    );
    assert!(bench.fake.preview_showing() && bench.shown().is_empty());
    bench.discord.withdraw(&address(HOME), &preview.unwrap()).await;
    assert!(!bench.fake.preview_showing());
}

#[tokio::test]
async fn a_preview_leaves_the_last_sends_to_the_answer() {
    let bench = Bench::online().await;
    bench.fake.set(|settings| settings.send_limit = Some(5));
    for _ in 0..10 {
        bench.preview(&None, "so far").await;
    }
    bench.send(&letter("1", "the answer")).await.unwrap();
    bench.send(&letter("2", "and the rest")).await.unwrap();
    assert_eq!((bench.fake.previews().len(), bench.fake.tally().rate_limited), (3, 0));
    bench.pass(5);
    assert!(bench.preview(&None, "the next").await.is_some());
}

#[tokio::test]
async fn a_preview_with_the_same_words_is_not_taken_for_an_earlier_try() {
    let bench = Bench::online().await;
    let maybe_sent_since = Some(bench.clock.now());
    bench.preview(&None, "Done").await.unwrap();
    bench.pass(600);
    bench.send(&Letter { maybe_sent_since, ..letter("1", "Done") }).await.unwrap();
    assert_eq!(bench.shown(), ["Done"]);
}
