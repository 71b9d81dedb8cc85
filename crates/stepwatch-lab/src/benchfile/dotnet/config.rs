//! A config of the .NET form: settings of the runtime, which become environment variables.

use std::ffi::OsString;
use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::benchfile::yaml::{Name, Named, Problem, unknown_name};

const KEY_PREFIX: &str = "complus_";
/// Runtimes before .NET 6 know only the first, and later ones prefer the second.
const PREFIXES: [&str; 2] = ["COMPlus_", "DOTNET_"];

// A setting's key is its name in lower case, but the runtime minds the case.
const SWITCHES: [&str; 10] = [
    "gcServer",
    "gcConcurrent",
    "GCLargePages",
    "GCNoAffinitize",
    "GCCpuGroup",
    "GCNumaAware",
    "Thread_UseAllCpuGroups",
    "TieredCompilation",
    "BGCFLTuningEnabled",
    "GCConcurrentFinalization",
];
const NUMBERS: [&str; 10] = [
    "GCgen0size",
    "GCGen0MaxBudget",
    "GCHeapCount",
    "GCHeapHardLimit",
    "GCHeapHardLimitSOH",
    "GCHeapHardLimitLOH",
    "GCHeapHardLimitPOH",
    "ThreadPool_ForceMaxWorkerThreads",
    "BGCMemGoal",
    "BGCMemGoalSlack",
];
const RANGES: &str = "GCHeapAffinitizeRanges";

#[derive(Default)]
pub struct Config {
    pub settings: Vec<(Name, Setting)>,
    pub coreclr_specific: Named<Config>,
}

#[derive(Clone, PartialEq)]
pub enum Setting {
    Variable(&'static str, String),
    Affinitize(bool),
    /// `container` or `memory_load`.
    Unsupported,
}

impl Config {
    pub fn affinitizes(&self) -> bool {
        self.settings.iter().any(|(_, setting)| *setting == Setting::Affinitize(true))
            || self.coreclr_specific.iter().any(|(_, config)| config.affinitizes())
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    SWITCHES.into_iter().chain(NUMBERS).chain([RANGES])
}

/// The settings of all these configs for one runtime. None may be set twice.
pub fn combined<'a>(configs: [&'a Config; 2], coreclr: &str) -> Result<Vec<&'a Setting>, Problem> {
    let specific = configs.iter().flat_map(|config| config.coreclr_specific.iter());
    let specific = specific.filter(|(name, _)| name.value == coreclr).map(|(_, config)| config);
    let all: Vec<_> = configs.into_iter().chain(specific).flat_map(|config| &config.settings).collect();
    for (place, (key, _)) in all.iter().enumerate() {
        if let Some((first, _)) = all[..place].iter().find(|(other, _)| other.value == key.value) {
            let (name, line) = (&key.value, first.referenced.line());
            return Err(Problem::at(
                key,
                format!("`{name}` is also set on line {line}; configs do not override"),
            ));
        }
    }
    let group = all.iter().find(|(_, it)| *it == Setting::Variable("GCCpuGroup", "1".into()));
    let ranges = all.iter().find(|(_, it)| matches!(it, Setting::Variable(RANGES, _)));
    if let Some((key, _)) = group.xor(ranges) {
        return Err(Problem::at(
            key,
            "`complus_gccpugroup: true` and `complus_gcheapaffinitizeranges` go together",
        ));
    }
    Ok(all.into_iter().map(|(_, setting)| setting).collect())
}

pub fn variables(settings: &[&Setting]) -> Vec<(OsString, OsString)> {
    let mut variables = Vec::new();
    for setting in settings {
        if let Setting::Variable(name, value) = setting {
            variables.extend(PREFIXES.map(|prefix| (format!("{prefix}{name}").into(), value.into())));
        }
    }
    variables
}

/// The variables of stepwatch's own environment that would change a config unseen.
pub fn inherited() -> Vec<OsString> {
    let is_setting = |name: &OsString| {
        let name = name.to_string_lossy().to_lowercase();
        ["complus", "core_root", "dotnet_gc"].iter().any(|start| name.starts_with(start))
            || name
                .strip_prefix("dotnet_")
                .is_some_and(|rest| names().any(|it| it.eq_ignore_ascii_case(rest)))
    };
    let mut found: Vec<_> = std::env::vars_os().map(|(name, _)| name).filter(is_setting).collect();
    found.sort();
    found
}

impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Config {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("settings such as `complus_gcserver: true`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let key_of = |name: &str| format!("{KEY_PREFIX}{}", name.to_lowercase());
        while let Some(key) = map.next_key::<Name>()? {
            let setting = match (names().find(|name| key_of(name) == key.value), key.value.as_str()) {
                (Some(name), _) => {
                    let value = if SWITCHES.contains(&name) {
                        map.next_value::<Option<bool>>()?.map(|is_on| u8::from(is_on).to_string())
                    } else if NUMBERS.contains(&name) {
                        map.next_value::<Option<u64>>()?.map(|number| format!("{number:x}"))
                    } else {
                        map.next_value()?
                    };
                    value.map(|value| Setting::Variable(name, value))
                }
                (_, "affinitize") => map.next_value::<Option<bool>>()?.map(Setting::Affinitize),
                (_, "container" | "memory_load") => {
                    map.next_value::<Option<IgnoredAny>>()?.map(|_| Setting::Unsupported)
                }
                (_, "coreclr_specific") => {
                    self.coreclr_specific = map.next_value()?;
                    if self.coreclr_specific.iter().any(|(_, inner)| !inner.coreclr_specific.is_empty()) {
                        return Err(A::Error::custom("`coreclr_specific` cannot hold another"));
                    }
                    None
                }
                (_, unknown) => {
                    let keys: Vec<_> = names().map(key_of).collect();
                    let others = ["affinitize", "container", "memory_load", "coreclr_specific"];
                    let known = keys.iter().map(String::as_str).chain(others);
                    return Err(A::Error::custom(unknown_name("key", unknown, known)));
                }
            };
            self.settings.extend(setting.map(|setting| (key, setting)));
        }
        Ok(self)
    }
}
