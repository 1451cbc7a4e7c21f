//! The real Telegram adapter against the fake server.

mod albums;
mod files;
mod polling;
mod receiving;
mod sending;

use std::sync::Arc;
use std::time::Duration;

use biseo::channels::telegram::Telegram;
use biseo::chat::{Address, Arrival, Channel, MenuEntry, Message, Platform, Problem, Said};
use biseo::clock::Clock;
use biseo::store::Store;
use tokio::task::JoinHandle;

use crate::support::eventually;
use crate::support::intake::Inbox;
use crate::support::phone::{OWNER, Phone};
use crate::support::telegram::FakeTelegram;

const HOUR: Duration = Duration::from_secs(3600);

struct Rig {
    clock: Clock,
    fake: FakeTelegram,
    inbox: Inbox,
    store: Store,
    home: tempfile::TempDir,
    bot: Arc<Telegram>,
    listener: Option<JoinHandle<Problem>>,
}

impl Rig {
    /// With the adapter not yet listening.
    async fn new() -> Self {
        let clock = Clock::manual("2027-04-12T00:00:00Z".parse().unwrap());
        let fake = FakeTelegram::start(clock.clone()).await;
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(&home.path().join("biseo.db")).unwrap();
        let bot = adapter(&fake.token(), &fake.api_url(), &store);
        Self { inbox: Inbox::start(clock.clone()), clock, fake, store, home, bot, listener: None }
    }

    async fn listening() -> Self {
        let mut rig = Self::new().await;
        rig.start();
        rig.idle().await;
        rig
    }

    fn start(&mut self) {
        let entry =
            |name: &str, description: String| MenuEntry { name: name.into(), description, argument: None };
        let menu =
            [entry("task", "긴".repeat(300)), entry("wrap-up", String::new()), entry("회고", "x".into())];
        self.inbox.menu.send_replace(menu.into());
        let (bot, intake) = (Arc::clone(&self.bot), self.inbox.intake.clone());
        self.listener = Some(tokio::spawn(async move { bot.listen(intake).await }));
    }

    async fn stop(&mut self) {
        let listener = self.listener.take().unwrap();
        listener.abort();
        assert!(listener.await.unwrap_err().is_cancelled());
        eventually("the poll to close", || (!self.fake.listening()).then_some(())).await;
    }

    /// Waits until everything is confirmed and a long poll is open.
    async fn idle(&self) {
        eventually("an idle poll", || (self.fake.unconfirmed() == 0 && self.fake.listening()).then_some(()))
            .await;
    }

    fn pass(&self, time: Duration) {
        self.clock.set(self.clock.after(time));
    }

    /// Lets back-offs run out until something holds.
    async fn pass_until(&self, what: &str, holds: impl Fn() -> bool) {
        let look = || {
            self.pass(Duration::from_millis(500));
            holds().then_some(())
        };
        eventually(what, look).await;
    }

    async fn problem(&self) -> Problem {
        eventually("a problem", || self.inbox.problem()).await
    }

    async fn texts(&self, count: usize) -> Vec<String> {
        self.inbox.wait_for(count).await.iter().map(|arrival| message(arrival).text.clone()).collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.fake.violations(), [""; 0]);
        }
    }
}

fn adapter(token: &str, api_url: &str, store: &Store) -> Arc<Telegram> {
    Arc::new(Telegram::new(token.to_owned().into(), Some(api_url.parse().unwrap()), store.clone()).unwrap())
}

fn message(arrival: &Arrival) -> &Message {
    match &arrival.said {
        Said::Message(message) => message,
        Said::Press(data) => panic!("a press of {data}"),
    }
}

fn owner() -> Address {
    Address::new(Platform::Telegram, OWNER)
}
