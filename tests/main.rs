//! Every integration test, in one program.

#![allow(clippy::unwrap_used)]

mod support;

mod discord;

mod telegram;

mod voice;

mod sorting;
