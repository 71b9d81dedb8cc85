//! Unified diffs. Labels are numbered afresh for each, so that a block that both sides have has one name.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};

use crate::code::Code;

fn hunks<'a>(base: impl Iterator<Item = &'a str>, diff: impl Iterator<Item = &'a str>) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(base);
    input.update_after(diff);
    // Instructions repeat too often for the histogram method to find rare lines to hold on to.
    let mut found = Diff::compute(Algorithm::Myers, &input);
    found.postprocess_no_heuristic(&input);
    found.hunks().collect()
}

pub(crate) fn count_changed_lines([base, diff]: [&str; 2]) -> usize {
    hunks(base.lines(), diff.lines()).iter().map(|it| it.before.len() + it.after.len()).sum()
}

/// Each line starts with `@@`, a space, `-` or `+`.
pub(crate) fn of_texts(texts: [&str; 2], context: usize) -> Vec<String> {
    let [base, diff] = texts.map(|text| text.lines().map(str::trim_end).collect::<Vec<_>>());
    let hunks = hunks(base.iter().copied(), diff.iter().copied());
    let mut lines = Vec::new();
    for group in hunks.chunk_by(|a, b| (b.before.start - a.before.end) as usize <= context.saturating_mul(2))
    {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let lead = context.min(first.before.start as usize);
        let trail = context.min(base.len() - last.before.end as usize);
        let span = |start: u32, end: u32| {
            let length = (end - start) as usize + lead + trail;
            format!("{},{length}", start as usize - lead + usize::from(length > 0))
        };
        let spans = [span(first.before.start, last.before.end), span(first.after.start, last.after.end)];
        lines.push(format!("@@ -{} +{} @@", spans[0], spans[1]));
        let mut show =
            |mark: char, shown: &[&str]| lines.extend(shown.iter().map(|line| format!("{mark}{line}")));
        let mut next = first.before.start as usize - lead;
        for Hunk { before, after } in group {
            show(' ', &base[next..before.start as usize]);
            show('-', &base[before.start as usize..before.end as usize]);
            show('+', &diff[after.start as usize..after.end as usize]);
            next = before.end as usize;
        }
        show(' ', &base[next..next + trail]);
    }
    lines
}

pub(crate) fn of_code(sides: [&Code; 2], context: usize) -> Vec<String> {
    let partners = partners(sides);
    let [base_targets, diff_targets] =
        sides.map(|code| code.targets().iter().copied().collect::<BTreeSet<_>>());
    let base_labels: BTreeMap<usize, usize> = base_targets.into_iter().zip(1..).collect();
    let mut fresh = base_labels.len() + 1..;
    let mut label = |target| partners.get(&target).map(|base| base_labels[base]).or_else(|| fresh.next());
    let diff_labels = diff_targets.into_iter().filter_map(|target| Some((target, label(target)?))).collect();
    of_texts([&labelled(sides[0], &base_labels), &labelled(sides[1], &diff_labels)], context)
}

/// For a target of the diff, that of the base which is the same block.
fn partners([base, diff]: [&Code; 2]) -> BTreeMap<usize, usize> {
    let hunks = hunks(base.lines(), diff.lines());
    // Where a line of the base, or its end, is found in the diff.
    let moved =
        |line: usize| match hunks[..hunks.partition_point(|it| it.before.start as usize <= line)].last() {
            Some(it) => line.checked_sub(it.before.end as usize).map(|rest| it.after.end as usize + rest),
            None => Some(line),
        };
    let share_a_hunk = |old: usize, new: usize| {
        let around = hunks.get(hunks.partition_point(|it| (it.before.end as usize) < old));
        around.is_some_and(|it| {
            it.before.start as usize <= old && (it.after.start..=it.after.end).contains(&(new as u32))
        })
    };
    let [of_base, of_diff] = [base, diff].map(targets_by_line);
    let mut of_kept_branches = Vec::new();
    for (line, &old) in of_base.iter().enumerate() {
        let new = moved(line).and_then(|line| of_diff.get(line)).copied().unwrap_or_default();
        of_kept_branches.extend(old.iter().copied().zip(new.iter().copied()));
    }
    let is_target: BTreeSet<usize> = diff.targets().iter().copied().collect();
    let unmoved =
        base.targets().iter().filter_map(|&old| Some((old, moved(old).filter(|it| is_target.contains(it))?)));
    let surest = of_kept_branches.iter().copied().filter(|&(old, new)| moved(old) == Some(new));
    let edited = of_kept_branches.iter().copied().filter(|&(old, new)| share_a_hunk(old, new));
    let (mut partners, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (old, new) in surest.chain(edited).chain(unmoved) {
        if !partners.contains_key(&new) && taken.insert(old) {
            partners.insert(new, old);
        }
    }
    partners
}

fn targets_by_line(code: &Code) -> Vec<&[usize]> {
    let mut rest = code.targets();
    let own = |line: &str| rest.split_off(..line.matches(Code::TARGET).count()).unwrap_or_default();
    code.lines().map(own).collect()
}

fn labelled(code: &Code, labels: &BTreeMap<usize, usize>) -> String {
    let mut text = String::new();
    let label = |line: usize| labels.get(&line).map(|number| format!("L{number}:\n"));
    let targets = targets_by_line(code);
    for (place, (line, targets)) in code.lines().zip(&targets).enumerate() {
        text.extend(label(place));
        let line = targets
            .iter()
            .fold(line.to_owned(), |line, it| line.replacen(Code::TARGET, &format!("L{}", labels[it]), 1));
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((&line, ""));
        let _ = writeln!(text, "    {mnemonic:8} {operands}");
    }
    text.extend(label(targets.len()));
    text
}
