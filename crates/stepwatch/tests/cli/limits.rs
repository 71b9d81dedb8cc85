//! Input that would fill memory or a disk. `scripts/check_limits.py` tries every limit, under caps.

use std::fs::{self, File};
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::sandbox::{Sandbox, assert_contains};

fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_gzip_bomb_is_refused_as_code_and_as_events() {
    let (sandbox, blank_line) = (Sandbox::new(), packed((" ".repeat(1 << 18) + "\n").as_bytes()));
    fs::write(
        sandbox.path("bomb.gz"),
        [packed(b"{\"event\": \"start\"}\n"), blank_line.repeat(140)].concat(),
    )
    .unwrap();
    for command in ["codediff --base bomb.gz --diff bomb.gz", "explain bomb.gz"] {
        assert_contains(&sandbox.error(command), "cannot be read: it expands more than 600-fold");
    }
}

#[test]
fn a_large_file_is_not_taken_for_settings_or_a_benchfile() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("large")).unwrap().set_len((16 << 20) + 1).unwrap();
    for command in ["status --settings large", "run large"] {
        assert_contains(&sandbox.error(command), "larger than 16 MiB");
    }
}

#[test]
fn a_benchfile_is_refused_before_it_is_crossed_into_a_billion_cells() {
    let sandbox = Sandbox::new();
    let axis = |name: &str, value: &str| {
        format!("{name}:\n{}", (0..1000).map(|it| format!("  n{it}: {value}\n")).collect::<String>())
    };
    sandbox.write("short.yaml", &["variants", "configs", "benchmarks"].map(|it| axis(it, "x")).concat());
    let dotnet =
        [axis("coreclrs", "{exact_path: x}"), axis("test_executables", "x"), axis("benchmarks", "{}")];
    sandbox.write("dotnet.yaml", &dotnet.concat());
    for file in ["short.yaml", "dotnet.yaml"] {
        assert_contains(&sandbox.error(&format!("run {file} --dry-run")), "make 1000000000 combinations");
    }
}

#[test]
fn an_undeclared_fact_may_have_exactly_1000_values() {
    let sandbox = Sandbox::new();
    for (count, is_kept) in [(1000, true), (1001, false)] {
        let rows: String = (0..count).map(|it| format!("parse,c{it},1,h{it}\n")).collect();
        sandbox.write("hosts.csv", &format!("benchmark,commit,value,host\n{rows}"));
        assert_eq!(sandbox.json("read hosts.csv")["measurements"][0]["facts"]["host"].is_string(), is_kept);
    }
}
