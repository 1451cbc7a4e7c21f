//! The nightly call that merges, supersedes, and catches what the rules missed. The model only points and quotes:
//! code checks each proposal against the files, so no word enters memory that the owner did not say.

use anyhow::Result;
use chrono::{Days, NaiveDate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::schema_of;
use super::{Action, Context, Door, Remembered, undo};
use crate::agents::{Kind, runs};
use crate::chat::{Outcome, RunId, Sequel};
use crate::config::{escape, shorten};
use crate::memory::{EntryId, Memory, Page, Passage, Write, facts};
use crate::store::{state, value};
use crate::{say, when};

const CURATOR: &str = "memory-curator";
const TIDIED: &str = "memory-tidied";
const MOST_NEW: u32 = 150;
const MOST_KNOWN: u32 = 200;
const LONGEST_ENTRY: usize = 600;

/// Where the last tidy stopped.
#[derive(Serialize, Deserialize)]
struct Mark {
    since: NaiveDate,
    seen: Vec<EntryId>,
}

#[derive(Serialize, Deserialize)]
pub struct Tidy {}

impl Action for Tidy {
    const NAME: &'static str = "tidy";
    const DOORS: &'static [Door] = &[Door::Biseo];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        cx.world.memory.refresh(cx.db)?;
        let yesterday = cx.today() - Days::new(1);
        let mark = state::get(cx.db, TIDIED)?.unwrap_or(Mark { since: yesterday, seen: Vec::new() });
        let mut new = Memory::entries(cx.db, "diary/", mark.since, MOST_NEW)?;
        new.extend(Memory::entries(cx.db, "wiki/", mark.since, MOST_NEW)?);
        let next =
            Mark { since: yesterday, seen: new.iter().filter_map(|(_, entry)| entry.id.clone()).collect() };
        new.retain(|(_, entry)| {
            entry.is_the_owners() && !entry.id.as_ref().is_some_and(|id| mark.seen.contains(id))
        });
        if new.is_empty() {
            return Ok(Outcome::Silent("there is nothing new to tidy"));
        }
        new.sort_by_key(|(_, entry)| entry.at());
        let mut all = Memory::entries(cx.db, "wiki/", NaiveDate::default(), MOST_KNOWN)?;
        all.retain(|known| !new.contains(known));
        let known = all.len();
        all.extend(new);
        let line = |((page, entry), number): (&(Page, Passage), usize)| {
            let text = when::single_spaced(&shorten(&entry.text, LONGEST_ENTRY));
            format!("{number}. [{} {}] {text}\n", page.link(), entry.at().format("%F %R"))
        };
        let lines: Vec<String> = all.iter().zip(1..).map(line).collect();
        let mut errand = cx.errand(Kind::Helper, CURATOR, &say!(cx.wording, "prompt-tidy"))?;
        (errand.schema, errand.unattended) = (Some(schema_of::<Proposals>()), true);
        errand.quoted =
            vec![("known".to_owned(), lines[..known].concat()), ("new".to_owned(), lines[known..].concat())];
        let numbered = all.into_iter().map(|(page, entry)| (page, entry.id)).collect();
        let then = Tidied { run: RunId(0), numbered, next }.call();
        Ok(match cx.wait_for(cx.blank_session(CURATOR)?, &errand, then)? {
            Outcome::Later(sequel) => Outcome::Later(Sequel { holds_chat: false, ..sequel }),
            other => other,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
struct Proposals {
    keep: Vec<Keep>,
    retire: Vec<Retire>,
}

#[derive(Deserialize, JsonSchema)]
struct Keep {
    from: usize,
    words: String,
    replaces: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Retire {
    old: usize,
    by: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Tidied {
    run: RunId,
    numbered: Vec<(Page, Option<EntryId>)>,
    next: Mark,
}

impl Tidied {
    /// The entry with this number, if it still stands.
    fn entry(&self, cx: &Context<'_>, number: usize) -> Result<Option<(Page, Passage)>> {
        let Some((page, id)) = number.checked_sub(1).and_then(|index| self.numbered.get(index)) else {
            return Ok(None);
        };
        Ok(cx.standing(page)?.into_iter().find(|entry| entry.id == *id).map(|entry| (page.clone(), entry)))
    }

    /// The same, if it is one that `newer` can replace. The diary is never changed.
    fn outdated(&self, cx: &Context<'_>, number: usize, newer: &Passage) -> Result<Option<(Page, Passage)>> {
        let fits = |(page, old): &(Page, Passage)| !matches!(page, Page::Diary(_)) && old.at() <= newer.at();
        Ok(self.entry(cx, number)?.filter(fits))
    }

    /// Both return the words that they acted on.
    fn keep(&self, cx: &mut Context<'_>, Keep { from, words, replaces }: Keep) -> Result<Option<String>> {
        let words = when::single_spaced(&words);
        let is_quoted =
            |entry: &Passage| entry.is_the_owners() && when::single_spaced(&entry.text).contains(&words);
        let Some((_, source)) =
            self.entry(cx, from)?.filter(|(_, entry)| words.contains(' ') && is_quoted(entry))
        else {
            return Ok(None);
        };
        let page = cx.page_about(&words);
        let slot = facts::slot(&page, &words);
        let overrules = |entry: &Passage| {
            entry.at() > source.at() && slot.is_some() && facts::slot(&page, &entry.text) == slot
        };
        let was_undone: Option<i64> =
            value(cx.db, "SELECT 1 FROM changes WHERE undone AND instr(summary, ?)", [escape(&words)])?;
        if was_undone.is_some() || cx.standing(&page)?.iter().any(overrules) {
            return Ok(None);
        }
        let outdated = self.outdated(cx, replaces.unwrap_or_default(), &source)?;
        cx.said_at = when::instant(source.at(), cx.wording.zone).with_timezone(&cx.wording.zone);
        cx.origin = source.origin.unwrap_or_default();
        Ok((cx.remember_on(page, &words, outdated)? != Remembered::Repeat).then_some(words))
    }

    fn retire(&self, cx: &mut Context<'_>, Retire { old, by }: Retire) -> Result<Option<String>> {
        let lasts =
            |(page, entry): &(Page, Passage)| entry.is_the_owners() && !matches!(page, Page::Diary(_));
        let Some((page, newer)) = self.entry(cx, by)?.filter(lasts).filter(|_| old != by) else {
            return Ok(None);
        };
        let (Some((on, old)), Some(id)) = (self.outdated(cx, old, &newer)?, &newer.id) else {
            return Ok(None);
        };
        Ok(cx.retire(on, &old, (&page, id), newer.at().date()).then_some(old.text))
    }
}

impl Action for Tidied {
    const NAME: &'static str = "tidied";
    const DOORS: &'static [Door] = &[Door::Sequel];

    fn run(mut self, cx: &mut Context<'_>) -> Result<Outcome> {
        let answer = runs::get(cx.db, self.run)?.result.and_then(|result| result.ok()?.structured);
        let Some(Proposals { keep, retire }) = answer.and_then(|answer| serde_json::from_value(answer).ok())
        else {
            return Ok(Outcome::Silent("the model gave no answer, so the next tidy takes these entries too"));
        };
        let mut touched = Vec::new();
        for proposal in keep {
            touched.extend(self.keep(cx, proposal)?);
        }
        for proposal in retire {
            touched.extend(self.retire(cx, proposal)?);
        }
        // What it has just kept is not news tomorrow.
        let kept = cx
            .writes
            .iter()
            .filter_map(|write| if let Write::Add(_, entry) = write { Some(entry.id.clone()) } else { None });
        self.next.seen.extend(kept);
        state::set(cx.db, TIDIED, &self.next)?;
        if let Some(first) = touched.first() {
            let summary =
                say!(cx.wording, "change-tidied", first = &*shorten(first, 60), more = touched.len() - 1);
            undo::record(cx.db, &summary, &std::mem::take(&mut cx.undo))?;
        }
        Ok(Outcome::Silent("tidying sends nothing"))
    }
}
