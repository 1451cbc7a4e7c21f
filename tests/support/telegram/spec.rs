//! Checks JSON against the published Bot API reference, when the outside data has it.

use std::sync::LazyLock;

use serde_json::Value;

use super::world::items;
use crate::support::outside_data;

static SPEC: LazyLock<Option<Value>> = LazyLock::new(|| {
    Some(serde_json::from_slice(&std::fs::read(outside_data("telegram/api.json")?).unwrap()).unwrap())
});

/// Each way in which a call departs from the reference.
pub fn check_call(method: &str, body: &Value) -> Vec<String> {
    let Some(spec) = &*SPEC else { return Vec::new() };
    match spec["methods"].as_object().unwrap().iter().find(|(name, _)| name.eq_ignore_ascii_case(method)) {
        Some((name, method)) => check_fields(name, method, body),
        None => vec![format!("{method} is not a method")],
    }
}

pub fn check_type(name: &str, value: &Value) -> Vec<String> {
    let Some(spec) = &*SPEC else { return Vec::new() };
    let holds = match name {
        "Integer" => value.is_i64(),
        "Float" => value.is_number(),
        "String" => value.is_string(),
        "Boolean" => value.is_boolean(),
        _ => match (name.strip_prefix("Array of "), &spec["types"][name]) {
            (Some(item), _) if value.is_array() => {
                return items(value).iter().flat_map(|value| check_type(item, value)).collect();
            }
            (Some(_), _) => false,
            (None, union) if union["subtypes"].is_array() => return check_any(&union["subtypes"], value),
            (None, object) => return check_fields(name, object, value),
        },
    };
    if holds { Vec::new() } else { vec![format!("{value} is not {name}")] }
}

/// The complaints of the type that comes closest.
fn check_any(types: &Value, value: &Value) -> Vec<String> {
    items(types).iter().map(|name| check_type(name.as_str().unwrap(), value)).min_by_key(Vec::len).unwrap()
}

fn check_fields(name: &str, described: &Value, value: &Value) -> Vec<String> {
    let Some(object) = value.as_object() else { return vec![format!("{value} is not {name}")] };
    let fields = items(&described["fields"]);
    let mut found: Vec<String> = fields
        .iter()
        .filter(|field| field["required"] == true && !object.contains_key(field["name"].as_str().unwrap()))
        .map(|field| format!("{name} lacks {}", field["name"]))
        .collect();
    for (key, value) in object {
        match fields.iter().find(|field| field["name"] == **key) {
            Some(field) => found
                .extend(check_any(&field["types"], value).iter().map(|why| format!("{name}.{key}: {why}"))),
            None => found.push(format!("{name} has no field {key}")),
        }
    }
    found
}
