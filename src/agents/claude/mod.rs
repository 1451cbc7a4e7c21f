//! Drives the Claude Code CLI over stream-json. It knows nothing of chat, SQLite or actions.
//!
//! A [`Launch`] becomes a [`Process`]; each [`Input`] sent to it yields [`TurnEvent`]s, the last of them `Done`.

mod child;
mod container;
mod driver;
mod event;
mod failure;
mod input;
mod install;
mod launch;
mod links;
mod process;
mod requests;
mod rules;
mod servers;
mod tether;
mod turn;

pub use container::{Container, find_image};
pub use event::{Answer, Ending, Question, RequestId, TurnEvent, Usage};
pub use failure::Failure;
pub use input::Input;
pub use install::{Install, inherited, logged_in, project_name, sandbox_available, version};
pub use launch::{Instructions, Launch, Session, SessionId, Tool};
pub use process::Process;
pub use rules::{deny_all_but, denying, denying_from_afar};
pub use servers::find_mcp_servers;
