//! Whether a panel's series move together, and along which directions.

use nalgebra::DMatrix;

use super::{LEAST_RUNS, Loading, SERIES_PER_FACTOR, large_size, moves};
use crate::robust::dot;

/// A pool of five machines has four factors.
const MOST_FACTORS: usize = 4;

/// First loadings, from the principal components of the moves that stand above chance.
pub(super) fn principal_loadings(panel: &[Vec<f32>]) -> Option<Vec<Loading>> {
    let runs = panel.first()?.len();
    if runs < LEAST_RUNS {
        return None;
    }
    let standardise = |series: &Vec<f32>| {
        let moves = moves(series);
        let reach = large_size(moves.iter().map(|it| it.size));
        let mut row = vec![0.0; runs];
        moves.iter().for_each(|it| row[it.to] = it.size.clamp(-reach, reach));
        let length = dot(&row, &row).sqrt().max(f32::MIN_POSITIVE);
        row.iter_mut().for_each(|size| *size /= length);
        (row, length / (moves.len().max(1) as f32).sqrt())
    };
    let (rows, sizes): (Vec<Vec<f32>>, Vec<f32>) = panel.iter().map(standardise).unzip();
    let eigen = DMatrix::from_fn(rows.len(), rows.len(), |a, b| dot(&rows[a], &rows[b])).symmetric_eigen();
    let mut components: Vec<usize> = (0..rows.len()).collect();
    components.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));

    // The largest eigenvalue that unrelated series reach (Marchenko and Pastur, 1967), where
    // neighbouring moves share a point and so count as two thirds of one.
    let chance = (1.0 + (1.5 * rows.len() as f32 / runs as f32).sqrt()).powi(2);
    let mut unexplained = rows.len() as f32;
    components.truncate(MOST_FACTORS.min(rows.len() / SERIES_PER_FACTOR));
    let stands_out = |(rank, &component): (usize, &usize)| {
        let typical = unexplained / (rows.len() - rank) as f32;
        unexplained -= eigen.eigenvalues[component];
        // About how many series the component draws on.
        let breadth =
            eigen.eigenvectors.column(component).iter().map(|weight| weight.powi(4)).sum::<f32>().recip();
        eigen.eigenvalues[component] > 1.3 * chance * typical && breadth > 0.85 * SERIES_PER_FACTOR as f32
    };
    let count = components.iter().enumerate().map(stands_out).take_while(|&stands| stands).count();
    let loading = |(series, size): (usize, &f32)| {
        let weight = |&it: &usize| size * eigen.eigenvectors[(series, it)] * eigen.eigenvalues[it].sqrt();
        Loading { weights: components[..count].iter().map(weight).collect(), noise: *size }
    };
    (count > 0).then(|| sizes.iter().enumerate().map(loading).collect())
}
