use crate::sandbox::{Sandbox, assert_contains, json};

const LENIENT: &str = "[[policy]]\nmatch = \"par*\"\nthreshold = \"50%\"\n";

#[test]
fn the_nearest_settings_above_the_working_folder_apply() {
    let sandbox = Sandbox::with_regression();
    sandbox.write("stepwatch.toml", "not even TOML");
    sandbox.write("project/stepwatch.toml", LENIENT);
    sandbox.write("project/benches/README.md", "");
    let mut detect = sandbox.stepwatch("detect ../../history.csv --json");
    let found = json(detect.current_dir(sandbox.path("project/benches")));
    assert_eq!(found["changes"][0]["actionable"], false);
}

#[test]
fn the_settings_flag_replaces_the_search() {
    let sandbox = Sandbox::with_regression();
    sandbox.write("stepwatch.toml", LENIENT);
    sandbox.write("other.toml", "");
    assert_eq!(sandbox.json("detect history.csv --settings other.toml")["changes"][0]["actionable"], true);
}

#[test]
fn the_rules_flag_overrides_the_settings() {
    let sandbox = Sandbox::with_regression();
    sandbox.write("stepwatch.toml", "rules = \"autofiler\"");
    assert_eq!(sandbox.json("detect history.csv")["rules"], "autofiler");
    assert_eq!(sandbox.json("detect history.csv --rules default")["rules"], "default");
}

#[test]
fn an_unknown_key_stops_the_run() {
    let sandbox = Sandbox::with_regression();
    sandbox.write("stepwatch.toml", "[source]\nbrnach = \"main\"\n");
    let expected = "stepwatch.toml, line 2: unknown key `brnach`; did you mean `branch`?";
    assert_contains(&sandbox.error("detect history.csv"), expected);
}

#[test]
fn the_source_branch_is_the_main_branch() {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", "benchmark,commit,value,branch\nlex,a,1,trunk\nlex,b,1,topic\n");
    sandbox.write("stepwatch.toml", "[source]\nbranch = \"trunk\"\n");
    let read = sandbox.json("read table.csv");
    let branches: Vec<_> =
        read["measurements"].as_array().unwrap().iter().map(|it| it["branch"].as_str()).collect();
    assert_eq!(branches, [None, Some("topic")]);
}
