//! A token that won't print itself.

use std::fmt;

use serde::Deserialize;

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

/// Pasted tokens often bring white space along.
impl From<String> for Secret {
    fn from(token: String) -> Self {
        Self(token.trim().to_owned())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

/// Whether an environment variable's name says that its value is one.
pub fn is_secret_variable(name: &str) -> bool {
    ["KEY", "TOKEN", "SECRET", "PASS", "HEADER", "CREDENTIAL"]
        .iter()
        .any(|word| name.to_uppercase().contains(word))
}
