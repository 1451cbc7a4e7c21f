//! Bearer tokens for the HTTP gateway. Only their hashes are kept.

use std::collections::BTreeSet;

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use chrono::{DateTime, Utc};
use rusqlite::{Connection, Row};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Json, change, random_name, row, rows};
use crate::chat::TokenId;
use crate::config::Secret;

const LIVE: &str = "NOT revoked AND expires_at > ?1";

#[derive(Debug, Clone, Serialize)]
pub struct Token {
    #[serde(skip)]
    pub id: TokenId,
    pub name: String,
    pub scopes: BTreeSet<String>,
    /// The one agent or project that it may spawn.
    pub agent: Option<String>,
    pub expires_at: DateTime<Utc>,
    pub used_at: Option<DateTime<Utc>>,
}

/// The door makes the secret and hands on only its hash, since calls and replies are stored.
pub fn new_secret() -> Secret {
    format!("biseo_{}{}", random_name(), random_name()).into()
}

/// Secrets are random and long, so they need no salt and no slow hash.
pub fn hash(secret: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(secret))
}

/// Its id is given here.
pub fn add(db: &Connection, token: &Token, hash: &str) -> Result<()> {
    let sql = "INSERT INTO tokens (name, hash, scopes, agent, expires_at) VALUES (?, ?, ?, ?, ?)";
    change(db, sql, (&token.name, hash, Json(&token.scopes), &token.agent, token.expires_at)).map(drop)
}

pub fn get(db: &Connection, id: TokenId) -> Result<Option<Token>> {
    row(db, "SELECT * FROM tokens WHERE id = ?", [id], token)
}

pub fn live(db: &Connection, now: DateTime<Utc>) -> Result<Vec<Token>> {
    rows(db, &format!("SELECT * FROM tokens WHERE {LIVE} ORDER BY name"), [now], token)
}

/// The live token that a secret stands for, noting that it was used.
pub fn present(db: &Connection, hash: &str, now: DateTime<Utc>) -> Result<Option<Token>> {
    row(
        db,
        &format!("UPDATE tokens SET used_at = ?1 WHERE {LIVE} AND hash = ?2 RETURNING *"),
        (now, hash),
        token,
    )
}

pub fn revoke(db: &Connection, name: &str, now: DateTime<Utc>) -> Result<bool> {
    change(db, &format!("UPDATE tokens SET revoked = 1 WHERE {LIVE} AND name = ?2"), (now, name))
}

fn token(row: &Row<'_>) -> rusqlite::Result<Token> {
    Ok(Token {
        id: row.get("id")?,
        name: row.get("name")?,
        scopes: Json::get(row, "scopes")?,
        agent: row.get("agent")?,
        expires_at: row.get("expires_at")?,
        used_at: row.get("used_at")?,
    })
}
