//! What `file` makes of a worker's results.

use stepwatch_fake_forge::{Commit, FakeForge, Kind};

use super::Repo;
use super::work::with_incident;
use crate::sandbox::{self, assert_contains};

/// Every commit has an author, and the culprit's files have an owner.
fn on_forge(more_settings: &str) -> (Repo, FakeForge) {
    let (repo, forge) = (with_incident(), FakeForge::start(Kind::GitHub));
    let root = forge.api().replace("/api/v3", "");
    repo.set(&format!("{more_settings}\n[source]\nurl = '{root}/acme/widget'\n{}", forge.settings()));
    for (place, hash) in repo.commits.iter().enumerate() {
        let commit = Commit {
            author: Some(format!("author{place}")),
            files: vec!["levels".into()],
            pull_requests: vec![],
        };
        forge.state().commits.insert(hash.clone(), commit);
    }
    forge.state().files.insert(".github/CODEOWNERS".into(), "levels @acme/core\n".into());
    (repo, forge)
}

fn file(repo: &Repo, forge: &FakeForge) -> String {
    sandbox::json(repo.command("file --json").envs(forge.environment()))["notes"].to_string()
}

#[test]
fn a_confirmation_and_a_culprit_are_each_told_once_and_only_the_culprits_author_is_mentioned() {
    let (repo, forge) = on_forge("");
    let issue = || forge.state().issue(1).clone();
    file(&repo, &forge);
    repo.json("work --once");
    file(&repo, &forge);
    assert_contains(&issue().comments[0].body, "**Confirmed:**");
    assert!(!issue().body.contains('@') && !issue().comments[0].body.contains('@'));

    repo.json("work");
    file(&repo, &forge);
    for text in [&issue().body, &issue().comments[1].body] {
        assert_contains(text, &format!("**Culprit:** [`{}`]", &repo.commits[41][..10]));
        assert_eq!((text.matches("@author").count(), text.contains("by @author41")), (1, true));
    }
    assert_contains(&issue().body, "| Owners | @acme/core |");
    forge.clear_requests();
    file(&repo, &forge);
    assert_eq!((forge.writes().len(), issue().comments.len()), (0, 2));
}

#[test]
fn a_setting_holds_an_issue_back_until_it_is_confirmed() {
    let (repo, forge) = on_forge("[issues]\nonly_confirmed = true");
    assert_contains(&file(&repo, &forge), "held back");
    assert!(forge.writes().is_empty());
    repo.json("work");
    file(&repo, &forge);
    let issue = forge.state().issue(1).clone();
    assert_eq!((issue.body.contains("by @author41"), issue.comments.len()), (true, 0));
}
