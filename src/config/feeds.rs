//! `[weather]` and `[baseball]`. Each is off until it has a place or a team.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::settings::web_address;
use super::{Mistake, Secret, Source};

#[derive(Default, Deserialize)]
pub struct FeedWords {
    pub place_endings: Vec<String>,
    teams: BTreeMap<String, Vec<String>>,
}

/// A test keeps the file readable.
pub static FEED_WORDS: LazyLock<FeedWords> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/words/feeds.toml")).unwrap_or_default());

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WeatherConfig {
    pub place: Option<String>,
    /// With `longitude`, wins over `place`.
    pub latitude: Option<f64>,
    pub longitude: Option<f64>,
    pub airkorea_key: Option<Secret>,
    pub station: Option<String>,
    #[serde(deserialize_with = "web_address")]
    pub forecast_url: Option<Url>,
    #[serde(deserialize_with = "web_address")]
    pub air_quality_url: Option<Url>,
    #[serde(deserialize_with = "web_address")]
    pub geocoding_url: Option<Url>,
    #[serde(deserialize_with = "web_address")]
    pub airkorea_url: Option<Url>,
}

impl WeatherConfig {
    pub(super) fn check(&self, source: &Source) -> Result<(), Mistake> {
        let beyond =
            |degrees: Option<f64>, most: f64| degrees.is_some_and(|it| !(-most..=most).contains(&it));
        let (key, station) = (self.airkorea_key.is_some(), self.station.is_some());
        let mistakes = [
            (self.place.as_ref().is_some_and(|place| place.trim().is_empty()), "place", "this is empty"),
            (beyond(self.latitude, 90.0), "latitude", "this should be from -90 to 90. Is it the longitude?"),
            (beyond(self.longitude, 180.0), "longitude", "this should be from -180 to 180"),
            (self.latitude.is_some() && self.longitude.is_none(), "latitude", "add `longitude` too"),
            (self.longitude.is_some() && self.latitude.is_none(), "longitude", "add `latitude` too"),
            (key && !station, "airkorea_key", "add `station` too, such as \"종로구\""),
            (station && !key, "station", "add `airkorea_key` too"),
        ];
        match mistakes.into_iter().find(|(made, ..)| *made) {
            Some((_, key, problem)) => Err(source.mistake_at(&format!("weather.{key}"), problem)),
            None => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BaseballConfig {
    pub team: Option<Team>,
    #[serde(deserialize_with = "web_address")]
    pub api_url: Option<Url>,
}

/// A KBO club.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Team(String);

impl Team {
    pub fn code(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Team {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let name: String = name.to_lowercase().nfc().filter(|letter| letter.is_alphanumeric()).collect();
        let mut fitting = FEED_WORDS.teams.iter().filter(|(code, words)| {
            let rest = words.iter().fold(name.clone(), |rest, word| rest.replacen(word, "", 1));
            rest.is_empty() || rest.eq_ignore_ascii_case(code)
        });
        match (fitting.next(), fitting.next()) {
            (Some((code, _)), None) => Ok(Self(code.clone())),
            _ => Err("name one KBO team: Kiwoom, KIA, Doosan, SSG, Samsung, Lotte, Hanwha, LG, NC or KT"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_team_goes_by_any_usual_name() {
        let code = |name: &str| Team::try_from(name.to_owned()).map_or("-".to_owned(), |team| team.0);
        let names =
            ["키움 히어로즈", "KIA타이거즈", "Doosan Bears", "ssg", "SS", "LG 트윈스", "kt wiz", "엔씨"];
        assert_eq!(names.map(code), ["WO", "HT", "OB", "SK", "SS", "LG", "KT", "NC"]);
        assert_eq!(["", "서울", "Yankees", "Lotte Bears"].map(code), ["-"; 4]);
    }
}
