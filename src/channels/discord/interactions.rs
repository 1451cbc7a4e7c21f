//! Slash commands and button presses, which Discord gives up on unless they are acknowledged within 3 seconds.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use reqwest::Method;
use serde::de::IgnoredAny;
use serenity::all::{
    CreateAllowedMentions, CreateInteractionResponse, CreateInteractionResponseMessage, Interaction,
    InteractionResponseFlags, UserId,
};
use serenity::constants::MESSAGE_CODE_LIMIT;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout_at};

use super::listener::Listener;
use super::{arrivals, clip};
use crate::chat::{Admission, Arrival, Said};

/// How long, in real time, an interaction waits for the messages ahead of it before it overtakes them.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Asked {
    arrival: Arrival,
    /// Holds the interaction's token.
    callback: String,
    overtake_at: Instant,
    turn: oneshot::Receiver<oneshot::Sender<()>>,
}

/// An interaction's place among the messages.
pub struct Turn(oneshot::Sender<oneshot::Sender<()>>);

impl Turn {
    /// Returns once the interaction has been offered, or at once if it has gone ahead.
    pub async fn give(self) {
        let (baton, dropped) = oneshot::channel();
        if self.0.send(baton).is_ok() {
            let _ = dropped.await;
        }
    }
}

impl Asked {
    pub fn new(interaction: &Interaction, bot: UserId) -> Option<(Self, Turn)> {
        let arrival = arrivals::from_interaction(interaction, bot)?;
        let callback = format!("interactions/{}/{}/callback", interaction.id(), interaction.token());
        let (give, turn) = oneshot::channel();
        Some((Self { arrival, callback, overtake_at: Instant::now() + PATIENCE, turn }, Turn(give)))
    }
}

/// Offers one after another, and acknowledges side by side. A stranger gets no answer at all.
pub async fn answer(listener: &Listener<'_>, mut asked: mpsc::UnboundedReceiver<Asked>) {
    let offer = |asked: Asked| async move {
        let _baton = timeout_at(asked.overtake_at, asked.turn).await;
        let response = response(&asked.arrival.said);
        let stored = listener.offer(vec![asked.arrival]).await == [Admission::Stored];
        stored.then_some((asked.callback, response))
    };
    let acknowledge = |(callback, response): (String, CreateInteractionResponse)| async move {
        if let Err(failure) = listener.rest.call::<IgnoredAny>(Method::POST, &callback, Some(&response)).await
        {
            tracing::warn!("a Discord command or press was stored but not acknowledged: {failure}");
        }
    };
    let asked = stream::poll_fn(|context| asked.poll_recv(context));
    asked.filter_map(offer).for_each_concurrent(None, acknowledge).await;
}

/// The result follows as an ordinary message, since it may take longer than an interaction lasts.
fn response(said: &Said) -> CreateInteractionResponse {
    let Said::Message(command) = said else { return CreateInteractionResponse::Acknowledge };
    let quiet = InteractionResponseFlags::SUPPRESS_EMBEDS | InteractionResponseFlags::SUPPRESS_NOTIFICATIONS;
    let echo = CreateInteractionResponseMessage::new()
        .content(clip(&command.text, MESSAGE_CODE_LIMIT))
        .allowed_mentions(CreateAllowedMentions::new())
        .flags(quiet);
    CreateInteractionResponse::Message(echo)
}
