//! Fetching models from a hub on loopback that can misbehave.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, Uri};
use biseo::voice::{Entry, ModelError, Models, Settings, Voice};
use futures_util::{StreamExt, stream};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::sync::watch;

const SIZE: usize = 3 << 20;

#[derive(Clone, Copy)]
enum Fault {
    Refuse,
    Garble,
    IgnoreRange,
    /// Sends so many bytes, and once the client has them, breaks the connection.
    BreakAfter(usize),
    StallAfter(usize),
}

struct Hub {
    models: Models,
    entry: Entry,
    /// Each request's path, and the byte that it asked to start from.
    asked: Arc<Mutex<Vec<(String, usize)>>>,
    /// How many bytes the client has reported.
    received: watch::Sender<u64>,
    _folder: TempDir,
}

fn weights() -> Vec<u8> {
    Vec::from_iter(0..=250).repeat(SIZE / 250)[..SIZE].to_vec()
}

impl Hub {
    /// Serves one file at every path, with one fault for each of the first requests.
    async fn with(faults: &[Fault]) -> Self {
        let faults = Arc::new(Mutex::new(VecDeque::from(faults.to_vec())));
        let (asked, (received, seen)) = (Arc::new(Mutex::new(Vec::new())), watch::channel(0));
        let log = asked.clone();
        let app = Router::new().fallback(move |uri: Uri, headers: HeaderMap| async move {
            let range = headers.get("range").map(|range| range.to_str().unwrap());
            let from =
                range.map_or(0, |range| range.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap());
            log.lock().unwrap().push((uri.path().to_owned(), from));
            let status = if from > 0 { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
            let part = |count: usize| stream::iter([Ok(weights()[from..from + count].to_vec())]);
            match faults.lock().unwrap().pop_front() {
                None => (status, Body::from(weights().split_off(from))),
                Some(Fault::Refuse) => (StatusCode::FORBIDDEN, Body::from("no")),
                Some(Fault::Garble) => (status, Body::from(vec![0; SIZE - from])),
                Some(Fault::IgnoreRange) => (StatusCode::OK, Body::from(weights())),
                Some(Fault::StallAfter(count)) => {
                    (status, Body::from_stream(part(count).chain(stream::pending())))
                }
                Some(Fault::BreakAfter(count)) => {
                    let mut seen = seen.clone();
                    let broken = stream::once(async move {
                        seen.wait_for(|&seen| seen >= (from + count) as u64).await.ok();
                        Err(std::io::Error::other("broken"))
                    });
                    (status, Body::from_stream(part(count).chain(broken)))
                }
            }
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let hub = format!("http://{}/mirror/", listener.local_addr().unwrap()).parse().unwrap();
        tokio::spawn(async move { axum::serve(listener, app).await });

        let sha256: String = Sha256::digest(weights()).iter().map(|byte| format!("{byte:02x}")).collect();
        let entry = serde_json::json!({
            "name": "toy", "about": "", "source": "maker/toy", "revision": "abc",
            "weights": { "name": "toy.bin", "size": SIZE, "sha256": sha256 },
        });
        let folder = TempDir::new().unwrap();
        let models = Models { folder: folder.path().join("models"), hub };
        Self { models, entry: serde_json::from_value(entry).unwrap(), asked, received, _folder: folder }
    }

    async fn pull(&self) -> Result<(), ModelError> {
        let received = self.received.clone();
        let path =
            self.models.pull(&self.entry, move |progress| _ = received.send_replace(progress.done)).await?;
        assert!(std::fs::read(path).unwrap() == weights());
        Ok(())
    }

    fn starts(&self) -> Vec<usize> {
        self.asked.lock().unwrap().iter().map(|&(_, from)| from).collect()
    }

    fn files(&self) -> Vec<String> {
        let files = walkdir::WalkDir::new(&self.models.folder).into_iter().map(Result::unwrap);
        let names =
            files.filter(|file| file.file_type().is_file()).map(|f| f.file_name().display().to_string());
        names.filter(|name| !name.starts_with('.')).collect()
    }
}

#[tokio::test]
async fn many_callers_share_one_download_and_only_the_model_is_kept() {
    let hub = Hub::with(&[]).await;
    tokio::try_join!(hub.pull(), hub.pull(), hub.pull()).unwrap();
    assert_eq!(*hub.asked.lock().unwrap(), [("/mirror/maker/toy/resolve/abc/toy.bin".to_owned(), 0)]);
    assert_eq!((hub.files(), *hub.received.borrow()), (vec!["toy.bin".to_owned()], SIZE as u64));

    assert!(hub.models.remove(&hub.entry).await.unwrap());
    assert!(hub.files().is_empty() && !hub.models.remove(&hub.entry).await.unwrap());
}

#[tokio::test]
async fn a_broken_download_resumes_even_from_a_hub_that_ignores_ranges() {
    let hub = Hub::with(&[Fault::BreakAfter(1000), Fault::BreakAfter(500), Fault::IgnoreRange]).await;
    hub.pull().await.unwrap();
    assert_eq!(hub.starts(), [0, 1000, 1500]);
}

#[tokio::test]
async fn a_cancelled_download_leaves_no_model_and_is_taken_up_again() {
    let hub = Hub::with(&[Fault::StallAfter(SIZE - 1)]).await;
    let mut received = hub.received.subscribe();
    tokio::select! {
        outcome = hub.pull() => panic!("{outcome:?}"),
        _ = received.wait_for(|&bytes| bytes == SIZE as u64 - 1) => {}
    }
    assert!(!hub.models.path(&hub.entry).exists());
    hub.pull().await.unwrap();
    std::assert_matches!(hub.starts()[..], [0, from] if from > 0);
}

#[tokio::test]
async fn a_refusal_or_a_bad_checksum_keeps_nothing() {
    let hub = Hub::with(&[Fault::Refuse, Fault::Garble]).await;
    std::assert_matches!(hub.pull().await, Err(ModelError::Refused { status: 403, .. }));
    std::assert_matches!(hub.pull().await, Err(ModelError::Checksum { .. }));
    assert!(hub.files().is_empty());
    hub.pull().await.unwrap();
}

#[tokio::test]
async fn silero_is_optional_and_is_not_asked_for_twice() {
    let hub = Hub::with(&[Fault::Refuse]).await;
    let Models { folder, hub: hub_url } = hub.models.clone();
    // Any file will do for the speech model: fetching doesn't load it.
    let own_file = super::settings(&super::fixture("silence.ogg"));
    let voice = Voice::new(Settings { models_dir: folder.clone(), hub_url, ..own_file });

    voice.fetch(|_| ()).await.unwrap();
    super::eventually("the failure to be noted", || folder.join("silero.unavailable").exists().then_some(()))
        .await;
    hub.models.pull_if_possible(Entry::named("silero").unwrap()).await;
    assert_eq!((hub.starts().len(), voice.is_ready(), voice.has_vad()), (1, true, false));
}
