//! What the pages are made of. Templates escape all text; the one exception is `markdown`, which escapes its own.

use anyhow::Result;
use chrono::{DateTime, Utc};
use maud::{DOCTYPE, Html, html};

use super::forms::Flash;
use crate::actions::{self, Action, Context, Door};
use crate::channels::markup;
use crate::chat::{Call, Outcome, Reply};
use crate::config::Wording;
use crate::say;

pub struct View<'a, 'db> {
    pub cx: &'a mut Context<'db>,
    /// This page's path and query.
    pub here: String,
    /// The part of the path that says which one, on a page about one thing.
    pub subject: String,
    pub query: Vec<(String, String)>,
    pub flash: Option<Flash>,
}

/// Sentences go through this, for a page, where chat would take them as Markdown.
macro_rules! text {
    ($view:expr, $($message:tt)+) => {
        $crate::channels::markup::plain(&$crate::say!($view.cx.wording, $($message)+))
    };
}
pub(super) use text;

impl View<'_, '_> {
    pub fn parameter(&self, wanted: &str) -> &str {
        self.query.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value)
    }

    /// Asks an action that changes nothing.
    pub fn look(&mut self, action: &impl Action) -> Result<Reply> {
        Ok(match actions::invoke(self.cx, Door::Cli, &action.call())? {
            Outcome::Done(reply) | Outcome::Failed(reply) => reply,
            Outcome::Silent(_) | Outcome::Later(_) => Reply::default(),
        })
    }

    /// An argument as it was typed into a form that has just been refused.
    pub fn typed<A: Action>(&self, argument: &str) -> Option<&str> {
        let call = self.flash.as_ref()?.refused.as_ref().filter(|call| call.action == A::NAME)?;
        call.args[argument].as_str()
    }

    /// Each field fills in the argument of its name.
    pub fn form(&self, call: &Call, fields: &Html) -> Html {
        html! {
            form method="post" action="/do" {
                input type="hidden" name="_call" value=(serde_json::json!(call));
                input type="hidden" name="_back" value=(self.here);
                (fields)
            }
        }
    }

    pub fn button(&self, label: &str, action: &impl Action) -> Html {
        self.form(&action.call(), &html! { button { (text!(self, label)) } })
    }

    /// Those of a reply's buttons that work from here. The one that means yes stands out.
    pub fn buttons(&self, reply: &Reply) -> Html {
        let live =
            reply.buttons.iter().filter(|it| !it.spent && actions::opens_to(Door::Cli, &it.call.action));
        html! {
            div.actions {
                @for it in live {
                    (self.form(&it.call, &html! { button.primary[it.meaning.as_deref() == Some("yes")] { (it.label) } }))
                }
            }
        }
    }

    /// A labelled line of text for the argument `name` of `A`.
    pub fn field<A: Action>(&self, label: &str, name: &str, required: bool) -> Html {
        html! {
            label { span { (text!(self, label)) } input name=(name) value=[self.typed::<A>(name)] required[required] autocomplete="off"; }
        }
    }

    pub fn moment(&self, at: DateTime<Utc>) -> Html {
        let when = self.cx.wording.due_briefly(crate::when::Due::At(at), self.cx.now);
        html! { time datetime=(at.to_rfc3339()) { (markup::plain(&when.0)) } }
    }

    pub fn empty(&self, message: &str) -> Html {
        html! { div.empty { (markdown(&say!(self.cx.wording, message))) } }
    }

    pub fn badge(&self, tone: &str, message: &str) -> Html {
        html! { span.badge.(tone) { (text!(self, message)) } }
    }
}

pub fn words(wording: &Wording, message: &str) -> String {
    markup::plain(&say!(wording, message))
}

pub fn markdown(text: &str) -> Html {
    // `markup::html` has escaped it.
    html! { div.chat { (Html::from_already_escaped(markup::html(text))) } }
}

pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.005 { "<$0.01".to_owned() } else { format!("${amount:.2}") }
}

pub fn document(wording: &Wording, title: &str, body: &Html) -> Html {
    html! {
        (DOCTYPE)
        html lang=(words(wording, "web-language")) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · biseo" }
                link rel="icon" href="/icon.svg";
                link rel="stylesheet" href="/style.css";
                script src="/live.js" defer {}
            }
            body { (body) }
        }
    }
}
