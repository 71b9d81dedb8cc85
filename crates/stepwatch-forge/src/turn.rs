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

/// Waits until no other job is opening issues. Says whether [`end_turn`] is due: a token that may not create
/// labels gets no turn, and goes ahead without.
pub fn take_turn(forge: &dyn Forge) -> Result<bool> {
    let mut issues = None;
    for tries in 0..MOST_TRIES {
        match forge.reserve_label(LABEL)? {
            Reservation::Ours => return Ok(true),
            Reservation::NotAllowed => return Ok(false),
            Reservation::Taken if tries % PATIENCE == 0 => {
                let count = forge.our_issues(None)?.len();
                if issues.replace(count) == Some(count) {
                    forge.delete_label(LABEL)?;
                    return Ok(forge.reserve_label(LABEL)? == Reservation::Ours);
                }
            }
            Reservation::Taken => {}
        }
        if tries == 0 {
            forge.transport().announce("waiting for another job that is opening issues");
        }
        forge.destination().waiting.sleep(BETWEEN_TRIES);
    }
    Ok(false)
}

pub fn end_turn(forge: &dyn Forge) -> Result<()> {
    forge.delete_label(LABEL)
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
