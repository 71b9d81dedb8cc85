//! The scale on which two measurements are compared.

/// Logarithms where every value is positive, else fractions of a typical size.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    base: f64,
    typical: f64,
    is_logarithmic: bool,
    /// The least and the most change. Where no value lies across zero, no interval should.
    bounds: [f64; 2],
}

impl Axis {
    /// `base` is the base's median.
    pub fn new(base: f64, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = values.fold((base, base), |(least, most), it| (least.min(it), most.max(it)));
        let largest = least.abs().max(most.abs());
        let bounds = [if least >= 0.0 { -1.0 } else { f64::MIN }, if most <= 0.0 { 1.0 } else { f64::MAX }];
        let typical = [base.abs(), largest].into_iter().find(|&size| size > 0.0).unwrap_or(1.0);
        Self { base, typical, is_logarithmic: least > 0.0, bounds }
    }

    pub fn apply(self, value: f64) -> f64 {
        // Squares of the result must stay finite.
        let relative = (value / self.typical).clamp(-1e100, 1e100);
        if self.is_logarithmic { relative.max(1e-100).ln() } else { relative }
    }

    /// A small `error` of `value`, on this scale.
    pub fn error_at(self, value: f64, error: f64) -> f64 {
        (error / if self.is_logarithmic { value } else { self.typical }).clamp(1e-50, 1e50)
    }

    pub fn undo(self, scaled: f64) -> f64 {
        self.typical * if self.is_logarithmic { scaled.exp() } else { scaled }
    }

    /// A shift as a signed fraction of the base's size. From zero, any shift is infinite.
    pub fn change(self, shift: f64) -> f64 {
        match shift {
            0.0 => 0.0,
            _ if self.base == 0.0 => f64::INFINITY.copysign(shift),
            _ if self.is_logarithmic => shift.exp_m1().min(f64::MAX),
            _ => shift.clamp(self.bounds[0], self.bounds[1]),
        }
    }

    /// The shift from the base's median to `value`.
    pub fn shift_to(self, value: f64) -> f64 {
        self.apply(value) - self.apply(self.base)
    }

    /// The signed fraction of the base's size by which `value` exceeds it.
    pub fn change_to(self, value: f64) -> f64 {
        if value == self.base { 0.0 } else { (value - self.base) / self.base.abs() }
    }
}
