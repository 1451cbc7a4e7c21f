//! What an action is, the doors that it opens to, and the one check on every call.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::trip::{self, Trip};
use super::{ACTIONS, Context, World};
use crate::agents::claude::Tool;
use crate::chat::{Call, Command, Outcome, Reply, Takes, Who};
use crate::say;

/// The struct is the action's arguments. For a tool, its doc comments are what the model reads.
pub trait Action: Serialize + DeserializeOwned {
    const NAME: &'static str;
    const DOORS: &'static [Door];

    /// Runs inside the event's transaction. A request that can't be met is a failed outcome, not an error.
    fn run(self, cx: &mut Context<'_>) -> Result<Outcome>;

    fn call(&self) -> Call {
        Call { action: Self::NAME.to_owned(), args: serde_json::json!(self) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Door {
    /// A command, or a message that was routed here.
    Message,
    Button,
    Cli,
    /// An agent's tool call.
    Tool,
    /// The gateway, with a token.
    Http,
    /// The schedule, and biseo's own notices.
    Biseo,
    /// The rest of an action that had to wait. Its caller was checked when it began.
    Sequel,
}

pub fn commands() -> &'static [Command] {
    static COMMANDS: LazyLock<Vec<Command>> =
        LazyLock::new(|| ACTIONS.iter().filter_map(|listing| listing.command).collect());
    &COMMANDS
}

/// The scope that lets a token send a message as the owner.
pub const MESSAGE_SCOPE: &str = "message";

/// What a token can be granted.
pub fn scopes() -> Vec<&'static str> {
    let open = ACTIONS.iter().filter(|listing| listing.doors.contains(&Door::Http));
    [MESSAGE_SCOPE].into_iter().chain(open.map(|listing| listing.name)).collect()
}

pub fn opens_to(door: Door, action: &str) -> bool {
    ACTIONS.iter().any(|listing| listing.name == action && listing.doors.contains(&door))
}

impl Context<'_> {
    pub(super) fn not_granted(&self, scope: &str) -> Outcome {
        let mut reply = Reply::new(say!(self.wording, "not-granted", action = scope));
        reply.data =
            matches!(self.caller.who, Who::Token(_)).then(|| serde_json::json!({ "missing_scope": scope }));
        Outcome::Failed(reply)
    }

    pub(super) fn bad_arguments(&self, action: &str, why: &str) -> Outcome {
        Outcome::failed(say!(self.wording, "bad-arguments", action = action, why = why))
    }
}

pub fn invoke(cx: &mut Context<'_>, door: Door, call: &Call) -> Result<Outcome> {
    let listing = ACTIONS.iter().find(|listing| listing.name == call.action && listing.doors.contains(&door));
    let listing = listing.ok_or_else(|| anyhow!("there is no action `{}` for {door:?}", call.action))?;
    let is_granted =
        listing.part_of.into_iter().chain([listing.name]).any(|name| cx.caller.grants.allows(name));
    if !matches!(door, Door::Sequel | Door::Biseo) && !is_granted {
        return Ok(cx.not_granted(listing.part_of.unwrap_or(listing.name)));
    }
    cx.receipt.actions.push(call.action.clone());
    if matches!(door, Door::Tool | Door::Http)
        && let Some(why) = listing.misfit(&call.args)
    {
        return Ok(cx.bad_arguments(listing.name, &why));
    }
    (listing.run)(cx, &call.args)
}

pub(super) struct Listing {
    pub name: &'static str,
    /// Whether it changes how biseo runs, which only the owner's own words may lead to.
    pub administers: bool,
    /// Whether a model is told of it only when there is a calendar.
    pub needs_calendar: bool,
    pub go: Option<for<'a> fn(&'a World, &'a Value) -> BoxFuture<'a, Value>>,
    doors: &'static [Door],
    /// The scope that grants it as well as its own name does.
    part_of: Option<&'static str>,
    command: Option<Command>,
    schema: Option<fn() -> Value>,
    run: Run,
}

type Run = fn(&mut Context<'_>, &Value) -> Result<Outcome>;

pub(super) const fn list<A: Action>() -> Listing {
    let run = |cx: &mut Context<'_>, args: &Value| match A::deserialize(args) {
        Ok(action) => action.run(cx),
        Err(error) => Ok(cx.bad_arguments(A::NAME, &error.to_string())),
    };
    Listing::new(A::NAME, A::DOORS, run)
}

pub(super) const fn tool<A: Action + JsonSchema>() -> Listing {
    Listing { schema: Some(schema_of::<A>), ..list::<A>() }
}

pub(super) const fn trip<T: Trip>() -> Listing {
    Listing { go: Some(trip::go::<T>), ..Listing::new(T::NAME, &[Door::Sequel], trip::finish::<T>) }
}

/// In one piece, and without what a model has no use for.
pub(super) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

impl Listing {
    const fn new(name: &'static str, doors: &'static [Door], run: Run) -> Self {
        let (go, part_of, command, schema) = (None, None, None, None);
        Self { name, administers: false, needs_calendar: false, go, doors, part_of, command, schema, run }
    }

    pub const fn command(self, name: &'static str, takes: Takes) -> Self {
        Self { command: Some(Command { name, takes, in_order: false, action: self.name }), ..self }
    }

    pub const fn in_order(mut self) -> Self {
        if let Some(command) = &mut self.command {
            command.in_order = true;
        }
        self
    }

    pub const fn administers(self) -> Self {
        Self { administers: true, ..self }
    }

    pub const fn part_of(self, scope: &'static str) -> Self {
        Self { part_of: Some(scope), ..self }
    }

    pub const fn needs_calendar(self) -> Self {
        Self { needs_calendar: true, ..self }
    }

    /// Serde drops a field that it doesn't know, and takes one that the schema keeps for biseo's own use.
    fn misfit(&self, args: &Value) -> Option<String> {
        let schema = self.schema?();
        let known: Vec<&str> =
            schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
        if let Some(unknown) = args.as_object()?.keys().find(|name| !known.contains(&name.as_str())) {
            let expected = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Some(format!("unknown field `{unknown}`, expected: {expected}"));
        }
        let mut required = schema["required"].as_array()?.iter().filter_map(Value::as_str);
        let blank = required.find(|name| args[name].as_str().is_some_and(|text| text.trim().is_empty()))?;
        Some(format!("`{blank}` is empty"))
    }

    pub fn is_tool(&self) -> bool {
        self.doors.contains(&Door::Tool)
    }

    pub fn as_tool(&self) -> Option<Tool> {
        let mut schema = self.schema?();
        let description = schema.as_object_mut()?.remove("description")?.as_str()?.replace('\n', " ");
        Some(Tool { name: self.name.to_owned(), description, schema })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique_and_every_tool_is_described() {
        for listing in ACTIONS {
            assert_eq!(
                ACTIONS.iter().filter(|other| other.name == listing.name).count(),
                1,
                "{}",
                listing.name
            );
            assert_eq!(listing.is_tool(), listing.as_tool().is_some(), "{}", listing.name);
        }
    }
}
