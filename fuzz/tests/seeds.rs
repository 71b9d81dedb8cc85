//! Keeps the targets working without libFuzzer.

use stepwatch_fuzz::TARGETS;
use stepwatch_fuzz::mutation::mutate;

/// One test, since a target changes the working folder.
#[test]
fn each_target_accepts_its_seeds_and_survives_a_few_changes() {
    let mut refusals = Vec::new();
    for target in TARGETS {
        let (seeds, words) = ((target.seeds)(), target.words());
        // The compiler on Windows makes no binary that stepwatch reads.
        if cfg!(windows) && target.name == "native" {
            continue;
        }
        assert!(!seeds.is_empty(), "{} has no seed", target.name);
        for (number, seed) in seeds.iter().enumerate() {
            refusals
                .extend((target.run)(seed).err().map(|error| format!("{} {number}: {error}", target.name)));
        }
        for mutant in (0..8).filter_map(|turn| mutate(&seeds[0], &words, turn)) {
            let _ = (target.run)(&mutant);
        }
    }
    assert!(refusals.is_empty(), "{refusals:#?}");
}
