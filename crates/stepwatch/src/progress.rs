//! Progress on standard error: a live line at a terminal, and a plain one now and then in a log.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use stepwatch_lab::engine::{self, Observer, Plan, Run, Slot};

use crate::console;

/// Drawing competes with the benchmark, so it is rare.
const REDRAW: Duration = Duration::from_millis(500);
/// Often enough that a CI service does not take the job for dead.
pub const LOG_EVERY: Duration = Duration::from_secs(60);

/// The line goes when this is dropped.
pub struct Progress {
    bar: Option<ProgressBar>,
    last_shown: Option<Instant>,
    /// The cells whose failure has been told.
    failing: Vec<usize>,
    /// Until a measured run has succeeded, nobody knows which metrics there are.
    has_seen_metrics: bool,
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        let bar = (io::stderr().is_terminal() && !bar.is_hidden()).then_some(bar);
        if let (Some(bar), Ok(style)) = (&bar, ProgressStyle::with_template("{elapsed_precise} {wide_msg}")) {
            bar.set_style(style);
            bar.enable_steady_tick(REDRAW);
        }
        Self {
            last_shown: bar.is_none().then(Instant::now),
            bar,
            failing: Vec::new(),
            has_seen_metrics: false,
        }
    }

    /// Says what is being done now.
    pub fn show(&mut self, text: &str) {
        match &self.bar {
            Some(bar) => bar.set_message(console::printable(text)),
            None if self.last_shown.is_some_and(|last| last.elapsed() < LOG_EVERY) => return,
            None => console::progress(text),
        }
        self.last_shown = Some(Instant::now());
    }

    /// Keeps the live line out of the way of other output.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn note(&self, message: &str) {
        self.suspend(|| console::note(message));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

impl Observer for Progress {
    fn starting(&mut self, plan: &Plan, slot: Slot, progress: engine::Progress) {
        let at_most = if progress.may_end_early { "at most " } else { "" };
        let left = progress.left.map(|left| format!(", {at_most}{} left", rough(left))).unwrap_or_default();
        let what = match slot.number {
            Some(number) => format!("run {number} of {at_most}{}", progress.total),
            None => "warming up".into(),
        };
        self.show(&format!("{what}{left}  {}", plan.name_of(slot.cell)));
    }

    fn finished(&mut self, plan: &Plan, run: &Run) {
        // Both are told at once, so that nobody waits an hour for a typing mistake.
        if let (Ok(readings), Some(_)) = (&run.outcome, run.slot.number)
            && !std::mem::replace(&mut self.has_seen_metrics, true)
        {
            for metric in
                plan.also_deciding.iter().filter(|&name| readings.iter().all(|it| it.metric != *name))
            {
                self.note(&format!("a score needs `{metric}`, which the first run did not give"));
            }
        }
        if let Err(failure) = &run.outcome
            && !self.failing.contains(&run.slot.cell)
        {
            self.failing.push(run.slot.cell);
            let words: String = failure.last_words.lines().map(|line| format!("\n  | {line}")).collect();
            self.note(&format!("a run of {} {}{words}", plan.name_of(run.slot.cell), failure.reason));
        }
    }
}

/// `40 s`, `12 min`, `2.5 h`.
pub fn rough(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 100.0 => format!("{} s", seconds.ceil()),
        seconds if seconds < 6000.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}
