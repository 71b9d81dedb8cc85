//! What `codediff` writes besides its report, and what it deletes.

use std::fs;
use std::path::{Path, PathBuf};

use stepwatch_codediff::{Compared, Method, Metric, Pair};
use stepwatch_report::code::numbers::exact;
use stepwatch_report::wording::printable;

use crate::OutputError;

/// A row for each method whose first metric changed, in jit-analyze's columns.
pub fn tsv(compared: &Compared, reconciles: bool) -> String {
    let columns = |metric: Metric| {
        ["Base", "Diff", "Delta", "Percentage"].map(|it| format!("\t{it} {}", metric.name())).concat()
    };
    let mut table = format!("File\tMethod{}\n", Metric::ALL.map(columns).concat());
    for pair in &compared.pairs {
        let is_listed = |it: &&Method| {
            it.delta(compared.summary.first.metric) != 0.0 && (reconciles || !it.is_one_sided())
        };
        for method in pair.changed.iter().filter(is_listed) {
            let names = [&*pair.names[0], &method.name]
                .map(|it| stepwatch_formats::inert_cell(&printable(it)).into_owned());
            let numbers = Metric::ALL.into_iter().flat_map(|metric| {
                let [base, diff] = method.metrics.map(|side| side[metric]);
                [base, diff, diff - base, if base == 0.0 { 0.0 } else { (diff - base) / base }].map(exact)
            });
            table.extend(names.into_iter().chain(numbers).map(|cell| cell + "\t"));
            table.push('\n');
        }
    }
    table
}

/// The files and methods that only one side has, as jit-analyze's `--warn` lists them.
pub fn one_sided(compared: &Compared) -> String {
    let mut text = String::new();
    let summary = &compared.summary;
    for (own, other, files) in
        [("base", "diff", &summary.files_only_in_base), ("diff", "base", &summary.files_only_in_diff)]
    {
        if !files.is_empty() {
            text += &format!(
                "Warning: {} files in {own} but not in {other}.\n\nOnly in {own} files:\n",
                files.len()
            );
            text.extend(files.iter().map(|file| printable(file) + "\n"));
        }
    }
    for pair in compared.pairs.iter().filter(|pair| pair.changed.iter().any(Method::is_one_sided)) {
        text += &format!("Mismatched methods in {}\n", printable(&pair.names[0]));
        for (heading, absent) in [("Base:\n", 1), ("Diff:\n", 0)] {
            let own = pair.changed.iter().filter(|it| it.counts[absent] == 0);
            let rows: String = own.map(|it| format!("    {}\n", printable(&it.name))).collect();
            text.extend((!rows.is_empty()).then(|| heading.to_owned() + &rows));
        }
    }
    text
}

/// Deletes both files of each pair that no list of `count` top files names, and says how many it deleted.
pub fn retain_top_files(compared: &Compared, count: usize) -> Result<usize, OutputError> {
    let mut kept = Vec::new();
    for totals in compared.summary.metrics() {
        let (regressions, improvements) = totals.files.split_at(totals.files_regressed);
        let mut improvements: Vec<_> = improvements.iter().collect();
        improvements.sort_by(|a, b| a.delta.total_cmp(&b.delta));
        kept.extend(
            regressions.iter().take(count).chain(improvements.into_iter().take(count)).map(|it| &it.name),
        );
    }
    let is_unlisted = |(pair, _): &(&Pair, _)| !kept.contains(&&pair.names[1]);
    let unlisted = compared.pairs.iter().zip(&compared.paths).filter(is_unlisted);
    let paths: Vec<&PathBuf> = unlisted.flat_map(|(_, paths)| paths.iter().flatten()).collect();
    let delete = |path: &Path| {
        fs::remove_file(path).map_err(|cause| OutputError::Undeletable {
            flag: "--retain-only-top-files",
            path: path.into(),
            cause,
        })
    };
    paths.iter().try_for_each(|path| delete(path)).map(|()| paths.len())
}
