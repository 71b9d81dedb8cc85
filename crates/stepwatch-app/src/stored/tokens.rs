//! Who may do what on a server. A secret is 256 random bits, so a plain hash keeps it safe.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use stepwatch_model::Timestamp;
use stepwatch_store::{IfMissing, StoredToken, TokenId};
use utoipa::ToSchema;

use super::{Database, Error, Result};
use crate::digest::sha256;

/// Lets scanners for leaked secrets know a token.
const PREFIX: &str = "stepwatch_";
pub const SESSION_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Read,
    Upload,
    Triage,
    Admin,
}

impl Scope {
    pub const ALL: [Self; 4] = [Self::Read, Self::Upload, Self::Triage, Self::Admin];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Upload => "upload",
            Self::Triage => "triage",
            Self::Admin => "admin",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scope| scope.as_str() == name)
    }

    fn includes(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::Admin, _) | (Self::Triage, Self::Read))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub id: i64,
    pub name: String,
    /// Null stands for every project.
    pub project: Option<String>,
    pub scopes: BTreeSet<Scope>,
    pub created_at: String,
    pub expires_at: Option<String>,
    pub revoked_at: Option<String>,
    /// Neither revoked nor expired.
    pub valid: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// Who or what will use it.
    pub name: String,
    pub scopes: BTreeSet<Scope>,
    /// Without it, the token lasts until it is revoked.
    pub expires_in_seconds: Option<u64>,
}

/// It has no `Debug`, so that no log shows it.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct CreatedToken {
    /// The secret, which is shown only here.
    pub token: String,
    #[serde(flatten)]
    pub details: Token,
}

/// What a request shows of itself.
pub enum Credential {
    Token(String),
    Session(String),
}

/// What the store makes of a credential.
#[derive(Debug)]
pub struct Recognition {
    /// Whether a token was ever made. Revoking the last one does not open a server.
    pub has_tokens: bool,
    /// A valid one.
    pub token: Option<Token>,
}

impl Token {
    fn new((id, stored): (TokenId, StoredToken)) -> Self {
        let text = |time: Timestamp| time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        Self {
            id: id.0,
            scopes: stored.scopes.iter().filter_map(|name| Scope::named(name)).collect(),
            valid: stored.revoked_at.is_none() && stored.expires_at.is_none_or(|end| Timestamp::now() < end),
            created_at: text(stored.created_at),
            expires_at: stored.expires_at.map(text),
            revoked_at: stored.revoked_at.map(text),
            name: stored.name,
            project: stored.project,
        }
    }

    pub fn seconds_left(&self) -> Option<u64> {
        let end: Timestamp = self.expires_at.as_ref()?.parse().ok()?;
        Some((end.as_second() - Timestamp::now().as_second()).try_into().unwrap_or(0))
    }

    pub fn allows(&self, project: &str, scope: Scope) -> bool {
        self.valid
            && self.project.as_ref().is_none_or(|own| own == project)
            && self.scopes.iter().any(|own| own.includes(scope))
    }
}

fn new_secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::Refused(format!("the system gives no random numbers: {error}")))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn after(now: Timestamp, life: Duration) -> Result<Timestamp> {
    now.checked_add(life).map_err(|_| Error::Refused("the token would expire too far in the future".into()))
}

/// For the database's project, or for every one.
pub fn create_token(database: &Database, new: &NewToken, for_all_projects: bool) -> Result<CreatedToken> {
    if new.name.trim().is_empty() || new.name.len() > 200 || new.name.contains(char::is_control) {
        return Err(Error::Refused("a token's name is one line of 1 to 200 bytes".into()));
    }
    if new.scopes.is_empty() {
        return Err(Error::Refused("a token needs a scope: read, upload, triage or admin".into()));
    }
    let now = Timestamp::now();
    let stored = StoredToken {
        name: new.name.clone(),
        project: (!for_all_projects).then(|| database.project.clone()),
        scopes: new.scopes.iter().map(|scope| scope.as_str().into()).collect(),
        created_at: now,
        expires_at: new.expires_in_seconds.map(|life| after(now, Duration::from_secs(life))).transpose()?,
        revoked_at: None,
    };
    let token = format!("{PREFIX}{}", new_secret()?);
    let mut store = database.open(IfMissing::Create)?;
    let store = store.write_common()?;
    let id = store.add_token(&stored, &sha256(&token))?;
    store.commit()?;
    Ok(CreatedToken { token, details: Token::new((id, stored)) })
}

/// Of every project, oldest first.
pub fn list_tokens(database: &Database) -> Result<Vec<Token>> {
    Ok(database.open(IfMissing::Fail)?.read_common()?.tokens()?.into_iter().map(Token::new).collect())
}

/// Gives nothing if there is no such token, or if it is not for the project that `only_of` names.
pub fn revoke_token(database: &Database, id: i64, only_of: Option<&str>) -> Result<Option<Token>> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write_common()?;
    store.revoke_token(TokenId(id), Timestamp::now())?;
    let is_meant = |it: &Token| it.id == id && only_of.is_none_or(|name| it.project.as_deref() == Some(name));
    let token = store.tokens()?.into_iter().map(Token::new).find(is_meant);
    if token.is_some() {
        store.commit()?;
    }
    Ok(token)
}

pub fn recognise(database: &Database, credential: Option<&Credential>) -> Result<Recognition> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read_common()?;
    let found = match credential {
        Some(Credential::Token(secret)) => store.token_with(&sha256(secret))?,
        Some(Credential::Session(secret)) => store.token_of_session(&sha256(secret), Timestamp::now())?,
        None => None,
    };
    Ok(Recognition {
        has_tokens: found.is_some() || store.has_tokens()?,
        token: found.map(Token::new).filter(|token| token.valid),
    })
}

/// Trades a valid token for the secret of a session, so that no browser has to keep the token.
pub fn sign_in(database: &Database, token: &str) -> Result<Option<String>> {
    let Some(token) = recognise(database, Some(&Credential::Token(token.trim().into())))?.token else {
        return Ok(None);
    };
    let (session, now) = (new_secret()?, Timestamp::now());
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write_common()?;
    store.add_session(&sha256(&session), TokenId(token.id), [now, after(now, SESSION_LIFE)?])?;
    store.commit()?;
    Ok(Some(session))
}

pub fn sign_out(database: &Database, session: &str) -> Result<()> {
    let mut store = database.open(IfMissing::Fail)?;
    // A stranger's request should not keep writers waiting.
    if store.read_common()?.token_of_session(&sha256(session), Timestamp::now())?.is_none() {
        return Ok(());
    }
    let store = store.write_common()?;
    store.end_session(&sha256(session))?;
    Ok(store.commit()?)
}
