//! A run's request for permission, or its question, as buttons.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::undo::Step;
use super::{Action, Context, Door, World};
use crate::agents::claude::Question;
use crate::agents::questions::{self, Verdict};
use crate::agents::runs::{self, Run};
use crate::agents::{Kind, MAIN};
use crate::chat::{Address, Awaited, Button, Call, Outcome, QuestionId, Reply};
use crate::config::{Markdown, Wording, escape, shorten};
use crate::say;
use crate::store::outbox::{self, Letter};

#[derive(Serialize, Deserialize)]
pub struct Decide {
    pub question: QuestionId,
    verdict: Option<Verdict>,
    /// An answer in the owner's own words.
    #[serde(default)]
    text: String,
    /// What "always" allows, and in which folder.
    rule: Option<(PathBuf, String)>,
}

impl Decide {
    fn button(
        question: QuestionId,
        label: String,
        verdict: Verdict,
        rule: Option<(PathBuf, String)>,
    ) -> Button {
        Button::once(label, Self { question, verdict: Some(verdict), text: String::new(), rule }.call())
    }

    fn is_for(question: QuestionId) -> impl Fn(&Call) -> bool {
        move |call| call.action == Self::NAME && call.args["question"] == question.0
    }
}

impl Action for Decide {
    const NAME: &'static str = "decide";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button, Door::Cli];

    /// When the answer comes from a page, the chat's buttons are still there, and give way to it.
    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let is_for = Self::is_for(self.question);
        let mut waiting = waiting_questions(cx.db)?.into_iter();
        let asked = waiting.find(|letter| letter.reply.buttons.iter().any(|button| is_for(&button.call)));
        let outcome = self.answer(cx)?;
        if let (Some(asked), Outcome::Done(reply)) = (asked, &outcome) {
            outbox::retire(cx.db, &asked.address, is_for, &reply.text, cx.now)?;
        }
        Ok(outcome)
    }
}

impl Decide {
    fn answer(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let verdict = self.verdict.unwrap_or(Verdict::Words(self.text));
        if !questions::answer(cx.db, self.question, &verdict)? {
            return Ok(Outcome::done(say!(cx.wording, "question-closed")));
        }
        let time = cx.wording.time(cx.said_at.time());
        Ok(Outcome::done(match (verdict, self.rule) {
            (Verdict::Always, Some((folder, rule))) => {
                questions::always_allow(cx.db, &folder, &rule)?;
                let (reply, summary) = (
                    say!(cx.wording, "allowed-always", rule = &rule),
                    say!(cx.wording, "change-allowed", rule = &rule),
                );
                cx.undo.push(Step::StopAllowing(folder, rule));
                return Ok(Outcome::Done(cx.undoable(Reply::new(reply), &summary)?));
            }
            (Verdict::Once | Verdict::Always, _) => say!(cx.wording, "allowed-once", time = time),
            (Verdict::Deny | Verdict::Lapsed, _) => say!(cx.wording, "denied", time = time),
            (Verdict::Words(words), _) => say!(cx.wording, "answered", words = &*shorten(&words, 200)),
        }))
    }
}

/// The approvals and questions that runs are waiting on, as they were put to the owner.
pub fn waiting_questions(db: &Connection) -> Result<Vec<Letter>> {
    let mut waiting = Vec::new();
    for run in runs::open(db)? {
        for is_for in questions::unanswered(db, run.id)?.into_iter().map(Decide::is_for) {
            let asks = |letter: &Letter| {
                letter.reply.buttons.iter().any(|button| !button.spent && is_for(&button.call))
            };
            waiting.extend(outbox::of_family(db, run.event)?.into_iter().find(asks));
        }
    }
    Ok(waiting)
}

/// `shown` is the exact command, path or address.
pub fn ask_permission(
    world: &World,
    (run, question, until): (&Run, QuestionId, DateTime<Utc>),
    tool: &str,
    shown: &str,
    always: Option<(&Path, String)>,
) -> Reply {
    let words = &world.wording;
    let (who, until) = (asker(words, run), words.moment(until, world.clock.now()));
    let kind = match tool {
        "Bash" => "shell",
        "Write" | "Edit" | "NotebookEdit" => "write",
        "WebFetch" | "WebSearch" => "web",
        _ => "other",
    };
    let text =
        say!(words, "approval", who = who, kind = kind, tool = tool, shown = fenced(shown), until = until);
    let mut reply = Reply { author: Some(run.id), ..Reply::new(text) };
    reply
        .buttons
        .push(Decide::button(question, say!(words, "button-allow"), Verdict::Once, None).meaning("yes"));
    reply.buttons.extend(always.map(|(folder, rule)| {
        let label = match &run.errand.project {
            Some(_) => say!(words, "button-always-in", name = Markdown(run.errand.label.clone())),
            None => say!(words, "button-always"),
        };
        Decide::button(question, label, Verdict::Always, Some((folder.to_owned(), rule))).meaning("always")
    }));
    reply.with_button(Decide::button(question, say!(words, "button-deny"), Verdict::Deny, None).meaning("no"))
}

pub fn ask_question(
    world: &World,
    (run, question, until): (&Run, QuestionId, DateTime<Utc>),
    asked: &Question,
) -> Reply {
    let words = &world.wording;
    let mut text = escape(&asked.text);
    if run.errand.kind != Kind::Turn {
        text = say!(words, "question-from", who = asker(words, run), question = Markdown(text));
    }
    if asked.several {
        text = format!("{text}\n{}", say!(words, "question-several"));
    }
    let option = |option: &String| {
        Decide::button(question, shorten(option, 60).into_owned(), Verdict::Words(option.clone()), None)
    };
    let mut buttons: Vec<Button> = asked.options.iter().take(8).map(option).collect();
    buttons.push(
        Decide::button(question, say!(words, "button-pass"), Verdict::Deny, None).meaning("never_mind"),
    );
    let awaits = Awaited {
        call: Decide { question, verdict: None, text: String::new(), rule: None }.call(),
        until,
        only_as_reply: run.errand.kind != Kind::Turn,
    };
    Reply { buttons, awaits: Some(awaits), author: Some(run.id), ..Reply::new(text) }
}

/// Nobody answered, so the answer is no.
pub fn lapse_question(db: &Connection, world: &World, question: QuestionId, at: &Address) -> Result<()> {
    if questions::answer(db, question, &Verdict::Lapsed)? {
        let text = say!(world.wording, "question-lapsed");
        outbox::retire(db, at, Decide::is_for(question), &text, world.clock.now())?;
    }
    Ok(())
}

fn asker(words: &Wording, run: &Run) -> String {
    match &run.errand.label {
        label if run.errand.access.guest => say!(words, "agent-for-guest", name = Markdown(label.clone())),
        label if label == MAIN => say!(words, "the-main-agent"),
        label => label.clone(),
    }
}

/// A code block that nothing inside can close, with invisible characters spelled out.
pub(super) fn fenced(text: &str) -> Markdown {
    let is_hidden = |letter: char| {
        (letter.is_control() && !matches!(letter, '\n' | '\t'))
            || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
    };
    let visible: String = text
        .chars()
        .map(|letter| if is_hidden(letter) { letter.escape_unicode().to_string() } else { letter.into() })
        .collect();
    let longest = visible.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    Markdown(format!("{fence}\n{visible}\n{fence}"))
}
