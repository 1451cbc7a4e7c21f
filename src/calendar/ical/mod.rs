//! iCalendar (RFC 5545) as feeds and CalDAV servers really write it: `text` is the syntax, `zone` makes instants of
//! its times, `series` lists occurrences, and `edit` changes one of them.

pub mod edit;
mod rule;
mod series;
#[cfg(test)]
mod tests;
mod text;
mod zone;

pub use series::Reader;
pub use text::Component;
