//! The routes that the pages read, which a server answers partly from memory.

use serde_json::{Value, json};

use super::{Served, each, upload};
use crate::sandbox::{Sandbox, assert_contains, noisy, regression};
use crate::store::{Level, flat};

/// `parse` is slower from `c30` on both configs, `jumpy` is noisy, and `gone` stops at `c49`.
fn with_history() -> Served {
    let server = Served::new();
    let jumpy: Level = |point| 100.0 + (point * 37 % 23) as f64;
    let benchmarks = [("parse", regression as Level), ("jumpy", jumpy), ("gone", flat)];
    server.home.import(0..50, &benchmarks, &server.through("--config os=linux --fact cpu=A"));
    server.home.import(50..60, &benchmarks[..2], &server.through("--config os=linux --fact cpu=A"));
    server.home.import(10..60, &benchmarks[..1], &server.through("--config os=mac --fact cpu=M"));
    server.await_analysis();
    server
}

/// As `import` writes it for its first benchmark.
fn parse_at(point: usize) -> f64 {
    format!("{:.3}", noisy(regression(point), point)).parse().unwrap()
}

#[test]
fn a_series_has_its_configs_points_changes_samples_and_graph() {
    let server = with_history();
    let page = server.read("series?benchmark=parse");
    assert_eq!(each(&page["commits"], "commit"), (0..60).map(|it| format!("c{it}")).collect::<Value>());
    assert_eq!(each(&page["series"], "config"), json!([{"os": "linux"}, {"os": "mac"}]));
    for (series, first) in [(&page["series"][0], 0), (&page["series"][1], 10)] {
        assert_eq!(series["places"], (first..60).collect::<Value>());
        assert_eq!(series["values"], (first..60).map(parse_at).collect::<Value>());
        assert_eq!(each(&series["changes"], "places"), json!([[29, 30, 30]]));
    }
    let mac = server.read("series?benchmark=parse&config.os=mac");
    assert_eq!(each(&mac["series"], "machines"), json!([[{"cpu": "M"}]]));

    let point = server.read("series/point?benchmark=parse&config.os=mac&commit=c30");
    assert_eq!(each(&point["runs"], "samples"), json!([[parse_at(30)]]));
    assert_eq!(point["runs"][0]["facts"], json!({"cpu": "M"}));
    for path in ["series/graph.svg?benchmark=parse&config.os=mac", "incidents/1/graph.svg"] {
        let graph = server.get(path).send();
        assert_eq!((graph.status, graph.header("content-type")), (200, "image/svg+xml"));
        assert_contains(&graph.text, "<title>parse");
        assert_contains(&graph.text, ">130 ns<");
        assert_contains(graph.header("content-security-policy"), "sandbox");
    }
    for path in ["series?benchmark=pars", "series?benchmark=parse&config.os=bsd", "incidents/9", "nothing"] {
        server.get(path).send().assert_refused(404, "not_found");
    }
    server.get("series").send().assert_refused(400, "bad_request");
}

#[test]
fn search_inbox_health_changes_and_comparison_say_what_the_history_holds() {
    let server = with_history();
    let listed = |path: &str, field| each(&server.read(path)["items"], field);
    assert_eq!(listed("search", "benchmark"), json!(["gone", "jumpy", "parse"]));
    assert_eq!(listed("search?q=P+-jump", "open_regressions"), json!([[1]]));
    assert_eq!(listed("search?q=os%3Dmac", "benchmark"), json!(["parse"]));

    assert_eq!(listed("inbox?state=open&direction=regression&q=parse&config.os=mac", "id"), json!([1]));
    for filter in ["state=fixed", "direction=improvement", "q=jumpy", "config.os=bsd"] {
        assert_eq!(listed(&format!("inbox?{filter}"), "id"), json!([]), "{filter}");
    }
    server.get("inbox?state=shut").send().assert_refused(422, "refused");
    assert_eq!(each(&server.read("incidents/1")["suspects"], "commit"), json!(["c30"]));

    assert_eq!(listed("health", "benchmark")[0], "jumpy");
    assert_eq!(listed("health?list=quiet", "benchmark"), json!(["gone"]));
    assert_eq!(listed("health?list=quiet", "missed_commits"), json!([10]));
    assert_eq!(listed("changes", "first_bad"), json!(["c30", "c30"]));

    let comparison = "comparison?base=c29&diff=c30";
    for (side, point) in [("base", 29), ("diff", 30)] {
        assert_eq!(listed(&format!("{comparison}&q=parse"), side), json!([parse_at(point), parse_at(point)]));
    }
    assert_eq!(listed(&format!("{comparison}&config.os=linux&q=gone"), "verdict"), json!(["unchanged"]));
    let overview = server.read("/api/v1/projects/default");
    assert_eq!(["series", "runs", "open_regressions"].map(|it| &overview[it]), [4, 110, 1]);
}

#[test]
fn pages_of_a_list_join_up_to_the_whole() {
    let server = Served::new();
    let names: Vec<_> = (0..1005).map(|number| format!("b{number:04}")).collect();
    server.home.ingest(&names.iter().map(|name| (&**name, 1.0)).collect::<Vec<_>>(), "--commit c1");
    let (mut found, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let mut page = server.read(&format!("search?limit=335&offset={offset}"));
        assert_eq!((&page["total"], page["items"].as_array().unwrap().len()), (&json!(1005), 335));
        found.append(each(&page["items"], "benchmark").as_array_mut().unwrap());
        offset = page["next_offset"].take();
    }
    assert_eq!(found, names);
    let length = |query| server.read(&format!("search?{query}"))["items"].as_array().unwrap().len();
    assert_eq!(["", "limit=5000", "offset=2000"].map(length), [100, 1000, 0]);
    server.get("search?limit=-1").send().assert_refused(400, "bad_request");
}

#[test]
fn answers_follow_an_upload_and_what_commands_do_to_the_store_beside_the_server() {
    let home = Sandbox::new();
    home.import(0..30, &[("parse", regression)], "");
    let server = Served::start(home, "");
    let listed = |path: &str, field| each(&server.read(path)["items"], field);
    let values = |name: &str| server.read(&format!("series?benchmark={name}"))["series"][0]["values"].take();
    let newest = || listed("comparison?base=c28&diff=main", "diff");
    assert_eq!(values("parse"), (0..30).map(parse_at).collect::<Value>());
    assert_eq!((listed("inbox", "id"), newest()), (json!([]), json!([parse_at(29)])));

    server.post("uploads", &upload("c30", parse_at(30))).send().json();
    assert_eq!(values("parse"), (0..31).map(parse_at).collect::<Value>());
    assert_eq!(newest(), json!([parse_at(30)]));
    server.home.import(31..40, &[("parse", regression)], "--run-id later");
    assert_eq!(values("parse"), (0..40).map(parse_at).collect::<Value>());
    server.await_analysis();
    assert_eq!(listed("search", "open_regressions"), json!([[1]]));
    assert_eq!(listed("changes", "first_bad"), json!(["c30"]));

    server.home.text("rename parse read");
    assert_eq!(listed("search", "benchmark"), json!(["read"]));
    assert_eq!(values("read"), (0..40).map(parse_at).collect::<Value>());
    server.await_analysis();
    assert_eq!(listed("changes", "benchmark"), json!(["read"]));

    server.home.text("delete --run-id later");
    server.home.text("delete --commit c30");
    assert_eq!(values("read"), (0..30).map(parse_at).collect::<Value>());
    assert_eq!((&listed("commits", "commit")[0], newest()), (&json!("c29"), json!([parse_at(29)])));
    server.await_analysis();
    assert_eq!((listed("inbox", "state"), listed("changes", "first_bad")), (json!(["withdrawn"]), json!([])));
    server.home.text("triage 1 --as noise");
    assert_eq!(listed("inbox", "state"), json!(["noise"]));
}
