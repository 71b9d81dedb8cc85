use stepwatch_model::{Adjusted, Adjustment, ChangeKind, CommitIndex, IncidentId, IncidentState, Mode};

use crate::fixture::{Fixture, RANGE, assert_has};

const ARM: &[(&str, &str)] = &[("arch", "arm64"), ("os", "linux")];
const SLOWER: [f64; 2] = [27.12, 30.38];

#[test]
fn a_regression_has_every_section() {
    let mut fixture = Fixture::new()
        .settings(
            r#"
            repro = "./bench --arch {config.arch} --filter '{group}*'"
            link = [
                { name = "Profiling guide", url = "https://docs.test/profiling" },
                { name = "Payload", url = "https://builds.test/{config.arch}/{compare}.zip" },
                { name = "Trace", url = "https://traces.test/?name={benchmark}" },
            ]
            "#,
        )
        .series("Widget.Collections.BitArray.And(Size: 512)", "instructions", ARM, [1200.0, 1500.0])
        .step("Widget.Collections.BitArray.And(Size: 512)", ARM, [26.86, 31.59])
        .step("Widget.Collections.BitArray.Xor(Size: 512)", ARM, SLOWER)
        .step("Widget.Text.Split", ARM, [20_660.0, 23_040.0]);
    let commits = &mut fixture.history.commits;
    commits.details_mut(RANGE.last_good).depth = Some(100);
    commits.details_mut(RANGE.first_bad).depth = Some(103);
    commits.details_mut(RANGE.first_bad).subject = Some("Vectorise BitArray (#4711)".into());
    fixture.findings.incidents[0].related = vec![IncidentId(2)];
    insta::assert_snapshot!(fixture.markdown());
}

#[test]
fn titles_name_whatever_config_there_is() {
    let title = |configs: &[&[(&str, &str)]]| {
        configs.iter().fold(Fixture::new(), |fixture, config| fixture.step("a", config, SLOWER)).title()
    };
    let queue = |name| [("queue", name)];
    assert_eq!(title(&[ARM]), "[Perf] Linux/arm64: 1 Regression on 2023-09-22");
    assert_eq!(title(&[&[]]), "[Perf] 1 Regression on 2023-09-22");
    assert_eq!(
        title(&[&[("gc", "server"), ("threads", "8")]]),
        "[Perf] server/threads=8: 1 Regression on 2023-09-22"
    );
    assert_eq!(title(&[&queue("mac"), &queue("win")]), "[Perf] mac, win: 2 Regressions on 2023-09-22");
    let four = title(&[&queue("a"), &queue("b"), &queue("c"), &queue("d")]);
    assert_eq!(four, "[Perf] 4 configs: 4 Regressions on 2023-09-22");
}

#[test]
fn without_times_the_title_names_the_commit() {
    let mut fixture =
        Fixture::with_commits(|index| (format!("v1.{index}"), None)).step("a", &[], [30.0, 20.0]);
    fixture.history.series[0].key.branch = Some("release".into());
    assert_eq!(fixture.title(), "[Perf] 1 Improvement in release at v1.24");
    assert_has(&fixture.markdown(), "`a` improved from 30\u{a0}ns to 20\u{a0}ns (**-33.3%**).");
}

#[test]
fn the_state_says_how_much_is_fixed() {
    let mut fixture = Fixture::new().step("a", &[], SLOWER).step("b", &[], SLOWER);
    fixture.findings.changes[0].reverted_at = Some(CommitIndex(35));
    fixture.findings.incidents[0].recoveries = vec![0];
    assert_has(&fixture.markdown(), "**partly fixed**: 1 of 2 series back");
    assert_has(&fixture.markdown(), "| back at [`35ab35ab35`]");

    fixture.findings.incidents[0].state = IncidentState::Fixed;
    fixture.findings.incidents[0].fixed_by = Some(CommitIndex(38));
    assert_has(&fixture.markdown(), "**fixed** by [`38ab38ab38`](https://forge.test/acme/widget/commit/38ab");
}

#[test]
fn measured_suspects_are_listed() {
    let mut fixture = Fixture::new().step("a", &[], SLOWER);
    fixture.findings.incidents[0].range.last_good = CommitIndex(21);
    let markdown = fixture.markdown();
    assert_has(&markdown, "3 measured commits after the baseline, and any unmeasured");
    assert_eq!(markdown.matches("\n- [`2").count(), 3);
}

#[test]
fn a_change_without_a_ratio_says_why() {
    for (levels, size) in [([0.0, 5.0], "from zero"), ([5.0, 0.0], "to zero"), ([-5.0, 5.0], "across zero")] {
        assert_has(&Fixture::new().step("a", &[], levels).markdown(), &format!("| **{size}** |"));
    }
}

#[test]
fn each_kind_of_change_is_explained() {
    for (kind, sentence) in [
        (ChangeKind::Drift, "drifted from 27.12 ns to 30.38 ns"),
        (ChangeKind::Noise, "the noise went from ±1.3% to ±6.0%"),
        (ChangeKind::Modes, "from 27.12 ns to 27 ns (40%) and 33 ns (60%)"),
    ] {
        let mut fixture = Fixture::new().step("a", &[], SLOWER);
        let change = &mut fixture.findings.changes[0];
        change.kind = kind;
        change.after.noise = 0.06;
        change.after.modes = vec![Mode { center: 27.0, share: 0.4 }, Mode { center: 33.0, share: 0.6 }];
        assert_has(&fixture.markdown(), sentence);
    }
}

#[test]
fn the_histogram_counts_the_values_that_detection_used() {
    let mut fixture = Fixture::new().step("a", &[], [27.0, 30.0]);
    let values = [vec![27.0; 24], vec![30.0; 16]].concat();
    fixture.findings.series[0].adjusted = Some(Adjusted { by: Adjustment::MachineFacts, values });
    let markdown = fixture.markdown();
    assert_has(&markdown, "adjusted for each machine's own level");
    assert_has(&markdown, "27.0 │ ████████████████████ 24   │\n");
}

#[test]
fn a_huge_incident_keeps_its_worst_rows_and_counts_the_rest() {
    let fixture = (0..2000).fold(Fixture::new(), |fixture, index| {
        fixture.step(
            &format!("Suite{:02}.Case{index:04}", index / 50),
            ARM,
            [100.0, 110.0 + f64::from(index)],
        )
    });
    let files = fixture.files();
    let markdown = &files[0].contents;
    let rows = markdown.matches("\n| `Suite").count();
    assert!(markdown.len() < 65_536 && rows > 300, "{} bytes, {rows} rows", markdown.len());
    assert_has(markdown, &format!("Case{:04}` |", 2000 - rows));
    assert_has(markdown, &format!("Left out to fit an issue: 1,{:03} more regressions", 1000 - rows));
    assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
    assert_eq!(markdown.matches("](graphs/").count(), files.len() - 1);
}

#[test]
fn huge_names_fit_as_well() {
    let long = |index| format!("{index:03}{}", "`é|<".repeat(5000));
    let fixture = Fixture::with_commits(|index| (long(index), None)).settings(
        "repro = 'run {benchmark}'\nlink = [{ name = 'Trace', url = 'https://t.test/{benchmark}' }]",
    );
    let fixture =
        (0..40).fold(fixture, |fixture, index| fixture.step(&long(index), &[("os", &long(index))], SLOWER));
    assert!(fixture.markdown().len() < 65_536);
    assert!(fixture.title().chars().count() <= 255);
}
