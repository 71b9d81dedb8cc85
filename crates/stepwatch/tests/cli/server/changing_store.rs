//! A server whose store, or whose history, turns out to be another than it was.

use super::{Served, upload};
use crate::sandbox::{Sandbox, assert_contains, json};

#[test]
#[cfg(unix)]
fn uploads_go_to_the_file_that_replaced_the_store() {
    use std::fs;

    let server = Served::start(Sandbox::on_sqlite(), "--db served.db");
    let copy_of = |benchmark: &str| {
        let home = &server.home;
        home.write("run.csv", &format!("benchmark,value,unit\n{benchmark},1,ns\n"));
        home.text(&format!("ingest run.csv --commit c0 --db {benchmark}.db"));
        home.text(&format!("analyze --db {benchmark}.db"));
        home.text(&format!("copy {benchmark}-copy.db --db {benchmark}.db"));
        home.path(&format!("{benchmark}-copy.db"))
    };
    for (copy, benchmark) in ["lex", "render"].map(|name| (copy_of(name), name)) {
        ["served.db-wal", "served.db-shm"].iter().for_each(|log| _ = fs::remove_file(server.home.path(log)));
        fs::rename(copy, server.home.path("served.db")).unwrap();
        assert_eq!(super::each(&server.read("search")["items"], "benchmark"), serde_json::json!([benchmark]));
    }
    server.post("uploads", &upload("c1", 7.0)).send().json();
    assert_contains(&server.home.text("export --db served.db"), "parse,time,ns");
}

#[test]
fn a_benchmark_that_only_a_branch_has_is_shown_there() {
    let server = Served::new();
    let mut body = upload("c1", 1.0);
    body["runs"][0]["branch"] = "release/1".into();
    server.post("uploads", &body).send().json();
    assert_eq!(server.read("series?benchmark=parse")["branch"], "release/1");
    assert_eq!(server.get("series/graph.svg?benchmark=parse").status(), 200);
    assert_eq!(server.get("series?benchmark=parse&branch=main").status(), 404);
}

#[test]
fn gaps_that_shallow_clones_left_are_told_until_a_full_clone_uploads() {
    let (server, client) = (Served::new(), Sandbox::new());
    client.git("init --initial-branch=main full");
    client.write("run.csv", "benchmark,value\nparse,1\n");
    let ingest = |folder: &str| {
        json(client.stepwatch(&server.through("ingest ../run.csv --json")).current_dir(client.path(folder)))
    };
    for clone in ["first", "second"] {
        (0..4).for_each(|_| _ = client.git("-C full commit --allow-empty --message=Work"));
        client.git(&format!("clone --depth=1 --no-local full {clone}"));
        ingest(clone);
    }
    let notes = || client.json(&server.through("analyze"))["notes"].to_string();
    assert_contains(&notes(), "1 gap");
    ingest("full");
    assert_eq!(notes(), "[]");
}
