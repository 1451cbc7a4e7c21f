//! Keeps a gateway session alive, and passes on what it hears without ever waiting for the disk.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Value, json};
use serenity::all::{ApplicationId, BotGateway, GatewayIntents, Interaction, Ready};
use serenity::constants::{Opcode, close_codes};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until, timeout};

use super::feed::{Heard, Live, Login};
use super::interactions::Asked;
use super::listener::{Concern, Listener, RETRY};
use super::rest::{DEADLINE, Failure};
use super::socket::{Closed, Frame, Socket};
use super::{arrivals, logins};
use crate::channels::Backoff;
use crate::chat::Problem;
use crate::clock::Clock;

/// Discord takes one login in this time.
const LOGIN_INTERVAL: Duration = Duration::from_secs(5);
/// Real time for an answer that is already late, so that a jump of the clock doesn't pass for a dead link.
const GRACE: Duration = Duration::from_secs(3);
/// A session that drops is picked up at once, unless it keeps dropping.
const PROMPT_RECONNECTS: u8 = 3;
const RESUME_TRIES: u8 = 3;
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
    session: Option<Session>,
    /// Whether this connection asked for Message Content.
    reads_servers: bool,
    /// Whether this connection got as far as READY or RESUMED.
    established: bool,
    backoff: Backoff,
    prompt_reconnects: u8,
    intent_backoff: Backoff,
    intent_refused_until: DateTime<Utc>,
}

struct Session {
    id: String,
    url: String,
    sequence: u64,
    login: Login,
    resume_tries: u8,
}

/// Why a connection ended.
enum End {
    Fatal(Problem),
    /// The next login asks for other intents.
    IntentsChanged,
    /// Try again after the back-off, and no sooner than this.
    Retry(Problem, Duration),
    Closed(Closed),
}

impl From<Closed> for End {
    fn from(closed: Closed) -> Self {
        Self::Closed(closed)
    }
}

impl From<Failure> for End {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::WrongToken => Self::Fatal(Problem::WrongToken),
            Failure::RateLimited(wait) => Self::Retry(Problem::Unreachable(failure.to_string()), wait),
            _ => Closed::because(failure).into(),
        }
    }
}

fn cannot_store(error: anyhow::Error) -> End {
    End::Retry(Problem::CannotStore(format!("{error:#}")), Duration::ZERO)
}

impl<'a> Gateway<'a> {
    pub fn new(listener: &'a Listener<'a>, outlets: Outlets) -> Self {
        Self {
            listener,
            clock: &listener.intake.clock,
            outlets,
            session: None,
            reads_servers: false,
            established: false,
            backoff: RETRY,
            prompt_reconnects: PROMPT_RECONNECTS,
            intent_backoff: INTENT_RETRY,
            intent_refused_until: DateTime::<Utc>::MIN_UTC,
        }
    }

    pub async fn run(mut self) -> Problem {
        loop {
            let Err(end) = self.connect().await;
            let end = match end {
                End::Closed(closed) => self.judge(closed),
                end => end,
            };
            let (problem, at_least) = match end {
                End::Fatal(problem) => return problem,
                End::IntentsChanged => {
                    self.session = None;
                    continue;
                }
                End::Closed(closed) if self.established && self.prompt_reconnects > 0 => {
                    tracing::debug!("reconnecting to Discord: {}", closed.why);
                    self.prompt_reconnects -= 1;
                    continue;
                }
                End::Closed(closed) => (Problem::Unreachable(closed.why), Duration::ZERO),
                End::Retry(problem, at_least) => (problem, at_least),
            };
            let retry_at = self.clock.after(self.backoff.failed().max(at_least));
            self.listener.report(Concern::Link, Some(problem));
            self.clock.sleep_until(retry_at).await;
        }
    }

    fn judge(&mut self, closed: Closed) -> End {
        use close_codes::*;
        match closed.code {
            Some(AUTHENTICATION_FAILED) => End::Fatal(Problem::WrongToken),
            Some(DISALLOWED_GATEWAY_INTENTS) if self.reads_servers => {
                self.intent_refused_until = self.clock.after(self.intent_backoff.failed());
                self.listener.report(Concern::Intent, Some(Problem::MissingIntent));
                End::IntentsChanged
            }
            Some(INVALID_SHARD..=DISALLOWED_GATEWAY_INTENTS) => End::Fatal(Problem::Unreachable(closed.why)),
            Some(NOT_AUTHENTICATED | INVALID_SEQUENCE | SESSION_TIMEOUT) => {
                self.session = None;
                closed.into()
            }
            _ => closed.into(),
        }
    }

    /// Message Content is privileged, so it is asked for only while a server channel is served.
    fn should_read_servers(&self) -> bool {
        let needed = self.listener.served_chats().iter().any(|chat| !chat.direct);
        if !needed {
            self.listener.report(Concern::Intent, None);
        }
        needed && self.clock.now() >= self.intent_refused_until
    }

    /// One connection, from start to end.
    async fn connect(&mut self) -> Result<std::convert::Infallible, End> {
        self.established = false;
        self.session.take_if(|session| session.resume_tries >= RESUME_TRIES);
        let url = match &mut self.session {
            Some(session) => {
                session.resume_tries += 1;
                session.url.clone()
            }
            None => self.await_login().await?,
        };
        let mut socket = Socket::open(&url).await?;
        let hello = timeout(DEADLINE, socket.next()).await.map_err(Closed::because)??;
        let interval = hello.data["heartbeat_interval"].as_u64().filter(|millis| *millis > 0);
        let interval =
            Duration::from_millis(interval.ok_or_else(|| Closed::because("Discord sent no hello"))?);
        self.introduce(&mut socket).await?;
        self.converse(&mut socket, interval).await?;

        // An interaction that is on its way can't be fetched later, so the old session is heard out.
        let hear_out = async {
            socket.say_goodbye().await?;
            while let Ok(frame) = socket.next().await {
                self.dispatch(frame)?;
            }
            Ok::<_, Closed>(())
        };
        let _ = timeout(GRACE, hear_out).await;
        Err(End::IntentsChanged)
    }

    /// Waits until a login is safe, and returns the address for it.
    async fn await_login(&self) -> Result<String, End> {
        let now = self.clock.now();
        let until = self.listener.store.with(move |db| logins::next(db, now)).await.map_err(cannot_store)?;
        if until > now {
            self.listener.report(Concern::Link, Some(Problem::LoginsSpaced { until }));
            self.clock.sleep_until(until).await;
        }
        let gateway: BotGateway = self.listener.rest.get("gateway/bot").await?;
        // Discord's own count also knows of other programs that use this token.
        if gateway.session_start_limit.remaining <= 1 {
            let wait = Duration::from_millis(gateway.session_start_limit.reset_after);
            return Err(End::Retry(Problem::LoginsSpaced { until: self.clock.after(wait) }, wait));
        }
        Ok(gateway.url)
    }

    async fn introduce(&mut self, socket: &mut Socket) -> Result<(), End> {
        let token = self.listener.rest.token.expose();
        if let Some(session) = &self.session {
            let resume = json!({ "token": token, "session_id": session.id, "seq": session.sequence });
            return Ok(socket.send(Opcode::Resume, resume).await?);
        }
        let now = self.clock.now();
        self.listener.store.write(move |db| logins::count(db, now)).await.map_err(cannot_store)?;
        self.reads_servers = self.should_read_servers();
        let mut intents =
            GatewayIntents::GUILDS | GatewayIntents::GUILD_MESSAGES | GatewayIntents::DIRECT_MESSAGES;
        intents.set(GatewayIntents::MESSAGE_CONTENT, self.reads_servers);
        let properties = json!({ "os": std::env::consts::OS, "browser": "biseo", "device": "biseo" });
        let identify =
            json!({ "token": token, "intents": intents.bits(), "compress": true, "properties": properties });
        Ok(socket.send(Opcode::Identify, identify).await?)
    }

    /// Listens and heartbeats. Returns Ok when the session no longer has the intents that it should.
    async fn converse(&mut self, socket: &mut Socket, interval: Duration) -> Result<(), End> {
        let mut roster = self.listener.intake.roster.clone();
        let mut beat_at = self.clock.after(interval.mul_f64(rand::random()));
        let mut acknowledged = true;
        let mut dead_at = None;
        let established_by = Instant::now() + DEADLINE;
        loop {
            // Read first, so that the moment can't pass unseen between the check and the wait.
            let intent_refused = self.clock.now() < self.intent_refused_until;
            if self.established && self.should_read_servers() != self.reads_servers {
                return Ok(());
            }
            let deadline = dead_at.or((!self.established).then_some(established_by));
            let beat = tokio::select! {
                biased;
                frame = socket.next() => {
                    let frame = frame?;
                    self.listener.intake.heard();
                    match frame.op {
                        Opcode::Dispatch => self.dispatch(frame).map(|()| false)?,
                        Opcode::Heartbeat => true,
                        Opcode::HeartbeatAck => {
                            (acknowledged, dead_at) = (true, None);
                            self.backoff.reset();
                            self.prompt_reconnects = PROMPT_RECONNECTS;
                            false
                        }
                        Opcode::Reconnect => return Err(Closed::because("Discord asked to reconnect").into()),
                        Opcode::InvalidSession => return Err(self.invalidated(frame.data == true)),
                        _ => false,
                    }
                }
                () = self.clock.sleep_until(beat_at), if dead_at.is_none() => {
                    dead_at = (!acknowledged).then(|| Instant::now() + GRACE);
                    acknowledged
                }
                () = sleep_until(deadline.unwrap_or(established_by)), if deadline.is_some() => {
                    return Err(Closed::because("Discord stopped answering").into());
                }
                () = self.clock.sleep_until(self.intent_refused_until), if intent_refused => false,
                Ok(()) = roster.changed() => false,
            };
            if beat {
                (acknowledged, beat_at) = (false, self.clock.after(interval));
                let sequence = self.session.as_ref().map(|session| session.sequence);
                socket.send(Opcode::Heartbeat, json!(sequence)).await?;
            }
        }
    }

    fn invalidated(&mut self, resumable: bool) -> End {
        if self.session.is_none() {
            return End::Retry(Problem::Unreachable("Discord put off the login".to_owned()), LOGIN_INTERVAL);
        }
        self.session.take_if(|_| !resumable);
        Closed::because("Discord ended the session").into()
    }

    fn dispatch(&mut self, frame: Frame) -> Result<(), Closed> {
        let event = frame.event.as_deref().unwrap_or_default();
        if event == "READY" {
            self.begin(Ready::deserialize(&frame.data).map_err(Closed::because)?);
        }
        let Some(session) = &mut self.session else { return Ok(()) };
        session.sequence = frame.sequence.unwrap_or(session.sequence);
        let login = session.login;
        match event {
            "READY" | "RESUMED" => {
                (session.resume_tries, self.established) = (0, true);
                self.listener.report(Concern::Link, None);
            }
            "MESSAGE_CREATE" => self.outlets.message(frame.data, login),
            "INTERACTION_CREATE" => self.outlets.interaction(&frame.data, login),
            _ => {}
        }
        Ok(())
    }

    fn begin(&mut self, ready: Ready) {
        if self.reads_servers {
            self.intent_backoff.reset();
            self.listener.report(Concern::Intent, None);
        }
        self.listener.intake.connected_as(ready.user.name.clone());
        let login = Login { bot: ready.user.id, reads_servers: self.reads_servers };
        let (id, url) = (ready.session_id, ready.resume_gateway_url);
        self.session = Some(Session { id, url, sequence: 0, login, resume_tries: 0 });
        self.outlets.application.send_replace(Some(ready.application.id));
        let _ = self.outlets.feed.send(Heard::Login(login));
    }
}

// The receivers live as long as the gateway does, so no send fails.
impl Outlets {
    fn message(&self, data: Value, login: Login) {
        let Some(message) = arrivals::read(data) else { return };
        let direct = message.guild_id.is_none();
        // Any other has come without its words and files. The feed fetches it once it can be read.
        if direct || login.reads_servers || message.mentions_user_id(login.bot) {
            let arrival = arrivals::from_message(&message, login.bot, direct);
            let live = Live { chat: message.channel_id.get(), id: message.id.get(), arrival };
            let _ = self.feed.send(Heard::Message(Box::new(live)));
        }
    }

    fn interaction(&self, data: &Value, login: Login) {
        match Interaction::deserialize(data) {
            Ok(interaction) => {
                if let Some((asked, turn)) = Asked::new(&interaction, login.bot) {
                    let _ = self.feed.send(Heard::Interaction(turn));
                    let _ = self.interactions.send(asked);
                }
            }
            Err(error) => tracing::warn!("a Discord command or button press can't be read: {error}"),
        }
    }
}
