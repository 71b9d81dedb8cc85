//! Google Benchmark, in a CMake project.

use super::{Found, without_comments};
use crate::setup::recipe::{Recipe, Toolchain, quoted, shell};
use crate::setup::tree::{Tree, folder_of};

const LIBRARIES: [&str; 4] =
    ["benchmark::benchmark", "benchmark::benchmark_main", "benchmark", "benchmark_main"];
const BUILD: &str = ".stepwatch/build";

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
    let switches = switches
        .filter(|name| name.contains("BENCH") && !name.starts_with("BENCHMARK_") && !name.contains('$'));
    let switches: String = switches.map(|name| format!(" -D{}=ON", quoted(name))).collect();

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
