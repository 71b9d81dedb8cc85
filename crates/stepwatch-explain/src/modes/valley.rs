//! How surely a stretch of values is emptier than the stretches on both sides of it.
//!
//! No density with one peak has such a valley, whatever its skew or its tails. This is the local
//! likelihood ratio of multiscale mode hunting (Dümbgen and Walther 2008), on the spacings between values.

/// How many evenly spaced places may end a valley.
const PLACES: usize = 36;
/// So many of the widest gaps may too.
const WIDEST_GAPS: usize = 6;
/// Each flank that is tried holds this share of the values of the one before.
const SHRINKING: f64 = 0.7;

/// A gap between neighbouring values.
pub(super) struct Gap {
    /// How many values lie below it.
    pub at: usize,
    /// In nats, for the surest valley that holds it, against the weaker of its flanks.
    pub evidence: f64,
}

/// The gaps worth a cut that leave `least` values on each side. `sorted` holds at least twice as many.
pub(super) fn gaps(sorted: &[f64], least: usize) -> Vec<Gap> {
    let width = |below: &usize| sorted[below + 1] - sorted[*below];
    let (first, last) = (least - 1, sorted.len() - least);
    let mut widest: Vec<usize> = (first..last).collect();
    widest.sort_by(|a, b| width(b).total_cmp(&width(a)));
    let mut places: Vec<usize> = (0..=PLACES).map(|step| first + (last - first) * step / PLACES).collect();
    places.extend(widest.iter().take(WIDEST_GAPS).flat_map(|&below| [below, below + 1]));
    places.sort_unstable();
    places.dedup();

    let least_flank = (least - 1).max(sorted.len() / 16);
    let flanks = |room: usize, length: &dyn Fn(usize) -> f64| -> Vec<Stretch> {
        let shrink = |&spacings: &usize| Some((spacings as f64 * SHRINKING) as usize);
        // The outermost value may be a spike.
        let shorter = std::iter::successors(Some(room - 1), shrink);
        let counts = shorter.take_while(|&spacings| spacings >= least_flank.min(room * 2 / 3).max(least - 1));
        counts.chain([room]).map(|spacings| Stretch::new(spacings, length(spacings))).collect()
    };
    let below: Vec<_> = places.iter().map(|&at| flanks(at, &|by| sorted[at] - sorted[at - by])).collect();
    let above = places.iter().map(|&at| flanks(sorted.len() - 1 - at, &|by| sorted[at + by] - sorted[at]));
    let above: Vec<_> = above.collect();

    let gap = |ends: &[usize]| {
        let below = (ends[0]..ends[1]).max_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or(ends[0]);
        Gap { at: below + 1, evidence: 0.0 }
    };
    let mut gaps: Vec<Gap> = places.windows(2).map(gap).collect();
    for start in 0..gaps.len() {
        let mut surest = 0.0_f64;
        for end in (start + 1..places.len()).rev() {
            let valley =
                Stretch::new(places[end] - places[start], sorted[places[end]] - sorted[places[start]]);
            let against =
                |flanks: &[Stretch]| flanks.iter().map(|it| valley.is_emptier(it)).fold(0.0, f64::max);
            let from_below = against(&below[start]);
            if from_below > surest {
                surest = surest.max(from_below.min(against(&above[end])));
            }
            gaps[end - 1].evidence = gaps[end - 1].evidence.max(surest);
        }
    }
    gaps
}

struct Stretch {
    spacings: f64,
    length: f64,
    /// The log-likelihood of its spacings at an even density, but for a term that cancels.
    fit: f64,
}

impl Stretch {
    fn new(spacings: usize, length: f64) -> Self {
        let (spacings, length) = (spacings as f64, length.max(1e-200));
        Self { spacings, length, fit: spacings * (spacings / length).ln() }
    }

    fn is_emptier(&self, flank: &Self) -> f64 {
        if self.spacings * flank.length >= flank.spacings * self.length {
            return 0.0;
        }
        let spacings = self.spacings + flank.spacings;
        self.fit + flank.fit - spacings * (spacings / (self.length + flank.length)).ln()
    }
}
