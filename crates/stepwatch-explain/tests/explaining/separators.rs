//! What is named as telling modes apart, and how often by mistake.

use rand::Rng;
use rand_distr::Exp1;
use stepwatch_explain::{Explanation, Metric, Runs, Typical};
use stepwatch_model::Unit;

use crate::draws::{Random, add_fact, dealt, explained, metric, noisy, normal, rates, runs, seeded, tossed};

fn two_speeds(random: &mut Random, slow: &[usize]) -> (Runs, Vec<f64>) {
    let times: Vec<f64> = slow.iter().map(|&slow| noisy(random, [25.0, 60.0][slow], 0.03)).collect();
    (runs(&times), times)
}

/// Twenty Gaussian columns, or as many of all kinds.
fn add_irrelevant(runs: &mut Runs, random: &mut Random, are_mixed: bool) {
    for column in 0..20 {
        let name = format!("other{column}");
        match column % 7 {
            _ if !are_mixed => add_fact(runs, &name, |_| normal(random)),
            0 => add_fact(runs, &name, |_| normal(random)),
            1 => add_fact(runs, &name, |_| random.sample::<f64, _>(Exp1).powi(3)),
            2 => add_fact(runs, &name, |_| random.random_bool(0.5)),
            3 => add_fact(runs, &name, |_| u8::from(random.random_bool(0.1))),
            4 => add_fact(runs, &name, |_| random.random_range('a'..'i')),
            5 => add_fact(runs, &name, |_| random.random_range('a'..'d')),
            _ => add_fact(runs, &name, |_| random.random_range(0..4)),
        }
    }
}

fn names(explanation: &Explanation) -> Vec<&str> {
    explanation.separated_by.iter().map(|it| it.name.as_str()).collect()
}

#[test]
fn a_fact_three_spreads_apart_is_first_and_none_is_named_by_chance() {
    for (counts, are_mixed) in
        [(&[18, 12][..], false), (&[30], false), (&[30], true), (&[100], true), (&[6, 6], true)]
    {
        let [first, by_chance] =
            rates(if counts == [30] || counts == [18, 12] { 1000 } else { 300 }, |random| {
                let slow = if let [count] = *counts { tossed(random, count) } else { dealt(random, counts) };
                let (mut runs, _) = two_speeds(random, &slow);
                add_irrelevant(&mut runs, random, are_mixed);
                let by_chance = !explained(&runs).separated_by.is_empty();
                add_fact(&mut runs, "telling", |at| 3.0 * slow[at] as f64 + normal(random));
                [names(&explained(&runs)).first() == Some(&"telling"), by_chance]
            });
        println!(
            "{counts:?} runs, mixed columns {are_mixed}: first {first:.3}, named by chance {by_chance:.3}"
        );
        assert!((first >= 0.99 || counts == [6, 6]) && by_chance <= 0.05);
    }
}

#[test]
fn a_machine_is_named_and_an_id_is_not() {
    let random = &mut seeded();
    let slow = dealt(random, &[18, 12]);
    let (mut runs, _) = two_speeds(random, &slow);
    add_fact(&mut runs, "id", |at| format!("job-{at}"));
    add_fact(&mut runs, "host", |at| ["ada", "bob"][slow[at]]);
    add_fact(&mut runs, "os", |_| "linux");
    let explanation = explained(&runs);
    assert_eq!(names(&explanation), ["host"]);
    let groups = [Typical::Mostly("ada".into(), 18, 18), Typical::Mostly("bob".into(), 12, 12)];
    assert_eq!(explanation.separated_by[0].groups, groups);
    assert_eq!(explanation.tried, 2, "the host and the order");
}

#[test]
fn a_counter_settles_a_cut_that_the_times_leave_in_doubt() {
    let [alone, with_counter, hinted] = rates(200, |random| {
        let slow = dealt(random, &[17, 13]);
        let time =
            |&slow: &usize| [200.0, 350.0][slow] * (1.0 + 0.2 * random.sample::<f64, _>(Exp1).min(2.0));
        let mut runs = runs(&slow.iter().map(time).map(|it| it + 100.0).collect::<Vec<_>>());
        let alone = explained(&runs);
        add_fact(&mut runs, "matches", |at| [6, 400][slow[at]]);
        [alone.modes.len() == 2, explained(&runs).modes.len() == 2, alone.possible_mode_from.is_some()]
    });
    println!("modes from times alone {alone:.2}, hinted {hinted:.2}, with a counter {with_counter:.2}");
    assert!(with_counter >= 0.9 && with_counter > alone + 0.05 && hinted > 0.0);

    // A count that is only the time in coarse steps agrees with some cut, and must not make it a mode.
    let [imagined, hinted] = rates(1000, |random| {
        let times: Vec<f64> = (0..30).map(|_| noisy(random, 100.0, 0.05)).collect();
        let mut runs = runs(&times);
        add_fact(&mut runs, "timer_interrupts", |at| (times[at] / 50.0).floor());
        let it = explained(&runs);
        [it.modes.len() > 1, it.possible_mode_from.is_some()]
    });
    println!("one mode with a coarse copy: imagined {imagined:.3}, hinted {hinted:.3}");
    assert!(imagined <= 0.01 && hinted <= 0.03);
}

#[test]
fn perfect_separators_of_a_few_runs_are_named_and_ordered_by_their_contrast() {
    let random = &mut seeded();
    let slow = dealt(random, &[5, 5]);
    let (mut runs, _) = two_speeds(random, &slow);
    add_fact(&mut runs, "a_peak", |at| [15_036, 15_086][slow[at]]);
    add_fact(&mut runs, "collections", |at| noisy(random, [2.0, 84.0][slow[at]], 0.1));
    for copy in 0..10 {
        add_fact(&mut runs, &format!("heap{copy}"), |at| noisy(random, [100.0, 150.0][slow[at]], 0.01));
    }
    let explanation = explained(&runs);
    let names = names(&explanation);
    assert_eq!((names.len(), names[0], names[11]), (12, "collections", "a_peak"));
}

#[test]
fn a_slow_core_is_found_whatever_its_number() {
    let random = &mut seeded();
    let cores = dealt(random, &[10, 10, 10]);
    let (mut runs, _) =
        two_speeds(random, &cores.iter().map(|&core| usize::from(core == 1)).collect::<Vec<_>>());
    add_fact(&mut runs, "core", |at| cores[at]);
    assert_eq!(names(&explained(&runs)), ["core"]);
}

#[test]
fn a_restatement_comes_after_what_is_informative() {
    let random = &mut seeded();
    let slow = dealt(random, &[18, 12]);
    let (mut runs, times) = two_speeds(random, &slow);
    let mut add = |name, unit, value: &mut dyn FnMut(usize) -> f64| {
        runs.metrics.push(Metric { unit, ..metric(name, &(0..30).map(value).collect::<Vec<_>>()) })
    };
    add("user_time", Unit::Nanoseconds, &mut |at| times[at] - noisy(random, 1.0, 0.2));
    add("throughput", Unit::Unspecified, &mut |at| 1000.0 / times[at]);
    add("collections", Unit::Unspecified, &mut |at| [10.0, 24.0][slow[at]] + 4.0 * normal(random));
    add("pauses", Unit::Nanoseconds, &mut |at| noisy(random, [1.0, 36.0][slow[at]], 0.1));
    let explanation = explained(&runs);
    assert_eq!(names(&explanation)[..2], ["pauses", "collections"]);
    assert_eq!(
        explanation.separated_by.iter().map(|it| it.restates).collect::<Vec<_>>(),
        [false, false, true, true]
    );
}

#[test]
fn the_noise_of_one_mode_is_traced_and_seldom_by_chance() {
    let [traced, by_chance] = rates(300, |random| {
        let heat: Vec<f64> = (0..50).map(|_| normal(random)).collect();
        let mut runs = runs(&heat.iter().map(|heat| 100.0 + 1.5 * heat + normal(random)).collect::<Vec<_>>());
        add_irrelevant(&mut runs, random, true);
        let by_chance = !explained(&runs).noise_follows.is_empty();
        add_fact(&mut runs, "heat", |at| heat[at]);
        let it = explained(&runs);
        [
            it.separated_by.is_empty() && it.noise_follows.first().is_some_and(|it| it.name == "heat"),
            by_chance,
        ]
    });
    println!("noise traced {traced:.3}, by chance {by_chance:.3}");
    assert!(traced >= 0.97 && by_chance <= 0.02);
}

#[test]
fn columns_that_wander_are_not_named_for_modes_that_come_in_streaks() {
    let [by_chance] = rates(200, |random| {
        let mut slow = vec![0];
        (1..200).for_each(|at| slow.push(slow[at - 1] ^ usize::from(random.random_bool(0.12))));
        let (mut runs, _) = two_speeds(random, &slow);
        for column in 0..10 {
            let mut level = 0.0;
            add_fact(&mut runs, &format!("load{column}"), |_| {
                level = 0.8 * level + normal(random);
                level
            });
        }
        [!explained(&runs).separated_by.is_empty()]
    });
    println!("named by chance among streaks {by_chance:.3}");
    assert!(by_chance <= 0.05);
}
