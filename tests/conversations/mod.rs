//! The product as its owner sees it. Nearly every conversation is played on every platform that it applies to.

mod agent;
mod approvals;
mod calendar;
mod children;
mod commands;
mod containers;
mod delegation;
mod dumps;
mod faults;
mod guests;
mod hooks;
mod jobs;
mod memory;
mod pairing;
mod reminders;
mod routines;
mod staff;
mod stop_enforcer;
mod week;
