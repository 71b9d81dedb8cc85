//! Fuzzes the target that `STEPWATCH_FUZZ_TARGET` names, or else lists the targets. One program serves them all,
//! since each would take long to link.
//!
//! It first writes the target's seeds into the folder `STEPWATCH_FUZZ_SEEDS`, if that is set.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, process};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use stepwatch_fuzz::mutation::mutate;
use stepwatch_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let Ok(name) = env::var("STEPWATCH_FUZZ_TARGET") else {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        process::exit(0)
    };
    TARGETS.iter().find(|target| target.name == name).expect("STEPWATCH_FUZZ_TARGET names no target")
});
static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| TARGET.words());

fn start() {
    LazyLock::force(&WORDS);
    // Handing work to other threads would take longer than the work.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    if let Some(folder) = env::var_os("STEPWATCH_FUZZ_SEEDS") {
        for (number, seed) in (TARGET.seeds)().iter().enumerate() {
            fs::write(Path::new(&folder).join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

fuzz_target!(init: start(), |input: &[u8]| {
    if let Err(error) = (TARGET.run)(input) {
        assert_ne!(error.to_string(), "");
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match mutate(&data[..size], &WORDS, seed).filter(|mutant| mutant.len() <= max_size) {
        Some(mutant) => {
            data[..mutant.len()].copy_from_slice(&mutant);
            mutant.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});
