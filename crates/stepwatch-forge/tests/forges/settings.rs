//! Which forge the settings, the job and the repository's address lead to.

use serde_json::{Value, json};
use stepwatch_forge::ForgeSettings;

const GITHUB_JOB: &[(&str, &str)] =
    &[("GITHUB_REPOSITORY", "ci/repo"), ("GITHUB_API_URL", "https://hub.test/api/v3")];
const GITEA_JOB: &[(&str, &str)] = &[
    ("GITEA_ACTIONS", "true"),
    ("GITHUB_REPOSITORY", "ci/repo"),
    ("GITHUB_SERVER_URL", "https://tea.test/"),
];
const GITLAB_JOB: &[(&str, &str)] = &[
    ("GITLAB_CI", "true"),
    ("CI_API_V4_URL", "https://lab.test/api/v4"),
    ("CI_PROJECT_PATH", "fork/repo"),
    ("CI_MERGE_REQUEST_PROJECT_PATH", "ci/sub/repo"),
];

fn resolve(table: Value, web_url: &str, job: &[(&str, &str)]) -> String {
    let settings: ForgeSettings = serde_json::from_value(table).unwrap();
    let variable = |name: &str| job.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
    match settings.resolve_with(Some(web_url).filter(|url| !url.is_empty()), &variable) {
        Ok(found) => format!("{} {} {}", found.kind, found.api, found.repository),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_job_names_its_own_forge() {
    let in_job = |job| resolve(json!({}), "https://github.com/a/b", job);
    assert_eq!(in_job(GITHUB_JOB), "GitHub https://hub.test/api/v3 ci/repo");
    assert_eq!(in_job(GITEA_JOB), "Gitea https://tea.test/api/v1 ci/repo");
    assert_eq!(in_job(GITLAB_JOB), "GitLab https://lab.test/api/v4 ci/sub/repo");
}

#[test]
fn the_settings_and_the_web_address_fill_each_others_gaps() {
    for (table, web_url, expected) in [
        (json!({}), "https://github.com/a/b", "GitHub https://api.github.com a/b"),
        (json!({}), "https://acme.ghe.com/a/b", "GitHub https://api.acme.ghe.com a/b"),
        (json!({}), "https://gitlab.com/a/b/c", "GitLab https://gitlab.com/api/v4 a/b/c"),
        (json!({"kind": "github"}), "https://hub.test/a/b", "GitHub https://hub.test/api/v3 a/b"),
        (
            json!({"kind": "gitea"}),
            "http://tea.test:3000/git/a/b",
            "Gitea http://tea.test:3000/git/api/v1 a/b",
        ),
        (
            json!({"api": "https://lab.test/api/v4/"}),
            "https://lab.test/a/b",
            "GitLab https://lab.test/api/v4 a/b",
        ),
        (json!({"repository": "c/d"}), "https://github.com/a/b", "GitHub https://api.github.com c/d"),
        (json!({"kind": "gitlab", "repository": "12"}), "", "GitLab https://gitlab.com/api/v4 12"),
    ] {
        assert_eq!(resolve(table, web_url, &[]), expected);
    }
}

#[test]
fn a_token_for_one_forge_is_not_aimed_at_another() {
    let table = json!({"kind": "github", "repository": "c/d"});
    assert_eq!(resolve(table, "https://lab.test/a/b", GITLAB_JOB), "GitHub https://api.github.com c/d");
}

#[test]
fn what_is_missing_or_wrong_is_named() {
    for (table, expected) in [
        (json!({}), "set kind = "),
        (json!({"kind": "gitea", "repository": "a/b"}), "set api = "),
        (json!({"kind": "github", "repository": "a/b/c"}), "`forge.repository` must"),
        (json!({"kind": "github", "repository": "a/.."}), "`forge.repository` must"),
        (json!({"api": "tea.test"}), "`forge.api` must"),
        (json!({"api": "https://bot:hunter2@tea.test/api/v1"}), "`forge.api` must"),
    ] {
        let error = resolve(table, "https://unknown.test/a/b", &[]);
        assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
    }
    assert!(resolve(json!({"kind": "github"}), "", &[]).contains("set repository = "));
}
