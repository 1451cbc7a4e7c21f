//! Every integration test, in one program.

#![allow(clippy::unwrap_used)]

mod binary;
mod calendar;
mod chaos;
mod claude;
mod conversations;
mod discord;
mod docs;
mod feeds;
mod fuzz;
mod hooks;
mod imessage;
mod import;
mod inputs;
mod memory;
mod properties;
mod routing;
mod sorting;
mod support;
mod telegram;
mod terminal;
mod things;
mod upkeep;
mod voice;
mod web;
