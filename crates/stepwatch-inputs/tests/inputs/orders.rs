//! What is left to chance.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_inputs::{Items, Random, Tokens};

use crate::{even, identifiers};

#[test]
fn every_order_is_about_equally_likely() {
    let items = Items::new(4, &even(["a", "b", "c", "d"])).unwrap();
    let tokens = Tokens::builder(4).keywords(&even(["a", "b", "c", "d"]), 100.0).build().unwrap();
    let (mut random, mut seen) = (Random::from_seed(1), BTreeMap::new());
    for _ in 0..4800 {
        *seen.entry(items.generate(&mut random).concat()).or_insert(0) += 1;
        *seen.entry(tokens.generate(&mut random).to_string()).or_insert(0) += 1;
    }
    assert_eq!(seen.len(), 2 * 24);
    assert!(seen.values().all(|count| (140..=260).contains(count)), "{seen:?}");
}

#[test]
fn kinds_mingle_throughout_a_long_stream() {
    let plan =
        Tokens::builder(40_000).keywords(&even(["k"]), 50.0).symbols(&even(["+"]), 50.0).build().unwrap();
    let text = plan.generate(&mut Random::from_seed(1));
    let tokens: Vec<_> = text.split_whitespace().collect();
    for stretch in tokens.chunks(2000) {
        let keywords = stretch.iter().filter(|&&token| token == "k").count();
        let changes = stretch.windows(2).filter(|pair| pair[0] != pair[1]).count();
        assert!((900..1100).contains(&keywords) && (900..1100).contains(&changes));
    }
}

#[test]
fn each_run_has_its_own_order_and_place_although_the_last_was_freed() {
    let plan = Tokens::builder(50).identifiers(&identifiers(1..=9), 100.0).build().unwrap();
    let (mut random, mut orders, mut alignments) = (Random::from_seed(1), BTreeSet::new(), BTreeSet::new());
    for _ in 0..500 {
        let text = plan.generate(&mut random);
        alignments.insert(text.as_ptr().addr() % 8);
        orders.insert(text.to_string());
    }
    assert_eq!((orders.len(), alignments.len()), (500, 8));
}

#[test]
fn fresh_seeds_differ_and_survive_json() {
    let seeds: BTreeSet<_> = (0..100).map(|_| Random::fresh().seed()).collect();
    assert_eq!(seeds.len(), 100);
    assert!(seeds.iter().all(|&seed| seed < 1 << 53));
}
