//! The rates of a replay, on small seeded simulations. The `replay` example measures larger ones.

use stepwatch_model::IncidentState;
use stepwatch_sim::{arrival, fleet, quiet, steps};

use crate::project;
use crate::replay::{Replay, Step, score, truth_of};

/// Not the seeds that the rules were chosen on.
const SEED: u64 = 3_000;

#[test]
fn quiet_histories_open_almost_no_incidents() {
    let simulated = quiet(420, 250, SEED);
    let score = score(&mut Replay::new(simulated.history()), &truth_of(&simulated));
    assert!(score.false_incidents * 100_000 <= 5 * score.points, "{score:?}");
}

#[test]
fn steps_open_early_and_once() {
    let simulated = steps(112, 250, SEED);
    let score = score(&mut Replay::new(simulated.history()), &truth_of(&simulated));
    let on_time = |counts: fn(&&Step) -> bool| {
        let steps = score.steps.iter().filter(counts);
        steps.clone().filter(|step| step.is_on_time).count() as f64 / steps.count() as f64
    };
    assert!(on_time(|_| true) >= 0.93, "{score:?}");
    assert!(on_time(|step| step.has_two_modes()) >= 0.65, "{score:?}");
    assert_eq!(score.opened_twice, 0);
    assert!(score.recoveries >= 28 && score.split_off <= 8, "{score:?}");
}

/// In this history, the step of `three/sticky_bimodal/79` moves by several commits and onto its other mode.
#[test]
fn a_step_that_moves_between_sticky_modes_opens_once() {
    let simulated = steps(112, 250, 500);
    assert_eq!(score(&mut Replay::new(simulated.history()), &truth_of(&simulated)).opened_twice, 0);
}

#[test]
fn a_delayed_and_shuffled_fleet_is_left_with_its_two_incidents() {
    for seed in SEED..SEED + 3 {
        let simulated = fleet(20, 100, seed);
        let mut causes: Vec<_> =
            simulated.tracks.iter().flat_map(|it| &it.steps).map(|it| it.commit).collect();
        causes.sort_unstable();
        causes.dedup();
        let mut project = project(simulated.tracks);
        arrival::delayed(&project.history, seed).iter().for_each(|runs| drop(project.add(runs)));

        let remain = project.ledger.incidents.iter().filter(|it| it.state == IncidentState::Open);
        let mut remain: Vec<_> =
            remain.map(|it| (it.range.first_bad.get(), it.range.width(), it.members.len())).collect();
        remain.sort_unstable();
        assert_eq!(remain, causes.iter().map(|&cause| (cause, 1, 15)).collect::<Vec<_>>(), "seed {seed}");
        assert!(project.ledger.incidents.len() <= 3, "{:?}", project.incidents());
    }
}
