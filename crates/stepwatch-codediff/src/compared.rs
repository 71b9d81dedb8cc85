//! Compares two files or two folders, and sums up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::file::{CodeFile, Kind};
use crate::selection::{self, name_of};
use crate::summary::{Change, MethodChange, MethodDiff, MethodName, TextOnly, Totals};
use crate::{Error, Method, Metric, Pair, Selection, Summary, open};

#[derive(Debug, Clone)]
pub struct Options {
    pub selection: Selection,
    /// The first orders the diffs. Without any, the code size.
    pub metrics: Vec<Metric>,
    /// A one-sided method is compared with zero, and not left out.
    pub reconciles: bool,
    /// So is a one-sided file.
    pub reconciles_files: bool,
    /// Texts that say only where a binary was built.
    pub build_names: Vec<String>,
    /// Each side is one file.
    pub joins_files: bool,
    pub compares_text: bool,
    pub most_diffs: usize,
    /// Only methods with this pattern in their name get a diff.
    pub method: Option<String>,
    /// Diffs keep addresses, labels and comments.
    pub is_raw: bool,
    /// Unchanged lines around each change.
    pub context: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            metrics: Vec::new(),
            reconciles: true,
            reconciles_files: false,
            build_names: Vec::new(),
            joins_files: false,
            compares_text: true,
            most_diffs: 20,
            method: None,
            is_raw: false,
            context: 3,
        }
    }
}

impl Options {
    pub fn first_metric(&self) -> Metric {
        self.metrics.first().copied().unwrap_or_default()
    }
}

#[derive(Debug)]
pub struct Compared {
    /// By name.
    pub pairs: Vec<Pair>,
    /// The files of each.
    pub paths: Vec<[Vec<PathBuf>; 2]>,
    pub summary: Summary,
}

#[derive(Default)]
struct Plan {
    names: Vec<[String; 2]>,
    paths: Vec<[Vec<PathBuf>; 2]>,
    one_sided: [Vec<String>; 2],
    /// Pairs that are not read, and whose text counts all the same.
    others: Vec<[PathBuf; 2]>,
}

/// A pair, with what its files said.
struct Read {
    pair: Pair,
    /// By each side.
    given: [Vec<Metric>; 2],
    notes: Vec<String>,
}

pub fn compare(sides: [&Path; 2], options: &Options) -> Result<Compared, Error> {
    let Plan { names, paths, one_sided: [files_only_in_base, files_only_in_diff], others } =
        plan(sides, options)?;
    // One at a time, since a single file may be a fifth of the whole. Of several errors, the first is told.
    let reads: Vec<_> = names
        .into_par_iter()
        .zip(&paths)
        .with_max_len(1)
        .map(|(names, paths)| read(names, paths, options))
        .collect();
    let reads: Vec<Read> = reads.into_iter().collect::<Result<_, _>>()?;
    let metrics = || [options.first_metric()].into_iter().chain(options.metrics.iter().skip(1).copied());
    for (side, path) in sides.into_iter().enumerate() {
        let is_given = |metric: &Metric| reads.iter().any(|it| it.given[side].contains(metric));
        match metrics().find(|metric| !is_given(metric)) {
            Some(Metric::CodeSize) => {
                return Err(Error::new(path, "holds no code: there is no listing or function in it"));
            }
            Some(metric) => {
                let given: Vec<_> = Metric::ALL.into_iter().filter(is_given).map(Metric::name).collect();
                let problem = format!(
                    "gives no {}, only {}; a checked JIT prints the most",
                    metric.name(),
                    given.join(", ")
                );
                return Err(Error::new(path, problem));
            }
            None => {}
        }
    }
    let mut notes: Vec<String> = reads.iter().flat_map(|it| &it.notes).cloned().collect();
    let differs =
        |[base, diff]: &[PathBuf; 2]| selection::have_same_bytes([base, diff]).is_ok_and(|same| !same);
    let has_listings = reads.iter().all(|it| it.pair.sections.is_empty());
    let others: Vec<_> = others.into_iter().filter(|it| has_listings && differs(it)).collect();
    let is_unasked = options.selection.extension.is_none() && options.selection.filter.is_none();
    let binary = others.iter().find(|[_, path]| is_unasked && selection::is_binary(path));
    notes.extend(
        binary.map(|[_, it]| format!("binaries beside .dasm files are left out, such as {}", name_of(it))),
    );
    let mut pairs: Vec<Pair> = reads.into_iter().map(|it| it.pair).collect();
    let mut summary = Summary { files_only_in_base, files_only_in_diff, notes, ..Summary::default() };
    summary.first = totals(&pairs, options.first_metric(), options.reconciles);
    summary.other_metrics =
        metrics().skip(1).map(|metric| totals(&pairs, metric, options.reconciles)).collect();
    sum_up_code(&mut pairs, options, &mut summary);
    if options.compares_text && has_listings {
        sum_up_text(&pairs, others.len(), &mut summary);
    }
    Ok(Compared { pairs, paths, summary })
}

fn plan(sides: [&Path; 2], options: &Options) -> Result<Plan, Error> {
    let whole = |paths| Plan { names: vec![sides.map(name_of)], paths: vec![paths], ..Plan::default() };
    match [selection::is_folder(sides[0])?, selection::is_folder(sides[1])?] {
        [false, false] => return Ok(whole(sides.map(|path| vec![path.into()]))),
        [true, true] => {}
        [is_base_folder, _] => {
            let (folder, file) = if is_base_folder { (sides[0], sides[1]) } else { (sides[1], sides[0]) };
            let problem =
                format!("is a file, but {} is a folder; give two files or two folders", folder.display());
            return Err(Error::new(file, problem));
        }
    }
    let ([base, base_others], [diff, diff_others]) =
        (options.selection.of(sides[0])?, options.selection.of(sides[1])?);
    if options.joins_files {
        return Ok(whole([base, diff].map(|files| files.into_values().collect())));
    }
    let is_compared =
        |name: &&String| options.reconciles_files || base.contains_key(*name) && diff.contains_key(*name);
    let all: BTreeSet<&String> = base.keys().chain(diff.keys()).filter(is_compared).collect();
    let pair = |name: &String| {
        (
            [name.clone(), name.clone()],
            [&base, &diff].map(|side| side.get(name).cloned().into_iter().collect()),
        )
    };
    let (names, paths): (Vec<_>, _) = all.iter().copied().map(pair).unzip();
    if names.is_empty() {
        let problem = format!(
            "shares no file name with {}; --concat-files compares them all the same",
            sides[0].display()
        );
        return Err(Error::new(sides[1], problem));
    }
    let others = base_others
        .into_iter()
        .filter_map(|(name, path)| Some([path, diff_others.get(&name)?.clone()]))
        .collect();
    let one_sided = [&base, &diff].map(|side| side.keys().filter(|it| !all.contains(it)).cloned().collect());
    Ok(Plan { names, paths, one_sided, others })
}

fn read(names: [String; 2], paths: &[Vec<PathBuf>; 2], options: &Options) -> Result<Read, Error> {
    let read_side = |side: usize| {
        paths[side]
            .iter()
            .map(|it| open::read(it, &options.build_names))
            .collect::<Result<Vec<CodeFile>, _>>()
    };
    let (base, diff) = rayon::join(|| read_side(0), || read_side(1));
    let mut sides = [base?, diff?];
    tell_twins_apart(&mut sides);
    let has_code =
        |side: usize| sides[side].iter().any(|it| !it.bodies.is_empty() || it.kind != Kind::Listing);
    let is_listing = |side: usize| sides[side].iter().all(|it| it.kind == Kind::Listing);
    for (side, other) in [(0, 1), (1, 0)] {
        let problem = match (has_code(side), has_code(other)) {
            _ if paths.iter().any(Vec::is_empty) => continue,
            (false, true) => "holds no listing, but {} has code; the program that wrote it may have failed",
            (true, true) if is_listing(side) && !is_listing(other) => {
                "holds listings, but {} is a binary; give two of a kind"
            }
            _ => continue,
        };
        return Err(Error::new(
            &paths[side][0],
            problem.replace("{}", &paths[other][0].display().to_string()),
        ));
    }
    let mut notes = Vec::new();
    for (side, word) in ["base", "diff"].into_iter().enumerate() {
        let own = sides[side].iter().flat_map(|file| &file.notes);
        notes.extend(own.map(|note| format!("{} of the {word} {note}", names[side])));
    }
    let given = sides.each_ref().map(|files| files.iter().flat_map(|it| &it.metrics).copied().collect());
    Ok(Read { pair: Pair::new(names, [&sides[0], &sides[1]], options)?, given, notes })
}

/// Instances of a generic function share a name, and a call of another one is a change. Only those that both sides
/// have are told apart, or an edit of one would show in all its callers.
fn tell_twins_apart(sides: &mut [Vec<CodeFile>; 2]) {
    let [base, diff] =
        sides.each_ref().map(|files| files.iter().flat_map(|it| it.source.shapes()).collect::<BTreeSet<_>>());
    let has_twins =
        |name| [&base, &diff].iter().any(|side| side.range((name, 0)..=(name, u32::MAX)).nth(1).is_some());
    let twins = base
        .intersection(&diff)
        .filter(|it| has_twins(it.0))
        .map(|&(name, shape)| (name.to_owned(), shape))
        .collect();
    sides.iter_mut().flatten().for_each(|file| file.source.tell_apart(&twins));
}

fn totals(pairs: &[Pair], metric: Metric, reconciles: bool) -> Totals {
    let mut totals = Totals { metric, ..Totals::default() };
    let (mut sums, mut reconciled, mut reconciled_methods) = ([0.0; 2], [0.0; 2], [0.0; 2]);
    for pair in pairs {
        let mut of_file = pair.totals.map(|side| side[metric]);
        totals.methods_unchanged += pair.methods_in_both;
        for method in pair.changed.iter().filter(|it| reconciles || !it.is_one_sided()) {
            let values = method.metrics.map(|side| side[metric]);
            let change = Change::new(&*method.name, values);
            if method.is_one_sided() {
                let side = usize::from(method.counts[0] == 0);
                reconciled_methods[side] += 1.0;
                reconciled[side] += values[side];
                of_file[side] += values[side];
            } else if change.delta != 0.0 {
                totals.methods_unchanged -= 1;
                totals.exact_relative_delta += if change.base == 0.0 { 0.0 } else { change.ratio() };
            }
            let [base_count, diff_count] = method.counts;
            let row = |change| MethodChange { file: pair.names[0].clone(), change, base_count, diff_count };
            totals.methods.extend((change.delta != 0.0).then(|| row(change)));
        }
        sums = [0, 1].map(|side| sums[side] + of_file[side]);
        totals.files.extend(Some(Change::new(&pair.names[1], of_file)).filter(|it| it.delta != 0.0));
    }
    // Being stable, these leave ties in the order of their files.
    let worst_first = |a: &Change, b: &Change| b.delta.total_cmp(&a.delta).then_with(|| a.name.cmp(&b.name));
    totals.files.sort_by(worst_first);
    totals.methods.sort_by(|a, b| worst_first(&a.change, &b.change));
    let Change { base, diff, delta, .. } = Change::new("", sums);
    let methods_regressed = totals.methods.partition_point(|it| it.change.delta > 0.0);
    let files_regressed = totals.files.partition_point(|it| it.delta > 0.0);
    Totals {
        base,
        diff,
        delta,
        relative_delta: two_decimals(totals.exact_relative_delta),
        methods_regressed,
        methods_improved: totals.methods.len() - methods_regressed,
        reconciled_methods: Change::new("", reconciled_methods),
        reconciled: Change::new("", reconciled),
        files_regressed,
        files_improved: totals.files.len() - files_regressed,
        files_unchanged: pairs.len() - totals.files.len(),
        ..totals
    }
}

/// Ties go away from zero, also those that a double holds only nearly.
fn two_decimals(value: f64) -> f64 {
    ((value * 1e11).round() / 1e9).round() / 100.0 + 0.0
}

fn sum_up_code(pairs: &mut [Pair], options: &Options, summary: &mut Summary) {
    let mut sections: BTreeMap<&str, [f64; 2]> = BTreeMap::new();
    summary.diffs = pairs.iter_mut().flat_map(|pair| std::mem::take(&mut pair.diffs)).collect();
    for pair in &*pairs {
        summary.methods_compared += pair.methods_in_both;
        let different = || pair.changed.iter().filter(|it| it.has_different_code);
        summary.methods_with_different_code += different().count();
        let name = |it: &Method| MethodName { file: pair.names[0].clone(), name: it.name.to_string() };
        summary
            .changed_at_same_size
            .extend(different().filter(|it| it.delta(Metric::CodeSize) == 0.0).map(name));
        summary.stripped_files.extend(pair.is_stripped.then(|| pair.names[1].clone()));
        for (name, sizes) in &pair.sections {
            let sums = sections.entry(name).or_default();
            *sums = [0, 1].map(|side| sums[side] + sizes[side] as f64);
        }
    }
    summary.sections = sections.into_iter().map(|(name, sizes)| Change::new(name, sizes)).collect();
    summary.changed_at_same_size.sort_unstable();
    summary.methods_changed_at_same_size = summary.changed_at_same_size.len();
    let is_whole = |pair: &Pair| !pair.is_stripped && !pair.changed.iter().any(Method::is_one_sided);
    summary.same_code = summary.methods_with_different_code == 0
        && summary.notes.is_empty()
        && pairs.iter().all(is_whole)
        && summary.files_only_in_base.len() + summary.files_only_in_diff.len() == 0;
    let size = |it: &MethodDiff| (it.diff - it.base).abs();
    summary.diffs.sort_by(|a, b| size(b).total_cmp(&size(a)).then_with(|| a.method.cmp(&b.method)));
    summary.diffs.truncate(options.most_diffs);
}

fn sum_up_text(pairs: &[Pair], changed_others: usize, summary: &mut Summary) {
    summary.files_with_text_diffs = pairs.iter().filter(|it| it.has_text_diffs).count() + changed_others;
    let text_only = pairs.iter().filter(|it| it.changed_lines > 0);
    summary.text_only_files =
        text_only.map(|it| TextOnly { file: it.names[0].clone(), lines: it.changed_lines }).collect();
    summary.text_only_files.sort_by_key(|it| std::cmp::Reverse(it.lines));
}
