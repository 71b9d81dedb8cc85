//! The paths and types of each command's `--json`, from real runs.

use std::fs;

use serde_json::Value;

use super::snapshot::{self, Lines, assert_kept};
use super::story::{COMMITS, Story};
use super::words;
use crate::sandbox::noisy;
use crate::server::Served;

/// They print a table, a file or a script.
const WITHOUT_JSON: [&str; 4] = ["artifact", "completions", "export", "man"];
/// The keys of these objects are data.
const MAPS: [&str; 7] = ["config", "configs[]", "environment", "facts", "files", "rows", "skipped"];
/// For these fields, the snapshot also says which commands give which word. `words.rs` holds all words.
const WORDS: [&str; 9] =
    ["action", "better", "checks[].name", "direction", "kind", "outcome", "rules", "state", "verdict"];

#[derive(Default)]
struct Shapes(Lines);

impl Shapes {
    fn add(&mut self, arguments: &str, output: &Value) {
        let words = if arguments.starts_with("token") || arguments.starts_with("inputs") { 2 } else { 1 };
        self.walk(&format!("{} ", arguments.split(' ').take(words).collect::<Vec<_>>().join(" ")), output);
    }

    /// A field that is null promises only its name.
    fn walk(&mut self, path: &str, value: &Value) {
        let is_one_of = |names: &[&str]| names.iter().any(|name| path.ends_with(&format!(".{name}")));
        value.as_str().into_iter().for_each(|text| words::assert_is_listed(path, text));
        let kind = match value {
            Value::Null => {
                self.0.insert(path.into());
                return;
            }
            Value::Bool(_) => "boolean".into(),
            Value::Number(number) => if number.is_f64() { "number" } else { "integer" }.into(),
            Value::String(_) if is_one_of(&WORDS) => format!("text, such as {value}"),
            Value::String(_) => "text".into(),
            Value::Array(items) => {
                items.iter().for_each(|item| self.walk(&format!("{path}[]"), item));
                "list".into()
            }
            // These have the shape of a forge's request, and of another command's output.
            Value::Object(_) if is_one_of(&["body", "steps[].result"]) => "object".into(),
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.walk(&format!("{path}.{}", if is_one_of(&MAPS) { "*" } else { name }), field);
                }
                "object".into()
            }
        };
        self.0.insert(format!("{}: {kind}", path.trim_end()));
    }

    fn without_redundant_names(self) -> Lines {
        let described: Lines =
            self.0.iter().filter_map(|line| Some(line.split_once(": ")?.0.into())).collect();
        self.0.into_iter().filter(|line| !described.contains(line)).collect()
    }
}

/// It has a bad run, and later another machine.
fn troubled_history() -> String {
    let row = |row: usize| {
        let (benchmark, commit) = (row % 20, row / 20);
        let (level, cpu) =
            if commit < 50 { (if commit == 25 { 300.0 } else { 100.0 }, "old") } else { (150.0, "new") };
        format!("b{benchmark},c{commit},{},{},{cpu}\n", 1_700_000_000 + commit, noisy(level, row))
    };
    format!("benchmark,commit,time,value,fact.cpu\n{}", (0..1600).map(row).collect::<String>())
}

#[test]
fn each_commands_json_keeps_its_fields_and_their_types() {
    let (story, mut shapes) = (Story::new(), Shapes::default());
    story.fill_store(|arguments, output| shapes.add(arguments, &output));
    let score = "scores: {speed: {time: {weight: 1}}}";
    let variants =
        "variants: {old: sh bench.sh, new: sh bench.sh, broken: 'false'}\nconfigs: {a: {env: {A: 1}}}";
    story.sandbox.write("bench.yaml", &format!("{variants}\n{score}\nmetrics: [time]\n"));
    story.sandbox.write("troubled.csv", &troubled_history());
    story.sandbox.write("src/a.rs", "fn first() {}");
    story.sandbox.write("src/b.rs", "// @generated");
    let (first, head) = (&story.commits[0], &story.commits[COMMITS - 1]);
    let pull_request = format!("--pr 1 --head {head}");
    let commands = [
        "read history.csv --all",
        "read new.txt --all",
        "detect history.csv",
        "detect troubled.csv",
        &format!("compare old.txt new.txt {pull_request} --save saved.json"),
        "compare main~21 main~1 --config os=linux",
        "post saved.json --pr 1",
        "post saved.json --pr 1 --dry-run --gate other",
        "explain runs.csv --tries 100",
        "explain history.csv",
        "run bench.yaml --dry-run",
        &format!("versus {first} main --runs 6 --code code.dasm {pull_request}"),
        &format!("versus main~1 main --allow-no-base -- test {{commit}} = {head}"),
        &format!("bisect --good {first} --bad main"),
        "bisect --incident 3",
        &format!("codediff --base old --diff new {pull_request}"),
        "inputs generate --count 3 --lengths 4",
        "inputs measure src",
        "analyze",
        "status",
        "incidents",
        "report 3",
        "runs",
        "token list",
        "copy copy.db",
        "measure --runs 2",
        "init --dry-run --force --forge github -- sh bench.sh",
        "init --dry-run --force -- sh bench.sh",
        "ci new.txt --config os=linux",
        "delete --branch pull/1",
    ];
    commands.iter().for_each(|arguments| shapes.add(arguments, &story.json(arguments, 0)));
    let mut run = story.json("run bench.yaml --runs 6", 0);
    // These depend on the machine, and on what else it is doing.
    run["comparisons"]
        .as_array_mut()
        .unwrap()
        .retain(|it| it["benchmark"].as_str().unwrap().ends_with("parse"));
    ["warnings", "notes"].into_iter().for_each(|list| run[list].as_array_mut().unwrap().clear());
    shapes.add("run", &run);
    shapes.add("serve", &Served::new().announcement);

    let lines = shapes.without_redundant_names();
    assert_kept("json", &lines);
    let commands = fs::read_to_string(snapshot::file("commands")).unwrap();
    let commands =
        commands.lines().filter_map(|line| line.strip_prefix("stepwatch ")?.split_once(": needs "));
    for (command, _) in
        commands.filter(|(name, needs)| !WITHOUT_JSON.contains(name) && !needs.contains("a command"))
    {
        assert!(lines.contains(&format!("{command}: object")), "add a run of `{command}` to this test");
    }
}
