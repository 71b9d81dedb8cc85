//! Writes the folder of a release: one of everything that users keep, and what commands showed of it.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::story::{COMMITS, Story};
use crate::server::Served;

/// Stand in for the secrets in the store, which look like real ones.
pub const TOKEN: &str = "token";
pub const SESSION: &str = "session";
/// Nothing in it depends on the folder that it is in.
const BENCHFILE: &str = "folder: /\nvariants: {old: echo old, new: echo new}\nruns: 3\n";
const SHOWING: [&str; 4] = ["incidents", "runs", "token list", "work --list"];
/// Wording for people, and what depends on the day.
const UNPROMISED: [&str; 6] = ["title", "detail", "notes", "reason", "progress", "until"];

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn record(folder: &Path) {
    let story = Story::new();
    story.fill_store(|_, _| {});
    let token =
        String::from_utf8(story.ends("token create second --scope admin --all-projects", 0).stdout).unwrap();
    let shown: Map<_, _> = SHOWING.iter().map(|&it| (it.into(), promised(story.json(it, 0)))).collect();
    let issues: Vec<_> = (story.forge.state().issues.iter())
        .map(|it| {
            let comments: Vec<_> = it.comments.iter().map(|it| &it.body).collect();
            json!({"number": it.number, "title": it.title, "body": it.body, "open": it.open, "labels": it.labels, "comments": comments})
        })
        .collect();

    let pull_request = format!("--pr 1 --head {}", story.commits[COMMITS - 1]);
    let saved = [
        ("compare", "old.txt new.txt"),
        ("versus", "main~30 main --runs 6 --code code.dasm"),
        ("codediff", "--base old --diff new"),
    ];
    for (command, arguments) in saved {
        story.ends(
            &format!("{command} {arguments} {pull_request} --gate {command} --save saved-{command}.json"),
            0,
        );
    }
    let comments: Vec<_> =
        story.forge.state().pull_request(1).comments.iter().map(|it| it.body.clone()).collect();
    story.sandbox.write("bench.yaml", BENCHFILE);
    story.ends("run bench.yaml --out bench.csv", 0);

    let pretty = |value: Value| format!("{value:#}\n");
    let mut files = vec![
        ("shown.json", pretty(shown.into())),
        ("export.csv", story.sandbox.text("export")),
        (
            "forge.json",
            pretty(json!({"issues": issues, "head": story.commits[COMMITS - 1], "comments": comments})),
        ),
        ("data-branch.export", story.sandbox.git("-C remote.git fast-export stepwatch-data") + "\n"),
    ];
    let copied = [
        "saved-compare.json",
        "saved-versus.json",
        "saved-codediff.json",
        "bench.yaml",
        "bench.csv",
        "bench.csv.runs/journal",
    ];
    files.extend(copied.map(|name| (name, story.sandbox.read(name))));

    let server = Served::start(story.sandbox, "");
    let signed_in = server.request("POST", "/sign-in").body(format!("token={}", token.trim()));
    let signed_in = signed_in.header("content-type", "application/x-www-form-urlencoded").send();
    let session = signed_in.header("set-cookie").split(['=', ';']).nth(1).unwrap();
    let store = dump(&Connection::open(server.home.path(".stepwatch/history.db")).unwrap());
    let store =
        store.replace(&sha256(token.trim()), &sha256(TOKEN)).replace(&sha256(session), &sha256(SESSION));
    files.push(("store.sql", store));

    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
}

fn promised(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|name, _| !UNPROMISED.contains(&name.as_str()));
            fields.values_mut().for_each(|field| *field = promised(field.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = promised(item.take())),
        _ => {}
    }
    value
}

fn dump(store: &Connection) -> String {
    let column = |query: &str| -> Vec<String> {
        store.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    };
    let mut statements = vec!["PRAGMA foreign_keys = OFF".into(), "BEGIN".into()];
    for pragma in ["application_id", "user_version"] {
        statements.extend(column(&format!("SELECT 'PRAGMA {pragma} = ' || {pragma} FROM pragma_{pragma}")));
    }
    statements.extend(column("SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'"));
    for table in
        column("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name = 'sqlite_sequence'")
    {
        let cells = column(&format!("SELECT 'quote(' || name || ')' FROM pragma_table_info('{table}')"));
        let rows = column(&format!("SELECT {} FROM {table}", cells.join(" || ', ' || ")));
        // Memos are a cache of long series, which no other build reads.
        assert!(
            !rows.is_empty() || table == "memos",
            "no row in `{table}`; give it one in `Story::fill_store`"
        );
        // The other tables' rows have just filled it.
        statements.extend((table == "sqlite_sequence").then(|| "DELETE FROM sqlite_sequence".into()));
        statements.extend(rows.iter().map(|row| format!("INSERT INTO {table} VALUES ({row})")));
    }
    statements.join(";\n") + ";\nCOMMIT;\n"
}
