//! How far a fetch or a transcription has come, and a ready-made way to show a fetch.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};

/// How much of a recording has been transcribed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Heard {
    pub seconds: f64,
    /// None for a streamed file, which doesn't state its length.
    pub total_seconds: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Downloading,
    Converting,
}

/// How far one stage of fetching a model has come, in bytes. A stage that succeeds ends on `done == total`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Progress {
    pub model: String,
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

/// Shows a fetch on stderr: a bar on a terminal, and elsewhere a line for each fifth of the way.
pub fn progress_bar() -> impl Fn(Progress) + Send + Sync + 'static {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let shown = Mutex::new(None);
    move |Progress { model, stage, done, total }| {
        let fifths = done.saturating_mul(5) / total.max(1);
        let before = shown.lock().unwrap_or_else(PoisonError::into_inner).replace((stage, fifths));
        if before != Some((stage, fifths)) {
            let what = match stage {
                Stage::Downloading => format!("Downloading {model}"),
                Stage::Converting => format!("Converting {model}"),
            };
            if bar.is_hidden() {
                writeln!(std::io::stderr(), "{what}: {}% of {}", fifths * 20, HumanBytes(total)).ok();
            }
            bar.set_message(what);
            bar.set_length(total);
        }
        bar.set_position(done);
        if before.is_none_or(|(earlier, _)| earlier != stage) {
            bar.reset_eta();
        }
    }
}
