//! Speech to text on this machine: a file goes in, a transcript comes out, and the work stays off the async threads.
//!
//! `audio` decodes as a stream, `activity` finds the speech, `listening` sees that all of it gets written
//! down by `whisper`, and `worker` gives notes their turns. `models` fetches and converts the weights.

mod activity;
mod audio;
mod cores;
mod exit;
mod listening;
mod models;
mod names;
mod progress;
mod settings;
mod tuning;
mod whisper;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::sync::watch;

pub use audio::{AudioError, MAX_BYTES, MAX_MINUTES, Recording, probe};
pub use models::{Entry, ModelError, Models, Remote, catalogue};
pub use progress::{Heard, Progress, Stage, progress_bar};
pub use settings::{Settings, SettingsError};
pub use tuning::Backend;
use worker::Worker;

#[derive(Debug, Default)]
pub struct Request {
    pub path: PathBuf,
    /// Names that the speaker may use, the likeliest first. Those that it nearly hears prime the recogniser.
    pub names: Vec<String>,
    /// Told how far the work has come, about once for each half minute of audio.
    pub progress: Option<watch::Sender<Heard>>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Transcript {
    /// Empty when nothing was said.
    pub text: String,
    /// The code of the language that most of the text is in; with no text, the owner's first.
    pub language: String,
    pub audio_seconds: f64,
    /// Time spent decoding and transcribing, without waiting for the model or for other notes.
    pub seconds: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum VoiceError {
    #[error(transparent)]
    Audio(#[from] AudioError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(
        "speech recognition failed ({0}); try again, and if it keeps failing, remove the model and pull it afresh"
    )]
    Engine(String),
}

/// A handle on the recogniser. Its thread starts with the first note and ends with the last handle.
#[derive(Clone)]
pub struct Voice {
    settings: Arc<Settings>,
    worker: Arc<Worker>,
}

impl Voice {
    pub fn new(settings: Settings) -> Self {
        Self::releasing_after(Duration::from_secs(300), settings)
    }

    /// Like `new`, with the quiet spell after which the model leaves memory.
    pub fn releasing_after(quiet_spell: Duration, settings: Settings) -> Self {
        let settings = Arc::new(settings);
        Self { worker: Arc::new(Worker::new(settings.clone(), quiet_spell)), settings }
    }

    /// Whether the speech model is on disk.
    pub fn is_ready(&self) -> bool {
        self.settings.model_path().is_file()
    }

    /// Whether Silero is on disk. Without it, noise is told from speech less surely.
    pub fn has_vad(&self) -> bool {
        self.settings.vad_path().is_file()
    }

    /// Whether the speech model is in memory.
    pub fn is_loaded(&self) -> bool {
        self.worker.is_loaded()
    }

    /// Starts loading the model and returns at once. A failure is left for the next note to report.
    pub fn warm_up(&self) {
        self.worker.warm_up();
    }

    /// Fetches and prepares whatever is missing. Silero is optional, so it is waited for only beside a
    /// speech model that has to be fetched anyway, and otherwise arrives in the background.
    pub async fn fetch(&self, progress: impl Fn(Progress) + Send + Sync + 'static) -> Result<(), ModelError> {
        let models = self.settings.models();
        let vad = Entry::named(&self.settings.vad_model).filter(|_| !self.has_vad()).map(|entry| {
            let models = models.clone();
            tokio::spawn(async move { models.pull_if_possible(entry).await })
        });
        if self.is_ready() {
            return Ok(());
        }
        let entry = Entry::named(&self.settings.model)
            .ok_or_else(|| ModelError::Unknown(self.settings.model.clone()))?;
        models.pull(entry, progress).await?;
        if let Some(vad) = vad {
            vad.await.ok();
        }
        Ok(())
    }

    /// Dropping the future cancels the work. This never fetches: a missing model is an error.
    pub async fn transcribe(&self, request: Request) -> Result<Transcript, VoiceError> {
        self.worker.transcribe(request).await
    }
}
