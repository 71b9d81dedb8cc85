//! Where a repository lives: its forge, its address and its main branch.

use stepwatch_forge::{ForgeKind, ForgeSettings};
use stepwatch_git::Repository;

use super::tree::Tree;

/// A word in the name of a team's own server, and a file that only its forge reads. Gitea reads GitHub's too.
const SIGNS: [(ForgeKind, &str, &str); 4] = [
    (ForgeKind::GitLab, "gitlab", ".gitlab-ci.yml"),
    (ForgeKind::Gitea, "gitea", ".gitea"),
    (ForgeKind::Gitea, "forgejo", ".forgejo"),
    (ForgeKind::GitHub, "github", ".github/workflows"),
];

#[derive(Default)]
pub(super) struct Host {
    pub kind: Option<ForgeKind>,
    /// Whether the address alone tells the kind, so that the settings need not.
    pub is_public: bool,
    pub url: Option<String>,
    pub branch: String,
}

impl Host {
    pub fn find(repository: &Repository, tree: &Tree, given: Option<ForgeKind>) -> Self {
        let url = repository.origin_url();
        let public = ForgeSettings::default().resolve_with(url.as_deref(), &|_| None).ok().map(|it| it.kind);
        let server = url.as_deref().and_then(|url| url.split('/').nth(2)).unwrap_or_default().to_lowercase();
        let by_name = SIGNS.iter().find(|(_, word, _)| server.contains(word));
        let by_signs =
            by_name.or_else(|| SIGNS.iter().find(|(.., file)| tree.has(file))).map(|(kind, ..)| *kind);
        let kind = given.or(public).or(by_signs);
        let usual = ["main", "master"].into_iter().find(|name| !repository.tips_of(&[name]).is_empty());
        let branch =
            repository.default_branch().or(usual.map(Into::into)).or_else(|| repository.current_branch());
        Self {
            kind,
            is_public: public.is_some() && kind == public,
            url,
            branch: branch.unwrap_or("main".into()),
        }
    }
}
