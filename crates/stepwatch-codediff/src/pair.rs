//! Matches the methods of two files by name, and finds those that changed.

use std::collections::BTreeMap;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::code::Code;
use crate::file::{Body, CodeFile, Kind};
use crate::listing::Reader;
use crate::metric::tidy;
use crate::summary::MethodDiff;
use crate::{Error, Metric, Metrics, Options, hunks, listing, selection};

#[derive(Debug, Default)]
pub struct Pair {
    /// Those of the base and the diff, as all pairs of values here are.
    pub names: [String; 2],
    /// Of the methods on both sides.
    pub(crate) totals: [Metrics; 2],
    pub(crate) methods_in_both: usize,
    /// Those that differ in a metric or in their code, or are on one side only.
    pub changed: Vec<Method>,
    pub(crate) diffs: Vec<MethodDiff>,
    pub(crate) sections: BTreeMap<String, [u64; 2]>,
    pub(crate) is_stripped: bool,
    pub(crate) has_text_diffs: bool,
    /// Counted only where no metric changed.
    pub(crate) changed_lines: usize,
}

#[derive(Debug)]
pub struct Method {
    pub name: Box<str>,
    /// How many listings or symbols have this name.
    pub counts: [usize; 2],
    pub metrics: [Metrics; 2],
    pub(crate) has_different_code: bool,
}

impl Method {
    pub fn delta(&self, metric: Metric) -> f64 {
        tidy(self.metrics[1][metric] - self.metrics[0][metric])
    }

    pub fn is_one_sided(&self) -> bool {
        self.counts.contains(&0)
    }
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    /// Of its name, which is slow to sort by.
    hash: u64,
    body: &'a Body,
    file: &'a CodeFile,
}

/// The bodies of one name, on each side.
#[derive(Clone, Copy)]
struct Match<'a>([&'a [Entry<'a>]; 2]);

impl Pair {
    /// A side has several files only if they were joined.
    pub(crate) fn new(names: [String; 2], sides: [&[CodeFile]; 2], options: &Options) -> Result<Self, Error> {
        let files =
            || sides.iter().enumerate().flat_map(|(side, files)| files.iter().map(move |it| (side, it)));
        let mut pair =
            Self { names, is_stripped: files().any(|(_, it)| it.kind == Kind::Stripped), ..Self::default() };
        for (side, file) in files() {
            for section in &file.sections {
                let sum = &mut pair.sections.entry(section.name.clone()).or_default()[side];
                *sum = sum.saturating_add(section.bytes);
            }
            if pair.is_stripped {
                pair.totals[side] += &Metrics::of_size(file.size_of_code_sections());
            }
        }
        if pair.is_stripped {
            return Ok(pair);
        }
        let is_identical =
            sides[0].iter().map(|it| it.fingerprint).eq(sides[1].iter().map(|it| it.fingerprint));
        pair.has_text_diffs = !is_identical && files().all(|(_, it)| it.kind == Kind::Listing);

        let entries = sides.map(sorted);
        let matches = matches(&entries);
        let verdicts = if is_identical { vec![false; matches.len()] } else { verdicts(&matches)? };
        for (it, &has_different_code) in matches.iter().zip(&verdicts) {
            let metrics = it.metrics();
            if it.is_in_both() {
                pair.methods_in_both += 1;
                (0..2).for_each(|side| pair.totals[side] += &metrics[side]);
            }
            if has_different_code || !it.is_in_both() || metrics[0] != metrics[1] {
                let (name, counts) = (it.name().into(), it.0.map(<[_]>::len));
                pair.changed.push(Method { name, counts, metrics, has_different_code });
            }
        }
        let first = options.first_metric();
        pair.changed
            .sort_by(|a, b| b.delta(first).total_cmp(&a.delta(first)).then_with(|| a.name.cmp(&b.name)));

        let is_steady = |metric| pair.changed.iter().map(|it| it.delta(metric)).sum::<f64>().abs() < 1e-4;
        if pair.has_text_diffs && options.compares_text && Metric::ALL.into_iter().all(is_steady) {
            pair.changed_lines = matches.iter().map(Match::changed_lines).sum::<Result<_, _>>()?;
        }
        pair.diffs = pair.largest_diffs(matches.iter().zip(verdicts), options)?;
        Ok(pair)
    }

    fn largest_diffs<'a>(
        &self,
        judged: impl Iterator<Item = (&'a Match<'a>, bool)>,
        options: &Options,
    ) -> Result<Vec<MethodDiff>, Error> {
        let pattern =
            options.method.as_ref().map(|it| selection::wildcard(&format!("*{it}*"))).transpose()?;
        let is_wanted = |&(it, has_different_code): &(&Match, bool)| {
            let may_differ =
                if it.is_in_both() { has_different_code || options.is_raw } else { pattern.is_some() };
            options.most_diffs > 0
                && may_differ
                && pattern.as_ref().is_none_or(|pattern| pattern.is_match(it.name()))
        };
        let sized =
            |(it, _): (&'a Match, bool)| (it.metrics().map(|side| tidy(side[options.first_metric()])), it);
        let mut wanted: Vec<_> = judged.filter(is_wanted).map(sized).collect();
        let size = |[base, diff]: [f64; 2]| (diff - base).abs();
        wanted.sort_by(|a, b| size(b.0).total_cmp(&size(a.0)).then_with(|| a.1.name().cmp(b.1.name())));
        let mut diffs = Vec::new();
        for ([base, diff], it) in wanted {
            if diffs.len() == options.most_diffs {
                break;
            }
            let lines = it.diff(options)?;
            let (file, method) = (self.names[0].clone(), it.name().into());
            diffs.extend((!lines.is_empty()).then_some(MethodDiff { file, method, base, diff, lines }));
        }
        Ok(diffs)
    }
}

fn sorted(files: &[CodeFile]) -> Vec<Entry<'_>> {
    let mut entries = Vec::with_capacity(files.iter().map(|it| it.bodies.len()).sum());
    for file in files {
        entries.extend(file.bodies.iter().map(|body| Entry {
            hash: xxh3_64(body.name.as_bytes()),
            body,
            file,
        }));
    }
    entries.sort_by(Entry::by_name);
    entries
}

fn matches<'a>(entries: &'a [Vec<Entry<'a>>; 2]) -> Vec<Match<'a>> {
    let mut rests = [&entries[0][..], &entries[1][..]];
    let mut matches = Vec::with_capacity(rests[0].len());
    while let Some(next) = rests.into_iter().filter_map(<[_]>::first).min_by(|a, b| a.by_name(b)) {
        matches.push(Match(rests.each_mut().map(|rest| {
            let (own, later) = rest.split_at(rest.iter().take_while(|it| it.by_name(next).is_eq()).count());
            *rest = later;
            own
        })));
    }
    matches
}

/// Whether the code of each differs. Those that must be read again are, in the order of the base's files.
fn verdicts<'a>(matches: &[Match<'a>]) -> Result<Vec<bool>, Error> {
    let mut unsure: Vec<usize> = (0..matches.len()).filter(|&at| matches[at].may_differ()).collect();
    unsure.sort_by_cached_key(|&at| {
        matches[at].0[0].first().map(|it| (std::ptr::from_ref(it.file), it.body.place.start))
    });
    let judge =
        |readers: &mut [Reader<'a>; 2], &at: &usize| Ok((at, matches[at].has_different_code(readers)?));
    let judged: Vec<_> =
        unsure.par_iter().with_min_len(64).map_init(Default::default, judge).collect::<Result<_, Error>>()?;
    let mut verdicts = vec![false; matches.len()];
    judged.into_iter().for_each(|(at, differs)| verdicts[at] = differs);
    Ok(verdicts)
}

impl Entry<'_> {
    fn by_name(&self, other: &Self) -> std::cmp::Ordering {
        self.hash.cmp(&other.hash).then_with(|| self.body.name.cmp(&other.body.name))
    }

    fn text(&self) -> Result<String, Error> {
        self.file.source.text(&self.body.place)
    }

    /// How many of its addresses the other has otherwise, if nothing else differs.
    fn moved_addresses(&self, other: &Self) -> Option<usize> {
        let (own, others) = (self.body.fingerprints.as_ref()?, other.body.fingerprints.as_ref()?);
        let [addresses, other_addresses] = [(self, own), (other, others)]
            .map(|(entry, it)| &entry.file.addresses[it.addresses.start as usize..it.addresses.end as usize]);
        ((own.code, own.comments) == (others.code, others.comments))
            .then(|| addresses.iter().zip(other_addresses).filter(|(a, b)| a != b).count())
    }
}

impl<'a> Match<'a> {
    fn name(&self) -> &str {
        self.0.iter().copied().flatten().next().map_or("", |it| &it.body.name)
    }

    fn is_in_both(&self) -> bool {
        self.0.iter().all(|side| !side.is_empty())
    }

    fn metrics(&self) -> [Metrics; 2] {
        self.0.map(|side| {
            let mut sum = Metrics::default();
            side.iter().for_each(|it| sum += &it.body.metrics);
            sum
        })
    }

    fn may_differ(&self) -> bool {
        let [base, diff] = self.0;
        let quick = |it: &Entry| it.body.fingerprints.as_ref().map(|it| it.code);
        let is_same = |(base, diff)| quick(base).is_some() && quick(base) == quick(diff);
        self.is_in_both() && (base.len() != diff.len() || !base.iter().zip(diff).all(is_same))
    }

    fn has_different_code(&self, [of_base, of_diff]: &mut [Reader<'a>; 2]) -> Result<bool, Error> {
        let [base, diff] = self.0;
        if base.len() != diff.len() {
            return Ok(true);
        }
        if let ([base], [diff]) = (base, diff)
            && let Some((one, other)) = base.file.source.listings().zip(diff.file.source.listings())
            && listing::surely_differ([
                of_base.listing(one, &base.body.place)?,
                of_diff.listing(other, &diff.body.place)?,
            ])
        {
            return Ok(true);
        }
        let sketch = |it: &Entry| it.file.source.sketch(&it.body.place);
        if base.iter().zip(diff).all(|(base, diff)| sketch(base).is_some_and(|it| Some(it) == sketch(diff))) {
            return Ok(false);
        }
        Ok(self.unmatched_code()?.iter().any(|side| !side.is_empty()))
    }

    /// The bodies that have no equal on the other side. Those of one name come in any order.
    fn unmatched_code(&self) -> Result<[Vec<Code>; 2], Error> {
        let [base, diff]: [Result<_, Error>; 2] =
            self.0.map(|side| side.iter().map(|it| it.file.source.code(&it.body.place)).collect());
        let sides: [Vec<Code>; 2] = [base?, diff?];
        let mut surplus: BTreeMap<u64, isize> = BTreeMap::new();
        let sides = sides.map(|side| side.into_iter().map(|it| (it.fingerprint(), it)).collect::<Vec<_>>());
        for (side, sign) in sides.iter().zip([1, -1]) {
            side.iter().for_each(|(fingerprint, _)| *surplus.entry(*fingerprint).or_default() += sign);
        }
        let mut signs = [1, -1].into_iter();
        Ok(sides.map(|side| {
            let sign = signs.next().unwrap_or_default();
            let is_left = |(fingerprint, _): &(u64, Code)| {
                surplus.get_mut(fingerprint).filter(|it| it.signum() == sign).map(|it| *it -= sign).is_some()
            };
            side.into_iter().filter(is_left).map(|(_, code)| code).collect()
        }))
    }

    fn texts(&self) -> Result<[String; 2], Error> {
        let [base, diff] = self.0.map(|side| side.iter().map(Entry::text).collect::<Result<String, _>>());
        Ok([base?, diff?])
    }

    fn changed_lines(&self) -> Result<usize, Error> {
        let [base, diff] = self.0;
        let moved: Option<usize> = base.iter().zip(diff).map(|(base, diff)| base.moved_addresses(diff)).sum();
        match moved.filter(|_| base.len() == diff.len()) {
            Some(moved) => Ok(2 * moved),
            None => self.texts().map(|[base, diff]| hunks::count_changed_lines([&base, &diff])),
        }
    }

    fn diff(&self, options: &Options) -> Result<Vec<String>, Error> {
        if options.is_raw {
            return self.texts().map(|[base, diff]| hunks::of_texts([&base, &diff], options.context));
        }
        let (sides, nothing) = (self.unmatched_code()?, Code::default());
        let of_place = |place: usize| {
            hunks::of_code(sides.each_ref().map(|side| side.get(place).unwrap_or(&nothing)), options.context)
        };
        Ok((0..sides[0].len().max(sides[1].len())).flat_map(of_place).collect())
    }
}
