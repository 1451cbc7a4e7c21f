//! What every kind of calendar can do. Each change is harmless to repeat.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Event, Locator, Why};
use crate::when::Span;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    /// The same for every try, so that the second finds the first.
    pub key: String,
    pub title: String,
    pub span: Span,
    pub location: Option<String>,
}

impl Draft {
    /// In lower-case hex, which every calendar takes.
    pub(super) fn id(&self) -> String {
        super::event::digest(&self.key, 16)
    }

    /// Whether the event was made from this draft, and is not merely like it.
    pub fn became(&self, event: &Event) -> bool {
        event.locator.item.contains(&self.id())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Move(Span),
    Cancel,
    Restore(Backup),
}

/// What it takes to bring back a cancelled event, where the calendar itself keeps nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Backup(pub(super) String);

/// Events come back without `id` and `calendar`, which a source doesn't know.
#[async_trait]
pub(super) trait Source: Send + Sync {
    async fn events(&self, window: Span) -> Result<Vec<Event>, Why>;

    /// The event as it is now, unless it is gone.
    async fn look_up(&self, _: &Locator) -> Result<Option<(Event, Backup)>, Why> {
        Err(read_only())
    }

    async fn create(&self, _: &Draft) -> Result<Locator, Why> {
        Err(read_only())
    }

    async fn change(&self, _: &Event, _: &Change) -> Result<(), Why> {
        Err(read_only())
    }
}

fn read_only() -> Why {
    Why::unreadable("the calendar is read-only")
}
