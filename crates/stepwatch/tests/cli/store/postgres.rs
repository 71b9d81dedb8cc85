//! What only PostgreSQL can get wrong, and `copy` between the two databases.

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;
use stepwatch_model::IncidentId;
use stepwatch_store::{IfMissing, IssueLink, Store};

use super::flat;
use crate::database::Database;
use crate::sandbox::{Sandbox, assert_contains, regression, stderr, stdout};

fn schema_of(database: &Database) -> &str {
    let Database::Postgres { schema, .. } = database else { panic!("run it through scripts/postgres.py") };
    schema
}

#[test]
#[ignore = "needs PostgreSQL: scripts/postgres.py"]
fn any_name_is_kept_and_ordered_as_sqlite_does() {
    const ODD: &str = "a\0b\u{ffff}0";
    let [postgres, sqlite] = [Sandbox::on_postgres(), Sandbox::on_sqlite()].map(|sandbox| {
        let names = ["b", "Z", "é", "a b", "ab", "a-c", "_x", "日本", "a\0b", "\u{ffff}0", "?1", "$1'"];
        let results = names.map(|name| json!({"name": name, "unit": "ns", "value": 1}));
        sandbox.write("run.json", &json!(results).to_string());
        for name in ["b", "Z", "é", "_x"] {
            let flags = format!("--config os={name} --branch {name} --measured-elsewhere");
            assert_eq!(sandbox.json(&format!("ingest run.json --commit c1 {flags}"))["samples"], names.len());
            sandbox.text(&format!("ingest run.json --commit c1 --project {name}"));
        }
        // No command line can hold a NUL.
        let mut store = Store::open(sandbox.database().address().as_ref(), ODD, IfMissing::Fail).unwrap();
        store.write_or_start().unwrap().commit().unwrap();
        let projects = store.read().unwrap().revisions().unwrap().into_keys();
        (sandbox.text("export"), projects.collect::<Vec<_>>())
    });
    assert_eq!(postgres, sqlite);
    assert_eq!(postgres.1, ["Z", "_x", ODD, "b", "default", "é"]);
}

#[test]
#[ignore = "needs PostgreSQL: scripts/postgres.py"]
fn a_newer_store_and_other_peoples_schemas_are_refused_and_left_as_they_are() {
    let sandbox = Sandbox::on_postgres();
    sandbox.ingest(&[("a", 1.0)], "--commit c1");
    let (newer, foreign) = (sandbox.database(), sandbox.named_database("other.db"));
    newer.execute("UPDATE stepwatch_format SET version = 99");
    foreign.execute(&format!("CREATE SCHEMA {}; CREATE TABLE runs AS SELECT 1 AS a", schema_of(&foreign)));
    for (database, expected) in
        [(newer, "a newer stepwatch wrote this store (format 99"), (foreign, "this is not a stepwatch store")]
    {
        let dump =
            || database.column(&format!("SELECT schema_to_xml('{}', true, false, '')", schema_of(&database)));
        let before = dump();
        for command in ["ingest run.csv --commit c2", "analyze", "export", "serve --listen 127.0.0.1:0"] {
            assert_contains(&sandbox.error(&format!("{command} --db {}", database.address())), expected);
        }
        assert_eq!(dump(), before);
    }
}

#[test]
#[ignore = "needs PostgreSQL: scripts/postgres.py"]
fn a_copy_to_postgres_and_back_keeps_everything_and_ids_go_on() {
    let (sandbox, far) = (Sandbox::on_sqlite(), Sandbox::on_postgres());
    sandbox.import(
        0..60,
        &[("parse", regression), ("lex", regression), ("render", flat)],
        "--config os=linux",
    );
    sandbox.write("trace.bin", &"trace\0".repeat(400_000));
    sandbox.ingest(&[("a", 1.0)], "--commit p1 --branch pull/7 --artifact trace=trace.bin");
    sandbox.ingest(&[("b", 2.0)], "--commit c1 --project other");
    assert_eq!(sandbox.ingest(&[("a", 1.0)], "--commit gone --artifact log=run.csv")["runs"][0], 63);
    for command in ["delete 63", "rename render draw", "analyze", "token create ci --scope upload"] {
        sandbox.text(command);
    }
    sandbox.text("triage 1 --split --benchmark lex --as accepted --cause #12 --note worth-it");
    let mut store = sandbox.database().open();
    let writing = store.write().unwrap();
    let link = IssueLink { number: 41, url: "https://forge.test/41".into(), ..IssueLink::default() };
    writing.set_issue_link(IncidentId(1), &link).and_then(|()| writing.commit()).unwrap();
    assert_eq!(sandbox.json("incidents")["incidents"][0]["issue"], link.url);

    let postgres = far.database().address();
    let copied = sandbox.text(&format!("copy {postgres}"));
    assert_contains(&copied, "2 projects, 62 runs, 2 incidents, 1 issue link, 1 token.");
    sandbox.text(&format!("copy back.db --db {postgres}"));
    for store in [&postgres, "back.db"] {
        for command in [
            "export",
            "export --project other",
            "runs --json",
            "incidents --json",
            "artifact 1",
            "token list",
        ] {
            assert!(sandbox.text(&format!("{command} --db {store}")) == sandbox.text(command), "{command}");
        }
        assert_eq!(sandbox.json(&format!("analyze --db {store}"))["news"], json!([]));
        let flags = format!("--commit c60 --artifact log=run.csv --db {store}");
        assert_eq!(sandbox.ingest(&[("a", 1.0)], &flags)["runs"][0], 64);
        assert_eq!(sandbox.text(&format!("artifact 3 --db {store}")), sandbox.read("run.csv"));
    }
    let hashes = |database: Database| database.column("SELECT sha256 FROM tokens");
    assert_eq!(hashes(sandbox.named_database("back.db")), hashes(sandbox.database()));
}

#[test]
#[ignore = "needs PostgreSQL: scripts/postgres.py"]
fn a_copy_leaves_a_destination_with_projects_as_it_is() {
    let (near, far) = (Sandbox::on_sqlite(), Sandbox::on_postgres());
    near.ingest(&[("near", 1.0)], "--commit c1");
    far.ingest(&[("far", 1.0)], "--commit c1 --project other");
    for (source, destination) in [(&near, &far), (&far, &near), (&far, &far)] {
        let refusal = source.error(&format!("copy {}", destination.database().address()));
        assert_contains(&refusal, "the destination has projects already");
    }
    assert_contains(&far.error("export"), "--project takes one of: other");
    assert_contains(&near.error("export --project other"), "--project takes one of: default");
}

#[test]
#[ignore = "needs PostgreSQL: scripts/postgres.py"]
fn no_message_holds_the_password() {
    let sandbox = Sandbox::on_sqlite();
    sandbox.ingest(&[("a", 1.0)], "--commit c1");
    let address = Sandbox::on_postgres().database().address();
    let password = address.split_once('@').unwrap().0.rsplit(':').next().unwrap();
    for (address, expected) in [
        (address.clone(), "there is no store here"),
        (address.replace(password, &format!("{password}-wrong")), "does not let stepwatch in"),
        (address.replace("root.crt", "other.crt"), "does not let stepwatch in"),
        (format!("{address}&colour=red"), "the database's address is wrong"),
        (format!("{address}&password={password}&sslmode=on"), "the database's address is wrong"),
    ] {
        assert_contains(&sandbox.error(&format!("export --db {address}")), expected);
        for command in ["export --db", "status --json --db", "incidents --server", "copy"] {
            let output = sandbox.stepwatch(command).arg(&address).output().unwrap();
            assert!(!(stdout(&output) + &stderr(&output)).contains(password), "{command}");
        }
    }
    sandbox.stepwatch(&format!("export --db {address}")).assert().success();
}
