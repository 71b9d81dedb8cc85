//! How often modes are found and imagined, beside the mvalue test on the same draws.

use rand::Rng;
use rand_distr::{Cauchy, Exp1, Gamma, Pareto, StudentT};
use stepwatch_explain::{MVALUE_LIMITS, count_modes, mvalue};

use crate::draws::{Random, dealt, noisy, normal, rates, runs, tossed};

type Draw = fn(&mut Random) -> f64;

fn spiked(random: &mut Random, spread: f64, height: Draw) -> f64 {
    noisy(random, 100.0, spread) * if random.random_bool(0.03) { height(random) } else { 1.0 }
}

fn ticked(value: f64, tick: f64) -> f64 {
    (value / tick).round() * tick
}

fn student(random: &mut Random, freedom: f64) -> f64 {
    random.sample(StudentT::new(freedom).unwrap())
}

const ONE_MODE: &[(&str, Draw)] = &[
    ("normal, 1%", |it| noisy(it, 100.0, 0.01)),
    ("normal, 10%", |it| noisy(it, 25e9, 0.1)),
    ("normal around zero", normal),
    ("log-normal, 0.25", |it| 100.0 * (0.25 * normal(it)).exp()),
    ("log-normal, 1", |it| 1e-7 * normal(it).exp()),
    ("log-normal, 1, above a floor", |it| 100.0 + normal(it).exp()),
    ("exponential", |it| it.sample::<f64, _>(Exp1)),
    ("exponential above a floor", |it| 100.0 + 10.0 * it.sample::<f64, _>(Exp1)),
    ("gamma", |it| it.sample(Gamma::new(2.0, 5.0).unwrap())),
    ("uniform", |it| it.random_range(90.0..110.0)),
    ("Laplace", |it| 100.0 + it.sample::<f64, _>(Exp1) - it.sample::<f64, _>(Exp1)),
    ("Student's t, 3", |it| 100.0 + 5.0 * student(it, 3.0)),
    ("Student's t, 2", |it| 100.0 + 2.0 * student(it, 2.0)),
    ("Cauchy", |it| it.sample(Cauchy::new(100.0, 1.0).unwrap())),
    ("Pareto, 1.5", |it| it.sample(Pareto::new(100.0, 1.5).unwrap())),
    ("spikes of 1.2 to 1.5 times", |it| spiked(it, 0.02, |it| it.random_range(1.2..1.5))),
    ("spikes of 1.5 to 3 times", |it| spiked(it, 0.01, |it| it.random_range(1.5..3.0))),
    ("spikes of 2 to 3 times, 5% noise", |it| spiked(it, 0.05, |it| it.random_range(2.0..3.0))),
    ("spikes of 1.2 to 10 times, log-uniform", |it| {
        spiked(it, 0.03, |it| it.random_range(0.18..2.3_f64).exp())
    }),
    ("2 ticks", |it| ticked(101.5 + 0.2 * 15.625 * normal(it), 15.625)),
    ("2 ticks, less an overhead", |it| 41.0 * f64::from(it.random_range(25..27)) - 13.7),
    ("4 ticks", |it| ticked(1e-3 + 0.7 * 4.17e-5 * normal(it), 4.17e-5)),
    ("10 ticks", |it| ticked(5000.0 + 2.0 * 69.84 * normal(it), 69.84)),
    ("5 ticks, evenly", |it| 100.0 * f64::from(it.random_range(10..15))),
    ("ticks of 2.5, printed whole", |it| ticked(100.0 + 4.0 * normal(it), 2.5).round()),
    ("ticks with jitter", |it| ticked(1000.0 + 150.0 * normal(it), 100.0) + normal(it)),
    ("ticks with spikes", |it| ticked(spiked(it, 0.02, |it| it.random_range(1.5..3.0)), 2.0)),
    ("three digits around 100", |it| format!("{:.2e}", noisy(it, 100.5, 0.02)).parse().unwrap()),
];

/// The rates at which stepwatch finds `modes` modes (any but one, for 1), and the mvalue passes its limits.
fn measure(trials: u64, modes: usize, draw: impl Fn(&mut Random) -> Vec<f64> + Sync) -> [f64; 3] {
    rates(trials, |random| {
        let values = draw(random);
        let (found, mvalue) = (count_modes(&runs(&values), 0), mvalue(&values).unwrap_or(1.0));
        [
            if modes == 1 { found > 1 } else { found == modes },
            mvalue > MVALUE_LIMITS[0],
            mvalue > MVALUE_LIMITS[1],
        ]
    })
}

fn percent(rates: [f64; 3]) -> String {
    rates.map(|rate| format!("{:5.1}", 100.0 * rate)).join(" ")
}

#[test]
fn one_mode_is_called_several_in_at_most_one_trial_in_a_hundred() {
    let (mut table, mut worst) =
        (String::from("stepwatch, mvalue > 2.8, > 3.2 at 30, 60, 100, 300, 1000 runs\n"), 0.0);
    for (name, draw) in ONE_MODE {
        let cells = [(30, 1000), (60, 400), (100, 400), (300, 200), (1000, 100)].map(|(count, trials)| {
            let rates = measure(trials, 1, |random| (0..count).map(|_| draw(random)).collect());
            worst = rates[0].max(worst);
            percent(rates)
        });
        table += &format!("{name:40} {}\n", cells.join(" | "));
    }
    println!("{table}");
    assert!(worst <= 0.01);
}

/// Each mode is a center and a spread. Without `counts`, 40% of `count` runs are slow by chance.
fn mixture(random: &mut Random, modes: &[(f64, f64)], counts: &[usize]) -> Vec<f64> {
    let labels = if let [count] = *counts { tossed(random, count) } else { dealt(random, counts) };
    labels.into_iter().map(|mode| modes[mode].0 + modes[mode].1 * normal(random)).collect()
}

#[test]
fn modes_are_found() {
    let (mut table, mut misses) = (String::from("stepwatch, mvalue > 2.8, > 3.2\n"), 0);
    let mut check = |name: &str,
                     modes: &[(f64, f64)],
                     counts: &[usize],
                     least: f64,
                     spoil: fn(&mut Random, f64) -> f64| {
        let draw =
            |it: &mut Random| mixture(it, modes, counts).into_iter().map(|value| spoil(it, value)).collect();
        let rates = measure(1000, modes.len(), draw);
        misses += usize::from(rates[0] < least);
        table += &format!("{name:44} {:14} {}\n", format!("{counts:?}"), percent(rates));
    };
    let clean = |_: &mut Random, value| value;
    for counts in [&[18, 12][..], &[30]] {
        for spread in [0.01, 0.03, 0.05, 0.1] {
            let modes = [25e9, 60e9].map(|center| (center, center * spread));
            check(&format!("25 s and 60 s, {}%", spread * 100.0), &modes, counts, 0.99, clean);
        }
        check("25 and 60, each ±2.5", &[(25.0, 2.5), (60.0, 2.5)], counts, 0.99, clean);
        check("25 and 60, whole seconds", &[(25.0, 0.5), (60.0, 1.2)], counts, 0.99, |_, it| it.round());
        check("25 and 60 exactly", &[(25.0, 0.0), (60.0, 0.0)], counts, 0.99, clean);
    }
    for counts in [&[60, 40][..], &[100]] {
        for spread in [1.0, 3.0, 10.0] {
            let modes = [(100.0, spread), (100.0 + 5.0 * spread, spread)];
            check(&format!("five spreads of {spread}% apart"), &modes, counts, 0.95, clean);
        }
        check("five spreads apart, around zero", &[(0.0, 1.0), (5.0, 1.0)], counts, 0.95, clean);
        // Noise in proportion to the level leaves them only 4.8, 4.5 and 4.1 spreads apart.
        for (spread, least) in [(2.0, 0.95), (5.0, 0.92), (10.0, 0.8)] {
            let modes = [100.0, 100.0 + 5.0 * spread].map(|center| (center, center * spread / 100.0));
            check(&format!("100 and {}, each ±{spread}%", modes[1].0), &modes, counts, least, clean);
        }
    }
    let spike = |it: &mut Random, value: f64| {
        value * if it.random_bool(0.03) { it.random_range(1.5..5.0) } else { 1.0 }
    };
    let skew = |it: &mut Random, value: f64| value * (1.0 + 0.05 * it.sample::<f64, _>(Exp1));
    check("25 and 60, with spikes", &[(25.0, 0.5), (60.0, 1.2)], &[18, 12], 0.98, spike);
    check("25 and 60, skewed", &[(25.0, 0.0), (60.0, 0.0)], &[18, 12], 0.98, skew);
    check("25 ±1% and 60 ±10%", &[(25.0, 0.25), (60.0, 6.0)], &[18, 12], 0.98, clean);
    check("3% apart, ±0.3%", &[(1e-6, 3e-9), (1.03e-6, 3e-9)], &[18, 12], 0.98, clean);
    check("a rare far mode", &[(25.0, 0.75), (60.0, 1.8)], &[24, 6], 0.98, clean);
    check("a rare far mode", &[(25.0, 0.5), (60.0, 1.2)], &[290, 10], 0.95, clean);
    check("ten runs", &[(25.0, 0.5), (60.0, 1.2)], &[6, 4], 0.95, clean);
    check("three modes", &[(25.0, 0.5), (40.0, 0.8), (60.0, 1.2)], &[12, 9, 9], 0.95, clean);
    check(
        "three modes, eight spreads apart",
        &[(100.0, 1.0), (108.0, 1.0), (116.0, 1.0)],
        &[40, 30, 30],
        0.95,
        clean,
    );
    check("five spreads apart, with spikes", &[(100.0, 2.0), (110.0, 2.0)], &[60, 40], 0.9, spike);
    check("five spreads apart, in ticks", &[(100.0, 2.0), (110.0, 2.0)], &[60, 40], 0.9, |_, it| it.round());
    check("four spreads apart", &[(100.0, 1.0), (104.0, 1.0)], &[300, 200], 0.95, clean);
    println!("{table}");
    assert_eq!(misses, 0);
}
