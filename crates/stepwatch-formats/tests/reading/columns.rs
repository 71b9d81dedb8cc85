//! Wide tables, config, facts and branches.

use super::*;

/// Benchmark `a` at commits `c0` to `c5`, with a row for each label that `labels` gives a commit.
fn table(column: &str, labels: impl Fn(usize) -> Vec<String>) -> String {
    let rows = (0..6)
        .flat_map(|commit| labels(commit).into_iter().map(move |label| format!("a,c{commit},1,{label}\n")));
    format!("benchmark,commit,value,{column}\n{}", rows.collect::<String>())
}

fn always<const N: usize>(labels: [&'static str; N]) -> impl Fn(usize) -> Vec<String> {
    move |_| labels.map(String::from).to_vec()
}

fn series_count(table: String) -> usize {
    read(table).history.series.len()
}

#[test]
fn a_wide_table_has_a_benchmark_in_each_column_of_numbers() {
    let reading =
        read("Date,sha,os,fib(20),test,late\n2024-01-01,c1,linux,1,2.5,\n2024-01-02,c2,linux,,3.5,4\n");
    assert_eq!(
        show(&reading),
        ["fib(20) time os=linux: c1=1", "late time os=linux: c2=4", "test time os=linux: c1=2.5 c2=3.5"]
    );
    assert_eq!(show(&read("a,b\n1,\n2,3\n")), ["a time: row 1=1 row 2=2", "b time: row 2=3"]);
    assert_eq!(show(&read("latency\n1\n2\n")), ["latency time: row 1=1 row 2=2"]);
    assert_eq!(show(&read("commit,64,128\nc1,1,2\n")), ["128 time: c1=2", "64 time: c1=1"]);
    assert_eq!(
        show(&read("commit,x (ms),x (kB)\nc1,1,2\n")),
        ["x bytes B: c1=2000", "x time ns: c1=1000000"]
    );
    assert_eq!(show(&read("version,x\n1.9,1\n1.10,2\n")), ["x time: 1.9=1 1.10=2"]);
    assert_eq!(show(&read("Datum,x\n2024-01-02,1\n2024-01-01,2\n")), ["x time: 2024-01-01=2 2024-01-02=1"]);
}

#[test]
fn without_a_value_column_each_column_of_numbers_is_a_metric() {
    let reading = read("name,commit,time (ms),stddev,allocs,rss_kb\na,c1,2,0.1,7,3\n");
    assert_eq!(show(&reading), ["a allocs: c1=7", "a rss B: c1=3000", "a time ns: c1=2000000"]);
    assert_eq!(show(&read("benchmark,date,time\na,2024-01-01,25000\n")), ["a time: 2024-01-01=25000"]);
    assert_rejected("benchmark,abc1234,def5678\na,1,2\n", Some(1), "transpose");
}

#[test]
fn declared_config_splits_series_and_declared_facts_do_not() {
    let reading =
        read("benchmark,commit,value,config.RunKind,FACT.CPU\na,c1,1,x,\na,c2,2,x,Zen\na,c1,3,y,Zen\n");
    assert_eq!(show(&reading), ["a time RunKind=x: c1=1 c2=2", "a time RunKind=y: c1=3"]);
    assert_eq!(facts(&reading), ["", "cpu=Zen"]);
    assert_eq!(reading.notes, []);
}

#[test]
fn other_columns_are_sorted_by_name() {
    let reading = read(
        "benchmark,commit,value,OS,CPU model,author\na,c1,1,linux,Zen,Kim\na,c1,2,mac,M1,Kim\na,c1,3,linux,Xeon,Kim\n",
    );
    assert_eq!(show(&reading), ["a time os=linux: c1=1 c1=3", "a time os=mac: c1=2"]);
    assert_eq!(facts(&reading), ["cpu=Zen", "cpu=Xeon"]);
    assert_noted(
        &reading,
        "splits series: `OS`; facts, which do not split series: `CPU model`; left out: `author`",
    );
    assert_noted(&reading, "`--config-column`, `--fact-column` and `--ignore-column`");
}

#[test]
fn other_columns_are_sorted_by_content() {
    assert_eq!(series_count(table("allocator", always(["system", "arena"]))), 2);
    assert_eq!(series_count(table("k", always(["1", "2", "3"]))), 1);
    assert_eq!(series_count(table("collections", always(["0", "0", "2"]))), 1);
    assert_eq!(series_count(table("pool", |commit| vec![format!("p{}", commit % 2)])), 1);
    assert_eq!(series_count(table("queue", |commit| vec![format!("q{}", commit % 2)])), 2);
    for column in ["machine", "token"] {
        assert_eq!(series_count(table(column, |commit| vec![format!("x{commit}"), format!("y{commit}")])), 1);
    }
    let reading = read(table("token", |commit| (0..300).map(|row| format!("t{commit}-{row}")).collect()));
    assert_eq!(reading.history.facts.len(), 1);
    assert_noted(&reading, "too many different values: `token`");
}

#[test]
fn flags_override_the_sorting() {
    let options = ReadOptions {
        config_columns: vec!["CPU".into()],
        fact_columns: vec!["os".into()],
        ignore_columns: vec!["time".into(), "typo".into()],
        ..ReadOptions::default()
    };
    let reading =
        read_with("benchmark,commit,time,value,cpu,config.os\na,c1,soon,1,Zen,linux\n", &options).unwrap();
    assert_eq!(show(&reading), ["a time cpu=Zen: c1=1"]);
    assert_eq!(facts(&reading), ["os=linux"]);
    assert_noted(&reading, "`--ignore-column` names `typo`");
}

#[test]
fn the_main_branch_has_no_name() {
    let table =
        "benchmark,commit,value,branch\na,c1,1,master\na,c2,2,\na,c3,3,refs/heads/main\na,c4,4,trunk\n";
    assert_eq!(show(&read(table)), ["a time: c1=1 c2=2 c3=3", "a time @trunk: c4=4"]);
    let options = ReadOptions { main_branch: Some("trunk".into()), ..ReadOptions::default() };
    assert_eq!(
        show(&read_with(table, &options).unwrap()),
        ["a time: c2=2 c4=4", "a time @main: c3=3", "a time @master: c1=1"]
    );
}
