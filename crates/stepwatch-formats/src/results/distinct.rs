//! Keeps apart the benchmarks that one document gives the same name.

use foldhash::HashMap;
use stepwatch_model::Labels;

use super::{BenchmarkId, Sink};
use crate::message::quoted;

#[derive(Default)]
pub(crate) struct Distinct(HashMap<BenchmarkId, u32>);

impl Distinct {
    /// The second benchmark called `NAME` becomes `NAME #2`.
    pub fn benchmark(&mut self, sink: &mut Sink, name: &str, config: &Labels) -> BenchmarkId {
        let benchmark = sink.benchmark_in(name, config);
        let count = self.0.entry(benchmark).and_modify(|count| *count += 1).or_insert(1);
        if *count == 2 {
            sink.note(
                None,
                format!("several benchmarks are called {}, so the later ones are numbered", quoted(name)),
            );
        }
        if *count == 1 { benchmark } else { sink.benchmark_in(&format!("{name} #{count}"), config) }
    }
}
