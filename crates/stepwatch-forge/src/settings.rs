//! The `[forge]` table, and the defaults that complete it.

use std::{env, fmt};

use serde::Deserialize;
use ureq::http::Uri;

use crate::Waiting;
use crate::error::{ForgeError, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, written `[forge]`")]
pub struct ForgeSettings {
    pub kind: Option<ForgeKind>,
    pub api: Option<String>,
    pub repository: Option<String>,
    /// Accounts that stepwatch has written under, besides the token's.
    pub authors: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ForgeKind {
    GitHub,
    Gitea,
    GitLab,
}

/// The longest texts that a forge takes, in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Of an issue or a comment.
    pub body: usize,
    pub title: usize,
    pub label: usize,
}

/// A repository on a forge, with nothing left to default.
#[derive(Debug, Clone, PartialEq)]
pub struct Destination {
    pub kind: ForgeKind,
    /// Without a final slash.
    pub api: String,
    pub repository: String,
    pub authors: Vec<String>,
    /// Whether this runs in a CI job of that forge, where the token is likely to be the job's own.
    pub is_in_job: bool,
    pub waiting: Waiting,
}

impl ForgeKind {
    pub fn limits(self) -> Limits {
        match self {
            Self::GitHub => Limits { body: 65_536, title: 256, label: 50 },
            // Gitea states no limit on a body. This much is known to be taken.
            Self::Gitea => Limits { body: 200_000, title: 255, label: 50 },
            Self::GitLab => Limits { body: 1_000_000, title: 255, label: 255 },
        }
    }

    /// Whether [`Forge::upload_graph`](crate::Forge::upload_graph) can succeed.
    pub fn takes_uploads(self) -> bool {
        self != Self::GitHub
    }

    fn of_host(host: &str) -> Option<Self> {
        match host {
            "github.com" => Some(Self::GitHub),
            "gitlab.com" => Some(Self::GitLab),
            "gitea.com" | "codeberg.org" => Some(Self::Gitea),
            _ => host.ends_with(".ghe.com").then_some(Self::GitHub),
        }
    }

    fn of_api(api: &str) -> Option<Self> {
        match api.rsplit_once("/api/") {
            Some((_, "v1")) => Some(Self::Gitea),
            Some((_, "v3")) => Some(Self::GitHub),
            Some((_, "v4")) => Some(Self::GitLab),
            _ => Self::of_host(api.strip_prefix("https://api.")?),
        }
    }
}

impl fmt::Display for ForgeKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// A forge that the surroundings suggest.
struct Hint {
    kind: ForgeKind,
    api: String,
    repository: String,
}

impl ForgeSettings {
    /// Fills the gaps from the CI job's variables, else from the measured repository's web address.
    pub fn resolve(&self, web_url: Option<&str>) -> Result<Destination> {
        self.resolve_with(web_url, &|name| env::var(name).ok().filter(|value| !value.is_empty()))
    }

    /// [`resolve`](Self::resolve), with the environment given.
    pub fn resolve_with(
        &self,
        web_url: Option<&str>,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Destination> {
        let api = self.api.as_deref().map(valid_api).transpose()?;
        let kind = self.kind.or_else(|| ForgeKind::of_api(api.as_deref()?));
        let job = job_hint(variable).filter(|job| {
            kind.is_none_or(|kind| kind == job.kind) && api.as_ref().is_none_or(|api| *api == job.api)
        });
        let is_in_job = job.is_some();
        let hint = job.or_else(|| web_hint(web_url?, kind, self.repository.is_some()));

        let kind =
            kind.or(hint.as_ref().map(|hint| hint.kind).filter(|_| api.is_none())).ok_or_else(|| {
                unset("it is not known which forge to use", "kind", "\"github\", \"gitea\" or \"gitlab\"")
            })?;
        let api = match (api, &hint, kind) {
            (Some(api), ..) => api,
            (None, Some(hint), _) => valid_api(&hint.api)?,
            (None, None, ForgeKind::GitHub) => "https://api.github.com".into(),
            (None, None, ForgeKind::GitLab) => "https://gitlab.com/api/v4".into(),
            (None, None, ForgeKind::Gitea) => {
                return Err(unset("Gitea's address is not known", "api", "\"https://HOST/api/v1\""));
            }
        };
        let repository = (self.repository.clone().or(hint.map(|hint| hint.repository))).ok_or_else(|| {
            unset("it is not known which repository to use", "repository", "\"OWNER/NAME\"")
        })?;
        check_repository(kind, &repository)?;
        let waiting = Waiting::from_variables(variable)?;
        Ok(Destination { kind, api, repository, authors: self.authors.clone(), is_in_job, waiting })
    }
}

fn unset(problem: &str, key: &str, value: &str) -> ForgeError {
    ForgeError::Settings(format!("{problem}; under `[forge]` in stepwatch.toml, set {key} = {value}"))
}

fn job_hint(variable: &dyn Fn(&str) -> Option<String>) -> Option<Hint> {
    if variable("GITLAB_CI").is_some() {
        let repository = variable("CI_MERGE_REQUEST_PROJECT_PATH").or_else(|| variable("CI_PROJECT_PATH"))?;
        return Some(Hint { kind: ForgeKind::GitLab, api: variable("CI_API_V4_URL")?, repository });
    }
    let repository = variable("GITHUB_REPOSITORY")?;
    // Gitea's runners set GitHub's variables too.
    if variable("GITEA_ACTIONS").or_else(|| variable("FORGEJO_ACTIONS")).is_some() {
        let api = format!("{}/api/v1", variable("GITHUB_SERVER_URL")?.trim_end_matches('/'));
        return Some(Hint { kind: ForgeKind::Gitea, api, repository });
    }
    let api = variable("GITHUB_API_URL")?;
    Some(Hint { kind: ForgeKind::of_api(&api).unwrap_or(ForgeKind::GitHub), api, repository })
}

fn web_hint(web_url: &str, kind: Option<ForgeKind>, is_repository_set: bool) -> Option<Hint> {
    let (scheme, rest) = web_url.split_once("://")?;
    let (host, path) = rest.trim_end_matches('/').split_once('/')?;
    let public_kind = ForgeKind::of_host(host);
    let kind = match (public_kind, kind) {
        (Some(public), _) if kind.is_none_or(|kind| kind == public) => public,
        // A repository named apart from the measured one may be on another host, which alone may see the token.
        (None, Some(kind)) if !is_repository_set => kind,
        _ => return None,
    };
    // Gitea may be served below a path, and only GitLab nests its groups.
    let (root, repository) = match path.rmatch_indices('/').nth(1) {
        Some((at, _)) if kind == ForgeKind::Gitea => (format!("{host}/{}", &path[..at]), &path[at + 1..]),
        _ => (host.to_owned(), path),
    };
    let api = match kind {
        ForgeKind::GitHub if public_kind.is_some() => format!("https://api.{host}"),
        ForgeKind::GitHub => format!("{scheme}://{root}/api/v3"),
        ForgeKind::Gitea => format!("{scheme}://{root}/api/v1"),
        ForgeKind::GitLab => format!("{scheme}://{root}/api/v4"),
    };
    Some(Hint { kind, api, repository: repository.to_owned() })
}

fn valid_api(api: &str) -> Result<String> {
    let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some();
    if api.parse().is_ok_and(is_web) && !api.contains(['@', '?', '#']) {
        return Ok(api.trim_end_matches('/').to_owned());
    }
    // The value is not repeated, since it may hold a password.
    let problem =
        "`forge.api` must be an address such as \"https://HOST/api/v1\", with no user, password or query";
    Err(ForgeError::Settings(problem.into()))
}

fn check_repository(kind: ForgeKind, repository: &str) -> Result<()> {
    let is_name = |part: &str| {
        !matches!(part, "" | "." | "..")
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte))
    };
    let is_shaped = match (kind, repository.split('/').count()) {
        (ForgeKind::GitLab, 1) => repository.parse::<u64>().is_ok(),
        (ForgeKind::GitLab, _) | (_, 2) => true,
        _ => false,
    };
    if is_shaped && repository.split('/').all(is_name) {
        return Ok(());
    }
    Err(ForgeError::Settings("`forge.repository` must be a path such as \"acme/widget\"".into()))
}
