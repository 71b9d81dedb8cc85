//! Keeps apart the benchmarks that one document gives the same name.

use stepwatch_model::Labels;

use super::{BenchmarkId, ByBenchmark, Sink};
use crate::message::quoted;

#[derive(Default)]
pub(crate) struct Distinct {
    counts: ByBenchmark<u32>,
}

impl Distinct {
    /// The second benchmark called `NAME` becomes `NAME #2`.
    pub fn benchmark(&mut self, sink: &mut Sink, name: &str, config: &Labels) -> BenchmarkId {
        let benchmark = sink.benchmark_in(name, config);
        let count = self.counts.get(benchmark).map_or(1, |count| count + 1);
        self.counts.insert(benchmark, count);
        if count == 2 {
            sink.note(
                None,
                format!("several benchmarks are called {}, so the later ones are numbered", quoted(name)),
            );
        }
        if count == 1 { benchmark } else { sink.benchmark_in(&format!("{name} #{count}"), config) }
    }
}
