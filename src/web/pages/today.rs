//! The day at a glance: what waits for the owner, what is running, and what is due.

use anyhow::Result;
use chrono::Days;
use maud::{Html, html};

use super::{messages, work};
use crate::actions::{self, ChangeTasks};
use crate::agents::runs;
use crate::chat::EventId;
use crate::store::inbox;
use crate::tasks::{self, Change};
use crate::web::view::{View, dollars, markdown, text};
use crate::{calendar, when};

const MOST_TASKS: usize = 30;

pub fn page(view: &mut View<'_, '_>) -> Result<Html> {
    let (db, zone, today) = (view.cx.db, view.cx.wording.zone, view.cx.today());
    let day = when::end_of_day(today - Days::new(1), zone)..when::end_of_day(today, zone);
    let mut due = tasks::open(db, zone)?;
    due.retain(|task| task.due_date(zone).is_some_and(|date| date <= view.cx.said_at.date_naive()));
    let (waiting, running) = (actions::waiting_questions(db)?, runs::open(db)?);
    let date = view.cx.said_at.date_naive();
    let agenda = calendar::cached(db, &view.cx.world.calendars, date, date + Days::new(1));
    let tiles = [
        ("/approvals", "web-approvals", waiting.len().to_string()),
        ("/work", "web-work", running.len().to_string()),
        ("#due", "web-done-today", tasks::done_between(db, &day)?.len().to_string()),
        ("/cost", "web-spent-today", dollars(runs::spent_since(db, day.start)?.0)),
    ];
    Ok(html! {
        div #tiles .tiles data-live {
            @for (link, label, figure) in tiles { a href=(link) { strong { (figure) } (text!(view, label)) } }
        }
        div #waiting data-live { @for letter in &waiting { (work::question(view, letter)) } }
        div #columns .columns data-live {
            div {
                @if !agenda.events.is_empty() {
                    h2 { (text!(view, "web-calendar")) }
                    ul.rows { @for event in &agenda.events {
                        li { div.row {
                            p { (event.title) }
                            @if !event.all_day { span.badge { (view.moment(event.start)) } }
                        } }
                    } }
                }
                section #due {
                    h2 { (text!(view, "web-due")) }
                    @if due.is_empty() { (view.empty("web-nothing-due")) }
                    ul.rows {
                        @for task in due.iter().take(MOST_TASKS) {
                            li { div.row {
                                (markdown(&view.cx.desk().listed(task).0))
                                (view.button("button-done", &ChangeTasks::one(task.id, Change::Done)))
                            } }
                        }
                    }
                    @if due.len() > MOST_TASKS { p.meta { (text!(view, "web-more", count = due.len() - MOST_TASKS)) } }
                }
                section { h2 { (text!(view, "web-work")) } (work::tree(view, running)?) }
            }
            section {
                h2 { (text!(view, "web-messages")) }
                (messages::rows(view, &inbox::roots(db, EventId(i64::MAX), 6)?)?)
            }
        }
    })
}
