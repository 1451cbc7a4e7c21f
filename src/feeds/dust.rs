//! Fine dust in Korean grades: measured by AirKorea when the owner has a key, else Open-Meteo's forecast.

use anyhow::{Context, Result};
use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use chrono_tz::Asia::Seoul;
use chrono_tz::Tz;
use futures_util::future::maybe_done;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ByDay;
use super::place::Spot;
use super::weather::hours_of;
use super::web::Web;
use crate::config::WeatherConfig;

const AIR_QUALITY: &str = "https://air-quality-api.open-meteo.com/v1/air-quality";
const AIRKOREA: &str = "https://apis.data.go.kr/B552584/ArpltnInforInqireSvc/getMsrstnAcctoRltmMesureDnsty";
const OLDEST_READING: TimeDelta = TimeDelta::hours(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dust {
    pub grade: Grade,
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Grade {
    Good,
    Moderate,
    Bad,
    VeryBad,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    Measured,
    Forecast,
    /// A forecast, because the owner's station gave nothing.
    Fallback,
}

impl Grade {
    /// The worse of the two, from µg/m³.
    fn of(pm10: Option<f64>, pm25: Option<f64>) -> Option<Self> {
        let grade = |amount: Option<f64>, [good, moderate, bad]: [f64; 3]| {
            Some(match amount.filter(|amount| *amount >= 0.0)?.round() {
                amount if amount <= good => Self::Good,
                amount if amount <= moderate => Self::Moderate,
                amount if amount <= bad => Self::Bad,
                _ => Self::VeryBad,
            })
        };
        grade(pm10, [30.0, 80.0, 150.0]).max(grade(pm25, [15.0, 35.0, 75.0]))
    }
}

/// Grades each day's mean, which is what the grades are defined for.
pub(super) async fn forecast(
    web: &Web,
    config: &WeatherConfig,
    spot: Spot,
    day: NaiveDate,
    zone: Tz,
) -> Result<ByDay<Dust>> {
    let reply: Value =
        web.get(&config.air_quality_url, AIR_QUALITY, &spot.query(day, zone, "pm10,pm2_5")).await?;
    let hourly = &reply["hourly"];
    let days = day.iter_days().take(2).filter_map(|day| {
        let mean = |column: &str| {
            let known: Vec<f64> =
                hours_of(hourly, day).filter_map(|(row, _)| hourly[column][row].as_f64()).collect();
            (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
        };
        Some((day, Dust { grade: Grade::of(mean("pm10"), mean("pm2_5"))?, basis: Basis::Forecast }))
    });
    Ok(days.collect())
}

/// The station's newest reading. One under maintenance gives "-" for its values.
pub(super) async fn measured(web: &Web, config: &WeatherConfig, now: DateTime<Utc>) -> Result<Grade> {
    let (key, station) = config.airkorea_key.as_ref().zip(config.station.as_ref()).context("no station")?;
    // The portal shows each key twice, plain and percent-encoded, and people paste either.
    let key = percent_encoding::percent_decode_str(key.expose()).decode_utf8_lossy();
    let query = [
        ("serviceKey", &*key),
        ("stationName", station),
        ("returnType", "json"),
        ("dataTerm", "DAILY"),
        ("ver", "1.4"),
    ];
    let query = query.map(|(name, value)| (name, value.to_owned()));
    let reply: Value = web.get(&config.airkorea_url, AIRKOREA, &query).await?;
    let items = reply["response"]["body"]["items"].as_array().into_iter().flatten();
    let readings = items.filter(|item| item["stationName"].as_str().is_none_or(|name| name == station));
    let readings = readings.filter_map(|item| {
        // Midnight is written as 24:00, which no time parser takes.
        let (date, time) = item["dataTime"].as_str()?.split_once(' ')?;
        let hour = TimeDelta::hours(time.split(':').next()?.parse::<u8>().ok()?.into());
        let at = date.parse::<NaiveDate>().ok()?.and_hms_opt(0, 0, 0)?.checked_add_signed(hour)?;
        let amount = |name: &str| item[name].as_str()?.parse().ok();
        Some((at, Grade::of(amount("pm10Value"), amount("pm25Value"))?))
    });
    let newest =
        readings.max().filter(|(at, _)| now.with_timezone(&Seoul).naive_local() - *at <= OLDEST_READING);
    newest.map(|(_, grade)| grade).context("the station has no recent reading. Check its name and the key")
}

/// Asks both at once, and waits for the forecast only if the station fails.
pub(super) async fn prefer_measured(
    day: NaiveDate,
    measured: impl Future<Output = Result<Grade>>,
    forecast: impl Future<Output = Result<ByDay<Dust>>>,
) -> Result<ByDay<Dust>> {
    let mut forecast = std::pin::pin!(maybe_done(forecast));
    let meanwhile = async {
        forecast.as_mut().await;
        std::future::pending().await
    };
    match tokio::select! { measured = measured => measured, never = meanwhile => never } {
        Ok(grade) => return Ok(vec![(day, Dust { grade, basis: Basis::Measured })]),
        Err(error) => tracing::warn!("can't get AirKorea's reading: {error:#}"),
    }
    forecast.as_mut().await;
    let days = forecast.take_output().context("no forecast")??;
    Ok(days.into_iter().map(|(day, dust)| (day, Dust { basis: Basis::Fallback, ..dust })).collect())
}

#[cfg(test)]
mod tests {
    use super::Grade::{self, *};

    #[test]
    fn the_worse_grade_counts_and_each_limit_belongs_to_the_better_one() {
        let coarse = [30.4, 30.5, 80.0, 81.0, 150.0, 151.0].map(|amount| Grade::of(Some(amount), None));
        let fine = [15.0, 16.0, 35.0, 36.0, 75.0, 76.0].map(|amount| Grade::of(Some(1.0), Some(amount)));
        assert_eq!([coarse, fine], [[Good, Moderate, Moderate, Bad, Bad, VeryBad].map(Some); 2]);
        assert_eq!(Grade::of(Some(-999.0), None), None);
    }
}
