//! What a .NET benchfile asks for and will not get.

use stepwatch_events::{Collect, is_dotnet_metric};

use super::config::Setting;
use super::keys::{Axis, File, Unused};
use crate::bench::PROCESS_METRICS;
use crate::benchfile::yaml::Problem;

pub fn unhonoured(file: &File, collect: Collect) -> Vec<Problem> {
    let mut notes = Vec::new();
    let mut unused = |key: &str, value: &Unused, why: &str| {
        notes.extend(value.iter().map(|place| Problem::at(place, format!("`{key}` {why}"))));
    };
    let (options, untraced) = (&file.options, "has no effect, since the runtime writes its own trace");
    unused("dotnet_path", &options.dotnet_path, untraced);
    unused("dotnet_trace_path", &options.dotnet_trace_path, untraced);
    unused("dotnet_trace_buffersize_mb", &options.dotnet_trace_buffersize_mb, untraced);
    unused("always_use_dotnet_trace", &options.always_use_dotnet_trace, untraced);
    unused("log", &options.log, "has no effect: no GC log is written");
    unused("paths", &file.paths, "has no effect, since programs come from `test_executables`");
    for (_, coreclr) in file.coreclrs.iter() {
        unused("commit_hash", &coreclr.commit_hash, "is not checked against the runtime");
        unused("architecture", &coreclr.architecture, "is not checked against the runtime");
    }
    if let Some(vary) = file.vary.as_ref().filter(|vary| vary.value == Axis::Machine) {
        let message =
            "`vary: machine` cannot be honoured; run the file on each machine, then `compare` the results";
        notes.push(Problem::at(vary, message));
    }
    let configs = || [&file.common_config].into_iter().chain(file.configs.iter().map(|(_, config)| config));
    let specific = configs().flat_map(|config| config.coreclr_specific.iter()).map(|(_, config)| config);
    let settings = configs().chain(specific).flat_map(|config| &config.settings);
    for (key, _) in settings.filter(|(_, setting)| *setting == Setting::Unsupported) {
        let advice = "is not applied, so these runs have the whole machine; impose it on stepwatch itself";
        notes.push(Problem::at(key, format!("`{}` {advice}", key.value)));
    }
    let executables = file.benchmarks.iter().filter_map(|(_, benchmark)| benchmark.executable.as_ref());
    for name in executables.filter(|name| name.value != "GCPerfSim") {
        notes.push(Problem::at(
            name,
            "`executable` has no effect, since programs come from `test_executables`",
        ));
    }
    for (metric, _) in file.scores.iter().flat_map(|(_, metrics)| metrics.iter()) {
        let name = metric.value.as_str();
        let is_own = PROCESS_METRICS.iter().any(|(own, ..)| *own == name);
        if is_dotnet_metric(name) && collect == Collect::None {
            notes.push(Problem::at(metric, format!("`{name}` needs a trace, and `collect` is `none`")));
        } else if !is_dotnet_metric(name) && !is_own && name.starts_with(char::is_uppercase) {
            notes.push(Problem::at(metric, format!("`{name}` is not among the metrics that a trace gives")));
        }
    }
    notes.sort_by_key(|note| note.line);
    notes
}
