//! Rounding shares to whole numbers.

use proptest::prelude::*;
use stepwatch_inputs::{Error, Items, Random, Weights};

use crate::{even, seeded, sorted};

fn numbers<T>(weights: Result<Weights<T>, Error>, count: u64) -> Vec<u64> {
    weights.unwrap().quotas(count).into_iter().map(|(_, quota)| quota).collect()
}

#[test]
fn ties_are_spread_over_a_range() {
    assert_eq!(numbers(Weights::even(1..=9), 3), [0, 1, 0, 0, 1, 0, 0, 1, 0]);
    assert_eq!(numbers(Weights::even(1..=2), 1), [1, 0]);
}

#[test]
fn floats_of_any_size_keep_their_ratios() {
    let of = |weights: [f64; 3]| Weights::new(weights.into_iter().enumerate());
    assert_eq!(numbers(of([0.1, 0.2, 0.7]), 1000), [100, 200, 700]);
    assert_eq!(numbers(of([f64::MAX, f64::MAX, 1.0]), 10), [5, 5, 0]);
    assert_eq!(numbers(of([5e-324, 1.5e-323, -0.0]), 8), [2, 6]);
    assert_eq!(numbers(Weights::percentages([100.0 / 3.0; 3].into_iter().enumerate()), 9), [3, 3, 3]);
}

#[test]
fn a_mix_holds_its_percentages_and_covers_each_set() {
    let mix = Items::mix(10, [(&even(['a', 'b', 'c']), 60.0), (&even(['x', 'y']), 40.0)]).unwrap();
    assert_eq!(String::from_iter(sorted(mix.generate(&mut Random::from_seed(1)))), "aabbccxxyy");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn quotas_add_up_and_stay_within_one_of_their_shares(
        counts in prop::collection::vec(prop_oneof![1..5_u64, 1..=u64::MAX], 1..30),
        count in prop_oneof![0..100_u64, any::<u64>()],
    ) {
        let quotas = numbers(Weights::histogram(counts.iter().copied().enumerate()), count);
        prop_assert_eq!(quotas.iter().sum::<u64>(), count);
        let total: u128 = counts.iter().copied().map(u128::from).sum();
        for (&weight, quota) in counts.iter().zip(quotas) {
            let scaled = u128::from(weight) * u128::from(count);
            prop_assert!((scaled / total..=scaled.div_ceil(total)).contains(&quota.into()));
        }
    }

    #[test]
    fn whole_floats_act_as_counts(counts in prop::collection::vec(1..9_u32, 1..9), count in 0..50_u64) {
        let floats = Weights::new(counts.iter().map(|&it| ((), f64::from(it))));
        let whole = Weights::histogram(counts.iter().map(|&it| ((), u64::from(it))));
        prop_assert_eq!(numbers(floats, count), numbers(whole, count));
    }
}
