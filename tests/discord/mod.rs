//! The Discord adapter against a fake Discord.

use std::sync::Arc;
use std::time::Duration;

use biseo::channels::discord::Discord;
use biseo::chat::{
    Address, Arrival, AttachmentKind, Channel, Chunk, DownloadError, Key, MenuEntry, Message, MessageId,
    Platform, Post, Problem, Said, SendError, ServedChat, UserId,
};
use biseo::clock::Clock;
use biseo::store::Store;
use chrono::{DateTime, Utc};
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use crate::support::discord::{BOT, FakeDiscord, Trouble, channel_id};
use crate::support::eventually;
use crate::support::intake::Inbox;
use crate::support::phone::{Draft, OWNER, Phone, Place, STRANGER, SendFault, Upload};

const HOME: Place = Place::Direct(OWNER);
const MESSAGE_CONTENT: u64 = 1 << 15;
const HOUR: u64 = 3600;

struct Bench {
    clock: Clock,
    fake: FakeDiscord,
    inbox: Inbox,
    store: Store,
    discord: Arc<Discord>,
    menu: Vec<MenuEntry>,
    listening: Option<AbortOnDropHandle<Problem>>,
}

impl Bench {
    /// The owner's direct chat is served, and the bot is not yet running.
    async fn offline() -> Self {
        Self::keeping(Clock::manual("2027-04-12T09:00:00Z".parse().unwrap())).await
    }

    async fn keeping(clock: Clock) -> Self {
        let fake = FakeDiscord::start(clock.clone()).await;
        let store = Store::open(":memory:".as_ref()).unwrap();
        let discord = adapter(&fake.token(), &fake.api_url(), &store);
        let menu = vec![entry("task", Some("What to do")), entry("wrap-up", None)];
        let bench =
            Self { inbox: Inbox::start(clock.clone()), clock, fake, store, discord, menu, listening: None };
        bench.serve(HOME);
        bench
    }

    async fn online() -> Self {
        let mut bench = Self::offline().await;
        bench.start().await;
        eventually("the menu", || (!bench.fake.menu().is_empty()).then_some(())).await;
        bench.settle().await;
        bench
    }

    /// Starts afresh, with nothing but what is in the store.
    fn spawn(&mut self) {
        self.discord = adapter(&self.fake.token(), &self.fake.api_url(), &self.store);
        self.inbox.menu.send_replace(self.menu.clone());
        let (discord, intake) = (self.discord.clone(), self.inbox.intake.clone());
        self.listening =
            Some(AbortOnDropHandle::new(tokio::spawn(async move { discord.listen(intake).await })));
    }

    async fn start(&mut self) {
        self.spawn();
        self.until("a login", |bench| bench.fake.listening()).await;
    }

    async fn stop(&mut self) {
        self.listening = None;
        self.until("the link to close", |bench| !bench.fake.listening()).await;
    }

    /// Returns once all that came before has been offered.
    async fn settle(&self) {
        let id =
            self.fake.send(Draft { from: STRANGER, place: Place::Direct(STRANGER), ..Draft::text("hello?") });
        self.until("a stranger's message", |bench| {
            format!("{:?}", bench.inbox.offered()).contains(&id.to_string())
        })
        .await;
    }

    fn serve(&self, place: Place) {
        let chat = ServedChat { address: address(place), direct: place == HOME, since: self.clock.now() };
        self.inbox.roster.send_modify(|roster| roster.chats.push(chat));
    }

    fn pass(&self, seconds: u64) {
        self.clock.set(self.clock.after(Duration::from_secs(seconds)));
    }

    async fn until(&self, what: &str, holds: impl Fn(&Self) -> bool) {
        eventually(what, || holds(self).then_some(())).await;
    }

    /// Like `until`, with the clock running.
    async fn run_until(&self, what: &str, holds: impl Fn(&Self) -> bool) {
        eventually(what, || holds(self).ok_or_else(|| self.pass(1)).ok()).await;
    }

    fn say(&self, place: Place, text: &str) -> u64 {
        self.fake.send(Draft { place, ..Draft::text(text) })
    }

    fn say_many(&self, count: usize) -> Vec<String> {
        let notes: Vec<_> = (0..count).map(|n| format!("note {n}")).collect();
        notes.iter().for_each(|note| _ = self.say(HOME, note));
        notes
    }

    /// The texts of all that is stored, once there are at least `count`.
    async fn heard(&self, count: usize) -> Vec<String> {
        self.inbox.wait_for(count).await.iter().map(|arrival| message(arrival).text.clone()).collect()
    }

    async fn state(&self) -> String {
        let sql = "SELECT coalesce(group_concat(name || '=' || value, ' '), '') FROM state";
        self.store.with(|db| Ok(db.query_row(sql, [], |row| row.get(0))?)).await.unwrap()
    }

    async fn until_saved(&self, part: &str) {
        let saved = async { while !self.state().await.contains(part) {} };
        tokio::time::timeout(Duration::from_secs(90), saved).await.expect(part);
    }

    async fn send(&self, letter: &Letter) -> Result<MessageId, SendError> {
        let post = Post {
            to: &address(HOME),
            chunk: &Chunk { markup: letter.markup.clone(), plain: String::new() },
            keys: &letter.keys,
            reply_to: letter.reply_to.as_ref(),
            nonce: letter.nonce,
            maybe_sent_since: letter.maybe_sent_since,
        };
        self.discord.send(&post).await
    }

    fn shown(&self) -> Vec<String> {
        self.fake.shown().into_iter().map(|shown| shown.text).collect()
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        assert!(
            std::thread::panicking() || self.fake.violations().is_empty(),
            "{:#?}",
            self.fake.violations()
        );
    }
}

#[derive(Default, Clone)]
struct Letter {
    nonce: &'static str,
    markup: String,
    keys: Vec<Vec<Key>>,
    reply_to: Option<MessageId>,
    maybe_sent_since: Option<DateTime<Utc>>,
}

fn letter(nonce: &'static str, markup: &str) -> Letter {
    Letter { nonce, markup: markup.to_owned(), ..Letter::default() }
}

fn key(label: &str, data: &str) -> Vec<Vec<Key>> {
    vec![vec![Key { label: label.to_owned(), data: data.to_owned() }]]
}

fn adapter(token: &str, api_url: &str, store: &Store) -> Arc<Discord> {
    Arc::new(Discord::new(token.to_owned().into(), Some(api_url.parse().unwrap()), store.clone()).unwrap())
}

fn entry(name: &str, argument: Option<&str>) -> MenuEntry {
    MenuEntry {
        name: name.to_owned(),
        description: format!("About {name}"),
        argument: argument.map(Into::into),
    }
}

fn address(place: Place) -> Address {
    Address::new(Platform::Discord, channel_id(place))
}

fn message(arrival: &Arrival) -> &Message {
    let Said::Message(message) = &arrival.said else { panic!("{arrival:?} is not a message") };
    message
}

mod catching_up;
mod files;
mod hearing;
mod link;
mod sending;
