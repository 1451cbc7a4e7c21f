//! What a platform says of a token, asked without taking any of its messages.

use super::{discord, telegram};
use crate::chat::{Platform, Problem};
use crate::config::{Config, Secret};

#[derive(Debug, Clone)]
pub struct Bot {
    pub name: String,
    /// Where its owner goes to meet it: Telegram's chat, or Discord's invitation to a server.
    pub link: String,
}

/// For a platform that has tokens, at the address that the config gives it.
pub async fn identify(platform: Platform, token: &Secret, config: &Config) -> Result<Bot, Problem> {
    match platform {
        Platform::Discord => discord::identify(token.clone(), config.discord.api_url.clone()).await,
        _ => telegram::identify(token.clone(), config.telegram.api_url.clone()).await,
    }
}
