//! Adding, moving and cancelling calendar events.
//!
//! A change is two trips. The first sees the event as it is now, which decides whether the owner must be asked and
//! what undo goes back to. The second changes it, and is harmless to repeat.

use anyhow::Result;
use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::calendar::PATIENCE;
use super::meta::NeverMind;
use super::trip::Trip;
use super::undo::Step;
use super::{Action, Context, Door, World};
use crate::calendar::{self, Agenda, Backup, Change, Draft, Event, EventRef, Why, wording};
use crate::chat::{Outcome, Reply, Who};
use crate::config::{Markdown, shorten};
use crate::say;
use crate::store::inbox;
use crate::when::{self, Span};

const USUAL_LENGTH: TimeDelta = TimeDelta::hours(1);
const LONGEST_TITLE: usize = 500;
const MOST_NAMED: usize = 3;

/// Add a calendar event. Nobody is invited.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AddEvent {
    /// When: "2027-04-13 15:00-15:45", "Friday 3pm for 2 hours", or a day or days.
    text: String,
    title: Option<String>,
    location: Option<String>,
    /// Only if the owner named one. Otherwise their rules choose.
    calendar: Option<String>,
}

impl Action for AddEvent {
    const NAME: &'static str = "add_event";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (calendars, words) = (&cx.world.calendars, cx.wording);
        let named =
            |name: &str| calendars.writable().find(|it| it.name.to_lowercase() == name.trim().to_lowercase());
        let prefixed = self.text.split_once(':').and_then(|(name, text)| Some((named(name)?, text)));
        let (chosen, text) = prefixed.map_or((None, &*self.text), |(calendar, text)| (Some(calendar), text));
        let Some(any) = calendars.writable().next() else {
            return Ok(Outcome::failed(say!(
                words,
                if calendars.is_empty() { "calendar-none" } else { "calendar-all-feeds" }
            )));
        };
        if let Some(unknown) = self.calendar.as_deref().filter(|name| named(name).is_none()) {
            let known = calendars.writable().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
            return Ok(Outcome::failed(say!(words, "calendar-unknown", name = unknown, known = known)));
        }
        let read = when::span(text, cx.said_at, None, USUAL_LENGTH)
            .map(|(span, rest)| (span, self.title.unwrap_or(rest)));
        let Some((span, title)) =
            read.filter(|(span, title)| span.start < span.end && !title.trim().is_empty())
        else {
            return Ok(Outcome::failed(say!(words, "event-unread", text = &*shorten(text, 200))));
        };
        let chosen = chosen
            .or(self.calendar.as_deref().and_then(named))
            .or(calendars.choose(&title, span))
            .unwrap_or(any);
        // Each tool call is a new event, so an agent's second try is known by the message that it answers.
        let asked = cx.calling_run()?.map(|run| inbox::get(cx.db, run.event)).transpose()?.flatten();
        let key = format!(
            "{} {} {} {title}",
            asked.as_ref().unwrap_or(cx.event()?).first_key(),
            span.start,
            span.end
        );
        let draft = Draft {
            key,
            title: shorten(title.trim(), LONGEST_TITLE).into_owned(),
            span,
            location: self.location,
        };
        cx.reach_out(&Create { calendar: chosen.name.clone(), draft })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Create {
    calendar: String,
    draft: Draft,
}

impl Action for Create {
    const NAME: &'static str = "add_event_again";
    const DOORS: &'static [Door] = &[Door::Button];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        cx.reach_out(&self)
    }
}

impl Trip for Create {
    const NAME: &'static str = "create_event";
    type Found = (Result<Event, Why>, Agenda);

    async fn go(&self, world: &World) -> Self::Found {
        let around = around(world, self.draft.span).await;
        let is_twin = |event: &&Event| {
            (&event.calendar, &event.title, event.span())
                == (&self.calendar, &self.draft.title, self.draft.span)
        };
        let is_fresh = around.troubles.iter().all(|trouble| trouble.calendar != self.calendar);
        match around.events.iter().find(is_twin).filter(|_| is_fresh) {
            Some(twin) => (Ok(twin.clone()), around),
            None => (world.calendars.create(&self.calendar, &self.draft).await, around),
        }
    }

    fn finish(self, (created, around): Self::Found, cx: &mut Context<'_>) -> Result<Outcome> {
        let event = match created {
            Ok(event) if self.draft.became(&event) => event,
            Ok(twin) => return Ok(Outcome::done(describe(cx, "event-already", &twin))),
            Err(why) => return failed(cx, &self.calendar, &why, &self),
        };
        let text = describe(cx, "event-added", &event) + &clashes(cx, &event, &around);
        let summary = describe(cx, "change-event-added", &event);
        cx.undo
            .push(Step::Call(Alter { event, change: Change::Cancel, agreed: false, undoing: true }.call()));
        Ok(Outcome::Done(cx.undoable(Reply::new(text), &summary)?))
    }
}

/// Move one event, or one occurrence of a series. If that would notify other people, the owner is asked under your
/// reply, and nothing changes until they agree.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MoveEvent {
    /// From `agenda`.
    id: EventRef,
    /// "2027-04-13 14:30", "14:30-15:00" or "Friday". What is left out stays as it is.
    to: String,
}

impl Action for MoveEvent {
    const NAME: &'static str = "move_event";
    const DOORS: &'static [Door] = &[Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        alter(cx, &self.id, |event| {
            let (zone, length) = (cx.wording.zone, event.end - event.start);
            let (first, last) = event.span().dates(zone);
            let usual = if event.all_day { USUAL_LENGTH } else { length };
            let (span, _) = when::span(&self.to, cx.said_at, Some(first), usual)
                .ok_or_else(|| say!(cx.wording, "time-unread", text = &self.to))?;
            let (day, until) = span.dates(zone);
            Ok(Change::Move(match (span.all_day && day == until, event.all_day) {
                (false, _) => span,
                (true, true) => Span::days(day, day + (last - first) + TimeDelta::days(1), zone),
                (true, false) => {
                    let start = when::instant(day.and_time(event.start.with_timezone(&zone).time()), zone);
                    Span { start, end: start + length, all_day: false }
                }
            }))
        })
    }
}

/// Cancel one event, or one occurrence of a series. The owner may be asked first, as for `move_event`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CancelEvent {
    id: EventRef,
}

impl Action for CancelEvent {
    const NAME: &'static str = "cancel_event";
    const DOORS: &'static [Door] = &[Door::Tool];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        alter(cx, &self.id, |_| Ok(Change::Cancel))
    }
}

fn alter(
    cx: &Context<'_>,
    id: &EventRef,
    change: impl FnOnce(&Event) -> Result<Change, String>,
) -> Result<Outcome> {
    let Some(event) = calendar::known(cx.db, id)? else {
        return Ok(Outcome::failed(say!(cx.wording, "event-unknown")));
    };
    if cx.world.calendars.writable().all(|writable| writable.name != event.calendar) {
        return Ok(Outcome::failed(say!(cx.wording, "calendar-read-only", calendar = &event.calendar)));
    }
    match change(&event) {
        Ok(change) => cx.reach_out(&Check(Alter { event, change, agreed: false, undoing: false })),
        Err(why) => Ok(Outcome::failed(why)),
    }
}

/// A change to an event as it was last seen. No agent can call this, so only the owner's button sets `agreed`.
#[derive(Serialize, Deserialize)]
pub struct Alter {
    event: Event,
    change: Change,
    agreed: bool,
    undoing: bool,
}

impl Action for Alter {
    const NAME: &'static str = "alter_event";
    const DOORS: &'static [Door] = &[Door::Button, Door::Biseo];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        cx.reach_out(&Check(self))
    }
}

impl Alter {
    fn kind(&self) -> &'static str {
        match self.change {
            Change::Move(_) => "move",
            Change::Cancel => "cancel",
            Change::Restore(_) => "restore",
        }
    }

    fn after(&self) -> Event {
        match self.change {
            Change::Move(span) => self.event.clone().moved(span),
            Change::Cancel | Change::Restore(_) => self.event.clone(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Check(Alter);

impl Trip for Check {
    const NAME: &'static str = "check_event";
    type Found = (Result<Option<(Event, Backup)>, Why>, Agenda);

    async fn go(&self, world: &World) -> Self::Found {
        let around = async {
            if let Change::Move(span) = self.0.change { around(world, span).await } else { Agenda::default() }
        };
        tokio::join!(world.calendars.look_up(&self.0.event), around)
    }

    fn finish(self, (found, around): Self::Found, cx: &mut Context<'_>) -> Result<Outcome> {
        let Self(seen) = self;
        let (event, backup) = match (found, &seen.change) {
            (Err(why), _) => return failed(cx, &seen.event.calendar, &why, &seen),
            (Ok(Some((event, _))), change)
                if *change != Change::Cancel && event.span() == seen.after().span() =>
            {
                return Ok(Outcome::done(describe(cx, "event-already", &event)));
            }
            (Ok(Some(found)), _) => found,
            (Ok(None), Change::Restore(_)) => (seen.event.clone(), Backup::default()),
            (Ok(None), _) => return Ok(Outcome::failed(describe(cx, "event-gone", &seen.event))),
        };
        // A yes covers the event and the people that the question named.
        let agreed = seen.agreed && (event.span(), &event.others) == (seen.event.span(), &seen.event.others);
        let alter = Alter { event, agreed: true, ..seen };
        let clashes = clashes(cx, &alter.after(), &around);
        if agreed || alter.event.others.is_empty() {
            return cx.reach_out(&Apply { alter, backup, clashes });
        }
        let question = describe(cx, &format!("event-ask-{}", alter.kind()), &alter.after());
        let buttons = vec![
            cx.button(&format!("button-event-{}", alter.kind()), &alter).meaning("yes"),
            cx.button("button-event-leave", &NeverMind {}).meaning("no"),
        ];
        Ok(Outcome::Done(Reply { buttons, ..Reply::new(question + &clashes) }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Apply {
    alter: Alter,
    backup: Backup,
    clashes: String,
}

impl Trip for Apply {
    const NAME: &'static str = "change_event";
    type Found = Result<(), Why>;

    async fn go(&self, world: &World) -> Self::Found {
        world.calendars.change(&self.alter.event, &self.alter.change).await
    }

    fn finish(self, changed: Self::Found, cx: &mut Context<'_>) -> Result<Outcome> {
        let Self { alter, backup, clashes } = self;
        if let Err(why) = changed {
            return failed(cx, &alter.event.calendar, &why, &alter);
        }
        let reply =
            Reply::new(describe(cx, &format!("event-did-{}", alter.kind()), &alter.after()) + &clashes);
        if alter.undoing {
            return Ok(Outcome::Done(reply));
        }
        let change = match alter.change {
            Change::Move(_) => Change::Move(alter.event.span()),
            Change::Cancel => Change::Restore(backup),
            Change::Restore(_) => Change::Cancel,
        };
        cx.undo.push(Step::Call(Alter { event: alter.after(), change, agreed: false, undoing: true }.call()));
        Ok(Outcome::Done(cx.undoable(reply, &describe(cx, "change-event", &alter.event))?))
    }
}

/// The days that a span lies in.
async fn around(world: &World, span: Span) -> Agenda {
    let (first, last) = span.dates(world.wording.zone);
    world.calendars.agenda(first, last + TimeDelta::days(1), PATIENCE / 3).await
}

/// Lines to add to a reply, if the event overlaps others or if that could not be checked.
fn clashes(cx: &Context<'_>, event: &Event, around: &Agenda) -> String {
    let others = around.events.iter().filter(|other| other.id != event.id && other.occupies(event.span()));
    let lines = others.take(MOST_NAMED).map(|other| {
        let (title, hours) =
            (wording::title(cx.wording, other), wording::hours(cx.wording, other.span(), cx.now));
        say!(cx.wording, "event-clash", title = title, hours = hours)
    });
    let unread =
        around.troubles.iter().map(|it| say!(cx.wording, "event-clash-unknown", calendar = &it.calendar));
    lines.chain(unread).filter(|_| !event.all_day).map(|line| format!("\n{line}")).collect()
}

fn describe(cx: &Context<'_>, message: &str, event: &Event) -> String {
    let names =
        event.others.iter().take(MOST_NAMED).map(|name| shorten(name, 60)).collect::<Vec<_>>().join(", ");
    let people =
        say!(cx.wording, "event-people", names = names, more = event.others.len().saturating_sub(MOST_NAMED));
    let (title, when) = (wording::title(cx.wording, event), wording::span(cx.wording, event.span(), cx.now));
    say!(
        cx.wording,
        message,
        title = title,
        when = when,
        calendar = &event.calendar,
        people = Markdown(people)
    )
}

/// The change may have arrived even so, which is why a second try must be harmless.
fn failed(cx: &Context<'_>, calendar: &str, why: &Why, again: &impl Action) -> Result<Outcome> {
    let reply =
        Reply::new(say!(cx.wording, "event-failed", calendar = calendar, why = why.explain(cx.wording)));
    Ok(Outcome::Failed(match cx.caller.who {
        Who::Run(_) => reply,
        _ => reply.with_button(cx.button("button-retry", again).meaning("retry")),
    }))
}
