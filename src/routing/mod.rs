//! Where a message goes. Pure functions of its text and of what biseo last said.

mod command;
mod follow_up;
pub mod registry;
mod revision;

pub use command::{Typed, command, slash};
pub use follow_up::{FollowUp, follow_up};
pub use revision::{Revision, announced_dump, revision};
