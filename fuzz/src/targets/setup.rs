//! The project files that `init` reads.

use stepwatch_app::Settings;
use stepwatch_app::setup::{SetupOptions, settings_for};

use crate::scratch::{Scratch, parts};
use crate::seeds::files;
use crate::{Outcome, Target};

pub const INIT: Target = Target {
    name: "init",
    run: init,
    seeds: || files("fuzz/seeds/init"),
    sources: &["app/src/setup/harnesses"],
};

/// The first line of each part names its file. Only these are written, so that none lands outside the folder.
const NAMES: &str = "Cargo.toml a/Cargo.toml crates/b/Cargo.toml crates/b/c/Cargo.toml CMakeLists.txt a/CMakeLists.txt \
                     A.csproj bench/B.csproj bench/Program.cs Directory.Build.props pom.xml a/pom.xml gradlew \
                     a/build.gradle asv.conf.json a/asv.conf.jsonc .python-version pyproject.toml requirements.txt \
                     bench/test_a.py go.mod a/a_test.go a/package.json a/a.bench.js yarn.lock";

fn init(input: &[u8]) -> Outcome {
    let scratch = Scratch::new();
    for part in parts(input) {
        let (first_line, contents) = part.split_at(memchr::memchr(b'\n', part).unwrap_or(part.len()));
        if let Some(name) = NAMES.split(' ').find(|name| name.as_bytes() == first_line) {
            scratch.write(name, contents.get(1..).unwrap_or_default());
        }
    }
    let text = settings_for(scratch.path(), &SetupOptions::default())?;
    match Settings::load(Some(&scratch.write("stepwatch.toml", &text))) {
        Ok(settings) => assert!(settings.lab.measure.is_some(), "{text}"),
        Err(error) => panic!("stepwatch refuses what `init` wrote: {error}\n{text}"),
    }
    Ok(())
}
