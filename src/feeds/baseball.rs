//! A KBO team's games, from the schedule behind Naver Sports, which is not an official API.

use anyhow::{Context, Result};
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::web::Web;
use crate::config::BaseballConfig;

const SCHEDULE: &str = "https://api-gw.sports.naver.com/schedule/games";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Game {
    /// Team codes.
    pub team: String,
    pub opponent: String,
    pub outcome: Outcome,
    /// The team's runs, then the opponent's. Only a finished game has them.
    pub score: Option<(u64, u64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Won,
    Lost,
    Drew,
    Cancelled,
    Suspended,
    Unknown,
}

/// The games of the day before `day`, in the order played.
pub(super) async fn before(web: &Web, config: &BaseballConfig, day: NaiveDate) -> Result<Vec<Game>> {
    let team = config.team.as_ref().context("no team is set")?.code();
    let date = day.pred_opt().unwrap_or(day).to_string();
    let query = [
        ("fields", "basic,schedule,baseball"),
        ("upperCategoryId", "kbaseball"),
        ("categoryId", "kbo"),
        ("fromDate", &date),
        ("toDate", &date),
        ("size", "50"),
    ];
    let query = query.map(|(name, value)| (name, value.to_owned()));
    let reply: Value = web.get(&config.api_url, SCHEDULE, &query).await?;
    // An answer of another shape must not pass for a day without games.
    let listed = reply["result"]["games"].as_array().context("the answer lists no games")?;
    let mut games: Vec<&Value> =
        listed.iter().filter(|game| game["gameDate"].as_str().is_none_or(|played| played == date)).collect();
    games.sort_by_key(|game| (game["gameDateTime"].as_str(), game["gameId"].as_str()));
    Ok(games.into_iter().filter_map(|game| read(game, team)).collect())
}

fn read(game: &Value, team: &str) -> Option<Game> {
    let of = |side: &str, field: &str| &game[format!("{side}Team{field}")];
    let (us, them) =
        [("home", "away"), ("away", "home")].into_iter().find(|(us, _)| of(us, "Code") == team)?;
    let score = of(us, "Score").as_u64().zip(of(them, "Score").as_u64());
    let winner = game["winner"].as_str().unwrap_or_default().to_lowercase();
    // A cancelled game also reads as a 0-0 draw, so the flags come first.
    let (outcome, score) = match score {
        _ if game["cancel"] == true => (Outcome::Cancelled, None),
        _ if game["suspended"] == true => (Outcome::Suspended, None),
        _ if game["statusCode"] != "RESULT" => (Outcome::Unknown, None),
        Some((ours, theirs)) if ours > theirs => (Outcome::Won, score),
        Some((ours, theirs)) if ours < theirs => (Outcome::Lost, score),
        Some(_) => (Outcome::Drew, score),
        None if winner == us => (Outcome::Won, None),
        None if winner == them => (Outcome::Lost, None),
        None => (Outcome::Unknown, None),
    };
    let opponent = of(them, "Code").as_str().unwrap_or_default().to_owned();
    Some(Game { team: team.to_owned(), opponent, outcome, score })
}
