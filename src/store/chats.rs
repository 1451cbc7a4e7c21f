//! Who the owners are, which chats are served, and which of them is home.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::Connection;

use super::{Json, change, rows, state};
use crate::chat::{Address, Platform, Roster, ServedChat, UserId};

const HOME: &str = "home";

/// A chat counts only while the person who brought it in is an owner.
pub fn roster(db: &Connection, configured: &[(Platform, UserId)]) -> Result<Roster> {
    let mut owners = configured.to_vec();
    owners.extend(rows(db, "SELECT * FROM owners ORDER BY rowid", [], |row| {
        Ok((Json::get(row, "platform")?, UserId::new(row.get::<_, String>("user")?)))
    })?);
    let mut chats = rows(db, "SELECT * FROM chats ORDER BY id", [], |row| {
        let address: Address = Json::get(row, "address")?;
        let owner = (address.platform, UserId::new(row.get::<_, String>("owner")?));
        let chat = ServedChat { address, direct: row.get("direct")?, since: row.get("since")? };
        Ok(owners.iter().position(|known| *known == owner).map(|rank| (rank, chat)))
    })?;
    chats.sort_by_key(|chat| chat.as_ref().map(|(rank, _)| *rank));
    Ok(Roster { owners, chats: chats.into_iter().flatten().map(|(_, chat)| chat).collect() })
}

pub fn pair(db: &Connection, platform: Platform, user: &UserId) -> Result<()> {
    change(db, "INSERT OR IGNORE INTO owners VALUES (?, ?)", (Json(platform), user.as_str())).map(drop)
}

/// False if nobody with this id had paired.
pub fn unpair(db: &Connection, user: &UserId) -> Result<bool> {
    change(db, "DELETE FROM owners WHERE user = ?", [user.as_str()])
}

pub fn serve(
    db: &Connection,
    address: &Address,
    owner: &UserId,
    direct: bool,
    since: DateTime<Utc>,
) -> Result<()> {
    let sql = "INSERT INTO chats (address, owner, direct, since) VALUES (?, ?, ?, ?)
               ON CONFLICT (address) DO UPDATE SET owner = excluded.owner WHERE owner != excluded.owner";
    change(db, sql, (Json(address), owner.as_str(), direct, since)).map(drop)
}

/// False if it is a direct chat, which is always served.
pub fn leave(db: &Connection, address: &Address) -> Result<bool> {
    change(db, "DELETE FROM chats WHERE address = ? AND NOT direct", [Json(address)])
}

pub fn chosen_home(db: &Connection) -> Result<Option<Address>> {
    Ok(state::get(db, HOME)?.flatten())
}

pub fn choose_home(db: &Connection, address: Option<&Address>) -> Result<()> {
    state::set(db, HOME, &address)
}

/// Follows a chat, with its topics, to its new id.
pub fn moved(db: &Connection, from: &Address, to: &Address) -> Result<()> {
    let tables = ["chats", "inbox", "outbox", "tasks", "sessions"].map(|table| (table, "address", "$"));
    for (table, column, at) in tables.into_iter().chain([("prompt_jobs", "job", "$.creator.address")]) {
        let sql = format!(
            "UPDATE OR IGNORE {table} SET {column} = json_set({column}, '{at}.chat', ?)
             WHERE {column} -> '{at}.platform' = ? AND {column} ->> '{at}.chat' = ?"
        );
        db.execute(&sql, (to.chat.as_str(), Json(from.platform), from.chat.as_str()))?;
    }
    // What is chosen for a chat, such as its agent, has the address in its name.
    let [old, new] = [from, to].map(|address| format!(r#""chat":"{}""#, address.chat));
    db.execute("UPDATE OR IGNORE state SET name = replace(name, ?1, ?2) WHERE instr(name, ?1)", (old, new))?;
    match chosen_home(db)? {
        Some(home) if (home.platform, &home.chat) == (from.platform, &from.chat) => {
            choose_home(db, Some(&Address { chat: to.chat.clone(), ..home }))
        }
        _ => Ok(()),
    }
}

/// The chats that a message can reach now, the first owner's direct chat first.
#[derive(Debug, Clone)]
pub struct Reach {
    chats: Vec<ServedChat>,
    chosen_home: Option<Address>,
}

impl Reach {
    pub fn new(db: &Connection, roster: &Roster, running: &[Platform]) -> Result<Self> {
        let mut chats = roster.chats.clone();
        chats.push(ServedChat {
            address: Address::local(Platform::Terminal),
            direct: true,
            since: DateTime::UNIX_EPOCH,
        });
        chats.retain(|chat| running.contains(&chat.address.platform));
        Ok(Self { chats, chosen_home: chosen_home(db)? })
    }

    /// Where routines go.
    pub fn home(&self) -> Option<&Address> {
        self.chosen_home.as_ref().and_then(|home| self.find(home)).or_else(|| self.first_direct())
    }

    /// `wanted` if it can be reached, and otherwise home.
    pub fn or_home(&self, wanted: &Address) -> Option<&Address> {
        self.find(wanted).or_else(|| self.home())
    }

    pub fn first_direct(&self) -> Option<&Address> {
        self.chats.iter().find(|chat| chat.direct).map(|chat| &chat.address)
    }

    fn find(&self, wanted: &Address) -> Option<&Address> {
        self.chats.iter().map(|chat| &chat.address).find(|address| *address == wanted)
    }
}
