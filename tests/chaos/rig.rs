//! The service under a supervisor, with its platforms, its model and its machine, and what can befall them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use biseo::clock::Clock;
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use super::machine::{self, Footprint, Machine};
use super::traffic::{Kind, Traffic};
use crate::support::binary::{Installed, Service};
use crate::support::claude::MockClaude;
use crate::support::discord::{FakeDiscord, Trouble};
use crate::support::phone::{OWNER, Phone, SendFault};
use crate::support::scene::Setup;
use crate::support::telegram::{FakeTelegram, Fault};
use crate::support::{eventually, patience, speech};

/// The clock is wrong by up to this much either way, so a jump may be of more than a day.
const MOST_SKEW: i64 = 15 * 3600;

#[derive(Debug, Clone, Copy)]
pub enum Mishap {
    TelegramSend(SendFault),
    DiscordSend(SendFault),
    /// Two in a row, of any kind.
    TelegramPolls,
    TelegramDownload,
    DiscordGateway,
    /// A 429 or a 500.
    DiscordHistory,
    ClockJump,
    FullDisk,
}

pub const MISHAPS: [Mishap; 14] = [
    Mishap::TelegramSend(SendFault::RateLimited { seconds: 1 }),
    Mishap::TelegramSend(SendFault::ServerError),
    Mishap::TelegramSend(SendFault::AnswerLost),
    Mishap::DiscordSend(SendFault::RateLimited { seconds: 1 }),
    Mishap::DiscordSend(SendFault::ServerError),
    Mishap::DiscordSend(SendFault::AnswerLost),
    Mishap::TelegramPolls,
    Mishap::TelegramDownload,
    Mishap::DiscordGateway,
    Mishap::DiscordHistory,
    Mishap::ClockJump,
    Mishap::ClockJump,
    Mishap::ClockJump,
    Mishap::FullDisk,
];

pub struct Rig {
    service: Option<Service>,
    pub machine: Machine,
    pub biseo: Installed,
    pub claude: MockClaude,
    pub discord: Arc<FakeDiscord>,
    telegram: Arc<FakeTelegram>,
    pub traffic: Traffic,
    /// How often each thing has happened.
    pub tally: BTreeMap<String, usize>,
    /// Whether the disk has been full in this life.
    has_excuse: bool,
}

impl Rig {
    pub async fn new(claude: MockClaude) -> Self {
        let telegram = Arc::new(FakeTelegram::start(Clock::System).await);
        let discord = Arc::new(FakeDiscord::start(Clock::System).await);
        let more =
            format!("{}daily_budget_usd = 1000\n[discord]\n{}", claude.config(), discord.settings(&[OWNER]));
        let setup = Setup::default().with_routines().with_config(more);
        let setup = speech::model().iter().fold(setup, |setup, model| setup.with_model(model));
        let mut biseo = Installed::with_config(&setup.config(Some(&*telegram)));
        let (machine, traffic) =
            (Machine::under(&mut biseo), Traffic::new([telegram.clone(), discord.clone()]));
        let (service, tally) = (Some(biseo.serve(&[])), BTreeMap::new());
        eventually("both logins", || (telegram.listening() && discord.listening()).then_some(())).await;
        Self { service, machine, biseo, claude, discord, telegram, traffic, tally, has_excuse: false }
    }

    pub fn suffer(&mut self, mishap: Mishap, chance: &mut StdRng) {
        self.count(&format!("{mishap:?}"));
        match mishap {
            Mishap::TelegramSend(fault) => self.telegram.fail_sends(&[fault]),
            Mishap::DiscordSend(fault) => self.discord.fail_sends(&[fault]),
            Mishap::TelegramPolls => {
                let error = Fault::Error(500, "Internal Server Error".to_owned());
                let faults = [error, Fault::BadGateway, Fault::RateLimited(1), Fault::AnswerLost];
                self.telegram.fail("getUpdates", faults.sample(chance, 2).cloned());
            }
            Mishap::TelegramDownload => self.telegram.fail("file", [Fault::AnswerLost]),
            Mishap::DiscordGateway => {
                let troubles = [Trouble::Cut, Trouble::Reconnect, Trouble::Close(4000), Trouble::Invalidate];
                self.discord.trouble(*troubles.choose(chance).unwrap());
            }
            Mishap::DiscordHistory => {
                let status = *[429, 500].choose(chance).unwrap();
                self.discord.set(|settings| settings.history_faults.push_back(status));
            }
            Mishap::ClockJump => self.machine.set_clock(chance.random_range(-MOST_SKEW..MOST_SKEW)),
            Mishap::FullDisk => {
                self.has_excuse = true;
                self.machine.fill_disk();
            }
        }
    }

    /// Starts the service if it is down. Only a full disk may have stopped it.
    pub fn supervise(&mut self) {
        if let Some(ended) = self.service.as_mut().and_then(Service::ended) {
            assert!(self.has_excuse && ended.code() == Some(1), "the service stopped by itself: {ended}");
            self.count("Starts refused for a full disk");
            self.service = None;
        }
        if self.service.is_none() {
            (self.has_excuse, self.service) = (self.machine.is_full(), Some(self.biseo.serve(&[])));
        }
    }

    /// Waits a while for the newest tasks to be answered. A full disk is emptied if that takes long.
    pub async fn catch_up(&mut self, longest: Duration) -> bool {
        let began = Instant::now();
        while !self.traffic.is_caught_up() && began.elapsed() < longest {
            if began.elapsed() > Duration::from_millis(500) {
                self.machine.free_disk();
                self.supervise();
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        self.traffic.is_caught_up()
    }

    pub fn kill(&mut self) {
        self.supervise();
        self.service = None;
        self.count("SIGKILL");
        self.traffic.unstall();
    }

    /// Waits until all that was sent has been handled and delivered.
    pub async fn settle(&mut self) {
        self.traffic.unstall();
        (0..2).for_each(|side| self.traffic.send(side, Kind::Task, &self.claude));
        assert!(self.catch_up(patience()).await, "a platform has gone quiet");
        self.machine.free_disk();
        let began = Instant::now();
        loop {
            let status = self.biseo.json(&["status"]).await;
            if ["waiting", "unsent", "unwritten"].iter().all(|queue| status[queue] == 0) {
                return;
            }
            assert!(began.elapsed() < patience(), "it never became idle: {status}");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub fn footprint(&self) -> Footprint {
        machine::footprint(self.service.as_ref().unwrap().pid())
    }

    /// Lets every reminder fall due, and stops the service.
    pub async fn finish(&mut self) {
        self.machine.set_clock(MOST_SKEW + 3600);
        self.settle().await;
        assert_eq!(self.service.take().unwrap().terminate().await, Some(0));
        eventually("every process to end", || machine::other_processes().is_empty().then_some(())).await;
    }

    fn count(&mut self, what: &str) {
        *self.tally.entry(what.to_owned()).or_default() += 1;
    }
}
