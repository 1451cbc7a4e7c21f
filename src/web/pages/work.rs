//! Running work as a tree, and what it is waiting to hear from the owner.

use std::collections::BTreeMap;

use anyhow::Result;
use maud::{Html, html};

use crate::actions::{self, Stop};
use crate::agents::questions;
use crate::agents::runs::{self, Run};
use crate::chat::RunId;
use crate::config::shorten;
use crate::store::outbox::Letter;
use crate::web::view::{View, markdown, text};

pub fn running(view: &mut View<'_, '_>) -> Result<Html> {
    Ok(html! { div #running data-live { (tree(view, runs::open(view.cx.db)?)?) } })
}

/// A run that has ended stays in the tree for as long as something that it started goes on.
pub fn tree(view: &View<'_, '_>, mut unplaced: Vec<Run>) -> Result<Html> {
    let mut all = BTreeMap::new();
    while let Some(run) = unplaced.pop() {
        if let Some(parent) = run.parent.filter(|parent| !all.contains_key(parent)) {
            unplaced.push(runs::get(view.cx.db, parent)?);
        }
        all.insert(run.id, run);
    }
    if all.is_empty() { Ok(view.empty("web-nothing-running")) } else { branch(view, &all, None) }
}

fn branch(view: &View<'_, '_>, all: &BTreeMap<RunId, Run>, parent: Option<RunId>) -> Result<Html> {
    Ok(html! {
        ul.rows {
            @for run in all.values().filter(|run| run.parent == parent) {
                li {
                    div.row {
                        div {
                            a href={ "/messages/" (run.event.0) } { strong { (run.errand.label) } } " " (state(view, run)?)
                            p { (shorten(&run.errand.prompt, 140)) }
                            p.meta { "#" (run.id.0) " · " (view.moment(run.started_at.unwrap_or(run.queued_at))) }
                        }
                        @if !run.stopping { (view.button("button-stop", &Stop { run: Some(run.id) })) }
                    }
                    (branch(view, all, Some(run.id))?)
                }
            }
        }
    })
}

fn state(view: &View<'_, '_>, run: &Run) -> Result<Html> {
    Ok(match run.started_at {
        _ if run.ended_at.is_some() => view.badge("plain", "web-state-done"),
        _ if run.stopping => view.badge("plain", "web-state-stopping"),
        _ if !questions::unanswered(view.cx.db, run.id)?.is_empty() => view.badge("warn", "web-state-asking"),
        Some(_) => view.badge("busy", "web-state-running"),
        None => view.badge("plain", "web-state-queued"),
    })
}

pub fn approvals(view: &mut View<'_, '_>) -> Result<Html> {
    let waiting = actions::waiting_questions(view.cx.db)?;
    Ok(html! {
        div #waiting data-live {
            @if waiting.is_empty() { (view.empty("web-nothing-waiting")) }
            @for letter in &waiting { (question(view, letter)) }
        }
    })
}

pub fn question(view: &View<'_, '_>, letter: &Letter) -> Html {
    html! {
        section.card.asking {
            (markdown(&letter.reply.text))
            (view.buttons(&letter.reply))
            @if let Some(awaited) = &letter.reply.awaits {
                (view.form(&awaited.call, &html! {
                    div.inline {
                        input name="text" required aria-label=(text!(view, "web-own-words")) placeholder=(text!(view, "web-own-words"));
                        button { (text!(view, "web-send")) }
                    }
                }))
            }
        }
    }
}
