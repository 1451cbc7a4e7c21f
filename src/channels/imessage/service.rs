//! Tells an iMessage from an SMS, whose sender anyone can forge. What can't be told is no iMessage.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::rpc::{Program, Rpc};
use super::wire::{Chat, Row};
use crate::chat::Problem;
use crate::config::resolve;
use crate::store::value;

const IMESSAGE: &str = "iMessage";
const DATABASE: &str = "~/Library/Messages/chat.db";
/// A message's chat is nearly always among the latest few, so all are listed only after those.
const LISTINGS: [u32; 2] = [20, 100_000];

#[derive(Default)]
pub struct Services(HashMap<i64, Chat>);

impl Services {
    /// None if the message is in no chat.
    pub async fn is_imessage(
        &mut self,
        rpc: &mut Rpc,
        program: &Program,
        row: &Row,
    ) -> Result<Option<bool>, Problem> {
        for limit in LISTINGS {
            if !self.0.contains_key(&row.chat_id) {
                self.0.extend(rpc.chats(limit).await?.into_iter().map(|chat| (chat.id, chat)));
            }
        }
        Ok(match self.0.get(&row.chat_id) {
            Some(chat) if chat.is_mixed() => Some(recorded(program, &row.guid).await? == IMESSAGE),
            chat => chat.map(|chat| chat.service == IMESSAGE),
        })
    }
}

/// One message's service, or nothing. imsg doesn't give it, so it is read from Messages' own database.
pub async fn recorded(program: &Program, guid: &str) -> Result<String, Problem> {
    let path = program.database.clone().unwrap_or_else(|| resolve(Path::new(DATABASE), Path::new("/")));
    let guid = guid.to_owned();
    let read = tokio::task::spawn_blocking(move || {
        let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        value(&db, "SELECT service FROM message WHERE guid = ?", [guid])
    });
    read.await.unwrap_or_else(|panicked| Err(panicked.into())).map(Option::unwrap_or_default).map_err(
        |error| match error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) {
            Some(ErrorCode::CannotOpen | ErrorCode::AuthorizationForStatementDenied) => Problem::NoDiskAccess,
            _ => Problem::Unreachable(format!("the Messages database can't be read: {error}")),
        },
    )
}
