//! Checks a token without logging in to the gateway, and makes the bot's invitation.

use serde::Deserialize;
use serenity::all::{ApplicationId, Permissions};
use url::Url;

use super::rest::{Failure, Rest};
use crate::channels::Bot;
use crate::chat::Problem;
use crate::config::Secret;

/// All that biseo does in a server channel, and no more.
const NEEDED: Permissions = Permissions::VIEW_CHANNEL
    .union(Permissions::SEND_MESSAGES)
    .union(Permissions::SEND_MESSAGES_IN_THREADS)
    .union(Permissions::READ_MESSAGE_HISTORY)
    .union(Permissions::ATTACH_FILES)
    .union(Permissions::ADD_REACTIONS);

#[derive(Deserialize)]
struct Application {
    id: ApplicationId,
    name: String,
}

pub async fn identify(token: Secret, api_url: Option<Url>) -> Result<Bot, Problem> {
    let rest = Rest::new(token, api_url).map_err(|error| Problem::Unreachable(error.to_string()))?;
    let Application { id, name } = rest.get("applications/@me").await.map_err(|failure| match failure {
        Failure::WrongToken => Problem::WrongToken,
        _ => Problem::Unreachable(failure.to_string()),
    })?;
    let query = format!("client_id={id}&scope=bot+applications.commands&permissions={}", NEEDED.bits());
    Ok(Bot { name, link: format!("https://discord.com/oauth2/authorize?{query}") })
}
