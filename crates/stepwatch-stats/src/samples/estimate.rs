//! A difference with its standard error, under Student's t.

use statrs::function::beta::checked_beta_reg;

use crate::t_critical;

/// From here on Student's t is as good as Gaussian.
const MOST_FREEDOM: f64 = 255.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
    /// The degrees of freedom of `error`; at least 1.
    pub freedom: f64,
}

impl Estimate {
    /// The 95% confidence interval.
    pub fn interval(&self) -> [f64; 2] {
        let reach = self.error * t_critical(self.freedom.clamp(1.0, MOST_FREEDOM) as usize);
        [self.value - reach, self.value + reach]
    }

    /// Two-sided, against a true value of zero.
    pub fn p_value(&self) -> f64 {
        self.discounted_p_value(0.0)
    }

    /// The p-value once `discount` is taken off the logarithm of the likelihood ratio, which for a
    /// t-test is `(freedom + 1) / 2 * ln(1 + t² / freedom)`.
    pub(super) fn discounted_p_value(&self, discount: f64) -> f64 {
        if self.value == 0.0 {
            return 1.0;
        }
        let unexplained = 1.0 / (1.0 + (self.value / self.error).powi(2) / self.freedom);
        let unexplained = (unexplained.ln() + 2.0 * discount / (self.freedom + 1.0)).exp().min(1.0);
        checked_beta_reg(self.freedom / 2.0, 0.5, unexplained).unwrap_or(1.0)
    }

    /// The chance of a value of `size` or more, either way, had the same observations been dealt to the
    /// sides at random. Their sum of squares is then fixed, and the share that the value takes is beta.
    pub fn chance_of_reaching(&self, size: f64) -> f64 {
        let share = size.powi(2) / (self.freedom * self.error.powi(2) + self.value.powi(2));
        checked_beta_reg(self.freedom / 2.0, 0.5, 1.0 - share.min(1.0)).unwrap_or(1.0)
    }

    /// The difference from an independent estimate, with Satterthwaite's degrees of freedom.
    pub fn minus(self, other: Self) -> Self {
        let freedom = satterthwaite([self.error.powi(2), other.error.powi(2)], [self.freedom, other.freedom]);
        Self {
            value: self.value - other.value,
            error: self.error.hypot(other.error),
            freedom: freedom.max(1.0),
        }
    }

    /// With a further error of known size, and Satterthwaite's (1946) degrees of freedom.
    pub fn with_added_error(self, added: f64) -> Self {
        if added == 0.0 {
            return self;
        }
        let error = self.error.hypot(added);
        let freedom = (self.freedom * (error / self.error).powi(4)).min(self.freedom.max(MOST_FREEDOM));
        Self { error, freedom, ..self }
    }

    /// With its variance drawn toward a prior one that is worth `prior_freedom` degrees of freedom
    /// (Smyth 2004). Unlike there it is only ever drawn up, as the prior may be far too hopeful.
    pub fn moderated(self, prior_error: f64, prior_freedom: f64) -> Self {
        let freedom = self.freedom + prior_freedom;
        let variance = (self.freedom * self.error.powi(2) + prior_freedom * prior_error.powi(2)) / freedom;
        Self { error: variance.sqrt().max(self.error), freedom, ..self }
    }
}

/// The degrees of freedom of a sum of two variances.
pub(super) fn satterthwaite(parts: [f64; 2], freedoms: [f64; 2]) -> f64 {
    let shares = parts.map(|part| part / (parts[0] + parts[1]));
    (shares[0].powi(2) / freedoms[0] + shares[1].powi(2) / freedoms[1]).recip()
}
