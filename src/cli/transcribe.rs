//! `biseo transcribe`: speech to text for any number of files, with the model loaded once.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use tokio::sync::watch;

use super::output::{print, remark};
use crate::voice::{self, Heard, Request, Transcript, Voice, VoiceError};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Recordings: Ogg, m4a, mp3, wav, flac, webm, caf or mp4
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A name that may be spoken, so that it is spelled this way; may be repeated
    #[arg(long = "name", value_name = "NAME")]
    names: Vec<String>,
}

pub async fn run(args: Args, settings: voice::Settings, json: bool) -> anyhow::Result<ExitCode> {
    let voice = Voice::new(settings);
    let mut status = ExitCode::SUCCESS;
    let mut fetched = false;
    for path in &args.files {
        let file = path.to_string_lossy();
        // A mistyped path shouldn't cost a gigabyte of download.
        let probed = path.clone();
        let outcome = match tokio::task::spawn_blocking(move || voice::probe(&probed)).await? {
            Ok(()) => {
                if !std::mem::replace(&mut fetched, true) {
                    voice.fetch(voice::progress_bar()).await?;
                }
                with_bar(&voice, path, &args.names).await
            }
            Err(error) => Err(error.into()),
        };
        if outcome.is_err() {
            status = ExitCode::FAILURE;
        }
        match outcome {
            Ok(transcript) if json => {
                let mut line = serde_json::to_value(transcript)?;
                line["file"] = json!(file);
                print(line)?;
            }
            Err(error) if json => print(json!({ "file": file, "error": error.to_string() }))?,
            Ok(transcript) if transcript.text.is_empty() => {
                remark(format!("{file}: I couldn't hear anything."))
            }
            Ok(transcript) if args.files.len() == 1 => print(transcript.text)?,
            Ok(transcript) => print(format!("{file}: {}", transcript.text))?,
            Err(error) => remark(format!("{file}: {error}")),
        }
    }
    Ok(status)
}

async fn with_bar(voice: &Voice, path: &Path, names: &[String]) -> Result<Transcript, VoiceError> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} s")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let bar = bar.with_message(path.display().to_string());
    let (progress, mut heard) = watch::channel(Heard::default());
    let show = async {
        while heard.changed().await.is_ok() {
            let Heard { seconds, total_seconds } = *heard.borrow();
            bar.set_length(total_seconds.unwrap_or(seconds) as u64);
            bar.set_position(seconds as u64);
        }
    };
    let request = Request { path: path.to_owned(), names: names.to_vec(), progress: Some(progress) };
    tokio::join!(voice.transcribe(request), show).0
}
