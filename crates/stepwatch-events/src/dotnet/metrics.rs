//! The metrics of a trace, under the names that dotnet/performance's GC tools give them.

use stepwatch_model::Unit;
use stepwatch_stats::Moments;

use super::table::{Field, is_background};
use crate::{Metric, Stream};

/// Recorded for every run. The others are worked out when a score names them.
pub(super) const USUAL: [&str; 13] = [
    "FirstToLastGCSeconds",
    "PauseDurationMSec_95P",
    "PauseDurationMSec_Mean",
    "PauseDurationMSec_Sum",
    "PctTimePausedInGC",
    "gen0_collections",
    "gen1_collections",
    "gen2_collections",
    "pinned_objects",
    "pinned_objects_max",
    "HeapSizeBeforeMB_Mean",
    "HeapSizeAfterMB_Mean",
    "PromotedMB_Mean",
];

/// Whether a trace can give this metric.
pub fn is_dotnet_metric(name: &str) -> bool {
    Recipe::of(name).is_some()
}

/// What a score's `par`, which is in the unit that the metric's name says, is multiplied by to be in the
/// metric's stored unit. A megabyte is a million bytes, as in .NET's own tools.
pub fn par_factor(name: &str) -> f64 {
    match name.split('_').next().unwrap_or(name) {
        stem if stem.ends_with("MSec") => 1e6,
        stem if stem.ends_with("Seconds") || stem.ends_with("SecondsTaken") => 1e9,
        stem if stem.ends_with("MB") => 1e6,
        _ => 1.0,
    }
}

pub(crate) fn metric(stream: &Stream, name: &str) -> Option<Metric> {
    let (value, unit) = Recipe::of(name)?.value(stream)?;
    value.is_finite().then(|| Metric::new(name, unit, value))
}

/// Which collections count.
type Filter = fn(&Stream, usize) -> bool;
type Aggregate = fn(&mut [f64]) -> f64;

enum Recipe {
    Span,
    SharePaused,
    Count(Filter),
    Percent(Filter),
    Field(Field, Aggregate, Filter),
}

const ALL: Filter = |_, _| true;

impl Recipe {
    fn of(name: &str) -> Option<Self> {
        let alias = match name {
            "FirstToLastGCSeconds" => return Some(Self::Span),
            "PctTimePausedInGC" => return Some(Self::SharePaused),
            "TotalNumberGCs" => return Some(Self::Count(ALL)),
            "gen0_collections" => "CountIsGen0",
            "gen1_collections" => "CountIsGen1",
            "gen2_collections" => "CountIsGen2",
            "pinned_objects" => "PinnedObjectCount_Mean",
            "pinned_objects_max" => "PinnedObjectCount_Max",
            _ => name,
        };
        if let Some(which) =
            alias.strip_prefix("Count").or_else(|| alias.strip_prefix("TotalNumberGCs_Where"))
        {
            return filter(which).map(Self::Count);
        }
        if let Some(which) = alias.strip_prefix("Pct") {
            return filter(which).map(Self::Percent);
        }
        let (quantity, rest) = alias.split_once('_')?;
        let (statistic, which) =
            rest.split_once("Where").map_or((rest, Some(ALL)), |(it, which)| (it, filter(which)));
        Some(Self::Field(field(quantity)?, aggregate(statistic)?, which?))
    }

    fn value(&self, stream: &Stream) -> Option<(f64, Unit)> {
        let count = |which: Filter| (0..stream.len()).filter(|&event| which(stream, event)).count() as f64;
        let total = |field: Field| {
            Some(stream.field(field.name())?.iter().filter(|value| !value.is_nan()).sum::<f64>())
        };
        let span = || total(Field::Interval).filter(|_| stream.len() >= 2);
        let percent = |share: f64| (100.0 * share, Unit::Other("%".into()));
        Some(match *self {
            Self::Span => (span()?, Unit::Nanoseconds),
            Self::SharePaused => percent(total(Field::Pause)? / span()?),
            Self::Count(which) => (count(which), Unit::Unspecified),
            Self::Percent(which) => percent(count(which) / count(ALL)),
            Self::Field(wanted, aggregate, which) => {
                let field = stream.numbers.iter().find(|field| field.name == wanted.name())?;
                let chosen = field
                    .values
                    .iter()
                    .enumerate()
                    .filter(|&(event, it)| !it.is_nan() && which(stream, event));
                let mut values: Vec<f64> = chosen.map(|(_, &value)| value).collect();
                (aggregate(&mut values), field.unit.clone())
            }
        })
    }
}

fn field(quantity: &str) -> Option<Field> {
    Some(match quantity {
        "PauseDurationMSec" => Field::Pause,
        "DurationMSec" => Field::Duration,
        "SuspendDurationMSec" => Field::Suspension,
        "PinnedObjectCount" => Field::Pinned,
        "HeapSizeBeforeMB" => Field::HeapBefore,
        "HeapSizeAfterMB" => Field::HeapAfter,
        "PromotedMB" => Field::Promoted,
        "FragmentationMB" => Field::Fragmentation,
        _ => return None,
    })
}

fn filter(name: &str) -> Option<Filter> {
    fn generation(stream: &Stream, event: usize) -> u8 {
        stream.kinds.codes[event]
    }
    Some(match name {
        "IsGen0" => |stream, event| generation(stream, event) == 0,
        "IsGen1" => |stream, event| generation(stream, event) == 1,
        "IsGen2" => |stream, event| generation(stream, event) == 2,
        "IsEphemeral" => |stream, event| generation(stream, event) < 2,
        "IsBackground" | "IsConcurrent" => is_background,
        "IsNonBackground" | "IsNonConcurrent" => |stream, event| !is_background(stream, event),
        "IsBlockingGen2" => |stream, event| generation(stream, event) == 2 && !is_background(stream, event),
        _ => return None,
    })
}

/// Each gives NaN for too few values.
fn aggregate(name: &str) -> Option<Aggregate> {
    Some(match name {
        "Sum" => |values| values.iter().fold(0.0, |sum, value| sum + value),
        "Mean" => |values| values.iter().sum::<f64>() / values.len() as f64,
        "Max" => |values| percentile(values, 1.0),
        "Min" => |values| percentile(values, 0.0),
        "50P" => |values| percentile(values, 0.5),
        "95P" => |values| percentile(values, 0.95),
        "Stdev" => |values| match values.len() {
            0 | 1 => f64::NAN,
            _ => Moments::of(values.iter().copied()).variance.sqrt(),
        },
        _ => return None,
    })
}

/// Interpolates between the two nearest ranks.
fn percentile(values: &mut [f64], fraction: f64) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let rank = last as f64 * fraction;
    let (below, above) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}
