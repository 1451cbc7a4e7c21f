//! Biseo, a personal secretary on Discord and Telegram. `ARCHITECTURE.md` is the map.
//!
//! A [`channels`] adapter offers what it hears to the [`pipeline`], which stores it, passes it through the
//! [`hooks`] and [`routing`], runs one of the [`actions`], and delivers the reply. [`app`] wires them together.

pub mod actions;
pub mod agents;
pub mod app;
pub mod calendar;
pub mod channels;
pub mod chat;
pub mod cli;
pub mod clock;
pub mod config;
pub mod doctor;
pub mod feeds;
pub mod hooks;
pub mod http;
pub mod import;
pub mod memory;
pub mod pipeline;
pub mod routines;
pub mod routing;
pub mod schedule;
pub mod sorting;
pub mod store;
pub mod tasks;
pub mod upkeep;
pub mod voice;
pub mod web;
pub mod when;
