//! Listings that are written here, and binaries that the system's C compiler makes.

mod damage;
mod listings;
#[cfg(target_os = "linux")]
mod native;
mod sums;

use std::fs;

use stepwatch_codediff::{Error, Options, Summary, compare};

fn try_bytes(sides: [&[u8]; 2], options: &Options) -> Result<Summary, Error> {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["base.dasm", "diff.dasm"].map(|name| folder.path().join(name));
    paths.iter().zip(sides).for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    compare([&paths[0], &paths[1]], options).map(|it| it.summary)
}

fn summary(base: &str, diff: &str) -> Summary {
    try_bytes([base.as_bytes(), diff.as_bytes()], &Options::default()).unwrap()
}

/// A release listing. `|` parts the lines of `code`.
fn listing(name: &str, bytes: usize, code: &str) -> String {
    let line = |line: &str| {
        if line.contains("_IG") && !line.contains(" G_M") {
            format!("{line}\n")
        } else {
            format!("       {line}\n")
        }
    };
    let code: String = code.split('|').map(line).collect();
    format!(
        "; Assembly listing for method {name}\n; optimized code\n\nG_M000_IG01:\n{code}\n; Total bytes of code {bytes}\n\n"
    )
}

/// The added and removed lines of all diffs, with single spaces.
fn changes(summary: &Summary) -> Vec<String> {
    let lines = summary.diffs.iter().flat_map(|it| &it.lines).filter(|line| line.starts_with(['-', '+']));
    lines
        .map(|line| format!("{}{}", &line[..1], line[1..].split_whitespace().collect::<Vec<_>>().join(" ")))
        .collect()
}
