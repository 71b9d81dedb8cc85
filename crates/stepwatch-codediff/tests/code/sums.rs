//! Metrics, and how methods add up.

use stepwatch_codediff::{Metric, Options};

use crate::{listing, summary, try_bytes};

fn file(methods: &[(&str, usize)]) -> String {
    methods.iter().map(|&(name, bytes)| listing(name, bytes, &format!("add eax, {bytes}"))).collect()
}

#[test]
fn one_sided_methods_are_reconciled_and_the_unchanged_count_is_true() {
    let base = file(&[
        ("Same", 10),
        ("Grows", 8),
        ("Shrinks", 100),
        ("Gone", 7),
        ("Twice", 3),
        ("Twice", 5),
        ("Empty", 0),
    ]);
    let diff = file(&[("Twice", 8), ("New", 30), ("Shrinks", 75), ("Grows", 11), ("Same", 10), ("Empty", 0)]);
    let found = summary(&base, &diff);
    let it = &found.first;
    assert_eq!((it.base, it.diff, it.delta, it.reconciled.delta), (133.0, 134.0, 1.0, 23.0));
    assert_eq!((it.methods_improved, it.methods_regressed, it.methods_unchanged), (2, 2, 3));
    assert_eq!((it.relative_delta, found.methods_with_different_code, found.same_code), (0.13, 3, false));
    assert_eq!(
        Vec::from_iter(it.methods.iter().map(|it| &*it.change.name)),
        ["New", "Grows", "Gone", "Shrinks"]
    );

    let options = Options { reconciles: false, ..Options::default() };
    let it = try_bytes([base.as_bytes(), diff.as_bytes()], &options).unwrap().first;
    assert_eq!((it.base, it.delta, it.methods.len(), it.reconciled_methods.diff), (126.0, -22.0, 2, 0.0));
}

#[test]
fn every_metric_of_a_checked_listing_is_read_under_its_own_name() {
    let text = "; Variable debug info: 4 live range(s), 2 var(s) for method A:B(int, long) (Tier1)\n\
        ; Assembly listing for method Other\n       ret\n\
        ; Total bytes of code 32, prolog size 6, frame size 99, perf score 7.50, instruction count 12, allocated bytes for code 35, \
        SpillCount 8 SpillCountWt 1.25 ResolutionMovs 9 ResolutionMovsWt 0.50 (MethodHash=47acdce7) for method A:B(int, long) (Tier1)\n\
        ; Variable debug info: 1 live range(s), 1 var(s) for method A:B(int, long) (Tier1)\n";
    let other = text.replace("A:B", "A:C");
    let found = try_bytes(
        [text.as_bytes(), other.as_bytes()],
        &Options { metrics: Metric::ALL.into(), ..Options::default() },
    )
    .unwrap();
    let bases: Vec<f64> = found.metrics().map(|it| it.base).collect();
    assert_eq!(bases, [32.0, 6.0, 7.5, 12.0, 35.0, 3.0, 5.0, 3.0, 8.0, 1.25, 9.0, 0.5]);
    assert_eq!(found.first.methods[1].change.name, "A:B(int, long) (Tier1)");
}

#[test]
fn a_metric_that_the_files_lack_is_an_error() {
    let text = file(&[("A", 1)]);
    let options = Options { metrics: vec![Metric::PerfScore], ..Options::default() };
    let error = try_bytes([text.as_bytes(); 2], &options).unwrap_err();
    assert!(error.problem().starts_with("gives no PerfScore, only CodeSize"), "{error}");
}
