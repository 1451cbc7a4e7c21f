//! The pages, and the frame around them. An element with `data-live` and an id is kept up to date.

mod agents;
mod cost;
mod jobs;
mod lookups;
mod messages;
mod today;
mod tokens;
mod work;

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Query, RawPathParams, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::get;
use maud::{Html, html};

use super::sessions::SignedIn;
use super::view::{View, document, markdown, text};
use super::{Broken, Web};
use crate::actions;
use crate::agents::runs;

type Page = fn(&mut View<'_, '_>) -> Result<Html>;

/// In the order of the menu. A page about one thing comes under its list's name.
const PAGES: &[(&str, &str, Page)] = &[
    ("/", "today", today::page),
    ("/work", "work", work::running),
    ("/approvals", "approvals", work::approvals),
    ("/messages", "messages", messages::list),
    ("/messages/{id}", "messages", messages::one),
    ("/agents", "agents", agents::list),
    ("/agents/{name}", "agents", agents::one),
    ("/jobs", "jobs", jobs::page),
    ("/memory", "memory", lookups::memory),
    ("/cost", "cost", cost::page),
    ("/channels", "channels", lookups::channels),
    ("/tokens", "tokens", tokens::page),
];

/// A page's subject does not exist.
#[derive(Debug, thiserror::Error)]
#[error("there is no such page")]
struct Missing;

pub fn routes() -> Router<Arc<Web>> {
    PAGES.iter().fold(Router::new(), |router, &(path, name, page)| {
        let serve = move |State(web): State<Arc<Web>>,
                          session: SignedIn,
                          uri: Uri,
                          headers: HeaderMap,
                          subject: RawPathParams,
                          Query(query)| async move {
            // A refresh in the background must not use up what the next page is to show.
            let flash = if headers.contains_key("x-live") { None } else { session.flash().take() };
            let (here, subject) = (uri.to_string(), subject.iter().map(|(_, value)| value).collect());
            let shown = web.pipeline.view(move |cx| {
                let mut view = View { cx, here, subject, query, flash };
                match page(&mut view) {
                    Err(error) if error.is::<Missing>() => {
                        Ok((StatusCode::NOT_FOUND, frame(&view, name, &view.empty("web-missing"))?))
                    }
                    content => Ok((StatusCode::OK, frame(&view, name, &content?)?)),
                }
            });
            shown.await.map_err(Broken)
        };
        router.route(path, get(serve))
    })
}

fn frame(view: &View<'_, '_>, name: &str, content: &Html) -> Result<Html> {
    let title = |name: &str| text!(view, &format!("web-{name}"));
    let counts = [
        ("work", runs::open(view.cx.db)?.len()),
        ("approvals", actions::waiting_questions(view.cx.db)?.len()),
    ];
    let body = html! {
        a.skip href="#main" { (text!(view, "web-skip")) }
        header {
            a.brand href="/" { img src="/icon.svg" alt="" width="26" height="26"; "biseo" }
            span #offline .badge.bad hidden role="status" { (text!(view, "web-offline")) }
            nav {
                @for (path, page, _) in PAGES.iter().filter(|(path, ..)| !path.contains('{')) {
                    a href=(path) aria-current=[(*page == name).then_some("page")] {
                        (title(page))
                        @for (_, count) in counts.iter().filter(|(counted, _)| counted == page) {
                            span.count id={ "count-" (page) } data-live { @if *count > 0 { (count) } }
                        }
                    }
                }
            }
            form method="post" action="/sign-out" { button.quiet { (text!(view, "web-sign-out")) } }
        }
        main #main {
            h1 { (title(name)) }
            @if let Some(flash) = &view.flash {
                div.flash.refused[flash.refused.is_some()] role="status" {
                    (markdown(&flash.reply.text))
                    @if let Some(secret) = &flash.secret { code.secret { (secret.expose()) } }
                    (view.buttons(&flash.reply))
                }
            }
            (content)
        }
    };
    Ok(document(view.cx.wording, &title(name), &body))
}
