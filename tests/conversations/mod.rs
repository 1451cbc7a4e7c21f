//! The product as its owner sees it. Nearly every conversation is played on both platforms.

mod commands;
mod dumps;
mod faults;
mod pairing;
mod reminders;
mod routines;
