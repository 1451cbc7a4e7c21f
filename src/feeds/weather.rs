//! A day's forecast from Open-Meteo, where any value may be null.

use anyhow::Result;
use chrono::{NaiveDate, NaiveDateTime, Timelike};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ByDay;
use super::place::Spot;
use super::web::Web;
use crate::config::WeatherConfig;

const FORECAST: &str = "https://api.open-meteo.com/v1/forecast";
/// Under this chance in a hundred, the model's drizzle is not worth an umbrella.
const LIKELY: f64 = 30.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Weather {
    /// In °C.
    pub low: Option<i32>,
    pub high: Option<i32>,
    /// The worst of the whole day, night included.
    pub sky: Option<Sky>,
    /// By the hour on the owner's clock.
    pub hours: Vec<(u32, Sky)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sky {
    Clear,
    Cloudy,
    Overcast,
    Fog,
    Rain,
    Snow,
    Thunder,
}

impl Sky {
    pub fn is_wet(self) -> bool {
        matches!(self, Self::Rain | Self::Snow | Self::Thunder)
    }

    fn of_wmo_code(code: f64) -> Option<Self> {
        Some(match code as i32 {
            0 | 1 => Self::Clear,
            2 => Self::Cloudy,
            3 => Self::Overcast,
            45 | 48 => Self::Fog,
            51..=67 | 80..=82 => Self::Rain,
            71..=77 | 85 | 86 => Self::Snow,
            95..=99 => Self::Thunder,
            _ => return None,
        })
    }
}

pub(super) async fn forecast(
    web: &Web,
    config: &WeatherConfig,
    spot: Spot,
    day: NaiveDate,
    zone: Tz,
) -> Result<ByDay<Weather>> {
    let mut query = spot.query(day, zone, "weather_code,precipitation_probability");
    query.push(("daily", "weather_code,temperature_2m_max,temperature_2m_min".to_owned()));
    let reply: Value = web.get(&config.forecast_url, FORECAST, &query).await?;
    let days = day.iter_days().take(2).map(|day| (day, read(&reply, day)));
    Ok(days.filter(|(_, weather)| *weather != Weather::default()).collect())
}

fn read(reply: &Value, day: NaiveDate) -> Weather {
    let (daily, hourly) = (&reply["daily"], &reply["hourly"]);
    let row = times(daily).find(|(_, time)| time.parse() == Ok(day)).map(|(row, _)| row);
    let of_the_day = |column: &str| daily[column][row?].as_f64();
    let degrees = |column| of_the_day(column).map(|degrees| degrees.round() as i32);
    let hours = hours_of(hourly, day).filter_map(|(row, hour)| {
        let sky = Sky::of_wmo_code(hourly["weather_code"][row].as_f64()?)?;
        let unlikely =
            hourly["precipitation_probability"][row].as_f64().is_some_and(|chance| chance < LIKELY);
        Some((hour, if sky.is_wet() && unlikely { Sky::Overcast } else { sky }))
    });
    Weather {
        low: degrees("temperature_2m_min"),
        high: degrees("temperature_2m_max"),
        sky: of_the_day("weather_code").and_then(Sky::of_wmo_code),
        hours: hours.collect(),
    }
}

/// The rows of an hourly table that fall on `day`, each with its hour.
pub(super) fn hours_of(table: &Value, day: NaiveDate) -> impl Iterator<Item = (usize, u32)> {
    times(table).filter_map(move |(row, time)| {
        let time = NaiveDateTime::parse_from_str(time, "%FT%R").ok()?;
        (time.date() == day).then_some((row, time.hour()))
    })
}

fn times(table: &Value) -> impl Iterator<Item = (usize, &str)> {
    table["time"].as_array().into_iter().flatten().map(|time| time.as_str().unwrap_or_default()).enumerate()
}
