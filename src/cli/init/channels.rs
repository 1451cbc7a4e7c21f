//! Tokens, pairing, and the first brief.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::Setup;
use crate::actions::{self, Action, Brief, Status};
use crate::app::Role;
use crate::channels::markup::printed;
use crate::channels::{self, Bot};
use crate::chat::Platform;
use crate::cli::link::{self, Link, Order, in_words, soon};
use crate::cli::output::{print, tell};
use crate::config::Secret;
use crate::pipeline::{CODE_LASTS, Request};
use crate::say;

/// The part of `/status` that shows how pairing is going.
#[derive(Deserialize)]
struct State {
    channels: Vec<ChannelState>,
    unsent: u32,
}

#[derive(Deserialize)]
struct ChannelState {
    platform: Platform,
    paired: bool,
    problem: Option<String>,
}

impl Setup {
    pub(super) async fn add_channels(
        &mut self,
        telegram: Option<String>,
        discord: Option<String>,
    ) -> Result<()> {
        let mut any_given = false;
        for (platform, given) in [(Platform::Telegram, telegram), (Platform::Discord, discord)] {
            let saved = self.config.tokens().find(|(on, _)| *on == platform).map(|(_, token)| token.clone());
            match (given.filter(|token| !token.trim().is_empty()), saved) {
                (Some(token), _) => {
                    self.add_token(platform, token.trim()).await?;
                    any_given = true;
                }
                (None, Some(token)) => match self.identify(platform, &token).await {
                    Ok(bot) => self.introduce(platform, &bot)?,
                    Err(error) => print(format!("✗ {error:#}"))?,
                },
                (None, None) => {}
            }
        }
        let questions = self.questions;
        if any_given || questions.are_skipped() {
            return Ok(());
        }
        if !self.config.has_channel() {
            tell(say!(self.words, "init-token-how"))?;
        }
        let question =
            say!(self.words, if self.config.has_channel() { "init-token-another" } else { "init-token" });
        let take = async |token: &str| {
            // Only Telegram's has a colon, after the bot's number.
            self.add_token(if token.contains(':') { Platform::Telegram } else { Platform::Discord }, token)
                .await
        };
        questions.until_taken(None, || questions.secret(&question), take).await
    }

    async fn add_token(&mut self, platform: Platform, token: &str) -> Result<()> {
        let bot = self.identify(platform, &token.to_owned().into()).await?;
        self.save(self.with(&format!("{}.token", platform.to_string().to_lowercase()), token)?)?;
        self.introduce(platform, &bot)
    }

    async fn identify(&self, platform: Platform, token: &Secret) -> Result<Bot> {
        let identity = channels::identify(platform, token, &self.config).await;
        identity.map_err(|problem| {
            anyhow!(printed(&actions::explain_refusal(&self.words, platform, &problem, chrono::Utc::now())))
        })
    }

    fn introduce(&self, platform: Platform, bot: &Bot) -> Result<()> {
        let message = if platform == Platform::Discord { "init-discord" } else { "init-telegram" };
        Ok(tell(say!(self.words, message, bot = &bot.name, link = &bot.link))?)
    }

    pub(super) async fn pair(&self) -> Result<()> {
        self.while_serving(async |link| {
            while let Some(platform) =
                state(link).await?.channels.iter().find(|it| !it.paired).map(|it| it.platform)
            {
                let (data, minutes) = (link.data(Request::Pair).await?, CODE_LASTS.num_minutes());
                let code = data["code"].as_str().unwrap_or_default();
                tell(say!(
                    self.words,
                    "init-pair",
                    platform = platform.to_string(),
                    code = code,
                    minutes = minutes
                ))?;
                self.await_owner(link).await?;
                // The welcome should arrive now, and not when biseo next runs.
                soon(async || Ok((state(link).await?.unsent == 0).then_some(()))).await?;
            }
            Ok(())
        })
        .await
    }

    /// A code works on any channel, so this waits for a new owner on any.
    async fn await_owner(&self, link: &Link) -> Result<()> {
        let (began, mut before) = (Instant::now(), state(link).await?);
        while began.elapsed() < CODE_LASTS.to_std()? {
            tokio::time::sleep(Duration::from_millis(200)).await;
            let now = state(link).await?;
            for (channel, earlier) in now.channels.iter().zip(&before.channels) {
                if channel.paired && !earlier.paired {
                    return Ok(tell(say!(
                        self.words,
                        "init-paired",
                        platform = channel.platform.to_string()
                    ))?);
                }
                channel
                    .problem
                    .iter()
                    .filter(|_| channel.problem != earlier.problem)
                    .try_for_each(|it| print(format!("! {it}")))?;
            }
            before = now;
        }
        bail!(printed(&say!(self.words, "init-pair-expired")))
    }

    pub(super) async fn send_first_brief(&self) -> Result<()> {
        let brief = Brief::default().call();
        if !self.config.has_channel() {
            let (Ok(brief) | Err(brief)) =
                Link::open(&self.home, &self.config).await?.request(Request::Do(brief)).await?;
            return Ok(print(format!("{}\n", in_words(&brief)))?);
        }
        self.while_serving(async |link| {
            let sent = link.request(Request::Announce(brief)).await?;
            Ok(print(sent.map_or_else(
                |why| format!("! {}", in_words(&why)),
                |sent| format!("✓ {}", in_words(&sent)),
            ))?)
        })
        .await
    }

    /// Through the running service once it has these settings, or else by serving for as long as the work takes.
    async fn while_serving(&self, work: impl AsyncFnOnce(&Link) -> Result<()>) -> Result<()> {
        if Link::running(&self.home).await.is_some() {
            let current = soon(async || {
                let Some(link) = Link::running(&self.home).await else { return Ok(None) };
                Ok(link.data(Order::IsCurrent).await.is_ok_and(|is_so| is_so == true).then_some(link))
            });
            let Some(link) = current.await? else { bail!(printed(&say!(self.words, "init-not-reloaded"))) };
            return work(&link).await;
        }
        let (app, stop) =
            (link::take_home(&self.home, &self.config, Role::Service).await?, CancellationToken::new());
        let working = async {
            let _ends_the_serving = stop.drop_guard_ref();
            stop.run_until_cancelled(work(&Link::beside(&app))).await
        };
        let (served, worked) = tokio::join!(app.serve(stop.clone()), working);
        served?;
        worked.unwrap_or(Ok(()))
    }
}

async fn state(link: &Link) -> Result<State> {
    Ok(serde_json::from_value(link.data(Request::Look(Status {}.call())).await?)?)
}
