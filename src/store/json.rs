//! A column that holds a typed value as JSON text.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Debug)]
pub struct Json<T>(pub T);

impl<T: DeserializeOwned> Json<T> {
    pub fn get(row: &rusqlite::Row<'_>, column: &str) -> rusqlite::Result<T> {
        Ok(row.get::<_, Self>(column)?.0)
    }

    pub fn get_optional(row: &rusqlite::Row<'_>, column: &str) -> rusqlite::Result<Option<T>> {
        Ok(row.get::<_, Option<Self>>(column)?.map(|json| json.0))
    }
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        slot.assign_transient_text(
            text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?,
        )
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
