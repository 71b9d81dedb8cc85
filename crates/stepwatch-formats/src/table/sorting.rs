//! Sorts the columns that nobody declared into config and fact, by name and by content.

use foldhash::HashSet;

use super::contexts::Contexts;
use super::draft::Draft;
use super::drafts::Drafts;
use super::layout::{Layout, Leaning};
use crate::ColumnSort;
use crate::message::listed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Config,
    Fact,
    Dropped,
}

/// One for each loose column.
pub(super) fn sort_columns(drafts: &Drafts) -> Vec<Sort> {
    let sort = |index: usize| {
        let leaning = drafts.layout.loose[index].leaning;
        let values = &drafts.contexts.loose[index].values;
        let pattern = || Pattern::of(drafts, index);
        let is_config = match leaning {
            _ if drafts.contexts.loose[index].dropped => return Sort::Dropped,
            Leaning::DeclaredFact | Leaning::NamedLikeFact => false,
            Leaning::NamedLikeConfig => pattern().values_recur(),
            Leaning::Unknown => !numbers_repetitions(values.iter().skip(1)) && pattern().splits_points(),
        };
        if is_config { Sort::Config } else { Sort::Fact }
    };
    (0..drafts.layout.loose.len()).map(sort).collect()
}

/// What a store should remember of the sorting, by the columns' names in lower case.
pub(super) fn choices(layout: &Layout, sorts: &[Sort]) -> Vec<(String, ColumnSort)> {
    let name = |column: usize| layout.names[column].to_lowercase();
    let undeclared =
        layout.loose.iter().zip(sorts).filter(|(loose, _)| loose.leaning != Leaning::DeclaredFact);
    let by_content = undeclared.map(|(loose, sort)| match sort {
        Sort::Config => (name(loose.column), ColumnSort::Config),
        Sort::Fact => (name(loose.column), ColumnSort::Fact),
        Sort::Dropped => (name(loose.column), ColumnSort::Ignored),
    });
    let by_name = layout.named_configs.iter().map(|&column| (name(column), ColumnSort::Config));
    by_content.chain(by_name).chain(layout.settled.iter().cloned()).collect()
}

/// Says how the columns were sorted, unless all were declared.
pub(super) fn describe(drafts: &Drafts, sorts: &[Sort]) -> Option<String> {
    let layout = drafts.layout;
    let sorted_as = |wanted: Sort| -> Vec<usize> {
        let undeclared =
            layout.loose.iter().zip(sorts).filter(|(loose, _)| loose.leaning != Leaning::DeclaredFact);
        undeclared.filter(|&(_, &sort)| sort == wanted).map(|(loose, _)| loose.column).collect()
    };
    let parts: Vec<_> = [
        ("config, which splits series", [layout.named_configs.clone(), sorted_as(Sort::Config)].concat()),
        ("facts, which do not split series", sorted_as(Sort::Fact)),
        ("left out for having too many different values", sorted_as(Sort::Dropped)),
        ("left out", layout.ignored.clone()),
    ]
    .into_iter()
    .filter(|(_, columns)| !columns.is_empty())
    .map(|(sort, columns)| {
        format!("{sort}: {}", listed(columns.iter().map(|&column| layout.names[column].as_str())))
    })
    .collect();
    (!parts.is_empty()).then(|| {
        format!("sorted the other columns ({}); `--config-column`, `--fact-column` and `--ignore-column` change this", parts.join("; "))
    })
}

/// Whether the values count 1, 2, 3 or 0, 1, 2, as the samples of one run do.
fn numbers_repetitions<'a>(values: impl Iterator<Item = &'a str>) -> bool {
    let Ok(mut numbers) = values.map(str::parse::<usize>).collect::<Result<Vec<_>, _>>() else {
        return false;
    };
    numbers.sort_unstable();
    numbers.len() >= 3 && numbers[0] <= 1 && numbers.windows(2).all(|pair| pair[1] - pair[0] == 1)
}

/// How a column's values fall on the points of the drafts in which it varies.
#[derive(Default)]
struct Pattern {
    drafts: usize,
    points: usize,
    /// Points that have several of its values, and those that have equally many samples of each.
    split_points: usize,
    evenly_split_points: usize,
    /// What there would be if the column split series.
    series_if_config: usize,
    points_if_config: usize,
}

impl Pattern {
    fn of(drafts: &Drafts, column: usize) -> Self {
        let mut pattern = Self::default();
        for draft in drafts.groups.iter().flat_map(|group| &group.drafts) {
            pattern.add(draft, &drafts.contexts, column);
        }
        pattern
    }

    fn add(&mut self, draft: &Draft, contexts: &Contexts, column: usize) {
        let labels = draft.contexts.iter().map(|&context| contexts.all[context as usize].labels[column]);
        let distinct = labels.clone().collect::<HashSet<_>>().len();
        if distinct < 2 {
            return;
        }
        self.drafts += 1;
        self.series_if_config += distinct;
        let mut samples: Vec<_> = draft.commits.iter().zip(labels).collect();
        samples.sort_unstable();
        for point in samples.chunk_by(|a, b| a.0 == b.0) {
            let sizes = || point.chunk_by(|a, b| a.1 == b.1).map(<[_]>::len);
            let values = sizes().count();
            self.points += 1;
            self.points_if_config += values;
            self.split_points += usize::from(values > 1);
            self.evenly_split_points +=
                usize::from(values > 1 && sizes().all(|size| size * values == point.len()));
        }
    }

    /// False for a column such as a runner's name, which would leave series of one point each.
    fn values_recur(&self) -> bool {
        let has_history = self.points > 2 * self.drafts;
        !has_history || self.points_if_config >= 2 * self.series_if_config
    }

    /// Whether commit after commit was measured under each of the same few values, as a matrix of
    /// jobs does. A value that merely happened, such as a count of collections, falls unevenly.
    fn splits_points(&self) -> bool {
        self.drafts > 0
            && self.split_points * 4 >= self.points
            && self.evenly_split_points * 4 >= self.split_points * 3
            && self.points_if_config >= 2 * self.series_if_config
            && self.points_if_config * self.drafts * 2 > self.series_if_config * self.points
    }
}
