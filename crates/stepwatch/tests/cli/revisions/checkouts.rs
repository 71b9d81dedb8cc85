//! Where and how commits are built.

use std::os::unix::fs::PermissionsExt;

use super::{Repo, parse};
use crate::sandbox;

#[test]
fn the_users_checkout_is_not_touched() {
    let repo = Repo::slower_at(3, 6);
    repo.sandbox.write("repo/levels", "parse 1\n");
    repo.git("add levels");
    repo.sandbox.write("repo/levels", "parse 2\n");
    repo.sandbox.write("repo/.git/hooks/post-checkout", "#!/bin/sh\necho hook >> \"$LOG\"\n");
    std::fs::set_permissions(
        repo.sandbox.path("repo/.git/hooks/post-checkout"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let state = || {
        let files = ["index", "HEAD", "config"]
            .map(|name| std::fs::read(repo.sandbox.path(&format!("repo/.git/{name}"))).unwrap());
        (
            files,
            ["--no-optional-locks status --short --ignored", "worktree list", "reflog", "for-each-ref"]
                .map(|it| repo.git(it)),
        )
    };
    let before = state();
    // As inside a hook.
    let mut command = repo.command(&format!("{} --json", repo.whole()));
    assert_eq!(
        sandbox::json(command.env("GIT_INDEX_FILE", repo.sandbox.path("repo/.git/index")))["culprit"],
        repo.commits[3]
    );
    assert_eq!(state(), before);
    assert!(repo.logged("hook").is_empty());
}

#[test]
fn submodules_are_checked_out_at_each_commits_own_version() {
    let mut repo = Repo::new();
    repo.sandbox.git("init --quiet --initial-branch=main library");
    let versions = [100, 130].map(|level| {
        repo.sandbox.write("library/levels", &parse(level).1);
        repo.sandbox.git("-C library add levels");
        repo.sandbox.git("-C library commit --quiet --message=Change");
        repo.sandbox.git("-C library rev-parse HEAD")
    });
    repo.git("-c protocol.file.allow=always submodule --quiet add ../library library");
    for version in [0, 0, 1, 1] {
        repo.git(&format!("-C library checkout --quiet {}", versions[version]));
        repo.commit(&[]);
    }
    assert_eq!(repo.json(&repo.whole())["culprit"], repo.commits[2]);

    // A clone without them gets them from their address, as far as git's own rules allow.
    repo.git("submodule --quiet deinit --all");
    let settings = repo.sandbox.read("repo/.git/config");
    repo.sandbox.write("none", "[protocol \"file\"]\nallow = always\n");
    assert_eq!(repo.json(&repo.whole())["culprit"], repo.commits[2]);
    assert_eq!(repo.sandbox.read("repo/.git/config"), settings);
}

#[test]
fn builds_stay_within_the_disk_bound() {
    let repo = Repo::slower_at(21, 33);
    let build = r#"head -c 100000 /dev/zero > big; echo "held $(ls -d ../*/ | wc -l)" >> "$LOG""#;
    let mut command = repo.command(&format!("{} --json --disk 450kB --build", repo.whole()));
    assert_eq!(sandbox::json(command.arg(build))["culprit"], repo.commits[21]);
    assert_eq!(repo.logged("held").into_iter().max().unwrap(), "4");
}

#[test]
fn kept_builds_serve_later_commands() {
    let repo = Repo::slower_at(2, 3);
    repo.json(&format!("{} --keep-builds", repo.whole()));
    repo.json("versus main~2 main --runs 2");
    assert_eq!(repo.logged("build").len(), 3);
}

#[test]
fn a_commit_without_a_payload_is_skipped_and_never_measured_as_a_local_build() {
    let repo = Repo::slower_at(2, 3);
    repo.set(&format!("fetch = 'test $STEPWATCH_COMMIT != {}'", repo.commits[1]));
    let found = repo.json(&repo.whole());
    assert_eq!((&found["suspects"], repo.logged("build").len()), (&serde_json::json!(repo.commits[1..]), 0));
    crate::sandbox::assert_contains(&found["skipped"].to_string(), "has no payload");

    repo.json("versus main~1 main --runs 5");
    assert_eq!(repo.logged("build"), repo.commits[1..]);
}

#[test]
fn the_settings_may_name_a_folder_under_the_home_folder() {
    let repo = Repo::slower_at(1, 2);
    repo.set("work_dir = '~/lab'");
    crate::sandbox::json(
        repo.command("versus main~1 main --runs 5 --json").env("HOME", repo.sandbox.path("home")),
    );
    assert!(repo.sandbox.path("home/lab").is_dir() && !repo.sandbox.path("repo/~").exists());
}
