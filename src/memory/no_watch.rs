//! Stands in for `watch` outside Linux, where the folder is walked each time.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub enum Watch {}

impl Watch {
    pub fn new(_: &Path) -> Option<Self> {
        None
    }

    pub fn add(&mut self, _: &Path) -> bool {
        match *self {}
    }

    pub fn touched(&self, _: &Path) -> Option<HashSet<PathBuf>> {
        match *self {}
    }
}
