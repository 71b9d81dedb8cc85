//! The .NET form as it is written.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::Spanned;

use super::arguments::GcPerfSim;
use super::config::Config;
use crate::benchfile::values::{Collected, Count, Time, Weighted};
use crate::benchfile::written::Written;
use crate::benchfile::yaml::{Name, Named};

/// A key that is accepted, and said to have no effect.
pub type Unused = Option<Spanned<IgnoredAny>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    pub vary: Option<Spanned<Axis>>,
    pub test_executables: Named<Name>,
    pub coreclrs: Named<Coreclr>,
    pub options: Options,
    pub common_config: Config,
    pub configs: Named<Config>,
    pub benchmarks: Named<Benchmark>,
    pub scores: Named<Named<Weighted>>,
    pub paths: Unused,
    #[serde(rename = "comment")]
    _comment: IgnoredAny,
    #[serde(rename = "configs_vary_by")]
    _configs_vary_by: IgnoredAny,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    Coreclr,
    Config,
    Executable,
    Benchmark,
    Machine,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Coreclr {
    pub core_root: Option<Name>,
    pub repo_path: Option<Name>,
    pub exact_path: Option<Name>,
    pub self_contained: bool,
    pub commit_hash: Unused,
    pub architecture: Unused,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub collect: Option<Collected>,
    pub default_iteration_count: Option<Count>,
    pub default_min_seconds: Option<f64>,
    pub default_max_seconds: Option<Time>,
    pub max_trace_size_gb: Option<f64>,
    pub dotnet_path: Unused,
    pub dotnet_trace_path: Unused,
    pub dotnet_trace_buffersize_mb: Unused,
    pub always_use_dotnet_trace: Unused,
    pub log: Unused,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Benchmark {
    pub arguments: Option<Written<GcPerfSim>>,
    pub iteration_count: Option<Count>,
    pub min_seconds: Option<f64>,
    pub max_seconds: Option<Time>,
    pub only_configs: Option<Vec<Name>>,
    pub executable: Option<Name>,
}
