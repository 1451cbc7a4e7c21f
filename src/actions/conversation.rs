//! Talking with the chat's agent, stopping it, and starting afresh.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::company::agent_here;
use super::{Action, Context, Door, retryable};
use crate::agents::runs::{self, Exchange, Run};
use crate::agents::sessions::{self, Handed, Session};
use crate::agents::{Errand, Halt, Kind};
use crate::chat::{Address, Button, Call, Event, EventId, Outcome, Platform, Reply, ReplyId, RunId};
use crate::config::shorten;
use crate::memory::{Entry, Origin, Page, Write, secrets};
use crate::say;
use crate::store::inbox::{self, Ending};
use crate::store::outbox;

#[derive(Serialize, Deserialize)]
pub struct Converse {
    pub text: String,
    /// What the message was a reply to.
    pub replying_to: Option<String>,
    #[serde(default)]
    pub files: Vec<PathBuf>,
}

impl Converse {
    /// With the files that came with the event in hand.
    pub(super) fn new(cx: &Context<'_>, text: String) -> Self {
        Self { text, replying_to: None, files: cx.files() }
    }
}

impl Action for Converse {
    const NAME: &'static str = "converse";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        take_turn(cx, &agent_here(cx)?, self)
    }
}

pub(super) fn take_turn(
    cx: &Context<'_>,
    agent: &str,
    Converse { text, replying_to, files }: Converse,
) -> Result<Outcome> {
    let session = session_at(cx, agent, &cx.caller.address)?;
    for earlier in runs::open(cx.db)?.iter().filter(|run| run.session == session.id) {
        runs::wake_from_yield(cx.db, earlier.id)?;
    }
    let mut errand = cx.errand(Kind::Turn, agent, &text)?;
    let Handed { history, model, folders } = session.handed.unwrap_or_default();
    (errand.files, errand.fork_of, errand.model, errand.folders) = (files, history, model, folders);
    errand
        .quoted
        .extend(replying_to.map(|text| ("the message that the owner is replying to".to_owned(), text)));
    if cx.origin == Origin::Forwarded {
        let forward = std::mem::replace(&mut errand.prompt, say!(cx.wording, "prompt-forwarded"));
        errand.quoted.push(("someone else, forwarded by the owner".to_owned(), forward));
    } else if errand.prompt.is_empty() {
        errand.prompt = say!(cx.wording, "prompt-files-only");
    }
    cx.wait_for(session.id, &errand, Answered { run: RunId(0) }.call())
}

/// Whether its prompt is biseo's stand-in, for a forward or a file that came alone.
pub(super) fn has_no_words(cx: &Context<'_>, errand: &Errand) -> bool {
    ["prompt-forwarded", "prompt-files-only"]
        .iter()
        .any(|stand_in| errand.prompt == say!(cx.wording, stand_in))
}

pub(super) fn chat_session(cx: &Context<'_>) -> Result<Session> {
    session_at(cx, &agent_here(cx)?, &cx.caller.address)
}

pub(super) fn session_at(cx: &Context<'_>, agent: &str, at: &Address) -> Result<Session> {
    match sessions::current(cx.db, agent, at)? {
        Some(session) => Ok(session),
        None => sessions::start(cx.db, agent, Some(at), ReplyId(0), cx.now),
    }
}

/// A turn has ended. Its text is delivered from here, and never left to the model.
#[derive(Serialize, Deserialize)]
pub struct Answered {
    run: RunId,
}

impl Action for Answered {
    const NAME: &'static str = "answered";
    const DOORS: &'static [Door] = &[Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let run = runs::get(cx.db, self.run)?;
        let why = match &run.result {
            Some(Err(Halt::Stopped)) => return Ok(Outcome::Silent("the owner stopped it")),
            Some(Ok(said)) => {
                let mut reply = cx.reply_from(&run, &said.text)?;
                if !reply.text.is_empty() || !reply.files.is_empty() {
                    if run.errand.agent != agent_here(cx)? && cx.caller.address.platform != Platform::Cli {
                        let text = crate::config::Markdown(reply.text);
                        reply.text = say!(cx.wording, "run-done", name = &run.errand.label, text = text);
                    }
                    if said.began_afresh {
                        reply.text = format!("{}\n\n{}", reply.text, say!(cx.wording, "began-afresh"));
                    }
                    return Ok(Outcome::Done(reply));
                }
                say!(cx.wording, "halt-empty")
            }
            Some(Err(halt)) => cx.explain(halt),
            None => cx.explain(&Halt::Interrupted),
        };
        Ok(retryable(cx.wording, cx.event()?, why))
    }
}

/// Stops one run with all that it led to, or else whatever this chat is waiting for.
#[derive(Serialize, Deserialize)]
pub struct Stop {
    pub run: Option<RunId>,
}

impl Stop {
    pub fn button(cx: &Context<'_>, run: RunId) -> Button {
        cx.button("button-stop", &Self { run: Some(run) })
    }

    /// Whether this would stop a run that has ended.
    pub(super) fn is_moot(cx: &Context<'_>, call: &Call) -> bool {
        let run = call.args["run"].as_i64().filter(|_| call.action == Self::NAME);
        run.is_some_and(|run| runs::get(cx.db, RunId(run)).is_ok_and(|run| run.ended_at.is_some()))
    }
}

impl Action for Stop {
    const NAME: &'static str = "stop";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button, Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if let Some(run) = self.run {
            return stop_background(cx, run);
        }
        let (mut stopped, mut background, mut unread) = (false, Vec::new(), Vec::new());
        let me = cx.event()?.id;
        for inbox::Open { event, waiting, begun } in inbox::open(cx.db, EventId(0))? {
            if event.caller.address != cx.caller.address || event.id >= me {
                continue;
            }
            match event
                .sequel
                .as_ref()
                .filter(|_| waiting)
                .and_then(|sequel| sequel.run)
                .map(|run| runs::get(cx.db, run))
                .transpose()?
            {
                Some(run) if run.event != event.id => {}
                Some(run) if run.errand.kind.is_background() => background.push(run),
                Some(run) => stopped |= !runs::stop(cx.db, run.id, false)?.is_empty(),
                None if event.needs_listening() => unread.push(event),
                // Nothing but the owner's hooks leaves a message begun, with no sequel, for long.
                None if begun && event.message().is_some() && event.sequel.is_none() => unread.push(event),
                None => {}
            }
        }
        background.retain(|run| !run.stopping);
        match &background[..] {
            _ if !unread.is_empty() => set_aside(cx, &unread),
            _ if stopped => Ok(Outcome::done(say!(cx.wording, "stopped"))),
            [] => Ok(Outcome::done(say!(cx.wording, "stop-nothing"))),
            [only] => stop_background(cx, only.id),
            several => {
                let button = |(choice, run): (u16, &Run)| {
                    Button::in_choice(choice, run.errand.label.clone(), Self { run: Some(run.id) }.call())
                };
                let buttons = (1..10).zip(several).map(button).collect();
                Ok(Outcome::Done(Reply { buttons, ..Reply::new(say!(cx.wording, "stop-which")) }))
            }
        }
    }
}

fn stop_background(cx: &Context<'_>, run: RunId) -> Result<Outcome> {
    Ok(Outcome::done(match runs::stop(cx.db, run, true)?.first() {
        Some(run) => say!(cx.wording, "stopped-run", name = &run.errand.label),
        None => say!(cx.wording, "stop-ended-already"),
    }))
}

/// Each message is kept, with its audio, and gets a button that takes it up again.
fn set_aside(cx: &Context<'_>, unread: &[Event]) -> Result<Outcome> {
    let stopped =
        if unread.iter().all(Event::needs_listening) { "stopped-listening" } else { "stopped-hook" };
    let mut reply = Reply::new(say!(cx.wording, stopped, count = unread.len()));
    for (choice, message) in (1..).zip(unread) {
        inbox::end(cx.db, message.id, Ending::Silent("the owner stopped it"), cx.now)?;
        let retry = super::meta::Retry { event: message.id }.call();
        reply.buttons.push(Button::in_choice(choice, say!(cx.wording, "button-retry"), retry));
    }
    Ok(Outcome::Done(reply))
}

#[derive(Serialize, Deserialize)]
pub struct Clear {
    /// The turn that began a new topic. It is carried over, and not run again.
    pub keeping: Option<RunId>,
}

impl Action for Clear {
    const NAME: &'static str = "clear";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (old, kept) = (chat_session(cx)?, self.keeping.map(|run| runs::get(cx.db, run)).transpose()?);
        if kept.as_ref().is_some_and(|run| run.session != old.id) {
            return Ok(Outcome::failed(say!(cx.wording, "button-gone")));
        }
        let new =
            sessions::start(cx.db, &old.agent, Some(&cx.caller.address), outbox::newest(cx.db)?, cx.now)?;
        kept.iter().try_for_each(|run| runs::carry_over(cx.db, run, new.id))?;
        let mut lines = vec![say!(cx.wording, if kept.is_some() { "cleared-keeping" } else { "cleared" })];
        lines.extend(
            save_working_note(cx, &old)?.map(|page| say!(cx.wording, "note-saved", page = page.link())),
        );
        Ok(Outcome::done(lines.join("\n")))
    }
}

/// The last few things asked and answered, on a page named for the first of them.
fn save_working_note(cx: &mut Context<'_>, session: &Session) -> Result<Option<Page>> {
    const EXCHANGES: u32 = 6;
    let exchanges = runs::exchanges(cx.db, session.id, EXCHANGES)?;
    let said = exchanges.iter().flat_map(|it| [&it.asked, &it.answered]);
    let found: Vec<String> = said.flat_map(|text| secrets::find(text)).collect();
    // Masked before it is cut, since half a secret would not be recognised.
    let brief = |text: &str, most| {
        let masked = secrets::mask(text, &found);
        shorten(&masked.split_whitespace().collect::<Vec<_>>().join(" "), most).into_owned()
    };
    let Some(page) = exchanges.first().map(|first| Page::Work(brief(&first.asked, 40))) else {
        return Ok(None);
    };
    for Exchange { asked, answered } in &exchanges {
        let entry = cx.entry(&format!("{}\n→ {}", brief(asked, 160), brief(answered, 300)));
        cx.writes.push(Write::Add(page.clone(), Entry { origin: Origin::Biseo, ..entry }));
    }
    Ok(Some(page))
}
