//! A stand-in `imsg`: a real child process, whose standard input and output reach a fake Mac in this one.

mod mac;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use biseo::chat::Platform;
use biseo::clock::Clock;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

use super::phone::{Draft, Phone, Place, SendFault, Shown, Upload};
pub use mac::handle;
use mac::{Child, Mac, read_choices};

pub struct FakeIMessage {
    mac: Arc<Mutex<Mac>>,
    folder: tempfile::TempDir,
    _server: AbortOnDropHandle<()>,
}

impl FakeIMessage {
    pub async fn start(clock: Clock) -> Self {
        let (folder, listener) =
            (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        std::fs::write(folder.path().join("port"), format!("{}\n", listener.local_addr().unwrap().port()))
            .unwrap();
        let mac = Arc::new(Mutex::new(Mac::new(clock, folder.path())));
        let served = Arc::clone(&mac);
        let _server = AbortOnDropHandle::new(tokio::spawn(async move {
            while let Ok((link, _)) = listener.accept().await {
                tokio::spawn(serve(Arc::clone(&served), link));
            }
        }));
        let fake = Self { mac, folder, _server };
        fake.install();
        fake
    }

    pub fn program(&self) -> PathBuf {
        self.folder.path().join("imsg")
    }

    pub fn install(&self) {
        std::os::unix::fs::symlink(
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/imsg"),
            self.program(),
        )
        .unwrap();
    }

    pub fn mac(&self) -> MutexGuard<'_, Mac> {
        self.mac.lock().unwrap()
    }

    /// Does something to the child that is subscribed.
    pub fn watcher(&self, act: impl FnOnce(&mut Child)) {
        act(self.mac().children.iter_mut().rfind(|child| child.is_watching).unwrap());
    }
}

async fn serve(mac: Arc<Mutex<Mac>>, link: TcpStream) {
    link.set_nodelay(true).unwrap();
    let ((requests, mut answers), (output, mut written)) =
        (link.into_split(), tokio::sync::mpsc::unbounded_channel());
    let mut requests = BufReader::new(requests).lines();
    let Ok(Some(hello)) = requests.next_line().await else { return };
    let (arguments, variables) = hello.split_once(';').unwrap();
    let (arguments, variables) = (arguments.to_owned(), variables.to_owned());
    let index = {
        let children = &mut mac.lock().unwrap().children;
        children.push(Child {
            arguments,
            variables,
            output: Some(output),
            is_watching: false,
            is_hung: false,
        });
        children.len() - 1
    };
    loop {
        tokio::select! {
            line = written.recv() => match line {
                Some(line) => _ = answers.write_all(format!("{line}\n").as_bytes()).await,
                None => break,
            },
            line = requests.next_line() => match line {
                Ok(Some(line)) if line != "bye" => mac.lock().unwrap().answer(index, &line.parse().unwrap()),
                _ => break,
            },
        }
    }
    mac.lock().unwrap().children[index].output = None;
}

impl Phone for FakeIMessage {
    fn platform(&self) -> Platform {
        Platform::IMessage
    }

    fn api_url(&self) -> String {
        unreachable!("iMessage has no address")
    }

    fn token(&self) -> String {
        unreachable!("iMessage has no token")
    }

    fn settings(&self, owners: &[u64]) -> String {
        let owners: Vec<String> = owners.iter().map(|owner| format!("010-0000-{owner}")).collect();
        let (command, database) = (self.program(), self.folder.path().join("chat.db"));
        format!("command = {command:?}\ndatabase = {database:?}\nowners = {owners:?}")
    }

    fn send(&self, draft: Draft) -> u64 {
        assert!(!draft.forwarded, "iMessage doesn't mark a forward");
        let mut mac = self.mac();
        let mut fields = json!({ "text": draft.text, "sender": handle(draft.from) });
        if let Some(upload) = draft.file {
            let (name, mime_type, bytes, text) = match upload {
                Upload::VoiceNote(bytes) => ("Audio Message.caf".to_owned(), "", bytes, "Apple's transcript"),
                Upload::File { name, bytes } => (name, "", bytes, &*draft.text),
                Upload::Photo(bytes) => ("IMG_0001.png".to_owned(), "image/png", bytes, &*draft.text),
            };
            let path = mac.folder.join(format!("{}-{}", mac.rows.len(), name.replace('/', "_")));
            std::fs::write(&path, &bytes).unwrap();
            fields["text"] = format!("\u{FFFC}{text}").into();
            fields["attachments"] = json!([{
                "transfer_name": name, "mime_type": mime_type, "total_bytes": bytes.len(), "original_path": path,
            }]);
        }
        if let Some(id) = draft.reply_to {
            fields["thread_originator_guid"] = mac.rows[id as usize - 1]["guid"].clone();
        }
        let other =
            if let Place::Direct(person) = draft.place { handle(person) } else { "chat42".to_owned() };
        if mac.echoes {
            mac.add(&other, "iMessage", json!({ "text": draft.text, "is_from_me": true }));
        }
        mac.add(&other, "iMessage", fields)
    }

    /// There is no menu, so it is typed.
    fn command(&self, from: u64, place: Place, name: &str, argument: &str) {
        self.send(Draft { from, place, ..Draft::text(&format!("/{name} {argument}")) });
    }

    /// Types the choice's number, as a reply unless its message is the last.
    fn press(&self, from: u64, message: u64, label: &str) {
        let shown = self.shown();
        let markup = &shown.iter().find(|shown| shown.id == message).unwrap().markup;
        let (_, typed) = read_choices(markup).find(|(known, _)| *known == label).unwrap();
        let reply_to = Some(message).filter(|id| *id != shown.last().unwrap().id);
        self.send(Draft { from, place: Place::Direct(from), reply_to, ..Draft::text(typed) });
    }

    fn fail_sends(&self, faults: &[SendFault]) {
        self.mac().faults.extend(faults);
    }

    fn listening(&self) -> bool {
        self.mac().children.iter().any(|child| child.is_watching && child.output.is_some())
    }

    fn menu(&self) -> Vec<String> {
        Vec::new()
    }

    fn shown_after(&self, id: u64) -> Vec<Shown> {
        self.mac().shown.iter().filter(|shown| shown.id > id).cloned().collect()
    }

    fn previews(&self) -> Vec<String> {
        Vec::new()
    }

    fn preview_showing(&self) -> bool {
        false
    }

    fn reacted_to(&self) -> Vec<u64> {
        Vec::new()
    }

    /// A file is read where it lies.
    fn downloads(&self) -> usize {
        0
    }

    fn violations(&self) -> Vec<String> {
        self.mac().violations.clone()
    }
}
