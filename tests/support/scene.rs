//! The whole service in this process, on a fake platform and a fake clock, with a transcript of the chat.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use biseo::app::{App, Role};
use biseo::chat::Platform;
use biseo::clock::Clock;
use biseo::config::{Config, Home};
use biseo::pipeline::Pipeline;
use biseo::web::Web;
use chrono::{DateTime, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use chrono_tz::Asia::Seoul;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::claude::MockClaude;
use super::discord::FakeDiscord;
use super::eventually;
use super::imessage::FakeIMessage;
use super::phone::{Draft, OWNER, Phone, Place, Shown, Upload};
use super::telegram::FakeTelegram;

pub const BOTH: [Platform; 2] = [Platform::Telegram, Platform::Discord];
/// iMessage has no groups, forwards, menu, edits or previews, so not every conversation applies to it.
pub const ALL: [Platform; 3] = [Platform::Telegram, Platform::Discord, Platform::IMessage];
/// Nothing listens on the discard port.
pub const NOWHERE: &str = "http://127.0.0.1:9";

/// By default: Monday 12 April 2027 at 09:00 in Seoul, in English, paired, with no routines.
#[derive(Clone)]
pub struct Setup {
    start: &'static str,
    language: &'static str,
    paired: bool,
    routines: bool,
    voice: String,
    more: String,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            start: "2027-04-12 09:00",
            language: "en",
            paired: true,
            routines: false,
            voice: String::new(),
            more: String::new(),
        }
    }
}

impl Setup {
    pub fn at(self, start: &'static str) -> Self {
        Self { start, ..self }
    }

    pub fn korean(self) -> Self {
        Self { language: "ko", ..self }
    }

    pub fn unpaired(self) -> Self {
        Self { paired: false, ..self }
    }

    pub fn with_routines(self) -> Self {
        Self { routines: true, ..self }
    }

    pub fn with_model(self, model: &Path) -> Self {
        Self { voice: format!("model = {model:?}"), ..self }
    }

    pub fn with_claude(self, claude: &MockClaude) -> Self {
        self.with_config(claude.config())
    }

    /// More sections of the config file.
    pub fn with_config(self, more: String) -> Self {
        Self { more, ..self }
    }

    pub fn config(&self, phone: Option<&dyn Phone>) -> String {
        let Self { language, voice, more, .. } = self;
        let mut config = format!(
            "timezone = 'Asia/Seoul'\nlanguage = '{language}'\n[voice]\nhub_url = '{NOWHERE}'\n{voice}\n{more}\n"
        );
        if let Some(phone) = phone {
            let (section, owners) =
                (phone.platform().to_string().to_lowercase(), self.paired.then_some(OWNER));
            writeln!(config, "[{section}]\n{}", phone.settings(owners.as_slice())).unwrap();
        }
        if !self.routines {
            config += "[routines]\nbrief = 'off'\nwrap_up = 'off'\nweekly_review = 'off'\nsync = 'off'\nnudges = 'off'\ntidy = 'off'\n";
        }
        config
    }

    pub fn clock(&self) -> Clock {
        Clock::manual(local(self.start))
    }

    pub async fn on(self, platform: Platform) -> Scene {
        let clock = self.clock();
        self.with_phone(fake(platform, clock.clone()).await, clock).await
    }

    pub async fn with_phone(self, phone: Arc<dyn Phone>, clock: Clock) -> Scene {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(&folder.path().join("home")).unwrap();
        std::fs::write(home.config(), self.config(Some(&*phone))).unwrap();
        let mut scene = Scene {
            phone,
            clock,
            home,
            _folder: folder,
            running: None,
            seen: HashMap::new(),
            transcript: String::new(),
        };
        scene.start().await;
        if self.paired {
            eventually("the owner's chat", || scene.pipeline().roster.borrow().chats.first().map(drop)).await;
        }
        scene
    }

    /// Plays a conversation on each platform, checks that it reads the same on both, and returns it.
    pub async fn on_both(self, play: impl AsyncFn(&mut Scene)) -> String {
        let mut transcripts = Vec::new();
        for platform in BOTH {
            let mut scene = self.clone().on(platform).await;
            play(&mut scene).await;
            transcripts.push(scene.end().await);
        }
        assert_eq!(transcripts[0], transcripts[1], "Telegram (left) and Discord (right) differ");
        transcripts.remove(0)
    }

    /// The same, and on iMessage too, where an edit is a new message with only its own buttons, and spent ones stay.
    pub async fn on_all(self, play: impl AsyncFn(&mut Scene)) -> String {
        let transcript = self.clone().on_both(&play).await;
        let mut scene = self.on(Platform::IMessage).await;
        play(&mut scene).await;
        let played = scene.end().await;
        let (mut lines, mut is_edit) = (played.lines().peekable(), false);
        for line in transcript.lines() {
            is_edit |= line.starts_with("(edited) ");
            if line.starts_with('[') && std::mem::take(&mut is_edit) {
                lines.next_if(|own| own.starts_with('[') && line.ends_with(own));
            } else {
                is_edit &= !line.starts_with("> ");
                lines.next_if(|spent| spent.starts_with('[') && !line.starts_with('['));
                assert_eq!(
                    lines.next(),
                    Some(line.trim_start_matches("(edited) ")),
                    "on iMessage:\n{played}"
                );
            }
        }
        assert_eq!(lines.next(), None, "on iMessage:\n{played}");
        transcript
    }
}

pub async fn fake(platform: Platform, clock: Clock) -> Arc<dyn Phone> {
    match platform {
        Platform::Discord => Arc::new(FakeDiscord::start(clock).await),
        Platform::IMessage => Arc::new(FakeIMessage::start(clock).await),
        _ => Arc::new(FakeTelegram::start(clock).await),
    }
}

pub struct Scene {
    pub phone: Arc<dyn Phone>,
    pub clock: Clock,
    pub home: Home,
    _folder: tempfile::TempDir,
    running: Option<(Arc<Web>, CancellationToken, JoinHandle<()>)>,
    seen: HashMap<u64, Shown>,
    transcript: String,
}

impl Scene {
    pub async fn start(&mut self) {
        let config = Config::load(&self.home.config()).unwrap();
        // Another test's child process holds a copy of the lock between its fork and its exec.
        let app = loop {
            match App::open(&self.home, &config, self.clock.clone(), Role::Service).await {
                Err(error) if error.is::<biseo::config::LockError>() => tokio::task::yield_now().await,
                opened => break opened.unwrap(),
            }
        };
        let (web, stop) = (Arc::clone(&app.web), CancellationToken::new());
        self.running = Some((web, stop.clone(), tokio::spawn(async move { app.serve(stop).await.unwrap() })));
        let health = self
            .pipeline()
            .world
            .channels
            .iter()
            .find(|(on, _)| *on == self.phone.platform())
            .unwrap()
            .1
            .clone();
        eventually("the bot to connect", || {
            (health.borrow().bot.is_some() && self.phone.listening()).then_some(())
        })
        .await;
    }

    pub async fn stop(&mut self) {
        let (_, stop, served) = self.running.take().unwrap();
        stop.cancel();
        served.await.unwrap();
    }

    pub async fn end(mut self) -> String {
        self.stop().await;
        assert_eq!(self.phone.violations(), Vec::<String>::new());
        self.transcript
    }

    pub fn pipeline(&self) -> &Arc<Pipeline> {
        &self.web().pipeline
    }

    pub fn web(&self) -> &Arc<Web> {
        &self.running.as_ref().unwrap().0
    }

    /// Returns what the bot then shows that it had not before.
    pub async fn say(&mut self, text: &str) -> String {
        self.send(Draft::text(text)).await
    }

    pub async fn speak(&mut self, recording: &Path) -> String {
        self.send(Draft::file(Upload::VoiceNote(std::fs::read(recording).unwrap()))).await
    }

    pub async fn send(&mut self, draft: Draft) -> String {
        self.post(draft);
        self.answered().await
    }

    /// Sends without waiting for an answer.
    pub fn post(&mut self, draft: Draft) -> u64 {
        let who = if draft.from == OWNER { "" } else { "(stranger) " };
        let how = match (&draft.file, draft.forwarded) {
            (_, true) => "(forwarded) ",
            (Some(Upload::VoiceNote(_)), _) => "(voice note) ",
            (Some(Upload::File { .. }), _) => "(file) ",
            (Some(Upload::Photo(_)), _) => "(photo) ",
            (None, _) => "",
        };
        self.note(format!("> {}{who}{how}{}", place(draft.place), draft.text).trim_end());
        self.phone.send(draft)
    }

    /// Picks a command from the platform's own menu.
    pub async fn pick(&mut self, place: Place, name: &str, argument: &str) -> String {
        if self.phone.platform() != Platform::IMessage {
            eventually("the menu", || self.phone.menu().first().map(drop)).await;
        }
        self.note(format!("> {}/{name} {argument}", self::place(place)).trim_end());
        self.phone.command(OWNER, place, name, argument);
        self.answered().await
    }

    /// Presses the newest button with this label.
    pub async fn press(&mut self, label: &str) -> String {
        self.note(&format!("> (presses {label})"));
        self.phone.press(OWNER, self.message_with(label), label);
        self.answered().await
    }

    pub fn message_with(&self, label: &str) -> u64 {
        let found =
            self.phone.shown().into_iter().rfind(|shown| shown.buttons.iter().any(|known| known == label));
        found.unwrap_or_else(|| panic!("no [{label}] in:\n{}", self.transcript)).id
    }

    /// Lives through to `15:00` today, or to `2027-04-13 15:00`, stopping at each thing that is due on the way.
    pub async fn until(&mut self, time: &str) -> String {
        let (end, mut said) = (self.moment(time), Vec::new());
        loop {
            self.idle().await;
            let soonest = "SELECT min(at) FROM (SELECT due AS at FROM due_times UNION SELECT ring_at FROM tasks WHERE state = 'open')";
            let next: Option<DateTime<Utc>> =
                self.database().query_row(soonest, [], |row| row.get(0)).unwrap();
            let Some(next) =
                next.filter(|next| (self.clock.now()..end).contains(next) && *next != self.clock.now())
            else {
                break;
            };
            self.clock.set(next);
            self.idle().await;
            if self.phone.shown().iter().any(|shown| !self.seen.contains_key(&shown.id)) {
                self.note_time();
                said.push(self.look());
            }
        }
        self.jump_to(time);
        said.push(self.settle().await);
        said.join("\n").trim_end().to_owned()
    }

    /// Skips all that lies between, as a machine that sleeps does.
    pub fn jump_to(&mut self, time: &str) {
        self.clock.set(self.moment(time));
        self.note_time();
    }

    fn moment(&self, time: &str) -> DateTime<Utc> {
        let today = self.clock.now().with_timezone(&Seoul).date_naive();
        NaiveTime::parse_from_str(time, "%R")
            .map_or_else(|_| local(time), |_| local(&format!("{today} {time}")))
    }

    fn note_time(&mut self) {
        self.note(&self.clock.now().with_timezone(&Seoul).format("(%a %R)").to_string());
    }

    /// Lets seconds pass on the fake clock until something has happened.
    pub async fn wait_for(&self, what: &str, mut happened: impl FnMut(&Self) -> bool) {
        eventually(what, || {
            happened(self).then_some(()).or_else(|| {
                self.clock.set(self.clock.now() + TimeDelta::milliseconds(100));
                None
            })
        })
        .await;
    }

    pub async fn answered(&mut self) -> String {
        let is_new = |shown: &Shown| self.seen.get(&shown.id) != Some(shown);
        eventually(&format!("an answer to:\n{}", self.transcript), || {
            self.phone.shown().iter().any(is_new).then_some(())
        })
        .await;
        self.settle().await
    }

    /// Waits for these words to appear, while other work may still be going on.
    pub async fn sees(&mut self, words: &str) -> String {
        let is_new = |shown: &Shown| shown.text.contains(words) && self.seen.get(&shown.id) != Some(shown);
        eventually(&format!("{words:?} after:\n{}", self.transcript), || {
            self.phone.shown().iter().any(is_new).then_some(())
        })
        .await;
        self.look()
    }

    /// Writes a file in biseo's home, or with `../` beside it.
    pub fn write(&self, path: &str, text: &str) -> PathBuf {
        let file = self.home.root().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, text).unwrap();
        file
    }

    pub async fn settle(&mut self) -> String {
        self.idle().await;
        self.look()
    }

    async fn idle(&self) {
        let idle = tokio::time::timeout(super::patience(), self.pipeline().until_idle()).await;
        idle.unwrap_or_else(|_| panic!("never idle after:\n{}", self.transcript)).unwrap();
    }

    /// What has appeared or changed on the phone since the last look.
    pub fn look(&mut self) -> String {
        let mut news = Vec::new();
        for shown in self.phone.shown() {
            let text = match self.seen.insert(shown.id, shown.clone()) {
                None => {
                    let file = shown.file.as_ref().map(|(name, _)| format!("(attached: {name})"));
                    format!("{}{}{}", place(shown.place), shown.text, file.unwrap_or_default())
                }
                Some(before) if before.text == shown.text => continue,
                Some(before) => format!(
                    "(edited) {}",
                    shown.text.strip_prefix(&before.text).unwrap_or(&shown.text).trim()
                ),
            };
            let buttons: Vec<String> = shown.buttons.iter().map(|label| format!("[{label}]")).collect();
            news.push(format!("{text}\n{}", buttons.join(" ")).trim_end().to_owned());
        }
        let news = news.join("\n");
        if !news.is_empty() {
            self.note(&news);
        }
        news
    }

    pub fn note(&mut self, line: &str) {
        writeln!(self.transcript, "{line}").unwrap();
    }

    pub fn memory_file(&self, path: &str) -> PathBuf {
        self.home.memory().join(path)
    }

    /// A page without its entry ids, or nothing if there is no such page.
    pub fn memory(&self, path: &str) -> String {
        let text = std::fs::read_to_string(self.memory_file(path)).unwrap_or_default();
        text.lines()
            .map(|line| line.rsplit_once(" ^").map_or(line, |(text, _)| text))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Puts a page of memory in the transcript.
    pub fn show(&mut self, path: &str) {
        self.note(&format!("({path})\n{}", self.memory(path)));
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.home.database()).unwrap()
    }

    pub fn count(&self, rows: &str) -> u32 {
        self.database().query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0)).unwrap()
    }
}

fn place(place: Place) -> &'static str {
    match place {
        Place::Direct(_) => "",
        Place::Group => "(group) ",
        Place::Thread => "(thread) ",
    }
}

fn local(time: &str) -> DateTime<Utc> {
    biseo::when::instant(NaiveDateTime::parse_from_str(time, "%F %R").unwrap(), Seoul)
}
