//! The list of targets.

mod code;
mod events;
mod forge;
mod formats;
mod inputs;
mod lab;
mod settings;
mod setup;
mod store;

use crate::Target;

pub const TARGETS: &[Target] = &[
    formats::TABLE,
    formats::RUNS,
    formats::DATA_JS,
    formats::ASV,
    formats::HARNESS,
    formats::CRITERION,
    formats::CONSOLE,
    code::LISTING,
    code::NATIVE,
    events::NETTRACE,
    events::JSON_LINES,
    lab::BENCHFILE,
    lab::JOURNAL,
    settings::SETTINGS,
    settings::VALUE,
    setup::INIT,
    inputs::SOURCE,
    inputs::HISTOGRAM,
    forge::CODEOWNERS,
    forge::ISSUE,
    forge::SAVED_RESULT,
    store::TILE,
    store::UPLOAD,
    store::DATA_BRANCH,
];
