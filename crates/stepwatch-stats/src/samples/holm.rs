//! Holm's (1979) adjustment for many tests, which holds however they depend on one another.

/// In the order given. Rejecting those up to a level errs anywhere with at most that chance.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![1.0; p_values.len()];
    let mut highest = 0.0_f64;
    for (rank, &test) in order.iter().enumerate() {
        highest = highest.max(p_values[test] * (order.len() - rank) as f64);
        adjusted[test] = highest.min(1.0);
    }
    adjusted
}
