//! What the person who runs a server relies on: its log, its recovery and its end.

use serde_json::{Value, json};

use super::{Served, upload};
use crate::sandbox::Sandbox;

#[test]
fn a_locked_store_gives_503_while_reading_goes_on_and_the_server_recovers() {
    let server = Served::new();
    server.post("uploads", &upload("c1", 1.0)).send().json();
    server.await_analysis();
    let mut store = server.home.database().open();
    let lock = store.write().unwrap();
    let busy = server.post("uploads", &upload("c2", 2.0)).send();
    busy.assert_refused(503, "unavailable");
    assert_eq!(busy.header("retry-after"), "1");
    assert_eq!(server.read("series?benchmark=parse")["series"][0]["values"], json!([1.0]));
    drop(lock);
    assert_eq!(server.post("uploads", &upload("c2", 2.0)).send().json()["samples"], 1);
    server.await_analysis();
    assert_eq!(server.read("/healthz")["status"], "ok");
}

#[test]
fn the_log_is_json_and_names_routes_and_tokens_but_no_secret() {
    let home = Sandbox::new();
    let secret = home.text("token create ci --scope upload").trim().to_owned();
    let server = Served::start(home, "");
    server.post("uploads", &upload("c1", 1.0)).token(&secret).send().json();
    server.get(&format!("search?q={secret}")).token(&secret).send().assert_refused(403, "forbidden");
    server
        .get(&format!("/api/v1/{secret}"))
        .token(&format!("{secret}x"))
        .send()
        .assert_refused(404, "not_found");

    let log = server.log();
    assert!(!log.contains(&secret) && !log.contains(&server.home.database().address()), "{log}");
    let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let lines = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
    let requests = lines.filter(|line| line["message"] == "request");
    assert_eq!(
        requests
            .map(|it| json!([it["method"], it["route"], it["status"], it["token_id"]]))
            .collect::<Value>(),
        json!([
            ["POST", "/api/v1/projects/{project}/uploads", 200, 1],
            ["GET", "/api/v1/projects/{project}/search", 403, 1],
            ["GET", null, 404, null],
        ])
    );
}

#[cfg(unix)]
#[test]
fn sigterm_lets_a_request_in_flight_finish_and_ends_with_status_0() {
    use std::io::{Read, Write};
    use std::net::TcpStream;

    let mut server = Served::new();
    let (address, body) = (server.url.replace("http://", ""), upload("c1", 1.0).to_string());
    let [_idle, mut sending] = [(); 2].map(|()| TcpStream::connect(&address).unwrap());
    let head = "POST /api/v1/projects/default/uploads HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue";
    write!(sending, "{head}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n", body.len())
        .unwrap();
    let mut invitation = [0; 25];
    sending.read_exact(&mut invitation).unwrap();
    assert_eq!(&invitation, b"HTTP/1.1 100 Continue\r\n\r\n");

    let signal = format!("kill -TERM {}", server.process.id());
    assert!(server.home.program("sh", "-c").arg(signal).status().unwrap().success());
    crate::sandbox::eventually(|| server.log().contains("\"stopping\""));
    let mut answer = String::new();
    sending.write_all(body.as_bytes()).and_then(|()| sending.read_to_string(&mut answer)).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
    assert_eq!(server.home.column("commit"), ["c1"]);
}
