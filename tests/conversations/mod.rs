//! The product as its owner sees it. Nearly every conversation is played on both platforms.

mod agent;
mod approvals;
mod calendar;
mod commands;
mod delegation;
mod dumps;
mod faults;
mod hooks;
mod jobs;
mod memory;
mod pairing;
mod reminders;
mod routines;
mod stop_enforcer;
mod week;
