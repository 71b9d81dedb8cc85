//! What one request, or one token, cannot take from the others.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{Served, upload};
use crate::sandbox::assert_contains;

fn labels(count: usize) -> Value {
    (0..count).map(|key| (format!("key{key}"), json!("value"))).collect::<serde_json::Map<_, _>>().into()
}

#[test]
fn a_small_body_that_would_take_much_memory_is_refused() {
    let server = Served::new();
    server.post("uploads", &upload("c1", 1.0)).send().json();
    let with = |changes: Value| {
        let mut run = upload("c2", 1.0)["runs"][0].take();
        run.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        run
    };
    let refusal = |route, body| server.post(route, &body).send().assert_refused(422, "refused");
    let many_sets = with(json!({"facts": labels(1000), "fact_sets": vec![json!({}); 1000]}));
    assert_contains(&refusal("uploads", json!({"runs": [many_sets]})), "`fact_sets`");
    assert_contains(&refusal("uploads", json!({"runs": [with(json!({"config": labels(100)}))]})), "config");

    let measurements: Vec<_> =
        (0..2000).map(|it| json!({"benchmark": it.to_string(), "samples": [1]})).collect();
    let diff = json!({"runs": [with(json!({"measurements": measurements}))]});
    let request = json!({"base": {"commit": "c1"}, "diff": diff, "config": labels(1000)});
    assert_contains(&refusal("comparisons", request), "too large");
}

#[test]
fn readers_who_stall_keep_no_large_upload_waiting() {
    let server = Served::new();
    let address = server.url.trim_start_matches("http://");
    let stall = |_| {
        let mut stream = TcpStream::connect(address).unwrap();
        let head = "POST /api/v1/projects/default/comparisons HTTP/1.1\r\nContent-Type: application/json";
        write!(stream, "{head}\r\nHost: {address}\r\nContent-Length: 9000000\r\n\r\n{{").unwrap();
        stream
    };
    let _stalled: Vec<_> = (0..4).map(stall).collect();
    server.read("/api/v1/session");
    let large = format!("{}{}", upload("c1", 1.0), " ".repeat(5 << 20));
    assert_eq!(server.request("POST", "uploads").body(large).send().json()["samples"], 1);
}

#[test]
fn a_token_makes_none_that_outlasts_it() {
    let server = Served::new();
    let brief = server.token("brief --scope admin --expires-in 1h");
    server.post("tokens", &json!({"name": "lasting", "scopes": ["admin"]})).token(&brief).send().json();
    let tokens = server.get("tokens").token(&brief).send().json();
    let [own, made] = [0, 1].map(|at| {
        tokens["items"][at]["expires_at"].as_str().unwrap().parse::<stepwatch_model::Timestamp>().unwrap()
    });
    assert!(made.as_second() < own.as_second() + 60, "{tokens}");
}
