//! How often the right commit is named, and at what cost. `--nocapture` prints the figures, and
//! `STEPWATCH_TRIALS` and `STEPWATCH_SEED` give others than those that are asserted by default.

use rayon::prelude::*;
use stepwatch_model::median;

use crate::simulated::{Machine, World};

#[derive(Debug)]
struct Figures {
    /// Every culprit was named, and nobody else.
    right: f64,
    innocent: f64,
    reproduced: f64,
    /// The interval of the first culprit's size held the true one.
    covered: f64,
    runs: f64,
    builds: f64,
}

fn measure(name: &str, world: &World, trials: u64) -> Figures {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, trials) = (setting("STEPWATCH_SEED", 0), setting("STEPWATCH_TRIALS", trials));
    let trial = |seed| {
        let mut machine = Machine::new(world, seed);
        let finding = machine.bisect();
        let innocent = finding.steps.iter().any(|step| !machine.culprits.contains(&step.after));
        let covered =
            finding.steps.iter().filter(|it| machine.culprits.first() == Some(&it.after)).any(|step| {
                let truth = step.difference.levels[0] * (1.0 + world.steps[0]);
                (step.difference.interval[0]..=step.difference.interval[1]).contains(&truth)
            });
        let right = !innocent && finding.steps.len() == world.steps.len();
        let plain = machine.culprits.contains(&Machine::new(world, seed).bisect_plainly());
        let rates = [right, innocent, finding.reproduced(), covered, plain].map(f64::from);
        (rates, [machine.runs as f64, machine.built.len() as f64])
    };
    let all: Vec<_> = (first..first + trials).into_par_iter().map(trial).collect();
    let [right, innocent, reproduced, covered, plain] =
        std::array::from_fn(|at| 100.0 * all.iter().map(|it| it.0[at]).sum::<f64>() / trials as f64);
    let [runs, builds] = [0, 1].map(|at| median(&all.iter().map(|it| it.1[at]).collect::<Vec<_>>()));
    println!(
        "{name:<28} right {right:5.1}%  innocent {innocent:4.2}%  reproduced {reproduced:5.1}%  covered {covered:5.1}%  \
         runs {runs:3}  builds {builds:2}  plain bisection right {plain:5.1}%"
    );
    Figures { right, innocent, reproduced, covered, runs, builds }
}

fn check(name: &str, world: World, trials: u64, least_right: f64, most_runs: f64) -> Figures {
    let figures = measure(name, &world, trials);
    // Builds that differ by their layout really do differ.
    let most_innocent = if world.layout > 0.0 { 2.0 } else { 0.5 };
    let is_met =
        figures.right >= least_right && figures.runs <= most_runs && figures.innocent <= most_innocent;
    assert!(is_met, "{name}: {figures:?}");
    figures
}

#[test]
fn a_clear_step_is_named_in_few_runs_and_builds() {
    let figures = check("10%", World::step(0.1), 1000, 99.0, 45.0);
    assert!(figures.builds <= 10.0 && figures.covered >= 90.0, "{figures:?}");
}

#[test]
fn a_slow_mode_costs_few_more_runs() {
    let figures = check("10%, slow mode", World::step(0.1).with_slow_mode(), 1000, 99.0, 55.0);
    assert!(figures.covered >= 90.0, "{figures:?}");
}

#[test]
fn a_small_step_is_named() {
    check("5%", World::step(0.05), 600, 90.0, 100.0);
    check("5%, slow mode", World::step(0.05).with_slow_mode(), 200, 90.0, 140.0);
}

#[test]
fn without_a_step_nobody_is_blamed() {
    let quiet = World { steps: Vec::new(), ..World::step(0.0) };
    let drifting = World { drift: (0.05, 0.2), ..quiet.clone() };
    for (name, world) in
        [("none", quiet.clone()), ("none, slow mode", quiet.with_slow_mode()), ("none, drift", drifting)]
    {
        let figures = check(name, world, 400, 99.5, 130.0);
        // The bound is 1%, which so few trials can pass by chance.
        assert!(figures.reproduced <= 2.0, "{name}: {figures:?}");
    }
}

#[test]
fn two_commits_that_each_explain_a_part_are_both_named() {
    check("10% and 10%", World { steps: vec![0.1, 0.1], ..World::step(0.0) }, 200, 95.0, 150.0);
    check("20% and 8%", World { steps: vec![0.2, 0.08], ..World::step(0.0) }, 200, 85.0, 150.0);
}

#[test]
fn other_kinds_of_noise_blame_nobody_else() {
    let step = World::step(0.1);
    for (name, world, least_right) in [
        ("10%, spikes", World { spikes: 0.1, ..step.clone() }, 97.0),
        ("10%, drift to 20%", World { drift: (0.05, 0.2), ..step.clone() }, 95.0),
        ("10%, builds differ by 1%", World { layout: 0.01, noise: 0.01, ..step.clone() }, 97.0),
        ("10%, slow mode of 10%", World { slow: ([0.3; 2], 0.1), ..step.clone() }, 90.0),
        ("10%, ticks of 10%", World { tick: Some(10.0), ..step.clone() }, 95.0),
        ("slow mode from 10% to 70%", World { slow: ([0.1, 0.7], 0.4), ..World::step(0.0) }, 85.0),
    ] {
        check(name, world, 200, least_right, 250.0);
    }
}

#[test]
fn dear_builds_are_traded_for_runs() {
    let [cheap, dear] = [0.1, 100.0].map(|build_cost| {
        measure(&format!("5%, a build is {build_cost} runs"), &World { build_cost, ..World::step(0.05) }, 150)
    });
    assert!(dear.builds < cheap.builds && dear.runs > cheap.runs, "{cheap:?} {dear:?}");
}
