//! How much else the machine did during the runs. Only Linux tells.

use std::fs;
use std::time::Instant;

use crate::process::Usage;
use crate::warnings::Warning;

/// `/proc/stat` counts in hundredths of a second, and misjudges short spans.
const LEAST_SECONDS: f64 = 0.5;
/// Other work matters from half a CPU on, and on a large machine from a tenth of it.
const LEAST_CPUS: f64 = 0.5;
const LEAST_SHARE: f64 = 0.1;

pub(super) struct Load {
    started: Instant,
    before: Option<Counted>,
    /// Seconds of CPU that the runs used.
    own: f64,
}

/// In seconds of CPU.
struct Counted {
    /// With what a hypervisor gave to other guests.
    busy: f64,
    stepwatch: f64,
    cpus: usize,
}

impl Load {
    pub fn start() -> Self {
        Self { started: Instant::now(), before: Counted::now(), own: 0.0 }
    }

    pub fn count_own(&mut self, usage: &Usage) {
        self.own += (usage.user + usage.system).as_secs_f64();
    }

    pub fn warning(&self) -> Option<Warning> {
        let (before, now, seconds) =
            (self.before.as_ref()?, Counted::now()?, self.started.elapsed().as_secs_f64());
        let others = ((now.busy - before.busy) - (now.stepwatch - before.stepwatch) - self.own) / seconds;
        let is_busy = seconds >= LEAST_SECONDS && others >= LEAST_CPUS.max(LEAST_SHARE * now.cpus as f64);
        is_busy.then_some(Warning::Busy { others, cpus: now.cpus })
    }
}

impl Counted {
    fn now() -> Option<Self> {
        let seconds = |line: &str, fields: &[usize]| {
            let ticks = |&field: &usize| line.split_whitespace().nth(field)?.parse::<f64>().ok();
            Some(fields.iter().map(ticks).sum::<Option<f64>>()? / 100.0)
        };
        let (machine, own) =
            (fs::read_to_string("/proc/stat").ok()?, fs::read_to_string("/proc/self/stat").ok()?);
        Some(Self {
            // user, nice, system, irq, softirq and steal
            busy: seconds(machine.lines().next()?, &[1, 2, 3, 6, 7, 8])?,
            // utime and stime
            stepwatch: seconds(own.rsplit_once(')')?.1, &[11, 12])?,
            cpus: machine.lines().skip(1).take_while(|line| line.starts_with("cpu")).count(),
        })
    }
}
