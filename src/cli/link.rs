//! How a command reaches the pipeline: over the running service's socket, as lines of JSON, or by taking the
//! home's lock itself.

use std::io::IsTerminal;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::AbortOnDropHandle;

use super::output::remark;
use crate::app::{App, Role};
use crate::channels::markup;
use crate::chat::{Key, Reply};
use crate::clock::Clock;
use crate::config::{Config, Home, LockError, Source, escape};
use crate::doctor;
use crate::pipeline::{Request, Response};
use crate::web::Web;

/// How long to wait for another command to finish, or for a service to open its socket.
const PATIENCE: Duration = Duration::from_secs(30);
/// Bytes. An agent's whole file fits, however much of it JSON escapes.
const LONGEST_ORDER: u64 = 8 << 20;

/// What a command can ask of the process that has the lock.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// A sign-in link for Mission Control.
    Open,
    /// Doctor's findings.
    Examine,
    /// Whether the config in force is the one on disk.
    IsCurrent,
    #[serde(untagged)]
    Pipeline(Request),
}

impl From<Request> for Order {
    fn from(request: Request) -> Self {
        Self::Pipeline(request)
    }
}

pub enum Link {
    Service(PathBuf),
    /// The pipeline is in this process, and may be the link's own to keep working.
    Within {
        web: Arc<Web>,
        _working: Option<(App, DropGuard)>,
    },
}

/// Looks again and again, for as long as a command is patient.
pub async fn soon<T>(mut look: impl AsyncFnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let began = Instant::now();
    loop {
        match look().await? {
            None if began.elapsed() < PATIENCE => tokio::time::sleep(Duration::from_millis(20)).await,
            found => return Ok(found),
        }
    }
}

/// Waits out a one-off command that has the lock, but not a service.
pub async fn take_home(home: &Home, config: &Config, role: Role) -> Result<App> {
    let open = async || App::open(home, config, Clock::System, role).await;
    // A service that dies as it starts a child leaves that child its lock and its socket, for a moment.
    let is_served =
        async || Link::running(home).await.is_some() && !home.last_holder().is_some_and(|it| it.has_ended());
    let opened = soon(async || match open().await {
        Err(error) if is_held(&error) && !is_served().await => Ok(None),
        opened => opened.map(Some),
    });
    if let Some(app) = opened.await? { Ok(app) } else { open().await }
}

fn is_held(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(LockError::Held { .. }))
}

impl Link {
    pub async fn open(home: &Home, config: &Config) -> Result<Self> {
        if let Some(service) = Self::running(home).await {
            return Ok(service);
        }
        let app = match take_home(home, config, Role::Command).await {
            Err(error) if is_held(&error) => return Self::running(home).await.ok_or(error),
            app => app?,
        };
        let (pipeline, stop) = (Arc::clone(&app.pipeline), CancellationToken::new());
        let working = stop.clone().drop_guard();
        tokio::spawn(async move { pipeline.work(&stop).await });
        Ok(Self::Within { web: Arc::clone(&app.web), _working: Some((app, working)) })
    }

    pub async fn running(home: &Home) -> Option<Self> {
        let socket = home.last_holder()?.socket?;
        UnixStream::connect(&socket).await.is_ok().then_some(Self::Service(socket))
    }

    pub fn beside(app: &App) -> Self {
        Self::Within { web: Arc::clone(&app.web), _working: None }
    }

    /// What the final reply has for programs.
    pub async fn data(&self, request: impl Into<Order>) -> Result<serde_json::Value> {
        match self.request(request).await? {
            Ok(reply) => Ok(reply.data.unwrap_or_default()),
            Err(reply) => bail!(in_words(&reply)),
        }
    }

    /// The final reply, as an error if it says that something failed. Earlier ones go to stderr.
    pub async fn request(&self, request: impl Into<Order>) -> Result<Result<Reply, Reply>> {
        self.request_hearing(request, |reply| remark(in_words(reply))).await
    }

    pub async fn request_hearing(
        &self,
        request: impl Into<Order>,
        mut hear: impl FnMut(&Reply),
    ) -> Result<Result<Reply, Reply>> {
        let mut responses = self.send(request.into()).await?;
        while let Some(response) = responses.recv().await {
            match response {
                Response::Meanwhile(reply) => hear(&reply),
                Response::Question(reply, keys) => {
                    remark(in_words(&reply));
                    if let Some(key) = tokio::task::spawn_blocking(move || choose(keys)).await? {
                        self.send(Request::Press(key.data).into()).await?.recv().await;
                    }
                }
                Response::Done(reply) => return Ok(Ok(reply)),
                Response::Failed(reply) => return Ok(Err(reply)),
            }
        }
        bail!("biseo stopped before it answered. What it had taken in is handled when it next runs")
    }

    async fn send(&self, request: Order) -> Result<mpsc::UnboundedReceiver<Response>> {
        let mut stream = match self {
            Self::Within { web, .. } => return Ok(start(web, request)),
            Self::Service(socket) => {
                UnixStream::connect(socket).await.context("biseo has just stopped. Try again")?
            }
        };
        write_line(&mut stream, &request).await?;
        let (responding, responses) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut lines = BufReader::new(stream).lines();
            while let Some(line) = lines.next_line().await.ok()? {
                responding.send(serde_json::from_str(&line).ok()?).ok()?;
            }
            Some(())
        });
        Ok(responses)
    }
}

/// A reply's text, and the path of each of its files.
pub fn in_words(reply: &Reply) -> String {
    let files = reply.files.iter().map(|file| file.path.display().to_string());
    [markup::printed(&reply.text)].into_iter().chain(files).collect::<Vec<_>>().join("\n")
}

/// With nobody at the terminal, or no clear answer, it is the last key: no.
fn choose(mut keys: Vec<Key>) -> Option<Key> {
    let mut typed = String::new();
    if std::io::stdin().is_terminal() {
        eprint!(
            "{}> ",
            (1..).zip(&keys).map(|(number, key)| format!("[{number}] {}  ", key.label)).collect::<String>()
        );
        std::io::stdin().read_line(&mut typed).ok();
    } else {
        remark(format!("{} (stdin is not a terminal)", keys.last()?.label));
    }
    let index = typed.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    index.and_then(|index| keys.get(index).cloned()).or_else(|| keys.pop())
}

/// The service's end. Commands are answered until this is dropped.
pub struct Socket {
    path: PathBuf,
    _answering: AbortOnDropHandle<()>,
}

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// The app holds the home's lock, so a socket that is already there is a dead one.
pub fn serve(app: &App) -> Result<Socket> {
    let (path, web) =
        (app.lock.holder.socket.clone().context("a command has no socket")?, Arc::clone(&app.web));
    let _ = std::fs::remove_file(&path);
    let listener =
        UnixListener::bind(&path).with_context(|| format!("can't listen at {}", path.display()))?;
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600))?;
    let answering = tokio::spawn(async move {
        let mut connections = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((stream, _)) => drop(connections.spawn(answer(stream, Arc::clone(&web)))),
                Err(error) => {
                    tracing::warn!("a command could not connect: {error}");
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
            }
            while connections.try_join_next().is_some() {}
        }
    });
    Ok(Socket { path, _answering: AbortOnDropHandle::new(answering) })
}

/// One request to a connection. The pipeline notices when the caller hangs up.
async fn answer(stream: UnixStream, web: Arc<Web>) -> Result<()> {
    let (reading, mut writing) = stream.into_split();
    let mut lines = BufReader::new(reading.take(LONGEST_ORDER)).lines();
    let Some(line) = lines.next_line().await? else { return Ok(()) };
    let Ok(order) = serde_json::from_str(&line) else {
        let why = "the request is over 8 MiB, or from another version of biseo. After an upgrade, restart the service";
        return write_line(&mut writing, &Response::Failed(Reply::new(why))).await;
    };
    let mut responses = start(&web, order);
    while let Some(response) =
        tokio::select! { response = responses.recv() => response, _ = lines.next_line() => None }
    {
        write_line(&mut writing, &response).await?;
    }
    Ok(())
}

fn start(web: &Arc<Web>, order: Order) -> mpsc::UnboundedReceiver<Response> {
    let (web, (responding, responses)) = (Arc::clone(web), mpsc::unbounded_channel());
    tokio::spawn(async move {
        let (pipeline, data) = (&web.pipeline, |data| Response::Done(Reply::default().with_data(data)));
        let world = &pipeline.world;
        let _ = responding.send(match order {
            Order::Pipeline(request) => return pipeline.request(request, &responding).await,
            Order::Open => {
                web.invite().await.map_err(Reply::new).map_or_else(Response::Failed, Response::Done)
            }
            Order::Examine => {
                let service = (!world.channels.is_empty()).then(|| Arc::clone(pipeline));
                match doctor::examine(&world.home, service).await {
                    Ok(findings) => data(json!(findings)),
                    Err(error) => Response::Failed(Reply::new(escape(&format!("{error:#}")))),
                }
            }
            Order::IsCurrent => {
                let file = world.home.config();
                let on_disk = tokio::task::spawn_blocking(move || Source::read(&file)).await;
                let is_same =
                    matches!(on_disk, Ok(Ok(source)) if source.text() == world.config.source.text());
                data(json!(is_same && !world.channels.is_empty()))
            }
        });
    });
    responses
}

async fn write_line(to: &mut (impl AsyncWrite + Unpin), value: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(value)? + "\n";
    to.write_all(line.as_bytes())
        .await
        .map_err(|error| anyhow::anyhow!("the connection to biseo broke: {error}"))
}
