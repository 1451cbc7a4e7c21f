//! What the brief draws on: a place and a calendar.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use chrono::{Days, Utc};

use super::Setup;
use crate::calendar::Calendars;
use crate::channels::markup::printed;
use crate::channels::terminal::typed_path;
use crate::cli::output::tell;
use crate::clock::Clock;
use crate::config::{Config, with_setting};
use crate::{feeds, say};

const PATIENCE: Duration = Duration::from_secs(30);

impl Setup {
    pub(super) async fn choose_place(&mut self, given: Option<String>) -> Result<()> {
        let (questions, question) = (self.questions, say!(self.words, "init-place"));
        if given.is_none() && (self.config.weather.place.is_some() || self.config.weather.latitude.is_some())
        {
            return Ok(());
        }
        let take = async |name: &str| {
            let found = tokio::time::timeout(PATIENCE, feeds::find_place(&self.config.weather, name)).await;
            let found = found
                .map_err(Into::into)
                .flatten()
                .context(printed(&say!(self.words, "init-place-unreachable")))?;
            let place = found.context(printed(&say!(self.words, "init-place-unknown", name = name)))?;
            // Coordinates would win over the new name.
            let keys =
                [("weather.place", Some(name)), ("weather.latitude", None), ("weather.longitude", None)];
            self.save(self.edited(|config| {
                let set = |text: String, (key, value): (_, Option<&str>)| {
                    with_setting(&text, key, value.map(Into::into))
                };
                keys.into_iter().try_fold(config.source.text().to_owned(), set)
            })?)?;
            let mut parts: Vec<String> =
                [Some(place.name), place.region, place.country].into_iter().flatten().collect();
            parts.dedup();
            Ok(tell(say!(self.words, "init-place-set", name = parts.join(", ")))?)
        };
        questions.until_taken(given, || questions.text(&question, None), take).await
    }

    pub(super) async fn add_calendar(&mut self, given: Option<String>) -> Result<()> {
        let (questions, question) = (self.questions, say!(self.words, "init-calendar"));
        if given.is_none() {
            if !self.config.calendars.is_empty() || questions.are_skipped() {
                return Ok(());
            }
            tell(say!(self.words, "init-calendar-how"))?;
        }
        let take = async |address: &str| {
            let path = typed_path(address);
            let ics = toml::Value::from(if address.contains("://") {
                address.to_owned()
            } else {
                path.display().to_string()
            });
            if self.config.source.text().contains(&format!("\nics = {ics}")) {
                return Ok(());
            }
            let config = self.edited(|config| {
                let name = toml::Value::from(self.name_for_calendar(config));
                Ok(format!("{}\n[[calendars]]\nname = {name}\nics = {ics}\n", config.source.text()))
            })?;
            let events = self.events_in_last_calendar(config.clone()).await?;
            self.save(config)?;
            Ok(tell(format!("✓ {}", say!(self.words, "doctor-calendars", events = events)))?)
        };
        questions.until_taken(given, || questions.text(&question, None), take).await
    }

    fn name_for_calendar(&self, config: &Config) -> String {
        let is_free = |name: &String| config.calendars.iter().all(|it| !it.name.eq_ignore_ascii_case(name));
        let mut names = (config.calendars.len() + 1..)
            .map(|number| say!(self.words, "init-calendar-name", number = number));
        names.find(is_free).unwrap_or_default()
    }

    async fn events_in_last_calendar(&self, mut config: Config) -> Result<usize> {
        config.calendars = config.calendars.pop().into_iter().collect();
        let today = Utc::now().with_timezone(&config.zone()).date_naive();
        let calendars = Calendars::new(&self.home, &config, Clock::System, None);
        let agenda = calendars.agenda(today, today + Days::new(7), PATIENCE).await;
        match agenda.troubles.first() {
            Some(trouble) => bail!(printed(&trouble.why.explain(&self.words).0)),
            None => Ok(agenda.events.len()),
        }
    }
}
