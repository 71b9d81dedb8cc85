//! Lets jobs that share nothing but the forge open issues one at a time.
//!
//! No forge creates an issue on a condition, but only one job can be the first to create a label.

use std::time::Duration;

use crate::error::{ForgeError, Result, if_allowed};
use crate::transport::{Request, Transport};
use crate::{Forge, Reservation};

const LABEL: &str = "stepwatch-is-filing";
const BETWEEN_TRIES: Duration = Duration::from_secs(3);
/// A job that has opened no issue during so many tries has died, and left its label behind.
const PATIENCE: usize = 10;
const MOST_TRIES: usize = 20 * PATIENCE;

/// The labels that a job deletes when it is done: those of any that died, then its own.
#[derive(Debug, Default)]
pub struct Turn {
    labels: usize,
}

/// Deleting a dead job's label to take its place could delete a rival's new one, so heirs race for the next name.
fn label(deaths: usize) -> String {
    if deaths == 0 { LABEL.into() } else { format!("{LABEL}-{}", deaths + 1) }
}

impl Turn {
    /// Waits until no other job is opening issues. A token that may not create labels goes ahead at once, and so
    /// does a dry run.
    pub fn take(forge: &dyn Forge) -> Result<Self> {
        let count_issues = || forge.our_issues(None).map(|issues| Some(issues.len()));
        let (mut deaths, mut issues) = (0, None);
        for tries in 0..MOST_TRIES {
            if tries % PATIENCE == 0 && tries > 0 {
                let before = std::mem::replace(&mut issues, count_issues()?);
                deaths = if before == issues { deaths + 1 } else { 0 };
            }
            for place in 0..=deaths {
                match forge.reserve_label(&label(place))? {
                    // The label before it may be a newcomer's, if an heir has come and gone meanwhile.
                    Reservation::Ours if place > 0 && count_issues()? != issues => {
                        forge.delete_label(&label(place))?;
                        deaths = 0;
                        break;
                    }
                    Reservation::Ours => return Ok(Self { labels: place + 1 }),
                    Reservation::Taken if !forge.transport().is_dry_run() => {}
                    Reservation::Taken | Reservation::NotAllowed => return Ok(Self::default()),
                }
            }
            if tries == 0 {
                forge.transport().announce("waiting for another job that is opening issues");
                issues = count_issues()?;
            }
            forge.destination().waiting.sleep(BETWEEN_TRIES);
        }
        let request = format!("creating the label `{LABEL}`");
        Err(ForgeError::Unavailable { request, cause: "other jobs have held it for ten minutes".into() })
    }

    pub fn end(self, forge: &dyn Forge) -> Result<()> {
        (0..self.labels).try_for_each(|place| forge.delete_label(&label(place)))
    }
}

/// For a forge that refuses a second label of one name: GitHub with 422, and GitLab with 409.
pub(crate) fn reserve_unique_label(
    transport: &Transport,
    url: String,
    name: &str,
    color: &str,
) -> Result<Reservation> {
    match transport.change(Request::create(url, serde_json::json!({ "name": name, "color": color }))) {
        Err(ForgeError::Refused { status: 409 | 422, .. } | ForgeError::MayHaveHappened { .. }) => {
            Ok(Reservation::Taken)
        }
        outcome => Ok(if_allowed(outcome)?.map_or(Reservation::NotAllowed, |()| Reservation::Ours)),
    }
}
