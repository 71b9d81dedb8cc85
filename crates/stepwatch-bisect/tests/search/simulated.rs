//! A line of commits with known steps, on a noisy machine.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use stepwatch_bisect::{Bench, Finding, Options, Reading, Stop, bisect};

pub const LAST: usize = 64;

#[derive(Clone, Default)]
pub struct World {
    /// Each is put at a random commit.
    pub steps: Vec<f64>,
    pub noise: f64,
    /// The share of slow runs before and after the first step, and how much slower they are.
    pub slow: ([f64; 2], f64),
    /// The share of runs that take up to twice as long.
    pub spikes: f64,
    /// The chance for each run that the machine changes its speed, and by how much at most.
    pub drift: (f64, f64),
    /// How much each build differs for no reason.
    pub layout: f64,
    /// Added by every commit.
    pub creep: f64,
    pub tick: Option<f64>,
    pub exact: bool,
    /// A build's cost in runs.
    pub build_cost: f64,
}

impl World {
    pub fn step(size: f64) -> Self {
        Self { steps: vec![size], noise: 0.03, build_cost: 10.0, ..Self::default() }
    }

    pub fn with_slow_mode(self) -> Self {
        Self { slow: ([0.3; 2], 0.4), ..self }
    }
}

pub struct Machine {
    world: World,
    random: Pcg64,
    pub culprits: Vec<usize>,
    pub broken: BTreeSet<usize>,
    /// A commit, and one that says that it reverts it.
    pub claimed_revert: Option<[usize; 2]>,
    layouts: Vec<f64>,
    speed: f64,
    pub most_runs: usize,
    pub runs: usize,
    pub built: BTreeSet<usize>,
}

impl Machine {
    pub fn new(world: &World, seed: u64) -> Self {
        let mut random = Pcg64::seed_from_u64(seed);
        let culprits =
            rand::seq::index::sample(&mut random, LAST, world.steps.len()).iter().map(|it| it + 1).collect();
        let layouts =
            (0..=LAST).map(|_| 1.0 + world.layout * random.sample::<f64, _>(StandardNormal)).collect();
        let (broken, built) = Default::default();
        Self {
            world: world.clone(),
            random,
            culprits,
            broken,
            claimed_revert: None,
            layouts,
            speed: 1.0,
            most_runs: 1000,
            runs: 0,
            built,
        }
    }

    pub fn run(&mut self, commit: usize) -> f64 {
        let Self { world, random, .. } = self;
        self.runs += 1;
        if random.random_bool(world.drift.0) {
            self.speed = 1.0 + world.drift.1 * random.random::<f64>();
        }
        let steps = world.steps.iter().zip(&self.culprits).filter(|&(_, &at)| commit >= at);
        let mut value =
            100.0 * steps.map(|(size, _)| 1.0 + size).product::<f64>() * self.speed * self.layouts[commit];
        value *= (1.0 + world.creep).powi(commit as i32)
            * (1.0 + world.noise * random.sample::<f64, _>(StandardNormal));
        if random
            .random_bool(world.slow.0[usize::from(self.culprits.first().is_some_and(|&at| commit >= at))])
        {
            value *= 1.0 + world.slow.1;
        }
        if random.random_bool(world.spikes) {
            value *= 1.0 + random.random::<f64>();
        }
        world.tick.map_or(value, |tick| (value / tick).round() * tick)
    }

    pub fn bisect(&mut self) -> Finding {
        let seed = self.random.random();
        bisect(LAST, self, &Options { seed, ..Options::default() })
    }

    /// As `git bisect` with a script would: ten runs at each end and at each of six commits, of which the
    /// median is compared with the middle between the ends.
    pub fn bisect_plainly(&mut self) -> usize {
        let mut median =
            |commit| stepwatch_model::median(&(0..10).map(|_| self.run(commit)).collect::<Vec<_>>());
        let middle = (median(0) + median(LAST)) / 2.0;
        let (mut good, mut bad) = (0, LAST);
        while bad - good > 1 {
            let commit = (good + bad) / 2;
            *(if median(commit) > middle { &mut bad } else { &mut good }) = commit;
        }
        bad
    }
}

impl Bench for Machine {
    fn reverted_by(&mut self, commit: usize) -> Option<usize> {
        self.claimed_revert.filter(|pair| pair[0] == commit).map(|pair| pair[1])
    }

    fn measure(&mut self, commit: usize) -> Result<Reading, Stop> {
        if self.runs == self.most_runs {
            return Err(Stop);
        }
        let is_new = self.built.insert(commit);
        if self.broken.contains(&commit) {
            assert!(is_new, "commit {commit} was asked for after it was skipped");
            return Ok(Reading::Skipped);
        }
        let (exact, build_seconds) = (self.world.exact, is_new.then_some(self.world.build_cost));
        Ok(Reading::Measured {
            value: self.run(commit),
            exact,
            higher_is_bad: true,
            run_seconds: 1.0,
            build_seconds,
        })
    }
}
