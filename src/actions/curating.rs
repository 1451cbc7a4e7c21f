//! An agent's tools for reading a page of memory and keeping it true.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::memory::confirm;
use super::{Action, Context, Door, Recall, Remembered};
use crate::chat::{Outcome, Reply};
use crate::memory::{Memory, Page};
use crate::say;

/// Bytes. Entries are added at the end, so that is the part to keep.
const LONGEST_PAGE: usize = 7000;
const MOST_NAMES: usize = 80;

/// Read a memory page by path or name.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReadMemory {
    page: String,
}

impl Action for ReadMemory {
    const NAME: &'static str = "read_memory";
    const DOORS: &'static [Door] = &[Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if !cx.caller.grants.allows(Recall::NAME) {
            return Ok(cx.not_granted(Recall::NAME));
        }
        let Some((page, text)) = cx.world.memory.read(&self.page) else {
            let links = cx.world.memory.links().into_iter().map(|(link, _)| link);
            let undated = links.filter(|link| !link.ends_with(|last: char| last.is_ascii_digit()));
            let pages = undated.take(MOST_NAMES).collect::<Vec<_>>().join(", ");
            return Ok(Outcome::failed(say!(cx.wording, "page-unknown", pages = pages)));
        };
        let from = text.ceil_char_boundary(text.len().saturating_sub(LONGEST_PAGE));
        let data = json!({ "page": page, "earlier_bytes_left_out": from, "text": &text[from..] });
        Ok(Outcome::Done(Reply::default().with_data(data)))
    }
}

/// Keep `text` in place of the fact that `replaces` quotes, or in a `topic`'s working notes.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Curate {
    text: String,
    #[serde(default)]
    replaces: String,
    #[serde(default)]
    topic: String,
}

impl Action for Curate {
    const NAME: &'static str = "curate";
    const DOORS: &'static [Door] = &[Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        if self.replaces.is_empty() && !self.topic.is_empty() {
            let page = Page::Work(self.topic);
            let is_known = cx.knows(&page, &self.text)?;
            if !is_known {
                cx.write(page, &self.text);
            }
            return confirm(cx, &self.text, if is_known { &Remembered::Repeat } else { &Remembered::New });
        }
        cx.world.memory.refresh(cx.db)?;
        let mut quoted = Memory::entries_quoted(cx.db, &self.replaces)?;
        let (Some((on, old)), true) =
            (quoted.pop(), quoted.is_empty() && cx.caller.grants.allows(Recall::NAME))
        else {
            return Ok(Outcome::failed(say!(cx.wording, "curate-which")));
        };
        let remembered = cx.remember_on(on.clone(), &self.text, Some((on, old)))?;
        confirm(cx, &self.text, &remembered)
    }
}
