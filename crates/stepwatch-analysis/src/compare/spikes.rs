//! The chance that one new point is a spike, as the past of the whole table shows it.
//!
//! A series that has never spiked says little: a rare spike has to come first some time. But how often
//! a point anywhere in the table was such a first is the chance that the next commit brings one
//! (Good 1953).

use rayon::prelude::*;
use stepwatch_model::comparison::{FALSE_ALARM_RATE, PValue};
use stepwatch_stats::samples::{Difference, Usual};

use super::observed::Observed;
use super::precedent::least_shift;

/// An earlier surprise stands for later ones of up to this many times its size.
const COMPARABLE: f64 = 2.0;
/// A point was a spike, however it ranks, if noise alone brings fewer than this many like it to the table.
const UNEXPLAINED: f64 = 0.5;

struct Surprise {
    residual: f64,
    p_value: f64,
    /// For each commit.
    rate: f64,
}

/// Raises the adjusted p-value of each shift that is one point against a past to the chance that some row
/// has a spike like it.
pub(super) fn guard<'a>(rows: &[Observed], shifts: impl Iterator<Item = &'a mut Option<PValue>>) {
    // Most p-values can rise no further, and only the surprises that could raise another are worked out.
    let exposed = rows.iter().zip(shifts).filter_map(|(row, p_value)| {
        let p_value = p_value.as_mut().filter(|it| it.adjusted < 1.0 && row.counts[1] == 1)?;
        Some((usual_of(row)?, row.tested()?, p_value))
    });
    let exposed: Vec<(&Usual, &Difference, &mut PValue)> = exposed.collect();
    let Some(most_p_value) = exposed.iter().map(|(_, it, _)| it.p_value).reduce(f64::max) else { return };

    // A past too short to prove anything from one point raises no alarm either.
    let witnesses = rows.iter().filter_map(|row| Some((row, usual_of(row)?)));
    let witnesses: Vec<_> = witnesses.filter(|(_, it)| it.chance_of_unseen(1) <= FALSE_ALARM_RATE).collect();
    // The p-value up to which a point was a spike.
    let unexplained = UNEXPLAINED / witnesses.iter().map(|(_, it)| it.count()).sum::<usize>().max(1) as f64;
    let surprises_of = |&(row, usual): &(&Observed, &Usual)| {
        let rate = (usual.count() as f64).recip();
        let found = usual.surprises(least_shift(row), most_p_value.max(unexplained));
        found.into_iter().map(move |(residual, p_value)| Surprise { residual, p_value, rate })
    };
    let surprises: Vec<Surprise> = witnesses.par_iter().flat_map_iter(surprises_of).collect();

    exposed.into_par_iter().for_each(|(usual, difference, p_value)| {
        let (most, size) = (difference.p_value.max(unexplained), difference.shift.value.abs());
        let like = surprises.iter().filter(|it| it.p_value <= most && COMPARABLE * it.residual.abs() >= size);
        let chance = usual.chance_of_unseen(1) + like.map(|it| it.rate).sum::<f64>();
        p_value.adjusted = p_value.adjusted.max(chance).min(1.0);
    });
}

fn usual_of<'a>(row: &'a Observed) -> Option<&'a Usual> {
    row.precedent.as_ref()?.usual.as_ref()
}
