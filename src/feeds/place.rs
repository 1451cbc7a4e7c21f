//! Turns the name of a place into coordinates, with Open-Meteo's gazetteer.

use anyhow::Result;
use chrono::NaiveDate;
use chrono_tz::Tz;
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::web::Web;
use crate::config::{FEED_WORDS, WeatherConfig};
use crate::when::words::is_hangul;

const GEOCODING: &str = "https://geocoding-api.open-meteo.com/v1/search";

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Place {
    pub name: String,
    pub latitude: f64,
    pub longitude: f64,
    #[serde(rename = "admin1")]
    pub region: Option<String>,
    pub country: Option<String>,
    pub timezone: Option<String>,
    pub population: Option<u64>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Spot {
    pub latitude: f64,
    pub longitude: f64,
}

impl Spot {
    /// Asks about `day` and the day after, as the owner's clock counts them.
    pub fn query(self, day: NaiveDate, zone: Tz, hourly: &str) -> Vec<(&'static str, String)> {
        vec![
            ("latitude", self.latitude.to_string()),
            ("longitude", self.longitude.to_string()),
            ("timezone", zone.name().to_owned()),
            ("start_date", day.to_string()),
            ("end_date", day.succ_opt().unwrap_or(day).to_string()),
            ("hourly", hourly.to_owned()),
        ]
    }
}

/// The place that `name` most likely means. Of `config`, only `geocoding_url` is used.
pub async fn find_place(config: &WeatherConfig, name: &str) -> Result<Option<Place>> {
    look_up(&Web::default(), config, name).await
}

pub(super) async fn look_up(web: &Web, config: &WeatherConfig, name: &str) -> Result<Option<Place>> {
    #[derive(Deserialize)]
    struct Reply {
        results: Option<Vec<Place>>,
    }
    let name: String = name.trim().nfc().collect();
    let korean = name.contains(is_hangul);
    let spellings = if korean { spellings(&name) } else { vec![name] };
    let replies = try_join_all(spellings.iter().map(async |spelling| {
        let query = [("name", spelling.clone()), ("language", if korean { "ko" } else { "en" }.to_owned())];
        web.get::<Reply>(&config.geocoding_url, GEOCODING, &query).await
    }));
    let found = replies.await?.into_iter().flat_map(|reply| reply.results.unwrap_or_default());
    // A city often shares its name with a hamlet. Among equals, the gazetteer's own order stands.
    Ok(found.min_by_key(|place| {
        let exact = spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(&place.name));
        std::cmp::Reverse(exact.then_some(place.population))
    }))
}

/// The gazetteer matches two syllables only exactly, so `광명` alone would miss `광명시`.
fn spellings(name: &str) -> Vec<String> {
    let endings = &FEED_WORDS.place_endings;
    let stem =
        endings.iter().find_map(|ending| name.strip_suffix(ending)).filter(|it| it.chars().count() > 1);
    let others = match stem {
        Some(stem) => vec![stem.to_owned()],
        None => endings.iter().map(|ending| format!("{name}{ending}")).collect(),
    };
    [vec![name.to_owned()], others].concat()
}
