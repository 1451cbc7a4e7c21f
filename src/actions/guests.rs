//! All that a sender who is not an owner can do: talk to the one agent whose channel this is, stop it, and start
//! afresh. A guest's message comes straight here, past the commands, the hooks and the routes.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::conversation::session_at;
use super::{Action, Context, Door, commands};
use crate::agents::{Halt, Kind, runs, sessions};
use crate::chat::{Address, Caller, ChatId, Grants, Outcome, ReplyId, RunId, UserId, Who};
use crate::routing::{self, Typed};
use crate::say;

#[derive(Serialize, Deserialize)]
pub struct Visit {
    pub text: String,
}

impl Visit {
    pub fn caller(guest: UserId, address: Address) -> Caller {
        Caller {
            grants: Grants::Only([Self::NAME.to_owned()].into()),
            ..Caller::new(Who::Guest(guest), address)
        }
    }
}

impl Action for Visit {
    const NAME: &'static str = "visit";
    const DOORS: &'static [Door] = &[Door::Message];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let here = &cx.caller.address;
        let Who::Guest(guest) = &cx.caller.who else { return Ok(Outcome::Silent("it was not from a guest")) };
        let Some(agent) = cx.world.host_of(here, guest) else {
            return Ok(Outcome::Silent("the channel no longer admits its sender"));
        };
        // Each guest has a session of their own, under an address that no chat has.
        let topic = format!("{}/guest/{guest}", here.topic.as_ref().map_or("", ChatId::as_str));
        let seat = Address { topic: Some(ChatId::new(topic)), ..here.clone() };
        let session = session_at(cx, &agent, &seat)?;
        let message = match routing::command(&self.text, commands()) {
            Some(Typed::Known(command, _)) if command.name == "clear" => {
                sessions::start(cx.db, &agent, Some(&seat), ReplyId(0), cx.now).map(|_| "guest-cleared")?
            }
            Some(Typed::Known(command, _)) if command.name == "stop" => {
                let own: Vec<_> =
                    runs::open(cx.db)?.into_iter().filter(|run| run.session == session.id).collect();
                own.iter().try_for_each(|run| runs::stop(cx.db, run.id, true).map(drop))?;
                if own.is_empty() { "stop-nothing" } else { "stopped" }
            }
            Some(_) => "guest-commands",
            None if self.text.is_empty() && cx.files().is_empty() => "unsupported",
            None => {
                let text =
                    if self.text.is_empty() { say!(cx.wording, "prompt-files-only") } else { self.text };
                let mut errand = cx.errand(Kind::Turn, &agent, &text)?;
                errand.files = cx.files();
                return cx.wait_for(session.id, &errand, Visited { run: RunId(0) }.call());
            }
        };
        Ok(Outcome::done(say!(cx.wording, message)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Visited {
    run: RunId,
}

impl Action for Visited {
    const NAME: &'static str = "visited";
    const DOORS: &'static [Door] = &[Door::Sequel];

    /// Why a turn failed is the owner's business.
    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let run = runs::get(cx.db, self.run)?;
        Ok(match &run.result {
            Some(Ok(said)) if !said.text.is_empty() => Outcome::Done(cx.reply_from(&run, &said.text)?),
            Some(Err(Halt::Stopped)) => Outcome::Silent("it was stopped"),
            _ => Outcome::failed(say!(cx.wording, "guest-failed")),
        })
    }
}
