//! Finds what loads but won't work: examples that go elsewhere, shadowed triggers, missing folders and commands.

use std::fmt;

use super::decide::trigger;
use super::message::Message;
use super::project::Contents;
use super::{Plan, Registry, Route, Target};
use crate::config::nearest;

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    pub route: String,
    pub line: usize,
    pub problem: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, {}: {}", self.line, self.route, self.problem)
    }
}

impl Registry {
    /// Reads the projects' folders, so it blocks.
    pub fn check(&self) -> Vec<Problem> {
        let of_route = |route: &Route| {
            let examples = route.examples.iter().filter_map(|example| self.astray(route, example));
            let triggers = route.triggers.iter().filter_map(|trigger| self.shadowed(route, trigger));
            let problems = missing(route).into_iter().chain(examples).chain(triggers);
            problems
                .map(|problem| Problem { route: route.name.clone(), line: route.line, problem })
                .collect::<Vec<_>>()
        };
        self.routes.iter().flat_map(of_route).collect()
    }

    /// The wiki is taken to be as the route wants it, so that an example doesn't break as the wiki grows.
    fn astray(&self, route: &Route, example: &str) -> Option<String> {
        let known = route.when.values().any(|it| *it == super::Condition::Wiki { known: true });
        let decision = self.decide(example, &|_| known);
        let targets = decision.plan.targets();
        let arrives = matches!(decision.plan, Plan::Run(_)) && targets.contains(&route.name.as_str());
        let goes = if decision.rule == 8 { "asks between" } else { "goes to" };
        (!arrives).then(|| {
            format!(
                "the example \"{example}\" {goes} {} (rule {}, {})",
                targets.join(", "),
                decision.rule,
                decision.why
            )
        })
    }

    /// Another route's trigger matches whenever this one does, and no `when` tells the two apart.
    fn shadowed(&self, route: &Route, phrase: &str) -> Option<String> {
        let message = Message::new(phrase, &self.phrases);
        let mut matching = message.hits(&message.whole()).iter().filter_map(trigger);
        let (id, hit) = matching.find(|(id, _)| {
            let other = &self.routes[*id];
            other.name != route.name
                && (route.when.is_empty() || other.when == route.when)
                && !gives_way(other, route)
        })?;
        let (other, theirs) = (&self.routes[id].name, message.text.spell(hit.letters.clone()));
        Some(format!(
            "the trigger \"{phrase}\" is shadowed by {other}'s \"{theirs}\". Reword one, or tell them apart with `when`"
        ))
    }
}

/// The wiki's answer can rule a route out, which leaves the other.
fn gives_way(route: &Route, other: &Route) -> bool {
    route.when != other.when && route.when.values().any(|it| matches!(it, super::Condition::Wiki { .. }))
}

fn missing(route: &Route) -> Vec<String> {
    let Target::Project { dir, .. } = &route.target else { return Vec::new() };
    if !dir.is_dir() {
        return vec![format!("there is no folder {}", dir.display())];
    }
    let has = Contents::of(dir).commands;
    let lacking = route.commands.iter().chain(&route.runs).filter(|command| !has.contains(command));
    let problem = |command: &String| {
        let likely =
            nearest(command, has.iter().map(String::as_str)).map(|name| format!(". Did you mean /{name}?"));
        format!("{} has no command or skill /{command}{}", dir.display(), likely.unwrap_or_default())
    };
    lacking.map(problem).collect()
}
