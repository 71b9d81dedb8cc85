//! What came of a matrix, and whether it passes a gate.

use std::path::{Path, PathBuf};

use stepwatch_lab::benchfile::Benchfile;
use stepwatch_lab::engine::{Contest, Measured, Plan};
use stepwatch_lab::scores::Scored;
use stepwatch_lab::summary::Summary;
use stepwatch_lab::warnings::Warning;
use stepwatch_model::Labels;
use stepwatch_model::comparison::{ComparisonTable, Verdict};

pub struct Findings<'a> {
    pub plan: &'a Plan,
    /// Of the results table.
    pub path: &'a Path,
    /// The folder of the runs' files.
    pub files: PathBuf,
    pub measured: Measured,
    /// Every variant against the base. With more than two, a config names the variant.
    pub table: Option<ComparisonTable>,
    pub summaries: Vec<Summary>,
    pub scores: Vec<Scored>,
    pub warnings: Vec<String>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(
        Benchfile { plan, scores, .. }: &'a Benchfile,
        path: &'a Path,
        files: PathBuf,
        measured: Measured,
        mut warnings: Vec<Warning>,
    ) -> Self {
        warnings.extend(Warning::of_failures(plan, &measured));
        let mut warnings: Vec<_> = warnings.iter().map(Warning::to_string).collect();
        for Contest { variant, table, .. } in &measured.contests {
            let against = format!("{} against {}", plan.variants[*variant], plan.variants[0]);
            warnings.extend(table.as_ref().err().map(|error| format!("For {against} there is {error}.")));
        }
        Self {
            table: joined(plan, &measured.contests),
            summaries: Summary::all(plan, &measured),
            scores: scores.iter().flat_map(|score| score.apply(plan, &measured.runs)).collect(),
            plan,
            path,
            files,
            measured,
            warnings,
        }
    }

    pub fn has_samples(&self) -> bool {
        !self.summaries.is_empty()
    }

    /// A variant that fails clearly more often than the base has regressed too.
    pub fn has_regression(&self) -> bool {
        self.table.as_ref().is_some_and(|it| it.count(Verdict::Regression) > 0 || !it.newly_failed.is_empty())
            || self.measured.contests.iter().any(|it| !it.broken.is_empty())
    }
}

fn joined(plan: &Plan, contests: &[Contest]) -> Option<ComparisonTable> {
    if let [only] = contests {
        return only.table.clone().ok();
    }
    let mut all = ComparisonTable::default();
    for Contest { variant, table, broken } in contests.iter().cloned() {
        let mut table = table.unwrap_or_else(|_| ComparisonTable {
            unmeasured: [all.unmeasured[0].clone(), broken.clone()],
            newly_failed: broken,
            ..ComparisonTable::default()
        });
        let configs = (table.comparisons.iter_mut().map(|it| &mut it.config))
            .chain(table.unpaired.iter_mut().flatten().map(|it| &mut it.config))
            .chain(table.unmeasured[1].iter_mut().chain(&mut table.newly_failed).map(|it| &mut it.config));
        configs.for_each(|config: &mut Labels| {
            _ = config.insert("variant".into(), plan.variants[variant].clone())
        });
        all.comparisons.append(&mut table.comparisons);
        all.newly_failed.append(&mut table.newly_failed);
        [0, 1].into_iter().for_each(|side| all.unpaired[side].append(&mut table.unpaired[side]));
        all.unmeasured[1].append(&mut table.unmeasured[1]);
        all.unmeasured[0] = std::mem::take(&mut table.unmeasured[0]);
        table.notes.retain(|note| !all.notes.contains(note));
        all.notes.append(&mut table.notes);
    }
    Some(all).filter(|all| !all.comparisons.is_empty())
}
