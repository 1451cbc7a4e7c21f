//! What the owner sends. Each message holds a word of its own, by which its answer and its traces are found.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use regex::Regex;
use serde_json::json;

use crate::support::claude::{Gate, MockClaude, Step};
use crate::support::phone::{Draft, OWNER, Phone, Upload};
use crate::support::speech;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Task,
    Fact,
    Search,
    Reminder,
    /// Undo, on the newest task that has been confirmed.
    Press,
    Dump,
    Voice,
    Chat,
    /// A turn that adds a task with a tool.
    ToolTurn,
    /// A turn whose model refuses, says nothing, or stalls in the middle of its answer.
    BadTurn,
    Child,
    JobRun,
    NewJob,
}

/// Shares of a thousand. Whisper and Claude Code take a hundred times as long as a command.
pub const KINDS: [(Kind, u32); 12] = [
    (Kind::Task, 540),
    (Kind::Fact, 120),
    (Kind::Search, 50),
    (Kind::Reminder, 40),
    (Kind::Press, 210),
    (Kind::Dump, 4),
    (Kind::Voice, 4),
    (Kind::Chat, 10),
    (Kind::ToolTurn, 6),
    (Kind::BadTurn, 8),
    (Kind::Child, 4),
    (Kind::JobRun, 4),
];

impl Kind {
    pub fn draw(chance: &mut StdRng) -> Self {
        KINDS.choose_weighted(chance, |(_, share)| *share).unwrap().0
    }
}

pub struct Sent {
    pub kind: Kind,
    pub side: usize,
    /// The owner's message, or the bot's whose button was pressed.
    pub message: u64,
    /// The number in its word. A press has its task's.
    pub mark: usize,
}

/// One platform, and what has been seen there.
pub struct Side {
    pub phone: Arc<dyn Phone>,
    read_to: u64,
    last_task: usize,
    /// A confirmed task's message, and its mark.
    undoable: Vec<(u64, usize)>,
}

pub struct Traffic {
    pub sides: [Side; 2],
    pub sent: Vec<Sent>,
    confirmed: HashSet<usize>,
    stalled: Gate,
    note: Option<Vec<u8>>,
}

/// The marks in a text.
pub fn marks(text: &str) -> impl Iterator<Item = usize> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\bx([0-9]+)x\b").unwrap());
    WORD.captures_iter(text).map(|found| found[1].parse().unwrap())
}

impl Traffic {
    pub fn new(phones: [Arc<dyn Phone>; 2]) -> Self {
        Self {
            sides: phones.map(|phone| Side { phone, read_to: 0, last_task: 0, undoable: Vec::new() }),
            sent: Vec::new(),
            confirmed: HashSet::new(),
            stalled: Gate::new(),
            note: speech::model().map(|_| std::fs::read(speech::fixture("short-en.ogg")).unwrap()),
        }
    }

    /// What can't be sent, for want of a button or a speech model, is a task instead.
    pub fn send(&mut self, side: usize, kind: Kind, claude: &MockClaude) {
        self.read();
        let (mark, on) = (self.sent.len(), &mut self.sides[side]);
        let word = format!("x{mark}x");
        let ask = |text: String, steps: Vec<Step>| {
            claude.on(&format!("\n{text}"), steps);
            Draft::text(&text)
        };
        let draft = match kind {
            Kind::Press if let Some((message, mark)) = on.undoable.pop() => {
                on.phone.press(OWNER, message, "Undo");
                return self.sent.push(Sent { kind, side, message, mark });
            }
            Kind::Voice if let Some(note) = &self.note => Draft::file(Upload::VoiceNote(note.clone())),
            Kind::Press | Kind::Voice => return self.send(side, Kind::Task, claude),
            Kind::Task => {
                on.last_task = mark;
                Draft::text(&format!("/task pay bill {word}"))
            }
            Kind::Fact => Draft::text(&format!("/remember locker {word} 배포")),
            Kind::Search => Draft::text(&format!("/recall {word}")),
            Kind::Reminder => Draft::text(&format!("/remind in 5 minutes water {word}")),
            Kind::Dump => {
                Draft::text(&format!("/braindump I need to sell {word}. What if we rented {word}?"))
            }
            Kind::Chat => ask(format!("ponder {word}"), vec![Step::parts(["Pondered ", &word])]),
            Kind::ToolTurn => {
                let add = Step::tool("add_task", json!({ "text": format!("fetch {word}") }));
                ask(format!("arrange {word}"), vec![add, Step::say(format!("Arranged {word}"))])
            }
            Kind::BadTurn => {
                let step = match mark % 6 {
                    0 => Step::status(500, "api_error"),
                    1 => Step::status(429, "rate_limit_error"),
                    2 => Step::status(401, "authentication_error"),
                    3 => Step::empty(),
                    _ => Step::say("At last ").and_wait(&self.stalled).and_say(&word),
                };
                ask(format!("attempt {word}"), vec![step])
            }
            Kind::Child => {
                let task = ask(format!("dig {word}"), vec![Step::say(format!("Dug {word}"))]).text;
                let spawn = Step::tool("spawn", json!({ "task": task }));
                ask(format!("delegate {word}"), vec![spawn, Step::say(format!("Delegated {word}"))])
            }
            // Each side's job is its first message.
            Kind::NewJob => Draft::text(&format!("/schedule every day at 10am check {word}")),
            Kind::JobRun => Draft::text(&format!("/schedule run check-x{side}x")),
        };
        self.sent.push(Sent { kind, side, message: on.phone.send(draft), mark });
    }

    /// Lets the answers that have stalled so far go on.
    pub fn unstall(&mut self) {
        std::mem::take(&mut self.stalled).open();
    }

    /// Whether the newest task on each side has been answered.
    pub fn is_caught_up(&mut self) -> bool {
        self.read();
        self.sides.iter().all(|side| self.confirmed.contains(&side.last_task))
    }

    fn read(&mut self) {
        for side in &mut self.sides {
            for shown in side.phone.shown_after(side.read_to) {
                side.read_to = shown.id;
                let Some(mark) = marks(&shown.text).next() else { continue };
                if self.confirmed.insert(mark) && shown.text.starts_with("Task added: pay") {
                    side.undoable.push((shown.id, mark));
                }
            }
        }
    }
}
