//! A server as the place where a worker gets its jobs.

use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::json;
use stepwatch_model::Labels;

use super::{Repeat, Server, encoded};
use crate::stored::{Board, Result};
use crate::wire::{Claim, Claimed, Finished, JobOutcome, ListedJob, News, Release, Renewal, Task};

/// After this, a worker takes the jobs of the incidents as they are.
const LONGEST_ANALYSIS: Duration = Duration::from_secs(10 * 60);

impl Board for Server {
    fn catch_up(&self) -> Result<()> {
        self.await_analysis(LONGEST_ANALYSIS).map(drop)
    }

    fn jobs(&self, own: &Labels) -> Result<Vec<ListedJob>> {
        let config: Vec<_> =
            own.iter().map(|(key, value)| format!("config.{}={}", encoded(key), encoded(value))).collect();
        self.all_pages(&format!("/jobs?{}", config.join("&")))
    }

    fn retry(&self) -> Result<()> {
        self.post::<IgnoredAny>("/jobs/retry", &json!({}), Repeat::Harmless).map(drop)
    }

    fn claim(&self, claim: &Claim) -> Result<Option<Task>> {
        Ok(self.post::<Claimed>("/jobs/claim", claim, Repeat::Harmless)?.task)
    }

    fn renew(&self, incident: u32, renewal: &Renewal) -> Result<()> {
        self.post::<IgnoredAny>(&format!("/jobs/{incident}/renew"), renewal, Repeat::Harmless).map(drop)
    }

    fn release(&self, incident: u32, release: &Release) -> Result<()> {
        self.post::<IgnoredAny>(&format!("/jobs/{incident}/release"), release, Repeat::Harmless).map(drop)
    }

    fn finish(&self, incident: u32, outcome: &JobOutcome) -> Result<Option<Vec<News>>> {
        Ok(self.post::<Finished>(&format!("/jobs/{incident}/finish"), outcome, Repeat::Harmless)?.news)
    }
}
