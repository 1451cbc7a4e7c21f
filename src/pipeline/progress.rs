//! Signs of life while the owner waits: "typing", and a preview that skips the outbox and may be lost.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::Pipeline;
use crate::chat::Address;

const FIRST_SIGN: Duration = Duration::from_millis(300);
const BEAT: Duration = Duration::from_secs(1);
/// "Typing" shows for five seconds.
const BEATS_PER_TYPING: u32 = 4;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Progress {
    /// Markdown.
    pub preview: String,
    /// It is the owner's turn, or a long wait that they have been told of.
    pub paused: bool,
}

impl Pipeline {
    /// Shows what is sent on the result until that is dropped.
    pub(super) fn show_progress(&self, at: &Address) -> watch::Sender<Progress> {
        let (sender, mut progress) = watch::channel(Progress::default());
        let Some(channel) = self.channel(at.platform).map(Arc::clone) else { return sender };
        let (clock, at) = (self.world.clock.clone(), at.clone());
        let mut next = clock.deadline(FIRST_SIGN);
        tokio::spawn(async move {
            let (mut preview, mut shown) = (None, String::new());
            for beat in (0..BEATS_PER_TYPING).cycle() {
                tokio::select! {
                    () = clock.reach(next) => {}
                    _ = progress.wait_for(|_| false) => break,
                }
                let now = progress.borrow().clone();
                if beat == 0 && !now.paused {
                    channel.typing(&at).await;
                }
                if now.preview != shown {
                    preview = channel.preview(&at, preview.as_ref(), &now.preview).await.or(preview);
                    shown = now.preview;
                }
                next = clock.deadline(BEAT);
            }
            if let Some(preview) = preview {
                channel.withdraw(&at, &preview).await;
            }
        });
        sender
    }
}
