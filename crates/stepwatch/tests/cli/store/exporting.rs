use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains};

/// The export, without the ids of its processes, which are the store's own.
fn without_runs(table: &str) -> String {
    let is_run =
        |cell: &&str| cell.starts_with('r') && cell[1..].split('p').all(|part| part.parse::<u32>().is_ok());
    table.split(',').filter(|cell| !is_run(cell)).collect()
}

#[test]
fn an_export_imports_as_the_same_history_and_adds_nothing_to_its_own_store() {
    let sandbox = Sandbox::with_regression();
    sandbox.text("ingest history.csv");
    let odd = "benchmark,value,unit,better,exact,run,fact.note\n\
        \"a, \"\"b\"\"; c\",0.1,ops/s,higher,,1,x|y\n\"a, \"\"b\"\"; c\",1e-9,ops/s,higher,,1,x|y\n\
        größe,-1234.567,widgets,,true,,\ngröße,1.797e300,widgets,,true,,'quoted\n";
    sandbox.write("odd.csv", odd);
    sandbox.text("ingest odd.csv --commit c59 --config os=linux");
    sandbox.text("ingest odd.csv --commit c59 --config os=linux --run-id again");
    sandbox.text("ingest odd.csv --commit side --branch feature");
    let exported = sandbox.text("export");
    sandbox.write("export.csv", &exported);

    assert_eq!(sandbox.json("ingest export.csv")["samples"], 0);
    sandbox.text("ingest export.csv --db copy.db");
    sandbox.write("copy.csv", &sandbox.text("export --db copy.db"));
    let sorted = |table: &str| {
        let mut rows: Vec<String> = table.lines().map(without_runs).collect();
        rows.sort();
        rows
    };
    assert_eq!(sorted(&sandbox.read("copy.csv")), sorted(&exported));
    let read = |file| sandbox.json(&format!("read {file} --all"))["measurements"].clone();
    assert_eq!(read("copy.csv"), read("export.csv"));
}

#[test]
fn processes_survive_an_export() {
    let sandbox = Sandbox::new();
    sandbox.write("run.csv", "benchmark,run,value\na,x,1\na,x,2\na,y,3\na,,4\n");
    sandbox.text("ingest run.csv --commit c1");
    assert_eq!(sandbox.column("run"), ["r1p0", "r1p0", "r1p1", ""]);
    sandbox.ingest(&[("b", 5.0)], "--commit c1");
    sandbox.write("export.csv", &sandbox.text("export"));
    sandbox.ingest(&[("b", 6.0)], "--commit c1");
    assert_eq!(sandbox.json("ingest export.csv")["samples"], 0);
}

#[test]
fn text_that_a_spreadsheet_would_run_is_guarded_and_comes_back_whole() {
    let sandbox = Sandbox::new();
    let results =
        json!([{"name": "=cmd()", "unit": "@each", "value": -1}, {"name": "'+1", "unit": "ns", "value": 1}]);
    sandbox.write("run.json", &results.to_string());
    sandbox.text(
        "ingest run.json --commit=-1 --branch=+b --config flags=-O2 --fact who=@me --measured-elsewhere",
    );
    let exported = sandbox.text("export");
    for cell in exported.split([',', '\n']).filter(|cell| cell.starts_with(['=', '+', '-', '@'])) {
        assert_eq!(cell, "-1", "only the value may start so");
    }
    assert_contains(&exported, ",'-1,");

    sandbox.write("export.csv", &exported);
    let read = sandbox.json("read export.csv");
    let names: Vec<&Value> =
        read["measurements"].as_array().unwrap().iter().map(|it| &it["benchmark"]).collect();
    assert_eq!(names, ["'+1", "=cmd()"]);
    assert_eq!(read["measurements"][1]["config"], json!({"flags": "-O2"}));
    assert_eq!(sandbox.json("ingest export.csv")["samples"], 0);
}
