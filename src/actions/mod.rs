//! Everything that biseo can do, each written once. Commands, buttons, the CLI and the schedule are thin doors
//! onto these, and one check stands behind them all.

mod braindump;
mod chats;
mod context;
mod memory;
mod meta;
mod routines;
mod status;
mod tasks;
mod undo;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use braindump::BrainDump;
pub use chats::{Here, Welcome};
pub use context::{Context, World};
pub use memory::{Diary, Recall, Remember};
pub use meta::{Notice, Retry, ask_for_text, menu};
pub use routines::routine_jobs;
pub use status::{Status, explain_problem};
pub use tasks::{ChangeTasks, ListTasks, Ring};

use crate::chat::{Call, Outcome};

#[rustfmt::skip]
const ACTIONS: &[Listing] = &[
    list::<BrainDump>().command("braindump", Takes::Text).in_order(),
    list::<Remember>().command("remember", Takes::Text),
    list::<Recall>().command("recall", Takes::Text),
    list::<tasks::AddTask>().command("task", Takes::Text),
    list::<ListTasks>().command("tasks", Takes::MaybeText),
    list::<tasks::Remind>().command("remind", Takes::Text),
    list::<undo::Undo>().command("undo", Takes::Nothing).in_order(),
    list::<routines::Brief>().command("brief", Takes::Nothing),
    list::<routines::WrapUp>().command("wrap-up", Takes::Nothing),
    list::<routines::WeeklyReview>().command("weekly-review", Takes::Nothing),
    list::<Here>().command("here", Takes::MaybeText),
    list::<Status>().command("status", Takes::Nothing),
    list::<meta::Help>().command("help", Takes::Nothing),
    list::<braindump::Sort>(),
    list::<braindump::Transcript>(),
    list::<Diary>(),
    list::<ChangeTasks>(),
    list::<Ring>(),
    list::<routines::Reflect>(),
    list::<Welcome>(),
    list::<Notice>(),
    list::<Retry>(),
    list::<meta::NeverMind>(),
];

/// The struct is the action's arguments.
pub trait Action: Serialize + DeserializeOwned {
    const NAME: &'static str;
    const DOORS: &'static [Door];

    /// Runs inside the event's transaction. A request that can't be met is a failed outcome, not an error.
    fn run(self, cx: &mut Context<'_>) -> Result<Outcome>;

    fn call(&self) -> Call {
        Call { action: Self::NAME.to_owned(), args: serde_json::json!(self) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Door {
    /// A command, or a message that was routed here.
    Message,
    Button,
    Cli,
    /// The schedule, and biseo's own notices.
    Biseo,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    MaybeText,
    /// Sent bare, it takes the next message.
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Command {
    pub name: &'static str,
    pub takes: Takes,
    /// Whether it must wait for the messages before it, such as a voice note that is being transcribed.
    pub in_order: bool,
    action: &'static str,
}

impl Command {
    pub fn call(&self, text: &str) -> Call {
        let call = Call { action: self.action.to_owned(), args: serde_json::json!({}) };
        if self.takes == Takes::Nothing { call } else { call.with("text", text) }
    }

    pub fn is<A: Action>(&self) -> bool {
        self.action == A::NAME
    }
}

pub fn commands() -> impl Iterator<Item = &'static Command> {
    ACTIONS.iter().filter_map(|listing| listing.command.as_ref())
}

pub fn invoke(cx: &mut Context<'_>, door: Door, call: &Call) -> Result<Outcome> {
    let listing = ACTIONS.iter().find(|listing| listing.name == call.action && listing.doors.contains(&door));
    let listing =
        listing.ok_or_else(|| anyhow::anyhow!("there is no action `{}` for {door:?}", call.action))?;
    (listing.run)(cx, &call.args)
}

struct Listing {
    name: &'static str,
    doors: &'static [Door],
    command: Option<Command>,
    run: fn(&mut Context<'_>, &serde_json::Value) -> Result<Outcome>,
}

const fn list<A: Action>() -> Listing {
    Listing { name: A::NAME, doors: A::DOORS, command: None, run: |cx, args| A::deserialize(args)?.run(cx) }
}

impl Listing {
    const fn command(self, name: &'static str, takes: Takes) -> Self {
        Self { command: Some(Command { name, takes, in_order: false, action: self.name }), ..self }
    }

    const fn in_order(mut self) -> Self {
        if let Some(command) = &mut self.command {
            command.in_order = true;
        }
        self
    }
}
