use stepwatch_lab::engine::Runs;
use stepwatch_lab::scores::{Part, Score, Scored};
use stepwatch_lab::summary::Summary;

use crate::engine::{measure, plan};

/// The base takes 2 s with 1 switch, and the diff 3 s with 2. Each side's first run is far off.
fn scored(parts: &[(&str, f64, Option<f64>)]) -> Vec<Scored> {
    let plan = plan(1, Runs::Fixed(15));
    let measured =
        measure(&plan, vec![], |slot| Some(if slot.round == 0 { 9e9 } else { [2e9, 3e9][slot.cell] }));
    let parts =
        parts.iter().map(|&(metric, weight, par)| Part { metric: metric.into(), weight, par }).collect();
    Score { name: "s".into(), parts }.apply(&plan, &measured.runs)
}

#[test]
fn scores_follow_their_formulas_on_medians() {
    for (parts, base, change) in [
        ([("time", 2.0, None), ("switches", 1.0, None)], 2.0, (2.0 * 50.0 + 100.0) / 3.0),
        ([("time", 2.0, Some(1.0)), ("switches", 1.0, Some(2.0))], 2.0 * 100.0 - 50.0, 200.0 / 3.0),
        // Weights that cancel.
        ([("time", 4.0, Some(1.0)), ("switches", -4.0, None)], 2_f64.sqrt(), (50.0 - 100.0) / 2.0),
    ] {
        let scored = scored(&parts);
        let found = scored[1].change.unwrap();
        assert!((scored[0].value.unwrap().value - base).abs() < 1e-9, "{scored:?}");
        assert!(
            (found.value - change).abs() < 1e-9 && found.interval == Some([found.value; 2]),
            "{scored:?}"
        );
    }
}

#[test]
fn a_score_without_one_of_its_metrics_has_no_value() {
    let scored = scored(&[("time", 1.0, None), ("pauses", 1.0, None)]);
    assert_eq!(
        (scored[1].value, scored[1].change, &scored[1].missing[..]),
        (None, None, &["pauses".to_owned()][..])
    );
}

#[test]
fn a_summary_notices_two_speeds() {
    let plan = plan(1, Runs::Fixed(10));
    let time =
        |cell, round: usize| if cell == 1 && round % 5 < 2 { 60.0 } else { 25.0 } + round as f64 / 50.0;
    let measured = measure(&plan, vec![], |slot| Some(time(slot.cell, slot.round)));
    let summaries = Summary::all(&plan, &measured);
    let times: Vec<_> =
        summaries.iter().filter(|it| it.decides).map(|it| (it.modes.len(), it.is_noisy())).collect();
    assert_eq!(times, [(0, false), (2, true)]);
}

#[test]
fn a_summary_takes_neither_ticks_nor_a_step_for_modes() {
    let plan = plan(1, Runs::Fixed(40));
    let ticks = |round: usize| 15.625e6 * [2.0, 3.0][usize::from(round * 7 % 5 < 2)];
    let step = |round: usize| if round < 24 { 25.0 } else { 60.0 } + (round * 7 % 11) as f64 / 50.0;
    let measured = measure(&plan, vec![], |slot| Some([ticks(slot.round), step(slot.round)][slot.cell]));
    let summaries = Summary::all(&plan, &measured);
    let times: Vec<_> =
        summaries.iter().filter(|it| it.decides).map(|it| (it.modes.len(), it.is_noisy())).collect();
    assert_eq!(times, [(0, true); 2]);
}
