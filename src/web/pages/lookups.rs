//! The pages that put one question to an action: memory search, and channel health.

use anyhow::Result;
use maud::{Html, html};

use crate::actions::{self, Recall, Status};
use crate::config::shorten;
use crate::web::view::{View, markdown, text};

pub fn memory(view: &mut View<'_, '_>) -> Result<Html> {
    let text = shorten(view.parameter("q").trim(), 400).into_owned();
    let answer = (!text.is_empty())
        .then(|| view.look(&Recall { text: text.clone(), limit: Some(30), as_indexed: false }))
        .transpose()?;
    let found =
        answer.as_ref().and_then(|answer| answer.data.as_ref()?.as_array()).map_or(&[][..], Vec::as_slice);
    Ok(html! {
        form.inline role="search" action="/memory" {
            input type="search" name="q" value=(text) required aria-label=(text!(view, "web-search")) placeholder=(text!(view, "web-search-hint"));
            button.primary { (text!(view, "web-search")) }
        }
        @if let (Some(answer), []) = (&answer, found) { div.empty { (markdown(&answer.text)) } }
        ul.rows {
            @for found in found {
                @let part = |name: &str| found[name].as_str().unwrap_or_default();
                li { div.row { div { p { (part("snippet")) } p.meta { (part("path")) " " (part("date")) } } } }
            }
        }
    })
}

pub fn channels(view: &mut View<'_, '_>) -> Result<Html> {
    let (status, words) = (view.look(&Status {})?, view.cx.wording);
    Ok(html! {
        div #channels data-live {
            div.cards { @for (platform, health) in view.cx.world.channels.iter().filter(|(on, _)| !on.is_local()) {
                @let health = health.borrow().clone();
                section.card {
                    h3 {
                        (platform.to_string()) " "
                        @match (&health.problem, &health.bot) {
                            (Some(_), _) => (view.badge("bad", "web-state-trouble")),
                            (None, Some(_)) => (view.badge("good", "web-state-connected")),
                            (None, None) => (view.badge("plain", "web-state-connecting")),
                        }
                    }
                    @if let Some(bot) = &health.bot { p { (bot) } }
                    @if let Some(at) = health.last_heard { p.meta { (text!(view, "web-last-heard")) " " (view.moment(at)) } }
                    @if let Some(problem) = &health.problem {
                        (markdown(&actions::explain_problem(words, *platform, problem, view.cx.now)))
                    }
                }
            } }
            h2 { (text!(view, "web-status")) }
            ul.rows { @for line in status.text.lines() { li { div.row { (markdown(line)) } } } }
        }
    })
}
