//! Quick answers about a project, for a server that is asked again and again while uploads go on.
//!
//! Points are always the store's present ones. Changes come from the `digest` of the last analysis, and incidents
//! from the `docket`. Nothing here analyses, so no answer waits for that.

mod changes;
mod digest;
mod docket;
mod incident;
mod index;
mod series;
mod tiles;

use std::sync::Arc;

use stepwatch_model::{Findings, History, Labels};
use stepwatch_store::{Bucket, ConfigId, IfMissing, Part, Slot, Stamp, Transaction};

pub(super) use self::digest::Digest;
pub use self::docket::IncidentFilter;
pub(crate) use self::docket::{Docket, choice};
pub(crate) use self::index::{Entry, Index, Words};
pub use self::series::SeriesQuery;
pub(crate) use self::series::{Plotted, PointRun};
pub(super) use self::tiles::{Batch, RecentTiles};
use super::analysis::stored_lanes;
use super::catalog::Catalog;
use super::jobs::queue;
use super::memory::{Kept, Memory};
use super::view::{Renames, View};
use super::{Compared, Database, Result, Status};
use crate::Settings;
use crate::wire::{AnalysisState, ComparisonRequest, ListedJob};

/// A stamp, with the revision that was analysed.
type Edition = (Stamp, i64);

#[derive(Default)]
pub(super) struct Shelves {
    digest: Kept<Edition, Digest>,
    docket: Kept<Edition, Docket>,
    changes: Kept<[Edition; 2], (History, Findings)>,
    health: Kept<Edition, Status>,
    index: Kept<(Vec<(ConfigId, Stamp)>, Renames), Index>,
    comparison: Kept<(Stamp, String), Compared>,
}

impl Shelves {
    /// Makes what an analysis changes before it is committed, so that no reader has to wait for that.
    pub fn prepare(&self, writing: &Transaction, settings: &Settings) -> Result<()> {
        writing.renew_stamps()?;
        let revision = writing.project()?.analysed_revision;
        self.digest.prepare((writing.stamp(Part::Findings)?, revision), || Digest::of(writing))?;
        self.docket.prepare((writing.stamp(Part::Ledger)?, revision), || {
            let view = View::open(writing)?;
            Ok(Docket::of(&view, view.ledger(writing)?, settings))
        })
    }
}

/// One moment of one project.
pub struct Browser<'a> {
    pub(super) store: Transaction<'a>,
    pub(super) view: Arc<View>,
    pub(super) tiles: Arc<RecentTiles>,
    memory: &'a Memory,
    pub(crate) settings: &'a Settings,
}

pub fn browse<T>(
    database: &Database,
    settings: &Settings,
    look: impl FnOnce(&Browser) -> Result<T>,
) -> Result<T> {
    let mut store = database.open(IfMissing::Fail)?;
    // Only a project that exists takes up memory.
    let memory = database.remembered().map_or_else(|| store.read().map(|_| database.memory()), Ok)?;
    let (store, view, tiles) = memory.read(&mut store)?;
    look(&Browser { store, view, tiles, memory: &memory, settings })
}

pub fn analysis_state(database: &Database) -> Result<AnalysisState> {
    let project = database.open(IfMissing::Fail)?.read()?.project()?;
    Ok(AnalysisState { revision: project.revision, analysed_revision: project.analysed_revision })
}

/// What a project holds, in a few numbers.
pub(crate) struct Overview {
    pub runs: usize,
    pub last_upload: Option<stepwatch_model::Timestamp>,
    pub configs: Vec<Labels>,
    pub branches: Vec<String>,
}

impl Browser<'_> {
    /// Makes all that the pages need, so that no visitor has to wait for it.
    pub fn warm(&self) -> Result<()> {
        self.digest().and(self.docket()).and(self.index())?;
        let lanes = self.view.lanes.iter().filter(|lane| lane.id.branch.is_none());
        if !RecentTiles::would_hold(
            lanes.clone().flat_map(|lane| &lane.runs).map(|(_, run)| run.sample_count).sum(),
        ) {
            return Ok(());
        }
        let newest = self.view.newest_run();
        for config in lanes.map(|lane| lane.id.config) {
            let last = Slot(self.catalog(config)?.len().saturating_sub(1) as u32).bucket();
            for bucket in (0..=last.0).map(Bucket) {
                self.tiles.of(&self.store, (config, None, bucket), newest)?;
            }
        }
        Ok(())
    }

    pub(crate) fn is_analysed(&self) -> bool {
        self.view.project.analysed_revision >= self.view.project.revision
    }

    pub(crate) fn source_url(&self) -> Option<&str> {
        self.settings.source.url.as_deref().or(self.view.project.repository_url.as_deref())
    }

    fn edition(&self, part: Part) -> Result<Edition> {
        Ok((self.store.stamp(part)?, self.view.project.analysed_revision))
    }

    pub(super) fn catalog(&self, config: ConfigId) -> Result<Arc<Catalog>> {
        Ok(self.memory.catalog(&self.store, config, &self.view.renames)?)
    }

    pub(super) fn digest(&self) -> Result<Arc<Digest>> {
        self.memory.shelves.digest.get(self.edition(Part::Findings)?, || Digest::of(&self.store))
    }

    pub(crate) fn docket(&self) -> Result<Arc<Docket>> {
        let make = || Ok(Docket::of(&self.view, self.view.ledger(&self.store)?, self.settings));
        self.memory.shelves.docket.get(self.edition(Part::Ledger)?, make)
    }

    pub(crate) fn index(&self) -> Result<Arc<Index>> {
        let mut configs: Vec<_> = self.view.lanes.iter().map(|lane| (lane.id.config, &lane.config)).collect();
        configs.dedup();
        let stamps = configs.iter().map(|&(id, _)| Ok((id, self.store.stamp(Part::Series(id))?)));
        self.memory.shelves.index.get((stamps.collect::<Result<_>>()?, self.view.renames.clone()), || {
            let catalogs = configs.iter().map(|&(id, labels)| Ok((labels.clone(), self.catalog(id)?)));
            Ok(Index::of(catalogs.collect::<Result<_>>()?))
        })
    }

    /// As of the last analysis. It has no incidents.
    pub(crate) fn health(&self) -> Result<Arc<Status>> {
        self.memory.shelves.health.get(self.edition(Part::Findings)?, || {
            let view = View::as_analysed(&self.store)?;
            Status::of(
                &self.store,
                &view,
                (stored_lanes(&self.store, &view)?, Default::default()),
                self.settings,
            )
        })
    }

    /// The last one is kept, for its further pages.
    pub(crate) fn comparison(&self, request: &ComparisonRequest) -> Result<Arc<Compared>> {
        let key = (self.store.stamp(Part::History)?, format!("{request:?}"));
        self.memory.shelves.comparison.get(key, || self.compare(request))
    }

    pub(crate) fn jobs(&self, own: &Labels) -> Result<Vec<ListedJob>> {
        let docket = self.docket()?;
        let incidents = docket.cases.cases.iter().map(|case| &case.incident);
        let jobs = queue(&self.view, incidents, &self.store.leases()?, own, self.settings);
        Ok(jobs.into_iter().map(Into::into).collect())
    }

    pub(crate) fn overview(&self) -> Overview {
        let lanes = || self.view.lanes.iter();
        let mut configs: Vec<_> = lanes().map(|lane| lane.config.clone()).collect();
        configs.dedup();
        let branches: std::collections::BTreeSet<_> =
            lanes().filter_map(|lane| lane.id.branch.clone()).collect();
        Overview {
            runs: lanes().map(|lane| lane.runs.len()).sum(),
            last_upload: lanes().flat_map(|lane| &lane.runs).map(|(_, run)| run.stored_at).max(),
            configs,
            branches: branches.into_iter().collect(),
        }
    }

    /// The measured ones, newest first, each with its branch.
    pub(crate) fn commits(&self) -> Vec<(&stepwatch_store::StoredCommit, Option<&str>)> {
        let by_branch = self.view.commits_by_branch().into_iter();
        let mut all: Vec<_> = by_branch
            .flat_map(|(branch, ranks)| ranks.into_iter().map(|rank| (rank, branch.as_deref())))
            .collect();
        all.sort_by_key(|&(rank, _)| std::cmp::Reverse(rank));
        all.into_iter().map(|(rank, branch)| (self.view.lineage.commit(rank), branch)).collect()
    }
}
