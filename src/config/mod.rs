//! What the owner has set, where their folder is, and the words that biseo says.

mod secret;

pub use secret::Secret;
