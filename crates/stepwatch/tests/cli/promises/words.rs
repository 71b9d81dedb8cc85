//! The words that programs match on in JSON. No story gives them all, so they are read from the code that spells
//! them, and `json.rs` checks that real output has no others.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use quote::ToTokens;
use stepwatch_codediff::Metric;
use syn::{ImplItem, Item};

use super::snapshot::{Lines, assert_kept};
use super::variables::files_in;

/// The fields, what has them, and the file and item that spell their words. `name(` is each call's first argument.
const SPELLINGS: &[(&str, &str, &str, &str)] = &[
    ("action", "file", "app/src/stored/filing/mod.rs", "ActionKind::as_str"),
    ("better", "a series", "model/src/series.rs", "Better::as_str"),
    ("checks[].name", "any rules", "analysis/src/checks/mod.rs", "check("),
    ("checks[].name", "the autofiler's rules", "analysis/src/checks/autofiler.rs", "check("),
    ("checks[].name", "the default rules", "analysis/src/checks/default.rs", "check("),
    ("comment or status", "a posted result", "app/src/json/posting.rs", "posted_json"),
    ("comparisons[].reason", "a comparison", "model/src/comparison.rs", "Reason::as_str"),
    ("direction", "a change", "model/src/change.rs", "Direction::as_str"),
    ("evidence", "a comparison", "model/src/comparison.rs", "Evidence::as_str"),
    ("finding or place", "a parting", "app/src/json/parting.rs", "parting"),
    ("kind", "a change", "model/src/change.rs", "ChangeKind::as_str"),
    ("kind", "a separator", "explain/src/separators/mod.rs", "Source::as_str"),
    ("kind", "a trend", "explain/src/order/mod.rs", "TrendKind::as_str"),
    ("kind", "a trial or job", "model/src/trial.rs", "TrialKind::as_str"),
    ("kind", "an event", "model/src/ledger.rs", "EventKind::as_str"),
    ("observation", "explain", "explain/src/observations.rs", "Observation::as_str"),
    ("of", "a parting's difference", "app/src/json/parting.rs", "difference"),
    ("outcome", "a trial", "model/src/trial.rs", "TrialOutcome::as_str"),
    ("outcome", "an unmeasured benchmark", "model/src/results.rs", "Outcome::as_str"),
    ("outcome", "bisect", "app/src/json/bisection.rs", "bisection"),
    ("rules", "detect", "app/src/json/detection.rs", "with_incidents"),
    ("scopes[]", "a token", "app/src/stored/tokens.rs", "Scope::as_str"),
    ("side", "a comparison", "model/src/comparison.rs", "SIDES"),
    ("state", "a job", "app/src/stored/jobs/queue.rs", "ListedJob::from"),
    ("state", "an incident", "model/src/incident.rs", "IncidentState::as_str"),
    ("stop", "run and versus", "lab/src/engine.rs", "Stop::as_str"),
    ("task", "ci", "../stepwatch/src/commands/ci/plan.rs", "Plan::task"),
    ("triage", "an incident's series", "model/src/ledger.rs", "Verdict::as_str"),
    ("verdict", "a comparison", "model/src/comparison.rs", "Verdict::as_str"),
];

/// Those of each spelling.
static WORDS: LazyLock<Vec<Vec<String>>> =
    LazyLock::new(|| SPELLINGS.iter().map(|&(.., file, item)| words_of(file, item)).collect());

fn located(file: &str) -> PathBuf {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.join(if file.starts_with("..") { file.into() } else { format!("../stepwatch-{file}") })
}

/// The name and code of each function, method and constant.
fn items(text: &str) -> Vec<(String, String)> {
    let code = |it: &dyn ToTokens| it.to_token_stream().to_string();
    let mut items = Vec::new();
    for item in syn::parse_file(text).unwrap().items {
        match item {
            Item::Const(it) => items.push((code(&it.ident), code(&it.expr))),
            Item::Fn(it) => items.push((code(&it.sig.ident), code(&it.block))),
            Item::Impl(it) => {
                let owner: String = code(&it.self_ty).chars().take_while(|it| it.is_alphanumeric()).collect();
                items.extend(it.items.iter().filter_map(|item| match item {
                    ImplItem::Fn(it) => Some((format!("{owner}::{}", it.sig.ident), code(&it.block))),
                    _ => None,
                }));
            }
            _ => {}
        }
    }
    items
}

/// The string literals that are one word. Printed code has a space or a sign between any two literals.
fn literals(code: &str) -> impl Iterator<Item = String> {
    let is_word =
        |it: &&str| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || "_-".contains(it));
    code.split('"').filter(is_word).map(Into::into)
}

fn words_of(file: &str, item: &str) -> Vec<String> {
    let items = items(&fs::read_to_string(located(file)).unwrap_or_default());
    let mut words = Vec::new();
    for (name, code) in items {
        match item.strip_suffix('(') {
            Some(callee) => {
                let calls = code.split(&format!("{callee} (")).skip(1).map(String::from).collect::<Vec<_>>();
                words.extend(
                    calls.iter().filter(|it| it.starts_with('"')).filter_map(|it| literals(it).next()),
                );
            }
            None if name == item => words.extend(literals(&code)),
            None => {}
        }
    }
    assert!(!words.is_empty(), "{file} has no words in `{item}`; tell words.rs where they have gone");
    words
}

/// For text at any path of a command's JSON.
pub fn assert_is_listed(path: &str, text: &str) {
    let has_field = |fields: &str| fields.split(" or ").any(|field| path.ends_with(&format!(".{field}")));
    let lists = SPELLINGS.iter().zip(&*WORDS).filter(|((fields, ..), _)| has_field(fields));
    let words: Vec<&str> = lists.flat_map(|(_, words)| words).map(String::as_str).collect();
    assert!(words.is_empty() || words.contains(&text), "tell words.rs what spells {text:?} in `{path}`");
}

#[test]
fn the_words_in_json_keep_their_spelling() {
    let mut lines = Lines::new();
    for ((fields, owner, ..), words) in SPELLINGS.iter().zip(&*WORDS) {
        lines.extend(words.iter().map(|word| format!("{owner}: {fields} may be {word:?}")));
    }
    lines.extend(Metric::ALL.map(|metric| format!("code: metric may be {:?}", metric.name())));
    assert_kept("words", &lines);
}

#[test]
fn every_type_that_spells_its_variants_is_listed() {
    for package in ["app", "analysis", "bisect", "codediff", "events", "explain", "lab", "model", "server"] {
        for file in files_in(&located(&format!("{package}/src"))) {
            let text = fs::read_to_string(&file).unwrap_or_default();
            if !text.contains("fn as_str(self)") {
                continue;
            }
            for (name, code) in items(&text).iter().filter(|(name, _)| name.ends_with("::as_str")) {
                let is_listed =
                    SPELLINGS.iter().any(|&(.., path, item)| located(path) == file && item == name);
                assert!(
                    is_listed || literals(code).next().is_none(),
                    "tell words.rs of `{name}` in {file:?}"
                );
            }
        }
    }
}
