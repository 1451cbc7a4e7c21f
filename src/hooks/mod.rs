//! The deterministic stages that a message passes on its way to an action, in this order.
//!
//! 1. [`prompt_enforcer`]: voice becomes text.
//! 2. [`stop_enforcer`]: from here a reply is owed.
//! 3. [`owners`]: the owner's executables, first so that nothing is kept of a message that they block.
//! 4. [`auto_memory`]: the diary, and the [`statements`] that are worth remembering.
//! 5. [`new_topic`]: whether it answers something that biseo said, or calls for a fresh start.
//!
//! What they have to say goes under the reply, as [`asides`].

pub mod asides;
pub mod auto_memory;
pub mod new_topic;
pub mod owners;
pub mod prompt_enforcer;
pub mod statements;
pub mod stop_enforcer;
