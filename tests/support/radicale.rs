//! A real CalDAV server on loopback: the radicale that `BISEO_TEST_RADICALE` names.

use std::ffi::OsStr;
use std::process::{Child, Command, Stdio};

use reqwest::Method;

use super::{eventually, skipped};

pub const USER: &str = "me@example.com";
pub const PASSWORD: &str = "s3cret";

/// Killed when dropped.
pub struct Radicale {
    pub url: String,
    child: Child,
    _folder: tempfile::TempDir,
}

impl Radicale {
    /// With these calendars, each at `/USER/name/`.
    pub async fn start(calendars: &[&str]) -> Option<Self> {
        let Some(program) = std::env::var_os("BISEO_TEST_RADICALE").filter(|path| !path.is_empty()) else {
            skipped("tests against a CalDAV server; scripts/test installs one");
            return None;
        };
        // It can't be left to pick a port, and another test may take the one picked here first.
        let mut server = None;
        for _ in 0..5 {
            server = Self::listen(&program).await;
            if server.is_some() {
                break;
            }
        }
        let server = server.expect("radicale keeps exiting");
        for name in calendars {
            let body = format!(
                "<c:mkcalendar xmlns='DAV:' xmlns:c='urn:ietf:params:xml:ns:caldav'>\
                 <set><prop><displayname>{name}</displayname></prop></set></c:mkcalendar>"
            );
            server.send("MKCALENDAR", &format!("{name}/"), body).await;
        }
        Some(server)
    }

    async fn listen(program: &OsStr) -> Option<Self> {
        let folder = tempfile::tempdir().unwrap();
        let [users, log] = ["users", "log"].map(|name| folder.path().join(name));
        std::fs::write(&users, format!("{USER}:{PASSWORD}")).unwrap();
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let child = Command::new(program)
            .env_clear()
            .current_dir(&folder)
            .args(["--config", "", "--server-hosts", &address, "--storage-filesystem-folder", "data"])
            .args(["--auth-type", "htpasswd", "--auth-htpasswd-filename", "users", "--auth-delay", "0"])
            .args(["--auth-htpasswd-encryption", "plain", "--logging-level", "info"])
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&log).unwrap())
            .spawn();
        let mut server = Self { url: format!("http://{address}"), child: child.unwrap(), _folder: folder };
        let listens = eventually("radicale to listen", || match server.child.try_wait().unwrap() {
            Some(_) => Some(false),
            None => std::fs::read_to_string(&log).unwrap().contains("Listening on").then_some(true),
        });
        listens.await.then_some(server)
    }

    pub fn config(&self, name: &str) -> String {
        format!(
            "[[calendars]]\nname = '{name}'\ncaldav = '{}'\nusername = '{USER}'\npassword = '{PASSWORD}'\n",
            self.url
        )
    }

    /// Stores one event, given as its lines.
    pub async fn put(&self, calendar: &str, uid: &str, lines: &str) {
        let event = format!("BEGIN:VEVENT\nUID:{uid}\nDTSTAMP:20270101T000000Z\n{lines}\nEND:VEVENT");
        let file = format!("BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:test\n{event}\nEND:VCALENDAR\n");
        self.send("PUT", &format!("{calendar}/{uid}.ics"), file).await;
    }

    pub async fn send(&self, method: &str, path: &str, body: String) -> String {
        let request = crate::support::http()
            .build()
            .unwrap()
            .request(method.parse::<Method>().unwrap(), format!("{}/{USER}/{path}", self.url));
        let response = request.basic_auth(USER, Some(PASSWORD)).body(body).send().await.unwrap();
        response.error_for_status().unwrap().text().await.unwrap()
    }
}

impl Drop for Radicale {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
