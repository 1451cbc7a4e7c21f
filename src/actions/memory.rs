//! Keeping things, and finding them again.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::braindump::Sort;
use super::{Action, Context, Door, Remembered};
use crate::chat::{Outcome, Reply, Who};
use crate::config::{escape, shorten};
use crate::memory::{Memory, Origin, Page};
use crate::{say, when};

/// How much of the owner's words a confirmation repeats.
pub(super) const LONGEST_ECHO: usize = 600;
const USUAL_LIMIT: u32 = 5;

/// Keep a lasting fact, preference or decision, as one sentence that stands on its own.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Remember {
    pub text: String,
}

impl Action for Remember {
    const NAME: &'static str = "remember";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool, Door::Http];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let remembered = cx.remember(&self.text)?;
        confirm(cx, &self.text, &remembered)
    }
}

pub(super) fn confirm(cx: &mut Context<'_>, fact: &str, remembered: &Remembered) -> Result<Outcome> {
    let text = &*shorten(fact, LONGEST_ECHO);
    let reply = Reply::new(match remembered {
        Remembered::Repeat => return Ok(Outcome::done(say!(cx.wording, "remembered-already", text = text))),
        Remembered::New => say!(cx.wording, "remembered", text = text),
        Remembered::Superseded(old) => {
            say!(cx.wording, "remembered-instead", text = text, old = &*shorten(old, LONGEST_ECHO))
        }
    });
    Ok(Outcome::Done(cx.undoable(reply, &cx.unremembered(fact, remembered))?))
}

/// Add an entry to today's diary.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Diary {
    pub text: String,
}

impl Action for Diary {
    const NAME: &'static str = "diary";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button, Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        cx.write(Page::Diary(cx.today()), &self.text);
        let text = shorten(&self.text, LONGEST_ECHO);
        let message = if cx.origin == Origin::Forwarded { "diary-forwarded" } else { "diary-kept" };
        let mut reply = Reply::new(say!(cx.wording, message, text = &*text));
        // An agent that wrote it has already chosen not to sort it.
        if !matches!(cx.caller.who, Who::Run(_)) {
            reply.buttons.push(Sort::offer(cx, &self.text));
        }
        Ok(Outcome::Done(cx.undoable(reply, &say!(cx.wording, "change-diary", text = &*text))?))
    }
}

/// Search the owner's memory and diary by keywords. A period such as "last week" narrows it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Recall {
    pub text: String,
    pub limit: Option<u32>,
    /// The index has just caught up, so a batch of queries need not look at the files for each.
    #[serde(default)]
    #[schemars(skip)]
    pub as_indexed: bool,
}

impl Action for Recall {
    const NAME: &'static str = "recall";
    const DOORS: &'static [Door] = &[Door::Message, Door::Cli, Door::Tool, Door::Http];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let caught_up = self.as_indexed || cx.world.memory.refresh(cx.db)?;
        let limit = self.limit.unwrap_or(USUAL_LIMIT);
        let mut found = match when::period(&self.text, cx.said_at) {
            Some(period) => Memory::search(cx.db, &period.rest, Some(period.from..=period.to), limit)?,
            None => Vec::new(),
        };
        // "In March" may be what the note says, not when it was made.
        if found.is_empty() {
            found = Memory::search(cx.db, &self.text, None, limit)?;
        }
        let lines = found.iter().enumerate().map(|(index, found)| {
            let date =
                found.date.map(|date| format!("{} · ", cx.wording.date(date, cx.now).0)).unwrap_or_default();
            let page = escape(found.path.trim_end_matches(".md"));
            let marks = [(found.outdated, "recall-outdated"), (found.forwarded, "recall-forwarded")];
            let marks = marks
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, mark)| format!("**{}** ", say!(cx.wording, mark)));
            format!("{}. {}{} *({date}{page})*", index + 1, marks.collect::<String>(), escape(&found.snippet))
        });
        let mut text = match found.len() {
            0 => say!(cx.wording, "recall-nothing", text = &*shorten(&self.text, LONGEST_ECHO)),
            _ => lines.collect::<Vec<_>>().join("\n"),
        };
        if !caught_up {
            text = format!("{text}\n\n{}", say!(cx.wording, "recall-behind"));
        }
        Ok(Outcome::Done(Reply::new(text).with_data(serde_json::to_value(found)?)))
    }
}
