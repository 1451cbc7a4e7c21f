//! An event as the rest of biseo sees it, and what can go wrong in reading one.

use std::fmt;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::config::{Markdown, Wording};
use crate::say;
use crate::when::Span;

/// Short enough to pass around, and the same after the event has moved.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct EventRef(pub String);

impl EventRef {
    pub(super) fn of(calendar: &str, locator: &Locator) -> Self {
        Self(digest(&format!("{calendar}\n{}\n{:?}", locator.item, locator.occurrence), 5))
    }
}

impl fmt::Display for EventRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The first bytes of a hash, in lower-case hex.
pub(super) fn digest(text: &str, bytes: usize) -> String {
    Sha256::digest(text).iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}

/// Where its calendar keeps an event.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locator {
    /// Google's id, a CalDAV path, or a feed's UID.
    pub item: String,
    /// When this one of a series was first due to start.
    pub occurrence: Option<DateTime<Utc>>,
}

/// One occurrence. An all-day event runs from midnight to midnight in the owner's zone.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub id: EventRef,
    pub calendar: String,
    pub title: String,
    pub start: DateTime<Utc>,
    pub end: DateTime<Utc>,
    pub all_day: bool,
    pub busy: bool,
    pub location: Option<String>,
    /// The people who would be notified of a change.
    pub others: Vec<String>,
    pub locator: Locator,
}

impl Event {
    pub fn span(&self) -> Span {
        Span { start: self.start, end: self.end, all_day: self.all_day }
    }

    pub fn moved(self, Span { start, end, all_day }: Span) -> Self {
        Self { start, end, all_day, ..self }
    }

    /// Whether it takes up any of that time. A whole day's entry is a label, such as a birthday, and takes none.
    pub fn occupies(&self, span: Span) -> bool {
        self.busy && !self.all_day && self.start < span.end && span.start < self.end
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agenda {
    /// By start, without what is cancelled or declined.
    pub events: Vec<Event>,
    pub troubles: Vec<Trouble>,
}

/// A calendar that could not be read just now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trouble {
    pub calendar: String,
    /// Its events come from a copy this old. With None, there are none to show.
    pub cached_at: Option<DateTime<Utc>>,
    pub why: Why,
}

impl Trouble {
    /// A line of Markdown for the owner.
    pub fn explain(&self, wording: &Wording, now: DateTime<Utc>) -> String {
        let (calendar, why) = (&self.calendar, self.why.explain(wording));
        match self.cached_at {
            Some(at) => {
                say!(wording, "calendar-stale", calendar = calendar, why = why, at = wording.moment(at, now))
            }
            None => say!(wording, "calendar-unread", calendar = calendar, why = why),
        }
    }
}

/// No detail holds an address or a password.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// A login or a password that is no longer accepted.
    #[error("access was refused")]
    AccessLapsed,
    #[error("not logged in")]
    NotLoggedIn,
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Unreadable(String),
}

impl Why {
    pub(super) fn unreadable(what: impl fmt::Display) -> Self {
        Self::Unreadable(what.to_string())
    }

    pub(super) fn too_slow() -> Self {
        Self::Unreachable("no answer in time".to_owned())
    }

    /// A sentence that says what to do about it, where there is something.
    pub fn explain(&self, wording: &Wording) -> Markdown {
        Markdown(match self {
            Self::AccessLapsed => say!(wording, "calendar-why-lapsed"),
            Self::NotLoggedIn => say!(wording, "calendar-why-login"),
            Self::Unreachable(detail) => say!(wording, "calendar-why-unreachable", detail = detail),
            Self::Unreadable(detail) => say!(wording, "calendar-why-unreadable", detail = detail),
        })
    }
}
