//! Scheduled prompts and routines, each with its last few runs.

use anyhow::Result;
use chrono::{DateTime, Utc};
use maud::{Html, html};

use super::messages;
use crate::actions::{Action, JobOrder, ManageJob, RunJob, RunRoutine};
use crate::schedule::{Cron, prompts};
use crate::store::inbox;
use crate::web::view::{View, text};

const MOST_RUNS: u32 = 5;

pub fn page(view: &mut View<'_, '_>) -> Result<Html> {
    let (jobs, routines) =
        (prompts::all(view.cx.db)?, &crate::actions::routine_jobs(view.cx.db, view.cx.world)?);
    let next = |cron: &Cron| cron.next_after(view.cx.now, view.cx.wording.zone);
    Ok(html! {
        div #jobs data-live {
            @if jobs.is_empty() { (view.empty("job-none")) }
            div.cards { @for job in &jobs {
                @let order = |label, order| view.button(label, &ManageJob { name: job.name.clone(), order });
                section.card {
                    h3 { (job.name) " " @if job.paused { (view.badge("warn", "job-is-paused")) } }
                    (timing(view, &job.cron, job.cron.parse().ok().filter(|_| !job.paused).and_then(|cron| next(&cron))))
                    div.chat { (job.prompt) }
                    div.actions {
                        (order("web-run-now", JobOrder::Run))
                        @if job.paused { (order("button-resume", JobOrder::Resume)) } @else { (order("web-pause", JobOrder::Pause)) }
                        (order("web-delete", JobOrder::Remove))
                    }
                    (history(view, RunJob::NAME, Some(&job.name))?)
                }
            } }
            @if !routines.is_empty() { h2 { (text!(view, "web-routines")) } }
            div.cards { @for routine in routines {
                section.card {
                    h3.routine { (text!(view, &format!("routine-{}", routine.name))) }
                    (timing(view, &routine.cron.to_string(), next(&routine.cron)))
                    div.actions { (view.button("web-run-now", &RunRoutine { name: routine.name.clone() })) }
                    (history(view, &routine.call.action, None)?)
                }
            } }
        }
    })
}

fn timing(view: &View<'_, '_>, cron: &str, next: Option<DateTime<Utc>>) -> Html {
    html! { p.meta { code { (cron) } @if let Some(next) = next { " " (text!(view, "web-next")) " " (view.moment(next)) } } }
}

fn history(view: &View<'_, '_>, action: &str, name: Option<&str>) -> Result<Html> {
    Ok(html! {
        ul.history {
            @for event in inbox::raised(view.cx.db, action, name, MOST_RUNS)? {
                li { a href={ "/messages/" (event.id.0) } { (view.moment(event.sent_at)) (messages::state(view, &event)?) } }
            }
        }
    })
}
