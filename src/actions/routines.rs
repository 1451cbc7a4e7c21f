//! The brief, the wrap-up and the weekly review, on request or on schedule. Each first gathers what is outside.

use anyhow::Result;
use chrono::{DateTime, Days, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::braindump::Sort;
use super::memory::LONGEST_ECHO;
use super::meta::NeverMind;
use super::sync::{Seen, Sync};
use super::tasks::checklist;
use super::{Action, Context, Converse, Door, jobs, nudges, timetable};
use crate::agents::{Kind, runs};
use crate::chat::{Awaited, Button, File, Outcome, Reply, RunId, Who};
use crate::config::{Section, escape, shorten};
use crate::memory::{Entry, EntryId, Origin, Page, Write};
use crate::routines::{self, Desk, Outside, Sheet, chart};
use crate::store::outbox::{self, Placement};
use crate::{say, store, when};

/// The owner's day at a glance.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Brief {
    #[schemars(skip)]
    outside: Option<Outside>,
}

impl Action for Brief {
    const NAME: &'static str = "brief";
    const DOORS: &'static [Door] =
        &[Door::Message, Door::Biseo, Door::Tool, Door::Cli, Door::Http, Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (today, sections) = (cx.date(), timetable::sections(cx)?);
        let Some(outside) = &self.outside else { return cx.gather(today..today + Days::new(1), true, &self) };
        let mut sheet = routines::brief(fresh_desk(cx)?, today, outside, &sections)?;
        if sections.contains(&Section::Jobs) {
            sheet.lines.extend(jobs::brief_sections(cx)?);
        }
        if let Who::Run(_) = cx.caller.who {
            return Ok(Outcome::done(sheet.lines.join("\n")));
        }
        sheet.lines.extend(cx.standing_trouble()?);
        Seen::save(cx, outside)?;
        let is_unsure = !outside.agenda.troubles.is_empty();
        sheet.lines.extend(is_unsure.then(|| say!(cx.wording, "brief-will-look-again")));
        let mut reply = checklist(cx, sheet);
        if is_unsure {
            reply.buttons.truncate(2);
            reply
                .buttons
                .push(Button::repeatable(say!(cx.wording, "button-check-again"), Sync::default().call()));
        }
        if sections.contains(&Section::Comment) && cx.world.brain.is_some() {
            let mut errand = cx.errand(Kind::Helper, "brief", &say!(cx.wording, "prompt-comment"))?;
            (errand.quoted, errand.unattended) = (vec![("the brief".to_owned(), reply.text.clone())], true);
            let comment = Comment { run: RunId(0) }.call();
            cx.start(cx.blank_session("brief")?, &errand, None, comment.clone(), comment)?;
        }
        Ok(Outcome::Done(reply))
    }
}

/// A model's line joins a brief that has gone out without waiting for it.
#[derive(Serialize, Deserialize)]
pub struct Comment {
    run: RunId,
}

impl Action for Comment {
    const NAME: &'static str = "comment";
    const DOORS: &'static [Door] = &[Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (event, said) = (cx.event()?, runs::get(cx.db, self.run)?.result.and_then(Result::ok));
        if let Some((said, brief)) =
            said.filter(|said| !said.text.is_empty()).zip(outbox::last_of(cx.db, event.root)?)
        {
            let line = Reply::new(format!("💬 {}", escape(&shorten(&said.text, 200))));
            outbox::add(
                cx.db,
                Some(event.id),
                &brief.address,
                &line,
                Placement::Amending(brief.shown_in()),
                cx.now,
            )?;
        }
        Ok(Outcome::Silent("a comment is only ever added to its brief"))
    }
}

#[derive(Serialize, Deserialize)]
pub struct WrapUp {
    due: Option<DateTime<Utc>>,
    outside: Option<Outside>,
}

impl Action for WrapUp {
    const NAME: &'static str = "wrap_up";
    const DOORS: &'static [Door] = &[Door::Message, Door::Biseo, Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let day = day_of(cx, self.due);
        let Some(outside) = &self.outside else {
            return cx.gather(day + Days::new(1)..day + Days::new(2), false, &self);
        };
        let sheet = routines::wrap_up(fresh_desk(cx)?, day, outside)?;
        record(cx, &Page::Daily(day), &sheet);
        let (call, until) =
            (Reflect { day, text: String::new() }.call(), when::end_of_day(day, cx.wording.zone));
        let buttons = vec![cx.button("button-skip", &NeverMind {})];
        Ok(Outcome::Done(Reply {
            awaits: Some(Awaited { call, until, only_as_reply: false }),
            buttons,
            ..checklist(cx, sheet)
        }))
    }
}

/// The answer to the wrap-up's question. An agent then sees to whatever else it asks for.
#[derive(Serialize, Deserialize)]
pub struct Reflect {
    day: NaiveDate,
    text: String,
}

impl Action for Reflect {
    const NAME: &'static str = "reflect";
    const DOORS: &'static [Door] = &[Door::Message];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let has_agent = cx.world.brain.is_some();
        if has_agent && self.text.ends_with('?') && !self.text.contains(['.', '\n']) {
            return Converse::new(cx, self.text).run(cx);
        }
        let kept = cx.write(Page::Daily(self.day), &self.text).text;
        let (day, text) = (cx.wording.date(self.day, cx.now), shorten(&kept, LONGEST_ECHO));
        let mut reply = Reply::new(say!(cx.wording, "reflected", day = day, text = &*text));
        reply.buttons.extend((!has_agent).then(|| Sort::offer(cx, &self.text)));
        let reply = cx.undoable(reply, &say!(cx.wording, "change-reflected", text = &*text))?;
        if !has_agent {
            return Ok(Outcome::Done(reply));
        }
        outbox::add(cx.db, Some(cx.event()?.id), &cx.caller.address, &reply, Placement::Alone, cx.now)?;
        Converse::new(cx, self.text).run(cx)
    }
}

#[derive(Serialize, Deserialize)]
pub struct WeeklyReview {
    due: Option<DateTime<Utc>>,
    outside: Option<Outside>,
}

impl Action for WeeklyReview {
    const NAME: &'static str = "weekly_review";
    const DOORS: &'static [Door] = &[Door::Message, Door::Biseo, Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let last = day_of(cx, self.due);
        let Some(outside) = &self.outside else {
            return cx.gather(last - Days::new(13)..last + Days::new(8), false, &self);
        };
        let routines::Review { mut sheet, days, stalest } =
            routines::weekly_review(fresh_desk(cx)?, last, outside)?;
        // Filed under the ISO week that holds most of its seven days.
        record(cx, &Page::Weekly(last - Days::new(3)), &sheet);
        let mut reply = stalest.map(|task| nudges::offer_to_drop(cx, &task)).unwrap_or_default();
        if !days.is_empty() {
            let (folder, name) =
                (cx.world.home.attachments().join(store::random_name()), "week.png".to_owned());
            let path = folder.join(&name);
            std::fs::create_dir_all(folder)?;
            std::fs::write(&path, chart::week(&days, cx.wording))?;
            sheet.lines.push(chart::legend(&days, cx.wording));
            reply.files.push(File { name, path });
        }
        sheet.lines.extend(Some(std::mem::take(&mut reply.text)).filter(|question| !question.is_empty()));
        Ok(Outcome::Done(Reply { text: sheet.lines.join("\n"), ..reply }))
    }
}

fn fresh_desk<'a>(cx: &Context<'a>) -> Result<Desk<'a>> {
    cx.world.memory.refresh(cx.db)?;
    Ok(cx.desk())
}

/// A run that is late is still about the day on which it was due.
fn day_of(cx: &Context<'_>, due: Option<DateTime<Utc>>) -> NaiveDate {
    due.map_or(cx.today(), |due| when::owner_day(due.with_timezone(&cx.wording.zone)))
}

/// A line's id comes from its page, so asking again adds only what is new.
fn record(cx: &mut Context<'_>, page: &Page, sheet: &Sheet) {
    for line in &sheet.record {
        let entry = Entry { id: EntryId::of(&page.path(), line), origin: Origin::Biseo, ..cx.entry(line) };
        cx.writes.push(Write::Add(page.clone(), entry));
    }
}
