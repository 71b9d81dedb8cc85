//! A change of machine that no run's facts show, as a person declares it.

use stepwatch_model::{Labels, has_labels};
use stepwatch_report::wording;
use stepwatch_store::{DeclaredMachine, IfMissing};

use super::commits::{Named, resolve};
use super::view::View;
use super::{Database, Error, Result};
use crate::Settings;
use crate::input::open_repository;

/// Says that the configs with `labels` ran on another machine from `commit` on, or with no `name`
/// takes that back. Gives how many configs have the labels.
pub fn declare_machine(
    database: &Database,
    commit: &str,
    labels: &Labels,
    name: Option<&str>,
    settings: &Settings,
) -> Result<usize> {
    let repository = open_repository(settings, &mut Vec::new())?;
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    let view = View::open(&store)?;
    let commit = view.lineage.id(resolve(&Named::new(&store, &view, repository.as_ref())?, commit)?);
    let configs = store.configs()?.iter().filter(|(_, config)| has_labels(config, labels)).count();
    match name {
        _ if configs == 0 => {
            return Err(Error::Refused(format!("no config has {}", wording::labels(labels))));
        }
        Some(name) => {
            store.declare_machine(&DeclaredMachine { commit, labels: labels.clone(), name: name.into() })?
        }
        None if store.forget_machine(commit, labels)? => {}
        None => {
            return Err(Error::Refused("no change of machine is declared for that commit and config".into()));
        }
    }
    store.next_revision()?;
    store.commit()?;
    Ok(configs)
}
