//! The chance that one new point is a spike, as the past of the whole table shows it.
//!
//! A series that has never spiked says little: a rare spike has to come first some time. But how often
//! a point anywhere in the table was such a first is the chance that the next commit brings one
//! (Good 1953).

use stepwatch_model::comparison::FALSE_ALARM_RATE;

use super::observed::Observed;

/// An earlier surprise stands for later ones of up to this many times its size.
const COMPARABLE: f64 = 2.0;
/// A point was a spike, however it ranks, if noise alone brings fewer than this many like it to the table.
const UNEXPLAINED: f64 = 0.5;

pub(super) struct Surprises {
    all: Vec<Surprise>,
    /// The p-value up to which a point was a spike.
    unexplained: f64,
}

struct Surprise {
    residual: f64,
    p_value: f64,
    /// For each commit.
    rate: f64,
}

impl Surprises {
    pub fn of(rows: &[Observed]) -> Self {
        let (mut all, mut points) = (Vec::new(), 0);
        for precedent in rows.iter().filter_map(|row| row.precedent.as_ref()) {
            // A past too short to prove anything from one point raises no alarm either.
            if precedent.usual.as_ref().is_some_and(|usual| usual.chance_of_unseen(1) <= FALSE_ALARM_RATE) {
                points += precedent.points;
                let rate = (precedent.points as f64).recip();
                all.extend(precedent.surprises.iter().map(|&(residual, p_value)| Surprise {
                    residual,
                    p_value,
                    rate,
                }));
            }
        }
        Self { all, unexplained: UNEXPLAINED / points.max(1) as f64 }
    }

    /// That some row has a spike like this row's shift. Zero unless it is one point against a past.
    pub fn chance_of_spike(&self, row: &Observed) -> f64 {
        let usual = row.precedent.as_ref().and_then(|precedent| precedent.usual.as_ref());
        let Some((usual, difference)) = usual.zip(row.tested()).filter(|_| row.counts[1] == 1) else {
            return 0.0;
        };
        let is_like = |it: &&Surprise| {
            it.p_value <= difference.p_value.max(self.unexplained)
                && COMPARABLE * it.residual.abs() >= difference.shift.value.abs()
        };
        usual.chance_of_unseen(1) + self.all.iter().filter(is_like).map(|it| it.rate).sum::<f64>()
    }
}
