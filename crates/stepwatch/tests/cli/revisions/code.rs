//! `versus` with sets of code.

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;

use super::{Repo, parse};
use crate::codediff::listing;
use crate::sandbox::{self, assert_contains};

const SETS: &str = r#"
[[code]]
name = "Core library"
command = "echo listing >&2; cat core.dasm"
budget = 5

[[code]]
name = "Frameworks"
command = 'echo listing; cp core.dasm more.dasm "$STEPWATCH_CODE_DIR"'
budget = "50%"

[[code]]
name = "Checked in"
path = "more.dasm"
"#;
const VERSUS: &str = "versus main~1 main";

fn grown() -> Repo {
    let files = |commit: usize| {
        let core = listing("A:B()", 20 + 10 * commit, &format!("add eax, {commit}"));
        vec![parse(100), ("core.dasm", core), ("more.dasm", listing("C:D()", 80, "nop"))]
    };
    let repo = Repo::with(2, files);
    repo.set(SETS);
    repo
}

#[test]
fn one_command_gives_the_benchmarks_each_sets_code_and_the_artifacts() {
    let repo = grown();
    let command =
        format!("{VERSUS} --runs 5 --artifacts ../kept --markdown ../comment.md --fail-on-regression");
    let output = repo.command(&format!("{command} --json")).assert().code(1).get_output().clone();
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let sets = result["code"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["name"], it["base"], it["delta"], it["same_code"]]));
    assert_eq!(
        json!(Vec::from_iter(sets)),
        json!([["Core library", 20, 10, false], ["Frameworks", 100, 10, false], ["Checked in", 80, 0, true]])
    );
    assert_eq!(result["comparisons"][0]["benchmark"], "parse");
    let comment = repo.sandbox.read("comment.md");
    for part in [
        "## Benchmarks",
        "**The code grew past its budget in 1 of 3 sets.**",
        "Built the base in ",
        "+    add      eax, 1",
        "- `frameworks-head/` (",
        "- `core-library-base.log` (8 B)",
    ] {
        assert_contains(&comment, part);
    }
    assert_eq!(repo.sandbox.read("kept/checked-in-base/more.dasm"), listing("C:D()", 80, "nop"));
    repo.command(&format!("{command} --budget 10")).assert().code(0);
    repo.sandbox.write("kept/notes.txt", "mine");
    for folder in [".", "../kept"] {
        assert_contains(&repo.error(&format!("{VERSUS} --artifacts {folder}")), "holds other files");
    }
}

#[test]
fn without_a_benchmark_it_compares_the_code_and_post_takes_the_result() {
    let repo = grown();
    repo.sandbox.write(
        "repo/stepwatch.toml",
        "[forge]\nkind = 'gitea'\napi = 'http://127.0.0.1:9/api/v1'\nrepository = 'a/b'",
    );
    assert_contains(
        &repo.text(&format!("{VERSUS} --code core.dasm --save ../r.json")),
        "Total bytes of delta: 10 (50.00 % of base)",
    );
    assert_contains(
        &repo.text("post ../r.json --pr 1 --dry-run"),
        "**Code size grew by 10 bytes (50.00 %).**",
    );
    assert_contains(
        &repo.error(&format!("{VERSUS} --code none")),
        "the code `none` of the base cannot be read: none: no such file",
    );
    assert_contains(&repo.error(&format!("{VERSUS} --code /usr/bin")), "outside the worktree");
}

#[test]
fn the_log_of_a_failed_build_or_listing_is_the_report() {
    let mut repo = grown();
    let comment = |repo: &Repo| {
        let output = repo.command(&format!("{VERSUS} --markdown")).assert().code(2).get_output().clone();
        sandbox::stdout(&output)
    };
    repo.set("[[code]]\nname = 'jit'\ncommand = 'printf \"\\033[31m@all\\n\"; exit 3'");
    assert_contains(&comment(&repo), "**The code of the base could not be listed.**");
    assert_contains(&comment(&repo), "the log of `jit`:\n\n```text\n@all\n```");
    repo.commit(&[("broken", String::new())]);
    assert_contains(&comment(&repo), "**The head does not build.**");
    assert_contains(&comment(&repo), "```text\nno good\n```");
}

#[test]
fn code_that_the_base_lacks_leaves_the_rest_to_be_compared() {
    let mut repo = Repo::slower_at(99, 1);
    repo.commit(&[super::parse(130), ("new.dasm", listing("C:D()", 80, "nop"))]);
    let command = "versus main~1 main --allow-no-base --fail-on-regression --markdown --code";
    let gated = repo.command(&format!("{command} new.dasm")).assert().code(1);
    for part in ["**Not everything was compared", "the code `new.dasm` of the base cannot be read", "`parse`"]
    {
        assert_contains(&sandbox::stdout(gated.get_output()), part);
    }
    assert_contains(&repo.error(&format!("{command} none")), "error: the code `none` of the head");
}

#[test]
fn many_large_sets_fit_a_comment() {
    let method = |at: usize, commit: usize| {
        listing(
            &format!("{}:M{at}()", "Long.Name".repeat(40)),
            9 + commit,
            &format!("add eax, {commit}\n").repeat(90),
        )
    };
    let repo = Repo::with(2, |commit| vec![("all.dasm", (0..50).map(|at| method(at, commit)).collect())]);
    repo.sandbox.write("repo/stepwatch.toml", &"[[code]]\nname = 'all'\npath = 'all.dasm'\n".repeat(4));
    repo.text(&format!("{VERSUS} --markdown ../comment.md"));
    let comment = repo.sandbox.read("comment.md");
    assert!((20_000..=60_000).contains(&comment.len()), "{}", comment.len());
    assert_eq!(
        ["### `all`", "<details>"].map(|it| comment.matches(it).count()),
        [4, comment.matches("</details>").count()]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_new_library_counts_and_the_path_of_a_worktree_does_not() {
    let source = "const char *where(void) { return __FILE__; }".to_owned();
    let repo = Repo::with(2, |commit| [("a.c", source.clone()), ("b.c", source.clone())][..=commit].into());
    let build = r#"mkdir out; for f in *.c; do cc -shared -fPIC "$PWD/$f" -o "out/$f.so"; done"#;
    repo.sandbox.write("repo/stepwatch.toml", &format!("[lab]\nbuild = '{build}'"));
    let set = &repo.json(&format!("{VERSUS} --code out"))["code"][0];
    assert_eq!(
        (&set["methods_with_different_code"], &set["files"][0]["name"]),
        (&json!(0), &json!("b.c.so"))
    );
    assert_eq!(set["delta"], set["base"]);
}
