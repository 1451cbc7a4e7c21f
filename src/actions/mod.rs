//! Everything that biseo can do, each written once. Commands, buttons, the CLI, the schedule and an agent's tools
//! are thin doors onto these, and one check stands behind them all.

mod approvals;
mod braindump;
mod calendar;
mod chats;
mod children;
mod choosing;
mod company;
mod context;
mod conversation;
mod curating;
mod delegation;
mod downtime;
mod errands;
mod events;
mod filing;
mod forget;
mod guests;
mod jobs;
mod keeping;
mod listing;
mod memory;
mod meta;
mod nudges;
mod outside;
mod oversight;
mod results;
mod routines;
mod staff;
mod status;
mod sync;
mod tasks;
mod tidy;
mod timetable;
mod tokens;
mod trip;
mod undo;
mod why;
mod world;

pub use approvals::{Decide, ask_permission, ask_question, lapse_question, waiting_questions};
pub use braindump::{BrainDump, Transcript};
pub use chats::{Here, Welcome};
pub use children::{ShowEnvelope, Yield};
pub use choosing::ChooseRoute;
pub use company::ChatWith;
pub use context::Context;
pub use conversation::{Clear, Converse, Stop};
pub use delegation::{Delegate, Spawn, Start};
pub use downtime::Back;
pub use errands::offered_tools;
pub use filing::{Correct, Refile, corrected_names, dump_mentions, dump_tasks};
pub use guests::Visit;
pub use jobs::{JobOrder, ListJobs, ManageJob, RunJob, Schedule, prompt_jobs};
pub use keeping::Remembered;
pub use listing::{Action, Door, MESSAGE_SCOPE, commands, invoke, opens_to, scopes};
pub use memory::{Diary, Recall, Remember};
pub use meta::{Notice, ask_for_text, menu, retryable};
pub use oversight::{AgentActivity, CheckAgent, StopAgent};
pub use routines::Brief;
pub use staff::{CloneAgent, DeleteAgent, ListAgents, SaveAgent, ShowAgent};
pub use status::{Status, explain_health, explain_problem, explain_refusal};
pub use tasks::{ChangeTasks, ListTasks, Ring};
pub use timetable::{RunRoutine, check_routines, routine_jobs};
pub use tokens::{CreateToken, ListTokens, RevokeToken};
pub use trip::make_trip;
pub use undo::Undo;
pub use why::receipt;
pub use world::World;

use crate::chat::{Command, Takes};
use listing::{Listing, list, tool, trip};

#[rustfmt::skip]
const ACTIONS: &[Listing] = &[
    tool::<BrainDump>().command("braindump", Takes::Text).in_order(),
    tool::<Remember>().command("remember", Takes::Text),
    tool::<Recall>().command("recall", Takes::Text),
    tool::<forget::Forget>().command("forget", Takes::Text).in_order(),
    tool::<tasks::AddTask>().command("task", Takes::Text),
    tool::<ListTasks>().command("tasks", Takes::MaybeText),
    tool::<tasks::Remind>().command("remind", Takes::Text),
    tool::<calendar::ShowAgenda>().command("agenda", Takes::MaybeText).needs_calendar(),
    tool::<events::AddEvent>().command("event", Takes::Text).needs_calendar(),
    list::<Undo>().command("undo", Takes::Nothing).in_order(),
    tool::<routines::Brief>().command("brief", Takes::Nothing),
    list::<routines::WrapUp>().command("wrap-up", Takes::Nothing),
    list::<routines::WeeklyReview>().command("weekly-review", Takes::Nothing),
    list::<sync::Sync>().command("sync", Takes::Nothing),
    tool::<timetable::SetRoutine>().command("routine", Takes::MaybeText).administers(),
    tool::<ListJobs>().command("schedule", Takes::MaybeText).administers(),
    list::<company::PickAgent>().command("agent", Takes::MaybeText).in_order(),
    list::<company::Handoff>().command("handoff", Takes::Text).in_order(),
    list::<Here>().command("here", Takes::MaybeText),
    list::<Stop>().command("stop", Takes::Nothing),
    list::<Clear>().command("clear", Takes::Nothing).in_order(),
    list::<why::Why>().command("why", Takes::Nothing),
    list::<Status>().command("status", Takes::Nothing),
    list::<meta::Help>().command("help", Takes::Nothing),
    tool::<tasks::ChangeTask>(),
    tool::<calendar::FreeTime>().needs_calendar(),
    tool::<events::MoveEvent>().needs_calendar(),
    tool::<events::CancelEvent>().needs_calendar(),
    list::<events::Create>(),
    list::<events::Alter>(),
    trip::<calendar::ReadDays>(),
    trip::<events::Create>(),
    trip::<events::Check>(),
    trip::<events::Apply>(),
    tool::<Correct>(),
    tool::<curating::ReadMemory>(),
    tool::<curating::Curate>(),
    tool::<Spawn>(),
    tool::<Yield>(),
    tool::<crate::agents::Findings>(),
    tool::<Schedule>().administers(),
    tool::<ManageJob>().administers(),
    tool::<results::SendFile>(),
    tool::<jobs::NothingNew>(),
    list::<braindump::Sort>(),
    list::<braindump::Sorted>(),
    list::<braindump::Transcript>(),
    list::<Refile>(),
    tool::<Diary>().part_of(MESSAGE_SCOPE),
    list::<forget::Erase>(),
    list::<tidy::Tidy>(),
    list::<tidy::Tidied>(),
    list::<ChangeTasks>().part_of(tasks::ChangeTask::NAME),
    list::<Ring>(),
    list::<routines::Reflect>(),
    list::<routines::Comment>(),
    list::<nudges::Nudges>(),
    list::<RunRoutine>(),
    list::<Back>(),
    trip::<outside::Gather>(),
    list::<Converse>().part_of(MESSAGE_SCOPE),
    list::<conversation::Answered>(),
    list::<ChatWith>(),
    list::<Visit>(),
    list::<guests::Visited>(),
    list::<ShowEnvelope>(),
    list::<ListAgents>(),
    list::<ShowAgent>(),
    list::<SaveAgent>(),
    list::<CloneAgent>(),
    list::<DeleteAgent>(),
    list::<StopAgent>(),
    list::<AgentActivity>(),
    list::<CheckAgent>(),
    list::<oversight::AgentChecked>(),
    list::<Decide>(),
    list::<Delegate>().part_of(Spawn::NAME),
    list::<delegation::Delegated>(),
    list::<delegation::FullReport>(),
    list::<ChooseRoute>().part_of(Spawn::NAME),
    list::<choosing::RouteChosen>(),
    list::<jobs::RunJob>(),
    list::<jobs::JobRan>(),
    list::<CreateToken>(),
    list::<ListTokens>(),
    list::<RevokeToken>(),
    list::<Welcome>(),
    list::<Notice>(),
    list::<meta::Retry>(),
    list::<meta::NeverMind>(),
];
