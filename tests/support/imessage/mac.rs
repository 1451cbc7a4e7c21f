//! Messages on a Mac, and what imsg answers about it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use biseo::clock::Clock;
use rusqlite::Connection;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use crate::support::phone::{Place, SendFault, Shown};

pub struct Mac {
    pub clock: Clock,
    pub folder: PathBuf,
    /// Only the columns that biseo reads.
    database: Connection,
    pub rows: Vec<Value>,
    chats: Vec<Value>,
    pub shown: Vec<Shown>,
    pub children: Vec<Child>,
    pub faults: VecDeque<SendFault>,
    pub violations: Vec<String>,
    /// As from macOS 26, a person has one chat for every service.
    pub mixes_services: bool,
    /// The owner shares the Mac's Apple ID, so that each message is both sent and received.
    pub echoes: bool,
    pub denies_disk: bool,
    pub denies_automation: bool,
}

pub struct Child {
    pub arguments: String,
    /// The names in its environment.
    pub variables: String,
    /// Taking it away ends the child.
    pub output: Option<UnboundedSender<String>>,
    pub is_watching: bool,
    pub is_hung: bool,
}

impl Child {
    pub fn write(&self, line: impl ToString) {
        self.output.as_ref().filter(|_| !self.is_hung).map(|output| output.send(line.to_string()));
    }

    fn notify(&self, row: &Value) {
        self.write(
            json!({ "jsonrpc": "2.0", "method": "message", "params": { "subscription": 1, "message": row } }),
        );
    }
}

pub fn handle(person: u64) -> String {
    format!("+8210{person:08}")
}

impl Mac {
    pub fn new(clock: Clock, folder: &Path) -> Self {
        let database = Connection::open(folder.join("chat.db")).unwrap();
        let schema =
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE message (guid, service)";
        database.execute_batch(schema).unwrap();
        let (rows, chats, shown, children, faults, violations) = Default::default();
        Self {
            clock,
            folder: folder.to_owned(),
            database,
            rows,
            chats,
            shown,
            children,
            faults,
            violations,
            mixes_services: true,
            echoes: false,
            denies_disk: false,
            denies_automation: false,
        }
    }

    /// Writes a row in the chat with `other`, a person or a group, and returns its id. `fields` override its own.
    pub fn add(&mut self, other: &str, service: &str, fields: Value) -> u64 {
        let (id, is_group) = (self.rows.len() as u64 + 1, other.starts_with("chat"));
        let prefix = if self.mixes_services { "any" } else { service };
        let guid = format!("{prefix};{};{other}", if is_group { '+' } else { '-' });
        let known = self.chats.iter().position(|chat| chat["guid"] == guid);
        let chat = known.map(|index| self.chats.remove(index)).unwrap_or_else(
            || json!({ "id": self.chats.len() + 1, "guid": guid, "identifier": other, "service": service }),
        );
        let mut row = json!({
            "id": id, "guid": biseo::store::random_name(), "chat_id": chat["id"], "chat_guid": guid,
            "chat_identifier": other, "is_group": is_group, "sender": other, "is_from_me": false, "text": "",
            "created_at": self.clock.now(), "attachments": [], "reactions": [],
        });
        self.chats.insert(0, chat);
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.database.execute("INSERT INTO message VALUES (?, ?)", (row["guid"].as_str(), service)).unwrap();
        self.children.iter().filter(|child| child.is_watching).for_each(|child| child.notify(&row));
        self.rows.push(row);
        id
    }

    pub fn answer(&mut self, child: usize, request: &Value) {
        let (params, limit) =
            (&request["params"], request["params"]["limit"].as_u64().unwrap_or(20) as usize);
        let result = match request["method"].as_str().unwrap() {
            _ if self.children[child].is_hung => return,
            _ if self.denies_disk => Err((-32603, "The database requires Full Disk Access permission.")),
            "chats.list" => Ok(json!({ "chats": self.chats.iter().take(limit).collect::<Vec<_>>() })),
            "messages.history" => {
                let rows = self.rows.iter().rev().filter(|row| row["chat_id"] == params["chat_id"]);
                Ok(json!({ "messages": rows.take(limit).collect::<Vec<_>>() }))
            }
            // The backlog may well overtake the answer.
            "watch.subscribe" => {
                let since = params["since_rowid"].as_i64().filter(|since| *since != 0).unwrap_or(i64::MAX);
                let missed = self.rows.iter().filter(|row| row["id"].as_i64().unwrap() > since);
                missed.for_each(|row| self.children[child].notify(row));
                self.children[child].is_watching = true;
                Ok(json!({ "subscription": 1 }))
            }
            "send" if self.denies_automation => Err((-32603, "AppleScript failed: 권한이 없습니다. (-1743)")),
            "send" => match self.faults.pop_front().unwrap_or(SendFault::None) {
                SendFault::None => Ok(self.send(params)),
                SendFault::AnswerLost => {
                    self.children[child].output = None;
                    Ok(self.send(params))
                }
                SendFault::Blocked => Err((-32602, "no such recipient")),
                _ => Err((-32603, "AppleScript failed: Messages isn't running. (-600)")),
            },
            _ => Err((-32601, "no such method")),
        };
        self.children[child].write(match result {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }),
            Err((code, why)) => {
                json!({ "jsonrpc": "2.0", "id": request["id"], "error": { "code": code, "message": "Error", "data": why } })
            }
        });
    }

    fn send(&mut self, params: &Value) -> Value {
        let (to, markup) = (params["to"].as_str().unwrap(), params["text"].as_str().unwrap_or_default());
        if params["service"] != "imessage" || markup.is_empty() != params["file"].is_string() {
            self.violations.push(format!("not one text or file by iMessage: {params}"));
        }
        let file = params["file"].as_str().map(Path::new).map(|path| {
            (path.file_name().unwrap().to_str().unwrap().to_owned(), std::fs::read(path).unwrap())
        });
        let mut fields = match &file {
            Some((name, _)) => json!({ "text": "\u{FFFC}", "attachments": [{ "transfer_name": name }] }),
            None => json!({ "text": markup }),
        };
        if self.echoes {
            self.add(to, "iMessage", fields.clone());
        }
        fields["is_from_me"] = true.into();
        let id = self.add(to, "iMessage", fields);
        let (text, choices) =
            markup.rsplit_once("\n\n").filter(|(_, last)| last.starts_with('[')).unwrap_or((markup, ""));
        self.shown.push(Shown {
            id,
            place: Place::Direct(to[5..].parse().unwrap()),
            text: text.to_owned(),
            markup: markup.to_owned(),
            buttons: read_choices(choices).map(|(label, _)| label.to_owned()).collect(),
            reply_to: None,
            file,
        });
        // imsg names the message only if it finds it in time.
        match id % 2 {
            0 => json!({ "ok": true }),
            _ => json!({ "ok": true, "id": id, "guid": self.rows[id as usize - 1]["guid"] }),
        }
    }
}

/// Each choice's label, and what to type for it: `[2] Undo` or `[1 done]`.
pub fn read_choices(lines: &str) -> impl Iterator<Item = (&str, &str)> {
    let choices = lines.lines().flat_map(|line| line.split("  "));
    let parts = choices.filter_map(|choice| choice.strip_prefix('[')?.split_once(']'));
    parts.map(|(typed, label)| (if label.is_empty() { typed } else { label.trim() }, typed))
}
