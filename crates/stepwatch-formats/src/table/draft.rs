//! A series that may yet be split, and whose values are not yet converted to its unit.

use std::ops::Range;

use stepwatch_model::CommitIndex;

use crate::collect::push_lean;

/// A draft with more spellings of its unit than this has the rest reported at its first line.
const MAX_DECLARED_LINES: usize = 64;

#[derive(Default, Clone)]
pub(super) struct Draft {
    pub commits: Vec<CommitIndex>,
    pub values: Vec<f64>,
    /// One for each sample, or empty while all have `latest_context`.
    pub contexts: Vec<u32>,
    pub latest_context: u32,
    /// Where each way of declaring unit and direction first appears.
    declared_lines: Vec<(u32, u64)>,
}

impl Draft {
    /// Sets the context of the samples that are pushed next.
    pub fn switch_to(&mut self, context: u32, declared: u32, line: u64) {
        self.contexts.resize(self.values.len(), self.latest_context);
        self.latest_context = context;
        let lines = &mut self.declared_lines;
        if lines.len() < MAX_DECLARED_LINES && lines.iter().all(|&(known, _)| known != declared) {
            lines.push((declared, line));
        }
    }

    #[inline(always)]
    pub fn push(&mut self, commit: CommitIndex, value: f64) {
        push_lean(&mut self.commits, commit);
        push_lean(&mut self.values, value);
        if !self.contexts.is_empty() {
            push_lean(&mut self.contexts, self.latest_context);
        }
    }

    pub fn context(&self, sample: usize) -> u32 {
        self.contexts.get(sample).copied().unwrap_or(self.latest_context)
    }

    /// The stretches of samples that share a context.
    pub fn runs(&self) -> Vec<Range<usize>> {
        let changes =
            (1..self.contexts.len()).filter(|&sample| self.contexts[sample] != self.contexts[sample - 1]);
        let mut start = 0;
        let runs = changes.chain([self.values.len()]).map(|end| std::mem::replace(&mut start, end)..end);
        runs.filter(|run| !run.is_empty()).collect()
    }

    pub fn line_of(&self, declared: u32) -> u64 {
        let lines = &self.declared_lines;
        lines.iter().find(|&&(known, _)| known == declared).or(lines.first()).map_or(0, |&(_, line)| line)
    }
}
