//! Tasks, follow-ups and reminders are one thing: a task with an optional time and person.

mod table;
mod task;
pub mod things;

pub use table::{add, count_added, done_between, get, next_ring, open, remove, ringing, save};
pub use task::{Change, Quiet, State, Task};
