//! The numbers in a listing's last line, and in its line about debugging information.

use crate::{Metric, Metrics};

/// One bit for each metric.
pub(super) type Given = u16;

/// Adds the fields that it knows, and says which there were.
pub(super) fn read(fields: &[u8], metrics: &mut Metrics) -> Given {
    let (mut given, mut before): (Given, [&[u8]; 2]) = (0, [b""; 2]);
    for word in fields.split(|&it| it == b' ' || it == b',').filter(|it| !it.is_empty()) {
        let found = match (before, word) {
            ([_, count], b"live") => Some((Metric::DebugClauseCount, count)),
            ([_, count], b"var(s)") => Some((Metric::DebugVarCount, count)),
            (_, [b'0'..=b'9', ..]) => metric_after(before).map(|metric| (metric, word)),
            _ => None,
        };
        if let Some((metric, Some(value))) = found.map(|(metric, digits)| (metric, number(digits))) {
            metrics[metric] += value;
            given |= 1 << metric as u16;
        }
        before = [before[1], word];
    }
    if has(given, Metric::AllocSize) {
        metrics[Metric::ExtraAllocBytes] = metrics[Metric::AllocSize] - metrics[Metric::CodeSize];
        given |= 1 << Metric::ExtraAllocBytes as u16;
    }
    given
}

pub(super) fn has(given: Given, metric: Metric) -> bool {
    given & 1 << metric as u16 != 0
}

fn metric_after(words: [&[u8]; 2]) -> Option<Metric> {
    Some(match words {
        [b"of", b"code"] => Metric::CodeSize,
        [b"prolog", b"size"] => Metric::PrologSize,
        [_, b"PerfScore"] | [b"perf", b"score"] => Metric::PerfScore,
        [b"instruction", b"count"] => Metric::InstrCount,
        [b"for", b"code"] => Metric::AllocSize,
        [_, b"SpillCount"] => Metric::SpillCount,
        [_, b"SpillCountWt"] => Metric::SpillWeight,
        [_, b"ResolutionMovs"] => Metric::ResolutionCount,
        [_, b"ResolutionMovsWt"] => Metric::ResolutionWeight,
        _ => return None,
    })
}

/// Dividing two exact numbers rounds as parsing does, in a fraction of its time.
fn number(word: &[u8]) -> Option<f64> {
    let (mut digits, mut scale, mut step) = (0.0, 1.0, 1.0);
    for &byte in word {
        match byte {
            b'0'..=b'9' => (digits, scale) = (digits * 10.0 + f64::from(byte - b'0'), scale * step),
            b'.' => step = 10.0,
            _ => break,
        }
    }
    (word.first()?.is_ascii_digit() && digits < 1e100).then(|| digits / scale)
}
