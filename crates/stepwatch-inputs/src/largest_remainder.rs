//! Hamilton's largest remainder method, in integers so that every platform agrees.

use std::cmp::Reverse;

/// Whole numbers that add up to `count`, each less than 1 from its share. Some weight must be above zero.
pub(crate) fn apportion(count: u64, weights: &[u64]) -> Vec<u64> {
    let total: u128 = weights.iter().copied().map(u128::from).sum();
    let scaled = |weight: u64| u128::from(weight) * u128::from(count);
    let mut quotas: Vec<u64> = weights.iter().map(|&weight| (scaled(weight) / total) as u64).collect();
    let mut left = count - quotas.iter().sum::<u64>();

    let mut claims: Vec<_> =
        weights.iter().enumerate().map(|(index, &weight)| (Reverse(scaled(weight) % total), index)).collect();
    claims.sort_unstable();
    for tied in claims.chunk_by(|a, b| a.0 == b.0) {
        // Winners are spaced evenly among the tied. Taking the first would tilt a range to its low end.
        let winners = left.min(tied.len() as u64);
        for winner in 0..winners {
            let place = ((2 * winner + 1) * tied.len() as u64 - 1) / (2 * winners);
            quotas[tied[place as usize].1] += 1;
        }
        left -= winners;
    }
    quotas
}
