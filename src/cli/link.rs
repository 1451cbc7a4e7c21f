//! How a command reaches the pipeline: over the running service's socket, as lines of JSON, or by taking the
//! home's lock itself.

use std::io::IsTerminal;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::app::{App, Role};
use crate::channels::markup;
use crate::chat::{Key, Reply};
use crate::clock::Clock;
use crate::config::{Config, Home, LockError};
use crate::pipeline::{Request, Response};
use crate::web::Web;

/// How long to wait for another command to finish, or for a service to open its socket.
const PATIENCE: Duration = Duration::from_secs(30);

/// What a command can ask of the process that has the lock.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// A sign-in link for Mission Control.
    Open,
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
    Alone { app: App, _working: DropGuard },
}

impl Link {
    pub async fn open(home: &Home, config: &Config) -> Result<Self> {
        let began = Instant::now();
        loop {
            let error = match App::open(home, config, Clock::System, Role::Command).await {
                Ok(app) => {
                    let (pipeline, stop) = (Arc::clone(&app.pipeline), CancellationToken::new());
                    let _working = stop.clone().drop_guard();
                    tokio::spawn(async move { pipeline.work(&stop).await });
                    return Ok(Self::Alone { app, _working });
                }
                Err(error) => error,
            };
            let Some(LockError::Held { holder, .. }) = error.downcast_ref() else { return Err(error) };
            if let Some(socket) = holder.as_ref().and_then(|holder| holder.socket.as_ref())
                && UnixStream::connect(socket).await.is_ok()
            {
                return Ok(Self::Service(socket.clone()));
            }
            if began.elapsed() > PATIENCE {
                return Err(error);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// The final reply, as an error if it says that something failed. Earlier ones go to stderr.
    pub async fn request(&self, request: impl Into<Order>) -> Result<Result<Reply, Reply>> {
        self.request_hearing(request, |reply| eprintln!("{}", in_words(reply))).await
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
                    eprintln!("{}", in_words(&reply));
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
            Self::Alone { app, .. } => return Ok(start(&app.web, request)),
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
    [markup::plain(&reply.text)].into_iter().chain(files).collect::<Vec<_>>().join("\n")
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
        eprintln!("{} (stdin is not a terminal)", keys.last()?.label);
    }
    let index = typed.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    index.and_then(|index| keys.get(index).cloned()).or_else(|| keys.pop())
}

/// The caller holds the home's lock, so a socket that is already there is a dead one.
pub fn listen(path: &Path) -> Result<UnixListener> {
    let _ = std::fs::remove_file(path);
    let listener = UnixListener::bind(path).with_context(|| format!("can't listen at {}", path.display()))?;
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o600))?;
    Ok(listener)
}

pub async fn serve(listener: UnixListener, web: Arc<Web>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(answer(stream, Arc::clone(&web)))),
            Err(error) => {
                tracing::warn!("a command could not connect: {error}");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

/// One request to a connection. The pipeline notices when the caller hangs up.
async fn answer(stream: UnixStream, web: Arc<Web>) -> Result<()> {
    let (reading, mut writing) = stream.into_split();
    let mut lines = BufReader::new(reading).lines();
    let Some(line) = lines.next_line().await? else { return Ok(()) };
    let mut responses = start(&web, serde_json::from_str(&line)?);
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
        match order {
            Order::Pipeline(request) => web.pipeline.request(request, &responding).await,
            Order::Open => {
                drop(responding.send(web.invite().await.map_or_else(Response::Failed, Response::Done)))
            }
        }
    });
    responses
}

async fn write_line(to: &mut (impl AsyncWrite + Unpin), value: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(value)? + "\n";
    to.write_all(line.as_bytes())
        .await
        .map_err(|error| anyhow::anyhow!("the connection to biseo broke: {error}"))
}
