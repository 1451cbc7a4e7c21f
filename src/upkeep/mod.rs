//! What keeps biseo running for months: the system's supervisor, backups, logs, and letting go of old files.

pub mod backup;
pub mod daily;
pub mod logs;
pub mod restarts;
pub mod restore;
mod scrub;
pub mod service;
