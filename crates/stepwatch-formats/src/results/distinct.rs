//! Keeps apart the benchmarks that one document gives the same name.

use foldhash::HashMap;
use stepwatch_model::Labels;

use super::{BenchmarkId, Sink};
use crate::message::quoted;

#[derive(Default)]
pub(crate) struct Distinct {
    /// Names are numbered as they come, so a new one goes at the end, with no hashing.
    ascending: Vec<BenchmarkId>,
    /// How often each came out of that order.
    others: HashMap<BenchmarkId, u32>,
}

impl Distinct {
    /// The second benchmark called `NAME` becomes `NAME #2`.
    pub fn benchmark(&mut self, sink: &mut Sink, name: &str, config: &Labels) -> BenchmarkId {
        let benchmark = sink.benchmark_in(name, config);
        let count = self.count(benchmark);
        if count == 2 {
            sink.note(
                None,
                format!("several benchmarks are called {}, so the later ones are numbered", quoted(name)),
            );
        }
        if count == 1 { benchmark } else { sink.benchmark_in(&format!("{name} #{count}"), config) }
    }

    /// How often the benchmark has come, this time included.
    fn count(&mut self, benchmark: BenchmarkId) -> u32 {
        if self.ascending.last().is_none_or(|&last| last < benchmark) {
            self.ascending.push(benchmark);
            return 1;
        }
        let count = self.others.entry(benchmark).or_default();
        *count += 1;
        *count + u32::from(self.ascending.binary_search(&benchmark).is_ok())
    }
}
