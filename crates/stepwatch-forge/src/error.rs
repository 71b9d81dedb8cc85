//! What can go wrong, sorted by what the caller should do about it.

pub(crate) type Result<T> = std::result::Result<T, ForgeError>;

/// `request` is a method and an address. No field ever holds the token.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ForgeError {
    #[error("{0}")]
    Settings(String),
    #[error("there is no token for the forge; set STEPWATCH_FORGE_TOKEN, or try --dry-run")]
    NoToken,
    #[error("{request}: the token was rejected ({message}); check that STEPWATCH_FORGE_TOKEN is current")]
    BadToken { request: String, message: String },
    #[error("{request}: not permitted ({message}); the token needs {needs}")]
    Permission { request: String, message: String, needs: String },
    #[error("{request}: the conversation is locked")]
    Locked { request: String },
    #[error("{repository} has issues turned off; turn them on, or name another `forge.repository`")]
    IssuesDisabled { repository: String },
    #[error(
        "{request}: not found; check the number, `forge.api` and `forge.repository`, and that the token \
         may see the repository"
    )]
    NotFound { request: String },
    /// Something may have been created. List before trying again.
    #[error("{request}: {cause}, so it is unknown whether the forge carried this out")]
    MayHaveHappened { request: String, cause: String },
    #[error("{request}: the rate limit outlasts the time allowed for waiting; try again in {seconds} s")]
    RateLimited { request: String, seconds: u64 },
    #[error("{request}: {cause}; check `forge.api`, or try again later")]
    Unavailable { request: String, cause: String },
    #[error(
        "{request}: redirected to {to}, which is not followed; correct `forge.api` or `forge.repository`"
    )]
    Redirected { request: String, to: String },
    #[error("{request}: refused with status {status} ({message})")]
    Refused { request: String, status: u16, message: String },
    #[error("{request}: the reply is not understood ({problem}); check `forge.kind` and `forge.api`")]
    BadReply { request: String, problem: String },
    /// Only from [`Forge::pull_request`](crate::Forge::pull_request), in a dry run that cannot read.
    #[error("this dry run cannot read the forge")]
    NotRead,
}

/// For what may well be absent.
pub(crate) fn if_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(ForgeError::NotFound { .. } | ForgeError::NotRead) => Ok(None),
        Err(error) => Err(error),
    }
}

/// For what an issue can do without. An outage is still an error, since the next run will do better.
pub(crate) fn if_allowed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(ForgeError::Permission { .. } | ForgeError::Refused { .. }) => Ok(None),
        other => if_found(other),
    }
}
