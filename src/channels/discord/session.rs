//! One login, run by serenity's shard runner, which identifies, heartbeats and resumes.
//!
//! serenity's `Client` is left out: it would log in again uncounted, and its handlers run in any order.

use std::sync::Arc;
use std::time::Duration;

use serenity::all::{
    CollectorCallback, Event, GatewayIntents, Http, Shard, ShardId, ShardInfo, ShardManager,
    ShardManagerOptions, ShardMessenger, ShardRunner, ShardRunnerInfo, ShardRunnerMessage,
    ShardRunnerOptions,
};
use serenity::constants::close_codes::UNKNOWN_ERROR as RESUMABLE;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::time::{sleep, timeout};

const SHARD: ShardInfo = ShardInfo { id: ShardId(0), total: 1 };
const PULSE: Duration = Duration::from_secs(1);
/// The close code that gives up the right to resume.
const GOODBYE: u16 = 1000;

/// An open connection on which nothing has been said yet.
pub struct Connection {
    shard: Shard,
    url: Arc<Mutex<String>>,
    http: Arc<Http>,
}

/// Dropping it stops the runner.
pub struct Session {
    signals: mpsc::UnboundedReceiver<Signal>,
    runner: ShardMessenger,
}

pub enum Signal {
    Event(Box<Event>),
    /// The runner is not stuck. `answered` says that Discord has answered a heartbeat since the last pulse.
    Pulse {
        answered: bool,
    },
    /// The session can't be resumed.
    Ended(serenity::Result<()>),
}

impl Connection {
    pub async fn open(url: String, http: Http, intents: GatewayIntents) -> serenity::Result<Self> {
        let url = Arc::new(Mutex::new(url));
        let shard = Shard::new(url.clone(), http.token(), SHARD, intents, None).await?;
        Ok(Self { shard, url, http: Arc::new(http) })
    }

    /// The runner gets a thread of its own, since it can hog one (see [`Session::next`]).
    pub async fn log_in(self) -> anyhow::Result<Session> {
        let (signal, signals) = mpsc::unbounded_channel();
        let (started, runner) = oneshot::channel();
        std::thread::Builder::new().name("discord".to_owned()).spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.map(|runtime| runtime.block_on(self.run(started, signal)))
        })?;
        Ok(Session { signals, runner: runner.await? })
    }

    async fn run(self, started: oneshot::Sender<ShardMessenger>, signal: mpsc::UnboundedSender<Signal>) {
        let Self { shard, url, http } = self;
        // The runner reports to this. Having no address, it can't log in by itself, and it ends with the runtime.
        let (overseer, _verdicts) = ShardManager::new(ShardManagerOptions {
            data: Arc::default(),
            event_handlers: Vec::new(),
            raw_event_handlers: Vec::new(),
            shard_index: 0,
            shard_init: 0,
            shard_total: 0,
            ws_url: Arc::default(),
            http: http.clone(),
            intents: shard.intents,
            presence: None,
        });
        // A runner that gives up would wait five seconds to be told this.
        overseer.shutdown_finished(SHARD.id);
        let stage = shard.stage();
        let mut runner = ShardRunner::new(ShardRunnerOptions {
            data: Arc::default(),
            event_handlers: Vec::new(),
            raw_event_handlers: Vec::new(),
            manager: overseer.clone(),
            shard,
            http,
        });
        let (messenger, events) = (ShardMessenger::new(&runner), signal.clone());
        // Unlike a handler, a collector is called inside the runner, and so in order.
        let collect = move |event: &Event| events.send(Signal::Event(Box::new(event.clone()))).is_ok();
        messenger.add_collector(CollectorCallback(Box::new(collect)));
        let report = ShardRunnerInfo { latency: None, runner_tx: messenger.clone(), stage };
        overseer.runners.lock().await.insert(SHARD.id, report);
        let _ = started.send(messenger);

        let pulse = async {
            loop {
                // The runner resumes with no pause, but needs the address, and so gets one try for each pulse.
                let _held = url.lock().await;
                sleep(PULSE).await;
                let answered =
                    overseer.runners.lock().await.values_mut().any(|it| it.latency.take().is_some());
                let _ = signal.send(Signal::Pulse { answered });
            }
        };
        tokio::select! {
            biased;
            () = signal.closed() => {}
            outcome = runner.run() => drop(signal.send(Signal::Ended(outcome))),
            () = pulse => {}
        }
    }
}

impl Session {
    /// Safe to cancel.
    ///
    /// After a close with no code, or with one such as 4003, the runner spins without yielding until a heartbeat
    /// is due. An order to close then fails, which ends it. A runner that was only slow closes and resumes.
    pub async fn next(&mut self) -> Signal {
        loop {
            match timeout(PULSE * 3, self.signals.recv()).await {
                Ok(signal) => return signal.unwrap_or(Signal::Ended(Ok(()))),
                Err(_) => self.close(RESUMABLE),
            }
        }
    }

    /// Ends the session for good. What Discord has already sent still comes.
    pub fn say_goodbye(&self) {
        self.close(GOODBYE);
    }

    fn close(&self, code: u16) {
        self.runner.send_to_shard(ShardRunnerMessage::Close(code, None));
    }
}

impl Drop for Session {
    /// A runner that spins sees nothing but its orders.
    fn drop(&mut self) {
        self.close(RESUMABLE);
    }
}
