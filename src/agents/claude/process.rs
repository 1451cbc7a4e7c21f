//! The handle on one running CLI.

use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Notify, mpsc};
use tokio::task::JoinHandle;

use super::child::Child;
use super::driver::{Driver, Order};
use super::requests::Reply;
use super::{Failure, Input, Install, Launch, RequestId, TurnEvent, rules};
use crate::clock::Clock;

/// Dropping it ends the CLI and its shell commands.
#[derive(Debug)]
pub struct Process {
    orders: mpsc::UnboundedSender<Order>,
    mailbox: Arc<Mailbox>,
    driver: JoinHandle<()>,
}

impl Process {
    /// Fails only if nothing could be started. Whatever the CLI then objects to, such as a session that is gone,
    /// is the ending of the first turn.
    pub async fn spawn(install: &Install, mut launch: Launch, clock: Clock) -> Result<Self, Failure> {
        // Rules are matched against real paths.
        for folder in launch.extra_dirs.iter_mut().chain([&mut launch.cwd]) {
            let real = tokio::fs::canonicalize(&folder).await;
            *folder = real.map_err(|error| Failure::Other(format!("{}: {error}", folder.display())))?;
        }
        if launch.container.is_none() {
            for key in install.keys() {
                let real = tokio::fs::canonicalize(&key).await.unwrap_or_else(|_| key.clone());
                launch
                    .deny
                    .extend(BTreeSet::from([&key, &real]).into_iter().map(|path| rules::reading(path)));
                launch.closed.push(real);
            }
        }
        let child = Child::start(install, &launch).await?;
        let secrets = install.secrets().chain(launch.secrets()).filter(|secret| secret.len() >= 6).collect();
        let mailbox = Arc::new(Mailbox::default());
        let (orders, to_follow) = mpsc::unbounded_channel();
        let driver = tokio::spawn(Driver::new(child, launch, clock, secrets, mailbox.clone()).run(to_follow));
        Ok(Self { orders, mailbox, driver })
    }

    /// Starts a turn, after any that is in flight. Each ends in exactly one `Done`, even if the process is dead.
    pub fn send(&self, input: Input) {
        self.order(Order::Send(input));
    }

    /// Cancel-safe. With no turn in flight it waits for ever.
    pub async fn next(&mut self) -> TurnEvent {
        loop {
            if let Some(event) = self.mailbox.events().pop_front() {
                return event;
            }
            self.mailbox.arrived.notified().await;
        }
    }

    /// Like the other answers, this does nothing if the request is already answered or withdrawn.
    pub fn tool_result(&self, id: RequestId, result: Result<String, String>) {
        self.order(Order::Reply(id, Reply::ToolResult(result)));
    }

    pub fn allow(&self, id: RequestId) {
        self.order(Order::Reply(id, Reply::Allow));
    }

    /// The model reads `why`.
    pub fn deny(&self, id: RequestId, why: impl Into<String>) {
        self.order(Order::Reply(id, Reply::Deny(why.into())));
    }

    /// One answer for each question, in order: an option, several joined by commas, or the owner's own words.
    pub fn answer(&self, id: RequestId, answers: Vec<String>) {
        self.order(Order::Reply(id, Reply::Answers(answers)));
    }

    /// Ends every turn sent so far with [`Failure::Stopped`]. The process lives on, unless it had to be forced.
    pub fn interrupt(&self) {
        self.order(Order::Interrupt);
    }

    /// Already false when the `Done` of a fatal failure is read.
    pub fn is_alive(&self) -> bool {
        !self.mailbox.dead.load(Ordering::Acquire)
    }

    /// Returns once the CLI is gone, so that its session can be resumed.
    pub async fn close(self) {
        drop(self.orders);
        let _ = self.driver.await;
    }

    fn order(&self, order: Order) {
        // The driver listens for as long as this handle exists.
        let _ = self.orders.send(order);
    }
}

/// A queue of events in which a preview replaces an unread one, so that a slow reader costs no memory.
#[derive(Debug, Default)]
pub(super) struct Mailbox {
    events: Mutex<VecDeque<TurnEvent>>,
    arrived: Notify,
    dead: AtomicBool,
}

impl Mailbox {
    pub fn post(&self, event: TurnEvent) {
        let mut events = self.events();
        if let (TurnEvent::Text(_), Some(TurnEvent::Text(_))) = (&event, events.back()) {
            events.pop_back();
        }
        events.push_back(event);
        self.arrived.notify_one();
    }

    pub fn mark_dead(&self) {
        self.dead.store(true, Ordering::Release);
    }

    fn events(&self) -> MutexGuard<'_, VecDeque<TurnEvent>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
