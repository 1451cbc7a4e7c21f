//! Takes the credentials out of a config, so that a backup can be kept anywhere.

use anyhow::Result;
use toml::{Table, Value};

use crate::config::is_secret_variable;

/// Stands in for a calendar's address. It can't be read, so the calendar is reported and not taken to be empty.
const NO_ADDRESS: &str = "paste-the-address-here-again";

/// The config without them, and their keys. Comments go too, since an old token is often kept in one.
pub fn scrubbed(config: &str) -> Result<(String, Vec<String>)> {
    let (mut config, mut keys) = (config.parse::<Table>()?, Vec::new());
    // A station is a mistake without its key.
    for (section, key) in
        [("telegram", "token"), ("discord", "token"), ("weather", "airkorea_key"), ("weather", "station")]
    {
        let removed = config.get_mut(section).and_then(|section| section.as_table_mut()?.remove(key));
        keys.extend(removed.map(|_| format!("{section}.{key}")));
    }
    for (section, settings) in
        config.iter_mut().filter_map(|(name, value)| Some((name, value.as_table_mut()?)))
    {
        settings.retain(|key, value| {
            let is_secret = key.ends_with("_url") && has_login(value);
            keys.extend(is_secret.then(|| format!("{section}.{key}")));
            !is_secret
        });
    }
    if let Some(env) = config.get_mut("claude").and_then(|claude| claude.get_mut("env")?.as_table_mut()) {
        env.retain(|name, value| {
            let is_secret = is_secret_variable(name) || has_login(value);
            keys.extend(is_secret.then(|| format!("claude.env.{name}")));
            !is_secret
        });
    }
    let calendars = config.get_mut("calendars").and_then(Value::as_array_mut).into_iter().flatten();
    for calendar in calendars.filter_map(Value::as_table_mut) {
        let name = calendar.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
        keys.extend(calendar.remove("password").map(|_| format!("calendars.{name}.password")));
        let is_feed = calendar.get("ics").and_then(Value::as_str).is_some_and(|ics| ics.contains("://"));
        if is_feed || calendar.get("caldav").is_some_and(has_login) {
            keys.push(format!("calendars.{name}.{}", if is_feed { "ics" } else { "caldav" }));
            calendar.remove("caldav");
            calendar.insert("ics".to_owned(), NO_ADDRESS.into());
        }
    }
    Ok((config.to_string(), keys))
}

fn has_login(address: &Value) -> bool {
    address
        .as_str()
        .and_then(|address| address.rsplit_once('@'))
        .is_some_and(|(before, _)| before.contains(':'))
}
