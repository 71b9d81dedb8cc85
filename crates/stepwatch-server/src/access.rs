//! Who is asking, and what they may do. A handler reaches a project's store only through a [`Project`].

use std::marker::PhantomData;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use stepwatch_app::Settings;
use stepwatch_app::stored::{self, Browser, Credential, Database, ProjectState, Scope, Token};

use crate::app::{in_time, turn_at};
use crate::guard::Embedded;
use crate::logs::Remarks;
use crate::{ApiError, App, sessions};

const LONGEST_PROJECT_NAME: usize = 200;

/// A scope as a type, so that a handler's signature says what it needs.
pub(crate) trait Needed: Send + Sync + 'static {
    /// Any one of them will do.
    const SCOPES: &[Scope];
}

macro_rules! scopes {
    ($($name:ident: $($scope:ident)|+),+) => {$(
        #[derive(Clone)]
        pub(crate) struct $name;

        impl Needed for $name {
            const SCOPES: &[Scope] = &[$(Scope::$scope),+];
        }
    )+};
}

scopes!(Read: Read, Upload: Upload, ReadOrUpload: Read | Upload, Triage: Triage, Admin: Admin);

/// Anybody, but for the bearer of a token that is not valid.
#[derive(Clone)]
pub(crate) struct Visitor {
    app: App,
    token: Option<Token>,
    /// The server has never had a token, and the request is from this machine.
    is_open: bool,
}

impl FromRequestParts<App> for Visitor {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let bearer = bearer_token(parts);
        let has_bearer = bearer.is_some();
        let credential = bearer.or_else(|| sessions::secret(&parts.headers).map(Credential::Session));
        let found =
            in_time(app.run(move |database| stored::recognise(database, credential.as_ref()))).await?;
        if has_bearer && found.token.is_none() {
            return Err(ApiError::unauthorized("the token is unknown, revoked or expired"));
        }
        if let Some(token) = &found.token {
            Remarks::of(parts).token(token.id);
        }
        let is_proxied = ["forwarded", "x-forwarded-for", "x-real-ip"]
            .iter()
            .any(|&name| parts.headers.contains_key(name));
        let is_embedded = parts.extensions.get::<Embedded>().is_some();
        let is_open = app.is_local && !is_proxied && !is_embedded && !found.has_tokens;
        let visitor = Self { app: app.clone(), token: found.token, is_open };
        parts.extensions.insert(visitor.clone());
        Ok(visitor)
    }
}

/// Another scheme is that of a proxy in front.
fn bearer_token(parts: &Parts) -> Option<Credential> {
    let header = String::from_utf8_lossy(parts.headers.get(AUTHORIZATION)?.as_bytes());
    let (scheme, secret) = header.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| Credential::Token(secret.trim().into()))
}

impl Visitor {
    pub fn token_name(&self) -> Option<&str> {
        self.token.as_ref().map(|token| token.name.as_str())
    }

    pub fn needs_tokens(&self) -> bool {
        !self.is_open
    }

    fn may(&self, project: &str, scope: Scope) -> bool {
        // Whoever made the first token through an open server would lock its owner out.
        self.is_open && scope != Scope::Admin
            || scope == Scope::Read && self.app.is_public(project)
            || self.token.as_ref().is_some_and(|token| token.allows(project, scope))
    }

    fn require(&self, project: &str, scopes: &[Scope]) -> Result<(), ApiError> {
        let wanted = || format!("the scope `{}` for the project `{project}`", scopes[0].as_str());
        match self.token_name() {
            _ if scopes.iter().any(|&scope| self.may(project, scope)) => Ok(()),
            Some(name) => Err(ApiError::forbidden(format!("the token `{name}` lacks {}", wanted()))),
            None => Err(ApiError::unauthorized(format!("this needs a token with {}", wanted()))),
        }
    }

    /// By name.
    pub async fn readable(&self) -> Result<Vec<ProjectState>, ApiError> {
        let mut projects = self.app.run(stored::projects).await?;
        projects.retain(|project| self.may(&project.name, Scope::Read));
        Ok(projects)
    }
}

/// A project on which the visitor has the scope `S`. It need not exist yet.
#[derive(Clone)]
pub(crate) struct Project<S> {
    name: String,
    visitor: Visitor,
    scope: PhantomData<S>,
}

impl<S: Needed> FromRequestParts<App> for Project<S> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        let path = RawPathParams::from_request_parts(parts, &()).await;
        let path = path.map_err(|error| ApiError::bad_request(error.body_text()))?;
        let name = path.iter().find(|(key, _)| *key == "project").map_or("", |(_, name)| name).to_owned();
        // A browser would take dots for a step in the path.
        if ["", ".", ".."].contains(&name.as_str())
            || name.len() > LONGEST_PROJECT_NAME
            || name.contains(char::is_control)
        {
            let problem = format!("a project's name is one line of 1 to {LONGEST_PROJECT_NAME} bytes");
            return Err(ApiError::bad_request(problem));
        }
        let visitor = Visitor::from_request_parts(parts, app).await?;
        visitor.require(&name, S::SCOPES)?;
        Remarks::of(parts).project(&name);
        Ok(Self { name, visitor, scope: PhantomData })
    }
}

impl<S> Project<S> {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn may(&self, scope: Scope) -> bool {
        self.visitor.may(&self.name, scope)
    }

    /// Of the visitor's token, if it expires.
    pub fn seconds_left(&self) -> Option<u64> {
        self.visitor.token.as_ref()?.seconds_left()
    }

    /// Runs a use case on a blocking thread.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database, &Settings) -> Result<T, stored::Error> + Send + 'static,
    ) -> Result<T, ApiError> {
        let app = &self.visitor.app;
        let (database, settings) =
            (app.database.for_project(&self.name), app.settings_of(&self.name).clone());
        app.run(move |_| work(&database, &settings)).await
    }

    /// The same for one that takes much time or memory, of which only a few run at once.
    pub async fn run_heavy<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database, &Settings) -> Result<T, stored::Error> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.run_in(turn_at(&self.visitor.app.heavy_work).await?, work).await
    }

    /// For a quick answer.
    pub async fn browse<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Browser) -> Result<T, stored::Error> + Send + 'static,
    ) -> Result<T, ApiError> {
        in_time(self.run(|database, settings| stored::browse(database, settings, look))).await
    }

    /// For a heavy one.
    pub async fn study<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Browser) -> Result<T, stored::Error> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.run_heavy(|database, settings| stored::browse(database, settings, look)).await
    }

    /// For a use case that writes, after those that came before it.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database, &Settings) -> Result<T, stored::Error> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.run_in(self.visitor.app.turn_to_write(&self.name).await?, work).await
    }

    /// The turn lasts until the work ends, even if the client hangs up before.
    async fn run_in<T: Send + 'static>(
        &self,
        turn: impl Send + 'static,
        work: impl FnOnce(&Database, &Settings) -> Result<T, stored::Error> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.run(move |database, settings| (work(database, settings), turn).0).await
    }
}
