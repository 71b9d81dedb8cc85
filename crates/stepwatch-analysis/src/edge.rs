//! Tells a flip between two known levels from a change.
//!
//! Looks at how long the series stays at each of the two levels elsewhere. The move is a flip when
//! it often visits both, and the stays on either side of the move are no longer than those.

use std::ops::Range;

/// How many points on each side are searched for other visits.
const REACH: usize = 160;
/// With fewer other visits, the series regressed and was fixed now and then.
const LEAST_VISITS: usize = 3;
/// A stay that ordinary visits outlast less often than this is not one of them.
const LEAST_CHANCE: f64 = 0.003;

/// A series with fewer points may have visited another mode too seldom to show the habit...
pub(crate) const YOUNG: usize = 64;
/// ...and with fewer than this, for a single point.
const VERY_YOUNG: usize = 40;
/// In a young series, a stay of this many points is taken to be for good.
pub(crate) const LASTING_STAY: usize = 30;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Edge {
    pub is_flip: bool,
    /// How many other times the series visited the new level nearby.
    pub visits: usize,
    /// The longest of those visits, in points.
    pub longest_visit: usize,
    /// The series is young and has been at either level at another time too, and this stay is still brief.
    pub may_be_flip: bool,
}

/// `around` runs from the shift before the one at `at` to the shift after it.
pub(crate) fn edge(values: &[f64], around: Range<usize>, at: usize, levels: [f64; 2]) -> Edge {
    let tolerance = (levels[1] - levels[0]).abs() / 3.0;
    let level_of = |point: usize| levels.iter().position(|level| (values[point] - level).abs() < tolerance);
    let stays = [around.start..at, at..around.end];
    let mut visits = [Vec::new(), Vec::new()];
    let near = at.saturating_sub(REACH)..values.len().min(at + REACH);
    let classified: Vec<(usize, usize)> = near.filter_map(|point| Some((point, level_of(point)?))).collect();
    // The move's own place is doubtful by a point or two.
    let is_stray = |&&(point, level): &&(usize, usize)| match level {
        0 => at < LASTING_STAY && point > at + 2 && point < around.end,
        _ => point + 2 < at,
    };
    let strays = || classified.iter().filter(is_stray).map(|&(point, _)| point);
    let has_strayed = match values.len() {
        ..VERY_YOUNG => strays().next().is_some(),
        VERY_YOUNG..YOUNG => strays().zip(strays().skip(1)).any(|(one, next)| one + 1 == next),
        _ => false,
    };
    let may_be_flip = has_strayed && stays[1].len() < LASTING_STAY;
    // A lone point at the other level is noise. It is no visit, and ends no stay.
    let runs = classified.chunk_by(|a, b| a.1 == b.1 && a.0 + 1 == b.0);
    let classified: Vec<(usize, usize)> = runs.filter(|run| run.len() > 1).flatten().copied().collect();
    for visit in classified.chunk_by(|a, b| a.1 == b.1) {
        let (first, level) = visit[0];
        let touches_move = first <= at + 2 && visit[visit.len() - 1].0 + 3 >= at;
        if !touches_move {
            visits[level].push(visit.len());
        }
    }
    let is_ordinary = |level: usize| {
        let (count, points) = (visits[level].len(), visits[level].iter().sum::<usize>());
        let staying = ((points - count) as f64 + 0.5) / (points as f64 + 1.0);
        staying.powf(stays[level].len() as f64 - 1.0) > LEAST_CHANCE
    };
    // One of the two stretches may hold flips of its own, which the fit took for noise.
    let is_mixed = |level: usize| {
        let strays =
            classified.iter().filter(|(point, at)| stays[level].contains(point) && *at != level).count();
        6 * strays >= stays[level].len().min(REACH)
    };
    let is_frequent =
        visits.iter().any(|visits| visits.len() >= LEAST_VISITS) && visits.iter().all(|it| it.len() >= 2);
    let is_flip = is_frequent
        && (0..2).any(|level| is_ordinary(level) && (is_ordinary(1 - level) || is_mixed(1 - level)));
    Edge {
        is_flip,
        may_be_flip,
        visits: visits[1].len(),
        longest_visit: visits[1].iter().copied().max().unwrap_or(0),
    }
}
