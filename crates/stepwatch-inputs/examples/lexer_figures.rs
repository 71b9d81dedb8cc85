//! Measures what exact quotas save, and what they cost. Prints a row for each run: its case, its way,
//! and its wall and CPU time in nanoseconds.
//!
//! - `lexer_figures lex TOKENS RUNS` lexes planned inputs, and inputs whose tokens are drawn independently.
//! - `lexer_figures generate TOKENS RUNS` makes plans and generates from them.

#[path = "../benches/lexer/cases.rs"]
mod cases;
#[path = "../benches/lexer/lexer.rs"]
mod lexer;

use std::error::Error;
use std::hint::black_box;
use std::io::{Write, stdout};
use std::time::Instant;

use cases::Case;
use stepwatch_inputs::Random;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (measure, tokens, runs): (fn(&Case, u64, u64) -> Result, _, _) = match arguments.as_slice() {
        [task, tokens, runs] if task == "lex" => (lex, tokens, runs),
        [task, tokens, runs] if task == "generate" => (generate, tokens, runs),
        _ => return Err("usage: lexer_figures lex|generate TOKENS RUNS".into()),
    };
    cases::all()?.iter().try_for_each(|case| measure(case, tokens.parse()?, runs.parse()?))
}

fn lex(case: &Case, tokens: u64, runs: u64) -> Result {
    let (plan, mut random) = (case.plan(tokens)?, Random::from_env()?);
    let mut draws = Draws(random.seed());
    // Written once, or the first run would pay for the pages of all.
    let mut lexed = vec![lexer::Token { kind: lexer::Kind::Unknown, start: 0, end: 1 }; tokens.try_into()?];
    black_box(&mut lexed);
    let mut measure = |way, text: &str| {
        lexed.clear();
        timed(case, way, || lexer::lex(text, black_box(&mut lexed)))
    };
    for _ in 0..runs {
        measure("exact", &plan.generate(&mut random))?;
        measure("independent", &draws.text(case, tokens)?)?;
    }
    Ok(())
}

fn generate(case: &Case, tokens: u64, runs: u64) -> Result {
    let mut random = Random::from_env()?;
    for _ in 0..runs {
        let plan = timed(case, "plan", || case.plan(tokens))??;
        timed(case, "generate", || plan.generate(&mut random))?;
    }
    Ok(())
}

fn timed<T>(case: &Case, way: &str, work: impl FnOnce() -> T) -> Result<T> {
    let (start_on_cpu, start) = (cpu_nanoseconds(), Instant::now());
    let result = black_box(work());
    let (wall, cpu) = (start.elapsed().as_nanos(), cpu_nanoseconds() - start_on_cpu);
    writeln!(stdout(), "{} {way} {wall} {cpu}", case.name)?;
    Ok(result)
}

/// This thread's time on a CPU, which leaves out waiting for one. It is 0 except on Linux.
fn cpu_nanoseconds() -> u64 {
    // Yielding makes the scheduler bring its count up to date.
    std::thread::yield_now();
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    statistics.split(' ').next().and_then(|it| it.parse().ok()).unwrap_or(0)
}

/// The usual way: each token's kind, length and characters are drawn afresh, from the same distributions.
struct Draws(u64);

impl Draws {
    fn text(&mut self, case: &Case, tokens: u64) -> Result<String> {
        const CHARACTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
        const LETTERS: usize = 52;
        const URN: u64 = 20_000;
        let symbols = cases::symbols()?;
        let (symbols, lengths) = (urn(symbols.quotas(URN)), urn(case.lengths.quotas(URN)));
        let mut text = String::new();
        for index in 1..=tokens {
            let percent = self.below(100) as f64;
            if percent < case.keyword_percent {
                text += self.pick(&lexer::KEYWORDS);
            } else if percent < case.keyword_percent + case.symbol_percent {
                text += self.pick(&symbols);
            } else {
                text.push(self.pick(&CHARACTERS[..LETTERS]).into());
                (1..self.pick(&lengths)).for_each(|_| text.push(self.pick(CHARACTERS).into()));
            }
            text.push(if index % 8 == 0 || index == tokens { '\n' } else { ' ' });
        }
        Ok(text)
    }

    fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.below(values.len())]
    }

    /// The high bits of Knuth's MMIX generator.
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }
}

fn urn<T: Copy>(quotas: Vec<(&T, u64)>) -> Vec<T> {
    quotas.into_iter().flat_map(|(&value, quota)| std::iter::repeat_n(value, quota as usize)).collect()
}
