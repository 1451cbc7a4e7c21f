//! What a run is asked to do, and how it can end.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::claude::{self, Failure};
use crate::chat::{Access, Grants, SessionId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// An answer in a chat.
    Turn,
    /// Delegated work, beside the chat.
    Child,
    Job,
    /// One small call for biseo's own use, with no tools and no history.
    Helper,
}

impl Kind {
    pub fn is_background(self) -> bool {
        matches!(self, Self::Child | Self::Job)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Errand {
    pub kind: Kind,
    /// The profile that it runs with.
    pub agent: String,
    /// What the owner knows it as.
    pub label: String,
    pub project: Option<Project>,
    /// In place of the profile's.
    pub model: Option<String>,
    /// The owner's words, or the task.
    pub prompt: String,
    /// Whether the prompt is one of the project's slash commands.
    pub command: bool,
    /// Material that is nobody's instruction, each with what it is.
    pub quoted: Vec<(String, String)>,
    /// Context from the owner's hooks, each with the hook's name.
    #[serde(default)]
    pub hooked: Vec<(String, String)>,
    pub files: Vec<PathBuf>,
    /// The session that it starts as a copy of.
    pub fork_of: Option<SessionId>,
    pub schema: Option<Value>,
    /// Nobody asked for it just now, so it comes out of the daily budget.
    pub unattended: bool,
    pub grants: Grants,
    pub access: Access,
    /// Where it may work besides its own folder.
    pub folders: Vec<PathBuf>,
    pub depth: u8,
}

impl Errand {
    /// Without this grant a run gets no memory by any door.
    pub fn may_recall(&self) -> bool {
        self.grants.allows("recall") && !self.access.guest
    }

    /// The most that its children and jobs may have. What it is denied in `folder`, where it works, they are too.
    pub fn bounds(&self, folder: &Path) -> Access {
        let mut bounds = self.access.clone();
        bounds.deny.extend(self.access.deny.iter().flat_map(|rule| claude::denying_from_afar(rule, folder)));
        bounds
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub route: String,
    pub dir: PathBuf,
    pub mcp_servers: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    pub structured: Option<Value>,
    /// Its earlier conversation could not be found.
    pub began_afresh: bool,
}

/// Why a run gave no answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[error("{self:?}")]
pub enum Halt {
    Claude(Failure),
    Stopped,
    TimedOut,
    /// Biseo went down after it had used a tool, so running it again is the owner's call.
    Interrupted,
    NoBudget,
    /// It could not be started as it is set up.
    Setup(String),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Stopped => Self::Stopped,
            Failure::OverBudget => Self::NoBudget,
            failure => Self::Claude(failure),
        }
    }
}
