//! Steps, warm-ups and drift are named as such, and are no modes.

use rand::Rng;
use stepwatch_explain::TrendKind::{self, Drift, Step, WarmUp};

use crate::draws::{Random, add_fact, explained, noisy, normal, rates, runs, seeded};

/// The level at a fraction of the way through the runs.
type Level = fn(f64, &mut Random) -> f64;

/// A name, the trends and the modes to find, the numbers of runs to try, and the level.
type Case = (&'static str, &'static [TrendKind], usize, &'static [usize], Level);

fn either(random: &mut Random) -> f64 {
    if random.random_bool(0.4) { 2.4 } else { 1.0 }
}

#[test]
fn trends_are_named_and_modes_are_counted_without_them() {
    let cases: [Case; 12] = [
        ("steady", &[], 1, &[30, 100, 1000], |_, _| 1.0),
        ("a large step", &[Step], 1, &[10, 30, 100], |at, _| if at < 0.6 { 1.0 } else { 2.4 }),
        ("a step down", &[Step], 1, &[30, 100], |at, _| if at < 0.5 { 1.1 } else { 1.0 }),
        ("there and back", &[Step, Step], 1, &[60], |at, _| if (0.3..0.6).contains(&at) { 1.5 } else { 1.0 }),
        ("a flat warm-up", &[WarmUp], 1, &[30, 100], |at, _| if at < 0.16 { 2.0 } else { 1.0 }),
        ("a fading warm-up", &[WarmUp], 1, &[30, 100, 300], |at, _| 1.0 + (-at * 15.0).exp()),
        ("a slow warm-up", &[WarmUp], 1, &[100], |at, _| 1.0 + 0.5 * (-at * 8.0).exp()),
        ("drift up", &[Drift], 1, &[30, 100], |at, _| 1.0 + 0.3 * at),
        ("drift down", &[Drift], 1, &[30, 100], |at, _| 2.0 - at),
        ("modes that step together", &[Step], 2, &[200], |at, it| {
            either(it) * if at < 0.5 { 1.0 } else { 1.2 }
        }),
        ("modes after a warm-up", &[WarmUp], 2, &[60], |at, it| if at < 0.1 { 8.0 } else { either(it) }),
        ("modes in streaks", &[], 2, &[120], |at, _| if (at * 4.0).fract() < 0.5 { 1.0 } else { 2.4 }),
    ];
    let mut misses = 0;
    for (name, kinds, modes, counts, level) in cases {
        for &count in counts {
            let [named, counted] = rates(100, |random| {
                let levels: Vec<f64> = (0..count).map(|at| level(at as f64 / count as f64, random)).collect();
                let it =
                    explained(&runs(&levels.iter().map(|it| noisy(random, *it, 0.02)).collect::<Vec<_>>()));
                [it.trends.iter().map(|it| it.kind).eq(kinds.iter().copied()), it.modes.len() == modes]
            });
            println!("{name}, {count} runs: named {named:.2}, modes right {counted:.2}");
            misses += usize::from(named < 0.9 || counted < 0.95);
        }
    }
    assert_eq!(misses, 0);
}

/// 2% of noise, of which each run keeps `memory` for the next.
fn wandering(random: &mut Random, count: usize, memory: f64, level: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut noise = normal(random);
    let value = |at: usize| {
        noise = memory * noise + (1.0 - memory * memory).sqrt() * normal(random);
        level(at as f64 / count as f64) * (1.0 + 0.02 * noise)
    };
    (0..count).map(value).collect()
}

#[test]
fn noise_that_wanders_is_no_trend_and_hides_no_large_one() {
    let mut misses = 0;
    for (memory, count) in [0.3, 0.5, 0.7, 0.9].into_iter().flat_map(|it| [(it, 30), (it, 100), (it, 300)]) {
        let [trend, modes, said, step, drift] = rates(200, |random| {
            let mut explain =
                |level: fn(f64) -> f64| explained(&runs(&wandering(random, count, memory, level)));
            let steady = explain(|_| 1.0);
            let [step, drift] =
                [explain(|at| if at < 0.5 { 1.0 } else { 1.2 }), explain(|at| 1.0 + 0.4 * at)];
            [
                !steady.trends.is_empty(),
                steady.modes.len() > 1,
                steady.wander.is_some(),
                step.trends.iter().any(|it| it.kind == Step),
                drift.trends.iter().any(|it| it.kind == Drift),
            ]
        });
        println!(
            "correlation {memory}, {count} runs: a trend {trend:.3}, modes {modes:.3}, said to wander {said:.2}; \
             finds a step {step:.2}, a drift {drift:.2}"
        );
        misses += usize::from(
            trend > 0.1 || step < 0.95 || drift < 0.9 || memory >= 0.5 && count >= 100 && said < 0.9,
        );
    }
    assert_eq!(misses, 0);
}

#[test]
fn a_step_has_its_place_its_levels_and_what_changed_with_it() {
    let random = &mut seeded();
    let mut runs =
        runs(&(0..30).map(|at| noisy(random, if at < 18 { 25.0 } else { 60.0 }, 0.01)).collect::<Vec<_>>());
    add_fact(&mut runs, "kernel", |at| if at < 18 { "6.1-a" } else { "6.8-a" });
    add_fact(&mut runs, "uptime", |at| at * 60);
    let it = explained(&runs);
    assert_eq!((it.trends[0].span.start, it.trends[0].levels.map(f64::round)), (18, [25.0, 60.0]));
    assert_eq!(it.modes[0].center.round(), 60.0);
    assert_eq!(it.separated_by.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["kernel"]);
}

#[test]
fn sorted_values_have_no_order() {
    let random = &mut seeded();
    let mut values: Vec<f64> =
        (0..30).map(|at| noisy(random, if at < 18 { 25.0 } else { 60.0 }, 0.02)).collect();
    values.sort_by(f64::total_cmp);
    let it = explained(&runs(&values));
    assert_eq!((it.modes.len(), it.trends.len(), it.is_ordered), (2, 0, false));
}
