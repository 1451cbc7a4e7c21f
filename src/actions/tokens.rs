//! Making and revoking the gateway's tokens, and holding what a token starts to its one agent.

use std::collections::BTreeSet;

use anyhow::Result;
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Action, Context, Door, Spawn, scopes};
use crate::agents::runs;
use crate::chat::{EventId, Outcome, Reply, RunId, TokenId, Who};
use crate::say;
use crate::store::inbox;
use crate::store::tokens::{self, Token};

const LONGEST_LIFE: TimeDelta = TimeDelta::days(30);

#[derive(Default, Serialize, Deserialize)]
pub struct CreateToken {
    pub name: String,
    pub hash: String,
    pub scopes: BTreeSet<String>,
    /// Empty for none.
    pub agent: String,
    /// Such as `15m`, `12h` or `7d`.
    pub lasts: String,
}

impl Action for CreateToken {
    const NAME: &'static str = "create_token";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (words, name, known) = (cx.wording, self.name.trim(), scopes());
        let agent = Some(self.agent.trim()).filter(|agent| !agent.is_empty());
        let refusal = match (life(&self.lasts), agent) {
            _ if name.is_empty() || name.chars().count() > 64 => say!(words, "token-needs-name"),
            _ if tokens::live(cx.db, cx.now)?.iter().any(|token| token.name == name) => {
                say!(words, "token-exists", name = name)
            }
            _ if self.scopes.is_empty() || self.scopes.iter().any(|scope| !known.contains(&&**scope)) => {
                say!(words, "token-bad-scope", scopes = known.join(", "))
            }
            (None, _) => say!(words, "token-bad-life", days = LONGEST_LIFE.num_days()),
            (_, None) if self.scopes.contains(Spawn::NAME) => say!(words, "token-needs-agent"),
            (_, Some(agent)) if !cx.can_run_as(agent) => say!(words, "no-such-route", name = agent),
            (Some(life), _) => {
                let token = Token {
                    id: TokenId(0),
                    name: name.to_owned(),
                    scopes: self.scopes,
                    agent: agent.map(str::to_owned),
                    expires_at: cx.now + life,
                    used_at: None,
                };
                tokens::add(cx.db, &token, &self.hash)?;
                let until = words.moment(token.expires_at, cx.now);
                let reply = Reply::new(say!(words, "token-made", name = name, until = until));
                return Ok(Outcome::Done(reply.with_data(json!(token))));
            }
        };
        Ok(Outcome::failed(refusal))
    }
}

fn life(written: &str) -> Option<TimeDelta> {
    let units = [('m', 1), ('h', 60), ('d', 24 * 60)];
    let minutes =
        |(unit, minutes)| written.trim().strip_suffix(unit)?.parse::<i64>().ok()?.checked_mul(minutes);
    TimeDelta::try_minutes(units.into_iter().find_map(minutes)?)
        .filter(|life| *life > TimeDelta::zero() && *life <= LONGEST_LIFE)
}

#[derive(Serialize, Deserialize)]
pub struct ListTokens {}

impl Action for ListTokens {
    const NAME: &'static str = "tokens";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (words, live) = (cx.wording, tokens::live(cx.db, cx.now)?);
        let line = |token: &Token| {
            let scopes =
                token.scopes.iter().cloned().chain(token.agent.iter().map(|agent| format!("→ {agent}")));
            let (scopes, until) =
                (scopes.collect::<Vec<_>>().join(" "), words.moment(token.expires_at, cx.now));
            say!(words, "token-line", name = &token.name, scopes = scopes, until = until)
        };
        let mut lines: Vec<String> = live.iter().map(line).collect();
        lines.extend(live.is_empty().then(|| say!(words, "token-none")));
        Ok(Outcome::Done(Reply::new(lines.join("\n")).with_data(json!(live))))
    }
}

#[derive(Serialize, Deserialize)]
pub struct RevokeToken {
    pub name: String,
}

impl Action for RevokeToken {
    const NAME: &'static str = "revoke_token";
    const DOORS: &'static [Door] = &[Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        Ok(match tokens::revoke(cx.db, self.name.trim(), cx.now)? {
            true => Outcome::done(say!(cx.wording, "token-revoked", name = &self.name)),
            false => Outcome::failed(say!(cx.wording, "token-unknown", name = &self.name)),
        })
    }
}

impl Context<'_> {
    /// Refuses work that descends from a token, at any depth, unless it is for that token's agent and in a
    /// session that the same token began.
    pub(super) fn beyond_token(&self, agent: &str, continues: Option<RunId>) -> Result<Option<Outcome>> {
        let Some(id) = self.token_behind(self.event()?.id)? else { return Ok(None) };
        let own = tokens::get(self.db, id)?.and_then(|token| token.agent);
        let scope = match continues {
            _ if own.is_none_or(|own| own.to_lowercase() != agent.to_lowercase()) => format!("agent:{agent}"),
            Some(run) if self.token_behind(runs::get(self.db, run)?.event)? != Some(id) => {
                format!("run:{run}")
            }
            _ => return Ok(None),
        };
        Ok(Some(self.not_granted(&scope)))
    }

    fn token_behind(&self, event: EventId) -> Result<Option<TokenId>> {
        let Some(event) = inbox::get(self.db, event)? else { return Ok(None) };
        Ok(inbox::family(self.db, event.root)?.iter().find_map(|event| match event.caller.who {
            Who::Token(id) => Some(id),
            _ => None,
        }))
    }
}
