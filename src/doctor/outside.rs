//! The checks that call on something else: the platforms, Claude Code, the recogniser and the calendars.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use chrono::{Days, Utc};
use futures_util::future::join_all;

use super::files::or_well;
use super::{Exam, Finding, Remedy, Status};
use crate::agents::claude::{self, Install};
use crate::agents::{Brain, Staff};
use crate::calendar::Calendars;
use crate::chat::{Platform, Problem};
use crate::clock::Clock;
use crate::config::{Markdown, Wording};
use crate::store::{self, chats};
use crate::voice::{self, Backend, Transcript, Voice};
use crate::{actions, app, channels, say};

const PATIENCE: Duration = Duration::from_secs(20);
/// A second of synthesised speech.
const GREETING: &[u8] = include_bytes!("../../config/voice/greeting.ogg");

impl Exam {
    pub(super) async fn channels(&self) -> Vec<Finding> {
        let tokens = self.config.tokens().map(async |(platform, token)| {
            self.channel(
                platform,
                channels::identify(platform, token, &self.config).await.map(|bot| bot.name),
            )
        });
        let mut found = join_all(tokens).await;
        if let Some(config) = &self.config.imessage {
            let works = channels::imessage::check(&self.home, config).await;
            found.push(self.channel(Platform::IMessage, works.map(|()| "imsg".to_owned())));
        }
        found.extend(
            (!self.config.has_channel())
                .then(|| Status::Warning.of("channels", say!(self.words, "doctor-no-channel"))),
        );
        found
    }

    /// The service knows of faults that show only while listening, such as a second poller.
    fn channel(&self, platform: Platform, identity: Result<String, Problem>) -> Finding {
        let (check, words, now) = (&platform.to_string().to_lowercase(), &self.words, Utc::now());
        let running =
            self.service.iter().flat_map(|pipeline| &pipeline.world.channels).find(|(on, _)| *on == platform);
        match (identity, running.map(|(_, health)| health.borrow().clone())) {
            (Err(problem), _) => {
                Status::Failure.of(check, actions::explain_refusal(words, platform, &problem, now))
            }
            (_, Some(health))
                if health.problem.is_some() || (health.last_heard.is_some() && health.is_deaf(now)) =>
            {
                Status::Failure.of(check, actions::explain_health(words, platform, &health, now))
            }
            (Ok(bot), _) => {
                let (status, message) = if self.has_owner(platform) {
                    (Status::Ok, "doctor-channel")
                } else {
                    (Status::Failure, "doctor-unpaired")
                };
                status.of(check, say!(words, message, platform = platform.to_string(), bot = bot))
            }
        }
    }

    fn has_owner(&self, platform: Platform) -> bool {
        let configured = self.config.owners();
        let roster = store::peek(&self.home.database()).and_then(|db| chats::roster(&db, &configured));
        roster.map_or(configured, |roster| roster.owners).iter().any(|(on, _)| *on == platform)
    }

    pub(super) async fn claude(&self) -> Vec<Finding> {
        let words = &self.words;
        let Some(config) = &self.config.claude else {
            return vec![Status::Warning.of("claude", say!(words, "doctor-no-claude"))];
        };
        let (install, staff) =
            (Brain::new(&self.home, config).install, Staff::load_what_works(&self.home.agents()));
        let mut found = vec![examine_claude(&install, words).await];
        let rights: Vec<_> =
            staff.all().map(|(name, profile)| profile.access(name, self.home.workspace(name))).collect();
        let mut seen = BTreeSet::new();
        for container in rights.iter().filter_map(|access| access.container.as_ref()) {
            let (engine, image) = (container.engine.name(), &container.image);
            if seen.insert((engine, image)) {
                found.push(match claude::find_image(&install, container).await {
                    Ok(()) => Status::Ok
                        .of("container", say!(words, "doctor-container", engine = engine, image = image)),
                    Err(why) => Status::Failure.of(
                        "container",
                        say!(
                            words,
                            "doctor-container-failed",
                            why = why.to_string(),
                            engine = engine,
                            image = image
                        ),
                    ),
                });
            }
        }
        if rights.iter().any(|access| access.sandbox && access.container.is_none())
            && !claude::sandbox_available().await
        {
            found.push(Status::Failure.of("sandbox", say!(words, "doctor-no-sandbox")));
        }
        found
    }

    pub(super) async fn voice(&self) -> Vec<Finding> {
        let (words, chosen) = (&self.words, &self.config.voice);
        let voice = match (&self.service, app::voice_settings(&self.home, &self.config)) {
            (Some(pipeline), _) => pipeline.world.voice.clone(),
            (None, Ok(settings)) => Voice::new(settings),
            (None, Err(_)) => return Vec::new(),
        };
        let heard = if voice.is_ready() {
            match hear_greeting(&voice).await {
                Ok(Transcript { text, seconds, .. }) => {
                    let (backend, seconds) = (Backend::BUILT.to_string(), format!("{seconds:.1}"));
                    Status::Ok.of(
                        "voice",
                        say!(words, "doctor-voice", text = text, seconds = seconds, backend = backend),
                    )
                }
                Err(why) => {
                    Status::Failure.of("voice", say!(words, "doctor-voice-failed", why = format!("{why:#}")))
                }
            }
        } else {
            Status::Warning
                .of("voice", say!(words, "doctor-no-model"))
                .with(Remedy::PullModel(chosen.model.clone()))
        };
        let no_silero = Status::Warning.of("silero", say!(words, "doctor-no-silero"));
        let no_silero =
            (!voice.has_vad()).then(|| no_silero.with(Remedy::PullModel(chosen.vad_model.clone())));
        [heard].into_iter().chain(no_silero).collect()
    }

    pub(super) async fn calendars(&self) -> Vec<Finding> {
        let (calendars, now) = (Calendars::new(&self.home, &self.config, Clock::System, None), Utc::now());
        if calendars.is_empty() {
            return Vec::new();
        }
        let today = now.with_timezone(&self.words.zone).date_naive();
        let agenda = calendars.agenda(today, today + Days::new(7), PATIENCE).await;
        let troubles = agenda.troubles.iter().map(|trouble| {
            let trouble = Markdown(trouble.explain(&self.words, now));
            Status::Failure.of("calendars", say!(self.words, "doctor-calendar-failed", trouble = trouble))
        });
        or_well(
            troubles.collect(),
            "calendars",
            say!(self.words, "doctor-calendars", events = agenda.events.len()),
        )
    }
}

/// Its version and whether it has a login. No model is called.
pub async fn examine_claude(install: &Install, words: &Wording) -> Finding {
    let command = install.command.display().to_string();
    match tokio::try_join!(claude::version(install), claude::logged_in(install)) {
        Ok((version, true)) => Status::Ok.of("claude", say!(words, "doctor-claude", version = version)),
        Ok((_, false)) => Status::Failure.of("claude", say!(words, "doctor-claude-login", command = command)),
        Err(why) => Status::Failure
            .of("claude", say!(words, "doctor-claude-failed", command = command, why = why.to_string())),
    }
}

async fn hear_greeting(voice: &Voice) -> Result<Transcript> {
    let file = tempfile::NamedTempFile::new()?;
    tokio::fs::write(&file, GREETING).await?;
    let transcript =
        voice.transcribe(voice::Request { path: file.path().to_owned(), ..Default::default() }).await?;
    anyhow::ensure!(!transcript.text.is_empty(), "it heard no words");
    Ok(transcript)
}
