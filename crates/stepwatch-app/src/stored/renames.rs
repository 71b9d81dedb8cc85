//! Joins the history of a benchmark's old name to that of its new one, and parts them again.

use stepwatch_report::wording;
use stepwatch_store::IfMissing;

use super::view::View;
use super::{Database, Error, Result};

/// Joins the history of `old` to that of `new`, also for what is uploaded as `old` later. Gives how
/// many series it had.
pub fn rename(database: &Database, old: &str, new: &str) -> Result<usize> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    let view = View::open(&store)?;
    if let Some(present) = view.renames.get(old) {
        return Err(Error::Refused(format!("`{old}` has already been renamed to `{present}`")));
    }
    let new = view.renames.get(new).filter(|&present| present != old).map_or(new, String::as_str);
    if old == new {
        return Err(Error::Refused("the two names are the same".into()));
    }
    let mut series = 0;
    for (config, labels) in store.configs()? {
        let catalog = view.catalog(&store, config)?;
        for (stored, slots) in catalog.sorted().into_iter().filter(|(stored, _)| stored.benchmark == old) {
            series += 1;
            let others = catalog.slots_of(new, &stored.metric);
            let lanes = view.lanes.iter().filter(|lane| lane.id.config == config && !others.is_empty());
            for branch in lanes.flat_map(|lane| lane.stored_branches()) {
                let units = (catalog
                    .last_used(&store, branch, slots)?
                    .zip(catalog.last_used(&store, branch, others)?))
                .map(|(own, other)| [own, other].map(|slot| &catalog.meaning(slot).unit));
                if let Some([own, other]) = units.filter(|[own, other]| own != other) {
                    let config = Some(wording::labels(&labels))
                        .filter(|it| !it.is_empty())
                        .map(|it| format!(" on {it}"));
                    return Err(Error::Refused(format!(
                        "`{}`{} is in `{}` for `{old}` but in `{}` for `{new}`, so they cannot be one series",
                        stored.metric,
                        config.unwrap_or_default(),
                        own.symbol(),
                        other.symbol()
                    )));
                }
            }
        }
    }
    if series == 0 {
        return Err(Error::Refused(format!(
            "the store has no benchmark `{old}`; `stepwatch export` shows the names"
        )));
    }
    store.rename(old, new)?;
    let before = view.ledger(&store)?;
    let mut ledger = before.clone();
    ledger.rename(old, new);
    view.save(&store, [&before, &ledger], |rank| rank)?;
    store.next_revision()?;
    store.commit()?;
    Ok(series)
}

/// Parts the histories of `old` and `new` again.
pub fn undo_rename(database: &Database, old: &str, new: &str) -> Result<()> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    if store.renames()?.get(old).is_none_or(|present| present != new) {
        return Err(Error::Refused(format!("`{old}` has not been renamed to `{new}`")));
    }
    let view = View::open(&store)?;
    let before = view.ledger(&store)?;
    let mut ledger = before.clone();
    // A change goes with the name that its first slower point was uploaded under.
    let members = ledger.incidents.iter_mut().flat_map(|incident| &mut incident.members);
    for member in members.filter(|member| member.series.benchmark == new) {
        let lane = view.lane_of(&member.series);
        let Some((_, run)) = lane.and_then(|lane| lane.runs_from(member.range.first_bad).first()) else {
            continue;
        };
        let catalog = view.catalog(&store, run.config)?;
        let slots = catalog.slots_of(new, &member.series.metric);
        if store
            .content(run)?
            .groups
            .iter()
            .any(|it| slots.contains(&it.slot) && catalog.uploaded_name(it.slot) == old)
        {
            member.series.benchmark = old.into();
        }
    }
    view.save(&store, [&before, &ledger], |rank| rank)?;
    store.forget_rename(old)?;
    store.next_revision()?;
    Ok(store.commit()?)
}
