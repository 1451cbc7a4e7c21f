//! Decides when to log in and with which intents, and passes on what is heard without waiting for the disk.

use std::time::Duration;

use serenity::all::{
    ApplicationId, BotGateway, Event, GatewayError, GatewayIntents, Http, Interaction, Message, Ready,
};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::feed::{Heard, Live, Login};
use super::interactions::Asked;
use super::listener::{Concern, Listener, RETRY};
use super::rest::{DEADLINE, Failure};
use super::session::{Connection, Session, Signal};
use super::{arrivals, logins};
use crate::channels::Backoff;
use crate::chat::Problem;
use crate::clock::{Clock, Deadline};

/// Discord takes one login in this time.
const LOGIN_INTERVAL: Duration = Duration::from_secs(5);
/// Real time without an answered heartbeat. serenity notices sooner, unless it hangs in a resume.
const LONGEST_SILENCE: Duration = Duration::from_secs(150);
/// Real time for the last events of a session that we have closed.
const GRACE: Duration = Duration::from_secs(3);
/// A link that drops more often than this between two heartbeats is given a rest.
const MOST_RESUMES: u8 = 3;
const INTENT_RETRY: Backoff = Backoff::new(Duration::from_secs(120), Duration::from_secs(3600));

pub struct Outlets {
    pub feed: mpsc::UnboundedSender<Heard>,
    pub interactions: mpsc::UnboundedSender<Asked>,
    pub application: watch::Sender<Option<ApplicationId>>,
}

pub struct Gateway<'a> {
    listener: &'a Listener<'a>,
    clock: &'a Clock,
    outlets: Outlets,
    /// Whether this session asked for Message Content.
    reads_servers: bool,
    /// Known once this session is ready.
    login: Option<Login>,
    backoff: Backoff,
    intent_backoff: Backoff,
    intent_refused_until: Deadline,
}

/// What is wrong, and the least time to wait before the next try.
struct Setback(Problem, Duration);

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::WrongToken => Self(Problem::WrongToken, Duration::ZERO),
            Failure::RateLimited(wait) => Self(Problem::Unreachable(failure.to_string()), wait),
            _ => unreachable(failure),
        }
    }
}

fn unreachable(why: impl ToString) -> Setback {
    Setback(Problem::Unreachable(why.to_string()), LOGIN_INTERVAL)
}

fn cannot_store(error: anyhow::Error) -> Setback {
    Setback(Problem::CannotStore(format!("{error:#}")), Duration::ZERO)
}

impl<'a> Gateway<'a> {
    pub fn new(listener: &'a Listener<'a>, outlets: Outlets) -> Self {
        Self {
            listener,
            clock: &listener.intake.clock,
            outlets,
            reads_servers: false,
            login: None,
            backoff: RETRY,
            intent_backoff: INTENT_RETRY,
            intent_refused_until: Deadline::PAST,
        }
    }

    pub async fn run(mut self) -> Problem {
        loop {
            let Err(Setback(problem, at_least)) = self.listen().await else { continue };
            if problem == Problem::WrongToken {
                return problem;
            }
            let retry_at = self.clock.deadline(self.backoff.failed().max(at_least));
            self.listener.report(Concern::Link, Some(problem));
            self.clock.reach(retry_at).await;
        }
    }

    /// One session, from start to end. Returns Ok when the next should ask for other intents.
    async fn listen(&mut self) -> Result<(), Setback> {
        let mut session = self.log_in().await?;
        let mut deadline = Instant::now() + DEADLINE;
        let mut resumes = 0;
        // Pulses keep this loop turning, so it sees the roster change.
        while self.login.is_none() || self.should_read_servers() == self.reads_servers {
            let signal = timeout_at(deadline, session.next()).await;
            match signal.map_err(|_| unreachable("Discord stopped answering"))? {
                Signal::Ended(outcome) => return self.judge(outcome),
                Signal::Pulse { answered: false } => continue,
                Signal::Pulse { answered: true } => {
                    resumes = 0;
                    self.backoff.reset();
                }
                Signal::Event(event) => {
                    resumes += u8::from(matches!(*event, Event::Resumed(_)));
                    self.dispatch(*event);
                }
            }
            if resumes > MOST_RESUMES {
                return Err(unreachable("the connection keeps dropping"));
            }
            if self.login.is_some() {
                self.listener.intake.heard();
                deadline = Instant::now() + LONGEST_SILENCE;
            }
        }
        // An interaction that is on its way can't be fetched later, so the old session is heard out.
        session.say_goodbye();
        let hear_out = async {
            loop {
                match session.next().await {
                    Signal::Event(event) => _ = self.dispatch(*event),
                    Signal::Pulse { .. } => {}
                    Signal::Ended(_) => break,
                }
            }
        };
        let _ = timeout(GRACE, hear_out).await;
        Ok(())
    }

    /// Waits until a login is safe, and makes it at the address that the API gives. There is no other.
    async fn log_in(&mut self) -> Result<Session, Setback> {
        let Listener { rest, store, .. } = self.listener;
        let now = self.clock.now();
        let until = store.with(move |db| logins::next(db, now)).await.map_err(cannot_store)?;
        if until > now {
            self.listener.report(Concern::Link, Some(Problem::LoginsSpaced { until }));
            self.clock.sleep_until(until).await;
        }
        let (gateway, counted) = tokio::join!(
            rest.get::<serenity::all::Gateway>("gateway"),
            rest.get::<BotGateway>("gateway/bot")
        );
        let gateway = gateway?;
        // Discord's own count also knows of other programs that use this token. Ours is enough without it.
        match counted.map(|counted| counted.session_start_limit) {
            Ok(limit) if limit.remaining <= 1 => {
                let wait = Duration::from_millis(limit.reset_after);
                return Err(Setback(Problem::LoginsSpaced { until: self.clock.after(wait) }, wait));
            }
            Err(wrong @ Failure::WrongToken) => return Err(wrong.into()),
            _ => {}
        }
        (self.login, self.reads_servers) = (None, self.should_read_servers());
        let mut intents =
            GatewayIntents::GUILDS | GatewayIntents::GUILD_MESSAGES | GatewayIntents::DIRECT_MESSAGES;
        intents.set(GatewayIntents::MESSAGE_CONTENT, self.reads_servers);
        // serenity insists on having this, and makes no call with it.
        let http = Http::new(rest.token.expose());
        let connection = timeout(DEADLINE, Connection::open(gateway.url, http, intents)).await;
        let connection = connection.map_err(unreachable)?.map_err(unreachable)?;
        let now = self.clock.now();
        store.write(move |db| logins::count(db, now)).await.map_err(cannot_store)?;
        connection.log_in().await.map_err(unreachable)
    }

    fn judge(&mut self, outcome: serenity::Result<()>) -> Result<(), Setback> {
        use serenity::Error::Gateway;
        match outcome {
            Err(Gateway(GatewayError::InvalidAuthentication)) => Err(Failure::WrongToken.into()),
            Err(Gateway(GatewayError::DisallowedGatewayIntents)) if self.reads_servers => {
                self.intent_refused_until = self.clock.deadline(self.intent_backoff.failed());
                self.listener.report(Concern::Intent, Some(Problem::MissingIntent));
                Ok(())
            }
            Err(error) => Err(unreachable(error)),
            Ok(()) => Err(unreachable("the session ended")),
        }
    }

    /// Message Content is privileged, so it is asked for only while a server channel is served.
    fn should_read_servers(&self) -> bool {
        let needed = self.listener.served_chats().iter().any(|chat| !chat.direct);
        if !needed {
            self.listener.report(Concern::Intent, None);
        }
        needed && self.clock.left(self.intent_refused_until).is_none()
    }

    /// serenity calls an event unknown if any part of it is strange, so those that matter get a second try.
    fn dispatch(&mut self, event: Event) -> Option<()> {
        match event {
            Event::Ready(event) => self.begin(event.ready),
            Event::MessageCreate(event) => self.outlets.message(&event.message, self.login?),
            Event::InteractionCreate(event) => self.outlets.interaction(&event.interaction, self.login?),
            Event::Unknown(event) if event.kind == "MESSAGE_CREATE" => {
                self.outlets.message(&arrivals::read(event.value)?, self.login?);
            }
            Event::Unknown(event) if event.kind == "INTERACTION_CREATE" => {
                self.outlets.interaction(&arrivals::salvage(&event.value)?, self.login?);
            }
            _ => {}
        }
        Some(())
    }

    fn begin(&mut self, ready: Ready) {
        if self.reads_servers {
            self.intent_backoff.reset();
            self.listener.report(Concern::Intent, None);
        }
        self.listener.intake.connected_as(ready.user.name.clone());
        self.listener.report(Concern::Link, None);
        let login = *self.login.insert(Login { bot: ready.user.id, reads_servers: self.reads_servers });
        self.outlets.application.send_replace(Some(ready.application.id));
        let _ = self.outlets.feed.send(Heard::Login(login));
    }
}

// The receivers live as long as the gateway does, so no send fails.
impl Outlets {
    fn message(&self, message: &Message, login: Login) {
        let direct = message.guild_id.is_none();
        // Any other has come without its words and files. The feed fetches it once it can be read.
        if direct || login.reads_servers || message.mentions_user_id(login.bot) {
            let arrival = arrivals::from_message(message, login.bot, direct);
            let live = Live { chat: message.channel_id.get(), id: message.id.get(), arrival };
            let _ = self.feed.send(Heard::Message(Box::new(live)));
        }
    }

    fn interaction(&self, interaction: &Interaction, login: Login) {
        if let Some((asked, turn)) = Asked::new(interaction, login.bot) {
            let _ = self.feed.send(Heard::Interaction(turn));
            let _ = self.interactions.send(asked);
        }
    }
}
