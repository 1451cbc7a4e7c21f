//! `biseo model`: lists, fetches and removes speech models.

use std::process::ExitCode;

use indicatif::HumanBytes;
use serde_json::json;

use super::output::print;
use crate::voice::{self, Entry, ModelError, Settings};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Show the models, and which of them are on this machine
    #[command(after_help = "Example:\n  biseo model list --json")]
    List,
    /// Fetch and prepare a model, and print its path
    #[command(after_help = "Example:\n  biseo model pull small")]
    Pull {
        /// A name from `biseo model list` [default: the configured model]
        name: Option<String>,
    },
    /// Delete a model from this machine
    #[command(after_help = "Example:\n  biseo model remove small")]
    Remove { name: String },
}

pub async fn run(args: Args, settings: Settings, json: bool) -> anyhow::Result<ExitCode> {
    let models = settings.models();
    let named = |name: &str| Entry::named(name).ok_or_else(|| ModelError::Unknown(name.to_owned()));
    let output = match args.command {
        Command::List => list(&settings, json),
        Command::Pull { name } => {
            let entry = named(name.as_ref().unwrap_or(&settings.model))?;
            let vad = async {
                if let Some(vad) = Entry::named(&settings.vad_model).filter(|_| entry.is_speech()) {
                    models.pull_if_possible(vad).await;
                }
                Ok(())
            };
            let (path, ()) = tokio::try_join!(models.pull(entry, voice::progress_bar()), vad)?;
            let path = path.display().to_string();
            if json { json!({ "name": entry.name, "path": path }).to_string() } else { path }
        }
        Command::Remove { name } => match models.remove(named(&name)?).await? {
            removed if json => json!({ "name": name, "removed": removed }).to_string(),
            true => format!("Removed {name}."),
            false => format!("{name} is not on this machine."),
        },
    };
    print(output)?;
    Ok(ExitCode::SUCCESS)
}

fn list(settings: &Settings, json: bool) -> String {
    let (mut objects, mut lines) = (Vec::new(), Vec::new());
    for entry in voice::catalogue() {
        let Entry { name, about, .. } = entry;
        let path = settings.models().path(entry);
        let bytes = path.metadata().ok().map(|file| file.len());
        let configured = [&settings.model, &settings.vad_model].contains(&name);
        objects.push(json!({
            "name": name, "about": about, "configured": configured, "download_bytes": entry.download_size(),
            "bytes": bytes, "path": bytes.map(|_| path.to_string_lossy()),
        }));
        let state = match bytes {
            Some(bytes) => format!("{} on disk", HumanBytes(bytes)),
            None => format!("{} to fetch", HumanBytes(entry.download_size())),
        };
        lines.push(format!("{} {name:<16}{state:<22}{about}", if configured { '*' } else { ' ' }));
    }
    if json { json!(objects).to_string() } else { lines.join("\n") }
}
