//! Where a message goes. Pure functions of its text and of what biseo last said.

mod command;
mod follow_up;
pub mod registry;

pub use command::{Typed, command};
pub use follow_up::{FollowUp, follow_up};
