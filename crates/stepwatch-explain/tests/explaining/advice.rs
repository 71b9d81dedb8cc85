//! Advice is followed, and `compare` is asked whether it was right.

use rand::Rng;
use rand_distr::StudentT;
use stepwatch_analysis::{AnalysisSettings, CompareOptions, compare};
use stepwatch_explain::{Questions, explain};
use stepwatch_model::comparison::Verdict;
use stepwatch_model::{Measurement, Process, Results};

use crate::draws::{Random, dealt, noisy, rates, runs, seeded};

type Draw = fn(&mut Random) -> f64;

fn is_proven(random: &mut Random, draw: Draw, count: usize, change: f64) -> bool {
    let [base, diff] = [1.0, 1.0 + change].map(|factor| {
        let processes =
            (0..count).map(|_| Process { values: vec![factor * draw(random)].into(), ..Process::default() });
        let measurement = Measurement { processes: processes.collect(), ..Measurement::default() };
        Results { measurements: vec![measurement], ..Results::default() }
    });
    let options = CompareOptions { threshold: Some(change / 2.0), ..CompareOptions::default() };
    compare(&base, &diff, &AnalysisSettings::default(), &options).unwrap().count(Verdict::Regression) == 1
}

#[test]
fn compare_proves_what_is_promised_and_not_with_far_less() {
    let kinds: [(&str, Draw); 5] = [
        ("quiet", |it| noisy(it, 100.0, 0.01)),
        ("noisy", |it| noisy(it, 100.0, 0.05)),
        ("heavy-tailed", |it| 100.0 + 3.0 * it.sample(StudentT::new(3.0).unwrap())),
        ("spiky", |it| {
            noisy(it, 100.0, 0.04) * if it.random_bool(0.03) { it.random_range(1.5..3.0) } else { 1.0 }
        }),
        ("two modes", |it| noisy(it, 1.0, 0.04) * if it.random_bool(0.4) { 60.0 } else { 25.0 }),
    ];
    let mut misses = 0;
    for (name, draw) in kinds {
        let [smallest, half_of_it, needed] = rates(150, |random| {
            let values: Vec<f64> = (0..30).map(|_| draw(random)).collect();
            let advice = explain(&runs(&values), 0, &Questions::default()).advice.unwrap();
            let (smallest, needed) = (advice.smallest_change, advice.runs_needed.unwrap_or(0).min(200));
            [(30, smallest), (30, smallest / 2.0), (needed, 0.05)]
                .map(|(count, change)| is_proven(random, draw, count, change))
        });
        println!(
            "{name}: the smallest change {smallest:.2}, half of it {half_of_it:.2}, 5% with the runs needed {needed:.2}"
        );
        misses += usize::from(smallest < 0.85 || half_of_it > 0.5 || needed < 0.85);
    }
    assert_eq!(misses, 0);
}

#[test]
fn no_slow_run_elsewhere_is_judged_by_fishers_test() {
    let random = &mut seeded();
    let values: Vec<_> =
        dealt(random, &[18, 12]).iter().map(|&slow| noisy(random, [25.0, 60.0][slow], 0.02)).collect();
    let ask = |tries| {
        explain(&runs(&values), 0, &Questions { tries: Some(tries), ..Questions::default() })
            .elsewhere
            .unwrap()
    };
    // C(18 + 5, 5) / C(30 + 5, 5)
    assert!((ask(5).asked.unwrap().1 - 33_649.0 / 324_632.0).abs() < 1e-12);
    assert_eq!(ask(5).tries_needed, Some(12));
    assert_eq!([11, 12, 100].map(|tries| ask(tries).is_real()), [false, true, true].map(Some));
}
