//! Which of a lane's commits something was measured at, in a few bytes.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use stepwatch_model::CommitIndex;

/// Places among the lane's commits, as ascending stretches that do not touch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Coverage(Vec<Range<u32>>);

impl Coverage {
    /// `commits` ascend, and are all among `lane_commits`.
    pub fn new(mut commits: &[CommitIndex], lane_commits: &[CommitIndex]) -> Self {
        let mut stretches = Vec::new();
        let mut place = 0;
        while let Some(first) = commits.first() {
            place += lane_commits[place..].partition_point(|it| it < first);
            let length = commits.iter().zip(&lane_commits[place..]).take_while(|(a, b)| a == b).count();
            assert!(length > 0, "a batch must load the same samples every time");
            stretches.push(place as u32..(place + length) as u32);
            (commits, place) = (&commits[length..], place + length);
        }
        stretches.shrink_to_fit();
        Self(stretches)
    }

    /// The places that at least `least` of `all` cover.
    pub fn shared<'a>(all: impl Iterator<Item = &'a Self> + Clone, least: u8) -> Self {
        let first = all.clone().map(|it| it.span().start).min().unwrap_or(0);
        let mut counts = vec![0_u8; all.clone().map(|it| it.span().end).max().unwrap_or(0) - first];
        for stretch in all.flat_map(Self::stretches) {
            let counts = &mut counts[stretch.start - first..stretch.end - first];
            counts.iter_mut().for_each(|count| *count = count.saturating_add(1));
        }
        let mut end = first as u32;
        let stretches = counts.chunk_by(|&a, &b| (a >= least) == (b >= least)).filter_map(|alike| {
            end += alike.len() as u32;
            (alike[0] >= least).then_some(end - alike.len() as u32..end)
        });
        Self(stretches.collect())
    }

    fn stretches(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        self.0.iter().map(|stretch| stretch.start as usize..stretch.end as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.stretches().map(|stretch| stretch.len()).sum()
    }

    /// From its first place to its last.
    pub fn span(&self) -> Range<usize> {
        self.0
            .first()
            .zip(self.0.last())
            .map_or(0..0, |(first, last)| first.start as usize..last.end as usize)
    }

    pub fn count_within(&self, places: Range<usize>) -> usize {
        let earlier = self.0.partition_point(|stretch| stretch.end as usize <= places.start);
        let overlapping =
            self.0[earlier..].iter().take_while(|stretch| (stretch.start as usize) < places.end);
        overlapping.map(|it| places.end.min(it.end as usize) - places.start.max(it.start as usize)).sum()
    }

    /// The place of the `point`-th commit that it covers.
    pub fn place_of(&self, point: usize) -> usize {
        self.stretches().flatten().nth(point).expect("the point is one of the series'")
    }

    pub fn commits<'a>(&self, lane_commits: &'a [CommitIndex]) -> Cow<'a, [CommitIndex]> {
        match self.0.len() {
            0 | 1 => lane_commits[self.span()].into(),
            _ => self.stretches().flat_map(|stretch| &lane_commits[stretch]).copied().collect(),
        }
    }
}
