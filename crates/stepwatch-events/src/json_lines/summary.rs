//! The metrics of JSON lines: a count of each kind, and the mean and maximum of each of its numbers.

use std::collections::BTreeMap;

use stepwatch_model::Unit;

use crate::Metric;

/// Each becomes a series or two, and a stream that has more is using ids as names.
const MOST_KINDS: usize = 100;
const MOST_FIELDS: usize = 200;

#[derive(Default)]
pub(super) struct Summary {
    events: usize,
    kinds: BTreeMap<String, Kind>,
    fields: usize,
    is_partial: bool,
}

#[derive(Default)]
struct Kind {
    events: usize,
    fields: BTreeMap<String, Field>,
}

struct Field {
    unit: Unit,
    count: usize,
    sum: f64,
    max: f64,
}

impl Summary {
    pub fn count(&mut self, kind: &str) {
        self.events += 1;
        if !self.kinds.contains_key(kind) && self.kinds.len() < MOST_KINDS {
            self.kinds.insert(kind.into(), Kind::default());
        }
        match self.kinds.get_mut(kind) {
            Some(kind) => kind.events += 1,
            None => self.is_partial = true,
        }
    }

    pub fn add(&mut self, kind: &str, name: &str, unit: &Unit, value: f64) {
        let Some(kind) = self.kinds.get_mut(kind) else { return };
        if !kind.fields.contains_key(name) && self.fields < MOST_FIELDS {
            self.fields += 1;
            kind.fields.insert(name.into(), Field { unit: unit.clone(), count: 0, sum: 0.0, max: value });
        }
        match kind.fields.get_mut(name).filter(|field| field.unit == *unit) {
            Some(field) => {
                (field.count, field.sum, field.max) =
                    (field.count + 1, field.sum + value, field.max.max(value))
            }
            None => self.is_partial = true,
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.kinds.values_mut().for_each(|kind| kind.fields.retain(|field, _| field != name));
    }

    pub fn finish(self, notes: &mut Vec<String>) -> Vec<Metric> {
        if self.is_partial {
            notes.push(format!(
                "has over {MOST_KINDS} kinds, over {MOST_FIELDS} numeric fields or a field in two units, so some have no metric"
            ));
        }
        let count = |name: String, events: usize| Metric {
            zero_if_absent: true,
            ..Metric::new(name, Unit::Unspecified, events as f64)
        };
        let mut metrics = vec![count("total_events".into(), self.events)];
        for (kind, Kind { events, fields }) in self.kinds {
            metrics.push(count(format!("{kind}.count"), events));
            for (name, Field { unit, count, sum, max }) in fields {
                metrics.push(Metric::new(format!("{kind}.{name}_mean"), unit.clone(), sum / count as f64));
                metrics.push(Metric::new(format!("{kind}.{name}_max"), unit, max));
            }
        }
        metrics
    }
}
