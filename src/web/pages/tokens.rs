//! The gateway's tokens.

use anyhow::Result;
use maud::{Html, html};

use crate::actions::{self, Action, CreateToken, RevokeToken};
use crate::store::tokens;
use crate::web::view::{View, text};

pub fn page(view: &mut View<'_, '_>) -> Result<Html> {
    let live = tokens::live(view.cx.db, view.cx.now)?;
    let fields = html! {
        div.fields {
            (view.field::<CreateToken>("web-name", "name", true))
            (view.field::<CreateToken>("web-token-agent", "agent", false))
            label {
                span { (text!(view, "web-token-lasts")) }
                select name="lasts" {
                    option value="1h" { (text!(view, "web-an-hour")) }
                    @for days in [1, 7, 30] { option value={ (days) "d" } { (text!(view, "web-days", days = days)) } }
                }
            }
        }
        fieldset {
            legend { (text!(view, "web-token-scopes")) }
            @for scope in actions::scopes() { label { input type="checkbox" name="scopes" value=(scope); (scope) } }
        }
        button.primary { (text!(view, "web-create")) }
    };
    Ok(html! {
        div #tokens data-live {
            @if live.is_empty() { (view.empty("token-none")) }
            ul.rows { @for token in &live {
                li { div.row {
                    div {
                        strong { (token.name) }
                        p { @for scope in &token.scopes { code { (scope) } " " } @if let Some(agent) = &token.agent { "→ " (agent) } }
                        p.meta {
                            (text!(view, "web-expires")) " " (view.moment(token.expires_at))
                            @if let Some(at) = token.used_at { " · " (text!(view, "web-last-used")) " " (view.moment(at)) }
                        }
                    }
                    (view.button("web-revoke", &RevokeToken { name: token.name.clone() }))
                } }
            } }
        }
        h2 { (text!(view, "web-new-token")) }
        section.card { (view.form(&CreateToken::default().call(), &fields)) }
    })
}
