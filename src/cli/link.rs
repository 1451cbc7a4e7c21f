//! How a command reaches the pipeline: over the running service's socket, as lines of JSON, or by taking the
//! home's lock itself.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;

use crate::app::{App, Role};
use crate::channels::markup;
use crate::chat::Reply;
use crate::clock::Clock;
use crate::config::{Config, Home, LockError};
use crate::pipeline::{Pipeline, Request, Response};

/// How long to wait for another command to finish, or for a service to open its socket.
const PATIENCE: Duration = Duration::from_secs(30);

pub enum Link {
    Service(Lines<BufReader<OwnedReadHalf>>, OwnedWriteHalf),
    Alone(App),
}

impl Link {
    pub async fn open(home: &Home, config: &Config) -> Result<Self> {
        let began = Instant::now();
        loop {
            let error = match App::open(home, config, Clock::System, Role::Command).await {
                Ok(app) => return Ok(Self::Alone(app)),
                Err(error) => error,
            };
            let Some(LockError::Held { holder, .. }) = error.downcast_ref() else { return Err(error) };
            if let Some(socket) = holder.as_ref().and_then(|holder| holder.socket.as_ref())
                && let Ok(stream) = UnixStream::connect(socket).await
            {
                let (reading, writing) = stream.into_split();
                return Ok(Self::Service(BufReader::new(reading).lines(), writing));
            }
            if began.elapsed() > PATIENCE {
                return Err(error);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// The final reply, as an error if it says that something failed. Earlier ones go to stderr.
    pub async fn request(&mut self, request: Request) -> Result<Result<Reply, Reply>> {
        let last = |response| match response {
            Response::Meanwhile(reply) => {
                eprintln!("{}", markup::plain(&reply.text));
                None
            }
            Response::Done(reply) => Some(Ok(reply)),
            Response::Failed(reply) => Some(Err(reply)),
        };
        match self {
            Self::Service(lines, writing) => {
                send(writing, &request).await?;
                while let Some(line) = lines.next_line().await? {
                    if let Some(reply) = last(serde_json::from_str(&line)?) {
                        return Ok(reply);
                    }
                }
            }
            Self::Alone(app) => {
                let mut responses = start(&app.pipeline, request);
                while let Some(response) = responses.recv().await {
                    if let Some(reply) = last(response) {
                        return Ok(reply);
                    }
                }
            }
        }
        bail!("biseo stopped before it answered. What it had taken in is handled when it next runs")
    }
}

/// The caller holds the home's lock, so a socket that is already there is a dead one.
pub fn listen(path: &Path) -> Result<UnixListener> {
    let _ = std::fs::remove_file(path);
    let listener = UnixListener::bind(path).with_context(|| format!("can't listen at {}", path.display()))?;
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o600))?;
    Ok(listener)
}

pub async fn serve(listener: UnixListener, pipeline: Arc<Pipeline>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(converse(stream, Arc::clone(&pipeline)))),
            Err(error) => {
                tracing::warn!("a command could not connect: {error}");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

async fn converse(stream: UnixStream, pipeline: Arc<Pipeline>) -> Result<()> {
    let (reading, mut writing) = stream.into_split();
    let mut lines = BufReader::new(reading).lines();
    while let Some(line) = lines.next_line().await? {
        let mut responses = start(&pipeline, serde_json::from_str(&line)?);
        while let Some(response) = responses.recv().await {
            send(&mut writing, &response).await?;
        }
    }
    Ok(())
}

fn start(pipeline: &Arc<Pipeline>, request: Request) -> mpsc::UnboundedReceiver<Response> {
    let (pipeline, (responding, responses)) = (Arc::clone(pipeline), mpsc::unbounded_channel());
    tokio::spawn(async move { pipeline.request(request, &responding).await });
    responses
}

async fn send(writing: &mut OwnedWriteHalf, value: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(value)? + "\n";
    writing
        .write_all(line.as_bytes())
        .await
        .map_err(|error| anyhow::anyhow!("the connection to biseo broke: {error}"))
}
