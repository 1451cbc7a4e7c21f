//! Makes text of a message: fetches its attachments and transcribes those that are speech.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::actions::World;
use crate::channels::Backoff;
use crate::chat::{Attachment, AttachmentKind, Channel, DownloadError, Event, Heard, Message, Reply};
use crate::config::{Wording, shorten};
use crate::memory::{EntryId, Origin};
use crate::say;
use crate::voice::{self, AudioError, VoiceError};

const DOWNLOAD_TRIES: u32 = 5;

/// A message as text.
#[derive(Debug)]
pub struct Prompt {
    /// What was typed, then what was heard.
    pub text: String,
    pub spoken: bool,
    pub origin: Origin,
    /// Why some attachments gave no words, as Markdown.
    pub troubles: Vec<String>,
}

impl Prompt {
    pub fn new(message: &Message, heard: Option<&Heard>) -> Self {
        let Heard { transcript, troubles } = heard.cloned().unwrap_or_default();
        let spoken = !transcript.is_empty();
        let origin = match (message.forwarded, spoken) {
            (true, _) => Origin::Forwarded,
            (false, true) => Origin::Voice,
            (false, false) => Origin::Typed,
        };
        let text = format!("{}\n{transcript}", message.text.trim()).trim().to_owned();
        Self { text, spoken, origin, troubles }
    }
}

pub fn must_listen(event: &Event) -> bool {
    event.heard.is_none() && event.message().is_some_and(|message| !message.attachments.is_empty())
}

pub struct Listener<'a> {
    pub world: &'a World,
    /// None if the message's channel is not running.
    pub channel: Option<&'a dyn Channel>,
    pub folder: &'a Path,
    pub event: &'a Event,
    /// Sends word of a long wait.
    pub tell: &'a (dyn Fn(Reply) -> BoxFuture<'a, ()> + Sync),
}

enum Unheard {
    /// It never will be: the rest of the message goes on without it.
    Ever(String),
    /// It may be on another try, so the whole message is kept for one.
    ThisTime(String),
}

impl Listener<'_> {
    /// The error is Markdown that says why the message is worth another try.
    pub async fn listen(&self) -> Result<Heard, String> {
        let (mut said, mut troubles) = (Vec::new(), Vec::new());
        for (index, attachment) in self.attachments().iter().enumerate() {
            match self.transcribe(attachment, self.kept_at(index)).await {
                Ok(text) => said.push(text),
                Err(Unheard::Ever(why)) if troubles.contains(&why) => {}
                Err(Unheard::Ever(why)) => troubles.push(why),
                Err(Unheard::ThisTime(why)) => return Err(why),
            }
        }
        Ok(Heard { transcript: said.join("\n"), troubles })
    }

    /// The audio is kept until its transcript is stored, and no longer.
    pub async fn discard_audio(&self) {
        for index in 0..self.attachments().len() {
            let _ = tokio::fs::remove_file(self.kept_at(index)).await;
        }
    }

    fn attachments(&self) -> &[Attachment] {
        self.event.message().map_or(&[], |message| &message.attachments)
    }

    fn kept_at(&self, index: usize) -> PathBuf {
        self.folder.join(format!("{}-{index}", EntryId::of(&self.event.key, "")))
    }

    async fn transcribe(&self, attachment: &Attachment, kept_at: PathBuf) -> Result<String, Unheard> {
        let World { voice, wording, .. } = self.world;
        match attachment.kind {
            AttachmentKind::Picture => return Err(Unheard::Ever(say!(wording, "picture-unread"))),
            AttachmentKind::Voice => voice.warm_up(),
            AttachmentKind::File => {}
        }
        let path = if self.event.caller.address.platform.is_local() {
            PathBuf::from(&attachment.locator)
        } else {
            self.download(attachment, &kept_at).await.map(|()| kept_at)?
        };
        let failed = |error| explain(wording, attachment, error);
        if !voice.is_ready() {
            // Something that is not audio is no reason to fetch a model.
            let probed = tokio::task::spawn_blocking({
                let path = path.clone();
                move || voice::probe(&path)
            });
            probed.await.unwrap_or(Ok(())).map_err(|error| failed(VoiceError::Audio(error)))?;
            (self.tell)(Reply::new(say!(wording, "model-fetching"))).await;
        }
        voice.fetch(voice::progress_bar()).await.map_err(|error| failed(VoiceError::Model(error)))?;
        match voice
            .transcribe(voice::Request { path, ..voice::Request::default() })
            .await
            .map_err(failed)?
            .text
        {
            text if text.trim().is_empty() => Err(Unheard::Ever(say!(wording, "heard-nothing"))),
            text => Ok(text),
        }
    }

    async fn download(&self, attachment: &Attachment, target: &Path) -> Result<(), Unheard> {
        if tokio::fs::try_exists(target).await.unwrap_or_default() {
            return Ok(());
        }
        let (wording, partial) = (&self.world.wording, target.with_extension("part"));
        let Some(channel) = self.channel else {
            let platform = self.event.caller.address.platform.to_string();
            return Err(Unheard::ThisTime(say!(wording, "download-no-channel", platform = platform)));
        };
        let once = || async {
            if attachment.size.is_some_and(|size| size > voice::MAX_BYTES) {
                return Err(DownloadError::TooLarge { limit: voice::MAX_BYTES });
            }
            tokio::fs::create_dir_all(self.folder).await?;
            channel.download(attachment, &partial, voice::MAX_BYTES).await?;
            Ok(tokio::fs::rename(&partial, target).await?)
        };
        let mut backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(8));
        let mut result = once().await;
        for _ in 1..DOWNLOAD_TRIES {
            if !matches!(result, Err(DownloadError::Transient(_))) {
                break;
            }
            self.world.clock.sleep(backoff.failed()).await;
            result = once().await;
        }
        let Err(error) = result else { return Ok(()) };
        let _ = tokio::fs::remove_file(&partial).await;
        Err(match error {
            DownloadError::TooLarge { limit } => {
                Unheard::Ever(say!(wording, "audio-too-large", megabytes = limit >> 20))
            }
            DownloadError::Gone(_) => Unheard::Ever(say!(wording, "download-gone")),
            DownloadError::Transient(_) | DownloadError::Disk(_) => {
                Unheard::ThisTime(say!(wording, "download-failed", why = error.to_string()))
            }
        })
    }
}

fn explain(wording: &Wording, attachment: &Attachment, error: VoiceError) -> Unheard {
    let name = shorten(attachment.name.as_deref().unwrap_or_default(), 80);
    Unheard::Ever(match error {
        VoiceError::Audio(AudioError::Empty) => say!(wording, "audio-empty"),
        VoiceError::Audio(AudioError::Unreadable(_)) if name.is_empty() => say!(wording, "audio-unreadable"),
        VoiceError::Audio(AudioError::Unreadable(_)) => say!(wording, "file-unreadable", name = &*name),
        VoiceError::Audio(AudioError::TooLong) => {
            say!(wording, "audio-too-long", minutes = voice::MAX_MINUTES)
        }
        VoiceError::Audio(AudioError::TooLarge) => {
            say!(wording, "audio-too-large", megabytes = voice::MAX_BYTES >> 20)
        }
        VoiceError::Audio(AudioError::Io(error)) => {
            return Unheard::ThisTime(say!(wording, "audio-unopened", why = error.to_string()));
        }
        VoiceError::Model(error) => {
            return Unheard::ThisTime(say!(wording, "model-failed", why = error.to_string()));
        }
        error => return Unheard::ThisTime(say!(wording, "transcription-failed", why = error.to_string())),
    })
}
