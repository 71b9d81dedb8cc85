//! Stores that earlier releases wrote. A fixture is never edited, and each new format adds one.

use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::server::Served;

/// Fields may have been added since, and none may be gone or different.
fn assert_holds(found: &Value, expected: &Value) {
    match expected {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| assert_holds(&found[name], field)),
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{found}");
            items.iter().enumerate().for_each(|(place, item)| assert_holds(&found[place], item));
        }
        _ => assert_eq!(found, expected),
    }
}

fn with_store(dump: &str) -> Sandbox {
    let sandbox = Sandbox::on_sqlite();
    sandbox.write(".stepwatch/history.db", "");
    rusqlite::Connection::open(sandbox.path(".stepwatch/history.db")).unwrap().execute_batch(dump).unwrap();
    sandbox
}

/// Its tokens' hashes are those of the words `valid` and `revoked`.
#[test]
fn a_store_of_the_third_format_keeps_its_tokens_and_is_served() {
    let sandbox = with_store(include_str!("fixtures/format-3.sql"));
    let expected: Value = serde_json::from_str(include_str!("fixtures/format-3.json")).unwrap();
    assert_holds(&sandbox.json("token list")["tokens"], &expected["tokens"]);
    let server = Served::start(sandbox, "");
    let incidents = |token| {
        let mut command = server.home.stepwatch(&server.through("incidents --json"));
        command.env("STEPWATCH_TOKEN", token);
        command
    };
    assert_holds(&crate::sandbox::json(&mut incidents("valid"))["incidents"], &expected["incidents"]);
    assert_eq!(incidents("revoked").output().unwrap().status.code(), Some(2));
}

#[test]
fn a_store_of_the_second_format_keeps_its_trials() {
    let sandbox = with_store(include_str!("fixtures/format-2.sql"));
    let expected: Value = serde_json::from_str(include_str!("fixtures/format-2.json")).unwrap();
    assert!(expected["incidents"][0]["culprit"].is_string());
    assert_holds(&sandbox.json("incidents")["incidents"], &expected["incidents"]);
    assert_eq!(sandbox.json("analyze")["incidents"][0]["first_bad"], expected["incidents"][0]["culprit"]);
    assert_eq!(sandbox.json("work --list")["jobs"], Value::Array(Vec::new()));
}

#[test]
fn a_store_of_the_first_format_opens_whole_and_goes_on() {
    let sandbox = with_store(include_str!("fixtures/format-1.sql"));
    assert!(sandbox.json("work --list")["jobs"].is_array());
    assert_eq!(sandbox.text("export"), include_str!("fixtures/format-1.csv"));
    let expected: Value = serde_json::from_str(include_str!("fixtures/format-1.json")).unwrap();
    assert_holds(&sandbox.json("incidents")["incidents"], &expected["incidents"]);
    assert_holds(&sandbox.json("runs --commit c59")["runs"], &expected["runs"]);
    assert_eq!(sandbox.text("artifact 1"), "trace");

    assert_eq!(
        sandbox.ingest(&[("old", 130.0)], "--commit c60 --config os=linux --measured-elsewhere")["samples"],
        1
    );
    let states = |found: &Value| {
        found["incidents"].as_array().unwrap().iter().map(|it| it["state"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(states(&sandbox.json("analyze")), states(&expected));
}
