//! Publishes the menu as slash commands, when it has changed: Discord caps how often that may be done.

use std::collections::HashSet;

use reqwest::Method;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use serenity::all::{
    ApplicationId, CommandOptionType, CreateCommand, CreateCommandOption, InstallationContext,
    InteractionContext,
};
use tokio::sync::watch;

use super::clip;
use super::listener::{Listener, RETRY};
use super::rest::Failure;
use crate::chat::MenuEntry;
use crate::store::state;

const MOST_COMMANDS: usize = 100;
const LONGEST_NAME: usize = 32;
const LONGEST_DESCRIPTION: usize = 100;

/// Waits for the first login, which names the application, and then follows the menu.
pub async fn publish(listener: &Listener<'_>, mut application: watch::Receiver<Option<ApplicationId>>) {
    let Ok(Some(application)) = application.wait_for(Option::is_some).await.map(|id| *id) else { return };
    let name = move || format!("discord.menu.{application}");
    let path = format!("applications/{application}/commands");
    let mut published = listener.store.with(move |db| state::get::<Value>(db, &name())).await.unwrap_or(None);
    let (mut menu, mut backoff) = (listener.intake.menu.clone(), RETRY);
    loop {
        let commands = commands(&menu.borrow_and_update());
        if published.as_ref() != Some(&commands) {
            let answer = listener.rest.call::<IgnoredAny>(Method::PUT, &path, Some(&commands)).await;
            // After a failure, there is no telling which set Discord has.
            published = answer.is_ok().then(|| commands.clone());
            if let Err(failure) = answer {
                tracing::warn!(
                    "Discord did not take the slash commands, which still work when typed: {failure}"
                );
                let wait = match failure {
                    Failure::RateLimited(wait) => Some(wait),
                    Failure::Transient(_) => Some(backoff.failed()),
                    Failure::Refused { .. } | Failure::WrongToken => None,
                };
                if let Some(wait) = wait {
                    listener.intake.clock.sleep(wait).await;
                    continue;
                }
            } else if let Err(error) =
                listener.store.write(move |db| state::set(db, &name(), &commands)).await
            {
                tracing::warn!("can't note that the slash commands are published: {error:#}");
            }
        }
        backoff.reset();
        if menu.changed().await.is_err() {
            return;
        }
    }
}

/// One bad entry would make Discord refuse the whole set, so it is left out. The limits on each part keep a
/// command far below the 8000 characters that it may have in all.
fn commands(menu: &[MenuEntry]) -> Value {
    let mut names = HashSet::new();
    let fit = menu.iter().filter(|entry| is_valid(&entry.name) && names.insert(&entry.name));
    json!(fit.take(MOST_COMMANDS).map(command).collect::<Vec<_>>())
}

fn is_valid(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.chars().count())
        && name
            .chars()
            .all(|letter| (letter.is_alphanumeric() && !letter.is_uppercase()) || "-_'".contains(letter))
}

fn command(entry: &MenuEntry) -> CreateCommand {
    let describe =
        |text: &str| clip(if text.trim().is_empty() { &entry.name } else { text }, LONGEST_DESCRIPTION);
    let option = |purpose| CreateCommandOption::new(CommandOptionType::String, "text", describe(purpose));
    CreateCommand::new(&entry.name)
        .description(describe(&entry.description))
        .set_options(entry.argument.as_deref().map(option).into_iter().collect())
        .integration_types(vec![InstallationContext::Guild])
        .contexts(vec![InteractionContext::Guild, InteractionContext::BotDm])
}
