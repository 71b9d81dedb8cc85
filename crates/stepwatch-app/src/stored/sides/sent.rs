//! Sides that travel to a server: how a client packs them, and how the server compares them.

use std::collections::BTreeMap;

use stepwatch_analysis::CompareOptions;
use stepwatch_formats::ReadOptions;
use stepwatch_git::{Repository, looks_like_hash};
use stepwatch_model::comparison::ComparisonTable;
use stepwatch_model::{Labels, Measurement, Results};
use stepwatch_store::{Slot, StoredSeries};

use super::samples::Gathered;
use super::{Reader, Side, StoredSides};
use crate::input::open_repository;
use crate::stored::branches::MainNames;
use crate::stored::browse::Browser;
use crate::stored::ingest::{AddedFacts, of_measurements};
use crate::stored::{Error, Result};
use crate::wire::{self, ComparisonRequest, GitHints, SentRun, SentSide};
use crate::{Settings, Sides};

/// In memory, where a small body can take far more room than it did on its way.
const LARGEST_SIDE: usize = 128 << 20;

impl StoredSides<'_> {
    /// Also gives the notes on reading.
    pub(crate) fn request(
        &self,
        reading: ReadOptions,
        options: CompareOptions,
        settings: &Settings,
    ) -> Result<(ComparisonRequest, Vec<String>)> {
        let mut sides = self.read_files(&reading, settings)?;
        let repository = open_repository(settings, &mut sides.notes)?;
        let git =
            repository.map(|repository| self.hints(&repository, settings)).unwrap_or_else(|| GitHints {
                main_branches: settings.source.branch.iter().cloned().collect(),
                ..GitHints::default()
            });
        let [base, diff] = sides.results;
        let [base, diff] = [(self.base, base), (self.diff, diff)].map(|(side, results)| match side {
            Side::Stored(name) => SentSide { commit: Some(name.into()), ..SentSide::default() },
            Side::Files(_) => packed(results),
        });
        Ok((
            ComparisonRequest { base, diff, config: self.config.clone(), judging: options.into(), git },
            sides.notes,
        ))
    }

    fn hints(&self, repository: &Repository, settings: &Settings) -> GitHints {
        let main = MainNames::new(settings, || repository.default_branch());
        let names = [self.base, self.diff].into_iter().filter_map(Side::name);
        // Where a branch points here need not be what the server has measured of it.
        let diff = self.diff.name().map_or(Some("HEAD"), |name| Some(name).filter(|it| looks_like_hash(it)));
        let merge_base =
            || repository.merge_base(repository.tips_of(&main.all()).first()?, &repository.hash_of(diff?)?);
        GitHints {
            main_branches: main.all().into_iter().map(Into::into).collect(),
            hashes: names.filter_map(|name| Some((name.into(), repository.hash_of(name)?))).collect(),
            merge_base: merge_base(),
        }
    }
}

fn packed(Results { measurements, unmeasured }: Results) -> SentSide {
    let run = |same: &[Measurement]| {
        let slots: Vec<_> = (0..).map(Slot).zip(same).collect();
        SentRun::of_measurements(same, of_measurements(&slots, &AddedFacts::new(Labels::new(), false)))
    };
    SentSide {
        commit: None,
        runs: measurements.chunk_by(|a, b| a.config == b.config).map(run).collect(),
        unmeasured: unmeasured.into_iter().map(Into::into).collect(),
    }
}

fn unpacked(side: &SentSide, added_config: &Labels) -> Result<Results> {
    if side.runs.iter().map(|run| run.footprint(added_config)).fold(0, usize::saturating_add) > LARGEST_SIDE {
        return Err(Error::Refused(
            "a side is too large to be compared as it is sent; ingest it first".into(),
        ));
    }
    let mut slots: BTreeMap<(Labels, String, String), Slot> = BTreeMap::new();
    let (mut series, mut gathered): (Vec<StoredSeries>, _) = (Vec::new(), Gathered::default());
    for run in &side.runs {
        let config = wire::labels(&run.config, "`config`")?;
        let content = run.content(|it| {
            let next = Slot(series.len() as u32);
            let slot =
                *slots.entry((config.clone(), it.benchmark.clone(), it.metric.clone())).or_insert(next);
            match series.get(slot.0 as usize) {
                None => series.push(it),
                Some(known) if known.meaning == it.meaning => {}
                Some(_) => {
                    return Err(Error::Refused(format!("`{}` has two units on one side", it.benchmark)));
                }
            }
            Ok(slot)
        })?;
        gathered.add(&content, &config, |slot| Ok((slot, &series[slot.0 as usize])))?;
    }
    let unmeasured = side.unmeasured.iter().map(Into::into).collect();
    Ok(Results { measurements: gathered.0.into_values().collect(), unmeasured })
}

/// A table, with the notes on how its sides were chosen.
pub struct Compared {
    pub table: ComparisonTable,
    pub notes: Vec<String>,
}

impl Browser<'_> {
    pub fn compare(&self, request: &ComparisonRequest) -> Result<Compared> {
        let ComparisonRequest { base, diff, config, judging, git } = request;
        if [base, diff].iter().any(|side| side.commit.is_some() != side.runs.is_empty()) {
            return Err(Error::Refused("each side has either `commit` or `runs`".into()));
        }
        let options = judging.options()?;
        let mut sides =
            Sides { results: [unpacked(base, config)?, unpacked(diff, config)?], ..Sides::default() };
        let main = MainNames::given(&git.main_branches, self.settings);
        let reader = Reader { browser: self, repository: None, hints: git, main, config };
        reader.complete([base.commit.as_deref(), diff.commit.as_deref()], &mut sides)?;
        let table = sides.compare(self.settings, &options).map_err(|it| Error::Refused(it.to_string()))?;
        let notes = std::mem::take(&mut sides.notes);
        // Freeing every past point would only delay the answer.
        rayon::spawn(move || drop(sides));
        Ok(Compared { table, notes })
    }
}
