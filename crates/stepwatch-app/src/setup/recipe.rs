//! How one repository's benchmarks are built and run, and what a machine needs for that.

use std::borrow::Cow;

use crate::CommandLine;

/// Its commands run at the root of a checkout, and keep what they build within it.
#[derive(Debug, Default)]
pub(super) struct Recipe {
    pub build: Option<CommandLine>,
    pub measure: Option<CommandLine>,
    pub results: Option<String>,
    /// Fewer than usual, where the harness starts several processes by itself.
    pub runs: Option<usize>,
    /// A pair that the harness gives its results, and by which a worker knows them for its own.
    pub config: Option<(&'static str, &'static str)>,
    pub toolchain: Toolchain,
    /// What a hosted runner must install beyond the toolchain.
    pub pip_packages: Option<&'static str>,
    pub debian_package: Option<&'static str>,
    /// Goes above the commands in the settings.
    pub remark: Option<&'static str>,
    /// Where the checkout has results of earlier commits.
    pub history: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(super) enum Toolchain {
    #[default]
    Unknown,
    Rust,
    /// With the path of its `go.mod`.
    Go(String),
    /// With the version that the project asks for.
    Python(Option<String>),
    /// With the version of its framework, such as `8.0`.
    Dotnet(String),
    Cmake,
    Java,
    Node,
}

/// A program and its arguments, which no shell reads.
pub(super) fn words<'a>(parts: impl IntoIterator<Item = &'a [&'a str]>) -> Option<CommandLine> {
    Some(CommandLine::Words(parts.into_iter().flatten().map(|&word| word.to_owned()).collect()))
}

pub(super) fn shell(line: String) -> Option<CommandLine> {
    Some(CommandLine::Shell(line))
}

/// A path as one word for `sh`, wherever `init` itself runs.
pub(super) fn quoted(path: &str) -> Cow<'_, str> {
    let is_plain = |it: char| it.is_alphanumeric() || "_-+./".contains(it);
    if path.chars().all(is_plain) { path.into() } else { format!("'{}'", path.replace('\'', r"'\''")).into() }
}
