//! The outcome of a comparison. It is also the JSON, which scripts rely on: add fields, never rename or remove one.

use serde::{Deserialize, Serialize, Serializer};

use crate::Metric;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    #[serde(flatten)]
    pub first: Totals,
    #[serde(default)]
    pub other_metrics: Vec<Totals>,
    /// Those on both sides.
    pub methods_compared: usize,
    pub methods_with_different_code: usize,
    /// Every method is on both sides, with the same instructions.
    pub same_code: bool,
    pub methods_changed_at_same_size: usize,
    pub changed_at_same_size: Vec<MethodName>,
    pub files_with_text_diffs: usize,
    /// Those whose text changed while no metric did, with the most lines first.
    pub text_only_files: Vec<TextOnly>,
    /// Of all binaries together.
    pub sections: Vec<Change>,
    pub stripped_files: Vec<String>,
    pub files_only_in_base: Vec<String>,
    pub files_only_in_diff: Vec<String>,
    /// The largest changes first.
    pub diffs: Vec<MethodDiff>,
    pub notes: Vec<String>,
}

/// What one metric shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub metric: Metric,
    #[serde(serialize_with = "plain")]
    pub base: f64,
    #[serde(serialize_with = "plain")]
    pub diff: f64,
    #[serde(serialize_with = "plain")]
    pub delta: f64,
    /// The sum of each method's delta over its base, to two decimals.
    pub relative_delta: f64,
    pub exact_relative_delta: f64,
    /// The base and the diff are the user's, and not sums.
    pub overridden: bool,
    pub methods_improved: usize,
    pub methods_regressed: usize,
    pub methods_unchanged: usize,
    /// The one-sided methods, and their sums. Zero unless they were reconciled.
    pub reconciled_methods: Change,
    pub reconciled: Change,
    pub files_improved: usize,
    pub files_regressed: usize,
    pub files_unchanged: usize,
    /// Those that changed, from the worst regression to the best improvement.
    pub files: Vec<Change>,
    pub methods: Vec<MethodChange>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(serialize_with = "plain")]
    pub base: f64,
    #[serde(serialize_with = "plain")]
    pub diff: f64,
    #[serde(serialize_with = "plain")]
    pub delta: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MethodChange {
    pub file: String,
    #[serde(flatten)]
    pub change: Change,
    /// How many listings or symbols have this name.
    pub base_count: usize,
    pub diff_count: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MethodName {
    pub file: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TextOnly {
    pub file: String,
    /// Added and removed.
    pub lines: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MethodDiff {
    pub file: String,
    #[serde(rename = "name")]
    pub method: String,
    /// In the first metric.
    #[serde(serialize_with = "plain")]
    pub base: f64,
    #[serde(serialize_with = "plain")]
    pub diff: f64,
    /// A unified diff.
    pub lines: Vec<String>,
}

/// Bytes are written without `.0`, so that any language reads them as integers.
fn plain<S: Serializer>(&value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if value as i64 as f64 == value {
        serializer.serialize_i64(value as i64)
    } else {
        serializer.serialize_f64(value)
    }
}

impl Change {
    pub fn new(name: impl Into<String>, values: [f64; 2]) -> Self {
        let [base, diff, delta] = [values[0], values[1], values[1] - values[0]].map(crate::metric::tidy);
        Self { name: name.into(), base, diff, delta }
    }

    pub fn ratio(&self) -> f64 {
        self.delta / self.base
    }
}

impl Totals {
    /// The first `count` regressions or improvements, by a key that is above zero for regressions.
    pub fn top_methods(
        &self,
        regressions: bool,
        key: fn(&Change) -> f64,
        count: usize,
    ) -> Vec<&MethodChange> {
        let size = |it: &MethodChange| if regressions { key(&it.change) } else { -key(&it.change) };
        let mut top: Vec<_> = self.methods.iter().filter(|it| size(it) > 0.0).collect();
        top.sort_by(|a, b| {
            size(b)
                .total_cmp(&size(a))
                .then_with(|| (&a.change.name, &a.file).cmp(&(&b.change.name, &b.file)))
        });
        top.truncate(count);
        top
    }

    pub fn override_with(&mut self, totals: [f64; 2]) {
        let Change { base, diff, delta, .. } = Change::new("", totals);
        (self.base, self.diff, self.delta, self.overridden) = (base, diff, delta, true);
    }
}

impl Summary {
    pub fn metrics(&self) -> impl Iterator<Item = &Totals> {
        [&self.first].into_iter().chain(&self.other_metrics)
    }

    pub fn metrics_mut(&mut self) -> impl Iterator<Item = &mut Totals> {
        [&mut self.first].into_iter().chain(&mut self.other_metrics)
    }

    /// For a single pair that was read from copies.
    pub fn rename_files(&mut self, name: &str) {
        let of_diffs = self.diffs.iter_mut().map(|it| &mut it.file);
        let of_names = self.changed_at_same_size.iter_mut().map(|it| &mut it.file);
        let of_methods = self.first.methods.iter_mut().map(|it| &mut it.file);
        let of_files = self.first.files.iter_mut().map(|it| &mut it.name).chain(&mut self.stripped_files);
        of_diffs.chain(of_names).chain(of_methods).chain(of_files).for_each(|file| name.clone_into(file));
    }

    /// Keeps only the methods that lists of `count` rows show.
    pub fn shorten(&mut self, count: usize) {
        self.changed_at_same_size.truncate(count);
        for totals in self.metrics_mut() {
            let keys: [fn(&Change) -> f64; 2] = [|it| it.delta, Change::ratio];
            let lists = keys.map(|key| [true, false].map(|worse| totals.top_methods(worse, key, count)));
            let shown: Vec<_> = lists.into_iter().flatten().flatten().cloned().collect();
            totals.methods.retain(|it| shown.contains(it));
        }
    }
}
