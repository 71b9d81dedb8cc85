//! The scale on which a difference is a relative change.

/// Logarithms where values are positive. Otherwise the inverse hyperbolic sine, which is linear
/// around zero and logarithmic beyond the typical size.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    typical: f64,
    positive: bool,
}

impl Scale {
    pub fn of(values: &[f64]) -> Self {
        let positive = values.iter().all(|&value| value > 0.0);
        // A sample is enough: for logarithms this only keeps the results near zero.
        let stride = if positive { values.len() / 8 + 1 } else { 1 };
        let mut sizes: Vec<f64> =
            values.iter().step_by(stride).map(|value| value.abs()).filter(|&size| size > 0.0).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        Self { typical: sizes.get(sizes.len() / 2).copied().unwrap_or(1.0), positive }
    }

    pub fn apply(self, value: f64) -> f32 {
        let relative = (value / self.typical).clamp(-1e30, 1e30);
        if self.positive { (relative as f32).max(1e-30).ln() } else { relative.asinh() as f32 }
    }

    pub fn apply_all(self, values: &[f64]) -> Vec<f32> {
        values.iter().map(|&value| self.apply(value)).collect()
    }

    pub fn undo(self, scaled: f32) -> f64 {
        let scaled = f64::from(scaled);
        self.typical * if self.positive { scaled.exp() } else { scaled.sinh() }
    }
}

/// The timer's resolution, where it shows: values often repeat, and the smallest move between
/// neighbours recurs. Steps in a constant series are no ticks: they are few, or it never flickers.
pub fn tick(values: &[f32]) -> Option<f32> {
    const LEAST_REPEATS: f32 = 0.15;
    const LEAST_MOVES: usize = 4;
    const LONGEST_FLICKER: usize = 3;
    let moves = || values.iter().zip(&values[1.min(values.len())..]).map(|(a, b)| (a - b).abs());
    if (moves().filter(|&size| size == 0.0).count() as f32) < LEAST_REPEATS * values.len() as f32 {
        return None;
    }
    let smallest = moves().filter(|&size| size > 0.0).reduce(f32::min)?;
    // On a logarithmic scale, ticks between small counts differ in size.
    let recurrences = moves().filter(|size| (smallest..1.75 * smallest).contains(size)).count();
    let flickers = values.chunk_by(|a, b| a == b).filter(|stay| stay.len() <= LONGEST_FLICKER).count() >= 2;
    (recurrences >= LEAST_MOVES && flickers).then_some(smallest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_can_be_undone_through_zero() {
        for values in [[20.0, 30.0, 4e6], [-5.0, 0.0, 12.0]] {
            let scale = Scale::of(&values);
            for value in values {
                assert!((scale.undo(scale.apply(value)) - value).abs() <= value.abs() * 1e-5);
            }
        }
    }

    #[test]
    fn a_tick_is_a_smallest_move_that_recurs() {
        assert_eq!(tick(&[7.0, 7.0, 8.0, 7.0, 7.0, 7.0, 6.0, 7.0, 7.0]), Some(1.0));
        assert_eq!(tick(&[7.0, 7.0, 7.0, 7.0, 9.0, 9.0, 9.0]), None);
        assert_eq!(tick(&[1.0, 2.0, 1.0, 2.0, 3.0, 2.0, 1.0]), None);
        assert_eq!(tick(&[]), None);
    }
}
