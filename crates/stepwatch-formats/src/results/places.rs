//! Finds the measurement of a benchmark and a metric.

use foldhash::HashMap;
use stepwatch_model::Measurement;

use super::BenchmarkId;
use crate::interner::Interner;
use crate::text::same_bytes;

/// Bounds the search among neighbours, so that a benchmark with countless metrics stays linear.
const MAX_NEIGHBOURS: u8 = 12;

/// A benchmark's metrics nearly always come together, and comparing a few neighbours is much quicker
/// than a hash table that has outgrown the cache.
#[derive(Default)]
pub(super) struct Places {
    /// By name.
    neighbours: Vec<Neighbours>,
    metrics: Interner,
    /// The measurements that are not among their name's neighbours.
    scattered: HashMap<(BenchmarkId, u32), u32>,
}

/// The first measurements of a name, as long as they follow each other and share a config.
#[derive(Clone, Copy, Default)]
struct Neighbours {
    config: u32,
    start: u32,
    len: u8,
    has_scattered: bool,
}

impl Places {
    #[inline]
    pub fn find(&mut self, id: BenchmarkId, metric: &str, measurements: &[Measurement]) -> Option<usize> {
        let near = *self.neighbours.get(id.name as usize)?;
        let len = if near.config == id.config { near.len } else { 0 };
        let mut places = near.start as usize..near.start as usize + usize::from(len);
        match places.find(|&at| same_bytes(measurements[at].metric.as_bytes(), metric.as_bytes())) {
            None if near.has_scattered => {
                self.scattered.get(&(id, self.metrics.intern(metric))).map(|&at| at as usize)
            }
            found => found,
        }
    }

    pub fn reserve(&mut self, names: usize) {
        self.neighbours.reserve(names);
    }

    /// For a measurement that [`Self::find`] did not find.
    pub fn insert(&mut self, id: BenchmarkId, metric: &str, at: u32) {
        if self.neighbours.len() <= id.name as usize {
            self.neighbours.resize(id.name as usize + 1, Neighbours::default());
        }
        let near = &mut self.neighbours[id.name as usize];
        if near.len == 0 {
            (near.config, near.start) = (id.config, at);
        }
        if near.config == id.config && near.start + u32::from(near.len) == at && near.len < MAX_NEIGHBOURS {
            near.len += 1;
        } else {
            near.has_scattered = true;
            self.scattered.insert((id, self.metrics.intern(metric)), at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measurements_are_found_in_whatever_order_they_came() {
        let together = (0..2 * MAX_NEIGHBOURS).map(|metric| (3, 0, metric));
        let keys: Vec<_> = together.chain([(0, 1, 0), (0, 0, 0), (1, 0, 0), (0, 1, 1), (1, 0, 1)]).collect();
        let (mut places, mut measurements) = (Places::default(), Vec::new());
        for is_known in [false, true] {
            for (at, &(name, config, metric)) in keys.iter().enumerate() {
                let (id, metric) = (BenchmarkId { name, config }, metric.to_string());
                assert_eq!(places.find(id, &metric, &measurements), is_known.then_some(at));
                if !is_known {
                    places.insert(id, &metric, at as u32);
                    measurements.push(Measurement { metric: metric.into(), ..Measurement::default() });
                }
            }
        }
    }
}
