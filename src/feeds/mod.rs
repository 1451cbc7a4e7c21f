//! The weather, fine dust and yesterday's baseball, fetched side by side within a deadline.

mod baseball;
mod dust;
mod place;
mod weather;
mod web;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;
use futures_util::FutureExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

pub use baseball::{Game, Outcome};
pub use dust::{Basis, Dust, Grade};
pub use place::{Place, find_place};
pub use weather::{Sky, Weather};

use crate::clock::Clock;
use crate::config::{BaseballConfig, Config, WeatherConfig};
use crate::store::{self, Store, state};
use place::Spot;
use web::Web;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    pub day: NaiveDate,
    pub weather: Part<Weather>,
    pub dust: Part<Dust>,
    /// The team's games on the day before.
    pub games: Part<Vec<Game>>,
    /// The configured place, if the gazetteer doesn't know it.
    pub unknown_place: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Part<T> {
    #[default]
    Off,
    Fresh(T),
    /// The source failed, and this is what it said about the same day at an earlier time.
    Cached(T, DateTime<Utc>),
    Failed,
}

impl<T> Part<T> {
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Fresh(value) | Self::Cached(value, _) => Some(value),
            Self::Off | Self::Failed => None,
        }
    }
}

/// What a source said, by day. Forecasts take in the next day too, to have a copy if the source is down then.
type ByDay<T> = Vec<(NaiveDate, T)>;

#[derive(Serialize, Deserialize)]
struct Kept<T> {
    /// The place or team, so that a changed setting never shows the old one's copy.
    about: String,
    at: DateTime<Utc>,
    value: T,
}

#[derive(Clone)]
pub struct Feeds {
    weather: Arc<WeatherConfig>,
    baseball: Arc<BaseballConfig>,
    zone: Tz,
    clock: Clock,
    store: Store,
    web: Web,
}

impl Feeds {
    pub fn new(config: &Config, clock: Clock, store: Store) -> Self {
        let (weather, baseball) = (Arc::new(config.weather.clone()), Arc::new(config.baseball.clone()));
        Self { weather, baseball, zone: config.zone(), clock, store, web: Web::default() }
    }

    pub fn any(&self) -> bool {
        let WeatherConfig { place, latitude, station, .. } = &*self.weather;
        place.is_some() || latitude.is_some() || station.is_some() || self.baseball.team.is_some()
    }

    /// Returns within `deadline`, which is real time, with whatever has come by then.
    pub async fn outlook(&self, day: NaiveDate, deadline: Duration) -> Outlook {
        let end = Instant::now() + deadline.min(Duration::from_secs(3600));
        let (config, web) = (&*self.weather, &self.web);
        let place = config.latitude.zip(config.longitude).map(|spot| format!("{spot:?}"));
        let place = place.or(config.place.clone());
        let spot = self.spot().map(|found| found.map_err(|error| format!("{error:#}"))).shared();
        let found = || async { spot.clone().await.map_err(anyhow::Error::msg)?.context("no such place") };

        let weather = async { weather::forecast(web, config, found().await?, day, self.zone).await };
        let dust = async {
            let forecast = async { dust::forecast(web, config, found().await?, day, self.zone).await };
            let now = self.clock.now().with_timezone(&self.zone);
            if config.station.is_none() || now.date_naive() != day {
                return forecast.await;
            }
            // A station that hangs must leave time to hand in the forecast.
            let early = end - end.saturating_duration_since(Instant::now()) / 5;
            let measured = timeout_at(early, dust::measured(web, config, now.to_utc()));
            dust::prefer_measured(day, async { measured.await? }, forecast).await
        };
        let team = self.baseball.team.as_ref().map(|team| team.code().to_owned());
        let games = async { Ok(vec![(day, baseball::before(web, &self.baseball, day).await?)]) };

        let (weather, dust, games) = tokio::join!(
            self.part("weather", place.clone(), day, end, weather),
            self.part("dust", config.station.clone().or(place), day, end, dust),
            self.part("baseball", team, day, end, games),
        );
        let unknown_place = config.place.clone().filter(|_| matches!(spot.peek(), Some(Ok(None))));
        Outlook { day, weather, dust, games, unknown_place }
    }

    async fn part<T: Clone + Serialize + DeserializeOwned + Send + 'static>(
        &self,
        name: &'static str,
        about: Option<String>,
        day: NaiveDate,
        end: Instant,
        fetch: impl Future<Output = Result<ByDay<T>>>,
    ) -> Part<T> {
        let Some(about) = about else { return Part::Off };
        let of_the_day = |days: &ByDay<T>| days.iter().find(|(date, _)| *date == day).map(|it| it.1.clone());
        let (fetched, kept) = tokio::join!(timeout_at(end, fetch), timeout_at(end, self.kept(name, &about)));
        let fresh = fetched
            .context("no answer in time")
            .flatten()
            .and_then(|days| Ok((of_the_day(&days).context("the answer has nothing for that day")?, days)));
        match fresh {
            Ok((value, days)) => {
                let _ = timeout_at(end, self.keep(name, about, days)).await;
                Part::Fresh(value)
            }
            Err(error) => {
                tracing::warn!("can't get the {name} feed: {error:#}");
                let copy = kept
                    .ok()
                    .flatten()
                    .and_then(|kept| Some(Part::Cached(of_the_day(&kept.value)?, kept.at)));
                copy.unwrap_or(Part::Failed)
            }
        }
    }

    async fn spot(&self) -> Result<Option<Spot>> {
        if let Some((latitude, longitude)) = self.weather.latitude.zip(self.weather.longitude) {
            return Ok(Some(Spot { latitude, longitude }));
        }
        let name = self.weather.place.as_ref().context("no place is set")?;
        if let Some(kept) = self.kept("place", name).await {
            return Ok(Some(kept.value));
        }
        let Some(place) = place::look_up(&self.web, &self.weather, name).await? else { return Ok(None) };
        let spot = Spot { latitude: place.latitude, longitude: place.longitude };
        self.keep("place", name.clone(), spot).await;
        Ok(Some(spot))
    }

    async fn kept<T: DeserializeOwned + Send + 'static>(&self, name: &str, about: &str) -> Option<Kept<T>> {
        let name = format!("feeds.{name}");
        let kept = self.store.with(move |db| state::get::<Kept<T>>(db, &name)).await;
        kept.ok().flatten().filter(|kept| kept.about == about)
    }

    async fn keep(&self, name: &str, about: String, value: impl Serialize + Send + 'static) {
        let (name, kept) = (format!("feeds.{name}"), Kept { about, at: self.clock.now(), value });
        if let Err(error) = self.store.with(move |db| store::jot(db, |db| state::set(db, &name, &kept))).await
        {
            tracing::warn!("can't keep a copy of a feed: {error:#}");
        }
    }
}
