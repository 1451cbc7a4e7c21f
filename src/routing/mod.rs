//! Where a message goes. Pure functions of its text and of what biseo last said.

mod command;
mod follow_up;
pub mod registry;
mod revision;
mod routine;

pub use command::{Typed, command, slash};
pub use follow_up::{FollowUp, follow_up};
pub use revision::{Revision, announced_dump, revision};
pub use routine::{named_routine, says_half_of_day, switch};
