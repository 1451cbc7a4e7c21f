//! The brief's lines on the weather and on yesterday's baseball.

use chrono::{DateTime, Timelike, Utc};

use crate::config::{Markdown, Wording};
use crate::feeds::{Game, Outlook, Part, Sky, Weather};
use crate::say;

/// Markdown for the weather with the dust, and for baseball. None where there is nothing to say.
pub fn outlook_lines(
    words: &Wording,
    outlook: &Outlook,
    now: DateTime<Utc>,
) -> (Option<String>, Option<String>) {
    let local = now.with_timezone(&words.zone);
    let hour = (local.date_naive() == outlook.day).then(|| local.hour());
    let weather = outlook.weather.value().and_then(|weather| forecast(words, weather, hour));
    let dust = outlook.dust.value().map(|dust| {
        say!(words, "dust", grade = format!("{:?}", dust.grade), basis = format!("{:?}", dust.basis))
    });
    let failure = match (&outlook.unknown_place, &outlook.weather, &outlook.dust) {
        (Some(place), ..) => Some(say!(words, "weather-no-place", place = place)),
        (_, Part::Failed, Part::Failed) => Some(say!(words, "weather-and-dust-failed")),
        (_, Part::Failed, _) => Some(say!(words, "weather-failed")),
        (_, _, Part::Failed) => Some(say!(words, "dust-failed")),
        _ => None,
    };
    let ages = (age(words, &outlook.weather, now), age(words, &outlook.dust, now));
    // Two copies of one age share one note.
    let weather_age = ages.0.filter(|age| Some(age) != ages.1.as_ref() && weather.is_some());
    let weather = sentences([weather, weather_age, dust, ages.1, failure]);

    let baseball = match &outlook.games {
        Part::Failed => Some(say!(words, "baseball-failed")),
        games => games
            .value()
            .and_then(|games| results(words, games))
            .and_then(|line| sentences([Some(line), age(words, games, now)])),
    };
    (weather, baseball)
}

fn sentences(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
}

fn age<T>(words: &Wording, part: &Part<T>, now: DateTime<Utc>) -> Option<String> {
    let Part::Cached(_, at) = part else { return None };
    Some(say!(words, "feed-age", hours = (now - *at).num_hours().max(0)))
}

/// `hour` is the present one, if the forecast is today's.
fn forecast(words: &Wording, weather: &Weather, hour: Option<u32>) -> Option<String> {
    let range = match (weather.low, weather.high) {
        (Some(low), Some(high)) => Some(say!(words, "weather-range", low = low, high = high)),
        (Some(low), None) => Some(say!(words, "weather-low", low = low)),
        (None, Some(high)) => Some(say!(words, "weather-high", high = high)),
        (None, None) => None,
    };
    let parts: Vec<String> = range.into_iter().chain(sky(words, weather, hour)).collect();
    (!parts.is_empty()).then(|| format!("{}.", parts.join(", ")))
}

/// Rain that fell in the night is no reason for an umbrella, so only the hours ahead count.
fn sky(words: &Wording, weather: &Weather, hour: Option<u32>) -> Option<String> {
    let ahead = || weather.hours.iter().copied().filter(|(at, _)| *at >= hour.unwrap_or(6));
    let name = |sky: Sky| Markdown(say!(words, "sky", sky = format!("{sky:?}")));
    let timed = |message, sky, at: u32| {
        say!(
            words,
            message,
            sky = name(sky),
            hour = Markdown(say!(
                words,
                "weather-hour",
                at = at,
                hour12 = (at + 11) % 12 + 1,
                half = if at < 12 { "am" } else { "pm" }
            ))
        )
    };
    Some(match ahead().find(|(_, sky)| sky.is_wet()) {
        Some((at, sky)) if Some(at) != hour => timed("weather-from", sky, at),
        Some((_, sky)) => {
            let last_wet = ahead().rfind(|(_, sky)| sky.is_wet())?.0;
            let dry = ahead().find(|(at, _)| *at > last_wet);
            dry.map_or_else(|| name(sky).0, |(at, _)| timed("weather-until", sky, at))
        }
        None => {
            let by_day = || ahead().filter(|(at, _)| *at <= hour.unwrap_or(0).max(18)).map(|(_, sky)| sky);
            let commonest = by_day().max_by_key(|sky| by_day().filter(|other| other == sky).count());
            name(commonest.or(weather.sky)?).0
        }
    })
}

fn results(words: &Wording, games: &[Game]) -> Option<String> {
    let team = |code: &String| Markdown(say!(words, "baseball-team", code = code));
    let tell = |message, game: &Game| {
        let score = game.score.map_or_else(String::new, |(ours, theirs)| {
            // The last digit decides a Korean particle.
            let message = format!("{message}-score");
            format!(" {}", say!(words, &message, ours = ours, theirs = theirs, last = theirs % 10))
        });
        let (outcome, opponent) = (format!("{:?}", game.outcome), team(&game.opponent));
        let subject = Markdown(say!(words, "baseball-subject", team = team(&game.team), code = &game.team));
        say!(
            words,
            message,
            team = team(&game.team),
            subject = subject,
            opponent = opponent,
            outcome = outcome,
            score = Markdown(score)
        )
    };
    match games {
        [] => None,
        [game] => Some(tell("baseball-game", game)),
        [first, ..] => {
            let results: Vec<String> = games.iter().map(|game| tell("baseball-leg", game)).collect();
            let (results, opponent) = (Markdown(results.join(", ")), team(&first.opponent));
            Some(say!(
                words,
                "baseball-double",
                team = team(&first.team),
                opponent = opponent,
                results = results
            ))
        }
    }
}
