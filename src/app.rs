//! The one place where the parts are wired together.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use futures_util::future::join_all;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::actions::{self, World};
use crate::agents::Brain;
use crate::calendar::Calendars;
use crate::channels::discord::Discord;
use crate::channels::imessage::IMessage;
use crate::channels::markup;
use crate::channels::telegram::Telegram;
use crate::channels::terminal::Terminal;
use crate::chat::{Channel, Health, Intake, Platform, Problem};
use crate::clock::Clock;
use crate::config::{
    Config, Home, HomeLock, Mistake, Reloading, Source, Wording, keep_as_last_good, last_good, resolve,
};
use crate::feeds::Feeds;
use crate::memory::Memory;
use crate::pipeline::Pipeline;
use crate::routing::registry::Registry;
use crate::store::Store;
use crate::tasks::things::Things;
use crate::voice::{self, Voice};
use crate::web::Web;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Serves every configured channel, or the terminal, and keeps the schedule.
    Service,
    /// Answers one command's requests, and touches no platform.
    Command,
    /// Serves Mission Control and other commands, and touches no platform.
    Web,
}

pub struct App {
    pub pipeline: Arc<Pipeline>,
    pub terminal: Option<Arc<Terminal>>,
    pub web: Arc<Web>,
    pub lock: HomeLock,
    _closes_web: DropGuard,
}

/// Every channel has stopped on something that only the owner can fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoChannelLeft(String);

impl App {
    pub async fn open(home: &Home, config: &Config, clock: Clock, role: Role) -> Result<Self> {
        let home = &home.configured(config)?;
        let voice = Voice::new(voice_settings(home, config)?);
        let lock = home.lock(role != Role::Command)?;
        let database = home.database();
        let store = tokio::task::spawn_blocking(move || Store::open(&database)).await??;

        let mut channels: Vec<Arc<dyn Channel>> = Vec::new();
        if let (Role::Service, Some(token)) = (role, &config.discord.token) {
            channels.push(Arc::new(Discord::new(
                token.clone(),
                config.discord.api_url.clone(),
                store.clone(),
            )?));
        }
        if let (Role::Service, Some(token)) = (role, &config.telegram.token) {
            channels.push(Arc::new(Telegram::new(
                token.clone(),
                config.telegram.api_url.clone(),
                store.clone(),
            )?));
        }
        if let (Role::Service, Some(imessage)) = (role, &config.imessage) {
            channels.push(Arc::new(IMessage::new(home, imessage, store.clone(), clock.clone())));
        }
        let terminal = (role == Role::Service && channels.is_empty())
            .then(|| Arc::new(Terminal::new(home.terminal_history())));
        channels.extend(terminal.clone().map(|terminal| terminal as Arc<dyn Channel>));

        let world = World {
            home: home.clone(),
            brain: config.claude.as_ref().map(|claude| Brain::new(home, claude)),
            registry: Reloading::new(home.registry(), load_registry, |file| {
                load_registry(&last_good(file)).unwrap_or_default()
            }),
            feeds: Feeds::new(config, clock.clone(), store.clone()),
            calendars: Calendars::new(home, config, clock.clone(), Some(store.clone())),
            things: config
                .things
                .as_ref()
                .map(|things| Things::new(things, home, config.zone(), clock.clone(), store.clone())),
            started_at: clock.now(),
            clock,
            wording: Wording::new(config.language(), config.zone()),
            memory: Memory::new(home.memory()),
            voice,
            config: config.clone(),
            channels: channels.iter().map(|channel| (channel.platform(), watch::Sender::default())).collect(),
        };
        let pipeline = Pipeline::open(world, store, channels).await?;
        let (web, _closes_web) = Web::new(Arc::clone(&pipeline), config.web.clone());
        if role == Role::Service && config.web.listen.is_some() {
            web.listen()
                .await
                .map_err(|error| config.source.mistake_at("web.listen", format!("{error:#}")))?;
        }
        Ok(Self { pipeline, terminal, web, lock, _closes_web })
    }

    /// Until `stop`, or until no channel is left. One that stops doesn't stop the others.
    pub async fn serve(&self, stop: CancellationToken) -> Result<(), NoChannelLeft> {
        let (offers, offered) = mpsc::channel(16);
        let world = &self.pipeline.world;
        let listeners = world.channels.iter().filter_map(|(platform, health)| {
            let (roster, clock) = (self.pipeline.roster.subscribe(), world.clock.clone());
            let menu = self.pipeline.menu.subscribe();
            let intake = Intake { offers: offers.clone(), roster, menu, health: health.clone(), clock };
            let listening = self.pipeline.channel(*platform)?.listen(intake);
            Some(async move {
                let problem = listening.await;
                health.send_modify(|health| health.problem = Some(problem.clone()));
                self.explain(*platform, &problem)
            })
        });
        let logs = join_all(
            world.channels.iter().map(|(platform, health)| self.log_health(*platform, health.subscribe())),
        );
        let listening = async {
            let _stops_the_pipeline = stop.drop_guard_ref();
            tokio::select! {
                biased;
                problems = join_all(listeners) => Err(NoChannelLeft(problems.join("\n"))),
                () = stop.cancelled() => Ok(()),
                _ = logs => Ok(()),
            }
        };
        tokio::join!(listening, self.pipeline.serve(offered, &stop)).0
    }

    async fn log_health(&self, platform: Platform, mut health: watch::Receiver<Health>) {
        let mut before = Health::default();
        while health.changed().await.is_ok() {
            let now = health.borrow_and_update().clone();
            match (&now.problem, &now.bot) {
                (Some(problem), _) if now.problem != before.problem => {
                    tracing::warn!("{}", self.explain(platform, problem))
                }
                (None, Some(bot)) if before.problem.is_some() || before.bot.is_none() => {
                    tracing::info!("connected to {platform} as {bot}");
                }
                _ => {}
            }
            before = now;
        }
    }

    fn explain(&self, platform: Platform, problem: &Problem) -> String {
        let world = &self.pipeline.world;
        markup::printed(&actions::explain_problem(&world.wording, platform, problem, world.clock.now()))
    }
}

fn load_registry(file: &Path) -> Result<Registry, Mistake> {
    let source = Source::read(file)?;
    let registry = Registry::parse(source.text(), file, actions::commands())?;
    keep_as_last_good(file, source.text());
    Ok(registry)
}

/// With the tokens in the environment, and checked.
pub fn load_config(home: &Home, file: &Path) -> Result<Config, Mistake> {
    let config = Config::load(file)?.with_tokens_from_env();
    check_config(home, &config).map(|()| config)
}

/// Finds what parses but would not work, as far as that can be known without starting.
pub fn check_config(home: &Home, config: &Config) -> Result<(), Mistake> {
    actions::check_routines(config)?;
    voice_settings(&home.configured(config)?, config).map(drop)
}

pub fn last_good_config(home: &Home) -> Option<Config> {
    Some(last_good(&home.config()))
        .filter(|copy| copy.exists())
        .and_then(|copy| load_config(home, &copy).ok())
}

/// The config; or, if it has a mistake, the last one that was served with and that mistake.
pub fn working_config(home: &Home) -> Result<(Config, Option<Mistake>), Mistake> {
    match load_config(home, &home.config()) {
        Ok(config) => Ok((config, None)),
        Err(mistake) => Ok((last_good_config(home).ok_or_else(|| mistake.clone())?, Some(mistake))),
    }
}

pub fn voice_settings(home: &Home, config: &Config) -> Result<voice::Settings, Mistake> {
    // Like any path in the config, a model's may start with `~` or in the home.
    let locate = |written: &String| {
        let file = Some(resolve(written.as_ref(), home.root())).filter(|file| file.is_file());
        file.map_or_else(|| written.clone(), |file| file.to_string_lossy().into_owned())
    };
    let settings = voice::Settings {
        model: locate(&config.voice.model),
        vad_model: locate(&config.voice.vad_model),
        languages: config.voice.languages.clone(),
        models_dir: home.models(),
        hub_url: config.voice.hub_url().map_err(|error| config.source.mistake_at("voice.hub_url", error))?,
    };
    settings
        .check()
        .map_err(|error| config.source.mistake_at(&format!("voice.{}", error.key), error.message))?;
    Ok(settings)
}
