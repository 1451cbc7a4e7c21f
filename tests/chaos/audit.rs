//! Holds what was sent against what the phones show, the database and the Markdown, and prints the counts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

use biseo::chat::Platform;
use biseo::store::rows;
use rusqlite::Connection;
use rusqlite::types::FromSql;

use super::rig::{Mishap, Rig};
use super::traffic::{Kind, Sent, marks};
use crate::support::phone::{SendFault, Shown};

#[derive(Default)]
struct Findings {
    counts: BTreeMap<String, usize>,
    wrong: Vec<String>,
}

impl Findings {
    fn count(&mut self, what: impl Into<String>, times: usize) {
        *self.counts.entry(what.into()).or_default() += times;
    }

    fn require(&mut self, holds: bool, otherwise: impl FnOnce() -> String) {
        self.wrong.extend((!holds).then(otherwise));
    }
}

/// Where each mark has turned up.
#[derive(Default)]
struct Traces {
    /// The messages that hold it, without second sends.
    shown: HashMap<usize, Vec<String>>,
    /// The replies that were given up after a day, of which a notice told.
    lapsed: HashMap<usize, Vec<String>>,
    /// The owner's messages that have been quoted by a reply, shown or lapsed.
    quoted: HashSet<u64>,
    tasks: HashMap<usize, usize>,
    /// Lines of memory, outside the index.
    entries: HashMap<usize, usize>,
    children: HashMap<usize, usize>,
    /// Tasks whose Undo reached biseo.
    pressed: HashSet<usize>,
    failed_presses: HashSet<usize>,
}

pub fn check(rig: &Rig) {
    let db = Connection::open(rig.biseo.file("biseo.db")).unwrap();
    let (mut found, mut traces) = (Findings::default(), Traces::default());
    database(&db, &mut found, &mut traces);
    memory(rig, &mut found, &mut traces);
    phones(rig, &db, &mut found, &mut traces);
    for sent in &rig.traffic.sent {
        found.count(format!("Sent: {:?}", sent.kind), 1);
        found.count("Sent in all", 1);
        match outcome(sent, &traces) {
            Ok(outcome) => found.count(format!("Ended: {outcome}"), 1),
            Err(why) => {
                let Sent { kind, side, mark, message } = sent;
                let shown = traces.shown.get(mark);
                found.wrong.push(format!("{kind:?} x{mark}x ({message} on side {side}) {why}: {shown:?}"));
            }
        }
    }
    let log = std::fs::read_to_string(rig.biseo.0.path().join("service.log")).unwrap();
    found.require(!log.contains("panicked"), || "the service panicked".to_owned());
    let refusals = log.lines().filter(|line| line.contains("disk is full") || line.contains("No space left"));
    found.count("Log lines about a full disk", refusals.count());
    found.count("Requests to the model", rig.claude.requests().len());
    found.count("Discord logins", rig.discord.tally().logins.len());
    rig.tally.iter().for_each(|(what, times)| found.count(format!("Fault: {what}"), *times));
    found.counts.iter().for_each(|(what, times)| println!("{times:>7}  {what}"));
    let some: Vec<&str> = found.wrong.iter().take(30).map(String::as_str).collect();
    assert!(some.is_empty(), "{} things are wrong:\n{}", found.wrong.len(), some.join("\n"));
}

fn outcome(sent: &Sent, traces: &Traces) -> Result<&'static str, &'static str> {
    let count = |counts: &HashMap<usize, usize>| counts.get(&sent.mark).copied().unwrap_or(0);
    let said = |texts: &HashMap<usize, Vec<String>>, words: &str| {
        texts.get(&sent.mark).into_iter().flatten().filter(|text| text.contains(words)).count()
    };
    let told = |words| said(&traces.shown, words) + said(&traces.lapsed, words);
    let (tasks, entries, children) = (count(&traces.tasks), count(&traces.entries), count(&traces.children));
    let (undone, failed) = (traces.pressed.contains(&sent.mark), told("Your message was") > 0);
    // What a success says, and whether what it leaves is there exactly once.
    let (words, is_kept) = match sent.kind {
        Kind::Voice if traces.quoted.contains(&sent.message) => return Ok("answered"),
        Kind::Voice => return Err("has no answer"),
        // Its answer has no word of its own. `database` has seen that each message has one.
        Kind::JobRun => return Ok("answered"),
        Kind::Press if !undone => return Ok("a press that Discord could not hand over"),
        Kind::Press if tasks == 1 && traces.failed_presses.contains(&sent.mark) => {
            return Ok("reported as failed");
        }
        Kind::Press => ("Undone.", tasks == 0),
        Kind::Task => ("Task added", tasks == 1 || undone),
        Kind::Fact => ("I'll remember", entries == 1),
        Kind::Search => ("I have nothing on", true),
        Kind::Reminder => ("I'll remind you", tasks == 1 && told("⏰") <= 1),
        // The whole dump is in the diary, and its idea on a page.
        Kind::Dump => ("Filed 2 things", tasks == 1 && entries == 2),
        Kind::Chat => ("Pondered", true),
        Kind::ToolTurn => ("Arranged", tasks == 1),
        Kind::BadTurn => ("At last", true),
        Kind::Child => ("Delegated", children == 1 && told("Dug") <= 1),
        Kind::NewJob => ("Scheduled", true),
    };
    match told(words) {
        _ if tasks > 1 || children > 1 || entries > if sent.kind == Kind::Dump { 2 } else { 1 } => {
            Err("is doubled")
        }
        0 if failed => Ok("reported as failed"),
        0 => Err("has no answer"),
        1 if !is_kept || failed => Err("was confirmed, and is not as the answer says"),
        1 if said(&traces.shown, words) == 0 => Ok("answered, in a notice of stale replies"),
        1 => Ok("answered"),
        _ => Err("was answered twice"),
    }
}

fn database(db: &Connection, found: &mut Findings, traces: &mut Traces) {
    found.require(column::<String>(db, "PRAGMA integrity_check") == ["ok"], || {
        "the database is damaged".into()
    });
    let orphans = column::<String>(db, "PRAGMA foreign_key_check");
    found.require(orphans.is_empty(), || format!("foreign keys are broken in {orphans:?}"));
    let number = |rows: &str| column::<u32>(db, &format!("SELECT count(*) FROM {rows}"))[0] as usize;
    for none in [
        "inbox WHERE ended_at IS NULL",
        "inbox WHERE who ->> 'owner' IS NOT NULL AND id NOT IN
             (SELECT event FROM outbox WHERE event IS NOT NULL AND state IN ('sent', 'lapsed'))",
        "outbox WHERE state IN ('pending', 'refused')",
        "outbox WHERE state = 'sent' AND amends IS NULL AND reply ->> 'text' != ''
             AND id NOT IN (SELECT reply FROM deliveries)",
        "outbox stale WHERE state = 'lapsed' AND reply ->> 'text' != '' AND NOT EXISTS (SELECT 1 FROM outbox
             WHERE event IS NULL AND state = 'sent' AND address = stale.address AND id > stale.id)",
        "effects",
        "runs WHERE ended_at IS NULL",
        "tasks WHERE state = 'open' AND ring_at IS NOT NULL",
    ] {
        found.require(number(none) == 0, || format!("{} in {none}", number(none)));
    }
    found.count("Events in the inbox, biseo's own included", number("inbox"));
    found.count("Jobs and routines that fell due", number("inbox WHERE key LIKE 'job:%'"));
    for kind in column::<String>(db, "SELECT errand ->> 'kind' FROM runs") {
        found.count(format!("Runs: {kind}"), 1);
    }
    let marked = |sql: &str| tally(column::<String>(db, sql).iter().flat_map(|text| marks(text)));
    traces.tasks = marked("SELECT title FROM tasks");
    traces.children = marked("SELECT errand ->> 'prompt' FROM runs WHERE errand ->> 'prompt' LIKE 'dig %'");
    let presses = "SELECT reply ->> 'text' FROM inbox JOIN outbox ON token = substr(body ->> 'press', 1, 16)";
    traces.pressed = marked(presses).into_keys().collect();
    traces.failed_presses = marked(&format!("{presses} WHERE inbox.state = 'failed'")).into_keys().collect();
    for text in column::<String>(db, "SELECT reply ->> 'text' FROM outbox WHERE state = 'lapsed' AND event") {
        file(&mut traces.lapsed, &text);
    }
    let quoted =
        "SELECT CAST(reply_to AS INTEGER) FROM outbox WHERE state = 'lapsed' AND reply_to IS NOT NULL";
    traces.quoted.extend(column::<i64>(db, quoted).into_iter().map(i64::cast_unsigned));
}

fn memory(rig: &Rig, found: &mut Findings, traces: &mut Traces) {
    let (mut entries, mut index) = (Vec::new(), Vec::new());
    let root = rig.biseo.file("memory");
    for page in walkdir::WalkDir::new(&root).into_iter().map(|page| page.unwrap().into_path()) {
        let is = |name| page.starts_with(root.join(name));
        // Reviews quote tasks by design.
        if page.extension().is_none_or(|ending| ending != "md") || is("daily") || is("weekly") {
            continue;
        }
        let text = std::fs::read_to_string(&page).unwrap();
        let lines = text.lines().flat_map(|line| marks(line).next());
        if is("MEMORY.md") || is("wiki/earlier.md") { &mut index } else { &mut entries }.extend(lines);
        let ids = tally(text.lines().filter_map(|line| Some(line.rsplit_once(" ^")?.1)));
        found.require(ids.values().all(|count| *count == 1), || format!("{page:?} has an entry twice"));
    }
    found.count("Memory entries", entries.len());
    traces.entries = tally(entries);
    for (mark, lines) in tally(index) {
        found.require(lines == 1, || format!("x{mark}x is in the index {lines} times"));
    }
}

fn phones(rig: &Rig, db: &Connection, found: &mut Findings, traces: &mut Traces) {
    let times = |what: &str| rig.tally.get(what).copied().unwrap_or(0);
    for phone in rig.traffic.sides.iter().map(|side| &side.phone) {
        let platform = phone.platform();
        found.wrong.extend(phone.violations());
        let sql = format!(
            "SELECT CAST(message AS INTEGER) FROM deliveries JOIN outbox ON id = deliveries.reply
             WHERE lower(address ->> 'platform') = lower('{platform}')"
        );
        let recorded: HashSet<u64> = column::<i64>(db, &sql).into_iter().map(i64::cast_unsigned).collect();
        let (shown, unrecorded): (Vec<Shown>, _) =
            phone.shown().into_iter().partition(|it| recorded.contains(&it.id));
        found.require(shown.len() == recorded.len(), || {
            format!("{platform} lacks a message that counts as sent")
        });
        // One with no twin went stale before it could be sent again.
        let is_twin =
            |copy: &&Shown| shown.iter().any(|it| it.id > copy.id && it.text.starts_with(&copy.text));
        let repeats = unrecorded.iter().filter(is_twin).count();
        let lost_answers = times(&format!("{:?}", Mishap::TelegramSend(SendFault::AnswerLost)));
        let most = if platform == Platform::Telegram { times("SIGKILL") + lost_answers } else { 0 };
        found.require(repeats <= most, || format!("{platform} had {repeats} messages twice"));
        found.count(format!("{platform}: messages from biseo"), shown.len() + unrecorded.len());
        found.count(format!("{platform}: sent twice"), repeats);
        for Shown { text, reply_to, .. } in &shown {
            traces.quoted.extend(reply_to);
            // The notice quotes lapsed replies, which are counted as such.
            if !text.starts_with("I couldn't get") {
                file(&mut traces.shown, text);
            }
        }
        // Telegram keeps a press for a bot that is away. Discord tells the owner that it failed.
        let (keeps, acknowledged) = (platform == Platform::Telegram, rig.discord.acknowledged_presses());
        for sent in rig.traffic.sent.iter().filter(|sent| sent.kind == Kind::Press) {
            let is_here = rig.traffic.sides[sent.side].phone.platform() == platform;
            let is_owed = is_here && (keeps || acknowledged.contains(&sent.message));
            found.require(!is_owed || traces.pressed.contains(&sent.mark), || {
                format!("x{}x lost a press", sent.mark)
            });
        }
    }
}

/// Under the first mark in it.
fn file(texts: &mut HashMap<usize, Vec<String>>, text: &str) {
    if let Some(mark) = marks(text).next() {
        texts.entry(mark).or_default().push(text.to_owned());
    }
}

fn column<T: FromSql>(db: &Connection, sql: &str) -> Vec<T> {
    rows(db, sql, [], |row| row.get(0)).unwrap()
}

fn tally<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
