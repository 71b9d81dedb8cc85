//! Which harness a repository's files show, and the commands that follow.

use super::{CRATE, lines, repository};
use crate::sandbox::assert_contains;

const PROJECT: &str = "<Project><OutputType>Exe</OutputType><TargetFrameworks>net48;net10.0;net8.0</TargetFrameworks>\
                       <PackageReference Include=\"BenchmarkDotNet\" /></Project>";

/// Gives the notes.
#[track_caller]
fn check(files: &[(&str, &str)], harness: &str, expected: &[&str]) -> String {
    let sandbox = repository("https://github.com/acme/widget", files);
    let setup = sandbox.json("init");
    assert_eq!(setup["harness"], harness);
    let written = sandbox.read("stepwatch.toml") + &sandbox.read(".github/workflows/stepwatch.yml");
    expected.iter().for_each(|text| assert_contains(&written, text));
    sandbox.write("run.csv", "benchmark,value\na,1\n");
    sandbox.text("read run.csv");
    lines(&setup["notes"])
}

#[track_caller]
fn check_none(files: &[(&str, &str)]) {
    assert_contains(&repository("", files).error("init"), "found no benchmarks");
}

#[test]
fn cargo_is_told_the_packages_and_features_that_have_benchmarks() {
    check(
        &[("Cargo.toml", CRATE)],
        "criterion",
        &[r#"["cargo", "bench", "--target-dir=target", "--", "{filter}"]"#],
    );
    check(&[("rust/Cargo.toml", CRATE)], "criterion", &["--manifest-path=rust/Cargo.toml"]);
    let (a, b) = (CRATE.replace("widget", "a") + "required-features = ['x']", CRATE.replace("widget", "b"));
    let workspace = ("Cargo.toml", "[workspace]\nmembers = ['crates/*']");
    let notes = check(
        &[workspace, ("crates/a/Cargo.toml", &a), ("crates/b/Cargo.toml", &b), ("apart/Cargo.toml", CRATE)],
        "criterion",
        &[r#""--package=a", "--package=b", "--features=a/x""#],
    );
    assert_contains(&notes, "apart/Cargo.toml is in another workspace");
    check(
        &[("Cargo.toml", &CRATE.replace("criterion = '0.7'", "fast = { package = 'divan' }"))],
        "divan",
        &[],
    );
}

#[test]
fn a_dependencys_feature_is_named_as_it_stands() {
    let manifest = format!("{CRATE}required-features = ['serde/derive', 'x']");
    check(&[("Cargo.toml", &manifest)], "criterion", &[r#""--features=serde/derive,widget/x""#]);
}

#[test]
fn a_workspace_has_the_members_that_cargo_gives_it() {
    let named = |name: &str| CRATE.replace("widget", name);
    let root = "[package]\nname = 'root'\n[dependencies]\na = { path = './a/' }\nd = { path = 'out/d' }\n\
                [workspace]\nexclude = ['out']\n[workspace.dependencies]\nc = { path = 'c' }\ne = { path = 'e' }";
    let a = named("a") + "[target.'cfg(unix)'.build-dependencies]\nb = { path = '../b' }";
    let b = named("b") + "[dependencies]\nc.workspace = true\nroot = { path = '..' }";
    let files = [
        ("Cargo.toml", root),
        ("a/Cargo.toml", &a),
        ("b/Cargo.toml", &b),
        ("c/Cargo.toml", &named("c")),
        ("out/d/Cargo.toml", &named("d")),
        ("e/Cargo.toml", &named("e")),
    ];
    check(&files, "criterion", &[r#"target", "--package=a", "--package=b", "--package=c", "--","#]);

    let (long, deep) = ("?*".repeat(200_000), "{".repeat(400) + &"a}".repeat(400));
    let root = format!("[workspace]\nmembers = ['{long}', '{deep}', 'crates/*']");
    let files =
        [("Cargo.toml", &*root), ("crates/a/Cargo.toml", &named("a")), ("crates/a/b/Cargo.toml", CRATE)];
    check(&files, "criterion", &[r#"target", "--package=a", "--","#]);
}

#[test]
fn cmakes_options_are_set_to_what_builds_the_benchmarks() {
    let options = "SKIP_BENCHMARKS A_NOBENCH A_BENCHMARKS_DISABLED A_BUILD_BENCHMARKS A_BENCH_ENABLE \
                   USE_SYSTEM_BENCHMARK A_BENCH_WITH_CUDA BENCHMARK_ENABLE_TESTING";
    let mut list: String = options.split(' ').map(|name| format!("option({name} \"\" OFF)\n")).collect();
    list += "add_executable(b b.cc)\ntarget_link_libraries(b benchmark)";
    let expected = "=Release -DSKIP_BENCHMARKS=OFF -DA_NOBENCH=OFF -DA_BENCHMARKS_DISABLED=OFF \
                    -DA_BUILD_BENCHMARKS=ON -DA_BENCH_ENABLE=ON -DCMAKE_RUNTIME";
    check(&[("CMakeLists.txt", &list)], "google-benchmark", &[expected]);
}

#[test]
fn a_mention_is_no_use_of_a_harness() {
    check_none(&[("Cargo.toml", &CRATE.replace("criterion", "# criterion"))]);
    check_none(&[("Cargo.toml", "[workspace.dependencies]\ncriterion = '0.7'")]);
    check_none(&[("vendor/a/Cargo.toml", CRATE), ("out/Cargo.toml", CRATE), (".gitignore", "/out")]);
    check_none(&[("go.mod", ""), ("a_test.go", "// func BenchmarkA(b *testing.B)")]);
    check_none(&[("requirements.txt", "pytest  # not pytest-benchmark"), ("NEWS.txt", "pytest-benchmark")]);
    check_none(&[("a.csproj", "<!-- <PackageReference Include=\"BenchmarkDotNet\" /> -->")]);
    check_none(&[("package.json", r#"{"devDependencies": {"vitest": "3"}}"#), ("a.test.js", "")]);
    check_none(&[("CMakeLists.txt", "add_library(a a.cc)\ntarget_link_libraries(a benchmark::benchmark)")]);
}

#[test]
fn of_two_harnesses_the_one_nearer_the_root_is_taken_and_the_other_named() {
    let files =
        [("go.mod", ""), ("a/a_test.go", "func BenchmarkA(b *testing.B) {}"), ("ffi/Cargo.toml", CRATE)];
    assert_contains(
        &check(&files, "go", &["go-version-file: \"go.mod\""]),
        "`--harness criterion` takes that",
    );
    assert_eq!(repository("", &files).json("init --harness criterion")["harness"], "criterion");
}

#[test]
fn asv_keeps_its_own_folders_and_its_python() {
    let settings =
        "{\n// \"results_dir\": \"old\",\n\"pythons\": [\"3.11\"], \"results_dir\" : \".asv/results\"}";
    let expected = [
        "results = \"my bench/.asv/results\"",
        "--config 'my bench/asv.conf.json'",
        "python-version: \"3.11\"",
    ];
    check(&[("my bench/asv.conf.json", settings)], "asv", &expected);
}

#[test]
fn pytest_gets_the_list_that_has_its_plugin() {
    let extra =
        "[project]\nname = 'a'\n[project.optional-dependencies]\ndocs = []\nspeed = ['pytest_benchmark>=4']";
    check(&[("pyproject.toml", extra)], "pytest-benchmark", &["pytest pytest-benchmark './[speed]'"]);
    check(
        &[("requirements/dev.txt", "Pytest-Benchmark")],
        "pytest-benchmark",
        &["pytest-benchmark -r requirements/dev.txt"],
    );
}

#[test]
fn pytest_collects_only_the_files_that_have_benchmarks() {
    let test = "def test_a(benchmark):\n    benchmark(a)\n";
    let files = [
        ("requirements.txt", "pytest-benchmark"),
        ("bench/test_a.py", test),
        ("tests/test_b.py", test),
        ("tests/test_c.py", "import absent\ndef test_c(): pass"),
    ];
    check(&files, "pytest-benchmark", &[r#".json", "bench/", "tests/test_b.py"]"#]);
}

#[test]
fn asv_on_one_queue_keeps_the_config_of_its_history() {
    let sandbox =
        repository("https://github.com/a/b", &[("asv.conf.json", r#"{"repo": "https://github.com/c/d"}"#)]);
    let setup = sandbox.json("init --dry-run --queue lab");
    assert!(!setup["files"][1]["text"].as_str().unwrap().contains("--config"));
    assert_contains(&lines(&setup["notes"]), "measures a repository by its address");
    assert_contains(&sandbox.text("init --dry-run --queue a --queue b"), "--config queue=");
}

#[test]
fn a_dotnet_project_may_import_its_reference() {
    let project = "<TargetFrameworks>net48;netcoreapp3.1</TargetFrameworks>";
    let files = [("bench/B.csproj", project), ("bench/Program.cs", "BenchmarkSwitcher"), (".gitmodules", "")];
    check(&files, "benchmarkdotnet", &["--framework=netcoreapp3.1", "\"3.1.x\"", "submodules: recursive"]);
}

#[test]
fn dotnet_runs_the_program_on_its_newest_framework() {
    let library = PROJECT.replace("Exe", "Library");
    let notes = check(
        &[
            ("A.csproj", &library),
            ("bench/B.csproj", PROJECT),
            ("bench/Program.cs", "BenchmarkRunner.Run<B>();"),
        ],
        "benchmarkdotnet",
        &[r#""--project", "bench/B.csproj""#, "--framework=net10.0", "dotnet-version: \"10.0.x\""],
    );
    assert_contains(&notes, "must hand its arguments to the harness");
    let files = [("B.csproj", PROJECT), ("Program.cs", "BenchmarkSwitcher.FromAssembly(a).Run(args);")];
    assert!(!check(&files, "benchmarkdotnet", &[]).contains("arguments"));
}

#[test]
fn files_from_windows_read_like_any_other() {
    let marked = format!("\u{feff}{}", CRATE.replace('\n', "\r\n"));
    check(&[("Cargo.toml", &marked)], "criterion", &[]);
    let sandbox = repository("", &[]);
    let wide: Vec<u8> = "\u{feff}pytest-benchmark==5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(sandbox.path("requirements.txt"), wide).unwrap();
    assert_eq!(sandbox.json("init")["harness"], "pytest-benchmark");
}

#[test]
fn the_other_build_tools_are_told_what_to_make() {
    let list = "option(BUILD_BENCH \"x (y)\" OFF)\nADD_EXECUTABLE (b b.cc) # add_executable(c)\n\
                target_link_libraries(b\n  PRIVATE benchmark::benchmark)";
    check(
        &[("CMakeLists.txt", list)],
        "google-benchmark",
        &["-DBUILD_BENCH=ON", "--target b'", "bin/b --benchmark_format"],
    );
    let module = "<uberjar.name>speed</uberjar.name><mainClass>org.openjdk.jmh.Main</mainClass>";
    check(
        &[("pom.xml", ""), ("jmh/pom.xml", module)],
        "jmh",
        &[r#""--file", "pom.xml""#, "jmh/target/speed.jar", "\nruns = 1"],
    );
    check(
        &[("gradlew", ""), ("a/build.gradle.kts", "id(\"me.champeau.jmh\")")],
        "jmh",
        &["./a/build/libs/*-jmh.jar"],
    );
    let files = [("pnpm-lock.yaml", ""), ("web/package.json", "{\"vitest\": 3}"), ("web/a.bench.ts", "")];
    check(&files, "vitest", &["pnpm install", "cd ./web/ && npx vitest bench"]);
}
