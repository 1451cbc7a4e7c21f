//! Makes text of a message: fetches its attachments and transcribes those that are speech.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::watch;
use unicode_normalization::UnicodeNormalization;

use crate::actions::World;
use crate::channels::Backoff;
use crate::chat::{
    Attachment, AttachmentKind, Channel, DownloadError, Event, File, Heard, Message, Platform, Reply,
};
use crate::config::{Home, Wording, shorten};
use crate::memory::{EntryId, Origin};
use crate::voice::{self, AudioError, VoiceError};
use crate::{say, store};

const DOWNLOAD_TRIES: u32 = 5;
/// In bytes.
const LONGEST_NAME: usize = 200;

/// A message as text.
#[derive(Debug)]
pub struct Prompt {
    /// What was typed, then what was heard.
    pub text: String,
    /// The same, as it was before any of the owner's hooks rewrote it.
    pub said: String,
    pub spoken: bool,
    pub origin: Origin,
    /// Why some attachments gave no words, as Markdown.
    pub troubles: Vec<String>,
}

impl Prompt {
    pub fn new(message: &Message, heard: Option<&Heard>) -> Self {
        let Heard { transcript, troubles, .. } = heard.cloned().unwrap_or_default();
        let spoken = !transcript.is_empty();
        let origin = match (message.forwarded, spoken) {
            (true, _) => Origin::Forwarded,
            (false, true) => Origin::Voice,
            (false, false) => Origin::Typed,
        };
        let text = format!("{}\n{transcript}", message.text.trim()).trim().to_owned();
        Self { said: text.clone(), text, spoken, origin, troubles }
    }

    /// Of an event that is a message, as the owner's hooks have left it.
    pub fn of(event: &Event) -> Option<Self> {
        let prompt = Self::new(event.message()?, event.heard.as_ref());
        let rewritten = event.hooked.as_ref().and_then(|hooked| hooked.rewritten.clone());
        Some(Self { text: rewritten.unwrap_or(prompt.text), ..prompt })
    }
}

/// Where an event's attachment waits until it has been listened to.
pub fn kept_at(home: &Home, key: &str, index: usize) -> PathBuf {
    home.attachments().join(format!("{}-{index}", EntryId::of(key, "")))
}

pub struct Listener<'a> {
    pub world: &'a World,
    /// None if the message's channel is not running.
    pub channel: Option<&'a dyn Channel>,
    pub event: &'a Event,
    /// To prime the recogniser with.
    pub names: Vec<String>,
    pub progress: watch::Sender<voice::Heard>,
    /// Sends word of a long wait.
    pub tell: &'a (dyn Fn(Reply) -> BoxFuture<'a, ()> + Sync),
}

enum Unheard {
    /// It is for an agent to read.
    NotAudio(PathBuf),
    /// It never will be: the rest of the message goes on without it.
    Ever(String),
    /// It may be on another try, so the whole message is kept for one.
    ThisTime(String),
}

impl Listener<'_> {
    /// The error is Markdown that says why the message is worth another try.
    pub async fn listen(&self) -> Result<Heard, String> {
        let (mut said, mut troubles, mut files) = (Vec::new(), Vec::new(), Vec::new());
        for (index, attachment) in self.attachments().iter().enumerate() {
            match self.transcribe(attachment, self.kept_at(index)).await {
                Ok(text) => said.push(text),
                Err(Unheard::NotAudio(path)) => files.push(self.hand_to_agent(attachment, &path).await?),
                Err(Unheard::Ever(why)) if troubles.contains(&why) => {}
                Err(Unheard::Ever(why)) => troubles.push(why),
                Err(Unheard::ThisTime(why)) => return Err(why),
            }
        }
        Ok(Heard { transcript: said.join("\n"), troubles, files })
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
        kept_at(&self.world.home, self.event.first_key(), index)
    }

    /// Keeps a file under its own name. Whichever agent takes the message is given a copy.
    async fn hand_to_agent(&self, attachment: &Attachment, kept_at: &Path) -> Result<File, String> {
        let name = file_name(attachment.name.as_deref());
        let folder = self.world.home.attachments().join(store::random_name());
        let path = folder.join(&name);
        let copied = async {
            tokio::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).await?;
            tokio::fs::copy(kept_at, &path).await
        };
        copied.await.map_err(|error| say!(self.world.wording, "download-failed", why = error.to_string()))?;
        Ok(File { name, path })
    }

    async fn transcribe(&self, attachment: &Attachment, kept_at: PathBuf) -> Result<String, Unheard> {
        let World { voice, wording, brain, .. } = self.world;
        match attachment.kind {
            AttachmentKind::Picture if brain.is_none() => {
                return Err(Unheard::Ever(say!(wording, "picture-unread")));
            }
            AttachmentKind::Voice => voice.warm_up(),
            AttachmentKind::Picture | AttachmentKind::File => {}
        }
        let path = if self.event.caller.address.platform.is_local() {
            PathBuf::from(&attachment.locator)
        } else {
            self.download(attachment, &kept_at).await.map(|()| kept_at)?
        };
        if attachment.kind == AttachmentKind::Picture {
            return Err(Unheard::NotAudio(path));
        }
        let failed = |error| explain(wording, attachment, error);
        // Something that is not audio is no reason to fetch a model.
        if attachment.kind != AttachmentKind::Voice || !voice.is_ready() {
            let probed = path.clone();
            match tokio::task::spawn_blocking(move || voice::probe(&probed)).await.unwrap_or(Ok(())) {
                Err(AudioError::Unreadable(_))
                    if brain.is_some() && attachment.kind != AttachmentKind::Voice =>
                {
                    return Err(Unheard::NotAudio(path));
                }
                probed => probed.map_err(|error| failed(VoiceError::Audio(error)))?,
            }
        }
        if !voice.is_ready() {
            (self.tell)(Reply::new(say!(wording, "model-fetching"))).await;
        }
        // A bar would be drawn over the terminal chat's prompt.
        let has_prompt = self.world.channels.iter().any(|(platform, _)| *platform == Platform::Terminal);
        let bar = (!has_prompt).then(voice::progress_bar);
        let fetched = voice.fetch(move |progress| bar.iter().for_each(|show| show(progress.clone()))).await;
        fetched.map_err(|error| failed(VoiceError::Model(error)))?;
        match voice
            .transcribe(voice::Request {
                path,
                names: self.names.clone(),
                progress: Some(self.progress.clone()),
            })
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
            tokio::fs::create_dir_all(self.world.home.attachments()).await?;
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

/// One that any disk takes, with Hangul composed. A long one is cut in the middle, since its extension matters.
fn file_name(sent_as: Option<&str>) -> String {
    let written = sent_as.and_then(|name| Path::new(name).file_name()?.to_str());
    let name: String = written.unwrap_or("picture.jpg").nfc().collect();
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let (start, end) =
        (name.floor_char_boundary(LONGEST_NAME - 20), name.ceil_char_boundary(name.len() - 17));
    format!("{}…{}", &name[..start], &name[end..])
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_from_a_mac_fits_the_disk_and_keeps_its_extension() {
        let from_a_mac = |syllables| "분".repeat(syllables).nfd().collect::<String>() + ".pdf";
        assert_eq!(file_name(Some(&from_a_mac(40))), "분".repeat(40) + ".pdf");
        let cut = file_name(Some(&from_a_mac(90)));
        assert!(cut.len() <= LONGEST_NAME && cut.ends_with("분.pdf"), "{cut}");
    }
}
