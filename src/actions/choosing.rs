//! Rule 8: which of several routes a message is for.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Action, Context, Converse, Delegate, Door};
use crate::agents::{Halt, Kind, runs};
use crate::chat::{Button, Outcome, Reply, RunId};
use crate::routing::registry::Step;
use crate::say;

/// Several routes match. The registry's router model may choose; otherwise the owner is asked.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChooseRoute {
    pub text: String,
    pub among: Vec<Step>,
    pub files: Vec<PathBuf>,
}

impl Action for ChooseRoute {
    const NAME: &'static str = "choose_route";
    const DOORS: &'static [Door] = &[Door::Message];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let registry = cx.world.registry.get();
        let (Some(model), Some(_)) = (&registry.router_model, &cx.world.brain) else {
            return Ok(self.ask(cx));
        };
        let routes = self.among.iter().filter_map(|step| registry.route(&step.route));
        let described = routes.map(|route| {
            format!(
                "{}: {} {}",
                route.name,
                route.description.as_deref().unwrap_or_default(),
                route.triggers.join(", ")
            )
        });
        let mut errand = cx.errand(Kind::Helper, "router", &described.collect::<Vec<_>>().join("\n"))?;
        let names: Vec<&str> = self.among.iter().map(|step| step.route.as_str()).chain(["unsure"]).collect();
        errand.schema = Some(
            json!({ "type": "object", "properties": { "route": { "enum": names } }, "required": ["route"] }),
        );
        (errand.model, errand.quoted) =
            (Some(model.clone()), vec![("the owner's message".to_owned(), self.text.clone())]);
        cx.wait_for(cx.blank_session("router")?, &errand, RouteChosen { run: RunId(0), choice: self }.call())
    }
}

impl ChooseRoute {
    fn delegate(&self, step: &Step) -> Delegate {
        Delegate { steps: vec![step.clone()], files: self.files.clone(), ..Delegate::default() }
    }

    fn ask(&self, cx: &Context<'_>) -> Outcome {
        let registry = cx.world.registry.get();
        let button = |step: &Step| {
            let label = registry.route(&step.route).map_or(step.route.as_str(), |route| route.label());
            Button::once(label.to_owned(), self.delegate(step).call())
        };
        let mut reply = Reply {
            buttons: self.among.iter().take(8).map(button).collect(),
            ..Reply::new(say!(cx.wording, "route-which"))
        };
        let text = self.text.clone();
        let neither = if cx.world.brain.is_some() {
            Converse { text, replying_to: None, files: self.files.clone() }.call()
        } else {
            super::Diary { text }.call()
        };
        reply.buttons.push(
            Button::once(say!(cx.wording, "button-neither", count = self.among.len()), neither)
                .meaning("neither"),
        );
        Outcome::Done(reply)
    }
}

#[derive(Serialize, Deserialize)]
pub struct RouteChosen {
    run: RunId,
    choice: ChooseRoute,
}

impl Action for RouteChosen {
    const NAME: &'static str = "route_chosen";
    const DOORS: &'static [Door] = &[Door::Sequel];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let chosen = match runs::get(cx.db, self.run)?.result {
            Some(Err(Halt::Stopped)) => return Ok(Outcome::Silent("the owner stopped it")),
            result => result.and_then(|result| result.ok()?.structured).unwrap_or_default(),
        };
        match self.choice.among.iter().find(|step| chosen["route"] == step.route) {
            Some(step) => self.choice.delegate(step).run(cx),
            None => Ok(self.choice.ask(cx)),
        }
    }
}
