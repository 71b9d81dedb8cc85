//! Instructions retired on the two sides of a change, which tell more work from slower work.

use stepwatch_model::{Change, SeriesKey, Side};

use crate::Report;
use crate::excerpt::median;

const METRIC: &str = "instructions";

#[derive(Debug, Clone, Copy)]
pub(crate) struct Instructions {
    pub before: f64,
    pub after: f64,
}

impl Instructions {
    /// There are none unless the same benchmark, config and branch counted them on both sides.
    pub fn around(report: &Report, change: &Change) -> Option<Self> {
        let series = report.series_of(change);
        if series.key.metric == METRIC {
            return None;
        }
        let key = SeriesKey { metric: METRIC.into(), ..series.key.clone() };
        let all = &report.history.series;
        let counted = &all[all.binary_search_by(|series| series.key.cmp(&key)).ok()?];
        let commits: Vec<_> = series.points().map(|point| point.commit).collect();
        let median_over = |side: &Side| {
            let commits = commits.get(side.points.clone())?;
            let span = *commits.first()?..=*commits.last()?;
            median(counted.points().filter(|point| span.contains(&point.commit)).map(|point| point.value))
        };
        Some(Self { before: median_over(&change.before)?, after: median_over(&change.after)? })
    }

    pub fn ratio(self) -> Option<f64> {
        Some(self.after / self.before).filter(|ratio| ratio.is_finite())
    }
}
