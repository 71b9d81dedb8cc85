//! Google Benchmark, in a CMake project.

use super::{Found, without_comments};
use crate::setup::recipe::{Recipe, Toolchain, quoted, shell};
use crate::setup::tree::{Tree, folder_of};

const LIBRARIES: [&str; 4] =
    ["benchmark::benchmark", "benchmark::benchmark_main", "benchmark", "benchmark_main"];
const BUILD: &str = ".stepwatch/build";
/// The words of an option's name: those that turn it round, those that may follow the benchmarks in one that builds them,
/// and those that make it one about something else.
const NEGATIONS: [&str; 9] =
    ["DISABLE", "DISABLED", "DONT", "EXCLUDE", "NO", "NOT", "OMIT", "SKIP", "WITHOUT"];
const PLAIN_WORDS: [&str; 10] =
    ["AND", "BUILD", "ENABLE", "ENABLED", "EXAMPLES", "SUITE", "TARGETS", "TESTING", "TESTS", "TOOLS"];
const OTHER_MATTERS: [&str; 4] = ["EXTERNAL", "INSTALL", "RUN", "SYSTEM"];

pub(super) fn google_benchmark(tree: &Tree) -> Found {
    let lists = tree.named(|name| name == "CMakeLists.txt");
    let lists: Vec<_> = lists.map(|path| (path, without_comments(&tree.text(path), "#", "\n"))).collect();
    let programs: Vec<&str> =
        lists.iter().flat_map(|(_, text)| calls(text, "add_executable")).map(|it| it[0]).collect();
    let mut targets: Vec<(&str, &str)> = Vec::new();
    for (path, text) in &lists {
        for call in calls(text, "target_link_libraries") {
            // A name with a variable in it is known only to CMake.
            let is_program = programs.contains(&call[0]) && !call[0].contains('$');
            let is_new = targets.iter().all(|&(_, known)| known != call[0]);
            if is_program && is_new && call[1..].iter().any(|library| LIBRARIES.contains(library)) {
                targets.push((path, call[0]));
            }
        }
    }
    let (file, _) = *targets.first()?;
    let (top, _) = lists.iter().find(|(path, _)| file.starts_with(folder_of(path)))?;
    let is_installed =
        lists.iter().flat_map(|(_, text)| calls(text, "find_package")).any(|it| it[0] == "benchmark");
    let switches = lists.iter().flat_map(|(_, text)| calls(text, "option")).map(|it| it[0]);
    let switches: String = switches
        .filter_map(|name| Some(format!(" -D{}={}", quoted(name), value_for_benchmarks(name)?)))
        .collect();

    let names: Vec<_> = targets.iter().map(|(_, name)| quoted(name)).collect();
    let run = |name| {
        format!(r#"{BUILD}/bin/{name} --benchmark_format=json --benchmark_filter="$STEPWATCH_FILTER""#)
    };
    let recipe = Recipe {
        build: shell(format!(
            "cmake -S {} -B {BUILD} -DCMAKE_BUILD_TYPE=Release{switches} \
             -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=\"$PWD/{BUILD}/bin\" && cmake --build {BUILD} --target {}",
            quoted(&format!("./{}", folder_of(top))),
            names.join(" ")
        )),
        measure: shell(names.iter().map(run).collect::<Vec<_>>().join(" && ")),
        toolchain: Toolchain::Cmake,
        debian_package: is_installed.then_some("libbenchmark-dev"),
        ..Recipe::default()
    };
    Some((file.into(), recipe))
}

/// There is none unless the option decides whether benchmarks are built. Those that start with `BENCHMARK_` are the library's.
fn value_for_benchmarks(option: &str) -> Option<&'static str> {
    let (before, after) = option.split_once("BENCH")?;
    let mut further = after.split('_').skip(1);
    let is_switch = further.all(|word| PLAIN_WORDS.contains(&word) || NEGATIONS.contains(&word))
        && !before.split('_').any(|word| OTHER_MATTERS.contains(&word))
        && !option.starts_with("BENCHMARK_")
        && !option.contains('$');
    let is_negated = before.split('_').chain(after.split('_')).any(|word| NEGATIONS.contains(&word));
    is_switch.then_some(if is_negated { "OFF" } else { "ON" })
}

/// The arguments of each call that has any.
fn calls<'a>(text: &'a str, command: &str) -> Vec<Vec<&'a str>> {
    let arguments = |call: &'a str| {
        let (before, arguments) = call.split_once('(')?;
        let is_wanted = before.split_whitespace().last()?.eq_ignore_ascii_case(command);
        let arguments: Vec<&str> = arguments.split_whitespace().map(|it| it.trim_matches('"')).collect();
        (is_wanted && !arguments.is_empty()).then_some(arguments)
    };
    text.split(')').filter_map(arguments).collect()
}
