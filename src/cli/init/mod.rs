//! `biseo init`: a guided set-up. Each answer is saved as it is given, so running it again goes on from there.

mod brain;
mod brief;
mod channels;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::link::Link;
use super::output::{print, tell};
use super::questions::Questions;
use super::service;
use crate::config::{
    COMMENTED_DEFAULTS, Config, Home, Mistake, Source, Wording, offer_file, save_privately, with_setting,
    zone_of_city,
};
use crate::upkeep::service::Service;
use crate::voice::{self, Entry, Voice};
use crate::{app, say};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  biseo init\n  biseo init --yes --language ko --place Seoul --service")]
pub struct Args {
    /// Ask nothing: take the flags, and otherwise what is set or found
    #[arg(short, long)]
    yes: bool,
    /// What biseo writes in: ko or en
    #[arg(long)]
    language: Option<String>,
    /// Such as Asia/Seoul
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// Claude Code; by default it is looked for on PATH
    #[arg(long, value_name = "PATH")]
    claude: Option<PathBuf>,
    /// Don't look for Claude Code
    #[arg(long, conflicts_with = "claude")]
    no_claude: bool,
    /// From @BotFather
    #[arg(long, value_name = "TOKEN", env = "TELEGRAM_BOT_TOKEN", hide_env_values = true)]
    telegram_token: Option<String>,
    /// From Discord's developer portal
    #[arg(long, value_name = "TOKEN", env = "DISCORD_BOT_TOKEN", hide_env_values = true)]
    discord_token: Option<String>,
    /// Don't wait for a pairing code to be sent
    #[arg(long)]
    no_pair: bool,
    /// A town, for the weather
    #[arg(long)]
    place: Option<String>,
    /// The address or path of an iCalendar (.ics) feed
    #[arg(long, value_name = "ADDRESS")]
    calendar: Option<String>,
    /// Leave the speech model for the first voice note to fetch
    #[arg(long)]
    no_model: bool,
    /// Install the service without asking
    #[arg(long)]
    service: bool,
}

struct Setup {
    home: Home,
    config: Config,
    words: Wording,
    questions: Questions,
}

pub async fn run(args: Args, home: &Home) -> Result<ExitCode> {
    offer_file(&home.config(), COMMENTED_DEFAULTS);
    let config = checked(home, Source::read(&home.config())?)?;
    let (words, questions) = (Wording::new(config.language(), config.zone()), Questions::new(args.yes));
    let mut setup = Setup { home: home.configured(&config)?, config, words, questions };

    setup.choose("language", args.language, setup.config.language().code()).await?;
    setup.choose("timezone", args.timezone, setup.config.zone().name()).await?;
    if !args.no_claude {
        setup.find_claude(args.claude).await?;
    }
    setup.add_channels(args.telegram_token, args.discord_token).await?;
    if !args.no_pair && setup.config.has_channel() {
        setup.pair().await?;
    }
    setup.choose_place(args.place).await?;
    setup.add_calendar(args.calendar).await?;
    if !args.no_model {
        setup.fetch_model().await?;
    }
    setup.offer_service(args.service).await?;
    print("")?;
    setup.send_first_brief().await?;
    let next = match (setup.config.has_channel(), Link::running(home).await) {
        (_, Some(_)) => "init-done",
        (true, None) => "init-done-stopped",
        (false, None) => "init-done-terminal",
    };
    tell(say!(setup.words, next))?;
    Ok(ExitCode::SUCCESS)
}

/// Without the tokens in the environment, which a service would not get.
fn checked(home: &Home, source: Source) -> Result<Config, Mistake> {
    let config = Config::parse(source)?;
    app::check_config(home, &config).map(|()| config)
}

impl Setup {
    /// The config as it would be after an edit. The file is read afresh, since its owner may have it open too.
    fn edited(&self, edit: impl FnOnce(&Config) -> Result<String>) -> Result<Config> {
        let file = self.home.config();
        let text = edit(&checked(&self.home, Source::read(&file)?)?)?;
        // Nothing was written, so a line of the file would mislead.
        checked(&self.home, Source::of(&file, &text)).map_err(|mistake| anyhow!(mistake.problem))
    }

    fn with(&self, key: &str, value: &str) -> Result<Config> {
        self.edited(|config| with_setting(config.source.text(), key, Some(value.into())))
    }

    fn save(&mut self, config: Config) -> Result<()> {
        save_privately(&self.home.config(), config.source.text())?;
        (self.words, self.config) = (Wording::new(config.language(), config.zone()), config);
        Ok(())
    }

    /// Written down even if it was only found, since a service doesn't see this shell's locale.
    async fn choose(&mut self, key: &str, given: Option<String>, found: &str) -> Result<()> {
        let (questions, question) = (self.questions, say!(self.words, &format!("init-{key}")));
        let given = given.or(questions.are_skipped().then(|| found.to_owned()));
        let answer = || questions.text(&question, Some(found));
        let take = async |value: &str| {
            let zone =
                zone_of_city(value).filter(|_| key == "timezone" && value.parse::<chrono_tz::Tz>().is_err());
            self.save(self.with(key, zone.unwrap_or(value))?)
        };
        questions.until_taken(given, answer, take).await
    }

    async fn fetch_model(&self) -> Result<()> {
        let (voice, words) = (Voice::new(app::voice_settings(&self.home, &self.config)?), &self.words);
        if !voice.is_ready() {
            let size = Entry::named(&self.config.voice.model).map_or(0, Entry::download_size) / 1_000_000;
            if !self.questions.confirm(&say!(words, "init-model", size = size))?.unwrap_or(true) {
                return Ok(tell(say!(words, "init-model-later"))?);
            }
            if let Err(error) = voice.fetch(voice::progress_bar()).await {
                return Ok(tell(say!(words, "init-model-failed", why = error.to_string()))?);
            }
        }
        Ok(tell(say!(words, "init-model-ready"))?)
    }

    async fn offer_service(&self, wanted: bool) -> Result<()> {
        let (service, words) = (Service::of(&self.home)?, &self.words);
        let may_offer = self.config.has_channel() && Link::running(&self.home).await.is_none();
        if !(wanted || may_offer && self.questions.confirm(&say!(words, "init-service"))? == Some(true)) {
            return Ok(());
        }
        match service::install(&service, &self.home, words).await {
            Ok(installed) => tell(format!("✓ {installed}"))?,
            Err(error) if wanted => return Err(error),
            Err(error) => print(format!("✗ {error:#}"))?,
        }
        Ok(())
    }
}
