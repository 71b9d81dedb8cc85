//! Variants that fail, on made-up runs.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use stepwatch_lab::engine::{Measured, Runs, Slot, Stop};
use stepwatch_lab::warnings::Warning;
use stepwatch_model::{Outcome, Unmeasured};

use crate::engine::{SILENT, counts, measure, plan};

const AUTO: Runs = Runs::UntilDecided { most: 100 };

fn failing(runs: Runs, mut fails: impl FnMut(Slot) -> bool) -> Measured {
    measure(&plan(1, runs), vec![], |slot| Some(if fails(slot) { f64::NAN } else { 100.0 }))
}

fn is_broken(measured: &Measured) -> bool {
    !measured.contests[0].broken.is_empty()
}

#[test]
fn a_variant_that_fails_clearly_more_often_is_broken() {
    let mostly = |slot: Slot| slot.cell == 1 && slot.round > 0;
    let measured = failing(AUTO, mostly);
    assert_eq!((counts(&measured, 2), measured.stop), (vec![8, 8], Stop::Decided));
    let reason = &measured.contests[0].table.as_ref().unwrap().newly_failed[0].reason;
    assert_eq!(reason.as_deref(), Some("failed in 7 of 8 runs, and the base in 0 of 8: broke"));
    assert!(is_broken(&failing(Runs::Fixed(4), mostly)));
    // The times are settled after eight rounds, and the runs go on for the failures' sake.
    assert!(is_broken(&failing(AUTO, |slot| slot.cell == 1 && slot.round % 4 == 3)));
    assert!(is_broken(&failing(AUTO, |slot| slot.round % 10 > [8, 2][slot.cell])));

    let once = failing(AUTO, |slot| slot.cell == 1 && slot.round == 2);
    assert!(!is_broken(&once) && once.runs.len() <= 32);
    assert!(!is_broken(&failing(AUTO, |slot| slot.cell == 0 && slot.round > 0)));
}

#[test]
fn variants_that_fail_alike_are_rarely_called_broken() {
    let mut random = Pcg64::seed_from_u64(0);
    let alarms = (0..300).filter(|_| is_broken(&failing(AUTO, |_| random.random_bool(0.1)))).count();
    assert!(alarms <= 3, "{alarms}");
}

#[test]
fn one_benchmark_of_a_harness_can_be_broken_though_the_base_failed_too() {
    let mut runs = failing(Runs::Fixed(16), |_| false).runs;
    for run in runs.iter_mut().filter(|run| (run.slot.cell == 0) == (run.slot.round == 0)) {
        let config = <_>::default();
        run.unmeasured.push(Unmeasured {
            benchmark: "a".into(),
            config,
            outcome: Outcome::Failed,
            reason: None,
        });
    }
    assert!(is_broken(&measure(&plan(1, Runs::Fixed(16)), runs, |_| None)));
}

#[test]
fn a_run_without_results_fails_where_a_rival_has_some_in_any_order() {
    for seed in 0..6 {
        let mut plan = plan(2, Runs::Fixed(5));
        (plan.schedule.seed, plan.schedule.warmup) = (seed, 0);
        // No run of the second benchmark reports any.
        let measured = measure(&plan, vec![], |slot| Some(if slot.cell == 0 { 100.0 } else { SILENT }));
        assert_eq!((counts(&measured, 4), &measured.given_up[..]), (vec![5, 3, 5, 5], &[1][..]));
        let failures: Vec<_> = measured.failures().map(|(slot, it)| (slot.cell, &*it.last_words)).collect();
        assert!(failures == [(1, "cannot open input"); 3] && is_broken(&measured), "{failures:?}");
    }
    let late = |slot: Slot| Some(if slot.round == 4 { 100.0 } else { SILENT });
    assert_eq!(measure(&plan(1, Runs::Fixed(5)), vec![], late).failures().count(), 8);
}

#[test]
fn resuming_tries_again_what_only_failed() {
    let plan = plan(1, Runs::Fixed(6));
    let mut journal = failing(Runs::Fixed(6), |slot| slot.cell == 1).runs;
    let cut = measure(&plan, journal.clone(), |slot| (slot.round == 0).then_some(100.0));
    assert_eq!((counts(&cut, 2), cut.resumed, cut.runs[6].slot.number), (vec![6, 1], 6, Some(10)));
    assert_eq!(Warning::of_failures(&plan, &cut), [Warning::CaughtUp { cell: "new: b0".into() }]);

    journal.push(cut.runs[6].clone());
    let whole = measure(&plan, journal, |_| Some(100.0));
    assert_eq!((counts(&whole, 2), whole.failures().count()), (vec![6, 6], 0));
}
