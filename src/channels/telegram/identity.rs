//! Checks a token without polling, which would take messages from a running biseo.

use serde::Deserialize;
use teloxide::payloads::{GetMe, GetWebhookInfo};
use teloxide::types::User;
use url::Url;

use super::api::{Api, Failure};
use crate::channels::Bot;
use crate::chat::Problem;
use crate::config::Secret;

#[derive(Deserialize)]
struct Webhook {
    url: String,
}

pub async fn identify(token: Secret, api_url: Option<Url>) -> Result<Bot, Problem> {
    let api = Api::new(token, api_url).map_err(|error| Problem::Unreachable(error.to_string()))?;
    let problem = |failure: Failure| {
        if failure.is_wrong_token() { Problem::WrongToken } else { Problem::Unreachable(failure.to_string()) }
    };
    let me: User = api.call(&GetMe::new()).await.map_err(problem)?;
    let webhook: Webhook = api.call(&GetWebhookInfo::new()).await.map_err(problem)?;
    let name = me.username.unwrap_or_default();
    let bot = Bot { link: format!("https://t.me/{name}"), name: format!("@{name}") };
    if webhook.url.is_empty() { Ok(bot) } else { Err(Problem::Webhook) }
}
