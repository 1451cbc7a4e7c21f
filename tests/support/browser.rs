//! Real Chromium, headless, driven through ChromeDriver.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::Engine;
use nix::sys::signal::{SIGKILL, killpg};
use serde_json::{Value, json};

use super::{eventually, patience, skipped};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --no-proxy-server --hide-scrollbars \
                     --remote-debugging-pipe";

/// Killed when dropped, with all that it started.
pub struct Browser {
    driver: Child,
    session: String,
    client: reqwest::Client,
    _folder: tempfile::TempDir,
}

fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.exists())
}

impl Browser {
    pub async fn start() -> Option<Self> {
        let (Some(chromium), Some(driver)) = (on_path("chromium"), on_path("chromedriver")) else {
            skipped("tests in a browser, which need chromium and chromedriver on PATH");
            return None;
        };
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let mut command = Command::new(driver);
        command.arg("--port=0").env_clear().env("PATH", "/usr/bin:/bin").process_group(0);
        command.env("HOME", folder.path()).env("TMPDIR", folder.path());
        command.stdout(std::fs::File::create(&log).unwrap()).stderr(Stdio::null());
        let mut flags: Vec<String> = FLAGS.split_whitespace().map(String::from).collect();
        flags.push(format!("--user-data-dir={}", folder.path().join("profile").display()));
        flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1".into());
        // As root, Chromium won't start in its sandbox.
        flags.extend((folder.path().metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
        let client = crate::support::http().build().unwrap();
        let mut browser =
            Self { driver: command.spawn().unwrap(), session: String::new(), client, _folder: folder };
        let port = eventually("ChromeDriver to listen", || {
            let said = std::fs::read_to_string(&log).ok()?;
            Some(said.split_once("successfully on port ")?.1.split_once('.')?.0.to_owned())
        });
        browser.session = format!("http://127.0.0.1:{}/session", port.await);
        let options = json!({ "goog:chromeOptions": { "binary": chromium, "args": flags } });
        let began = browser.post("", json!({ "capabilities": { "alwaysMatch": options } })).await.unwrap();
        browser.session += &format!("/{}", began["sessionId"].as_str().unwrap());
        browser.emulate(1200, 800, "light").await;
        Some(browser)
    }

    async fn post(&self, path: &str, body: Value) -> Result<Value, Value> {
        let response = self.client.post(format!("{}{path}", self.session)).json(&body).send().await.unwrap();
        let went_well = response.status().is_success();
        let value = response.json::<Value>().await.unwrap()["value"].take();
        if went_well { Ok(value) } else { Err(value["message"].clone()) }
    }

    async fn devtools(&self, command: &str, params: Value) -> Value {
        self.post("/goog/cdp/execute", json!({ "cmd": command, "params": params })).await.unwrap()
    }

    pub async fn visit(&self, url: &str) {
        self.post("/url", json!({ "url": url })).await.unwrap();
    }

    pub async fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
            .await
            .unwrap()
    }

    /// Waits for an element and does something to it, again if the page has just replaced it.
    pub async fn with(&self, xpath: &str, deed: Option<(&str, Value)>) {
        let deadline = Instant::now() + patience();
        loop {
            let found = self.post("/element", json!({ "using": "xpath", "value": xpath })).await;
            let id = found.map(|found| {
                found.as_object().unwrap().values().next().unwrap().as_str().unwrap().to_owned()
            });
            let why = match (id, &deed) {
                (Ok(_), None) => return,
                (Ok(id), Some((deed, body))) => {
                    match self.post(&format!("/element/{id}/{deed}"), body.clone()).await {
                        Ok(_) => return,
                        Err(why) => why,
                    }
                }
                (Err(why), _) => why,
            };
            assert!(
                Instant::now() < deadline,
                "{xpath}: {why} in {}",
                self.evaluate("document.body.innerText").await
            );
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn sees(&self, words: &str) {
        self.with(&format!("//main[contains(., '{words}')]"), None).await;
    }

    pub async fn click(&self, label: &str) {
        let xpath = format!("(//main//*[self::button or self::a][contains(., '{label}')])[last()]");
        self.with(&xpath, Some(("click", json!({})))).await;
    }

    /// A line break is the Enter key.
    pub async fn type_in(&self, field: &str, text: &str) {
        self.with(&format!("//input[@name='{field}']"), Some(("value", json!({ "text": text })))).await;
    }

    pub async fn emulate(&self, width: u32, height: u32, scheme: &str) {
        let screen = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", screen).await;
        let features = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        self.devtools("Emulation.setEmulatedMedia", features).await;
    }

    pub async fn screenshot(&self, file: &Path) {
        let shot = self.devtools("Page.captureScreenshot", json!({})).await;
        std::fs::write(
            file,
            base64::prelude::BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap(),
        )
        .unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = killpg(nix::unistd::Pid::from_raw(self.driver.id().try_into().unwrap()), SIGKILL);
        let _ = self.driver.wait();
    }
}
