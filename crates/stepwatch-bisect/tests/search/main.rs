//! The search, on simulated machines.

mod figures;
mod simulated;

use simulated::{LAST, Machine, World};
use stepwatch_bisect::{Ending, Finding, Undone, Verdict};

fn machine(world: World, culprits: &[usize], seed: u64) -> Machine {
    let mut machine = Machine::new(&world, seed);
    machine.culprits = culprits.to_vec();
    machine
}

fn steps(finding: &Finding) -> Vec<[usize; 2]> {
    finding.steps.iter().map(|step| [step.before, step.after]).collect()
}

#[test]
fn the_first_and_the_last_commit_can_be_the_culprit() {
    for culprit in [1, LAST] {
        assert_eq!(steps(&machine(World::step(0.1), &[culprit], 1).bisect()), [[culprit - 1, culprit]]);
    }
}

#[test]
fn skipped_commits_widen_the_answer_only_where_they_must() {
    for (broken, expected) in
        [(28..37, [39, 40]), (38..43, [37, 43]), (39..40, [38, 40]), (1..LAST, [0, LAST])]
    {
        for seed in 0..10 {
            let mut machine = machine(World::step(0.15), &[40], seed);
            machine.broken = broken.clone().collect();
            assert_eq!(steps(&machine.bisect()), [expected], "{broken:?} {seed}");
        }
    }
}

#[test]
fn an_end_that_cannot_be_measured_is_named() {
    let mut machine = machine(World::step(0.1), &[40], 0);
    machine.broken.insert(LAST);
    let finding = machine.bisect();
    assert_eq!((finding.ending, finding.reproduced()), (Ending::Unmeasurable(LAST), false));
}

#[test]
fn a_spent_budget_leaves_suspects_and_no_culprit() {
    let mut holds_the_culprit = 0;
    for seed in 0..50 {
        let mut machine = machine(World::step(0.2), &[40], seed);
        machine.most_runs = 18;
        let finding = machine.bisect();
        assert_eq!((finding.ending, steps(&finding)), (Ending::Stopped, vec![]));
        assert!(finding.suspects.len() < LAST || finding.whole.unwrap().runs > 10, "{finding:?}");
        holds_the_culprit += usize::from(finding.suspects.iter().any(|suspect| suspect.commit == 40));
    }
    assert!(holds_the_culprit >= 48, "{holds_the_culprit}");
}

#[test]
fn a_gradual_slowdown_has_no_culprit() {
    for noise in [0.0, 0.01, 0.03] {
        for seed in 0..10 {
            let finding =
                Machine::new(&World { steps: vec![], creep: 0.003, noise, ..World::step(0.0) }, seed)
                    .bisect();
            assert_eq!(
                (finding.reproduced(), finding.ending, steps(&finding)),
                (true, Ending::Diffuse, vec![])
            );
        }
    }
}

#[test]
fn an_improvement_is_no_regression() {
    let whole = machine(World::step(-0.1), &[40], 0).bisect().whole.unwrap();
    assert_eq!(whole.verdict, Verdict::Alike);
    assert!(whole.interval[1] < whole.levels[0]);
}

#[test]
fn a_step_that_is_partly_taken_back_is_still_named() {
    for seed in 0..20 {
        let finding =
            machine(World { steps: vec![0.5, -0.25], ..World::step(0.0) }, &[11, 50], seed).bisect();
        assert_eq!(steps(&finding), [[10, 11]], "{seed}");
        assert!(finding.steps[0].share > 2.0);
    }
}

#[test]
fn a_step_that_was_taken_back_is_not_blamed_for_a_later_one() {
    // The first needs no claim, since its size gives it away.
    for (first, claimed_revert) in [(0.3, None), (0.1, Some([12, 40])), (0.3, Some([12, 40]))] {
        let (mut right, mut undone) = (0, 0);
        for seed in 0..100 {
            let world = World { steps: vec![first, 1.0 / (1.0 + first) - 1.0, 0.1], ..World::step(0.0) };
            let mut machine = machine(world, &[12, 40, 54], seed);
            machine.claimed_revert = claimed_revert;
            let finding = machine.bisect();
            right += usize::from(steps(&finding) == [[53, 54]]);
            undone += usize::from(finding.undone == [Undone { commit: 12, by: 40 }]);
        }
        assert!(right >= 95 && undone >= 50, "{first} {claimed_revert:?}: {right} {undone}");
    }
}

#[test]
fn a_revert_that_did_not_help_clears_nobody() {
    for seed in 0..20 {
        let mut machine = machine(World::step(0.1), &[12], seed);
        machine.claimed_revert = Some([12, 40]);
        assert_eq!(steps(&machine.bisect()), [[11, 12]], "{seed}");
    }
}

#[test]
fn exact_counts_need_few_runs_and_give_exact_shares() {
    let world = World { steps: vec![0.006, 0.002], noise: 0.0, exact: true, ..World::step(0.0) };
    let mut machine = machine(world, &[50, 9], 0);
    let finding = machine.bisect();
    assert_eq!(steps(&finding), [[49, 50], [8, 9]]);
    assert!(
        (finding.steps[0].share - 0.75).abs() < 0.01 && machine.runs <= 50,
        "{} {finding:?}",
        machine.runs
    );
}
