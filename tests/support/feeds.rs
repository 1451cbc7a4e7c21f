//! Open-Meteo, AirKorea and the KBO schedule on loopback.
//!
//! Unless told otherwise: 9° to 17°, clear, moderate dust, and Kiwoom beat Doosan 5-3, on any date.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use chrono::NaiveDate;
use serde_json::{Value, json};

pub type Asked = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Deserialize)]
pub enum Feed {
    Forecast,
    AirQuality,
    Geocoding,
    AirKorea,
    Baseball,
}

const ALL: [Feed; 5] = [Feed::Forecast, Feed::AirQuality, Feed::Geocoding, Feed::AirKorea, Feed::Baseball];

#[derive(Clone)]
pub enum Answer {
    Hang,
    Fail,
    Exactly(Value),
}

struct Far {
    range: (f64, f64),
    /// WMO codes by the hour.
    hours: [u8; 24],
    dust: (f64, f64),
    games: Vec<Value>,
    answers: HashMap<Feed, Answer>,
    asked: Vec<(Feed, Asked)>,
}

pub struct FakeFeeds {
    url: String,
    far: Arc<Mutex<Far>>,
    server: tokio::task::JoinHandle<()>,
}

impl FakeFeeds {
    pub async fn start() -> Self {
        let (games, answers, asked) = (vec![game(5, 3)], HashMap::new(), Vec::new());
        let far = Far { range: (9.2, 16.8), hours: [0; 24], dust: (45.0, 20.0), games, answers, asked };
        let far = Arc::new(Mutex::new(far));
        let router = Router::new().route("/{feed}", axum::routing::get(answer)).with_state(Arc::clone(&far));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        Self { url, far, server: tokio::spawn(async { axum::serve(listener, router).await.unwrap() }) }
    }

    /// `[weather]` for 광명 and `[baseball]` for 키움.
    pub fn config(&self) -> String {
        self.config_with("place = '광명'", "team = '키움'")
    }

    pub fn config_with(&self, weather: &str, baseball: &str) -> String {
        let url = &self.url;
        format!(
            "[weather]\n{weather}\nforecast_url = '{url}/Forecast'\nair_quality_url = '{url}/AirQuality'\n\
             geocoding_url = '{url}/Geocoding'\nairkorea_url = '{url}/AirKorea'\n\
             [baseball]\n{baseball}\napi_url = '{url}/Baseball'\n"
        )
    }

    pub fn set_range(&self, low: f64, high: f64) {
        self.far.lock().unwrap().range = (low, high);
    }

    /// 0 is clear, 3 overcast, 61 rain and 71 snow: `set_sky(16..24, 61)` is rain from four.
    pub fn set_sky(&self, hours: std::ops::Range<usize>, code: u8) {
        self.far.lock().unwrap().hours[hours].fill(code);
    }

    pub fn set_dust(&self, pm10: f64, pm25: f64) {
        self.far.lock().unwrap().dust = (pm10, pm25);
    }

    pub fn set_games(&self, games: Vec<Value>) {
        self.far.lock().unwrap().games = games;
    }

    pub fn set(&self, feed: Feed, answer: Answer) {
        self.far.lock().unwrap().answers.insert(feed, answer);
    }

    pub fn hang(&self) {
        ALL.into_iter().for_each(|feed| self.set(feed, Answer::Hang));
    }

    pub fn fail(&self) {
        ALL.into_iter().for_each(|feed| self.set(feed, Answer::Fail));
    }

    pub fn recover(&self) {
        self.far.lock().unwrap().answers.clear();
    }

    pub fn asked(&self, feed: Feed) -> Vec<Asked> {
        let far = self.far.lock().unwrap();
        far.asked.iter().filter(|(of, _)| *of == feed).map(|(_, query)| query.clone()).collect()
    }
}

impl Drop for FakeFeeds {
    fn drop(&mut self) {
        self.server.abort();
    }
}

/// A finished game, Kiwoom away at Doosan.
pub fn game(kiwoom: u32, doosan: u32) -> Value {
    let winner = ["HOME", "DRAW", "AWAY"][(kiwoom.cmp(&doosan) as i8 + 1) as usize];
    json!({
        "homeTeamCode": "OB", "homeTeamScore": doosan, "awayTeamCode": "WO", "awayTeamScore": kiwoom,
        "winner": winner, "statusCode": "RESULT", "cancel": false, "suspended": false,
    })
}

async fn answer(
    State(far): State<Arc<Mutex<Far>>>,
    Path(feed): Path<Feed>,
    Query(asked): Query<Asked>,
) -> Response {
    let answer = {
        let mut far = far.lock().unwrap();
        far.asked.push((feed, asked.clone()));
        far.answers.get(&feed).cloned().unwrap_or_else(|| Answer::Exactly(far.ordinary(feed, &asked)))
    };
    match answer {
        Answer::Hang => std::future::pending().await,
        Answer::Fail => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        Answer::Exactly(body) => Json(body).into_response(),
    }
}

impl Far {
    fn ordinary(&self, feed: Feed, asked: &Asked) -> Value {
        let date = |name: &str| asked.get(name).map(|date| date.parse::<NaiveDate>().unwrap());
        let days = date("start_date").into_iter().flat_map(|first| first.iter_days());
        let days: Vec<NaiveDate> = days.take_while(|day| Some(*day) <= date("end_date")).collect();
        let hours: Vec<String> =
            days.iter().flat_map(|day| (0..24).map(move |hour| format!("{day}T{hour:02}:00"))).collect();
        let (daily, hourly) = (|value: f64| vec![value; days.len()], |value: f64| vec![value; hours.len()]);
        match feed {
            Feed::Forecast => json!({
                "daily": {
                    "time": days, "weather_code": daily(self.hours.into_iter().max().unwrap().into()),
                    "temperature_2m_min": daily(self.range.0), "temperature_2m_max": daily(self.range.1),
                },
                "hourly": {
                    "time": hours, "weather_code": self.hours.repeat(days.len()),
                    "precipitation_probability": hourly(70.0),
                },
            }),
            Feed::AirQuality => {
                json!({ "hourly": { "time": hours, "pm10": hourly(self.dust.0), "pm2_5": hourly(self.dust.1) } })
            }
            Feed::Geocoding => gazetteer(&asked["name"]),
            Feed::AirKorea => json!({ "response": { "body": { "items": [] } } }),
            Feed::Baseball => json!({ "success": true, "result": { "games": self.games } }),
        }
    }
}

/// Two characters match exactly, and more as a prefix. With no match there is no `results` key.
fn gazetteer(asked: &str) -> Value {
    let places = [("광명", 35.1, None), ("광명시", 37.48, Some(300_000)), ("Seoul", 37.57, Some(9_000_000))];
    let found: Vec<Value> = places
        .into_iter()
        .filter(|(name, ..)| *name == asked || (asked.chars().count() > 2 && name.starts_with(asked)))
        .map(|(name, at, people)| json!({ "name": name, "latitude": at, "longitude": 126.87, "population": people }))
        .collect();
    if found.is_empty() { json!({}) } else { json!({ "results": found }) }
}
