//! A lexer's benchmarks, in bytes and tokens per second: `cargo bench -p stepwatch-inputs`.

mod cases;
mod lexer;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use stepwatch_inputs::Random;

const TOKENS: u64 = 100_000;

fn lex(criterion: &mut Criterion) {
    let seed = Random::from_env().unwrap().seed();
    eprintln!("STEPWATCH_SEED={seed} replays these inputs");

    let mut group = criterion.benchmark_group("lex");
    for case in cases::all().unwrap() {
        let tokens = case.plan(TOKENS).unwrap();
        // One for each case, so that its inputs do not depend on how many iterations the others took.
        let mut random = Random::from_seed(seed);
        group.throughput(Throughput::ElementsAndBytes { elements: tokens.count(), bytes: tokens.bytes() });
        group.bench_function(&case.name, |bencher| {
            bencher.iter_batched_ref(
                || (tokens.generate(&mut random), Vec::with_capacity(TOKENS as usize)),
                |(text, lexed)| lexer::lex(text, lexed),
                BatchSize::PerIteration,
            );
        });
    }
    group.finish();
}

criterion_group!(benches, lex);
criterion_main!(benches);
