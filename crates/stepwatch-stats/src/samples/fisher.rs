//! Fisher's exact test of a two-by-two table.
//!
//! That of `statrs` takes an upper tail as one minus the rest, which loses small chances.

use statrs::function::factorial::ln_binomial;

/// Two-sided: the chance, given the margins, of a table no likelier than this one.
pub fn fisher_exact(table: [[usize; 2]; 2]) -> f64 {
    let [[a, b], [c, d]] = table.map(|row| row.map(|count| count as u64));
    let (first_row, second_row, first_column) = (a + b, c + d, a + c);
    let all_ways = ln_binomial(first_row + second_row, first_column);
    let chance = |corner: u64| {
        (ln_binomial(first_row, corner) + ln_binomial(second_row, first_column - corner) - all_ways).exp()
    };
    // Tables that are exactly as likely must not be lost to rounding.
    let observed = chance(a) * (1.0 + 1e-7);
    let corners = first_column.saturating_sub(second_row)..=first_column.min(first_row);
    corners.map(chance).filter(|&it| it <= observed).sum::<f64>().min(1.0)
}
