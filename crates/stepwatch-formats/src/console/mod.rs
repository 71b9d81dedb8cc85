//! What harnesses print to a console, as a terminal or a CI log keeps it.
//!
//! A log is cleaned once (`log`). Then each reader whose marker it holds walks its lines (`scan`), passing
//! over those that are not its own.

mod benchmark_js;
mod cargo;
mod catch2;
mod go;
mod hyperfine;
mod jmh;
mod log;
mod perf;
mod pyperf;
mod pytest_benchmark;
mod scan;
mod vitest;

pub(crate) use log::clean;

use crate::results::Harness;

pub(crate) const HARNESSES: &[Harness] = &[
    go::TEXT,
    go::JSON,
    cargo::criterion::CONSOLE,
    cargo::divan::CONSOLE,
    cargo::iai::CONSOLE,
    cargo::iai_json::JSON,
    // After the harnesses whose names it may share.
    cargo::libtest::CONSOLE,
    cargo::libtest::JSON,
    catch2::console::CONSOLE,
    catch2::xml::XML,
    benchmark_js::CONSOLE,
    jmh::CONSOLE,
    pytest_benchmark::CONSOLE,
    pyperf::CONSOLE,
    hyperfine::CONSOLE,
    vitest::CONSOLE,
    perf::table::TABLE,
    perf::rows::SEPARATED,
    perf::rows::JSON,
];
