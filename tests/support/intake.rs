//! A stand-in for the pipeline's end of an [`Intake`], for testing a channel by itself.

use std::sync::{Arc, Mutex};

use biseo::chat::{Admission, Arrival, Health, Intake, MenuEntry, News, NotStored, Offer, Problem, Roster};
use biseo::clock::Clock;
use tokio::sync::{mpsc, watch};

use super::eventually;
use super::phone::STRANGER;

pub struct Inbox {
    /// Hand a clone of this to `Channel::listen`.
    pub intake: Intake,
    pub roster: watch::Sender<Roster>,
    pub menu: watch::Sender<Vec<MenuEntry>>,
    pub health: watch::Receiver<Health>,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
struct Record {
    offered: Vec<News>,
    stored: Vec<News>,
    full: bool,
    refusals: usize,
}

impl Record {
    fn take(&mut self, batch: Vec<News>) -> Result<Vec<Admission>, NotStored> {
        self.offered.extend(batch.iter().cloned());
        if self.full {
            self.refusals += 1;
            return Err(NotStored("the disk is full".to_owned()));
        }
        Ok(batch.into_iter().map(|news| self.admit(news)).collect())
    }

    fn admit(&mut self, news: News) -> Admission {
        if let News::Arrival(arrival) = &news {
            if arrival.sender.as_str() == STRANGER.to_string() {
                return Admission::Ignored;
            }
            if self.stored.iter().any(|old| matches!(old, News::Arrival(old) if old.key == arrival.key)) {
                return Admission::Stored;
            }
        }
        self.stored.push(news);
        Admission::Stored
    }
}

impl Inbox {
    pub fn start(clock: Clock) -> Self {
        let (offers, mut incoming) = mpsc::channel::<Offer>(8);
        let (roster, roster_receiver) = watch::channel(Roster::default());
        let (health_sender, health) = watch::channel(Health::default());
        let record = Arc::new(Mutex::new(Record::default()));
        let shared = Arc::clone(&record);
        tokio::spawn(async move {
            while let Some(Offer { news, answer }) = incoming.recv().await {
                let _ = answer.send(shared.lock().unwrap().take(news));
            }
        });
        let menu = watch::Sender::default();
        let intake =
            Intake { offers, roster: roster_receiver, menu: menu.subscribe(), health: health_sender, clock };
        Self { intake, roster, menu, health, record }
    }

    /// Everything that was ever offered: repeats, strangers and refused batches too.
    pub fn offered(&self) -> Vec<News> {
        self.record.lock().unwrap().offered.clone()
    }

    /// What was kept, in order: one arrival for each key, and none from [`STRANGER`].
    pub fn stored(&self) -> Vec<News> {
        self.record.lock().unwrap().stored.clone()
    }

    pub fn arrivals(&self) -> Vec<Arrival> {
        let arrival = |news| if let News::Arrival(arrival) = news { Some(arrival) } else { None };
        self.stored().into_iter().filter_map(arrival).collect()
    }

    /// Waits until at least `count` arrivals are stored, and returns them all.
    pub async fn wait_for(&self, count: usize) -> Vec<Arrival> {
        eventually("arrivals", || Some(self.arrivals()).filter(|arrivals| arrivals.len() >= count)).await
    }

    /// While the disk is full, every batch is refused.
    pub fn set_full(&self, full: bool) {
        self.record.lock().unwrap().full = full;
    }

    pub fn refusals(&self) -> usize {
        self.record.lock().unwrap().refusals
    }

    pub fn problem(&self) -> Option<Problem> {
        self.health.borrow().problem.clone()
    }
}
