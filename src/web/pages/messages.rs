//! Everything that has come in, newest first, and the receipt of each.

use anyhow::{Context, Result};
use maud::{Html, html};

use super::Missing;
use crate::actions;
use crate::chat::{Body, Event, EventId, Who};
use crate::config::shorten;
use crate::hooks::prompt_enforcer::Prompt;
use crate::store::{inbox, outbox, tokens};
use crate::web::view::{View, markdown, text};

const ON_A_PAGE: u32 = 40;

pub fn list(view: &mut View<'_, '_>) -> Result<Html> {
    let events =
        inbox::roots(view.cx.db, EventId(view.parameter("before").parse().unwrap_or(i64::MAX)), ON_A_PAGE)?;
    Ok(html! {
        div #events data-live {
            (rows(view, &events)?)
            @if let Some(last) = events.get(ON_A_PAGE as usize - 1) {
                p { a href={ "/messages?before=" (last.id.0) } { (text!(view, "web-older")) } }
            }
        }
    })
}

pub fn rows(view: &View<'_, '_>, events: &[Event]) -> Result<Html> {
    Ok(html! {
        @if events.is_empty() { (view.empty("web-no-messages")) }
        ul.rows {
            @for event in events {
                li { a.row href={ "/messages/" (event.id.0) } {
                    div {
                        p { (shorten(&said(view, event), 140)) }
                        p.meta { (view.moment(event.sent_at)) " · " (sender(view, event)?) }
                    }
                    (state(view, event)?)
                } }
            }
        }
    })
}

pub fn one(view: &mut View<'_, '_>) -> Result<Html> {
    let (db, id) = (view.cx.db, EventId(view.subject.parse().ok().context(Missing)?));
    let family = inbox::family(db, inbox::get(db, id)?.context(Missing)?.root)?;
    let first = family.first().context(Missing)?;
    Ok(html! {
        div #receipt .columns data-live {
            section {
                h2 { (sender(view, first)?) " " (state(view, first)?) }
                div.bubble.own { div.chat { (said(view, first)) } }
                @for letter in outbox::of_family(db, first.id)?.iter().filter(|letter| !letter.reply.text.is_empty()) {
                    div.bubble { (markdown(&letter.reply.text)) }
                }
            }
            section {
                h2 { (text!(view, "web-receipt")) }
                ul.rows { @for line in actions::receipt(view.cx, &family)? { li { div.row { (markdown(&line)) } } } }
            }
        }
    })
}

pub fn state(view: &View<'_, '_>, event: &Event) -> Result<Html> {
    Ok(match inbox::course(view.cx.db, event.id)?.filter(|course| course.ended_at.is_some()) {
        None => view.badge("busy", "web-state-running"),
        Some(course) if course.silence.is_some() => view.badge("plain", "web-state-silent"),
        Some(course) if course.went_well => view.badge("good", "web-state-done"),
        Some(_) => view.badge("bad", "web-state-failed"),
    })
}

fn said(view: &View<'_, '_>, event: &Event) -> String {
    match &event.body {
        Body::Message(message) => Some(Prompt::new(message, event.heard.as_ref()).text)
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| text!(view, "why-attachment")),
        Body::Press(_) => text!(view, "why-press"),
        Body::Call(call) => {
            let about =
                ["name", "agent", "task", "text"].into_iter().filter_map(|name| call.args[name].as_str());
            [call.action.as_str()]
                .into_iter()
                .chain(about.filter(|it| !it.is_empty()))
                .collect::<Vec<_>>()
                .join(" · ")
        }
    }
}

fn sender(view: &View<'_, '_>, event: &Event) -> Result<String> {
    Ok(match event.caller.who {
        Who::Token(id) => {
            text!(
                view,
                "web-from-token",
                name = tokens::get(view.cx.db, id)?.map(|it| it.name).unwrap_or_default()
            )
        }
        Who::Biseo => "biseo".to_owned(),
        _ if event.key.starts_with("web:") => "Mission Control".to_owned(),
        _ => event.caller.address.platform.to_string(),
    })
}
