//! How far a further value may stray, where the weight of the tails is itself unknown.
//!
//! Student's t is fitted with several degrees of freedom, and the fits are averaged by their
//! likelihood. A few dozen values cannot rule out heavy tails, so those decide the far distances.

use statrs::function::gamma::ln_gamma;
use wide::f64x2;

use super::Estimate;

const FREEDOMS: [f64; 6] = [1.5, 3.0, 5.0, 10.0, 30.0, 1000.0];
const TURNS: usize = 5;

#[derive(Debug, Clone)]
pub(super) struct Tails([Fit; FREEDOMS.len()]);

#[derive(Debug, Clone, Copy)]
struct Fit {
    weight: f64,
    scale: f64,
    freedom: f64,
}

impl Tails {
    /// `residuals` lie about `spread` from zero, and tell as much as `worth` independent ones would.
    pub fn fit(residuals: &[f64], spread: f64, least_spread: f64, worth: f64) -> Self {
        let count = residuals.len() as f64;
        let variances = variances(residuals, spread, least_spread);
        let fits: [_; FREEDOMS.len()] = std::array::from_fn(|fit| {
            let (freedom, variance) = (FREEDOMS[fit], variances[fit]);
            let misfit = misfit(residuals, (freedom * variance).recip());
            let height =
                ln_gamma((freedom + 1.0) / 2.0) - ln_gamma(freedom / 2.0) - (freedom * variance).ln() / 2.0;
            let log_likelihood = worth * (height - (freedom + 1.0) / 2.0 * misfit / count);
            // The level and the scale are estimates, which widens the tails and adds to their weight.
            let scale = (variance * (worth + 1.0) / (worth - 1.0)).sqrt();
            (log_likelihood, scale, (freedom.recip() + (worth - 1.0).recip()).recip())
        });
        let best = fits.iter().map(|fit| fit.0).fold(f64::MIN, f64::max);
        let total: f64 = fits.iter().map(|fit| (fit.0 - best).exp()).sum();
        Self(fits.map(|(log, scale, freedom)| Fit { weight: (log - best).exp() / total, scale, freedom }))
    }

    /// The chance of a value more than `distance` out, on one given side.
    pub fn chance_beyond(&self, distance: f64) -> f64 {
        self.0.iter().map(|fit| fit.part_beyond(distance)).sum()
    }

    /// Whether [`Self::chance_beyond`] exceeds `chance`. The heaviest tails usually settle that alone.
    pub fn may_pass(&self, distance: f64, chance: f64) -> bool {
        let mut sum = 0.0;
        self.0.iter().any(|fit| {
            sum += fit.part_beyond(distance);
            sum > chance
        })
    }
}

impl Fit {
    fn part_beyond(&self, distance: f64) -> f64 {
        self.weight * Estimate { value: distance, error: self.scale, freedom: self.freedom }.p_value() / 2.0
    }
}

/// The sum of ln(1 + `narrowness` r²). Logarithms take most of a fit's time, so several terms share one.
fn misfit(residuals: &[f64], narrowness: f64) -> f64 {
    let of_some = |some: &[f64]| {
        let terms = some.iter().map(|it| 1.0 + narrowness * it * it);
        let product: f64 = terms.clone().product();
        if product.is_finite() { product.ln() } else { terms.map(f64::ln).sum() }
    };
    residuals.chunks(16).map(of_some).sum()
}

/// For each of the freedoms, by the iteration of Kent, Tyler and Vardi (1994). Two share each division.
fn variances(residuals: &[f64], spread: f64, least_spread: f64) -> [f64; FREEDOMS.len()] {
    const PAIRS: usize = FREEDOMS.len() / 2;
    let mut variances = [spread.powi(2); FREEDOMS.len()];
    for _ in 0..TURNS {
        let widths: [_; PAIRS] = std::array::from_fn(|pair| {
            f64x2::new([2 * pair, 2 * pair + 1].map(|fit| FREEDOMS[fit] * variances[fit]))
        });
        let (mut squares, mut weights) = ([f64x2::ZERO; PAIRS], [f64x2::ZERO; PAIRS]);
        for &residual in residuals {
            let residual = f64x2::from(residual);
            for pair in 0..PAIRS {
                let weight = f64x2::ONE / (widths[pair] + residual * residual);
                squares[pair] += weight * residual * residual;
                weights[pair] += weight;
            }
        }
        variances = std::array::from_fn(|fit| {
            (squares[fit / 2] / weights[fit / 2]).to_array()[fit % 2].max(least_spread.powi(2))
        });
    }
    variances
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_logarithms_give_the_plain_sum_even_where_a_product_overflows() {
        for size in [0.01, 1e100] {
            let residuals: Vec<f64> = (0..50).map(|at| size * f64::from(at - 20)).collect();
            let plain: f64 = residuals.iter().map(|it| (7.0 * it * it).ln_1p()).sum();
            assert!((misfit(&residuals, 7.0) / plain - 1.0).abs() < 1e-12);
        }
    }
}
