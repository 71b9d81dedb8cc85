//! The stages of a lane's analysis, as passes over its batches.
//!
//! Between passes a series leaves only its outline, its shifts and a byte for each point's residual.

use rayon::prelude::*;
use stepwatch_model::{Rules, Series, SeriesSummary};

use super::batches::{Batches, Member};
use super::{ChangedMemos, LaneFindings};
use crate::checks::{Judged, judge_all};
use crate::cohort::Cohort;
use crate::coverage::Coverage;
use crate::detect::{Detected, detect};
use crate::machine::Machines;
use crate::memo::{Memo, Recall};
use crate::run_effects::{Panel, RunEffects};
use crate::sides::summarise;
use crate::survey::{Outline, Survey, union};
use crate::together::{AllCrowds, Neighbours, SharedSteps};
use crate::{AnalysisSettings, measure, small_steps};

pub(super) struct Stages<'a, Error> {
    pub batches: Batches<'a, Error>,
    pub series: &'a [&'a Series],
    pub machines: &'a Machines<'a>,
    pub settings: &'a AnalysisSettings,
    pub rules: Rules,
}

impl<'a, Error> Stages<'a, Error> {
    /// `memo` gives a batch's memo, or nothing if none is to be kept.
    pub fn run(
        &mut self,
        memo: impl Fn(usize) -> Result<Option<Vec<u8>>, Error>,
    ) -> Result<(LaneFindings, ChangedMemos), Error> {
        let survey = self.survey()?;
        let config = Cohort::of_lane(&survey);
        let panels = config.as_ref().map_or(Vec::new(), |config| Panel::choose(config, &survey));
        let effects = self.summarise_runs(panels)?;
        let bad_runs = config.as_ref().map_or(Vec::new(), |config| effects.bad_runs(config, &survey));

        let mut summaries = vec![SeriesSummary::default(); self.series.len()];
        let (mut detected, memos) = self.detect(&effects, memo, &mut summaries)?;

        let neighbours = Neighbours::new(config, &survey);
        self.confirm(&neighbours.shared_steps(&survey, &mut detected), &effects, &mut detected)?;
        let judged =
            self.judge(&neighbours.crowds(&survey, &detected), &effects, detected, &mut summaries)?;

        Ok((LaneFindings::new(survey, judged, summaries, effects, bad_runs), memos))
    }

    /// Finds the lane's commits, and then which of them each series was measured at.
    fn survey(&mut self) -> Result<Survey<'a>, Error> {
        let mut commits = Vec::new();
        let gather = |members: &mut [Member]| {
            let own = members.iter().map(|member| &*member.timeline.commits);
            commits = union(own.chain([&commits[..]]));
        };
        self.batches.pass(|_| true, gather)?;

        let mut outlines = vec![Outline::default(); self.series.len()];
        let outline = |members: &mut [Member]| {
            for Member { series, timeline, .. } in members {
                let coverage = Coverage::new(&timeline.commits, &commits);
                outlines[*series] = Outline { coverage, scales_with_machine: timeline.scales_with_machine };
            }
        };
        self.batches.pass(|_| true, outline)?;
        Ok(Survey { series: self.series, commits, outlines })
    }

    fn summarise_runs(&mut self, mut panels: Vec<Panel>) -> Result<RunEffects, Error> {
        let machines = self.machines;
        let mut has_seat = vec![false; self.series.len()];
        panels.iter().flat_map(|panel| &panel.seats).for_each(|&series| has_seat[series] = true);
        let hear = |members: &mut [Member]| {
            let mut seated: Vec<_> = members.iter_mut().filter(|member| has_seat[member.series]).collect();
            seated.par_iter_mut().for_each(|member| member.level(machines, &mut Recall::default()));
            let hear_all =
                |panel: &mut Panel| seated.iter().for_each(|it| panel.hear(it.series, &it.timeline));
            panels.par_iter_mut().for_each(hear_all);
        };
        self.batches.pass(|series| has_seat[series], hear)?;
        Ok(RunEffects::new(panels))
    }

    /// Searches each series on its own. Most of the time goes here, and this is what memos spare.
    fn detect(
        &mut self,
        effects: &RunEffects,
        memo: impl Fn(usize) -> Result<Option<Vec<u8>>, Error>,
        summaries: &mut [SeriesSummary],
    ) -> Result<(Vec<Detected>, ChangedMemos), Error> {
        let (machines, settings) = (self.machines, self.settings);
        let mut all: Vec<Detected> = self.series.iter().map(|_| Detected::default()).collect();
        let mut memos = Vec::new();
        let search = |(batch, bytes): (usize, Option<Vec<u8>>), members: &mut [Member]| {
            let memo = bytes.as_deref().map(Memo::open);
            let search_one = |member: &mut Member| {
                let mut recall = Recall::new(memo.as_ref());
                member.adjust(machines, effects, &mut recall);
                let (timeline, values) = (&member.timeline, member.timeline.values());
                let threshold = settings.policy_for(timeline.series).threshold;
                let detected = detect(timeline, &values, threshold, &mut recall);
                // A series with shifts is summarised once they are final.
                let summary = detected.found.is_empty().then(|| summarise(timeline, &values, None));
                ((member.series, detected, summary), recall)
            };
            let (found, recalls): (Vec<_>, Vec<_>) =
                members.par_iter_mut().with_max_len(4).map(search_one).unzip();
            for (series, detected, summary) in found {
                (all[series], summaries[series]) = (detected, summary.unwrap_or_default());
            }
            memos.extend(memo.as_ref().and_then(|memo| memo.revised(recalls)).map(|bytes| (batch, bytes)));
        };
        self.batches.pass_with(|_| true, |batch| Ok((batch, memo(batch)?)), search)?;
        Ok((all, memos))
    }

    /// Asks each series about the steps that its cohorts share.
    fn confirm(
        &mut self,
        shared: &SharedSteps,
        effects: &RunEffects,
        detected: &mut [Detected],
    ) -> Result<(), Error> {
        let machines = self.machines;
        let mut confirmations = Vec::new();
        let ask = |members: &mut [Member]| {
            let concerned = members.par_iter_mut().filter(|member| shared.concern(member.series));
            confirmations.par_extend(concerned.flat_map_iter(|member| {
                member.adjust(machines, effects, &mut Recall::default());
                shared.ask(member.series, &member.timeline, &detected[member.series])
            }));
        };
        self.batches.pass(|series| shared.concern(series), ask)?;
        shared.settle(confirmations, detected);
        Ok(())
    }

    /// Turns shifts into changes, and checks them. They come by series, and in time within each.
    fn judge(
        &mut self,
        crowds: &AllCrowds,
        effects: &RunEffects,
        mut detected: Vec<Detected>,
        summaries: &mut [SeriesSummary],
    ) -> Result<Vec<Judged>, Error> {
        let (machines, settings, rules) = (self.machines, self.settings, self.rules);
        let judge_one = |(member, mut detected): (&mut Member, Detected)| {
            member.adjust(machines, effects, &mut Recall::default());
            let (series, timeline, values) = (member.series, &member.timeline, member.timeline.values());
            crowds.join(series, timeline, &mut detected);
            let policy = settings.policy_for(timeline.series);
            let mut measured = measure::measure_all(series, timeline, &values, &detected.found, machines);
            // A flip is no change. A large one is still shown, with the check that it fails.
            measured.retain(|it| !it.change.edge || it.size() >= policy.threshold);
            small_steps::add_up(&mut measured, timeline, &values, policy.threshold);
            let judged = judge_all(measured, timeline, policy, rules);
            (series, judged, summarise(timeline, &values, detected.found.last()))
        };
        let wanted: Vec<bool> = detected
            .iter()
            .enumerate()
            .map(|(series, it)| !it.found.is_empty() || crowds.concern(series))
            .collect();
        let mut all = vec![Vec::new(); self.series.len()];
        let judge_batch = |members: &mut [Member]| {
            let members = members.iter_mut().filter(|member| wanted[member.series]);
            let cases: Vec<_> = members
                .map(|member| {
                    let detected = std::mem::take(&mut detected[member.series]);
                    (member, detected)
                })
                .collect();
            for (series, judged, summary) in cases.into_par_iter().map(judge_one).collect::<Vec<_>>() {
                (all[series], summaries[series]) = (judged, summary);
            }
        };
        self.batches.pass(|series| wanted[series], judge_batch)?;
        Ok(all.into_iter().flatten().collect())
    }
}
