//! What others can write on a forge: CODEOWNERS, the body of an issue, and the result of a fork's job.

use stepwatch_app::pull_request::SavedResult;
use stepwatch_app::stored::body::Body;
use stepwatch_app::stored::codeowners::{Dialect, owners};
use stepwatch_app::{CompareOptions, Settings, Sides, json};
use stepwatch_codediff::{Budget, Options, compare};
use stepwatch_formats::ReadOptions;

use crate::scratch::Scratch;
use crate::seeds::{files, located};
use crate::{Outcome, Target};

pub const CODEOWNERS: Target = Target {
    name: "codeowners",
    run: codeowners,
    seeds: || files("fuzz/seeds/owners.txt"),
    sources: &["app/src/stored/filing/codeowners.rs"],
};

pub const ISSUE: Target = Target {
    name: "issue",
    run: issue,
    seeds: || files("fuzz/seeds/issue.txt"),
    sources: &["app/src/stored/filing/body.rs", "app/src/stored/filing/marker.rs"],
};

pub const SAVED_RESULT: Target = Target {
    name: "saved_result",
    run: |input| Ok(SavedResult::read(&Scratch::new().write("result.json", input), None, None).map(drop)?),
    seeds: saved_results,
    sources: &["app/src/json/saved_comparison.rs", "codediff/src/summary.rs", "report/src/code/builds.rs"],
};

fn codeowners(input: &[u8]) -> Outcome {
    let files = ["src/lib.rs", "docs/a b.md", "Makefile"].map(String::from);
    for dialect in [Dialect::Globs, Dialect::Expressions] {
        for owner in owners(&String::from_utf8_lossy(input), dialect, &files) {
            // It goes into an issue as a mention, unescaped.
            assert!(!owner.is_empty() && !owner.contains([' ', '<', '`', '[', '@']), "{owner}");
        }
    }
    Ok(())
}

/// A new report replaces the old one, and the next run finds it as it was written.
fn issue(input: &[u8]) -> Outcome {
    let mut body = Body::parse(&String::from_utf8_lossy(input)).ok_or("there is no marker")?;
    body.other_bytes("");
    body.replace("The new report.".into(), "");
    let written = body.render();
    let found = Body::parse(&written).unwrap();
    assert!(found.is_untouched(), "{written}");
    assert_eq!(found.line_hashes(), body.line_hashes());
    Ok(())
}

/// Of `compare`, of `codediff`, and of `versus`, which holds both.
fn saved_results() -> Vec<Vec<u8>> {
    let (scratch, settings) = (Scratch::new(), Settings::default());
    let file = [located("crates/stepwatch-formats/tests/console/fixtures/go.txt")];
    let mut sides = Sides::read([&file, &file], ReadOptions::default(), &settings).unwrap();
    sides.results.iter_mut().for_each(|side| side.measurements.truncate(3));
    sides.results[1].measurements[0].processes[0].values.iter_mut().for_each(|value| *value *= 2.0);
    let table = sides.compare(&settings, &CompareOptions::default()).unwrap();
    scratch.write_parts(&["base", "diff"], &files("fuzz/seeds/listing/x64.txt")[0]);
    let [base, diff] = ["base", "diff"].map(|name| scratch.path().join(name));
    let summary = compare([&base, &diff], &Options::default()).unwrap().summary;

    let comparison = serde_json::to_value(json::comparison(&table, &[])).unwrap();
    let code = serde_json::to_value(json::codediff(&summary, Budget::default())).unwrap();
    let mut both = comparison.clone();
    both["code"] = serde_json::json!([code]);
    both["code"][0]["name"] = "app".into();
    both["artifacts"] = serde_json::json!([{"name": "app", "bytes": 4096}]);
    both["base_build_time"] = 1e9.into();
    [comparison, code, both].map(|result| format!("{result:#}").into()).into()
}
