//! `stepwatch.toml`, and the values of flags.

use std::sync::LazyLock;

use stepwatch_app::inputs::{Lengths, Mix};
use stepwatch_app::pull_request::{Gate, Head};
use stepwatch_app::{Settings, parse_duration, parse_size};
use stepwatch_codediff::{Budget, Metric};
use stepwatch_formats::{ReadOptions, clean_text, parse_time, parse_unit, read_history};
use stepwatch_lab::engine::Runs;
use stepwatch_lab::process::Cpus;
use stepwatch_model::History;

use crate::scratch::Scratch;
use crate::seeds::{blocks, located, texts};
use crate::{Outcome, Target, checks};

pub const SETTINGS: Target = Target {
    name: "settings",
    run: settings,
    seeds: || {
        let pages = "bisect code-in-ci forges issues policy reports server settings work".split(' ');
        pages.flat_map(|page| blocks(&format!("docs/{page}.md"), "toml")).collect()
    },
    sources: &[
        "app/src/settings",
        "analysis/src/settings.rs",
        "forge/src/settings.rs",
        "report/src/settings.rs",
        "report/src/template",
    ],
};

pub const VALUE: Target = Target {
    name: "value",
    run: value,
    seeds: || texts("fuzz/seeds/values.txt")[0].lines().map(Vec::from).collect(),
    sources: &["formats/src/date.rs", "formats/src/units.rs", "store/src/postgres/address.rs"],
};

/// It has an incident, whose report fills in the templates.
static HISTORY: LazyLock<History> = LazyLock::new(|| {
    read_history(&[located("fuzz/seeds/table/step.csv")], &ReadOptions::default()).unwrap().history
});

fn settings(input: &[u8]) -> Outcome {
    let settings = Settings::load(Some(&Scratch::new().write("stepwatch.toml", input)))
        .inspect_err(|error| assert!(error.to_string().contains("stepwatch.toml"), "{error}"))?;
    checks::history(HISTORY.clone(), &settings);
    Ok(())
}

/// Every parser of one short text gets it. An address is never connected to.
fn value(input: &[u8]) -> Outcome {
    let text = str::from_utf8(input)?;
    let (_, factor, _) = parse_unit(text);
    assert!(factor.is_finite() && factor > 0.0);
    let clean = clean_text(text);
    assert_eq!(clean_text(&clean), clean, "a stored name would not match itself");
    let taken = [
        text.parse().map(|cpus: Cpus| assert_eq!(cpus.to_string().parse().ok(), Some(cpus))).is_ok(),
        text.parse().map(|it: Budget| assert!(it.to_string().parse::<Budget>().is_ok(), "{it}")).is_ok(),
        text.parse::<Metric>().is_ok(),
        text.parse::<Runs>().is_ok(),
        text.parse::<Lengths>().is_ok(),
        text.parse::<Mix>().is_ok(),
        text.parse::<Gate>().is_ok(),
        text.parse::<Head>().is_ok(),
        parse_time(text).is_some(),
        parse_duration(text).is_ok(),
        parse_size(text).is_ok(),
        stepwatch_git::web_url(text).is_some(),
        stepwatch_store::check_address(text).is_ok(),
    ];
    if taken.contains(&true) { Ok(()) } else { Err("no flag takes this".into()) }
}
