//! A map whose keys are benchmarks.

use foldhash::HashMap;

use super::BenchmarkId;

pub(crate) struct ByBenchmark<T> {
    /// Names are numbered as they come, so a new one goes at the end, with no hashing.
    ascending: Vec<(BenchmarkId, T)>,
    /// Those that came out of that order.
    others: HashMap<BenchmarkId, T>,
}

impl<T> Default for ByBenchmark<T> {
    fn default() -> Self {
        Self { ascending: Vec::new(), others: HashMap::default() }
    }
}

impl<T> ByBenchmark<T> {
    /// Returns the value that the benchmark had.
    pub fn insert(&mut self, benchmark: BenchmarkId, value: T) -> Option<T> {
        if self.is_beyond_all(benchmark) {
            self.ascending.push((benchmark, value));
            return None;
        }
        match self.place(benchmark) {
            Some(at) => Some(std::mem::replace(&mut self.ascending[at].1, value)),
            None => self.others.insert(benchmark, value),
        }
    }

    pub fn get(&self, benchmark: BenchmarkId) -> Option<&T> {
        if self.is_beyond_all(benchmark) {
            return None;
        }
        self.place(benchmark).map(|at| &self.ascending[at].1).or_else(|| self.others.get(&benchmark))
    }

    fn is_beyond_all(&self, benchmark: BenchmarkId) -> bool {
        self.ascending.last().is_none_or(|&(last, _)| last < benchmark)
    }

    fn place(&self, benchmark: BenchmarkId) -> Option<usize> {
        self.ascending.binary_search_by_key(&benchmark, |&(known, _)| known).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_hash_map_in_any_order() {
        let (mut map, mut expected) = (ByBenchmark::default(), HashMap::default());
        let keys = [(1, 0), (3, 0), (3, 0), (2, 0), (3, 1), (0, 1), (2, 0), (1, 0), (4, 0), (0, 1), (1, 0)];
        for (value, (name, config)) in keys.into_iter().enumerate() {
            let benchmark = BenchmarkId { name, config };
            assert_eq!(map.get(benchmark), expected.get(&benchmark));
            assert_eq!(map.insert(benchmark, value), expected.insert(benchmark, value));
        }
    }
}
