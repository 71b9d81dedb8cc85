//! Making a .NET process write a trace, and finding it afterwards.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// What a .NET benchfile's `collect` asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Collect {
    None,
    #[default]
    Gc,
    /// Also an event for every 100 kB allocated and every pinned object, which slows the program.
    Verbose,
    /// Also stacks sampled each millisecond, for a profiler to open.
    CpuSamples,
    /// The same trace as `Gc`: the threads' times come from the operating system.
    ThreadTimes,
}

impl Collect {
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "none" => Self::None,
            "gc" => Self::Gc,
            "verbose" => Self::Verbose,
            "cpu_samples" => Self::CpuSamples,
            "thread_times" => Self::ThreadTimes,
            _ => return None,
        })
    }
}

/// The variables that make .NET 6 or later write a trace. `path` is absolute, and its folder exists.
///
/// Children inherit them, so each process writes beside `path` under a name that holds its own id. Call
/// [`gather_trace`] once the run has ended.
pub fn dotnet_environment(collect: Collect, path: &Path) -> Vec<(&'static str, OsString)> {
    // Provider, keywords and level. 0x1 is the collector; 0x19 adds the loader and the JIT, to name frames.
    let providers = match collect {
        Collect::None => return Vec::new(),
        Collect::Gc | Collect::ThreadTimes => "Microsoft-Windows-DotNETRuntime:0x1:4",
        Collect::Verbose => "Microsoft-Windows-DotNETRuntime:0x1:5",
        Collect::CpuSamples => {
            "Microsoft-Windows-DotNETRuntime:0x19:5,Microsoft-DotNETCore-SampleProfiler:0x0:5"
        }
    };
    let is_bulky = matches!(collect, Collect::Verbose | Collect::CpuSamples);
    let mut pattern = path.as_os_str().to_owned();
    pattern.push(".{pid}");
    vec![
        ("DOTNET_EnableEventPipe", "1".into()),
        ("DOTNET_EventPipeOutputPath", pattern),
        ("DOTNET_EventPipeConfig", providers.into()),
        // Exit waits for the thread that streams, which wakes every 100 ms, so wall times would move in steps of
        // that. The collector's few events therefore wait in memory.
        ("DOTNET_EventPipeOutputStreaming", if is_bulky { "1" } else { "0" }.into()),
        // The list of every method at exit takes time, and only stacks need it.
        ("DOTNET_EventPipeRundown", if collect == Collect::CpuSamples { "1" } else { "0" }.into()),
    ]
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Gathered {
    /// Whether any process wrote a trace, which is now at the path.
    pub found: bool,
    /// The traces of the run's other .NET processes, which stay where they are. Worth a warning.
    pub others: Vec<PathBuf>,
}

/// Moves a run's trace to `path`. Of several, that is the one with the most collections, since a launcher
/// such as `dotnet run` is a .NET process too.
pub fn gather_trace(path: &Path) -> io::Result<Gathered> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut others = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = PathBuf::from(entry?.file_name());
        let is_pid = |end: &str| end == "{pid}" || end.parse::<u32>().is_ok();
        if name.file_stem() == path.file_name()
            && name.extension().and_then(|end| end.to_str()).is_some_and(is_pid)
        {
            others.push(folder.join(name));
        }
    }
    if others.len() > 1 {
        others
            .sort_by_cached_key(|trace| (crate::read(trace).ok().map(|stream| stream.len()), trace.clone()));
    }
    let chosen = others.pop().map(|trace| fs::rename(trace, path)).transpose()?;
    Ok(Gathered { found: chosen.is_some(), others })
}
