//! Every integration test, in one program.

#![allow(clippy::unwrap_used)]

mod binary;
mod calendar;
mod claude;
mod conversations;
mod discord;
mod docs;
mod feeds;
mod hooks;
mod imessage;
mod import;
mod memory;
mod routing;
mod sorting;
mod support;
mod telegram;
mod things;
mod upkeep;
mod voice;
mod web;
