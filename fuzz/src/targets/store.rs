//! What enters a store, and what it keeps.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::{env, iter};

use sha2::{Digest, Sha256};
use stepwatch_app::stored::{self, Database, Limits, SyncOptions};
use stepwatch_app::{Settings, json};
use stepwatch_store::{Bucket, Content, Tile};

use crate::checks;
use crate::scratch::{SEPARATOR, Scratch, parts};
use crate::seeds::files;
use crate::{Outcome, Target};

pub const TILE: Target = Target {
    name: "tile",
    run: tile,
    // One plain value, then an estimate with its standard error.
    seeds: || vec![[&[0][..], &ONE, &[129, 3, 0, 1, 1], &ONE, &ONE].concat()],
    sources: &[],
};

pub const UPLOAD: Target = Target {
    name: "upload",
    run: upload,
    seeds: || files("fuzz/seeds/upload.json"),
    sources: &["app/src/wire/upload.rs", "app/src/wire/runs.rs"],
};

pub const DATA_BRANCH: Target = Target {
    name: "data_branch",
    run: data_branch,
    seeds: released_branch,
    sources: &["app/src/stored/sync/state.rs", "app/src/stored/sync/samples.rs", "store/src/incidents"],
};

const ONE: [u8; 8] = 1_f64.to_le_bytes();
const PROJECT: &str = "projects/default";

fn tile(input: &[u8]) -> Outcome {
    let (bucket, mut content) = (Bucket(1), Content::default());
    Tile::new(bucket, input).add_to(&mut content)?;
    for group in &content.groups {
        assert!(bucket.slots().contains(&group.slot.0), "{group:?}");
        assert!(group.origin.standard_error.is_none_or(f64::is_finite), "{group:?}");
        checks::finite(content.values_of(group));
    }
    Ok(())
}

fn database(scratch: &Scratch) -> Database {
    Database::new(scratch.path().join("history.db"), "default".into(), Limits::COMMAND)
}

/// Whatever a store has taken in, it can give out and analyse.
fn check_usable(database: &Database) {
    let settings = Settings::default();
    stored::export(database, &mut io::sink()).unwrap();
    checks::printable(&json::analysis(&stored::analyze(database, &settings).unwrap()));
    checks::printable(&json::incidents(&stored::incidents(database, &settings).unwrap()));
}

fn upload(input: &[u8]) -> Outcome {
    let (upload, scratch) = (serde_json::from_slice(input)?, Scratch::new());
    let database = database(&scratch);
    stored::receive(&database, &upload, &Settings::default())?;
    check_usable(&database);
    Ok(())
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The input is an entry of the log, then the files that it names. It names the first as `<1>`, since a fuzzer
/// cannot guess a hash.
fn data_branch(input: &[u8]) -> Outcome {
    let parts = parts(input);
    let mut entry = str::from_utf8(parts[0])?.to_owned();
    let mut files = Vec::new();
    for (number, &part) in parts.iter().enumerate().skip(1) {
        let hash = sha256(part);
        entry = entry.replace(&format!("<{number}>"), &hash);
        files.push((format!("samples/{}/{hash}.json", &hash[..2]), part));
        files.push((format!("artifacts/{}/{hash}", &hash[..2]), part));
    }
    files.push((format!("log/0000/0000001-{}.jsonl", &sha256(entry.as_bytes())[..16]), entry.as_bytes()));

    let scratch = repository_with(&files);
    let (database, before) = (database(&scratch), env::current_dir().unwrap());
    env::set_current_dir(scratch.path()).unwrap();
    let synced = stored::sync(
        &database,
        &SyncOptions { remote: "own".into(), branch: "data".into(), pull_only: true },
    );
    env::set_current_dir(before).unwrap();
    if synced?.pulled.runs > 0 {
        check_usable(&database);
    }
    Ok(())
}

/// It is its own remote.
fn repository_with(files: &[(String, &[u8])]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".git/HEAD", "ref: refs/heads/main\n");
    scratch.write(".git/config", "[remote \"own\"]\nurl = .\n");
    scratch.write(".git/objects/info/packs", "");
    scratch.write(".git/refs/.keep", "");
    let mut commit = b"commit refs/heads/data\ncommitter a <a@example.com> 0 +0000\ndata 0\n".to_vec();
    for (path, contents) in files {
        write!(commit, "M 100644 inline {PROJECT}/{path}\ndata {}\n", contents.len()).unwrap();
        commit.extend(*contents);
    }
    let mut git = Command::new("git");
    git.current_dir(scratch.path()).args(["--git-dir=.git", "fast-import", "--quiet"]);
    let mut git = git.stdin(Stdio::piped()).spawn().unwrap();
    git.stdin.take().unwrap().write_all(&commit).unwrap();
    assert!(git.wait().unwrap().success());
    scratch
}

/// The branch that the tests keep of the first format, with its entries joined.
fn released_branch() -> Vec<Vec<u8>> {
    let below =
        |folder| files(&format!("crates/stepwatch/tests/cli/store/syncing/format-1/{PROJECT}/{folder}"));
    let mut entry = String::new();
    for (number, text) in below("log").iter().enumerate() {
        entry.extend(String::from_utf8_lossy(text).split_inclusive('\n').skip(usize::from(number > 0)));
    }
    let named = [below("samples"), below("artifacts")].concat();
    for (number, file) in (1..).zip(&named) {
        entry = entry.replace(&sha256(file), &format!("<{number}>"));
    }
    vec![iter::once(entry.into_bytes()).chain(named).collect::<Vec<_>>().join(SEPARATOR)]
}
