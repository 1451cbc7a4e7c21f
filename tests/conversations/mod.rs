//! The product as its owner sees it. Nearly every conversation is played on both platforms.

mod agent;
mod approvals;
mod calendar;
mod children;
mod commands;
mod containers;
mod delegation;
mod dumps;
mod faults;
mod hooks;
mod guests;
mod jobs;
mod memory;
mod pairing;
mod reminders;
mod routines;
mod stop_enforcer;
mod week;
mod staff;
