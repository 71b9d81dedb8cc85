//! Passes over a lane's series a batch at a time, keeping as many batches as fit a budget.

use std::borrow::Cow;

use rayon::prelude::*;
use stepwatch_model::{Samples, Series};

use crate::machine::Machines;
use crate::memo::Recall;
use crate::run_effects::RunEffects;
use crate::timeline::Timeline;

/// A lane of this many times the budget gains too little from keeping batches to spend memory on it.
const FAR_BEYOND: usize = 4;

type Load<'a, Error> = dyn Fn(usize) -> Result<Vec<Cow<'a, Samples>>, Error> + 'a;

pub(super) struct Batches<'a, Error> {
    series: &'a [&'a Series],
    partition: &'a [Vec<usize>],
    machines: &'a Machines<'a>,
    load: &'a Load<'a, Error>,
    kept: Vec<Option<Vec<Member<'a>>>>,
    budget: usize,
    /// What is left of the budget. The first batches stay: every pass takes them in the same order,
    /// so making room for a later one would only lose one that is needed sooner.
    room: usize,
}

/// A loaded series. An earlier pass may already have adjusted it.
pub(super) struct Member<'a> {
    /// Its place in the lane's series.
    pub series: usize,
    pub timeline: Timeline<'a>,
    is_levelled: bool,
    is_adjusted: bool,
}

enum Fetched<'a> {
    Kept(Vec<Member<'a>>),
    Loaded(Vec<Cow<'a, Samples>>),
}

impl Member<'_> {
    /// Takes out the recorded machines.
    pub fn level(&mut self, machines: &Machines, recall: &mut Recall) {
        if !std::mem::replace(&mut self.is_levelled, true) {
            machines.take_out(&mut self.timeline, recall);
        }
    }

    /// Takes out the recorded machines and the runs' effects.
    pub fn adjust(&mut self, machines: &Machines, effects: &RunEffects, recall: &mut Recall) {
        self.level(machines, recall);
        if !std::mem::replace(&mut self.is_adjusted, true) {
            effects.take_out(&mut self.timeline);
        }
    }
}

impl<'a, Error> Batches<'a, Error> {
    pub fn new(
        series: &'a [&'a Series],
        partition: &'a [Vec<usize>],
        machines: &'a Machines,
        load: &'a Load<'a, Error>,
        budget: usize,
    ) -> Self {
        Self {
            series,
            partition,
            machines,
            load,
            kept: partition.iter().map(|_| None).collect(),
            budget,
            room: budget,
        }
    }

    /// Gives `work` each batch that has a `wanted` series.
    pub fn pass(
        &mut self,
        wanted: impl Fn(usize) -> bool,
        mut work: impl FnMut(&mut [Member<'a>]) + Send,
    ) -> Result<(), Error> {
        self.pass_with(wanted, |_| Ok(()), |(), members| work(members))
    }

    /// The same, with what `fetch` gives for the batch. The calling thread fetches and loads the
    /// next batch while the pool works on this one.
    pub fn pass_with<Extra: Send>(
        &mut self,
        wanted: impl Fn(usize) -> bool,
        fetch: impl Fn(usize) -> Result<Extra, Error>,
        mut work: impl FnMut(Extra, &mut [Member<'a>]) + Send,
    ) -> Result<(), Error> {
        let (series, partition, machines) = (self.series, self.partition, self.machines);
        let mut batches = (0..partition.len()).filter(|&batch| partition[batch].iter().any(|&it| wanted(it)));
        let mut fetch_next = |this: &mut Self| {
            batches.next().map(|batch| Ok((batch, this.take(batch)?, fetch(batch)?))).transpose()
        };
        let mut next = fetch_next(self)?;
        while let Some((batch, fetched, extra)) = next {
            let was_kept = matches!(fetched, Fetched::Kept(_));
            let mut members = Vec::new();
            next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    members = fetched.into_members(&partition[batch], series, machines);
                    work(extra, &mut members);
                });
                fetch_next(self)
            })?;
            let size = if was_kept { 0 } else { members.iter().map(|member| member.timeline.size()).sum() };
            if size <= self.room && size * partition.len() / FAR_BEYOND <= self.budget {
                (self.kept[batch], self.room) = (Some(members), self.room - size);
            }
        }
        Ok(())
    }

    fn take(&mut self, batch: usize) -> Result<Fetched<'a>, Error> {
        match self.kept[batch].take() {
            Some(members) => Ok(Fetched::Kept(members)),
            None => (self.load)(batch).map(Fetched::Loaded),
        }
    }

    pub fn into_kept(self) -> impl Iterator<Item = Member<'a>> {
        self.kept.into_iter().flatten().flatten()
    }
}

impl<'a> Fetched<'a> {
    fn into_members(self, places: &[usize], heads: &[&'a Series], machines: &Machines) -> Vec<Member<'a>> {
        let member = |(&series, samples): (&usize, Cow<'a, Samples>)| {
            (!samples.commits.is_empty()).then(|| {
                let timeline = Timeline::new(heads[series], samples, machines);
                Member { series, timeline, is_levelled: false, is_adjusted: false }
            })
        };
        match self {
            Self::Kept(members) => members,
            Self::Loaded(samples) => places.par_iter().zip_eq(samples).filter_map(member).collect(),
        }
    }
}
