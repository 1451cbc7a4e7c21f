//! Checks all that biseo depends on. It changes nothing, and runs inside the service when there is one, because
//! what works in a terminal may not work there.

mod files;
mod machine;
mod outside;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use outside::examine_claude;

use crate::app;
use crate::channels::markup;
use crate::config::{Config, Home, Wording};
use crate::pipeline::Pipeline;
use crate::say;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Biseo works, but less well.
    Warning,
    Failure,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    pub check: String,
    pub status: Status,
    /// What was found and, unless all is well, what to do about it.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Remedy>,
}

/// A fix that can do no harm, and so may be applied unasked by `--fix`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    MakePrivate(PathBuf),
    PullModel(String),
}

impl Status {
    fn of(self, check: &str, markdown: String) -> Finding {
        Finding { check: check.to_owned(), status: self, text: markup::printed(&markdown), remedy: None }
    }
}

impl Finding {
    fn with(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }
}

struct Exam {
    home: Home,
    config: Config,
    words: Wording,
    service: Option<Arc<Pipeline>>,
}

pub async fn examine(home: &Home, service: Option<Arc<Pipeline>>) -> anyhow::Result<Vec<Finding>> {
    let (on_disk, last_good) = (app::load_config(home, &home.config()), app::last_good_config(home));
    let in_force = service.as_ref().map(|pipeline| pipeline.world.config.clone());
    let config = in_force.or(on_disk.clone().ok()).or(last_good).unwrap_or_default();
    let words = Wording::new(config.language(), config.zone());
    let settings = match on_disk {
        Err(mistake) => {
            Status::Failure.of("config", say!(words, "doctor-mistake", mistake = mistake.to_string()))
        }
        Ok(edited) if edited.source.text() != config.source.text() => {
            Status::Warning.of("config", say!(words, "doctor-config-unapplied"))
        }
        Ok(_) => Status::Ok.of("config", say!(words, "doctor-config", zone = config.zone().name())),
    };
    let exam = Arc::new(Exam { home: home.configured(&config)?, config, words, service });
    let blocking = |part: fn(&Exam) -> Vec<Finding>| {
        let exam = Arc::clone(&exam);
        tokio::task::spawn_blocking(move || part(&exam))
    };
    let (files, channels, claude, voice, calendars, machine) = tokio::join!(
        blocking(Exam::files),
        exam.channels(),
        exam.claude(),
        exam.voice(),
        exam.calendars(),
        blocking(Exam::machine)
    );
    Ok([vec![settings], files?, channels, claude, voice, calendars, machine?].concat())
}
