//! The object that `file` prints.

use serde::Serialize;
use stepwatch_forge::PlannedRequest;

use crate::stored::Filed;

#[derive(Serialize)]
struct FiledJson<'a> {
    repository: &'a str,
    dry_run: bool,
    actions: Vec<ActionJson<'a>>,
    requests: &'a [PlannedRequest],
    errors: &'a [String],
    notes: &'a [String],
}

#[derive(Serialize)]
struct ActionJson<'a> {
    action: &'static str,
    incidents: Vec<u32>,
    number: u64,
    url: &'a str,
}

pub fn filed(filed: &Filed, dry_run: bool) -> impl Serialize {
    let Filed { repository, actions, requests, notes, errors } = filed;
    let actions = actions.iter().map(|action| ActionJson {
        action: action.kind.as_str(),
        incidents: action.incidents.iter().map(|id| id.0).collect(),
        number: action.number,
        url: &action.url,
    });
    FiledJson { repository, dry_run, actions: actions.collect(), requests, errors, notes }
}
