//! How a fact enters memory: on the right page, once, and in place of the one that it makes untrue.

use anyhow::Result;
use chrono::NaiveDate;

use super::Context;
use super::memory::LONGEST_ECHO;
use super::undo::Step;
use crate::config::shorten;
use crate::memory::{EntryId, Origin, Page, Passage, Replaced, Write, facts};
use crate::say;
use crate::sorting::{self, Kind};
use crate::store::effects;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remembered {
    New,
    /// It was there already. Nothing has changed, so there is nothing to undo.
    Repeat,
    /// These older words are now history.
    Superseded(String),
}

impl Context<'_> {
    /// Keeps a lasting fact, and lists it in the index. [`Context::undoable`] then makes it a change to take back.
    pub fn remember(&mut self, text: &str) -> Result<Remembered> {
        self.remember_on(self.page_about(text), text, None)
    }

    /// What Undo says once it has taken a fact back, as Markdown.
    pub fn unremembered(&self, text: &str, remembered: &Remembered) -> String {
        let text = shorten(text, LONGEST_ECHO);
        match remembered {
            Remembered::Superseded(old) => {
                say!(self.wording, "change-superseded", text = &*text, old = &*shorten(old, LONGEST_ECHO))
            }
            _ => say!(self.wording, "change-remembered", text = &*text),
        }
    }

    pub(super) fn page_about(&self, text: &str) -> Page {
        let first = sorting::sort(text, self.said_at).into_iter().next();
        let named = first.filter(|item| item.kind == Kind::Person).and_then(|item| item.person);
        let memory = &self.world.memory;
        named.or_else(|| memory.person_opening(text)).map_or(Page::Facts, |name| memory.person(&name))
    }

    /// `outdated` is an entry that it replaces, besides any that the rules find.
    pub(super) fn remember_on(
        &mut self,
        page: Page,
        text: &str,
        outdated: Option<(Page, Passage)>,
    ) -> Result<Remembered> {
        // The index gets the words too, and not by way of an entry.
        let text = &self.without_secrets(text);
        let slot = facts::slot(&page, text);
        let standing = self.standing_like(&page, slot.is_none().then_some(text))?;
        let known = standing.iter().find(|old| facts::is_repeat(&old.text, text));
        let id = match known {
            Some(known) => known.id.clone().unwrap_or_else(|| self.entry(text).id),
            None => self.write(page.clone(), text).id,
        };
        // Someone else's words overrule nothing, and are not put before every turn.
        if self.origin == Origin::Forwarded {
            return Ok(known.map_or(Remembered::New, |_| Remembered::Repeat));
        }
        if known.is_none() && !matches!(page, Page::Work(_)) {
            self.undo.push(Step::RemoveEntry(Page::Index, id.clone()));
            self.writes.push(Write::List(page.clone(), id.clone(), text.to_owned()));
        }
        let slot = slot.filter(|_| known.is_none());
        let by_rule = standing.iter().filter(|old| slot.is_some() && facts::slot(&page, &old.text) == slot);
        let mut remembered = known.map_or(Remembered::New, |_| Remembered::Repeat);
        for (on, old) in by_rule.map(|old| (page.clone(), old.clone())).chain(outdated) {
            if self.retire(on, &old, (&page, &id), self.said_at.date_naive()) {
                remembered = Remembered::Superseded(old.text);
            }
        }
        Ok(remembered)
    }

    /// Makes an entry history, and takes it out of the index. False for what the owner wrote by hand, which stays.
    pub(super) fn retire(&mut self, page: Page, old: &Passage, by: (&Page, &EntryId), on: NaiveDate) -> bool {
        let Some(id) = old.id.clone().filter(|id| id != by.1) else { return false };
        if matches!(page, Page::Facts | Page::Person(_)) {
            self.undo.push(Step::Rewrite(Write::List(page.clone(), id.clone(), old.text.clone())));
        }
        self.undo.push(Step::Rewrite(Write::Strike(page.clone(), id.clone(), None)));
        let replaced = Replaced { on: Some(on), by: Some((by.0.link(), by.1.clone())) };
        self.writes.extend([Write::Remove(Page::Index, id.clone()), Write::Strike(page, id, Some(replaced))]);
        true
    }

    /// What a page holds as true, once the writes that are on their way have landed.
    pub(super) fn standing(&self, page: &Page) -> Result<Vec<Passage>> {
        self.standing_like(page, None)
    }

    /// The same; or, given a fact that is not there, perhaps nothing.
    fn standing_like(&self, page: &Page, fact: Option<&str>) -> Result<Vec<Passage>> {
        let owed = effects::pending::<Write>(self.db)?;
        let writes = owed.iter().map(|effect| &effect.work).chain(&self.writes);
        let mut passages = self.world.memory.passages_after(page, writes, fact);
        let counts =
            |old: &Passage| old.origin != Some(Origin::Forwarded) || self.origin == Origin::Forwarded;
        passages.retain(|old| old.replaced.is_none() && counts(old));
        Ok(passages)
    }

    pub(super) fn knows(&self, page: &Page, text: &str) -> Result<bool> {
        Ok(self.standing_like(page, Some(text))?.iter().any(|old| facts::is_repeat(&old.text, text)))
    }
}
