//! `[things]`. The section alone switches Things 3 on.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ThingsConfig {
    /// By default, wherever Things keeps it.
    pub database: Option<PathBuf>,
    /// A program and its first arguments. The last is a `things:` URL.
    pub open: Vec<String>,
}

impl Default for ThingsConfig {
    fn default() -> Self {
        Self { database: None, open: vec!["/usr/bin/open".into(), "-g".into()] }
    }
}
