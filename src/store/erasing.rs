//! Takes words out of stored rows, and then out of the database's files.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Json, change, row, rows};

pub const GONE: &str = "…";

/// Blanks each string in a JSON column that `goes` picks, by its row, its key and its text. A string that `T` can't do
/// without, such as the name of a variant, is biseo's own word and stays. Returns the rows that changed.
/// A row is parsed only if `suspect` picks it by its id and its JSON.
pub fn blank<T: DeserializeOwned>(
    db: &Connection,
    table: &str,
    column: &str,
    suspect: impl Fn(i64, &str) -> bool,
    goes: impl Fn(i64, &str, &str) -> bool,
) -> Result<Vec<i64>> {
    let sql = format!("SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL");
    let picked = rows(db, &sql, [], |row| {
        if !suspect(row.get(0)?, row.get_ref(1)?.as_str()?) {
            return Ok(None);
        }
        let (id, Json::<Value>(json)) = row.try_into()?;
        let mut places = Vec::new();
        strings(&json, "", "", &mut |place, key, text| {
            places.extend((key != "action" && goes(id, key, text)).then(|| place.to_owned()));
        });
        Ok((!places.is_empty()).then_some((id, json, places)))
    })?;
    let mut changed = Vec::new();
    for (id, before, places) in picked.into_iter().flatten() {
        let after = places.iter().fold(before.clone(), |json, place| {
            let mut tried = json.clone();
            tried.pointer_mut(place).into_iter().for_each(|text| *text = GONE.into());
            if T::deserialize(&tried).is_ok() { tried } else { json }
        });
        if after != before {
            change(db, &format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"), (Json(after), id))?;
            changed.push(id);
        }
    }
    Ok(changed)
}

/// Visits every string, with its JSON pointer and the key that it stands under.
fn strings(json: &Value, place: &str, key: &str, visit: &mut impl FnMut(&str, &str, &str)) {
    match json {
        Value::String(text) => visit(place, key, text),
        Value::Array(items) => {
            items.iter().zip(0..).for_each(|(item, at)| strings(item, &format!("{place}/{at}"), key, visit))
        }
        Value::Object(fields) => fields.iter().for_each(|(key, field)| {
            strings(field, &format!("{place}/{}", key.replace('~', "~0").replace('/', "~1")), key, visit);
        }),
        _ => {}
    }
}

/// Rewrites the database and empties its log, since old bytes linger in both. Not inside a transaction.
pub fn sweep(db: &Connection) -> Result<()> {
    db.execute_batch("VACUUM")?;
    let busy = row(db, "PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    ensure!(busy != Some(true), "another program is reading the database");
    Ok(())
}
