//! Where the streams of slow runs part from those of fast ones.
//!
//! Runs are lined up by the ordinal of their events. Each kind and field (`signal`) is tested in windows of
//! every width (`cells`) against other splits of the runs (`max_t`), and what stands out is traced back to
//! its start (`search`, `onset`).

mod cells;
mod curves;
mod max_t;
mod onset;
mod outcome;
mod search;
mod signal;

pub use outcome::{Curve, Difference, Finding, Parting, Place, Subject};

use self::max_t::Splits;
use self::search::Search;
use self::signal::Signal;
use crate::{Format, Stream};

/// The chances of a false finding in what the runs do, and then in their times. Together they are under 5%.
const LEVEL: f64 = 0.03;
const TIME_LEVEL: f64 = 0.01;

pub fn parting(fast: &[&Stream], slow: &[&Stream]) -> Parting {
    let given = fast.len() + slow.len();
    let traces = fast.iter().chain(slow).filter(|stream| stream.format == Format::NetTrace).count();
    let format = if 2 * traces > given { Format::NetTrace } else { Format::JsonLines };
    let groups = [fast, slow].map(|group| usable(group, format));
    let (runs, streams) = ([groups[0].len(), groups[1].len()], groups.concat());
    let mut parting = Parting {
        finding: Finding::NothingToCompare,
        is_collections: format == Format::NetTrace,
        runs,
        left_out: given - streams.len(),
        lengths: [median_length(&groups[0]), median_length(&groups[1])],
        lengths_differ: false,
        late_kinds: Vec::new(),
        compared: 0,
        signals: 0,
        p_value: None,
        is_tentative: true,
        differences: Vec::new(),
        mix: Vec::new(),
        curves: Vec::new(),
    };
    if runs.contains(&0) {
        return parting;
    }
    let (splits, events) = (Splits::new(runs), horizon(&streams));
    let (times, others): (Vec<_>, Vec<_>) =
        signal::subjects(&streams).into_iter().partition(Subject::is_time);
    let search = Search { streams: &streams, fast: runs[0], events, splits: &splits, level: LEVEL };
    let found = search.run(&others).map(|(place, differences)| (Finding::Differ(place), differences));
    let search = Search { level: TIME_LEVEL, ..search };
    let timed = || search.run(&times).map(|(place, differences)| (Finding::OnlyTime(place), differences));
    (parting.finding, parting.differences) = found.or_else(timed).unwrap_or((Finding::Alike, Vec::new()));
    parting.p_value = parting.differences.iter().map(|it| it.p_value).min_by(f64::total_cmp);
    parting.is_tentative = !splits.can_decide(LEVEL);
    parting.compared = events;
    parting.signals = others.iter().chain(&times).filter(|it| !matches!(it, Subject::Presence(_))).count();
    parting.lengths_differ = lengths_differ(&streams, &splits, parting.lengths);
    parting.late_kinds = late_kinds(&groups, events);
    parting.mix = mix(&parting.differences, &others, &groups);
    parting.curves = curves::curves(&parting, &others, &groups);
    parting
}

/// One stream that ends early would hide the rest of all the others.
fn usable<'a>(group: &[&'a Stream], format: Format) -> Vec<&'a Stream> {
    let mut streams: Vec<_> =
        group.iter().copied().filter(|it| it.format == format && !it.is_empty()).collect();
    let usual = median_length(&streams);
    streams.retain(|stream| 2 * stream.len() >= usual);
    streams
}

fn median_length(streams: &[&Stream]) -> usize {
    let mut lengths: Vec<_> = streams.iter().map(|stream| stream.len()).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len() / 2).copied().unwrap_or(0)
}

/// As far as all runs go. Where some go on, the shortest is winding up, so its last 5% is left out.
fn horizon(streams: &[&Stream]) -> usize {
    let shortest = streams.iter().map(|stream| stream.len()).min().unwrap_or(0);
    let is_even = streams.iter().all(|stream| stream.len() == shortest);
    if is_even { shortest } else { (shortest - shortest.div_ceil(20)).max(1) }
}

fn lengths_differ(streams: &[&Stream], splits: &Splits, [fast, slow]: [usize; 2]) -> bool {
    let lengths: Vec<_> = streams.iter().map(|stream| Signal::Constant(stream.len() as f64)).collect();
    let cells = cells::cells(0, &lengths, 1);
    let (Some(cell), Some(rivals)) = (cells.first(), splits.rivals(&cells, LEVEL)) else { return false };
    match splits.can_decide(LEVEL) {
        true => fast != slow && rivals.p_value(splits.score(cell)) <= LEVEL,
        false => 10 * fast.abs_diff(slow) >= fast,
    }
}

fn late_kinds([fast, slow]: &[Vec<&Stream>; 2], events: usize) -> Vec<String> {
    let first = |stream: &Stream, kind: &str| {
        stream.kinds.code(kind).and_then(|code| stream.kinds.codes.iter().position(|&it| it == code))
    };
    let is_late = |kind: &&String| {
        slow.iter().all(|stream| first(stream, kind).is_some_and(|event| event >= events))
            && fast.iter().all(|stream| first(stream, kind).is_none())
    };
    slow[0].kinds.values.iter().filter(is_late).cloned().collect()
}

fn mix(differences: &[Difference], all: &[Subject], groups: &[Vec<&Stream>; 2]) -> Vec<(String, [f64; 2])> {
    let first = differences.iter().find(|it| matches!(it.subject, Subject::Kind(_)));
    let shares = |subject: &Subject| {
        let (Subject::Kind(kind), [from, to]) = (subject, first?.events) else { return None };
        let share =
            |group: &Vec<&Stream>| mean(group.iter().map(|run| Signal::of(subject, run).mean(from - 1..to)));
        Some((kind.clone(), groups.each_ref().map(share)))
    };
    all.iter().filter_map(shares).collect()
}

/// Of the values that are not NaN; NaN if there are none.
fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let present = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = present.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
