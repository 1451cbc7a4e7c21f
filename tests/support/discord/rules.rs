//! What a request body must satisfy: the documented limits, and the OpenAPI description when it is at hand.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::{Map, Value, json};

use super::{buttons, items, text};
use crate::support::outside_data;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Request {
    Send,
    Edit,
    OpenDirect,
    Register,
    Callback,
}

const OPERATIONS: [(Request, &str, &str); 5] = [
    (Request::Send, "post", "/channels/{channel_id}/messages"),
    (Request::Edit, "patch", "/channels/{channel_id}/messages/{message_id}"),
    (Request::OpenDirect, "post", "/users/@me/channels"),
    (Request::Register, "put", "/applications/{application_id}/commands"),
    (Request::Callback, "post", "/interactions/{interaction_id}/{interaction_token}/callback"),
];

static SCHEMAS: LazyLock<HashMap<Request, Validator>> = LazyLock::new(|| {
    let Some(path) = outside_data("discord/openapi.json") else { return HashMap::new() };
    let api: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let compile = |(request, method, path): (Request, &str, &str)| {
        let mut schema =
            api["paths"][path][method]["requestBody"]["content"]["application/json"]["schema"].clone();
        let mut used = Map::new();
        gather(&schema, &api["components"]["schemas"], &mut used);
        schema["components"] = json!({ "schemas": used });
        (request, jsonschema::draft202012::new(&schema).unwrap())
    };
    OPERATIONS.map(compile).into()
});

pub fn load_specification() {
    LazyLock::force(&SCHEMAS);
}

/// Copies the named schemas that `schema` leads to.
fn gather(schema: &Value, all: &Value, used: &mut Map<String, Value>) {
    match schema {
        Value::Array(parts) => parts.iter().for_each(|part| gather(part, all, used)),
        Value::Object(parts) => parts.values().for_each(|part| gather(part, all, used)),
        _ => {
            if let Some(name) = text(schema).strip_prefix("#/components/schemas/")
                && used.insert(name.to_owned(), all[name].clone()).is_none()
            {
                gather(&all[name], all, used);
            }
        }
    }
}

pub fn broken_by(request: Request, body: &Value) -> Vec<String> {
    let rules = match request {
        Request::Send | Request::Edit => message_rules(body),
        Request::Callback if body["type"] == 4 => message_rules(&body["data"]),
        Request::Register => command_rules(items(body)),
        Request::Callback | Request::OpenDirect => Vec::new(),
    };
    let limits = rules.into_iter().filter(|(kept, _)| !kept).map(|(_, rule)| rule.to_owned());
    let errors = SCHEMAS.get(&request).into_iter().flat_map(|schema| schema.iter_errors(body));
    limits.chain(errors.map(|error| error.to_string())).collect()
}

fn units(value: &Value) -> usize {
    text(value).encode_utf16().count()
}

fn all_differ<'a>(mut values: impl Iterator<Item = &'a Value>) -> bool {
    let mut seen = HashSet::new();
    values.all(|value| seen.insert(value))
}

fn message_rules(message: &Value) -> Vec<(bool, &'static str)> {
    let (rows, mentions) = (items(&message["components"]), &message["allowed_mentions"]);
    let pings = ["parse", "users", "roles"].iter().any(|kind| !items(&mentions[kind]).is_empty());
    vec![
        (
            !text(&message["content"]).trim().is_empty() || !items(&message["attachments"]).is_empty(),
            "a message has content or a file",
        ),
        (units(&message["content"]) <= 2000, "content is at most 2000 characters"),
        (units(&message["nonce"]) <= 25, "a nonce is at most 25 characters"),
        (mentions.is_object() && !pings && mentions["replied_user"] != true, "nobody may be pinged"),
        (rows.len() <= 5, "there are at most 5 rows"),
        (
            rows.iter().all(|row| (1..=5).contains(&items(&row["components"]).len())),
            "a row has 1 to 5 buttons",
        ),
        (buttons(message).all(|button| (1..=80).contains(&units(&button["label"]))), "a label is 1 to 80"),
        (
            buttons(message).all(|button| (1..=100).contains(&units(&button["custom_id"]))),
            "an id is 1 to 100",
        ),
        (all_differ(buttons(message).map(|button| &button["custom_id"])), "button ids differ"),
    ]
}

fn command_rules(commands: &[Value]) -> Vec<(bool, &'static str)> {
    let name = regex::Regex::new(r"^[-_'\p{L}\p{N}&&\P{Lu}]+$").unwrap();
    let named = || commands.iter().chain(commands.iter().flat_map(|command| items(&command["options"])));
    vec![
        (commands.len() <= 100, "there are at most 100 commands"),
        (all_differ(commands.iter().map(|command| &command["name"])), "names differ"),
        (named().all(|it| name.is_match(text(&it["name"])) && units(&it["name"]) <= 32), "names are valid"),
        (named().all(|it| (1..=100).contains(&units(&it["description"]))), "a description is 1 to 100"),
        (
            commands.iter().all(|command| items(&command["contexts"]).contains(&json!(1))),
            "commands show in DMs",
        ),
    ]
}
