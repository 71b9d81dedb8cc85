//! The facts of the machine that stepwatch runs on.

use stepwatch_formats::clean_text;
use stepwatch_model::Labels;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// The host's name is left out: hosted runners have a new one for each job.
pub(crate) fn facts() -> Labels {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let cpus = system.cpus();
    let facts = [
        ("cpu", cpus.first().map(|cpu| cpu.brand().to_owned())),
        ("num_cpu", (!cpus.is_empty()).then(|| cpus.len().to_string())),
        ("arch", Some(System::cpu_arch())),
        ("os", System::long_os_version()),
        ("kernel", System::kernel_version()),
    ];
    let known = facts.into_iter().filter_map(|(name, value)| Some((name.to_owned(), clean_text(&value?))));
    known.filter(|(_, value)| !value.is_empty()).collect()
}
