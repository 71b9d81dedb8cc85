//! From the cells that beat chance to a place, and to what differs after it.

use std::ops::Range;

use super::cells::{Cell, cells};
use super::max_t::Splits;
use super::onset::{self, Lead};
use super::signal::Signal;
use super::{Difference, Place, Subject, mean};
use crate::Stream;

/// With too few runs for a test, a hint takes this t statistic, this many times the signal's wander within a
/// run, and this share of its level, over this share of the events.
const PLAIN_T: f64 = 7.0;
const PLAIN_WANDERS: f64 = 9.0;
const PLAIN_SHARE: f64 = 0.2;
const PLAIN_STRETCH: f64 = 0.05;

/// A parting within this share of the events is at the start.
const START: f64 = 0.01;

/// The place is fitted to this many signals at most.
const MOST_LEADS: usize = 6;

pub(super) struct Search<'a> {
    /// The fast ones first.
    pub streams: &'a [&'a Stream],
    pub fast: usize,
    /// How many events to compare.
    pub events: usize,
    pub splits: &'a Splits,
    /// The chance of naming something where there is nothing.
    pub level: f64,
}

/// A cell that beat chance.
struct Hit<'a> {
    cell: &'a Cell,
    gap: f64,
    score: f64,
    p_value: f64,
}

impl Search<'_> {
    pub fn run(&self, subjects: &[Subject]) -> Option<(Place, Vec<Difference>)> {
        let cells_of = |(index, subject)| cells(index, &self.signals(subject), self.events);
        let cells: Vec<Cell> = subjects.iter().enumerate().flat_map(cells_of).collect();
        let hits = self.hits(&cells, subjects)?;
        let clearest = clearest(&hits, self.events);
        let place = self.place(subjects, &hits)?;
        let from = match &place {
            Place::FromTheStart => 0,
            Place::After(event) => *event,
            Place::Scattered(places) => places[places.len() - 1],
        };
        let mut differences: Vec<_> =
            clearest.into_iter().map(|hit| self.describe(&subjects[hit.cell.signal], hit, from)).collect();
        // Fields come and go with the kinds that have them.
        if differences.iter().any(|it| matches!(it.subject, Subject::Kind(_))) {
            differences.retain(|it| !matches!(it.subject, Subject::Presence(_)));
        }
        // The values of a field that slow runs have less are the other side of those that they have more.
        let label = |it: &Difference, rises: bool| match &it.subject {
            Subject::Label { field, .. } if (it.levels[1] > it.levels[0]) == rises => Some(field.clone()),
            _ => None,
        };
        let risen: Vec<String> = differences.iter().filter_map(|it| label(it, true)).collect();
        differences.retain(|it| label(it, false).is_none_or(|field| !risen.contains(&field)));
        Some((place, differences))
    }

    fn signals(&self, subject: &Subject) -> Vec<Signal<'_>> {
        self.streams.iter().map(|stream| Signal::of(subject, stream)).collect()
    }

    /// The clearest first.
    fn hits<'c>(&self, cells: &'c [Cell], subjects: &[Subject]) -> Option<Vec<Hit<'c>>> {
        let rivals = self.splits.rivals(cells, self.level)?;
        let hit = |cell: &'c Cell| {
            let score = self.splits.score(cell);
            let (sum, slow) = (cell.centered[self.fast..].iter().sum(), self.streams.len() - self.fast);
            let gap = cell.gap(sum, slow);
            let p_value = rivals.p_value(score);
            // A number that is the same all through each run may be a process id.
            let is_id = cell.is_steady && matches!(subjects[cell.signal], Subject::Number { .. });
            let least = (PLAIN_SHARE * cell.level.abs()).max(PLAIN_WANDERS * cell.wander);
            let is_long = cell.events.len() as f64 >= PLAIN_STRETCH * self.events as f64;
            let is_plain = !is_id && is_long && cell.t(sum, slow) >= PLAIN_T && gap.abs() >= least;
            let counts = if self.splits.can_decide(self.level) { p_value <= self.level } else { is_plain };
            counts.then_some(Hit { cell, gap, score, p_value })
        };
        let mut hits: Vec<Hit> = cells.iter().filter_map(hit).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        Some(hits)
    }

    fn place(&self, subjects: &[Subject], hits: &[Hit]) -> Option<Place> {
        let leads_before = |end: usize| -> Vec<Lead> {
            let lead = |hit: &Hit| {
                let mut fast = self.signals(&subjects[hit.cell.signal]);
                let slow = fast.split_off(self.fast);
                Lead { fast, slow, gap: hit.gap, end: hit.cell.events.end }
            };
            clearest(hits, end).into_iter().take(MOST_LEADS).map(lead).collect()
        };
        let leads = Some(leads_before(self.events)).filter(|leads| !leads.is_empty())?;
        let mut alike = onset::common(&leads);
        let mut scattered = onset::scattered(&leads, self.events);
        // The clearest difference need not be the first.
        loop {
            let earlier = leads_before(scattered.as_ref().map_or(alike, |places| places[0]));
            if earlier.is_empty() {
                break;
            }
            (alike, scattered) = (onset::common(&earlier), None);
        }
        let is_start = |event: usize| event as f64 <= START * self.events as f64;
        Some(match scattered {
            Some(places) => Place::Scattered(places),
            None if is_start(alike) => Place::FromTheStart,
            None => Place::After(alike),
        })
    }

    fn describe(&self, subject: &Subject, hit: &Hit, from: usize) -> Difference {
        let signals = self.signals(subject);
        let levels = |events: &Range<usize>| {
            let (fast, slow) = signals.split_at(self.fast);
            [fast, slow].map(|runs| mean(runs.iter().map(|run| run.mean(events.clone()))))
        };
        let holds = |events: &Range<usize>, share: f64| {
            let [fast, slow] = levels(events);
            (slow - fast) / hit.gap >= share
        };
        let (after, window) = (from..self.events, hit.cell.events.clone());
        let lasts = window.end == self.events || holds(&((from + 3 * self.events) / 4..self.events), 0.3);
        let events = if lasts && holds(&after, 0.3) { after } else { window };
        let levels = levels(&events);
        Difference {
            subject: subject.clone(),
            levels,
            events: [events.start + 1, events.end],
            lasts,
            p_value: hit.p_value,
        }
    }
}

/// The best hit of each signal, among those that are over by `end`.
fn clearest<'h, 'c>(hits: &'h [Hit<'c>], end: usize) -> Vec<&'h Hit<'c>> {
    let mut best: Vec<&Hit> = Vec::new();
    for hit in hits.iter().filter(|hit| hit.cell.events.end <= end) {
        if best.iter().all(|known| known.cell.signal != hit.cell.signal) {
            best.push(hit);
        }
    }
    best
}
