//! Fakes of the far side, and what tests need to drive them.

pub mod binary;
pub mod browser;
#[allow(dead_code)] // A script language: not every step is in use at once.
pub mod claude;
pub mod discord;
pub mod feeds;
mod form;
pub mod google;
pub mod imessage;
pub mod intake;
pub mod phone;
pub mod podman;
pub mod radicale;
pub mod scene;
pub mod speech;
pub mod supervisor;
pub mod telegram;
pub mod things;

use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A file of outside test data. Says so and returns None when it isn't there.
pub fn outside_data(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("BISEO_TEST_DATA")
        .map_or_else(|| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/data"), PathBuf::from);
    let path = folder.join(name);
    if !path.exists() {
        skipped(&format!("checks that need {name}; BISEO_TEST_DATA names its folder"));
        return None;
    }
    Some(path)
}

/// For calling a server on loopback.
pub fn http() -> reqwest::ClientBuilder {
    biseo::http::public_client().no_proxy()
}

/// Writes past the test harness's capture, once for each thing skipped.
pub fn skipped(what: &str) {
    use std::io::Write;
    static SAID: std::sync::Mutex<Vec<String>> = std::sync::Mutex::new(Vec::new());
    let mut said = SAID.lock().unwrap();
    if !said.iter().any(|earlier| earlier == what) {
        said.push(what.to_owned());
        std::io::stderr().write_all(format!("skipped: {what}\n").as_bytes()).unwrap();
    }
}

/// How long a test waits before it calls something a hang. `BISEO_TEST_PATIENCE` sets it, in seconds.
pub fn patience() -> Duration {
    Duration::from_secs(std::env::var("BISEO_TEST_PATIENCE").map_or(90, |seconds| seconds.parse().unwrap()))
}

/// Waits for something that another task or process is about to do. The deadline only turns a hang into a failure.
pub async fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + patience();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}
