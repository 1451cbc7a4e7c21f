//! Discord, on serenity.
