//! The deterministic stages that a message passes before it is routed, in this order.
//!
//! 1. [`prompt_enforcer`]: voice becomes text.
//! 2. [`stop_enforcer`]: from here a reply is owed.
//! 3. [`auto_memory`]: what should be kept is kept, wherever the message goes.
//! 4. [`new_topic`]: whether it may be answering something that biseo said.

pub mod auto_memory;
pub mod new_topic;
pub mod prompt_enforcer;
pub mod stop_enforcer;
