//! Where the log goes, and how much of it.

use std::io::{IsTerminal, stderr};

use anyhow::Result;
use tracing::Level;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::writer::BoxMakeWriter;

use crate::config::Home;
use crate::upkeep::logs;

/// To the home's files, or else to stderr. `BISEO_LOG` sets biseo's own level. Libraries stay at warnings, since
/// below that they print tokens.
pub fn start(usual: Level, files_in: Option<&Home>) -> Result<()> {
    let level = std::env::var("BISEO_LOG").ok().and_then(|chosen| chosen.parse().ok()).unwrap_or(usual);
    // The audio library logs what biseo already says in plain words.
    let filter = EnvFilter::new(format!("warn,symphonia=off,biseo={level}"));
    let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let (writer, colour) = match files_in {
        Some(home) => {
            // A panic's message may quote what was being read.
            std::panic::set_hook(Box::new(|panic| {
                tracing::error!("a bug at {}", panic.location().map(ToString::to_string).unwrap_or_default());
            }));
            (BoxMakeWriter::new(logs::writer(home)?), false)
        }
        None => (BoxMakeWriter::new(stderr), wants_colour && stderr().is_terminal()),
    };
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer);
    logger.with_ansi(colour).with_target(false).log_internal_errors(false).init();
    Ok(())
}
