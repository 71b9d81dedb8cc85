//! The tokens of a server, and the browsers signed in with them. Only hashes of their secrets are kept.

use stepwatch_model::Timestamp;

use crate::Transaction;
use crate::error::Result;
use crate::sql::{Row, id_type, json, values};

id_type!(TokenId);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredToken {
    pub name: String,
    /// Without one, it is for every project.
    pub project: Option<String>,
    pub scopes: Vec<String>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

const TOKENS: &str =
    "SELECT id, name, project, scopes, created_at, expires_at, revoked_at, sha256 FROM tokens";

fn token_of(row: Row) -> Result<(TokenId, StoredToken)> {
    let token = StoredToken {
        name: row.get(1)?,
        project: row.get(2)?,
        scopes: row.json(3)?,
        created_at: row.get(4)?,
        expires_at: row.get(5)?,
        revoked_at: row.get(6)?,
    };
    Ok((row.get(0)?, token))
}

impl Transaction<'_> {
    pub fn add_token(&self, token: &StoredToken, sha256: &str) -> Result<TokenId> {
        let StoredToken { name, project, scopes, created_at, expires_at, revoked_at } = token;
        let id = self.sql.insert(
            "INSERT INTO tokens (name, project, scopes, created_at, expires_at, revoked_at, sha256)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING id",
            values![name, project.as_ref(), &json(scopes)?, *created_at, *expires_at, *revoked_at, sha256],
        );
        id.map(TokenId)
    }

    /// Of all projects, revoked ones too, oldest first.
    pub fn tokens(&self) -> Result<Vec<(TokenId, StoredToken)>> {
        self.sql.all(&format!("{TOKENS} ORDER BY id"), &[], token_of)
    }

    pub(crate) fn tokens_by_hash(&self) -> Result<Vec<(String, StoredToken)>> {
        self.sql.all(&format!("{TOKENS} ORDER BY id"), &[], |row| Ok((row.get(7)?, token_of(row)?.1)))
    }

    /// Revoked ones count.
    pub fn has_tokens(&self) -> Result<bool> {
        Ok(self.sql.first("SELECT id FROM tokens LIMIT 1", &[], |_| Ok(()))?.is_some())
    }

    pub fn token_with(&self, sha256: &str) -> Result<Option<(TokenId, StoredToken)>> {
        self.sql.first(&format!("{TOKENS} WHERE sha256 = ?1"), values![sha256], token_of)
    }

    pub fn revoke_token(&self, id: TokenId, now: Timestamp) -> Result<()> {
        let statement = "UPDATE tokens SET revoked_at = ?2 WHERE id = ?1 AND revoked_at IS NULL";
        self.sql.execute(statement, values![id, now]).map(drop)
    }

    /// Also forgets the sessions that are over.
    pub fn add_session(&self, sha256: &str, token: TokenId, [now, end]: [Timestamp; 2]) -> Result<()> {
        self.sql.execute("DELETE FROM sessions WHERE expires_at <= ?1", values![now])?;
        let statement = "INSERT INTO sessions (sha256, token, expires_at) VALUES (?1, ?2, ?3)";
        self.sql.execute(statement, values![sha256, token, end]).map(drop)
    }

    pub fn token_of_session(&self, sha256: &str, now: Timestamp) -> Result<Option<(TokenId, StoredToken)>> {
        let query = format!(
            "{TOKENS} WHERE id = (SELECT token FROM sessions WHERE sha256 = ?1 AND sessions.expires_at > ?2)"
        );
        self.sql.first(&query, values![sha256, now], token_of)
    }

    pub fn end_session(&self, sha256: &str) -> Result<()> {
        self.sql.execute("DELETE FROM sessions WHERE sha256 = ?1", values![sha256]).map(drop)
    }
}
