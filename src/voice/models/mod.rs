//! The catalogue of models, and the folder that they are fetched into.

mod convert;
mod download;
pub(super) mod ggml;

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde::Deserialize;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::progress::{Progress, Stage};
use super::tuning::{Backend, Tuning};
pub(super) use ggml::Packing;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("there is no model called \"{0}\"; `biseo model list` shows the names")]
    Unknown(String),
    #[error(
        "the speech model \"{0}\" is not on this machine; fetch one with `biseo model pull`, or correct voice.model"
    )]
    Missing(String),
    #[error(
        "{url} was refused (HTTP {status}); try again later, or name a ggml file that you have in config.toml"
    )]
    Refused { url: String, status: u16 },
    #[error("{url} could not be fetched ({why}); check the connection and try again, and it will resume")]
    Network { url: String, why: String },
    #[error("{url} did not match its checksum and was thrown away; try again")]
    Checksum { url: String },
    #[error("{} is not a usable model ({why}); delete it and run `biseo model pull`, or name another file", path.display())]
    Invalid { path: PathBuf, why: String },
    #[error("the models folder can't be used ({0}); check its permissions and the free space")]
    Io(#[from] io::Error),
}

impl ModelError {
    pub(super) fn invalid(path: &Path, why: impl ToString) -> Self {
        Self::Invalid { path: path.to_owned(), why: why.to_string() }
    }
}

/// A row of `models/catalogue.toml`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    pub about: String,
    pub source: String,
    pub revision: String,
    pub weights: Remote,
    /// None for a file that is used as it comes.
    speech: Option<Speech>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Speech {
    vocabulary: Remote,
    cpu: Packing,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    pub name: String,
    pub size: u64,
    pub sha256: String,
}

pub fn catalogue() -> &'static [Entry] {
    #[derive(Deserialize)]
    struct Catalogue {
        model: Vec<Entry>,
    }
    static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
        toml::from_str(include_str!("../../../models/catalogue.toml"))
            .expect("the embedded catalogue is valid")
    });
    &CATALOGUE.model
}

impl Entry {
    pub fn named(name: &str) -> Option<&'static Self> {
        catalogue().iter().find(|entry| entry.name == name)
    }

    pub fn is_speech(&self) -> bool {
        self.speech.is_some()
    }

    fn files(&self) -> impl Iterator<Item = &Remote> {
        self.speech.iter().map(|speech| &speech.vocabulary).chain([&self.weights])
    }

    pub fn download_size(&self) -> u64 {
        self.files().map(|file| file.size).sum()
    }
}

impl Speech {
    fn packing(&self) -> Packing {
        Tuning::of(Backend::BUILT).packing.unwrap_or(self.cpu)
    }
}

/// A folder of models. A model's file appears whole or not at all; `NAME.download/` holds the work so far.
#[derive(Debug, Clone)]
pub struct Models {
    pub folder: PathBuf,
    pub hub: Url,
}

impl Models {
    pub fn path(&self, entry: &Entry) -> PathBuf {
        match &entry.speech {
            Some(speech) => self.beside(entry, &format!("{}.bin", speech.packing().name())),
            None => self.beside(entry, "bin"),
        }
    }

    fn beside(&self, entry: &Entry, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", entry.name))
    }

    /// Fetches and prepares a model unless it is there. Dropping the future keeps what was downloaded.
    pub async fn pull(
        &self,
        entry: &Entry,
        progress: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Result<PathBuf, ModelError> {
        let path = self.path(entry);
        if path.is_file() {
            return Ok(path);
        }
        let lock = self.lock(entry).await?;
        if path.is_file() {
            return Ok(path);
        }
        let model = entry.name.clone();
        let report = Arc::new(move |stage, done, total| {
            progress(Progress { model: model.clone(), stage, done, total })
        });

        let work = self.beside(entry, "download");
        tokio::fs::create_dir_all(&work).await?;
        let (mut before, total) = (0, entry.download_size());
        for file in entry.files() {
            let mut url = self.hub.clone();
            let base = self.hub.path().trim_end_matches('/');
            url.set_path(&format!("{base}/{}/resolve/{}/{}", entry.source, entry.revision, file.name));
            let report = |done| report(Stage::Downloading, before + done, total);
            download::fetch(&url, file, &work.join(&file.name), &report).await?;
            before += file.size;
        }

        let (entry, stop) = (entry.clone(), CancellationToken::new());
        let _stop_when_dropped = stop.clone().drop_guard();
        blocking(move || {
            let _held_until_the_work_stops = lock;
            let mut result = work.join(&entry.weights.name);
            if let Some(speech) = &entry.speech {
                let weights = std::mem::replace(&mut result, work.join("converted"));
                let step = |done, total| {
                    report(Stage::Converting, done, total);
                    if stop.is_cancelled() { Err(io::Error::other("cancelled")) } else { Ok(()) }
                };
                convert::convert(
                    &weights,
                    &work.join(&speech.vocabulary.name),
                    speech.packing(),
                    &result,
                    &step,
                )?;
            }
            File::open(&result)?.sync_all()?;
            std::fs::rename(&result, &path)?;
            std::fs::remove_dir_all(&work)?;
            Ok(path)
        })
        .await
    }

    /// Pulls a model that voice can do without: briefly, and after a failure not again for a day.
    pub async fn pull_if_possible(&self, entry: &Entry) {
        let failed = self.beside(entry, "unavailable");
        let age =
            tokio::fs::metadata(&failed).await.ok().and_then(|file| file.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age < Duration::from_secs(24 * 3600)) {
            return;
        }
        let why = match tokio::time::timeout(Duration::from_secs(30), self.pull(entry, |_| ())).await {
            Ok(Ok(_)) => return,
            Ok(Err(ModelError::Refused { status, .. })) => format!("HTTP {status}"),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it took too long".to_owned(),
        };
        tracing::info!("{} could not be fetched ({why}); voice works without it", entry.name);
        tokio::fs::write(failed, why).await.ok();
    }

    /// Deletes a model and any part of its download, and says whether there was anything.
    pub async fn remove(&self, entry: &Entry) -> Result<bool, ModelError> {
        let _lock = self.lock(entry).await?;
        let found = |removal: io::Result<()>| match removal {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            other => other.map(|()| true),
        };
        let partial = found(tokio::fs::remove_dir_all(self.beside(entry, "download")).await)?;
        Ok(found(tokio::fs::remove_file(self.path(entry)).await)? || partial)
    }

    /// One writer for each model, across processes. Polled, so that the wait can be dropped.
    async fn lock(&self, entry: &Entry) -> io::Result<File> {
        tokio::fs::create_dir_all(&self.folder).await?;
        let file = tokio::fs::File::create(self.folder.join(format!(".{}.lock", entry.name)))
            .await?
            .into_std()
            .await;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(100)).await,
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T, ModelError> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(io::Error::other)??)
}
