//! The weather, dust and baseball lines, from fake sources and from recorded replies.

use std::time::Duration;

use biseo::clock::Clock;
use biseo::config::{Config, Language, Wording};
use biseo::feeds::{Feeds, Outlook, Part, find_place};
use biseo::routines::outlook_lines;
use biseo::store::Store;
use chrono::NaiveDateTime;
use chrono_tz::Asia::Seoul;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::feeds::{Answer, FakeFeeds, Feed, game};
use crate::support::{outside_data, patience};

const STATION: &str = "place = '광명'\nstation = '강남구'\nairkorea_key = 'k%2Bqzx%3D'";

struct Morning {
    far: FakeFeeds,
    clock: Clock,
    folder: tempfile::TempDir,
    config: String,
}

impl Morning {
    async fn new() -> Self {
        let (far, folder) = (FakeFeeds::start().await, tempfile::tempdir().unwrap());
        let morning = Self { config: far.config(), far, folder, clock: Clock::manual(Default::default()) };
        morning.at("2027-04-13 07:30");
        morning
    }

    fn at(&self, time: &str) {
        self.clock.set(biseo::when::instant(NaiveDateTime::parse_from_str(time, "%F %R").unwrap(), Seoul));
    }

    fn load(&self) -> Result<Config, String> {
        let file = self.folder.path().join("config.toml");
        std::fs::write(&file, format!("timezone = 'Asia/Seoul'\n{}", self.config)).unwrap();
        Config::load(&file).map_err(|mistake| format!("{}: {}", mistake.key.unwrap(), mistake.problem))
    }

    /// Each time as if after a restart.
    async fn outlook(&self, deadline: Duration) -> Outlook {
        let store = Store::open(&self.folder.path().join("biseo.db")).unwrap();
        let feeds = Feeds::new(&self.load().unwrap(), self.clock.clone(), store);
        feeds.outlook(self.clock.now().with_timezone(&Seoul).date_naive(), deadline).await
    }

    /// In English, then Korean.
    async fn lines(&self, pick: impl Fn((Option<String>, Option<String>)) -> Option<String>) -> String {
        let outlook = self.outlook(patience()).await;
        let lines = [Language::English, Language::Korean].map(|language| {
            let line = pick(outlook_lines(&Wording::new(language, Seoul), &outlook, self.clock.now()));
            line.map_or("(nothing)".to_owned(), |line| biseo::channels::markup::plain(&line))
        });
        lines.join(" | ") + "\n"
    }

    async fn weather(&self) -> String {
        self.lines(|lines| lines.0).await
    }

    async fn baseball(&self) -> String {
        self.lines(|lines| lines.1).await
    }
}

fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

#[tokio::test]
async fn the_weather_line_says_what_is_ahead() {
    let morning = Morning::new().await;
    let (far, mut said) = (&morning.far, morning.weather().await);
    far.set_sky(1..4, 61);
    said += &morning.weather().await;
    far.set_sky(16..24, 61);
    far.set_dust(40.0, 50.0);
    said += &morning.weather().await;
    far.set_sky(0..24, 3);
    far.set_sky(5..12, 71);
    far.set_range(-7.6, -0.3);
    far.set_dust(200.0, 10.0);
    said += &morning.weather().await;
    let daily = json!({ "time": ["2027-04-13"], "temperature_2m_max": [12.5], "temperature_2m_min": [null] });
    let hourly = json!({
        "time": ["2027-04-13T09:00", "2027-04-13T10:00", null], "weather_code": [null, 51],
        "precipitation_probability": [null, 5], "pm10": [null, null],
    });
    for feed in [Feed::Forecast, Feed::AirQuality] {
        far.set(feed, Answer::Exactly(json!({ "daily": daily, "hourly": hourly })));
    }
    said += &morning.weather().await;
    assert_snapshot!(said, @r"
    9° to 17°, clear. Fine dust moderate (forecast). | 9~17°, 맑아요. 미세먼지 보통(예보).
    9° to 17°, clear. Fine dust moderate (forecast). | 9~17°, 맑아요. 미세먼지 보통(예보).
    9° to 17°, rain from 4 pm. Fine dust bad (forecast). | 9~17°, 오후 4시부터 비. 미세먼지 나쁨(예보).
    -8° to 0°, snow until noon. Fine dust very bad (forecast). | -8~0°, 낮 12시까지 눈. 미세먼지 매우 나쁨(예보).
    Up to 13°, overcast. Fine dust very bad (forecast). (No update; as of under an hour ago.) | 최고 13°, 흐려요. 미세먼지 매우 나쁨(예보). (새로 못 받아서 조금 전 기준이에요.)
    ");
}

#[tokio::test]
async fn every_kind_of_game_reads_correctly() {
    let (morning, mut said) = (Morning::new().await, String::new());
    let cancelled = with(game(0, 0), json!({ "cancel": true, "statusCode": "BEFORE" }));
    for games in [
        vec![game(5, 3)],
        vec![with(game(11, 2), json!({ "homeTeamCode": "WO", "awayTeamCode": "HT" }))],
        vec![game(4, 4)],
        vec![cancelled.clone()],
        vec![with(game(1, 0), json!({ "suspended": true }))],
        vec![with(game(1, 0), json!({ "statusCode": "SOMETHING_NEW" }))],
        vec![with(game(1, 0), json!({ "homeTeamScore": null, "homeTeamCode": null, "cancel": null }))],
        vec![
            with(game(2, 6), json!({ "gameDateTime": "2027-04-12T18:30:00" })),
            with(game(7, 1), json!({ "gameDateTime": "2027-04-12T14:00:00" })),
        ],
        vec![game(3, 3), cancelled],
        vec![with(game(5, 3), json!({ "awayTeamCode": "LG" })), Value::Null],
        vec![],
    ] {
        morning.far.set_games(games);
        said += &morning.baseball().await;
    }
    assert_eq!(morning.far.asked(Feed::Baseball)[0]["fromDate"], "2027-04-12");
    assert_snapshot!(said, @r"
    Kiwoom beat Doosan 5–3 yesterday. | 어제 키움이 두산에 5:3으로 이겼어요.
    Kiwoom lost to KIA 2–11 yesterday. | 어제 키움이 KIA에 2:11로 졌어요.
    Kiwoom drew with Doosan 4–4 yesterday. | 어제 키움이 두산전에서 4:4로 비겼어요.
    Yesterday's Kiwoom game against Doosan was cancelled. | 어제 키움 대 두산 경기는 취소됐어요.
    Yesterday's Kiwoom game against Doosan was suspended. | 어제 키움 대 두산 경기는 중단됐어요(서스펜디드).
    Yesterday's Kiwoom game against Doosan has no result yet. | 어제 키움 대 두산 경기는 아직 결과가 없어요.
    Kiwoom beat their opponents yesterday. | 어제 키움이 상대 팀에 이겼어요.
    Kiwoom's double-header against Doosan yesterday: won 7–1, lost 2–6. | 어제 키움의 두산전 더블헤더: 승 7:1, 패 2:6.
    Kiwoom's double-header against Doosan yesterday: drew 3–3, cancelled. | 어제 키움의 두산전 더블헤더: 무 3:3, 취소.
    (nothing) | (nothing)
    (nothing) | (nothing)
    ");
}

#[tokio::test]
async fn a_failed_source_is_named_or_shown_from_a_copy_for_the_same_day_and_place() {
    let mut morning = Morning::new().await;
    morning.outlook(patience()).await;
    morning.far.fail();
    let mut said = String::new();
    for time in ["2027-04-13 12:00", "2027-04-14 07:30", "2027-04-15 07:30"] {
        morning.at(time);
        said += &(morning.weather().await + &morning.baseball().await);
    }
    morning.at("2027-04-13 12:00");
    morning.config = morning.far.config_with("place = 'Seoul'", "team = 'LG'");
    said += &(morning.weather().await + &morning.baseball().await);
    morning.far.recover();
    morning.far.set(Feed::Forecast, Answer::Fail);
    morning.far.set(Feed::Baseball, Answer::Exactly(json!({ "success": false })));
    said += &(morning.weather().await + &morning.baseball().await);
    assert_snapshot!(said, @r"
    9° to 17°, clear. Fine dust moderate (forecast). (No update; as of 4 hours ago.) | 9~17°, 맑아요. 미세먼지 보통(예보). (새로 못 받아서 4시간 전 기준이에요.)
    Kiwoom beat Doosan 5–3 yesterday. (No update; as of 4 hours ago.) | 어제 키움이 두산에 5:3으로 이겼어요. (새로 못 받아서 4시간 전 기준이에요.)
    9° to 17°, clear. Fine dust moderate (forecast). (No update; as of 24 hours ago.) | 9~17°, 맑아요. 미세먼지 보통(예보). (새로 못 받아서 24시간 전 기준이에요.)
    I couldn't get yesterday's baseball result. | 어제 야구 결과는 못 가져왔어요.
    I couldn't get the weather or the fine dust level. | 날씨와 미세먼지는 못 가져왔어요.
    I couldn't get yesterday's baseball result. | 어제 야구 결과는 못 가져왔어요.
    I couldn't get the weather or the fine dust level. | 날씨와 미세먼지는 못 가져왔어요.
    I couldn't get yesterday's baseball result. | 어제 야구 결과는 못 가져왔어요.
    Fine dust moderate (forecast). I couldn't get the weather. | 미세먼지 보통(예보). 날씨는 못 가져왔어요.
    I couldn't get yesterday's baseball result. | 어제 야구 결과는 못 가져왔어요.
    ");
}

#[tokio::test]
async fn sources_that_hang_are_given_up_at_the_deadline() {
    let morning = Morning::new().await;
    morning.far.hang();
    let outlook = tokio::time::timeout(patience(), morning.outlook(Duration::from_millis(50))).await.unwrap();
    assert_eq!((outlook.weather, outlook.dust, outlook.games), (Part::Failed, Part::Failed, Part::Failed));
}

#[tokio::test]
async fn nothing_is_asked_until_a_place_or_a_team_is_set() {
    let mut morning = Morning::new().await;
    morning.config = morning.far.config_with("", "");
    let outlook = morning.outlook(patience()).await;
    assert_eq!(outlook, Outlook { day: outlook.day, ..Outlook::default() });
    assert!(
        [Feed::Geocoding, Feed::Forecast, Feed::Baseball].iter().all(|it| morning.far.asked(*it).is_empty())
    );
}

#[tokio::test]
async fn a_place_is_looked_up_once_and_the_city_wins_over_its_namesake() {
    let mut morning = Morning::new().await;
    morning.outlook(patience()).await;
    let look_ups = morning.far.asked(Feed::Geocoding).len();
    morning.outlook(patience()).await;
    assert_eq!(morning.far.asked(Feed::Geocoding).len(), look_ups);
    assert_eq!(morning.far.asked(Feed::Forecast)[1]["latitude"], "37.48");
    let found = find_place(&morning.load().unwrap().weather, "광명시").await.unwrap();
    assert_eq!(found.unwrap().latitude, 37.48);
    morning.config = morning.far.config_with("place = 'Atlantis'", "");
    assert_snapshot!(morning.weather().await, @r"I can't find “Atlantis” for the weather. Set latitude and longitude in config.toml. | 날씨를 볼 ‘Atlantis’ 지역을 못 찾았어요. config.toml에 latitude와 longitude를 적어 주세요.");
}

#[tokio::test]
async fn a_station_gives_measured_dust_and_the_forecast_stands_in_for_it() {
    let mut morning = Morning::new().await;
    morning.config = morning.far.config_with(STATION, "");
    let items = json!([
        { "dataTime": "2027-04-13 01:00", "pm10Value": "-", "pm25Value": null },
        { "dataTime": "2027-04-12 24:00", "pm10Value": "12", "pm25Value": "-" },
        { "dataTime": "2027-04-12 23:00", "pm10Value": "99", "pm25Value": "50" },
    ]);
    morning.far.set(Feed::AirKorea, Answer::Exactly(json!({ "response": { "body": { "items": items } } })));
    morning.at("2027-04-13 01:30");
    let mut said = morning.weather().await;
    morning.at("2027-04-13 07:30");
    said += &morning.weather().await;
    assert_eq!(morning.far.asked(Feed::AirKorea)[0]["serviceKey"], "k+qzx=");
    assert!(!format!("{:?}", morning.load()).contains("qzx"));
    assert_snapshot!(said, @r"
    9° to 17°, clear. Fine dust good. | 9~17°, 맑아요. 미세먼지 좋음.
    9° to 17°, clear. Fine dust moderate (forecast; no reading from AirKorea). | 9~17°, 맑아요. 미세먼지 보통(에어코리아 측정값이 없어 예보 기준).
    ");
}

#[tokio::test]
async fn an_error_never_holds_the_query() {
    let morning = Morning::new().await;
    for answer in [Answer::Fail, Answer::Exactly(json!({ "results": "private" }))] {
        morning.far.set(Feed::Geocoding, answer);
        let error = find_place(&morning.load().unwrap().weather, "private").await.unwrap_err();
        assert!(!format!("{error:?}").contains("private"), "{error:?}");
    }
}

#[tokio::test]
async fn half_a_setting_is_a_mistake() {
    let mut morning = Morning::new().await;
    let settings = [
        ("latitude = 37", ""),
        ("latitude = 127\nlongitude = 37", ""),
        ("station = 'x'", ""),
        ("", "team = 'Mets'"),
    ];
    let said = settings.map(|(weather, baseball)| {
        morning.config = morning.far.config_with(weather, baseball);
        morning.load().unwrap_err()
    });
    assert_snapshot!(said.join("\n"), @r"
    weather.latitude: add `longitude` too
    weather.latitude: this should be from -90 to 90. Is it the longitude?
    weather.station: add `airkorea_key` too
    baseball.team: name one KBO team: Kiwoom, KIA, Doosan, SSG, Samsung, Lotte, Hanwha, LG, NC or KT
    ");
}

#[tokio::test]
async fn requests_follow_the_published_specifications() {
    let Some(folder) = outside_data("open-meteo") else { return };
    let morning = Morning::new().await;
    morning.outlook(patience()).await;
    for (feed, name) in [(Feed::Forecast, "forecast"), (Feed::AirQuality, "air-quality")] {
        let text = std::fs::read_to_string(folder.join(format!("{name}.openapi.yml"))).unwrap();
        let spec: Value = serde_saphyr::from_str(&text).unwrap();
        let known = spec["paths"][format!("/v1/{name}")]["get"]["parameters"].as_array().unwrap();
        let asked = morning.far.asked(feed).remove(0);
        for required in known.iter().filter(|known| known["required"] == true) {
            assert!(asked.contains_key(required["name"].as_str().unwrap()));
        }
        for (name, value) in asked {
            let schema = &known.iter().find(|known| known["name"] == name).expect(&name)["schema"];
            let is_list = schema["type"] == "array";
            let value = if is_list { json!(value.split(',').collect::<Vec<_>>()) } else { json!(value) };
            assert!(jsonschema::is_valid(schema, &value), "{name} = {value}");
        }
    }
}

#[tokio::test]
async fn recorded_replies_are_read() {
    if ["open-meteo", "airkorea", "kbo"].map(outside_data).contains(&None) {
        return;
    }
    let mut morning = Morning::new().await;
    let play = |morning: &Morning, feed, file| {
        let reply = std::fs::read(outside_data(file).unwrap()).unwrap();
        morning.far.set(feed, Answer::Exactly(serde_json::from_slice(&reply).unwrap()));
    };
    let weather = morning.load().unwrap().weather;
    play(&morning, Feed::Geocoding, "open-meteo/geocoding_empty.json");
    assert_eq!(find_place(&weather, "any").await.unwrap(), None);
    play(&morning, Feed::Geocoding, "open-meteo/geocoding_excerpt.json");
    assert!(find_place(&weather, "any").await.unwrap().unwrap().population.is_some());

    play(&morning, Feed::Forecast, "open-meteo/forecast_excerpt.json");
    play(&morning, Feed::AirQuality, "open-meteo/air_quality_excerpt.json");
    morning.at("2026-10-03 07:30");
    let mut said = morning.weather().await;
    play(&morning, Feed::Forecast, "open-meteo/forecast_nulls.json");
    for time in ["2026-10-17 07:30", "2026-10-18 07:30"] {
        morning.at(time);
        said += &morning.weather().await;
    }
    morning.config = morning.far.config_with(STATION, "team = 'Lotte Giants'");
    play(&morning, Feed::AirKorea, "airkorea/measurements.json");
    morning.at("2026-03-27 21:30");
    said += &morning.weather().await;
    play(&morning, Feed::Baseball, "kbo/naver_schedule_20250514.json");
    morning.at("2025-05-15 07:30");
    said += &morning.baseball().await;
    assert_snapshot!(said, @r"
    8° to 21°. Fine dust moderate (forecast). | 8~21°. 미세먼지 보통(예보).
    Up to 18°, clear. I couldn't get the fine dust level. | 최고 18°, 맑아요. 미세먼지는 못 가져왔어요.
    I couldn't get the weather or the fine dust level. | 날씨와 미세먼지는 못 가져왔어요.
    Fine dust bad. I couldn't get the weather. | 미세먼지 나쁨. 날씨는 못 가져왔어요.
    Lotte beat KIA 4–0 yesterday. | 어제 롯데가 KIA에 4:0으로 이겼어요.
    ");
}
