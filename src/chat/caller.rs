//! Who is asking, from where, and what they may do.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Access, Address, RunId, TokenId, UserId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    pub who: Who,
    /// Where it came from, and so where the reply goes.
    pub address: Address,
    pub grants: Grants,
    /// How many background runs stand between it and the owner.
    pub depth: u8,
    /// The most that a run which it starts may have. None sets no limit.
    #[serde(default)]
    pub bounds: Option<Box<Access>>,
}

impl Caller {
    /// With every right: an owner, or biseo itself.
    pub fn new(who: Who, address: Address) -> Self {
        Self { who, address, grants: Grants::All, depth: 0, bounds: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Who {
    Owner(UserId),
    /// Someone whom a channel preset lets speak to one agent.
    Guest(UserId),
    /// Someone with a shell on this machine.
    Shell,
    /// Biseo itself: the schedule, or a notice.
    Biseo,
    /// An agent, calling a tool.
    Run(RunId),
    /// A program, over HTTP.
    Token(TokenId),
}

/// The actions that a caller may use. Whatever it starts gets no more.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grants {
    All,
    Only(BTreeSet<String>),
}

impl Grants {
    pub fn allows(&self, action: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(actions) => actions.contains(action),
        }
    }
}
