//! Uploads that a script writes by hand.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::{Served, each, upload};
use crate::sandbox::{Sandbox, assert_contains};

fn packed(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
}

fn with_artifact(commit: &str, file: &str, content: &str) -> Value {
    let mut upload = upload(commit, 1.0);
    upload["runs"][0]["artifacts"] = json!([{"name": "trace", "file": file, "content": content}]);
    upload
}

#[test]
fn a_minimal_upload_is_converted_and_stored_once_however_often_it_comes() {
    let server = Served::new();
    let body = r#"{"runs": [{"commit": "c1", "measurements": [
        {"benchmark": "parse", "unit": "ms", "samples": [1.5, 2]}]}]}"#;
    let send = || server.request("POST", "uploads").body(body).send().json();
    let receipts: Value =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(send)).map(|it| it.join().unwrap())).into();
    let total =
        |field| receipts.as_array().unwrap().iter().map(|it| it[field].as_u64().unwrap()).sum::<u64>();
    assert_eq!([total("samples"), total("repeated_samples")], [2, 6]);
    assert_eq!(server.home.column("value"), ["1500000", "2000000"]);
    assert_eq!([server.home.column("unit"), server.home.column("metric")], [["ns"; 2], ["time"; 2]]);
}

#[test]
fn a_bad_upload_is_told_why_and_stores_nothing() {
    let server = Served::new();
    server.post("uploads", &upload("c1", 1.0)).send().json();
    let before = server.home.text("export");
    let good = upload("c2", 2.0)["runs"][0].take();
    let with = |field: &str, value: Value| {
        let mut run = upload("c3", 3.0)["runs"][0].take();
        let is_of_run = ["commit", "measurements", "artifacts", "config"].contains(&field);
        (if is_of_run { &mut run } else { &mut run["measurements"][0] })[field] = value;
        json!({"runs": [good, run]})
    };
    for (body, status, expected) in [
        (json!({}), 400, "missing field `runs`"),
        (with("sample", json!([1])), 400, "unknown field `sample`"),
        (with("samples", json!(["fast"])), 400, "expected f64"),
        (json!({"runs": []}), 422, "no runs"),
        (with("commit", json!(" ")), 422, "`commit` is empty"),
        (with("config", json!({"": "a"})), 422, "a key of `config` is empty"),
        (with("measurements", json!([])), 422, "no measurements"),
        (with("benchmark", json!("")), 422, "name is empty"),
        (with("samples", json!([])), 422, "`parse` has no samples"),
        (with("unit", json!("cycles")), 422, "stored with the unit `ns`"),
        (with("better", json!("faster")), 422, "neither `lower` nor `higher`"),
        (with("groups", json!([{"samples": [1], "fact_set": 3}])), 422, "`fact_set` that the run lacks"),
        (
            with("measurements", json!([{"benchmark": "a", "unit": "s", "samples": [1e308]}])),
            422,
            "too large",
        ),
        (with("artifacts", json!([{"name": "a", "file": "a", "content": "?"}])), 422, "not in Base64"),
        (with("artifacts", json!([{"name": "a", "url": "javascript:go()"}])), 422, "needs either a `url`"),
        (json!({"runs": [good], "commits": [{"name": "c2", "hash": "--help"}]}), 422, "not a full hash"),
        (json!({"runs": [good], "commits": [{"name": "c2", "time": "soon"}]}), 422, "not a time"),
    ] {
        let code = if status == 400 { "bad_request" } else { "refused" };
        assert_contains(&server.post("uploads", &body).send().assert_refused(status, code), expected);
    }
    server.request("POST", "uploads").body("{\"runs\": [").send().assert_refused(400, "bad_request");
    let valid = || server.post("uploads", &upload("c2", 2.0));
    valid().header("content-type", "text/plain").send().assert_refused(415, "bad_request");
    valid().header("content-encoding", "gzip").send().assert_refused(400, "bad_request");
    server
        .post("/api/v1/projects/new/uploads", &with("samples", json!([])))
        .send()
        .assert_refused(422, "refused");
    assert_eq!(server.home.text("export"), before);
    assert_eq!(each(&server.read("/api/v1/projects")["items"], "name"), json!(["default"]));
}

#[test]
fn a_body_past_the_limit_is_refused_as_sent_and_once_decompressed() {
    let server = Served::start(Sandbox::new(), "--max-body 4KiB");
    let padded = |size: usize| format!("{:size$}", upload("c1", 1.0).to_string());
    let plain = |size| server.request("POST", "uploads").body(padded(size)).send();
    let gzip = |size| {
        server
            .request("POST", "uploads")
            .body(packed(&padded(size)))
            .header("content-encoding", "gzip")
            .send()
    };
    for answer in [plain(4097), plain(60_000), gzip(4097), gzip(60_000)] {
        assert_contains(&answer.assert_refused(413, "too_large"), "4096 bytes");
    }
    assert_eq!([&plain(4096).json()["samples"], &gzip(4096).json()["repeated_samples"]], [1, 1]);

    server.home.write("large.bin", &"x".repeat(5000));
    server.home.write_run(&[("a", 1.0)]);
    let refusal = server.home.error(&server.through("ingest run.csv --commit c2 --artifact a=large.bin"));
    assert_contains(&refusal, "--max-body");
}

#[test]
fn projects_stay_apart_and_so_do_their_artifacts() {
    let server = Served::new();
    let other = "/api/v1/projects/a%2Fb%20%C3%A9";
    server.post("uploads", &with_artifact("c1", "a.txt", "b25l")).send().json();
    server.post(&format!("{other}/uploads"), &with_artifact("d1", "a.txt", "dHdv")).send().json();
    assert_eq!(each(&server.read("/api/v1/projects")["items"], "name"), json!(["a/b é", "default"]));
    assert_eq!(each(&server.read("commits")["items"], "commit"), json!(["c1"]));
    assert_eq!(each(&server.read(&format!("{other}/commits"))["items"], "commit"), json!(["d1"]));
    assert_eq!(server.get("artifacts/1").send().text, "one");
    assert_eq!(server.get(&format!("{other}/artifacts/2")).send().text, "two");
    server.get("artifacts/2").send().assert_refused(404, "not_found");
    server.get(&format!("{other}/artifacts/1")).send().assert_refused(404, "not_found");
    let absent = server.get("/api/v1/projects/third/inbox").send().assert_refused(404, "no_project");
    assert!(!absent.contains("default"), "{absent}");
}

#[test]
fn a_browser_saves_an_artifact_and_never_shows_it() {
    let server = Served::new();
    server.post("uploads", &with_artifact("c1", "../up/\"é\";\r\n.html", "PGI+aGk8L2I+")).send().json();
    let answer = server.get("artifacts/1").send();
    assert_eq!(answer.text, "<b>hi</b>");
    assert_eq!(
        ["content-type", "x-content-type-options"].map(|it| answer.header(it)),
        ["application/octet-stream", "nosniff"]
    );
    assert_contains(answer.header("content-security-policy"), "sandbox");
    let disposition = answer.header("content-disposition");
    assert!(disposition.starts_with("attachment; filename=\"___"), "{disposition}");
    assert_eq!((disposition.matches('"').count(), disposition.matches(';').count()), (2, 2));
    assert_contains(disposition, "UTF-8''%22%C3%A9%22");
}
