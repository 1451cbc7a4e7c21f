//! Claude Code as the brain: who the agents are, their sessions and runs, and the CLI that does the thinking.
//! Nothing here knows what an action does: tools are schemas, and the pipeline answers their calls.

mod brain;
pub mod briefing;
pub mod claude;
mod envelope;
mod errand;
mod profile;
pub mod questions;
pub mod runs;
pub mod sessions;
mod staff;
mod workspace;

pub use brain::Brain;
pub use envelope::{Envelope, Findings};
pub use errand::{Errand, Halt, Kind, Project, Said};
pub use profile::Profile;
pub use staff::{BLANK, MAIN, Staff};
