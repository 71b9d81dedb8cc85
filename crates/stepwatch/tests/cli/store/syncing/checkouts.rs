use super::{BRANCH, Remote};
use crate::sandbox::{Sandbox, assert_contains};

#[test]
fn every_kind_of_clone_syncs_and_is_left_as_it_was() {
    let remote = Remote::with_incident();
    remote.git("config uploadpack.allowFilter true");
    let kinds =
        ["", "--depth=1", "--depth=1 --no-single-branch", "--filter=blob:none", "--filter=tree:0 --depth=1"];
    for (number, flags) in kinds.into_iter().enumerate() {
        let job = remote.checkout(flags);
        job.write("code.txt", "staged");
        job.git("add code.txt");
        job.write("code.txt", "edited");
        let questions = [
            "status --porcelain=v2 --branch",
            "for-each-ref refs/heads refs/tags",
            "rev-parse --is-shallow-repository",
            "config --local --list",
        ];
        job.ingest(&[("parse", 1.0)], &format!("--config clone={number}"));
        let before = questions.map(|question| job.git(question));
        job.text("sync");
        assert_eq!(job.run_count(), 61 + number, "{flags}");
        assert_eq!(questions.map(|question| job.git(question)), before);
        assert!(!job.path(".git/FETCH_HEAD").exists());
    }
    assert_eq!(remote.git(&format!("rev-list --max-parents=0 --count main {BRANCH}")), "2");
}

#[cfg(unix)]
#[test]
fn without_write_access_it_pulls_and_keeps_its_own_for_later() {
    let remote = Remote::with_incident();
    remote.set_hook("pre-receive", "echo read-only >&2; exit 1");
    let job = remote.checkout("--depth=1");
    job.text("sync");
    job.ingest(&[("parse", 1.0)], "");
    job.text("sync --pull-only");
    let error = job.error("sync");
    assert_contains(&error, "read-only");
    assert_contains(&error, "--pull-only");
    remote.set_hook("pre-receive", "");
    assert_eq!(job.json("sync")["pushed"]["runs"], 1);
}

#[test]
fn the_branch_may_be_in_another_repository() {
    let [code, data] = [Remote::new(), Remote::new()];
    let job = code.checkout("");
    job.git(&format!("remote add data {}", data.path().display()));
    job.ingest(&[("parse", 1.0)], "");
    job.text("sync --remote data --branch bench/history");
    assert_eq!(data.git("rev-list --count bench/history"), "1");
    assert_eq!(code.git("for-each-ref --format=%(refname)"), "refs/heads/main");
}

#[test]
fn a_wrong_place_is_an_error() {
    assert_contains(&Sandbox::new().error("sync"), "needs a git checkout");
    let remote = Remote::new();
    let job = remote.checkout("");
    assert_contains(&job.error("sync --remote upstream"), "no remote of that name");
    assert_contains(&job.error("sync --branch a:b"), "no branch to be called `a:b`");
    std::fs::remove_dir_all(remote.path()).unwrap();
    assert_contains(&job.error("sync"), "cannot fetch origin/stepwatch-data");
}
