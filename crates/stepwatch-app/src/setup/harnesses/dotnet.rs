//! BenchmarkDotNet.

use super::{Found, between, without_comments};
use crate::setup::recipe::{Recipe, Toolchain, words};
use crate::setup::tree::{Tree, folder_of};

const ARTIFACTS: &str = ".stepwatch/BenchmarkDotNet.Artifacts";
/// For a project that takes its framework from somewhere that only MSBuild can follow.
const LIKELY_VERSION: &str = "10.0";

pub(super) fn benchmarkdotnet(tree: &Tree) -> Found {
    let xml = |path: &str| without_comments(&tree.text(path), "<!--", "-->");
    let is_named_so = |path: &str| ["bench", "perf"].iter().any(|word| path.to_lowercase().contains(word));
    let uses_harness = |path: &&str| {
        let text = xml(path).to_lowercase().replace('\'', "\"");
        // The reference may be in a file that the project imports.
        ["\"benchmarkdotnet\"", "\"benchmarkdotnet.diagnostics."].iter().any(|it| text.contains(it))
            || is_named_so(path) && passes_arguments(tree, folder_of(path))
    };
    let is_project = |name: &str| [".csproj", ".fsproj", ".vbproj"].iter().any(|end| name.ends_with(end));
    let mut projects: Vec<&str> = tree.named(is_project).filter(uses_harness).collect();
    // A library may hold benchmarks too, but cannot be run.
    projects.sort_by_key(|path| (!xml(path).to_lowercase().contains("<outputtype>exe"), !is_named_so(path)));
    let (&project, others) = projects.split_first()?;

    let shared = tree.nearest(project, "Directory.Build.props").map(|path| xml(&path));
    let properties = xml(project) + &shared.unwrap_or_default();
    let several = between(&properties, "<TargetFrameworks>", "<");
    let frameworks = several.or_else(|| between(&properties, "<TargetFramework>", "<")).unwrap_or_default();
    let version = |framework: &str| {
        let (major, minor) =
            framework.trim().strip_prefix("net")?.trim_start_matches("coreapp").split_once('.')?;
        Some((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?, framework.trim().to_owned()))
    };
    let (newest, moniker) = frameworks
        .split(';')
        .filter_map(version)
        .max()
        .map(|(major, minor, moniker)| (format!("{major}.{minor}"), moniker))
        .unzip();
    let framework = moniker.filter(|_| several.is_some()).map(|it| format!("--framework={it}"));
    let framework = Vec::from_iter(framework.as_deref());

    let mut notes: Vec<String> = others
        .iter()
        .map(|other| {
            format!("{other} uses BenchmarkDotNet too, and is not run; stepwatch.toml can name it instead")
        })
        .collect();
    if newest.is_none() {
        notes.push(format!(
            "{project} names no framework that can be read, so a hosted runner gets .NET {LIKELY_VERSION}"
        ));
    }
    if !passes_arguments(tree, folder_of(project)) {
        notes.push(format!(
            "{project} must hand its arguments to the harness, as `BenchmarkSwitcher.FromAssembly(assembly).Run(args)` \
             does, and no such call was found"
        ));
    }
    let recipe = Recipe {
        build: words([&["dotnet", "build", project, "--configuration=Release"][..], &framework]),
        measure: words([
            &["dotnet", "run", "--project", project, "--configuration=Release", "--no-build"][..],
            &framework,
            &["--", "--filter", "{glob}", "--exporters", "fulljson", "--artifacts", ARTIFACTS],
        ]),
        results: Some(ARTIFACTS.into()),
        toolchain: Toolchain::Dotnet(newest.unwrap_or(LIKELY_VERSION.into())),
        notes,
        ..Recipe::default()
    };
    Some((project.into(), recipe))
}

fn passes_arguments(tree: &Tree, folder: &str) -> bool {
    let sources = tree.named(|name| [".cs", ".fs", ".vb"].iter().any(|end| name.ends_with(end)));
    sources.filter(|path| path.starts_with(folder)).map(|path| tree.text(path)).any(|text| {
        let call = text.split_once("BenchmarkRunner.Run").and_then(|(_, call)| call.lines().next());
        text.contains("BenchmarkSwitcher") || call.is_some_and(|call| call.contains("args"))
    })
}
