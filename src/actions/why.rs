//! The receipt of a message: what was heard, the hooks, the rule, the agent, the time and the cost.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Action, Context, Door};
use crate::agents::runs;
use crate::chat::{Body, Event, Outcome, Who};
use crate::config::{Markdown, escape, shorten};
use crate::say;
use crate::store::{inbox, outbox};

/// Of the message that it replies to, or else of the last one.
#[derive(Serialize, Deserialize)]
pub struct Why {}

impl Action for Why {
    const NAME: &'static str = "why";
    const DOORS: &'static [Door] = &[Door::Message];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (me, here) = (cx.event()?, &cx.caller.address);
        let target = me.message().and_then(|message| message.reply_to.as_ref());
        let answered = target.map(|target| outbox::shown_as(cx.db, here, target)).transpose()?;
        let event = match answered.unwrap_or_default().last().and_then(|letter| letter.event) {
            Some(event) => inbox::get(cx.db, event)?,
            None => inbox::last_message(cx.db, here, me.id, target)?,
        };
        Ok(Outcome::done(match event {
            Some(event) => receipt(cx, &inbox::family(cx.db, event.root)?)?.join("\n"),
            None => say!(cx.wording, "why-nothing"),
        }))
    }
}

/// Of an event and all that it led to, as lines of Markdown.
pub fn receipt(cx: &Context<'_>, family: &[Event]) -> Result<Vec<String>> {
    let (words, Some(first)) = (cx.wording, family.first()) else { return Ok(Vec::new()) };
    let what = match &first.body {
        Body::Message(message) if !message.text.is_empty() => {
            format!("“{}”", escape(&shorten(&message.text, 80)))
        }
        Body::Message(_) => say!(words, "why-attachment"),
        Body::Press(_) => say!(words, "why-press"),
        Body::Call(call) => escape(&call.action),
    };
    let mut lines =
        vec![say!(words, "why-opening", what = Markdown(what), when = words.moment(first.sent_at, cx.now))];
    let heard = first.heard.as_ref().filter(|heard| !heard.transcript.is_empty());
    lines.extend(heard.map(|heard| say!(words, "why-heard", text = &*shorten(&heard.transcript, 600))));
    let hooks: Vec<&str> = family.iter().flat_map(|event| &event.receipt.hooks).map(String::as_str).collect();
    lines.push(say!(words, "why-hooks", count = hooks.len(), hooks = hooks.join("; ")));
    lines.extend(
        first
            .receipt
            .rule
            .iter()
            .map(|(rule, why)| say!(words, "why-rule", rule = u32::from(*rule), why = why)),
    );
    lines.extend(first.receipt.actions.first().map(|action| say!(words, "why-action", action = action)));

    let (mut cost, mut called_a_model, mut ended) = (0.0, false, Some(first.sent_at));
    for event in family {
        for run in runs::of_event(cx.db, event.id)? {
            let calls = family.iter().filter(|call| call.caller.who == Who::Run(run.id));
            let tools: Vec<&str> =
                calls.filter_map(|call| call.receipt.actions.first()).map(String::as_str).collect();
            let (model, (input, output)) = (run.model.as_deref().unwrap_or("-"), run.tokens);
            let (name, id, count) = (&run.errand.label, run.id.0, tools.len());
            lines.push(say!(
                words,
                "why-run",
                name = name,
                run = id,
                model = model,
                input = input,
                output = output,
                count = count,
                tools = tools.join(", ")
            ));
            (cost, called_a_model) = (cost + run.cost, true);
        }
        let course = inbox::course(cx.db, event.id)?;
        lines.extend(
            course
                .iter()
                .filter_map(|course| course.silence.as_ref())
                .map(|why| say!(words, "why-silent", why = why)),
        );
        ended = ended.zip(course.and_then(|course| course.ended_at)).map(|(so_far, this)| so_far.max(this));
    }
    let took = ended
        .zip(inbox::course(cx.db, first.id)?)
        .map(|(ended, course)| (ended - course.received_at).as_seconds_f64());
    lines.push(took.map_or_else(
        || say!(words, "why-running"),
        |took| say!(words, "why-took", seconds = format!("{took:.1}")),
    ));
    lines.push(say!(
        words,
        if called_a_model { "why-cost" } else { "why-free" },
        dollars = format!("{cost:.4}")
    ));
    Ok(lines)
}
