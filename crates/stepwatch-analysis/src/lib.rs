//! Changes, checks and incidents. Internal to stepwatch: this API may change in any release.

mod settings;

pub use settings::{AnalysisSettings, MachineSettings, PolicyRule};
use stepwatch_model::{Findings, History, Rules, SeriesSummary};

pub fn analyze(history: &History, settings: &AnalysisSettings, rules: Rules) -> Findings {
    let series = history.series.iter().map(|series| { let _ = settings.policy_for(series); SeriesSummary::default() }).collect();
    Findings { rules, series, ..Findings::default() }
}
