//! Keeps Telegram's command menu up to date, in the only spelling that it takes.

use std::collections::HashSet;

use serde::de::IgnoredAny;
use teloxide::payloads::SetMyCommands;
use teloxide::types::BotCommand;

use super::api::{Api, Failure};
use super::poll::BACKOFF;
use crate::chat::{Intake, MenuEntry};

const MOST_COMMANDS: usize = 100;
const LONGEST_DESCRIPTION: usize = 256;
const SHORTEST_DESCRIPTION: usize = 16;

/// Publishes the menu now, and again after each change.
pub async fn publish(api: Api, Intake { mut menu, clock, .. }: Intake) {
    let (mut backoff, mut longest) = (BACKOFF, LONGEST_DESCRIPTION);
    loop {
        let request = SetMyCommands::new(commands(&menu.borrow_and_update(), longest));
        let answer = api.call::<_, IgnoredAny>(&request).await;
        match answer.inspect_err(|failure| {
            tracing::warn!("Telegram's command menu was not updated; typed commands still work: {failure}");
        }) {
            Err(Failure::RateLimited(wait)) => clock.sleep(wait.max(backoff.failed())).await,
            Err(Failure::Unanswered(_) | Failure::Answered { code: 500.., .. }) => {
                clock.sleep(backoff.failed()).await;
            }
            // The menu as a whole has a size limit too, which is not published.
            Err(failure) if failure.says("too_much") && longest > SHORTEST_DESCRIPTION => longest /= 2,
            _ if menu.changed().await.is_err() => return,
            _ => (backoff, longest) = (BACKOFF, LONGEST_DESCRIPTION),
        }
    }
}

/// The name of the command that the menu lists as `spelled`.
pub fn typed_name(menu: &[MenuEntry], spelled: &str) -> Option<String> {
    listed(menu).find(|(name, _)| name == spelled).map(|(_, entry)| entry.name.clone())
}

fn commands(menu: &[MenuEntry], longest: usize) -> Vec<BotCommand> {
    let command = |(name, entry): (String, &MenuEntry)| {
        let description =
            Some(entry.description.trim()).filter(|text| !text.is_empty()).unwrap_or(&entry.name);
        BotCommand::new(name, description.chars().take(longest).collect::<String>())
    };
    listed(menu).map(command).take(MOST_COMMANDS).collect()
}

/// Telegram refuses the whole menu for one bad entry, so such entries are left out. They still work when typed.
/// A respelling never takes another command's own name.
fn listed(menu: &[MenuEntry]) -> impl Iterator<Item = (String, &MenuEntry)> {
    let mut taken = HashSet::new();
    menu.iter().filter_map(move |entry| {
        let name = entry.name.replace(['-', ':'], "_");
        let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        let valid = (1..=32).contains(&name.len()) && name.chars().all(allowed);
        let free = name == entry.name || menu.iter().all(|other| other.name != name);
        (valid && free && taken.insert(name.clone())).then_some((name, entry))
    })
}
