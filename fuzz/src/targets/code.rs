//! JIT listings and native binaries. An input is a base and a diff.

use std::fs;
use std::process::Command;

use stepwatch_app::json;
use stepwatch_codediff::{Budget, Options, compare, sizes};
use stepwatch_report::code::{self, Layout};

use crate::scratch::{SEPARATOR, Scratch, parts};
use crate::seeds::{files, located};
use crate::{Outcome, Target, checks};

pub const LISTING: Target = Target {
    name: "listing",
    run,
    seeds: || files("fuzz/seeds/listing"),
    sources: &["codediff/src/listing"],
};

pub const NATIVE: Target = Target { name: "native", run, seeds: binaries, sources: &["codediff/src/native"] };

/// Those that this machine lacks give no seed.
const COMPILERS: [&str; 7] = [
    "cc -c",
    "cc -shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,norelro",
    "clang -c --target=aarch64-linux-gnu",
    "clang -shared -fPIC -nostdlib -fuse-ld=lld --target=aarch64-linux-gnu",
    "clang -c --target=arm64-apple-macos11",
    "clang -c --target=x86_64-apple-macos11",
    "clang -shared -nostdlib -fuse-ld=lld -Wl,-undefined,dynamic_lookup --target=x86_64-apple-macos11",
];

fn run(input: &[u8]) -> Outcome {
    let (scratch, parts) = (Scratch::new(), parts(input));
    let [base, diff] = [scratch.write("base", parts[0]), scratch.write("diff", parts[parts.len() - 1])];
    for file in sizes(&base, &["*".into()]).into_iter().flatten() {
        checks::finite(&file.methods.into_values().chain([file.code]).collect::<Vec<_>>());
    }
    let summary = compare([&base, &diff], &Options::default())?.summary;
    code::text(&summary, &Layout::default());
    code::markdown(&summary, &Layout::default());
    checks::postable(&json::codediff(&summary, Budget::default()));
    Ok(())
}

fn binaries() -> Vec<Vec<u8>> {
    let scratch = Scratch::new();
    let output = scratch.path().join("built");
    let build = |compiler: &str, level: &str| {
        let (program, flags) = compiler.split_once(' ')?;
        // Debian's package gives the program its version.
        [program.into(), format!("{program}-16")].into_iter().find_map(|program: String| {
            let mut command = Command::new(program);
            command
                .args(flags.split(' '))
                .args([level, "-o"])
                .arg(&output)
                .arg(located("fuzz/seeds/native.c"));
            command.output().ok()?.status.success().then(|| fs::read(&output).unwrap())
        })
    };
    let pair = |compiler| Some([build(compiler, "-O1")?, build(compiler, "-O2")?].join(SEPARATOR));
    COMPILERS.into_iter().filter_map(pair).collect()
}
