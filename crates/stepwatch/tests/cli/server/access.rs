//! Who is let in: tokens, public reading, and pages on other sites.

use std::net::TcpListener;

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::http::Request;
use super::{Served, each, upload};
use crate::sandbox::{Sandbox, assert_contains, regression, stderr};

/// The incident 1 is open in the projects `default` and `other`.
fn with_incidents(settings: &str, flags: &str) -> Served {
    let home = Sandbox::new();
    home.write("stepwatch.toml", settings);
    for project in ["default", "other"] {
        home.import(0..60, &[("parse", regression)], &format!("--project {project}"));
        home.text(&format!("analyze --project {project}"));
    }
    Served::start(home, flags)
}

/// The statuses of a read, an upload, a triage and an administrator's request.
fn statuses(server: &Served, project: &str, sign: impl Fn(Request) -> Request) -> [u16; 4] {
    let path = |route| format!("/api/v1/projects/{project}/{route}");
    let requests = [
        server.get(&path("inbox")),
        server.post(&path("uploads"), &upload("c60", 130.0)),
        server.post(&path("triage"), &json!({"ids": [1], "as": "noise"})),
        server.get(&path("tokens")),
    ];
    requests.map(|request| sign(request).status())
}

#[test]
fn a_token_opens_its_scopes_of_its_project_and_the_first_one_closes_the_server() {
    let server = with_incidents("", "");
    assert_eq!(statuses(&server, "default", |it| it), [200, 200, 200, 401]);
    for (scope, expected) in [
        ("read", [200, 403, 403, 403]),
        ("upload", [403, 200, 403, 403]),
        ("triage", [200, 403, 200, 403]),
        ("admin", [200; 4]),
    ] {
        let secret = server.token(&format!("{scope} --scope {scope}"));
        assert_eq!(statuses(&server, "default", |it| it.token(&secret)), expected, "{scope}");
        assert_eq!(statuses(&server, "other", |it| it.token(&secret)), [403; 4], "{scope}");
        let listed = server.get("/api/v1/projects").token(&secret).send().json();
        assert_eq!(
            each(&listed["items"], "name"),
            if scope == "upload" { json!([]) } else { json!(["default"]) }
        );
    }
    let everywhere = server.token("all --scope read --all-projects");
    assert_eq!(statuses(&server, "other", |it| it.token(&everywhere)), [200, 403, 403, 403]);
    assert_eq!(statuses(&server, "default", |it| it), [401; 4]);
    assert_eq!(statuses(&server, "default", |it| it.token("wrong")), [401; 4]);
}

#[test]
fn every_route_of_a_project_needs_a_token_for_it() {
    let server = with_incidents("", "");
    let foreign = server.token("foreign --scope admin --project other");
    let description = server.read("/api/v1/openapi.json");
    let paths =
        description["paths"].as_object().unwrap().iter().filter(|(path, _)| path.contains("{project}"));
    assert!(paths.clone().count() > 25);
    for (path, operations) in paths {
        let path = path.replace("{project}", "default").replace("{incident}", "1").replace("{id}", "1");
        for method in
            ["GET", "POST", "DELETE"].into_iter().filter(|it| operations.get(it.to_lowercase()).is_some())
        {
            let request = || {
                if method == "POST" { server.post(&path, &json!({})) } else { server.request(method, &path) }
            };
            assert_eq!(
                [request().status(), request().token(&foreign).status()],
                [401, 403],
                "{method} {path}"
            );
        }
    }
}

#[test]
fn only_a_tokens_hash_is_stored_and_a_revoked_one_stops_at_once() {
    let server = Served::new();
    let secret = server.token("ci --scope read,upload");
    let hash = format!("{:x}", Sha256::digest(&secret));
    assert_eq!([&hash, &secret].map(|text| server.home.database().holds(text)), [true, false]);
    assert!(!server.home.text("token list --json").contains(&secret));

    server.home.write_run(&[("a", 1.0)]);
    let arguments = server.through("ingest run.csv --commit c1");
    let ingest = || server.home.stepwatch(&arguments).env("STEPWATCH_TOKEN", &secret).assert();
    assert_contains(&server.home.error(&arguments), "put one into STEPWATCH_TOKEN");
    ingest().success();
    server.home.text("token revoke 1");
    assert_contains(&stderr(ingest().code(2).get_output()), "unknown, revoked or expired");
    assert_eq!(server.get("inbox").status(), 401, "revoking the last token does not open the server");
}

#[test]
fn an_administrator_manages_the_tokens_of_one_project_only() {
    let server = with_incidents("", "");
    let admin = server.token("owner --scope admin");
    let foreign = server.token("foreign --scope read --project other");
    let made = server.post("tokens", &json!({"name": "ci", "scopes": ["read"]})).token(&admin).send().json();
    let read = |project, secret: &str| {
        server.get(&format!("/api/v1/projects/{project}/inbox")).token(secret).status()
    };
    let secret = made["token"].as_str().unwrap();
    assert_eq!([read("default", secret), read("other", secret)], [200, 403]);
    assert_eq!(
        each(&server.get("tokens").token(&admin).send().json()["items"], "name"),
        json!(["owner", "ci"])
    );
    assert_eq!(
        ["tokens/2", "tokens/3"].map(|it| server.request("DELETE", it).token(&admin).status()),
        [404, 200]
    );
    assert_eq!([read("other", &foreign), read("default", secret)], [200, 401]);
}

#[test]
fn public_reading_opens_nothing_else_and_a_project_may_stay_private() {
    let server = with_incidents("[server.projects.other]\npublic = false\n", "--public");
    server.token("owner --scope admin");
    assert_eq!(statuses(&server, "default", |it| it), [200, 401, 401, 401]);
    assert_eq!(statuses(&server, "other", |it| it), [401; 4]);
    assert_eq!(each(&server.read("/api/v1/projects")["items"], "name"), json!(["default"]));
}

#[test]
fn a_server_that_others_could_reach_does_not_start_without_a_valid_token() {
    // The port is taken, so a server that failed to refuse would still not listen.
    let (home, taken) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port();
    let refusals = || {
        [format!("0.0.0.0:{port}"), format!("127.0.0.1:{port} --url https://perf.test")]
            .map(|listen| home.error(&format!("serve --listen {listen}")).contains("no valid token"))
    };
    assert_eq!(refusals(), [true; 2]);
    home.text("token create owner --scope admin");
    assert_contains(
        &home.error(&format!("serve --listen 127.0.0.1:{port} --url https://perf.test")),
        "cannot listen",
    );
    home.text("token revoke 1");
    assert_eq!(refusals(), [true; 2]);
}

#[test]
fn a_server_without_tokens_is_closed_to_other_names_and_to_a_proxy() {
    let server = with_incidents("", "");
    assert_eq!(statuses(&server, "default", |it| it.header("host", "localhost:7070")), [200, 200, 200, 401]);
    assert_eq!(statuses(&server, "default", |it| it.header("host", "other.test")), [403; 4]);
    assert_eq!(statuses(&server, "default", |it| it.header("x-forwarded-for", "192.0.2.1")), [401; 4]);
    server.get("/").header("host", "other.test").send().assert_refused(403, "unknown_host");
    assert_eq!(server.get("/healthz").header("host", "other.test").status(), 200);
}

#[test]
fn a_page_on_another_site_may_link_and_show_public_graphs_and_nothing_more() {
    let server = with_incidents("[server.projects.other]\npublic = true\n", "");
    for (name, value) in [
        ("origin", "https://other.test"),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ] {
        assert_eq!(statuses(&server, "default", |it| it.header(name, value)), [403; 4], "{value}");
        let graph = |project| server.get(&format!("/api/v1/projects/{project}/incidents/1/graph.svg"));
        assert_eq!(["default", "other"].map(|it| graph(it).header(name, value).status()), [401, 200]);
    }
    let following = |request: Request| {
        request
            .header("sec-fetch-site", "cross-site")
            .header("sec-fetch-mode", "navigate")
            .header("sec-fetch-dest", "document")
    };
    assert_eq!(statuses(&server, "default", following)[..3], [200, 403, 403]);
    assert_eq!(server.home.exported().len(), 60);
    for (name, value) in [("origin", &*server.url), ("sec-fetch-site", "same-origin")] {
        assert_eq!(statuses(&server, "default", |it| it.header(name, value))[..3], [200; 3]);
    }
    let answer = server.get("inbox").send();
    assert_eq!(
        ["access-control-allow-origin", "cross-origin-resource-policy"].map(|it| answer.header(it)),
        ["", "same-origin"]
    );
}
