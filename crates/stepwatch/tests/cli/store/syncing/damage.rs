use sha2::{Digest, Sha256};

use super::{BRANCH, Remote};
use crate::sandbox::{Sandbox, assert_contains};

/// A branch with two entries, and a checkout of it.
fn checked_out() -> (Remote, Sandbox) {
    let remote = Remote::new();
    let job = remote.job();
    for value in [1.0, 2.0] {
        job.ingest(&[("parse", value)], "");
        job.text("sync");
    }
    let editor = remote.checkout(&format!("--branch={BRANCH}"));
    (remote, editor)
}

fn files(editor: &Sandbox, folder: &str) -> Vec<String> {
    editor.git(&format!("ls-files projects/default/{folder}")).lines().map(str::to_owned).collect()
}

/// Pushes the editor's edits and gives what a job then says. A revert must put all right again.
fn complaint(remote: &Remote, editor: &Sandbox) -> String {
    editor.git("add --all");
    editor.git("commit -m edit");
    editor.git("push");
    let job = remote.checkout("--depth=1");
    let error = job.error("sync");
    editor.git("revert HEAD");
    editor.git("push");
    assert_eq!(job.json("sync")["pulled"]["runs"], 2);
    error
}

#[test]
fn a_file_that_was_edited_removed_or_added_is_named() {
    let (remote, editor) = checked_out();
    for path in [&files(&editor, "log")[0], &files(&editor, "samples")[1]] {
        editor.write(path, &editor.read(path).replace('1', "7"));
        assert_contains(&complaint(&remote, &editor), &format!("`{path}` on origin/{BRANCH} is damaged"));
        editor.git(&format!("rm {path}"));
        assert_contains(&complaint(&remote, &editor), path.rsplit('/').next().unwrap());
    }
    editor.write("projects/default/log/notes.txt", "");
    assert_contains(
        &complaint(&remote, &editor),
        "`projects/default/log/notes.txt`, which stepwatch did not write",
    );
}

#[test]
fn an_entry_that_is_newer_or_makes_no_sense_is_named() {
    let (remote, editor) = checked_out();
    let previous = files(&editor, "log")[1].rsplit('/').next().unwrap().to_owned();
    let header = format!("{{\"format\":1,\"previous\":\"{previous}\"}}\n");
    let line = |line: &str| format!("{header}{line}\n");
    for (contents, expected) in [
        ("{\"format\":2}\n[]\n".into(), "format 2; this one reads up to 1"),
        (String::new(), "is damaged"),
        (line(r#"{"kind":"wish","key":1}"#), "line 2: unknown variant"),
        (
            line(r#"{"kind":"project","key":null,"value":{"main_tip":"x","unanalysed":true}}"#),
            "line 2 is no whole",
        ),
        (
            line(r#"{"kind":"incident","key":1,"value":{"state":"open","commits":[],"record":7}}"#),
            "line 2 is no whole",
        ),
    ] {
        let hash = format!("{:x}", Sha256::digest(&contents));
        let path = format!("projects/default/log/0000/0000003-{}.jsonl", &hash[..16]);
        editor.write(&path, &contents);
        let error = complaint(&remote, &editor);
        assert_contains(&error, &path);
        assert_contains(&error, expected);
    }
}

#[test]
fn a_branch_of_code_is_never_added_to() {
    let remote = Remote::new();
    let job = remote.checkout("");
    job.ingest(&[("parse", 1.0)], "");
    assert_contains(&job.error("sync --branch main"), "`code.txt`, which stepwatch did not write");
    assert_eq!(remote.git("rev-list --count main"), "2");
}
