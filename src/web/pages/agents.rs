//! The staff: a list, and for each agent its file, its activity and all that can be done with it.

use anyhow::{Context, Result};
use maud::{Html, html};
use serde_json::Value;

use super::Missing;
use crate::actions::{
    Action, AgentActivity, ChatWith, CheckAgent, CloneAgent, DeleteAgent, ListAgents, SaveAgent, ShowAgent,
    StopAgent,
};
use crate::agents::BLANK;
use crate::web::view::{View, markdown, text};

pub fn list(view: &mut View<'_, '_>) -> Result<Html> {
    let staff = view.look(&ListAgents {})?.data.unwrap_or_default();
    let new = SaveAgent { name: String::new(), text: String::new(), create: true };
    let fields = html! { div.fields { (view.field::<SaveAgent>("web-name", "name", true)) } (editor(view, BLANK, "web-create")) };
    Ok(html! {
        ul #staff .rows data-live {
            @for agent in staff.as_array().into_iter().flatten() {
                li { a.row href={ "/agents/" (part(agent, "name")) } { (summary(view, agent)) } }
            }
        }
        details open[view.typed::<SaveAgent>("name").is_some()] {
            summary { (text!(view, "web-new-agent")) }
            section.card { (view.form(&new.call(), &fields)) }
        }
    })
}

pub fn one(view: &mut View<'_, '_>) -> Result<Html> {
    let agent = view.look(&ShowAgent { name: view.subject.clone() })?.data.context(Missing)?;
    let name = || part(&agent, "name").to_owned();
    let activity = view.look(&AgentActivity { name: name() })?;
    let one_line =
        |field: Html, label: &str| html! { div.inline { (field) button { (text!(view, label)) } } };
    let chat = one_line(view.field::<ChatWith>("web-chat", "text", true), "web-send");
    let clone = one_line(view.field::<CloneAgent>("web-clone-name", "to", true), "web-clone");
    let delete =
        html! { input type="hidden" name="_then" value="/agents"; button { (text!(view, "web-delete")) } };
    let save = SaveAgent { name: name(), text: String::new(), create: false };
    Ok(html! {
        ul #agent .rows data-live { li { div.row { (summary(view, &agent)) } } }
        div.actions {
            (view.button("web-check", &CheckAgent { name: name() }))
            (view.button("button-stop", &StopAgent { name: name() }))
            @if !agent["file"].is_null() { (view.form(&DeleteAgent { name: name() }.call(), &delete)) }
        }
        div.columns {
            div {
                section.card.apart {
                    (view.form(&ChatWith { agent: name(), text: String::new() }.call(), &chat))
                    (view.form(&CloneAgent { from: name(), to: String::new() }.call(), &clone))
                }
                h2 { (text!(view, "web-activity")) }
                ul #activity .rows data-live { @for line in activity.text.lines() { li { div.row { (markdown(line)) } } } }
            }
            section.card.apart { (view.form(&save.call(), &editor(view, part(&agent, "text"), "web-save"))) }
        }
    })
}

fn part<'a>(agent: &'a Value, name: &str) -> &'a str {
    agent[name].as_str().unwrap_or_default()
}

fn summary(view: &View<'_, '_>, agent: &Value) -> Html {
    html! {
        div {
            strong { (part(agent, "name")) } " " span.meta { (part(agent, "model")) }
            p { (part(agent, "purpose")) (part(agent, "mistake")) }
        }
        @if !agent["mistake"].is_null() { (view.badge("bad", "web-state-trouble")) }
        @else if agent["running"] != 0 { (view.badge("busy", "web-state-running")) }
    }
}

fn editor(view: &View<'_, '_>, file: &str, label: &str) -> Html {
    html! {
        label {
            span { (text!(view, "web-agent-file")) }
            // A browser drops the first line break.
            textarea.code name="text" rows="22" spellcheck="false" { "\n" (view.typed::<SaveAgent>("text").unwrap_or(file)) }
        }
        button.primary { (text!(view, label)) }
    }
}
