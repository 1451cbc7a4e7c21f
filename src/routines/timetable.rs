//! When the routines run and what the brief holds: the config's word, unless the owner has changed it by chat
//! since the config last said something else.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::config::Section;
use crate::store::state;

const NAME: &str = "routines.by-chat";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ByChat {
    /// By routine.
    pub timings: BTreeMap<String, Instead<String>>,
    pub sections: Option<Instead<Vec<Section>>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instead<T> {
    pub of: T,
    pub chosen: T,
}

impl ByChat {
    pub fn load(db: &Connection) -> Result<Self> {
        Ok(state::get(db, NAME)?.unwrap_or_default())
    }

    pub fn save(&self, db: &Connection) -> Result<()> {
        state::set(db, NAME, self)
    }

    pub fn timing<'a>(&'a self, routine: &str, configured: &'a String) -> &'a String {
        in_force(self.timings.get(routine), configured)
    }

    pub fn sections<'a>(&'a self, configured: &'a Vec<Section>) -> &'a Vec<Section> {
        in_force(self.sections.as_ref(), configured)
    }
}

fn in_force<'a, T: PartialEq>(instead: Option<&'a Instead<T>>, configured: &'a T) -> &'a T {
    instead.filter(|instead| instead.of == *configured).map_or(configured, |instead| &instead.chosen)
}
